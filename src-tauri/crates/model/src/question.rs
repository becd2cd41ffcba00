//! Questions, which the API calls interactions. One's text never changes once it is asked.

mod answer;
mod draft;

pub use answer::{Answer, AnswerError, Reply};
pub use draft::{QuestionContent, QuestionDraft};
use serde::{Deserialize, Serialize};

use crate::text::{estimated_width, one_line, reveal_hidden_in_code, shorten};
use crate::{NotificationId, NotificationType, QuestionId, Scope, Timestamp};

/// The ids of a permission's choices, where a hook asks for it.
pub const ALLOW: &str = "allow";
pub const ALWAYS: &str = "always";
pub const DENY: &str = "deny";

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Question {
    pub id: QuestionId,
    #[serde(flatten)]
    pub content: QuestionContent,
    pub key: Option<String>,
    pub agent: String,
    pub agent_instance: Option<String>,
    pub project: Option<String>,
    pub session_id: Option<String>,
    pub turn_id: Option<String>,
    pub native_request_id: Option<String>,
    pub status: QuestionStatus,
    pub request_digest: String,
    /// Null for a hook's question, unless the operator asks.
    pub nonce: Option<String>,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
    pub expires_at: Timestamp,
    pub answered_at: Option<Timestamp>,
    pub response: Option<Response>,
    pub notification_id: NotificationId,
    pub scope: Scope,
    /// An answer would reach nobody unless someone holds it.
    #[serde(default)]
    pub needs_holder: bool,
    /// Its agent shows no prompt of its own while this is pending.
    #[serde(default)]
    pub withholds_prompt: bool,
    /// When that prompt shows after all, and this takes no more answers. Null while the person is away.
    #[serde(default)]
    pub releases_at: Option<Timestamp>,
}

word_enum!(QuestionKind as "kind" {
    #[default]
    Permission = "permission",
    SingleChoice = "single_choice",
    Text = "text",
});

word_enum!(QuestionStatus as "status" {
    #[default]
    Pending = "pending",
    Answered = "answered",
    Expired = "expired",
    Cancelled = "cancelled",
    Superseded = "superseded",
});

word_enum!(DetailFormat as "format" {
    #[default]
    Code = "code",
    Diff = "diff",
    Prose = "prose",
});

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Choice {
    pub id: String,
    pub label: String,
    pub detail: Option<String>,
}

/// All of what is to be approved: a command, a diff or a plan.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Detail {
    pub format: DetailFormat,
    pub text: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema), schema(as = QuestionResponse))]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "QuestionResponse"))]
pub struct Response {
    pub response_id: String,
    /// Several are joined by commas, where the question takes several.
    pub choice_id: Option<String>,
    pub text: Option<String>,
    /// Why a permission was denied.
    pub reason: Option<String>,
    pub source: String,
    pub device_id: Option<String>,
    pub created_at: Timestamp,
}

/// Which questions a list holds. Every condition that is set must hold.
#[derive(Debug, Clone, Default)]
pub struct QuestionFilter {
    pub status: Option<QuestionStatus>,
    pub agent: Option<String>,
    pub project: Option<String>,
    pub session: Option<String>,
    /// The start of its own id, or of its notification's.
    pub id_prefix: Option<String>,
    pub limit: usize,
}

/// What a toast or a menu may offer.
#[derive(Debug, PartialEq, Eq)]
pub struct QuickChoices<'a> {
    pub choices: Vec<&'a Choice>,
    /// What the choices allow, as in `Always: …`. The surface must show these with them.
    pub scope_labels: Vec<String>,
    /// The rest takes the popover.
    pub needs_review: bool,
}

impl Choice {
    pub fn new(id: impl Into<String>, label: &str, detail: Option<&str>) -> Self {
        let detail =
            detail.map(|detail| shorten(detail, draft::MAX_CHOICE_DETAIL_CHARS).into_owned());
        Self {
            id: id.into(),
            label: shorten(label, draft::MAX_CHOICE_LABEL_CHARS).into_owned(),
            detail,
        }
    }
}

impl QuestionKind {
    pub fn notification_type(self) -> NotificationType {
        match self {
            Self::Permission => NotificationType::PERMISSION_REQUIRED,
            Self::SingleChoice | Self::Text => NotificationType::INPUT_REQUIRED,
        }
    }
}

impl Question {
    pub fn is_pending(&self) -> bool {
        self.status == QuestionStatus::Pending
    }

    pub fn is_overdue(&self, now: Timestamp) -> bool {
        self.is_pending() && self.expires_at <= now
    }

    /// Ends a pending question without an answer.
    pub fn close(&mut self, status: QuestionStatus, at: Timestamp) {
        (self.status, self.updated_at) = (status, at);
    }

    /// As a holder of the agents' token may see it.
    pub fn for_agents(mut self) -> Self {
        self.nonce.take_if(|_| self.scope == Scope::Hook);
        self
    }

    /// For a surface with room for one line of `max_chars`, for `max_choices`, and for `scope_chars`
    /// about what those allow. Nobody is offered the approval of something that they cannot see whole.
    pub fn quick_choices(
        &self,
        max_chars: usize,
        max_choices: usize,
        mut scope_chars: usize,
    ) -> QuickChoices<'_> {
        let QuestionContent { kind, prompt, choices, detail, multiple, .. } = &self.content;
        let shown = one_line(prompt);
        // Line breaks, tabs and runs of spaces are lost on one line, or push its end out of sight.
        let is_whole = detail.as_ref().is_none_or(|detail| detail.text == *prompt)
            && shown == reveal_hidden_in_code(prompt)
            && estimated_width(&shown) <= max_chars;
        let fits = (1..=max_choices).contains(&choices.len()) && !multiple;
        let offers_all = fits && (is_whole || *kind == QuestionKind::SingleChoice);
        let is_permission = *kind == QuestionKind::Permission;
        let mut offer = QuickChoices {
            choices: Vec::new(),
            scope_labels: Vec::new(),
            needs_review: !offers_all,
        };
        for choice in choices {
            let is_refusal = is_permission && choice.id == DENY;
            if !offers_all && !is_refusal {
                continue;
            }
            if let Some(detail) = choice.detail.as_ref().filter(|_| is_permission && !is_refusal) {
                let scope = one_line(&format!("{}: {detail}", choice.label));
                let Some(left) = scope_chars.checked_sub(estimated_width(&scope)) else {
                    offer.needs_review = true;
                    continue;
                };
                scope_chars = left;
                offer.scope_labels.push(scope);
            }
            offer.choices.push(choice);
        }
        offer
    }

    /// For the button that leads from such a surface to the popover.
    pub fn review_label(&self) -> &'static str {
        if self.content.kind == QuestionKind::Permission { "Review" } else { "Answer…" }
    }

    /// The labels of what was chosen, or else the text that was typed.
    pub fn answer_labels(&self) -> Option<Vec<&str>> {
        let response = self.response.as_ref()?;
        let Some(ids) = &response.choice_id else { return Some(vec![response.text.as_deref()?]) };
        let chosen =
            self.content.choices.iter().filter(|choice| ids.split(',').any(|id| id == choice.id));
        Some(chosen.map(|choice| &*choice.label).chain(self.additional_text()).collect())
    }

    /// Returns what the person typed in addition to the choices that they ticked.
    pub fn additional_text(&self) -> Option<&str> {
        self.response.as_ref()?.reason.as_deref().filter(|_| self.content.multiple)
    }
}

#[cfg(test)]
mod tests;
