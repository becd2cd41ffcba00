//! Telling a held key from a fresh press. Terminals report no release, so only time can.

use std::time::{Duration, Instant};

use ratatui::crossterm::event::KeyCode;

/// The longest that a keyboard waits before it repeats. X11 takes 660 ms unless told otherwise.
const MAX_REPEAT_DELAY: Duration = Duration::from_millis(1000);
/// The longest gap between repeats, with room for a slow connection.
const MAX_REPEAT_INTERVAL: Duration = Duration::from_millis(500);

/// The last key that came, which may still be down.
#[derive(Clone, Copy)]
pub struct LastKey {
    code: KeyCode,
    /// Until then, the same key counts as a repeat.
    pub held_until: Instant,
    pub is_repeat: bool,
}

impl LastKey {
    /// Returns what is known once `code` has come after `last`.
    pub fn from_press(last: Option<Self>, code: KeyCode, now: Instant) -> Self {
        match last.filter(|last| last.may_be_held(code, now)) {
            Some(last) => Self {
                code,
                held_until: last.held_until.max(now + MAX_REPEAT_INTERVAL),
                is_repeat: true,
            },
            None => Self { code, held_until: now + MAX_REPEAT_DELAY, is_repeat: false },
        }
    }

    /// Tells whether `code` would be taken for a repeat.
    pub fn may_be_held(self, code: KeyCode, now: Instant) -> bool {
        self.code == code && now < self.held_until
    }
}
