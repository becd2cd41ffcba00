//! Turns the change feed into toasts and sounds.
//!
//! A new notification is skipped during a pause, and held back while the user looks at its terminal
//! (`focus_suppression`). Otherwise `toast_stack` gives it a toast or a place in the summary toast.
//! Each decision is recorded for `agentnotify why`. `toast_events` handles clicks on toasts, and
//! `restore` brings back the toasts of stored notifications.
//!
//! The feed is the broker's stream of changes. A card is a notification with its question. A jump
//! brings an agent's terminal to the front. A link is a connection that the broker keeps open to
//! another machine.

mod console;
mod focus_suppression;
mod markdown;
// Limits how often toasts are restored after the system's notification service restarts.
mod restarts;
mod restore;
mod sound_alerts;
mod toast_content;
mod toast_events;
mod toast_stack;

use std::collections::HashMap;
use std::sync::Arc;

use agentnotify_broker::{Broker, FeedReader, Result};
use agentnotify_model::api::{Card, Change, Check};
use agentnotify_model::decision::Outcome;
use agentnotify_model::link::LinkName;
use agentnotify_model::location::{Focus, Jump};
use agentnotify_model::{NotificationId, Scope};
use agentnotify_native::toast::{Command, Event, EventLoop, Toaster};
use console::Console;
use focus_suppression::{FocusSuppression, describe_focus};
pub use markdown::glance_text;
use restarts::RestartLimiter;
use sound_alerts::SoundAlerts;
use toast_stack::{SummaryEntry, ToastPlacement, ToastStack};
use tokio::sync::mpsc::UnboundedReceiver;
use tokio_util::sync::CancellationToken;

use crate::desktop::Desktop;

const CHECK_NAME: &str = "toasts";
/// Why a notification has no toast when it is [`ToastPlacement::CrowdedOut`].
const NO_ROOM: &str = "the desktop had no room beside the toasts that stay";

/// Shows the popover, with this notification selected if one is given.
pub type PopoverOpener = Arc<dyn Fn(Option<NotificationId>) + Send + Sync>;

/// Where alerts go.
#[derive(Clone)]
pub enum AlertOutput {
    /// The tray app: toasts, on which a click opens the popover.
    TrayApp(PopoverOpener),
    /// The daemon: toasts where there is a desktop, and otherwise the console.
    DesktopOrConsole,
    /// Standard output only, as with `--no-desktop`.
    Console,
}

impl AlertOutput {
    /// Returns the function that opens the popover, which only the tray app has.
    pub fn opener(&self) -> Option<PopoverOpener> {
        match self {
            Self::TrayApp(opener) => Some(Arc::clone(opener)),
            Self::DesktopOrConsole | Self::Console => None,
        }
    }
}

/// The worker that alerts the user to notifications.
pub struct Alerts {
    broker: Broker,
    feed: FeedReader,
    toast_stack: ToastStack,
    sounds: SoundAlerts,
    suppression: FocusSuppression,
    desktop: Desktop,
    /// The handle to the system's toasts, or `None` when alerts go only to the console.
    toaster: Option<Toaster>,
    toast_events: Option<UnboundedReceiver<Event>>,
    /// Whether the system's notification service worked when last used.
    can_show_toasts: bool,
    console: Option<Console>,
    popover_opener: Option<PopoverOpener>,
    is_paused: bool,
    restarts: RestartLimiter,
    /// The stored notifications whose toasts are delayed until their link has connected and
    /// confirmed that they are still active.
    awaiting_link: HashMap<NotificationId, LinkName>,
}

