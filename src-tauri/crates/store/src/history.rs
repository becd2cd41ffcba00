//! Queries about the history, meaning all stored notifications, as a whole.

use std::collections::BTreeMap;

use agentnotify_model::Timestamp;
use agentnotify_model::api::HistoryNames;

use crate::queries::{Db, Result};
use crate::search::fold_case;

/// The most names of each kind that are listed.
const MAX_NAMES: u32 = 500;

impl Db<'_> {
    /// Counts the closed notifications that last changed before `cutoff`.
    pub fn count_closed_before(self, cutoff: Timestamp) -> Result<u64> {
        let sql = "SELECT count(*) FROM notifications WHERE status <> 'active' AND updated_at < ?";
        let mut statement = self.0.prepare_cached(sql)?;
        let count: i64 = statement.query_one([cutoff.as_micros()], |row| row.get(0))?;
        Ok(count.unsigned_abs())
    }

    /// Lists the projects (or folders) and the agents that notifications came from.
    pub fn history_names(self) -> Result<HistoryNames> {
        Ok(HistoryNames {
            places: self.recent_names("place_of(project, cwd)")?,
            agents: self.recent_names("agent")?,
        })
    }

    /// Returns the most recent values of an SQL expression, sorted. Of values that differ only in
    /// letter case, the newest is kept.
    fn recent_names(self, expression: &str) -> Result<Vec<String>> {
        let mut statement = self.0.prepare_cached(&format!(
            "SELECT {expression} AS name FROM notifications WHERE name IS NOT NULL
             GROUP BY name ORDER BY max(sequence) DESC LIMIT {MAX_NAMES}"
        ))?;
        let mut names = BTreeMap::new();
        for name in statement.query_map([], |row| row.get::<_, String>(0))? {
            let name = name?;
            names.entry(fold_case(&name)).or_insert(name);
        }
        Ok(names.into_values().collect())
    }
}
