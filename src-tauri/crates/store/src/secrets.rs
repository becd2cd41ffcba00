//! Queries for encrypted secrets, and for the record of their encryption key. The broker's vault
//! does the encrypting. A secret's *owner* is the channel, or the account at an event provider,
//! that it belongs to.

use agentnotify_model::secret::KeyRecord;
use rusqlite::params;

use crate::queries::{Db, Result};
use crate::rows;

impl Db<'_> {
    /// Returns the record of the key that the stored secrets are encrypted with, or `None` while
    /// there are no secrets.
    pub fn key_record(self) -> Result<Option<KeyRecord>> {
        Ok(self
            .query_documents("SELECT body FROM vault WHERE EXISTS (SELECT 1 FROM secrets)", [])?
            .pop())
    }

    /// Replaces the record of the key, of which there is only one.
    pub fn save_key_record(self, record: &KeyRecord) -> Result<()> {
        self.execute("REPLACE INTO vault VALUES (1, ?)", [rows::to_json(record)?]).map(drop)
    }

    /// Returns the name and the encrypted value of each of an owner's secrets.
    pub fn secrets(self, owner: &str) -> Result<Vec<(String, Vec<u8>)>> {
        let sql = "SELECT name, sealed FROM secrets WHERE owner = ?";
        let mut statement = self.0.prepare_cached(sql)?;
        let found = statement.query_map([owner], |row| Ok((row.get(0)?, row.get(1)?)))?;
        Ok(found.collect::<rusqlite::Result<_>>()?)
    }

    /// Replaces all of an owner's secrets with these names and encrypted values.
    pub fn replace_secrets(self, owner: &str, secrets: &[(String, Vec<u8>)]) -> Result<()> {
        self.execute("DELETE FROM secrets WHERE owner = ?", [owner])?;
        for (name, sealed) in secrets {
            self.execute("INSERT INTO secrets VALUES (?, ?, ?)", params![owner, name, sealed])?;
        }
        Ok(())
    }
}
