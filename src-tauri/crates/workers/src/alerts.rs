//! Turning the change feed into toasts and sounds, and toasts' clicks into changes.

mod board;
mod console;
mod discretion;
mod restarts;
mod speaker;
mod wording;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Instant;

use agentnotify_broker::{Broker, FeedReader, Result};
use agentnotify_model::api::{Card, Change, Check};
use agentnotify_model::decision::Outcome;
use agentnotify_model::link::{LinkName, LinkState};
use agentnotify_model::remote::Remote;
use agentnotify_model::seat::{Gaze, Jump};
use agentnotify_model::{NotificationId, Scope, Source, Status};
use agentnotify_native::toast::{Command, Event, Toaster};
use board::{Board, Folded, Place};
use console::Console;
use discretion::{Discretion, in_words};
use restarts::Restarts;
use speaker::Speaker;
use tokio::sync::mpsc::UnboundedReceiver;
use tokio_util::sync::CancellationToken;
use wording::Action;

use crate::desk::Desk;

const CHECK: &str = "toasts";

/// Shows the popover, with this notification selected if one is given.
pub type Opener = Arc<dyn Fn(Option<NotificationId>) + Send + Sync>;

/// Where alerts go.
#[derive(Clone)]
pub enum Outlet {
    /// The tray app: toasts, on which a click opens the popover.
    Shell(Opener),
    /// Toasts where there is a desktop, and else the console.
    DesktopOrConsole,
    Console,
}

impl Outlet {
    pub fn opener(&self) -> Option<Opener> {
        match self {
            Self::Shell(opener) => Some(Arc::clone(opener)),
            Self::DesktopOrConsole | Self::Console => None,
        }
    }
}

pub struct Alerts {
    broker: Broker,
    feed: FeedReader,
    board: Board,
    speaker: Speaker,
    discretion: Discretion,
    desk: Desk,
    toaster: Option<Toaster>,
    toast_events: Option<UnboundedReceiver<Event>>,
    toasts_work: bool,
    console: Option<Console>,
    opener: Option<Opener>,
    paused: bool,
    restarts: Restarts,
    /// The stored notifications whose toasts wait for their link to tell whether they still hold.
    awaiting_link: HashMap<NotificationId, LinkName>,
}

impl Alerts {
    /// No change after this call is missed.
    pub fn new(broker: &Broker, outlet: Outlet, desk: &Desk) -> Self {
        let (toasts, opener) = match outlet {
            Outlet::Shell(opener) => (Some(Toaster::start(broker.dir(), true)), Some(opener)),
            Outlet::DesktopOrConsole => (Some(Toaster::start(broker.dir(), false)), None),
            Outlet::Console => {
                broker.report(Check::ok(CHECK, "off (--no-desktop): notifications are printed"));
                (None, None)
            }
        };
        let (toaster, toast_events) = toasts.unzip();
        broker.set_has_desktop(opener.is_some());
        Self {
            broker: broker.clone(),
            feed: broker.subscribe(),
            board: Board::new(broker.config().max_visible_toasts, opener.is_some()),
            speaker: Speaker::new(broker),
            discretion: Discretion::new(broker, desk.clone()),
            desk: desk.clone(),
            toaster,
            toast_events,
            toasts_work: false,
            console: opener.is_none().then(Console::start),
            opener,
            paused: broker.current_pause().is_some(),
            restarts: Restarts::default(),
            awaiting_link: HashMap::new(),
        }
    }

