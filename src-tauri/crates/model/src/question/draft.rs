use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Choice, Detail, Question, QuestionKind, QuestionStatus};
use crate::fields::{Fields, required};
use crate::text::{fits_in_chars, sha256_hex, shorten};
use crate::{NotificationId, QuestionId, Scope, Timestamp, ValidationError, limits};

pub(super) const MAX_CHOICE_LABEL_CHARS: usize = 200;
pub(super) const MAX_CHOICE_DETAIL_CHARS: usize = 500;
const DEFAULT_TEXT_CHARS: usize = 500;

/// What is asked.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema), schema(as = QuestionContent))]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(default)]
pub struct QuestionContent {
    pub kind: QuestionKind,
    #[cfg_attr(feature = "openapi", schema(required = true, min_length = 1, max_length = 2000))]
    pub prompt: String,
    pub choices: Vec<Choice>,
    pub text_max_length: usize,
    /// Only hooks set this and the next two.
    pub detail: Option<Detail>,
    /// Several choices may be given together.
    pub multiple: bool,
    /// Text may be given in place of a choice.
    pub accepts_text: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct QuestionDraft {
    #[serde(flatten)]
    pub content: QuestionContent,
    pub key: Option<String>,
    pub agent: Option<String>,
    pub agent_instance: Option<String>,
    pub project: Option<String>,
    pub session_id: Option<String>,
    pub turn_id: Option<String>,
    pub native_request_id: Option<String>,
    /// Clamped to 30–3600; 600 when absent.
    pub ttl_seconds: Option<u64>,
    /// Its asker will wait with `hold`. If nobody does for ten seconds, it is withdrawn.
    pub needs_holder: Option<bool>,
    #[serde(skip)]
    pub withholds_prompt: bool,
}

impl QuestionContent {
    pub const MAX_PROMPT_CHARS: usize = 2000;
    pub const MAX_DETAIL_CHARS: usize = 100_000;

    /// For a hook, which shortens where an API caller would be refused.
    pub fn new(kind: QuestionKind, prompt: &str, choices: Vec<Choice>) -> Self {
        let prompt = shorten(prompt.trim(), Self::MAX_PROMPT_CHARS).into_owned();
        Self { kind, prompt, choices, text_max_length: Self::MAX_PROMPT_CHARS, ..Self::default() }
    }

    pub(crate) fn from_fields(fields: Fields<'_>, prompt: String) -> Result<Self, ValidationError> {
        let not_a_list = || ValidationError::new("choices must be a list");
        let list = fields
            .get("choices")
            .map(|value| value.as_array().ok_or_else(not_a_list))
            .transpose()?;
        let text_max_length =
            fields.clamped_number("text_max_length", 1, Self::MAX_PROMPT_CHARS as i64)?;
        let content = Self {
            kind: fields.parsed("kind")?.unwrap_or_default(),
            prompt,
            choices: list.into_iter().flatten().map(parse_choice).collect::<Result<_, _>>()?,
            text_max_length: text_max_length.map_or(DEFAULT_TEXT_CHARS, |length| length as usize),
            ..Self::default()
        };
        content.check().map(|()| content)
    }

