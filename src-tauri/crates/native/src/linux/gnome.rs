//! Talks to GNOME, mostly through AgentNotify's extension of the Shell, which lists, raises and
//! places windows on Wayland. Its source and its installer are in the `terminal` crate.

use std::time::Duration;

use agentnotify_platform::tool::{DeadlineRunner, ToolError};
use agentnotify_platform::{gsettings, non_blank_env};
use serde::Serialize;
use serde::de::DeserializeOwned;
use zbus::zvariant::{DynamicType, Type};

use super::bus;

const EXTENSION: &str = "dev.agentnotify.Shell";
/// How long the popover waits for the Shell.
const POPOVER_TIMEOUT: Duration = Duration::from_millis(500);

/// A window as the extension lists it: its id, its pid, its title, and whether it has the focus.
pub(crate) type ListedWindow = (u64, u32, String, bool);

/// Returns whether the desktop is GNOME, on Wayland or X11.
pub fn is_current_desktop() -> bool {
    let desktops = non_blank_env("XDG_CURRENT_DESKTOP").unwrap_or_default();
    desktops.split(':').any(|desktop| desktop.eq_ignore_ascii_case("GNOME"))
}

/// Returns whether GNOME's Do Not Disturb is known to be on. It blocks for up to `timeout`.
pub(crate) fn hides_banners(timeout: Duration) -> bool {
    let tools = DeadlineRunner::with_timeout(timeout);
    gsettings::read_flag("org.gnome.desktop.notifications", "show-banners", &tools) == Ok(false)
}

/// Tells the extension that this process's next window is the popover, to be placed beside `click`
/// if there was one. Without the extension, GNOME chooses the place.
pub async fn announce_popover(click: Option<(i32, i32)>) {
    let arguments = (std::process::id(), Vec::from_iter(click));
    let _ = call::<()>("ExpectPopover", &arguments, POPOVER_TIMEOUT).await;
}

/// Lists the windows of these processes.
pub(crate) async fn list_windows(
    pids: &[u32],
    timeout: Duration,
) -> Result<Vec<ListedWindow>, ToolError> {
    call("ListWindows", &(pids,), timeout).await
}

/// Raises a window. A Shell that gets to the request only after `timeout` ignores it.
pub(crate) async fn raise_window(pid: u32, id: u64, timeout: Duration) -> Result<(), ToolError> {
    let deadline = std::time::UNIX_EPOCH.elapsed().unwrap_or_default() + timeout;
    call("RaiseWindow", &(pid, id, deadline.as_secs_f64()), timeout).await
}

async fn call<T: DeserializeOwned + Type>(
    method: &str,
    arguments: &(impl Serialize + DynamicType),
    timeout: Duration,
) -> Result<T, ToolError> {
    let calling = async {
        let session = bus::session().await.map_err(ToolError::new)?;
        let method = [EXTENSION, "/dev/agentnotify/Shell", EXTENSION, method];
        bus::call_if_running(session, method, arguments).await.map_err(to_tool_error)
    };
    let answer = tokio::time::timeout(timeout, calling).await;
    answer.map_err(|_| ToolError::new("GNOME Shell did not answer in time"))?
}

fn to_tool_error(error: zbus::Error) -> ToolError {
    match zbus::fdo::Error::from(error) {
        zbus::fdo::Error::NameHasNoOwner(_) | zbus::fdo::Error::ServiceUnknown(_) => {
            ToolError::new("AgentNotify's GNOME extension is not running (see Settings)")
        }
        other => ToolError::new(format!("the GNOME extension failed: {other}")),
    }
}
