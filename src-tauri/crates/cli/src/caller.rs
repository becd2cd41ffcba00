//! Finds out who runs this command: the agent's session, its terminal, its name and its folder.
//!
//! The answer has two parts. An `Identity` lets the broker recognise the session again. The broker
//! is the background process that holds notifications. A `TerminalLocation` lets the broker jump
//! there, which is to bring that terminal to the front.
//!
//! A `Runtime` is the coding agent's program, such as Claude Code. A runtime is *shared* if one
//! server process runs many sessions, as Codex's can. Each session is then shown by a *front end*,
//! a separate process in the user's terminal.

use std::time::Duration;

use agentnotify_hooks::agents::codex::server::ThreadConnection;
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

/// Returns the identity of the calling session, found from the environment and parent processes.
pub fn identity() -> Identity {
    let ancestry = process::own_ancestry();
    identity_for_runtime(runtime::for_command(&ancestry), &ancestry)
}

/// Like [`identity`], for a call that may register the caller as an agent.
///
/// The broker ends an agent when the first process of its tmux pane exits. That process is normally
/// found among the caller's parents. If it is not there, this asks tmux for it.
pub fn identity_to_register() -> Identity {
    let mut identity = identity();
    let mut panes =
        identity.terminals.iter_mut().filter(|terminal| terminal.kind == TerminalKind::Tmux);
    // A complete pane lists two processes: the tmux server, and the pane's first process.
    if let Some(pane) = panes.find(|pane| pane.processes.len() < 2)
        && let Some(address) = tmux::PaneAddress::from_env()
        && let Some(pid) = address.pane_pid()
        && let Some(first_process) = process::get(pid)
    {
        pane.processes.push(first_process.id);
    }
    identity
}

/// Returns the caller's identity and the location of its terminal.
///
/// The identity is `None` unless a coding agent runs this command, which spares other callers the
/// cost of finding it. The location is `None` if there is no terminal.
pub fn identity_and_location() -> (Option<Identity>, Option<TerminalLocation>) {
    if runtime::find_marker_variable().is_none() {
        let location =
            location::current(&mut process::ancestry(std::process::id()), current_folder());
        // A cron job has neither a tty nor any of the environment variables that terminal programs
        // set (`variables`). Windows has no ttys, and only a search for the parent processes'
        // windows could show that there is no terminal, so there the location is always kept.
        let has_terminal =
            location.tty.is_some() || !location.variables.is_empty() || cfg!(windows);
        return if has_terminal { (None, Some(location)) } else { (None, None) };
    }
    let ancestry = process::own_ancestry();
    let identity = identity_for_runtime(runtime::for_command(&ancestry), &ancestry);
    let location = location_for_runtime(&identity.runtime, &ancestry, current_folder());
    (Some(identity), location)
}

/// Returns the identity of a session of `runtime`. `ancestry` is this process and its parents.
pub fn identity_for_runtime(runtime: Runtime, ancestry: &[Process]) -> Identity {
    // A shared server's own terminal, if it has one, says nothing about where this session shows.
    let terminals = if runtime.shared {
        Vec::new()
    } else {
        agentnotify_terminal::identify(ancestry_from_agent(&runtime, ancestry))
    };
    Identity { machine: host_name(), terminals, runtime }
}

/// Returns the location of a session's terminal.
///
/// A shared runtime has no terminal of its own, so this looks for a front end that works in
/// `folder`.
pub fn location_for_runtime(
    runtime: &Runtime,
    ancestry: &[Process],
    folder: Option<String>,
) -> Option<TerminalLocation> {
    if runtime.shared {
        return runtime::find_front_end(runtime, &folder?).map(location::for_process);
    }
    let lineage = ancestry_from_agent(runtime, ancestry);
    let mut location = location::current(&mut lineage.iter().cloned(), folder);
    // On Windows the line of parents may end before it reaches the agent.
    if let Some(agent) = runtime.process
        && lineage.first().is_none_or(|first| first.id != agent)
    {
        location.console_owner = process::console_owner(agent.pid).or(location.console_owner);
    }
    Some(location)
}

/// Finds the identity and the terminal of a session on Codex's shared server, by asking the server.
///
/// Asking takes up to `timeout`, so it is done only when the agent begins to wait for the user, or
/// a turn begins or ends. After any other event, the identity has no terminal.
pub fn identify_on_codex_server(
    runtime: Runtime,
    event: &Event,
    folder: Option<String>,
    timeout: Duration,
) -> (Identity, Option<TerminalLocation>) {
    let mut identity = identity_for_runtime(runtime, &[]);
    let is_worth_asking = matches!(
        event,
        Event::Started
            | Event::Prompted
            | Event::Resumed
            | Event::Waiting(_)
            | Event::TurnEnded { .. }
    );
    if !is_worth_asking {
        return (identity, None);
    }
    let server_reply = ThreadConnection::connect(&identity.runtime, timeout)
        .and_then(|mut connection| connection.front_end());
    let front_end = match server_reply {
        Ok(found) => found,
        // The server could not be asked. Guess the front end from the folder, which is good enough
        // for a jump, but leave the guess out of the identity.
        Err(_) => return (identity.clone(), location_for_runtime(&identity.runtime, &[], folder)),
    };
    let ancestry: Vec<_> = front_end.into_iter().flat_map(process::ancestry).collect();
    let Some(front_end) = ancestry.first() else { return (identity, None) };
    identity.terminals = agentnotify_terminal::identify_process(&ancestry);
    // A terminal counts as gone once any of its `processes` exits. This session leaves its terminal
    // when the front end exits, even if the pane stays, so the front end replaces the pane's
    // processes.
    for terminal in &mut identity.terminals {
        terminal.processes = vec![front_end.id];
    }
    // `find_shell` finds nothing for a shared runtime, so it is given the front end as if that were
    // an ordinary agent. It then finds the shell that started the front end.
    let front_end_as_agent =
        Runtime { process: Some(front_end.id), shared: false, ..identity.runtime.clone() };
    identity.runtime.shell = runtime::find_shell(&front_end_as_agent, &ancestry);
    (identity, Some(location::for_process(front_end.id.pid)))
}

/// Returns the agent's process and its parents, leaving out the processes below the agent.
///
/// An agent may give each command a pty of its own, so the terminal is looked for from the agent
/// up.
fn ancestry_from_agent<'a>(runtime: &Runtime, ancestry: &'a [Process]) -> &'a [Process] {
    let agent_index = ancestry.iter().position(|process| Some(process.id) == runtime.process);
    &ancestry[agent_index.unwrap_or(0)..]
}

/// Returns the agent name for notifications and questions: `given`, `AGENTNOTIFY_AGENT` or `cli`.
pub fn agent_name(given: Option<String>) -> String {
    given.or_else(|| non_blank_env("AGENTNOTIFY_AGENT")).unwrap_or_else(|| "cli".to_owned())
}

/// Returns the working folder, or `None` if it is unknown or too long for the API.
pub fn current_folder() -> Option<String> {
    let folder = std::env::current_dir().ok()?.to_string_lossy().into_owned();
    if fits_in_chars(&folder, limits::CWD) { Some(folder) } else { None }
}

/// Wraps a submission (a request to notify or to resolve) in a record, the form in which it can be
/// queued. The record has the current time and this machine's name.
pub fn new_record(
    id: SubmissionId,
    scope: Scope,
    submission: Submission,
    location: Option<TerminalLocation>,
) -> Record {
    let host = Some(host_name());
    Record { host, location, ..Record::new(id, agentnotify_platform::now(), scope, submission) }
}
