//! Reads Gemini CLI's chat file, which shows how a turn ended where the hooks do not.
//!
//! The file is one of Gemini CLI's internals, so anything missing or unknown in it is ignored.
//!
//! A *request* is one call to the model. A *silence* is a time in which no line is added to the
//! file. *Print mode* is a run with a prompt on the command line and no terminal interface.

use std::fs;
use std::path::Path;
use std::time::{Duration, SystemTime};

use agentnotify_model::agent::RuntimeKind;
use agentnotify_model::hook::{Event, Wait};
use agentnotify_model::{NotificationType, Timestamp};
use serde_json::Value;

use crate::protocol::failed_event;
use crate::protocol::prompts::terminal_only_wait;
use crate::status_format::{Silence, last_lines};

/// The starts of the notices that end a turn for which `AfterAgent` may never run: Esc, a refusal
/// in the terminal, and the decisions of other hooks.
const INTERRUPTION_PREFIXES: [&str; 3] =
    ["Request cancelled.", "User cancelled the request.", "Agent execution stopped"];
/// The start of the notice that another hook has refused a prompt, or has kept a turn going.
const BLOCKED_PREFIX: &str = "Agent execution blocked";
/// The start of the line that opens a chat, which looks like a request but is not one.
const OPENING_PREFIX: &str = "<session_context>";
/// The tool with which the model runs a subagent.
const SUBAGENT_TOOL: &str = "invoke_agent";
/// How long a request may go unanswered before a dialog is the likelier cause.
const REPLY_TIMEOUT: Duration = Duration::from_secs(120);
/// The starts of the notices, other than errors, that take the place of a reply.
const FAILURE_PREFIXES: [&str; 2] =
    ["Sending this message (", "The session has reached the maximum number of turns"];
/// The start of the warning that the model gets before loop detection halts its turn.
const LOOP_WARNING_PREFIX: &str = "System: Potential loop detected";
/// The start of the name of the report that Gemini CLI writes when a request fails for good.
const ERROR_REPORT_PREFIX: &str = "gemini-client-error-Turn.run";
/// How far apart that report and the chat's last line can be written.
const MAX_REPORT_DELAY: Duration = Duration::from_secs(2);

/// Returns the event that a new line reports, for changes that have no hook.
pub fn parse_event(line: &Value) -> Option<Event> {
    let text = line["content"].as_str()?;
    let starts_with = |starts: &[&str]| starts.iter().any(|start| text.starts_with(start));
    match line["type"].as_str()? {
        // Other errors may be a slash command's.
        "error" if text.contains("API Error") => Some(failed_event(Some(text))),
        "info" | "warning" if starts_with(&FAILURE_PREFIXES) => Some(failed_event(Some(text))),
        "info" | "warning" if starts_with(&INTERRUPTION_PREFIXES) => Some(Event::Interrupted),
        _ => None,
    }
}

/// Returns what it would mean if nothing followed a line, or `None` if the line changes nothing.
pub fn silence_after(line: &Value) -> Option<Silence> {
    let starts_with =
        |value: &Value, start| value.as_str().is_some_and(|text| text.starts_with(start));
    match line["type"].as_str()? {
        "user" if starts_with(&line["content"][0]["text"], OPENING_PREFIX) => None,
        "user" => match subagent_quota_error(line) {
            // Once the user has chosen Stop in the quota dialog, the turn ends without a hook.
            Some(error) => Some(Silence::Means(
                failed_event(Some(error)),
                RuntimeKind::Gemini.pause_between_turns()?,
            )),
            None => Some(silence_after_request()),
        },
        "gemini" => {
            let mut calls = line["toolCalls"].as_array().into_iter().flatten();
            let runs_subagent = calls.any(|call| call["name"] == SUBAGENT_TOOL);
            Some(if runs_subagent { Silence::Delegated } else { Silence::Harmless })
        }
        "info" | "warning" if starts_with(&line["content"], BLOCKED_PREFIX) => {
            Some(Silence::Means(Event::Interrupted, RuntimeKind::Gemini.pause_between_turns()?))
        }
        _ => None,
    }
}

/// Returns the error in a line of tools' results, if a subagent has failed for a used-up quota.
fn subagent_quota_error(line: &Value) -> Option<&str> {
    for part in line["content"].as_array()? {
        let result = &part["functionResponse"];
        if result["name"] == SUBAGENT_TOOL
            && let Some(output) = result["response"]["output"].as_str()
            && output.starts_with("Subagent '")
            && output.contains("' failed. Error: You have exhausted your ")
        {
            return Some(output);
        }
    }
    None
}

