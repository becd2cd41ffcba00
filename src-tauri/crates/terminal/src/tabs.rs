//! Works out whether a terminal program has tabs, and whether a sender's tab is the one in front.
//! A split counts as a tab.

use std::path::Path;

use agentnotify_platform::process::Process;
use agentnotify_platform::windowing::FrontTab;

use crate::processes::Processes;

/// The process that starts the shells of Ptyxis, the terminal of recent Fedora and Ubuntu.
pub const PTYXIS_AGENT: &str = "ptyxis-agent";

/// What is known about the tabs in a terminal program's windows.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Tabs {
    /// Each window shows one terminal.
    Absent,
    /// Some window holds several terminals.
    Present,
    /// The program says that the sender's tab is in front. Only a focus check asks.
    OwnInFront,
    /// The program says that another tab is in front.
    OtherInFront,
    /// The program's terminals could not be counted.
    Unknown,
}

/// A running terminal program.
pub struct TabOwner<'a> {
    /// The pid of the process that owns the windows.
    pub pid: u32,
    /// The machine's processes.
    pub processes: &'a dyn Processes,
}

impl TabOwner<'_> {
    /// Returns whether the program has tabs, which it does if it runs more terminals than windows.
    pub fn count_tabs(&self, window_count: usize) -> Tabs {
        match self.shells().len() {
            0 => Tabs::Unknown,
            terminals if terminals <= window_count => Tabs::Absent,
            _ => Tabs::Present,
        }
    }

    /// Compares the tab in front with the one that has `own_tty`. Returns `None` if in doubt.
    pub fn compare(&self, front: &FrontTab, own_tty: &str) -> Option<Tabs> {
        let front_tty = match front {
            FrontTab::Tty(tty) => tty.clone(),
            FrontTab::Folder(folder) => self.only_tty_in(Path::new(folder))?,
        };
        Some(if front_tty == own_tty { Tabs::OwnInFront } else { Tabs::OtherInFront })
    }

    /// Returns the tty of the only terminal whose shell is in `folder`.
    fn only_tty_in(&self, folder: &Path) -> Option<String> {
        // A shell reports the path that the user typed, and the system the real one.
        let folder = folder.canonicalize().unwrap_or_else(|_| folder.to_owned());
        let mut shells = self.shells();
        shells.retain(|shell| self.processes.working_dir(shell.id.pid).as_ref() == Some(&folder));
        match &shells[..] {
            [only] => Some(only.tty.as_ref()?.path.clone()),
            _ => None,
        }
    }

    /// Returns the first process of each of the program's terminals. iTerm2's are not counted: they
    /// belong to a server process, which after a restart of iTerm2 need not be its child.
    fn shells(&self) -> Vec<Process> {
        let mut shells = Vec::new();
        let mut parents = vec![self.pid];
        while let Some(parent) = parents.pop() {
            for child in self.processes.children(parent) {
                let leader = child.tty.as_ref().map(|tty| tty.session_leader);
                if leader == Some(child.id.pid) {
                    shells.push(child);
                } else if child.name == "login" {
                    // On macOS root's `login` leads the session, and only its child's tty is shown.
                    shells.extend(self.processes.children(child.id.pid).into_iter().next());
                } else if child.name == PTYXIS_AGENT {
                    parents.push(child.id.pid);
                }
            }
        }
        shells
    }
}
