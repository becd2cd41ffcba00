//! Which notifications have a toast of their own, and which are folded into the summary.
//!
//! A folded one never moves up when a place comes free: a toast that appeared under the pointer
//! just after a click would catch the next click.

use std::collections::{HashSet, VecDeque};
use std::time::Duration;

use agentnotify_model::api::Card;
use agentnotify_model::{Notification, NotificationId, Timestamp};
use agentnotify_native::toast::{Command, Toast};

use super::toast_content;

/// The summary toast's key. The others' keys are their notifications' ids.
const SUMMARY_KEY: &str = "summary";
const MAX_SUMMARY_TITLES: usize = 3;
/// News that never lets up keeps the summary on the screen for good, and must not pile up in it.
const MAX_TIMED: usize = 10_000;

pub struct ToastStack {
    capacity: usize,
    has_popover: bool,
    visible: Vec<VisibleToast>,
    summarized: SummaryContents,
    /// The summary as it was last shown.
    summary_toast: Option<Toast>,
    commands: Vec<Command>,
    is_hidden: bool,
    /// The last time that it was told, by which it notices that the clock was set back.
    last_now: Timestamp,
}

struct VisibleToast {
    entry: SummaryEntry,
    toast: Toast,
    needs_attention: bool,
    expires_at: Option<Timestamp>,
}

pub enum ToastPlacement {
    OwnToast,
    InSummary,
    Hidden,
}

/// What the summary knows of a notification.
pub struct SummaryEntry {
    pub id: NotificationId,
    pub title: Option<String>,
    pub duration: Option<Duration>,
}

impl SummaryEntry {
    pub fn new(notification: &Notification, duration: Option<Duration>) -> Self {
        Self { id: notification.id, title: Some(notification.title.clone()), duration }
    }
}

#[derive(Default)]
struct SummaryContents {
    sticky: HashSet<NotificationId>,
    /// These leave together, at `until`.
    timed: HashSet<NotificationId>,
    has_uncounted: bool,
    expires_at: Option<Timestamp>,
    latest_titles: VecDeque<(NotificationId, String)>,
}

impl ToastStack {
    pub fn new(capacity: usize, clickable: bool) -> Self {
        Self {
            capacity,
            has_popover: clickable,
            visible: Vec::new(),
            summarized: SummaryContents::default(),
            summary_toast: None,
            commands: Vec::new(),
            is_hidden: false,
            last_now: Timestamp::from_micros(0),
        }
    }

    pub fn set_capacity(&mut self, capacity: usize) {
        self.capacity = capacity;
    }

    /// Takes the toasts off the screen for a while. Only the sticky ones come back.
    pub fn set_hidden(&mut self, hidden: bool) {
        if std::mem::replace(&mut self.is_hidden, hidden) == hidden {
            return;
        }
        if !hidden {
            self.visible.retain(|visible| visible.expires_at.is_none());
            self.summarized.drop_timed();
        }
        self.commands.extend(self.visible.iter().map(|VisibleToast { entry, toast, .. }| {
            match hidden {
                true => Command::Withdraw(entry.id.to_string()),
                false => Command::Show(entry.id.to_string(), toast.clone()),
            }
        }));
    }

    /// Of a notification that has been posted.
    pub fn placement(&self, id: NotificationId) -> ToastPlacement {
        match self.visible.iter().any(|visible| visible.entry.id == id) {
            _ if self.is_hidden => ToastPlacement::Hidden,
            true => ToastPlacement::OwnToast,
            false => ToastPlacement::InSummary,
        }
    }

    pub fn is_full(&self) -> bool {
        self.visible.len() >= self.capacity
    }

    /// Gives an active notification a toast if there is room, and folds it otherwise.
    pub fn post(&mut self, card: &Card, duration: Option<Duration>, now: Timestamp) {
        let notification = &*card.notification;
        self.expire(now);
        let entry = SummaryEntry::new(notification, duration);
        let needs_attention = notification.kind.needs_attention();
        let was_visible = self.take_visible(|visible| visible.entry.id == entry.id).is_some();
        if !was_visible && self.is_full() {
            // News makes way for a wait.
            match self.take_visible(|visible| needs_attention && !visible.needs_attention) {
                Some(news) => self.move_to_summary(news.entry, now),
                None => return self.add_to_summary(entry, now),
            }
        }
        self.summarized.remove(entry.id);
        let toast = toast_content::for_notification(card, duration, self.has_popover);
        self.commands.push(Command::Show(entry.id.to_string(), toast.clone()));
        self.visible.push(VisibleToast {
            entry,
            toast,
            needs_attention,
            expires_at: duration.map(|time| now + time),
        });
    }

