//! Applies toast commands to the system's notification service, one call at a time.
//!
//! Only the latest request for each key is kept, so a slow or hung service builds no backlog.
//!
//! A key is the caller's name for a toast, and an id is the system's. A toast is timed, or sticky
//! if it stays until it is withdrawn.

mod queueing;
mod stray_clicks;

use std::collections::VecDeque;
use std::time::Duration;

use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender};
use tokio::time::{Instant, sleep_until};

use super::shown_ids::ShownIdsFile;
use super::{Command, Event, ServiceSignal, Toast, ToastService};

/// The least time between two updates of a toast. Faster updates only flicker.
const MIN_UPDATE_INTERVAL: Duration = Duration::from_millis(250);
/// The most toasts tracked before the oldest timed one is closed. Some systems keep expired toasts
/// in a list and never report them closed.
const MAX_SHOWN: usize = 50;
/// How many of the latest toasts with a text field are remembered.
const MAX_REPLY_FIELDS: usize = 1000;

/// The state of the task behind a `Toaster`.
pub struct Driver<S> {
    service: S,
    ids_file: ShownIdsFile,
    events: UnboundedSender<Event>,
    /// The requests not yet applied, by key. `None` asks to withdraw the toast.
    pending: VecDeque<(String, Option<Toast>)>,
    shown: Vec<ShownToast>,
    /// The id and the key of each toast that had a text field, oldest first. They outlast `shown`,
    /// so that text which is sent just as its toast closes is not lost.
    reply_fields: VecDeque<(String, String)>,
    is_available: bool,
    /// When a toast last left the screen, so that another may have taken its place.
    last_departure: Option<Instant>,
}

/// A toast on the screen, with the caller's key and the system's id for it.
struct ShownToast {
    key: String,
    id: String,
    shown_at: Instant,
    is_sticky: bool,
    toast: Toast,
}

impl<S: ToastService> Driver<S> {
    /// Creates a driver that reports to `events`. Nothing happens until [`Self::run`].
    pub fn new(service: S, ids_file: ShownIdsFile, events: UnboundedSender<Event>) -> Self {
        Self {
            service,
            ids_file,
            events,
            pending: VecDeque::new(),
            shown: Vec::new(),
            reply_fields: VecDeque::new(),
            is_available: false,
            last_departure: None,
        }
    }

    /// Closes toasts left by an earlier run, serves commands until their channel closes, and then
    /// withdraws every toast.
    pub async fn run(
        mut self,
        mut commands: UnboundedReceiver<Command>,
        mut signals: UnboundedReceiver<ServiceSignal>,
    ) {
        self.probe_service().await;
        for id in self.ids_file.read(&self.service.instance_id().await) {
            self.service.close(&id).await;
        }
        loop {
            let due = self.next_due();
            tokio::select! {
                // Polling in this order takes in every waiting command before one is applied, so
                // that requests for the same key are merged.
                biased;
                Some(signal) = signals.recv() => self.handle_signal(signal).await,
                command = commands.recv() => match command {
                    Some(command) => self.enqueue(command),
                    None => break,
                },
                index = wait_until_due(due) => self.apply_pending(index).await,
            }
        }
        for shown in std::mem::take(&mut self.shown) {
            self.service.close(&shown.id).await;
        }
        self.save_shown_ids().await;
    }

    fn enqueue(&mut self, command: Command) {
        let (key, toast) = match command {
            Command::Show(key, toast) => (key, Some(toast)),
            Command::Withdraw(key) => (key, None),
        };
        self.pending.retain(|(other, _)| *other != key);
        // There is nothing to withdraw if the toast never reached the screen.
        if toast.is_some() || self.shown.iter().any(|shown| shown.key == key) {
            self.pending.push_back((key, toast));
        }
    }

