//! Making events of a provider's JSON.

use agentnotify_model::Timestamp;
use agentnotify_model::follow::{Object, PollJob};
use agentnotify_model::text::{one_line, shorten};
use serde::de::DeserializeOwned;
use serde_json::Value;

const MAX_SUMMARY_CHARS: usize = 200;

/// Lenient reading, since providers leave members out and make them null.
pub trait JsonExt {
    fn text(&self) -> &str;
    fn items(&self) -> &[Value];
    fn time(&self) -> Option<Timestamp>;
    fn into_object(self) -> Object;
}

impl JsonExt for Value {
    fn text(&self) -> &str {
        self.as_str().unwrap_or_default()
    }

    fn items(&self) -> &[Value] {
        self.as_array().map_or(&[], Vec::as_slice)
    }

    fn time(&self) -> Option<Timestamp> {
        self.as_str()?.parse().ok()
    }

    fn into_object(self) -> Object {
        if let Self::Object(members) = self { members } else { Object::new() }
    }
}

pub fn format_summary(headline: &str, detail: &str) -> String {
    let colon = if detail.trim().is_empty() { "" } else { ": " };
    shorten(&one_line(&format!("{headline}{colon}{detail}")), MAX_SUMMARY_CHARS).into_owned()
}

/// One that cannot be read counts as none. The core drops what is then repeated.
pub fn parse_checkpoint<T: DeserializeOwned + Default>(duty: &PollJob) -> T {
    T::deserialize(&duty.checkpoint).unwrap_or_default()
}

/// From when a stream's events are wanted: since it has been followed, or else was first polled.
pub fn baseline_time(duty: &PollJob, stored: Option<Timestamp>, now: Timestamp) -> Timestamp {
    truncate_to_second(duty.followed_since.or(stored).unwrap_or(now))
}

/// Providers cut off the fraction, so what came just after a moment can seem to be before it.
pub fn truncate_to_second(time: Timestamp) -> Timestamp {
    Timestamp::from_micros(time.as_micros() / 1_000_000 * 1_000_000)
}
