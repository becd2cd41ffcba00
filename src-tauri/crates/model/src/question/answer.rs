//! Defines answers, and checks an answer against its question.

use serde::Serialize;
use serde_json::Value;

use super::draft::is_token;
use super::{DENY, Question, QuestionContent, QuestionKind, QuestionStatus, Response};
use crate::fields::{Fields, required};
use crate::{Timestamp, ValidationError};

/// The source of an answer or a reply whose sender names none.
pub const UNKNOWN_SOURCE: &str = "unknown";

/// An answer, with the proof that its sender saw this particular question.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Answer {
    /// An id that the sender chooses. Sending an answer with the same id again is harmless.
    pub response_id: String,
    /// The question's `request_digest`.
    pub request_digest: String,
    /// The question's `nonce`.
    pub nonce: String,
    /// The choice or the text.
    #[serde(flatten)]
    pub content: AnswerContent,
    /// Where the answer was given, such as `cli`. The default is `unknown`.
    #[cfg_attr(feature = "openapi", schema(required = false))]
    pub source: String,
    /// The device on which the answer was given.
    pub device_id: Option<String>,
}

/// The content of an answer. Exactly one of `choice_id` and `text` must be set.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct AnswerContent {
    /// The id of the choice. If the question takes several, their ids are joined by commas.
    pub choice_id: Option<String>,
    /// The answer to a question that accepts text.
    pub text: Option<String>,
    /// The user's own words beside the choice `deny`, or beside several choices that accept text.
    pub reason: Option<String>,
}

/// The reason why an answer was refused.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum AnswerError {
    /// The answer does not fit the question, or the question is closed without an answer.
    #[error(transparent)]
    Invalid(#[from] ValidationError),
    /// Another answer came first.
    #[error("interaction already answered")]
    AlreadyAnswered,
}

/// Checks the word that says where an answer was given or a reply was written.
pub fn validate_source(source: &str) -> Result<(), ValidationError> {
    if !is_token(source) {
        return Err(ValidationError::new("source must be 1 to 64 letters, digits, _ or -"));
    }
    Ok(())
}

impl AnswerContent {
    /// Returns the content that picks the choice with this id.
    pub fn choice(id: &str) -> Self {
        Self { choice_id: Some(id.to_owned()), ..Self::default() }
    }
}

impl Answer {
    /// Reads and checks an answer from a request's body.
    pub fn from_json(body: &Value) -> Result<Self, ValidationError> {
        Self::from_fields(Fields::from_value(body, "the body")?, "request_digest")
    }

    /// Reads and checks an answer. `digest_field` names the digest's field, which ARC spells
    /// differently.
    pub(crate) fn from_fields(
        fields: Fields<'_>,
        digest_field: &str,
    ) -> Result<Self, ValidationError> {
        let answer = Self {
            response_id: required("response_id", fields.string("response_id", 128)?)?,
            request_digest: required(digest_field, fields.string(digest_field, usize::MAX)?)?,
            nonce: required("nonce", fields.string("nonce", usize::MAX)?)?,
            content: AnswerContent {
                choice_id: fields.string("choice_id", usize::MAX)?,
                text: fields.string("text", usize::MAX)?,
                reason: fields.string("reason", QuestionContent::MAX_PROMPT_CHARS)?,
            },
            source: fields
                .string("source", usize::MAX)?
                .unwrap_or_else(|| UNKNOWN_SOURCE.to_owned()),
            device_id: fields.string("device_id", 128)?,
        };
        if answer.content.choice_id.is_some() == answer.content.text.is_some() {
            return Err(ValidationError::new("exactly one of choice_id and text is required"));
        }
        validate_source(&answer.source)?;
        Ok(answer)
    }

    /// Builds an answer on a surface that has the question itself, and so its digest and nonce.
    pub fn for_question(
        question: &Question,
        response_id: String,
        content: AnswerContent,
        source: &str,
    ) -> Self {
        Self {
            response_id,
            request_digest: question.request_digest.clone(),
            nonce: question.nonce.clone().unwrap_or_default(),
            content,
            source: source.to_owned(),
            device_id: None,
        }
    }
}

