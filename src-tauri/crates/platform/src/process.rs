//! Other processes: who started this one, and whether they still run.

#[cfg_attr(target_os = "linux", path = "process/linux.rs")]
#[cfg_attr(not(target_os = "linux"), path = "process/portable.rs")]
mod system;

use agentnotify_model::agent::ProcessId;
pub use system::{all, children, command_line, environment, get, working_dir};

/// A cycle of reused pids must not loop for ever.
const MAX_DEPTH: usize = 64;
const SHELLS: [&str; 14] = [
    "sh",
    "bash",
    "zsh",
    "fish",
    "dash",
    "ksh",
    "mksh",
    "csh",
    "tcsh",
    "nu",
    "pwsh",
    "xonsh",
    "powershell",
    "cmd",
];

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Process {
    pub id: ProcessId,
    pub parent: u32,
    pub name: String,
    pub tty: Option<Tty>,
}

/// A controlling terminal.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Tty {
    pub path: String,
    pub session_leader: u32,
}

impl Process {
    /// Tells whether it is a shell that reads a person's commands, not a script or a `-c` line.
    pub fn is_interactive_shell(&self) -> bool {
        is_shell(&self.name)
            && command_line(self.id.pid).iter().skip(1).all(|word| word.starts_with('-'))
    }
}

/// Tells whether a program of this name is a shell. A login shell's name starts with `-`.
pub fn is_shell(name: &str) -> bool {
    let name = name.trim_start_matches('-').to_ascii_lowercase();
    SHELLS.contains(&name.trim_end_matches(".exe"))
}

/// This process, its parent, its parent's parent, and so on.
pub fn own_ancestry() -> Vec<Process> {
    ancestry(std::process::id()).collect()
}

/// Returns a variable's value in what [`environment`] has read, unless it is empty.
pub fn find_env_var(environment: &[String], name: &str) -> Option<String> {
    let value = environment.iter().find_map(|entry| entry.strip_prefix(name)?.strip_prefix('='));
    value.filter(|value| !value.is_empty()).map(str::to_owned)
}

/// That process and its ancestors, each read when it is asked for.
pub fn ancestry(pid: u32) -> impl Iterator<Item = Process> {
    // On Windows a parent's pid stays on record after it has gone to a newer process.
    let mut next = (pid, u64::MAX);
    let read = move || {
        let process = get(next.0).filter(|process| process.id.started <= next.1)?;
        // macOS hides when another user's process started, which then reads as zero.
        next = (process.parent, if process.id.started == 0 { next.1 } else { process.id.started });
        Some(process)
    };
    std::iter::from_fn(read).take(MAX_DEPTH)
}

pub fn is_running(id: ProcessId) -> bool {
    get(id.pid).is_some_and(|process| process.id == id)
}

#[cfg(test)]
mod tests {
    use std::process::{Command, Stdio};

    use super::*;

    #[test]
    fn a_child_is_seen_until_it_exits() {
        // Each waits for its input.
        let mut waiter = Command::new(if cfg!(windows) { "cmd" } else { "cat" });
        let mut child = waiter.stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap();
        let id = get(child.id()).unwrap().id;
        assert!(children(own_ancestry()[0].id.pid).contains(&id.pid));
        assert!(is_running(id) && !is_running(ProcessId { started: id.started + 1, ..id }));
        child.kill().unwrap();
        child.wait().unwrap();
        assert!(!is_running(id));
    }
}
