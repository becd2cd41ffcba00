//! Retries blocking system calls that a signal has interrupted.

use std::io;

/// Repeats a system call for as long as a signal interrupts it.
///
/// This happens even without a signal handler: Linux fails any call on a socket with a timeout when
/// the process is stopped and continued, as by Ctrl+Z and `fg`.
pub fn retry<T>(mut call: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    loop {
        match call() {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            result => return result,
        }
    }
}
