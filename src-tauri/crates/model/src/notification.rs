use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::agent::AgentId;
use crate::fields::{Fields, MAX_JSON_DEPTH, json_depth, required};
use crate::location::TerminalLocation;
use crate::record::Provenance;
use crate::remote::{KeyNamespace, RemoteId};
use crate::{NotificationId, NotificationType, Timestamp, ValidationError};

/// The most characters that each field may have.
pub mod limits {
    pub const TITLE: usize = 200;
    pub const MESSAGE: usize = 4000;
    pub const AGENT: usize = 100;
    pub const PROJECT: usize = 200;
    pub const KEY: usize = 100;
    pub const CWD: usize = 1024;
}

/// One thing that an agent told the person.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Notification {
    pub id: NotificationId,
    pub key: Option<String>,
    pub agent: String,
    pub agent_instance: Option<String>,
    pub project: Option<String>,
    #[serde(rename = "type")]
    pub kind: NotificationType,
    pub priority: Priority,
    pub title: String,
    pub message: String,
    pub cwd: Option<String>,
    pub pid: Option<i64>,
    pub status: Status,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
    pub resolved_at: Option<Timestamp>,
    #[cfg_attr(feature = "openapi", schema(value_type = Option<Object>))]
    #[cfg_attr(test, ts(type = "Record<string, unknown> | null"))]
    pub metadata: Option<Map<String, Value>>,
    #[serde(default)]
    pub source: Source,
    #[serde(default)]
    pub scope: Scope,
    /// The registered agent that it came from, where that is known.
    pub agent_id: Option<AgentId>,
    pub branch: Option<String>,
    /// The machine that it came from, unless that is this one.
    pub host: Option<String>,
    /// Its sender's terminal is on record.
    #[serde(default)]
    pub can_jump: bool,
    #[serde(skip)]
    pub location: Option<Arc<TerminalLocation>>,
    #[serde(skip)]
    pub provenance: Option<Arc<Provenance>>,
    #[serde(skip)]
    pub remote: Option<RemoteId>,
}

impl Notification {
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
            branch: None,
            host: None,
            can_jump: false,
            location: None,
            provenance: None,
            remote: None,
        }
    }

    pub fn set_location(&mut self, location: Option<Arc<TerminalLocation>>) {
        (self.can_jump, self.location) = (location.is_some(), location);
    }

    pub fn namespace(&self) -> KeyNamespace {
        KeyNamespace { scope: self.scope, remote: self.remote.clone() }
    }

    pub fn is_active(&self) -> bool {
        self.status == Status::Active
    }

    /// Applies a status, and tells whether that changed anything.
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
        self.updated_at = at;
        self.resolved_at = (status != Status::Active).then_some(at);
        Ok(true)
    }

    /// The project, or else the folder that the agent works in.
    pub fn project_or_folder(&self) -> Option<&str> {
        self.project.as_deref().or_else(|| crate::text::base_name(self.cwd.as_deref()?))
    }

    /// `shop · main · claude`, then any host, safe to show.
    pub fn origin_label(&self) -> String {
        let parts: Vec<_> = [
            self.project_or_folder(),
            self.branch.as_deref(),
            Some(&self.agent),
            self.host.as_deref(),
        ]
        .into_iter()
        .flatten()
        .collect();
        crate::text::one_line(&parts.join(" · "))
    }
}

/// What a sender says; the broker adds the id, the status and the times.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Draft {
    #[cfg_attr(feature = "openapi", schema(min_length = 1, max_length = 200))]
    pub title: String,
    #[cfg_attr(feature = "openapi", schema(min_length = 1, max_length = 4000))]
    pub message: String,
    /// `info` when absent.
    #[serde(rename = "type")]
    pub kind: Option<NotificationType>,
    /// When absent, a custom type's default, or else `normal`.
    pub priority: Option<Priority>,
    /// `unknown` when absent.
    #[cfg_attr(feature = "openapi", schema(max_length = 100))]
    pub agent: Option<String>,
    #[cfg_attr(feature = "openapi", schema(max_length = 100))]
    pub agent_instance: Option<String>,
    #[cfg_attr(feature = "openapi", schema(max_length = 200))]
    pub project: Option<String>,
    /// An active notification with this key is overwritten instead of a new one being made.
    #[cfg_attr(feature = "openapi", schema(max_length = 100))]
    pub key: Option<String>,
    #[cfg_attr(feature = "openapi", schema(max_length = 1024))]
    pub cwd: Option<String>,
    #[cfg_attr(feature = "openapi", schema(minimum = 0))]
    pub pid: Option<i64>,
    #[cfg_attr(feature = "openapi", schema(value_type = Option<Object>))]
    pub metadata: Option<Map<String, Value>>,
}

impl Draft {
    /// Checks, trims and normalises a request's body.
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
            metadata: fields
                .get("metadata")
                .map(|m| parse_metadata(m, max_metadata_bytes))
                .transpose()?,
        })
    }

    pub fn metadata_bytes(&self) -> usize {
        self.metadata
            .as_ref()
            .and_then(|map| serde_json::to_vec(map).ok())
            .map_or(0, |json| json.len())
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

word_enum!(Priority as "priority" {
    Low = "low",
    #[default]
    Normal = "normal",
    High = "high",
    Critical = "critical",
});

word_enum!(Status as "status" {
    #[default]
    Active = "active",
    Dismissed = "dismissed",
    Resolved = "resolved",
});

word_enum!(
    /// How a notification arrived: directly, from another machine, or (`fallback`) through the offline queue.
    Source as "source" {
        #[default]
        Local = "local",
        Remote = "remote",
        Fallback = "fallback",
    }
);

word_enum!(
    /// Who made a notification or a question. A key means nothing outside its scope.
    Scope as "scope" {
        #[default]
        Api = "api",
        Hook = "hook",
    }
);

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;

    fn draft_with(field: &str, value: Value) -> Result<Draft, ValidationError> {
        let mut body = json!({"title": "t", "message": "m"});
        body[field] = value;
        Draft::from_json(&body, 100)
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
        assert_eq!(Draft::from_json(&body, 100), Ok(expected));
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
    fn the_place_falls_back_to_the_folder() {
        for (cwd, place) in [("/a/shop/", Some("shop")), (r"C:\a\shop", Some("shop")), ("/", None)]
        {
            assert_eq!(
                Notification { cwd: Some(cwd.into()), ..notification() }.project_or_folder(),
                place
            );
        }
    }

    proptest! {
        #[test]
        fn a_closed_notification_only_reopens(
            steps in prop::collection::vec(prop::sample::select(&[Status::Active, Status::Dismissed, Status::Resolved][..]), 1..12)
        ) {
            let mut notification = notification();
            for (time, status) in (2..).zip(steps) {
                let before = notification.clone();
                let result = notification.set_status(status, Timestamp::from_micros(time));
                let crosses = !before.is_active() && status != Status::Active && status != before.status;
                prop_assert_eq!(result.is_err(), crosses);
                prop_assert_eq!(result == Ok(true), notification != before);
                prop_assert_eq!(notification.resolved_at.is_none(), notification.is_active());
            }
        }
    }
}
