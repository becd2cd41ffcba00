//! Identifies sessions, so that a hook and a CLI command from the same session find the same agent.
//!
//! No single fact is always available, so an [`Identity`] holds several: the terminals, the coding
//! agent's session id and its process. [`Identity::match_rank`] compares them in that order.
//!
//! The runtime is the coding agent's program, such as Claude Code. A caller is the identity that
//! came with a request, as opposed to the one that is recorded for an agent.

use serde::{Deserialize, Serialize};

use super::{RuntimeKind, SessionEnd};
use crate::ValidationError;
use crate::process_id::ProcessId;
use crate::remote::{self, RemoteId};

/// A session, as a process inside it can describe it.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Identity {
    /// The machine's name. For another machine's session, the broker replaces it with a
    /// [`RemoteId`].
    pub machine: String,
    /// The terminals that the session runs in, in the order of [`TerminalKind`].
    pub terminals: Vec<Terminal>,
    /// The coding agent that runs the session.
    pub runtime: Runtime,
}

/// A tmux pane, an iTerm2 session or a tty.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Terminal {
    /// Which of those it is.
    pub kind: TerminalKind,
    /// The terminal's name within its kind: `%3`, a UUID or `/dev/pts/4`.
    pub name: String,
    /// Identifies the tmux server or the tty's session leader, since names repeat.
    pub owner: String,
    /// The processes that the terminal depends on. It is gone once any of them has exited.
    pub processes: Vec<ProcessId>,
}

word_enum!(
    /// The kinds of terminal that identify a session, from the most specific to the least.
    TerminalKind as "terminal" {
        /// A tmux pane.
        Tmux = "tmux",
        /// An iTerm2 session.
        Iterm2 = "iterm2",
        /// A terminal device.
        #[default]
        Tty = "tty",
    }
);

/// The coding agent that runs a session.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Runtime {
    /// Which product it is.
    pub kind: RuntimeKind,
    /// The coding agent's own id for the session.
    pub session: Option<String>,
    /// The coding agent's process, if it can be seen.
    pub process: Option<ProcessId>,
    /// Whether that process is a server for many sessions, as Codex's can be.
    pub shared: bool,
    /// The interactive shell from which the agent was started. The shell outlives a crash, and ends
    /// when the user closes the terminal.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shell: Option<ProcessId>,
}

impl Runtime {
    /// Returns whether a wake-up goes through the session's server, and so needs no typing.
    pub fn is_woken_by_its_server(&self) -> bool {
        self.shared && self.kind == RuntimeKind::Codex
    }

    /// Returns whether this could be any of the conversations that its process has open.
    pub fn lacks_conversation(&self) -> bool {
        self.kind.keeps_conversations_open() && self.session.is_none()
    }

    /// Returns whether the two are different conversations that can be open side by side.
    fn is_beside(&self, other: &Self) -> bool {
        self.kind == other.kind
            && self.kind.keeps_conversations_open()
            && matches!((&self.session, &other.session), (Some(own), Some(other)) if own != other)
    }
}

impl Terminal {
    /// Returns the terminal's kind and name, such as `tmux:%3`.
    pub fn label(&self) -> String {
        format!("{}:{}", self.kind, self.name)
    }

    fn is_same_terminal(&self, other: &Self) -> bool {
        (self.kind, &self.name, &self.owner) == (other.kind, &other.name, &other.owner)
    }
}

impl Identity {
    /// Checks the identity's size, and that its machine's name does not imitate a [`RemoteId`].
    pub fn check(&self) -> Result<(), ValidationError> {
        remote::check_machine_name(&self.machine)?;
        // There are three kinds of terminal, and a session has at most one of each.
        const MAX_TERMINALS: usize = 3;
        const MAX_PROCESSES_PER_TERMINAL: usize = 4;
        const MAX_TEXT_BYTES: usize = 1024;
        let is_short = |text: &str| text.len() <= MAX_TEXT_BYTES;
        let is_small = |terminal: &Terminal| {
            terminal.processes.len() <= MAX_PROCESSES_PER_TERMINAL
                && is_short(&terminal.name)
                && is_short(&terminal.owner)
        };
        if self.terminals.len() <= MAX_TERMINALS
            && self.terminals.iter().all(is_small)
            && is_short(&self.machine)
            && self.runtime.session.as_deref().is_none_or(is_short)
        {
            Ok(())
        } else {
            Err(ValidationError::new("the caller's identity is too large"))
        }
    }

