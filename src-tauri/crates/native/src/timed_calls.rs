//! Calls that block for as long as the other side hangs, made to end by a deadline.

use std::sync::{Mutex, PoisonError, mpsc};
use std::thread::JoinHandle;
use std::time::Duration;

use agentnotify_platform::tool::ToolError;

/// No more threads than this are left waiting for something that hangs.
const MAX_OVERDUE: usize = 4;

/// Runs each errand on a thread of its own, and leaves it behind when its time is up.
pub struct TimedCalls {
    /// Who is being asked, such as `the X server`.
    peer_name: &'static str,
    overdue: Mutex<Vec<JoinHandle<()>>>,
}

impl TimedCalls {
    pub const fn new(other_side: &'static str) -> Self {
        Self { peer_name: other_side, overdue: Mutex::new(Vec::new()) }
    }

    pub fn run<T: Send + 'static>(
        &self,
        time: Duration,
        errand: impl FnOnce() -> Result<T, ToolError> + Send + 'static,
    ) -> Result<T, ToolError> {
        let overdue = || self.overdue.lock().unwrap_or_else(PoisonError::into_inner);
        let late = || ToolError::new(format!("{} did not answer in time", self.peer_name));
        overdue().retain(|thread| !thread.is_finished());
        if time.is_zero() || overdue().len() >= MAX_OVERDUE {
            return Err(late());
        }
        let (sender, result) = mpsc::channel();
        let thread = std::thread::Builder::new().spawn(move || drop(sender.send(errand())));
        let thread = thread.map_err(ToolError::new)?;
        result.recv_timeout(time).unwrap_or_else(|_| {
            overdue().push(thread);
            Err(late())
        })
    }
}

#[cfg(test)]
mod tests {
    use std::sync::{Arc, RwLock};

    use super::*;

    #[test]
    fn a_hang_holds_few_threads_and_ends_with_the_hang() {
        let errands = TimedCalls::new("the server");
        let server = Arc::new(RwLock::new(()));
        let ask = |time| {
            let server = server.clone();
            errands.run(time, move || server.read().map(drop).map_err(ToolError::new))
        };
        let hang = server.write().unwrap();
        for _ in 0..3 * MAX_OVERDUE {
            let late = Err(ToolError::new("the server did not answer in time"));
            assert_eq!(ask(Duration::from_millis(1)), late);
        }
        assert_eq!(Arc::strong_count(&server), 1 + MAX_OVERDUE);

        drop(hang);
        while ask(Duration::from_secs(30)).is_err() {
            std::thread::yield_now();
        }
    }
}
