//! What tells one session from another.

use serde::{Deserialize, Serialize};

use super::SessionEnd;
use crate::ValidationError;
use crate::remote::{self, RemoteId};

/// A session, as a process inside it sees it.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Identity {
    pub machine: String,
    /// In the order of [`TerminalKind`].
    pub terminals: Vec<Terminal>,
    pub runtime: Runtime,
}

/// Pids are recycled; a pid with its time of starting is not.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ProcessId {
    pub pid: u32,
    /// In the system's own unit.
    pub started: u64,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Terminal {
    pub kind: TerminalKind,
    /// `%3`, a UUID or `/dev/pts/4`.
    pub name: String,
    /// Names repeat, so this tells the tmux server or the tty's session leader.
    pub owner: String,
    /// The terminal is gone once any of these has exited.
    pub processes: Vec<ProcessId>,
}

word_enum!(TerminalKind as "terminal" {
    Tmux = "tmux",
    Iterm2 = "iterm2",
    #[default]
    Tty = "tty",
});

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Runtime {
    pub kind: RuntimeKind,
    pub session: Option<String>,
    pub process: Option<ProcessId>,
    /// That process serves many sessions.
    pub shared: bool,
    /// The interactive shell from which it was started. That outlives a crash, and ends when the
    /// person closes the terminal.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shell: Option<ProcessId>,
}

word_enum!(RuntimeKind as "runtime" {
    ClaudeCode = "claude_code",
    Codex = "codex",
    Gemini = "gemini",
    Cursor = "cursor",
    Copilot = "copilot",
    Opencode = "opencode",
    #[default]
    Unknown = "unknown",
});

impl RuntimeKind {
    /// As `agentnotify hook` and a notification's `agent` have it.
    pub fn short_name(self) -> &'static str {
        if self == Self::ClaudeCode { "claude" } else { self.as_str() }
    }

    pub fn display_name(self) -> &'static str {
        match self {
            Self::ClaudeCode => "Claude Code",
            Self::Codex => "Codex",
            Self::Gemini => "Gemini CLI",
            Self::Cursor => "Cursor",
            Self::Copilot => "Copilot CLI",
            Self::Opencode => "OpenCode",
            Self::Unknown => "An agent",
        }
    }

    /// Returns the longest pause before the agent goes on by itself after a turn, if only the
    /// passing of that time can confirm that it has stopped.
    pub fn pause_between_turns(self) -> Option<std::time::Duration> {
        (self == Self::Gemini).then_some(std::time::Duration::from_millis(1500))
    }
}

impl Runtime {
    /// Tells whether a wake-up goes through the session's server, and so needs no typing.
    pub fn is_woken_by_its_server(&self) -> bool {
        self.shared && self.kind == RuntimeKind::Codex
    }
}

impl Terminal {
    /// `tmux:%3`.
    pub fn label(&self) -> String {
        format!("{}:{}", self.kind, self.name)
    }

    fn is_same_terminal(&self, other: &Self) -> bool {
        (self.kind, &self.name, &self.owner) == (other.kind, &other.name, &other.owner)
    }
}

impl Identity {
    pub fn check(&self) -> Result<(), ValidationError> {
        remote::check_machine_name(&self.machine)?;
        let terminals =
            self.terminals.iter().flat_map(|terminal| [&terminal.name, &terminal.owner]);
        let mut texts = terminals.chain([&self.machine]).chain(&self.runtime.session);
        let is_small = self.terminals.len() <= 3
            && self.terminals.iter().all(|terminal| terminal.processes.len() <= 4);
        if is_small && texts.all(|text| text.len() <= 1024) {
            Ok(())
        } else {
            Err(ValidationError::new("the caller's identity is too large"))
        }
    }

    /// Whose it is, unless it is on this machine.
    pub fn remote(&self) -> Option<RemoteId> {
        self.machine.parse().ok()
    }

    pub fn is_registrable(&self) -> bool {
        !self.terminals.is_empty() || self.runtime.session.is_some()
    }

    /// Texts, of which two identities must share one to match.
    pub fn match_keys(&self) -> Vec<String> {
        let Runtime { kind, session, process, shared, .. } = &self.runtime;
        let terminals = self
            .terminals
            .iter()
            .map(|terminal| format!("{} {}", terminal.label(), terminal.owner));
        let session = session.iter().map(|session| format!("{kind} {session}"));
        let process = process
            .filter(|_| !shared)
            .map(|ProcessId { pid, started }| format!("pid {pid} {started}"));
        terminals
            .chain(session)
            .chain(process)
            .map(|key| format!("{} {key}", self.machine))
            .collect()
    }

