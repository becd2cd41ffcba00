//! Quota, from the agents' files and from their CLIs, which ask their providers themselves.

mod child;
mod claude;
mod codex;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::path::Path;
use std::time::{Duration, SystemTime};

use agentnotify_model::Timestamp;
use agentnotify_model::quota::{AgentFolder, FolderSnapshot, PollOutcome, Provider, SignIn};
use agentnotify_model::text::{one_line, shorten};
use agentnotify_platform::private;
use child::AgentCli;

use crate::HomeDir;

const POLL_TIMEOUT: Duration = Duration::from_secs(20);

/// Looks at the agents' folders. It runs nothing.
#[derive(Default)]
pub struct FolderInspector {
    /// Claude Code's state files are large, and are read again only when they change.
    sign_in_cache: BTreeMap<AgentFolder, (SystemTime, Option<SignIn>)>,
}

impl FolderInspector {
    pub fn inspect_folders(
        &mut self,
        home: &HomeDir,
        known: &[AgentFolder],
    ) -> Vec<FolderSnapshot> {
        let survey = |folder: AgentFolder| {
            let (sign_in, readings) = match folder.provider {
                Provider::Claude => (self.claude_sign_in(home, &folder), Vec::new()),
                Provider::Codex => {
                    (codex::detect_sign_in(home, &folder), codex::readings_from_logs(home, &folder))
                }
                Provider::Gemini => return None,
            };
            let is_installed =
                home.folder_path(&folder).is_dir() || home.find_program(folder.provider).is_some();
            Some(FolderSnapshot { folder, is_installed, sign_in, readings })
        };
        home.agent_folders(known).into_iter().filter_map(survey).collect()
    }

    fn claude_sign_in(&mut self, home: &HomeDir, folder: &AgentFolder) -> Option<SignIn> {
        let path = folder.path.as_deref().map_or(home.path(), Path::new).join(".claude.json");
        let modified = path.metadata().ok().filter(|file| file.is_file())?.modified().ok()?;
        if self.sign_in_cache.get(folder).is_none_or(|(read_at, _)| *read_at != modified) {
            // A file that is half written is no sign-out: what was last known stands.
            let json = private::read(&path, SignIn::MAX_CLAUDE_STATE_BYTES).ok().flatten();
            if let Some(Ok(sign_in)) = json.as_deref().map(SignIn::from_claude_state) {
                self.sign_in_cache.insert(folder.clone(), (modified, sign_in));
            }
        }
        self.sign_in_cache.get(folder)?.1.clone()
    }
}

/// Runs the account's CLI in `workplace`, without a model turn.
pub async fn poll(home: &HomeDir, folder: &AgentFolder, workplace: &Path) -> PollOutcome {
    poll_with_timeout(POLL_TIMEOUT, home, folder, workplace).await
}

async fn poll_with_timeout(
    time: Duration,
    home: &HomeDir,
    folder: &AgentFolder,
    workplace: &Path,
) -> PollOutcome {
    let program = folder.provider;
    let arguments = if program == Provider::Codex { codex::ARGUMENTS } else { claude::ARGUMENTS };
    let mut child = match AgentCli::spawn(home, folder, arguments, workplace) {
        Ok(child) => child,
        Err(error) => return PollOutcome::Failed(format!("could not run {program}: {error}")),
    };
    let exchange = async {
        match program {
            Provider::Codex => codex::poll(&mut child).await,
            _ => claude::poll(&mut child).await,
        }
    };
    let answer = match tokio::time::timeout(time, exchange).await {
        Ok(Some(answer)) => answer,
        Ok(None) => {
            PollOutcome::Failed(format!("{program} ended without an answer; it may be too old"))
        }
        Err(_) => PollOutcome::Failed(format!("{program} did not answer in time")),
    };
    child.shut_down().await;
    answer
}

/// Neither CLI gives its provider's status a field, so the error's text must tell.
fn classify_error(message: &str, now: Timestamp) -> PollOutcome {
    let lower = message.to_ascii_lowercase();
    let has_status = |code| lower.split([' ', ':', ';', '(', ')']).any(|word| word == code);
    if has_status("429") {
        let header = lower.find("retry-after").map(|start| &message[start + "retry-after".len()..]);
        return PollOutcome::Throttled {
            retry_after: header.and_then(|it| parse_retry_after(it, now)),
        };
    }
    if has_status("401") || lower.contains("expired") {
        return PollOutcome::Expired;
    }
    // What follows a semicolon is the provider's own page.
    let reason = one_line(message.split(';').next().unwrap_or_default());
    PollOutcome::Failed(shorten(reason.trim_end_matches('.'), 160).into_owned())
}

fn parse_retry_after(text: &str, now: Timestamp) -> Option<Duration> {
    let value = text.trim_start_matches([':', '=', ' ']).split([';', '\n']).next()?.trim();
    let date = || jiff::fmt::rfc2822::DateTimeParser::new().parse_timestamp(value).ok();
    let seconds = value.parse().ok().map(Duration::from_secs);
    seconds.or_else(|| Some(Timestamp::from(date()?).since(now)))
}
