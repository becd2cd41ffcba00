//! Remembers which notifications this machine has delivered to another machine's broker.
//!
//! That broker does not let a sender list notifications, but does let it look up its own by id. So
//! the log holds only ids and terminals, and no text.
//!
//! Each entry is a small file, so that senders need no lock. Nothing is synced, and no failure is
//! reported: a lost entry only leaves a delivered notification off this machine's own list.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use agentnotify_model::location::TerminalLocation;
use agentnotify_model::text::sha256_hex;
use agentnotify_model::{Record, Scope, Submission, limits};
use agentnotify_platform::{DataDir, private};
use serde::{Deserialize, Serialize};

const FOLDER_NAME: &str = "sent";
const MAX_ENTRY_BYTES: u64 = 64 << 10;
/// The most entries of each kind that are kept. Waits and other notifications are counted apart, so
/// that a flood of updates cannot push out a wait.
const MAX_OF_A_KIND: usize = limits::LOOKED_UP_IDS / 2;

/// The log of delivered notifications, which is a folder beside the offline queue.
#[derive(Debug, Clone)]
pub struct SentLog {
    folder: PathBuf,
}

/// One notification that has been delivered.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SentEntry {
    /// The notification's id, or the id of the submission that made it.
    pub id: String,
    /// Whether it needs the user.
    pub is_wait: bool,
    /// The terminal that it was sent from.
    pub location: Option<TerminalLocation>,
}

impl SentLog {
    /// Returns the log of this data folder, without reading or creating anything.
    pub fn new(dir: &DataDir) -> Self {
        Self::beside(dir.queue_path())
    }

    /// Returns the log that belongs with the offline queue at this path.
    pub(crate) fn beside(queue: &Path) -> Self {
        Self { folder: queue.with_file_name(FOLDER_NAME) }
    }

    /// Adds an entry, and drops the oldest of its kind if there are too many.
    pub fn add(&self, entry: &SentEntry) {
        for folder in self.folder.parent().into_iter().chain([&*self.folder]) {
            let _ = private::create_dir(folder);
        }
        let mut options = private::open_options();
        if let Ok(mut file) = options.write(true).truncate(true).open(self.path_of(entry)) {
            let _ = file.write_all(serde_json::json!(entry).to_string().as_bytes());
        }
        for path in self.newest_first(entry.is_wait).into_iter().skip(MAX_OF_A_KIND) {
            let _ = fs::remove_file(path);
        }
    }

    /// Returns the entries, of which there are at most [`limits::LOOKED_UP_IDS`].
    pub fn read(&self) -> Vec<SentEntry> {
        let mut entries = Vec::new();
        for is_wait in [true, false] {
            for path in self.newest_first(is_wait).into_iter().take(MAX_OF_A_KIND) {
                if let Ok(Some(content)) = private::read(&path, MAX_ENTRY_BYTES) {
                    entries.extend(serde_json::from_slice::<SentEntry>(&content).ok());
                }
            }
        }
        entries
    }

    /// Removes the entry of a notification that has been closed.
    pub fn remove(&self, entry: &SentEntry) {
        let _ = fs::remove_file(self.path_of(entry));
    }

    fn path_of(&self, entry: &SentEntry) -> PathBuf {
        self.folder.join(&sha256_hex(&entry.id)[..32]).with_extension(extension(entry.is_wait))
    }

    fn newest_first(&self, is_wait: bool) -> Vec<PathBuf> {
        let Ok(files) = fs::read_dir(&self.folder) else { return Vec::new() };
        let mut paths: Vec<_> = files.flatten().map(|file| file.path()).collect();
        paths.retain(|path| path.extension().is_some_and(|found| found == extension(is_wait)));
        paths.sort_by_cached_key(|path| path.metadata().and_then(|file| file.modified()).ok());
        paths.reverse();
        paths
    }
}

impl SentEntry {
    /// Returns the entry for a record that opens a notification. A hook's record has none, since
    /// its session's file tells what is true now.
    pub fn for_record(record: &Record) -> Option<Self> {
        let Submission::Notify { draft, is_done: false } = &record.submission else { return None };
        if record.scope != Scope::Api {
            return None;
        }
        Some(Self {
            id: record.id.as_str().to_owned(),
            is_wait: draft.kind.as_ref().is_some_and(|kind| kind.needs_attention()),
            location: record.location.clone(),
        })
    }
}

fn extension(is_wait: bool) -> &'static str {
    if is_wait { "wait" } else { "update" }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flood_of_updates_stays_within_the_limit_and_pushes_out_no_wait() {
        let folder = tempfile::tempdir().unwrap();
        let log = SentLog::new(&DataDir::from_root(folder.path()));
        let entry = |id: String, is_wait| SentEntry { id, is_wait, location: None };
        let wait = entry("../wait".to_owned(), true);
        log.add(&wait);
        for number in 0..MAX_OF_A_KIND + 5 {
            log.add(&entry(number.to_string(), false));
        }
        assert_eq!(fs::read_dir(&log.folder).unwrap().count(), MAX_OF_A_KIND + 1);
        assert_eq!(log.read()[0], wait);
        log.remove(&wait);
        assert!(log.read().iter().all(|entry| !entry.is_wait));
    }
}
