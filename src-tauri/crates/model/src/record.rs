//! Defines records: submissions (requests to notify or to resolve) in the form of one line of JSON.
//!
//! A sender that cannot reach a broker appends a record to its offline queue, and the broker
//! replays it later. Other programs may also post records to `/inbox`. Those plain records have
//! only the common fields (`agent`, `event`, `title`, `body` and so on), whereas AgentNotify's own
//! carry the whole draft as well.

mod view;

use std::time::Duration;

use jiff::tz::TimeZone;
use serde::Deserialize;
use serde_json::{Value, json};
pub use view::{ChangedCount, RecordStatus, RecordView, records_to_notifications};

use crate::agent::Identity;
use crate::fields::{Fields, required};
use crate::location::TerminalLocation;
pub use crate::provenance::{Provenance, TmuxLocation};
use crate::text::shorten;
use crate::turn::LastMessage;
use crate::{
    DAY, Draft, NotificationType, Scope, Source, Status, SubmissionId, Timestamp, ValidationError,
    limits,
};

/// One submission, with when and where it was made.
#[derive(Debug, Clone, PartialEq)]
pub struct Record {
    /// The sender's id for the submission, by which the broker applies it only once.
    pub id: SubmissionId,
    /// When the submission was made, by the sender's clock.
    pub time: Timestamp,
    /// The name that the sender gives its machine.
    pub host: Option<String>,
    /// Whether a hook or a caller of the API made it.
    pub scope: Scope,
    /// What the sender wants done.
    pub submission: Submission,
    /// The sender's own word for the event, if that differs from the one that the notification's
    /// type implies.
    pub event: Option<String>,
    /// The tmux pane that the sender names. It is only shown.
    pub tmux: TmuxLocation,
    /// The sender's terminal, for a jump. In the JSON this field is `seat`.
    pub location: Option<TerminalLocation>,
    /// The session that sent it.
    pub caller: Option<Identity>,
    /// The message with which an agent's turn ended, if the notification holds only its start.
    pub last_message: Option<String>,
}

/// What a record asks the broker to do.
#[derive(Debug, Clone, PartialEq)]
pub enum Submission {
    /// Store a notification.
    Notify {
        /// The notification's content.
        draft: Box<Draft>,
        /// Whether the notification has already been dealt with, and so goes straight to the
        /// history.
        is_done: bool,
    },
    /// Resolve an earlier notification.
    Resolve(NotificationRef),
}

/// The notification that a command is about.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum NotificationRef {
    /// Names it by its id, a unique prefix of its id, or the id of the submission that made it.
    Id(String),
    /// Names the active notification that has this key.
    Key(String),
}

impl Record {
    /// The age beyond which a record is refused, since the broker may have forgotten seeing it.
    pub const MAX_AGE: Duration = DAY.saturating_mul(365);

    /// Makes a record that says nothing about its sender.
    pub fn new(id: SubmissionId, time: Timestamp, scope: Scope, submission: Submission) -> Self {
        Self {
            id,
            time,
            host: None,
            scope,
            submission,
            event: None,
            tmux: TmuxLocation::default(),
            location: None,
            caller: None,
            last_message: None,
        }
    }

    /// Returns the record as one line of the offline queue.
    pub fn to_json(&self) -> Value {
        let mut line = json!({
            "id": self.id,
            "time": self.time,
            "host": self.host,
            "source": Source::Fallback,
            "scope": self.scope,
        });
        match &self.submission {
            Submission::Notify { draft, is_done } => {
                line["agent"] = json!(draft.agent);
                line["event"] =
                    json!(self.event.as_deref().unwrap_or(event_name(draft.kind.as_ref())));
                line["cwd"] = json!(draft.cwd);
                line["title"] = json!(draft.title);
                line["body"] = json!(draft.message);
                line["status"] = json!(if *is_done { "done" } else { "pending" });
                line["tmux"] = match &self.location {
                    Some(location) if self.tmux.pane.is_empty() => {
                        json!(TmuxLocation::from_terminal_location(location))
                    }
                    _ => json!(self.tmux),
                };
                line["seat"] = json!(self.location);
                line["notification"] = json!(draft);
                if let Some(caller) = &self.caller {
                    line["caller"] = json!(caller);
                }
                if let Some(message) = &self.last_message {
                    line["lastMessage"] = json!(message);
                }
            }
            Submission::Resolve(NotificationRef::Id(id)) => line["resolve"] = json!({"id": id}),
            Submission::Resolve(NotificationRef::Key(key)) => line["resolve"] = json!({"key": key}),
        }
        line
    }

