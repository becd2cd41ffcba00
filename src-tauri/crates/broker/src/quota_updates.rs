//! Lets the quota worker show its alerts and announce new figures.
//!
//! The broker holds no quota state. The accounts belong to the worker's `QuotaTracker`.

use agentnotify_model::api::{Change, NotificationFilter};
use agentnotify_model::{Draft, Status};

use crate::sender::Sender;
use crate::{Broker, Result};

impl Broker {
    /// Replaces the active notification under each key with a new one made from its draft, in one
    /// transaction. A key names one usage limit of one account. A key without a draft only has its
    /// notification resolved.
    pub async fn replace_quota_alerts(&self, drafts: Vec<(String, Option<Draft>)>) -> Result<()> {
        self.transact(move |tx| {
            for (key, draft) in drafts {
                let filter = NotificationFilter {
                    key: Some(key),
                    status: Some(Status::Active),
                    limit: 1,
                    ..NotificationFilter::default()
                };
                // Overwriting the earlier alert would change its text without showing a new toast.
                for earlier in tx.db.notifications(&filter)? {
                    tx.set_status(earlier, Status::Resolved)?;
                }
                if let Some(draft) = draft {
                    tx.notify(draft, &Sender::default())?;
                }
            }
            Ok(())
        })
        .await
    }

    /// Announces on the change feed, the broker's stream of changes for its clients, that the quota
    /// figures have changed.
    pub fn publish_quota_change(&self) {
        self.0.feed.publish(vec![Change::Quota]);
    }
}
