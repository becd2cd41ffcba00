//! Keeps how far each other machine's clock is from the broker's, to judge its reports' deadlines.
//!
//! By a fast clock, the deadline of a report that has lain in a buffer can still be in the future.
//! One report cannot show whether it is late or its clock is wrong. So a report that does not fit
//! the known difference is ignored, and a hook that is still waiting sends it again, with a
//! deadline by the broker's clock. That report is known to be fresh, and so gives the difference.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use agentnotify_model::Timestamp;
use agentnotify_model::remote::RemoteId;

/// How far in the future a report may seem to have been sent, since travel times vary.
const TOLERANCE: Duration = Duration::from_millis(250);
/// The most machines that are remembered. Forgetting one costs it only one more request.
const MAX_SENDERS: usize = 1000;

/// For each sender, by how many microseconds its clock is ahead. An unknown one counts as right.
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

    /// Records the times of a report that is known to be fresh.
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
