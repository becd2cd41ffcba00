//! Defines replies. A reply is a message from the user that starts an agent's next turn.
//!
//! A reply waits in the broker until its agent is at its prompt. The broker then *hands it over* to
//! a *taker*: the plugin, hook or worker that submits it to the agent. [`Prompt`] is what a taker
//! gets. A reply differs from an answer, which settles a question that the agent has asked.
//!
//! [`ReplyRecord`] is the state machine of one reply, and [`advance`] runs an agent's queue.

mod prompt;
mod queue;
mod record;
mod text;

pub use prompt::{NextPrompt, Prompt, PromptResult, PromptWait};
pub use queue::{MAX_QUEUED, NextStep, Readiness, Recipient, advance};
pub use record::{CONFIRMATION_TIMEOUT, HandOver, ReplyRecord};
use serde::{Deserialize, Serialize};
pub use text::{MAX_TEXT_CHARS, as_prompt, digest, validate_text};

pub use crate::reply_view::{Reply, ReplyAvailability, ReplyId, ReplyMethod, ReplyState};

/// A request to send a reply.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ReplyRequest {
    /// The message, of at most 10,000 characters.
    pub text: String,
    /// An id of the sender's choice. Repeating a request with the same id sends nothing more.
    #[serde(default)]
    pub reply_id: Option<ReplyId>,
    /// Whether to keep the reply until the quota that ended the agent's turn resets.
    #[serde(default)]
    pub after_quota_reset: bool,
    /// Where the user wrote it, such as `cli`: 1 to 64 letters, digits, `_` or `-`.
    #[serde(default)]
    pub source: Option<String>,
}
