//! Supplies the broker with the time, through a trait that tests can replace.

use agentnotify_model::Timestamp;
use jiff::tz::TimeZone;

use crate::Transaction;

/// The source of the broker's time.
pub trait Clock: Send + Sync {
    /// Returns the wall-clock time.
    fn now(&self) -> Timestamp;
    /// Returns the time zone in which quiet hours and schedules are read.
    fn zone(&self) -> TimeZone;
}

/// The operating system's clock and time zone.
pub struct SystemClock;

impl Clock for SystemClock {
    fn now(&self) -> Timestamp {
        agentnotify_platform::now()
    }

    fn zone(&self) -> TimeZone {
        TimeZone::system()
    }
}

impl Transaction<'_> {
    /// Returns whether the stored time `stored` is after `other`, allowing for a clock that has
    /// been set back. See [`Timestamp::is_later`].
    pub(crate) fn is_later(&self, stored: Timestamp, other: Timestamp) -> bool {
        stored.is_later(other, self.now)
    }
}
