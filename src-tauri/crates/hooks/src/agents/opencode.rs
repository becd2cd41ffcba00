//! Parses the events that our OpenCode plugin passes on, and builds the replies to its prompts.
//!
//! OpenCode has no command hooks, so `opencode/plugin.js` runs the hook. The plugin converts the
//! events of OpenCode 2 to the shape of OpenCode 1's, adds a few events of its own, and gives our
//! replies to OpenCode.
//!
//! A *wait* is an event that blocks the agent on the user. A *front end* is the OpenCode process
//! that shows a server's sessions in a terminal.

mod installer;

use std::path::PathBuf;

use agentnotify_model::agent::{Runtime, RuntimeKind};
use agentnotify_model::hook::{Event, Wait};
use agentnotify_model::question::{ALWAYS, Choice, DetailFormat, QuestionContent};
use agentnotify_model::reply::PromptResult;
use agentnotify_model::{NotificationType, Question, ValidationError};
use agentnotify_platform::process::{self, Process};
use serde_json::{Value, json};

use super::CodingAgent;
use crate::protocol::program;
use crate::protocol::prompts::{
    self, AgentPrompt, ApprovalSubject, PermissionAnswer, terminal_only_wait,
};
use crate::protocol::{ParsedHook, Protocol, TEST_MESSAGE, failed_event, shorten_message, tools};

/// The registry's entry for OpenCode.
pub(super) static AGENT: CodingAgent =
    CodingAgent { protocol: &PROTOCOL, installer: &installer::INSTALLER, status_format: None };

const PROTOCOL: Protocol = Protocol {
    kind: RuntimeKind::Opencode,
    program: "opencode",
    marker_variables: &["OPENCODE"],
    session_variable: Some("OPENCODE_SESSION_ID"),
    is_shared: |opencode| opencode.is_some_and(is_server),
    check_ready_for_prompt,
    parse,
    reply,
    test_events: |session| {
        ["session.idle", "session.deleted"].map(|name| {
            (name, json!({"properties": {"sessionID": session}, "summary": TEST_MESSAGE}))
        })
    },
    ..Protocol::DEFAULT
};

/// Returns whether an OpenCode process is a server. Version 2 runs every session in one server,
/// which has the environment of the first terminal.
fn is_server(opencode: &Process) -> bool {
    let words = process::command_line(opencode.id.pid);
    words.get(1).is_some_and(|word| ["serve", "web", "acp"].contains(&word.as_str()))
}

/// Returns whether no OpenCode is open in a folder or above it. That is how a session's end is
/// found, since a server never ends a session itself.
fn has_no_front_end(folder: &str) -> bool {
    // A folder may have been deleted.
    let resolved = |path: PathBuf| path.canonicalize().unwrap_or(path);
    let folder = resolved(folder.into());
    !process::all().iter().any(|process| {
        program::is_program_name(&process.name, PROTOCOL.program)
            && !is_server(process)
            && process::working_dir(process.id.pid)
                .is_none_or(|its_folder| folder.starts_with(resolved(its_folder)))
    })
}

/// Refuses a prompt that a server would run with nobody to see it.
fn check_ready_for_prompt(runtime: &Runtime, folder: Option<&str>) -> Result<(), PromptResult> {
    if runtime.shared && folder.is_some_and(has_no_front_end) {
        return Err(PromptResult::Failed { reason: "its terminal has been closed".to_owned() });
    }
    Ok(())
}

