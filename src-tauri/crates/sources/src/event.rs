//! Provides the helpers that turn the JSON of an event provider, such as GitHub, into events.
//!
//! A *stream* is one feed of events at a provider. A *job* is a stream to poll, together with its
//! *checkpoint*, the stored record of how far the last poll read.

use agentnotify_model::Timestamp;
use agentnotify_model::follow::{Object, PollJob};
use agentnotify_model::text::{one_line, shorten};
use serde::de::DeserializeOwned;
use serde_json::Value;

const MAX_SUMMARY_CHARS: usize = 200;

/// Lenient accessors for JSON, since providers leave members out or make them null.
pub trait JsonExt {
    /// Returns the string, or an empty string for any other value.
    fn text(&self) -> &str;
    /// Returns the array's items, or no items for any other value.
    fn items(&self) -> &[Value];
    /// Returns the time in an RFC 3339 string, or `None` for any other value.
    fn time(&self) -> Option<Timestamp>;
    /// Returns the object, or an empty object for any other value.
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

/// Returns an event's summary as one short line: `headline: detail`, or only the headline if the
/// detail is blank.
pub fn format_summary(headline: &str, detail: &str) -> String {
    let colon = if detail.trim().is_empty() { "" } else { ": " };
    shorten(&one_line(&format!("{headline}{colon}{detail}")), MAX_SUMMARY_CHARS).into_owned()
}

/// Returns a job's checkpoint, or the default if it is missing or unreadable. Starting over is
/// safe, since the broker drops repeated events.
pub fn parse_checkpoint<T: DeserializeOwned + Default>(job: &PollJob) -> T {
    T::deserialize(&job.checkpoint).unwrap_or_default()
}

/// Returns the time from which a stream's events are wanted: that of its oldest subscription, or
/// else the `stored` baseline of an earlier poll, or else now.
pub fn baseline_time(job: &PollJob, stored: Option<Timestamp>, now: Timestamp) -> Timestamp {
    truncate_to_second(job.followed_since.or(stored).unwrap_or(now))
}

/// Drops the fraction of a second, as providers do. Otherwise an event that came just after `time`
/// could seem to be before it.
pub fn truncate_to_second(time: Timestamp) -> Timestamp {
    Timestamp::from_micros(time.as_micros() / 1_000_000 * 1_000_000)
}
