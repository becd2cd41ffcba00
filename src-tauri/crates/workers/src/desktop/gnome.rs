//! Checks for `doctor` the extension that jumps need in GNOME on Wayland.

use agentnotify_model::api::{Check, GnomeExtensionState};
use agentnotify_native::windowing;
use agentnotify_terminal::gnome_extension::Installer;

const INSTALL_REMEDY: &str = "Install it in Settings, or run agentnotify gnome-extension install.";

/// Returns a `jump` check that says what is wrong with the extension, if one is needed and amiss.
pub async fn extension_problem() -> Option<Check> {
    if !windowing::needs_gnome_extension() {
        return None;
    }
    let status = tokio::task::spawn_blocking(|| Installer::for_user()?.status()).await.ok()?;
    let (detail, remedy) = match status {
        Ok(status) if status.state == GnomeExtensionState::Active => return None,
        Ok(status) => (status.detail, status.remedy),
        Err(reason) => (format!("the GNOME extension could not be checked: {reason}"), None),
    };
    Some(Check::warning("jump", detail, remedy.as_deref().unwrap_or(INSTALL_REMEDY)))
}
