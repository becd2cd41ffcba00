//! When the popover exists and when it shows.
//!
//! A webview costs some 190 MB, so it is made on demand, kept while it is likely to be wanted
//! again, and then dropped. All of this runs on a thread of its own, since window calls wait for
//! the main thread.

mod placement;
mod window;

use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use agentnotify_model::NotificationId;
use agentnotifyd::BrokerHost;
pub use placement::Point;
use tauri::{AppHandle, State};
use window::Window;

use crate::main_window::{self, Page};

/// How long the webview outlives its last use, unless something is waiting.
const IDLE_WEBVIEW_LIFETIME: Duration = Duration::from_secs(120);
/// The click or key that is meant to close the popover takes its focus first, which closes it.
const MIN_REOPEN_DELAY: Duration = Duration::from_millis(350);
/// At login the panel may start after us.
const TRAY_WAIT_TIMEOUT: Duration = Duration::from_secs(3);

#[derive(Debug)]
pub enum PopoverRequest {
    Show,
    /// Shows it with this notification selected.
    ShowCard(NotificationId),
    /// With the place of the click on the tray icon, if it was one.
    Toggle(Option<Point>),
    Hide,
    /// It takes the popover's place.
    OpenMainWindow(Page),
    PageLoaded,
    LostFocus,
    SetHasTray(bool),
    SetAnyoneWaiting(bool),
}

#[derive(Clone)]
pub struct Popover(mpsc::Sender<PopoverRequest>);

pub type RequestReceiver = mpsc::Receiver<PopoverRequest>;

#[tauri::command]
pub fn hide_popover(popover: State<'_, Popover>) {
    popover.send(PopoverRequest::Hide);
}

#[tauri::command]
pub fn open_main_window(popover: State<'_, Popover>, page: Page) {
    popover.send(PopoverRequest::OpenMainWindow(page));
}

impl Popover {
    /// Wishes wait in the channel until [`Self::start`].
    pub fn channel() -> (Self, RequestReceiver) {
        let (sender, wishes) = mpsc::channel();
        (Self(sender), wishes)
    }

    pub fn send(&self, wish: PopoverRequest) {
        // The keeper ends only with the process.
        let _ = self.0.send(wish);
    }

    pub fn start(&self, app: &AppHandle, host: Arc<BrokerHost>, wishes: RequestReceiver) {
        let keeper = Controller {
            app: app.clone(),
            host,
            popover: self.clone(),
            window: None,
            should_show: false,
            card_to_select: None,
            last_click: None,
            lost_focus_at: None,
            hidden_at: Instant::now(),
            has_tray: false,
            tray_missing_since: None,
            is_anyone_waiting: false,
        };
        std::thread::spawn(move || keeper.run(&wishes));
    }
}

struct Controller {
    app: AppHandle,
    host: Arc<BrokerHost>,
    popover: Popover,
    window: Option<Window>,
    /// It is showing, or will as soon as its page has loaded.
    should_show: bool,
    /// The notification to select when it next shows.
    card_to_select: Option<NotificationId>,
    last_click: Option<Point>,
    lost_focus_at: Option<Instant>,
    hidden_at: Instant,
    has_tray: bool,
    /// Until the main window has been opened in the tray's stead.
    tray_missing_since: Option<Instant>,
    is_anyone_waiting: bool,
}

impl Controller {
    fn run(mut self, wishes: &RequestReceiver) {
        loop {
            let deadline =
                self.webview_drop_deadline().into_iter().chain(self.tray_wait_deadline()).min();
            let wait = deadline
                .map_or(Duration::MAX, |time| time.saturating_duration_since(Instant::now()));
            let outcome = match wishes.recv_timeout(wait) {
                Ok(wish) => self.handle_request(wish),
                Err(RecvTimeoutError::Timeout) => self.handle_deadline(),
                Err(RecvTimeoutError::Disconnected) => return,
            };
            if let Err(error) = outcome {
                tracing::warn!("the popover failed: {error}");
                (self.window, self.should_show) = (None, false);
            }
            self.host.broker().surfaces().set_popover_open(self.is_showing());
        }
    }

    fn is_showing(&self) -> bool {
        self.should_show && self.window.as_ref().is_some_and(|window| window.is_loaded)
    }

    fn webview_drop_deadline(&self) -> Option<Instant> {
        (self.window.is_some() && !self.should_show && !self.is_anyone_waiting)
            .then(|| self.hidden_at + IDLE_WEBVIEW_LIFETIME)
    }

    fn tray_wait_deadline(&self) -> Option<Instant> {
        self.tray_missing_since.map(|since| since + TRAY_WAIT_TIMEOUT)
    }

    fn handle_deadline(&mut self) -> tauri::Result<()> {
        if self.tray_wait_deadline().is_some_and(|time| time <= Instant::now()) {
            self.tray_missing_since = None;
            return self.handle_request(PopoverRequest::OpenMainWindow(Page::Start));
        }
        self.window = None;
        Ok(())
    }

    fn handle_request(&mut self, wish: PopoverRequest) -> tauri::Result<()> {
        match wish {
            PopoverRequest::Show => self.show()?,
            PopoverRequest::ShowCard(id) => {
                self.card_to_select = Some(id);
                self.show()?;
            }
            PopoverRequest::Hide => self.hide()?,
            PopoverRequest::OpenMainWindow(page) => {
                main_window::open(&self.app, &self.host.window_access(), page)?;
                self.hide()?;
            }
            PopoverRequest::Toggle(click) => {
                self.last_click = click.or(self.last_click);
                let just_closed =
                    self.lost_focus_at.take().is_some_and(|time| time.elapsed() < MIN_REOPEN_DELAY);
                if self.should_show || just_closed { self.hide()? } else { self.show()? }
            }
            PopoverRequest::PageLoaded => {
                self.window.iter_mut().for_each(|window| window.is_loaded = true);
                if self.should_show {
                    self.show()?;
                }
            }
            PopoverRequest::LostFocus if self.is_showing() => {
                self.lost_focus_at = Some(Instant::now());
                self.hide()?;
            }
            PopoverRequest::LostFocus => {}
            PopoverRequest::SetHasTray(present) => {
                // Only a tray that was never there opens the window: a panel's crash must not take the keyboard.
                let never_seen = !present && !self.has_tray;
                self.tray_missing_since = never_seen.then(Instant::now);
                self.has_tray = present;
            }
            PopoverRequest::SetAnyoneWaiting(anyone) => self.is_anyone_waiting = anyone,
        }
        Ok(())
    }

    fn show(&mut self) -> tauri::Result<()> {
        self.should_show = true;
        let window = match self.window.take() {
            Some(window) => window,
            None => Window::create(&self.app, &self.host.window_access(), &self.popover)?,
        };
        let window = self.window.insert(window);
        if window.is_loaded {
            window.show(self.last_click, self.card_to_select.take())
        } else {
            Ok(())
        }
    }

    fn hide(&mut self) -> tauri::Result<()> {
        (self.should_show, self.card_to_select, self.hidden_at) = (false, None, Instant::now());
        self.window.as_ref().map_or(Ok(()), Window::hide)
    }
}
