//! What the desktop offers: toasts, sounds, other programs' windows, the person's presence and
//! starting at login, and on Linux the services of the session bus.
//!
//! This crate knows neither the broker nor Tauri, and links no display library, so the daemon
//! starts on a bare server.

pub mod autostart;
pub mod keychain;
#[cfg(target_os = "linux")]
pub mod linux;
pub mod presence;
pub mod sound;
mod timed_calls;
pub mod toast;
pub mod windowing;

/// The name that the systems file our toasts and login entry under.
pub const APP_ID: &str = "dev.agentnotify.app";
pub const APP_NAME: &str = "AgentNotify";

/// A desktop service that failed, in words for the person.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct DesktopError(String);

impl DesktopError {
    fn new(cause: impl ToString) -> Self {
        Self(cause.to_string())
    }
}
