//! Defines a [`Notification`], one item in the user's list, and the [`Draft`] from which the broker
//! makes it.
//!
//! A sender is any program that notifies. A toast is a desktop pop-up, and a jump brings the
//! sender's terminal to the front.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::agent_id::AgentId;
use crate::fields::{Fields, MAX_JSON_DEPTH, json_depth, required};
use crate::location::TerminalLocation;
use crate::provenance::Provenance;
use crate::question::Caution;
use crate::remote::{KeyNamespace, RemoteId};
use crate::turn::TurnSummary;
use crate::{NotificationId, NotificationType, Scope, Timestamp, ValidationError};

/// The most characters that each field of a notification may have.
pub mod limits {
    /// The longest title.
    pub const TITLE: usize = 200;
    /// The longest message.
    pub const MESSAGE: usize = 4000;
    /// The longest name of an agent or of its instance.
    pub const AGENT: usize = 100;
    /// The longest name of a project.
    pub const PROJECT: usize = 200;
    /// The longest key.
    pub const KEY: usize = 100;
    /// The longest path of a working folder.
    pub const CWD: usize = 1024;
    /// The most of its own notifications that another machine can look up at once.
    pub const LOOKED_UP_IDS: usize = 200;
}

/// A message to the user from an agent or a script.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Notification {
    /// The id that the broker assigned. It stays the same when the notification is overwritten.
    pub id: NotificationId,
    /// The sender's name for the topic. A later notification with the same key overwrites this one
    /// while it is active.
    pub key: Option<String>,
    /// The sender's name, such as `claude`, or `unknown`.
    pub agent: String,
    /// Which run or session of the sender it came from.
    pub agent_instance: Option<String>,
    /// The name of the project that the sender works on.
    pub project: Option<String>,
    /// What it is about, which decides whether it counts as waiting and how long its toast stays.
    #[serde(rename = "type")]
    pub kind: NotificationType,
    /// How urgent it is.
    pub priority: Priority,
    /// The headline, with secrets masked.
    pub title: String,
    /// The body, with secrets masked.
    pub message: String,
    /// The sender's working folder.
    pub cwd: Option<String>,
    /// The id of the sender's process, on the sender's machine.
    pub pid: Option<i64>,
    /// Whether it is still in the list, or has been dismissed or resolved.
    pub status: Status,
    /// When it was first sent.
    pub created_at: Timestamp,
    /// When it was last overwritten, or its status last changed.
    pub updated_at: Timestamp,
    /// When it was dismissed or resolved. Null while it is active.
    pub resolved_at: Option<Timestamp>,
    /// Any JSON that the sender attached, with secrets masked.
    #[cfg_attr(feature = "openapi", schema(value_type = Option<Object>))]
    pub metadata: Option<Map<String, Value>>,
    /// How it arrived.
    #[serde(default)]
    pub source: Source,
    /// Whether it was sent through the API or raised by a hook.
    #[serde(default)]
    pub scope: Scope,
    /// The registered agent that it came from, if that is known.
    pub agent_id: Option<AgentId>,
    /// That agent's short name.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub agent_name: Option<String>,
    /// The start of the last prompt that the user had given that agent.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub task: Option<String>,
    /// The turn whose end it reports, if it is about a finished or failed turn.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub turn: Option<TurnSummary>,
    /// What deserves a second look, if it is about an agent's request for permission.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub cautions: Vec<Caution>,
    /// The git branch that the agent was on.
    pub branch: Option<String>,
    /// The machine that it came from. Null for this machine.
    pub host: Option<String>,
    /// Whether the sender's terminal is known, so that a jump can be tried.
    #[serde(default)]
    pub can_jump: bool,
    /// When its snooze ends. Until then it raises no alert, and is not counted as waiting.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub snoozed_until: Option<Timestamp>,
    /// Present, and true, if a mute keeps it from alerting and from being counted as waiting.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_muted: bool,
    /// The terminal to which a jump leads. Change it with [`Self::set_location`].
    #[serde(skip)]
    pub location: Option<Arc<TerminalLocation>>,
    /// The extra fields of the [`Record`](crate::Record) that it was made from, if any.
    #[serde(skip)]
    pub provenance: Option<Arc<Provenance>>,
    /// The remote sender that owns it, or `None` if it came from this machine.
    #[serde(skip)]
    pub remote: Option<RemoteId>,
}

