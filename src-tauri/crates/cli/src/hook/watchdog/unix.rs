//! Ends the process when a step overruns, whatever it is stuck in. It uses a signal, since starting
//! a thread would add a tenth to a hook's time.

use std::io::{self, Read};
use std::sync::Arc;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, poll};

pub struct Watchdog;

impl Watchdog {
    pub fn start(time: Duration) -> Self {
        // Registering this signal cannot fail.
        let _ = signal_hook::flag::register_conditional_shutdown(
            signal_hook::consts::SIGALRM,
            0,
            Arc::new(true.into()),
        );
        Self.reset(time);
        Self
    }

    /// Starts the next step. Each has a timeout of its own that logs the cause; this comes after it.
    #[expect(unsafe_code, reason = "alarm has no safe wrapper")]
    pub fn reset(&self, time: Duration) {
        // SAFETY: it takes a number, and touches no memory.
        unsafe { libc::alarm(time.as_secs() as u32 + 1) };
    }

    /// Standard input, which must be read within `time`.
    pub fn timed_stdin(&self, time: Duration) -> impl Read {
        self.reset(time);
        TimedStdin { deadline: Instant::now() + time }
    }
}

struct TimedStdin {
    deadline: Instant,
}

impl Read for TimedStdin {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let left = self
            .deadline
            .saturating_duration_since(Instant::now())
            .try_into()
            .map_err(io::Error::other)?;
        let stdin = io::stdin();
        if Instant::now() >= self.deadline
            || poll(&mut [PollFd::new(&stdin, PollFlags::IN)], Some(&left))? == 0
        {
            return Err(io::Error::new(io::ErrorKind::TimedOut, "it did not arrive in time"));
        }
        // Past the standard library's buffer, which `poll` cannot see into.
        Ok(rustix::io::read(&stdin, buffer)?)
    }
}
