use std::io;
use std::path::{Path, PathBuf};

use agentnotify_platform::{DataDirError, FileError};

#[derive(Debug, thiserror::Error)]
pub enum InstallError {
    #[error(transparent)]
    File(#[from] FileError),
    #[error(transparent)]
    DataDir(#[from] DataDirError),
    #[error("{0} is not set to an absolute path, so the agents' settings cannot be found")]
    NoHome(&'static str),
    #[error("could not tell where this program is: {0}")]
    NoProgram(io::Error),
    #[error("{0:?} is not Unicode, so it cannot be written into a settings file")]
    NotUnicode(PathBuf),
    #[error("{} is broken at line {line}, column {column}: {reason}", path.display())]
    Malformed { path: PathBuf, line: usize, column: usize, reason: String },
    #[error("{} holds something else under our name, or was edited", .0.display())]
    Occupied(PathBuf),
    #[error("{} changed in the meantime, so nothing was written", .0.display())]
    ConcurrentChange(PathBuf),
}

/// Why a text cannot be edited. [`Flaw::in_file`] adds whose text it is.
#[derive(Debug)]
pub(crate) enum EditError {
    Malformed {
        line: usize,
        column: usize,
        reason: String,
    },
    /// Something that is not ours is where ours would go.
    Occupied,
}

impl EditError {
    /// A mistake that comes right after the text `before`.
    pub fn malformed_after(before: &str, reason: impl ToString) -> Self {
        let column = before.chars().rev().take_while(|c| !matches!(c, '\n' | '\u{feff}')).count();
        let line = before.split('\n').count();
        Self::Malformed { line, column: column + 1, reason: reason.to_string() }
    }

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
