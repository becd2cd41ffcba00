//! Keeps how far each other machine's clock is from the broker's, to judge its reports' deadlines.
//!
//! A hook's report has a deadline, after which the broker ignores it. If the sender's clock is
//! fast, a stale report can still seem to be in time, and one report alone cannot show that. So the
//! broker also ignores a report whose times do not fit the known difference. A hook that is still
//! waiting then sends it again, with a deadline by the broker's clock. If that arrives in time, it
//! is known to be fresh, and the broker measures the difference from it.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use agentnotify_model::Timestamp;
use agentnotify_model::remote::RemoteId;

/// How far in the future a report may seem to have been sent, since travel times vary.
const TOLERANCE: Duration = Duration::from_millis(250);
/// The most machines that are remembered. Forgetting one costs it only one more request.
const MAX_SENDERS: usize = 1000;

/// The microseconds by which each sender's clock is ahead of the broker's, taken as 0 if unknown.
#[derive(Default)]
pub struct SenderClocks(Mutex<HashMap<RemoteId, i64>>);

impl SenderClocks {
    /// Converts the deadline of a report that arrives `now` to the broker's clock. Returns `None`
    /// if the report seems to come from the future.
    pub fn convert_deadline(
        &self,
        sender: &RemoteId,
        sent_at: Timestamp,
        deadline: Timestamp,
        now: Timestamp,
    ) -> Option<Timestamp> {
        let lead = self.lock().get(sender).copied().unwrap_or_default();
        let convert =
            |time: Timestamp| Timestamp::from_micros(time.as_micros().saturating_sub(lead));
        if convert(sent_at) > now + TOLERANCE { None } else { Some(convert(deadline)) }
    }

    /// Measures a sender's clock from a report that is known to be fresh.
    pub fn record(&self, sender: &RemoteId, sent_at: Timestamp, arrived_at: Timestamp) {
        let mut leads = self.lock();
        if leads.len() >= MAX_SENDERS {
            leads.clear();
        }
        leads.insert(sender.clone(), sent_at.as_micros().saturating_sub(arrived_at.as_micros()));
    }

    fn lock(&self) -> MutexGuard<'_, HashMap<RemoteId, i64>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
