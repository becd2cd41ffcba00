//! The flags and kinds of value that several commands take.

use agentnotify_model::agent::AgentId;
use agentnotify_model::follow::{Object, Start, StartPolicy};
use agentnotify_model::inbox::Addressee;
use agentnotify_model::{Invalid, Timestamp};

use crate::caller;

#[derive(Default, clap::Args)]
pub struct AlwaysJson {
    /// Accepted, though the output is always JSON
    #[arg(long, global = true)]
    json: bool,
}

#[derive(Default, clap::Args)]
pub struct Whose {
    /// Another agent than this session's
    #[arg(long, visible_alias = "agent-id", value_name = "ID")]
    pub agent: Option<AgentId>,
}

#[derive(clap::Args)]
pub struct Limit {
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

impl Whose {
    pub fn addressee(self) -> Addressee {
        Addressee { caller: Some(caller::identity_to_register()), agent_id: self.agent }
    }
}

impl StartArgs {
    /// An offset or a time implies its policy.
    pub fn start(&self) -> Start {
        let implied = (self.start_offset.map(|_| StartPolicy::AtOffset))
            .or(self.start_time.map(|_| StartPolicy::AtTime));
        Start {
            start_policy: self.start_policy.or(implied).unwrap_or_default(),
            start_offset: self.start_offset,
            start_time: self.start_time,
        }
    }
}

pub fn object(text: &str) -> Result<Object, Invalid> {
    serde_json::from_str(text.trim_start_matches('\u{feff}'))
        .map_err(|error| Invalid::new(format!("it must be a JSON object: {error}")))
}

/// Reads `true` or `false` in any letter case.
pub fn boolean(text: &str) -> Result<bool, &'static str> {
    text.to_ascii_lowercase().parse().map_err(|_| "it must be true or false")
}

/// Text may start with `-`, as a list's item does. A mistyped flag must not pass for text.
pub fn positional(text: &str) -> Result<String, &'static str> {
    let name = text
        .split('=')
        .next()
        .unwrap_or_default()
        .strip_prefix('-')
        .map(|name| name.trim_start_matches('-'));
    let is_flag = name.is_some_and(|name| {
        name.starts_with(char::is_alphabetic) && !name.contains(char::is_whitespace)
    });
    if is_flag && !std::env::args_os().any(|word| word == "--") {
        return Err("there is no such flag (put -- before text that looks like one)");
    }
    Ok(text.to_owned())
}

/// From `KEY=VALUE`. The error is `usage`, and quotes nothing, since the text may be a secret.
pub fn pair<'a>(text: &'a str, usage: &str) -> Result<(&'a str, &'a str), Invalid> {
    text.split_once('=').map(|(key, value)| (key.trim(), value)).ok_or_else(|| Invalid::new(usage))
}