    /// Returns the remote sender whose session this is, or `None` if it is on this machine.
    pub fn remote(&self) -> Option<RemoteId> {
        self.machine.parse().ok()
    }

    /// Returns whether the session could be recognised again: it has a terminal or a session id.
    pub fn is_registrable(&self) -> bool {
        !self.terminals.is_empty() || self.runtime.session.is_some()
    }

    /// Returns the keys by which the store finds candidates. Two identities can match only if they
    /// share a key.
    pub fn match_keys(&self) -> Vec<String> {
        let Runtime { kind, session, process, shared, .. } = &self.runtime;
        let machine = &self.machine;
        let mut keys = Vec::new();
        for terminal in &self.terminals {
            keys.push(format!("{machine} {} {}", terminal.label(), terminal.owner));
        }
        if let Some(session) = session {
            keys.push(format!("{machine} {kind} {session}"));
        }
        if !shared && let Some(ProcessId { pid, started }) = process {
            keys.push(format!("{machine} pid {pid} {started}"));
        }
        keys
    }

    /// Ranks how well a caller matches this recorded identity: by terminal, then by session id,
    /// then by process. Lower is better, and `None` means that the caller is another session.
    pub fn match_rank(&self, caller: &Self) -> Option<u8> {
        // Ranks 0 to 2 are the kinds of terminal.
        const BY_SESSION: u8 = 3;
        const BY_PROCESS: u8 = 4;
        if self.machine != caller.machine || self.runtime.is_beside(&caller.runtime) {
            return None;
        }
        let (recorded, calling) = (&self.runtime, &caller.runtime);
        let knows_both_processes = recorded.process.is_some() && calling.process.is_some();
        let is_same_process = knows_both_processes && recorded.process == calling.process;
        let is_other_process = knows_both_processes && recorded.process != calling.process;
        // A server's sessions take turns in one terminal, and each stays an agent of its own.
        let is_unshared = !recorded.shared && !calling.shared;

        let terminals = self.comparable_terminals(caller);
        // The same terminal is not enough if the processes are known to differ, because one agent
        // can run another in its own terminal.
        if let Some((terminal, callers_terminal)) = terminals
            && terminal.is_same_terminal(callers_terminal)
            && is_unshared
            && !is_other_process
        {
            return Some(terminal.kind as u8);
        }
        if recorded.kind == calling.kind
            && recorded.session.is_some()
            && recorded.session == calling.session
        {
            return Some(BY_SESSION);
        }
        if is_same_process && is_unshared && terminals.is_none() {
            return Some(BY_PROCESS);
        }
        None
    }

