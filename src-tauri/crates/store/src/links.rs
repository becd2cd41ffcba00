use agentnotify_model::link::{LinkName, StoredLink};

use crate::queries::{Db, Result};
use crate::rows;

impl Db<'_> {
    /// By name.
    pub fn links(self) -> Result<Vec<StoredLink>> {
        self.query_documents("SELECT body FROM links ORDER BY name", [])
    }

    /// In any letter case.
    pub fn link(self, name: &LinkName) -> Result<Option<StoredLink>> {
        Ok(self.query_documents("SELECT body FROM links WHERE name = ?", [name.as_str()])?.pop())
    }

    pub fn save_link(self, stored: &StoredLink) -> Result<()> {
        let values = [stored.link.name.as_str(), &rows::to_json(stored)?];
        self.execute("REPLACE INTO links VALUES (?, ?)", values).map(drop)
    }

    pub fn delete_link(self, name: &LinkName) -> Result<()> {
        self.execute("DELETE FROM links WHERE name = ?", [name.as_str()]).map(drop)
    }
}
