//! Recognises the process of one coding agent, by its name or by the script that it runs.

use agentnotify_model::agent::Runtime;
use agentnotify_model::text::base_name;
use agentnotify_platform::non_blank_env;
use agentnotify_platform::process::{self, Process};

use super::Protocol;

/// The process names that do not show which program runs, so that the command line must decide.
///
/// Some agents are scripts, and newer versions of Node give their main thread another name.
/// Cursor's CLI can be called `agent`, but so can other programs.
const AMBIGUOUS_NAMES: [&str; 5] = ["node", "bun", "mainthread", "node-mainthread", "agent"];

/// Describes the session of a known agent that has started this process, as an agent starts its
/// hooks.
///
/// `ancestry` lists this process and then its ancestors, nearest first.
pub fn for_session(protocol: &Protocol, session: Option<String>, ancestry: &[Process]) -> Runtime {
    let agent = process_from_variable(protocol).or_else(|| {
        // The first entry is this process itself.
        ancestry.iter().skip(1).find(|process| is_program(process, protocol.program)).cloned()
    });
    Runtime {
        kind: protocol.kind,
        session,
        shared: (protocol.is_shared)(agent.as_ref()),
        process: agent.map(|process| process.id),
        shell: None,
    }
}

/// Returns the agent's process, if the agent has put its pid into our environment.
fn process_from_variable(protocol: &Protocol) -> Option<Process> {
    let pid = non_blank_env(protocol.pid_variable?)?.trim().parse().ok()?;
    process::get(pid)
}

/// Returns whether a process runs `program`, as an executable or as a script. For a script, only
/// the first two words that are not flags count: the interpreter and the script's path.
pub fn is_program(process: &Process, program: &str) -> bool {
    let name = lowercase_stem(&process.name);
    if !AMBIGUOUS_NAMES.contains(&&*name) {
        return is_program_name(&name, program);
    }

    let is_in_its_package = |script: &str| {
        let path = script.replace('\\', "/");
        path.contains(&format!("/{program}-cli/"))
            || path.contains(&format!("/{program}/versions/"))
    };
    process::command_line(process.id.pid)
        .iter()
        .filter(|word| !word.starts_with('-'))
        .take(2)
        .any(|word| lowercase_stem(word) == program || is_in_its_package(word))
}

/// Returns whether an executable's name is that of `program`. OpenCode 2 is also installed as
/// `opencode2`.
pub fn is_program_name(name: &str, program: &str) -> bool {
    let name = name.strip_suffix(".exe").unwrap_or(name);
    name == program || (name, program) == ("opencode2", "opencode")
}

/// Returns a path's file name up to its first dot, in lower case.
fn lowercase_stem(path: &str) -> String {
    let stem = base_name(path).and_then(|file| file.split('.').next());
    stem.unwrap_or_default().to_ascii_lowercase()
}