impl Question {
    /// Applies an answer; the first valid one wins. Returns `false` if the answer repeats the
    /// winner.
    pub fn answer(&mut self, answer: Answer, at: Timestamp) -> Result<bool, AnswerError> {
        if answer.request_digest != self.request_digest {
            return Err(
                ValidationError::new("request_digest does not match this interaction").into()
            );
        }
        if self.nonce.as_ref() != Some(&answer.nonce) {
            return Err(ValidationError::new("nonce does not match this interaction").into());
        }
        match &self.response {
            Some(winner) if winner.response_id == answer.response_id => return Ok(false),
            Some(_) => return Err(AnswerError::AlreadyAnswered),
            None if self.is_overdue(at) => {
                return Err(ValidationError::new("interaction is expired").into());
            }
            None if !self.is_pending() => {
                return Err(ValidationError::new(format!("interaction is {}", self.status)).into());
            }
            None => self.content.check_answer(&answer.content)?,
        }
        let Answer {
            response_id,
            content: AnswerContent { choice_id, text, reason },
            source,
            device_id,
            ..
        } = answer;
        self.response = Some(Response {
            response_id,
            choice_id,
            text,
            reason,
            source,
            device_id,
            created_at: at,
        });
        self.answered_at = Some(at);
        self.close(QuestionStatus::Answered, at);
        Ok(true)
    }
}

impl QuestionContent {
    /// Checks that an answer is one that this question offers.
    fn check_answer(&self, answer: &AnswerContent) -> Result<(), ValidationError> {
        let refuse = |problem: String| Err(ValidationError::new(problem));
        let choice_ids = answer.choice_id.as_deref();
        let takes_text_beside_choices = self.multiple && self.accepts_text;
        let takes_reason = choice_ids.is_some_and(|ids| ids == DENY || takes_text_beside_choices);
        if answer.reason.is_some() && !takes_reason {
            return refuse(
                "a reason goes only with the choice deny, or with the choices of an interaction \
                 that takes several choices and text"
                    .to_owned(),
            );
        }
        let takes_text = self.kind == QuestionKind::Text || self.accepts_text;
        match (choice_ids, answer.text.as_deref()) {
            (Some(_), _) if self.kind == QuestionKind::Text => {
                refuse("this interaction takes text, not choice_id".to_owned())
            }
            (Some(ids), None) => self.check_choice_ids(ids),
            (None, Some(_)) if !takes_text => {
                refuse(format!("this interaction takes no text; {}", self.describe_choice_rule()))
            }
            (None, Some(text)) if text.chars().count() > self.text_max_length => {
                refuse(format!("text must be at most {} characters", self.text_max_length))
            }
            (None, Some(_)) => Ok(()),
            (Some(_), Some(_)) | (None, None) => {
                refuse("exactly one of choice_id and text is required".to_owned())
            }
        }
    }

    /// Checks that `ids` is an offered choice, or several if the question takes several.
    fn check_choice_ids(&self, ids: &str) -> Result<(), ValidationError> {
        let is_offered = |id: &str| self.choices.iter().any(|choice| choice.id == id);
        let are_offered =
            if self.multiple { ids.split(',').all(is_offered) } else { is_offered(ids) };
        if are_offered { Ok(()) } else { Err(ValidationError::new(self.describe_choice_rule())) }
    }

    /// Says which values `choice_id` may have, for an error message.
    fn describe_choice_rule(&self) -> String {
        let ids: Vec<_> = self.choices.iter().map(|choice| choice.id.as_str()).collect();
        let ids = ids.join(", ");
        if self.multiple {
            format!("choice_id must be one or more of {ids}, joined by commas")
        } else {
            format!("choice_id must be one of {ids}")
        }
    }
}
