//! The flags and kinds of value that several commands take.

use std::ffi::OsStr;
use std::io::IsTerminal;

use agentnotify_model::agent::AgentId;
use agentnotify_model::follow::{Object, StartPolicy, StartPosition};
use agentnotify_model::inbox::Addressee;
use agentnotify_model::text::one_line;
use agentnotify_model::{SubmissionId, Timestamp, ValidationError};
use clap::builder::TypedValueParser;
use clap::error::ErrorKind;

use crate::caller;
use crate::connection::ConnectionArgs;

/// The flags of a command that calls the broker, and prints text unless it is asked for JSON.
#[derive(clap::Args)]
pub struct CommonArgs {
    /// Print JSON instead of text
    #[arg(long, global = true)]
    pub json: bool,
    /// The `--port` and `--token` flags.
    #[command(flatten)]
    pub connection_args: ConnectionArgs,
}

#[derive(Default, clap::Args)]
pub struct AlwaysJson {
    /// Accepted, though the output is always JSON
    #[arg(long, global = true)]
    json: bool,
}

#[derive(Default, clap::Args)]
pub struct AddresseeArgs {
    /// Another agent than this session's
    #[arg(long, alias = "agent-id", value_name = "ID")]
    pub agent: Option<AgentId>,
}

/// The flag of the commands that make something which a retry must not double.
#[derive(clap::Args)]
pub struct IdempotencyKeyArgs {
    /// Running it again with the same key adds nothing [default: a new one]
    #[arg(long, value_name = "KEY", value_parser = parse_idempotency_key)]
    pub idempotency_key: Option<SubmissionId>,
}

#[derive(clap::Args)]
pub struct LimitArgs {
    /// At most this many, up to 500 [default: 100]
    #[arg(long, value_name = "N")]
    pub limit: Option<i64>,
}

#[derive(clap::Args)]
pub struct StartArgs {
    /// latest (the default), earliest, at_offset or at_time
    #[arg(long, value_name = "POLICY")]
    start_policy: Option<StartPolicy>,
    /// The first event to deliver; a stream's first has 1
    #[arg(long, value_name = "N")]
    start_offset: Option<u64>,
    /// Deliver what happened from this time on
    #[arg(long, value_name = "RFC3339")]
    start_time: Option<Timestamp>,
}

impl AddresseeArgs {
    pub fn into_addressee(self) -> Addressee {
        Addressee {
            caller: Some(caller::identity_to_register()),
            agent_id: self.agent,
            interactive: std::io::stdin().is_terminal(),
        }
    }
}

impl StartArgs {
    /// An offset or a time implies its policy.
    pub fn start_position(&self) -> StartPosition {
        let implied = (self.start_offset.map(|_| StartPolicy::AtOffset))
            .or(self.start_time.map(|_| StartPolicy::AtTime));
        StartPosition {
            start_policy: self.start_policy.or(implied).unwrap_or_default(),
            start_offset: self.start_offset,
            start_time: self.start_time,
        }
    }
}

pub fn parse_object(text: &str) -> Result<Object, ValidationError> {
    agentnotify_model::json::from_slice(text.trim_start_matches('\u{feff}').as_bytes())
        .map_err(|error| ValidationError::new(format!("it must be a JSON object: {error}")))
}

/// Reads a key, which has to fit in an HTTP header.
fn parse_idempotency_key(text: &str) -> Result<SubmissionId, ValidationError> {
    if !text.bytes().all(|byte| byte.is_ascii_graphic()) {
        return Err(ValidationError::new("it must be printable ASCII, without spaces"));
    }
    text.parse()
}

/// Reads `true` or `false` in any letter case.
pub fn parse_bool(text: &str) -> Result<bool, &'static str> {
    text.to_ascii_lowercase().parse().map_err(|_| "it must be true or false")
}

/// From `KEY=VALUE`. The error is `usage`, and quotes nothing, since the text may be a secret.
pub fn parse_key_value<'a>(
    text: &'a str,
    usage: &str,
) -> Result<(&'a str, &'a str), ValidationError> {
    text.split_once('=')
        .map(|(key, value)| (key.trim(), value))
        .ok_or_else(|| ValidationError::new(usage))
}

/// Text may start with `-`, as a list's item does. A mistyped flag must not pass for text.
#[derive(Clone)]
pub struct TextParser;

impl TypedValueParser for TextParser {
    type Value = String;

    fn parse_ref(
        &self,
        command: &clap::Command,
        _: Option<&clap::Arg>,
        value: &OsStr,
    ) -> Result<String, clap::Error> {
        let text = value.to_string_lossy();
        let word = text.split('=').next().unwrap_or_default();
        let name = word.trim_start_matches('-');
        let is_flag = name != word
            && name.starts_with(char::is_alphabetic)
            && !name.contains(char::is_whitespace);
        if !is_flag || std::env::args_os().any(|word| word == "--") {
            return Ok(text.into_owned());
        }
        let advice =
            match closest_name(name, command.get_arguments().filter_map(clap::Arg::get_long)) {
                Some(flag) if name.len() > 2 => format!("Did you mean '--{flag}'?"),
                _ => "Put -- before text that looks like one.".to_owned(),
            };
        let message = format!("there is no such flag as '{}'. {advice}", one_line(word));
        Err(command.clone().error(ErrorKind::UnknownArgument, message))
    }
}

/// The name that a word is within two edits of.
pub fn closest_name<'a>(word: &str, names: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let distances = names.map(|name| (strsim::osa_distance(word, name), name));
    distances.min_by_key(|(edits, _)| *edits).filter(|(edits, _)| *edits <= 2).map(|(_, name)| name)
}
