//! Defines hosts, their streams and the streams' events, along with the input and the result of
//! polling an event provider such as GitHub.
//!
//! A *host* is a configured account at a provider. A *stream*, which the API calls a source, is one
//! feed of events there. A provider's *module* is the code that polls it. A *tracked resource* is
//! the one thing, such as a pull request, that a subscription is about.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Audience, Object, Visibility};
use crate::Timestamp;

word_enum!(
    /// Whether a source is receiving events.
    SourceStatus as "status" {
        /// The source is polled, or accepts local events.
        #[default]
        Active = "active",
        /// The source was paused by a command, or for lack of subscribers.
        Paused = "paused",
        /// The last poll failed. Polling continues.
        Error = "error",
    }
);

/// A provider, such as GitHub, together with an address and a credential for it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Host {
    /// The id that the broker gave the host, starting with `hst_`.
    pub host_id: String,
    /// The provider, such as `github`.
    pub host_type: String,
    /// The name of the credential, such as `auth:github-default`.
    pub host_key: String,
    /// The host's settings, such as `baseUrl`.
    #[cfg_attr(feature = "openapi", schema(value_type = Object))]
    pub config: Object,
    /// A second name by which `follow --config-ref` finds the host.
    pub config_ref: Option<String>,
    /// The names of the secrets that are stored for the host. Their values are never returned.
    pub secrets: Vec<String>,
    /// When the host was added.
    pub created_at: Timestamp,
}

/// One feed of a host, stored as an append-only log that its subscriptions share. The API calls it
/// a source.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Stream {
    /// The id that the broker gave the source, starting with `src_`.
    pub source_id: String,
    /// The host that owns the source.
    pub host_id: String,
    /// Which of the provider's feeds this is, such as `repo_events`.
    pub stream_kind: String,
    /// What the feed is about, such as the repository `acme/shop`.
    pub stream_key: String,
    /// The kind's name across all providers, such as `github_repo`.
    pub source_type: String,
    /// Whether events are appended with `source event`, and not read from a provider.
    pub is_local: bool,
    /// The source's settings, such as `pollIntervalSecs`.
    #[cfg_attr(feature = "openapi", schema(value_type = Object))]
    pub config: Object,
    /// Whether the source is active, paused or failing.
    pub status: SourceStatus,
    /// Why the last poll failed, if it did.
    pub problem: Option<String>,
    /// When the last successful poll ended. Null before the first.
    pub last_polled_at: Option<Timestamp>,
    /// The offset of the newest event, counting from 1. Agents see 0 unless the source is public.
    pub last_offset: u64,
    /// Who may read the source, as of its last poll.
    #[serde(default)]
    pub audience: Audience,
    /// The last offset that agents cannot replay. The events up to it belong to an earlier private
    /// resource that had the same name.
    #[serde(default)]
    pub sealed_through: u64,
    /// When the source was first found without subscribers. Null while it has any.
    pub idle_since: Option<Timestamp>,
    /// Whether the source was paused for lack of subscribers, and so resumes with the next one.
    pub is_dormant: bool,
    /// When the source was added.
    pub created_at: Timestamp,
}

impl Stream {
    /// Returns whether every agent may read this stream.
    pub fn is_public(&self) -> bool {
        self.is_local || self.audience.visibility == Visibility::Public
    }

    /// Returns the stream as agents may see it: without the name, id and event count of a private
    /// resource.
    pub fn redacted_for_agents(self) -> Self {
        if self.is_public() {
            return self;
        }
        let audience = Audience { visibility: self.audience.visibility, ..Audience::default() };
        Self { last_offset: 0, sealed_through: 0, audience, ..self }
    }
}

/// One event in a stream. A stream stores at most one event for each pair of native id and variant.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct StreamEvent {
    /// The provider's id for what happened, such as `review:81`.
    pub native_id: String,
    /// The kind of event, such as `IssueCommentEvent.created`.
    pub variant: String,
    /// When the event happened, by the provider's clock.
    pub occurred_at: Timestamp,
    /// One line that describes the event to a reader.
    pub summary: String,
    /// Short fields for filters to match, as listed in the stream's schema.
    pub metadata: Object,
    /// The event's full content. Null if that was too large.
    pub payload: Value,
    /// The provider's own object. Null if that is the payload, or was too large.
    pub provider_payload: Value,
    /// The tracked resource that ends with this event, such as `repo:acme/shop:pr:167`.
    pub finishes: Option<String>,
}

/// The result of one poll, which is stored in a single transaction.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct EventBatch {
    /// The events that were found, oldest first. The broker drops those that it already has.
    pub events: Vec<StreamEvent>,
    /// The module's record of how far it has read, which the next poll is given.
    pub checkpoint: Value,
    /// Who may read the events. While that is unknown, no agent gets them.
    pub audience: Audience,
    /// The events that new subscribers get even though they happened earlier.
    pub recaps: Vec<Recap>,
}

/// Marks an event of a batch as the current state of a tracked resource, such as a pull request's
/// last CI run. The resource's new subscribers get the event even if it happened before they
/// subscribed.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Recap {
    /// The native id of the marked event.
    pub native_id: String,
    /// The tracked resource whose state the event describes.
    pub resource: String,
    /// The time up to which subscriptions have already had their recap. `None` if none has.
    pub subscribed_after: Option<Timestamp>,
    /// When the newest subscription that this recap is for was made.
    pub subscribed_through: Timestamp,
}

/// The reason why a poll failed.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct PollError {
    /// A clause that names the cause and what to do about it. It holds no secret.
    pub problem: String,
    /// Whether the failure lasts until someone acts, as with a revoked token. Subscribers are
    /// notified of such a failure once.
    pub is_permanent: bool,
}

/// A stream that is not paused, with everything that its module needs to poll it.
#[derive(Debug, Clone, PartialEq)]
pub struct PollJob {
    /// The stream to poll.
    pub stream: Stream,
    /// The checkpoint that the last successful poll stored. Null before the first poll.
    pub checkpoint: Value,
    /// When the stream's oldest remaining subscription was made. `None` if it has none.
    pub followed_since: Option<Timestamp>,
    /// The resources that the stream's subscriptions are about.
    pub tracked: Vec<TrackedResource>,
}

/// A resource, such as a pull request, that at least one of a stream's subscriptions is about.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct TrackedResource {
    /// The resource's reference, such as `repo:acme/shop:pr:167`.
    pub resource: String,
    /// When the oldest of those subscriptions was made.
    pub first_subscribed_at: Timestamp,
    /// When the newest of those subscriptions was made. A change shows that there is a new
    /// subscriber, which must be notified if the resource has already ended.
    pub last_subscribed_at: Timestamp,
}
