//! Inspects other processes: their ancestors, their terminals, and whether they still run.

#[cfg_attr(target_os = "linux", path = "process/linux.rs")]
#[cfg_attr(not(target_os = "linux"), path = "process/portable.rs")]
mod system;

use std::path::Path;

use agentnotify_model::agent::ProcessId;
pub use system::{
    all, children, command_line, environment, get, is_in_foreground, is_stopped, working_dir,
};

/// The most ancestors that are followed, so that a cycle of reused pids cannot loop for ever.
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

/// A running process.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Process {
    /// The pid with the start time, which together survive the reuse of pids.
    pub id: ProcessId,
    /// The parent's pid.
    pub parent: u32,
    /// The program's name, without its folder.
    pub name: String,
    /// The controlling terminal, if the process has one. Always `None` on Windows.
    pub tty: Option<Tty>,
}

/// A controlling terminal.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Tty {
    /// The terminal's device, such as `/dev/pts/3`.
    pub path: String,
    /// The pid of the process that leads the terminal's session, usually its shell.
    pub session_leader: u32,
}

impl Process {
    /// Returns whether this is a shell that reads the user's commands, not a script or a `-c` line.
    pub fn is_interactive_shell(&self) -> bool {
        is_shell(&self.name)
            && command_line(self.id.pid).iter().skip(1).all(|word| word.starts_with('-'))
    }
}

/// Returns whether a program of this name is a shell. A login shell's name starts with `-`.
pub fn is_shell(name: &str) -> bool {
    let name = name.trim_start_matches('-').to_ascii_lowercase();
    SHELLS.contains(&name.trim_end_matches(".exe"))
}

/// Returns this process, its parent, its parent's parent, and so on.
pub fn own_ancestry() -> Vec<Process> {
    ancestry(std::process::id()).collect()
}

/// Returns a variable's value in what [`environment`] has read, unless it is empty.
pub fn find_env_var(environment: &[String], name: &str) -> Option<String> {
    let value = environment.iter().find_map(|entry| entry.strip_prefix(name)?.strip_prefix('='));
    value.filter(|value| !value.is_empty()).map(str::to_owned)
}

/// Yields a process and then its ancestors, reading each only when it is asked for.
pub fn ancestry(pid: u32) -> impl Iterator<Item = Process> {
    let mut next_pid = pid;
    // A parent cannot have started after its child. On Windows a parent's pid stays on record
    // after it has gone to a newer process.
    let mut latest_start = u64::MAX;
    let read = move || {
        let process = get(next_pid).filter(|process| process.id.started <= latest_start)?;
        next_pid = process.parent;
        // macOS hides when another user's process started, which then reads as zero.
        if process.id.started != 0 {
            latest_start = process.id.started;
        }
        Some(process)
    };
    std::iter::from_fn(read).take(MAX_DEPTH)
}

/// Returns whether the process still runs. A newer process with the same pid does not count.
pub fn is_running(id: ProcessId) -> bool {
    get(id.pid).is_some_and(|process| process.id == id)
}

/// Returns whether a process's current folder is `folder`, which must be canonical.
pub fn works_in(pid: u32, folder: &Path) -> bool {
    // Windows gives a process's folder as it was typed, and a canonical path a prefix.
    working_dir(pid).and_then(|own| own.canonicalize().ok()).is_some_and(|own| own == folder)
}

/// Returns the process that owns the window of `pid`'s console, usually the shell in that terminal.
#[cfg(windows)]
pub fn console_owner(pid: u32) -> Option<ProcessId> {
    Some(get(crate::console::window_owner(pid)?)?.id)
}

/// Returns `None`, since only Windows has consoles. Elsewhere a process has a [`Tty`].
#[cfg(unix)]
pub fn console_owner(_pid: u32) -> Option<ProcessId> {
    None
}

/// Moves this process into a group of its own, so that it runs on when its parent's job is stopped.
pub fn leave_job() {
    // This fails only for a session's leader, which has its own group already.
    #[cfg(unix)]
    let _ = rustix::process::setpgid(None, None);
}

/// Returns whether a process has the foreground of a terminal that passes on each key at once.
#[cfg(unix)]
pub fn may_read_single_keys(pid: u32) -> bool {
    use rustix::fs::{Mode, OFlags, open};
    use rustix::termios::{LocalModes, tcgetattr};

    let Some(tty) = get(pid).and_then(|process| process.tty) else { return false };
    let flags = OFlags::RDONLY | OFlags::NOCTTY | OFlags::NONBLOCK;
    let settings = open(&tty.path, flags, Mode::empty()).and_then(tcgetattr);
    settings.is_ok_and(|settings| !settings.local_modes.contains(LocalModes::ICANON))
        && is_in_foreground(pid)
}

/// Returns `true`, since Windows does not show how another process reads its console.
#[cfg(windows)]
pub fn may_read_single_keys(_pid: u32) -> bool {
    true
}

#[cfg(test)]
mod tests {
    use std::process::{Command, Stdio};

    use super::*;

    #[test]
    fn a_child_is_seen_until_it_exits() {
        // Both programs wait for their input.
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
