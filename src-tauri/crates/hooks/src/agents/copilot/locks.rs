//! Reads from Copilot CLI's lock files which conversation it has moved on to.
//!
//! Each conversation has a folder, with its log and a lock for each process that has it open. After
//! `/clear`, the new conversation's lock appears well before the old one's last hook runs.

use std::path::Path;
use std::time::UNIX_EPOCH;

use agentnotify_model::Timestamp;

use crate::protocol::{ConversationQuery, ShownConversation};

/// Returns `Other` if the process has opened another conversation since this one last reported, or
/// has only others open.
pub fn shown_conversation(query: &ConversationQuery<'_>) -> ShownConversation {
    let Some(own_folder) = query.status_file.parent() else { return ShownConversation::Same };
    let Some(Ok(folders)) = own_folder.parent().map(Path::read_dir) else {
        return ShownConversation::Same;
    };
    let is_still_open = locked_at(own_folder, query.pid).is_some();
    for folder in folders.flatten().map(|entry| entry.path()) {
        if folder != own_folder
            && let Some(opened_at) = locked_at(&folder, query.pid)
            && (!is_still_open || query.last_reported_at.is_some_and(|time| time < opened_at))
        {
            return ShownConversation::Other;
        }
    }
    ShownConversation::Same
}

/// Returns when this process opened the conversation in a folder, if it has it open.
fn locked_at(folder: &Path, pid: u32) -> Option<Timestamp> {
    let modified = folder.join(format!("inuse.{pid}.lock")).metadata().ok()?.modified().ok()?;
    Some(Timestamp::from_micros(modified.duration_since(UNIX_EPOCH).ok()?.as_micros() as i64))
}

#[cfg(test)]
mod tests {
    use std::fs;

    use agentnotify_model::MINUTE;

    use super::*;

    #[test]
    fn a_newer_lock_of_the_same_process_shows_another_conversation() {
        let root = tempfile::tempdir().unwrap();
        let lock = |path: &str| {
            let path = root.path().join(path);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, "").unwrap();
        };
        let status_file = &root.path().join("old/events.jsonl");
        let is_other = |last_reported_at| {
            let query = ConversationQuery { session: "old", pid: 7, status_file, last_reported_at };
            shown_conversation(&query) == ShownConversation::Other
        };
        let now = agentnotify_platform::now();
        lock("old/inuse.7.lock");
        lock("neighbour/inuse.8.lock");
        assert!(!is_other(Some(now - MINUTE)));

        lock("new/inuse.7.lock");
        assert!(is_other(Some(now - MINUTE)));
        // The user has returned to the old conversation, and had a turn in it.
        assert!(!is_other(Some(now + MINUTE)));
        fs::remove_file(root.path().join("old/inuse.7.lock")).unwrap();
        assert!(is_other(None));
    }
}
