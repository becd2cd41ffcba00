//! Decides whether the tray app opens its welcome page, which it does once for each data folder.

use std::path::PathBuf;

use agentnotify_platform::{DataDir, FileError, private};

/// Notes that the welcome is due, if no tray app has run in this folder. Call it before the locks
/// are taken: every version leaves its lock file behind, which tells an upgrade from a first start.
///
/// The note is a file, so that a first start that fails does not use the welcome up.
pub fn prepare(dir: &DataDir) -> Result<(), FileError> {
    if dir.desktop_lock_path().exists() { Ok(()) } else { private::replace(&note_path(dir), b"") }
}

/// Returns whether the welcome is due, and removes the note so that it opens only once.
pub fn take_welcome(dir: &DataDir) -> bool {
    std::fs::remove_file(note_path(dir)).is_ok()
}

fn note_path(dir: &DataDir) -> PathBuf {
    dir.path().join("welcome-due")
}
