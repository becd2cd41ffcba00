//! Reads `events.jsonl`, the log that Copilot CLI keeps of a session.
//!
//! The file is one of Copilot's internals, so anything missing or unknown in it is ignored.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use agentnotify_model::hook::Event;
use agentnotify_model::{Timestamp, json};
use agentnotify_platform::non_blank_env;
use serde_json::Value;

use super::plan_mode;
use crate::protocol::{PARSE_TIMEOUT, failed_event};
use crate::status_format::read_tail;

/// How much of the end of a log is read.
const MAX_BYTES: u64 = 4 << 20;
/// How much of a line is searched for its type before it is parsed. A line starts with its type.
const HEAD_BYTES: usize = 48;
/// The name that makes [`SessionLog::lines_of_types`] return lines of every type.
const ANY_TYPE: &str = "";
/// How many of the last lines are checked for one that is as new as the hook. The lines of one
/// batch are not quite in the order of their times.
const RECENT_LINE_COUNT: usize = 8;
/// How often the log is checked while a hook waits for it to catch up.
const POLL_INTERVAL: Duration = Duration::from_millis(10);

/// The end of a session's log, read after the log has caught up with one hook.
#[derive(Default)]
pub struct SessionLog {
    bytes: Vec<u8>,
    /// When Copilot raised that hook, if its payload says.
    hook_time: Option<Timestamp>,
}

/// Returns the path of a session's log, which only some hooks' payloads include. Returns `None` if
/// the id is not a plain name or the session has no folder.
pub fn path(session: &str) -> Option<String> {
    if !session.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '-') {
        return None;
    }
    let folder = state_folder()?.join(session);
    if !folder.is_dir() {
        return None;
    }
    Some(folder.join("events.jsonl").to_string_lossy().into_owned())
}

/// Returns the folder that holds each session's folder.
pub fn state_folder() -> Option<PathBuf> {
    let home = non_blank_env("COPILOT_HOME").map(PathBuf::from);
    let home = home.or_else(|| Some(std::env::home_dir()?.join(".copilot")))?;
    Some(home.join("session-state"))
}

/// Returns the event that a line reports, for changes that have no hook.
pub fn parse_event(line: &Value) -> Option<Event> {
    let data = &line["data"];
    match (line["type"].as_str()?, owned_string(&line["agentId"])) {
        ("permission.completed", _) => {
            Some(Event::Unblocked { call: Some(owned_string(&data["requestId"])?) })
        }
        ("human_response.recorded", None)
            if data["response"]["responseKind"] == plan_mode::REVIEW_TOOL =>
        {
            Some(Event::Unblocked { call: plan_mode::review_call() })
        }
        ("abort", None) => Some(Event::Interrupted),
        ("session.error", None) => Some(failed_event(data["message"].as_str())),
        ("subagent.failed", Some(id)) => {
            Some(Event::SubagentEnded { id, message: None, resumes: false })
        }
        _ => None,
    }
}

/// Returns whether a log ends between two turns, with no subagent at work.
pub fn is_at_rest(path: &Path) -> bool {
    let Some((_, bytes)) = read_tail(path, 0, MAX_BYTES) else { return false };
    let log = SessionLog { bytes, hook_time: None };
    log.ends_between_turns() && log.running_subagents().is_some_and(|running| running.is_empty())
}

impl SessionLog {
    /// Reads the log for the hook with this `timestamp`. Copilot writes the log in batches, so this
    /// waits up to [`PARSE_TIMEOUT`] for a line that is as new as the hook.
    pub fn read(path: Option<&str>, timestamp: &Value) -> Self {
        let Some(path) = path.map(Path::new) else { return Self::default() };
        let mut log = Self { bytes: Vec::new(), hook_time: parse_timestamp(timestamp) };
        let started_at = Instant::now();
        let mut length_read = None;
        loop {
            let length = path.metadata().map(|file| file.len()).ok();
            if length != length_read {
                let (_, bytes) = read_tail(path, 0, MAX_BYTES).unwrap_or_default();
                log.bytes = bytes;
                length_read = length;
            }
            if log.has_caught_up() || started_at.elapsed() >= PARSE_TIMEOUT {
                return log;
            }
            std::thread::sleep(POLL_INTERVAL);
        }
    }

    /// Returns a log with this content.
    #[cfg(test)]
    pub fn from_text(text: &str) -> Self {
        Self { bytes: text.into(), hook_time: None }
    }

    /// Returns the last thing that the agent itself has said in this turn.
    pub fn last_message(&self) -> Option<String> {
        let types = ["assistant.message", "session.task_complete", "user.message"];
        for line in self.lines_of_types(&types).rev().filter(|line| line["agentId"].is_null()) {
            let message = owned_string(&line["data"]["content"])
                .or_else(|| owned_string(&line["data"]["summary"]));
            if line["type"] == "user.message" {
                return None;
            } else if message.as_ref().is_some_and(|message| !message.is_empty()) {
                return message;
            }
        }
        None
    }

    /// Returns how many times autopilot has nudged the model (prompted it to continue) since the
    /// user's prompt. Returns `None` if autopilot is off or the task is complete.
    pub fn autopilot_nudges(&self) -> Option<usize> {
        let types = ["user.message", "session.task_complete", "session.mode_changed"];
        let newest_first =
            self.lines_of_types(&types).rev().filter(|line| line["agentId"].is_null());
        // Every line that is passed is a nudge, so the index of the user's own prompt is their
        // number.
        for (nudges, line) in newest_first.enumerate() {
            let data = &line["data"];
            // The approval of a plan can turn autopilot on in the middle of a turn.
            if data["newMode"] == "autopilot" {
                return Some(nudges);
            } else if line["type"] != "user.message" || data["agentMode"] != "autopilot" {
                return None;
            } else if data["isAutopilotContinuation"] != true {
                return Some(nudges);
            }
        }
        None
    }

