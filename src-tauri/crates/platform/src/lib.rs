//! Wraps what the operating system provides: folders, private files, locks, sockets and processes.
//! It also reads and saves the two settings files, `config.json` and `config.toml`.
//!
//! The CLI links this crate and every hook starts the CLI, so nothing here starts an async runtime
//! or needs a desktop. All calls block.

pub mod appimage;
pub mod background;
pub mod config_file;
#[cfg(windows)]
pub mod console;
pub mod credentials;
pub mod damage;
mod data_dir;
pub mod foreign_file;
pub mod forwarded_socket;
pub mod git;
pub mod interrupts;
pub mod ipc;
mod json_edit;
pub mod keychain;
pub mod last_good;
mod lock;
pub mod log_file;
pub mod memory;
pub mod ports;
pub mod private;
pub mod process;
pub mod programs;
pub mod random;
pub mod safeguards;
pub mod sender_config;
pub mod socket;
pub mod tool;
pub mod windowing;
#[cfg(windows)]
pub mod windows_security;

use std::io;
use std::path::{Path, PathBuf};

use agentnotify_model::Timestamp;
pub use data_dir::{DataDir, DataDirError};
pub use lock::Lock;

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
