//! A notification as the person's `inbox` commands show it.

use std::collections::{HashMap, HashSet};

use serde::{Deserialize, Serialize};

use super::{NotificationRef, Record, Submission, event_name};
use crate::location::TerminalLocation;
use crate::{Notification, NotificationId, Priority, Scope, Source, Status, Timestamp};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct RecordView {
    /// The sender's, or else the notification's.
    pub id: String,
    pub time: Timestamp,
    pub host: String,
    pub agent: String,
    pub event: String,
    pub cwd: String,
    pub title: String,
    pub body: String,
    pub status: RecordStatus,
    pub source: Source,
    pub tmux: TmuxLocation,
    pub notification_id: NotificationId,
}

/// Empty outside tmux.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(default)]
pub struct TmuxLocation {
    pub session: String,
    pub window: String,
    pub pane: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct ChangedCount {
    pub count: u64,
}

word_enum!(RecordStatus as "status" {
    #[default]
    Pending = "pending",
    Done = "done",
});

/// What a record said of itself, beyond the notification that it became.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Provenance {
    pub id: String,
    pub host: Option<String>,
    pub event: Option<String>,
    pub tmux: TmuxLocation,
}

impl TmuxLocation {
    /// As much as the variables tell: names take a call to tmux.
    pub fn from_terminal_location(seat: &TerminalLocation) -> Self {
        let session = seat.variable("TMUX").and_then(|tmux| tmux.rsplit_once(','));
        Self {
            session: session.map(|(_, number)| format!("${number}")).unwrap_or_default(),
            window: String::new(),
            pane: seat.variable("TMUX_PANE").unwrap_or_default().to_owned(),
        }
    }
}

impl RecordView {
    pub fn from_notification(notification: &Notification, this_host: &str) -> Self {
        let Provenance { id, host, event, tmux } =
            notification.provenance.as_deref().cloned().unwrap_or_default();
        let seen = notification
            .location
            .as_deref()
            .filter(|_| tmux.pane.is_empty())
            .map(TmuxLocation::from_terminal_location);
        Self {
            id: if id.is_empty() { notification.id.to_string() } else { id },
            time: notification.created_at,
            host: notification.host.clone().or(host).unwrap_or_else(|| this_host.to_owned()),
            agent: notification.agent.clone(),
            event: event.unwrap_or_else(|| event_name(Some(&notification.kind)).to_owned()),
            cwd: notification.cwd.clone().unwrap_or_default(),
            title: notification.title.clone(),
            body: notification.message.clone(),
            status: if notification.is_active() {
                RecordStatus::Pending
            } else {
                RecordStatus::Done
            },
            source: notification.source,
            tmux: seen.unwrap_or(tmux),
            notification_id: notification.id,
        }
    }

    /// Enough of the id's start to tell it from others.
    pub fn short_id(&self) -> &str {
        if self.id.parse::<NotificationId>().is_ok() { &self.id[..8] } else { &self.id }
    }
}

impl Record {
    pub fn provenance(&self) -> Provenance {
        Provenance {
            id: self.id.to_string(),
            host: self.host.clone(),
            event: self.event.clone(),
            tmux: self.tmux.clone(),
        }
    }

    fn to_notification(&self) -> Option<Notification> {
        let Submission::Notify { draft, is_done: done } = &self.submission else { return None };
        let id = self.id.as_str();
        let id = id.parse().or_else(|_| crate::text::sha256_hex(id)[..32].parse()).ok()?;
        let mut notification = Notification {
            source: Source::Fallback,
            scope: self.scope,
            provenance: Some(self.provenance().into()),
            ..Notification::new(id, (**draft).clone(), Priority::Normal, self.time)
        };
        notification.set_location(self.location.clone().map(Into::into));
        let status = if *done { Status::Resolved } else { Status::Active };
        notification.set_status(status, self.time).ok().map(|_| notification)
    }
}

/// What a queue would be to a broker, for where there is none. One that a later record resolves or
/// overwrites is done.
pub fn records_to_notifications(records: &[Record]) -> Vec<Notification> {
    let (mut all, mut by_key, mut seen) =
        (Vec::<Notification>::new(), HashMap::new(), HashSet::new());
    for record in records.iter().filter(|record| seen.insert(record.id.as_str())) {
        let ended = match &record.submission {
            Submission::Notify { draft, .. } => draft
                .key
                .as_deref()
                .and_then(|key| by_key.insert((record.scope.as_str(), key), all.len())),
            Submission::Resolve(NotificationRef::Key(key)) => {
                by_key.remove(&(Scope::Api.as_str(), &**key))
            }
            Submission::Resolve(NotificationRef::Id(id)) => all.iter().position(|notification| {
                notification
                    .provenance
                    .as_ref()
                    .is_some_and(|provenance| provenance.id.starts_with(id))
            }),
        };
        if let Some(ended) = ended.and_then(|index| all.get_mut(index)) {
            (ended.status, ended.resolved_at) = (Status::Resolved, Some(record.time));
        }
        all.extend(record.to_notification());
    }
    all.sort_by_key(|notification| notification.created_at);
    all
}
