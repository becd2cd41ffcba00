//! Locks a file, so that only one process at a time does something.

use std::fs::{File, TryLockError};
use std::path::Path;

use crate::{FileContext, FileError, private};

/// An exclusive lock between processes. Dropping it releases it, and so does a crash.
#[derive(Debug)]
pub struct Lock {
    file: File,
}

impl Lock {
    /// Takes the lock without waiting. Returns `None` if it is held already.
    pub fn try_acquire(path: &Path) -> Result<Option<Self>, FileError> {
        let file = open(path)?;
        match file.try_lock() {
            Ok(()) => Ok(Some(Self { file })),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(error).file_context("lock", path),
        }
    }

    /// Takes the lock, and blocks until it is free.
    pub fn acquire(path: &Path) -> Result<Self, FileError> {
        let file = open(path)?;
        crate::interrupts::retry(|| file.lock()).file_context("lock", path)?;
        Ok(Self { file })
    }

    /// Sets the file's modification time to now, so that others can tell when the lock was in use.
    pub fn mark_used(&self) -> std::io::Result<()> {
        self.file.set_modified(std::time::SystemTime::now())
    }
}

fn open(path: &Path) -> Result<File, FileError> {
    private::open_options().write(true).open(path).file_context("open", path)
}
