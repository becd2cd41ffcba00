//! The events of a pull request or an issue, which are the same whichever way they were found.

use agentnotify_model::Timestamp;
use agentnotify_model::follow::StreamEvent;
use agentnotify_model::text::shorten;
use serde_json::{Value, json};

use super::repo::{Repo, ThreadId};
use crate::event::{JsonExt, format_summary};

pub const ISSUE_EVENT: &str = "IssuesEvent";
pub const COMMENT_EVENT: &str = "IssueCommentEvent";
pub const PULL_EVENT: &str = "PullRequestEvent";
pub const REVIEW_EVENT: &str = "PullRequestReviewEvent";
pub const REVIEW_COMMENT_EVENT: &str = "PullRequestReviewCommentEvent";
pub const EVENT_TYPES: [&str; 5] =
    [ISSUE_EVENT, COMMENT_EVENT, PULL_EVENT, REVIEW_EVENT, REVIEW_COMMENT_EVENT];

/// The payload has the whole of it.
const MAX_BODY_CHARS: usize = 4096;
const MAX_MENTIONS: usize = 50;

/// A pull request or an issue, with GitHub's object for it.
#[derive(Clone, Copy)]
pub struct Thread<'a> {
    pub repo: &'a Repo,
    pub thread_id: ThreadId,
    pub object: &'a Value,
}

/// Something that happened in a thread.
struct ThreadActivity<'a> {
    native_id: String,
    event_type: &'a str,
    action: &'a str,
    at: Timestamp,
    author: &'a Value,
    /// A comment, a review or the thread's own.
    object: &'a Value,
}

impl Thread<'_> {
    /// A comment, a review or a review's comment. None for a review that is still a draft.
    pub fn comment_event(
        self,
        event_type: &str,
        action: &str,
        object: &Value,
    ) -> Option<StreamEvent> {
        let (noun, time) = match event_type {
            REVIEW_EVENT => ("review", "submitted_at"),
            REVIEW_COMMENT_EVENT => ("review_comment", "created_at"),
            _ => ("issue_comment", "created_at"),
        };
        let changed_at = object["updated_at"].time().filter(|_| action != "created");
        let at = changed_at.or(object[time].time())?;
        let native_id = format!("{noun}:{}", object["id"].as_u64()?);
        Some(self.build_event(ThreadActivity {
            native_id,
            event_type,
            action,
            at,
            author: &object["user"],
            object,
        }))
    }

    /// What was done to the thread itself.
    pub fn change_event(
        self,
        native_id: String,
        action: &str,
        at: Timestamp,
        by: &Value,
    ) -> StreamEvent {
        let event_type = if self.thread_id.is_pull { PULL_EVENT } else { ISSUE_EVENT };
        self.build_event(ThreadActivity {
            native_id,
            event_type,
            action,
            at,
            author: by,
            object: self.object,
        })
    }

    /// Each closing and reopening in the `history`, oldest first. If the thread is closed now, the
    /// last one finishes it.
    ///
    /// They are numbered by the reopenings before them, since the thread, its history and the feed
    /// share no id and can differ in the time.
    pub fn state_change_events(self, history: &[Value]) -> Vec<StreamEvent> {
        let change = |round: usize, action, at, by| {
            self.change_event(format!("state:{}:{round}", self.thread_id.number), action, at, by)
        };
        let (mut events, mut round, mut closing) = (Vec::new(), 1, None);
        for entry in history {
            let Some(at) = entry["created_at"].time() else { continue };
            match entry["event"].text() {
                "closed" | "merged" => closing = Some((at, &entry["actor"])),
                "reopened" => {
                    events.extend(closing.take().map(|(at, by)| change(round, "closed", at, by)));
                    events.push(change(round, "reopened", at, &entry["actor"]));
                    round += 1;
                }
                _ => {}
            }
        }
        let closed_at =
            self.object["closed_at"].time().filter(|_| self.object["state"] == "closed");
        // One that was closed before its last reopening was read just too early.
        if let Some(at) = closed_at.filter(|at| {
            closing.is_some() || events.last().is_none_or(|reopening| reopening.occurred_at < *at)
        }) {
            let action = if self.object["merged"] == true { "merged" } else { "closed" };
            let by = closing.map_or(&self.object["merged_by"], |(_, by)| by);
            let finishes = Some(self.repo.resource_ref(self.thread_id));
            events.push(StreamEvent { finishes, ..change(round, action, at, by) });
        }
        events
    }

    /// Tells that GitHub has no such thing, once for each time that it is followed.
    pub fn not_found_event(self, followed_at: Timestamp, now: Timestamp) -> StreamEvent {
        let ThreadId { number, is_pull } = self.thread_id;
        let native_id = format!("not_found:{number}:{}", followed_at.as_micros());
        let noun = if is_pull { "pull request" } else { "issue" };
        let summary =
            format_summary(&format!("{} has no {noun} #{number}", self.repo), "check the number");
        StreamEvent { summary, ..self.change_event(native_id, "not_found", now, &Value::Null) }
    }

    fn build_event(self, act: ThreadActivity<'_>) -> StreamEvent {
        let ThreadActivity { native_id, event_type, action, at, author, object } = act;
        let (title, body) = (self.object["title"].text(), object["body"].text());
        let state =
            (event_type == REVIEW_EVENT).then(|| object["state"].text().to_ascii_lowercase());
        let (deed, detail) = match (event_type, action, state.as_deref()) {
            (ISSUE_EVENT | PULL_EVENT, ..) => (action.replace('_', " "), title),
            (REVIEW_EVENT, "created", Some("approved")) => ("approved".into(), body),
            (REVIEW_EVENT, "created", Some("changes_requested")) => {
                ("requested changes to".into(), body)
            }
            (REVIEW_EVENT, "created", _) => ("reviewed".into(), body),
            (REVIEW_EVENT, ..) => (format!("{action} a review of"), body),
            (REVIEW_COMMENT_EVENT, "created", _) => ("commented on the code of".into(), body),
            (_, "created", _) => ("commented on".into(), body),
            _ => (format!("{action} a comment on"), body),
        };
        let who = author["login"].as_str().unwrap_or("someone");
        let labels = self.object["labels"].items().iter();
        let labels: Vec<_> = labels.map(|label| label.get("name").unwrap_or(label)).collect();
        StreamEvent {
            native_id,
            variant: format!("{event_type}.{action}"),
            occurred_at: at,
            summary: format_summary(
                &format!("{who} {deed} {}#{}", self.repo, self.thread_id.number),
                detail,
            ),
            metadata: self.repo.event_metadata(json!({
                "eventType": event_type,
                "action": action,
                "number": self.thread_id.number,
                "isPullRequest": self.thread_id.is_pull,
                "author": author["login"],
                "title": self.object["title"],
                "body": shorten(body, MAX_BODY_CHARS),
                "url": object["html_url"],
                "labels": labels,
                "mentions": find_mentions(body),
                "reviewState": state,
            })),
            payload: object.clone(),
            provider_payload: Value::Null,
            finishes: None,
        }
    }
}

/// Each `@name` and `@org/team`, once. An email address holds none.
fn find_mentions(text: &str) -> Vec<&str> {
    let mut names = Vec::new();
    for word in text.split(|c: char| !c.is_ascii_alphanumeric() && !"@-_/".contains(c)) {
        let name = word.strip_prefix('@').unwrap_or_default().trim_end_matches(['-', '/']);
        if !name.is_empty() && !names.contains(&name) && names.len() < MAX_MENTIONS {
            names.push(name);
        }
    }
    names
}
