//! Decides which notifications have a toast of their own, and which are only counted in the one
//! summary toast. A toast is timed, or sticky if it stays until it is dealt with.
//!
//! A summarized notification never gets its own toast when a place comes free: a toast that
//! appeared under the pointer just after a click would catch the next click.

use std::collections::{HashSet, VecDeque};
use std::time::Duration;

use agentnotify_model::api::Card;
use agentnotify_model::{Notification, NotificationId, Timestamp};
use agentnotify_native::toast::{Command, Toast};

use super::toast_content;

/// The summary toast's key. The others' keys are their notifications' ids.
const SUMMARY_KEY: &str = "summary";
const MAX_SUMMARY_TITLES: usize = 3;
/// The limit on how many timed (not sticky) notifications the summary counts. Each new one extends
/// the summary's time on the screen, so a steady flow of them would otherwise grow it without
/// bound.
const MAX_TIMED: usize = 10_000;

/// The intended state of the toasts on the screen. It does no I/O: the caller collects the
/// resulting commands with [`Self::take_commands`].
pub struct ToastStack {
    /// The most toasts on the screen, not counting the summary.
    capacity: usize,
    /// The most toasts that the system keeps, counting the summary, if it has a limit.
    system_limit: Option<usize>,
    has_popover: bool,
    visible: Vec<VisibleToast>,
    summarized: SummaryContents,
    /// The summary as it was last shown.
    summary_toast: Option<Toast>,
    /// The commands that have not been collected yet.
    commands: Vec<Command>,
    is_hidden: bool,
    /// The time passed to the latest call, kept to detect that the clock was set back.
    last_now: Timestamp,
}

struct VisibleToast {
    entry: SummaryEntry,
    toast: Toast,
    needs_attention: bool,
    expires_at: Option<Timestamp>,
}

/// Where a posted notification appears.
pub enum ToastPlacement {
    /// It has a toast of its own.
    OwnToast,
    /// It is counted in the summary toast.
    InSummary,
    /// All toasts are hidden, because the popover is open.
    Hidden,
    /// Sticky toasts take all the room that the system has.
    CrowdedOut,
}

/// What the summary knows of a notification.
pub struct SummaryEntry {
    /// The notification that is counted.
    pub id: NotificationId,
    /// The title to list, or `None` to count the notification without listing it.
    pub title: Option<String>,
    /// How long the notification counts, or `None` if it is sticky.
    pub duration: Option<Duration>,
}

impl SummaryEntry {
    /// Creates an entry that lists the notification's title.
    pub fn new(notification: &Notification, duration: Option<Duration>) -> Self {
        Self { id: notification.id, title: Some(toast_content::title(notification)), duration }
    }
}

/// The notifications that the summary toast stands for.
#[derive(Default)]
struct SummaryContents {
    sticky: HashSet<NotificationId>,
    /// The timed notifications, which all leave together at `expires_at`.
    timed: HashSet<NotificationId>,
    /// Whether timed notifications beyond [`MAX_TIMED`] have arrived.
    has_uncounted: bool,
    expires_at: Option<Timestamp>,
    latest_titles: VecDeque<(NotificationId, String)>,
}

impl ToastStack {
    /// Creates an empty stack. With `has_popover`, toasts offer to open the popover.
    pub fn new(capacity: usize, has_popover: bool) -> Self {
        Self {
            capacity,
            system_limit: None,
            has_popover,
            visible: Vec::new(),
            summarized: SummaryContents::default(),
            summary_toast: None,
            commands: Vec::new(),
            is_hidden: false,
            last_now: Timestamp::from_micros(0),
        }
    }

    /// Sets how many toasts may show at once. Toasts already on the screen stay.
    pub fn set_capacity(&mut self, capacity: usize) {
        self.capacity = capacity;
    }

    /// Notes that the system keeps only this many toasts.
    pub fn set_system_limit(&mut self, count: usize) {
        self.system_limit = Some(count);
    }

