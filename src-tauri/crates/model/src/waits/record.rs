//! Defines what is known of one wait.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::question::{DENY, QuestionKind, QuestionStatus};
use crate::{HOUR, NotificationId, Question, Timestamp};

/// The longest time after a finished turn in which the next prompt counts as following it up. A
/// later prompt is taken for a new task, which nobody was waiting on.
pub const MAX_FOLLOW_UP_DELAY: Duration = HOUR.saturating_mul(4);

/// One wait of one agent. It holds no text: the command, if any, is on its card.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct WaitRecord {
    /// The id of the agent, or of the question if no known agent asked it.
    pub waiter: String,
    /// The project that the agent worked in.
    pub project: Option<String>,
    /// What it waited at.
    pub kind: WaitKind,
    /// When the wait began.
    pub began_at: Timestamp,
    /// When it ended. For an open wait, this is the last time at which it is known to be open.
    pub ended_at: Timestamp,
    /// How it ended.
    pub end: WaitEnd,
    /// The notification that showed its prompt or question.
    pub card: Option<NotificationId>,
    /// What the user decided, if it was a permission prompt and that is known.
    pub verdict: Option<Verdict>,
}

/// What an agent waited at.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum WaitKind {
    /// A permission prompt or a question.
    Prompt,
    /// The end of a turn.
    Turn,
}

/// How a wait ended.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum WaitEnd {
    /// It has not ended. Such a wait is never stored.
    Open,
    /// The user ended it in the agent's own terminal.
    Terminal,
    /// The user sent a reply. The text is the reply's `source`.
    Reply(String),
    /// The user answered its question. The text is the answer's `source`.
    Answer(String),
    /// The agent ended, or stopped waiting.
    Unanswered,
    /// It ended while the broker got no reports, so its length is not known.
    Unseen,
}

/// The user's decision at a permission prompt.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Verdict {
    /// The call was allowed, once or for longer.
    Approved,
    /// The call was refused.
    Denied,
}

impl WaitRecord {
    /// Describes the wait of a program that asked a question itself, as `agentnotify ask` does.
    pub fn for_question(question: &Question, waiter: String, now: Timestamp) -> Self {
        let (ended_at, end) = match question.status {
            QuestionStatus::Pending => (now, WaitEnd::Open),
            _ => (question.updated_at, WaitEnd::Unanswered),
        };
        let mut record = Self {
            waiter,
            project: question.project.clone(),
            kind: WaitKind::Prompt,
            began_at: question.created_at,
            // A broker that was stopped closes the question later than its sender gave up.
            ended_at: ended_at.min(question.expires_at),
            end,
            card: None,
            verdict: None,
        };
        record.adopt_answer(question);
        record
    }

    /// Ends the wait with the question's answer, if it has one.
    pub fn adopt_answer(&mut self, question: &Question) {
        let Some(response) = &question.response else { return };
        self.ended_at = response.created_at;
        self.end = WaitEnd::Answer(response.source.clone());
        if question.content.kind == QuestionKind::Permission {
            self.verdict = match response.choice_id.as_deref() {
                Some(DENY) | None => Some(Verdict::Denied),
                Some(_) => Some(Verdict::Approved),
            };
        }
    }

    /// Returns the wait's length, or `None` if its end was not seen or the clock was set back.
    pub(super) fn length(&self) -> Option<Duration> {
        if self.end == WaitEnd::Unseen || self.ended_at < self.began_at {
            return None;
        }
        Some(self.ended_at.since(self.began_at))
    }
}

impl WaitEnd {
    /// Returns where the user ended the wait, or `None` if they did not.
    pub(super) fn source(&self) -> Option<&str> {
        match self {
            Self::Terminal => Some("terminal"),
            Self::Reply(source) | Self::Answer(source) => Some(source),
            Self::Open | Self::Unanswered | Self::Unseen => None,
        }
    }
}
