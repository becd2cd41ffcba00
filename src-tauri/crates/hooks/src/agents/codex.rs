//! Parses Codex's hook payloads, and builds the replies that answer its prompts.
//!
//! Two other sources show what the hooks leave out. The rollout is the transcript that Codex writes
//! of a session. The shared server is the background `codex app-server` that runs the sessions of
//! many terminals, and that we can join as a second client.
//!
//! A *wait* is an event that blocks the agent on the user, and a *card* is its notification.

mod front_end;
mod installer;
pub mod requests;
mod rollout;
pub mod server;
mod trust;
pub mod turns;

use std::fs;
use std::path::{Path, PathBuf};

use agentnotify_model::agent::RuntimeKind;
use agentnotify_model::hook::{Details, Event, Wait};
use agentnotify_model::question::DetailFormat;
use agentnotify_model::{NotificationType, Question, ValidationError};
use agentnotify_platform::{non_blank_env, process};
use serde::Deserialize;
use serde_json::{Value, json};

use self::rollout::AfterTurn;
use super::CodingAgent;
use crate::protocol::arguments::find_subcommand;
use crate::protocol::program;
use crate::protocol::prompts::{self, AgentPrompt, ApprovalSubject, PermissionAnswer};
use crate::protocol::reply_hook::ReplyHook;
use crate::protocol::{
    CommonFields, ParsedHook, Protocol, deserialize_payload, shorten_message, tools,
};
use crate::status_format::StatusFormat;

/// The registry's entry for Codex.
pub(super) static AGENT: CodingAgent = CodingAgent {
    protocol: &PROTOCOL,
    installer: &installer::INSTALLER,
    status_format: Some(StatusFormat::Log(rollout::parse_event)),
};

const PROTOCOL: Protocol = Protocol {
    kind: RuntimeKind::Codex,
    program: "codex",
    // Codex sets these for the commands that it runs, so they show that a command runs under Codex.
    marker_variables: &["CODEX_THREAD_ID", "CODEX_SANDBOX"],
    session_variable: Some("CODEX_THREAD_ID"),
    // The shared server runs every session's hooks and commands with the environment of the
    // terminal that started it. That environment therefore does not tell which terminal a session
    // is in.
    is_shared: |codex| {
        codex.is_some_and(|codex| {
            subcommand(&process::command_line(codex.id.pid)) == Some("app-server")
        })
    },
    parse,
    add_details,
    reply,
    // A reply to the `Stop` hook can make Codex continue its turn, with a prompt that we supply.
    can_continue: true,
    reply_hook: Some(ReplyHook {
        // The field is absent with Codex's `notify` setting, whose output nothing reads.
        is_accepted: |payload| payload["stop_hook_active"].is_boolean(),
        is_unattended_command: |words| {
            is_headless_command(words) || subcommand(words) == Some("mcp-server")
        },
        ..ReplyHook::BLOCKING
    }),
    ..Protocol::DEFAULT
};

/// The tool with which the model asks the user questions.
const QUESTION_TOOL: &str = "request_user_input";
/// The tool that asks for a wider sandbox. No hook can answer its prompt.
const PERMISSIONS_TOOL: &str = "request_permissions";
/// The headline of a card for [`PERMISSIONS_TOOL`].
const WANTS_PERMISSIONS: &str = "wants further permissions";

/// The fields of Codex's payloads that we use, beyond the [`CommonFields`].
#[derive(Default, Deserialize)]
#[serde(default)]
struct Payload {
    /// The subagent's id, if the event is a subagent's.
    agent_id: Option<String>,
    tool_name: String,
    #[serde(alias = "last-assistant-message")]
    last_assistant_message: Option<String>,
}

