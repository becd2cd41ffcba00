//! What the running parts say about their own health, for `agentnotify doctor`.

use agentnotify_model::api::{Check, Verdict};
use tokio::sync::watch;

use crate::Broker;

#[derive(Default)]
pub struct Checks(watch::Sender<Vec<Check>>);

impl Broker {
    /// Records a part's health, in place of what was recorded under the same name.
    pub fn report_check(&self, check: Check) {
        self.0.checks.0.send_if_modified(|checks| {
            if checks.contains(&check) {
                return false;
            }
            if check.verdict != Verdict::Ok {
                tracing::warn!("{}: {}", check.name, check.detail);
            }
            checks.retain(|earlier| earlier.name != check.name);
            checks.push(check);
            checks.sort_by(|a, b| a.name.cmp(&b.name));
            true
        });
    }

    pub fn checks(&self) -> Vec<Check> {
        self.0.checks.0.borrow().clone()
    }
}