    /// Returns the message of the last error.
    pub fn last_error(&self) -> Option<String> {
        owned_string(&self.lines_of_types(&["session.error"]).next_back()?["data"]["message"])
    }

    /// Returns the ids of the running subagents, or `None` if there is no log. No hook reports a
    /// subagent that fails.
    pub fn running_subagents(&self) -> Option<Vec<String>> {
        const TYPES: &[&str] = &[
            "subagent.started",
            "subagent.completed",
            "subagent.failed",
            "user.message",
            "system.notification",
            "session.resume",
        ];
        let mut running: Vec<String> = Vec::new();
        for line in self.lines_of_types(TYPES) {
            // A `system.notification` names a subagent that has stopped working.
            let id = owned_string(&line["agentId"])
                .or_else(|| owned_string(&line["data"]["kind"]["agentId"]));
            // Each line first takes its subagent off the list. Only a start or a new prompt puts it
            // back.
            running.retain(|other| Some(other) != id.as_ref());
            match line["type"].as_str() {
                Some("subagent.started" | "user.message") => running.extend(id),
                Some("session.resume") => running.clear(),
                _ => {}
            }
        }
        if self.bytes.is_empty() { None } else { Some(running) }
    }

    /// Returns whether the last line that says anything about turns shows that none is in progress.
    fn ends_between_turns(&self) -> bool {
        for line in self.lines_of_types(&[ANY_TYPE]).rev() {
            let kind = line["type"].as_str().unwrap_or_default();
            match (kind, line["data"]["hookType"].as_str()) {
                ("session.start" | "session.resume" | "session.error" | "abort", _)
                | ("hook.end", Some("agentStop")) => return true,
                (_, Some("userPromptSubmitted")) => return false,
                _ => {}
            }
            let is_bookkeeping = kind.starts_with("session.") || kind.starts_with("hook.");
            if !is_bookkeeping {
                return false;
            }
        }
        false
    }

    /// Returns whether the log has a line that is at least as new as the hook.
    fn has_caught_up(&self) -> bool {
        if self.hook_time.is_none() {
            return true;
        }
        self.lines_of_types(&[ANY_TYPE])
            .rev()
            .take(RECENT_LINE_COUNT)
            .any(|line| parse_timestamp(&line["timestamp"]) >= self.hook_time)
    }

    /// Returns the lines of these types, oldest first.
    pub fn lines_of_types<'a>(
        &'a self,
        types: &'a [&str],
    ) -> impl DoubleEndedIterator<Item = Value> + 'a {
        self.bytes.split(|byte| *byte == b'\n').filter_map(move |bytes| {
            let head = &bytes[..bytes.len().min(HEAD_BYTES)];
            let name =
                types.iter().find(|name| memchr::memmem::find(head, name.as_bytes()).is_some())?;
            let line: Value = json::from_slice(bytes).ok()?;
            if *name == ANY_TYPE || line["type"] == *name { Some(line) } else { None }
        })
    }
}

/// Reads a time, which is either milliseconds since 1970 or a text.
fn parse_timestamp(value: &Value) -> Option<Timestamp> {
    match value.as_i64() {
        Some(milliseconds) => Some(Timestamp::from_micros(milliseconds.saturating_mul(1000))),
        None => value.as_str()?.parse().ok(),
    }
}

fn owned_string(value: &Value) -> Option<String> {
    value.as_str().map(str::to_owned)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// Builds a log for a hook at time `at`. Each line is given as its type, subagent and data, and
    /// the lines are a millisecond apart.
    fn log(at: i64, lines: &[(&str, Option<&str>, Value)]) -> SessionLog {
        let mut text = String::new();
        for (time, (kind, subagent, data)) in lines.iter().enumerate() {
            let subagent = subagent.map(|id| format!(r#","agentId":"{id}""#)).unwrap_or_default();
            text += &format!(r#"{{"type":"{kind}","data":{data},"timestamp":{time}{subagent}}}"#);
            text.push('\n');
        }
        SessionLog { bytes: text.into_bytes(), hook_time: parse_timestamp(&json!(at)) }
    }

    #[test]
    fn a_turn_is_under_way_from_its_first_hook_to_its_last() {
        let plain = |kind| (kind, None, json!({}));
        let hook = |kind, name| (kind, None, json!({"hookType": name}));
        for (last, is_between) in [
            (plain("session.model_change"), true),
            (hook("hook.end", "agentStop"), true),
            (plain("abort"), true),
            (hook("hook.start", "userPromptSubmitted"), false),
            (plain("assistant.turn_start"), false),
            (plain("something.new"), false),
        ] {
            let lines = [plain("session.start"), last, plain("session.usage_checkpoint")];
            assert_eq!(log(0, &lines).ends_between_turns(), is_between, "{lines:?}");
        }
    }

    #[test]
    fn a_subagents_message_is_not_the_agents_and_a_failed_one_is_not_running() {
        let message = |text| json!({"content": text});
        let lines = [
            ("assistant.message", None, message("Earlier")),
            ("user.message", None, message("Go")),
            ("subagent.started", Some("a"), json!({})),
            ("subagent.started", Some("b"), json!({})),
            ("subagent.failed", Some("a"), json!({})),
            ("assistant.message", Some("b"), message("Mine")),
        ];
        assert_eq!(log(0, &lines).last_message(), None);
        assert_eq!(log(0, &lines).running_subagents().unwrap(), ["b"]);
    }
}