    /// Returns this identity's terminal and the caller's, of the most specific kind that both have.
    /// That kind decides: two panes are different terminals, whatever tty they report.
    fn comparable_terminals<'a>(
        &'a self,
        caller: &'a Self,
    ) -> Option<(&'a Terminal, &'a Terminal)> {
        self.terminals.iter().find_map(|terminal| {
            let same_kind = caller.terminals.iter().find(|other| other.kind == terminal.kind)?;
            Some((terminal, same_kind))
        })
    }

    /// Updates this identity from a matching caller, and keeps the facts that the caller lacks.
    pub fn merge_from(&mut self, caller: &Self) {
        let is_elsewhere = |new: &Terminal| {
            self.terminals.iter().any(|old| old.kind == new.kind && !old.is_same_terminal(new))
        };
        if caller.runtime.shared && !caller.terminals.is_empty() {
            // Another front end (the program that shows a shared server's session) may show the
            // session now, even in the same terminal.
            self.terminals.clone_from(&caller.terminals);
            self.runtime.shell = None;
        } else if caller.terminals.len() > self.terminals.len()
            || caller.terminals.first().is_some_and(is_elsewhere)
        {
            self.terminals.clone_from(&caller.terminals);
        }
        let (recorded, calling) = (&mut self.runtime, &caller.runtime);
        if calling.kind == recorded.kind {
            if calling.session.is_some() {
                recorded.session.clone_from(&calling.session);
            }
            if calling.process.is_some() && calling.process != recorded.process {
                recorded.process = calling.process;
                // The recorded shell started the old process, so it says nothing about the new one.
                recorded.shell = None;
            }
            recorded.shell = calling.shell.or(recorded.shell);
        } else if calling.kind != RuntimeKind::Unknown {
            recorded.clone_from(calling);
        }
    }

    /// Returns whether the session has a process whose exit would show its end.
    pub fn has_known_process(&self) -> bool {
        self.processes().next().is_some()
    }

    /// Lists the processes that the session depends on. The shell comes first, so that the first
    /// exited process in the list shows how the session ended.
    pub fn processes(&self) -> impl Iterator<Item = ProcessId> {
        let terminal = self.terminals.first().into_iter().flat_map(|terminal| &terminal.processes);
        self.runtime.shell.into_iter().chain(terminal.copied()).chain(self.runtime.process)
    }

    /// Returns how the session ended, or `None` if all of its processes still run.
    pub fn detect_end(&self, is_running: impl Fn(ProcessId) -> bool) -> Option<SessionEnd> {
        let exited = self.processes().find(|process| !is_running(*process))?;
        Some(if self.runtime.shared && self.runtime.process.is_some_and(is_running) {
            SessionEnd::Detached
        } else if Some(exited) == self.runtime.shell {
            SessionEnd::Quit
        } else {
            SessionEnd::Died
        })
    }

    /// Forgets the terminal and the shell, so that the session depends on its server alone.
    pub fn leave_terminal(&mut self) {
        self.terminals.clear();
        self.runtime.shell = None;
    }

    /// Forgets every process for which `keep` returns false.
    pub fn retain_processes(&mut self, keep: &dyn Fn(ProcessId) -> bool) {
        self.runtime.process.take_if(|process| !keep(*process));
        self.runtime.shell.take_if(|process| !keep(*process));
        for terminal in &mut self.terminals {
            terminal.processes.retain(|process| keep(*process));
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// Builds an identity from words such as `tmux:%3@server tty:4@leader session:s pid:7 shared`.
    fn identity(words: &str) -> Identity {
        let mut identity = Identity::default();
        identity.runtime.kind = RuntimeKind::Codex;
        for word in words.split_whitespace() {
            match word.split_once(':').unwrap_or((word, "")) {
                ("machine", name) => identity.machine = name.into(),
                ("session", id) => identity.runtime.session = Some(id.into()),
                ("pid", pid) => {
                    identity.runtime.process =
                        Some(ProcessId { pid: pid.parse().unwrap(), started: 1 })
                }
                ("copilot", _) => identity.runtime.kind = RuntimeKind::Copilot,
                ("shared", _) => identity.runtime.shared = true,
                (kind, rest) => {
                    let (name, owner) = rest.split_once('@').unwrap();
                    identity.terminals.push(Terminal {
                        kind: kind.parse().unwrap(),
                        name: name.into(),
                        owner: owner.into(),
                        processes: vec![],
                    });
                }
            }
        }
        identity
    }

    #[test]
    fn sessions_are_told_apart() {
        for (recorded, caller, is_same) in [
            ("tmux:%5@a session:1", "tmux:%5@a", true),
            ("tmux:%5@a", "tmux:%5@b", false),
            ("tmux:%5@a", "tmux:%5@a machine:other", false),
            ("tmux:%1@a tty:4@x", "tmux:%2@a tty:4@x", false),
            ("tmux:%1@a tty:4@x", "tty:4@x", true),
            ("tty:4@x", "tty:4@recycled", false),
            ("tmux:%1@a pid:7 session:1", "tmux:%1@a pid:8 session:2", false),
            ("pid:7 session:1", "pid:7 session:2", true),
            ("pid:7 session:1 shared", "pid:7 session:2 shared", false),
            ("pid:7 session:1 shared", "session:1", true),
            ("copilot tty:4@x pid:7 session:1", "copilot tty:4@x pid:7 session:2", false),
            ("copilot tty:4@x pid:7 session:1", "copilot tty:4@x pid:7", true),
            ("tmux:%1@a pid:7 session:1 shared", "tmux:%1@a pid:7 session:2 shared", false),
        ] {
            assert_eq!(
                identity(recorded).match_rank(&identity(caller)).is_some(),
                is_same,
                "{recorded} / {caller}"
            );
        }
    }

    proptest! {
        #[test]
        fn matching_identities_share_a_key_and_still_match_after_a_merge(
            words in prop::array::uniform2(
                "(tmux:[12]@[ab] )?(tty:[12]@a )?(session:[12] )?(pid:[12] )?(shared)?"
            )
        ) {
            let [mut recorded, caller] = words.map(|words| identity(&words));
            if recorded.match_rank(&caller).is_some() {
                let caller_keys = caller.match_keys();
                prop_assert!(recorded.match_keys().iter().any(|key| caller_keys.contains(key)));
                recorded.merge_from(&caller);
                prop_assert!(recorded.match_rank(&caller).is_some());
            }
        }
    }
}
