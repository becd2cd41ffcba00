//! Describes how the last hook of a coding agent's turn can continue the turn with a reply.
//!
//! Such a hook takes a reply that is already queued. To *hold* it is to keep it running until the
//! user sends one, which needs a long timeout in the agent's settings.

use agentnotify_model::agent::Runtime;
use agentnotify_platform::process;
use serde_json::{Value, json};

/// The last word of a hook's command line, if the hook was installed with a timeout that allows
/// holding it. A running agent keeps its old settings, so the settings file would not show that.
pub const HOLD_FLAG: &str = "--hold";

/// How one coding agent's last hook takes a reply.
pub struct ReplyHook {
    /// Builds the hook's output, which makes the agent continue with this text.
    pub output: fn(&str) -> Value,
    /// Whether the agent then runs its prompt hook with the text, which shows that it has arrived.
    pub is_reported_as_prompt: bool,
    /// Returns whether the agent would act on the output of the hook that has this payload.
    pub is_accepted: fn(&Value) -> bool,
    /// Returns whether, with this command line, the agent serves a script or another program.
    pub is_unattended_command: fn(&[String]) -> bool,
    /// Whether a session that shares its process is one that the user has open in an editor.
    pub is_shared_in_editor: bool,
}

impl ReplyHook {
    /// The values for an agent that continues when its hook blocks the end of the turn.
    pub(crate) const BLOCKING: Self = Self {
        output: block_with,
        is_reported_as_prompt: false,
        is_accepted: |_| true,
        is_unattended_command: |_| false,
        is_shared_in_editor: false,
    };

    /// Returns whether the hook that has this payload may take a reply. A script must never be kept
    /// waiting for one, so the session has to be one that the user types into.
    pub fn can_take_reply(&self, runtime: &Runtime, payload: &Value) -> bool {
        if !(self.is_accepted)(payload) {
            return false;
        }
        if runtime.shared {
            return self.is_shared_in_editor;
        }
        let Some(agent) = runtime.process else { return false };
        // An agent whose prompt came through a pipe leaves the terminal reading whole lines.
        process::may_read_single_keys(agent.pid) && !self.is_unattended(runtime)
    }

    /// Returns whether the session's command line shows that it serves a script or another program.
    pub fn is_unattended(&self, runtime: &Runtime) -> bool {
        let Some(agent) = runtime.process.filter(|_| !runtime.shared) else { return false };
        (self.is_unattended_command)(&process::command_line(agent.pid))
    }
}

/// Returns the output that blocks the end of a turn, and gives the model this reason.
pub(crate) fn block_with(reason: &str) -> Value {
    json!({"decision": "block", "reason": reason})
}
