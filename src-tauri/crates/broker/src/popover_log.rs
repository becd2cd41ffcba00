//! Counts what happens to the tray app's popover, so that `doctor` can watch the user open it.

use std::sync::{Mutex, MutexGuard, PoisonError};

use agentnotify_model::api::PopoverActivity;
use tokio::sync::Notify;

/// The popover's activity, and requests to close it. Both are kept in memory only.
#[derive(Default)]
pub struct PopoverLog {
    activity: Mutex<PopoverActivity>,
    close_requests: Notify,
}

impl PopoverLog {
    /// Returns the counts so far.
    pub fn activity(&self) -> PopoverActivity {
        *self.lock()
    }

    /// Records whether the popover is on the screen, and counts an opening if it was not before.
    pub fn set_showing(&self, is_showing: bool) {
        let mut activity = self.lock();
        if is_showing && !activity.is_showing {
            activity.openings += 1;
        }
        activity.is_showing = is_showing;
    }

    /// Counts a request for the popover from the tray icon or its menu.
    pub fn count_tray_click(&self) {
        self.lock().tray_clicks += 1;
    }

    /// Counts a request for the popover from the hotkey.
    pub fn count_hotkey_press(&self) {
        self.lock().hotkey_presses += 1;
    }

    /// Asks the tray app to close the popover.
    pub fn request_close(&self) {
        self.close_requests.notify_one();
    }

    /// Waits for the next [`Self::request_close`].
    pub async fn close_requested(&self) {
        self.close_requests.notified().await;
    }

    fn lock(&self) -> MutexGuard<'_, PopoverActivity> {
        self.activity.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
