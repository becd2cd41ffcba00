//! Checks whether an agent has just written to its transcript. Such an agent may look idle while it
//! is only between two steps.

use std::path::{Path, PathBuf};
use std::time::Duration;

use agentnotify_model::agent::RuntimeKind;
use agentnotify_model::wake::TypingRequest;
use agentnotify_platform::sender_config::home_dir;

/// Returns whether the transcript changed in the last 5 seconds for Claude Code, or 30 for Codex.
/// Returns `false` if no transcript is found.
pub fn is_recently_modified(TypingRequest { runtime, status_file, .. }: &TypingRequest) -> bool {
    let (files, seconds) = match runtime.kind {
        RuntimeKind::ClaudeCode => {
            (claude_transcripts(status_file.as_deref(), runtime.session.as_deref()), 5)
        }
        RuntimeKind::Codex => (status_file.iter().map(PathBuf::from).collect(), 30),
        _ => return false,
    };
    let age = |file: &PathBuf| file.metadata().ok()?.modified().ok()?.elapsed().ok();
    files.iter().filter_map(age).any(|age| age < Duration::from_secs(seconds))
}

/// Returns the paths that a Claude Code session's transcript may have, one in each project. The
/// status file is `sessions/PID.json`, in the folder that also has `projects`.
fn claude_transcripts(status_file: Option<&str>, session: Option<&str>) -> Vec<PathBuf> {
    // The id becomes part of a path, so it must not contain a separator or a dot.
    let Some(session) =
        session.filter(|id| id.chars().all(|c| c.is_ascii_alphanumeric() || c == '-'))
    else {
        return Vec::new();
    };
    let folder = status_file.and_then(|file| Some(Path::new(file).ancestors().nth(2)?.to_owned()));
    let projects = folder
        .or_else(|| Some(home_dir()?.join(".claude")))
        .and_then(|folder| folder.join("projects").read_dir().ok());
    projects
        .into_iter()
        .flatten()
        .flatten()
        .map(|project| project.path().join(format!("{session}.jsonl")))
        .collect()
}
