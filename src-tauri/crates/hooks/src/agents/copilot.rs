//! Parses Copilot CLI's hook payloads. Its prompts are reported, but cannot be answered.
//!
//! Copilot's permission hook runs before its rules are applied, and so also for calls that need no
//! approval. Only its notification hook shows that a prompt is really open, and that hook takes no
//! answer. What the hooks leave out is read from the session's [`log`].
//!
//! A *wait* is an event that blocks the agent on the user. *Autopilot* is the mode in which Copilot
//! goes on prompting the model until that calls its task complete.

mod conversations;
mod installer;
mod log;
mod open_prompts;
mod plan_mode;

use std::path::Path;

use agentnotify_model::agent::RuntimeKind;
use agentnotify_model::hook::{Details, Event, Wait};
use agentnotify_model::{NotificationType, ValidationError};
use agentnotify_platform::process;
use serde::Deserialize;
use serde_json::Value;

use super::CodingAgent;
use crate::protocol::arguments::has_flag;
use crate::protocol::program;
use crate::protocol::prompts::{self, terminal_only_wait};
use crate::protocol::reply_hook::ReplyHook;
use crate::protocol::{
    ParsedHook, Protocol, deserialize_payload, failed_event, shorten_message, tools,
};
use crate::status_format::{self, StatusFormat};
use log::SessionLog;
use open_prompts::{AnnouncedPrompt, PERMISSION_NOTIFICATION, QUESTION_NOTIFICATION};

/// The registry's entry for Copilot CLI.
pub(super) static AGENT: CodingAgent = CodingAgent {
    protocol: &PROTOCOL,
    installer: &installer::INSTALLER,
    status_format: Some(StatusFormat::RewindingLog {
        parse_event: log::parse_event,
        is_at_rest: log::is_at_rest,
    }),
};

const PROTOCOL: Protocol = Protocol {
    kind: RuntimeKind::Copilot,
    program: "copilot",
    shown_conversation: conversations::shown_conversation,
    marker_variables: &["COPILOT_CLI"],
    parse,
    typed_prompt: plan_mode::typed_prompt,
    add_details,
    reply_hook: Some(ReplyHook {
        is_reported_as_prompt: true,
        is_unattended_command: |words| {
            has_flag(words, &["-p", "--prompt", "--acp", "--server", "--headless"])
        },
        ..ReplyHook::BLOCKING
    }),
    ..Protocol::DEFAULT
};

/// The starts of the prompts that Copilot sends itself, when background work ends and on autopilot.
const AUTOMATIC_PROMPT_PREFIXES: [&str; 2] =
    ["<system_notification>", "You have not yet marked the task"];
/// The flag that limits nudges. A nudge is a prompt with which autopilot makes the model continue.
const NUDGE_LIMIT_FLAG: &str = "--max-autopilot-continues";
const DEFAULT_NUDGE_LIMIT: usize = 5;

/// The fields of Copilot's payloads that we use. Their names follow the letter case of the event's
/// key in the settings.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Payload {
    #[serde(alias = "sessionId")]
    session_id: Option<String>,
    cwd: Option<String>,
    /// The subagent's id, if the event is a subagent's. `session_id` is then the subagent's own.
    #[serde(alias = "agentId")]
    agent_id: Option<String>,
    /// The id of the session or the subagent that has started this subagent.
    #[serde(alias = "parentAgentId")]
    parent_agent_id: Option<String>,
    #[serde(alias = "transcriptPath")]
    transcript_path: Option<String>,
    #[serde(alias = "toolName")]
    tool_name: String,
    prompt: String,
    notification_type: String,
    message: String,
    reason: String,
    error: Value,
    recoverable: bool,
}

