//! Reads what a hook's payload shows besides its event: the user's task, the session's title and
//! model, its to-do list, and the files that a tool has changed.
//!
//! The agents name most of these alike. [`Protocol::add_details`] supplies the rest.

use agentnotify_model::hook::{Details, Event, MAX_LABEL_CHARS, MAX_TASK_CHARS};
use agentnotify_model::masking::excerpt;
use agentnotify_model::text::whole_words;
use serde_json::Value;

use crate::protocol::tools::ToolCall;
use crate::protocol::{ParsedHook, Protocol};

/// The invisible character that keeps a reply's leading `/` or `!` from running as a command.
const WORD_JOINER: char = '\u{2060}';

/// Returns the details in a payload that has been parsed as `parsed`.
pub fn read(protocol: &Protocol, parsed: &ParsedHook, payload: &Value) -> Details {
    let mut details = Details::default();
    let label = |name: &str| Some(whole_words(payload[name].as_str()?, MAX_LABEL_CHARS).to_owned());
    match &parsed.event {
        // A subagent may use another model, and has its own to-do list.
        Event::ToolStarted { subagent: Some(_), .. } => {}
        Event::ToolEnded { subagent, .. } if payload["error"].is_null() => {
            let call = ToolCall::from_payload(payload);
            details.edited_files = call.edited_files();
            if subagent.is_none() {
                details.progress = call.progress();
            }
        }
        Event::Started | Event::Prompted | Event::ToolStarted { .. } | Event::TurnEnded { .. } => {
            details.usage.model = label("model");
            details.title = label("session_title");
        }
        _ => {}
    }
    if parsed.event == Event::Prompted {
        details.task =
            payload["prompt"].as_str().map(protocol.typed_prompt).and_then(task_from_prompt);
    }
    details.is_new_conversation = payload["hook_event_name"] == "SessionStart"
        && matches!(payload["source"].as_str(), Some("clear" | "resume"));
    (protocol.add_details)(&mut details, parsed);
    details
}

/// Returns the start of a prompt, or `None` if a program wrote it.
fn task_from_prompt(prompt: &str) -> Option<String> {
    let prompt = prompt.trim_start_matches(WORD_JOINER);
    if starts_with_machine_tag(prompt) { None } else { excerpt(prompt, MAX_TASK_CHARS) }
}

/// Returns whether a prompt starts as the agents' own do, with a tag such as `<teammate-message` or
/// `<system_notification`. The names of HTML's tags have no `-` or `_`.
fn starts_with_machine_tag(prompt: &str) -> bool {
    let Some(rest) = prompt.strip_prefix('<') else { return false };
    let name = rest.split([' ', '>']).next().unwrap_or_default();
    name.contains(['-', '_']) && name.chars().all(|c| c.is_ascii_lowercase() || "-_".contains(c))
}
