//! The bodies of `/v1` that are more than a notification.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::sync::Arc;
use std::time::Duration;

use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::Question;
use crate::agent::{AgentId, AgentRow};
use crate::channel::ChannelId;
use crate::fields::{Fields, required};
use crate::link::{LinkName, OutOfReachMachine};
use crate::location::Jump;
use crate::text::pluralize;
use crate::{
    DAY, Notification, NotificationId, NotificationType, Pause, Status, Timestamp, ValidationError,
};

/// The header, set to `true`, of a reply whose array was cut at the request's `limit`.
pub const HAS_MORE_HEADER: &str = "has-more";

/// The history's names are those by which it can be filtered.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct HistoryNames {
    /// The projects, and the folders of notifications that name none.
    pub places: Vec<String>,
    pub agents: Vec<String>,
}

/// Old history is the closed notifications that a period of retention would delete.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct OldHistoryCount {
    pub count: u64,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Health {
    pub status: String,
    pub version: String,
    pub pid: u32,
    pub uptime_seconds: u64,
    pub active_count: u64,
    pub api_version: String,
    pub server_time_utc: Timestamp,
    /// It shows notifications on a tray, or as toasts.
    #[serde(default)]
    pub has_desktop: bool,
}

/// What the tray icon and a status line show.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Summary {
    /// Active notifications of the attention types.
    pub waiting: u64,
    /// All active notifications.
    pub active: u64,
    pub pause: Option<Pause>,
    /// The machines that cannot be heard. While there are any, more may be waiting.
    #[serde(default)]
    pub out_of_reach: Vec<OutOfReachMachine>,
    /// This machine's agents report through a link or a forwarded socket, past this broker.
    #[serde(default)]
    pub reports_elsewhere: bool,
}

/// The active notifications, arranged as the popover and the tray menu show them.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Overview {
    pub summary: Summary,
    /// Those of the attention types, longest wait first.
    pub waiting: Vec<Notification>,
    /// The others, newest first.
    pub recent: Vec<Notification>,
    /// How each type in the two lists looks.
    pub styles: BTreeMap<NotificationType, TypeStyle>,
    /// The pending questions of those notifications.
    pub questions: Vec<Question>,
    /// Those of the notifications whose machine is out of reach.
    #[serde(default)]
    pub out_of_reach_ids: Vec<NotificationId>,
    /// The coding agents that report through hooks, those that wait first.
    pub agents: Vec<AgentRow>,
    /// True until a notification is stored, other than one with the key `welcome`.
    pub first_run: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct TypeStyle {
    pub label: String,
    /// `#RRGGBB` for a custom type. The others take their colour from the theme.
    pub accent_color: Option<String>,
}

/// One line of `agentnotify doctor`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Check {
    pub name: String,
    pub verdict: Verdict,
    pub detail: String,
    pub remedy: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[cfg_attr(test, derive(ts_rs::TS))]
pub enum Verdict {
    Ok,
    Warning,
    Failed,
}

/// What became of a batch of queued records.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct ReplayReport {
    /// Notifications that had not been seen before.
    pub delivered: u64,
    /// The positions in the batch of the records that can never be accepted.
    pub refused: Vec<usize>,
}

