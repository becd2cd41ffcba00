//! Simulates a subscription's usage limits, in the forms in which Anthropic and OpenAI report them.

use std::time::{SystemTime, UNIX_EPOCH};

use serde_json::{Value, json};

/// How much of a subscription's two limits has been used.
#[derive(Debug, Clone, Copy)]
pub struct QuotaLimits {
    /// The percentage used of the five-hour window.
    pub five_hour: u8,
    /// The percentage used of the weekly window.
    pub weekly: u8,
    /// When the five-hour window resets, in seconds since 1970. The week resets three days later.
    pub resets_at: u64,
}

impl QuotaLimits {
    /// Returns limits with these percentages, whose five-hour window resets in `seconds`.
    pub fn resetting_in(seconds: u64, five_hour: u8, weekly: u8) -> Self {
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_secs();
        Self { five_hour, weekly, resets_at: now + seconds }
    }

    /// Returns the HTTP headers of both Anthropic and OpenAI. Each agent ignores the other's.
    pub(super) fn headers(self) -> String {
        const CLAUDE: &str = "anthropic-ratelimit-unified";
        let status = if self.five_hour < 100 { "allowed" } else { "rejected" };
        let mut headers = format!(
            "{CLAUDE}-status: {status}\r\n{CLAUDE}-representative-claim: five_hour\r\n\
             {CLAUDE}-reset: {}\r\n",
            self.resets_at
        );
        let names = [("5h", "primary"), ("7d", "secondary")];
        for ((claim, slot), (used, minutes, reset)) in names.into_iter().zip(self.windows()) {
            headers += &format!(
                "{CLAUDE}-{claim}-utilization: {}\r\n{CLAUDE}-{claim}-reset: {reset}\r\n\
                 x-codex-{slot}-used-percent: {used}\r\n\
                 x-codex-{slot}-window-minutes: {minutes}\r\n\
                 x-codex-{slot}-reset-at: {reset}\r\n",
                f64::from(used) / 100.0
            );
        }
        headers
    }

    /// Returns the body that Codex gets when it asks OpenAI for the limits.
    pub(super) fn to_codex_json(self) -> Value {
        let [primary, secondary] = self.windows().map(|(used, minutes, reset)| {
            json!({
                "used_percent": used,
                "limit_window_seconds": minutes * 60,
                "reset_after_seconds": 1,
                "reset_at": reset,
            })
        });
        let windows = json!({
            "allowed": true,
            "limit_reached": false,
            "primary_window": primary,
            "secondary_window": secondary,
        });
        json!({"plan_type": "plus", "rate_limit": windows})
    }

    /// Returns each window's percentage used, length in minutes and time of reset.
    fn windows(self) -> [(u8, u32, u64); 2] {
        [(self.five_hour, 300, self.resets_at), (self.weekly, 10_080, self.resets_at + 3 * 86_400)]
    }
}
