//! Tracks one account, by merging what its three sources report.
//!
//! The sources are a snapshot of the agent's folder, a poll of its CLI, and Claude Code's status
//! line. Readings from logs and status lines are called *passive*, since they cost no request.
//!
//! A *window* is one usage limit over a period, such as a week, and a *reading* is one report of
//! how much of it is used. The *provider* is the model vendor.

use std::time::Duration;

use agentnotify_model::Timestamp;
use agentnotify_model::quota::{
    AccountStatus, AgentFolder, LimitWindow, SignIn, StatusLineReading,
};
use serde::{Deserialize, Serialize};

use super::alert::QuotaAlertKind;
use super::observations::{FolderSnapshot, PollOutcome, PolledQuota, QuotaReading};
use super::schedule::PollSchedule;
use super::window_tracker::WindowTracker;

/// The most limits that are tracked for one account. Further ones are ignored.
const MAX_WINDOWS: usize = 16;
/// The most sessions that `sessions` and `hook_sessions` each remember. The oldest go first.
const MAX_SESSIONS: usize = 64;

/// The state of one account, as `quota.json` stores it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub(super) struct Account {
    pub folder: AgentFolder,
    /// The machine that the account is used on, or `None` for this machine.
    pub machine: Option<String>,
    /// Whether an inspection found the account's folder on this machine. Only then is it polled.
    #[serde(rename = "isSurveyed")]
    pub has_local_folder: bool,
    pub sign_in: Option<SignIn>,
    /// Whether the last inspection found that the agent is set up to use an API key.
    pub has_api_key: bool,
    /// When the user last signed out, or another user signed in. Older readings belong to the
    /// earlier sign-in.
    #[serde(rename = "since")]
    pub sign_in_changed_at: Option<Timestamp>,
    #[serde(rename = "standing")]
    pub status: AccountStatus,
    /// Why the last poll failed, if it did.
    pub problem: Option<String>,
    pub plan: Option<String>,
    pub notes: Vec<String>,
    /// One tracker for each limit, sorted by scope and then by length.
    #[serde(rename = "tracks")]
    pub trackers: Vec<WindowTracker>,
    pub schedule: PollSchedule,
    /// What each session's status line last reported, the most recent session last.
    pub sessions: Vec<StatusLineSession>,
    /// The ids of the sessions whose hooks came from the account's folder, the newest last.
    #[serde(rename = "hooked")]
    pub hook_sessions: Vec<String>,
    /// The alerts that readings have caused, until they are taken.
    #[serde(rename = "turns", default)]
    pub pending_alerts: Vec<(QuotaAlertKind, WindowTracker)>,
}

/// The last report of one session's status line, which is kept to recognise repeats.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct StatusLineSession {
    /// Claude Code's id for the session.
    id: String,
    /// A value that changes with each response of the model. It is only compared for equality.
    response: u64,
    windows: Vec<LimitWindow>,
}

impl Account {
    /// Returns the id that the API and the settings use, such as `codex` or `devbox/claude`.
    pub fn id(&self) -> String {
        match &self.machine {
            Some(machine) => format!("{machine}/{}", self.folder),
            None => self.folder.to_string(),
        }
    }

    /// Returns the digest that identifies the signed-in user, if it is known.
    pub fn identity(&self) -> Option<&str> {
        self.sign_in.as_ref()?.identity.as_deref()
    }

    /// Returns whether a hook or a status line has shown that a session uses this account.
    pub fn has_session(&self, id: &str) -> bool {
        self.sessions.iter().any(|session| session.id == id)
            || self.hook_sessions.iter().any(|session| session == id)
    }

    /// Notes that a hook of this account's `session` has just run.
    pub fn record_activity(&mut self, session: &str, now: Timestamp) {
        self.schedule.active_at = Some(now);
        if !self.has_session(session) {
            self.hook_sessions.push(session.to_owned());
            self.hook_sessions.drain(..self.hook_sessions.len().saturating_sub(MAX_SESSIONS));
        }
    }

    /// Applies what an inspection of the account's folder found.
    pub fn record_snapshot(&mut self, snapshot: FolderSnapshot, now: Timestamp) {
        self.has_local_folder = true;
        self.has_api_key = snapshot.has_api_key;
        match snapshot.sign_in {
            Some(sign_in) => self.update_sign_in(sign_in, now),
            None => {
                if self.sign_in.is_some() {
                    self.sign_in = None;
                    self.reset_quota(now);
                }
                self.status = if snapshot.is_installed {
                    AccountStatus::SignedOut
                } else {
                    AccountStatus::NotInstalled
                };
            }
        }
        for reading in snapshot.readings {
            self.record_passive_reading(reading, now);
        }
    }

