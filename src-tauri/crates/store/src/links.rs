//! Queries for links, the stored connections to other machines.

use agentnotify_model::link::{LinkName, StoredLink};

use crate::queries::{Db, Result};
use crate::rows;

impl Db<'_> {
    /// Returns all links, sorted by name.
    pub fn links(self) -> Result<Vec<StoredLink>> {
        self.query_documents("SELECT body FROM links ORDER BY name", [])
    }

    /// Returns the link with this name, in any letter case.
    pub fn link(self, name: &LinkName) -> Result<Option<StoredLink>> {
        Ok(self.query_documents("SELECT body FROM links WHERE name = ?", [name.as_str()])?.pop())
    }

    /// Inserts a link, or replaces the one with its name.
    pub fn save_link(self, stored: &StoredLink) -> Result<()> {
        let values = [stored.link.name.as_str(), &rows::to_json(stored)?];
        self.execute("REPLACE INTO links VALUES (?, ?)", values).map(drop)
    }

    /// Deletes the link with this name, if it exists.
    pub fn delete_link(self, name: &LinkName) -> Result<()> {
        self.execute("DELETE FROM links WHERE name = ?", [name.as_str()]).map(drop)
    }
}