    /// How well a caller matches this recorded identity. Lower is better.
    pub fn match_rank(&self, caller: &Self) -> Option<u8> {
        const BY_SESSION: u8 = 3;
        const BY_PROCESS: u8 = 4;
        if self.machine != caller.machine {
            return None;
        }
        let (ours, theirs) = (&self.runtime, &caller.runtime);
        let same_process = ours.process.zip(theirs.process).map(|(a, b)| a == b);
        // The best terminal that both know decides: two panes are two, whatever tty they report.
        let pair = self
            .terminals
            .iter()
            .find_map(|a| Some((a, caller.terminals.iter().find(|b| b.kind == a.kind)?)));
        // A server's sessions take turns in one terminal, and each stays an agent of its own.
        match pair.filter(|_| !ours.shared && !theirs.shared) {
            // One agent can run another in its own terminal.
            Some((a, b)) if a.is_same_terminal(b) && same_process != Some(false) => {
                Some(a.kind as u8)
            }
            _ if ours.kind == theirs.kind
                && ours.session.is_some()
                && ours.session == theirs.session =>
            {
                Some(BY_SESSION)
            }
            _ if same_process == Some(true) && !ours.shared && !theirs.shared && pair.is_none() => {
                Some(BY_PROCESS)
            }
            _ => None,
        }
    }

    /// Takes in what a matching caller knows, and keeps what it does not.
    pub fn merge_from(&mut self, caller: &Self) {
        let is_elsewhere = |new: &Terminal| {
            self.terminals.iter().any(|old| old.kind == new.kind && !old.is_same_terminal(new))
        };
        if caller.runtime.shared && !caller.terminals.is_empty() {
            // Another program may show it now, even in the same terminal.
            self.terminals.clone_from(&caller.terminals);
            self.runtime.shell = None;
        } else if caller.terminals.len() > self.terminals.len()
            || caller.terminals.first().is_some_and(is_elsewhere)
        {
            self.terminals.clone_from(&caller.terminals);
        }
        let (ours, theirs) = (&mut self.runtime, &caller.runtime);
        if theirs.kind == ours.kind {
            ours.session = theirs.session.clone().or(ours.session.take());
            if theirs.process.is_some_and(|process| Some(process) != ours.process) {
                ours.shell = None;
            }
            ours.process = theirs.process.or(ours.process);
            ours.shell = theirs.shell.or(ours.shell);
        } else if theirs.kind != RuntimeKind::Unknown {
            ours.clone_from(theirs);
        }
    }

    /// Lists the processes that the session lives by. The shell comes first, so that the first one
    /// to have exited tells how the session ended.
    pub fn processes(&self) -> impl Iterator<Item = ProcessId> {
        let terminal = self.terminals.first().into_iter().flat_map(|terminal| &terminal.processes);
        self.runtime.shell.into_iter().chain(terminal.copied()).chain(self.runtime.process)
    }

    /// Tells how the session ended, if one of its processes has exited.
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

    /// Forgets the terminal, so that the session lives by its server alone.
    pub fn leave_terminal(&mut self) {
        self.terminals.clear();
        self.runtime.shell = None;
    }

    pub fn retain_processes(&mut self, keep: &dyn Fn(ProcessId) -> bool) {
        self.runtime.process.take_if(|process| !keep(*process));
        self.runtime.shell.take_if(|process| !keep(*process));
        self.terminals
            .iter_mut()
            .for_each(|terminal| terminal.processes.retain(|process| keep(*process)));
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// From words such as `tmux:%3@server tty:4@leader session:s pid:7 shared`.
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
        fn a_match_shares_a_key_and_survives_being_absorbed(
            words in prop::array::uniform2("(tmux:[12]@[ab] )?(tty:[12]@a )?(session:[12] )?(pid:[12] )?(shared)?")
        ) {
            let [mut recorded, caller] = words.map(|words| identity(&words));
            if recorded.match_rank(&caller).is_some() {
                prop_assert!(recorded.match_keys().iter().any(|key| caller.match_keys().contains(key)));
                recorded.merge_from(&caller);
                prop_assert!(recorded.match_rank(&caller).is_some());
            }
        }
    }
}
