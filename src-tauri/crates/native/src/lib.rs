//! Wraps the desktop's services: toasts, sounds, the keychain, other programs' windows, the user's
//! presence, starting at login and, on Linux, the services of the session bus.
//!
//! This crate knows neither the broker nor Tauri, and links no display library, so the daemon
//! starts on a bare server.

pub mod autostart;
pub mod do_not_disturb;
pub mod keychain;
#[cfg(target_os = "linux")]
pub mod linux;
#[cfg(windows)]
pub mod message_box;
pub mod open_menu;
// Whether the user is at the desk, from the idle time and the screen lock.
pub mod presence;
pub mod sound;
// Timeouts for blocking calls to a display server.
mod timed_calls;
pub mod toast;
// Finding and raising other programs' windows.
pub mod windowing;

/// The identifier under which the system files our toasts and login entry.
pub const APP_ID: &str = "dev.agentnotify.app";
/// The product's name as the user sees it.
pub const APP_NAME: &str = "AgentNotify";

/// A desktop service that failed, in words for the user.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct DesktopError(String);

impl DesktopError {
    fn new(cause: impl ToString) -> Self {
        Self(cause.to_string())
    }
}
