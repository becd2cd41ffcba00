//! Defines the plan that a template expands to. A template is a ready-made way to follow something,
//! such as `github.pr`. The broker executes a plan without knowing anything about its event
//! provider.
//!
//! A plan lists a *host* with its *streams*, and the *subscriptions* that deliver their events. A
//! host is a configured account at the provider. A stream is a feed of events.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::CleanupPolicy;

/// The host, streams and subscriptions that one `follow` command needs.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct TemplatePlan {
    /// The host that owns the streams.
    pub host: PlannedHost,
    /// The streams to find or create, at most one of each kind.
    pub streams: Vec<PlannedStream>,
    /// The subscriptions to find or create on those streams.
    pub subscriptions: Vec<PlannedSubscription>,
}

/// The host that a plan finds or creates.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct PlannedHost {
    /// The provider, such as `github`.
    pub host_type: String,
    /// The name of the credential, such as `auth:github-default`.
    pub host_key: String,
}

/// A stream that a plan finds or creates.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct PlannedStream {
    /// Which of the provider's feeds to read, such as `repo_events`.
    pub stream_kind: String,
    /// What the feed is about, such as the repository `acme/shop`.
    pub stream_key: String,
}

/// A subscription that a plan finds or creates.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct PlannedSubscription {
    /// The stream to subscribe to, given as the kind of one of the plan's streams.
    pub stream_ref: String,
    /// The filter that selects the events to deliver. Null matches everything.
    pub filter: Value,
    /// The single resource that the subscription is about, if any, such as `repo:acme/shop:pr:167`.
    pub tracked_resource_ref: Option<String>,
    /// When the subscription is removed automatically.
    pub cleanup_policy: CleanupPolicy,
}
