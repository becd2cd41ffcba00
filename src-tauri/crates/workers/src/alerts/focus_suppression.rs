//! Suppresses alerts from the terminal that the user is looking at.
//!
//! A suppressed notification that needs attention is "held": its terminal is checked again
//! regularly, and it gets its toast once the user looks away.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use agentnotify_broker::Broker;
use agentnotify_model::location::{Focus, TerminalLocation};
use agentnotify_model::{Notification, NotificationId, Timestamp};

use crate::desktop::{Desktop, FOCUS_CHECK_TIMEOUT, FOCUS_RECHECK_TIMEOUT};

const RECHECK_INTERVAL: Duration = Duration::from_millis(500);

/// Tracks the held notifications, and checks their terminals' focus.
pub struct FocusSuppression {
    broker: Broker,
    desktop: Desktop,
    /// The notifications that get their toast when the user looks away, with their terminals.
    held: HashMap<NotificationId, Arc<TerminalLocation>>,
    rechecked_at: Timestamp,
    /// The latest check. It is reused for notifications that arrived from its terminal before it
    /// began, so that a burst needs few checks.
    last_check: Option<FocusCheck>,
}

struct FocusCheck {
    location: Arc<TerminalLocation>,
    began_at: Timestamp,
    focus: Focus,
}

impl FocusSuppression {
    /// Creates a tracker that holds nothing.
    pub fn new(broker: &Broker, desktop: Desktop) -> Self {
        Self {
            broker: broker.clone(),
            desktop,
            held: HashMap::new(),
            rechecked_at: broker.now(),
            last_check: None,
        }
    }

    /// Checks whether the user is looking at the notification's terminal, and if so holds a
    /// notification that needs attention.
    ///
    /// Returns `None` if no check applies: the setting is off, there is no screen, or the terminal
    /// is unknown.
    pub async fn check_and_hold(&mut self, notification: &Notification) -> Option<Focus> {
        let should_check = self.broker.config().quiet_while_looking && self.desktop.has_screen();
        if !should_check {
            return None;
        }
        let location = notification.location.as_ref()?;
        let focus = match self.held.get(&notification.id) {
            // A held notification's terminal is rechecked regularly, so it needs no new check.
            Some(held) if held == location => Focus::Looking,
            _ => {
                self.check_focus_cached(location, notification.updated_at, FOCUS_CHECK_TIMEOUT)
                    .await
            }
        };
        // Drop any earlier hold. It is renewed below if it still applies.
        self.forget(notification.id);
        if focus == Focus::Looking && notification.kind.needs_attention() {
            self.held.insert(notification.id, Arc::clone(location));
        }
        Some(focus)
    }

    /// Holds a notification whose terminal the user has just jumped to. If the focus cannot be
    /// confirmed now, looking away could not be detected either, so nothing is held.
    pub async fn hold_after_jump(&mut self, notification: &Notification) {
        if !notification.kind.needs_attention() {
            return;
        }
        let Some(location) = &notification.location else { return };
        if self.desktop.check_focus(location, FOCUS_RECHECK_TIMEOUT).await == Focus::Looking {
            self.held.insert(notification.id, Arc::clone(location));
        }
    }

    /// Stops holding a notification, without giving it a toast.
    pub fn forget(&mut self, id: NotificationId) {
        self.held.remove(&id);
    }

    /// Stops holding every notification.
    pub fn forget_all(&mut self) {
        self.held.clear();
    }

    /// Returns when [`Self::release_unfocused`] is next due, or `None` if nothing is held.
    pub fn next_recheck(&self) -> Option<Timestamp> {
        if self.held.is_empty() {
            return None;
        }
        // The clock may have been set back.
        Some(self.rechecked_at.min(self.broker.now()) + RECHECK_INTERVAL)
    }

    /// Stops holding the notifications whose terminals the user no longer looks at, and returns
    /// them with the result of their check.
    pub async fn release_unfocused(&mut self) -> Vec<(NotificationId, Focus)> {
        let began = self.broker.now();
        let mut released = Vec::new();
        for (id, location) in self.held.clone() {
            let focus = self.check_focus_cached(&location, began, FOCUS_RECHECK_TIMEOUT).await;
            if focus != Focus::Looking {
                self.forget(id);
                released.push((id, focus));
            }
        }
        self.rechecked_at = self.broker.now();
        released
    }

    /// Checks the focus, or reuses the latest check of this terminal if it began at or after
    /// `since`.
    async fn check_focus_cached(
        &mut self,
        location: &Arc<TerminalLocation>,
        since: Timestamp,
        timeout: Duration,
    ) -> Focus {
        let now = self.broker.now();
        if let Some(check) = &self.last_check
            && check.location == *location
            && (since..=now).contains(&check.began_at)
        {
            return check.focus.clone();
        }
        let focus = self.desktop.check_focus(location, timeout).await;
        let location = Arc::clone(location);
        self.last_check = Some(FocusCheck { location, began_at: now, focus: focus.clone() });
        focus
    }
}

/// Words the result of a focus check for `agentnotify why`. `None` means that none was made.
pub fn describe_focus(focus: Option<&Focus>) -> String {
    match focus {
        None => "nothing held it back".to_owned(),
        Some(Focus::Looking) => "you were looking at its terminal".to_owned(),
        Some(Focus::Elsewhere) => "you were not looking at its terminal".to_owned(),
        Some(Focus::Away) => "its terminal was in front, but you were away".to_owned(),
        Some(Focus::Possibly | Focus::Attached) => {
            "it was unclear whether its terminal had the keyboard".to_owned()
        }
        Some(Focus::Unknown(reason)) => format!("it is unknown where you were looking: {reason}"),
    }
}
