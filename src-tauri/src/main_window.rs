//! Opens the main window, which exists only while it is open.

use agentnotifyd::WindowAccess;
use serde::{Deserialize, Serialize};
use tauri::{AppHandle, Manager};

/// Tauri's label for the main window.
pub const LABEL: &str = "main";

/// A page at which the main window can be opened.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Page {
    /// The list of notifications.
    Start,
    /// The steps of the first run.
    Welcome,
    Machines,
    Quota,
    Settings,
}

/// Opens the window at `page`, or brings it forward if it is open. This waits for the main thread,
/// and so must be called from another.
pub fn open(app: &AppHandle, access: &WindowAccess, page: Page) -> tauri::Result<()> {
    let fragment = match page {
        Page::Start => "#/",
        Page::Welcome => "#/welcome",
        Page::Machines => "#/machines",
        Page::Quota => "#/quota",
        Page::Settings => "#/settings",
    };
    let window = match app.get_webview_window(LABEL) {
        Some(window) => {
            window.eval(format!("location.hash = '{fragment}'"))?;
            window
        }
        None => crate::webview::builder(app, LABEL, access, fragment)?
            .inner_size(980.0, 680.0)
            .min_inner_size(420.0, 420.0)
            .center()
            .build()?,
    };
    window.unminimize()?;
    crate::webview::present(&window)
}
