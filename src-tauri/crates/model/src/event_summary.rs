//! Shortens an event's text to the one line that an inbox's entry shows.

use crate::text::{one_line, shorten};

/// The length to which an entry's summary is shortened.
pub const MAX_SUMMARY_CHARS: usize = 200;

/// Reduces a text to one line of at most [`MAX_SUMMARY_CHARS`] characters.
pub fn summarize(text: &str) -> String {
    shorten(&one_line(text), MAX_SUMMARY_CHARS).into_owned()
}
