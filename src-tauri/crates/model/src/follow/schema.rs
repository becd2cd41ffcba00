//! Defines how the module for an event provider, such as GitHub, describes its settings, streams
//! and templates. Requests are validated against these descriptions, and the UI builds its forms
//! from them.
//!
//! A *host* is a configured account at the provider. A *stream*, which the API calls a source, is
//! one feed of events there.

use serde::{Deserialize, Serialize};
use serde_json::Value;

word_enum!(
    /// The JSON type of a setting or of a template's argument.
    ValueType as "type" {
        /// Text.
        #[default]
        String = "string",
        /// A number, which may also be given as text.
        Number = "number",
        /// True or false, which may also be given as text.
        Boolean = "boolean",
        /// An array, which may also be given as text with commas between the items.
        List = "list",
    }
);

/// The description of a template's argument, or of a setting.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct FieldSchema {
    /// The name under which the value is given, such as `pollIntervalSecs`.
    pub name: String,
    /// The type that the value must have.
    #[serde(rename = "type")]
    pub kind: ValueType,
    /// Whether a request fails without the value.
    pub required: bool,
}

/// A ready-made way to follow something, such as one pull request.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Template {
    /// The provider and the template's name, such as `github.pr` for `follow github pr`.
    pub template_id: String,
    /// A short title for lists and forms.
    pub label: String,
    /// One line that says which events the template delivers.
    pub description: String,
    /// The template's command-line form, such as `github pr OWNER/REPO NUMBER [--with-ci]`.
    pub usage: String,
    /// The arguments that the template takes.
    pub arguments: Vec<FieldSchema>,
}

/// The description of one kind of source that a provider offers.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct StreamSchema {
    /// The kind's name within its provider, such as `repo_events`.
    pub stream_kind: String,
    /// The kind's name across all providers, such as `github_repo`. Filters see it as `sourceType`.
    pub source_type: String,
    /// Whether events are appended with `source event`, and not read from a provider.
    pub is_local: bool,
    /// The settings that a source of this kind takes.
    pub config_fields: Vec<FieldSchema>,
    /// The names in its events' metadata, which filters can match.
    pub metadata_fields: Vec<String>,
    /// Some of the variants that its events have.
    pub event_variant_examples: Vec<String>,
    /// Shortened examples of its events' payloads.
    pub payload_examples: Vec<Value>,
}

/// The description of a provider: its settings, kinds of source and templates.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct HostSchema {
    /// The provider's name, such as `github`.
    pub host_type: String,
    /// The key of the host that `follow` uses when no other is named.
    pub default_key: String,
    /// Whether the provider charges for use, in which case only the operator may add or poll a
    /// source.
    pub is_billed: bool,
    /// The settings that a host takes. Only the operator may set them.
    pub config_fields: Vec<FieldSchema>,
    /// The kinds of source that the provider offers.
    pub streams: Vec<StreamSchema>,
    /// The templates that `follow` accepts for the provider.
    pub templates: Vec<Template>,
}
