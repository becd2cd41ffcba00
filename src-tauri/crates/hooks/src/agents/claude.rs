//! Parses Claude Code's hook payloads, and builds the replies that answer its prompts.
//!
//! Claude Code asks its `PermissionRequest` hook about commands, edits, questions and plans alike.
//! [`session`] and [`team`] read its files for what the payloads leave out.
//!
//! A *wait* is an event that blocks the agent on the user. The *status file* is where Claude Code
//! records whether a session is busy. A *teammate* is a session that works for another. *Print
//! mode* is `claude -p`, which has no terminal interface.

mod grants;
mod installer;
pub(super) mod session;
mod tasks;
pub(super) mod team;

use std::path::PathBuf;

use agentnotify_model::agent::RuntimeKind;
use agentnotify_model::hook::{Details, Event, Wait};
use agentnotify_model::question::{ALLOW, Choice, DENY, DetailFormat, QuestionContent};
use agentnotify_model::waits::IN_POWERSHELL;
use agentnotify_model::{Question, ValidationError};
use agentnotify_platform::non_blank_env;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use self::session::SessionMode;
use super::CodingAgent;
use crate::protocol::arguments::has_flag;
use crate::protocol::prompts::{self, AgentPrompt, ApprovalSubject, PermissionAnswer, diff_lines};
use crate::protocol::reply_hook::{ReplyHook, block_with};
use crate::protocol::{
    CommonFields, ParsedHook, Protocol, deserialize_payload, failed_event, shorten_message, tools,
};
use crate::status_format::StatusFormat;

/// The registry's entry for Claude Code.
pub(super) static AGENT: CodingAgent = CodingAgent {
    protocol: &PROTOCOL,
    installer: &installer::INSTALLER,
    status_format: Some(StatusFormat::State(session::parse_status)),
};

const PROTOCOL: Protocol = Protocol {
    kind: RuntimeKind::ClaudeCode,
    program: "claude",
    shown_conversation: session::shown_conversation,
    marker_variables: &["CLAUDECODE", "CLAUDE_CODE_SESSION_ID"],
    session_variable: Some("CLAUDE_CODE_SESSION_ID"),
    pid_variable: Some("CLAUDE_PID"),
    check_ready_for_prompt: |runtime, _| session::check_no_dialog(runtime),
    parse,
    add_details,
    reply,
    writes_terminal_sequences: true,
    can_continue: true,
    will_confirm_end,
    is_teammate: team::is_teammate,
    is_interactive: || SessionMode::current() == SessionMode::Interactive,
    reply_hook: Some(ReplyHook {
        // The model gets the reason as a hook's error, so it is told whose words these are.
        output: |text| block_with(&format!("The user has replied:\n\n{text}")),
        // Claude Code ignores the output after eight continuations in a row, and gives no count.
        is_accepted: |payload| {
            payload["stop_hook_active"] == false
                && SessionMode::current() == SessionMode::Interactive
                && !team::is_teammate()
        },
        is_unattended_command: |words| has_flag(words, &["-p", "--print"]),
        ..ReplyHook::BLOCKING
    }),
    ..Protocol::DEFAULT
};

/// The tool with which the model asks the user questions.
const QUESTION_TOOL: &str = "AskUserQuestion";
/// The tool with which the model asks for approval of its plan.
const PLAN_TOOL: &str = "ExitPlanMode";
/// The types of background task that end by themselves, and whose end starts another turn. A
/// `shell` or a `monitor` may be a dev server, and a `teammate` is listed even while it idles.
const AWAITED_TASK_TYPES: [&str; 4] = ["subagent", "workflow", "cloud session", "MCP task"];