    /// Hides or shows all toasts. Only the sticky ones come back after being hidden.
    pub fn set_hidden(&mut self, is_hidden: bool) {
        if self.is_hidden == is_hidden {
            return;
        }
        self.is_hidden = is_hidden;
        if !is_hidden {
            self.visible.retain(|visible| visible.expires_at.is_none());
            self.summarized.drop_timed();
        }
        for visible in &self.visible {
            let key = visible.entry.id.to_string();
            self.commands.push(if is_hidden {
                Command::Withdraw(key)
            } else {
                Command::Show(key, visible.toast.clone())
            });
        }
    }

    /// Returns where a notification that has been posted appears.
    pub fn placement(&self, id: NotificationId) -> ToastPlacement {
        let has_own_toast = self.visible.iter().any(|visible| visible.entry.id == id);
        let others = self.visible.iter().filter(|visible| visible.entry.id != id);
        let mut sticky_others = others.filter(|visible| visible.toast.is_sticky()).count();
        if has_own_toast && !self.summarized.sticky.is_empty() {
            sticky_others += 1;
        }
        if self.is_hidden {
            ToastPlacement::Hidden
        } else if self.system_limit.is_some_and(|limit| sticky_others >= limit) {
            ToastPlacement::CrowdedOut
        } else if has_own_toast {
            ToastPlacement::OwnToast
        } else {
            ToastPlacement::InSummary
        }
    }

    /// Returns whether every place for a toast is taken.
    pub fn is_full(&self) -> bool {
        self.visible.len() >= self.capacity
    }

