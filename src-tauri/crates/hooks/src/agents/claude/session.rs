//! Reads what Claude Code's environment and files show about a session and its payloads leave out.
//!
//! The files are Claude Code's internals, so anything missing or unknown in them is ignored. A
//! *wait* is an event that blocks the session on the user, such as a prompt for permission.

use std::path::{Path, PathBuf};

use agentnotify_model::agent::Runtime;
use agentnotify_model::hook::{Event, Wait};
use agentnotify_model::reply::PromptResult;
use agentnotify_model::{NotificationType, Timestamp};
use agentnotify_platform::{non_blank_env, process};
use serde_json::Value;

use crate::protocol::prompts::terminal_only_wait;
use crate::protocol::{ConversationQuery, ShownConversation, failed_event};
use crate::status_format::{self, AgentStatus, TimestampedStatus};

/// How a session puts a request for permission to the user.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SessionMode {
    /// The session shows a prompt in its terminal.
    Interactive,
    /// The session asks the editor or SDK program that runs it, at the same time as its hooks.
    Hosted,
    /// The session asks an MCP tool, which may put the request to the user.
    PromptTool,
    /// The session asks only its hooks, and treats the lack of a reply as a denial.
    Print,
    /// Neither the environment nor the arguments show the mode.
    Unknown,
}

impl SessionMode {
    /// Returns the mode of the session that runs this hook.
    pub fn current() -> Self {
        let Some(entry_point) = non_blank_env("CLAUDE_CODE_ENTRYPOINT") else {
            return Self::Unknown;
        };
        Self::from_entry_point(&entry_point, || {
            pid().map(process::command_line).unwrap_or_default()
        })
    }

    /// Derives the mode from `CLAUDE_CODE_ENTRYPOINT` and Claude Code's command line.
    ///
    /// A Claude Code that another one starts inherits the variable, and corrects it only if it is
    /// `cli`. Any other value may thus be the parent's, so the arguments decide.
    pub fn from_entry_point(entry_point: &str, arguments: impl FnOnce() -> Vec<String>) -> Self {
        if entry_point == "cli" {
            return Self::Interactive;
        }
        let arguments = arguments();
        let words: Vec<_> = arguments.iter().flat_map(|word| word.splitn(2, '=')).collect();
        if let Some(pair) = words.windows(2).find(|pair| pair[0] == "--permission-prompt-tool") {
            return if pair[1] == "stdio" { Self::Hosted } else { Self::PromptTool };
        }
        let has_print_flag =
            words.iter().any(|word| ["-p", "--print", "--output-format"].contains(word));
        if has_print_flag || entry_point == "sdk-cli" { Self::Print } else { Self::Unknown }
    }
}

/// Returns the pid of the Claude Code that runs this hook.
pub fn pid() -> Option<u32> {
    non_blank_env("CLAUDE_PID")?.trim().parse().ok()
}

/// Returns the folder of Claude Code's settings and state.
pub fn settings_folder() -> Option<PathBuf> {
    match non_blank_env("CLAUDE_CONFIG_DIR") {
        Some(folder) => Some(folder.into()),
        None => Some(std::env::home_dir()?.join(".claude")),
    }
}

/// Returns the path of the session's status file. No hook runs when the user answers Yes or No in
/// the terminal or presses Esc, but this file changes.
pub fn status_path() -> Option<PathBuf> {
    status_path_for(pid()?)
}

fn status_path_for(pid: u32) -> Option<PathBuf> {
    Some(settings_folder()?.join("sessions").join(format!("{pid}.json")))
}

/// Refuses a prompt while a dialog is open. The prompt would wait behind the dialog, and after that
/// of `/resume` it would go to another conversation.
pub fn check_no_dialog(runtime: &Runtime) -> Result<(), PromptResult> {
    let path = runtime.process.and_then(|process| status_path_for(process.pid));
    match path.and_then(|path| read_status(&path)) {
        Some(AgentStatus::Dialog | AgentStatus::Waiting(_)) => {
            let reason = "a dialog is open in its terminal".to_owned();
            Err(PromptResult::NotSubmitted { reason })
        }
        _ => Ok(()),
    }
}