    /// Alerts until `stop`. It shows no toast before `caught_up`, since the store may be stale.
    pub async fn run(mut self, caught_up: CancellationToken, stop: CancellationToken) {
        let mut popover = self.broker.watch_popover();
        let mut outcome = self.restore().await;
        loop {
            if let Err(error) = outcome {
                tracing::warn!("an alert failed: {error}");
            }
            outcome = tokio::select! {
                biased;
                () = stop.cancelled() => break,
                event = self.feed.next() => self.follow(event.change).await,
                () = caught_up.cancelled() => break,
            };
        }
        outcome = Ok(());
        loop {
            if let Err(error) = outcome {
                tracing::warn!("an alert failed: {error}");
            }
            for command in self.board.take_commands(self.broker.now()) {
                self.toaster.iter().for_each(|toaster| toaster.send(command.clone()));
            }
            let next_review =
                self.discretion.next_review().map(|time| time.since(self.broker.now()));
            outcome = tokio::select! {
                () = stop.cancelled() => break,
                event = self.feed.next() => self.follow(event.change).await,
                Some(event) = next_event(&mut self.toast_events) => self.hear(event).await,
                // Toasts appear in the same corner, and would cover the list that repeats them.
                Ok(()) = popover.changed() => {
                    self.board.set_hidden(*popover.borrow());
                    Ok(())
                }
                () = crate::wait::toward(&self.broker, self.board.next_expiry()) => Ok(()),
                () = crate::wait::duration(next_review) => self.review_held().await,
            };
        }
        if let Some(toaster) = self.toaster {
            toaster.stop().await;
        }
    }

    async fn follow(&mut self, change: Change) -> Result<()> {
        match change {
            Change::Created(card) | Change::Updated(card) => self.alert(&card).await,
            Change::Replayed { notification } => {
                // A later record of the same replay may have closed it already.
                let stored = self.broker.card(notification.id).await.map(|card| card.notification);
                let notification = stored.ok().filter(|it| !it.is_active()).unwrap_or(notification);
                self.fold_replayed(&Card { notification, question: None, is_alert: false })
            }
            Change::Jumped { notifications, jump, is_unreported } => {
                self.follow_jump(&notifications, &jump, is_unreported).await?
            }
            Change::Settings { pause } => {
                speaker::report_setup(&self.broker).await;
                self.board.set_capacity(self.broker.config().max_visible_toasts);
                if std::mem::replace(&mut self.paused, pause.is_some()) != self.paused {
                    self.restore().await?;
                }
            }
            Change::Reset => {
                self.paused = self.broker.current_pause().is_some();
                self.restore().await?;
            }
            Change::Link { name } => self.restore_awaiting(&name).await?,
            Change::Pruned { .. }
            | Change::Question { .. }
            | Change::Agent { .. }
            | Change::Inbox { .. }
            | Change::Host { .. }
            | Change::Following
            | Change::Reach
            | Change::Channels
            | Change::Outbox { .. }
            | Change::Quota => {}
        }
        Ok(())
    }

    async fn alert(&mut self, card: &Card) {
        let notification = &*card.notification;
        if !notification.is_active() {
            return self.withdraw(notification.id);
        }
        if card.is_alert {
            self.awaiting_link.remove(&notification.id);
        } else if self.awaiting_link.contains_key(&notification.id) {
            return;
        }
        // Asked anew, since the announcement of a pause's end can be late after the computer slept.
        let hush = match self.broker.current_pause() {
            Some(pause) => {
                let reason = pause.describe(self.broker.now(), &jiff::tz::TimeZone::system());
                self.note(card, Outcome::Skipped, &reason);
                Some(reason)
            }
            None => {
                // A hook's wait changes only by losing or regaining its answers, which is no news.
                let is_repeat = !card.is_alert
                    && notification.scope == Scope::Hook
                    && notification.key.is_none();
                if !self.toasts_work && !is_repeat {
                    self.print(card);
                }
                self.post_unless_seen(card).await
            }
        };
        if card.is_alert {
            self.speaker.announce(notification, hush.as_deref());
        }
    }

    /// Tells why it did not.
    async fn post_unless_seen(&mut self, card: &Card) -> Option<String> {
        let notification = &*card.notification;
        let gaze = self.discretion.consider(notification).await;
        let reason = in_words(gaze.as_ref());
        if gaze != Some(Gaze::Looking) {
            self.post(card, &reason);
            return None;
        }
        self.board.remove(notification.id);
        let outcome =
            if notification.kind.needs_attention() { Outcome::Held } else { Outcome::Skipped };
        self.note(card, outcome, &reason);
        Some(reason)
    }

