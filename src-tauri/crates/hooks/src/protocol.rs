//! Each coding agent's hook protocol, reduced to [`Event`]s and back from answers to replies.

mod claude;
pub mod codex;
mod copilot;
mod cursor;
mod gemini;
mod opencode;
mod prompts;

use agentnotify_model::agent::RuntimeKind;
use agentnotify_model::hook::{Event, MAX_LAST_MESSAGE_CHARS};
use agentnotify_model::question::QuestionContent;
use agentnotify_model::text::shorten;
use agentnotify_model::{Question, ValidationError, wake};
use agentnotify_platform::process::Process;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::status_file::StatusFormat;

pub const PROTOCOLS: &[Protocol] = &[
    claude::PROTOCOL,
    codex::PROTOCOL,
    gemini::PROTOCOL,
    cursor::PROTOCOL,
    copilot::PROTOCOL,
    opencode::PROTOCOL,
];

/// How long hearing an event may wait for what its agent has yet to write to a file.
pub const PARSE_TIMEOUT: std::time::Duration = std::time::Duration::from_secs(2);

pub struct Protocol {
    pub kind: RuntimeKind,
    /// The name of its executable.
    pub program: &'static str,
    /// What it sets for the commands that it runs.
    pub marker_variables: &'static [&'static str],
    pub session_variable: Option<&'static str>,
    pub pid_variable: Option<&'static str>,
    /// Whether this process of its serves many sessions, so that its terminal means nothing.
    pub is_shared: fn(Option<&Process>) -> bool,
    /// From an event's name and its payload. `None` for an event that means nothing to us.
    pub parse: fn(&str, &Value) -> Result<Option<ParsedHook>, ValidationError>,
    /// From the payload and the answer to each of its questions.
    pub reply: fn(&Value, &[Question]) -> Option<Value>,
    /// It writes a reply's `terminalSequence` to its terminal.
    pub writes_terminal_sequences: bool,
    /// It takes `{"decision": "block"}` at the end of a turn, and goes on with the reason.
    pub can_continue: bool,
    pub status_format: Option<StatusFormat>,
    /// Whether its status file or a pause will show that the turn this payload ends is really over.
    pub will_confirm_end: fn(&Value) -> bool,
    /// Whether the session that runs this hook works for another, which takes its results.
    pub is_teammate: fn() -> bool,
    /// Whether the session that runs this hook is known to have a terminal for a person.
    pub is_interactive: fn() -> bool,
    /// The names and payloads of the events that end a turn, and then the session, for `agentnotify test`.
    pub test_events: fn(session: &str) -> [(&'static str, Value); 2],
}

impl Protocol {
    /// For an agent that takes no answers and has no peculiarities.
    const DEFAULT: Self = Self {
        kind: RuntimeKind::Unknown,
        program: "",
        marker_variables: &[],
        session_variable: None,
        pid_variable: None,
        is_shared: |_| false,
        parse: |_, _| Ok(None),
        reply: |_, _| None,
        writes_terminal_sequences: false,
        can_continue: false,
        status_format: None,
        will_confirm_end: |_| false,
        is_teammate: || false,
        is_interactive: || false,
        test_events: |session| {
            ["Stop", "SessionEnd"].map(|name| {
                (
                    name,
                    serde_json::json!({"session_id": session, "last_assistant_message": TEST_MESSAGE}),
                )
            })
        },
    };

    /// Never twice in a row, nor where no reply is read, as for Codex's `notify`.
    pub fn may_continue(&self, payload: &Value) -> bool {
        self.can_continue && payload["stop_hook_active"] == false
    }
}

const TEST_MESSAGE: &str = "This is a test. A finished turn looks like this.";

#[derive(Debug, Clone, PartialEq)]
pub struct ParsedHook {
    pub session: Option<String>,
    pub cwd: Option<String>,
    pub status_file: Option<String>,
    pub event: Event,
    /// Asked one by one, once the event's own question is answered.
    pub further_questions: Vec<QuestionContent>,
}

/// What most agents call these.
#[derive(serde::Deserialize)]
struct CommonFields {
    session_id: Option<String>,
    cwd: Option<String>,
    transcript_path: Option<String>,
}

impl CommonFields {
    fn into_parsed_hook(
        self,
        (event, further_questions): (Event, Vec<QuestionContent>),
    ) -> ParsedHook {
        ParsedHook {
            session: self.session_id,
            cwd: self.cwd,
            status_file: self.transcript_path,
            event,
            further_questions,
        }
    }
}

pub fn for_kind(kind: RuntimeKind) -> Option<&'static Protocol> {
    PROTOCOLS.iter().find(|protocol| protocol.kind == kind)
}

pub fn from_name(name: &str) -> Option<&'static Protocol> {
    let name = name.to_ascii_lowercase().replace('-', "_");
    PROTOCOLS
        .iter()
        .find(|protocol| [protocol.kind.short_name(), protocol.kind.as_str()].contains(&&*name))
}

/// Whose payload it really is, and what it says. Cursor also runs the hooks in Claude Code's settings.
pub fn parse(
    called_as: &'static Protocol,
    event: Option<&str>,
    payload: &Value,
) -> Result<Option<(&'static Protocol, ParsedHook)>, ValidationError> {
    let protocol =
        if payload.get("cursor_version").is_some() { &cursor::PROTOCOL } else { called_as };
    let event = event.or(payload["hook_event_name"].as_str()).or(payload["type"].as_str());
    let event = event.ok_or_else(|| ValidationError::new("the payload names no event"))?;
    let mut heard = (protocol.parse)(event, payload)?;
    // A wake-up comes as a prompt, though no person typed it.
    let is_ours =
        payload["prompt"].as_str().is_some_and(|prompt| prompt.starts_with(wake::PROMPT_PREFIX));
    if let Some(heard) = heard.as_mut().filter(|heard| is_ours && heard.event == Event::Prompted) {
        heard.event = Event::Resumed;
    }
    Ok(heard.map(|heard| (protocol, heard)))
}

/// serde's own error would quote the payload, and the log holds no text of the person's.
fn deserialize_payload<T: DeserializeOwned>(payload: &Value) -> Result<T, ValidationError> {
    T::deserialize(payload)
        .map_err(|_| ValidationError::new("a field of the payload has an unexpected type"))
}

fn shorten_message(text: Option<&str>) -> Option<String> {
    text.map(str::trim)
        .filter(|text| !text.is_empty())
        .map(|text| shorten(text, MAX_LAST_MESSAGE_CHARS).into_owned())
}

fn failed_event(text: Option<&str>) -> Event {
    Event::Failed {
        reason: shorten_message(text).unwrap_or_else(|| "The turn ended with an error.".to_owned()),
    }
}

#[cfg(test)]
mod tests;
