//! Fills a new index from a damaged one, which may hold usage whose logs are gone. The index is the
//! database of token usage.

use std::path::Path;

use agentnotify_sqlite::{copy_readable_rows, open_damaged};

use super::{QUARTER_HOUR_SECONDS, Result, SCHEMA_VERSION, UsageIndex};

impl UsageIndex {
    /// Copies the responses that can still be read into this new index, and returns whether none
    /// was lost. The checkpoints, which say how far each log was read, are not copied, so the next
    /// scan rereads the logs and finds lost responses.
    pub fn salvage_from(&mut self, damaged: &Path) -> Result<bool> {
        // Every format so far has the same columns in these two tables.
        let Some((old, 1..=SCHEMA_VERSION)) = open_damaged(damaged) else { return Ok(false) };
        let has_all_contexts = copy_readable_rows(&old, &mut self.db, "contexts");
        let has_all_requests = copy_readable_rows(&old, &mut self.db, "requests");
        let transaction = self.db.transaction()?;
        transaction.execute_batch(&format!(
            "DELETE FROM requests WHERE context NOT IN (SELECT id FROM contexts);
             INSERT INTO sums
             SELECT context, at / {QUARTER_HOUR_SECONDS}, sum(input), sum(output), sum(cache_read),
                    sum(cache_write), sum(cache_write_1h)
             FROM requests GROUP BY 1, 2"
        ))?;
        transaction.commit()?;
        Ok(has_all_contexts && has_all_requests)
    }
}