    fn post(&mut self, card: &Card, reason: &str) {
        let duration = self.broker.config().toast_duration(&card.notification.kind);
        self.board.post(card, duration, self.broker.now());
        let (outcome, reason) = match self.board.place_of(card.notification.id) {
            _ if !self.has_toaster() => (Outcome::Skipped, "this broker has no desktop"),
            Place::Hidden if duration.is_some() => (Outcome::Skipped, "the popover was open"),
            Place::Hidden => (Outcome::Held, "the popover was open"),
            Place::Folded => {
                (Outcome::Shown, "in the summary, since the screen had its fill of toasts")
            }
            Place::Own => (Outcome::Shown, reason),
        };
        self.note(card, outcome, reason);
    }

    fn fold_replayed(&mut self, card: &Card) {
        let notification = &*card.notification;
        if !notification.is_active() {
            return self.withdraw(notification.id);
        }
        if self.broker.current_pause().is_some() {
            return self.note(card, Outcome::Skipped, "paused");
        }
        if !self.toasts_work {
            self.print(card);
        }
        let duration = self.broker.config().toast_duration(&notification.kind);
        self.board.fold(Folded::of(notification, duration), self.broker.now());
        self.note(card, Outcome::Shown, "in the summary of what was queued");
    }

    async fn review_held(&mut self) -> Result<()> {
        for (id, gaze) in self.discretion.review().await {
            let card = self.broker.card(id).await?;
            if card.notification.is_active() {
                let reason = if gaze == Gaze::Elsewhere {
                    "you looked away".to_owned()
                } else {
                    in_words(Some(&gaze))
                };
                self.post(&card, &reason);
                self.speaker.announce(&card.notification, None);
            }
        }
        Ok(())
    }

    async fn follow_jump(
        &mut self,
        notifications: &[NotificationId],
        jump: &Jump,
        is_unreported: bool,
    ) -> Result<()> {
        if !jump.raised {
            let toaster = self.toaster.iter().filter(|_| is_unreported);
            toaster.for_each(|toaster| {
                toaster.send(Command::Show("jump".to_owned(), wording::jump(jump)))
            });
            return Ok(());
        }
        for id in notifications {
            self.withdraw(*id);
            let notification = self.broker.card(*id).await?.notification;
            if notification.is_active() && !self.paused && self.desk.has_screen() {
                self.discretion.reconsider(&notification).await;
            }
        }
        Ok(())
    }

    /// Its task ends where there is no desktop session.
    fn has_toaster(&self) -> bool {
        self.toast_events.as_ref().is_some_and(|events| !events.is_closed())
    }

    fn withdraw(&mut self, id: NotificationId) {
        self.board.remove(id);
        self.discretion.forget(id);
        self.awaiting_link.remove(&id);
    }

    fn note(&self, card: &Card, outcome: Outcome, reason: &str) {
        self.broker.note(card.notification.id, "toast", outcome, reason);
    }

    /// Brings back the toasts that stay until they are dealt with, and only those.
    async fn restore(&mut self) -> Result<()> {
        self.board.clear();
        self.discretion.forget_all();
        self.awaiting_link.clear();
        if self.paused || self.toaster.is_none() {
            return Ok(());
        }
        let connecting = self.connecting_links().await?;
        for id in self.broker.sticky().await? {
            if !connecting.is_empty()
                && let Some(Remote::Link(link)) = &self.broker.card(id).await?.notification.remote
                && connecting.contains(link)
            {
                self.awaiting_link.insert(id, link.clone());
            } else {
                self.restore_one(id).await?;
            }
        }
        Ok(())
    }

