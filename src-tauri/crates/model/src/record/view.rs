//! Shows notifications in the shape of records, as the `inbox` commands list them.
//!
//! A record is a request to notify as one line of JSON, as the offline queue keeps it. The `inbox`
//! commands are about the user's list, and not about an agent's own inbox.

use std::collections::{HashMap, HashSet};

use serde::{Deserialize, Serialize};

use super::{NotificationRef, Record, Submission, event_name};
use crate::provenance::{Provenance, TmuxLocation};
use crate::question::Caution;
use crate::{
    Notification, NotificationId, NotificationType, Priority, Scope, Source, Status, Timestamp,
};

/// A notification in the shape of a record.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct RecordView {
    /// The id that the sender gave the record, or else the notification's id.
    pub id: String,
    /// When the notification was first sent.
    pub time: Timestamp,
    /// The machine that it came from.
    pub host: String,
    /// The sender's name.
    pub agent: String,
    /// The name of the coding agent's session that it came from, if it came from one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub agent_name: Option<String>,
    /// The project that the sender works on, if it named one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub project: Option<String>,
    /// The sender's word for what happened: `stop`, `idle`, or a type of notification.
    pub event: String,
    /// The sender's working folder, or empty.
    pub cwd: String,
    /// The notification's headline.
    pub title: String,
    /// The notification's message.
    pub body: String,
    /// Whether the notification is still active.
    pub status: RecordStatus,
    /// What deserves a second look, if it is about an agent's request for permission.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub cautions: Vec<Caution>,
    /// When its snooze ends, if it is snoozed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub snoozed_until: Option<Timestamp>,
    /// Present, and true, if it is muted.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_muted: bool,
    /// How it reached the broker.
    pub source: Source,
    /// The tmux pane that it was sent from.
    pub tmux: TmuxLocation,
    /// The id under which the rest of the API knows it.
    pub notification_id: NotificationId,
}

/// The result of a request that changes several things at once.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ChangedCount {
    /// How many were changed.
    pub count: u64,
}

word_enum!(
    /// Whether a record's notification still needs the user.
    RecordStatus as "status" {
        /// The notification is active.
        #[default]
        Pending = "pending",
        /// The notification is dismissed or resolved.
        Done = "done",
    }
);

impl RecordView {
    /// Returns whether the record is about a coding agent that waits for a permission or an answer.
    pub fn is_agents_wait(&self) -> bool {
        let kinds = [NotificationType::PERMISSION_REQUIRED, NotificationType::INPUT_REQUIRED];
        self.agent_name.is_some() && kinds.iter().any(|kind| event_name(Some(kind)) == self.event)
    }

    /// Shows a notification as a record. `this_host` is used if it names no other host.
    pub fn from_notification(notification: &Notification, this_host: &str) -> Self {
        let Provenance { id, host, event, tmux } =
            notification.provenance.as_deref().cloned().unwrap_or_default();
        let tmux = match notification.location.as_deref() {
            Some(location) if tmux.pane.is_empty() => {
                TmuxLocation::from_terminal_location(location)
            }
            _ => tmux,
        };
        Self {
            id: if id.is_empty() { notification.id.to_string() } else { id },
            time: notification.created_at,
            host: notification.host.clone().or(host).unwrap_or_else(|| this_host.to_owned()),
            agent: notification.agent.clone(),
            agent_name: notification.agent_name.clone(),
            project: notification.project.clone(),
            event: event.unwrap_or_else(|| event_name(Some(&notification.kind)).to_owned()),
            cwd: notification.cwd.clone().unwrap_or_default(),
            title: notification.title.clone(),
            body: notification.message.clone(),
            status: if notification.is_active() {
                RecordStatus::Pending
            } else {
                RecordStatus::Done
            },
            cautions: notification.cautions.clone(),
            snoozed_until: notification.snoozed_until,
            is_muted: notification.is_muted,
            source: notification.source,
            tmux,
            notification_id: notification.id,
        }
    }

    /// Returns the first eight digits of a generated id, or the whole of an id that a sender chose.
    pub fn short_id(&self) -> &str {
        if self.id.parse::<NotificationId>().is_ok() { &self.id[..8] } else { &self.id }
    }
}

impl Record {
    /// Returns the fields to store with the record's notification.
    pub fn provenance(&self) -> Provenance {
        Provenance {
            id: self.id.to_string(),
            host: self.host.clone(),
            event: self.event.clone(),
            tmux: self.tmux.clone(),
        }
    }

    fn to_notification(&self) -> Option<Notification> {
        let Submission::Notify { draft, is_done } = &self.submission else { return None };
        let id = self.id.as_str();
        // An id that a sender chose need not be 32 hex digits, so one is then derived from it.
        let id = id.parse().or_else(|_| crate::text::sha256_hex(id)[..32].parse()).ok()?;
        let mut notification = Notification {
            source: Source::Fallback,
            scope: self.scope,
            provenance: Some(self.provenance().into()),
            ..Notification::new(id, (**draft).clone(), Priority::Normal, self.time)
        };
        notification.set_location(self.location.clone().map(Into::into));
        let status = if *is_done { Status::Resolved } else { Status::Active };
        notification.set_status(status, self.time).ok()?;
        Some(notification)
    }
}

/// Turns a queue into the notifications that a broker would make of it, oldest first, for use when
/// no broker runs. A notification that a later record resolves or overwrites is marked resolved.
pub fn records_to_notifications(records: &[Record]) -> Vec<Notification> {
    let mut notifications = Vec::<Notification>::new();
    // The index in `notifications` of each key's latest notification.
    let mut index_by_key = HashMap::new();
    let mut seen_ids = HashSet::new();
    for record in records {
        let is_new = seen_ids.insert(record.id.as_str());
        if !is_new {
            continue;
        }
        // The index of the earlier notification that this record overwrites or resolves.
        let ended = match &record.submission {
            Submission::Notify { draft, .. } => match draft.key.as_deref() {
                // `insert` returns the index that the key had before.
                Some(key) => index_by_key.insert((record.scope.as_str(), key), notifications.len()),
                None => None,
            },
            Submission::Resolve(NotificationRef::Key(key)) => {
                index_by_key.remove(&(Scope::Api.as_str(), key.as_str()))
            }
            Submission::Resolve(NotificationRef::Id(id)) => {
                notifications.iter().position(|notification| {
                    let provenance = notification.provenance.as_ref();
                    provenance.is_some_and(|provenance| provenance.id.starts_with(id))
                })
            }
        };
        if let Some(ended) = ended.and_then(|index| notifications.get_mut(index)) {
            ended.status = Status::Resolved;
            ended.resolved_at = Some(record.time);
        }
        notifications.extend(record.to_notification());
    }
    notifications.sort_by_key(|notification| notification.created_at);
    notifications
}
