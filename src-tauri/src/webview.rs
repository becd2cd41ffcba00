//! Sets up what the app's windows have in common: a page of the broker's own UI, signed in as the
//! user.

use std::time::Duration;

use agentnotify_native::APP_NAME;
use agentnotifyd::WindowAccess;
use tauri::{AppHandle, Manager, Url, WebviewUrl, WebviewWindow, WebviewWindowBuilder, Wry};

use crate::drafts::Drafts;

/// How long a destroyed window's webview is given to go before memory is released.
const MEMORY_RELEASE_DELAY: Duration = Duration::from_secs(3);

/// Starts building a window that shows `page`, the part of the URL after `/ui/`. The window cannot
/// navigate away from the broker's origin.
pub fn builder<'a>(
    app: &'a AppHandle,
    label: &str,
    access: &WindowAccess,
    page: &str,
) -> tauri::Result<WebviewWindowBuilder<'a, Wry, AppHandle>> {
    #[cfg(target_os = "linux")]
    crate::linux::follow_appearance(app);
    #[cfg(windows)]
    crate::webview2::require()?;

    let page =
        Url::parse(&format!("{}/ui/{page}", access.origin)).map_err(tauri::Error::InvalidUrl)?;
    let own_origin = page.origin();
    let drafts = app.state::<Drafts>().for_window(label);
    let shell = serde_json::json!({"token": access.token.expose(), "drafts": drafts});
    Ok(WebviewWindowBuilder::new(app, label, WebviewUrl::External(page))
        .title(APP_NAME)
        // Nothing that an agent sent is left in a browser's cache.
        .incognito(true)
        .initialization_script(format!("window.agentnotifyShell = {shell};"))
        .on_navigation(move |url| url.origin() == own_origin))
}

/// Shows a window, and gives it the keyboard.
pub fn present(window: &WebviewWindow) -> tauri::Result<()> {
    #[cfg(target_os = "linux")]
    return crate::linux::present(window);
    #[cfg(not(target_os = "linux"))]
    {
        // Closing the popover hides the whole app, whose windows then cannot take the keyboard.
        #[cfg(target_os = "macos")]
        window.app_handle().show()?;
        window.show()?;
        window.set_focus()
    }
}

/// Returns memory to the system shortly after a window is destroyed, since its webview takes a
/// moment longer to go.
pub fn release_memory_later(app: AppHandle) {
    tauri::async_runtime::spawn(async move {
        tokio::time::sleep(MEMORY_RELEASE_DELAY).await;
        // On the main thread, no window can be half made.
        let _ = app.clone().run_on_main_thread(move || {
            #[cfg(target_os = "linux")]
            crate::linux::end_unused_network_process(&app);
            agentnotify_platform::memory::trim_heap();
        });
    });
}
