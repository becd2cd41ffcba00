//! Asks the user before a shorter `historyRetentionDays` deletes history.

use std::io::IsTerminal;
use std::time::Duration;

use agentnotify_client::ClientError;
use agentnotify_model::DAY;
use agentnotify_model::api::OldHistoryCount;
use agentnotify_model::text::pluralize;
use agentnotify_platform::DataDir;

use crate::connection::ConnectionArgs;
use crate::error::{CliError, Result};
use crate::{operator, output};

/// Succeeds if keeping history for `period` deletes nothing, or if the user agrees to the deletion.
pub fn confirm_deletion(connection_args: ConnectionArgs, period: Duration) -> Result {
    if connection_args.port.is_none() && !DataDir::locate(None)?.database_path().exists() {
        return Ok(());
    }
    let days = period.as_secs() / DAY.as_secs();
    let lost = match operator::client(connection_args)?.count_old_history(days) {
        Ok(OldHistoryCount { count: 0 }) => return Ok(()),
        Ok(OldHistoryCount { count }) => pluralize(count, "closed notification"),
        // Only a running broker can count them.
        Err(ClientError::Unreachable { .. }) => "every closed notification".to_owned(),
        Err(error) => return Err(error.into()),
    };
    let loss = format!("{lost} older than {}", pluralize(days, "day"));

    if !std::io::stdin().is_terminal() {
        let refusal = CliError::from_reason(format!("this would delete {loss}"));
        return Err(refusal.with_hint("Add --yes to do that."));
    }
    if !output::confirm(format_args!("Delete {loss} for good?")) {
        return Err(CliError::new("Nothing was changed."));
    }
    Ok(())
}