    /// Returns the index of the pending request to apply next, and when it is due.
    fn next_due(&self) -> Option<(usize, Instant)> {
        let now = Instant::now();
        let due = |(key, toast): &(String, Option<Toast>)| {
            // Only an update of a toast that is on the screen must wait. Anything else is due now.
            match self.shown.iter().find(|shown| shown.key == *key) {
                Some(shown) if toast.is_some() => now.max(shown.shown_at + MIN_UPDATE_INTERVAL),
                _ => now,
            }
        };
        let has_room = |(key, toast): &(String, Option<Toast>)| {
            toast.as_ref().is_none_or(|toast| !self.must_wait_for_room(key, toast))
        };
        let ready = self.pending.iter().enumerate().filter(|(_, request)| has_room(request));
        ready.map(|(index, request)| (index, due(request))).min_by_key(|(_, at)| *at)
    }

    /// Takes the request at `index` out of `pending`, and applies it.
    async fn apply_pending(&mut self, index: usize) {
        let Some((key, toast)) = self.pending.remove(index) else { return };
        let earlier = self.take_shown(|shown| shown.key == key);
        match (toast, earlier) {
            (Some(toast), earlier) => self.show(key, &toast, earlier).await,
            (None, Some(earlier)) => {
                self.close(&earlier.id).await;
                self.advance_queue().await;
            }
            (None, None) => return,
        }
        self.save_shown_ids().await;
    }

    async fn show(&mut self, key: String, toast: &Toast, earlier: Option<ShownToast>) {
        if earlier.is_none() && !self.make_room(&key).await {
            return;
        }
        match self.service.show(&key, toast, earlier.as_ref().map(|shown| &*shown.id)).await {
            Ok(id) => {
                self.remember_reply_field(&id, &key, toast);
                self.shown.push(ShownToast {
                    key,
                    id,
                    shown_at: Instant::now(),
                    is_sticky: toast.is_sticky(),
                    toast: toast.clone(),
                });
                if !self.is_available {
                    self.probe_service().await;
                }
            }
            Err(reason) => {
                // The toast that was to be replaced may still be on the screen, so keep tracking
                // it.
                self.shown.extend(earlier);
                self.is_available = false;
                self.emit(Event::Failed { key: Some(key), reason });
            }
        }
        if self.shown.len() > MAX_SHOWN
            && let Some(oldest) = self.take_shown(|shown| !shown.is_sticky)
        {
            self.close(&oldest.id).await;
        }
    }

    fn remember_reply_field(&mut self, id: &str, key: &str, toast: &Toast) {
        // An update may take the field away, but text that was typed before it still counts.
        let has_field = toast.reply_placeholder.is_some();
        self.reply_fields.retain(|(other, owner)| other != id || (owner == key && !has_field));
        if has_field {
            self.reply_fields.push_back((id.to_owned(), key.to_owned()));
        }
        if self.reply_fields.len() > MAX_REPLY_FIELDS {
            self.reply_fields.pop_front();
        }
    }

    async fn handle_signal(&mut self, signal: ServiceSignal) {
        match signal {
            ServiceSignal::Activated { id, action } => {
                let Some(shown) = self.shown.iter().find(|shown| shown.id == id) else { return };
                if self.is_stray_click(&shown.toast, &action) {
                    // The click has closed the toast, whose question is still open.
                    self.reshow(&id).await;
                } else {
                    self.emit(Event::Activated { key: shown.key.clone(), action });
                    self.note_departure();
                }
            }
            ServiceSignal::Replied { id, text } => {
                if let Some((_, key)) = self.reply_fields.iter().find(|(other, _)| *other == id) {
                    self.emit(Event::Replied { key: key.clone(), text });
                }
            }
            ServiceSignal::Closed { id } => {
                if let Some(ShownToast { key, .. }) = self.take_shown(|shown| shown.id == id) {
                    self.emit(Event::Closed { key });
                }
                // Another app's toast makes way for ours just as one of our own does.
                self.note_departure();
            }
            #[cfg(windows)]
            ServiceSignal::Hidden => self.note_departure(),
            #[cfg(any(windows, test))]
            ServiceSignal::Clicked(super::windows_clicks::Click { key, event }) => {
                if let Event::Activated { action, .. } = &event
                    && let Some(shown) = self.shown.iter().find(|shown| shown.key == key)
                    && self.is_stray_click(&shown.toast, action)
                {
                    let id = shown.id.clone();
                    self.reshow(&id).await;
                    return;
                }
                self.emit(event);
                self.note_departure();
                // If the clicked toast was an earlier run's, this run may have shown it anew.
                if let Some(shown) = self.take_shown(|shown| shown.key == key) {
                    self.service.close(&shown.id).await;
                    self.emit(Event::Closed { key });
                }
            }
            #[cfg(any(target_os = "linux", test))]
            ServiceSignal::Reshow => self.reshow_sticky().await,
            #[cfg(target_os = "linux")]
            ServiceSignal::Stopped => {
                // Some services exit when idle and start on demand. That matters only if a sticky
                // toast was showing.
                let had_sticky = self.shown.iter().any(|shown| shown.is_sticky);
                self.shown.clear();
                // The next service gives the same ids to other toasts.
                self.reply_fields.clear();
                if had_sticky {
                    self.emit(Event::Restarted);
                }
            }
            #[cfg(any(target_os = "linux", test))]
            ServiceSignal::Started => {
                if !self.is_available {
                    self.probe_service().await;
                    self.emit(Event::Restarted);
                }
            }
        }
    }

