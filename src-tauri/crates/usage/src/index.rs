//! Keeps the index of token usage: a database of its own, which outlives the logs it was read from.
//!
//! The index has a row for each response of a model, and sums by quarter of an hour and *context*
//! (the account, session, project, model and price options). Reports read only the sums.

mod report;
mod salvage;
mod scan;
#[cfg(test)]
mod tests;
mod write;

use std::path::{Path, PathBuf};
use std::time::Duration;

use agentnotify_platform::{FileError, damage};
use agentnotify_sqlite::{create_if_missing, first_integrity_error, has_partial_last_page};
use rusqlite::{Connection, ErrorCode, Row, TransactionBehavior};
pub use scan::{FullSpeedGuard, ScanControl};

use crate::token_counts::TokenCounts;

/// The statements that lead from each format to the next. Statements that have been released never
/// change.
const MIGRATIONS: [&str; 2] =
    [include_str!("index/schema.sql"), include_str!("index/format-2.sql")];
const SCHEMA_VERSION: u32 = MIGRATIONS.len() as u32;
/// The period of one sum. Every time zone's day begins on a quarter of an hour.
const QUARTER_HOUR_SECONDS: i64 = 15 * 60;
/// How long to wait for the database's lock. When the tray app takes over from the daemon, the old
/// broker may still be ending its scan.
const BUSY_TIMEOUT: Duration = Duration::from_secs(30);

/// An open index of token usage. Its methods block.
pub struct UsageIndex {
    db: Connection,
    /// How many logs the last scan could not read.
    unreadable_logs: u64,
}

/// Why the index could not be opened, scanned or read.
#[derive(Debug, thiserror::Error)]
pub enum IndexError {
    /// A later version of AgentNotify wrote the index.
    #[error(
        "{} has format {found}, and this version knows only {SCHEMA_VERSION}; update AgentNotify",
        path.display()
    )]
    TooNew {
        /// The index's file.
        path: PathBuf,
        /// The format that the file has.
        found: u32,
    },
    /// SQLite reported an error.
    #[error("the index of usage failed: {0}")]
    Database(#[from] rusqlite::Error),
    /// The file is shorter than its content requires.
    #[error("the index of usage was cut short")]
    Truncated,
    /// The file could not be created or moved.
    #[error(transparent)]
    File(#[from] FileError),
    /// The scan was interrupted by [`ScanControl::stop`].
    #[error("AgentNotify is stopping")]
    Stopped,
}

impl IndexError {
    /// Returns whether the file is damaged, so that it should be set aside and salvaged.
    pub fn is_corruption(&self) -> bool {
        let Self::Database(error) = self else { return matches!(self, Self::Truncated) };
        matches!(
            error.sqlite_error_code(),
            Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase)
        )
    }
}

type Result<T> = std::result::Result<T, IndexError>;

impl UsageIndex {
    /// Opens the index, and creates it or upgrades its format if need be.
    pub fn open(path: &Path) -> Result<Self> {
        create_if_missing(path)?;
        if damage::is_truncated(path) {
            return Err(IndexError::Truncated);
        }
        let mut db = Connection::open(path)?;
        db.busy_timeout(BUSY_TIMEOUT)?;
        // A partial last page only suggests truncation, so SQLite's integrity check decides.
        if has_partial_last_page(&db, path)? && first_integrity_error(&db)?.is_some() {
            return Err(IndexError::Truncated);
        }
        if read_schema_version(&db, path)? < SCHEMA_VERSION {
            let transaction = db.transaction_with_behavior(TransactionBehavior::Immediate)?;
            // Read again, since the broker that this one replaces may have migrated meanwhile.
            for statements in &MIGRATIONS[read_schema_version(&transaction, path)? as usize..] {
                transaction.execute_batch(statements)?;
            }
            transaction.pragma_update(None, "user_version", SCHEMA_VERSION)?;
            transaction.commit()?;
        }
        Ok(Self { db, unreadable_logs: 0 })
    }
}

/// Returns the database's format, unless that is newer than this version's.
fn read_schema_version(db: &Connection, path: &Path) -> Result<u32> {
    match db.pragma_query_value(None, "user_version", |row| row.get(0))? {
        found if found > SCHEMA_VERSION => Err(IndexError::TooNew { path: path.to_owned(), found }),
        found => Ok(found),
    }
}

/// Reads the five token counts that start at column `first`.
fn tokens_from_row(row: &Row<'_>, first: usize) -> rusqlite::Result<TokenCounts> {
    let mut counts = [0; 5];
    for (column, count) in (first..).zip(&mut counts) {
        *count = row.get::<_, i64>(column)?.unsigned_abs();
    }
    Ok(counts.into())
}
