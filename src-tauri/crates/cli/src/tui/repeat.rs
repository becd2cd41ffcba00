//! Tells a held key from a fresh press. Terminals do not report releases, so this goes by timing.

use std::time::{Duration, Instant};

use ratatui::crossterm::event::KeyCode;

/// The longest that a keyboard waits before it repeats. X11 takes 660 ms unless told otherwise.
const MAX_REPEAT_DELAY: Duration = Duration::from_millis(1000);
/// The longest gap between repeats, with room for a slow connection.
const MAX_REPEAT_INTERVAL: Duration = Duration::from_millis(500);

/// The last key that was pressed, which may still be down.
#[derive(Clone, Copy)]
pub struct LastKey {
    code: KeyCode,
    /// The time until which the same key counts as a repeat.
    pub held_until: Instant,
    /// Whether this press was itself counted as a repeat.
    pub is_repeat: bool,
}

impl LastKey {
    /// Records a press of `code`, which is a repeat if `last` was the same key and may still be
    /// down.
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
