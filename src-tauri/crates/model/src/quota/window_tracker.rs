//! One window over time: which readings to believe, and when to speak up.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{LimitWindow, QuotaAlertKind};
use crate::{DAY, MINUTE, Timestamp};

/// The reset time of one window wavers by this much between readings.
const MAX_RESET_JITTER: Duration = MINUTE.saturating_mul(5);
/// In points. Sources round and lag differently, so a smaller fall means nothing.
const SUDDEN_DROP_POINTS: f64 = 10.0;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct WindowTracker {
    /// The newest reading, which is the one shown.
    pub window: LimitWindow,
    pub read_at: Timestamp,
    /// The reading that alerts go by. After a sudden drop it stays until a second reading agrees.
    believed: LimitWindow,
    /// The lowest threshold that the person was told of in this window.
    told: Option<u8>,
}

impl WindowTracker {
    pub fn new(window: LimitWindow, at: Timestamp) -> Self {
        Self { believed: window.clone(), window, read_at: at, told: None }
    }

    /// Returns the turn that it shows, if it ends a window that the person was told of.
    pub fn record_reading(&mut self, window: LimitWindow, at: Timestamp) -> Option<QuotaAlertKind> {
        if at <= self.read_at || window.has_reset(at) {
            return None;
        }
        let has_dropped =
            |to: &LimitWindow| to.used_percent + SUDDEN_DROP_POINTS < self.believed.used_percent;
        let is_drop = has_dropped(&window);
        let is_doubted = is_drop && !self.believed.has_reset(at) && !has_dropped(&self.window);
        (self.window, self.read_at) = (window, at);
        if is_doubted {
            return None;
        }
        let resets = self.believed.resets_at.zip(self.window.resets_at);
        let has_moved =
            resets.is_some_and(|(old, new)| old.since(new).max(new.since(old)) > MAX_RESET_JITTER);
        let turn = (is_drop || has_moved).then(|| self.end_window()).flatten();
        self.believed = self.window.clone();
        turn.map(
            |turn| if self.believed.used_percent < 100.0 { turn } else { QuotaAlertKind::Lapsed },
        )
    }

    /// What the person should hear of now. `thresholds` are percentages left.
    pub fn take_due_alert(&mut self, thresholds: &[u8], now: Timestamp) -> Option<QuotaAlertKind> {
        if let Some(reset) = self.believed.resets_at.filter(|reset| *reset <= now) {
            let turn = self.end_window();
            self.believed.used_percent = 0.0;
            return turn
                .map(|turn| if now.since(reset) < DAY { turn } else { QuotaAlertKind::Lapsed });
        }
        let left = self.believed.left_percent();
        let passed = thresholds.iter().copied().filter(|threshold| left <= *threshold).min()?;
        if self.is_unconfirmed() || self.told.is_some_and(|told| told <= passed) {
            return None;
        }
        self.told = Some(passed);
        Some(QuotaAlertKind::Low)
    }

    pub fn is_exhausted(&self) -> bool {
        self.believed.used_percent >= 100.0
    }

    fn is_unconfirmed(&self) -> bool {
        self.believed != self.window
    }

    fn end_window(&mut self) -> Option<QuotaAlertKind> {
        let told = self.told.take();
        if self.is_exhausted() {
            Some(QuotaAlertKind::Reset)
        } else {
            told.map(|_| QuotaAlertKind::Lapsed)
        }
    }
}
