//! Defines the replies that describe the user's list of notifications: its counts and its sections.
//!
//! A *wait* is a notification that needs the user.

use std::collections::BTreeMap;

use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};

use crate::agent::AgentRow;
use crate::link::OutOfReachMachine;
use crate::silence::Mute;
use crate::text::pluralize;
use crate::{
    Config, Notification, NotificationId, NotificationType, Pause, Question, QuestionId, Timestamp,
};

/// The counts and warnings that the tray icon and a status line show.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Summary {
    /// The number of active notifications that need the user, and are neither snoozed nor muted.
    /// It includes `withoutCard`.
    pub waiting: u64,
    /// The number of agents that are still blocked although their notifications have been closed.
    #[serde(default)]
    pub without_card: u64,
    /// The number of all active notifications, including those that are waiting.
    pub active: u64,
    /// The number of notifications that need the user, but are snoozed.
    #[serde(default)]
    pub snoozed: u64,
    /// The number of notifications that need the user, but are muted. It leaves out snoozed ones.
    #[serde(default)]
    pub muted: u64,
    /// The mutes that are in force.
    #[serde(default)]
    pub mutes: Vec<Mute>,
    /// The current pause of toasts. Null if toasts are shown.
    pub pause: Option<Pause>,
    /// The machines whose connection is down. Their agents may be waiting without being counted.
    #[serde(default)]
    pub out_of_reach: Vec<OutOfReachMachine>,
    /// Whether this machine's agents report to another broker, through a link or a forwarded
    /// socket.
    #[serde(default)]
    pub reports_elsewhere: bool,
}

impl Summary {
    /// The words with which a status line reports [`Self::reports_elsewhere`].
    pub const REPORTS_ELSEWHERE: &str = "this machine's agents report elsewhere";

    /// Returns the summary as one line, such as `2 waiting, 1 update · devbox is out of reach ·
    /// paused until 14:30`.
    pub fn describe(&self, now: Timestamp, zone: &TimeZone) -> String {
        let pause = self.pause.map(|pause| pause.describe(now, zone));
        let parts = [
            self.describe_counts(),
            self.describe_incomplete_count(),
            self.describe_mutes(),
            pause,
        ];
        Vec::from_iter(parts.into_iter().flatten()).join(" · ")
    }

    /// Returns how many notifications need the user, but are snoozed or muted.
    pub fn silenced(&self) -> u64 {
        self.snoozed + self.muted
    }

    /// Returns how many notifications need the user, and are neither snoozed nor muted.
    pub fn waiting_cards(&self) -> u64 {
        self.waiting.saturating_sub(self.without_card)
    }

    /// Returns how many active notifications do not need the user.
    pub fn updates(&self) -> u64 {
        self.active.saturating_sub(self.waiting_cards() + self.silenced())
    }

    /// Counts the waits that `waiting` leaves out, if there are any: `2 snoozed, 1 muted`.
    pub fn describe_silenced(&self) -> Option<String> {
        match (self.snoozed, self.muted) {
            (0, 0) => None,
            (snoozed, 0) => Some(format!("{snoozed} snoozed")),
            (0, muted) => Some(format!("{muted} muted")),
            (snoozed, muted) => Some(format!("{snoozed} snoozed, {muted} muted")),
        }
    }

    /// Names the mutes, if there are any: `project shop is muted`, or `3 mutes`.
    pub fn describe_mutes(&self) -> Option<String> {
        match &self.mutes[..] {
            [] => None,
            [only] => Some(format!("{} is muted", only.subject())),
            all => Some(format!("{} mutes", all.len())),
        }
    }

    /// Returns whether more agents may be waiting than are counted.
    pub fn is_in_doubt(&self) -> bool {
        self.reports_elsewhere || !self.out_of_reach.is_empty()
    }

    /// Returns why more agents may be waiting than are counted, or `None` if the count is complete.
    pub fn describe_incomplete_count(&self) -> Option<String> {
        let mut reasons = Vec::new();
        if self.reports_elsewhere {
            reasons.push(Self::REPORTS_ELSEWHERE.to_owned());
        }
        reasons.extend(self.describe_out_of_reach());
        if reasons.is_empty() { None } else { Some(reasons.join(" · ")) }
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

    /// Returns the counts, such as `2 waiting, 1 update`. It says `nothing waiting` only if the
    /// count is complete, and returns `None` if that leaves nothing to say.
    fn describe_counts(&self) -> Option<String> {
        let mut counts = Vec::new();
        if self.waiting > 0 {
            counts.push(format!("{} waiting", self.waiting));
        } else if !self.is_in_doubt() && self.silenced() == 0 {
            counts.push("nothing waiting".to_owned());
        }
        counts.extend(self.describe_silenced());
        if self.updates() > 0 {
            counts.push(pluralize(self.updates(), "update"));
        }
        if counts.is_empty() { None } else { Some(counts.join(", ")) }
    }
}

/// The active notifications, arranged as the popover and the tray menu show them.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Overview {
    /// The counts of all active notifications, whatever the search and the limit.
    pub summary: Summary,
    /// The notifications that need the user's attention, longest wait first. Those that nothing
    /// can end yet follow the others, and the snoozed and muted ones come last.
    pub waiting: Vec<Notification>,
    /// The other active notifications, newest first.
    pub recent: Vec<Notification>,
    /// The label and colour of each type that occurs in the two lists.
    pub styles: BTreeMap<NotificationType, TypeStyle>,
    /// The pending questions of the listed notifications.
    pub questions: Vec<Question>,
    /// The groups of listed questions that ask for the same permission, and may be answered
    /// together.
    #[serde(default)]
    pub identical_requests: Vec<Vec<QuestionId>>,
    /// The listed notifications whose machine is out of reach.
    #[serde(default)]
    pub out_of_reach_ids: Vec<NotificationId>,
    /// The agents that report through hooks. Waiting agents come first.
    pub agents: Vec<AgentRow>,
    /// The replies that the card of a finished turn offers as buttons.
    #[serde(default)]
    pub quick_replies: Vec<String>,
    /// True until a notification is stored, other than one with the key `welcome`.
    pub first_run: bool,
}

impl Overview {
    /// Arranges the active ones of `notifications`, which are oldest first, where no broker runs.
    pub fn from_notifications(mut notifications: Vec<Notification>, config: &Config) -> Self {
        notifications.retain(Notification::is_active);
        let styles = (notifications.iter())
            .map(|Notification { kind, .. }| (kind.clone(), config.type_style(kind)))
            .collect();
        let active = notifications.len() as u64;
        let (waiting, mut recent): (Vec<_>, Vec<_>) =
            notifications.into_iter().partition(|notification| notification.kind.needs_attention());
        recent.reverse();
        Self {
            summary: Summary { waiting: waiting.len() as u64, active, ..Summary::default() },
            waiting,
            recent,
            styles,
            ..Self::default()
        }
    }
}

/// How the UI shows one type of notification.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct TypeStyle {
    /// The type's name for people, such as `Needs input`.
    pub label: String,
    /// The colour of a custom type, as `#RRGGBB`. Null for a built-in type, whose colour comes from
    /// the theme.
    pub accent_color: Option<String>,
}
