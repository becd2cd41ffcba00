//! The log that Copilot keeps of a session. It is Copilot's own business, so whatever is missing or
//! unknown in it means nothing.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use agentnotify_model::hook::Event;
use agentnotify_model::{Timestamp, json};
use agentnotify_platform::non_blank_env;
use serde_json::Value;

use crate::protocol::{PARSE_TIMEOUT, failed_event};
use crate::status_format::read_tail;

/// Of a longer log, only this much of the end is read.
const MAX_BYTES: u64 = 4 << 20;
/// A line starts with its type, so this much of it tells whether it is worth parsing.
const HEAD_BYTES: usize = 48;
const POLL_INTERVAL: Duration = Duration::from_millis(10);

/// A log is the end of the file, as it is once it has caught up with one hook.
#[derive(Default)]
pub struct SessionLog {
    bytes: Vec<u8>,
    /// When that hook was raised.
    hook_time: Option<Timestamp>,
}

/// A request is one call's need for a permission.
pub struct PermissionRequest {
    pub id: String,
    pub subagent: Option<String>,
    pub command: Option<String>,
    pub file: Option<String>,
    pub is_settled: bool,
}

/// Returns the path of a session's log. Only some hooks are told it.
pub fn path(session: &str) -> Option<String> {
    if !session.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '-') {
        return None;
    }
    let folder = non_blank_env("COPILOT_HOME").map(PathBuf::from);
    let folder = folder.or_else(|| Some(std::env::home_dir()?.join(".copilot")))?;
    let folder = folder.join("session-state").join(session);
    folder.is_dir().then(|| folder.join("events.jsonl").to_string_lossy().into_owned())
}

/// Returns what a line tells of a change for which no hook runs.
pub fn parse_event(line: &Value) -> Option<Event> {
    let data = &line["data"];
    match (line["type"].as_str()?, owned_string(&line["agentId"])) {
        ("permission.completed", _) => {
            Some(Event::Unblocked { call: Some(owned_string(&data["requestId"])?) })
        }
        ("abort", None) => Some(Event::Interrupted),
        ("session.error", None) => Some(failed_event(data["message"].as_str())),
        ("subagent.failed", Some(id)) => {
            Some(Event::SubagentEnded { id, message: None, resumes: false })
        }
        _ => None,
    }
}

/// Tells whether a log ends between two turns, with no subagent at work.
pub fn is_at_rest(path: &Path) -> bool {
    let Some((_, bytes)) = read_tail(path, 0, MAX_BYTES) else { return false };
    let log = SessionLog { bytes, hook_time: None };
    log.ends_between_turns() && log.running_subagents().is_some_and(|running| running.is_empty())
}

impl SessionLog {
    /// Reads the log for the hook with this `timestamp`. Copilot writes it in batches, so this waits
    /// for a line that is as new as the hook.
    pub fn read(path: Option<&str>, timestamp: &Value) -> Self {
        let Some(path) = path.map(Path::new) else { return Self::default() };
        let (mut log, began) =
            (Self { bytes: Vec::new(), hook_time: parse_timestamp(timestamp) }, Instant::now());
        let mut length_read = None;
        loop {
            let length = path.metadata().map(|file| file.len()).ok();
            if length != length_read {
                log.bytes = read_tail(path, 0, MAX_BYTES).unwrap_or_default().1;
                length_read = length;
            }
            if log.has_caught_up() || began.elapsed() >= PARSE_TIMEOUT {
                return log;
            }
            std::thread::sleep(POLL_INTERVAL);
        }
    }

    /// Returns the last thing that the agent itself has said in this turn.
    pub fn last_message(&self) -> Option<String> {
        let types = ["assistant.message", "session.task_complete", "user.message"];
        for line in self.lines_of_types(&types).rev().filter(|line| line["agentId"].is_null()) {
            let said = owned_string(&line["data"]["content"])
                .or_else(|| owned_string(&line["data"]["summary"]));
            if line["type"] == "user.message" {
                return None;
            } else if said.as_ref().is_some_and(|said| !said.is_empty()) {
                return said;
            }
        }
        None
    }

