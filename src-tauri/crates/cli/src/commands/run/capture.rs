//! Keeps the end of a command's output, while passing all of the output on.

use std::io::{self, IsTerminal, PipeReader, PipeWriter, Read, Write};
use std::process::Command;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::time::Duration;

/// How much of the output's end is kept. It is far more than is shown, so that a secret which spans
/// several lines is still recognised.
const MAX_KEPT_BYTES: usize = 16 << 10;
/// The most bytes that a thread has read and not yet passed on.
const BUFFER_BYTES: usize = 8 << 10;
/// The most that a pipe is taken to hold, where the system does not say how much it holds.
const ASSUMED_PIPE_BYTES: u64 = 64 << 10;
/// How long to wait for more output after the command has ended. A process that it left running in
/// the background can keep a pipe open for ever.
const DRAIN_TIMEOUT: Duration = Duration::from_millis(200);

/// When a stream of the command goes through a pipe, so that its end can be kept.
#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum CaptureMode {
    Auto,
    Always,
    Never,
}

#[derive(Clone, Copy)]
enum Stream {
    Output,
    Error,
}

/// The pipes of a command, and the threads that copy them.
pub struct Capture {
    /// The end of the output of both streams.
    tail: Arc<Mutex<Vec<u8>>>,
    /// Each pipe, which is closed once its thread has ended.
    pipes: Vec<Weak<Pipe>>,
    /// Nothing is sent on this channel. It disconnects when the last thread has ended.
    ended: Receiver<()>,
}

/// One pipe, and how far its thread has got.
struct Pipe {
    reader: PipeReader,
    stream: Stream,
    copied_bytes: AtomicU64,
    /// Whether the thread is writing now, which can take long if our own reader is slow.
    is_writing: AtomicBool,
}

impl Capture {
    /// Gives the command a pipe for each stream that `mode` selects.
    pub fn attach(command: &mut Command, mode: CaptureMode) -> io::Result<Self> {
        let should_capture = |is_terminal: bool| match mode {
            // Behind a pipe, a command loses its colours and can no longer be interactive.
            CaptureMode::Auto => !is_terminal,
            CaptureMode::Always => true,
            CaptureMode::Never => false,
        };
        let (running, ended) = mpsc::channel();
        let mut capture = Self { tail: Arc::default(), pipes: Vec::new(), ended };
        if should_capture(io::stdout().is_terminal()) {
            let pipe = capture.open_pipe(Stream::Output, &running)?;
            // Two pipes would change the order of the lines in their common destination.
            if have_same_destination() {
                command.stderr(pipe.try_clone()?).stdout(pipe);
                return Ok(capture);
            }
            command.stdout(pipe);
        }
        if should_capture(io::stderr().is_terminal()) {
            command.stderr(capture.open_pipe(Stream::Error, &running)?);
        }
        Ok(capture)
    }

    /// Waits until the ended command's output has been passed on, and returns its last part.
    pub fn drain(&self) -> String {
        // Whatever enters a pipe from now on is a background process's, and may never end.
        let mut ends = Vec::new();
        for pipe in &self.pipes {
            ends.push((pipe, pipe.upgrade().map_or(0, |pipe| pipe.max_received_bytes())));
        }
        let is_behind = |(pipe, end): &(&Weak<Pipe>, u64)| {
            pipe.upgrade().is_some_and(|pipe| pipe.is_copying_before(*end))
        };
        while self.ended.recv_timeout(DRAIN_TIMEOUT) == Err(RecvTimeoutError::Timeout)
            && ends.iter().any(is_behind)
        {}
        let tail = self.tail.lock().unwrap_or_else(PoisonError::into_inner);
        String::from_utf8_lossy(&tail).into_owned()
    }

