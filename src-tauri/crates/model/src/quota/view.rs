//! Defines accounts and their quota as the API shows them, and words them for menus and terminals.
//!
//! A *provider* is the model vendor behind a coding agent. A *window* is one of its usage limits
//! over a period, such as five hours or a week. A *reading* is one report of how much has been
//! used.

use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};

use super::{FIVE_HOURS_IN_MINUTES, Pace, Provider};
use crate::Timestamp;
use crate::api::Summary;
use crate::check::Check;

/// The quota of every known account, as last read.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Quota {
    /// Whether quota is tracked at all, which the `quotaEnabled` setting decides.
    pub enabled: bool,
    /// The accounts, including hidden ones. Empty while tracking is turned off.
    pub accounts: Vec<QuotaAccount>,
}

/// One sign-in to a coding agent, with what is left of its limits.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct QuotaAccount {
    /// The account's id: `claude` or `claude:FOLDER`, with `MACHINE/` in front for another machine.
    pub id: String,
    /// The coding agent that the account belongs to.
    pub provider: Provider,
    /// The label that the user gave the account, or else a name such as `Claude work`.
    pub name: String,
    /// The email address of the user who is signed in, if known.
    pub email: Option<String>,
    /// The model vendor's name for the subscription, such as `max`, if known.
    pub plan: Option<String>,
    /// The folder that holds the sign-in. Null for the agent's default folder.
    pub folder: Option<String>,
    /// The machine that the account is used on. Null for this machine.
    pub machine: Option<String>,
    /// The account's status, which says why it has no figures if it has none.
    pub standing: AccountStatus,
    /// What is wrong and what to do about it, as sentences. Null if nothing is wrong.
    pub advice: Option<String>,
    /// Further facts from the model vendor, such as credits and spending caps.
    pub notes: Vec<String>,
    /// The account's limits. Those of the whole account come first, shortest first.
    pub windows: Vec<QuotaWindow>,
    /// Whether the user has hidden the account, which also stops its polls and alerts.
    pub hidden: bool,
    /// Whether the account has a tray icon of its own.
    pub in_tray: bool,
}

/// One usage limit over a period of time, and how much of it is left.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct QuotaWindow {
    /// The window's name, such as `5-hour` or `Weekly Opus`.
    pub name: String,
    /// The window's length.
    pub minutes: u32,
    /// The model that the limit applies to. Null if it applies to the whole account.
    pub scope: Option<String>,
    /// The percentage that is left. Null once the window has reset, until the next reading.
    pub left_percent: Option<u8>,
    /// How the percentage compares with the thresholds for alerts.
    pub level: QuotaLevel,
    /// When the window ends, if the provider says.
    pub resets_at: Option<Timestamp>,
    /// When the provider gave the figure.
    pub read_at: Timestamp,
    /// Whether the figure is at least 30 minutes old.
    pub stale: bool,
    /// How fast the limit is being used. Null if the figure is stale or allows no forecast.
    pub pace: Option<Pace>,
}

/// Whether an account has quota figures, and if not, why.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub enum AccountStatus {
    /// The provider has reported figures.
    Known,
    /// The user is signed in, but no reading has arrived yet.
    #[default]
    Unknown,
    /// The coding agent was not found on this machine.
    NotInstalled,
    /// Nobody is signed in, and no API key is known to be in use.
    SignedOut,
    /// The provider refused the sign-in. Running the coding agent renews it.
    Expired,
    /// The account uses an API key, or a plan without such limits.
    NoLimits,
    /// The provider refuses work, whatever the percentages say.
    Blocked,
}

/// How much of a limit is left, measured against the `quotaAlertPercents` setting.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub enum QuotaLevel {
    /// More is left than any threshold.
    Ample,
    /// The highest threshold has been reached.
    Low,
    /// The lowest threshold has been reached.
    Critical,
}

/// The body of `/v1/status`: what is waiting, and how much quota is left.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct StatusResponse {
    /// The counts of what is waiting for the user.
    #[serde(flatten)]
    pub summary: Summary,
    /// The accounts that have windows. Absent when none has.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub quota: Vec<QuotaAccount>,
}

impl Quota {
    /// Returns the accounts that the user has not hidden.
    pub fn visible_accounts(&self) -> impl Iterator<Item = &QuotaAccount> {
        self.accounts.iter().filter(|account| !account.hidden)
    }

    /// Returns `doctor`'s checks: a warning for each account with a problem, then one line for the
    /// rest. An agent that is unused or signed out is not a problem.
    pub fn doctor_checks(&self) -> Vec<Check> {
        const NAME: &str = "quota";
        if !self.enabled {
            return vec![Check::ok(NAME, "turned off")];
        }
        let has_problem = |account: &QuotaAccount| match account.standing {
            AccountStatus::Expired | AccountStatus::Blocked => true,
            AccountStatus::Known | AccountStatus::Unknown => {
                // This is also true of an account that has no figures yet.
                account.windows.iter().all(|window| window.stale)
            }
            AccountStatus::NotInstalled | AccountStatus::SignedOut | AccountStatus::NoLimits => {
                false
            }
        };

        let mut checks = Vec::new();
        let mut unproblematic = Vec::new();
        for account in &self.accounts {
            let state = if account.hidden { "hidden".to_owned() } else { account.short_summary() };
            let detail = format!("{}: {state}", account.name);
            match &account.advice {
                Some(advice) if !account.hidden && has_problem(account) => {
                    checks.push(Check::warning(NAME, detail, advice));
                }
                _ => unproblematic.push(detail),
            }
        }
        if !unproblematic.is_empty() {
            checks.push(Check::ok(NAME, unproblematic.join("; ")));
        }
        checks
    }
}

impl QuotaAccount {
    /// Returns the shortest window of the whole account: the five-hour one, on plans that have it.
    pub fn main_window(&self) -> Option<&QuotaWindow> {
        self.windows.iter().find(|window| window.scope.is_none())
    }

    /// Returns the figures in brief, such as `5h 58%, week 83%`, or the reason why there are none.
    pub fn short_summary(&self) -> String {
        let mut parts: Vec<_> = self.windows.iter().map(QuotaWindow::short_summary).collect();
        if let Some(status) = self.standing.describe() {
            parts.push(status.to_owned());
        }
        parts.join(", ")
    }
}

impl QuotaWindow {
    /// Returns what is left in words, such as `58% left`.
    pub fn describe_remaining(&self) -> String {
        match self.left_percent {
            Some(left) => format!("{left}% left"),
            None => "renewed, no new reading yet".to_owned(),
        }
    }

    /// Returns a line about the window, such as `5-hour: 58% left, resets 14:30`.
    pub fn describe(&self, now: Timestamp, zone: &TimeZone) -> String {
        let mut text = format!("{}: {}", self.name, self.describe_remaining());
        if self.left_percent.is_some() {
            let clock = |time: Timestamp| time.format_local(now, zone);
            if let Some(reset) = self.resets_at {
                text += &format!(", resets {}", clock(reset));
            }
            if self.stale {
                text += &format!(" (as of {})", clock(self.read_at));
            }
        }
        text
    }

    /// Returns the window in brief, such as `5h 58%`, with a `~` if the figure is stale.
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
    /// Returns the status in a few words, or `None` if the figures need no explanation.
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
