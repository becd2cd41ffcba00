//! Wraps what the operating system provides: folders, private files, locks, sockets and processes.
//! It also reads and saves the two settings files, `config.json` and `config.toml`.
//!
//! The CLI links this crate and every hook starts the CLI, so nothing here starts an async runtime
//! or needs a desktop. All calls block.

pub mod appimage;
// Keeps background threads and child processes out of the user's way.
pub mod background;
// Reads and saves `config.json`, the broker's settings.
pub mod config_file;
#[cfg(windows)]
pub mod console;
// Keeps the key files with which callers identify themselves to a broker.
pub mod credentials;
// Marks SQLite databases that may be damaged, and renames those that are.
pub mod damage;
mod data_dir;
// Changes files that are not ours, such as `~/.ssh/config`, and keeps their attributes.
pub mod foreign_file;
// Finds the sockets that ssh forwards to a broker on another machine.
pub mod forwarded_socket;
pub mod git;
pub mod gsettings;
// Retries system calls that a signal has interrupted.
pub mod interrupts;
// Connects the CLI to this machine's broker, by a Unix socket or a Windows named pipe.
pub mod ipc;
mod json_edit;
pub mod keychain;
// Keeps a copy of the last valid settings, for when `config.json` has a mistake.
pub mod last_good;
mod lock;
pub mod log_file;
pub mod memory;
pub mod ports;
// Creates and replaces files that only their owner can access.
pub mod private;
pub mod process;
// Finds and installs AgentNotify's own executables. `tool` runs other people's.
pub mod programs;
pub mod random;
// Stores what an edit of `config.json` must not undo: agreed retention, and revoked tokens.
pub mod safeguards;
// The folders in which other programs are looked for.
pub mod search_path;
// Reads `config.toml`, the settings of hooks and other programs that send notifications.
pub mod sender_config;
// Provides private Unix sockets for any purpose. `ipc` builds on it.
pub mod socket;
mod system_name;
// Runs other programs, such as tmux, with a deadline.
pub mod tool;
// Declares how a desktop's windows are listed and raised.
pub mod windowing;
#[cfg(windows)]
pub mod windows_security;

use std::io;
use std::path::{Path, PathBuf};

use agentnotify_model::Timestamp;
pub use data_dir::{DataDir, DataDirError};
pub use lock::Lock;
pub use system_name::system_name;

/// Returns the current time by the system's clock.
pub fn now() -> Timestamp {
    jiff::Timestamp::now().into()
}

/// Returns this machine's name on the network.
pub fn host_name() -> String {
    gethostname::gethostname().to_string_lossy().into_owned()
}

/// Returns an environment variable's value, unless it is unset, blank or not Unicode.
pub fn non_blank_env(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.trim().is_empty())
}

/// An I/O error that names the file.
#[derive(Debug, thiserror::Error)]
#[error("could not {verb} {}: {cause}", path.display())]
pub struct FileError {
    verb: &'static str,
    path: PathBuf,
    cause: io::Error,
}

/// Adds the file and what was done with it to an I/O error.
pub trait FileContext<T> {
    /// Turns an error into a [`FileError`] that reads "could not `verb` `path`: cause".
    fn file_context(self, verb: &'static str, path: &Path) -> Result<T, FileError>;
}

impl<T> FileContext<T> for io::Result<T> {
    fn file_context(self, verb: &'static str, path: &Path) -> Result<T, FileError> {
        self.map_err(|cause| FileError { verb, path: path.to_owned(), cause })
    }
}
