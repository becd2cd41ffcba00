//! Who runs this command: its session, its terminal, its name and its folder.

use std::time::Duration;

use agentnotify_hooks::protocol::codex::server::Thread;
use agentnotify_hooks::runtime;
use agentnotify_model::agent::{Identity, Runtime, TerminalKind};
use agentnotify_model::hook::Event;
use agentnotify_model::seat::Seat;
use agentnotify_model::text::fits;
use agentnotify_model::{Record, Scope, Submission, SubmissionId, limits};
use agentnotify_platform::process::{self, Process};
use agentnotify_platform::{env_text, host_name};
use agentnotify_terminal::hosts::tmux;
use agentnotify_terminal::seat;

pub fn identity() -> Identity {
    let lineage = process::lineage();
    of_runtime(runtime::of_command(&lineage), &lineage)
}

/// A caller that does not descend from its pane must ask tmux by which process the pane lives.
pub fn identity_to_register() -> Identity {
    let mut identity = identity();
    let mut panes =
        identity.terminals.iter_mut().filter(|terminal| terminal.kind == TerminalKind::Tmux);
    if let Some(pane) = panes.find(|pane| pane.processes.len() < 2) {
        let first = tmux::Address::from_env().and_then(|pane| process::get(pane.first_process()?));
        pane.processes.extend(first.map(|process| process.id));
    }
    identity
}

/// The session costs nothing unless a coding agent runs this command.
pub fn session_and_seat() -> (Option<Identity>, Option<Seat>) {
    if runtime::telltale_variable().is_none() {
        let seat = seat::here(&mut process::lineage_of(std::process::id()), current_folder());
        // A cron job has no terminal. On Windows, only a window would tell.
        let has_terminal = seat.tty.is_some() || !seat.variables.is_empty() || cfg!(windows);
        return (None, has_terminal.then_some(seat));
    }
    let lineage = process::lineage();
    let identity = of_runtime(runtime::of_command(&lineage), &lineage);
    let seat = seat_of(&identity.runtime, &lineage, current_folder());
    (Some(identity), seat)
}

pub fn of_runtime(runtime: Runtime, lineage: &[Process]) -> Identity {
    let terminals = match runtime.shared {
        true => Vec::new(),
        false => agentnotify_terminal::identify(from_the_agent(&runtime, lineage)),
    };
    Identity { machine: host_name(), terminals, runtime }
}

pub fn seat_of(runtime: &Runtime, lineage: &[Process], folder: Option<String>) -> Option<Seat> {
    if runtime.shared {
        return runtime::front_end(runtime, &folder?).map(seat::of_process);
    }
    Some(seat::here(&mut from_the_agent(runtime, lineage).iter().cloned(), folder))
}

/// Finds the identity and the seat of a session on Codex's shared server, which knows its terminal.
/// Asking takes up to `time`, and is done only when a wait begins, or a turn begins or ends.
pub fn on_codexs_server(
    runtime: Runtime,
    event: &Event,
    folder: Option<String>,
    time: Duration,
) -> (Identity, Option<Seat>) {
    let mut identity = of_runtime(runtime, &[]);
    let begins =
        matches!(event, Event::Started | Event::Prompted | Event::Resumed | Event::Waiting(_));
    if !begins && !matches!(event, Event::TurnEnded { .. }) {
        return (identity, None);
    }
    let front_end = match Thread::connect(&identity.runtime, time).and_then(|mut it| it.front_end())
    {
        Ok(found) => found,
        // The folder is a guess, which is good enough for a jump.
        Err(_) => return (identity.clone(), seat_of(&identity.runtime, &[], folder)),
    };
    let lineage: Vec<_> = front_end.into_iter().flat_map(process::lineage_of).collect();
    let Some(front_end) = lineage.first() else { return (identity, None) };
    identity.terminals = agentnotify_terminal::identify_process(&lineage);
    for terminal in &mut identity.terminals {
        terminal.processes = vec![front_end.id];
    }
    let alone = Runtime { process: Some(front_end.id), shared: false, ..identity.runtime.clone() };
    identity.runtime.shell = runtime::shell_of(&alone, &lineage);
    (identity, Some(seat::of_process(front_end.id.pid)))
}

/// An agent may give each command a pty of its own, so the terminal is looked for from the agent up.
fn from_the_agent<'a>(runtime: &Runtime, lineage: &'a [Process]) -> &'a [Process] {
    &lineage[lineage.iter().position(|process| Some(process.id) == runtime.process).unwrap_or(0)..]
}

/// The name that its notifications and questions go under.
pub fn agent_name(given: Option<String>) -> String {
    given.or_else(|| env_text("AGENTNOTIFY_AGENT")).unwrap_or_else(|| "cli".to_owned())
}

pub fn current_folder() -> Option<String> {
    let folder = std::env::current_dir().ok()?.to_string_lossy().into_owned();
    Some(folder).filter(|folder| fits(folder, limits::CWD))
}

/// Of what is submitted now, on this machine.
pub fn record(
    id: SubmissionId,
    scope: Scope,
    submission: Submission,
    seat: Option<Seat>,
) -> Record {
    let host = Some(host_name());
    Record { host, seat, ..Record::new(id, agentnotify_platform::now(), scope, submission) }
}
