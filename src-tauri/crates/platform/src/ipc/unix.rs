use std::io;
use std::path::PathBuf;
use std::time::Duration;

use crate::{DataDir, socket};

pub type Stream = socket::Socket;

pub fn address(dir: &DataDir) -> PathBuf {
    socket::fit_path(dir.path().join("broker.sock"))
}

/// Each read and write on the stream gives up after `timeout`.
pub fn connect(dir: &DataDir, timeout: Duration) -> io::Result<Stream> {
    socket::connect(&address(dir), timeout)
}