impl Alerts {
    /// Creates the worker and subscribes to the feed, so that no change after this call is missed.
    pub fn new(broker: &Broker, output: AlertOutput, desktop: &Desktop) -> Self {
        let popover_opener = output.opener();
        let has_popover = popover_opener.is_some();
        let started_toaster = match output {
            AlertOutput::TrayApp(_) => Some(Toaster::start(broker.dir(), EventLoop::Running)),
            AlertOutput::DesktopOrConsole => Some(Toaster::start(broker.dir(), EventLoop::Absent)),
            AlertOutput::Console => {
                let check = Check::ok(CHECK_NAME, "off (--no-desktop): notifications are printed");
                broker.checks().report(check);
                None
            }
        };
        let (toaster, toast_events) = started_toaster.unzip();
        broker.surfaces().set_has_desktop(has_popover);
        Self {
            broker: broker.clone(),
            feed: broker.subscribe(),
            toast_stack: ToastStack::new(broker.config().max_visible_toasts, has_popover),
            sounds: SoundAlerts::new(broker),
            suppression: FocusSuppression::new(broker, desktop.clone()),
            desktop: desktop.clone(),
            toaster,
            toast_events,
            can_show_toasts: false,
            console: if has_popover { None } else { Some(Console::start()) },
            popover_opener,
            is_paused: broker.settings().current_pause().is_some(),
            restarts: RestartLimiter::default(),
            awaiting_link: HashMap::new(),
        }
    }

    /// Alerts until `stop`. It shows no toast before `caught_up`, since the store may be stale.
    pub async fn run(mut self, caught_up: CancellationToken, stop: CancellationToken) {
        let mut popover = self.broker.surfaces().watch_popover();
        self.follow_catch_up(&caught_up, &stop).await;
        loop {
            // Bring the screen up to date, then wait for the next thing to happen.
            for command in self.toast_stack.take_commands(self.broker.now()) {
                if let Some(toaster) = &self.toaster {
                    toaster.send(command);
                }
            }
            let until_recheck =
                self.suppression.next_recheck().map(|time| time.since(self.broker.now()));
            let outcome = tokio::select! {
                () = stop.cancelled() => break,
                event = self.feed.next() => self.handle_change(event.change).await,
                Some(event) = next_event(&mut self.toast_events) => {
                    self.handle_toast_event(event).await
                }
                // Toasts appear in the same corner, and would cover the popover, which lists the
                // same notifications.
                Ok(()) = popover.changed() => {
                    self.toast_stack.set_hidden(*popover.borrow());
                    Ok(())
                }
                () = crate::wait::until_time(&self.broker, self.toast_stack.next_expiry()) => {
                    Ok(())
                }
                () = crate::wait::for_duration(until_recheck) => self.post_unfocused_held().await,
            };
            log_failure(outcome);
        }
        if let Some(toaster) = self.toaster {
            toaster.stop().await;
        }
    }

    /// Fills the toast stack from the store, and keeps it up to date until `caught_up` or `stop`.
    /// Nothing reaches the screen meanwhile, because the stack's commands are not sent.
    async fn follow_catch_up(&mut self, caught_up: &CancellationToken, stop: &CancellationToken) {
        log_failure(self.restore_sticky_toasts().await);
        loop {
            tokio::select! {
                biased;
                () = stop.cancelled() => return,
                event = self.feed.next() => log_failure(self.handle_change(event.change).await),
                () = caught_up.cancelled() => return,
            }
        }
    }

    async fn handle_change(&mut self, change: Change) -> Result<()> {
        match change {
            Change::Created(card) | Change::Updated(card) => self.handle_card(&card).await,
            Change::Replayed { notification } => {
                // A later record of the same replay may have closed it already.
                let notification = match self.broker.card(notification.id).await {
                    Ok(stored) if !stored.notification.is_active() => stored.notification,
                    _ => notification,
                };
                self.summarize_replayed(&Card { notification, question: None, is_alert: false })
            }
            Change::Jumped { notifications, jump, should_toast_failure } => {
                self.handle_jump(&notifications, &jump, should_toast_failure).await?
            }
            Change::Settings { pause } => {
                sound_alerts::report_setup(&self.broker).await;
                self.toast_stack.set_capacity(self.broker.config().max_visible_toasts);
                let was_paused = self.is_paused;
                self.is_paused = pause.is_some();
                if was_paused != self.is_paused {
                    self.restore_sticky_toasts().await?;
                }
            }
            Change::Reset => {
                self.is_paused = self.broker.settings().current_pause().is_some();
                self.restore_sticky_toasts().await?;
            }
            Change::Link { name } => self.restore_toasts_awaiting(&name).await?,
            Change::Pruned { .. }
            | Change::Question { .. }
            | Change::Agent { .. }
            | Change::Activity
            | Change::Inbox { .. }
            | Change::Host { .. }
            | Change::Following
            | Change::Reach
            | Change::Mutes
            | Change::Channels
            | Change::Outbox { .. }
            | Change::Quota => {}
        }
        Ok(())
    }

