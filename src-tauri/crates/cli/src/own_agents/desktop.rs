//! Makes the two calls with which a linked machine keeps its own list and the desktop's in step.
//!
//! Both concern only what this machine has sent, and neither answers anything.

use std::time::Duration;

use agentnotify_client::{Client, SentLog};
use agentnotify_model::Notification;
use agentnotify_model::agent::Identity;
use agentnotify_platform::DataDir;
use agentnotify_platform::sender_config::SenderConfig;

/// How long the desktop may take. A link stays open for a while after the desktop has gone to
/// sleep, and a status line must not hang meanwhile.
const TIMEOUT: Duration = Duration::from_secs(2);

/// Returns the notifications that `send` and `ask` have delivered from here, and that are still
/// active. Returns `None` if some were delivered and the desktop cannot be asked about them.
pub fn read_delivered(dir: &DataDir) -> Option<Vec<Notification>> {
    let log = SentLog::new(dir);
    let entries = log.read();
    let mut cards: Vec<Notification> = Vec::new();
    if entries.is_empty() {
        return Some(cards);
    }
    let ids: Vec<_> = entries.iter().map(|entry| &*entry.id).collect();
    let found = connect(dir)?.look_up_own(&ids).ok()?;
    for (entry, card) in entries.into_iter().zip(found) {
        // Forget an entry whose notification is closed or already listed. Submissions with one key
        // share a notification, and the log has the newest first.
        let Some(card) = card.filter(|card| cards.iter().all(|other| other.id != card.id)) else {
            log.remove(&entry);
            continue;
        };
        // The desktop's names for this machine and its agents mean nothing here.
        let mut card = Notification { host: None, agent_id: None, agent_name: None, ..card };
        // This machine's list has no section for snoozed or muted cards, so they show as ordinary.
        (card.snoozed_until, card.is_muted) = (None, false);
        card.set_location(entry.location.map(Into::into));
        cards.push(card);
    }
    Some(cards)
}

/// Tells the desktop that the user has come to a session's terminal, so that it ends a hook that
/// withholds the agent's prompt or waits for a reply. Returns whether the desktop has heard.
pub fn report_arrival(dir: &DataDir, session: &Identity) -> bool {
    connect(dir).is_some_and(|client| client.report_arrival(session).is_ok())
}

fn connect(dir: &DataDir) -> Option<Client> {
    let client = Client::for_sender(dir, &SenderConfig::load(), None);
    if client.answers_lookups() { Some(client.with_timeout(TIMEOUT)) } else { None }
}
