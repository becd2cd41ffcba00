//! Defines questions, which the API calls interactions.
//!
//! A [`QuestionDraft`] becomes a pending [`Question`], which the first valid [`Answer`] settles. A
//! question's text never changes once it is asked. An answer must repeat the question's digest and
//! nonce, which proves that it answers this question and not one that it replaced.
//!
//! The operator is the user, as opposed to a coding agent. A surface is a place where the user can
//! answer, such as a toast or a menu. A holder is the sender while it waits for the answer.

mod answer;
mod caution;
mod draft;
mod identical;

pub use answer::{Answer, AnswerContent, AnswerError, UNKNOWN_SOURCE, validate_source};
pub use caution::{Caution, ProposedAction};
pub use draft::{QuestionContent, QuestionDraft};
pub use identical::{RequestIdentity, group_identical};
use serde::{Deserialize, Serialize};

use crate::text::{estimated_width, one_line, reveal_hidden_in_code, shorten};
use crate::{NotificationId, NotificationType, QuestionId, Scope, Timestamp};

/// The id of the choice that grants a hook's permission request once.
pub const ALLOW: &str = "allow";
/// The id of the choice that grants a hook's permission request, and similar ones in future.
pub const ALWAYS: &str = "always";
/// The id of the choice that refuses a permission request.
pub const DENY: &str = "deny";

/// A question to the user, with its answer once it has one.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Question {
    /// The id that the broker assigned.
    pub id: QuestionId,
    /// What is asked.
    #[serde(flatten)]
    pub content: QuestionContent,
    /// The sender's name for the topic. A different question with the same key supersedes this one.
    pub key: Option<String>,
    /// The sender's name, or `unknown`.
    pub agent: String,
    /// Which run of the sender it came from.
    pub agent_instance: Option<String>,
    /// The project that the sender works on.
    pub project: Option<String>,
    /// The sender's own id for its session.
    pub session_id: Option<String>,
    /// The sender's own id for its turn.
    pub turn_id: Option<String>,
    /// The sender's own id for this request.
    pub native_request_id: Option<String>,
    /// Whether it is pending, or how it was settled.
    pub status: QuestionStatus,
    /// A hash of who asks and what is shown. An answer must repeat it.
    pub request_digest: String,
    /// A random value that an answer must repeat. For a hook's question it is null, except to the
    /// operator.
    pub nonce: Option<String>,
    /// When it was asked.
    pub created_at: Timestamp,
    /// When its status last changed.
    pub updated_at: Timestamp,
    /// When it expires, unless it is settled before.
    pub expires_at: Timestamp,
    /// When it was answered.
    pub answered_at: Option<Timestamp>,
    /// The answer that settled it.
    pub response: Option<Response>,
    /// The notification that shows it.
    pub notification_id: NotificationId,
    /// Whether it was asked through the API or by a hook.
    pub scope: Scope,
    /// Whether an answer is useful only while the sender waits for it. Such a question is closed
    /// when nobody waits.
    #[serde(default)]
    pub needs_holder: bool,
    /// Whether the agent shows no prompt of its own while this question is pending.
    #[serde(default)]
    pub withholds_prompt: bool,
    /// When the agent will show its own prompt instead, and this question will take no more
    /// answers. Null while the user is away.
    #[serde(default)]
    pub releases_at: Option<Timestamp>,
}

word_enum!(
    /// The kind of answer that a question takes.
    QuestionKind as "kind" {
        /// A choice that allows or denies an action.
        #[default]
        Permission = "permission",
        /// A choice among the listed options.
        SingleChoice = "single_choice",
        /// Free text.
        Text = "text",
    }
);

word_enum!(
    /// Whether a question is pending, or how it was settled.
    QuestionStatus as "status" {
        /// It waits for an answer.
        #[default]
        Pending = "pending",
        /// It has an answer.
        Answered = "answered",
        /// Its time ran out, or it was left to the agent's own prompt.
        Expired = "expired",
        /// It was withdrawn, or its notification was closed.
        Cancelled = "cancelled",
        /// Another question with the same key replaced it.
        Superseded = "superseded",
    }
);