/// Reduces a payload to an event. Returns `None` for an event that we do not use.
fn parse(name: &str, json: &Value) -> Result<Option<ParsedHook>, ValidationError> {
    let mut payload: Payload = deserialize_payload(json)?;
    if payload.agent_id.is_some() {
        payload.session_id = payload.parent_agent_id.take().and_then(find_subagents_session);
    }
    let log_path =
        payload.transcript_path.take().or_else(|| log::path(payload.session_id.as_deref()?));
    let read_log = || SessionLog::read(log_path.as_deref(), &json["timestamp"]);
    let key_input =
        open_prompts::key_input(&payload.tool_name, tools::ToolCall::from_payload(json).input);

    let event = match (&*name.to_ascii_lowercase(), payload.agent_id.take()) {
        ("userpromptsubmitted" | "userpromptsubmit", Some(id)) => Event::SubagentStarted { id },
        ("agentstop" | "stop", Some(id)) => {
            Event::SubagentEnded { id, message: None, resumes: true }
        }
        ("posttooluse" | "posttoolusefailure", subagent) => {
            prompts::tool_ended(&payload.tool_name, key_input, subagent)
        }
        ("pretooluse", None) if payload.tool_name == plan_mode::REVIEW_TOOL && !is_print_mode() => {
            Event::Waiting(Box::new(plan_mode::review_wait(json)))
        }
        ("pretooluse", subagent) => tools::tool_started(json, key_input, subagent),
        ("sessionstart", None) => Event::Started,
        // In print mode, the process exits before the failure could be noticed in its log.
        ("sessionend", None) if payload.reason == "error" => {
            failed_event(read_log().last_error().as_deref())
        }
        ("sessionend", None) => Event::Ended,
        ("userpromptsubmitted" | "userpromptsubmit", None)
            if AUTOMATIC_PROMPT_PREFIXES
                .iter()
                .any(|start| plan_mode::typed_prompt(&payload.prompt).starts_with(start)) =>
        {
            Event::Resumed
        }
        ("userpromptsubmitted" | "userpromptsubmit", None) => Event::Prompted,
        ("notification", subagent) => {
            match notification_wait(&payload, &json["timestamp"], read_log) {
                Some(wait) => {
                    Event::Waiting(Box::new(Wait { subagent: wait.subagent.or(subagent), ..wait }))
                }
                None => return Ok(None),
            }
        }
        ("agentstop" | "stop", None) => {
            let log = read_log();
            let message = shorten_message(log.last_message().as_deref());
            // On autopilot, Copilot nudges a model that stops without calling its task complete.
            let will_be_nudged = log
                .autopilot_nudges()
                .is_some_and(|nudges| nudges < nudge_limit(&agent_arguments()));
            if will_be_nudged {
                Event::Said { message: message.unwrap_or_default() }
            } else {
                Event::TurnEnded { message, subagents: log.running_subagents() }
            }
        }
        // Copilot calls a model's error recoverable even when it then gives up. Such a failure is
        // read from the log instead.
        ("erroroccurred", None) if !payload.recoverable => {
            failed_event(payload.error["message"].as_str().or(payload.error.as_str()))
        }
        _ => return Ok(None),
    };
    Ok(Some(ParsedHook {
        session: payload.session_id,
        cwd: payload.cwd,
        status_file: log_path,
        event,
        remaining_questions: Vec::new(),
    }))
}

/// Returns the session that a subagent works for. Its `parent` is that session, or else another
/// subagent, which has no folder of its own.
fn find_subagents_session(parent: String) -> Option<String> {
    if log::path(&parent).is_some() {
        return Some(parent);
    }
    conversations::find_for_subagent(&log::state_folder()?, agent_pid()?, &parent)
}

/// Adds the model at the end of a turn, which only the log shows.
fn add_details(details: &mut Details, parsed: &ParsedHook) {
    if let (Event::TurnEnded { .. }, Some(log)) = (&parsed.event, &parsed.status_file) {
        let is_own_message =
            |line: &Value| line["type"] == "assistant.message" && line["agentId"].is_null();
        let message = status_format::last_lines(Path::new(log)).find(is_own_message);
        details.usage.model =
            message.and_then(|line| line["data"]["model"].as_str().map(str::to_owned));
    }
}

/// Returns the wait that a notification announces, or `None` if the user has nothing to answer.
fn notification_wait(
    payload: &Payload,
    timestamp: &Value,
    read_log: impl Fn() -> SessionLog,
) -> Option<Wait> {
    let Payload { notification_type, message, .. } = payload;
    let (kind, headline) = match notification_type.as_str() {
        PERMISSION_NOTIFICATION if !is_print_mode() => {
            (NotificationType::PERMISSION_REQUIRED, "needs permission")
        }
        QUESTION_NOTIFICATION => (NotificationType::INPUT_REQUIRED, "needs input"),
        _ => return None,
    };
    let log = read_log();
    match open_prompts::find(&log, notification_type, timestamp, message) {
        AnnouncedPrompt::Open(wait) => Some(*wait),
        AnnouncedPrompt::Settled => None,
        AnnouncedPrompt::Unknown => Some(Wait {
            call: open_prompts::call_for_unknown_prompt(&log),
            ..terminal_only_wait(kind, headline, message)
        }),
    }
}

/// Returns whether Copilot runs with `-p`, where it announces a prompt and then denies the call.
fn is_print_mode() -> bool {
    has_flag(&agent_arguments(), &["-p", "--prompt"])
}

/// Returns how often autopilot nudges the model before it gives up.
fn nudge_limit(arguments: &[String]) -> usize {
    let mut words = arguments.iter().flat_map(|word| word.splitn(2, '='));
    // `any` consumes the words up to the flag, so the next word is its value.
    if !words.any(|word| word == NUDGE_LIMIT_FLAG) {
        return DEFAULT_NUDGE_LIMIT;
    }
    // If the limit cannot be read, reporting the turn's end too early is better than never.
    words.next().and_then(|count| count.parse().ok()).unwrap_or(0)
}

/// Returns the command line of the Copilot that runs this hook.
fn agent_arguments() -> Vec<String> {
    agent_pid().map(process::command_line).unwrap_or_default()
}

/// Returns the pid of the Copilot that runs this hook.
fn agent_pid() -> Option<u32> {
    Some(program::for_session(&PROTOCOL, None, &process::own_ancestry()).process?.pid)
}