    /// Checks whether the service is available, and emits the result.
    async fn probe_service(&mut self) {
        let outcome = self.service.describe().await;
        self.is_available = outcome.is_ok();
        if self.service.queues_toasts() {
            self.emit(Event::Limited(queueing::MAX_KEPT));
        }
        self.emit(match outcome {
            Ok(description) => Event::Available(description),
            Err(reason) => Event::Failed { key: None, reason },
        });
    }

    /// Takes the toast with this id off the screen.
    async fn close(&mut self, id: &str) {
        self.service.close(id).await;
        self.note_departure();
    }

    fn take_shown(&mut self, predicate: impl Fn(&ShownToast) -> bool) -> Option<ShownToast> {
        let index = self.shown.iter().position(predicate)?;
        Some(self.shown.remove(index))
    }

    async fn save_shown_ids(&mut self) {
        let instance = self.service.instance_id().await;
        self.ids_file.write(&instance, self.shown.iter().map(|shown| &*shown.id));
    }

    fn emit(&self, event: Event) {
        // Nobody listens only while the program stops.
        let _ = self.events.send(event);
    }
}

/// Waits until a pending request is due, and returns its index. With none, it waits for ever.
async fn wait_until_due(due: Option<(usize, Instant)>) -> usize {
    let Some((index, time)) = due else { return std::future::pending().await };
    // A timer would round a time that has passed up to the next millisecond.
    if time > Instant::now() {
        sleep_until(time).await;
    }
    index
}

#[cfg(test)]
mod tests {
    use std::sync::{Arc, Mutex};

    use tokio::sync::mpsc::unbounded_channel;

    use super::*;
    use crate::DesktopError;

    /// A notification service that records the calls it gets.
    #[derive(Clone, Default)]
    pub(super) struct Recorder(pub(super) Arc<Mutex<Vec<String>>>);

    impl ToastService for Recorder {
        async fn describe(&mut self) -> Result<String, DesktopError> {
            Ok("a recorder".into())
        }

        async fn instance_id(&mut self) -> String {
            "one".into()
        }

        async fn show(
            &mut self,
            key: &str,
            toast: &Toast,
            replaces: Option<&str>,
        ) -> Result<String, DesktopError> {
            let verb = if replaces.is_some() { "update" } else { "show" };
            self.0.lock().unwrap().push(format!("{verb} {key} {}", toast.title));
            Ok(key.to_uppercase())
        }

        async fn close(&mut self, id: &str) {
            self.0.lock().unwrap().push(format!("close {id}"));
        }
    }

    fn show(key: &str, title: impl ToString) -> Command {
        Command::Show(key.into(), Toast { title: title.to_string(), ..Toast::default() })
    }

