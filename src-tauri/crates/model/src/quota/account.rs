//! One account, and what each source can say about it.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::schedule::PollSchedule;
use super::window_tracker::WindowTracker;
use super::{
    AccountStatus, LimitWindow, Provider, QuotaAlertKind, QuotaReading, StatusLineReading,
};
use crate::text::{base_name, sha256_hex, without_bom};
use crate::{Timestamp, ValidationError};

const MAX_WINDOWS: usize = 16;
const MAX_SESSIONS: usize = 64;

/// Where an agent keeps one sign-in and its logs. As an account's id it reads `claude` or
/// `claude:/path`.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct AgentFolder {
    pub provider: Provider,
    /// `None` for the usual one.
    pub path: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct SignIn {
    /// A digest of the provider's ids. The address is only a label: it can span organisations.
    pub identity: Option<String>,
    pub email: Option<String>,
}

/// What a folder on this machine shows without running anything.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct FolderSnapshot {
    pub folder: AgentFolder,
    pub is_installed: bool,
    pub sign_in: Option<SignIn>,
    pub readings: Vec<QuotaReading>,
}

/// What came of asking an agent's CLI.
#[derive(Debug, Clone, PartialEq)]
pub enum PollOutcome {
    Success(PolledQuota),
    SignedOut,
    /// An API key, or a plan without windows.
    NoLimits,
    /// The provider refused the sign-in. Only the CLI may renew it.
    Expired,
    Throttled {
        retry_after: Option<Duration>,
    },
    /// Why, as a clause.
    Failed(String),
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct PolledQuota {
    pub sign_in: SignIn,
    pub plan: Option<String>,
    pub windows: Vec<LimitWindow>,
    /// Such as credits and spending caps.
    pub notes: Vec<String>,
    /// The provider refuses work, whatever the percentages.
    pub is_blocked: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub(super) struct Account {
    pub folder: AgentFolder,
    /// `None` for this machine.
    pub machine: Option<String>,
    /// The last survey found its folder. Only then is its CLI run.
    pub is_surveyed: bool,
    pub sign_in: Option<SignIn>,
    /// Readings from before this belong to an earlier sign-in.
    pub since: Option<Timestamp>,
    pub standing: AccountStatus,
    pub problem: Option<String>,
    pub plan: Option<String>,
    pub notes: Vec<String>,
    pub tracks: Vec<WindowTracker>,
    pub schedule: PollSchedule,
    /// What each session's status line last said, the latest last.
    pub sessions: Vec<StatusLineSession>,
    /// The sessions whose hooks came from its folder, the latest last.
    pub hooked: Vec<String>,
    /// Turns that readings have shown, until they are told.
    #[serde(default)]
    pub turns: Vec<(QuotaAlertKind, WindowTracker)>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct StatusLineSession {
    id: String,
    response: u64,
    windows: Vec<LimitWindow>,
}

impl AgentFolder {
    pub fn default_for(provider: Provider) -> Self {
        Self { provider, path: None }
    }

    /// `work` for `~/.claude-work`.
    pub(super) fn nickname(&self) -> Option<&str> {
        let name = base_name(self.path.as_deref()?)?.trim_start_matches('.');
        let rest = name.strip_prefix(self.provider.as_str()).and_then(|it| it.strip_prefix('-'));
        Some(rest.unwrap_or(name))
    }
}

impl fmt::Display for AgentFolder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.path {
            Some(path) => write!(f, "{}:{path}", self.provider),
            None => self.provider.fmt(f),
        }
    }
}

impl FromStr for AgentFolder {
    type Err = ValidationError;

    fn from_str(id: &str) -> Result<Self, ValidationError> {
        let (provider, path) = id.split_once(':').map_or((id, None), |(a, b)| (a, Some(b)));
        Ok(Self { provider: provider.parse()?, path: path.map(str::to_owned) })
    }
}

serde_as_text!(AgentFolder);

impl SignIn {
    /// Claude Code's `.claude.json` grows to tens of megabytes.
    pub const MAX_CLAUDE_STATE_BYTES: u64 = 64 << 20;

    pub fn new(ids: [Option<&str>; 2], email: Option<&str>) -> Self {
        let digest = |user| sha256_hex(format!("{user} {}", ids[1].unwrap_or_default()));
        Self { identity: ids[0].map(digest), email: email.map(str::to_owned) }
    }

    /// From `.claude.json`, which names the account and holds no token of it.
    pub fn from_claude_state(json: &[u8]) -> serde_json::Result<Option<Self>> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct State {
            oauth_account: Option<serde_json::Value>,
        }
        Ok(crate::json::from_slice::<State>(without_bom(json))?.oauth_account.map(|account| {
            let field = |name| account.get(name).and_then(|value| value.as_str());
            Self::new([field("accountUuid"), field("organizationUuid")], field("emailAddress"))
        }))
    }
}

impl Account {
    pub fn id(&self) -> String {
        match &self.machine {
            Some(machine) => format!("{machine}/{}", self.folder),
            None => self.folder.to_string(),
        }
    }

    pub fn identity(&self) -> Option<&str> {
        self.sign_in.as_ref()?.identity.as_deref()
    }

    pub fn has_session(&self, id: &str) -> bool {
        self.sessions.iter().map(|session| &session.id).chain(&self.hooked).any(|it| it == id)
    }

    pub fn record_activity(&mut self, session: &str, now: Timestamp) {
        self.schedule.active_at = Some(now);
        if !self.has_session(session) {
            self.hooked.push(session.to_owned());
            self.hooked.drain(..self.hooked.len().saturating_sub(MAX_SESSIONS));
        }
    }

