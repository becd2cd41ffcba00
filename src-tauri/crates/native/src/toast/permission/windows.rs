//! Reads whether Windows shows this app's toasts.

use windows::UI::Notifications::{NotificationSetting, ToastNotificationManager};

use super::Permission;
use crate::toast::EventLoop;
use crate::toast::system::identity::current_app_id;

pub const DENIED: &str = "notifications are turned off in Windows Settings";
pub const DENIED_ADVICE: &str = "In Settings, under System and Notifications, turn on \
    notifications, and those of AgentNotify. On a managed computer, a policy may forbid them.";
pub const UNKNOWN: &str = "Windows does not say whether it shows AgentNotify's notifications";
pub const UNKNOWN_ADVICE: &str = "Run `agentnotify test`. If nothing appears, look in Settings, \
    under System and Notifications.";

/// Reads the setting, which Windows lacks until the program's first toast.
pub async fn check(_: EventLoop) -> Permission {
    let notifier = ToastNotificationManager::CreateToastNotifierWithId(&current_app_id().into());
    match notifier.and_then(|notifier| notifier.Setting()) {
        Ok(NotificationSetting::Enabled) => Permission::Allowed,
        Ok(_) => Permission::Denied,
        Err(_) => Permission::Unknown,
    }
}
