//! `agentnotify hook claude statusline`: overhears the limits that Claude Code gives its status line.
//!
//! Claude Code shows the line once this process has ended. So it only reads the payload, and leaves
//! the rest to a second process that nobody waits for.

use std::error::Error;
use std::io::{self, Read, Write};
use std::process::{Command, Stdio};
use std::time::Duration;

use agentnotify_client::ClientError;
use agentnotify_hooks::{payload, status_line};
use agentnotify_model::quota::StatusLineReading;
use agentnotify_platform::sender_config::SenderConfig;
use agentnotify_platform::{DataDir, background};

use super::delivery::choose_client;
use super::watchdog::Watchdog;
use super::{MIN_READ_TIMEOUT, is_disabled};

/// Copy the input to the output, for the person's own status line.
const PASS_FLAG: &str = "--pass";
const DELIVER_FLAG: &str = "--deliver";
/// Longer than a hook's, since nothing waits for it.
const DELIVERY_TIMEOUT: Duration = Duration::from_secs(10);

/// The words after `statusline`, if these are the tap's.
pub fn parse_flags(words: &[String]) -> Option<&[String]> {
    let [agent, event, flags @ ..] = words else { return None };
    (agent == "claude" && event.eq_ignore_ascii_case("statusline")).then_some(flags)
}

pub fn run(flags: &[String]) -> Result<(), Box<dyn Error>> {
    let has = |flag| flags.iter().any(|given| given == flag);
    let passed = has(PASS_FLAG).then(copy_stdin_to_stdout);
    if is_disabled() {
        return Ok(());
    }
    let watchdog = Watchdog::start(MIN_READ_TIMEOUT);
    let payload = match passed {
        Some(bytes) => payload::read(&mut &*bytes)?,
        None => payload::read(&mut watchdog.timed_stdin(MIN_READ_TIMEOUT))?,
    };
    if has(DELIVER_FLAG) {
        return deliver_reading(serde_json::from_value(payload)?, &watchdog);
    }
    let Some(reading) = status_line::parse_reading(&payload) else { return Ok(()) };
    reading.validate()?;
    let mut command = Command::new(std::env::current_exe()?);
    command.args(["hook", "claude", "statusline", DELIVER_FLAG]);
    command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
    background::detach(&mut command);
    let mut input = command.spawn()?.stdin.ok_or("the delivery has no input")?;
    Ok(input.write_all(&serde_json::to_vec(&reading)?)?)
}

/// Byte for byte, whatever it is. Returns as much as a payload may be.
fn copy_stdin_to_stdout() -> Vec<u8> {
    let (mut bytes, mut input, mut output) = (Vec::new(), io::stdin(), io::stdout());
    // The person's command need not read its input, and our failures are not its business.
    let _ = (&mut input).take(payload::MAX_BYTES as u64).read_to_end(&mut bytes);
    let _ = io::copy(&mut bytes.chain(input), &mut output).and_then(|_| output.flush());
    bytes
}

fn deliver_reading(
    mut reading: StatusLineReading,
    watchdog: &Watchdog,
) -> Result<(), Box<dyn Error>> {
    let mut config = SenderConfig::load();
    config.timeout = DELIVERY_TIMEOUT;
    if !config.enabled {
        return Ok(());
    }
    watchdog.reset(DELIVERY_TIMEOUT * 2);
    reading.sign_in = status_line::read_sign_in(reading.folder.as_deref());
    let client = choose_client(&DataDir::locate(None)?, &config)?;
    // Of another machine's broker, only a link carries readings.
    if client.is_remote() && !matches!(client.endpoint, agentnotify_client::Endpoint::Link(_)) {
        return Ok(());
    }
    match client.report_quota_reading(&reading) {
        // The next response brings another reading, and a line for each would bury the log.
        Ok(()) | Err(ClientError::Unreachable { .. }) => Ok(()),
        Err(error) => Err(error.into()),
    }
}
