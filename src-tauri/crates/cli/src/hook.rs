//! `agentnotify hook`: what coding agents call.
//!
//! Whatever happens, it exits with 0, within its deadline, and writes nothing to standard error.
//! It prints a decision only when a person made one. Its failures go to the log.

mod allocator;
mod delivery;
mod relay;
mod reporter;
mod status_line;
#[cfg_attr(unix, path = "hook/watchdog/unix.rs")]
#[cfg_attr(windows, path = "hook/watchdog/windows.rs")]
mod watchdog;

use std::io::Write;
use std::time::Duration;

use agentnotify_hooks::{agents, payload, protocol};
use agentnotify_model::ValidationError;
use agentnotify_model::text::{one_line, shorten};
use agentnotify_platform::log_file::LogWriter;
use agentnotify_platform::sender_config::SenderConfig;
use agentnotify_platform::{DataDir, non_blank_env};
use reporter::Reporter;
pub use reporter::TEST_SESSION_PREFIX;
use watchdog::Watchdog;

/// For the input, if the time to deliver is set shorter.
const MIN_READ_TIMEOUT: Duration = Duration::from_millis(500);

const AFTER_HELP: &str = "\
It reads the event from standard input and always exits with 0. `agentnotify install` sets it up.

Example:
  agentnotify hook claude < payload.json";

/// Only for the help: the words themselves are read by hand, since a usage error must not fail.
#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Args {
    #[arg(help = agents::names_in_prose())]
    agent: String,
    /// The event's name, if the payload has none. For claude, statusline reads the quota
    event: Option<String>,
}

pub fn run(words: &[String]) {
    std::panic::set_hook(Box::new(|panic| {
        log(&format!(
            "a bug made it panic at {}",
            panic.location().map(ToString::to_string).unwrap_or_default()
        ));
        std::process::exit(0);
    }));
    allocator::exit_quietly_on_failure();
    let outcome = match status_line::parse_flags(words) {
        Some(flags) => status_line::run(flags),
        None if is_disabled() => Ok(()),
        None => handle_event(words).map_err(Into::into),
    };
    if let Err(error) = outcome {
        log(&format!("{}: {error}", shorten(words.first().map_or("", String::as_str), 20)));
    }
}

fn handle_event(words: &[String]) -> Result<(), ValidationError> {
    let watchdog = Watchdog::start(MIN_READ_TIMEOUT);
    let config = SenderConfig::load();
    config
        .problems
        .iter()
        .for_each(|problem| log(&format!("config.toml: {problem}; using the default")));
    let called_as = words.first().and_then(|name| agents::protocol_named(name));
    let called_as = called_as.ok_or_else(|| {
        ValidationError::new(format!("the agent must be {}", agents::names_in_prose()))
    })?;
    let is_relay = words.get(1).is_some_and(|word| word == relay::FLAG);
    let (event, payload) = match &words[1..] {
        // Codex's `notify` setting passes the payload as an argument.
        [json] if json.starts_with('{') => (None, payload::read(&mut json.as_bytes())?),
        [] | [_] => (
            words.get(1).map(String::as_str).filter(|_| !is_relay),
            payload::read(&mut watchdog.timed_stdin(config.timeout.max(MIN_READ_TIMEOUT)))?,
        ),
        _ => return Err(ValidationError::new("it takes an agent and at most one event")),
    };
    watchdog.reset(protocol::PARSE_TIMEOUT);
    let Some((protocol, heard)) = agents::parse_hook(called_as, event, &payload)? else {
        return Ok(());
    };
    let conversation = Reporter { protocol, config, watchdog: &watchdog };
    if is_relay {
        let outcome = relay::run(&conversation, &heard, &payload);
        return outcome.map_err(|error| ValidationError::new(error.to_string()));
    }
    if !relay::try_hand_over(&conversation, &heard, &payload)
        && let Some(reply) = conversation.report_and_wait(heard, &payload)?
    {
        // The agent may have stopped listening.
        let _ = crate::output::json_line(&reply);
    }
    Ok(())
}

fn is_disabled() -> bool {
    is_env_flag_set("AGENTNOTIFY_DISABLE")
}

fn is_env_flag_set(variable: &str) -> bool {
    non_blank_env(variable)
        .is_some_and(|value| !["0", "false", "no"].contains(&&*value.trim().to_ascii_lowercase()))
}

fn log(text: &str) {
    if let Some(dir) = DataDir::locate(None).ok().filter(|dir| dir.create().is_ok()) {
        let line = format!("{}  WARN hook {}\n", agentnotify_platform::now(), one_line(text));
        let _ = LogWriter { folder: dir.logs_dir() }.write_all(line.as_bytes());
    }
}
