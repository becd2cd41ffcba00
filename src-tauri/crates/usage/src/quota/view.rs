//! Builds the API's view of an account from its tracked state and the user's settings.
//!
//! A *window* is one usage limit over a period, and a *reading* is one report of how much is used.

use std::time::Duration;

use agentnotify_model::config::QuotaSettings;
use agentnotify_model::quota::{
    AccountStatus, FIVE_HOURS_IN_MINUTES, Pace, QuotaAccount, QuotaLevel, QuotaWindow,
};
use agentnotify_model::{MINUTE, Timestamp};

use super::account::Account;
use super::window_tracker::WindowTracker;

/// The age at which a reading is shown as stale.
pub(super) const FRESH_READING_LIFETIME: Duration = MINUTE.saturating_mul(30);
/// How long a reading counts as proof that the account is signed in.
const ACTIVITY_TIMEOUT: Duration = MINUTE.saturating_mul(FIVE_HOURS_IN_MINUTES);

impl Account {
    /// Returns the account as the API shows it at `now`.
    pub(super) fn view(&self, settings: &QuotaSettings, now: Timestamp) -> QuotaAccount {
        let id = self.id();
        let account_settings = settings.account_settings(&id);
        let read_at = self.trackers.iter().map(|tracker| tracker.read_at).max();
        // `None` sorts lowest, so any reading counts if there has been no poll.
        let has_reading_since_poll = read_at > self.schedule.asked_at;
        // A sign-in through an environment variable shows in no file, yet its sessions bring
        // readings.
        let is_in_use =
            has_reading_since_poll && read_at.is_some_and(|at| now.since(at) < ACTIVITY_TIMEOUT);
        let status = match self.status {
            AccountStatus::Expired | AccountStatus::Blocked => self.status,
            AccountStatus::Unknown if read_at.is_some() => AccountStatus::Known,
            _ if is_in_use => AccountStatus::Known,
            // Claude Code reports an API key exactly as it reports being signed out.
            AccountStatus::SignedOut if self.has_api_key => AccountStatus::NoLimits,
            status => status,
        };

        let windows = if matches!(status, AccountStatus::SignedOut | AccountStatus::NoLimits) {
            Vec::new()
        } else {
            let thresholds = &settings.quota_alert_percents;
            self.trackers.iter().map(|tracker| tracker.view(thresholds, now)).collect()
        };
        let problem = if has_reading_since_poll { None } else { self.problem.as_deref() };
        QuotaAccount {
            provider: self.folder.provider,
            name: account_settings
                .and_then(|entry| entry.label.clone())
                .unwrap_or_else(|| self.name()),
            email: self.sign_in.as_ref().and_then(|sign_in| sign_in.email.clone()),
            plan: self.plan.clone(),
            folder: self.folder.path.clone(),
            machine: self.machine.clone(),
            standing: status,
            advice: self.advice(status, problem),
            notes: self.notes.clone(),
            windows,
            hidden: account_settings.is_some_and(|entry| entry.hidden),
            in_tray: account_settings.is_some_and(|entry| entry.in_tray),
            id,
        }
    }

    /// Returns the name for an account that has no label, such as `Claude work on devbox`.
    fn name(&self) -> String {
        let mut words = vec![self.folder.provider.display_name()];
        words.extend(self.folder.nickname());
        if let Some(machine) = &self.machine {
            words.extend(["on", machine]);
        }
        words.join(" ")
    }

    /// Returns what the user should know or do. `problem` is why the last poll failed.
    fn advice(&self, status: AccountStatus, problem: Option<&str>) -> Option<String> {
        let program = self.folder.provider;
        Some(match (status, problem) {
            (AccountStatus::SignedOut, _) => format!("Run {program} and sign in."),
            (AccountStatus::Expired, _) => format!("Run {program}, which renews its own sign-in."),
            (AccountStatus::Blocked, _) => {
                "The provider refuses work, whatever is left.".to_owned()
            }
            (AccountStatus::NoLimits, _) => {
                "API keys and some plans have no quota. `agentnotify usage` shows what they cost."
                    .to_owned()
            }
            (_, Some(problem)) => format!("The last refresh failed: {problem}."),
            (AccountStatus::Unknown, None) => {
                format!("It shows after the next reply in {program}.")
            }
            (AccountStatus::Known | AccountStatus::NotInstalled, None) => return None,
        })
    }
}

impl WindowTracker {
    /// Returns the window as the API shows it. `thresholds` are the percentages left that raise
    /// alerts.
    fn view(&self, thresholds: &[u8], now: Timestamp) -> QuotaWindow {
        let current = if self.window.has_reset(now) { None } else { Some(&self.window) };
        let left_percent = current.map(|window| window.left_percent());
        let is_within = |threshold: Option<&u8>| {
            // Without any thresholds, a limit that is used up still counts as critical.
            left_percent.is_some_and(|left| left <= threshold.copied().unwrap_or(0))
        };
        let level = if is_within(thresholds.iter().min()) {
            QuotaLevel::Critical
        } else if is_within(thresholds.iter().max()) {
            QuotaLevel::Low
        } else {
            QuotaLevel::Ample
        };
        let stale = now.since(self.read_at) >= FRESH_READING_LIFETIME;
        QuotaWindow {
            name: self.window.name(),
            minutes: self.window.minutes,
            scope: self.window.scope.clone(),
            left_percent,
            level,
            resets_at: self.window.resets_at,
            read_at: self.read_at,
            stale,
            pace: match current {
                Some(window) if !stale => Pace::for_window(window, self.read_at),
                _ => None,
            },
        }
    }
}
