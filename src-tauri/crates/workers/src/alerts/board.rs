//! Which notifications have a toast of their own, and which are folded into the summary.
//!
//! A folded one never moves up when a place comes free: a toast that appeared under the pointer
//! just after a click would catch the next click.

use std::collections::{HashSet, VecDeque};
use std::time::Duration;

use agentnotify_model::api::Card;
use agentnotify_model::{Notification, NotificationId, Timestamp};
use agentnotify_native::toast::{Command, Toast};

use super::wording;

/// The summary toast's key. The others' keys are their notifications' ids.
const SUMMARY: &str = "summary";
const TITLES_LISTED: usize = 3;
/// News that never lets up keeps the summary on the screen for good, and must not pile up in it.
const MAX_TIMED: usize = 10_000;

pub struct Board {
    capacity: usize,
    clickable: bool,
    visible: Vec<Visible>,
    fold: Fold,
    /// The summary as it was last shown.
    summary: Option<Toast>,
    commands: Vec<Command>,
    hidden: bool,
    /// The last time that it was told, by which it notices that the clock was set back.
    now: Timestamp,
}

struct Visible {
    entry: Folded,
    toast: Toast,
    needs_attention: bool,
    until: Option<Timestamp>,
}

pub enum Place {
    Own,
    Folded,
    Hidden,
}

/// What the summary knows of a notification.
pub struct Folded {
    pub id: NotificationId,
    pub title: Option<String>,
    pub duration: Option<Duration>,
}

impl Folded {
    pub fn of(notification: &Notification, duration: Option<Duration>) -> Self {
        Self { id: notification.id, title: Some(notification.title.clone()), duration }
    }
}

#[derive(Default)]
struct Fold {
    sticky: HashSet<NotificationId>,
    /// These leave together, at `until`.
    timed: HashSet<NotificationId>,
    has_uncounted: bool,
    until: Option<Timestamp>,
    latest: VecDeque<(NotificationId, String)>,
}

impl Board {
    pub fn new(capacity: usize, clickable: bool) -> Self {
        Self {
            capacity,
            clickable,
            visible: Vec::new(),
            fold: Fold::default(),
            summary: None,
            commands: Vec::new(),
            hidden: false,
            now: Timestamp::from_micros(0),
        }
    }

    pub fn set_capacity(&mut self, capacity: usize) {
        self.capacity = capacity;
    }

    /// Takes the toasts off the screen for a while. Only the sticky ones come back.
    pub fn set_hidden(&mut self, hidden: bool) {
        if std::mem::replace(&mut self.hidden, hidden) == hidden {
            return;
        }
        if !hidden {
            self.visible.retain(|visible| visible.until.is_none());
            self.fold.drop_timed();
        }
        self.commands.extend(self.visible.iter().map(
            |Visible { entry, toast, .. }| match hidden {
                true => Command::Withdraw(entry.id.to_string()),
                false => Command::Show(entry.id.to_string(), toast.clone()),
            },
        ));
    }

    /// Of a notification that has been posted.
    pub fn place_of(&self, id: NotificationId) -> Place {
        match self.visible.iter().any(|visible| visible.entry.id == id) {
            _ if self.hidden => Place::Hidden,
            true => Place::Own,
            false => Place::Folded,
        }
    }

    pub fn is_full(&self) -> bool {
        self.visible.len() >= self.capacity
    }

    /// Gives an active notification a toast if there is room, and folds it otherwise.
    pub fn post(&mut self, card: &Card, duration: Option<Duration>, now: Timestamp) {
        let notification = &*card.notification;
        self.expire(now);
        let entry = Folded::of(notification, duration);
        let needs_attention = notification.kind.needs_attention();
        let was_visible = self.take_visible(|visible| visible.entry.id == entry.id).is_some();
        if !was_visible && self.is_full() {
            // News makes way for a wait.
            match self.take_visible(|visible| needs_attention && !visible.needs_attention) {
                Some(news) => self.fold(news.entry, now),
                None => return self.add_to_fold(entry, now),
            }
        }
        self.fold.remove(entry.id);
        let toast = wording::notification(card, duration, self.clickable);
        self.commands.push(Command::Show(entry.id.to_string(), toast.clone()));
        self.visible.push(Visible {
            entry,
            toast,
            needs_attention,
            until: duration.map(|time| now + time),
        });
    }

