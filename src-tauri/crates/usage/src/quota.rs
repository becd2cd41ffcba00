//! Reads and tracks the quota of coding agents' accounts.
//!
//! [`FolderInspector`] reads an agent's files, and [`poll`] runs its CLI, which asks the provider
//! itself. [`AccountSet`] merges what they find, and decides when to poll and to alert.
//!
//! *Quota* is how much of its usage limits an account has left, and the *provider* is the model
//! vendor that sets them. A *reading* is one report of those figures.

mod account;
mod account_set;
mod alert;
mod api_key;
mod child;
mod claude;
mod codex;
mod observations;
mod schedule;
#[cfg(test)]
mod tests;
mod view;
mod window_tracker;

use std::collections::BTreeMap;
use std::path::Path;
use std::time::{Duration, SystemTime};

pub use account_set::AccountSet;
use agentnotify_model::Timestamp;
use agentnotify_model::quota::{AgentFolder, Provider, SignIn};
use agentnotify_model::text::{one_line, shorten};
use agentnotify_platform::private;
pub use alert::{QuotaAlert, QuotaAlertKind};
use child::AgentCli;
pub use observations::{FolderSnapshot, PollOutcome, PolledQuota, QuotaReading};
pub use schedule::PollPolicy;

use crate::HomeDir;

const POLL_TIMEOUT: Duration = Duration::from_secs(20);
/// The length at which the reason for a failed poll is cut.
const MAX_REASON_CHARS: usize = 160;

/// Reads sign-ins and quota readings from the agents' folders, without running any program.
#[derive(Default)]
pub struct FolderInspector {
    /// Each Claude folder's state, with the modification time of the state file that it came
    /// from. The files are large, so they are read again only when they change.
    state_cache: BTreeMap<AgentFolder, (SystemTime, ClaudeState)>,
}

/// What Claude Code's `.claude.json` says about the account.
#[derive(Default, Clone)]
struct ClaudeState {
    sign_in: Option<SignIn>,
    has_api_key: bool,
}

impl FolderInspector {
    /// Returns a snapshot of each agent's folder that is found in `home` or listed in `known`.
    pub fn inspect_folders(
        &mut self,
        home: &HomeDir,
        known: &[AgentFolder],
    ) -> Vec<FolderSnapshot> {
        let inspect = |folder: AgentFolder| {
            let (sign_in, has_api_key, readings) = match folder.provider {
                Provider::Claude => {
                    let state = self.claude_state(home, &folder).unwrap_or_default();
                    let has_api_key =
                        state.has_api_key || api_key::is_in_settings(&home.folder_path(&folder));
                    (state.sign_in, has_api_key, Vec::new())
                }
                Provider::Codex => (
                    codex::detect_sign_in(home, &folder),
                    false,
                    codex::readings_from_logs(home, &folder),
                ),
                Provider::Gemini => return None,
            };
            let is_installed =
                home.folder_path(&folder).is_dir() || home.find_program(folder.provider).is_some();
            Some(FolderSnapshot { folder, is_installed, sign_in, has_api_key, readings })
        };
        home.agent_folders(known).into_iter().filter_map(inspect).collect()
    }

    fn claude_state(&mut self, home: &HomeDir, folder: &AgentFolder) -> Option<ClaudeState> {
        let path = folder.path.as_deref().map_or(home.path(), Path::new).join(".claude.json");
        let metadata = path.metadata().ok()?;
        if !metadata.is_file() {
            return None;
        }
        let modified = metadata.modified().ok()?;
        if self.state_cache.get(folder).is_none_or(|(cached_time, _)| *cached_time != modified) {
            // A file that is half written is not a sign-out, so the cached sign-in stays.
            if let Ok(Some(json)) = private::read(&path, SignIn::MAX_CLAUDE_STATE_BYTES)
                && let Ok(sign_in) = SignIn::from_claude_state(&json)
            {
                let state = ClaudeState { sign_in, has_api_key: api_key::is_in_state(&json) };
                self.state_cache.insert(folder.clone(), (modified, state));
            }
        }
        let (_, state) = self.state_cache.get(folder)?;
        Some(state.clone())
    }
}

/// Asks the CLI of the account in `folder` for its quota, without starting a model turn.
pub async fn poll(home: &HomeDir, folder: &AgentFolder, working_dir: &Path) -> PollOutcome {
    poll_with_timeout(POLL_TIMEOUT, home, folder, working_dir).await
}

async fn poll_with_timeout(
    timeout: Duration,
    home: &HomeDir,
    folder: &AgentFolder,
    working_dir: &Path,
) -> PollOutcome {
    let program = folder.provider;
    let arguments = if program == Provider::Codex { codex::ARGUMENTS } else { claude::ARGUMENTS };
    let mut child = match AgentCli::spawn(home, folder, arguments, working_dir) {
        Ok(child) => child,
        Err(error) => return PollOutcome::Failed(format!("could not run {program}: {error}")),
    };
    let exchange = async {
        match program {
            Provider::Codex => codex::poll(&mut child).await,
            _ => claude::poll(&mut child).await,
        }
    };
    let outcome = match tokio::time::timeout(timeout, exchange).await {
        Ok(Some(outcome)) => outcome,
        Ok(None) => {
            PollOutcome::Failed(format!("{program} ended without an answer; it may be too old"))
        }
        Err(_) => PollOutcome::Failed(format!("{program} did not answer in time")),
    };
    child.shut_down().await;
    outcome
}

/// Turns a CLI's error message into an outcome. Neither CLI has a field for its provider's HTTP
/// status, so the status is looked for in the text.
fn classify_error(message: &str, now: Timestamp) -> PollOutcome {
    let lower = message.to_ascii_lowercase();
    let has_status = |code| lower.split([' ', ':', ';', '(', ')']).any(|word| word == code);
    if has_status("429") {
        const HEADER: &str = "retry-after";
        let retry_after = match lower.find(HEADER) {
            Some(start) => parse_retry_after(&message[start + HEADER.len()..], now),
            None => None,
        };
        return PollOutcome::Throttled { retry_after };
    }
    if has_status("401") || lower.contains("expired") {
        return PollOutcome::Expired;
    }
    // What follows a semicolon is the body of the provider's error page, which is left out.
    let reason = one_line(message.split(';').next().unwrap_or_default());
    PollOutcome::Failed(shorten(reason.trim_end_matches('.'), MAX_REASON_CHARS).into_owned())
}

/// Parses the text after `Retry-After`, which is a number of seconds or an HTTP date.
fn parse_retry_after(text: &str, now: Timestamp) -> Option<Duration> {
    let value = text.trim_start_matches([':', '=', ' ']).split([';', '\n']).next()?.trim();
    if let Ok(seconds) = value.parse() {
        return Some(Duration::from_secs(seconds));
    }
    let date = jiff::fmt::rfc2822::DateTimeParser::new().parse_timestamp(value).ok()?;
    Some(Timestamp::from(date).since(now))
}
