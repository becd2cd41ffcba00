//! `samples.json` holds, for each kind, working settings, the provider's replies and its limits.

#[cfg(target_os = "linux")]
mod apprise_comparison;
mod contract;
mod manual;
mod mock_provider;
mod questions;
mod requests;

use agentnotify_model::channel::{Channel, ChannelId};
use agentnotify_model::secret::Secret;
use serde_json::{Value, json};

use super::*;

fn sample(kind: &str) -> Value {
    let mut all: Value = serde_json::from_str(include_str!("samples.json")).unwrap();
    assert!(all[kind].is_object(), "{kind} needs an entry in samples.json");
    all[kind].take()
}

/// The kind's sample with these settings and secrets changed, as it would be saved.
fn try_setup(kind: &str, changes: &Value) -> Result<ChannelSetup, ValidationError> {
    let (sample, kind) = (sample(kind), Kind::find(kind)?);
    let mut config = sample["config"].as_object().cloned().unwrap_or_default();
    let mut secrets = sample["secrets"].as_object().unwrap().clone();
    for (name, value) in changes.as_object().unwrap() {
        let is_setting = kind.fields.iter().any(|field| field.name == name && !field.is_secret);
        if is_setting { &mut config } else { &mut secrets }.insert(name.clone(), value.clone());
    }
    let secrets =
        secrets.into_iter().filter_map(|(name, it)| Some((name, Secret::new(it.as_str()?))));
    let mut channel = Channel {
        id: ChannelId::from_bytes([1; 16]),
        name: "sample".to_owned(),
        kind: kind.id.to_owned(),
        enabled: true,
        config: Default::default(),
        secrets: Vec::new(),
        traits: Default::default(),
        paired_at: None,
    };
    ChannelSetup::apply_changes(&mut channel, config, secrets.collect())
}

fn sample_message() -> OutboundMessage {
    OutboundMessage::sample([7; 16], "2026-05-26T12:00:00Z".parse().unwrap())
}

/// The request that would go out. Nothing is sent.
fn request(kind: &str, changes: Value, parcel: &OutboundMessage) -> Request {
    let setup = try_setup(kind, &changes).unwrap();
    let Transport::Http { build_request: request, .. } = setup.kind.transport else {
        panic!("{kind} is not HTTP")
    };
    request(&setup, parcel).unwrap()
}

/// JSON, or a form as an object.
fn parse_body(body: &[u8]) -> Value {
    let form = || url::form_urlencoded::parse(body).map(|(key, it)| (key, json!(it))).collect();
    serde_json::from_slice(body).unwrap_or_else(|_| form())
}