/// A coding agent that can be connected.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct AgentConnection {
    pub id: String,
    pub name: String,
    /// It is installed on this machine.
    pub present: bool,
    pub connected: bool,
    /// Connecting it again would mend one of its problems.
    pub repairable: bool,
    pub problems: Vec<Check>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct AgentConnectionPlan {
    pub changes: Vec<FileChange>,
    /// What is left for the person to do.
    pub notes: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct FileChange {
    pub path: String,
    pub description: String,
    pub diff: String,
}

/// What became of an ARC event.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct ArcEventResult {
    pub notification: Arc<Notification>,
    pub interaction: Option<Question>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct StatusChange {
    pub status: Status,
}

/// With neither, it is the longest wait.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct JumpRequest {
    /// A notification's.
    pub id: Option<String>,
    pub agent_id: Option<AgentId>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct PauseRequest {
    /// Absent for a pause that lasts until it is ended.
    #[cfg_attr(feature = "openapi", schema(minimum = 1, maximum = 31536000))]
    pub seconds: Option<u64>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct ErrorBody {
    /// For people; it may change.
    pub error: String,
    /// For programs.
    pub code: ErrorCode,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[cfg_attr(test, derive(ts_rs::TS))]
pub enum ErrorCode {
    Invalid,
    Unauthorized,
    Forbidden,
    NotFound,
    MethodNotAllowed,
    Timeout,
    Conflict,
    TooLarge,
    RateLimited,
    Internal,
}

/// One event of the change feed and of `/v1/stream`.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(tag = "event")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub enum Change {
    #[serde(rename = "notification.created")]
    Created(Card),
    /// Its content or its status changed.
    #[serde(rename = "notification.updated")]
    Updated(Card),
    /// It was made or changed by a record from the offline queue.
    #[serde(rename = "notification.replayed")]
    Replayed { notification: Arc<Notification> },
    /// It was opened or settled.
    #[serde(rename = "interaction.changed")]
    Question { interaction: Arc<Question> },
    /// It was registered, changed its state, or went.
    #[serde(rename = "agent.changed")]
    Agent {
        #[serde(rename = "agentId")]
        agent_id: AgentId,
    },
    /// The person asked to be taken to a terminal.
    #[serde(rename = "jump.made")]
    Jumped {
        /// The active notifications that came from there.
        #[serde(rename = "notificationIds")]
        notifications: Vec<NotificationId>,
        jump: Jump,
        /// It came from a toast or a menu, which has nowhere to show how far it got.
        #[serde(skip)]
        is_unreported: bool,
    },
    /// Entries arrived or were acked, or how it is woken changed.
    #[serde(rename = "inbox.changed")]
    Inbox {
        #[serde(rename = "agentId")]
        agent_id: AgentId,
    },
    /// It was added or removed, or its settings or its token changed.
    #[serde(rename = "host.changed")]
    Host {
        #[serde(rename = "hostId")]
        host_id: String,
    },
    /// A stream, a subscription or a timer came, changed or went.
    #[serde(rename = "follow.changed")]
    Following,
    /// It was added or removed, or its state changed.
    #[serde(rename = "link.changed")]
    Link { name: LinkName },
    /// A forwarded machine went out of reach or returned, or this machine's agents began or ceased
    /// to report elsewhere.
    #[serde(rename = "reach.changed")]
    Reach,
    /// Closed notifications were deleted.
    #[serde(rename = "history.pruned")]
    Pruned { count: u64 },
    /// A setting changed, or a pause began or ended.
    #[serde(rename = "settings.changed")]
    Settings { pause: Option<Pause> },
    /// A channel or a route was added, changed or removed.
    #[serde(rename = "channels.changed")]
    Channels,
    /// One of this channel's deliveries was queued or moved on, or its health changed.
    #[serde(rename = "outbox.changed")]
    Outbox {
        #[serde(rename = "providerId")]
        channel_id: ChannelId,
    },
    /// What `/v1/quota` shows changed.
    #[serde(rename = "quota.changed")]
    Quota,
    /// Changes were missed: read the state again.
    #[serde(rename = "reset")]
    Reset,
}

/// A notification, with the question that it shows.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Card {
    pub notification: Arc<Notification>,
    /// Only while it is pending. The stream has events of their own for questions.
    #[serde(skip)]
    pub question: Option<Arc<Question>>,
    /// It is new, its priority rose, or it came to need attention.
    #[serde(skip)]
    pub is_alert: bool,
}

impl Change {
    /// The value of `event`.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Created(_) => "notification.created",
            Self::Updated(_) => "notification.updated",
            Self::Replayed { .. } => "notification.replayed",
            Self::Question { .. } => "interaction.changed",
            Self::Agent { .. } => "agent.changed",
            Self::Jumped { .. } => "jump.made",
            Self::Inbox { .. } => "inbox.changed",
            Self::Host { .. } => "host.changed",
            Self::Following => "follow.changed",
            Self::Link { .. } => "link.changed",
            Self::Reach => "reach.changed",
            Self::Pruned { .. } => "history.pruned",
            Self::Settings { .. } => "settings.changed",
            Self::Channels => "channels.changed",
            Self::Outbox { .. } => "outbox.changed",
            Self::Quota => "quota.changed",
            Self::Reset => "reset",
        }
    }
}