impl Notification {
    /// Makes an active, local notification from a draft. The draft is not masked here.
    pub fn new(
        id: NotificationId,
        draft: Draft,
        default_priority: Priority,
        at: Timestamp,
    ) -> Self {
        Self {
            id,
            key: draft.key,
            agent: draft.agent.unwrap_or_else(|| "unknown".to_owned()),
            agent_instance: draft.agent_instance,
            project: draft.project,
            kind: draft.kind.unwrap_or_default(),
            priority: draft.priority.unwrap_or(default_priority),
            title: draft.title,
            message: draft.message,
            cwd: draft.cwd,
            pid: draft.pid,
            status: Status::Active,
            created_at: at,
            updated_at: at,
            resolved_at: None,
            metadata: draft.metadata,
            source: Source::Local,
            scope: Scope::Api,
            agent_id: None,
            agent_name: None,
            task: None,
            turn: None,
            cautions: Vec::new(),
            branch: None,
            host: None,
            can_jump: false,
            snoozed_until: None,
            is_muted: false,
            location: None,
            provenance: None,
            remote: None,
        }
    }

    /// Sets the terminal to which a jump leads, and `can_jump` to match.
    pub fn set_location(&mut self, location: Option<Arc<TerminalLocation>>) {
        self.can_jump = location.is_some();
        self.location = location;
    }

    /// Returns the namespace in which this notification's key is unique.
    pub fn namespace(&self) -> KeyNamespace {
        KeyNamespace { scope: self.scope, remote: self.remote.clone() }
    }

    /// Returns whether the notification is neither dismissed nor resolved.
    pub fn is_active(&self) -> bool {
        self.status == Status::Active
    }

    /// Returns whether the notification is snoozed or muted.
    pub fn is_silenced(&self) -> bool {
        self.silence_reason().is_some()
    }

    /// Returns a clause that says why the notification raises no alert, if it is silenced.
    pub fn silence_reason(&self) -> Option<&'static str> {
        if self.snoozed_until.is_some() {
            Some("it is snoozed")
        } else if self.is_muted {
            Some("it is muted")
        } else {
            None
        }
    }

    /// Returns whether a hook raised the notification because a turn or a subagent has finished.
    pub fn is_finished_turn(&self) -> bool {
        self.scope == Scope::Hook && self.kind == NotificationType::COMPLETED
    }

    /// Sets the status, and returns whether it changed. A closed notification can only be reopened.
    pub fn set_status(&mut self, status: Status, at: Timestamp) -> Result<bool, ValidationError> {
        if status == self.status {
            return Ok(false);
        }
        if !self.is_active() && status != Status::Active {
            let current = self.status;
            return Err(ValidationError::new(format!(
                "a {current} notification can only be reopened"
            )));
        }
        self.status = status;
        self.snoozed_until = None;
        self.is_muted = false;
        self.updated_at = at;
        self.resolved_at = if status == Status::Active { None } else { Some(at) };
        Ok(true)
    }

    /// Returns the project, or else the name of the sender's working folder.
    pub fn project_or_folder(&self) -> Option<&str> {
        self.project.as_deref().or_else(|| crate::text::base_name(self.cwd.as_deref()?))
    }

    /// Returns whether it says that its agent has ended a turn, or still waits for the next one.
    pub fn invites_reply(&self) -> bool {
        // Of a hook's notifications that need input, only the reminder has a key.
        let is_idle_reminder = self.scope == Scope::Hook
            && self.kind == NotificationType::INPUT_REQUIRED
            && self.key.is_some();
        self.agent_id.is_some() && (self.turn.is_some() || is_idle_reminder)
    }

    /// Returns one line that says where the notification came from, such as `api · shop · main ·
    /// claude`, followed by any host. The text is safe to show.
    pub fn origin_label(&self) -> String {
        let parts: Vec<_> = [
            self.agent_name.as_deref(),
            self.project_unless_named(),
            self.branch.as_deref(),
            Some(&self.agent),
            self.host.as_deref(),
        ]
        .into_iter()
        .flatten()
        .collect();
        crate::text::one_line(&parts.join(" · "))
    }

    /// Returns the project or folder, unless the agent's name says it already, as `shop-2` does.
    pub fn project_unless_named(&self) -> Option<&str> {
        let name = self.agent_name.as_deref();
        let stem = name.map(|name| name.trim_end_matches(char::is_numeric).trim_end_matches('-'));
        self.project_or_folder().filter(|project| Some(*project) != stem)
    }
}

