//! Checks for a notification daemon, since Linux has no permission to ask for.

use super::Permission;
use crate::linux::bus;
use crate::toast::EventLoop;

pub const DENIED: &str = "no notification daemon is running";
pub const DENIED_ADVICE: &str =
    "Start a notification daemon, such as dunst, mako or xfce4-notifyd.";
pub const UNKNOWN: &str = "the notification daemon did not answer";
pub const UNKNOWN_ADVICE: &str = "Restart the notification daemon, or log out and in again.";

const SERVICE_NAME: &str = "org.freedesktop.Notifications";

/// Calls the daemon, which also starts one that runs only on demand.
pub async fn check(_: EventLoop) -> Permission {
    let Ok(service) =
        bus::proxy(SERVICE_NAME, "/org/freedesktop/Notifications", SERVICE_NAME).await
    else {
        return Permission::Denied;
    };
    if service.call_method("GetServerInformation", &()).await.is_ok() {
        Permission::Allowed
    } else if bus::name_owner(SERVICE_NAME).await.is_some() {
        Permission::Unknown
    } else {
        Permission::Denied
    }
}