/// Reduces a payload to an event. Returns `None` for an event that we do not use.
fn parse(name: &str, json: &Value) -> Result<Option<ParsedHook>, ValidationError> {
    let properties = &json["properties"];
    let own_session =
        owned_string(&properties["sessionID"]).or_else(|| owned_string(&properties["info"]["id"]));
    // A subagent has a session of its own, and `root` is the session that it works for.
    let (session, subagent) = if json["subagent"] == true {
        (owned_string(&json["root"]), own_session)
    } else {
        (own_session, None)
    };
    let message = shorten_message(json["summary"].as_str());
    let is_busy = name == "session.status" && properties["status"]["type"] == "busy";

    let mut remaining_questions = Vec::new();
    let event = match (name, subagent) {
        ("permission.asked", subagent) => {
            waiting_event(permission_wait(properties), properties, subagent)
        }
        ("question.asked", subagent) => {
            let (wait, questions) = question_wait(properties);
            remaining_questions = questions;
            waiting_event(wait, properties, subagent)
        }
        ("form.created", subagent) => {
            let title = properties["title"].as_str().unwrap_or_default();
            let wait = terminal_only_wait(NotificationType::INPUT_REQUIRED, "needs input", title);
            waiting_event(wait, properties, subagent)
        }
        ("permission.replied" | "question.replied" | "question.rejected", _) => {
            Event::Unblocked { call: owned_string(&properties["requestID"]) }
        }
        ("tool.started", subagent) => tools::tool_started(json, &Value::Null, subagent),
        ("tool.ended", subagent) => {
            let tool = properties["tool"].as_str().unwrap_or("a tool");
            prompts::tool_ended(tool, &Value::Null, subagent)
        }
        (_, Some(id)) if is_busy || name == "session.resumed" => Event::SubagentStarted { id },
        ("session.idle", Some(id)) => Event::SubagentEnded { id, message, resumes: true },
        ("session.created", None) => Event::Started,
        ("session.deleted", None) => Event::Ended,
        ("session.resting", None) if json["cwd"].as_str().is_some_and(has_no_front_end) => {
            Event::Ended
        }
        (_, None) if is_busy => Event::Prompted,
        ("session.resumed", None) => Event::Resumed,
        ("session.idle", None) => {
            let subagents = json["subagents"].as_array();
            let subagents = subagents.map(|ids| ids.iter().filter_map(owned_string).collect());
            Event::TurnEnded { message, subagents }
        }
        ("session.stalled", _) => {
            let cause = properties["message"].as_str().unwrap_or("The model does not answer.");
            failed_event(Some(&format!("{cause}\nOpenCode will try again by itself.")))
        }
        ("session.recovered", _) => Event::Recovered,
        ("session.error", None) if properties["error"]["name"] == "MessageAbortedError" => {
            Event::Interrupted
        }
        ("session.error", None) => failed_event(properties["error"]["data"]["message"].as_str()),
        _ => return Ok(None),
    };
    Ok(Some(ParsedHook {
        session,
        cwd: owned_string(&json["cwd"]),
        status_file: None,
        event,
        remaining_questions,
    }))
}

/// Completes a wait with the request's id and the facts that hold for all of OpenCode's prompts.
fn waiting_event(wait: Wait, request: &Value, subagent: Option<String>) -> Event {
    // OpenCode never waits for the plugin, so its own prompt shows for as long as the hook runs.
    let outlasts_outages = true;
    let call = owned_string(&request["id"]);
    // The plugin reports each prompt's end, so a hook that has died says nothing about its prompt.
    let outlasts_hook = true;
    let wait = Wait { call, subagent, outlasts_outages, outlasts_hook, ..wait };
    Event::Waiting(Box::new(wait))
}

/// Returns the wait for a request's first question, and the questions after it. The wait offers no
/// answers unless the plugin can pass on an answer to every question.
fn question_wait(request: &Value) -> (Wait, Vec<QuestionContent>) {
    let (mut wait, mut remaining_questions) = prompts::question_wait(request, AgentPrompt::Shown);
    let mut is_answerable = request["takesNoAnswer"] != true;
    if request["takesOnlyChoices"] == true {
        for question in wait.question.iter_mut().chain(&mut remaining_questions) {
            question.accepts_text = false;
            is_answerable &= !question.choices.is_empty();
        }
    }
    if is_answerable {
        (wait, remaining_questions)
    } else {
        (Wait { question: None, ..wait }, Vec::new())
    }
}

/// Returns the wait for a permission. It offers no answers unless the whole command or change is
/// known.
fn permission_wait(request: &Value) -> Wait {
    let kind = request["permission"].as_str().unwrap_or("a tool");
    // For a command, these are only the parts that OpenCode has rules for.
    let patterns = join_strings(&request["patterns"], "\n");
    let without_answers =
        |headline| terminal_only_wait(NotificationType::PERMISSION_REQUIRED, headline, &patterns);
    let subject = match kind {
        "bash" | "shell" => match full_command(request) {
            Some(command) => ApprovalSubject::for_command(&command),
            None => return without_answers("wants to run a command"),
        },
        "edit" => match change_subject(request, &patterns) {
            Some(subject) => subject,
            None => return without_answers("wants to change files"),
        },
        _ => other_subject(kind, request, &patterns),
    };
    let subject = with_action(subject, request, &patterns);
    let saves_rule = request["alwaysIsSaved"] == true;
    let always = describe_always(kind, request)
        .and_then(|scope| Choice::uncut(ALWAYS, "Always", &scope))
        .map(|choice| Choice { saves_rule, ..choice });
    subject.into_permission_wait(always, AgentPrompt::Shown)
}

