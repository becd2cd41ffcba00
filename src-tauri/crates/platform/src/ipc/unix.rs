//! Reaches the broker through a Unix socket in its data folder.

use std::io;
use std::path::PathBuf;
use std::time::Duration;

use crate::{DataDir, socket};

/// A blocking connection to the broker.
pub type Stream = socket::Socket;

/// Returns the path of the socket on which the folder's broker listens.
pub fn address(dir: &DataDir) -> PathBuf {
    socket::fit_path(dir.path().join("broker.sock"))
}

/// Connects to the folder's broker. Each read and write on the stream gives up after `timeout`.
pub fn connect(dir: &DataDir, timeout: Duration) -> io::Result<Stream> {
    socket::connect(&address(dir), timeout)
}
