//! Describes what each surface did with a notification, and why, as `agentnotify why` shows it.
//!
//! A surface is a way of reaching the user, such as the list, a toast or a sound.

use serde::{Deserialize, Serialize};

use crate::question::QuestionStatus;
use crate::{Notification, Question, Source, Timestamp};

/// One thing that a surface did with a notification, or chose not to do.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Decision {
    /// When the decision was made.
    pub at: Timestamp,
    /// The part of AgentNotify that decided, such as `toast`, `sound` or `jump`.
    pub surface: String,
    /// What the surface did.
    pub outcome: Outcome,
    /// Why, in words for the user.
    pub reason: String,
}

/// A notification's decisions, oldest first.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Explanation {
    /// The decisions, from the notification's arrival onwards.
    pub decisions: Vec<Decision>,
}

word_enum!(
    /// What a surface did with a notification.
    Outcome as "outcome" {
        /// The notification was displayed.
        #[default]
        Shown = "shown",
        /// The notification was kept back, and may be displayed later.
        Held = "held",
        /// The surface deliberately did nothing.
        Skipped = "skipped",
        /// The surface tried and failed.
        Failed = "failed",
        /// An action, such as a jump or a sound, was carried out.
        Done = "done",
    }
);

impl Explanation {
    /// The most decisions stored for one notification. The latest are kept.
    pub const MAX_RECORDED: usize = 50;

    /// Merges the `recorded` decisions with those that follow from the state of the notification
    /// and its latest question: the arrival, the question's end and the closing.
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
        if let Some(question) = question
            && !question.is_pending()
        {
            let ending = match (&question.response, question.status) {
                (Some(response), _) => format!("it was answered through {}", response.source),
                (None, QuestionStatus::Expired) => "it ended with no answer".to_owned(),
                (None, status) => format!("it was {status}"),
            };
            decisions.push(decision(question.updated_at, "question", Outcome::Done, &ending));
        }
        if let Some(resolved_at) = notification.resolved_at {
            let closing = format!("it was {}", notification.status);
            decisions.push(decision(resolved_at, "list", Outcome::Done, &closing));
        }
        decisions.sort_by_key(|decision| decision.at);
        Self { decisions }
    }
}