/// A notification as its sender writes it. The broker adds the id, the status and the times.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Draft {
    /// The headline.
    #[cfg_attr(feature = "openapi", schema(min_length = 1, max_length = 200))]
    pub title: String,
    /// The body.
    #[cfg_attr(feature = "openapi", schema(min_length = 1, max_length = 4000))]
    pub message: String,
    /// What the notification is about. The default is `info`.
    #[serde(rename = "type")]
    pub kind: Option<NotificationType>,
    /// How urgent it is. The default is the one set for a custom type, or else `normal`.
    pub priority: Option<Priority>,
    /// The sender's name. The default is `unknown`.
    #[cfg_attr(feature = "openapi", schema(max_length = 100))]
    pub agent: Option<String>,
    /// Which run or session of the sender this is.
    #[cfg_attr(feature = "openapi", schema(max_length = 100))]
    pub agent_instance: Option<String>,
    /// The name of the project that the sender works on.
    #[cfg_attr(feature = "openapi", schema(max_length = 200))]
    pub project: Option<String>,
    /// A name for the topic. An active notification with this key is overwritten, instead of a new
    /// one being made.
    #[cfg_attr(feature = "openapi", schema(max_length = 100))]
    pub key: Option<String>,
    /// The sender's working folder.
    #[cfg_attr(feature = "openapi", schema(max_length = 1024))]
    pub cwd: Option<String>,
    /// The id of the sender's process.
    #[cfg_attr(feature = "openapi", schema(minimum = 0))]
    pub pid: Option<i64>,
    /// Any JSON object, which is stored and returned with the notification.
    #[cfg_attr(feature = "openapi", schema(value_type = Option<Object>))]
    pub metadata: Option<Map<String, Value>>,
}

impl Draft {
    /// Reads a draft from a request's body, trimming its strings and checking its limits.
    pub fn from_json(body: &Value, max_metadata_bytes: usize) -> Result<Self, ValidationError> {
        let fields = Fields::from_value(body, "the body")?;
        Ok(Self {
            title: required("title", fields.string("title", limits::TITLE)?)?,
            message: required("message", fields.string("message", limits::MESSAGE)?)?,
            kind: fields.parsed("type")?,
            priority: fields.parsed("priority")?,
            agent: fields.string("agent", limits::AGENT)?,
            agent_instance: fields.string("agentInstance", limits::AGENT)?,
            project: fields.string("project", limits::PROJECT)?,
            key: fields.string("key", limits::KEY)?,
            cwd: fields.string("cwd", limits::CWD)?,
            pid: fields.whole_number("pid", 0, i64::MAX)?,
            metadata: match fields.get("metadata") {
                Some(metadata) => Some(parse_metadata(metadata, max_metadata_bytes)?),
                None => None,
            },
        })
    }

    /// Returns the size of the metadata as JSON, or 0 if there is none.
    pub fn metadata_bytes(&self) -> usize {
        let Some(metadata) = &self.metadata else { return 0 };
        serde_json::to_vec(metadata).map_or(0, |json| json.len())
    }
}

fn parse_metadata(value: &Value, max_bytes: usize) -> Result<Map<String, Value>, ValidationError> {
    let object =
        value.as_object().ok_or_else(|| ValidationError::new("metadata must be a JSON object"))?;
    if value.to_string().len() > max_bytes {
        return Err(ValidationError::new(format!("metadata must be at most {max_bytes} bytes")));
    }
    if json_depth(value) > MAX_JSON_DEPTH {
        return Err(ValidationError::new(format!(
            "metadata must be at most {MAX_JSON_DEPTH} levels deep"
        )));
    }
    Ok(object.clone())
}

