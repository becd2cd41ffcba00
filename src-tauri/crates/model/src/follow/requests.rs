//! The bodies of the routes about following.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Access, CleanupPolicy, Object, StartPosition, StreamEvent, TemplatePlan};
use crate::fields::{MAX_JSON_DEPTH, json_depth};
use crate::inbox::{Addressee, ResolvedAddressee, summarize};
use crate::{Timestamp, ValidationError};

pub const MAX_KEY_CHARS: usize = 1024;
pub const MAX_EVENT_BYTES: usize = 256 << 10;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(default)]
pub struct FollowRequest {
    #[serde(flatten)]
    pub addressee: Addressee,
    /// For the person, as notifications. Needs the operator.
    pub me: bool,
    /// Lets the agent read it even if it is private. Needs the operator.
    pub allow: bool,
    /// The provider, the template, and the words that its module parses.
    pub words: Vec<String>,
    pub args: Object,
    pub config_ref: Option<String>,
    /// Settings of the host and of the streams.
    pub config: Object,
    #[serde(flatten)]
    pub start: StartPosition,
}

/// In a preview, what would be created has no id.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct FollowResponse {
    pub template_id: String,
    #[serde(flatten)]
    pub chosen: ResolvedAddressee,
    pub host: EnsuredHost,
    pub streams: Vec<EnsuredStream>,
    pub subscriptions: Vec<EnsuredSubscription>,
    /// Whether events reach the agent yet. Not in a preview.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub access: Option<Access>,
    /// Why they do not, and what happens next.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub notice: Option<String>,
    /// Only in a preview.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub plan: Option<TemplatePlan>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct EnsuredHost {
    pub host_id: Option<String>,
    pub created: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct EnsuredStream {
    pub source_id: Option<String>,
    pub stream_kind: String,
    pub created: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct EnsuredSubscription {
    pub subscription_id: Option<String>,
    pub created: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct StreamDraft {
    /// Its id or its key.
    pub host: String,
    pub stream_kind: String,
    pub stream_key: String,
    #[serde(default)]
    pub config: Object,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct EventDraft {
    pub native_id: String,
    pub event_variant: String,
    pub occurred_at: Option<Timestamp>,
    #[serde(default)]
    pub metadata: Object,
    #[serde(default)]
    pub payload: Value,
    /// The tracked resource that ends with it.
    pub finishes: Option<String>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct AppendSummary {
    pub appended: u64,
    pub deduped: u64,
    pub last_offset: u64,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(default)]
pub struct SubscriptionDraft {
    #[serde(flatten)]
    pub addressee: Addressee,
    pub source_id: String,
    pub filter: Value,
    pub tracked_resource_ref: Option<String>,
    pub cleanup_policy: Option<CleanupPolicy>,
    #[serde(flatten)]
    pub start: StartPosition,
    /// A template of the stream's module, in place of the filter, the ref and the cleanup.
    pub shortcut: Option<String>,
    pub shortcut_args: Object,
}

/// It has no `Debug`, since it may hold a token.
#[derive(serde::Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct HostDraft {
    pub host_type: String,
    pub host_key: String,
    /// Needs the operator, as `secrets` does. A null removes a setting.
    #[serde(default)]
    pub config: Object,
    pub config_ref: Option<String>,
    #[serde(default)]
    pub secrets: BTreeMap<String, String>,
}

/// A key, a ref or the like, trimmed.
pub fn check_key(name: &str, text: &str) -> Result<String, ValidationError> {
    match text.trim() {
        text if (1..=MAX_KEY_CHARS).contains(&text.chars().count())
            && !text.contains(char::is_control) =>
        {
            Ok(text.to_owned())
        }
        _ => Err(ValidationError::new(format!(
            "{name} must be one line of 1 to {MAX_KEY_CHARS} characters"
        ))),
    }
}

impl EventDraft {
    pub fn into_event(self, now: Timestamp) -> Result<StreamEvent, ValidationError> {
        let variant = check_key("eventVariant", &self.event_variant)?;
        let subject = self.metadata.get("subject").and_then(Value::as_str);
        let event = StreamEvent {
            native_id: check_key("nativeId", &self.native_id)?,
            summary: summarize(
                &subject.map_or_else(|| variant.clone(), |subject| format!("{variant}: {subject}")),
            ),
            variant,
            occurred_at: self.occurred_at.unwrap_or(now),
            metadata: self.metadata,
            payload: if self.payload.is_null() { Object::new().into() } else { self.payload },
            provider_payload: Value::Null,
            finishes: self.finishes.map(|resource| check_key("finishes", &resource)).transpose()?,
        };
        let too_large = || {
            ValidationError::new(format!(
                "an event must be at most {MAX_EVENT_BYTES} bytes, and {MAX_JSON_DEPTH} levels deep"
            ))
        };
        Some(event).filter(StreamEvent::is_within_limits).ok_or_else(too_large)
    }
}

impl StreamEvent {
    /// A provider's event is never refused: its payloads make way.
    pub fn trim_to_limits(mut self) -> Self {
        self.summary = summarize(&self.summary);
        if !self.is_within_limits() {
            self.provider_payload = Value::Null;
        }
        if !self.is_within_limits() {
            self.payload = Value::Null;
        }
        self
    }

    fn is_within_limits(&self) -> bool {
        let whole = serde_json::json!(self);
        // The event itself is one level.
        json_depth(&whole) <= MAX_JSON_DEPTH + 1 && whole.to_string().len() <= MAX_EVENT_BYTES
    }
}