    /// Shows, updates or withdraws the toast of a changed notification, and plays its sound.
    async fn handle_card(&mut self, card: &Card) {
        let notification = &*card.notification;
        if !notification.is_active() {
            return self.withdraw(notification.id);
        }
        if self.skip_if_silenced(card) {
            return;
        }
        // `is_alert` is set when the notification is new or has become more urgent. Only such a
        // change shows a toast that was waiting for its link to connect.
        if card.is_alert {
            self.awaiting_link.remove(&notification.id);
        } else if self.awaiting_link.contains_key(&notification.id) {
            return;
        }
        // The pause is read afresh, since the announcement of its end can be late after the
        // computer slept.
        let silence_reason = match self.broker.settings().current_pause() {
            Some(pause) => {
                let reason = pause.describe(self.broker.now(), &jiff::tz::TimeZone::system());
                self.record_toast_decision(card, Outcome::Skipped, &reason);
                Some(reason)
            }
            None => {
                // A hook's notification changes only by losing or regaining its answer buttons,
                // which is not worth printing again.
                let is_repeat = !card.is_alert
                    && notification.scope == Scope::Hook
                    && notification.key.is_none();
                if !self.can_show_toasts && !is_repeat {
                    self.print_to_console(card);
                }
                self.post_unless_focused(card).await
            }
        };
        if card.is_alert {
            self.sounds.play_for(notification, silence_reason.as_deref());
        }
    }

    /// Withdraws the toast of a snoozed or muted notification, and returns whether it is one.
    fn skip_if_silenced(&mut self, card: &Card) -> bool {
        let Some(reason) = card.notification.silence_reason() else { return false };
        self.withdraw(card.notification.id);
        self.record_toast_decision(card, Outcome::Skipped, reason);
        true
    }

    /// Posts the toast unless the user is looking at its terminal. Returns the reason if the toast
    /// was suppressed, and `None` if it was posted.
    async fn post_unless_focused(&mut self, card: &Card) -> Option<String> {
        let notification = &*card.notification;
        let focus = self.suppression.check_and_hold(notification).await;
        let reason = describe_focus(focus.as_ref());
        if focus != Some(Focus::Looking) {
            self.post(card, &reason).await;
            return None;
        }
        self.toast_stack.remove(notification.id);
        let outcome =
            if notification.kind.needs_attention() { Outcome::Held } else { Outcome::Skipped };
        self.record_toast_decision(card, outcome, &reason);
        Some(reason)
    }

    /// Adds the card to the toast stack, and records where it went. `reason` is recorded if it gets
    /// a toast of its own.
    async fn post(&mut self, card: &Card, reason: &str) {
        let duration = self.broker.config().toast_duration(&card.notification.kind);
        let takes_reply = self.takes_reply(card).await;
        self.toast_stack.post(card, duration, takes_reply, self.broker.now());
        if !self.has_toaster() {
            return self.record_toast_decision(
                card,
                Outcome::Skipped,
                "this broker has no desktop",
            );
        }
        let (outcome, reason) = match self.toast_stack.placement(card.notification.id) {
            ToastPlacement::Hidden if duration.is_some() => {
                (Outcome::Skipped, "the popover was open")
            }
            ToastPlacement::Hidden => (Outcome::Held, "the popover was open"),
            ToastPlacement::CrowdedOut if duration.is_some() => (Outcome::Skipped, NO_ROOM),
            ToastPlacement::CrowdedOut => (Outcome::Held, NO_ROOM),
            ToastPlacement::InSummary => {
                (Outcome::Shown, "in the summary, since too many toasts were showing")
            }
            ToastPlacement::OwnToast => (Outcome::Shown, reason),
        };
        self.record_toast_decision(card, outcome, reason);
    }

