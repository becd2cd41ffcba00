//! Who runs this command: its session, its terminal, its name and its folder.

use std::time::Duration;

use agentnotify_hooks::protocol::codex::server::ThreadConnection;
use agentnotify_hooks::runtime;
use agentnotify_model::agent::{Identity, Runtime, TerminalKind};
use agentnotify_model::hook::Event;
use agentnotify_model::location::TerminalLocation;
use agentnotify_model::text::fits_in_chars;
use agentnotify_model::{Record, Scope, Submission, SubmissionId, limits};
use agentnotify_platform::process::{self, Process};
use agentnotify_platform::{host_name, non_blank_env};
use agentnotify_terminal::location;
use agentnotify_terminal::programs::tmux;

pub fn identity() -> Identity {
    let lineage = process::own_ancestry();
    identity_for_runtime(runtime::for_command(&lineage), &lineage)
}

/// A caller that does not descend from its pane must ask tmux by which process the pane lives.
pub fn identity_to_register() -> Identity {
    let mut identity = identity();
    let mut panes =
        identity.terminals.iter_mut().filter(|terminal| terminal.kind == TerminalKind::Tmux);
    if let Some(pane) = panes.find(|pane| pane.processes.len() < 2) {
        let first = tmux::PaneAddress::from_env().and_then(|pane| process::get(pane.pane_pid()?));
        pane.processes.extend(first.map(|process| process.id));
    }
    identity
}

/// The session costs nothing unless a coding agent runs this command.
pub fn identity_and_location() -> (Option<Identity>, Option<TerminalLocation>) {
    if runtime::find_marker_variable().is_none() {
        let seat = location::current(&mut process::ancestry(std::process::id()), current_folder());
        // A cron job has no terminal. On Windows, only a window would tell.
        let has_terminal = seat.tty.is_some() || !seat.variables.is_empty() || cfg!(windows);
        return (None, has_terminal.then_some(seat));
    }
    let lineage = process::own_ancestry();
    let identity = identity_for_runtime(runtime::for_command(&lineage), &lineage);
    let seat = location_for_runtime(&identity.runtime, &lineage, current_folder());
    (Some(identity), seat)
}

pub fn identity_for_runtime(runtime: Runtime, lineage: &[Process]) -> Identity {
    let terminals = match runtime.shared {
        true => Vec::new(),
        false => agentnotify_terminal::identify(lineage_from_agent(&runtime, lineage)),
    };
    Identity { machine: host_name(), terminals, runtime }
}

pub fn location_for_runtime(
    runtime: &Runtime,
    lineage: &[Process],
    folder: Option<String>,
) -> Option<TerminalLocation> {
    if runtime.shared {
        return runtime::find_front_end(runtime, &folder?).map(location::for_process);
    }
    Some(location::current(&mut lineage_from_agent(runtime, lineage).iter().cloned(), folder))
}

/// Finds the identity and the seat of a session on Codex's shared server, which knows its terminal.
/// Asking takes up to `time`, and is done only when a wait begins, or a turn begins or ends.
pub fn identify_on_codex_server(
    runtime: Runtime,
    event: &Event,
    folder: Option<String>,
    time: Duration,
) -> (Identity, Option<TerminalLocation>) {
    let mut identity = identity_for_runtime(runtime, &[]);
    let begins =
        matches!(event, Event::Started | Event::Prompted | Event::Resumed | Event::Waiting(_));
    if !begins && !matches!(event, Event::TurnEnded { .. }) {
        return (identity, None);
    }
    let front_end = match ThreadConnection::connect(&identity.runtime, time)
        .and_then(|mut it| it.front_end())
    {
        Ok(found) => found,
        // The folder is a guess, which is good enough for a jump.
        Err(_) => return (identity.clone(), location_for_runtime(&identity.runtime, &[], folder)),
    };
    let lineage: Vec<_> = front_end.into_iter().flat_map(process::ancestry).collect();
    let Some(front_end) = lineage.first() else { return (identity, None) };
    identity.terminals = agentnotify_terminal::identify_process(&lineage);
    for terminal in &mut identity.terminals {
        terminal.processes = vec![front_end.id];
    }
    let alone = Runtime { process: Some(front_end.id), shared: false, ..identity.runtime.clone() };
    identity.runtime.shell = runtime::find_shell(&alone, &lineage);
    (identity, Some(location::for_process(front_end.id.pid)))
}

/// An agent may give each command a pty of its own, so the terminal is looked for from the agent up.
fn lineage_from_agent<'a>(runtime: &Runtime, lineage: &'a [Process]) -> &'a [Process] {
    &lineage[lineage.iter().position(|process| Some(process.id) == runtime.process).unwrap_or(0)..]
}

/// The name that its notifications and questions go under.
pub fn agent_name(given: Option<String>) -> String {
    given.or_else(|| non_blank_env("AGENTNOTIFY_AGENT")).unwrap_or_else(|| "cli".to_owned())
}

pub fn current_folder() -> Option<String> {
    let folder = std::env::current_dir().ok()?.to_string_lossy().into_owned();
    Some(folder).filter(|folder| fits_in_chars(folder, limits::CWD))
}

/// Of what is submitted now, on this machine.
pub fn new_record(
    id: SubmissionId,
    scope: Scope,
    submission: Submission,
    seat: Option<TerminalLocation>,
) -> Record {
    let host = Some(host_name());
    Record {
        host,
        location: seat,
        ..Record::new(id, agentnotify_platform::now(), scope, submission)
    }
}