/// Returns what it would mean if a request got no reply. A request that the model's API refuses can
/// open a dialog, and only the screen shows that.
pub fn silence_after_request() -> Silence {
    let message = "Its model has not replied for two minutes. \
                   Its terminal may show a dialog, such as one about a used-up quota.";
    let wait = terminal_only_wait(NotificationType::INPUT_REQUIRED, "may be waiting", message);
    Silence::Means(Event::Waiting(Box::new(Wait { is_a_guess: true, ..wait })), REPLY_TIMEOUT)
}

/// Returns when the oldest unanswered request was made, among the subagents that have written to
/// their own chats since `delegated_at`.
pub fn subagent_request(chat: &Path, delegated_at: Timestamp) -> Option<Timestamp> {
    // Those chats are in a folder named after the session, whose id's start ends the chat's name.
    let id_start = chat.file_stem()?.to_str()?.rsplit('-').next()?;
    let mut entries = fs::read_dir(chat.parent()?).ok()?.flatten();
    let folder = entries.find(|entry| entry.file_name().to_string_lossy().starts_with(id_start))?;

    let max_age = agentnotify_platform::now().since(delegated_at);
    let mut requests: Vec<Timestamp> = Vec::new();
    for entry in fs::read_dir(folder.path()).ok()?.flatten() {
        let modified = entry.metadata().and_then(|file| file.modified());
        if modified.is_ok_and(|time| time.elapsed().unwrap_or_default() <= max_age)
            && let Some(last) = last_lines(&entry.path()).find(|line| line.get("$set").is_none())
            && last["type"] == "user"
            && let Some(Ok(made_at)) = last["timestamp"].as_str().map(str::parse)
        {
            requests.push(made_at);
        }
    }
    requests.into_iter().min()
}

/// Returns the text of the model's newest message.
pub fn last_message(chat: &Path) -> Option<String> {
    let line = last_lines(chat).find(|line| line["type"] == "gemini")?;
    line["content"].as_str().map(str::to_owned)
}

/// Returns the failure of the turn that is ending. `AfterAgent` runs for a failed turn too.
pub fn turn_failure(chat: &Path) -> Option<Event> {
    let mut was_rewound = false;
    for line in last_lines(chat) {
        // Both kinds of line remove earlier messages from the chat.
        was_rewound |= line.get("$rewindTo").or(line["$patch"].get("removeIds")).is_some();
        match line["type"].as_str() {
            Some("error") => return Some(failed_event(line["content"].as_str())),
            Some("gemini") => return None,
            Some("user") => {
                let text = line["content"][0]["text"].as_str().unwrap_or_default();
                if text.starts_with(LOOP_WARNING_PREFIX) {
                    return Some(failed_event(Some("It halted, since the model was in a loop.")));
                }
                // A failed request is removed from the chat a moment before its error is written.
                if !was_rewound {
                    return None;
                }
                return Some(failed_event(Some("Its request to the model failed.")));
            }
            _ => {}
        }
        if let Some(event) = parse_event(&line) {
            return if matches!(event, Event::Failed { .. }) { Some(event) } else { None };
        }
    }
    None
}

/// Returns the failure of a run in print mode that is ending, if it has failed.
///
/// A failed run removes its last request from the chat, and exits with no notice. So does a run
/// that the user cancels, but only a failure leaves a report in `temp_folder`.
pub fn print_mode_failure(chat: &Path, temp_folder: &Path) -> Option<Event> {
    // A `$set` line only updates the chat's fields, and is no message.
    let last = last_lines(chat).find(|line| line.get("$set").is_none())?;
    if last.get("$rewindTo").is_none() && last.get("$patch").is_none() {
        return None;
    }

    let ended = fs::metadata(chat).ok()?.modified().ok()?;
    let is_close =
        |time: SystemTime| (ended - MAX_REPORT_DELAY..ended + MAX_REPORT_DELAY).contains(&time);
    for entry in fs::read_dir(temp_folder).ok()?.flatten() {
        if entry.file_name().to_string_lossy().starts_with(ERROR_REPORT_PREFIX)
            && entry.metadata().and_then(|file| file.modified()).is_ok_and(is_close)
        {
            return Some(failed_event(Some("An API error ended the run.")));
        }
    }
    None
}