    /// Reads the body of `POST /inbox`, and returns the record with the source that it names. A
    /// missing time becomes `now`, and a missing id is made from `now` and `random_bytes`.
    pub fn from_post_body(
        mut body: Value,
        now: Timestamp,
        random_bytes: [u8; 3],
    ) -> Result<(Self, Option<Source>), ValidationError> {
        let fields = Fields::from_value(&body, "a record")?;
        let source = fields.parsed("source")?;
        let [a, b, c] = random_bytes;
        let generated_id = format!(
            "{}-{a:02x}{b:02x}{c:02x}",
            now.in_zone(&TimeZone::UTC).strftime("%Y%m%d-%H%M%S")
        );
        let id = fields.string("id", SubmissionId::MAX_CHARS)?.unwrap_or(generated_id);
        let time = fields.string("time", 100)?.unwrap_or_else(|| now.to_string());
        if let Some(body) = body.as_object_mut() {
            // Field names are read in any letter case, so other spellings must go before these are
            // set.
            body.retain(|name, _| !["id", "time"].contains(&&*name.to_ascii_lowercase()));
        }
        body["id"] = json!(id);
        body["time"] = json!(time);
        Ok((Self::from_json(&body)?, source))
    }

    /// Reads one line of a queue. Unknown fields are ignored, so that a newer sender's records
    /// still arrive.
    pub fn from_json(line: &Value) -> Result<Self, ValidationError> {
        let fields = Fields::from_value(line, "a record")?;
        let submission = match fields.get("resolve") {
            Some(target) => {
                Submission::Resolve(parse_notification_ref(Fields::from_value(target, "resolve")?)?)
            }
            None => Submission::Notify {
                draft: Box::new(parse_draft(fields)?),
                is_done: fields.text("status", 100)?.is_some_and(is_done_status),
            },
        };
        let implied_event = match &submission {
            Submission::Notify { draft, .. } => event_name(draft.kind.as_ref()),
            Submission::Resolve(_) => "",
        };
        let location =
            fields.get("seat").and_then(|location| TerminalLocation::deserialize(location).ok());
        let caller = fields.get("caller").and_then(|caller| Identity::deserialize(caller).ok());
        let last_message = fields.get("lastMessage").and_then(Value::as_str);
        Ok(Self {
            // The event is kept only if it differs from the word that `to_json` would write anyway.
            event: fields.string("event", 100)?.filter(|event| event != implied_event),
            tmux: fields.get("tmux").map(parse_tmux).unwrap_or_default(),
            // An invalid location or caller is dropped, and the record still arrives.
            location: location.filter(|location| location.check().is_ok()),
            caller: caller.filter(|caller| caller.check().is_ok()),
            last_message: last_message.map(|text| LastMessage::limit(text).into_owned()),
            id: required("id", fields.parsed("id")?)?,
            time: required("time", fields.parsed("time")?)?,
            host: fields.string("host", 255)?,
            scope: fields.parsed("scope")?.unwrap_or_default(),
            submission,
        })
    }
}

fn is_done_status(status: &str) -> bool {
    status.eq_ignore_ascii_case("done")
        || matches!(status.parse(), Ok(Status::Dismissed | Status::Resolved))
}

