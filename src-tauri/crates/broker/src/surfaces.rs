//! Which of our surfaces the person has before them.

use std::sync::atomic::{AtomicBool, Ordering};

use agentnotify_model::NotificationId;
use tokio::sync::watch;

use crate::{Broker, Result};

#[derive(Default)]
pub struct SurfaceState {
    is_popover_open: watch::Sender<bool>,
    has_desktop: AtomicBool,
    /// Some route leads to a channel that carries answers.
    has_answer_channel: AtomicBool,
    connected: watch::Sender<usize>,
    /// Changes whenever the popover, a page or a terminal inbox opens.
    openings: watch::Sender<()>,
}

impl SurfaceState {
    pub fn set_has_answer_channel(&self, has_phone: bool) {
        self.has_answer_channel.store(has_phone, Ordering::Relaxed);
    }
}

/// A browser or a terminal inbox through which the person could answer, for as long as this lives.
pub struct SurfaceGuard(Broker);

impl Drop for SurfaceGuard {
    fn drop(&mut self) {
        self.0.0.surfaces.connected.send_modify(|count| *count -= 1);
    }
}

impl Broker {
    pub fn connect_surface(&self) -> SurfaceGuard {
        self.0.surfaces.connected.send_modify(|count| *count += 1);
        self.0.surfaces.openings.send_replace(());
        SurfaceGuard(self.clone())
    }

    /// Whether a question might be put before the person anywhere.
    pub(crate) fn can_answer_anywhere(&self) -> bool {
        self.has_surface() || self.0.surfaces.has_answer_channel.load(Ordering::Relaxed)
    }

    /// Whether this notification's question is. A route may have passed it over, or have failed.
    pub async fn can_answer_notification(&self, id: NotificationId) -> Result<bool> {
        Ok(self.has_surface() || self.is_routed_to_phone(id).await?)
    }

    fn has_surface(&self) -> bool {
        self.has_desktop() || *self.0.surfaces.connected.borrow() > 0
    }

    /// Whether a notification shows on a desktop: on the tray, or at least as a toast.
    pub fn has_desktop(&self) -> bool {
        self.0.surfaces.has_desktop.load(Ordering::Relaxed)
    }

    pub fn set_has_desktop(&self, has_desktop: bool) {
        self.0.surfaces.has_desktop.store(has_desktop, Ordering::Relaxed);
    }

    pub fn set_popover_open(&self, open: bool) {
        self.0
            .surfaces
            .is_popover_open
            .send_if_modified(|was| std::mem::replace(was, open) != open);
        if open {
            self.0.surfaces.openings.send_replace(());
        }
    }

    /// Returns a receiver that changes whenever the popover, a page or a terminal inbox opens.
    pub fn watch_surface_openings(&self) -> watch::Receiver<()> {
        self.0.surfaces.openings.subscribe()
    }

    /// Returns a receiver of the number of pages and terminal inboxes that are open.
    pub fn watch_connected_surfaces(&self) -> watch::Receiver<usize> {
        self.0.surfaces.connected.subscribe()
    }

    pub fn watch_popover(&self) -> watch::Receiver<bool> {
        self.0.surfaces.is_popover_open.subscribe()
    }
}