/// Which notifications a list holds. Every condition that is set must hold.
#[derive(Debug, Clone, Default)]
pub struct NotificationFilter {
    pub status: Option<Status>,
    /// Resolved or dismissed.
    pub closed_only: bool,
    pub kind: Option<NotificationType>,
    pub needs_attention: Option<bool>,
    /// The project, or else the folder's name, as its card shows it.
    pub project: Option<String>,
    pub agent: Option<String>,
    /// The same as `project`, in any letter case.
    pub place: Option<String>,
    /// The agent, in any letter case.
    pub agent_name: Option<String>,
    /// In the API's scope.
    pub key: Option<String>,
    pub ids: Option<RangeInclusive<NotificationId>>,
    /// Words that must all occur in the title, message, project, agent, folder or questions.
    pub search: Option<String>,
    /// Only those that a newest-first list has after this one.
    pub before: Option<NotificationId>,
    pub oldest_first: bool,
    pub limit: usize,
}

impl Summary {
    pub const REPORTS_ELSEWHERE: &str = "this machine's agents report elsewhere";

    /// `2 waiting, 1 update · devbox is out of reach · paused until 14:30`.
    pub fn describe(&self, now: Timestamp, zone: &TimeZone) -> String {
        let pause = self.pause.map(|pause| pause.describe(now, zone));
        let parts = [self.describe_counts(), self.describe_doubt(), pause];
        Vec::from_iter(parts.into_iter().flatten()).join(" · ")
    }

    /// Tells whether more may be waiting than are counted.
    pub fn is_in_doubt(&self) -> bool {
        self.reports_elsewhere || !self.out_of_reach.is_empty()
    }

    /// Says why more may be waiting than are counted, if they may.
    pub fn describe_doubt(&self) -> Option<String> {
        let elsewhere = self.reports_elsewhere.then(|| Self::REPORTS_ELSEWHERE.to_owned());
        let reasons = Vec::from_iter(elsewhere.into_iter().chain(self.describe_out_of_reach()));
        self.is_in_doubt().then(|| reasons.join(" · "))
    }

    /// Names the machines that are out of reach, if any are: `devbox is out of reach`.
    pub fn describe_out_of_reach(&self) -> Option<String> {
        Some(match &self.out_of_reach[..] {
            [] => return None,
            [only] => format!("{} is out of reach", only.name),
            [first, second] => format!("{} and {} are out of reach", first.name, second.name),
            all => format!("{} machines are out of reach", all.len()),
        })
    }

    /// `2 waiting, 1 update`. It says `nothing waiting` only where that is known.
    fn describe_counts(&self) -> Option<String> {
        let mut counts = Vec::new();
        if self.waiting > 0 {
            counts.push(format!("{} waiting", self.waiting));
        } else if !self.is_in_doubt() {
            counts.push("nothing waiting".to_owned());
        }
        if self.active > self.waiting {
            counts.push(pluralize(self.active - self.waiting, "update"));
        }
        (!counts.is_empty()).then(|| counts.join(", "))
    }
}

impl Check {
    pub fn ok(name: &str, detail: impl Into<String>) -> Self {
        Self { name: name.to_owned(), verdict: Verdict::Ok, detail: detail.into(), remedy: None }
    }

    pub fn warning(name: &str, detail: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self { verdict: Verdict::Warning, remedy: Some(remedy.into()), ..Self::ok(name, detail) }
    }

    pub fn failed(name: &str, detail: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self { verdict: Verdict::Failed, ..Self::warning(name, detail, remedy) }
    }
}

impl StatusChange {
    pub fn from_json(body: &Value) -> Result<Self, ValidationError> {
        Ok(Self {
            status: required("status", Fields::from_value(body, "the body")?.parsed("status")?)?,
        })
    }
}

impl PauseRequest {
    pub const MAX_DURATION: Duration = DAY.saturating_mul(365);

    pub fn from_json(body: &Value) -> Result<Self, ValidationError> {
        let longest = Self::MAX_DURATION.as_secs() as i64;
        let seconds = Fields::from_value(body, "the body")?.whole_number("seconds", 1, longest)?;
        Ok(Self { seconds: seconds.map(i64::unsigned_abs) })
    }
}

impl ErrorCode {
    pub fn http_status(self) -> u16 {
        match self {
            Self::Invalid => 400,
            Self::Unauthorized => 401,
            Self::Forbidden => 403,
            Self::NotFound => 404,
            Self::MethodNotAllowed => 405,
            Self::Timeout => 408,
            Self::Conflict => 409,
            Self::TooLarge => 413,
            Self::RateLimited => 429,
            Self::Internal => 500,
        }
    }
}
