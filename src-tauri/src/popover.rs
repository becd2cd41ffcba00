//! Controls the popover, the small window with the list of notifications beside the tray icon.
//!
//! A webview costs some 190 MB, so it is made on demand, kept while it is likely to be wanted
//! again, and then dropped. All of this runs on a thread of its own, since window calls wait for
//! the main thread.

mod placement;
mod window;

use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use agentnotify_broker::PopoverLog;
use agentnotify_model::NotificationId;
use agentnotifyd::BrokerHost;
pub use placement::Point;
use tauri::{AppHandle, Manager, State};
use window::Window;
#[cfg(not(target_os = "linux"))]
pub use window::icon_center;

use crate::main_window::{self, Page};

/// How long the webview outlives its last use, unless an agent is waiting for the user.
const IDLE_WEBVIEW_LIFETIME: Duration = Duration::from_secs(120);
/// How long after losing the focus a toggle still counts as "close". The click or key that is meant
/// to close the popover takes its focus first, which already closes it.
const MIN_REOPEN_DELAY: Duration = Duration::from_millis(350);
/// How long to wait for a tray before opening the main window instead. On Linux the tray is part of
/// the desktop's panel (its taskbar), which at login may start after us.
const TRAY_WAIT_TIMEOUT: Duration = Duration::from_secs(3);

/// A message to the popover's thread.
#[derive(Debug)]
pub enum PopoverRequest {
    /// Creates the webview if there is none, and shows it once its page has loaded.
    Show,
    /// Shows the popover with this notification selected.
    ShowCard(NotificationId),
    /// Shows or hides the popover. The point is where the tray icon was clicked, if it was.
    Toggle(Option<Point>),
    /// Keeps the hidden webview for [`IDLE_WEBVIEW_LIFETIME`], so that it reopens quickly.
    Hide,
    /// Opens the main window at this page, and hides the popover.
    OpenMainWindow(Page),
    /// Reports that the popover's page has loaded, so the window can be shown.
    PageLoaded,
    /// Reports that the popover has the keyboard.
    GainedFocus,
    /// Reports that another window took the keyboard.
    LostFocus,
    /// Reports whether the desktop has a tray to show our icon. It is sent at the start, and then
    /// whenever a tray appears or disappears.
    SetHasTray(bool),
    /// Reports whether any agent is waiting, in which case the webview is kept ready.
    SetAnyoneWaiting(bool),
}

/// A handle for sending requests to the popover's thread.
#[derive(Clone)]
pub struct Popover(mpsc::Sender<PopoverRequest>);

/// The receiving end of a [`Popover`], to be passed to [`Popover::start`].
pub type RequestReceiver = mpsc::Receiver<PopoverRequest>;

/// Hides the popover, at its page's request.
#[tauri::command]
pub fn hide_popover(popover: State<'_, Popover>) {
    popover.send(PopoverRequest::Hide);
}

/// Opens the main window, at the request of the popover's page.
#[tauri::command]
pub fn open_main_window(popover: State<'_, Popover>, page: Page) {
    popover.send(PopoverRequest::OpenMainWindow(page));
}

impl Popover {
    /// Creates a handle and its receiver. Requests wait in the channel until [`Self::start`].
    pub fn channel() -> (Self, RequestReceiver) {
        let (sender, requests) = mpsc::channel();
        (Self(sender), requests)
    }

    /// Queues a request, without waiting for it to be handled.
    pub fn send(&self, request: PopoverRequest) {
        // The popover's thread ends only with the process.
        let _ = self.0.send(request);
    }

    /// Spawns the thread that handles the requests.
    pub fn start(&self, app: &AppHandle, broker_host: Arc<BrokerHost>, requests: RequestReceiver) {
        let (broker, popover) = (broker_host.broker().clone(), self.clone());
        tauri::async_runtime::spawn(async move {
            loop {
                broker.surfaces().popover_log().close_requested().await;
                popover.send(PopoverRequest::Hide);
            }
        });
        let controller = Controller {
            app: app.clone(),
            broker_host,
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
        std::thread::spawn(move || controller.run(&requests));
    }
}

/// The state of the popover's thread.
struct Controller {
    app: AppHandle,
    /// The running broker. Its `window_access` is the address and token with which a window's page
    /// calls the API.
    broker_host: Arc<BrokerHost>,
    popover: Popover,
    window: Option<Window>,
    /// Whether the popover is showing, or will as soon as its page has loaded.
    should_show: bool,
    /// The notification to select when it next shows.
    card_to_select: Option<NotificationId>,
    last_click: Option<Point>,
    lost_focus_at: Option<Instant>,
    hidden_at: Instant,
    has_tray: bool,
    /// Since when there has been no tray. Cleared once the main window has opened in its place.
    tray_missing_since: Option<Instant>,
    is_anyone_waiting: bool,
}

impl Controller {
    fn run(mut self, requests: &RequestReceiver) {
        loop {
            let deadlines = [self.webview_drop_deadline(), self.tray_wait_deadline()];
            let wait = match deadlines.into_iter().flatten().min() {
                Some(deadline) => deadline.saturating_duration_since(Instant::now()),
                None => Duration::MAX,
            };
            let outcome = match requests.recv_timeout(wait) {
                Ok(request) => self.handle_request(request),
                Err(RecvTimeoutError::Timeout) => self.handle_deadline(),
                Err(RecvTimeoutError::Disconnected) => return,
            };
            if let Err(error) = outcome {
                tracing::warn!("the popover failed: {error}");
                self.window = None;
                self.should_show = false;
            }
            self.log().set_showing(self.is_showing());
            // `surfaces` tracks the places that show notifications. Toasts are hidden while the
            // popover is open, but not for one that the system has failed to bring into sight.
            let has_focus = self.window.as_ref().is_some_and(|window| window.has_focus);
            self.broker_host.broker().surfaces().set_popover_open(self.is_showing() && has_focus);
        }
    }

