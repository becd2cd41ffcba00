//! Defines the errors of installing and uninstalling.

use std::io;
use std::path::{Path, PathBuf};

use agentnotify_platform::{DataDirError, FileError};

/// Why an agent's settings could not be read or changed.
#[derive(Debug, thiserror::Error)]
pub enum InstallError {
    /// A file or folder could not be read or written.
    #[error(transparent)]
    File(#[from] FileError),
    /// Our data folder, which holds the manifest and the backups, cannot be used.
    #[error(transparent)]
    DataDir(#[from] DataDirError),
    /// The named variable, which should give the home folder, is unset or relative.
    #[error("{0} is not set to an absolute path, so the agents' settings cannot be found")]
    NoHome(&'static str),
    /// The path of our own executable could not be found.
    #[error("could not tell where this program is: {0}")]
    NoProgram(io::Error),
    /// The path of our own executable is not valid Unicode.
    #[error("{0:?} is not Unicode, so it cannot be written into a settings file")]
    NotUnicode(PathBuf),
    /// A settings file cannot be parsed, or has a value of the wrong type.
    #[error("{} is broken at line {line}, column {column}: {reason}", path.display())]
    Malformed {
        /// The settings file.
        path: PathBuf,
        /// The line of the mistake, counted from 1.
        line: usize,
        /// The column of the mistake, in characters counted from 1.
        column: usize,
        /// What is wrong there.
        reason: String,
    },
    /// This file has something that is not ours in the place of our entry.
    #[error("{} holds something else under our name, or was edited", .0.display())]
    Occupied(PathBuf),
    /// This file changed between planning and writing.
    #[error("{} changed in the meantime, so nothing was written", .0.display())]
    ConcurrentChange(PathBuf),
}

/// Why a text cannot be edited. [`Self::in_file`] adds the file's path.
#[derive(Debug)]
pub(crate) enum EditError {
    /// The text cannot be parsed, or has a value of the wrong type.
    Malformed { line: usize, column: usize, reason: String },
    /// Something that is not ours is in the place of our entry.
    Occupied,
}

impl EditError {
    /// Returns the error for a mistake that comes right after the text `before`.
    pub fn malformed_after(before: &str, reason: impl ToString) -> Self {
        let column = before.chars().rev().take_while(|c| !matches!(c, '\n' | '\u{feff}')).count();
        let line = before.split('\n').count();
        Self::Malformed { line, column: column + 1, reason: reason.to_string() }
    }

    /// Converts this error into one that names the file.
    pub fn in_file(self, path: &Path) -> InstallError {
        let path = path.to_owned();
        match self {
            Self::Malformed { line, column, reason } => {
                InstallError::Malformed { path, line, column, reason }
            }
            Self::Occupied => InstallError::Occupied(path),
        }
    }
}
