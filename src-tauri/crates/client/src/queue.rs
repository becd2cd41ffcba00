//! The offline queue, a file that keeps submissions until a broker can be reached.
//!
//! A submission is a request to notify or to resolve, and a record is its form in the file. To
//! replay or drain the queue is to deliver its records.

use std::collections::HashSet;
use std::fs;
use std::io::{Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use agentnotify_model::Record;
use agentnotify_model::api::ReplayReport;
use agentnotify_model::masking::mask;
use agentnotify_model::text::without_bom;
use agentnotify_platform::{DataDir, FileContext, FileError, Lock, private};
use serde_json::Value;

use crate::{Client, ClientError, Request, SentEntry, SentLog};

/// The offline queue: one JSON record a line, in the order in which they were sent.
///
/// The lock is never held during a call to a broker, so a sender never waits for a replay. Two
/// replays may overlap, because the broker recognises each record by its id and accepts it once.
#[derive(Debug, Clone)]
pub struct Queue {
    path: PathBuf,
}

/// The reason why a record could not be queued.
#[derive(Debug, thiserror::Error)]
pub enum QueueError {
    /// The queue's file could not be locked or written.
    #[error(transparent)]
    File(#[from] FileError),
    /// The queue at this path has reached [`Queue::MAX_BYTES`].
    #[error("the offline queue {} is full ({} MiB)", .0.display(), Queue::MAX_BYTES >> 20)]
    Full(PathBuf),
}

/// The contents of the queue at one moment.
#[derive(Debug, Default)]
pub struct Backlog {
    /// The valid records, oldest first.
    pub records: Vec<Record>,
    /// Each record's line, by the same index.
    lines: Vec<Vec<u8>>,
    invalid_lines: Vec<Vec<u8>>,
}

/// The change that [`Queue::edit`] makes to one record.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum RecordEdit {
    /// Leave the record unchanged.
    Keep,
    /// Set the record's status to pending.
    MarkPending,
    /// Set the record's status to done.
    MarkDone,
    /// Delete the record.
    Remove,
}

/// The outcome of [`Queue::drain`].
#[derive(Debug, Default, PartialEq, Eq)]
pub struct DrainReport {
    /// How many records the broker accepted.
    pub delivered: u64,
    /// How many lines can never be delivered, and were moved to [`Queue::rejects_path`].
    pub rejected: u64,
}

impl Backlog {
    /// Returns the end of the batch that begins at `start`. A batch fits in one request, and has at
    /// least one record.
    fn batch_end(&self, start: usize) -> usize {
        let mut bytes = 0;
        let mut count = 0;
        for line in self.lines[start..].iter().take(Queue::MAX_BATCH_RECORDS) {
            bytes += line.len();
            if bytes > Queue::MAX_BATCH_BYTES / 4 {
                break;
            }
            count += 1;
        }
        start + count.max(1)
    }

    /// Returns how many lines could not be parsed as records.
    pub fn invalid_line_count(&self) -> usize {
        self.invalid_lines.len()
    }
}

impl Queue {
    /// The size at which the queue is full. It holds about 14,000 typical notifications.
    pub const MAX_BYTES: u64 = 8 << 20;

    /// The largest request that a replay sends.
    pub const MAX_BATCH_BYTES: usize = 4 << 20;
    /// The most records that a replay sends in one request.
    pub const MAX_BATCH_RECORDS: usize = 500;

    /// Returns the queue of a data folder. Its file need not exist.
    pub fn new(dir: &DataDir) -> Self {
        Self { path: dir.queue_path().to_owned() }
    }

    /// Returns the path of the queue's file.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Returns the path of the file that keeps the lines which could not be delivered.
    pub fn rejects_path(&self) -> PathBuf {
        self.path.with_extension("rejected.jsonl")
    }

    /// Returns whether nothing is queued. It costs one `stat`, so every send can check.
    pub fn is_empty(&self) -> bool {
        self.size() == 0
    }

    /// Returns the file's size in bytes, or 0 if it does not exist.
    pub fn size(&self) -> u64 {
        fs::metadata(&self.path).map_or(0, |file| file.len())
    }

    /// Appends a record, with its secrets masked. When this returns, the record is on disk.
    pub fn append(&self, record: &Record) -> Result<(), QueueError> {
        let line = record.clone().masked().to_json().to_string();
        let _lock = self.lock()?;
        if self.size() + line.len() as u64 >= Self::MAX_BYTES {
            return Err(QueueError::Full(self.path.clone()));
        }
        Ok(append_line(&self.path, line.as_bytes())?)
    }

    /// Reads the whole queue, and leaves it unchanged.
    pub fn read(&self) -> Result<Backlog, FileError> {
        let mut backlog = Backlog::default();
        if self.is_empty() {
            return Ok(backlog);
        }
        let content = {
            let _lock = self.lock()?;
            self.read_bytes()?
        };
        for line in lines(&content) {
            match parse_line(line) {
                Some((record, _)) => {
                    backlog.records.push(record);
                    backlog.lines.push(line.to_owned());
                }
                None => backlog.invalid_lines.push(line.to_owned()),
            }
        }
        Ok(backlog)
    }

    /// Passes the records to `deliver` in order, a batch at a time, and removes those that the
    /// broker has accepted or refused. After a failure the rest stay queued.
    pub fn drain<E: From<FileError>>(
        &self,
        deliver: &mut dyn FnMut(&[Record]) -> Result<ReplayReport, E>,
    ) -> Result<DrainReport, E> {
        if self.is_empty() {
            return Ok(DrainReport::default());
        }
        let backlog = self.read()?;
        // How many records, from the start, the broker has accepted or refused.
        let mut processed = 0;
        let mut delivered = 0;
        let mut refused = Vec::new();
        let mut outcome = Ok(());
        while processed < backlog.records.len() && outcome.is_ok() {
            let end = backlog.batch_end(processed);
            match deliver(&backlog.records[processed..end]) {
                Ok(report) => {
                    delivered += report.delivered;
                    refused.extend(report.refused.iter().map(|index| processed + index));
                    processed = end;
                }
                Err(error) => outcome = Err(error),
            }
        }
        self.remove_processed(&backlog, processed, &refused)?;
        outcome.map(|()| DrainReport {
            delivered,
            rejected: (refused.len() + backlog.invalid_line_count()) as u64,
        })
    }

    /// Like [`Self::drain`], but sends each batch through a client.
    pub fn drain_to<E: From<FileError> + From<ClientError>>(
        &self,
        client: &Client,
    ) -> Result<DrainReport, E> {
        // The client's timeout may be a hook's, which is too short for a whole batch.
        let client = client.with_timeout(Client::DEFAULT_TIMEOUT);
        self.drain(&mut |records| {
            let lines: Vec<_> = records.iter().map(Record::to_json).collect();
            // `now` lets the broker measure how far this machine's clock lags its own.
            let request =
                Request::post("/v1/replay").query("now", Some(agentnotify_platform::now()));
            let report = client.fetch(&request.json(&lines))?;
            if client.answers_lookups() {
                let log = SentLog::beside(&self.path);
                for entry in records.iter().filter_map(SentEntry::for_record) {
                    log.add(&entry);
                }
            }
            Ok(report)
        })
    }

    /// Rewrites the file, changing each record as `choose_edit` says. Invalid lines and unknown
    /// fields are kept.
    pub fn edit(
        &self,
        choose_edit: &mut dyn FnMut(&Record) -> RecordEdit,
    ) -> Result<(), FileError> {
        let _lock = self.lock()?;
        let mut kept = Vec::new();
        for line in lines(&self.read_bytes()?) {
            match parse_line(line) {
                Some((record, json)) => match choose_edit(&record) {
                    RecordEdit::Keep => kept.extend(line),
                    RecordEdit::MarkPending => kept.extend(line_with_status(json, "pending")),
                    RecordEdit::MarkDone => kept.extend(line_with_status(json, "done")),
                    // `continue` also skips the newline below.
                    RecordEdit::Remove => continue,
                },
                None => kept.extend(line),
            }
            kept.push(b'\n');
        }
        private::replace(&self.path, &kept)
    }

    /// Removes the backlog's first `processed` records and its invalid lines, and keeps whatever
    /// was appended since. The invalid lines, and the records at `refused`, go to the rejects.
    fn remove_processed(
        &self,
        backlog: &Backlog,
        processed: usize,
        refused: &[usize],
    ) -> Result<(), FileError> {
        let refused = refused.iter().filter_map(|index| backlog.lines.get(*index));
        let rejected: HashSet<&[u8]> =
            refused.chain(&backlog.invalid_lines).map(Vec::as_slice).collect();
        let delivered: HashSet<&[u8]> =
            backlog.lines.iter().take(processed).map(Vec::as_slice).collect();

        let _lock = self.lock()?;
        // Other processes may have changed the file since it was read, so lines are matched by
        // their content and not by their position.
        let content = self.read_bytes()?;
        let (rejects, mut rest): (Vec<_>, Vec<_>) =
            lines(&content).partition(|line| rejected.contains(line));
        rest.retain(|line| !delivered.contains(line));
        if !rejects.is_empty() {
            self.append_rejects(&rejects.join(&b'\n'))?;
        }
        let rest: Vec<u8> =
            rest.iter().flat_map(|line| line.iter().chain(b"\n")).copied().collect();
        private::replace(&self.path, &rest)
    }

    fn append_rejects(&self, lines: &[u8]) -> Result<(), FileError> {
        let path = self.rejects_path();
        // The file of rejects starts afresh once it is too large.
        if fs::metadata(&path).is_ok_and(|file| file.len() > Self::MAX_BYTES) {
            fs::remove_file(&path).file_context("remove", &path)?;
        }
        append_line(&path, mask(&String::from_utf8_lossy(lines)).as_bytes())
    }

    fn read_bytes(&self) -> Result<Vec<u8>, FileError> {
        // The limit is generous, because a user may have joined several queues into one.
        Ok(private::read(&self.path, Self::MAX_BYTES * 8)?.unwrap_or_default())
    }

    /// Locks the queue. The lock is a separate file, because a rewrite replaces the queue's file.
    fn lock(&self) -> Result<Lock, FileError> {
        if let Some(folder) = self.path.parent() {
            private::create_dir(folder)?;
        }
        Lock::acquire(&self.path.with_extension("lock"))
    }
}

fn lines(content: &[u8]) -> impl Iterator<Item = &[u8]> {
    content
        .split(|byte| *byte == b'\n')
        .map(|line| without_bom(line).trim_ascii())
        .filter(|line| !line.is_empty())
}

/// Returns a line's record and its whole JSON, or `None` if the line is not a valid record.
fn parse_line(line: &[u8]) -> Option<(Record, Value)> {
    let json = serde_json::from_slice(line).ok()?;
    Some((Record::from_json(&json).ok()?, json))
}

/// Returns a record's line with this status, and without a status key in any other letter case.
fn line_with_status(mut json: Value, status: &str) -> Vec<u8> {
    if let Some(fields) = json.as_object_mut() {
        fields.retain(|name, _| name == "status" || !name.eq_ignore_ascii_case("status"));
        fields.insert("status".to_owned(), status.into());
    }
    json.to_string().into_bytes()
}

/// Appends a line to a file, and syncs it to disk.
fn append_line(path: &Path, line: &[u8]) -> Result<(), FileError> {
    let append = || {
        let mut file = private::open_options().read(true).append(true).open(path)?;
        let mut last = [b'\n'];
        let is_new = file.metadata()?.len() == 0;
        if !is_new {
            file.seek(SeekFrom::End(-1))?;
            file.read_exact(&mut last)?;
        }
        // If a crash left the last line unfinished, end it so that this line stays intact.
        let start: &[u8] = if last == [b'\n'] { b"" } else { b"\n" };
        file.write_all(&[start, line, b"\n"].concat())?;
        file.sync_data()?;
        if is_new && let Some(folder) = path.parent() {
            private::sync_dir(folder)?;
        }
        Ok::<(), std::io::Error>(())
    };
    append().file_context("write", path)
}

#[cfg(test)]
mod tests {
    use agentnotify_model::{NotificationRef, Submission, Timestamp};

    use super::*;

    fn queue() -> (tempfile::TempDir, Queue) {
        let dir = tempfile::tempdir().unwrap();
        let queue = Queue::new(&DataDir::from_root(dir.path()));
        (dir, queue)
    }

    fn record(id: &str) -> Record {
        let submission = Submission::Resolve(NotificationRef::Key("k".into()));
        Record::new(id.parse().unwrap(), Timestamp::from_micros(1), Default::default(), submission)
    }

    fn ids(queue: &Queue) -> Vec<String> {
        queue.read().unwrap().records.iter().map(|record| record.id.to_string()).collect()
    }

    #[test]
    fn a_bom_crlf_and_a_torn_line_cost_only_the_torn_line() {
        let (_dir, queue) = queue();
        fs::write(queue.path(), format!("\u{feff}{}\r\n\r\n{{\"id\":\"to", record("a").to_json()))
            .unwrap();
        queue.append(&record("b")).unwrap();
        assert_eq!(ids(&queue), ["a", "b"]);

        queue.remove_processed(&queue.read().unwrap(), 2, &[]).unwrap();
        assert!(queue.is_empty());
        assert_eq!(fs::read_to_string(queue.rejects_path()).unwrap(), "{\"id\":\"to\n");
    }

    #[test]
    fn unprocessed_and_later_records_stay_queued() {
        let (_dir, queue) = queue();
        for id in ["a", "b", "c"] {
            queue.append(&record(id)).unwrap();
        }
        let backlog = queue.read().unwrap();
        queue.append(&record("d")).unwrap();
        // The first two records were processed, and the one at index 1 was refused.
        queue.remove_processed(&backlog, 2, &[1]).unwrap();
        assert_eq!(ids(&queue), ["c", "d"]);
        let rejects = fs::read_to_string(queue.rejects_path()).unwrap();
        assert_eq!(rejects, format!("{}\n", record("b").to_json()));
    }

    #[test]
    fn a_full_queue_says_so() {
        let (_dir, queue) = queue();
        fs::File::create(queue.path()).unwrap().set_len(Queue::MAX_BYTES - 10).unwrap();
        assert!(matches!(queue.append(&record("a")), Err(QueueError::Full(_))));
    }
}
