//! A subscription's allowance, as the providers report it.

use std::time::{SystemTime, UNIX_EPOCH};

use serde_json::{Value, json};

/// Percentages used.
#[derive(Debug, Clone, Copy)]
pub struct QuotaLimits {
    pub five_hour: u8,
    pub weekly: u8,
    /// When the five-hour window resets, in seconds since 1970. The week does three days later.
    pub resets_at: u64,
}

impl QuotaLimits {
    pub fn resetting_in(seconds: u64, five_hour: u8, weekly: u8) -> Self {
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_secs();
        Self { five_hour, weekly, resets_at: now + seconds }
    }

    /// Both providers'. Each agent ignores the other's.
    pub(super) fn headers(self) -> String {
        const CLAUDE: &str = "anthropic-ratelimit-unified";
        let status = if self.five_hour < 100 { "allowed" } else { "rejected" };
        let mut headers = format!(
            "{CLAUDE}-status: {status}\r\n{CLAUDE}-representative-claim: five_hour\r\n{CLAUDE}-reset: {}\r\n",
            self.resets_at
        );
        let names = [("5h", "primary"), ("7d", "secondary")];
        for ((claim, slot), (used, minutes, reset)) in names.into_iter().zip(self.windows()) {
            headers += &format!(
                "{CLAUDE}-{claim}-utilization: {}\r\n{CLAUDE}-{claim}-reset: {reset}\r\n\
                 x-codex-{slot}-used-percent: {used}\r\nx-codex-{slot}-window-minutes: {minutes}\r\n\
                 x-codex-{slot}-reset-at: {reset}\r\n",
                f64::from(used) / 100.0
            );
        }
        headers
    }

    /// What Codex gets when it asks its provider.
    pub(super) fn to_codex_json(self) -> Value {
        let [primary, secondary] = self.windows().map(|(used, minutes, reset)| {
            json!({"used_percent": used, "limit_window_seconds": minutes * 60, "reset_after_seconds": 1, "reset_at": reset})
        });
        let windows = json!({"allowed": true, "limit_reached": false, "primary_window": primary, "secondary_window": secondary});
        json!({"plan_type": "plus", "rate_limit": windows})
    }

    fn windows(self) -> [(u8, u32, u64); 2] {
        [(self.five_hour, 300, self.resets_at), (self.weekly, 10_080, self.resets_at + 3 * 86_400)]
    }
}
