//! Reads and requests the permission of macOS's notification centre.

use std::ptr::NonNull;
use std::time::Duration;

use block2::RcBlock;
use objc2::rc::autoreleasepool;
use objc2_user_notifications::{
    UNAlertStyle, UNAuthorizationStatus, UNNotificationSettings, UNUserNotificationCenter,
};
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};

use super::Permission;
use crate::toast::EventLoop;

pub const DENIED: &str = "notifications are turned off for AgentNotify in System Settings";
pub const DENIED_ADVICE: &str = "In System Settings, under Notifications and AgentNotify, allow \
    notifications and choose Alerts (Persistent from macOS 26).";
pub const UNKNOWN: &str = "without AgentNotify.app, macOS shows notifications only if Script \
    Editor may send them, and does not say whether it may";
pub const UNKNOWN_ADVICE: &str = "Use AgentNotify.app. Or run `display notification \"Hello\"` \
    once in Script Editor, and allow its notifications.";

const ANSWER_TIMEOUT: Duration = Duration::from_secs(5);

/// Reads the app's settings. mac-usernotifications leaves out the style, so it is not used here.
pub async fn check(event_loop: EventLoop) -> Permission {
    if !event_loop.can_use_notification_centre() {
        return Permission::Unknown;
    }
    let (sender, mut answers) = unbounded_channel();
    ask_for_settings(sender);
    match tokio::time::timeout(ANSWER_TIMEOUT, answers.recv()).await {
        Ok(Some(permission)) => permission,
        _ => Permission::Unknown,
    }
}

/// Shows the system's question unless it has been answered, and waits for the answer.
pub async fn request(event_loop: EventLoop) {
    if event_loop.can_use_notification_centre() {
        // The settings, which are read next, say more than this answer does.
        let _ = mac_usernotifications::request_auth().await;
    }
}

#[expect(unsafe_code, reason = "the settings arrive as a pointer")]
fn ask_for_settings(answer: UnboundedSender<Permission>) {
    let handler = RcBlock::new(move |settings: NonNull<UNNotificationSettings>| {
        // SAFETY: the system keeps the settings alive while it calls this block.
        let _ = answer.send(to_permission(unsafe { settings.as_ref() }));
    });
    autoreleasepool(|_| {
        UNUserNotificationCenter::currentNotificationCenter()
            .getNotificationSettingsWithCompletionHandler(&handler);
    });
}

fn to_permission(settings: &UNNotificationSettings) -> Permission {
    match (settings.authorizationStatus(), settings.alertStyle()) {
        (UNAuthorizationStatus::NotDetermined, _) => Permission::NotAsked,
        (UNAuthorizationStatus::Authorized, UNAlertStyle::Alert) => Permission::Allowed,
        (UNAuthorizationStatus::Authorized, UNAlertStyle::Banner) => Permission::BannersOnly,
        // With the style None, toasts go straight into the notification centre's list.
        _ => Permission::Denied,
    }
}
