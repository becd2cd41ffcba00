use std::io::Write;
use std::process::{Command, Stdio};

use agentnotify_client::{Client, NotificationQuery};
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

pub fn run(args: &Args) -> Result {
    let connection = Connection::open_as_sender_quietly(ConnectionArgs::default())?;
    // Another machine's broker tells nothing of itself.
    let local = Some(&connection.client).filter(|client| !client.is_remote());
    let summary: Option<Summary> = local.map(Client::summary).transpose()?;
    let notification = match args.agent {
        Some(protocol) => send_test_events(&connection, protocol)?,
        None => send::deliver(
            &connection,
            json!({"title": "AgentNotify works", "message": "This is a test.", "agent": "agentnotify"}),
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
    let parts = local.map(Client::diagnostics).transpose()?.unwrap_or_default();
    let settings = args
        .agent
        .map(|protocol| doctor::agents::checks_for_agent(protocol.kind.short_name()))
        .unwrap_or_default();
    for check in parts
        .iter()
        .filter(|check| check.name == "toasts")
        .chain(&settings)
        .filter(|check| check.verdict != Verdict::Ok)
    {
        output::warning(format_args!(
            "{}: {}. {}",
            check.name,
            check.detail,
            check.remedy.as_deref().unwrap_or_default()
        ));
    }
    match settings.iter().any(|check| check.verdict == Verdict::Failed) {
        true => Err(CliError::from_reason("the agent itself would not get through.")),
        false => Ok(()),
    }
}

/// Plays the end of a turn to the hook, as the agent would.
fn send_test_events(connection: &Connection, protocol: &Protocol) -> Result<Value> {
    let (name, id) = (
        protocol.kind.short_name(),
        format!("{}{}", hook::TEST_SESSION_PREFIX, random::notification_id()),
    );
    for (event, payload) in (protocol.test_events)(&id) {
        let play = || {
            let mut hook = Command::new(std::env::current_exe()?);
            let mut hook = hook
                .args(["hook", name, event])
                .stdin(Stdio::piped())
                .stdout(Stdio::null())
                .spawn()?;
            // A hook that is turned off reads nothing.
            let _ =
                hook.stdin.take().map(|mut input| input.write_all(payload.to_string().as_bytes()));
            hook.wait()
        };
        play().map_err(|error| ValidationError::new(format!("could not run the hook: {error}")))?;
    }
    if connection.client.is_remote() {
        return Err(CliError::new(
            "The hook ran. Only the other machine can tell whether it arrived.",
        )
        .with_exit(ExitKind::Passthrough(0)));
    }
    let query = NotificationQuery { agent: Some(name.to_owned()), ..NotificationQuery::default() };
    let latest: Vec<Notification> = connection.client.list_notifications(&query)?.items;
    let found =
        latest.into_iter().find(|notification| notification.agent_instance.as_ref() == Some(&id));
    found.map(|notification| json!(notification)).ok_or_else(|| {
        CliError::from_reason("the hook ran, but no notification arrived.")
            .with_hint("See agentnotify logs, AGENTNOTIFY_DISABLE, and inbox.enabled and events.stop in config.toml.")
    })
}

fn parse_agent(name: &str) -> std::result::Result<&'static Protocol, String> {
    agents::protocol_named(name).ok_or_else(|| format!("it must be {}", agents::names_in_prose()))
}
