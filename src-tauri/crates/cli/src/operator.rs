//! Commands that are the person's alone. A coding agent must not approve or silence itself.

use std::io::IsTerminal;

use agentnotify_client::{Client, Endpoint};
use agentnotify_hooks::runtime;
use agentnotify_platform::{DataDir, credentials, process};

use crate::connection::ConnectionArgs;
use crate::error::{CliError, Result};
use crate::remote_broker::no_broker_advice;

/// A client that holds the operator's key.
pub fn client(connection_args: ConnectionArgs) -> Result<Client> {
    refuse_agents()?;
    let dir = DataDir::locate(None)?;
    let key = connection_args
        .token
        .map_or_else(|| credentials::read_operator_key(&dir), |key| Ok(Some(key)))?;
    let never_ran = || {
        CliError::new("Could not reach AgentNotify: it has never run here")
            .with_hint(no_broker_advice())
    };
    // Not AGENTNOTIFY_PORT: anyone can hold a port, so the key goes to one only when asked to.
    let endpoint = connection_args.port.map_or(Endpoint::Private(dir), Endpoint::Port);
    Ok(Client::new(endpoint, Some(key.ok_or_else(never_ran)?)))
}

pub fn refuse_agents() -> Result {
    let Some(variable) = runtime::find_marker_variable() else {
        return Ok(());
    };
    // A tmux server that an agent once started hands the variable on to the person's own shells.
    let evidence = if !std::io::stdin().is_terminal() {
        "there is no terminal".to_owned()
    } else if let Some(agent) = process::own_ancestry().into_iter().find(runtime::is_coding_agent) {
        format!("it runs under {} (pid {})", agent.name, agent.id.pid)
    } else {
        return Ok(());
    };
    Err(CliError::from_reason(format!(
        "this command is for people, not coding agents: {variable} is set and {evidence}"
    ))
    .with_hint("Run it in a terminal of your own."))
}
