use agentnotify_model::secret::KeyRecord;
use rusqlite::params;

use crate::queries::{Db, Result};
use crate::rows;

impl Db<'_> {
    /// That of the stored secrets' key. `None` while there are none.
    pub fn key_record(self) -> Result<Option<KeyRecord>> {
        Ok(self
            .query_documents("SELECT body FROM vault WHERE EXISTS (SELECT 1 FROM secrets)", [])?
            .pop())
    }

    pub fn save_key_record(self, record: &KeyRecord) -> Result<()> {
        self.execute("REPLACE INTO vault VALUES (1, ?)", [rows::to_json(record)?]).map(drop)
    }

    /// Each one's name and encrypted value.
    pub fn secrets(self, owner: &str) -> Result<Vec<(String, Vec<u8>)>> {
        let sql = "SELECT name, sealed FROM secrets WHERE owner = ?";
        let mut statement = self.0.prepare_cached(sql)?;
        let found = statement.query_map([owner], |row| Ok((row.get(0)?, row.get(1)?)))?;
        Ok(found.collect::<rusqlite::Result<_>>()?)
    }

    /// These take the place of all that the owner had.
    pub fn replace_secrets(self, owner: &str, secrets: &[(String, Vec<u8>)]) -> Result<()> {
        self.execute("DELETE FROM secrets WHERE owner = ?", [owner])?;
        secrets.iter().try_for_each(|(name, sealed)| {
            let values = params![owner, name, sealed];
            self.execute("INSERT INTO secrets VALUES (?, ?, ?)", values).map(drop)
        })
    }
}