    /// Returns whether the card's toast should have a text field for a reply.
    async fn takes_reply(&self, card: &Card) -> bool {
        let notification = &*card.notification;
        if !self.has_toaster() || card.question.is_some() || !notification.invites_reply() {
            return false;
        }
        let Some(agent) = notification.agent_id.clone() else { return false };
        self.broker.can_reply_to(agent).await.unwrap_or(false)
    }

    /// Counts a notification from the offline queue in the summary toast.
    fn summarize_replayed(&mut self, card: &Card) {
        let notification = &*card.notification;
        if !notification.is_active() {
            return self.withdraw(notification.id);
        }
        if self.skip_if_silenced(card) {
            return;
        }
        if self.broker.settings().current_pause().is_some() {
            return self.record_toast_decision(card, Outcome::Skipped, "paused");
        }
        if !self.can_show_toasts {
            self.print_to_console(card);
        }
        let duration = self.broker.config().toast_duration(&notification.kind);
        self.toast_stack
            .move_to_summary(SummaryEntry::new(notification, duration), self.broker.now());
        let (outcome, reason) = match self.toast_stack.placement(notification.id) {
            ToastPlacement::CrowdedOut if duration.is_some() => (Outcome::Skipped, NO_ROOM),
            ToastPlacement::CrowdedOut => (Outcome::Held, NO_ROOM),
            _ => (Outcome::Shown, "in the summary of what was queued"),
        };
        self.record_toast_decision(card, outcome, reason);
    }

    /// Posts the held toasts whose terminals the user no longer looks at.
    async fn post_unfocused_held(&mut self) -> Result<()> {
        for (id, focus) in self.suppression.release_unfocused().await {
            let card = self.broker.card(id).await?;
            if card.notification.is_active() {
                let reason = if focus == Focus::Elsewhere {
                    "you looked away".to_owned()
                } else {
                    describe_focus(Some(&focus))
                };
                self.post(&card, &reason).await;
                self.sounds.play_for(&card.notification, None);
            }
        }
        Ok(())
    }

    /// Withdraws the toasts of a terminal that was raised, or shows a toast for a failed jump whose
    /// caller cannot report it.
    async fn handle_jump(
        &mut self,
        notifications: &[NotificationId],
        jump: &Jump,
        should_toast_failure: bool,
    ) -> Result<()> {
        if !jump.raised {
            if should_toast_failure && let Some(toaster) = &self.toaster {
                let toast = toast_content::for_failed_jump(jump);
                toaster.send(Command::Show("jump".to_owned(), toast));
            }
            return Ok(());
        }
        for id in notifications {
            self.withdraw(*id);
            // If the notification is still open, its toast returns when the user looks away again.
            let notification = self.broker.card(*id).await?.notification;
            let may_alert = notification.is_active() && !notification.is_silenced();
            if may_alert && !self.is_paused && self.desktop.has_screen() {
                self.suppression.hold_after_jump(&notification).await;
            }
        }
        Ok(())
    }

    /// Returns whether the toaster's task is running. The task ends where there is no desktop
    /// session.
    fn has_toaster(&self) -> bool {
        self.toast_events.as_ref().is_some_and(|events| !events.is_closed())
    }

    fn withdraw(&mut self, id: NotificationId) {
        self.toast_stack.remove(id);
        self.suppression.forget(id);
        self.awaiting_link.remove(&id);
    }

    fn record_toast_decision(&self, card: &Card, outcome: Outcome, reason: &str) {
        self.broker.record_decision(card.notification.id, "toast", outcome, reason);
    }

    fn print_to_console(&self, card: &Card) {
        if let Some(console) = &self.console {
            console.print(card);
            self.broker.record_decision(
                card.notification.id,
                "console",
                Outcome::Shown,
                "there are no toasts",
            );
        }
    }
}

fn log_failure(outcome: Result<()>) {
    if let Err(error) = outcome {
        tracing::warn!("an alert failed: {error}");
    }
}

async fn next_event(events: &mut Option<UnboundedReceiver<Event>>) -> Option<Event> {
    events.as_mut()?.recv().await
}
