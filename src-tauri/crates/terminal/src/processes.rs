//! Gives the search for a terminal its view of the running processes, which tests can replace.

use std::path::PathBuf;

use agentnotify_model::agent::ProcessId;
use agentnotify_model::location::TerminalLocation;
use agentnotify_platform::process::{self, Process};

/// The processes of one machine.
pub trait Processes {
    /// Returns whether the process still runs.
    fn is_running(&self, id: ProcessId) -> bool;
    /// Returns a process, followed by its ancestors.
    fn ancestry(&self, pid: u32) -> Vec<Process>;
    /// Returns a process's direct children.
    fn children(&self, pid: u32) -> Vec<Process>;
    /// Returns the processes whose program has this name.
    fn named(&self, name: &str) -> Vec<Process>;
    /// Returns a process's current folder, if it can be read.
    fn working_dir(&self, pid: u32) -> Option<PathBuf>;
    /// Returns the location of a process's terminal.
    fn location(&self, pid: u32) -> TerminalLocation;
}

/// The processes of this machine.
#[derive(Default)]
pub struct SystemProcesses {
    /// The list of all processes, once it has been needed.
    all: std::cell::OnceCell<Vec<Process>>,
}

impl SystemProcesses {
    fn matching(&self, is_wanted: impl Fn(&Process) -> bool) -> Vec<Process> {
        self.all.get_or_init(process::all).iter().filter(|one| is_wanted(one)).cloned().collect()
    }
}

impl Processes for SystemProcesses {
    fn is_running(&self, id: ProcessId) -> bool {
        process::is_running(id)
    }

    fn ancestry(&self, pid: u32) -> Vec<Process> {
        process::ancestry(pid).collect()
    }

    fn children(&self, pid: u32) -> Vec<Process> {
        // macOS would list every process again for each parent.
        if cfg!(target_os = "macos") {
            return self.matching(|process| process.parent == pid);
        }
        process::children(pid).into_iter().filter_map(process::get).collect()
    }

    fn named(&self, name: &str) -> Vec<Process> {
        self.matching(|process| process.name == name)
    }

    fn working_dir(&self, pid: u32) -> Option<PathBuf> {
        process::working_dir(pid)
    }

    fn location(&self, pid: u32) -> TerminalLocation {
        crate::location::for_process(pid)
    }
}