    /// Leaves each pipe that is still open to a `cat`. Without a reader, the background process
    /// that holds the pipe would be killed by its next write.
    pub fn release(self) {
        for pipe in self.pipes.iter().filter_map(Weak::upgrade) {
            let Ok(reader) = pipe.reader.try_clone() else { continue };
            let mut cat = Command::new("cat");
            match pipe.stream {
                Stream::Output => cat.stdout(io::stdout()),
                Stream::Error => cat.stdout(io::stderr()),
            };
            // Windows may have no `cat`. There the write only fails.
            let _ = cat.stdin(reader).stderr(std::process::Stdio::null()).spawn();
        }
    }

    /// Opens a pipe, and starts the thread that copies it to `stream`.
    fn open_pipe(&mut self, stream: Stream, running: &Sender<()>) -> io::Result<PipeWriter> {
        let (reader, writer) = io::pipe()?;
        let pipe =
            Arc::new(Pipe { reader, stream, copied_bytes: 0.into(), is_writing: false.into() });
        self.pipes.push(Arc::downgrade(&pipe));
        let tail = Arc::clone(&self.tail);
        let running = running.clone();
        std::thread::spawn(move || {
            // After a failure the pipe closes, so the command learns that its reader has gone.
            let _ = pipe.copy(&tail);
            drop(pipe);
            drop(running);
        });
        Ok(writer)
    }
}

impl Pipe {
    fn copy(&self, tail: &Mutex<Vec<u8>>) -> io::Result<()> {
        let mut buffer = [0; BUFFER_BYTES];
        loop {
            let bytes = match (&self.reader).read(&mut buffer) {
                Ok(0) => return Ok(()),
                Ok(count) => &buffer[..count],
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                Err(error) => return Err(error),
            };
            self.is_writing.store(true, Ordering::SeqCst);
            keep(tail, bytes);
            let written = match self.stream {
                Stream::Output => io::stdout().write_all(bytes).and_then(|()| io::stdout().flush()),
                Stream::Error => io::stderr().write_all(bytes),
            };
            self.copied_bytes.fetch_add(bytes.len() as u64, Ordering::SeqCst);
            self.is_writing.store(false, Ordering::SeqCst);
            written?;
        }
    }

    /// Returns a count that is at least that of all the bytes which have entered the pipe.
    fn max_received_bytes(&self) -> u64 {
        // The pipe is measured first, so that bytes which move on meanwhile are still counted.
        let unread = self.unread_bytes().unwrap_or(ASSUMED_PIPE_BYTES);
        unread + BUFFER_BYTES as u64 + self.copied_bytes.load(Ordering::SeqCst)
    }

    /// Returns whether the thread has more to pass on, and has not yet passed on `end` bytes.
    fn is_copying_before(&self, end: u64) -> bool {
        let has_more = self.unread_bytes().is_some_and(|count| count > 0)
            || self.is_writing.load(Ordering::SeqCst);
        has_more && self.copied_bytes.load(Ordering::SeqCst) < end
    }

    /// Returns how many bytes are in the pipe, if the system says.
    fn unread_bytes(&self) -> Option<u64> {
        #[cfg(unix)]
        return rustix::io::ioctl_fionread(&self.reader).ok();
        #[cfg(windows)]
        None
    }
}

/// Adds bytes to the kept end of the output.
fn keep(tail: &Mutex<Vec<u8>>, bytes: &[u8]) {
    let mut tail = tail.lock().unwrap_or_else(PoisonError::into_inner);
    tail.extend(bytes);
    let excess = tail.len().saturating_sub(MAX_KEPT_BYTES);
    tail.drain(..excess);
}

/// Returns whether standard output and standard error are the same file, as after `2>&1`.
#[cfg(unix)]
fn have_same_destination() -> bool {
    match (rustix::fs::fstat(io::stdout()), rustix::fs::fstat(io::stderr())) {
        (Ok(output), Ok(error)) => output.st_dev == error.st_dev && output.st_ino == error.st_ino,
        _ => false,
    }
}

/// Returns whether standard output and standard error are the same handle, or both the console.
#[cfg(windows)]
fn have_same_destination() -> bool {
    use std::os::windows::io::AsRawHandle;

    io::stdout().as_raw_handle() == io::stderr().as_raw_handle()
        || (io::stdout().is_terminal() && io::stderr().is_terminal())
}
