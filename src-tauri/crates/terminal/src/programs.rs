//! The programs that hold panes or tabs, and can be told to select one.

mod applescript;
mod editor;
mod kitty;
pub mod tmux;
mod wezterm;
mod zellij;

use agentnotify_model::location::TerminalLocation;
use agentnotify_platform::process::Process;
use agentnotify_platform::tool::{ToolCall, ToolError, ToolRunner};
use serde::de::DeserializeOwned;

pub(crate) const ALL: &[&dyn TerminalProgram] = &[
    &tmux::Tmux,
    &zellij::Zellij,
    &kitty::Kitty,
    &wezterm::WezTerm,
    &applescript::ITERM2,
    &applescript::TERMINAL,
    &applescript::GHOSTTY,
    &editor::VS_CODE,
    &editor::CURSOR,
];

pub(crate) trait TerminalProgram: Sync {
    /// The variables that a seat records.
    fn variables(&self) -> &'static [&'static str];

    /// Whether these variables allow that this host is there.
    fn matches_environment(&self, variable: &dyn Fn(&str) -> Option<String>) -> bool {
        variable(self.variables()[0]).is_some()
    }

    /// The programs whose paths a seat records, where the host is announced.
    fn tools(&self) -> &[&'static str];

    /// Whether this ancestor of the seat is the host. Variables alone would not tell, since a
    /// terminal inherits those of the one that it was started from.
    fn matches_process(&self, ancestor: &Process, seat: &TerminalLocation) -> bool;

    /// Whether to believe the variables of a seat that has no tty, and whose ancestors have gone.
    /// That is safe only where [`Self::locate`] can tell that the pane is the right one.
    fn can_locate_orphan(&self, _seat: &TerminalLocation) -> bool {
        false
    }

    /// Finds the seat's pane, and changes nothing. There is one entry for each terminal through
    /// which it could be shown, the best first.
    fn locate(&self, inquiry: &PaneQuery<'_>) -> Result<Vec<Pane>, LocateError>;
}

pub(crate) struct PaneQuery<'a> {
    pub location: &'a TerminalLocation,
    /// From the seat's process up to the host's. Empty for an orphan.
    pub lineage: &'a [Process],
    pub purpose: Purpose,
    pub tools: &'a dyn ToolRunner,
}

impl PaneQuery<'_> {
    /// The tty that the host made. The seat's own may lie within it, as an editor's terminal does.
    fn tty(&self) -> Option<&str> {
        let outermost = self.lineage.iter().rev().skip(1).find_map(|process| process.tty.as_ref());
        outermost.map(|tty| &*tty.path).or(self.location.tty.as_deref())
    }

    fn numeric_variable(&self, variable: &str) -> Result<u64, ToolError> {
        let number = self.location.variable(variable).and_then(|text| text.parse().ok());
        number.ok_or_else(|| ToolError::new(format!("its {variable} is not a number")))
    }

    fn require_jump(&self, host: &str) -> Result<(), ToolError> {
        match self.purpose {
            Purpose::Jump => Ok(()),
            Purpose::FocusCheck => Err(ToolError::new(format!("nothing tells what {host} shows"))),
        }
    }

    fn run_json<T: DeserializeOwned>(&self, host: &str, call: &ToolCall) -> Result<T, ToolError> {
        serde_json::from_str(&self.tools.run(call)?)
            .map_err(|_| ToolError::new(format!("the answer of {host} could not be read")))
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    Jump,
    /// It comes unasked and has 50 ms, so it must start nothing that is slow or could show a dialog.
    FocusCheck,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Pane {
    /// Such as `tmux pane %3`.
    pub name: String,
    pub focus: PaneFocus,
    /// What brings it to the front of its host.
    pub select_calls: Vec<ToolCall>,
    /// Why that may leave it out of sight.
    pub limitation: Option<ToolError>,
    pub container: Container,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum PaneFocus {
    /// Another pane or tab is the active one, or the host knows that it lacks the keyboard.
    Behind,
    /// It is the active one; the host cannot tell who has the keyboard.
    InFront,
    HasKeyboard,
    Unknown,
}

/// What shows the host.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Container {
    /// It is a multiplexer, and this is its client, which sits in a terminal of its own.
    Client(u32),
    /// It is a multiplexer with no client. The text says how to attach one.
    Detached(String),
    /// It has windows of its own. With `raises`, selecting also brings the right one forward,
    /// wherever the system lets a program do that.
    OwnWindow { is_raised_by_select: bool, x11_id: Option<u32> },
    /// It is an editor. Selecting raises the right window, and gets no further.
    EditorWindow,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum LocateError {
    /// The pane is no more, or no window can show it, so there is nowhere to go.
    Gone(ToolError),
    /// The host cannot be asked, though its window may still be raised.
    Unreachable(ToolError),
}

impl From<ToolError> for LocateError {
    fn from(obstacle: ToolError) -> Self {
        Self::Unreachable(obstacle)
    }
}

#[cfg(test)]
pub(crate) mod testing {
    use agentnotify_model::agent::ProcessId;
    use agentnotify_platform::process::Tty;

    use super::*;

    pub const HOSTILE_TEXT: &str = "-x \"; $(reboot) `id` \\ \u{202e}\n\x1b]2;\x07 %s";

    pub fn location_with(variables: &[(&str, &str)]) -> TerminalLocation {
        let variables = variables.iter().map(|(name, value)| (name.to_string(), value.to_string()));
        TerminalLocation {
            tty: Some("/dev/ttys003".into()),
            variables: variables.collect(),
            ..TerminalLocation::default()
        }
    }

    pub fn process(pid: u32, name: &str, tty: Option<&str>) -> Process {
        let tty = tty.map(|path| Tty { path: path.into(), session_leader: pid });
        Process { id: ProcessId { pid, started: 1 }, parent: 0, name: name.into(), tty }
    }

    pub fn jump_query<'a>(
        seat: &'a TerminalLocation,
        lineage: &'a [Process],
        tools: &'a dyn ToolRunner,
    ) -> PaneQuery<'a> {
        PaneQuery { location: seat, lineage, purpose: Purpose::Jump, tools }
    }
}
