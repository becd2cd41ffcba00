mod view;

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use jiff::tz::TimeZone;
use serde::Deserialize;
use serde_json::{Value, json};
pub use view::{
    ChangedCount, Provenance, RecordStatus, RecordView, TmuxLocation, records_to_notifications,
};

use crate::agent::Identity;
use crate::fields::{Fields, required};
use crate::location::TerminalLocation;
use crate::text::shorten;
use crate::{
    DAY, Draft, Id128, NotificationId, NotificationType, Scope, Source, Status, Timestamp,
    ValidationError, limits,
};

/// Something that a sender could not deliver at the time: one line of the offline queue.
#[derive(Debug, Clone, PartialEq)]
pub struct Record {
    pub id: SubmissionId,
    pub time: Timestamp,
    pub host: Option<String>,
    pub scope: Scope,
    pub submission: Submission,
    /// The sender's own word for it, where that is not the notification's type.
    pub event: Option<String>,
    pub tmux: TmuxLocation,
    pub location: Option<TerminalLocation>,
    /// The session that sent it.
    pub caller: Option<Identity>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Submission {
    Notify { draft: Box<Draft>, is_done: bool },
    Resolve(NotificationRef),
}

/// The notification that a command is about.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum NotificationRef {
    /// Its id, a unique prefix of that, or the id of a submission that made it.
    Id(String),
    Key(String),
}

impl Record {
    /// An older record is refused, since the broker may have forgotten seeing it.
    pub const MAX_AGE: Duration = DAY.saturating_mul(365);

    pub fn new(id: SubmissionId, time: Timestamp, scope: Scope, submission: Submission) -> Self {
        let (host, event, tmux, seat, caller) = Default::default();
        Self { id, time, host, scope, submission, event, tmux, location: seat, caller }
    }

    pub fn to_json(&self) -> Value {
        let mut line = json!({"id": self.id, "time": self.time, "host": self.host, "source": Source::Fallback, "scope": self.scope});
        match &self.submission {
            Submission::Notify { draft, is_done: done } => {
                line["agent"] = json!(draft.agent);
                line["event"] =
                    json!(self.event.as_deref().unwrap_or(event_name(draft.kind.as_ref())));
                line["cwd"] = json!(draft.cwd);
                line["title"] = json!(draft.title);
                line["body"] = json!(draft.message);
                line["status"] = json!(if *done { "done" } else { "pending" });
                let seen = self.location.as_ref().map(TmuxLocation::from_terminal_location);
                line["tmux"] = json!(
                    seen.filter(|_| self.tmux.pane.is_empty()).as_ref().unwrap_or(&self.tmux)
                );
                line["seat"] = json!(self.location);
                line["notification"] = json!(draft);
                if let Some(caller) = &self.caller {
                    line["caller"] = json!(caller);
                }
            }
            Submission::Resolve(NotificationRef::Id(id)) => line["resolve"] = json!({"id": id}),
            Submission::Resolve(NotificationRef::Key(key)) => line["resolve"] = json!({"key": key}),
        }
        line
    }

    /// The body of `POST /inbox`, and the source that it names. A missing id and time are made up.
    pub fn from_post_body(
        mut body: Value,
        now: Timestamp,
        noise: [u8; 3],
    ) -> Result<(Self, Option<Source>), ValidationError> {
        let fields = Fields::from_value(&body, "a record")?;
        let source = fields.parsed("source")?;
        let [a, b, c] = noise;
        let id = format!(
            "{}-{a:02x}{b:02x}{c:02x}",
            now.in_zone(&TimeZone::UTC).strftime("%Y%m%d-%H%M%S")
        );
        let id = fields.string("id", SubmissionId::MAX_CHARS)?.unwrap_or(id);
        let time = fields.string("time", 100)?.unwrap_or_else(|| now.to_string());
        if let Some(body) = body.as_object_mut() {
            body.retain(|name, _| !["id", "time"].contains(&&*name.to_ascii_lowercase()));
        }
        (body["id"], body["time"]) = (json!(id), json!(time));
        Ok((Self::from_json(&body)?, source))
    }