    /// Counts a notification in the summary, in place of any toast of its own.
    pub fn move_to_summary(&mut self, entry: SummaryEntry, now: Timestamp) {
        self.remove(entry.id);
        self.add_to_summary(entry, now);
    }

    /// Also withdraws a toast that has expired, since the system may keep it in a list.
    pub fn remove(&mut self, id: NotificationId) {
        self.visible.retain(|visible| visible.entry.id != id);
        self.summarized.remove(id);
        let key = id.to_string();
        self.commands.retain(|it| !matches!(it, Command::Show(unsent, _) if *unsent == key));
        self.commands.push(Command::Withdraw(key));
    }

    /// The person or the system took this toast off the screen.
    pub fn handle_closed(&mut self, key: &str) {
        if key == SUMMARY_KEY {
            self.summarized = SummaryContents::default();
            self.summary_toast = None;
        }
        self.visible.retain(|visible| visible.entry.id.to_string() != key);
    }

    pub fn clear(&mut self) {
        let shown = self.visible.drain(..).map(|visible| visible.entry.id.to_string());
        let summary = self.summary_toast.take().map(|_| SUMMARY_KEY.to_owned());
        self.commands.extend(shown.chain(summary).map(Command::Withdraw));
        self.summarized = SummaryContents::default();
    }

    /// When [`Self::take_commands`] next has something to say, unless something happens before.
    pub fn next_expiry(&self) -> Option<Timestamp> {
        self.summarized.expires_at
    }

    /// What the screen must do to match the board.
    pub fn take_commands(&mut self, now: Timestamp) -> Vec<Command> {
        self.expire(now);
        let count = self.summarized.sticky.len() + self.summarized.timed.len();
        // Sticky, since the board withdraws it when the last of its notifications has had its time.
        let summary = (count > 0 && !self.is_hidden).then(|| {
            let titles = self.summarized.latest_titles.iter().map(|(_, title)| &**title);
            Toast {
                click_label: self.has_popover.then_some("Open"),
                ..toast_content::for_summary(
                    count,
                    self.summarized.has_uncounted,
                    !self.visible.is_empty(),
                    titles,
                )
            }
        });
        if summary != self.summary_toast {
            let key = SUMMARY_KEY.to_owned();
            self.commands.push(
                summary
                    .clone()
                    .map_or(Command::Withdraw(key.clone()), |toast| Command::Show(key, toast)),
            );
            self.summary_toast = summary;
        }
        self.commands.retain(|command| !self.is_hidden || matches!(command, Command::Withdraw(_)));
        std::mem::take(&mut self.commands)
    }

    fn add_to_summary(
        &mut self,
        SummaryEntry { id, title, duration }: SummaryEntry,
        now: Timestamp,
    ) {
        let fold = &mut self.summarized;
        fold.remove(id);
        match duration {
            Some(duration) => {
                if fold.timed.len() < MAX_TIMED {
                    fold.timed.insert(id);
                } else {
                    fold.has_uncounted = true;
                }
                fold.expires_at = fold.expires_at.max(Some(now + duration));
            }
            None => drop(fold.sticky.insert(id)),
        }
        if let Some(title) = title {
            fold.latest_titles.push_front((id, title));
            fold.latest_titles.truncate(MAX_SUMMARY_TITLES);
        }
    }

    fn expire(&mut self, now: Timestamp) {
        let set_back = std::mem::replace(&mut self.last_now, now).since(now);
        let ends = self.visible.iter_mut().map(|visible| &mut visible.expires_at);
        ends.chain([&mut self.summarized.expires_at])
            .flatten()
            .for_each(|until| *until = *until - set_back);
        self.visible.retain(|visible| visible.expires_at.is_none_or(|until| now < until));
        if self.summarized.expires_at.is_some_and(|until| until <= now) {
            self.summarized.drop_timed();
        }
    }

    fn take_visible(&mut self, is_it: impl Fn(&VisibleToast) -> bool) -> Option<VisibleToast> {
        Some(self.visible.remove(self.visible.iter().position(is_it)?))
    }
}

impl SummaryContents {
    fn drop_timed(&mut self) {
        self.latest_titles.retain(|(id, _)| self.sticky.contains(id));
        (self.timed, self.has_uncounted, self.expires_at) = Default::default();
    }

    fn remove(&mut self, id: NotificationId) {
        self.sticky.remove(&id);
        self.timed.remove(&id);
        self.latest_titles.retain(|(other, _)| *other != id);
    }
}

#[cfg(test)]
mod tests;
