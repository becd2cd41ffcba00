//! Tells the user when Windows lacks the WebView2 Runtime, without which no window can open. The
//! tray menu, the toasts and the broker do not need it.

use std::sync::{LazyLock, Mutex};

use agentnotify_broker::Broker;
use agentnotify_model::api::Check;
use agentnotify_native::message_box;

const CHECK_NAME: &str = "WebView2";
const DOWNLOAD_PAGE: &str = "https://developer.microsoft.com/microsoft-edge/webview2/consumer";
const PROBLEM: &str = "the windows need Microsoft's WebView2 Runtime, which is not installed";
const QUESTION: &str = "AgentNotify's windows need Microsoft's WebView2 Runtime, which is not \
    installed. Notifications and the tray icon's menu work without it.\n\n\
    Install it, then quit AgentNotify and start it again. Open the download page now?";

/// The runtime's version. Tauri looks only once, so a later installation needs a restart.
static VERSION: LazyLock<Option<String>> = LazyLock::new(|| tauri::webview_version().ok());

/// Reports the runtime, or its absence, to `doctor`.
pub fn report(broker: &Broker) {
    broker.checks().report(match &*VERSION {
        Some(version) => Check::ok(CHECK_NAME, format!("version {version}")),
        None => Check::failed(
            CHECK_NAME,
            PROBLEM,
            format!("Install it from {DOWNLOAD_PAGE}, then restart AgentNotify."),
        ),
    });
}

/// Fails if the runtime is missing, and then offers its download page in a message box.
pub fn require() -> tauri::Result<()> {
    static OPEN_BOX: Mutex<()> = Mutex::new(());
    if VERSION.is_some() {
        return Ok(());
    }
    std::thread::spawn(|| {
        if let Ok(_only_box) = OPEN_BOX.try_lock() {
            message_box::offer_page(QUESTION, DOWNLOAD_PAGE);
        }
    });
    Err(std::io::Error::other(PROBLEM).into())
}