/// The fields of Claude Code's payloads that we use. Each event has only some of them.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Payload {
    /// The subagent's id, if the event is a subagent's.
    agent_id: Option<String>,
    agent_type: Option<String>,
    transcript_path: Option<PathBuf>,
    prompt: Option<String>,
    tool_name: String,
    notification_type: String,
    message: String,
    last_assistant_message: Option<String>,
    error: Value,
    /// Why the session ended, in `SessionEnd`.
    reason: String,
    background_tasks: Option<Vec<BackgroundTask>>,
}

/// Work that is still running in the background when a turn ends.
#[derive(Default, Deserialize)]
#[serde(default)]
struct BackgroundTask {
    id: String,
    r#type: String,
    status: String,
}

/// Reduces a payload to an event. Returns `None` for an event that we do not use.
fn parse(name: &str, json: &Value) -> Result<Option<ParsedHook>, ValidationError> {
    let payload: Payload = deserialize_payload(json)?;
    let last_message = payload.last_assistant_message.as_deref();
    let api_error = || session::last_api_error(payload.transcript_path.as_deref()?, last_message);
    let message = shorten_message(last_message);

    // The end of a background task arrives as a prompt, though the user did not type it.
    let is_task_notification =
        payload.prompt.as_ref().is_some_and(|prompt| prompt.starts_with("<task-notification>"));

    let mut remaining_questions = Vec::new();
    let event = match name {
        // A teammate starts on its task with no hook for a prompt.
        "SessionStart" if json["source"] == "startup" && team::is_teammate() => Event::Resumed,
        "SessionStart" => Event::Started,
        // `/clear` and `/resume` end a conversation, but the agent goes on running.
        "SessionEnd" if ["clear", "resume"].contains(&&*payload.reason) => Event::Interrupted,
        // Print mode exits without waiting for `StopFailure`, so a failure is reported here in
        // place of the end. The session then ends when its process is seen to have exited.
        "SessionEnd" if SessionMode::current() == SessionMode::Print => {
            api_error().unwrap_or(Event::Ended)
        }
        "SessionEnd" => Event::Ended,
        "UserPromptSubmit" if is_task_notification => Event::Resumed,
        "UserPromptSubmit" => Event::Prompted,
        "PreToolUse" => tools::tool_started(json, &json["tool_input"], payload.agent_id),
        "PostToolUse" | "PostToolUseFailure" => {
            prompts::tool_ended(&payload.tool_name, &json["tool_input"], payload.agent_id)
        }
        "PermissionRequest" => {
            let (wait, questions) = permission_wait(SessionMode::current(), &payload, json);
            remaining_questions = questions;
            Event::Waiting(Box::new(wait))
        }
        "Notification" if payload.notification_type == "idle_prompt" => Event::Idle,
        "Notification" => {
            let wait = match &*payload.notification_type {
                "agent_needs_input" => session::own_dialog_event(&payload.message),
                kind => prompts::notification_event(kind, &payload.message),
            };
            match wait {
                Some(event) => event,
                None => return Ok(None),
            }
        }
        "Stop" => api_error().unwrap_or_else(|| {
            let tasks = payload.background_tasks.as_deref().unwrap_or_default();
            Event::TurnEnded { message, subagents: Some(awaited_task_ids(tasks)) }
        }),
        "StopFailure" if payload.agent_id.is_none() => {
            failed_event(message.as_deref().or(payload.error.as_str()))
        }
        // Claude Code's side requests, as for compaction or `/btw`, run as subagents with no type.
        "SubagentStart" | "SubagentStop" if payload.agent_type.as_deref() == Some("") => {
            return Ok(None);
        }
        "SubagentStart" => Event::SubagentStarted { id: payload.agent_id.unwrap_or_default() },
        "StopFailure" if payload.agent_type.as_deref().is_none_or(str::is_empty) => {
            return Ok(None);
        }
        // The agent receives a subagent's failure like any other result, and continues.
        "SubagentStop" | "StopFailure" => Event::SubagentEnded {
            id: payload.agent_id.unwrap_or_default(),
            message,
            resumes: true,
        },
        _ => return Ok(None),
    };

    Ok(Some(ParsedHook {
        status_file: session::status_path().and_then(|path| Some(path.to_str()?.to_owned())),
        ..deserialize_payload::<CommonFields>(json)?.into_parsed_hook(event, remaining_questions)
    }))
}

