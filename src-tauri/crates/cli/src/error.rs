//! Why a command failed, what to try, and the exit code that says so.

use std::fmt::Display;
use std::process::ExitCode;

use agentnotify_client::{ClientError, QueueError};
use agentnotify_hooks::install::InstallError;
use agentnotify_model::ValidationError;
use agentnotify_model::api::ErrorCode;
use agentnotify_model::json::escape_controls;
use agentnotify_platform::config_file::ConfigError;
use agentnotify_platform::{DataDirError, FileError};
use clap::error::ErrorKind;
use http::StatusCode;
use serde_json::{Value, json};

use crate::output;
use crate::remote_broker::no_broker_advice;

pub type Result<T = ()> = std::result::Result<T, CliError>;

#[derive(Debug)]
pub struct CliError {
    pub exit: ExitKind,
    pub message: String,
    pub hint: Option<String>,
    /// The broker's own reason and code, or that there is no broker.
    reason_and_code: Option<Box<(String, Value)>>,
    /// The message is a page of help, which makes no sense as JSON.
    is_help: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ExitKind {
    Other,
    /// Only `send` uses this.
    Unauthorized,
    NotFound,
    Unanswered,
    /// That of a command which `run` ran.
    Passthrough(i32),
}

impl CliError {
    pub fn new(message: impl ToString) -> Self {
        Self {
            exit: ExitKind::Other,
            message: message.to_string(),
            hint: None,
            reason_and_code: None,
            is_help: false,
        }
    }

    /// `reason` is a clause, as every error of the libraries is.
    pub fn from_reason(reason: impl Display) -> Self {
        Self::new(format!("Error: {reason}"))
    }

    pub fn ambiguous_id(id: &str) -> Self {
        Self::from_reason(format!("several ids start with {id}")).with_hint("Give more of it.")
    }

    /// Says nothing, and ends as another program or a signal did.
    pub fn silent_exit(code: i32) -> Self {
        Self::new("").with_exit(ExitKind::Passthrough(code))
    }

    pub fn with_hint(self, hint: impl ToString) -> Self {
        Self { hint: Some(hint.to_string()), ..self }
    }

    pub fn with_exit(self, exit: ExitKind) -> Self {
        Self { exit, ..self }
    }

    pub fn no_daemon() -> Self {
        Self::from_reason("agentnotifyd is neither beside this program nor on PATH")
            .with_hint("It is the broker. A machine whose agents report to another needs none.")
    }

    /// For a request that named an id.
    pub fn from_id_request(error: ClientError) -> Self {
        let exit = if error.status() == Some(StatusCode::NOT_FOUND) {
            ExitKind::NotFound
        } else {
            ExitKind::Other
        };
        Self::from(error).with_exit(exit)
    }

    /// Adds why nothing else could be tried.
    pub fn append_reason(mut self, other: &Self) -> Self {
        let addition = format!("; {}", other.message.trim_start_matches("Error: "));
        self.reason_and_code.iter_mut().for_each(|refusal| refusal.0.push_str(&addition));
        Self { message: self.message + &addition, ..self }
    }

    pub fn report(self) -> ExitCode {
        if !self.message.is_empty() {
            output::error(&self.message);
        }
        self.hint.iter().for_each(|hint| output::hint(hint));
        self.exit.code()
    }

    pub fn report_as_json(self) -> ExitCode {
        if self.is_help {
            return self.report();
        }
        let plain = anstream::adapter::strip_str(&self.message).to_string();
        let first_paragraph = plain.split("\n\n").next().unwrap_or_default();
        let reason =
            first_paragraph.trim_start_matches("Error: ").trim_start_matches("error: ").to_owned();
        let (error, code) =
            self.reason_and_code.map_or((reason, json!(ErrorCode::Invalid)), |refusal| *refusal);
        output::error(&escape_controls(&json!({"error": error, "code": code}).to_string()));
        self.exit.code()
    }
}

impl ExitKind {
    fn code(self) -> ExitCode {
        ExitCode::from(match self {
            Self::Other => 1,
            Self::Unauthorized => 2,
            Self::NotFound => 3,
            Self::Unanswered => 4,
            // On Windows it may not fit a byte.
            Self::Passthrough(code) => std::process::exit(code),
        })
    }
}

impl From<ClientError> for CliError {
    fn from(error: ClientError) -> Self {
        let refusal = match &error {
            ClientError::Refused { reason, code, .. } => {
                (reason.clone(), json!(code.unwrap_or(ErrorCode::Internal)))
            }
            _ => (error.to_string(), json!("unreachable")),
        };
        let failure = Self { reason_and_code: Some(Box::new(refusal)), ..Self::new(&error) };
        match error {
            ClientError::Unreachable { .. } => failure.with_hint(no_broker_advice()),
            ClientError::Refused { status: StatusCode::UNAUTHORIZED, .. } => failure.with_hint(
                "The token comes from --token, then AGENTNOTIFY_TOKEN, then config.json.",
            ),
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

pub const START_HINT: &str =
    "Start the tray app (agentnotify-desktop), or agentnotifyd on a server.";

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