    fn log(&self) -> &PopoverLog {
        self.broker_host.broker().surfaces().popover_log()
    }

    fn is_showing(&self) -> bool {
        self.should_show && self.window.as_ref().is_some_and(|window| window.is_loaded)
    }

    /// Returns when the hidden webview should be dropped, or `None` while it is needed or absent.
    fn webview_drop_deadline(&self) -> Option<Instant> {
        if self.window.is_none() || self.should_show || self.is_anyone_waiting {
            return None;
        }
        Some(self.hidden_at + IDLE_WEBVIEW_LIFETIME)
    }

    fn tray_wait_deadline(&self) -> Option<Instant> {
        self.tray_missing_since.map(|since| since + TRAY_WAIT_TIMEOUT)
    }

    fn handle_deadline(&mut self) -> tauri::Result<()> {
        if self.tray_wait_deadline().is_some_and(|time| time <= Instant::now()) {
            self.tray_missing_since = None;
            // An open window, such as that of the first run, keeps its page.
            if self.app.get_webview_window(main_window::LABEL).is_some() {
                return Ok(());
            }
            return self.handle_request(PopoverRequest::OpenMainWindow(Page::Start));
        }
        // The only other deadline is the hidden webview's. Dropping the window destroys that
        // webview.
        self.window = None;
        Ok(())
    }

    fn handle_request(&mut self, request: PopoverRequest) -> tauri::Result<()> {
        match request {
            PopoverRequest::Show => self.show()?,
            PopoverRequest::ShowCard(id) => {
                self.card_to_select = Some(id);
                self.show()?;
            }
            PopoverRequest::Hide => self.hide()?,
            PopoverRequest::OpenMainWindow(page) => {
                main_window::open(&self.app, &self.broker_host.window_access(), page)?;
                self.hide()?;
            }
            PopoverRequest::Toggle(click) => {
                match click {
                    Some(_) => self.log().count_tray_click(),
                    None => self.log().count_hotkey_press(),
                }
                self.last_click = click.or(self.last_click);
                let lost_focus_at = self.lost_focus_at.take();
                let just_closed =
                    lost_focus_at.is_some_and(|time| time.elapsed() < MIN_REOPEN_DELAY);
                if self.should_show || just_closed { self.hide()? } else { self.show()? }
            }
            PopoverRequest::PageLoaded => {
                if let Some(window) = &mut self.window {
                    window.is_loaded = true;
                }
                if self.should_show {
                    self.show()?;
                }
            }
            PopoverRequest::GainedFocus => self.set_has_focus(true),
            PopoverRequest::LostFocus => {
                self.set_has_focus(false);
                if self.is_showing() {
                    self.lost_focus_at = Some(Instant::now());
                    self.hide()?;
                }
            }
            PopoverRequest::SetHasTray(has_tray) => {
                // Only a tray that was never there opens the main window, which would otherwise
                // take the keyboard whenever the panel crashed. The previous value is enough to
                // tell: after the first report only changes are sent, so a tray that disappears is
                // reported just once.
                let never_seen = !has_tray && !self.has_tray;
                self.tray_missing_since = if never_seen { Some(Instant::now()) } else { None };
                self.has_tray = has_tray;
            }
            PopoverRequest::SetAnyoneWaiting(is_waiting) => self.is_anyone_waiting = is_waiting,
        }
        Ok(())
    }

    fn set_has_focus(&mut self, has_focus: bool) {
        if let Some(window) = &mut self.window {
            window.has_focus = has_focus;
        }
    }

    fn show(&mut self) -> tauri::Result<()> {
        self.should_show = true;
        let window = match self.window.take() {
            Some(window) => window,
            None => Window::create(&self.app, &self.broker_host.window_access(), &self.popover)?,
        };
        let window = self.window.insert(window);
        if window.is_loaded {
            window.show(self.last_click, self.card_to_select.take())
        } else {
            Ok(())
        }
    }

    fn hide(&mut self) -> tauri::Result<()> {
        self.should_show = false;
        self.card_to_select = None;
        self.hidden_at = Instant::now();
        match &self.window {
            Some(window) => window.hide(),
            None => Ok(()),
        }
    }
}
