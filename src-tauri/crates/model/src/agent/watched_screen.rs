//! Defines when an agent's screen is watched for dialogs that open or close without a hook.

use serde::{Deserialize, Serialize};

use super::{Agent, AgentState, RuntimeKind, Terminal, TerminalKind};

/// The `call` of the wait for a dialog that only the screen has shown.
pub const DIALOG_CALL: &str = "dialog";

/// A tmux pane to read at intervals.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct WatchedScreen {
    /// The pane in which the agent runs.
    pub pane: Terminal,
    /// The path of tmux, as found on the agent's `PATH`.
    pub tmux: Option<String>,
    /// What to look for.
    pub expected: ExpectedChange,
}

/// The change of a screen that would alter its agent's state.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum ExpectedChange {
    /// The agent works, and a dialog would make it wait.
    DialogOpens,
    /// The agent waits at a prompt whose dialog may not have been drawn yet.
    DialogCloses,
    /// The agent waits at a dialog that the screen has shown.
    SeenDialogCloses,
}

impl Agent {
    /// Returns the screen to watch, if this is Gemini CLI in a tmux pane and in mid-turn.
    pub fn watched_screen(&self) -> Option<WatchedScreen> {
        let identity = self.live_identity()?;
        let activity = self.activity.as_ref()?;
        let is_in_turn = activity.state == AgentState::Working
            && activity.unconfirmed_end.is_none()
            && !activity.is_unattended;
        if identity.runtime.kind != RuntimeKind::Gemini || !is_in_turn {
            return None;
        }
        let pane = identity.terminals.iter().find(|found| found.kind == TerminalKind::Tmux)?;
        let expected = match activity.waits.first() {
            None => ExpectedChange::DialogOpens,
            Some(wait) if wait.call.as_deref() == Some(DIALOG_CALL) => {
                ExpectedChange::SeenDialogCloses
            }
            Some(_) => ExpectedChange::DialogCloses,
        };
        let tmux = activity.location.as_ref().and_then(|location| location.tools.get("tmux"));
        Some(WatchedScreen { pane: pane.clone(), tmux: tmux.cloned(), expected })
    }
}
