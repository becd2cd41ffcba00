//! Works out which coding agent, if any, a process runs under.
//!
//! The evidence is the process's environment and its ancestry, which lists the process itself and
//! then its ancestors, nearest first. Each agent sets marker variables for the commands that it
//! runs.
//!
//! A `Runtime` is the result: the coding agent, its session and its process. It is *shared* if that
//! process is a server which runs many sessions. A *front end* is then the process that shows one
//! of them in a terminal.

use agentnotify_model::agent::{ProcessId, Runtime, RuntimeKind};
use agentnotify_platform::non_blank_env;
use agentnotify_platform::process::{self, Process};

use crate::agents;
use crate::protocol::Protocol;
pub use crate::protocol::program::for_session;
use crate::protocol::program::{is_program, is_program_name};

/// Returns the name of the first variable which shows that this process runs under a coding agent.
pub fn find_marker_variable() -> Option<&'static str> {
    agents::protocols()
        .flat_map(|protocol| protocol.marker_variables)
        .copied()
        .find(|name| non_blank_env(name).is_some())
}

/// Returns whether a process is one of the registered coding agents.
pub fn is_coding_agent(process: &Process) -> bool {
    agents::protocols().any(|protocol| is_program(process, protocol.program))
}

/// Describes the agent that runs this process as a command. If several agents run one another, the
/// nearest counts, and Codex wins a tie.
pub fn for_command(ancestry: &[Process]) -> Runtime {
    let marked = agents::protocols().filter(|protocol| {
        protocol.marker_variables.iter().any(|name| non_blank_env(name).is_some())
    });
    let runtimes = marked.map(|protocol| {
        for_session(protocol, protocol.session_variable.and_then(non_blank_env), ancestry)
    });
    let distance = |runtime: &Runtime| {
        ancestry
            .iter()
            .position(|process| Some(process.id) == runtime.process)
            .unwrap_or(usize::MAX)
    };
    runtimes
        // `false` sorts first, so Codex wins when the distances are equal.
        .min_by_key(|runtime| (distance(runtime), runtime.kind != RuntimeKind::Codex))
        .unwrap_or_default()
}

/// Returns whether another coding agent runs this agent as a command, and so takes its result.
///
/// An ancestor's name is not enough, since an agent's launcher and its vendor's desktop app have
/// such a name too. The ancestor must also have set the marker variable for its commands.
pub fn is_run_by_an_agent(runtime: &Runtime, ancestry: &[Process]) -> bool {
    let position = ancestry.iter().position(|process| Some(process.id) == runtime.process);
    let Some(position) = position else { return false };
    // A server outlives the command that started it, and goes on to serve the user.
    if runtime.shared {
        return false;
    }
    let agent = &ancestry[position];
    let ancestors = &ancestry[position + 1..];

    // Skip the agent's own front end, which may pass a marker on to its server. An agent whose
    // marker is a session's id passes none on, so nothing is skipped for it.
    let is_own_front_end = |ancestor: &&Process| {
        let Some(own_agent) = agents::for_kind(runtime.kind) else { return false };
        let protocol = own_agent.protocol;
        let marks_with_id =
            protocol.session_variable.is_some_and(|name| protocol.marker_variables.contains(&name));
        !marks_with_id && is_program(ancestor, protocol.program)
    };
    let front_end_count = ancestors.iter().take_while(is_own_front_end).count();

    for (index, ancestor) in ancestors.iter().enumerate().skip(front_end_count) {
        let protocol = agents::protocols().find(|protocol| is_program(ancestor, protocol.program));
        let Some(ancestor_protocol) = protocol else { continue };
        let markers = marker_entries(agent, ancestor_protocol);
        // Markers that the ancestor itself started with were inherited, and not set by it.
        if !markers.is_empty() && markers != marker_entries(ancestor, ancestor_protocol) {
            // The user may be working in a terminal that an agent has opened.
            return !ancestors[..index].iter().any(Process::is_interactive_shell);
        }
    }
    false
}

/// Returns this agent's marker variables, as sorted `NAME=value` entries, from the environment that
/// a process started with.
fn marker_entries(process: &Process, protocol: &Protocol) -> Vec<String> {
    let mut entries = process::environment(process.id.pid);
    entries.retain(|entry| {
        entry.split_once('=').is_some_and(|(name, _)| protocol.marker_variables.contains(&name))
    });
    entries.sort();
    entries
}

/// Finds the interactive shell from which the agent was started.
pub fn find_shell(runtime: &Runtime, ancestry: &[Process]) -> Option<ProcessId> {
    // A server outlives the terminal from which its first session started it.
    if runtime.shared {
        return None;
    }
    let agent_index = ancestry.iter().position(|process| Some(process.id) == runtime.process)?;
    let shell =
        ancestry[agent_index + 1..].iter().find(|process| process.is_interactive_shell())?;
    // A shell beyond a multiplexer or a terminal program belongs to another terminal.
    if shell.tty == ancestry[agent_index].tty { Some(shell.id) } else { None }
}

/// Returns the pid of the program that shows a session in a terminal, for an agent whose server
/// runs the hooks of all sessions.
///
/// Only the folder links the two, so the result is `None` if several terminals have that folder.
pub fn find_front_end(runtime: &Runtime, folder: &str) -> Option<u32> {
    let protocol = agents::for_kind(runtime.kind)?.protocol;
    let folder = std::fs::canonicalize(folder).ok()?;
    // Each front end's pid, with its terminal: a tty or, on Windows, a console.
    let mut found = Vec::new();
    for process in process::all() {
        let pid = process.id.pid;
        if is_program_name(&process.name, protocol.program)
            && process::works_in(pid, &folder)
            && !(protocol.is_shared)(Some(&process))
        {
            let terminal = (process.tty, process::console_owner(pid));
            if terminal != (None, None) {
                found.push((pid, terminal));
            }
        }
    }
    let (pid, terminal) = found.first()?;
    if found.iter().all(|(_, other)| other == terminal) { Some(*pid) } else { None }
}
