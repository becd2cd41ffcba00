//! Telling the broker that the person is using the inbox, so that it leaves their phone alone.

use std::sync::Arc;
use std::sync::mpsc::{self, SyncSender};
use std::thread;
use std::time::Duration;

use super::backend::ListBackend;

/// The broker hears of input no more often than this.
const MIN_REPORT_INTERVAL: Duration = Duration::from_secs(1);

/// Reports input on a thread of its own, so that a slow broker holds up no key.
pub struct InputReporter(SyncSender<()>);

impl InputReporter {
    pub fn start(inbox: Arc<dyn ListBackend>) -> Self {
        let (sender, inputs) = mpsc::sync_channel(1);
        thread::spawn(move || {
            for () in inputs {
                inbox.report_input();
                thread::sleep(MIN_REPORT_INTERVAL);
            }
        });
        Self(sender)
    }

    pub fn report(&self) {
        // If the channel is full, a report is due anyway.
        let _ = self.0.try_send(());
    }
}