    /// Applies the outcome of a poll. A failure keeps the figures and delays the next poll.
    pub fn record_poll(&mut self, outcome: PollOutcome, now: Timestamp) {
        self.schedule.asked_at = Some(now);
        self.status = match outcome {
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
                self.plan = plan;
                self.notes = notes;
                // A poll lists all of the account's limits, so a limit that it leaves out no longer
                // exists.
                self.retain_trackers(|tracker| {
                    windows.iter().any(|window| window.is_same_limit(&tracker.window))
                });
                let status =
                    if windows.is_empty() { AccountStatus::NoLimits } else { AccountStatus::Known };
                self.apply_reading(QuotaReading { windows, at: now });
                if is_blocked { AccountStatus::Blocked } else { status }
            }
        };
        self.problem = None;
        // A change of sign-in, above, has cleared the schedule.
        self.schedule.asked_at = Some(now);
        self.schedule.reset_backoff();
    }

    /// Applies a status line's reading, unless it only repeats the session's last one.
    ///
    /// The payload has no time, and an idle session repeats it. So it counts only when the session
    /// has had a response or reports a new figure.
    pub fn record_status_line_reading(&mut self, reading: StatusLineReading, now: Timestamp) {
        let StatusLineReading { session: id, response, idle_seconds, windows, sign_in, .. } =
            reading;
        if let Some(sign_in) = sign_in {
            self.update_sign_in(sign_in, now);
        }
        let position = self.sessions.iter().position(|session| session.id == id);
        let last_report = position.map(|index| self.sessions.remove(index));
        let at = match last_report {
            // The session is new to us, so its figures date from its last activity.
            None => Some(now - Duration::from_secs(idle_seconds)),
            Some(last) if last.response != response => Some(now),
            Some(last) if windows.iter().any(|window| !last.windows.contains(window)) => Some(now),
            Some(_) => None,
        };
        self.sessions.push(StatusLineSession { id, response, windows: windows.clone() });
        self.sessions.drain(..self.sessions.len().saturating_sub(MAX_SESSIONS));
        if let Some(at) = at {
            self.record_passive_reading(QuotaReading { windows, at }, now);
        }
    }

    /// Drops the trackers that `keep` rejects, and queues the withdrawal of their warnings.
    pub fn retain_trackers(&mut self, keep: impl Fn(&WindowTracker) -> bool) {
        let gone = self.trackers.extract_if(.., |tracker| !keep(tracker));
        self.pending_alerts.extend(gone.map(|tracker| (QuotaAlertKind::Lapsed, tracker)));
    }

    /// Applies a reading from a log or a status line, if it belongs to the current sign-in.
    fn record_passive_reading(&mut self, reading: QuotaReading, now: Timestamp) {
        // A time in the future would shut out every later reading.
        if reading.at > now
            || self.sign_in_changed_at.is_some_and(|changed_at| reading.at < changed_at)
        {
            return;
        }
        self.schedule.passive_reading_at = self.schedule.passive_reading_at.max(Some(reading.at));
        // A response since the poll that was refused shows that the sign-in has been renewed.
        if self.status == AccountStatus::Expired && Some(reading.at) > self.schedule.asked_at {
            self.status = AccountStatus::Known;
        }
        self.apply_reading(reading);
    }

    /// Passes each plausible window of a reading to its tracker, which is created if need be.
    fn apply_reading(&mut self, QuotaReading { windows, at }: QuotaReading) {
        for window in windows.into_iter().filter(LimitWindow::is_plausible) {
            let has_room = self.trackers.len() < MAX_WINDOWS;
            match self.trackers.iter_mut().find(|tracker| tracker.window.is_same_limit(&window)) {
                Some(tracker) => {
                    if let Some(kind) = tracker.record_reading(window, at) {
                        self.pending_alerts.push((kind, tracker.clone()));
                    }
                }
                None if has_room => self.trackers.push(WindowTracker::new(window, at)),
                None => {}
            }
        }
        self.trackers.sort_by_key(|tracker| (tracker.window.scope.clone(), tracker.window.minutes));
    }

    /// Merges in what is now known of the sign-in. Another identity discards the figures.
    fn update_sign_in(&mut self, new: SignIn, now: Timestamp) {
        if let (Some(old_identity), Some(new_identity)) = (self.identity(), &new.identity)
            && old_identity != new_identity
        {
            self.sign_in = None;
            self.reset_quota(now);
        }
        if self.sign_in.is_none() {
            self.status = AccountStatus::Unknown;
        }
        let old = self.sign_in.take().unwrap_or_default();
        self.sign_in = Some(SignIn {
            identity: new.identity.or(old.identity),
            email: new.email.or(old.email),
        });
    }

    /// Discards all that belonged to the earlier sign-in. The sessions stay, so that an idle one
    /// cannot bring the old figures back.
    fn reset_quota(&mut self, now: Timestamp) {
        self.retain_trackers(|_| false);
        self.sign_in_changed_at = Some(now);
        self.schedule = PollSchedule::default();
        self.plan = None;
        self.problem = None;
        self.notes = Vec::new();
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
