//! What the shell must ask of GTK and WebKit themselves.

use agentnotify_platform::process;
use gtk::prelude::*;
use rustix::process::{Pid, Signal, kill_process};
use tauri::Manager;

/// WebKit keeps it after its last webview, and has no call to end it. It starts another on demand.
pub fn end_unused_network_process(app: &tauri::AppHandle) {
    if !app.webview_windows().is_empty() {
        return;
    }
    let children = process::children(std::process::id()).into_iter().filter_map(process::get);
    // The kernel keeps 15 characters of a name.
    for child in children.filter(|child| child.name.starts_with("WebKitNetworkPr")) {
        let _ = Pid::from_raw(child.id.pid.cast_signed()).map(|it| kill_process(it, Signal::TERM));
    }
}

/// Tauri would panic without a display.
pub fn connect_to_display() -> Result<(), &'static str> {
    gtk::init().map_err(|_| "there is no display. On a server, run agentnotifyd instead")
}

/// Also under XWayland, where an X11 grab would see only X11 windows' keys.
pub fn is_wayland_session() -> bool {
    agentnotify_platform::non_blank_env("WAYLAND_DISPLAY").is_some()
}

/// Makes the pages' `prefers-color-scheme` follow the desktop. It is called with the first window,
/// since asking may start the desktop's portal.
pub fn follow_appearance(app: &tauri::AppHandle) {
    static STARTED: std::sync::Once = std::sync::Once::new();
    let app = app.clone();
    let apply = move |dark| {
        let _ = app.run_on_main_thread(move || {
            if let Some(settings) = gtk::Settings::default() {
                settings.set_gtk_application_prefer_dark_theme(dark);
            }
        });
    };
    // Without a portal, the GTK theme decides.
    STARTED.call_once(|| {
        drop(tauri::async_runtime::spawn(agentnotify_native::linux::appearance::watch_dark_mode(
            apply,
        )))
    });
}
