//! When an agent's CLI is next asked. No provider publishes a limit, and Claude's is shared with
//! the person's own `/usage`, so this errs on the side of asking little.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::{Backoff, DAY, HOUR, MINUTE, Timestamp};

const SLOW_POLL_INTERVAL: Duration = MINUTE.saturating_mul(30);
const RETRY_BACKOFF: Backoff = Backoff { initial_delay: MINUTE.saturating_mul(5), max_delay: HOUR };
/// A provider takes a moment to begin the next window.
const POST_RESET_DELAY: Duration = Duration::from_secs(30);

/// What decides how often to ask, apart from the account.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct PollPolicy {
    /// While the account's agents are at work.
    pub active_interval: Duration,
    pub is_low_power: bool,
    /// The person asked for fresh figures.
    pub is_forced: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct PollSchedule {
    pub asked_at: Option<Timestamp>,
    /// When one of the account's agents last reported.
    pub active_at: Option<Timestamp>,
    /// When a status line or a log last brought a reading, which costs nothing.
    pub overheard_at: Option<Timestamp>,
    not_before: Option<Timestamp>,
    failures: u32,
}

impl PollPolicy {
    fn idle_interval(self) -> Duration {
        self.active_interval * 3
    }

    fn is_recent(self, time: Option<Timestamp>, now: Timestamp) -> bool {
        time.is_some_and(|time| now.since(time) < self.idle_interval())
    }
}

impl PollSchedule {
    pub fn base_interval(&self, cadence: PollPolicy, now: Timestamp) -> Duration {
        if cadence.is_recent(self.active_at, now) {
            cadence.active_interval
        } else {
            cadence.idle_interval()
        }
    }

    pub fn next_poll_at(
        &self,
        cadence: PollPolicy,
        resets: impl Iterator<Item = Timestamp>,
        now: Timestamp,
    ) -> Timestamp {
        // A time that has not come yet is from before the clock was set back.
        let Some(asked) = self.asked_at.filter(|time| *time <= now) else { return now };
        let interval = if cadence.is_forced {
            MINUTE
        } else if cadence.is_low_power || cadence.is_recent(self.overheard_at, now) {
            self.base_interval(cadence, now).max(SLOW_POLL_INTERVAL)
        } else {
            self.base_interval(cadence, now)
        };
        let after_resets =
            resets.map(|reset| reset + POST_RESET_DELAY).filter(|time| *time > asked);
        let due = after_resets.fold(asked + interval, Timestamp::min);
        self.not_before.map_or(due, |earliest| due.max(earliest))
    }

    pub fn reset_backoff(&mut self) {
        (self.failures, self.not_before) = (0, None);
    }

    /// `retry_after` can only lengthen the wait: Claude's endpoint refuses with a zero.
    pub fn back_off(&mut self, retry_after: Option<Duration>, now: Timestamp) {
        self.failures = self.failures.saturating_add(1);
        let doubled = RETRY_BACKOFF.delay(self.failures);
        self.not_before = Some(now + doubled.max(retry_after.unwrap_or_default().min(DAY)));
    }
}
