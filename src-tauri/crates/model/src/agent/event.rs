//! Defines the events of a session, in terms that are the same for every coding agent.
//!
//! Hooks report them, and an agent's [`Activity`](super::Activity) follows from them.

use serde::{Deserialize, Serialize};

use crate::NotificationType;
use crate::question::{Caution, ProposedAction, QuestionContent};

/// Something that happened in a coding agent's session.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum Event {
    /// A session began, or its conversation was cleared.
    Started,
    /// The user sent a prompt.
    Prompted,
    /// The agent began to work without a prompt.
    Resumed,
    /// A tool is about to run, unless its permission is refused.
    ToolStarted {
        /// What the call does in plain words, such as `Editing src/cart.rs`. It is not yet masked.
        description: String,
        /// Identifies the call. It equals the `call` of the call's end.
        call: Option<String>,
        /// The subagent that makes the call, or `None` for the main agent.
        subagent: Option<String>,
    },
    /// A tool call ended.
    ToolEnded {
        /// The tool's name.
        tool: String,
        /// Identifies the call. It equals the `call` of the wait for its permission, if there was
        /// one.
        call: Option<String>,
        /// The subagent that made the call, or `None` for the main agent.
        subagent: Option<String>,
    },
    /// The agent needs the user: for a permission, an answer or a dialog.
    Waiting(Box<Wait>),
    /// The user dealt with a prompt in the terminal.
    Unblocked {
        /// The call whose prompt it was, or `None` for every prompt that was showing.
        call: Option<String>,
    },
    /// The agent wrote a message, which may turn out to be the last of its turn.
    Said {
        /// The message's text.
        message: String,
    },
    /// The main agent ended its turn.
    TurnEnded {
        /// The turn's last message, if the agent reports it.
        message: Option<String>,
        /// The subagents that are still working, if the agent lists them itself.
        subagents: Option<Vec<String>>,
    },
    /// A subagent began to work.
    SubagentStarted {
        /// The agent's id for the subagent.
        id: String,
    },
    /// A subagent finished.
    SubagentEnded {
        /// The agent's id for the subagent.
        id: String,
        /// The subagent's last message.
        message: Option<String>,
        /// Whether the main agent takes another turn as a result.
        resumes: bool,
    },
    /// The turn ended in an error.
    Failed {
        /// The error, as it is shown to the user.
        reason: String,
    },
    /// The failure that was last reported is over, and the agent is working again.
    Recovered,
    /// The user stopped the turn, or the agent was seen to be back at its prompt.
    Interrupted,
    /// The user stopped the turn, and the failure that was reported for it was only that stop.
    Cancelled,
    /// The agent has been at its prompt for a while.
    Idle,
    /// The session ended.
    Ended,
}

impl Event {
    /// Returns whether this is the start or the end of a tool call. These are the commonest events,
    /// so they must cost the least.
    pub fn is_tool_call(&self) -> bool {
        matches!(self, Self::ToolStarted { .. } | Self::ToolEnded { .. })
    }
}

/// Something for which an agent needs the user, as its hook describes it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Wait {
    /// The type of the wait's notification.
    pub kind: NotificationType,
    /// The words that follow the agent's name in the title, such as `wants to run a command`.
    pub headline: String,
    /// The body of the wait's notification.
    pub message: String,
    /// Identifies the tool call that needs permission. `None` for any other dialog.
    pub call: Option<String>,
    /// The subagent that waits, or `None` for the main agent.
    pub subagent: Option<String>,
    /// The start of the command to be approved, if only a new process will show its approval.
    pub command: Option<String>,
    /// Whether this may be a second report of a wait that is already known.
    pub may_repeat: bool,
    /// What to ask the user. It is present only if an answer can take effect.
    pub question: Option<QuestionContent>,
    /// What allowing the request would do, in which the broker finds the cautions.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub action: Option<ProposedAction>,
    /// What deserves a second look in the action. Only the broker sets this, so it is never sent.
    #[serde(skip)]
    pub cautions: Vec<Caution>,
    /// The longest that the hook can wait for the answer.
    pub hold_seconds: u64,
    /// Whether the agent shows no prompt of its own until the hook ends.
    #[serde(default)]
    pub withholds_prompt: bool,
    /// Whether the hook may wait for an unreachable broker to return, because the agent certainly
    /// shows its own prompt meanwhile.
    #[serde(default)]
    pub outlasts_outages: bool,
    /// Whether the agent has no prompt of its own, and continues as soon as the hook ends.
    #[serde(default)]
    pub ends_with_hook: bool,
    /// Whether the wait is only inferred, from a long silence or from the screen. It then counts
    /// only if the agent is in the middle of a turn.
    #[serde(default)]
    pub is_a_guess: bool,
    /// Whether the prompt may still be open after its hook has been killed. Something other than
    /// the hook's exit then shows when the user has dealt with it.
    #[serde(default)]
    pub outlasts_hook: bool,
}
