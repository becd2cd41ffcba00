//! Channels: the outside services that get copies of notifications.

mod form;
mod prompt;
mod route;

use std::collections::BTreeMap;

pub use form::{ChannelKind, FieldRequirement, FormField, InputType};
pub use prompt::{Button, OutboundQuestion, PhoneInput, Prompt, PromptId, Retraction};
pub use route::{Route, RouteId};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::api::Check;
use crate::fields::Fields;
use crate::secret::Secret;
use crate::text::one_line;
use crate::{Priority, Timestamp, ValidationError};

hex_id!(ChannelId);

pub const MAX_NAME_CHARS: usize = 100;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Channel {
    pub id: ChannelId,
    pub name: String,
    pub kind: String,
    pub enabled: bool,
    #[cfg_attr(feature = "openapi", schema(value_type = Object))]
    #[cfg_attr(test, ts(type = "Record<string, unknown>"))]
    pub config: Map<String, Value>,
    /// The names of those that are set. Their values cannot be read back.
    pub secrets: Vec<String>,
    pub traits: ChannelTraits,
    pub paired_at: Option<Timestamp>,
}

/// What follows from a channel's kind and settings.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct ChannelTraits {
    /// Each message costs money, so none is sent again on a guess.
    pub billed: bool,
    /// Nothing below this is sent, whatever a route says.
    pub minimum_priority: Option<Priority>,
    /// It carries questions out and answers back.
    pub answers: bool,
    /// It is set to carry answers but does not, because strangers could read and answer too.
    #[serde(default)]
    pub exposed: bool,
    /// It has no recipient until a phone is paired.
    pub needs_pairing: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct ChannelView {
    #[serde(flatten)]
    pub channel: Channel,
    pub routes: Vec<Route>,
    pub health: Check,
}

/// How a phone joins a channel. It is shown once.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Pairing {
    pub link: String,
    /// The link as a QR code: rows of `0` and `1`, without a margin.
    pub qr: Vec<String>,
    pub steps: Vec<String>,
    /// Until then the broker waits to hear from the phone. Null where it need not.
    pub expires_at: Option<Timestamp>,
}

impl Channel {
    pub const MAX_COUNT: usize = 50;
    pub const MAX_CONFIG_BYTES: usize = 64 << 10;

    /// Under this name the vault keeps its secrets.
    pub fn vault_owner(&self) -> String {
        format!("channel/{}", self.id)
    }
}

/// A new channel, or a change to one. What is absent stays as it is.
#[derive(Debug, Clone, Default)]
pub struct ChannelEdit {
    pub name: Option<String>,
    pub kind: Option<String>,
    pub enabled: Option<bool>,
    /// Null takes a setting out.
    pub config: Map<String, Value>,
    /// `None` removes one.
    pub secrets: BTreeMap<String, Option<Secret>>,
    /// The settings of a route to add along with it.
    pub route: Option<Value>,
}

impl ChannelEdit {
    /// Room for the largest config and the most secrets, in any script.
    pub const MAX_BYTES: usize = 3 << 20;

    pub fn from_json(body: &Value) -> Result<Self, ValidationError> {
        let names = ["name", "kind", "enabled", "config", "secrets", "route"];
        let fields =
            Fields::from_value(body, "the body")?.deny_unknown_fields("a channel", &names)?;
        let config = fields.object("config")?.into_iter().flat_map(Fields::entries);
        Ok(Self {
            name: fields.text("name", MAX_NAME_CHARS)?.map(one_line),
            kind: fields.string("kind", MAX_NAME_CHARS)?,
            enabled: fields.flag("enabled")?,
            config: config.map(|(key, value)| (key.clone(), value.clone())).collect(),
            secrets: fields.object("secrets")?.map(parse_secrets).transpose()?.unwrap_or_default(),
            route: fields.get("route").cloned(),
        })
    }
}

/// A blank one keeps its value, as a form's untouched field does. Only null removes it.
fn parse_secrets(given: Fields<'_>) -> Result<BTreeMap<String, Option<Secret>>, ValidationError> {
    let mut secrets = BTreeMap::new();
    for (name, value) in given.entries() {
        Secret::check_name(name)?;
        let secret = given.text(name, Secret::MAX_CHARS)?.map(Secret::new);
        if secret.is_some() || value.is_null() {
            secrets.insert(name.clone(), secret);
        }
        if secrets.len() > Secret::MAX_PER_OWNER {
            let most = Secret::MAX_PER_OWNER;
            return Err(ValidationError::new(format!("a channel has at most {most} secrets")));
        }
    }
    Ok(secrets)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_blank_secret_is_kept_and_only_null_removes_one() {
        let body = json!({"secrets": {"kept": " ", "removed": null, "set": " hunter2\n"}});
        let edit = ChannelEdit::from_json(&body).unwrap();
        let expected = [("removed".into(), None), ("set".into(), Some(Secret::new("hunter2")))];
        assert_eq!(edit.secrets, expected.into());
        assert!(!format!("{edit:?}").contains("hunter2"));
    }

    #[test]
    fn limits_are_named() {
        let many: Map<_, _> = (0..33).map(|n| (format!("s{n}"), json!("x"))).collect();
        for (body, reason) in [
            (json!({"secrets": many}), "a channel has at most 32 secrets"),
            (json!({"secrets": {"a": "x".repeat(16_385)}}), "a must be at most 16384 characters"),
            (json!({"name": "x".repeat(101)}), "name must be at most 100 characters"),
            (json!({"nmae": "x"}), "a channel has the unknown field \"nmae\""),
        ] {
            assert_eq!(ChannelEdit::from_json(&body).unwrap_err().to_string(), reason);
        }
    }
}
