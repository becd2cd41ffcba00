//! Copilot's permission hook runs before its rules, and so also for calls that need nobody. Only
//! its notification tells of a real prompt, and that takes no answer. What its hooks leave out is
//! in the session's log.

mod log;

use agentnotify_model::agent::RuntimeKind;
use agentnotify_model::hook::{Event, Wait};
use agentnotify_model::text::last_part;
use agentnotify_model::{Invalid, NotificationType};
use agentnotify_platform::process;
use serde::Deserialize;
use serde_json::Value;

use super::prompts::{self, plain_wait};
use super::{Heard, Protocol, failure, parse, summary};
use crate::runtime;
use crate::status_file::Format;
use log::{Log, Request};

pub const PROTOCOL: Protocol = Protocol {
    kind: RuntimeKind::Copilot,
    program: "copilot",
    variables: &["COPILOT_CLI"],
    hear,
    status_format: Some(Format::RewindingLog { event_of: log::line, is_at_rest: log::is_at_rest }),
    ..Protocol::PLAIN
};

const QUESTION_TOOL: &str = "ask_user";
/// How the prompts start that Copilot sends itself: when background work ends, and on autopilot.
const OWN_PROMPTS: [&str; 2] = ["<system_notification>", "You have not yet marked the task"];
const NUDGE_LIMIT_FLAG: &str = "--max-autopilot-continues";
const DEFAULT_NUDGE_LIMIT: usize = 5;

/// The names follow the letter case of the event's key in the settings.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Payload {
    #[serde(alias = "sessionId")]
    session_id: Option<String>,
    cwd: Option<String>,
    /// Set for a subagent's events, whose `session_id` is the subagent's own.
    #[serde(alias = "agentId")]
    agent_id: Option<String>,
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

fn hear(name: &str, json: &Value) -> Result<Option<Heard>, Invalid> {
    let mut payload: Payload = parse(json)?;
    // A subagent belongs to whichever agent has this process.
    if payload.agent_id.is_some() {
        payload.session_id = None;
    }
    let path = payload.transcript_path.take().or_else(|| log::path(payload.session_id.as_deref()?));
    let log = || Log::read(path.as_deref(), &json["timestamp"]);
    let event = match (&*name.to_ascii_lowercase(), payload.agent_id.take()) {
        ("userpromptsubmitted" | "userpromptsubmit", Some(id)) => Event::SubagentStarted { id },
        ("agentstop" | "stop", Some(id)) => {
            Event::SubagentEnded { id, message: None, resumes: true }
        }
        ("posttooluse" | "posttoolusefailure", subagent) => {
            prompts::tool_ended(&payload.tool_name, &Value::Null, subagent)
        }
        ("sessionstart", None) => Event::Started,
        // In print mode the process is gone before its log could be seen to tell of the failure.
        ("sessionend", None) if payload.reason == "error" => failure(log().last_error().as_deref()),
        ("sessionend", None) => Event::Ended,
        ("userpromptsubmitted" | "userpromptsubmit", None)
            if OWN_PROMPTS.iter().any(|start| payload.prompt.starts_with(start)) =>
        {
            Event::Resumed
        }
        ("userpromptsubmitted" | "userpromptsubmit", None) => Event::Prompted,
        ("notification", subagent) => match wait(&payload, log) {
            Some(wait) => {
                Event::Waiting(Box::new(Wait { subagent: wait.subagent.or(subagent), ..wait }))
            }
            None => return Ok(None),
        },
        ("agentstop" | "stop", None) => {
            let log = log();
            let message = summary(log.last_message().as_deref());
            // On autopilot it nudges a model that stops without calling its task complete.
            if log.autopilot_nudges().is_some_and(|nudges| nudges < nudge_limit(&arguments())) {
                Event::Said { message: message.unwrap_or_default() }
            } else {
                Event::TurnEnded { message, subagents: log.running_subagents() }
            }
        }
        // It also calls a model's error recoverable when it gives up. The log tells those apart.
        ("erroroccurred", None) if !payload.recoverable => {
            failure(payload.error["message"].as_str().or(payload.error.as_str()))
        }
        _ => return Ok(None),
    };
    Ok(Some(Heard {
        session: payload.session_id,
        cwd: payload.cwd,
        status_file: path,
        event,
        further_questions: Vec::new(),
    }))
}

/// Returns the wait that a notification announces, unless nobody has to end it.
fn wait(payload: &Payload, log: impl Fn() -> Log) -> Option<Wait> {
    let (permission, input) =
        (NotificationType::PERMISSION_REQUIRED, NotificationType::INPUT_REQUIRED);
    match &*payload.notification_type {
        "permission_prompt" if !is_print_mode() => match log().request(&payload.message) {
            Some(request) if request.is_settled => None,
            Some(request) => Some(permission_wait(request, &payload.message)),
            None => Some(plain_wait(permission, "needs permission", &payload.message)),
        },
        "elicitation_dialog" => Some(match log().running_call(QUESTION_TOOL) {
            Some(call) => {
                let question = call["data"]["arguments"]["message"].as_str().unwrap_or_default();
                Wait {
                    call: prompts::call_of(QUESTION_TOOL, &Value::Null),
                    subagent: call["agentId"].as_str().map(str::to_owned),
                    ..plain_wait(input, "has a question", question)
                }
            }
            None => plain_wait(input, "needs input", &payload.message),
        }),
        _ => None,
    }
}

fn permission_wait(request: Request, message: &str) -> Wait {
    let (headline, text) = match (&request.command, &request.file) {
        (Some(command), _) => ("wants to run a command".to_owned(), command.as_str()),
        (None, Some(file)) => {
            (format!("wants to edit {}", last_part(file).unwrap_or("a file")), file.as_str())
        }
        (None, None) => ("needs permission".to_owned(), message),
    };
    Wait {
        call: Some(request.id),
        subagent: request.subagent,
        ..plain_wait(NotificationType::PERMISSION_REQUIRED, &headline, text)
    }
}

/// Tells whether Copilot runs with `-p`, where it announces a prompt and then denies the call itself.
fn is_print_mode() -> bool {
    arguments().iter().any(|word| matches!(word.split('=').next(), Some("-p" | "--prompt")))
}

/// Returns how often autopilot nudges the model before it gives up.
fn nudge_limit(arguments: &[String]) -> usize {
    let mut words = arguments.iter().flat_map(|word| word.splitn(2, '='));
    if !words.any(|word| word == NUDGE_LIMIT_FLAG) {
        return DEFAULT_NUDGE_LIMIT;
    }
    // An early end is better than one that never comes.
    words.next().and_then(|count| count.parse().ok()).unwrap_or(0)
}

/// Returns the command line of the Copilot that runs this hook.
fn arguments() -> Vec<String> {
    let copilot = runtime::of_session(&PROTOCOL, None, &process::lineage()).process;
    copilot.map(|copilot| process::command(copilot.pid)).unwrap_or_default()
}
