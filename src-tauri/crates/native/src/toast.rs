//! Native toasts, each under a key of the caller's choosing.

mod driver;
mod shown_ids;
#[cfg_attr(target_os = "linux", path = "toast/linux.rs")]
#[cfg_attr(target_os = "macos", path = "toast/macos.rs")]
#[cfg_attr(windows, path = "toast/windows.rs")]
mod system;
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

/// All text is plain: it is escaped wherever a system would read markup.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Toast {
    pub title: String,
    pub body: String,
    /// Who it is from. It is set apart from the body where the system can do that.
    pub origin: String,
    pub priority: Priority,
    /// `None` for one that stays until it is withdrawn.
    pub duration: Option<Duration>,
    /// What a click on it does, in a word. Some services draw that as one more button.
    pub click_label: Option<&'static str>,
    pub buttons: Vec<Button>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Button {
    pub action: String,
    pub label: String,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Command {
    /// Shows the toast, in place of the one with this key.
    Show(String, Toast),
    Withdraw(String),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Event {
    /// The person chose a button, or [`CLICK`].
    Activated { key: String, action: String },
    /// It left the screen, though it was not withdrawn.
    Closed { key: String },
    /// Toasts can be shown, through the service described.
    Available(String),
    /// The toast with this key was not shown; without a key, none can be.
    Failed { key: Option<String>, reason: DesktopError },
    /// The system's service lost our toasts, or has only now come up.
    Restarted,
}

/// A handle to the task that talks to the system. No call waits for the system.
pub struct Toaster {
    commands: mpsc::UnboundedSender<Command>,
    task: JoinHandle<()>,
}

impl Toaster {
    /// `has_event_loop` tells whether the main thread runs the system's event loop, without which
    /// macOS reports no clicks.
    pub fn start(dir: &DataDir, has_event_loop: bool) -> (Self, mpsc::UnboundedReceiver<Event>) {
        let (commands, commands_out) = mpsc::unbounded_channel();
        let (events_in, events) = mpsc::unbounded_channel();
        let (signals_in, signals) = mpsc::unbounded_channel();
        let ledger = shown_ids::ShownIdsFile::new(dir.cache_dir().join("toasts"));
        let dir = dir.clone();
        let task = tokio::spawn(async move {
            match system::SystemService::connect(&dir, has_event_loop, signals_in).await {
                Ok(system) => {
                    driver::Driver::new(system, ledger, events_in).run(commands_out, signals).await
                }
                Err(reason) => drop(events_in.send(Event::Failed { key: None, reason })),
            }
        });
        (Self { commands, task }, events)
    }

    pub fn send(&self, command: Command) {
        // Without a desktop the task has ended, and has said why.
        let _ = self.commands.send(command);
    }

    /// Withdraws every toast, since their buttons would no longer work.
    pub async fn stop(self) {
        drop(self.commands);
        let _ = tokio::time::timeout(Duration::from_secs(2), self.task).await;
    }

    /// Ends without withdrawing what is shown, for a last word before exiting.
    pub async fn stop_without_withdrawing(self) {
        tokio::time::sleep(Duration::from_secs(1)).await;
        self.task.abort();
    }
}

/// One system's notification service. Ids are the system's own.
trait ToastService {
    /// Names the service for `doctor`, or tells why there is none.
    async fn describe(&mut self) -> Result<String, DesktopError>;
    /// Changes when ids that were given out earlier stop meaning our toasts.
    async fn instance_id(&mut self) -> String;
    async fn show(
        &mut self,
        key: &str,
        toast: &Toast,
        replaces: Option<&str>,
    ) -> Result<String, DesktopError>;
    async fn close(&mut self, id: &str);
}

/// What a service tells of its own accord.
#[derive(Debug)]
enum ServiceSignal {
    Activated {
        id: String,
        action: String,
    },
    Closed {
        id: String,
    },
    #[cfg(target_os = "linux")]
    Stopped,
    #[cfg(any(target_os = "linux", test))]
    Started,
}

/// Notification services take the icon as a file. macOS takes the bundle's.
#[cfg(not(target_os = "macos"))]
fn icon_file(dir: &DataDir) -> Option<std::path::PathBuf> {
    const ICON: &[u8] = include_bytes!("../../../../icons/128x128.png");
    let path = dir.cache_dir().join("icon.png");
    agentnotify_platform::private::create_dir(&dir.cache_dir()).ok()?;
    if std::fs::read(&path).ok().as_deref() != Some(ICON) {
        std::fs::write(&path, ICON).ok()?;
    }
    Some(path)
}