    /// Unknown fields are ignored, so that a newer sender's records still arrive.
    pub fn from_json(line: &Value) -> Result<Self, ValidationError> {
        let fields = Fields::from_value(line, "a record")?;
        let submission = match fields.get("resolve") {
            Some(target) => {
                Submission::Resolve(parse_notification_ref(Fields::from_value(target, "resolve")?)?)
            }
            None => Submission::Notify {
                draft: Box::new(parse_draft(fields)?),
                is_done: fields.text("status", 100)?.is_some_and(is_done),
            },
        };
        let implied = match &submission {
            Submission::Notify { draft, .. } => event_name(draft.kind.as_ref()),
            Submission::Resolve(_) => "",
        };
        let seat = fields.get("seat").and_then(|seat| TerminalLocation::deserialize(seat).ok());
        let caller = fields.get("caller").and_then(|caller| Identity::deserialize(caller).ok());
        Ok(Self {
            event: fields.string("event", 100)?.filter(|event| event != implied),
            tmux: fields.get("tmux").map(parse_tmux).unwrap_or_default(),
            location: seat.filter(|seat| seat.check().is_ok()),
            caller: caller.filter(|caller| caller.check().is_ok()),
            id: required("id", fields.parsed("id")?)?,
            time: required("time", fields.parsed("time")?)?,
            host: fields.string("host", 255)?,
            scope: fields.parsed("scope")?.unwrap_or_default(),
            submission,
        })
    }
}

fn is_done(status: &str) -> bool {
    status.eq_ignore_ascii_case("done") || status.parse().is_ok_and(|s: Status| s != Status::Active)
}

/// It is only ever shown, so what cannot be read is left out.
fn parse_tmux(place: &Value) -> TmuxLocation {
    let [session, window, pane] = ["session", "window", "pane"].map(|name| match &place[name] {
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

/// `notification` holds all that `send` knew. A plain record has only the common fields.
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

fn event_name(kind: Option<&NotificationType>) -> &str {
    match kind {
        Some(kind) if *kind == NotificationType::COMPLETED => "stop",
        Some(kind) if *kind == NotificationType::INPUT_REQUIRED => "idle",
        kind => kind.map_or("info", NotificationType::as_str),
    }
}

/// The id that a sender gives a submission, so that sending it again adds nothing.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SubmissionId(String);

impl SubmissionId {
    pub const MAX_CHARS: usize = 255;
    /// How long the broker remembers one: longer than [`Record::MAX_AGE`].
    pub const RETENTION_PERIOD: Duration = DAY.saturating_mul(400);

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl From<Id128> for SubmissionId {
    fn from(id: Id128) -> Self {
        Self(id.to_string())
    }
}

impl From<NotificationId> for SubmissionId {
    fn from(id: NotificationId) -> Self {
        Self(id.to_string())
    }
}

impl FromStr for SubmissionId {
    type Err = ValidationError;

    fn from_str(text: &str) -> Result<Self, ValidationError> {
        if !(1..=Self::MAX_CHARS).contains(&text.chars().count()) {
            let max = Self::MAX_CHARS;
            return Err(ValidationError::new(format!(
                "a submission's id must be 1 to {max} characters"
            )));
        }
        Ok(Self(text.to_owned()))
    }
}

impl fmt::Display for SubmissionId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

serde_as_text!(SubmissionId);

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
            let draft = Draft { message: title.clone(), title, key: Some(key.clone()), ..Draft::default() };
            let submission = match shape {
                0 => Submission::Notify { draft: draft.into(), is_done },
                1 => Submission::Resolve(NotificationRef::Key(key)),
                _ => Submission::Resolve(NotificationRef::Id(key)),
            };
            let time = Timestamp::from_micros(micros);
            let record = Record::new("a".parse().unwrap(), time, Scope::Hook, submission);
            prop_assert_eq!(Record::from_json(&record.to_json()), Ok(record));
        }
    }
}
