//! Reads from Copilot CLI's files which conversations a process has open, and which one it shows.
//!
//! Each conversation has a folder in `session-state`, with its log and a lock for each process that
//! has it open. No hook runs when the user changes between them, but the process notes each change
//! in a log of its own, in `logs`.

use std::path::{Path, PathBuf};

use crate::protocol::{ConversationQuery, ShownConversation};
use crate::status_format::read_tail;

/// How much of the end of a log is searched.
const MAX_BYTES: u64 = 4 << 20;
/// What follows the time in the line that names the conversation which the terminal now shows.
const SHOWN_PREFIX: &str = "[INFO] Registering foreground session: ";
/// What follows the time in the line that comes just before the terminal shows another.
const LEFT_PREFIX: &str = "[INFO] Unregistering foreground session: ";

/// Returns which conversation the terminal shows. If the process's log does not say, as with
/// `--log-dir`, only a conversation that has the process to itself is known to be shown.
pub fn shown_conversation(query: &ConversationQuery<'_>) -> ShownConversation {
    let mut folders = query.status_file.ancestors().skip(1);
    let (Some(own_folder), Some(state_folder)) = (folders.next(), folders.next()) else {
        return ShownConversation::Unknown;
    };
    if let Some(shown) = read_process_log(&state_folder.with_file_name("logs"), query) {
        return shown;
    }
    let open = open_folders(state_folder, query.pid);
    if open.iter().all(|folder| folder == own_folder) {
        ShownConversation::Same
    } else if open.iter().any(|folder| folder == own_folder) {
        ShownConversation::Unknown
    } else {
        ShownConversation::Other
    }
}

/// Returns the id of the process's open conversation whose log has lines of this subagent.
pub fn find_for_subagent(state_folder: &Path, pid: u32, subagent: &str) -> Option<String> {
    let field = format!(r#""agentId":"{subagent}""#);
    for folder in open_folders(state_folder, pid) {
        let (_, log) = read_tail(&folder.join("events.jsonl"), 0, MAX_BYTES).unwrap_or_default();
        if memchr::memmem::find(&log, field.as_bytes()).is_some() {
            return Some(folder.file_name()?.to_str()?.to_owned());
        }
    }
    None
}

/// Returns what the last change of conversation in the process's log shows, if it has one.
fn read_process_log(folder: &Path, query: &ConversationQuery<'_>) -> Option<ShownConversation> {
    // The name is `process-TIME-PID.log`, and an earlier process may have had the same pid.
    let suffix = format!("-{}.log", query.pid);
    let paths = list_folder(folder).filter(|path| path.to_string_lossy().ends_with(&suffix));
    let (_, bytes) = read_tail(&paths.max()?, 0, MAX_BYTES)?;
    for line in String::from_utf8_lossy(&bytes).lines().rev() {
        let Some((_time, entry)) = line.split_once(' ') else { continue };
        match entry.strip_prefix(SHOWN_PREFIX) {
            Some(shown) if shown == query.session => return Some(ShownConversation::Same),
            Some(_) => return Some(ShownConversation::Other),
            None if entry.starts_with(LEFT_PREFIX) => return Some(ShownConversation::Unsettled),
            None => {}
        }
    }
    None
}

/// Lists the folders of the conversations that a process has open.
fn open_folders(state_folder: &Path, pid: u32) -> Vec<PathBuf> {
    let lock = format!("inuse.{pid}.lock");
    list_folder(state_folder).filter(|folder| folder.join(&lock).exists()).collect()
}

fn list_folder(folder: &Path) -> impl Iterator<Item = PathBuf> {
    folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path())
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    fn write(root: &Path, path: &str, text: &str) {
        let path = root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    fn shown(root: &Path) -> ShownConversation {
        let status_file = &root.join("session-state/a/events.jsonl");
        shown_conversation(&ConversationQuery { session: "a", pid: 7, status_file })
    }

    #[test]
    fn the_last_change_in_the_processs_own_log_decides() {
        let root = tempfile::tempdir().unwrap();
        write(root.path(), "logs/process-1-7.log", &format!("T {SHOWN_PREFIX}earlier\n"));
        write(root.path(), "logs/process-3-77.log", &format!("T {SHOWN_PREFIX}neighbour\n"));
        let mut log = String::new();
        for (entry, expected) in [
            (format!("{SHOWN_PREFIX}a"), ShownConversation::Same),
            (format!("{LEFT_PREFIX}a"), ShownConversation::Unsettled),
            (format!("{SHOWN_PREFIX}b"), ShownConversation::Other),
            (format!("[DEBUG] A prompt: {SHOWN_PREFIX}a"), ShownConversation::Other),
            (format!("{SHOWN_PREFIX}a"), ShownConversation::Same),
        ] {
            log += &format!("T {entry}\n");
            write(root.path(), "logs/process-2-7.log", &log);
            assert_eq!(shown(root.path()), expected, "{entry}");
        }
    }

    #[test]
    fn without_that_log_only_the_one_open_conversation_is_known_to_be_shown() {
        let root = tempfile::tempdir().unwrap();
        write(root.path(), "session-state/a/inuse.7.lock", "");
        write(root.path(), "session-state/neighbour/inuse.8.lock", "");
        assert_eq!(shown(root.path()), ShownConversation::Same);
        write(root.path(), "session-state/b/inuse.7.lock", "");
        assert_eq!(shown(root.path()), ShownConversation::Unknown);
        fs::remove_file(root.path().join("session-state/a/inuse.7.lock")).unwrap();
        assert_eq!(shown(root.path()), ShownConversation::Other);
    }

    #[test]
    fn a_subagent_belongs_to_the_open_conversation_that_logs_it() {
        let root = tempfile::tempdir().unwrap();
        for (session, subagent) in [("a", "x"), ("b", "y")] {
            write(root.path(), &format!("{session}/inuse.7.lock"), "");
            let line = format!(r#"{{"type":"subagent.started","agentId":"{subagent}"}}"#);
            write(root.path(), &format!("{session}/events.jsonl"), &line);
        }
        assert_eq!(find_for_subagent(root.path(), 7, "y").as_deref(), Some("b"));
        assert_eq!(find_for_subagent(root.path(), 8, "y"), None);
    }
}