    /// Returns how often autopilot has nudged the model since the person's prompt, if it is on and
    /// the task is not complete.
    pub fn autopilot_nudges(&self) -> Option<usize> {
        let types = ["user.message", "session.task_complete", "session.mode_changed"];
        let newest_first =
            self.lines_of_types(&types).rev().filter(|line| line["agentId"].is_null());
        for (nudges, line) in newest_first.enumerate() {
            let data = &line["data"];
            if line["type"] != "user.message" || data["agentMode"] != "autopilot" {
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

    /// Returns the subagents at work, unless there is no log. No hook tells of one that fails.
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
            // The agent is notified when one has come to rest.
            let id = owned_string(&line["agentId"])
                .or_else(|| owned_string(&line["data"]["kind"]["agentId"]));
            running.retain(|other| Some(other) != id.as_ref());
            match line["type"].as_str() {
                Some("subagent.started" | "user.message") => running.extend(id),
                Some("session.resume") => running.clear(),
                _ => {}
            }
        }
        (!self.bytes.is_empty()).then_some(running)
    }

    /// Returns the request that the hook's notification, with this message, is about. Parallel calls
    /// make several at once, and a notification does not name its own.
    pub fn find_request(&self, message: &str) -> Option<PermissionRequest> {
        let mut unannounced: Vec<PermissionRequest> = Vec::new();
        for line in
            self.lines_of_types(&["permission.requested", "permission.completed", "hook.start"])
        {
            let (data, input) = (&line["data"], &line["data"]["input"]);
            let is_earlier = parse_timestamp(&line["timestamp"]) < self.hook_time;
            match line["type"].as_str() {
                Some("permission.requested") => {
                    unannounced.extend(PermissionRequest::from_line(&line))
                }
                Some("permission.completed") => {
                    let is_its = |request: &PermissionRequest| data["requestId"] == request.id;
                    if is_earlier {
                        unannounced.retain(|request| !is_its(request));
                    } else if let Some(request) = unannounced.iter_mut().find(|it| is_its(it)) {
                        request.is_settled = true;
                    }
                }
                _ if input["notificationType"] == "permission_prompt"
                    && parse_timestamp(&input["timestamp"]) < self.hook_time =>
                {
                    remove_matching_request(
                        &mut unannounced,
                        input["message"].as_str().unwrap_or_default(),
                    );
                }
                _ => {}
            }
        }
        remove_matching_request(&mut unannounced, message)
    }

    /// Returns the line that began the last call of a tool, unless that call has ended.
    pub fn running_call(&self, tool: &str) -> Option<Value> {
        let mut ended = Vec::new();
        for line in self.lines_of_types(&["tool.execution_start", "tool.execution_complete"]).rev()
        {
            let id = line["data"]["toolCallId"].clone();
            if line["type"] == "tool.execution_complete" {
                ended.push(id);
            } else if line["data"]["toolName"] == tool {
                return (!ended.contains(&id)).then_some(line);
            }
        }
        None
    }

    fn ends_between_turns(&self) -> bool {
        for line in self.lines_of_types(&[""]).rev() {
            let kind = line["type"].as_str().unwrap_or_default();
            match (kind, line["data"]["hookType"].as_str()) {
                ("session.start" | "session.resume" | "session.error" | "abort", _)
                | ("hook.end", Some("agentStop")) => return true,
                (_, Some("userPromptSubmitted")) => return false,
                _ if kind.starts_with("session.") || kind.starts_with("hook.") => {}
                _ => return false,
            }
        }
        false
    }

    fn has_caught_up(&self) -> bool {
        // The lines of one batch are not quite in the order of their times.
        self.lines_of_types(&[""])
            .rev()
            .take(8)
            .any(|line| parse_timestamp(&line["timestamp"]) >= self.hook_time)
            || self.hook_time.is_none()
    }

    /// Returns the lines of these types, oldest first. The empty name stands for any type.
    fn lines_of_types<'a>(
        &'a self,
        types: &'a [&str],
    ) -> impl DoubleEndedIterator<Item = Value> + 'a {
        self.bytes.split(|byte| *byte == b'\n').filter_map(move |bytes| {
            let head = &bytes[..bytes.len().min(HEAD_BYTES)];
            let name =
                types.iter().find(|it| memchr::memmem::find(head, it.as_bytes()).is_some())?;
            let line: Value = json::from_slice(bytes).ok()?;
            (name.is_empty() || line["type"] == *name).then_some(line)
        })
    }
}

impl PermissionRequest {
    fn from_line(line: &Value) -> Option<Self> {
        let asked = &line["data"]["permissionRequest"];
        Some(Self {
            id: owned_string(&line["data"]["requestId"])?,
            subagent: owned_string(&line["agentId"]),
            command: owned_string(&asked["fullCommandText"]),
            file: owned_string(&asked["fileName"]),
            is_settled: false,
        })
    }
}

/// Removes the first request whose subject ends the message, or else the oldest.
fn remove_matching_request(
    requests: &mut Vec<PermissionRequest>,
    message: &str,
) -> Option<PermissionRequest> {
    let is_named = |request: &PermissionRequest| {
        request.command.iter().chain(&request.file).any(|it| message.ends_with(&format!(": {it}")))
    };
    let index = requests.iter().position(is_named).unwrap_or(0);
    (index < requests.len()).then(|| requests.remove(index))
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

    /// Makes the log of these types, subagents and data, a millisecond apart, for a hook at `at`.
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
    fn each_notification_of_parallel_calls_finds_its_own_request() {
        let requested = |id, command| {
            let data = json!({"requestId": id, "permissionRequest": {"fullCommandText": command}});
            ("permission.requested", None, data)
        };
        let notified = |at, message| {
            let input = json!({"notificationType": "permission_prompt", "timestamp": at, "message": message});
            ("hook.start", None, json!({"input": input}))
        };
        let lines = [
            requested("1", "a"),
            requested("2", "b"),
            requested("3", "b"),
            notified(3, "Run command: b"),
            notified(4, "Run command: b"),
            notified(5, "Run command: a"),
            ("permission.completed", None, json!({"requestId": "1"})),
        ];
        let found = [(3, "b"), (4, "b"), (5, "a")].map(|(at, command)| {
            let request = log(at, &lines).find_request(&format!("Run command: {command}")).unwrap();
            (request.id, request.is_settled)
        });
        assert_eq!(found, [("2".into(), false), ("3".into(), false), ("1".into(), true)]);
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
    fn subagents_neither_speak_for_the_agent_nor_work_on_after_failing() {
        let said = |text| json!({"content": text});
        let lines = [
            ("assistant.message", None, said("Earlier")),
            ("user.message", None, said("Go")),
            ("subagent.started", Some("a"), json!({})),
            ("subagent.started", Some("b"), json!({})),
            ("subagent.failed", Some("a"), json!({})),
            ("assistant.message", Some("b"), said("Mine")),
        ];
        assert_eq!(log(0, &lines).last_message(), None);
        assert_eq!(log(0, &lines).running_subagents().unwrap(), ["b"]);
    }
}
