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
use agentnotify_model::quota::{Folder, PollOutcome, Provider, SignIn, Survey};
use agentnotify_model::text::{one_line, shorten};
use agentnotify_platform::private;
use child::Child;

use crate::Home;

const PATIENCE: Duration = Duration::from_secs(20);

/// Looks at the agents' folders. It runs nothing.
#[derive(Default)]
pub struct Surveyor {
    /// Claude Code's state files are large, and are read again only when they change.
    sign_ins: BTreeMap<Folder, (SystemTime, Option<SignIn>)>,
}

impl Surveyor {
    pub fn survey(&mut self, home: &Home, known: &[Folder]) -> Vec<Survey> {
        let survey = |folder: Folder| {
            let (sign_in, readings) = match folder.provider {
                Provider::Claude => (self.claude_sign_in(home, &folder), Vec::new()),
                Provider::Codex => (codex::sign_in(home, &folder), codex::logged(home, &folder)),
                Provider::Gemini => return None,
            };
            let is_installed =
                home.path_of(&folder).is_dir() || home.program(folder.provider).is_some();
            Some(Survey { folder, is_installed, sign_in, readings })
        };
        home.folders(known).into_iter().filter_map(survey).collect()
    }

    fn claude_sign_in(&mut self, home: &Home, folder: &Folder) -> Option<SignIn> {
        let path = folder.path.as_deref().map_or(home.path(), Path::new).join(".claude.json");
        let modified = path.metadata().ok().filter(|file| file.is_file())?.modified().ok()?;
        if self.sign_ins.get(folder).is_none_or(|(read_at, _)| *read_at != modified) {
            // A file that is half written is no sign-out: what was last known stands.
            let json = private::read(&path, SignIn::MAX_CLAUDE_STATE_BYTES).ok().flatten();
            if let Some(Ok(sign_in)) = json.as_deref().map(SignIn::in_claude_state) {
                self.sign_ins.insert(folder.clone(), (modified, sign_in));
            }
        }
        self.sign_ins.get(folder)?.1.clone()
    }
}

/// Runs the account's CLI in `workplace`, without a model turn.
pub async fn ask(home: &Home, folder: &Folder, workplace: &Path) -> PollOutcome {
    ask_within(PATIENCE, home, folder, workplace).await
}

async fn ask_within(time: Duration, home: &Home, folder: &Folder, workplace: &Path) -> PollOutcome {
    let program = folder.provider;
    let arguments = if program == Provider::Codex { codex::ARGUMENTS } else { claude::ARGUMENTS };
    let mut child = match Child::start(home, folder, arguments, workplace) {
        Ok(child) => child,
        Err(error) => return PollOutcome::Failed(format!("could not run {program}: {error}")),
    };
    let exchange = async {
        match program {
            Provider::Codex => codex::ask(&mut child).await,
            _ => claude::ask(&mut child).await,
        }
    };
    let answer = match tokio::time::timeout(time, exchange).await {
        Ok(Some(answer)) => answer,
        Ok(None) => {
            PollOutcome::Failed(format!("{program} ended without an answer; it may be too old"))
        }
        Err(_) => PollOutcome::Failed(format!("{program} did not answer in time")),
    };
    child.end().await;
    answer
}

/// Neither CLI gives its provider's status a field, so the error's text must tell.
fn refusal(message: &str, now: Timestamp) -> PollOutcome {
    let lower = message.to_ascii_lowercase();
    let has_status = |code| lower.split([' ', ':', ';', '(', ')']).any(|word| word == code);
    if has_status("429") {
        let header = lower.find("retry-after").map(|start| &message[start + "retry-after".len()..]);
        return PollOutcome::Throttled { retry_after: header.and_then(|it| retry_after(it, now)) };
    }
    if has_status("401") || lower.contains("expired") {
        return PollOutcome::Expired;
    }
    // What follows a semicolon is the provider's own page.
    let reason = one_line(message.split(';').next().unwrap_or_default());
    PollOutcome::Failed(shorten(reason.trim_end_matches('.'), 160).into_owned())
}

fn retry_after(text: &str, now: Timestamp) -> Option<Duration> {
    let value = text.trim_start_matches([':', '=', ' ']).split([';', '\n']).next()?.trim();
    let date = || jiff::fmt::rfc2822::DateTimeParser::new().parse_timestamp(value).ok();
    let seconds = value.parse().ok().map(Duration::from_secs);
    seconds.or_else(|| Some(Timestamp::from(date()?).since(now)))
}