/// Reduces a payload to an event. Returns `None` for an event that we do not use.
fn parse(name: &str, json: &Value) -> Result<Option<ParsedHook>, ValidationError> {
    let Payload { agent_id: subagent, tool_name: tool, last_assistant_message } =
        deserialize_payload(json)?;
    let mut common: CommonFields = deserialize_payload(json)?;
    let input = &json["tool_input"];
    if is_memory_job(&common) {
        return Ok(None);
    }
    let transcript = PathBuf::from(common.transcript_path.clone().unwrap_or_default());
    let message = shorten_message(last_assistant_message.as_deref());
    // A key for the tool call, by which the call's `PostToolUse` later ends the call's wait.
    let call = prompts::call_key(&tool, input);
    // A subagent's transcript is not the session's.
    if subagent.is_some() {
        common.transcript_path = None;
    }

    let mut remaining_questions = Vec::new();
    let event = match (name, subagent) {
        // A subagent that is given a prompt is working, even if it had stopped before, so the
        // prompt counts as a start. A repeated start of one subagent is counted once.
        ("SubagentStart" | "UserPromptSubmit", Some(id)) => Event::SubagentStarted { id },
        ("SubagentStop" | "Interrupt", Some(id)) => {
            // `resumes: false` says that the main agent starts no new turn because of this.
            Event::SubagentEnded { id, message, resumes: false }
        }
        ("SessionStart", _) => Event::Started,
        // `codex exec` exits straight after a failure, before the broker has read it from the
        // rollout, so the failure is reported in place of the end. The session then ends when its
        // process is seen to have exited.
        ("SessionEnd", None) => match rollout::last_failure(&transcript) {
            Some(failure) if is_headless() => failure,
            _ => Event::Ended,
        },
        ("UserPromptSubmit", None) => Event::Prompted,
        ("Interrupt", None) => Event::Interrupted,
        ("Stop", None) => match rollout::after_turn(&transcript) {
            AfterTurn::NextTurn => Event::Resumed,
            AfterTurn::PlanApproval(plan) if !is_headless() => {
                let kind = NotificationType::INPUT_REQUIRED;
                Event::Waiting(Box::new(prompts::terminal_only_wait(
                    kind,
                    "has a plan to approve",
                    &plan,
                )))
            }
            // `subagents: None` means that the payload does not list the running subagents, so the
            // broker keeps its own list from their starts and ends.
            AfterTurn::PlanApproval(_) | AfterTurn::Idle => {
                Event::TurnEnded { message, subagents: None }
            }
        },
        ("PostToolUse", subagent) => prompts::tool_ended(&tool, input, subagent),
        ("PreToolUse", subagent) if tool != QUESTION_TOOL && tool != PERMISSIONS_TOOL => {
            tools::tool_started(json, input, subagent)
        }
        // In these two cases the user is never asked: a model decides, or Codex refuses.
        ("PermissionRequest", _) if rollout::has_auto_review(&transcript) => return Ok(None),
        ("PermissionRequest" | "PreToolUse", _) if is_headless() => return Ok(None),
        ("PermissionRequest", subagent) => {
            Event::Waiting(Box::new(Wait { call, subagent, ..permission_wait(&tool, input) }))
        }
        ("PreToolUse", subagent) if tool == QUESTION_TOOL => {
            let (wait, questions) = prompts::question_wait(input, AgentPrompt::Withheld);
            remaining_questions = questions;
            Event::Waiting(Box::new(Wait { call, subagent, ..wait }))
        }
        ("PreToolUse", subagent) if tool == PERMISSIONS_TOOL => {
            let never_asks = json["permission_mode"] == "bypassPermissions";
            if never_asks || rollout::has_auto_review(&transcript) {
                return Ok(None);
            }
            let reason = input["reason"].as_str().unwrap_or_default();
            let kind = NotificationType::PERMISSION_REQUIRED;
            let wait = prompts::terminal_only_wait(kind, WANTS_PERMISSIONS, reason);
            // The card offers no answer, but Codex still shows its prompt only after this hook has
            // ended. `withholds_prompt` also lets the hook start a relay process, which watches the
            // request on the shared server and so learns when the user has answered it.
            Event::Waiting(Box::new(Wait { call, subagent, withholds_prompt: true, ..wait }))
        }
        // This event comes from Codex's older `notify` setting, not from a hook.
        ("agent-turn-complete", _) if !is_title_request(json) => {
            common.session_id = json["thread-id"].as_str().map(str::to_owned);
            Event::TurnEnded { message, subagents: None }
        }
        _ => return Ok(None),
    };
    Ok(Some(common.into_parsed_hook(event, remaining_questions)))
}

/// Adds how full the context window is at the end of a turn, which only the rollout shows.
fn add_details(details: &mut Details, parsed: &ParsedHook) {
    if let (Event::TurnEnded { .. }, Some(path)) = (&parsed.event, &parsed.status_file) {
        details.usage.context_used_percent = rollout::context_used_percent(Path::new(path));
    }
}

/// Returns whether a `notify` payload comes from the hidden conversation in which Codex has the
/// model write a title. That is not the user's turn.
fn is_title_request(payload: &Value) -> bool {
    let first_prompt = payload["input-messages"][0].as_str();
    first_prompt.is_some_and(|prompt| prompt.starts_with("Generate a concise"))
}

