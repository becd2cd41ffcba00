//! Shows the system's own notifications (toasts), each under a key of the caller's choosing.
//!
//! The caller sends [`Command`]s to a [`Toaster`] and receives [`Event`]s. A background task, in
//! `driver`, applies the commands to the current system's `ToastService`.

mod driver;
#[cfg(target_os = "linux")]
mod gnome;
#[cfg(any(target_os = "macos", test))]
mod macos_actions;
pub mod permission;
// The file that lets the next run withdraw the toasts that a crash left behind.
mod shown_ids;
#[cfg_attr(target_os = "linux", path = "toast/linux.rs")]
#[cfg_attr(target_os = "macos", path = "toast/macos.rs")]
#[cfg_attr(windows, path = "toast/windows.rs")]
mod system;
#[cfg(any(windows, test))]
mod windows_clicks;
#[cfg(any(windows, test))]
mod windows_xml;

use std::time::Duration;

use agentnotify_model::Priority;
use agentnotify_platform::DataDir;
use tokio::sync::mpsc;
use tokio::task::JoinHandle;

use crate::DesktopError;

/// The action of a click on the toast itself.
pub const CLICK_ACTION: &str = "default";
/// The least time for which a toast with a text field shows, so that the user can read it and begin
/// to type. It is the longer of the two durations that Windows has.
const MIN_REPLY_DURATION: Duration = Duration::from_secs(25);
/// How long [`Toaster::stop`] waits for the toasts to be withdrawn.
const STOP_TIMEOUT: Duration = Duration::from_secs(2);
/// How long [`Toaster::stop_without_withdrawing`] gives the task to show a final toast.
const FINAL_TOAST_DELAY: Duration = Duration::from_secs(1);

/// The content of one toast. All text is plain: it is escaped wherever a system would read markup.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Toast {
    /// The heading.
    pub title: String,
    /// The text under the heading, which may be empty.
    pub body: String,
    /// Where the notification came from, such as its project and agent. It is set apart from the
    /// body where the system can do that.
    pub origin: String,
    /// How urgently the system should present the toast.
    pub priority: Priority,
    /// How long the toast shows, or `None` if it stays until it is withdrawn.
    /// A text field can lengthen it: see [`Self::duration_on`].
    pub duration: Option<Duration>,
    /// Whether the caller times the toast itself, which is then not sticky even without a duration.
    pub is_timed_by_caller: bool,
    /// A word for what a click on the toast does. Some services draw it as one more button.
    pub click_label: Option<&'static str>,
    /// The buttons, in order.
    pub buttons: Vec<Button>,
    /// The hint in a text field, whose text [`Event::Replied`] carries. With `None`, or on a system
    /// that has no such fields, the toast has none.
    pub reply_placeholder: Option<String>,
}

impl Toast {
    /// Returns whether the toast is meant to stay until the user deals with it.
    pub fn is_sticky(&self) -> bool {
        self.duration.is_none() && !self.is_timed_by_caller
    }

    /// Returns how long the toast shows on a system that has text fields, or on one that has none.
    pub fn duration_on(&self, has_text_fields: bool) -> Option<Duration> {
        if has_text_fields && self.reply_placeholder.is_some() {
            return Some(self.duration?.max(MIN_REPLY_DURATION));
        }
        self.duration
    }
}

/// A button on a toast.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Button {
    /// The string that [`Event::Activated`] carries when the button is clicked.
    pub action: String,
    /// The text on the button.
    pub label: String,
    /// Whether the button answers a question, so that a stray click on it must not count.
    pub is_answer: bool,
}

/// A request to change what is on the screen.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Command {
    /// Shows the toast, in place of the one with this key.
    Show(String, Toast),
    /// Removes the toast with this key, if there is one.
    Withdraw(String),
}

/// Something that happened to a toast or to the system's notification service.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Event {
    /// The user clicked a toast or one of its buttons.
    Activated {
        /// The key of the clicked toast.
        key: String,
        /// The button's action, or [`CLICK_ACTION`].
        action: String,
    },
    /// The user sent what they had typed into a toast, which may have been withdrawn since.
    Replied {
        /// The key of that toast.
        key: String,
        /// The content of its text field.
        text: String,
    },
    /// A toast left the screen without being withdrawn.
    Closed {
        /// The key of the closed toast.
        key: String,
    },
    /// Toasts can be shown, through the service described.
    Available(String),
    /// The service keeps only this many toasts. While that many are sticky, a further sticky toast
    /// waits for room, and a timed one is dropped.
    Limited(usize),
    /// Showing a toast failed.
    Failed {
        /// The toast that was not shown, or `None` if no toast can be shown.
        key: Option<String>,
        /// The cause, in words for the user.
        reason: DesktopError,
    },
    /// The system's service lost our toasts, or has only now come up.
    Restarted,
}

