//! Detects that Claude Code is set up to use an API key, which has no quota.
//!
//! Running Claude Code to ask would miss most keys, which are in the environment of the user's
//! shell and not in ours. So its files are checked for signs of a key. No key's value is kept.

use std::collections::BTreeMap;
use std::path::Path;

use agentnotify_model::json;
use agentnotify_model::text::without_bom;
use agentnotify_platform::private;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

const MAX_SETTINGS_BYTES: u64 = 1 << 20;
/// The variables that hold a key, with which Claude Code pays by the token.
const KEY_VARIABLES: [&str; 2] = ["ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"];
/// The variables that switch Claude Code to a cloud provider, which is also paid by the token.
const PROVIDER_SWITCHES: [&str; 3] =
    ["CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_FOUNDRY", "CLAUDE_CODE_USE_VERTEX"];
/// The values that turn a switch on, in any letter case.
const ON_VALUES: [&str; 4] = ["1", "true", "yes", "on"];

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct State {
    /// The key that signing in to the Console creates.
    primary_api_key: Option<IgnoredAny>,
    custom_api_key_responses: KeyResponses,
}

/// What the user has answered when Claude Code found a key in its environment.
#[derive(Default, Deserialize)]
#[serde(default)]
struct KeyResponses {
    approved: Vec<IgnoredAny>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct Settings {
    api_key_helper: Option<IgnoredAny>,
    env: BTreeMap<String, Value>,
}

/// Returns whether the content of `.claude.json` has a key, or the user's approval of one.
pub fn is_in_state(content: &[u8]) -> bool {
    let state: State = json::from_slice(without_bom(content)).unwrap_or_default();
    state.primary_api_key.is_some() || !state.custom_api_key_responses.approved.is_empty()
}

/// Returns whether `settings.json` in Claude Code's folder supplies a key.
pub fn is_in_settings(folder: &Path) -> bool {
    let Ok(Some(content)) = private::read(&folder.join("settings.json"), MAX_SETTINGS_BYTES) else {
        return false;
    };
    let settings: Settings = json::from_slice(without_bom(&content)).unwrap_or_default();
    let read = |name: &str| match settings.env.get(name) {
        None | Some(Value::Null) => String::new(),
        Some(Value::String(text)) => text.trim().to_ascii_lowercase(),
        Some(other) => other.to_string(),
    };
    settings.api_key_helper.is_some()
        || KEY_VARIABLES.iter().any(|name| !read(name).is_empty())
        || PROVIDER_SWITCHES.iter().any(|name| ON_VALUES.contains(&read(name).as_str()))
}