word_enum!(
    /// How a question's detail is displayed.
    DetailFormat as "format" {
        /// As code, such as a command.
        #[default]
        Code = "code",
        /// As a diff.
        Diff = "diff",
        /// As running text, such as a plan.
        Prose = "prose",
    }
);

/// One of the answers that a question offers.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Choice {
    /// What an answer gives as its `choice_id`: 1 to 64 letters, digits, `_` or `-`.
    pub id: String,
    /// The text of the choice's button.
    pub label: String,
    /// An explanation of the choice, such as what "Always" would allow.
    pub detail: Option<String>,
    /// Whether the choice applies a rule that the agent has suggested. Its label is then the rule,
    /// and its detail says how long that lasts. Only hooks set this.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub suggested: bool,
    /// Whether the choice makes the agent save a rule that outlasts its session. Only hooks set it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub saves_rule: bool,
}

/// The whole of what is to be approved: a command, a diff or a plan.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Detail {
    /// How to display the text.
    pub format: DetailFormat,
    /// The text, of at most 100,000 characters.
    pub text: String,
}

/// The answer that settled a question.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema), schema(as = QuestionResponse))]
pub struct Response {
    /// The id that the answer's sender gave it.
    pub response_id: String,
    /// The id of the choice. If the question takes several, their ids are joined by commas.
    pub choice_id: Option<String>,
    /// The text that was typed in place of a choice.
    pub text: Option<String>,
    /// Why a permission was denied, or the text that was typed beside several choices.
    pub reason: Option<String>,
    /// Where the answer was given, as its sender named it.
    pub source: String,
    /// The device on which the answer was given, if its sender named one.
    pub device_id: Option<String>,
    /// When the broker accepted the answer.
    pub created_at: Timestamp,
}

/// Selects questions for a list. Every condition that is set must hold.
#[derive(Debug, Clone, Default)]
pub struct QuestionFilter {
    /// Only questions with this status.
    pub status: Option<QuestionStatus>,
    /// Only questions whose sender has this name.
    pub agent: Option<String>,
    /// Only questions about this project.
    pub project: Option<String>,
    /// Only questions with this session id.
    pub session: Option<String>,
    /// Only questions whose id, or whose notification's id, starts with this.
    pub id_prefix: Option<String>,
    /// The most questions to return.
    pub limit: usize,
}

/// The part of a question that a toast or a menu may offer.
#[derive(Debug, PartialEq, Eq)]
pub struct QuickChoices<'a> {
    /// The choices that are safe to offer there.
    pub choices: Vec<&'a Choice>,
    /// Lines that say what the choices allow, such as `Always: …`, or that name the request's
    /// cautions. The surface must show them with the choices.
    pub scope_labels: Vec<String>,
    /// Whether the surface must also offer to open the popover, because something was left out.
    pub needs_review: bool,
}

impl Choice {
    /// Makes a choice, shortening its label and its detail to the limits.
    pub fn new(id: impl Into<String>, label: &str, detail: Option<&str>) -> Self {
        let detail =
            detail.map(|detail| shorten(detail, draft::MAX_CHOICE_DETAIL_CHARS).into_owned());
        Self {
            id: id.into(),
            label: shorten(label, draft::MAX_CHOICE_LABEL_CHARS).into_owned(),
            detail,
            suggested: false,
            saves_rule: false,
        }
    }

    /// Makes a choice that allows what its label and its detail say. Returns `None` if either is
    /// too long, since the user could not see all that it allows.
    pub fn uncut(id: impl Into<String>, label: &str, detail: &str) -> Option<Self> {
        let choice = Self::new(id, label, Some(detail));
        let is_whole = choice.label == label && choice.detail.as_deref() == Some(detail);
        is_whole.then_some(choice)
    }
}

impl QuestionKind {
    /// Returns the type of the notification that shows a question of this kind.
    pub fn notification_type(self) -> NotificationType {
        match self {
            Self::Permission => NotificationType::PERMISSION_REQUIRED,
            Self::SingleChoice | Self::Text => NotificationType::INPUT_REQUIRED,
        }
    }
}

impl Question {
    /// Returns whether the question has not been settled. It may still be overdue.
    pub fn is_pending(&self) -> bool {
        self.status == QuestionStatus::Pending
    }

