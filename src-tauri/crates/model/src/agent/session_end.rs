//! Defines the ways in which a session can end.

use serde::{Deserialize, Serialize};

use super::Activity;

/// How a session ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum SessionEnd {
    /// The agent reported its end, or the user closed its terminal.
    Quit,
    /// Its process exited without reporting an end.
    Died,
    /// The program that showed the session has exited, and the coding agent's shared server runs
    /// on. This ends no session that [outlasts its terminal](Activity::outlasts_its_terminal).
    Detached,
}

impl SessionEnd {
    /// Returns whether this end cut the agent's work short.
    pub fn is_failure(self, activity: &Activity) -> bool {
        self == Self::Died && activity.is_in_mid_turn()
    }
}
