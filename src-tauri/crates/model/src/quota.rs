//! How much of each account's allowance is left.
//!
//! Every figure is the provider's own. A window that it did not report is unknown, never 0%.

mod account;
mod account_set;
mod alert;
mod pace;
mod schedule;
mod status_line;
#[cfg(test)]
mod tests;
mod view;
mod window_tracker;

use std::time::Duration;

pub use account::{AgentFolder, FolderSnapshot, PollOutcome, PolledQuota, SignIn};
pub use account_set::AccountSet;
pub use alert::{QuotaAlert, QuotaAlertKind};
pub use pace::{Pace, PaceBand};
pub use schedule::PollPolicy;
use serde::{Deserialize, Serialize};
pub use status_line::StatusLineReading;
pub use view::{AccountStatus, Quota, QuotaAccount, QuotaLevel, QuotaWindow, StatusResponse};

use crate::agent::RuntimeKind;
use crate::{MINUTE, Timestamp};

pub const FIVE_HOURS_IN_MINUTES: u32 = 5 * 60;
pub const WEEK_IN_MINUTES: u32 = 7 * 24 * 60;
pub const MONTH_IN_MINUTES: u32 = 30 * 24 * 60;

word_enum!(
    /// A coding agent whose logs are read. The first two also tell their quota.
    Provider as "provider" {
        #[default]
        Claude = "claude",
        Codex = "codex",
        Gemini = "gemini",
    }
);

impl Provider {
    pub const ALL: [Self; 3] = [Self::Claude, Self::Codex, Self::Gemini];
    pub const WITH_QUOTA: [Self; 2] = [Self::Claude, Self::Codex];

    pub fn from_runtime(runtime: RuntimeKind) -> Option<Self> {
        runtime.short_name().parse().ok()
    }

    pub fn display_name(self) -> &'static str {
        match self {
            Self::Claude => "Claude",
            Self::Codex => "Codex",
            Self::Gemini => "Gemini",
        }
    }
}

/// One allowance, as its provider reported it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct LimitWindow {
    /// The model or product that it is limited to, unless it binds the whole account.
    pub scope: Option<String>,
    /// Its length, which alone names it: providers move windows between their slots.
    pub minutes: u32,
    pub used_percent: f64,
    pub resets_at: Option<Timestamp>,
}

/// The windows of one response.
#[derive(Debug, Clone, PartialEq)]
pub struct QuotaReading {
    pub windows: Vec<LimitWindow>,
    /// When the provider gave it, which may be long before we saw it.
    pub at: Timestamp,
}

impl LimitWindow {
    const MAX_SCOPE_BYTES: usize = 100;

    /// Claude Code has been seen to put a time where the percentage belongs. Such a window is
    /// discarded, since clamping it would show an allowance as used up.
    pub fn is_plausible(&self) -> bool {
        (0.0..=100.0).contains(&self.used_percent)
            && (1..=12 * MONTH_IN_MINUTES).contains(&self.minutes)
            && self.scope.as_ref().is_none_or(|scope| scope.len() <= Self::MAX_SCOPE_BYTES)
    }

    /// `5-hour`, `Weekly`, `Weekly Opus`.
    pub fn name(&self) -> String {
        let length = match self.minutes {
            WEEK_IN_MINUTES => "Weekly".to_owned(),
            MONTH_IN_MINUTES => "Monthly".to_owned(),
            minutes if minutes % (24 * 60) == 0 => format!("{}-day", minutes / (24 * 60)),
            minutes if minutes % 60 == 0 => format!("{}-hour", minutes / 60),
            minutes => format!("{minutes}-minute"),
        };
        self.scope.as_ref().map_or(length.clone(), |scope| format!("{length} {scope}"))
    }

    /// Zero only when nothing at all is left.
    pub fn left_percent(&self) -> u8 {
        ((100.0 - self.used_percent).round() as u8).max(u8::from(self.used_percent < 100.0))
    }

    fn duration(&self) -> Duration {
        MINUTE * self.minutes
    }

    fn is_same_limit(&self, other: &Self) -> bool {
        (&self.scope, self.minutes) == (&other.scope, other.minutes)
    }

    fn has_reset(&self, now: Timestamp) -> bool {
        self.resets_at.is_some_and(|reset| reset <= now)
    }
}