    pub fn check(&self) -> Result<(), ValidationError> {
        let is_repeated =
            |choice: &Choice| self.choices.iter().filter(|other| other.id == choice.id).count() > 1;
        let is_sound = |choice: &Choice| {
            !choice.label.is_empty()
                && fits_in_chars(&choice.label, MAX_CHOICE_LABEL_CHARS)
                && fits_in_chars(
                    choice.detail.as_deref().unwrap_or_default(),
                    MAX_CHOICE_DETAIL_CHARS,
                )
        };
        let problem = match self.kind {
            _ if self.prompt.is_empty() => "prompt is required",
            _ if !fits_in_chars(&self.prompt, Self::MAX_PROMPT_CHARS) => {
                "prompt must be at most 2000 characters"
            }
            _ if self
                .detail
                .as_ref()
                .is_some_and(|detail| !fits_in_chars(&detail.text, Self::MAX_DETAIL_CHARS)) =>
            {
                "detail must be at most 100000 characters"
            }
            QuestionKind::Text if self.choices.is_empty() => return Ok(()),
            QuestionKind::Text => "choices are not allowed for a text question",
            _ if !(2..=12).contains(&self.choices.len()) => "choices must have 2 to 12 entries",
            _ if !self.choices.iter().all(|choice| is_token(&choice.id)) => {
                "a choice's id must be 1 to 64 letters, digits, _ or -"
            }
            _ if self.choices.iter().any(is_repeated) => "choices must have unique ids",
            _ if !self.choices.iter().all(is_sound) => {
                "a choice's label or detail is empty or too long"
            }
            _ => return Ok(()),
        };
        Err(ValidationError::new(problem))
    }
}

fn parse_choice(value: &Value) -> Result<Choice, ValidationError> {
    let fields = Fields::from_value(value, "a choice")?;
    Ok(Choice {
        id: required("a choice's id", fields.string("id", usize::MAX)?)?,
        label: required("a choice's label", fields.string("label", MAX_CHOICE_LABEL_CHARS)?)?,
        detail: fields.string("detail", MAX_CHOICE_DETAIL_CHARS)?,
    })
}

pub(super) fn is_token(text: &str) -> bool {
    (1..=64).contains(&text.len())
        && text.bytes().all(|b| b.is_ascii_alphanumeric() || matches!(b, b'_' | b'-'))
}

impl QuestionDraft {
    pub const TTL_SECONDS: std::ops::RangeInclusive<u64> = 30..=3600;

    pub fn from_json(body: &Value) -> Result<Self, ValidationError> {
        let fields = Fields::from_value(body, "the body")?;
        let prompt =
            required("prompt", fields.string("prompt", QuestionContent::MAX_PROMPT_CHARS)?)?;
        let (shortest, longest) = Self::TTL_SECONDS.into_inner();
        Ok(Self {
            content: QuestionContent::from_fields(fields, prompt)?,
            key: fields.string("key", limits::KEY)?,
            agent: fields.string("agent", limits::AGENT)?,
            agent_instance: fields.string("agent_instance", limits::AGENT)?,
            project: fields.string("project", limits::PROJECT)?,
            session_id: fields.string("session_id", 200)?,
            turn_id: fields.string("turn_id", 200)?,
            native_request_id: fields.string("native_request_id", 200)?,
            ttl_seconds: fields
                .clamped_number("ttl_seconds", shortest as i64, longest as i64)?
                .map(i64::unsigned_abs),
            needs_holder: fields.flag("needs_holder")?,
            withholds_prompt: false,
        })
    }

    pub fn agent(&self) -> &str {
        self.agent.as_deref().unwrap_or("unknown")
    }

    /// Covers who asks, and all that the person is shown but its secrets: the digest outlives the
    /// question, and guesses at a password could be checked against it.
    pub fn digest(&self) -> String {
        sha256_hex(
            json!([self.agent(), self.session_id, self.content.clone().masked()]).to_string(),
        )
    }

    /// Tells whether this asks just what an earlier question does, secrets included.
    pub fn is_repeat_of(&self, earlier: &Question) -> bool {
        self.agent() == earlier.agent
            && self.session_id == earlier.session_id
            && self.content == earlier.content
    }

    pub fn into_question(
        self,
        id: QuestionId,
        nonce: String,
        notification_id: NotificationId,
        scope: Scope,
        at: Timestamp,
    ) -> Question {
        Question {
            id,
            request_digest: self.digest(),
            agent: self.agent().to_owned(),
            content: self.content,
            key: self.key,
            agent_instance: self.agent_instance,
            project: self.project,
            session_id: self.session_id,
            turn_id: self.turn_id,
            native_request_id: self.native_request_id,
            status: QuestionStatus::Pending,
            nonce: Some(nonce),
            created_at: at,
            updated_at: at,
            expires_at: at + Duration::from_secs(self.ttl_seconds.unwrap_or(600)),
            answered_at: None,
            response: None,
            notification_id,
            scope,
            needs_holder: self.needs_holder.unwrap_or(scope == Scope::Hook),
            withholds_prompt: self.withholds_prompt,
            releases_at: None,
        }
    }
}
