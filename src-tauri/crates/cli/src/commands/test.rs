//! Implements `agentnotify test`, which sends a test notification and warns of anything that would
//! keep a real one from being seen.

use std::io::Write;
use std::process::{Command, Stdio};

use agentnotify_client::NotificationQuery;
use agentnotify_hooks::agents;
use agentnotify_hooks::protocol::Protocol;
use agentnotify_model::api::{Summary, Verdict};
use agentnotify_model::{Notification, ValidationError};
use agentnotify_platform::random;
use serde_json::{Value, json};

use super::{doctor, send};
use crate::connection::{Connection, ConnectionArgs};
use crate::error::{CliError, ExitKind, Result};
use crate::{hook, output};

// The arguments of `test`. A doc comment here would replace the command's help.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  agentnotify test\n  agentnotify test claude")]
pub struct Args {
    /// Go through this coding agent's hook, and check its settings
    #[arg(value_parser = parse_agent)]
    agent: Option<&'static Protocol>,
    /// Print the notification as JSON
    #[arg(long)]
    json: bool,
}

/// Sends the test notification, directly or through an agent's hook, and then prints warnings.
pub fn run(args: &Args) -> Result {
    let connection = Connection::open_as_sender_quietly(ConnectionArgs::default())?;
    // A broker on another machine does not report its status or its diagnostics.
    let local_client = if connection.client.is_remote() { None } else { Some(&connection.client) };
    let summary: Option<Summary> = match local_client {
        Some(client) => Some(client.summary()?),
        None => None,
    };

    let notification = match args.agent {
        Some(protocol) => send_test_events(&connection, protocol)?,
        None => send::deliver(
            &connection,
            json!({
                "title": "AgentNotify works",
                "message": "This is a test.",
                "agent": "agentnotify",
            }),
            send::SendOptions { can_queue: false, include_location: false },
        )?,
    };
    if args.json {
        output::json(&notification)?;
    } else {
        output::line("The test notification has arrived.")?;
    }

    if summary.is_some_and(|summary| summary.pause.is_some()) {
        output::warning("toasts are paused, so it is only in the list");
    }
    let broker_checks = match local_client {
        Some(client) => client.diagnostics()?,
        None => Vec::new(),
    };
    let agent_checks = match args.agent {
        Some(protocol) => doctor::agents::checks_for_agent(protocol.kind.short_name()),
        None => Vec::new(),
    };
    let toast_checks = broker_checks.iter().filter(|check| check.name == "toasts");
    for check in toast_checks.chain(&agent_checks) {
        if check.verdict != Verdict::Ok {
            let remedy = check.remedy.as_deref().unwrap_or_default();
            output::warning(format_args!("{}: {}. {remedy}", check.name, check.detail));
        }
    }
    if agent_checks.iter().any(|check| check.verdict == Verdict::Failed) {
        return Err(CliError::from_reason("the agent itself would not get through."));
    }
    Ok(())
}

/// Runs the hook for the end of a turn and of its session, as the agent would, and returns the
/// notification that resulted.
fn send_test_events(connection: &Connection, protocol: &Protocol) -> Result<Value> {
    let name = protocol.kind.short_name();
    let session = format!("{}{}", hook::TEST_SESSION_PREFIX, random::notification_id());
    for (event, payload) in (protocol.test_events)(&session) {
        run_hook(name, event, &payload)
            .map_err(|error| ValidationError::new(format!("could not run the hook: {error}")))?;
    }

    if connection.client.is_remote() {
        // This is no failure. The error only ends the command early, with exit code 0.
        return Err(CliError::new(
            "The hook ran. Only the other machine can tell whether it arrived.",
        )
        .with_exit(ExitKind::Passthrough(0)));
    }
    let query = NotificationQuery { agent: Some(name.to_owned()), ..NotificationQuery::default() };
    let latest: Vec<Notification> = connection.client.list_notifications(&query)?.items;
    let found = latest
        .into_iter()
        .find(|notification| notification.agent_instance.as_ref() == Some(&session));
    match found {
        Some(notification) => Ok(json!(notification)),
        None => Err(CliError::from_reason("the hook ran, but no notification arrived.").with_hint(
            "See agentnotify logs, AGENTNOTIFY_DISABLE, and inbox.enabled and events.stop in \
             config.toml.",
        )),
    }
}

/// Runs `agentnotify hook AGENT EVENT` with this payload, and waits for it to exit.
fn run_hook(agent: &str, event: &str, payload: &Value) -> std::io::Result<()> {
    let mut hook = Command::new(std::env::current_exe()?)
        .args(["hook", agent, event])
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .spawn()?;
    if let Some(mut input) = hook.stdin.take() {
        // The write fails if the hook is turned off, because it then reads nothing.
        let _ = input.write_all(payload.to_string().as_bytes());
    }
    hook.wait()?;
    Ok(())
}

fn parse_agent(name: &str) -> std::result::Result<&'static Protocol, String> {
    agents::protocol_named(name).ok_or_else(|| format!("it must be {}", agents::names_in_prose()))
}
