//! Defines what a coding agent's hook protocol must provide, and the helpers that protocols share.
//!
//! An agent runs `agentnotify hook` at certain points of its work and passes it a JSON payload. A
//! [`Protocol`] reduces that payload to an [`Event`], and turns the user's answers into the reply
//! that the agent expects. The protocols themselves are in [`crate::agents`].

// Reads an agent's command line.
pub(crate) mod arguments;
// Recognises an agent's process.
pub(crate) mod program;
// Converts agents' prompts into the questions that the user is asked.
pub(crate) mod prompts;
pub mod reply_hook;
// Recognises agents' tools, and describes their calls.
pub(crate) mod tools;

use std::time::Duration;

use agentnotify_model::agent::{Runtime, RuntimeKind};
use agentnotify_model::hook::{Details, Event};
use agentnotify_model::question::QuestionContent;
use agentnotify_model::reply::PromptResult;
use agentnotify_model::turn::LastMessage;
use agentnotify_model::{Question, ValidationError};
use agentnotify_platform::process::Process;
use reply_hook::ReplyHook;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

/// How long parsing a payload may wait for lines that the agent has yet to write to a file.
pub const PARSE_TIMEOUT: Duration = Duration::from_secs(2);

/// The last message of the turn that `agentnotify test` simulates.
pub(crate) const TEST_MESSAGE: &str = "This is a test. A finished turn looks like this.";

/// How one coding agent is recognised, what its hooks send, and what it accepts in reply.
pub struct Protocol {
    /// The agent that speaks this protocol.
    pub kind: RuntimeKind,
    /// The name of the agent's executable, without an extension.
    pub program: &'static str,
    /// The environment variables that the agent sets for the commands that it runs.
    pub marker_variables: &'static [&'static str],
    /// The environment variable in which the agent passes its session's id, if it has one.
    pub session_variable: Option<&'static str>,
    /// The environment variable in which the agent passes its own pid, if it has one.
    pub pid_variable: Option<&'static str>,
    /// Returns whether the agent's process serves many sessions, so that its terminal says nothing
    /// about any one of them. The argument is `None` if the process was not found.
    pub is_shared: fn(Option<&Process>) -> bool,
    /// Checks that the agent's plugin may submit a prompt now, in the session that has this runtime
    /// and folder. The error is the result to report instead.
    pub check_ready_for_prompt: fn(&Runtime, Option<&str>) -> Result<(), PromptResult>,
    /// Reads from the agent's own files which conversation its terminal shows. Those can show a
    /// change before any hook runs.
    pub shown_conversation: fn(&ConversationQuery<'_>) -> ShownConversation,
    /// Returns whether a payload is this agent's even if the hook was called with another's name.
    pub claims_payload: fn(&Value) -> bool,
    /// Parses an event's name and payload. Returns `None` for an event that we do not use.
    pub parse: fn(&str, &Value) -> Result<Option<ParsedHook>, ValidationError>,
    /// Returns what the user typed, given a payload's prompt, to which the agent may have added.
    pub typed_prompt: fn(&str) -> &str,
    /// Corrects and completes the details of a payload, where this agent differs from the others.
    pub add_details: fn(&mut Details, &ParsedHook),
    /// Builds the hook's reply from its payload and its answered questions. Returns `None` if the
    /// answers decide nothing.
    pub reply: fn(&Value, &[Question]) -> Option<Value>,
    /// Whether the agent writes the `terminalSequence` of a reply to its terminal.
    pub writes_terminal_sequences: bool,
    /// Whether the agent accepts `{"decision": "block"}` at the end of a turn, and then continues
    /// with the reply's reason as its prompt.
    pub can_continue: bool,
    /// How a turn's last hook takes the user's reply, if it can.
    pub reply_hook: Option<ReplyHook>,
    /// Returns whether the agent's own status file, or a short time without a new turn, will
    /// confirm that the turn which this payload ends is really over.
    pub will_confirm_end: fn(&Value) -> bool,
    /// Returns whether the session that runs this hook works for another, which takes its results.
    pub is_teammate: fn() -> bool,
    /// Returns whether the session that runs this hook is known to have a terminal for the user.
    pub is_interactive: fn() -> bool,
    /// Returns the names and payloads of two events for `agentnotify test`: the end of a turn, and
    /// then the end of the session.
    pub test_events: fn(session: &str) -> [(&'static str, Value); 2],
}

impl Protocol {
    /// The values for an agent that takes no answers and needs no special handling.
    pub(crate) const DEFAULT: Self = Self {
        kind: RuntimeKind::Unknown,
        program: "",
        marker_variables: &[],
        session_variable: None,
        pid_variable: None,
        is_shared: |_| false,
        check_ready_for_prompt: |_, _| Ok(()),
        shown_conversation: |_| ShownConversation::Same,
        claims_payload: |_| false,
        parse: |_, _| Ok(None),
        typed_prompt: |prompt| prompt,
        add_details: |_, _| {},
        reply: |_, _| None,
        writes_terminal_sequences: false,
        can_continue: false,
        reply_hook: None,
        will_confirm_end: |_| false,
        is_teammate: || false,
        is_interactive: || false,
        test_events: |session| {
            let payload = json!({"session_id": session, "last_assistant_message": TEST_MESSAGE});
            [("Stop", payload.clone()), ("SessionEnd", payload)]
        },
    };

    /// Returns whether the reply to this payload may make the agent continue its turn.
    ///
    /// `stop_hook_active` is true if a hook has already made this turn continue, which is never
    /// done twice in a row. The field is absent where the agent reads no reply, as with Codex's
    /// `notify` setting.
    pub fn may_continue(&self, payload: &Value) -> bool {
        self.can_continue && payload["stop_hook_active"] == false
    }
}

/// The conversation that a reply was written for, and the process that should be showing it.
pub struct ConversationQuery<'a> {
    /// The agent's own id for the conversation.
    pub session: &'a str,
    /// The pid of the agent's process.
    pub pid: u32,
    /// The status file that the conversation's hooks have named.
    pub status_file: &'a std::path::Path,
}

/// Which conversation an agent's terminal shows, compared with the one in a [`ConversationQuery`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ShownConversation {
    /// Nothing shows that the agent has left it.
    Same,
    /// The agent is running something that may leave it.
    Unsettled,
    /// The agent has several conversations open, and nothing tells which one it shows.
    Unknown,
    /// The agent has left it.
    Other,
}