/// Whether the main thread runs the system's event loop, without which macOS reports no clicks.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum EventLoop {
    /// The loop runs, as it does in the tray app.
    Running,
    /// There is no loop, as in the daemon or before the tray app has started.
    Absent,
}

#[cfg(target_os = "macos")]
impl EventLoop {
    /// Returns whether macOS's notification centre serves this process. Calling it from outside an
    /// app bundle would crash.
    fn can_use_notification_centre(self) -> bool {
        self == Self::Running && mac_usernotifications::check_bundle().is_ok()
    }
}

/// A handle to the task that talks to the system. No call waits for the system.
pub struct Toaster {
    commands: mpsc::UnboundedSender<Command>,
    task: JoinHandle<()>,
}

impl Toaster {
    /// Starts the task, and returns its handle with the receiver of its events.
    pub fn start(dir: &DataDir, event_loop: EventLoop) -> (Self, mpsc::UnboundedReceiver<Event>) {
        let (commands, command_receiver) = mpsc::unbounded_channel();
        let (event_sender, events) = mpsc::unbounded_channel();
        let (signal_sender, signals) = mpsc::unbounded_channel();
        let ids_file = shown_ids::ShownIdsFile::new(dir.cache_dir().join("toasts"));
        let dir = dir.clone();
        let task = tokio::spawn(async move {
            match system::SystemService::connect(&dir, event_loop, signal_sender).await {
                Ok(service) => {
                    let driver = driver::Driver::new(service, ids_file, event_sender);
                    driver.run(command_receiver, signals).await;
                }
                Err(reason) => {
                    let _ = event_sender.send(Event::Failed { key: None, reason });
                }
            }
        });
        (Self { commands, task }, events)
    }

    /// Queues a command for the task.
    pub fn send(&self, command: Command) {
        // Without a desktop the task has ended, and has said why.
        let _ = self.commands.send(command);
    }

    /// Stops the task and withdraws every toast, since their buttons would no longer work.
    pub async fn stop(self) {
        drop(self.commands);
        let _ = tokio::time::timeout(STOP_TIMEOUT, self.task).await;
    }

    /// Stops the task after a second and leaves its toasts up, for a final message before exiting.
    pub async fn stop_without_withdrawing(self) {
        tokio::time::sleep(FINAL_TOAST_DELAY).await;
        self.task.abort();
    }
}

/// One system's notification service. Ids are the system's own.
trait ToastService {
    /// Returns the service's name for `doctor`, or the reason why there is none.
    async fn describe(&mut self) -> Result<String, DesktopError>;
    /// Returns a string that changes when earlier ids no longer refer to our toasts.
    async fn instance_id(&mut self) -> String;
    /// Shows a toast, in place of the toast with the id `replaces` if given, and returns its id.
    async fn show(
        &mut self,
        key: &str,
        toast: &Toast,
        replaces: Option<&str>,
    ) -> Result<String, DesktopError>;
    /// Removes a toast. A toast that is already gone is no error.
    async fn close(&mut self, id: &str);
    /// Returns whether the service shows one toast at a time, and keeps only a few in its queue.
    fn queues_toasts(&self) -> bool {
        false
    }
}

/// An event from the system's service, which names toasts by the system's ids.
#[derive(Debug)]
enum ServiceSignal {
    #[cfg_attr(windows, allow(dead_code, reason = "Windows sends `Clicked`"))]
    Activated {
        id: String,
        action: String,
    },
    #[cfg_attr(windows, allow(dead_code, reason = "Windows sends `Clicked`"))]
    Replied {
        id: String,
        text: String,
    },
    Closed {
        id: String,
    },
    /// A toast has timed out on Windows, which keeps it in the notification centre.
    #[cfg(windows)]
    Hidden,
    /// A click on Windows, whose toast may be one that an earlier run showed.
    #[cfg(any(windows, test))]
    Clicked(windows_clicks::Click),
    #[cfg(target_os = "linux")]
    Stopped,
    #[cfg(any(target_os = "linux", test))]
    Started,
    /// The sticky toasts are no longer presented as they should be.
    #[cfg(any(target_os = "linux", test))]
    Reshow,
}

/// Writes our icon to the cache folder, and returns its path. Notification services take the icon
/// as a file. macOS takes the bundle's.
#[cfg(not(target_os = "macos"))]
pub(crate) fn icon_file(dir: &DataDir) -> Option<std::path::PathBuf> {
    const ICON: &[u8] = include_bytes!("../../../../icons/128x128.png");
    let path = dir.cache_dir().join("icon.png");
    agentnotify_platform::private::create_dir(&dir.cache_dir()).ok()?;
    if std::fs::read(&path).ok().as_deref() != Some(ICON) {
        std::fs::write(&path, ICON).ok()?;
    }
    Some(path)
}
