//! Shows toasts on macOS through the user notification centre, which serves only a signed app
//! bundle. Any other program falls back on AppleScript, whose toasts have no buttons and cannot be
//! withdrawn.

use std::collections::{HashMap, HashSet};
use std::process::Stdio;
use std::ptr::NonNull;
use std::time::Duration;

use agentnotify_platform::DataDir;
use block2::RcBlock;
use mac_usernotifications::action::ActionCategory;
use mac_usernotifications::{self as centre, Action, NotificationResponse};
use objc2::rc::autoreleasepool;
use objc2_foundation::NSSet;
use objc2_user_notifications::{UNNotificationCategory, UNUserNotificationCenter};
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};
use tokio::task::AbortHandle;

use super::{CLICK_ACTION, EventLoop, ServiceSignal, Toast, ToastService, macos_actions};
use crate::DesktopError;

/// The most sets of buttons. None can be removed, and all are sent again with each toast.
const MAX_CATEGORIES: usize = 500;
/// How long a toast waits for the system to take a new set of buttons.
const REGISTRATION_TIMEOUT: Duration = Duration::from_secs(1);

/// The notification centre or, outside an app bundle, AppleScript.
pub struct SystemService {
    is_bundled: bool,
    dir_fingerprint: String,
    signals: UnboundedSender<ServiceSignal>,
    /// The tasks that wait for a click on each toast, by the toast's id.
    listeners: HashMap<String, AbortHandle>,
    /// The ids of the sets of buttons that the system knows.
    categories: HashSet<String>,
}

impl SystemService {
    /// Chooses between the notification centre and AppleScript.
    pub async fn connect(
        dir: &DataDir,
        event_loop: EventLoop,
        signals: UnboundedSender<ServiceSignal>,
    ) -> Result<Self, DesktopError> {
        Ok(Self {
            is_bundled: event_loop.can_use_notification_centre(),
            dir_fingerprint: dir.fingerprint(),
            signals,
            listeners: HashMap::new(),
            categories: HashSet::new(),
        })
    }

    /// Posts a toast to the notification centre, and spawns a task that awaits the response.
    async fn post(&mut self, id: &str, toast: &Toast) -> Result<(), DesktopError> {
        let mut content = notify_rust::Notification::new();
        content.summary(&toast.title).subtitle(&toast.origin).body(&toast.body);
        // notify-rust's own handle can only block for the response, so the response is awaited
        // through the library underneath it. No interruption level is set, which macOS 11 lacks.
        let mut request = centre::Notification::from(&content).id(id);
        if let Some(duration) = macos_actions::timeout(toast) {
            request = request.timeout(duration);
        }
        if self.register_category(toast).await {
            for action in actions(toast) {
                request = request.action(action);
            }
        }
        self.stop_listening(id);
        let handle = request.send().await.map_err(DesktopError::new)?;

        let signals = self.signals.clone();
        let own_id = id.to_owned();
        let toast = toast.clone();
        let listener = tokio::spawn(async move {
            let Ok(response) = handle.response().await else { return };
            if let Some(signal) = to_signal(&own_id, &toast, response) {
                let _ = signals.send(signal);
            }
            let _ = signals.send(ServiceSignal::Closed { id: own_id });
        });
        self.listeners.retain(|_, listener| !listener.is_finished());
        self.listeners.insert(id.to_owned(), listener.abort_handle());
        Ok(())
    }

    /// Makes the toast's set of buttons known to the system, and returns whether it is. The library
    /// would register a set and post at once, and the toast could then be drawn without it.
    async fn register_category(&mut self, toast: &Toast) -> bool {
        let id = macos_actions::category_id(toast);
        if id.is_empty() || self.categories.contains(&id) {
            return true;
        }
        if self.categories.len() >= MAX_CATEGORIES {
            return false;
        }
        actions(toast)
            .into_iter()
            .fold(ActionCategory::new(&id), ActionCategory::action)
            .register();
        self.categories.insert(id);
        let _ = tokio::time::timeout(REGISTRATION_TIMEOUT, wait_for_categories()).await;
        true
    }