    /// Brings back the toasts that waited for this link, once it has caught up or has failed.
    async fn restore_awaiting(&mut self, link: &LinkName) -> Result<()> {
        if self.awaiting_link.is_empty() || self.connecting_links().await?.contains(link) {
            return Ok(());
        }
        for id in self.broker.sticky().await? {
            if self.awaiting_link.get(&id) == Some(link) {
                self.restore_one(id).await?;
            }
        }
        self.awaiting_link.retain(|_, awaited| awaited != link);
        Ok(())
    }

    async fn restore_one(&mut self, id: NotificationId) -> Result<()> {
        if self.board.is_full() {
            self.board.fold(Folded { id, title: None, duration: None }, self.broker.now());
            return Ok(());
        }
        let card = self.broker.card(id).await?;
        match card.notification.source {
            Source::Fallback => {
                self.board.fold(Folded::of(&card.notification, None), self.broker.now())
            }
            Source::Local | Source::Remote => drop(self.post_unless_seen(&card).await),
        }
        Ok(())
    }

    async fn connecting_links(&self) -> Result<Vec<LinkName>> {
        let mut links = self.broker.links().await?;
        links.retain(|view| view.status.state == LinkState::Connecting);
        Ok(links.into_iter().map(|view| view.link.name).collect())
    }

    async fn hear(&mut self, event: Event) -> Result<()> {
        match event {
            Event::Activated { key, action } => match Action::parse(&action) {
                Some(Action::Done) => drop(self.broker.set_status(key, Status::Resolved).await?),
                Some(Action::Jump) => self.desk.jump_and_tell(key),
                Some(Action::Click)
                    if self.broker.get(key.clone()).await.is_ok_and(|n| n.can_jump) =>
                {
                    self.desk.jump_and_tell(key)
                }
                Some(Action::Open | Action::Click) => {
                    self.opener.iter().for_each(|open| open(key.parse().ok()))
                }
                // The broker checks the question anew: a toast can outlive it.
                Some(Action::Answer(question, choice)) => {
                    drop(self.broker.answer_with_choice(question, choice, "toast").await?)
                }
                None => {}
            },
            Event::Closed { key } => self.board.closed(&key),
            Event::Working(service) => {
                self.set_toasts_work(true);
                self.broker.report(Check::ok(CHECK, service));
            }
            Event::Failed { key, reason } => {
                self.report_failure(&reason.to_string());
                let id = key.and_then(|key| key.parse().ok());
                id.iter().for_each(|id| {
                    self.broker.note(*id, "toast", Outcome::Failed, reason.to_string())
                });
                let unprinted = id.filter(|_| self.toasts_work);
                self.set_toasts_work(false);
                if let Some(id) = unprinted {
                    self.print(&self.broker.card(id).await?);
                }
            }
            Event::Restarted if self.restarts.allows(Instant::now()) => self.restore().await?,
            Event::Restarted => {}
        }
        Ok(())
    }

    fn report_failure(&self, reason: &str) {
        const REMEDY: &str = if cfg!(target_os = "linux") {
            "Start a notification daemon, such as dunst, mako or xfce4-notifyd."
        } else {
            "Allow AgentNotify's notifications in the system's settings."
        };
        self.broker.report(match self.console {
            Some(_) => Check::warning(CHECK, format!("printed instead, since {reason}"), REMEDY),
            None => Check::failed(CHECK, reason, REMEDY),
        });
    }

    fn set_toasts_work(&mut self, work: bool) {
        self.toasts_work = work;
        self.broker.set_has_desktop(work || self.opener.is_some());
    }

    fn print(&self, card: &Card) {
        if let Some(console) = &self.console {
            console.print(card);
            self.broker.note(
                card.notification.id,
                "console",
                Outcome::Shown,
                "there are no toasts",
            );
        }
    }
}

async fn next_event(events: &mut Option<UnboundedReceiver<Event>>) -> Option<Event> {
    events.as_mut()?.recv().await
}