/// Adds the command that a request runs, or the files that it writes, and the reason for a command.
fn with_action(subject: ApprovalSubject, request: &Value, patterns: &str) -> ApprovalSubject {
    let (input, metadata) = (&request["input"], &request["metadata"]);
    if let Some(command) = input["command"].as_str().or(metadata["command"].as_str()) {
        let subject = subject.running(command, input["workdir"].as_str());
        return subject.justified_by(&input["description"]);
    }
    // A request to go outside the project may be the only one for a change there.
    let is_change = ["content", "newString", "patchText"].iter().any(|key| input[key].is_string());
    if request["permission"] == "edit" || is_change {
        return subject.writing(patterns.lines().chain(input["filePath"].as_str()));
    }
    subject
}

/// Returns the whole command, with the folder that it runs in if the call names one.
fn full_command(request: &Value) -> Option<String> {
    let input = &request["input"];
    let command = input["command"].as_str().or(request["metadata"]["command"].as_str())?;
    Some(match input["workdir"].as_str() {
        Some(folder) => format!("{command}\n# in {folder}"),
        None => command.to_owned(),
    })
}

/// Describes a change. Version 1 gives one diff, and version 2 a patch for each file.
fn change_subject(request: &Value, paths: &str) -> Option<ApprovalSubject> {
    let metadata = &request["metadata"];
    let diff = match owned_string(&metadata["diff"]) {
        Some(diff) => diff,
        None => {
            let files = metadata["files"].as_array().filter(|files| !files.is_empty())?;
            files.iter().map(|file| file["patch"].as_str()).collect::<Option<Vec<_>>>()?.join("\n")
        }
    };
    let mut subject = ApprovalSubject::for_change("edit", paths, &diff);
    if paths.contains('\n') {
        subject.headline = "wants to change files".to_owned();
    }
    Some(subject)
}

/// Describes any other permission. The call is shown too, since this may be its only prompt.
fn other_subject(kind: &str, request: &Value, patterns: &str) -> ApprovalSubject {
    let headline = match kind {
        "external_directory" => "wants to go outside the project".to_owned(),
        _ => format!("wants to use {kind}"),
    };
    let shown = match (full_command(request), &request["input"]) {
        (Some(command), _) => format!("{patterns}\n{command}"),
        (None, Value::Null) => patterns.to_owned(),
        (None, input) => format!("{patterns}\n{input:#}"),
    };
    ApprovalSubject::new(headline, &shown, DetailFormat::Code, &shown)
}

/// Describes what Always would allow and for how long, or returns `None` if it is not offered.
/// Version 2 saves the permission to disk.
fn describe_always(kind: &str, request: &Value) -> Option<String> {
    let patterns = join_strings(&request["always"], ", ");
    if patterns.is_empty() {
        return None;
    }
    let scope = match kind {
        "bash" | "shell" => patterns,
        _ => format!("{kind} {patterns}"),
    };
    Some(if request["alwaysIsSaved"] == true {
        format!("Allow {scope} from now on, also after a restart")
    } else {
        format!("Allow {scope} until OpenCode restarts")
    })
}

/// Builds the reply that the plugin passes to OpenCode.
fn reply(payload: &Value, answered: &[Question]) -> Option<Value> {
    Some(match prompts::permission_answer(answered) {
        Some(PermissionAnswer::Allow) => json!({"reply": "once"}),
        Some(PermissionAnswer::Always) => json!({"reply": "always"}),
        Some(PermissionAnswer::Deny(reason)) => json!({"reply": "reject", "message": reason}),
        None => {
            let answers = prompts::answer_labels(&payload["properties"], answered)?;
            json!({"answers": Vec::from_iter(answers.into_iter().map(|(_, words)| words))})
        }
    })
}

fn owned_string(value: &Value) -> Option<String> {
    value.as_str().map(str::to_owned)
}

/// Joins the strings in a JSON array, and skips any other values.
fn join_strings(list: &Value, separator: &str) -> String {
    let texts = list.as_array().into_iter().flatten().filter_map(Value::as_str);
    texts.collect::<Vec<_>>().join(separator)
}