/// A hook's payload, reduced to the terms that all agents share.
#[derive(Debug, Clone, PartialEq)]
pub struct ParsedHook {
    /// The agent's own id for the session, if the payload has one.
    pub session: Option<String>,
    /// The session's working folder, if the payload names it.
    pub cwd: Option<String>,
    /// The path of the agent's own file that shows the changes for which no hook runs.
    pub status_file: Option<String>,
    /// What has happened in the session.
    pub event: Event,
    /// The questions to ask one by one after the event's own question has been answered.
    pub remaining_questions: Vec<QuestionContent>,
}

/// The fields that Claude Code, Codex and Gemini CLI all put into every payload.
#[derive(serde::Deserialize)]
pub(crate) struct CommonFields {
    pub session_id: Option<String>,
    pub cwd: Option<String>,
    pub transcript_path: Option<String>,
}

impl CommonFields {
    /// Combines these fields with an event. The transcript becomes the status file.
    pub fn into_parsed_hook(
        self,
        event: Event,
        remaining_questions: Vec<QuestionContent>,
    ) -> ParsedHook {
        ParsedHook {
            session: self.session_id,
            cwd: self.cwd,
            status_file: self.transcript_path,
            event,
            remaining_questions,
        }
    }
}

/// Deserializes a payload. serde's own error is dropped, because it would quote the payload, and
/// the log must hold none of the user's text.
pub(crate) fn deserialize_payload<T: DeserializeOwned>(
    payload: &Value,
) -> Result<T, ValidationError> {
    T::deserialize(payload)
        .map_err(|_| ValidationError::new("a field of the payload has an unexpected type"))
}

/// Trims an agent's message, and cuts it to the limit. Returns `None` if it is missing or blank.
pub(crate) fn shorten_message(text: Option<&str>) -> Option<String> {
    let text = text?.trim();
    if text.is_empty() {
        return None;
    }
    Some(LastMessage::limit(text).into_owned())
}

/// Returns the event for a failed turn, with a general reason if the agent gave none.
pub(crate) fn failed_event(text: Option<&str>) -> Event {
    Event::Failed {
        reason: shorten_message(text).unwrap_or_else(|| "The turn ended with an error.".to_owned()),
    }
}
