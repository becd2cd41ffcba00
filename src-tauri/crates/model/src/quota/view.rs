//! Accounts as the API shows them, and their wording for menus and terminals.

use std::time::Duration;

use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};

use super::account::Account;
use super::window_tracker::WindowTracker;
use super::{FIVE_HOURS_IN_MINUTES, Pace, Provider};
use crate::api::{Check, Summary};
use crate::config::QuotaSettings;
use crate::{MINUTE, Timestamp};

pub(super) const FRESH_READING_LIFETIME: Duration = MINUTE.saturating_mul(30);
const ACTIVITY_TIMEOUT: Duration = MINUTE.saturating_mul(FIVE_HOURS_IN_MINUTES);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Quota {
    pub enabled: bool,
    pub accounts: Vec<QuotaAccount>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct QuotaAccount {
    /// `claude`, `claude:FOLDER`, or either after `MACHINE/`.
    pub id: String,
    pub provider: Provider,
    /// The person's label, or else one such as `Claude work`.
    pub name: String,
    pub email: Option<String>,
    pub plan: Option<String>,
    /// Null for the usual one.
    pub folder: Option<String>,
    /// Null for this one.
    pub machine: Option<String>,
    pub standing: AccountStatus,
    /// What is amiss and what to do about it, as sentences.
    pub advice: Option<String>,
    /// Such as credits and spending caps.
    pub notes: Vec<String>,
    pub windows: Vec<QuotaWindow>,
    pub hidden: bool,
    pub in_tray: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct QuotaWindow {
    /// Such as `5-hour` or `Weekly Opus`.
    pub name: String,
    pub minutes: u32,
    /// The model that it is limited to.
    pub scope: Option<String>,
    /// Null once it has reset, until the next reading.
    pub left_percent: Option<u8>,
    pub level: QuotaLevel,
    pub resets_at: Option<Timestamp>,
    /// When the provider gave the figure.
    pub read_at: Timestamp,
    pub stale: bool,
    pub pace: Option<Pace>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[cfg_attr(test, derive(ts_rs::TS))]
pub enum AccountStatus {
    Known,
    #[default]
    Unknown,
    NotInstalled,
    SignedOut,
    Expired,
    NoLimits,
    Blocked,
}

/// By the thresholds for alerts: past the first, and past the last.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[cfg_attr(test, derive(ts_rs::TS))]
pub enum QuotaLevel {
    Ample,
    Low,
    Critical,
}

/// The body of `/v1/status`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct StatusResponse {
    #[serde(flatten)]
    pub summary: Summary,
    /// The accounts that have windows. Absent when none has.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub quota: Vec<QuotaAccount>,
}

impl Account {
    pub(super) fn view(&self, settings: &QuotaSettings, now: Timestamp) -> QuotaAccount {
        let id = self.id();
        let choice = settings.account_settings(&id);
        let read_at = self.tracks.iter().map(|track| track.read_at).max();
        let has_come_since = read_at > self.schedule.asked_at;
        // A sign-in through a variable shows in no file, yet its sessions bring readings.
        let is_at_work =
            has_come_since && read_at.is_some_and(|at| now.since(at) < ACTIVITY_TIMEOUT);
        let standing = match self.standing {
            AccountStatus::Expired | AccountStatus::Blocked => self.standing,
            AccountStatus::Unknown if read_at.is_some() => AccountStatus::Known,
            _ if is_at_work => AccountStatus::Known,
            standing => standing,
        };
        let tracks = self.tracks.iter();
        let tracks = tracks
            .filter(|_| !matches!(standing, AccountStatus::SignedOut | AccountStatus::NoLimits));
        QuotaAccount {
            provider: self.folder.provider,
            name: choice.and_then(|it| it.label.clone()).unwrap_or_else(|| self.name()),
            email: self.sign_in.as_ref().and_then(|sign_in| sign_in.email.clone()),
            plan: self.plan.clone(),
            folder: self.folder.path.clone(),
            machine: self.machine.clone(),
            standing,
            advice: self.advice(standing, self.problem.as_deref().filter(|_| !has_come_since)),
            notes: self.notes.clone(),
            windows: tracks.map(|it| it.view(&settings.quota_alert_percents, now)).collect(),
            hidden: choice.is_some_and(|choice| choice.hidden),
            in_tray: choice.is_some_and(|choice| choice.in_tray),
            id,
        }
    }

    fn name(&self) -> String {
        let mut words = vec![self.folder.provider.display_name()];
        words.extend(self.folder.nickname());
        words.extend(self.machine.iter().flat_map(|machine| ["on", machine]));
        words.join(" ")
    }

    fn advice(&self, standing: AccountStatus, problem: Option<&str>) -> Option<String> {
        let program = self.folder.provider;
        Some(match (standing, problem) {
            (AccountStatus::SignedOut, _) => {
                format!("Run {program} and sign in with a subscription.")
            }
            (AccountStatus::Expired, _) => format!("Run {program}, which renews its own sign-in."),
            (AccountStatus::Blocked, _) => {
                "The provider refuses work, whatever is left.".to_owned()
            }
            (AccountStatus::NoLimits, _) => {
                "API keys and some plans have no such allowance.".to_owned()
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
    fn view(&self, thresholds: &[u8], now: Timestamp) -> QuotaWindow {
        let current = Some(&self.window).filter(|window| !window.has_reset(now));
        let left_percent = current.map(|window| window.left_percent());
        let is_within = |threshold: Option<&u8>| {
            left_percent.is_some_and(|left| left <= threshold.copied().unwrap_or(0))
        };
        let level = match [thresholds.iter().min(), thresholds.iter().max()].map(is_within) {
            [true, _] => QuotaLevel::Critical,
            [_, true] => QuotaLevel::Low,
            _ => QuotaLevel::Ample,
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
            pace: current
                .filter(|_| !stale)
                .and_then(|window| Pace::for_window(window, self.read_at)),
        }
    }
}

impl Quota {
    /// The accounts that the person has not hidden.
    pub fn visible_accounts(&self) -> impl Iterator<Item = &QuotaAccount> {
        self.accounts.iter().filter(|account| !account.hidden)
    }

    /// Returns `doctor`'s checks: a warning for each account that is amiss, then one for the rest.
    /// An agent that is unused or signed out is no fault.
    pub fn doctor_checks(&self) -> Vec<Check> {
        const NAME: &str = "quota";
        if !self.enabled {
            return vec![Check::ok(NAME, "turned off")];
        }
        let is_amiss = |account: &QuotaAccount| match account.standing {
            AccountStatus::Expired | AccountStatus::Blocked => true,
            AccountStatus::Known | AccountStatus::Unknown => {
                account.windows.iter().all(|it| it.stale)
            }
            AccountStatus::NotInstalled | AccountStatus::SignedOut | AccountStatus::NoLimits => {
                false
            }
        };
        let (mut checks, mut others) = (Vec::new(), Vec::new());
        for account in &self.accounts {
            let state = if account.hidden { "hidden".to_owned() } else { account.short_summary() };
            let detail = format!("{}: {state}", account.name);
            match &account.advice {
                Some(advice) if !account.hidden && is_amiss(account) => {
                    checks.push(Check::warning(NAME, detail, advice));
                }
                _ => others.push(detail),
            }
        }
        if !others.is_empty() {
            checks.push(Check::ok(NAME, others.join("; ")));
        }
        checks
    }
}

impl QuotaAccount {
    /// The shortest window of the whole account: the five-hour one, on plans that have it.
    pub fn main_window(&self) -> Option<&QuotaWindow> {
        self.windows.iter().find(|window| window.scope.is_none())
    }

    /// `5h 58%, week 83%`, or why there are no figures.
    pub fn short_summary(&self) -> String {
        let caveat = self.standing.describe().map(str::to_owned);
        let parts = self.windows.iter().map(QuotaWindow::short_summary).chain(caveat);
        parts.collect::<Vec<_>>().join(", ")
    }
}

impl QuotaWindow {
    /// `58% left`.
    pub fn describe_remaining(&self) -> String {
        self.left_percent
            .map_or("renewed, no new reading yet".to_owned(), |left| format!("{left}% left"))
    }

    /// `5-hour: 58% left, resets 14:30`.
    pub fn describe(&self, now: Timestamp, zone: &TimeZone) -> String {
        let mut text = format!("{}: {}", self.name, self.describe_remaining());
        if self.left_percent.is_some() {
            let clock = |time: Timestamp| time.format_local(now, zone);
            text.extend(self.resets_at.map(|reset| format!(", resets {}", clock(reset))));
            text.extend(self.stale.then(|| format!(" (as of {})", clock(self.read_at))));
        }
        text
    }

    /// `5h 58%`, with a `~` if the figure is old.
    fn short_summary(&self) -> String {
        let name = match self.minutes {
            FIVE_HOURS_IN_MINUTES => self.name.replacen("5-hour", "5h", 1),
            _ => self.name.replacen("Weekly", "week", 1).replacen("Monthly", "month", 1),
        };
        match self.left_percent {
            Some(left) => format!("{name} {}{left}%", if self.stale { "~" } else { "" }),
            None => format!("{name} reset"),
        }
    }
}

impl AccountStatus {
    /// `None` when the figures say it all.
    pub fn describe(self) -> Option<&'static str> {
        Some(match self {
            Self::Known => return None,
            Self::Unknown => "no reading yet",
            Self::NotInstalled => "not installed",
            Self::SignedOut => "signed out",
            Self::Expired => "sign-in expired",
            Self::NoLimits => "no plan limits",
            Self::Blocked => "blocked",
        })
    }
}
