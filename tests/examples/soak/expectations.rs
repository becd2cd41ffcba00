//! Records what the product's replies have promised, for the audit to check.
//!
//! Every text that is sent is a *marker* that occurs only once, by which the audit finds it again.

use std::collections::{BTreeMap, HashMap};
use std::ops::RangeInclusive;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, MutexGuard};

use crate::world::AttemptError;

const MARKER_PREFIX: &str = "soak-text-";

/// The expectations of all agents, by marker.
#[derive(Default)]
pub struct Expectations {
    marker_count: AtomicU64,
    by_marker: Mutex<HashMap<String, Expectation>>,
    /// Each question's id, and the id of the response that won.
    pub answers: Mutex<Vec<(String, String)>>,
    counts: Mutex<BTreeMap<&'static str, u64>>,
}

/// What the audit should find for one marker.
#[derive(Debug, Clone)]
pub struct Expectation {
    /// How many notifications or inbox entries may have this text in the end.
    pub copies: RangeInclusive<usize>,
    /// A notification's status, or `acked` or `unacked`. `None` where any is right.
    pub state: Option<&'static str>,
    pub goes_to_webhook: bool,
}

impl Expectation {
    pub const ABSENT: Self = Self { copies: 0..=0, state: None, goes_to_webhook: false };
    pub const AT_MOST_ONCE: Self = Self { copies: 0..=1, ..Self::ABSENT };
    pub const ONCE: Self = Self { copies: 1..=1, ..Self::ABSENT };

    pub fn once(state: &'static str) -> Self {
        Self { state: Some(state), ..Self::ONCE }
    }

    /// Returns the expectation that follows from a single attempt's outcome.
    pub fn from_attempt<T>(attempt: &Result<T, AttemptError>, state: &'static str) -> Self {
        let expectation = match attempt {
            Ok(_) => Self::ONCE,
            Err(AttemptError::Refused) => Self::ABSENT,
            Err(AttemptError::Unanswered) => Self::AT_MOST_ONCE,
        };
        Self { state: Some(state), ..expectation }
    }
}

impl Expectations {
    pub fn new_marker(&self) -> String {
        format!("{MARKER_PREFIX}{}", self.marker_count.fetch_add(1, Ordering::Relaxed))
    }

    pub fn by_marker(&self) -> MutexGuard<'_, HashMap<String, Expectation>> {
        self.by_marker.lock().unwrap()
    }

    /// Records an expectation, in place of any earlier one for this marker.
    pub fn set(&self, marker: &str, expectation: Expectation) {
        self.by_marker().insert(marker.to_owned(), expectation);
    }

    pub fn count(&self, kind: &'static str) {
        *self.counts.lock().unwrap().entry(kind).or_default() += 1;
    }

    pub fn format_counts(&self) -> String {
        let counts = self.counts.lock().unwrap();
        Vec::from_iter(counts.iter().map(|(kind, count)| format!("{count} {kind}"))).join(", ")
    }
}

/// Returns the first marker in `text`, if it has one.
pub fn find_marker(text: &str) -> Option<&str> {
    text.split_whitespace().find(|word| word.starts_with(MARKER_PREFIX))
}
