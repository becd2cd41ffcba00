//! Watches whether a panel that shows tray icons is running. Plain GNOME has none, and at login a
//! panel may start after us.

use futures_util::StreamExt;

use super::bus;
use crate::DesktopError;

const WATCHER: &str = "org.kde.StatusNotifierWatcher";

/// Calls `on_change` with whether such a panel is running, now and whenever one starts or stops.
pub async fn watch(on_change: impl Fn(bool)) -> Result<(), DesktopError> {
    let watcher = bus::proxy(WATCHER, "/StatusNotifierWatcher", WATCHER).await?;
    let mut owners = watcher.receive_owner_changed().await?;
    on_change(bus::name_owner(WATCHER).await.is_some());
    while let Some(owner) = owners.next().await {
        on_change(owner.is_some());
    }
    Ok(())
}
