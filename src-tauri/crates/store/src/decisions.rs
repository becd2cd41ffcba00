//! Queries for decisions: the record of where a notification was shown or skipped, which
//! `agentnotify why` prints.

use agentnotify_model::NotificationId;
use agentnotify_model::decision::Decision;

use crate::queries::{Db, Result};
use crate::rows;

impl Db<'_> {
    /// Returns the decisions about a notification, or none if it is unknown.
    pub fn decisions(self, id: NotificationId) -> Result<Vec<Decision>> {
        let sql = "SELECT body FROM decisions JOIN notifications USING (sequence) WHERE id = ?";
        Ok(self.query_documents(sql, [id.to_string()])?.pop().unwrap_or_default())
    }

    /// Replaces the decisions about a notification. Does nothing if the notification is gone.
    pub fn save_decisions(self, id: NotificationId, decisions: &[Decision]) -> Result<()> {
        let sql = "REPLACE INTO decisions SELECT sequence, ?2 FROM notifications WHERE id = ?1";
        self.execute(sql, [id.to_string(), rows::to_json(&decisions)?]).map(drop)
    }
}
