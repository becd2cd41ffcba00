//! `agentnotify list`: prints notifications, newest first.

use agentnotify_client::NotificationQuery;
use agentnotify_model::text::one_line;
use agentnotify_model::{Notification, NotificationType, Status};
use anstyle::Style;

use crate::connection::Connection;
use crate::error::Result;
use crate::flags::{CommonArgs, parse_bool};
use crate::output::{self, DIM, NOTABLE};

/// The arguments of `agentnotify list`.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  agentnotify list --unresolved\n  \
                  agentnotify list --project shop --limit 100 --json")]
pub struct Args {
    /// List only active notifications
    #[arg(long, value_name = "true|false", value_parser = parse_bool)]
    #[arg(num_args = 0..=1, default_missing_value = "true")]
    unresolved: Option<bool>,
    /// List only notifications of this type
    #[arg(long = "type", value_name = "TYPE")]
    kind: Option<NotificationType>,
    /// List only notifications with this status: active, dismissed or resolved
    #[arg(long)]
    status: Option<Status>,
    /// List only this project's notifications
    #[arg(long, value_name = "NAME")]
    project: Option<String>,
    /// List only this agent's notifications
    #[arg(long, value_name = "NAME")]
    agent: Option<String>,
    /// List at most this many, up to 500
    #[arg(long, value_name = "N", default_value_t = 20)]
    limit: i64,
    #[command(flatten)]
    common: CommonArgs,
}

/// Prints the notifications that match the flags, and warns if the list may be incomplete.
pub fn run(args: Args) -> Result {
    let query = NotificationQuery {
        unresolved: args.unresolved,
        kind: args.kind,
        status: args.status,
        project: args.project,
        agent: args.agent,
        limit: Some(args.limit),
        ..NotificationQuery::default()
    };
    let connection = Connection::open(args.common.connection_args)?;
    let has_more = if args.common.json {
        let page = connection.client.list_notifications_json(&query)?;
        output::json(&page.items)?;
        page.has_more
    } else {
        let page = connection.client.list_notifications(&query)?;
        print_notifications(&page.items)?;
        page.has_more
    };
    output::hint_if_truncated(has_more);
    connection.warn_if_agents_missing();
    Ok(())
}

fn print_notifications(notifications: &[Notification]) -> Result {
    if notifications.is_empty() {
        return output::line("(no notifications)");
    }
    notifications.iter().try_for_each(|notification| output::line(format_row(notification)))
}

fn format_row(notification: &Notification) -> String {
    let Notification { id, kind, priority, status, title, agent, .. } = notification;
    let style = match status {
        Status::Active if kind.needs_attention() => NOTABLE,
        Status::Active => Style::new(),
        Status::Dismissed | Status::Resolved => DIM,
    };
    // The variants' names are the capitalised words that scripts expect.
    let status = format!("{status:?}");
    format!(
        "{DIM}{id}{DIM:#}  {style}[{kind}/{priority:?}] {status:<9}{style:#}  {}  ({})",
        one_line(title),
        one_line(agent)
    )
}
