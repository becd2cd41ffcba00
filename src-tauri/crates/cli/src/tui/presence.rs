//! Reports to the broker that the user is using the TUI. The broker then does not count the user as
//! away, and does not send the copies (to a phone, say) that are only for such times.

use std::sync::Arc;
use std::sync::mpsc::{self, SyncSender};
use std::thread;
use std::time::Duration;

use super::backend::ListBackend;

/// The shortest time between two reports.
const MIN_REPORT_INTERVAL: Duration = Duration::from_secs(1);

/// Reports input on a thread of its own, so that a slow broker holds up no key.
pub struct InputReporter(SyncSender<()>);

impl InputReporter {
    /// Starts the thread, which ends when the reporter is dropped.
    pub fn start(backend: Arc<dyn ListBackend>) -> Self {
        let (sender, inputs) = mpsc::sync_channel(1);
        thread::spawn(move || {
            for () in inputs {
                backend.report_input();
                thread::sleep(MIN_REPORT_INTERVAL);
            }
        });
        Self(sender)
    }

    /// Notes that the user has pressed a key. It never blocks.
    pub fn report(&self) {
        // If the channel is full, a report is due anyway.
        let _ = self.0.try_send(());
    }
}
