//! What a template expands to. The core executes it without knowing the provider.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::CleanupPolicy;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct TemplatePlan {
    pub host: PlannedHost,
    pub streams: Vec<PlannedStream>,
    pub subscriptions: Vec<PlannedSubscription>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct PlannedHost {
    pub host_type: String,
    pub host_key: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct PlannedStream {
    pub stream_kind: String,
    pub stream_key: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct PlannedSubscription {
    /// The kind of one of the plan's streams.
    pub stream_ref: String,
    /// Null matches everything.
    #[cfg_attr(test, ts(type = "unknown"))]
    pub filter: Value,
    pub tracked_resource_ref: Option<String>,
    pub cleanup_policy: CleanupPolicy,
}