word_enum!(
    /// How urgent a notification is, from least to most.
    Priority as "priority" {
        /// Less urgent than usual.
        Low = "low",
        /// The default.
        #[default]
        Normal = "normal",
        /// More urgent than usual.
        High = "high",
        /// The most urgent.
        Critical = "critical",
    }
);

word_enum!(
    /// Whether a notification is still in the user's list.
    Status as "status" {
        /// It is in the list.
        #[default]
        Active = "active",
        /// It was put away without being dealt with.
        Dismissed = "dismissed",
        /// Its cause was dealt with, or no longer applies.
        Resolved = "resolved",
    }
);

word_enum!(
    /// How a notification reached the broker.
    Source as "source" {
        /// Directly, from this machine.
        #[default]
        Local = "local",
        /// Directly, from another machine.
        Remote = "remote",
        /// Late, through a sender's offline queue.
        Fallback = "fallback",
    }
);

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;

    const MAX_METADATA_BYTES: usize = 100;

    fn draft_with(field: &str, value: Value) -> Result<Draft, ValidationError> {
        let mut body = json!({"title": "t", "message": "m"});
        body[field] = value;
        Draft::from_json(&body, MAX_METADATA_BYTES)
    }

    fn notification() -> Notification {
        let id = NotificationId::from_bytes([1; 16]);
        Notification::new(id, Draft::default(), Priority::Normal, Timestamp::from_micros(1))
    }

    #[test]
    fn names_ignore_case_and_strings_are_trimmed() {
        let body =
            json!({"TITLE": " a ", "Message": "b\n", "Priority": "HIGH", "key": " ", "pid": null});
        let expected = Draft {
            title: "a".into(),
            message: "b".into(),
            priority: Some(Priority::High),
            ..Draft::default()
        };
        assert_eq!(Draft::from_json(&body, MAX_METADATA_BYTES), Ok(expected));
    }

    #[test]
    fn errors_name_the_field() {
        let nested = (0..32).fold(json!(1), |inner, _| json!([inner]));
        for (field, value, reason) in [
            ("title", json!("  "), "title is required"),
            ("title", json!("é".repeat(201)), "title must be at most 200 characters"),
            ("title", json!(7), "title must be a string"),
            ("message", json!(null), "message is required"),
            (
                "agentInstance",
                json!("x".repeat(101)),
                "agentInstance must be at most 100 characters",
            ),
            ("priority", json!("urgent"), "priority must be one of low, normal, high, critical"),
            ("pid", json!(-1), "pid must be a whole number from 0 to 9223372036854775807"),
            ("metadata", json!([]), "metadata must be a JSON object"),
            // With the eight bytes of `{"a":""}`, this is one byte over the limit.
            ("metadata", json!({"a": "x".repeat(93)}), "metadata must be at most 100 bytes"),
            ("metadata", json!({"a": nested}), "metadata must be at most 32 levels deep"),
        ] {
            assert_eq!(draft_with(field, value), Err(ValidationError::new(reason)));
        }
    }

    #[test]
    fn limits_count_characters_not_bytes() {
        assert!(draft_with("title", json!("🔍".repeat(200))).is_ok());
    }

    #[test]
    fn the_folder_is_shown_when_there_is_no_project() {
        for (cwd, expected) in
            [("/a/shop/", Some("shop")), (r"C:\a\shop", Some("shop")), ("/", None)]
        {
            assert_eq!(
                Notification { cwd: Some(cwd.into()), ..notification() }.project_or_folder(),
                expected
            );
        }
    }

    proptest! {
        #[test]
        fn a_closed_notification_only_reopens(
            steps in prop::collection::vec(
                prop::sample::select(&[Status::Active, Status::Dismissed, Status::Resolved][..]),
                1..12,
            )
        ) {
            let mut notification = notification();
            for (time, status) in (2..).zip(steps) {
                let before = notification.clone();
                let result = notification.set_status(status, Timestamp::from_micros(time));
                let is_refused =
                    !before.is_active() && status != Status::Active && status != before.status;
                prop_assert_eq!(result.is_err(), is_refused);
                prop_assert_eq!(result == Ok(true), notification != before);
                prop_assert_eq!(notification.resolved_at.is_none(), notification.is_active());
            }
        }
    }
}
