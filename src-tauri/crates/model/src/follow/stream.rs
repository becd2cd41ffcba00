//! Hosts, their streams, and what those carry.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Audience, Object, Visibility};
use crate::Timestamp;

word_enum!(SourceStatus as "status" {
    #[default]
    Active = "active",
    Paused = "paused",
    Error = "error",
});

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Host {
    pub host_id: String,
    pub host_type: String,
    /// It names the credential, as in `auth:github-default`.
    pub host_key: String,
    #[cfg_attr(feature = "openapi", schema(value_type = Object))]
    #[cfg_attr(test, ts(type = "Record<string, unknown>"))]
    pub config: Object,
    /// Another name by which `follow --config-ref` finds it.
    pub config_ref: Option<String>,
    /// The names of those that are stored.
    pub secrets: Vec<String>,
    pub created_at: Timestamp,
}

/// One feed of a host, shared by its subscriptions. The API calls it a source.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Stream {
    pub source_id: String,
    pub host_id: String,
    pub stream_kind: String,
    pub stream_key: String,
    pub source_type: String,
    pub is_local: bool,
    #[cfg_attr(feature = "openapi", schema(value_type = Object))]
    #[cfg_attr(test, ts(type = "Record<string, unknown>"))]
    pub config: Object,
    pub status: SourceStatus,
    /// Why its last poll failed.
    pub problem: Option<String>,
    pub last_polled_at: Option<Timestamp>,
    /// That of its newest event. The first has 1. To agents it is 0 unless the stream is public.
    pub last_offset: u64,
    /// Who may read it, as of its last poll.
    #[serde(default)]
    pub audience: Audience,
    /// The events up to this offset are those of a private resource that had the same name.
    #[serde(default)]
    pub sealed_through: u64,
    /// Since when it has had no subscribers.
    pub idle_since: Option<Timestamp>,
    /// It was paused for that, and resumes with the next subscriber.
    pub is_dormant: bool,
    pub created_at: Timestamp,
}

impl Stream {
    /// Tells whether every agent may read this stream.
    pub fn is_public(&self) -> bool {
        self.is_local || self.audience.visibility == Visibility::Public
    }

    /// Returns the stream without what it has learnt of a private resource.
    pub fn redacted_for_agents(self) -> Self {
        if self.is_public() {
            return self;
        }
        let audience = Audience { visibility: self.audience.visibility, ..Audience::default() };
        Self { last_offset: 0, sealed_through: 0, audience, ..self }
    }
}

/// A stream holds one of each native id and variant.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct StreamEvent {
    pub native_id: String,
    pub variant: String,
    pub occurred_at: Timestamp,
    /// One line for a reader.
    pub summary: String,
    pub metadata: Object,
    pub payload: Value,
    /// The provider's own object. Null where that is the payload, or too large.
    pub provider_payload: Value,
    /// The tracked resource that ends with this event, such as `repo:acme/shop:pr:167`.
    pub finishes: Option<String>,
}

/// What one poll found. It is stored all together, or not at all.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct EventBatch {
    /// Oldest first. Repeats are dropped.
    pub events: Vec<StreamEvent>,
    pub checkpoint: Value,
    /// Who may read the events. While that is unknown, no agent gets them.
    pub audience: Audience,
    pub recaps: Vec<Recap>,
}

/// Marks one of a harvest's events as the present state of a tracked resource, which the
/// resource's new followers get even if it happened before they came.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Recap {
    pub native_id: String,
    pub resource: String,
    /// The subscriptions made up to this time have had their recap.
    pub subscribed_after: Option<Timestamp>,
    /// When the newest subscription that this recap is for was made.
    pub subscribed_through: Timestamp,
}

/// Why a poll failed.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct PollError {
    /// A clause that names the cause, and what to do about it. It holds no secret.
    pub problem: String,
    /// It will not pass by itself, as a revoked token will not. Subscribers are then told, once.
    pub is_permanent: bool,
}

/// A stream that is not paused, as its module gets it.
#[derive(Debug, Clone, PartialEq)]
pub struct PollJob {
    pub stream: Stream,
    /// Null before the first poll.
    pub checkpoint: Value,
    /// When its oldest present subscription was made.
    pub followed_since: Option<Timestamp>,
    pub tracked: Vec<TrackedResource>,
}

/// A resource that one of the stream's subscriptions is about.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct TrackedResource {
    pub resource: String,
    /// When the oldest of those subscriptions was made.
    pub first_subscribed_at: Timestamp,
    /// When the newest was. Its maker must hear of an ending that the others know already.
    pub last_subscribed_at: Timestamp,
}