    #[tokio::test]
    async fn text_counts_after_its_toast_has_closed_but_only_for_a_toast_with_a_field() {
        let folder = tempfile::tempdir().unwrap();
        let ids_file = ShownIdsFile::new(folder.path().join("toasts"));
        let (event_sender, mut events) = unbounded_channel();
        let mut driver = Driver::new(Recorder::default(), ids_file, event_sender);
        driver.is_available = true;
        let with_field = Toast { reply_placeholder: Some("Reply".into()), ..Toast::default() };
        for command in
            [Command::Show("a".into(), with_field), show("b", 0), Command::Withdraw("a".into())]
        {
            driver.enqueue(command);
            driver.apply_pending(0).await;
        }
        for id in ["A", "B", "foreign"] {
            driver.handle_signal(ServiceSignal::Replied { id: id.into(), text: id.into() }).await;
        }
        assert_eq!(events.try_recv(), Ok(Event::Replied { key: "a".into(), text: "A".into() }));
        assert!(events.is_empty());
    }

    #[tokio::test]
    async fn a_click_on_windows_counts_whichever_run_showed_the_toast() {
        let folder = tempfile::tempdir().unwrap();
        let ids_file = ShownIdsFile::new(folder.path().join("toasts"));
        let (event_sender, mut events) = unbounded_channel();
        let recorder = Recorder::default();
        let mut driver = Driver::new(recorder.clone(), ids_file, event_sender);
        driver.is_available = true;
        driver.enqueue(show("new", 0));
        driver.apply_pending(0).await;
        let done = |key: &str| Event::Activated { key: key.into(), action: "done".into() };
        for key in ["old", "new"] {
            let click = crate::toast::windows_clicks::Click { key: key.into(), event: done(key) };
            driver.handle_signal(ServiceSignal::Clicked(click)).await;
        }
        let events: Vec<_> = std::iter::from_fn(|| events.try_recv().ok()).collect();
        assert_eq!(events, [done("old"), done("new"), Event::Closed { key: "new".into() }]);
        assert_eq!(*recorder.0.lock().unwrap(), ["show new 0", "close NEW"]);
    }

    #[tokio::test(start_paused = true)]
    async fn rapid_updates_are_merged_and_leftover_toasts_are_closed() {
        let folder = tempfile::tempdir().unwrap();
        let ids_file = ShownIdsFile::new(folder.path().join("toasts"));
        // An earlier run left this toast behind. "one" is the recorder's instance id.
        ids_file.write("one", ["CRASHED"].into_iter());
        let recorder = Recorder::default();
        let (commands, command_receiver) = unbounded_channel();
        let (signals, signal_receiver) = unbounded_channel();
        let (event_sender, mut events) = unbounded_channel();

        let script = async move {
            for command in [show("gone", 0), Command::Withdraw("gone".into()), show("b", 0)] {
                commands.send(command).unwrap();
            }
            for count in 1..=20 {
                commands.send(show("a", count)).unwrap();
                tokio::time::sleep(MIN_UPDATE_INTERVAL / 50).await;
            }
            signals
                .send(ServiceSignal::Activated { id: "foreign".into(), action: "x".into() })
                .unwrap();
            signals.send(ServiceSignal::Started).unwrap();
            signals.send(ServiceSignal::Closed { id: "B".into() }).unwrap();
            tokio::time::sleep(MIN_UPDATE_INTERVAL).await;
        };
        tokio::join!(
            Driver::new(recorder.clone(), ids_file, event_sender)
                .run(command_receiver, signal_receiver),
            script
        );

        let calls = recorder.0.lock().unwrap();
        // "gone" is withdrawn before it shows, and the updates 2 to 19 of "a" are merged away. "b"
        // needs no closing at the end, because the service reported it closed.
        assert_eq!(*calls, ["close CRASHED", "show b 0", "show a 1", "update a 20", "close A"]);
        let events: Vec<_> = std::iter::from_fn(|| events.try_recv().ok()).collect();
        assert_eq!(
            events,
            [Event::Available("a recorder".into()), Event::Closed { key: "b".into() }]
        );
    }
}
