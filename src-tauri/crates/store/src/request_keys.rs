//! Queries for the idempotency keys of the requests that create something other than a
//! notification, such as a timer. A request that repeats a key gets the first request's result.
//! Keys are separate for each `remote` sender, where `None` is this machine.

use agentnotify_model::remote::RemoteId;
use agentnotify_model::{SubmissionId, Timestamp};
use rusqlite::params;

use crate::queries::{Db, Result};
use crate::rows::remote_text;

impl Db<'_> {
    /// Returns the digest of the request that first bore this key, and the id of what it made.
    pub fn request_key(
        self,
        remote: Option<&RemoteId>,
        key: &SubmissionId,
    ) -> Result<Option<(String, String)>> {
        let sql = "SELECT json_array(request_digest, made_id) FROM request_keys
                   WHERE remote = ? AND key = ?";
        Ok(self.query_documents(sql, params![remote_text(remote), key.as_str()])?.pop())
    }

    /// Records what the request with this key made.
    pub fn save_request_key(
        self,
        remote: Option<&RemoteId>,
        key: &SubmissionId,
        request_digest: &str,
        made_id: &str,
        at: Timestamp,
    ) -> Result<()> {
        let values =
            params![remote_text(remote), key.as_str(), request_digest, made_id, at.as_micros()];
        self.execute("INSERT INTO request_keys VALUES (?, ?, ?, ?, ?)", values).map(drop)
    }

    /// Forgets up to `limit` keys that arrived before `cutoff`.
    pub fn prune_request_keys(self, cutoff: Timestamp, limit: u32) -> Result<usize> {
        self.execute(
            "DELETE FROM request_keys WHERE rowid IN (
                SELECT rowid FROM request_keys WHERE received_at < ? LIMIT ?)",
            params![cutoff.as_micros(), limit],
        )
    }
}