/// Compares a conversation with the one that the status file names.
pub fn shown_conversation(query: &ConversationQuery<'_>) -> ShownConversation {
    let file = status_format::read_json(query.status_file).unwrap_or_default();
    if file["sessionId"].as_str().is_some_and(|shown| shown != query.session) {
        ShownConversation::Other
    } else if file["status"] == "busy" {
        ShownConversation::Unsettled
    } else {
        ShownConversation::Same
    }
}

/// Returns whether the status file shows a turn in progress, and so will show that turn's end. The
/// file would not show it while the user has left a dialog open.
pub fn is_turn_in_progress() -> bool {
    matches!(current_status(), Some(AgentStatus::Busy | AgentStatus::Waiting(_)))
}

/// Returns the wait for a dialog that the session has announced, if the dialog is its own. The same
/// notification also announces background sessions' dialogs, which those sessions report.
pub fn own_dialog_event(message: &str) -> Option<Event> {
    let wait = terminal_only_wait(NotificationType::INPUT_REQUIRED, "needs input", message);
    match current_status()? {
        AgentStatus::Dialog | AgentStatus::Waiting(_) => {
            Some(Event::Waiting(Box::new(Wait { may_repeat: true, ..wait })))
        }
        AgentStatus::Busy | AgentStatus::Idle => None,
    }
}

fn current_status() -> Option<AgentStatus> {
    read_status(&status_path()?)
}

fn read_status(path: &Path) -> Option<AgentStatus> {
    Some(parse_status(&status_format::read_json(path)?)?.status)
}

/// Parses the session's status file. Returns `None` for a status that we do not know.
pub fn parse_status(file: &Value) -> Option<TimestampedStatus> {
    let status = match (file["status"].as_str()?, file["waitingFor"].as_str()) {
        ("busy", _) => AgentStatus::Busy,
        // `shell` means idle, with a command or a monitor running in the background.
        ("idle" | "shell", _) => AgentStatus::Idle,
        ("waiting", Some("permission prompt" | "sandbox request")) => AgentStatus::Waiting(
            terminal_prompt_wait(NotificationType::PERMISSION_REQUIRED, "needs permission"),
        ),
        ("waiting", Some("input needed" | "goal proposal")) => AgentStatus::Waiting(
            terminal_prompt_wait(NotificationType::INPUT_REQUIRED, "needs input"),
        ),
        ("waiting", _) => AgentStatus::Dialog,
        _ => return None,
    };
    let milliseconds = file["statusUpdatedAt"].as_i64();
    let since = milliseconds.map(|millis| Timestamp::from_micros(millis.saturating_mul(1000)));
    Some(TimestampedStatus { status, since })
}

/// Returns the wait for a prompt that only the status file shows, and whose text is unknown.
fn terminal_prompt_wait(kind: NotificationType, headline: &str) -> Box<Wait> {
    Box::new(Wait {
        may_repeat: true,
        ..terminal_only_wait(kind, headline, "Its terminal shows a prompt.")
    })
}

/// Returns the failure that a transcript ends with, if it ends with an API error.
///
/// A transcript can lag behind the hooks, so an error that differs from the turn's `last_message`
/// is taken to be an earlier turn's.
pub fn last_api_error(transcript: &Path, last_message: Option<&str>) -> Option<Event> {
    let is_message = |line: &Value| {
        (line["type"] == "assistant" || line["type"] == "user") && line["isSidechain"] != true
    };
    let line = status_format::last_lines(transcript).find(is_message)?;
    let text = line["message"]["content"][0]["text"].as_str();
    let is_stale =
        matches!((text, last_message), (Some(text), Some(last)) if text.trim() != last.trim());
    if line["isApiErrorMessage"] != true || is_stale {
        return None;
    }
    Some(failed_event(text.or(last_message)))
}
