//! What a module says of itself.

use serde::{Deserialize, Serialize};
use serde_json::Value;

word_enum!(ValueType as "type" {
    #[default]
    String = "string",
    Number = "number",
    Boolean = "boolean",
    List = "list",
});

/// A template's argument, or a setting.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct FieldSchema {
    pub name: String,
    #[serde(rename = "type")]
    pub kind: ValueType,
    pub required: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Template {
    /// Such as `github.pr`, which `follow github pr` names.
    pub template_id: String,
    pub label: String,
    pub description: String,
    /// Its words, such as `github pr OWNER/REPO NUMBER [--with-ci]`.
    pub usage: String,
    pub arguments: Vec<FieldSchema>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct StreamSchema {
    pub stream_kind: String,
    pub source_type: String,
    /// Its events come from `source event`, not from a provider.
    pub is_local: bool,
    pub config_fields: Vec<FieldSchema>,
    pub metadata_fields: Vec<String>,
    pub event_variant_examples: Vec<String>,
    #[cfg_attr(test, ts(type = "unknown[]"))]
    pub payload_examples: Vec<Value>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct HostSchema {
    pub host_type: String,
    /// The key of the host that `follow` uses unless told otherwise.
    pub default_key: String,
    /// Its provider charges for use, so only the operator may start that.
    pub is_billed: bool,
    /// Setting any of these is the operator's act.
    pub config_fields: Vec<FieldSchema>,
    pub streams: Vec<StreamSchema>,
    pub templates: Vec<Template>,
}
