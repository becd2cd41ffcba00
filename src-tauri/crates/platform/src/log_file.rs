//! Writes and reads the log: one file a day, `agentnotify-YYYYMMDD.log`, bounded in size and
//! number.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use agentnotify_model::Timestamp;
use agentnotify_model::text::mark_invisible;
use jiff::tz::TimeZone;

use crate::{FileContext, FileError, private};

/// The size at which a day's file is renamed to `.1.log`, replacing any earlier file of that name.
const MAX_BYTES: u64 = 5 << 20;
const MAX_FILES: usize = 14;

/// A writer that appends to today's log file. It opens the file for each write, so that processes
/// can share the log.
pub struct LogWriter {
    /// The folder of the log files, which is created on the first write.
    pub folder: PathBuf,
}

impl Write for LogWriter {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        append(&self.folder, crate::now(), line).map(|()| line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Lists the log files, oldest first.
pub fn list(folder: &Path) -> Vec<PathBuf> {
    let is_log = |name: &str| name.starts_with("agentnotify-") && name.ends_with(".log");
    let mut files: Vec<_> = (fs::read_dir(folder).into_iter().flatten().flatten())
        .filter(|entry| entry.file_name().to_str().is_some_and(is_log))
        .map(|entry| entry.path())
        .collect();
    files.sort();
    files
}

/// Returns the last `count` lines of the log, oldest first, with control characters made visible.
pub fn tail(folder: &Path, count: usize) -> Result<Vec<String>, FileError> {
    let mut lines = Vec::new();
    for file in list(folder).iter().rev() {
        if lines.len() == count {
            break;
        }
        let content = fs::read(file).file_context("read", file)?;
        lines.extend(
            String::from_utf8_lossy(&content)
                .lines()
                .rev()
                .take(count - lines.len())
                .map(mark_invisible),
        );
    }
    lines.reverse();
    Ok(lines)
}

/// Appends a line to the file for `now`. Starting a new day's file removes the oldest files.
fn append(folder: &Path, now: Timestamp, line: &[u8]) -> io::Result<()> {
    let day = now.in_zone(&TimeZone::UTC);
    let path = folder.join(format!("agentnotify-{}.log", day.strftime("%Y%m%d")));
    match fs::metadata(&path) {
        Ok(file) if file.len() >= MAX_BYTES => fs::rename(&path, path.with_extension("1.log"))?,
        Ok(_) => {}
        Err(_) => {
            private::create_dir(folder).map_err(io::Error::other)?;
            // Today's file is about to be created, so one fewer than the limit is kept.
            for old in list(folder).iter().rev().skip(MAX_FILES - 1) {
                fs::remove_file(old)?;
            }
        }
    }
    private::open_options().append(true).open(path)?.write_all(line)
}

#[cfg(test)]
mod tests {
    use agentnotify_model::DAY;

    use super::*;

    fn names(folder: &Path) -> Vec<String> {
        list(folder).iter().map(|path| path.file_name().unwrap().display().to_string()).collect()
    }

    #[test]
    fn old_days_are_removed_and_other_files_are_not() {
        let dir = tempfile::tempdir().unwrap();
        fs::write(dir.path().join("a-note.log"), "").unwrap();
        for day in 0..20 {
            append(dir.path(), Timestamp::from_micros(0) + DAY * day, b"x\n").unwrap();
        }
        let names = names(dir.path());
        assert_eq!((names.len(), &*names[0]), (MAX_FILES, "agentnotify-19700107.log"));
        assert!(dir.path().join("a-note.log").exists());
    }

    #[test]
    fn a_full_file_is_set_aside() {
        let dir = tempfile::tempdir().unwrap();
        for line in [&vec![b'x'; MAX_BYTES as usize][..], b"next"] {
            append(dir.path(), Timestamp::from_micros(0), line).unwrap();
        }
        assert_eq!(names(dir.path()), ["agentnotify-19700101.1.log", "agentnotify-19700101.log"]);
        assert_eq!(fs::read(&list(dir.path())[1]).unwrap(), b"next");
    }
}
