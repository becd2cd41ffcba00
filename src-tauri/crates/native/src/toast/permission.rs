//! Finds out whether the system lets AgentNotify show toasts, and asks the user for that.

#[cfg_attr(target_os = "linux", path = "permission/linux.rs")]
#[cfg_attr(target_os = "macos", path = "permission/macos.rs")]
#[cfg_attr(windows, path = "permission/windows.rs")]
mod system;

use super::EventLoop;

/// Whether the system shows AgentNotify's toasts.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Permission {
    /// Toasts are shown.
    Allowed,
    /// macOS shows toasts as banners, which leave after a few seconds even if an agent still waits.
    BannersOnly,
    /// macOS has not asked the user yet, which [`request`] makes it do.
    NotAsked,
    /// Toasts are turned off or, on Linux, there is no notification daemon.
    Denied,
    /// The system does not say. Windows has no answer before a program's first toast, and macOS
    /// answers only the tray app in its app bundle.
    Unknown,
}

/// Returns the current permission, without showing anything.
pub async fn check(event_loop: EventLoop) -> Permission {
    system::check(event_loop).await
}

/// Has the system ask the user, if it has not yet, and returns the permission once they have
/// answered. Only macOS asks, and only once.
pub async fn request(event_loop: EventLoop) -> Permission {
    #[cfg(target_os = "macos")]
    system::request(event_loop).await;
    check(event_loop).await
}

impl Permission {
    /// Returns the state as a clause for the user.
    pub fn describe(self) -> &'static str {
        match self {
            Self::Allowed => "the system shows AgentNotify's notifications",
            Self::BannersOnly => "notifications leave after a few seconds, even if an agent waits",
            Self::NotAsked => "AgentNotify has not been allowed to show notifications yet",
            Self::Denied => system::DENIED,
            Self::Unknown => system::UNKNOWN,
        }
    }

    /// Returns what the user can do about the state, in sentences, or `None` if all is well.
    pub fn advice(self) -> Option<&'static str> {
        match self {
            Self::Allowed => None,
            Self::BannersOnly => Some(
                "In System Settings, under Notifications and AgentNotify, choose Alerts \
                 (Persistent from macOS 26).",
            ),
            Self::NotAsked => {
                Some("Choose Allow when macOS asks about AgentNotify's notifications.")
            }
            Self::Denied => Some(system::DENIED_ADVICE),
            Self::Unknown => Some(system::UNKNOWN_ADVICE),
        }
    }
}
