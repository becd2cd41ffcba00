//! Ends the process when a step overruns, whatever it is stuck in.

use std::io::Read;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::Duration;

pub struct Watchdog(Sender<Duration>);

impl Watchdog {
    pub fn start(mut time: Duration) -> Self {
        let (sender, steps) = mpsc::channel();
        std::thread::spawn(move || {
            loop {
                match steps.recv_timeout(time) {
                    Ok(next) => time = next,
                    Err(RecvTimeoutError::Disconnected) => return,
                    Err(RecvTimeoutError::Timeout) => {
                        super::log(
                            "gave up: its input or the broker's reply did not arrive in time",
                        );
                        std::process::exit(0);
                    }
                }
            }
        });
        Self(sender)
    }

    /// Starts the next step.
    pub fn reset(&self, time: Duration) {
        let _ = self.0.send(time);
    }

    /// Standard input, which must be read within `time`.
    pub fn timed_stdin(&self, time: Duration) -> impl Read {
        self.reset(time);
        std::io::stdin()
    }
}
