//! Stores the decisions that an edit of `config.json` alone must not undo: how long the user has
//! agreed to keep history, and which tokens they have revoked.

use agentnotify_model::config::Token;
use agentnotify_model::text::sha256_hex;
use serde::{Deserialize, Serialize};

use crate::config_file::MAX_BYTES;
use crate::{DataDir, FileError, private};

const MAX_REVOKED_TOKENS: usize = 1000;

/// The safeguards of one data folder. Only the holder of the broker's lock changes them.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Safeguards {
    /// The value of `historyRetentionDays` that the user last agreed to. `None` until a broker has
    /// run.
    pub agreed_retention_days: Option<u64>,
    /// The SHA-256 digests of the revoked tokens, oldest first.
    revoked_tokens: Vec<String>,
}

impl Safeguards {
    /// Reads the folder's safeguards. A file that is missing or damaged holds none.
    pub fn load(dir: &DataDir) -> Self {
        let content = private::read(&dir.safeguards_path(), MAX_BYTES).ok().flatten();
        serde_json::from_slice(&content.unwrap_or_default()).unwrap_or_default()
    }

    /// Notes that history may be deleted after so many days, or with 0 never.
    pub fn agree_to_retention(dir: &DataDir, days: u64) -> Result<(), FileError> {
        Self::update(dir, |safeguards| safeguards.agreed_retention_days = Some(days))
    }

    /// Records that a token must never be accepted again.
    pub fn revoke_token(dir: &DataDir, token: &Token) -> Result<(), FileError> {
        Self::update(dir, |Self { revoked_tokens, .. }| {
            revoked_tokens.push(sha256_hex(token.expose()));
            revoked_tokens.drain(..revoked_tokens.len().saturating_sub(MAX_REVOKED_TOKENS));
        })
    }

    /// Returns whether a token has been revoked.
    pub fn is_revoked(&self, token: &Token) -> bool {
        self.revoked_tokens.contains(&sha256_hex(token.expose()))
    }

    fn update(dir: &DataDir, change: impl FnOnce(&mut Self)) -> Result<(), FileError> {
        let before = Self::load(dir);
        let mut after = before.clone();
        change(&mut after);
        if after == before {
            return Ok(());
        }
        private::replace(&dir.safeguards_path(), serde_json::json!(after).to_string().as_bytes())
    }
}
