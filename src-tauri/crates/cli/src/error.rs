//! The CLI's error type: why a command failed, what to try, and the exit code.

use std::fmt::Display;
use std::process::ExitCode;

use agentnotify_client::{ClientError, QueueError};
use agentnotify_hooks::install::InstallError;
use agentnotify_model::ValidationError;
use agentnotify_model::api::ErrorCode;
use agentnotify_platform::config_file::ConfigError;
use agentnotify_platform::{DataDirError, FileError};
use clap::error::ErrorKind;
use http::StatusCode;
use serde_json::{Value, json};

use crate::remote_broker::no_broker_advice;

/// The result of a command or of one of its steps.
pub type Result<T = ()> = std::result::Result<T, CliError>;

/// A failure of a command, as it is shown to the user.
#[derive(Debug)]
pub struct CliError {
    /// The kind of failure, which decides the exit code.
    pub exit: ExitKind,
    /// The text for standard error. If it is empty, nothing is printed.
    pub message: String,
    /// A suggestion of what to try, printed below the message.
    pub hint: Option<String>,
    /// The reason and the error code for JSON output, if the failure came from calling the broker.
    reason_and_code: Option<Box<(String, Value)>>,
    /// Whether the message is a page of help, which is never wrapped in JSON.
    is_help: bool,
}

/// The kinds of failure that have exit codes of their own.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ExitKind {
    /// Any other failure: exit code 1.
    Other,
    /// The token was refused: exit code 2. Only `send` uses this.
    Unauthorized,
    /// The id or key names nothing: exit code 3.
    NotFound,
    /// Nobody answered in time: exit code 4.
    Unanswered,
    /// This exact exit code, such as that of the command which `run` ran.
    Passthrough(i32),
}

impl CliError {
    /// Creates an error that prints `message` unchanged, and exits with 1.
    pub fn new(message: impl ToString) -> Self {
        Self {
            exit: ExitKind::Other,
            message: message.to_string(),
            hint: None,
            reason_and_code: None,
            is_help: false,
        }
    }

    /// Creates an error that prints `Error: ` and then `reason`, which is a lower-case clause.
    pub fn from_reason(reason: impl Display) -> Self {
        Self::new(format!("Error: {reason}"))
    }

    /// Creates the error for an id prefix that matches several ids.
    pub fn ambiguous_id(id: &str) -> Self {
        Self::from_reason(format!("several ids start with {id}")).with_hint("Type more of the id.")
    }

    /// Creates an error that prints nothing, and only sets the exit code.
    pub fn silent_exit(code: i32) -> Self {
        Self::new("").with_exit(ExitKind::Passthrough(code))
    }

    /// Sets the suggestion that is printed below the message.
    pub fn with_hint(self, hint: impl ToString) -> Self {
        Self { hint: Some(hint.to_string()), ..self }
    }

    /// Sets the kind of failure, and so the exit code.
    pub fn with_exit(self, exit: ExitKind) -> Self {
        Self { exit, ..self }
    }

    /// Creates the error for when the `agentnotifyd` program cannot be found.
    pub fn no_daemon() -> Self {
        Self::from_reason("agentnotifyd is neither beside this program nor on PATH")
            .with_hint("It is the broker. A machine whose agents report to another needs none.")
    }

    /// Converts the failure of a request that named an id, so that a 404 exits with 3.
    pub fn from_id_request(error: ClientError) -> Self {
        let exit = if error.status() == Some(StatusCode::NOT_FOUND) {
            ExitKind::NotFound
        } else {
            ExitKind::Other
        };
        Self::from(error).with_exit(exit)
    }

    /// Adds what to try next after `command` has failed, unless the error has a hint already.
    pub fn with_default_hint(self, command: &str) -> Self {
        if self.hint.is_some() {
            return self;
        }
        let has_code = |code: ErrorCode| {
            self.reason_and_code.as_deref().is_some_and(|(_, own)| *own == json!(code))
        };
        if self.exit == ExitKind::NotFound || has_code(ErrorCode::NotFound) {
            let lists = match command {
                "route" => "`agentnotify route list` or `agentnotify channel list`".to_owned(),
                "channel" | "outbox" | "link" | "interactions" => {
                    format!("`agentnotify {command} list`")
                }
                "inbox" | "get" | "resolve" | "dismiss" | "why" => {
                    "`agentnotify inbox list --all`".to_owned()
                }
                _ => "`agentnotify inbox list` or `agentnotify agent list`".to_owned(),
            };
            return self.with_hint(format!("To see what there is, run {lists}."));
        }
        if has_code(ErrorCode::Invalid) || has_code(ErrorCode::TooLarge) {
            return self.with_hint(format!("`agentnotify help {command}` says what is accepted."));
        }
        self
    }