/// Reads the `tmux` object. It is only ever shown, so a part that cannot be read is left empty.
fn parse_tmux(tmux: &Value) -> TmuxLocation {
    let [session, window, pane] = ["session", "window", "pane"].map(|name| match &tmux[name] {
        Value::String(text) => shorten(text, 200).into_owned(),
        Value::Number(number) => number.to_string(),
        _ => String::new(),
    });
    TmuxLocation { session, window, pane }
}

fn parse_notification_ref(fields: Fields<'_>) -> Result<NotificationRef, ValidationError> {
    let id = fields.string("id", SubmissionId::MAX_CHARS)?.map(NotificationRef::Id);
    let key = fields.string("key", limits::KEY)?.map(NotificationRef::Key);
    required("an id or a key", id.or(key))
}

/// Reads the whole draft from the `notification` field, or else builds one from a plain record's
/// common fields.
fn parse_draft(fields: Fields<'_>) -> Result<Draft, ValidationError> {
    if let Some(notification) = fields.get("notification") {
        return Draft::from_json(notification, crate::config::MAX_METADATA_BYTES);
    }
    let text = |name, max_chars| -> Result<_, ValidationError> {
        Ok(fields.text(name, usize::MAX)?.map(|text| shorten(text, max_chars).into_owned()))
    };
    let title = text("title", limits::TITLE)?.or(text("body", limits::TITLE)?);
    let title = required("a title or a body", title)?;
    Ok(Draft {
        message: text("body", limits::MESSAGE)?.unwrap_or_else(|| title.clone()),
        title,
        kind: Some(match fields.text("event", usize::MAX)? {
            Some("stop") => NotificationType::COMPLETED,
            Some("idle") => NotificationType::INPUT_REQUIRED,
            _ => NotificationType::INFO,
        }),
        agent: text("agent", limits::AGENT)?,
        cwd: text("cwd", limits::CWD)?,
        ..Draft::default()
    })
}

/// Returns the word that a record's `event` field uses for a type of notification.
fn event_name(kind: Option<&NotificationType>) -> &str {
    match kind {
        Some(kind) if *kind == NotificationType::COMPLETED => "stop",
        Some(kind) if *kind == NotificationType::INPUT_REQUIRED => "idle",
        kind => kind.map_or("info", NotificationType::as_str),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_plain_record_becomes_a_notification() {
        let record = Record::from_json(&json!({
            "id": "20260526-165001-a1b2c3", "time": "2026-05-26T16:50:01+09:00", "agent": "codex",
            "event": "stop", "title": "Done", "status": "done", "tmux": {}, "future": 1,
        }));
        let draft = Draft {
            title: "Done".into(),
            message: "Done".into(),
            kind: Some(NotificationType::COMPLETED),
            agent: Some("codex".into()),
            ..Draft::default()
        };
        assert_eq!(
            record.unwrap().submission,
            Submission::Notify { draft: draft.into(), is_done: true }
        );
    }

    proptest! {
        #[test]
        fn a_record_survives_the_queue(
            title in "\\S{1,20}", key in "\\S{1,20}", micros: i64, is_done: bool, shape in 0..3
        ) {
            let draft = Draft {
                message: title.clone(),
                title,
                key: Some(key.clone()),
                ..Draft::default()
            };
            let submission = match shape {
                0 => Submission::Notify { draft: draft.into(), is_done },
                1 => Submission::Resolve(NotificationRef::Key(key)),
                _ => Submission::Resolve(NotificationRef::Id(key)),
            };
            let time = Timestamp::from_micros(micros);
            let record = Record::new("a".parse().unwrap(), time, Scope::Hook, submission);
            let last_message = (shape == 0 && is_done).then(|| "whole\nmessage".to_owned());
            let record = Record { last_message, ..record };
            prop_assert_eq!(Record::from_json(&record.to_json()), Ok(record));
        }
    }
}
