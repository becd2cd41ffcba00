//! The SQLite database: its schema, its queries and the one thread that writes to it.
//!
//! This crate holds no rules about notifications. A write is on the disk before its caller
//! hears of it.

mod agents;
mod channels;
mod decisions;
mod erasure;
mod following;
mod history;
mod inboxes;
mod links;
mod outbox;
mod permissions;
mod queries;
mod questions;
mod request_keys;
mod rows;
mod salvage;
mod schema;
mod search;
mod secrets;
mod writer;

use std::path::{Path, PathBuf};
use std::sync::Mutex;

use agentnotify_platform::{FileError, damage};
pub use queries::Db;
use rusqlite::{Connection, ErrorCode};
pub use salvage::SalvageReport;
use tokio::sync::Semaphore;
use writer::Writer;

/// The most reads that run at once, each on a connection of its own.
const MAX_READERS: usize = 4;

pub struct Store {
    path: PathBuf,
    salvage: Option<SalvageReport>,
    idle_readers: Mutex<Vec<Connection>>,
    read_permits: Semaphore,
    // Dropped last, so that closing it folds the write-ahead log into the file.
    writer: Writer,
}

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error(transparent)]
    File(#[from] FileError),
    #[error("the database failed: {0}")]
    Sqlite(rusqlite::Error),
    #[error("the database is damaged: {0}. Restart AgentNotify, which then keeps what can be read")]
    Damaged(String),
    #[error("could not open {}: {cause}", path.display())]
    Open { path: PathBuf, cause: rusqlite::Error },
    #[error(
        "{} was written by a newer AgentNotify (format {found}; this one knows {known}). \
         It was left as it is: upgrade AgentNotify", path.display()
    )]
    TooNew { path: PathBuf, found: usize, known: usize },
    #[error("the change was not saved: {0}")]
    NotSaved(String),
    #[error("the database is closed")]
    Closed,
}

impl From<rusqlite::Error> for StoreError {
    fn from(error: rusqlite::Error) -> Self {
        match error.sqlite_error_code() {
            Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) => {
                Self::Damaged(error.to_string())
            }
            _ => Self::Sqlite(error),
        }
    }
}

/// A caller's error, which may be one of the store's.
pub trait TransactionError: From<StoreError> + Send + 'static {
    fn as_store_error(&self) -> Option<&StoreError>;
}

impl TransactionError for StoreError {
    fn as_store_error(&self) -> Option<&StoreError> {
        Some(self)
    }
}

impl Store {
    /// Creates or migrates the database. A damaged one is set aside, and replaced.
    pub fn open(path: &Path) -> Result<Self, StoreError> {
        let opened = match schema::open_and_migrate(path) {
            Err(StoreError::Damaged(_)) => {
                salvage::replace_damaged(path).map(|(db, how)| (db, Some(how)))
            }
            opened => opened.map(|db| (db, None)),
        };
        let (connection, salvage) = opened.map_err(|error| match error {
            StoreError::Sqlite(cause) => StoreError::Open { path: path.to_owned(), cause },
            other => other,
        })?;
        Ok(Self {
            writer: Writer::start(connection)?,
            path: path.to_owned(),
            salvage,
            idle_readers: Mutex::default(),
            read_permits: Semaphore::new(MAX_READERS),
        })
    }

    /// What opening did with a damaged file, if it found one.
    pub fn salvage(&self) -> Option<&SalvageReport> {
        self.salvage.as_ref()
    }

    /// Runs `change` atomically, in a transaction that it may share with other callers.
    ///
    /// Once that is on the disk, `committed` turns its result into the reply. Those calls come in
    /// the order of the changes, also for a caller that has stopped waiting.
    pub async fn write<T, R, E>(
        &self,
        change: impl FnOnce(Db<'_>) -> Result<T, E> + Send + 'static,
        committed: impl FnOnce(T) -> R + Send + 'static,
    ) -> Result<R, E>
    where
        T: Send + 'static,
        R: Send + 'static,
        E: TransactionError,
    {
        self.writer
            .write(change, committed)
            .await
            .inspect_err(|error| self.flag_if_damaged(error.as_store_error()))
    }

    /// Runs `query` on one snapshot of the database, off the async threads.
    pub async fn read<T: Send + 'static>(
        &self,
        query: impl FnOnce(Db<'_>) -> Result<T, StoreError> + Send + 'static,
    ) -> Result<T, StoreError> {
        let _permit = self.read_permits.acquire().await.map_err(|_| StoreError::Closed)?;
        let idle = self.idle_readers().pop();
        let path = self.path.clone();
        let read = tokio::task::spawn_blocking(move || {
            let mut connection = idle.map_or_else(|| schema::open_pooled_reader(&path), Ok)?;
            let value = query(Db(&*connection.transaction()?))?;
            Ok::<_, StoreError>((value, connection))
        });
        let outcome = read.await.map_err(|_| StoreError::Closed)?;
        let (value, connection) = outcome.inspect_err(|error| self.flag_if_damaged(Some(error)))?;
        self.idle_readers().push(connection);
        Ok(value)
    }

    /// Finishes the writes under way and closes the file. Later calls fail.
    pub async fn close(&self) {
        self.read_permits.close();
        self.idle_readers().clear();
        self.writer.stop().await;
    }

    fn flag_if_damaged(&self, error: Option<&StoreError>) {
        if matches!(error, Some(StoreError::Damaged(_))) {
            damage::mark_suspect(&self.path);
        }
    }

    fn idle_readers(&self) -> std::sync::MutexGuard<'_, Vec<Connection>> {
        self.idle_readers.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
    }
}

#[cfg(test)]
mod tests;
