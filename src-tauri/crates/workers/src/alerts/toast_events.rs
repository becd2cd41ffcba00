//! Handles what the system's notification service reports: clicks on toasts and replies typed into
//! them, which become calls to the broker, and the service's own failures and restarts.
//!
//! A toast's key is its notification's id. A jump brings an agent's terminal to the front.

use std::time::Instant;

use agentnotify_broker::Result;
use agentnotify_model::api::Check;
use agentnotify_model::decision::Outcome;
use agentnotify_model::{NotificationId, Status};
use agentnotify_native::toast::{Command, Event};

use super::toast_content::{self, ToastAction};
use super::{Alerts, CHECK_NAME};

/// What `doctor` advises when toasts cannot be shown.
const REMEDY: &str = if cfg!(target_os = "linux") {
    "Start a notification daemon, such as dunst, mako or xfce4-notifyd."
} else {
    "Allow AgentNotify's notifications in the system's settings."
};

impl Alerts {
    pub(super) async fn handle_toast_event(&mut self, event: Event) -> Result<()> {
        match event {
            Event::Activated { key, action } => {
                if let Some(action) = ToastAction::parse(&action) {
                    self.perform_action(key, action).await?;
                }
            }
            Event::Replied { key, text } => self.send_reply(&key, text).await,
            Event::Closed { key } => self.toast_stack.handle_closed(&key),
            Event::Available(service) => {
                self.set_can_show_toasts(true);
                self.broker.checks().report(Check::ok(CHECK_NAME, service));
            }
            Event::Limited(count) => self.toast_stack.set_system_limit(count),
            Event::Failed { key, reason } => {
                let id = key.and_then(|key| key.parse().ok());
                self.handle_failure(id, &reason.to_string()).await?;
            }
            Event::Restarted => {
                let should_restore = self.restarts.try_restart(Instant::now());
                if should_restore {
                    self.restore_sticky_toasts().await?;
                }
            }
        }
        Ok(())
    }

    /// Does what the user clicked on the toast with this key.
    async fn perform_action(&self, key: String, action: ToastAction) -> Result<()> {
        match action {
            ToastAction::Done => {
                self.broker.set_status(key, Status::Resolved).await?;
            }
            ToastAction::Jump => self.desktop.jump_in_background(key),
            ToastAction::Open => self.open_popover(&key),
            ToastAction::Click => {
                let notification = self.broker.notification(key.clone()).await;
                if notification.is_ok_and(|notification| notification.can_jump) {
                    self.desktop.jump_in_background(key);
                } else {
                    self.open_popover(&key);
                }
            }
            // A toast can outlive its question, so the broker checks the question anew.
            ToastAction::Answer(question, choice) => {
                self.broker.answer_with_choice(question, choice, "toast").await?;
            }
        }
        Ok(())
    }

    /// Sends what the user typed into the toast with this key to the agent that it is about.
    async fn send_reply(&self, key: &str, text: String) {
        let Ok(card) = key.parse() else { return };
        if text.trim().is_empty() {
            return;
        }
        if let Err(error) = self.broker.reply_from_toast(card, text.clone()).await
            && let Some(toaster) = &self.toaster
        {
            let toast = toast_content::for_lost_reply(&error.to_string(), &text);
            toaster.send(Command::Show(format!("reply-{card}"), toast));
        }
    }

    fn open_popover(&self, key: &str) {
        if let Some(open) = &self.popover_opener {
            // The summary's key is no notification's id, so it selects nothing.
            open(key.parse().ok());
        }
    }

    /// Reports that toasts do not work, and falls back on the console. `id` is the notification
    /// whose toast failed, if the failure concerns one.
    async fn handle_failure(&mut self, id: Option<NotificationId>, reason: &str) -> Result<()> {
        let check = if self.console.is_some() {
            Check::warning(CHECK_NAME, format!("printed instead, since {reason}"), REMEDY)
        } else {
            Check::failed(CHECK_NAME, reason, REMEDY)
        };
        self.broker.checks().report(check);
        if let Some(id) = id {
            self.broker.record_decision(id, "toast", Outcome::Failed, reason);
        }

        // If toasts were thought to work, this notification has not been printed yet.
        let was_showing_toasts = self.can_show_toasts;
        self.set_can_show_toasts(false);
        if was_showing_toasts && let Some(id) = id {
            self.print_to_console(&self.broker.card(id).await?);
        }
        Ok(())
    }

    fn set_can_show_toasts(&mut self, can_show: bool) {
        self.can_show_toasts = can_show;
        self.broker.surfaces().set_has_desktop(can_show || self.popover_opener.is_some());
    }
}
