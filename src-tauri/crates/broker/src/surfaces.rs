//! Tracks the surfaces on which the user could see a notification or answer a question.
//!
//! A surface is the desktop (the tray or toasts), a page in a browser, or the terminal inbox
//! (`inbox tui`). Some hooks hide their agent's own prompt while they wait for an answer, so they
//! wait only if the user has somewhere else to give it. That may also be a channel: an outside
//! service, such as Telegram, to which a route (a rule) sends notifications.

use std::sync::atomic::{AtomicBool, Ordering};

use agentnotify_model::NotificationId;
use tokio::sync::watch;

use crate::{Broker, PopoverLog, Result};

/// The surfaces that are available now. This state is kept in memory only.
#[derive(Default)]
pub struct Surfaces {
    is_popover_open: watch::Sender<bool>,
    popover_log: PopoverLog,
    has_desktop: AtomicBool,
    /// Whether some route leads to a channel that carries answers.
    has_answer_channel: AtomicBool,
    /// The number of pages and terminal inboxes that are open.
    connected: watch::Sender<usize>,
    /// Changes whenever the popover, a page or a terminal inbox opens.
    openings: watch::Sender<()>,
}

/// Counts one page or terminal inbox as open, until it is dropped.
pub struct SurfaceGuard(watch::Sender<usize>);

impl Drop for SurfaceGuard {
    fn drop(&mut self) {
        self.0.send_modify(|count| *count -= 1);
    }
}

impl Surfaces {
    /// Records that a page or a terminal inbox has opened, through which the user could answer.
    pub fn connect(&self) -> SurfaceGuard {
        self.connected.send_modify(|count| *count += 1);
        self.openings.send_replace(());
        SurfaceGuard(self.connected.clone())
    }

    /// Returns whether notifications show on a desktop: in the tray, or at least as toasts.
    pub fn has_desktop(&self) -> bool {
        self.has_desktop.load(Ordering::Relaxed)
    }

    /// Records whether the tray or toasts are available.
    pub fn set_has_desktop(&self, has_desktop: bool) {
        self.has_desktop.store(has_desktop, Ordering::Relaxed);
    }

    /// Records that the tray's popover has opened or closed.
    pub fn set_popover_open(&self, is_open: bool) {
        self.is_popover_open.send_if_modified(|stored| {
            let has_changed = *stored != is_open;
            *stored = is_open;
            has_changed
        });
        if is_open {
            self.openings.send_replace(());
        }
    }

    /// Returns the counts of what has happened to the popover.
    pub fn popover_log(&self) -> &PopoverLog {
        &self.popover_log
    }

    /// Returns a receiver that changes whenever the popover, a page or a terminal inbox opens.
    pub fn watch_openings(&self) -> watch::Receiver<()> {
        self.openings.subscribe()
    }

    /// Returns a receiver of the number of pages and terminal inboxes that are open.
    pub fn watch_connected(&self) -> watch::Receiver<usize> {
        self.connected.subscribe()
    }

    /// Returns a receiver of whether the tray's popover is open.
    pub fn watch_popover(&self) -> watch::Receiver<bool> {
        self.is_popover_open.subscribe()
    }

    /// Records whether some route leads to a channel that carries answers.
    pub(crate) fn set_has_answer_channel(&self, has_answer_channel: bool) {
        self.has_answer_channel.store(has_answer_channel, Ordering::Relaxed);
    }

    /// Returns whether a new question might reach the user, on a surface or through a channel.
    pub(crate) fn can_answer_anywhere(&self) -> bool {
        self.has_any() || self.has_answer_channel.load(Ordering::Relaxed)
    }

    fn has_any(&self) -> bool {
        self.has_desktop() || *self.connected.borrow() > 0
    }
}

impl Broker {
    /// Returns whether the user can answer this notification's question anywhere.
    ///
    /// A channel that carries answers is not enough: its route may have skipped this notification,
    /// or the delivery may have failed. Nothing is enough if it is snoozed or muted.
    pub async fn can_answer_notification(&self, id: NotificationId) -> Result<bool> {
        if self.card(id).await?.notification.is_silenced() {
            return Ok(false);
        }
        Ok(self.surfaces().has_any() || self.is_routed_to_phone(id).await?)
    }
}