    /// Returns whether the question is pending although its deadline has passed.
    pub fn is_overdue(&self, now: Timestamp) -> bool {
        self.is_pending() && self.expires_at <= now
    }

    /// Settles a pending question with this status.
    pub fn close(&mut self, status: QuestionStatus, at: Timestamp) {
        self.status = status;
        self.updated_at = at;
    }

    /// Returns the question as a holder of the agents' token may see it. A hook's question loses
    /// its nonce, so that no agent can approve its own request.
    pub fn for_agents(mut self) -> Self {
        if self.scope == Scope::Hook {
            self.nonce = None;
        }
        self
    }

    /// Selects the choices for a small surface. The user is never offered the approval of something
    /// that the surface cannot show whole, or that has a caution. The agent's suggested rules are
    /// left to the card.
    ///
    /// The surface has room for a prompt of one line of `max_chars`, for `max_choices` buttons, and
    /// for `scope_chars` of text about what the choices allow.
    pub fn quick_choices(
        &self,
        max_chars: usize,
        max_choices: usize,
        mut scope_chars: usize,
    ) -> QuickChoices<'_> {
        let QuestionContent { kind, prompt, choices, detail, multiple, cautions, .. } =
            &self.content;
        let choices: Vec<_> = choices.iter().filter(|choice| !choice.suggested).collect();
        let shown = one_line(prompt);
        // The prompt is shown whole only if it is all that there is to approve, fits, and is the
        // same on one line. Line breaks, tabs and runs of spaces would be lost there, or push its
        // end out of sight.
        let is_whole = detail.as_ref().is_none_or(|detail| detail.text == *prompt)
            && shown == reveal_hidden_in_code(prompt)
            && estimated_width(&shown) <= max_chars;
        let choices_fit = (1..=max_choices).contains(&choices.len()) && !multiple;
        // A plain choice approves nothing, so its prompt need not be whole. If not all choices can
        // be offered, only Deny is.
        let offers_all =
            choices_fit && cautions.is_empty() && (is_whole || *kind == QuestionKind::SingleChoice);
        let is_permission = *kind == QuestionKind::Permission;

        let mut offer = QuickChoices {
            choices: Vec::new(),
            scope_labels: cautions.iter().map(|caution| caution.to_line()).collect(),
            needs_review: !offers_all,
        };
        for choice in choices {
            let is_refusal = is_permission && choice.id == DENY;
            if !offers_all && !is_refusal {
                continue;
            }
            if let Some(detail) = &choice.detail
                && is_permission
                && !is_refusal
            {
                let scope_label = one_line(&format!("{}: {detail}", choice.label));
                // A choice such as Always is left out if there is no room to say what it allows.
                let Some(chars_left) = scope_chars.checked_sub(estimated_width(&scope_label))
                else {
                    offer.needs_review = true;
                    continue;
                };
                scope_chars = chars_left;
                offer.scope_labels.push(scope_label);
            }
            offer.choices.push(choice);
        }
        offer
    }

    /// Returns the label of the button that leads from a toast or a menu to the popover.
    pub fn review_label(&self) -> &'static str {
        if self.content.kind == QuestionKind::Permission { "Review" } else { "Answer…" }
    }

    /// Returns the labels of the chosen choices and any text typed with them, or else the text of
    /// the answer. Returns `None` if the question has no answer.
    pub fn answer_labels(&self) -> Option<Vec<&str>> {
        let response = self.response.as_ref()?;
        let Some(ids) = &response.choice_id else { return Some(vec![response.text.as_deref()?]) };
        let chosen =
            self.content.choices.iter().filter(|choice| ids.split(',').any(|id| id == choice.id));
        let mut labels: Vec<_> = chosen.map(|choice| choice.label.as_str()).collect();
        if let Some(text) = self.additional_text() {
            labels.push(text);
        }
        Some(labels)
    }

    /// Returns what the user typed in addition to the choices that they ticked.
    pub fn additional_text(&self) -> Option<&str> {
        if !self.content.multiple {
            return None;
        }
        self.response.as_ref()?.reason.as_deref()
    }
}

#[cfg(test)]
mod tests;
