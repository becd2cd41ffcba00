//! Parses Gemini CLI's hook payloads. A hook can answer its questions, but not its requests for
//! permission.
//!
//! How a turn really ended is read from the session's [`chat`] file.
//!
//! A *wait* is an event that blocks the agent on the user.

pub(super) mod chat;
mod installer;

use std::path::{Path, PathBuf};
use std::time::Duration;

use agentnotify_model::agent::RuntimeKind;
use agentnotify_model::hook::{Details, Event, Wait};
use agentnotify_model::question::ProposedAction;
use agentnotify_model::{NotificationType, Question, ValidationError};
use serde::Deserialize;
use serde_json::{Value, json};

use super::CodingAgent;
use crate::protocol::arguments::has_flag;
use crate::protocol::prompts::{self, AgentPrompt, terminal_only_wait};
use crate::protocol::reply_hook::ReplyHook;
use crate::protocol::{
    CommonFields, ParsedHook, Protocol, TEST_MESSAGE, deserialize_payload, shorten_message, tools,
};
use crate::status_format::{self, StatusFormat};

/// The registry's entry for Gemini CLI.
pub(super) static AGENT: CodingAgent = CodingAgent {
    protocol: &PROTOCOL,
    installer: &installer::INSTALLER,
    status_format: Some(StatusFormat::Chat {
        parse_event: chat::parse_event,
        silence_after: chat::silence_after,
        // With the model set to `auto`, a request that chooses the model is made before the prompt
        // is written to the chat. So the time without a reply counts from the prompt's hook.
        silence_after_prompt: chat::silence_after_request,
        subagent_request: chat::subagent_request,
    }),
};

const PROTOCOL: Protocol = Protocol {
    kind: RuntimeKind::Gemini,
    program: "gemini",
    marker_variables: &["GEMINI_CLI"],
    parse,
    add_details,
    reply,
    // `AfterAgent` also runs before a queued prompt, and before another hook's decision to go on.
    will_confirm_end: |_| true,
    test_events: |session| {
        ["AfterAgent", "SessionEnd"]
            .map(|name| (name, json!({"session_id": session, "prompt_response": TEST_MESSAGE})))
    },
    reply_hook: Some(ReplyHook {
        is_reported_as_prompt: true,
        is_unattended_command: |words| {
            has_flag(words, &["-p", "--prompt", "--acp", "--experimental-acp"])
        },
        ..ReplyHook::BLOCKING
    }),
    ..Protocol::DEFAULT
};

/// The tool with which the model asks the user questions.
const QUESTION_TOOL: &str = "ask_user";
/// The longest time from a tool's change of a file to the hook that reports the call's end.
const MAX_EDIT_AGE: Duration = Duration::from_secs(10);

/// The fields of Gemini CLI's payloads that we use, beyond the [`CommonFields`].
#[derive(Default, Deserialize)]
#[serde(default)]
struct Payload {
    tool_name: String,
    prompt_response: Option<String>,
    stop_hook_active: bool,
    notification_type: String,
    message: String,
    reason: String,
    transcript_path: Option<PathBuf>,
}

/// Reduces a payload to an event. Returns `None` for an event that we do not use.
fn parse(name: &str, json: &Value) -> Result<Option<ParsedHook>, ValidationError> {
    let payload: Payload = deserialize_payload(json)?;
    let input = &json["tool_input"];
    let chat = payload.transcript_path.unwrap_or_default();
    let mut remaining_questions = Vec::new();
    let event = match name {
        "SessionStart" => Event::Started,
        "SessionEnd" if payload.reason == "clear" => Event::Interrupted,
        // A failure is reported in place of the end. The process's exit then ends the session.
        "SessionEnd" => {
            chat::print_mode_failure(&chat, &std::env::temp_dir()).unwrap_or(Event::Ended)
        }
        "BeforeAgent" => Event::Prompted,
        "AfterAgent" => {
            // Once a hook has continued a turn, the payload joins all of that turn's messages.
            let newest = if payload.stop_hook_active { chat::last_message(&chat) } else { None };
            let response = newest.or(payload.prompt_response);
            let message = response.as_deref().filter(|text| *text != "[no response text]");
            chat::turn_failure(&chat).unwrap_or_else(|| Event::TurnEnded {
                message: shorten_message(message),
                subagents: None,
            })
        }
        "AfterTool" => prompts::tool_ended(&payload.tool_name, input, None),
        "BeforeTool" if payload.tool_name == QUESTION_TOOL => {
            let (wait, questions) = prompts::question_wait(input, AgentPrompt::Withheld);
            remaining_questions = questions;
            Event::Waiting(Box::new(Wait { call: prompts::call_key(QUESTION_TOOL, input), ..wait }))
        }
        "BeforeTool" => tools::tool_started(json, input, None),
        "Notification" if payload.notification_type == "ToolPermission" => {
            Event::Waiting(Box::new(confirmation_wait(&json["details"], &payload.message)))
        }
        _ => return Ok(None),
    };
    Ok(Some(
        deserialize_payload::<CommonFields>(json)?.into_parsed_hook(event, remaining_questions),
    ))
}

/// Adds the model at the end of a turn, and leaves out the file of an edit that failed.
fn add_details(details: &mut Details, parsed: &ParsedHook) {
    if let (Event::TurnEnded { .. }, Some(chat)) = (&parsed.event, &parsed.status_file) {
        let model = |line: Value| line["model"].as_str().map(str::to_owned);
        details.usage.model = status_format::last_lines(Path::new(chat)).find_map(model);
    }
    // Only the tool's result says that it failed, and results are too large to be read.
    let folder = Path::new(parsed.cwd.as_deref().unwrap_or_default());
    details.edited_files.retain(|path| {
        let modified = folder.join(path).metadata().and_then(|file| file.modified());
        modified.is_ok_and(|time| time.elapsed().unwrap_or_default() < MAX_EDIT_AGE)
    });
}

/// Returns the wait for a confirmation prompt, which no hook can answer.
fn confirmation_wait(details: &Value, message: &str) -> Wait {
    let permission = NotificationType::PERMISSION_REQUIRED;
    match (details["type"].as_str(), details["command"].as_str()) {
        (Some(QUESTION_TOOL), _) => Wait {
            may_repeat: true,
            ..terminal_only_wait(NotificationType::INPUT_REQUIRED, "has a question", "")
        },
        (_, Some(command)) => Wait {
            call: prompts::call_key("run_shell_command", details),
            command: prompts::command_prefix(command),
            action: Some(prompts::run_action(command)),
            ..terminal_only_wait(permission, "wants to run a command", command)
        },
        _ => {
            let file = details["filePath"].as_str();
            Wait {
                action: file.map(|file| ProposedAction::Write { paths: vec![file.to_owned()] }),
                ..terminal_only_wait(permission, "needs permission", file.unwrap_or(message))
            }
        }
    }
}

/// Builds the reply to the question tool. A hook can only block that call, so the reply gives the
/// user's answers as its reason.
fn reply(payload: &Value, answered: &[Question]) -> Option<Value> {
    let reason = prompts::answers_as_reason(&payload["tool_input"], answered)?;
    Some(json!({"decision": "deny", "reason": reason}))
}
