//! Collects what the running parts report about their own health, for `agentnotify doctor`.

use agentnotify_model::api::{Check, Verdict};
use tokio::sync::watch;

/// The latest health check of each running part. Checks are kept in memory only.
#[derive(Default)]
pub struct Checks(watch::Sender<Vec<Check>>);

impl Checks {
    /// Records a part's health, replacing any earlier check with the same name. A warning or a
    /// failure is also logged, unless it repeats the earlier check.
    pub fn report(&self, check: Check) {
        self.0.send_if_modified(|checks| {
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

    /// Returns the latest check of every part, sorted by name.
    pub fn all(&self) -> Vec<Check> {
        self.0.borrow().clone()
    }
}