    pub fn record_snapshot(&mut self, survey: FolderSnapshot, now: Timestamp) {
        self.is_surveyed = true;
        match survey.sign_in {
            Some(sign_in) => self.update_sign_in(sign_in, now),
            None => {
                if self.sign_in.take().is_some() {
                    self.reset_quota(now);
                }
                self.standing = if survey.is_installed {
                    AccountStatus::SignedOut
                } else {
                    AccountStatus::NotInstalled
                };
            }
        }
        survey.readings.into_iter().for_each(|reading| self.record_passive_reading(reading, now));
    }

    pub fn record_poll(&mut self, outcome: PollOutcome, now: Timestamp) {
        self.schedule.asked_at = Some(now);
        self.standing = match outcome {
            PollOutcome::Failed(reason) => return self.record_poll_failure(reason, None, now),
            PollOutcome::Throttled { retry_after } => {
                return self.record_poll_failure(
                    "the provider wants fewer requests".into(),
                    retry_after,
                    now,
                );
            }
            PollOutcome::Expired => AccountStatus::Expired,
            PollOutcome::SignedOut => AccountStatus::SignedOut,
            PollOutcome::NoLimits => AccountStatus::NoLimits,
            PollOutcome::Success(PolledQuota { sign_in, plan, windows, notes, is_blocked }) => {
                self.update_sign_in(sign_in, now);
                (self.plan, self.notes) = (plan, notes);
                self.retain_trackers(|track| {
                    windows.iter().any(|it| it.is_same_limit(&track.window))
                });
                let usual =
                    if windows.is_empty() { AccountStatus::NoLimits } else { AccountStatus::Known };
                self.apply_reading(QuotaReading { windows, at: now });
                if is_blocked { AccountStatus::Blocked } else { usual }
            }
        };
        self.problem = None;
        self.schedule.asked_at = Some(now);
        self.schedule.reset_backoff();
    }

    /// The payload has no time, and an idle session repeats it. So it counts only when the session
    /// has had a response or says something new.
    pub fn record_status_line_reading(&mut self, tap: StatusLineReading, now: Timestamp) {
        let StatusLineReading { session: id, response, idle_seconds, windows, sign_in, .. } = tap;
        if let Some(sign_in) = sign_in {
            self.update_sign_in(sign_in, now);
        }
        let known = self.sessions.iter().position(|session| session.id == id);
        let at = match known.map(|index| self.sessions.remove(index)) {
            None => Some(now - Duration::from_secs(idle_seconds)),
            Some(last) => (last.response != response
                || windows.iter().any(|window| !last.windows.contains(window)))
            .then_some(now),
        };
        self.sessions.push(StatusLineSession { id, response, windows: windows.clone() });
        self.sessions.drain(..self.sessions.len().saturating_sub(MAX_SESSIONS));
        if let Some(at) = at {
            self.record_passive_reading(QuotaReading { windows, at }, now);
        }
    }

    /// Withdraws the warnings about those that go.
    pub fn retain_trackers(&mut self, keep: impl Fn(&WindowTracker) -> bool) {
        let gone = self.tracks.extract_if(.., |track| !keep(track));
        self.turns.extend(gone.map(|track| (QuotaAlertKind::Lapsed, track)));
    }

    fn record_passive_reading(&mut self, reading: QuotaReading, now: Timestamp) {
        // A time in the future would shut out every later reading.
        if reading.at > now || self.since.is_some_and(|since| reading.at < since) {
            return;
        }
        self.schedule.overheard_at = self.schedule.overheard_at.max(Some(reading.at));
        if self.standing == AccountStatus::Expired && Some(reading.at) > self.schedule.asked_at {
            self.standing = AccountStatus::Known;
        }
        self.apply_reading(reading);
    }

    fn apply_reading(&mut self, QuotaReading { windows, at }: QuotaReading) {
        for window in windows.into_iter().filter(LimitWindow::is_plausible) {
            let has_room = self.tracks.len() < MAX_WINDOWS;
            match self.tracks.iter_mut().find(|track| track.window.is_same_limit(&window)) {
                Some(track) => {
                    self.turns
                        .extend(track.record_reading(window, at).map(|turn| (turn, track.clone())));
                }
                None if has_room => self.tracks.push(WindowTracker::new(window, at)),
                None => {}
            }
        }
        self.tracks.sort_by_key(|track| (track.window.scope.clone(), track.window.minutes));
    }

    fn update_sign_in(&mut self, new: SignIn, now: Timestamp) {
        if self.identity().zip(new.identity.as_deref()).is_some_and(|(old, new)| old != new) {
            self.sign_in = None;
            self.reset_quota(now);
        }
        if self.sign_in.is_none() {
            self.standing = AccountStatus::Unknown;
        }
        let old = self.sign_in.take().unwrap_or_default();
        let (identity, email) = (new.identity.or(old.identity), new.email.or(old.email));
        self.sign_in = Some(SignIn { identity, email });
    }

    /// The sessions stay, so that an idle one cannot bring the old account's figures back.
    fn reset_quota(&mut self, now: Timestamp) {
        self.retain_trackers(|_| false);
        (self.since, self.schedule) = (Some(now), PollSchedule::default());
        (self.plan, self.problem, self.notes) = Default::default();
    }

    fn record_poll_failure(
        &mut self,
        reason: String,
        retry_after: Option<Duration>,
        now: Timestamp,
    ) {
        self.problem = Some(reason);
        self.schedule.back_off(retry_after, now);
    }
}