    /// Counts a notification in the summary, in place of any toast of its own.
    pub fn fold(&mut self, entry: Folded, now: Timestamp) {
        self.remove(entry.id);
        self.add_to_fold(entry, now);
    }

    /// Also withdraws a toast that has expired, since the system may keep it in a list.
    pub fn remove(&mut self, id: NotificationId) {
        self.visible.retain(|visible| visible.entry.id != id);
        self.fold.remove(id);
        let key = id.to_string();
        self.commands.retain(|it| !matches!(it, Command::Show(unsent, _) if *unsent == key));
        self.commands.push(Command::Withdraw(key));
    }

    /// The person or the system took this toast off the screen.
    pub fn closed(&mut self, key: &str) {
        if key == SUMMARY {
            self.fold = Fold::default();
            self.summary = None;
        }
        self.visible.retain(|visible| visible.entry.id.to_string() != key);
    }

    pub fn clear(&mut self) {
        let shown = self.visible.drain(..).map(|visible| visible.entry.id.to_string());
        let summary = self.summary.take().map(|_| SUMMARY.to_owned());
        self.commands.extend(shown.chain(summary).map(Command::Withdraw));
        self.fold = Fold::default();
    }

    /// When [`Self::take_commands`] next has something to say, unless something happens before.
    pub fn next_expiry(&self) -> Option<Timestamp> {
        self.fold.until
    }

    /// What the screen must do to match the board.
    pub fn take_commands(&mut self, now: Timestamp) -> Vec<Command> {
        self.expire(now);
        let count = self.fold.sticky.len() + self.fold.timed.len();
        // Sticky, since the board withdraws it when the last of its notifications has had its time.
        let summary = (count > 0 && !self.hidden).then(|| {
            let titles = self.fold.latest.iter().map(|(_, title)| &**title);
            Toast {
                click: self.clickable.then_some("Open"),
                ..wording::summary(count, self.fold.has_uncounted, !self.visible.is_empty(), titles)
            }
        });
        if summary != self.summary {
            let key = SUMMARY.to_owned();
            self.commands.push(
                summary
                    .clone()
                    .map_or(Command::Withdraw(key.clone()), |toast| Command::Show(key, toast)),
            );
            self.summary = summary;
        }
        self.commands.retain(|command| !self.hidden || matches!(command, Command::Withdraw(_)));
        std::mem::take(&mut self.commands)
    }

    fn add_to_fold(&mut self, Folded { id, title, duration }: Folded, now: Timestamp) {
        let fold = &mut self.fold;
        fold.remove(id);
        match duration {
            Some(duration) => {
                if fold.timed.len() < MAX_TIMED {
                    fold.timed.insert(id);
                } else {
                    fold.has_uncounted = true;
                }
                fold.until = fold.until.max(Some(now + duration));
            }
            None => drop(fold.sticky.insert(id)),
        }
        if let Some(title) = title {
            fold.latest.push_front((id, title));
            fold.latest.truncate(TITLES_LISTED);
        }
    }

    fn expire(&mut self, now: Timestamp) {
        let set_back = std::mem::replace(&mut self.now, now).since(now);
        let ends = self.visible.iter_mut().map(|visible| &mut visible.until);
        ends.chain([&mut self.fold.until]).flatten().for_each(|until| *until = *until - set_back);
        self.visible.retain(|visible| visible.until.is_none_or(|until| now < until));
        if self.fold.until.is_some_and(|until| until <= now) {
            self.fold.drop_timed();
        }
    }

    fn take_visible(&mut self, is_it: impl Fn(&Visible) -> bool) -> Option<Visible> {
        Some(self.visible.remove(self.visible.iter().position(is_it)?))
    }
}

impl Fold {
    fn drop_timed(&mut self) {
        self.latest.retain(|(id, _)| self.sticky.contains(id));
        (self.timed, self.has_uncounted, self.until) = Default::default();
    }

    fn remove(&mut self, id: NotificationId) {
        self.sticky.remove(&id);
        self.timed.remove(&id);
        self.latest.retain(|(other, _)| *other != id);
    }
}

#[cfg(test)]
mod tests;
