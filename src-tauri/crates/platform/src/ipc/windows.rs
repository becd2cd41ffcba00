//! Reaches the broker through a named pipe, whose name is derived from its data folder.

use std::fs::{File, OpenOptions};
use std::io::{self, Read, Write};
use std::os::windows::fs::OpenOptionsExt;
use std::path::PathBuf;
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use windows_sys::Win32::Foundation::ERROR_PIPE_BUSY;
use windows_sys::Win32::Storage::FileSystem::SECURITY_IDENTIFICATION;

use crate::{DataDir, windows_security};

/// Returns the name of the pipe on which the folder's broker listens.
pub fn address(dir: &DataDir) -> PathBuf {
    format!(r"\\.\pipe\agentnotify-{}", dir.fingerprint()).into()
}

/// Connects to the folder's broker, unless another user owns the pipe. Each read and write on the
/// stream gives up after `timeout`.
pub fn connect(dir: &DataDir, timeout: Duration) -> io::Result<Stream> {
    let deadline = Instant::now() + timeout;
    let mut options = OpenOptions::new();
    options.read(true).write(true).security_qos_flags(SECURITY_IDENTIFICATION);
    let pipe = loop {
        match options.open(address(dir)) {
            // The broker makes the next instance only after it has accepted the last.
            Err(error) if is_busy(&error) && Instant::now() < deadline => {
                thread::sleep(Duration::from_millis(2));
            }
            result => break result?,
        }
    };
    // Pipes' names are shared by all users.
    if !windows_security::is_owned_by_current_user(&pipe)? {
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, "another user owns the pipe"));
    }
    Ok(Stream { pipe: Arc::new(pipe), timeout })
}

fn is_busy(error: &io::Error) -> bool {
    error.raw_os_error() == Some(ERROR_PIPE_BUSY.cast_signed())
}

/// A blocking connection to the broker.
pub struct Stream {
    pipe: Arc<File>,
    timeout: Duration,
}

impl Stream {
    /// Runs `call` on a thread that is abandoned after the timeout, since a pipe has no timeouts.
    fn within_timeout<T: Send + 'static>(
        &self,
        call: impl FnOnce(&File) -> io::Result<T> + Send + 'static,
    ) -> io::Result<T> {
        let (sender, receiver) = mpsc::channel();
        let pipe = Arc::clone(&self.pipe);
        thread::spawn(move || sender.send(call(&pipe)));
        receiver.recv_timeout(self.timeout).map_err(|_| io::ErrorKind::TimedOut)?
    }
}

impl Read for Stream {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut bytes = vec![0; buffer.len()];
        let (bytes, count) =
            self.within_timeout(move |mut pipe| pipe.read(&mut bytes).map(|count| (bytes, count)))?;
        buffer[..count].copy_from_slice(&bytes[..count]);
        Ok(count)
    }
}

impl Write for Stream {
    fn write(&mut self, buffer: &[u8]) -> io::Result<usize> {
        let bytes = buffer.to_vec();
        self.within_timeout(move |mut pipe| pipe.write(&bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
