//! Telling which coding agent, if any, a process runs under.

use agentnotify_model::agent::{ProcessId, Runtime, RuntimeKind};
use agentnotify_platform::non_blank_env;
use agentnotify_platform::process::{self, Process};

use crate::agents;
use crate::protocol::Protocol;
pub use crate::protocol::program::for_session;
use crate::protocol::program::{is_program, is_program_name};

/// The first variable that shows this process to run under a coding agent.
pub fn find_marker_variable() -> Option<&'static str> {
    agents::protocols()
        .flat_map(|protocol| protocol.marker_variables)
        .copied()
        .find(|name| non_blank_env(name).is_some())
}

pub fn is_coding_agent(process: &Process) -> bool {
    agents::protocols().any(|protocol| is_program(process, protocol.program))
}

/// For a command that an agent runs. Of several agents that run one another, the nearest counts.
pub fn for_command(lineage: &[Process]) -> Runtime {
    let named = agents::protocols().filter(|protocol| {
        protocol.marker_variables.iter().any(|name| non_blank_env(name).is_some())
    });
    let runtimes = named.map(|protocol| {
        for_session(protocol, protocol.session_variable.and_then(non_blank_env), lineage)
    });
    let distance = |runtime: &Runtime| {
        lineage.iter().position(|process| Some(process.id) == runtime.process).unwrap_or(usize::MAX)
    };
    runtimes
        .min_by_key(|runtime| (distance(runtime), runtime.kind != RuntimeKind::Codex))
        .unwrap_or_default()
}

/// Tells whether another coding agent runs this one as a command, and so takes its result.
///
/// An ancestor's name is not enough: an agent's launcher and its maker's desktop app have such a
/// name too. The ancestor must also have set the variable with which it marks its commands.
pub fn is_run_by_an_agent(runtime: &Runtime, lineage: &[Process]) -> bool {
    let position = lineage.iter().position(|process| Some(process.id) == runtime.process);
    // A server outlives the command that started it, and goes on to serve the person.
    let Some(position) = position.filter(|_| !runtime.shared) else { return false };
    let (agent, ancestors) = (&lineage[position], &lineage[position + 1..]);
    // A front end may pass a mark on to its own server, unless the mark is a session's id.
    let is_own = |ancestor: &&Process| {
        agents::for_kind(runtime.kind).map(|agent| agent.protocol).is_some_and(|own| {
            let marks_with_id =
                own.session_variable.is_some_and(|it| own.marker_variables.contains(&it));
            !marks_with_id && is_program(ancestor, own.program)
        })
    };
    let own = ancestors.iter().take_while(is_own).count();
    for (index, ancestor) in ancestors.iter().enumerate().skip(own) {
        let Some(outer) = agents::protocols().find(|it| is_program(ancestor, it.program)) else {
            continue;
        };
        let marks = marker_entries(agent, outer);
        if !marks.is_empty() && marks != marker_entries(ancestor, outer) {
            // The person may work in a terminal that an agent has opened.
            return !ancestors[..index].iter().any(Process::is_interactive_shell);
        }
    }
    false
}

/// Returns the entries of a process's first environment that this coding agent gives its commands.
fn marker_entries(process: &Process, protocol: &Protocol) -> Vec<String> {
    let mut entries = process::environment(process.id.pid);
    entries.retain(|it| {
        it.split_once('=').is_some_and(|(name, _)| protocol.marker_variables.contains(&name))
    });
    entries.sort();
    entries
}

/// Finds the interactive shell from which the agent was started.
pub fn find_shell(runtime: &Runtime, lineage: &[Process]) -> Option<ProcessId> {
    // A server outlives the terminal from which its first session started it.
    if runtime.shared {
        return None;
    }
    let agent = lineage.iter().position(|process| Some(process.id) == runtime.process)?;
    let shell = lineage[agent + 1..].iter().find(|process| process.is_interactive_shell())?;
    // One beyond a multiplexer or a terminal program has nothing to do with this terminal.
    (shell.tty == lineage[agent].tty).then_some(shell.id)
}

/// The program in whose terminal a session shows, where one server runs the hooks of all sessions.
/// Only the folder links the two, so with several of them in one folder there is no telling.
pub fn find_front_end(runtime: &Runtime, folder: &str) -> Option<u32> {
    let protocol = agents::for_kind(runtime.kind)?.protocol;
    let folder = std::fs::canonicalize(folder).ok()?;
    let mut found = process::all();
    found.retain(|process| {
        process.tty.is_some()
            && is_program_name(&process.name, protocol.program)
            && process::working_dir(process.id.pid).is_some_and(|own| own == folder)
            && !(protocol.is_shared)(Some(process))
    });
    let first = found.first()?;
    found.iter().all(|other| other.tty == first.tty).then_some(first.id.pid)
}