    /// Replaces the reason, in the message and in the JSON output, and keeps the codes.
    pub fn with_reason(mut self, reason: &str) -> Self {
        if let Some((own, _)) = self.reason_and_code.as_deref_mut() {
            reason.clone_into(own);
        }
        Self { message: format!("Error: {reason}"), ..self }
    }

    /// Appends another error's message, such as the reason why a fallback could not be tried.
    pub fn append_reason(mut self, other: &Self) -> Self {
        let addition = format!("; {}", other.message.trim_start_matches("Error: "));
        if let Some((reason, _)) = self.reason_and_code.as_deref_mut() {
            reason.push_str(&addition);
        }
        Self { message: self.message + &addition, ..self }
    }

    /// Returns `{"error": …, "code": …}`, or `None` if the message is a page of help.
    pub fn to_json(&self) -> Option<Value> {
        if self.is_help {
            return None;
        }
        if let Some((reason, code)) = self.reason_and_code.as_deref() {
            return Some(json!({"error": reason, "code": code}));
        }
        let plain = anstream::adapter::strip_str(&self.message).to_string();
        let first_paragraph = plain.split("\n\n").next().unwrap_or_default();
        let reason = first_paragraph.trim_start_matches("Error: ").trim_start_matches("error: ");
        Some(json!({"error": reason, "code": ErrorCode::Invalid}))
    }
}

impl ExitKind {
    /// Returns the exit code. For [`Self::Passthrough`], it exits the process at once instead.
    pub fn code(self) -> ExitCode {
        ExitCode::from(match self {
            Self::Other => 1,
            Self::Unauthorized => 2,
            Self::NotFound => 3,
            Self::Unanswered => 4,
            // `ExitCode` holds one byte, and a code on Windows may be larger.
            Self::Passthrough(code) => std::process::exit(code),
        })
    }
}

impl From<ClientError> for CliError {
    fn from(error: ClientError) -> Self {
        let reason_and_code = match &error {
            ClientError::Refused { reason, code, .. } => {
                (reason.clone(), json!(code.unwrap_or(ErrorCode::Internal)))
            }
            _ => (error.to_string(), json!("unreachable")),
        };
        let failure =
            Self { reason_and_code: Some(Box::new(reason_and_code)), ..Self::new(&error) };
        match error {
            ClientError::Unreachable { .. } => failure.with_hint(no_broker_advice()),
            ClientError::Refused { status: StatusCode::UNAUTHORIZED, .. } => failure.with_hint(
                "The token comes from --token, then AGENTNOTIFY_TOKEN, then config.json.",
            ),
            ClientError::Refused { status: StatusCode::TOO_MANY_REQUESTS, .. } => {
                failure.with_hint("Wait a second, and try again.")
            }
            ClientError::Refused { status, .. } if status.is_server_error() => {
                failure.with_hint("`agentnotify logs` shows the cause.")
            }
            ClientError::Timeout { .. } | ClientError::InvalidResponse(_) => {
                failure.with_hint("`agentnotify doctor` checks what is wrong.")
            }
            _ => failure,
        }
    }
}

impl From<clap::Error> for CliError {
    fn from(error: clap::Error) -> Self {
        let is_help = error.kind() == ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand;
        Self { is_help, ..Self::new(error.render().ansi()) }
    }
}

macro_rules! from_plain_errors {
    ($($error:ty),+) => {$(
        impl From<$error> for CliError {
            fn from(error: $error) -> Self {
                Self::from_reason(error)
            }
        }
    )+};
}

from_plain_errors!(ValidationError, FileError, DataDirError, ConfigError, QueueError, InstallError);
