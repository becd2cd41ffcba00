//! Declaring settings, and the one that every polled stream has.

use std::time::Duration;

use agentnotify_model::follow::{FieldSchema, Object, ValueType};
use agentnotify_model::{DAY, ValidationError};
use serde_json::Value;

use crate::http::BaseUrl;

const INTERVAL_SETTING: &str = "pollIntervalSecs";
/// A provider's own service is not asked more often.
const MIN_PROVIDER_INTERVAL_SECS: u64 = 15;

pub fn required(name: &str, kind: ValueType) -> FieldSchema {
    FieldSchema { name: name.into(), kind, required: true }
}

pub fn optional(name: &str, kind: ValueType) -> FieldSchema {
    FieldSchema { required: false, ..required(name, kind) }
}

pub fn split_names(words: &str) -> Vec<String> {
    words.split_whitespace().map(str::to_owned).collect()
}

pub fn interval_field() -> FieldSchema {
    optional(INTERVAL_SETTING, ValueType::Number)
}

pub fn host_fields() -> Vec<FieldSchema> {
    vec![optional(BaseUrl::SETTING, ValueType::String), interval_field()]
}

pub fn check_host(config: &Object, default_url: &str) -> Result<(), ValidationError> {
    BaseUrl::from_config(config, default_url)?;
    check_interval(config, min_interval_secs(config))
}

/// The host is not known here, so [`interval`] raises what is too short for it.
pub fn check_stream(config: &Object) -> Result<(), ValidationError> {
    check_interval(config, 1)
}

/// The stream's, or else the host's.
pub fn poll_interval(host: &Object, stream: &Object, default_secs: u64) -> Duration {
    let chosen =
        [stream, host].into_iter().find_map(|config| whole_number(config.get(INTERVAL_SETTING)?));
    Duration::from_secs(
        chosen.unwrap_or(default_secs).clamp(min_interval_secs(host), DAY.as_secs()),
    )
}

/// Some JSON writers turn 5 into 5.0.
pub fn whole_number(value: &Value) -> Option<u64> {
    value.as_f64().filter(|number| number.fract() == 0.0 && *number >= 0.0).map(|n| n as u64)
}

fn min_interval_secs(host: &Object) -> u64 {
    if host.get(BaseUrl::SETTING).is_some_and(Value::is_string) {
        1
    } else {
        MIN_PROVIDER_INTERVAL_SECS
    }
}

fn check_interval(config: &Object, least: u64) -> Result<(), ValidationError> {
    let most = DAY.as_secs();
    match config.get(INTERVAL_SETTING).filter(|value| !value.is_null()).map(whole_number) {
        None => Ok(()),
        Some(Some(secs)) if (least..=most).contains(&secs) => Ok(()),
        _ => Err(ValidationError::new(format!(
            "{INTERVAL_SETTING} must be a whole number from {least} to {most}"
        ))),
    }
}

/// The trimmed text. Errors start with `name`.
pub fn check_line(name: &str, text: &str, max_chars: usize) -> Result<String, ValidationError> {
    let text = text.trim();
    if (1..=max_chars).contains(&text.chars().count()) && !text.contains(char::is_control) {
        return Ok(text.to_owned());
    }
    Err(ValidationError::new(format!("{name} must be one line of 1 to {max_chars} characters")))
}
