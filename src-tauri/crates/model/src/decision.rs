//! What each surface did with a notification, and why.

use serde::{Deserialize, Serialize};

use crate::question::QuestionStatus;
use crate::{Notification, Question, Source, Timestamp};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Decision {
    pub at: Timestamp,
    /// Such as `toast`, `sound` or `jump`.
    pub surface: String,
    pub outcome: Outcome,
    pub reason: String,
}

/// A notification's decisions, oldest first.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Explanation {
    pub decisions: Vec<Decision>,
}

word_enum!(Outcome as "outcome" {
    #[default]
    Shown = "shown",
    Held = "held",
    Skipped = "skipped",
    Failed = "failed",
    Done = "done",
});

impl Explanation {
    /// Of the recorded ones, the latest are kept.
    pub const MAX_RECORDED: usize = 50;

    /// Adds what the notification and its last question tell by themselves.
    pub fn new(
        notification: &Notification,
        question: Option<&Question>,
        recorded: Vec<Decision>,
    ) -> Self {
        let decision = |at, surface: &str, outcome, reason: &str| Decision {
            at,
            surface: surface.to_owned(),
            outcome,
            reason: reason.to_owned(),
        };
        let arrival = match (notification.source, notification.kind.needs_attention()) {
            (Source::Fallback, _) => "it was queued while no broker was in reach",
            (_, true) => "it needs you, so it counts on the tray",
            (_, false) => "it is an update",
        };
        let mut decisions =
            vec![decision(notification.created_at, "list", Outcome::Shown, arrival)];
        decisions.extend(recorded);
        decisions.extend(question.filter(|question| !question.is_pending()).map(|question| {
            let ending = match (&question.response, question.status) {
                (Some(response), _) => format!("it was answered through {}", response.source),
                (None, QuestionStatus::Expired) => "it ended with no answer".to_owned(),
                (None, status) => format!("it was {status}"),
            };
            decision(question.updated_at, "question", Outcome::Done, &ending)
        }));
        let closing = format!("it was {}", notification.status);
        decisions.extend(
            notification.resolved_at.map(|at| decision(at, "list", Outcome::Done, &closing)),
        );
        decisions.sort_by_key(|decision| decision.at);
        Self { decisions }
    }
}