    fn stop_listening(&mut self, id: &str) {
        if let Some(listener) = self.listeners.remove(id) {
            listener.abort();
        }
    }
}

impl ToastService for SystemService {
    async fn describe(&mut self) -> Result<String, DesktopError> {
        if !self.is_bundled {
            return Ok("AppleScript, which draws no buttons; AgentNotify.app does".to_owned());
        }
        if centre::request_auth().await.map_err(DesktopError::new)? {
            Ok("Notification Centre".to_owned())
        } else {
            Err(DesktopError::new(
                "notifications are turned off for AgentNotify in System Settings",
            ))
        }
    }

    async fn instance_id(&mut self) -> String {
        self.dir_fingerprint.clone()
    }

    async fn show(
        &mut self,
        key: &str,
        toast: &Toast,
        replaces: Option<&str>,
    ) -> Result<String, DesktopError> {
        // Posting under the same id replaces the toast.
        let id = macos_actions::toast_id(&self.dir_fingerprint, key, toast);
        if let Some(earlier) = replaces.filter(|earlier| *earlier != id) {
            self.close(earlier).await;
        }
        if self.is_bundled {
            self.post(&id, toast).await?
        } else {
            show_with_applescript(toast).await?
        }
        Ok(id)
    }

    async fn close(&mut self, id: &str) {
        self.stop_listening(id);
        if self.is_bundled {
            centre::close_delivered(id).await;
        }
    }
}

/// Returns the toast's buttons, and its text field.
fn actions(toast: &Toast) -> Vec<Action> {
    let buttons = macos_actions::button_ids(toast).into_iter().zip(&toast.buttons);
    let mut actions: Vec<_> =
        buttons.map(|(id, button)| Action::button(id, &button.label)).collect();
    if toast.reply_placeholder.is_some() {
        // Toasts with the same actions share one definition of them, so a hint that named this
        // toast's agent would show on the others too.
        actions.push(Action::reply(
            macos_actions::REPLY_ID,
            "Reply",
            "Send",
            "Reply to this agent",
        ));
    }
    actions
}

/// Returns what the user did with a toast, or `None` if it merely closed.
fn to_signal(id: &str, toast: &Toast, response: NotificationResponse) -> Option<ServiceSignal> {
    let id = id.to_owned();
    if response.is_default_action() {
        return Some(ServiceSignal::Activated { id, action: CLICK_ACTION.to_owned() });
    }
    if let Some(text) = response.reply_text {
        return Some(ServiceSignal::Replied { id, text });
    }
    let action = macos_actions::button_action(toast, &response.action_identifier)?;
    Some(ServiceSignal::Activated { id, action })
}

/// Waits until the system has taken the categories that were registered so far.
async fn wait_for_categories() {
    // The library's thread works in order, so by this answer it has passed the categories on.
    centre::get_pending_notification_ids().await;
    let (sender, mut answers) = unbounded_channel();
    autoreleasepool(|_| {
        let handler = RcBlock::new(move |_: NonNull<NSSet<UNNotificationCategory>>| {
            let _ = sender.send(());
        });
        UNUserNotificationCenter::currentNotificationCenter()
            .getNotificationCategoriesWithCompletionHandler(&handler);
    });
    answers.recv().await;
}

/// Shows a toast through `osascript`. The texts are the script's arguments, never part of it.
async fn show_with_applescript(toast: &Toast) -> Result<(), DesktopError> {
    const SCRIPT: &str = "on run argv
        display notification (item 1 of argv) with title (item 2 of argv) subtitle (item 3 of argv)
    end run";
    let mut osascript = tokio::process::Command::new("/usr/bin/osascript");
    osascript.args(["-e", SCRIPT, "--", &toast.body, &toast.title, &toast.origin]);
    let status = osascript
        .stdin(Stdio::null())
        .stderr(Stdio::null())
        .status()
        .await
        .map_err(DesktopError::new)?;
    if status.success() {
        Ok(())
    } else {
        Err(DesktopError::new(format!("osascript failed: {status}")))
    }
}
