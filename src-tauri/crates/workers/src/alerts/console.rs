//! Prints notifications to standard output, for a broker that cannot show toasts.

use std::io::{IsTerminal, Write};
use std::sync::mpsc::{SyncSender, sync_channel};

use agentnotify_model::api::Card;
use agentnotify_model::masking::mask_in_place;
use agentnotify_model::text::{mark_invisible, one_line};
use agentnotify_model::{Notification, Scope};
use jiff::tz::TimeZone;

/// The most notifications buffered while nobody reads the output. Later ones are dropped.
const MAX_BACKLOG: usize = 1000;

/// Prints on a thread of its own, so that a full pipe never stops the broker.
pub struct Console(SyncSender<String>);

impl Console {
    /// Starts the printing thread, which ends when the `Console` is dropped.
    pub fn start() -> Self {
        let (sender, texts) = sync_channel::<String>(MAX_BACKLOG);
        std::thread::spawn(move || {
            for text in texts {
                if std::io::stdout().write_all(text.as_bytes()).is_err() {
                    break;
                }
            }
        });
        Self(sender)
    }

    /// Queues a notification for printing, with the command that answers its question if it has
    /// one.
    pub fn print(&self, Card { notification, question, .. }: &Card) {
        let Notification { kind, title, message, updated_at, .. } = &**notification;
        let mut message =
            question.as_ref().map_or(message, |question| &question.content.prompt).clone();
        // The notification's title and message were masked before they were stored, but a pending
        // question's prompt keeps its secrets, so that the user sees what they approve. Output that
        // is not a terminal goes to a file or a journal, which outlives the question, so the prompt
        // is masked here.
        if !std::io::stdout().is_terminal() {
            mask_in_place(&mut message);
        }
        let time = updated_at.format_local(agentnotify_platform::now(), &TimeZone::system());
        let mut text =
            format!("{time} [{kind}] {}  ({})\n", one_line(title), notification.origin_label());
        if message != *title {
            // `mark_invisible` does not undo the masking. It makes control and invisible characters
            // visible, so that the text cannot send commands to the terminal.
            text.extend(mark_invisible(&message).lines().map(|line| format!("      {line}\n")));
        }
        let cautions =
            question.as_ref().map_or(&notification.cautions, |question| &question.content.cautions);
        for caution in cautions {
            text.push_str(&format!("      {}\n", caution.to_line()));
        }
        if let Some(question) = question {
            // A suggested rule's id does not say what it allows, so only `inbox show` lists it.
            let choices = question.content.choices.iter().filter(|choice| !choice.suggested);
            let choices: Vec<_> = choices.map(|choice| &*choice.id).collect();
            let answer =
                if choices.is_empty() { "--text TEXT".to_owned() } else { choices.join("|") };
            // `agentnotify answer` takes the id of a question or of its notification. For a hook,
            // print the notification's id: it stays valid, whereas the hook's question gets a new
            // id after the broker was unreachable.
            let id = if notification.scope == Scope::Hook {
                notification.id.to_string()
            } else {
                question.id.to_string()
            };
            // `:.8` prints the first 8 characters, because the command accepts a prefix of an id.
            text.push_str(&format!("      agentnotify answer {id:.8} {answer}\n"));
        }
        // If the backlog is full, the text is dropped so that the broker does not wait.
        let _ = self.0.try_send(text);
    }
}