    /// Gives an active notification a toast if there is room, and otherwise adds it to the summary.
    /// With `takes_reply`, the toast has a text field.
    pub fn post(
        &mut self,
        card: &Card,
        duration: Option<Duration>,
        takes_reply: bool,
        now: Timestamp,
    ) {
        let notification = &*card.notification;
        self.expire(now);
        let entry = SummaryEntry::new(notification, duration);
        let needs_attention = notification.kind.needs_attention();
        let was_visible = self.take_visible(|visible| visible.entry.id == entry.id).is_some();
        if !was_visible && self.is_full() {
            // A notification that needs attention displaces one that does not.
            match self.take_visible(|visible| needs_attention && !visible.needs_attention) {
                Some(displaced) => self.move_to_summary(displaced.entry, now),
                None => return self.add_to_summary(entry, now),
            }
        }
        self.summarized.remove(entry.id);
        let mut toast = toast_content::for_notification(card, duration, self.has_popover);
        if takes_reply {
            toast.reply_placeholder = Some("Type a reply".to_owned());
        }
        // A system that has no text fields closes the toast sooner, which frees its place.
        let has_text_fields = true;
        let duration = toast.duration_on(has_text_fields);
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

    /// Removes a notification from the screen and the summary. It withdraws even a toast that has
    /// expired, since the system may keep it in a list.
    pub fn remove(&mut self, id: NotificationId) {
        self.visible.retain(|visible| visible.entry.id != id);
        self.summarized.remove(id);
        let key = id.to_string();
        self.commands
            .retain(|command| !matches!(command, Command::Show(unsent, _) if *unsent == key));
        self.commands.push(Command::Withdraw(key));
    }

    /// Forgets a toast that the user or the system took off the screen.
    pub fn handle_closed(&mut self, key: &str) {
        if key == SUMMARY_KEY {
            self.summarized = SummaryContents::default();
            self.summary_toast = None;
        }
        self.visible.retain(|visible| visible.entry.id.to_string() != key);
    }

    /// Withdraws every toast, including the summary.
    pub fn clear(&mut self) {
        for visible in self.visible.drain(..) {
            self.commands.push(Command::Withdraw(visible.entry.id.to_string()));
        }
        if self.summary_toast.is_some() {
            self.summary_toast = None;
            self.commands.push(Command::Withdraw(SUMMARY_KEY.to_owned()));
        }
        self.summarized = SummaryContents::default();
    }

    /// Returns when the summary's timed notifications expire, at which time [`Self::take_commands`]
    /// must be called.
    pub fn next_expiry(&self) -> Option<Timestamp> {
        self.summarized.expires_at
    }

    /// Returns the commands that bring the screen into line with the stack, and forgets them.
    pub fn take_commands(&mut self, now: Timestamp) -> Vec<Command> {
        self.expire(now);
        let summary = self.build_summary_toast();
        if summary != self.summary_toast {
            let key = SUMMARY_KEY.to_owned();
            self.commands.push(match &summary {
                Some(toast) => Command::Show(key, toast.clone()),
                None => Command::Withdraw(key),
            });
            self.summary_toast = summary;
        }
        // While toasts are hidden, only withdrawals are sent. `set_hidden` shows the rest later.
        self.commands.retain(|command| !self.is_hidden || matches!(command, Command::Withdraw(_)));
        std::mem::take(&mut self.commands)
    }

    /// Returns the summary toast that should be on the screen, if any. It has no timeout, even if
    /// all of its notifications are timed: [`Self::take_commands`] withdraws it once none is left.
    fn build_summary_toast(&self) -> Option<Toast> {
        let count = self.summarized.sticky.len() + self.summarized.timed.len();
        if count == 0 || self.is_hidden {
            return None;
        }
        let has_uncounted = self.summarized.has_uncounted;
        let is_beside_others = !self.visible.is_empty();
        let titles = self.summarized.latest_titles.iter().map(|(_, title)| &**title);
        let mut toast = toast_content::for_summary(count, has_uncounted, is_beside_others, titles);
        toast.is_timed_by_caller = self.summarized.sticky.is_empty();
        if self.has_popover {
            toast.click_label = Some("Open");
        }
        Some(toast)
    }

    fn add_to_summary(
        &mut self,
        SummaryEntry { id, title, duration }: SummaryEntry,
        now: Timestamp,
    ) {
        let summary = &mut self.summarized;
        summary.remove(id);
        match duration {
            Some(duration) => {
                if summary.timed.len() < MAX_TIMED {
                    summary.timed.insert(id);
                } else {
                    summary.has_uncounted = true;
                }
                summary.expires_at = summary.expires_at.max(Some(now + duration));
            }
            None => {
                summary.sticky.insert(id);
            }
        }
        if let Some(title) = title {
            summary.latest_titles.push_front((id, title));
            summary.latest_titles.truncate(MAX_SUMMARY_TITLES);
        }
    }

    /// Forgets what has expired, after moving the deadlines back if the clock was set back.
    fn expire(&mut self, now: Timestamp) {
        // `since` is zero unless the clock went backwards.
        let set_back = self.last_now.since(now);
        self.last_now = now;
        for visible in &mut self.visible {
            visible.expires_at = visible.expires_at.map(|until| until - set_back);
        }
        self.summarized.expires_at = self.summarized.expires_at.map(|until| until - set_back);
        self.visible.retain(|visible| visible.expires_at.is_none_or(|until| now < until));
        if self.summarized.expires_at.is_some_and(|until| until <= now) {
            self.summarized.drop_timed();
        }
    }

    fn take_visible(&mut self, predicate: impl Fn(&VisibleToast) -> bool) -> Option<VisibleToast> {
        let index = self.visible.iter().position(predicate)?;
        Some(self.visible.remove(index))
    }
}

impl SummaryContents {
    fn drop_timed(&mut self) {
        self.latest_titles.retain(|(id, _)| self.sticky.contains(id));
        self.timed = HashSet::new();
        self.has_uncounted = false;
        self.expires_at = None;
    }

    fn remove(&mut self, id: NotificationId) {
        self.sticky.remove(&id);
        self.timed.remove(&id);
        self.latest_titles.retain(|(other, _)| *other != id);
    }
}

#[cfg(test)]
mod tests;
