//! Defines the interface to terminal programs: the multiplexers, emulators and editors that hold
//! panes or tabs and can be told to select one. Each has a module here and a line in `ALL`.
//!
//! The sender is the program that sent a notification, and its location is what it recorded about
//! its terminal. A jump brings that terminal to the front. A route is the chain of panes from the
//! sender out to a desktop window.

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

use crate::folder_marker::FolderMarker;

/// Every supported terminal program, in the order in which they are tried.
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

/// A program that holds panes or tabs.
pub(crate) trait TerminalProgram: Sync {
    /// Returns the environment variables that a location records for this program. By default, the
    /// first of them is the one that signals the program's presence.
    fn variables(&self) -> &'static [&'static str];

    /// Returns whether the variables suggest that the process runs inside this program.
    fn matches_environment(&self, variable: &dyn Fn(&str) -> Option<String>) -> bool {
        variable(self.variables()[0]).is_some()
    }

    /// Returns the commands whose paths a location records when the environment matches.
    fn tools(&self) -> &[&'static str];

    /// Returns whether this ancestor of the sender is the program. Variables alone are not enough,
    /// since a terminal inherits those of the terminal that it was started from.
    fn matches_process(&self, ancestor: &Process, location: &TerminalLocation) -> bool;

    /// Returns whether to trust the variables of an orphan: a sender that has no tty, and whose
    /// ancestors have exited. That is safe only where [`Self::locate`] can verify the pane.
    fn can_locate_orphan(&self, _location: &TerminalLocation) -> bool {
        false
    }

    /// Finds the sender's pane, and changes nothing. Returns one entry for each terminal through
    /// which the pane could be shown, the best first.
    fn locate(&self, query: &PaneQuery<'_>) -> Result<Vec<Pane>, LocateError>;
}

/// The input of [`TerminalProgram::locate`].
pub(crate) struct PaneQuery<'a> {
    /// The sender's recorded location.
    pub location: &'a TerminalLocation,
    /// The processes from the sender's up to the terminal program's. Empty for an orphan.
    pub lineage: &'a [Process],
    /// Whether the pane is wanted for a jump or for a focus check.
    pub purpose: Purpose,
    /// Runs the program's commands within the deadline.
    pub tools: &'a dyn ToolRunner,
}

impl PaneQuery<'_> {
    /// Returns the tty that the terminal program created. The sender's own tty may be nested within
    /// it, as an editor's terminal is.
    fn tty(&self) -> Option<&str> {
        // The last of the lineage is the terminal program itself, whose own tty is not wanted.
        let outermost = self.lineage.iter().rev().skip(1).find_map(|process| process.tty.as_ref());
        outermost.map(|tty| &*tty.path).or(self.location.tty.as_deref())
    }

    fn numeric_variable(&self, variable: &str) -> Result<u64, ToolError> {
        let number = self.location.variable(variable).and_then(|text| text.parse().ok());
        number.ok_or_else(|| ToolError::new(format!("its {variable} is not a number")))
    }

    /// Fails during a focus check, for a program that cannot be asked quickly or silently.
    fn require_jump(&self, program: &str) -> Result<(), ToolError> {
        match self.purpose {
            Purpose::Jump => Ok(()),
            Purpose::FocusCheck => {
                Err(ToolError::new(format!("{program} does not report which tab is in front")))
            }
        }
    }

    fn run_json<T: DeserializeOwned>(
        &self,
        program: &str,
        call: &ToolCall,
    ) -> Result<T, ToolError> {
        serde_json::from_str(&self.tools.run(call)?)
            .map_err(|_| ToolError::new(format!("the answer of {program} could not be read")))
    }
}

/// Why a pane is being located.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    /// The user asked to go to the pane.
    Jump,
    /// An alert depends on whether the user is looking at the pane. The check is unrequested and
    /// has 50 ms, so it must start nothing that is slow or could show a dialog.
    FocusCheck,
}

/// A located pane or tab, with the commands that would select it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Pane {
    /// The pane's name for the user, such as `tmux pane %3`.
    pub name: String,
    /// Whether the pane is in front within its program.
    pub focus: PaneFocus,
    /// The commands that bring the pane to the front within its program.
    pub select_calls: Vec<ToolCall>,
    /// The marker by which those commands find the pane, if they need one.
    pub marker: Option<FolderMarker>,
    /// Why the pane may stay out of sight even after those commands.
    pub limitation: Option<ToolError>,
    /// What displays the pane's program.
    pub container: Container,
}

/// Whether a pane is the active one, according to its terminal program.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum PaneFocus {
    /// Another pane or tab is active, or the program knows that it lacks the keyboard.
    Behind,
    /// The pane is active, but the program cannot tell whether it has the keyboard.
    InFront,
    /// The pane is active and has the keyboard.
    HasKeyboard,
    /// The program does not say which pane is active.
    Unknown,
}

/// What displays a terminal program, which is the next step outwards on a route.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Container {
    /// The program is a multiplexer, shown by the client with this pid in a terminal of its own.
    Client(u32),
    /// The program is a multiplexer with no client. The text says how to attach one.
    Detached(String),
    /// The program has windows of its own. With `is_raised_by_select`, selecting the pane also
    /// raises its window, wherever the system allows that. `x11_id` names the window, if known.
    OwnWindow { is_raised_by_select: bool, x11_id: Option<u32> },
    /// The program is an editor. Selecting raises the right window, but no terminal tab in it.
    EditorWindow,
}

/// Why a pane could not be located.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum LocateError {
    /// The pane has closed, or no window can show it, so there is nowhere to go.
    Gone(ToolError),
    /// The program cannot be queried, though its window may still be raised.
    Unreachable(ToolError),
}

impl From<ToolError> for LocateError {
    fn from(error: ToolError) -> Self {
        Self::Unreachable(error)
    }
}

/// Builders shared by the terminal programs' tests.
#[cfg(test)]
pub(crate) mod testing {
    use agentnotify_model::agent::ProcessId;
    use agentnotify_platform::process::Tty;

    use super::*;

    /// Text that would do damage if it reached a shell, an option parser or a terminal.
    pub const HOSTILE_TEXT: &str = "-x \"; $(reboot) `id` \\ \u{202e}\n\x1b]2;\x07 %s";

    /// Returns a location on `/dev/ttys003` with these variables.
    pub fn location_with(variables: &[(&str, &str)]) -> TerminalLocation {
        let variables = variables.iter().map(|(name, value)| (name.to_string(), value.to_string()));
        TerminalLocation {
            tty: Some("/dev/ttys003".into()),
            variables: variables.collect(),
            ..TerminalLocation::default()
        }
    }

    /// Returns a process that, if it has a tty, leads that tty's session.
    pub fn process(pid: u32, name: &str, tty: Option<&str>) -> Process {
        let tty = tty.map(|path| Tty { path: path.into(), session_leader: pid });
        Process { id: ProcessId { pid, started: 1 }, parent: 0, name: name.into(), tty }
    }

    /// Returns a query whose purpose is a jump.
    pub fn jump_query<'a>(
        location: &'a TerminalLocation,
        lineage: &'a [Process],
        tools: &'a dyn ToolRunner,
    ) -> PaneQuery<'a> {
        PaneQuery { location, lineage, purpose: Purpose::Jump, tools }
    }
}