/// Adds the state of the to-do list, after a call that has changed one of its tasks.
fn add_details(details: &mut Details, parsed: &ParsedHook) {
    if let Event::ToolEnded { tool, .. } = &parsed.event
        && tasks::TOOLS.contains(&tool.as_str())
        && let Some(folder) = session::settings_folder()
        && let Some(list) = non_blank_env("CLAUDE_CODE_TASK_LIST_ID").or(parsed.session.clone())
    {
        details.progress = tasks::read_progress(&folder, &list);
    }
}

/// Lists the background work that has to end before the agent has finished.
fn awaited_task_ids(tasks: &[BackgroundTask]) -> Vec<String> {
    let mut ids = Vec::new();
    for task in tasks {
        if AWAITED_TASK_TYPES.contains(&&*task.r#type)
            && ["running", "pending"].contains(&&*task.status)
        {
            ids.push(task.id.clone());
        }
    }
    if tasks.iter().any(|task| task.r#type == "teammate") {
        ids.extend(team::busy_teammate_ids());
    }
    ids
}

/// Returns whether the session's status file will show when this turn is really over.
///
/// `Stop` also runs before a queued prompt, before another hook's decision to continue, and while
/// teammates work. The status file stays busy through all of those.
fn will_confirm_end(payload: &Value) -> bool {
    let mut tasks = payload["background_tasks"].as_array().into_iter().flatten();
    // The file stays busy for ever once a teammate has a pane of its own.
    let has_panes = tasks.any(|task| task["type"] == "teammate") && !team::teammates().is_empty();
    SessionMode::current() == SessionMode::Interactive
        && !has_panes
        && session::is_turn_in_progress()
}

/// Returns the wait for a `PermissionRequest` in a session of this mode, and any questions after
/// the request's first.
fn permission_wait(
    mode: SessionMode,
    payload: &Payload,
    json: &Value,
) -> (Wait, Vec<QuestionContent>) {
    let tool = payload.tool_name.as_str();
    let input = &json["tool_input"];
    // A background subagent's prompt does not show until the hook ends.
    let is_withheld =
        payload.agent_id.is_some() || matches!(mode, SessionMode::Print | SessionMode::PromptTool);
    let own_prompt = if is_withheld { AgentPrompt::Withheld } else { AgentPrompt::Shown };

    let (wait, remaining_questions) = match tool {
        QUESTION_TOOL => prompts::question_wait(input, own_prompt),
        PLAN_TOOL => {
            let plan = input["plan"].as_str().unwrap_or_default();
            let [approve, accept_edits] = grants::for_plan().map(|grant| grant.choice);
            let choices = vec![approve, Choice::new(DENY, "Reject", None), accept_edits];
            let headline = "has a plan for you to approve";
            let subject = ApprovalSubject::new(headline, plan, DetailFormat::Prose, plan);
            (subject.into_wait(choices, own_prompt), Vec::new())
        }
        _ => {
            let subject = approval_subject(tool, input);
            let grants = grants::for_tool_call(json).into_iter().map(|grant| grant.choice);
            (subject.into_wait(prompts::permission_choices(grants), own_prompt), Vec::new())
        }
    };
    let shows_own_prompt = !is_withheld && mode == SessionMode::Interactive;
    let wait = Wait {
        call: prompts::call_key(tool, input),
        subagent: payload.agent_id.clone(),
        outlasts_outages: shows_own_prompt,
        // A hook may be killed because the user refused in the terminal, or for another reason. If
        // the status file will show which, the wait need not end with the hook.
        outlasts_hook: shows_own_prompt && session::is_turn_in_progress(),
        ends_with_hook: mode == SessionMode::Print,
        ..wait
    };
    (wait, remaining_questions)
}

/// Describes what a call of this tool would do, for the user to approve.
fn approval_subject(tool: &str, input: &Value) -> ApprovalSubject {
    let edit_diff = |edit: &Value| {
        let side = |sign, name: &str| diff_lines(sign, edit[name].as_str().unwrap_or_default());
        let scope = if edit["replace_all"] == true { "@@ every occurrence\n" } else { "@@\n" };
        format!("{scope}{}{}", side('-', "old_string"), side('+', "new_string"))
    };
    match (tool, input["command"].as_str(), input["file_path"].as_str()) {
        ("Bash" | "PowerShell", Some(command), _) => {
            let mut subject = ApprovalSubject::for_command(command);
            if tool == "PowerShell" {
                subject.headline += IN_POWERSHELL;
            }
            if input["dangerouslyDisableSandbox"] == true {
                subject.headline += " outside the sandbox";
            }
            subject.justified_by(&input["description"])
        }
        ("Write", _, Some(path)) => ApprovalSubject::for_change(
            "write",
            path,
            &diff_lines('+', input["content"].as_str().unwrap_or_default()),
        ),
        ("Edit", _, Some(path)) => ApprovalSubject::for_change("edit", path, &edit_diff(input)),
        ("MultiEdit", _, Some(path)) => ApprovalSubject::for_change(
            "edit",
            path,
            &input["edits"].as_array().into_iter().flatten().map(edit_diff).collect::<String>(),
        ),
        ("NotebookEdit", ..) => {
            ApprovalSubject::for_tool(tool, input).writing(input["notebook_path"].as_str())
        }
        // `Monitor`, for one, runs a command too.
        (_, Some(command), _) if !tool.starts_with("mcp__") => {
            ApprovalSubject::for_tool(tool, input).running(command, None)
        }
        _ => ApprovalSubject::for_tool(tool, input),
    }
}

/// Builds the reply to a `PermissionRequest` from the user's answers.
fn reply(payload: &Value, answered: &[Question]) -> Option<Value> {
    let tool = payload["tool_name"].as_str().unwrap_or_default();
    let decision = if tool == QUESTION_TOOL {
        let mut input = payload["tool_input"].clone();
        let answers = prompts::answer_labels(&payload["tool_input"], answered)?.into_iter();
        input["answers"] = answers
            .map(|(question, words)| (question.to_owned(), json!(words.join(", "))))
            .collect::<Map<_, _>>()
            .into();
        json!({"behavior": "allow", "updatedInput": input})
    } else {
        permission_decision(payload, answered)?
    };
    Some(
        json!({"hookSpecificOutput": {"hookEventName": "PermissionRequest", "decision": decision}}),
    )
}

/// Builds the decision about a tool call or a plan.
fn permission_decision(payload: &Value, answered: &[Question]) -> Option<Value> {
    let is_plan = payload["tool_name"] == PLAN_TOOL;
    let response = answered.first()?.response.as_ref()?;
    if let Some(PermissionAnswer::Deny(reason)) = prompts::permission_answer(answered) {
        let message = match &response.reason {
            Some(comments) if is_plan => {
                format!("The user has sent the plan back with these comments:\n\n{comments}")
            }
            _ => reason.to_owned(),
        };
        return Some(json!({"behavior": "deny", "message": message}));
    }

    let mut decision = json!({"behavior": "allow"});
    if is_plan {
        // Without an input, Claude Code ignores the approval of a plan.
        decision["updatedInput"] = json!({});
    }
    let choice_id = response.choice_id.as_deref()?;
    if is_plan || choice_id != ALLOW {
        let offered =
            if is_plan { Vec::from(grants::for_plan()) } else { grants::for_tool_call(payload) };
        let grant = offered.into_iter().find(|grant| grant.choice.id == choice_id)?;
        decision["updatedPermissions"] = json!([grant.update]);
    }
    Some(decision)
}