/// Returns the wait for a `PermissionRequest`, during which Codex withholds its own prompt.
fn permission_wait(tool: &str, input: &Value) -> Wait {
    let (subject, command) = match (tool, input["command"].as_str()) {
        ("Bash", Some(command)) => {
            let subject = command_subject(command).justified_by(&input["description"]);
            (subject, prompts::command_prefix(command))
        }
        ("apply_patch", Some(patch)) => (patch_subject(patch), None),
        _ => (ApprovalSubject::for_tool(tool, input), None),
    };
    // `None` leaves out the card's Always button, which would allow similar requests from now on.
    // That needs a lasting rule in the hook's reply, and Codex would discard such a reply.
    Wait { command, ..subject.into_permission_wait(None, AgentPrompt::Withheld) }
}

/// Describes a command. Codex asks for approval only to run one outside its sandbox.
fn command_subject(command: &str) -> ApprovalSubject {
    let headline = "wants to run a command outside the sandbox".to_owned();
    ApprovalSubject { headline, ..ApprovalSubject::for_command(command) }
}

/// Describes a patch, summarised by its `*** Add File: …` lines and the like.
fn patch_subject(patch: &str) -> ApprovalSubject {
    let files: Vec<_> = patch
        .lines()
        .filter_map(|line| line.strip_prefix("*** "))
        .filter(|line| line.contains(": "))
        .collect();
    let prompt = if files.is_empty() { patch.to_owned() } else { files.join("\n") };
    // Codex also accepts these lines with spaces around them.
    let headers = patch.lines().filter_map(|line| line.trim().strip_prefix("*** "));
    let paths = headers.filter_map(|header| Some(header.split_once(": ")?.1));
    ApprovalSubject::new("wants to change files", &prompt, DetailFormat::Diff, patch).writing(paths)
}

/// Builds the hook's reply from the user's answers. A hook cannot answer the question tool, so the
/// reply blocks the call and gives the answers as its reason.
fn reply(payload: &Value, answered: &[Question]) -> Option<Value> {
    let verdict = prompts::permission_answer(answered);
    let output = if verdict.is_none() && payload["tool_name"] == QUESTION_TOOL {
        let reason = prompts::answers_as_reason(&payload["tool_input"], answered)?;
        json!({
            "hookEventName": "PreToolUse",
            "permissionDecision": "deny",
            "permissionDecisionReason": reason,
        })
    } else {
        let decision = match verdict? {
            PermissionAnswer::Allow | PermissionAnswer::Always => json!({"behavior": "allow"}),
            PermissionAnswer::Deny(reason) => json!({"behavior": "deny", "message": reason}),
        };
        json!({"hookEventName": "PermissionRequest", "decision": decision})
    };
    Some(json!({"hookSpecificOutput": output}))
}

/// Returns whether an event comes from the hidden job that writes Codex's memories, which is not a
/// session.
fn is_memory_job(common: &CommonFields) -> bool {
    let folder = Path::new(common.cwd.as_deref().unwrap_or_default());
    let is_in_codex_home = || {
        let custom_home = non_blank_env("CODEX_HOME").and_then(|home| fs::canonicalize(home).ok());
        folder.parent().is_some_and(|parent| {
            parent.ends_with(".codex")
                || (custom_home.is_some() && fs::canonicalize(parent).ok() == custom_home)
        })
    };
    common.transcript_path.is_none()
        && folder.file_name().is_some_and(|name| name.to_string_lossy().starts_with("memories"))
        && is_in_codex_home()
}

/// Returns whether this hook's Codex runs without a screen, and so refuses anything that needs
/// approval.
fn is_headless() -> bool {
    let codex = program::for_session(&PROTOCOL, None, &process::own_ancestry()).process;
    codex.is_some_and(|codex| is_headless_command(&process::command_line(codex.pid)))
}

/// Returns whether a command line is that of `codex exec` or `codex review`.
fn is_headless_command(words: &[String]) -> bool {
    matches!(subcommand(words), Some("exec" | "e" | "review"))
}

/// Returns the subcommand in a command line, if it is one that runs sessions.
fn subcommand(words: &[String]) -> Option<&str> {
    const SUBCOMMANDS: &[&str] =
        &["exec", "e", "review", "mcp-server", "app-server", "resume", "fork"];
    const FLAGS_WITH_VALUE: &[&str] = &[
        "-a",
        "--ask-for-approval",
        "--add-dir",
        "-C",
        "--cd",
        "-c",
        "--config",
        "--disable",
        "--enable",
        "--env",
        "-i",
        "--image",
        "--local-provider",
        "-m",
        "--model",
        "-p",
        "--profile",
        "--remote",
        "--remote-auth-token-env",
        "-s",
        "--sandbox",
    ];
    find_subcommand(words, SUBCOMMANDS, FLAGS_WITH_VALUE)
}
