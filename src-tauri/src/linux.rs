//! Holds the tray app's direct dealings with GTK and WebKit, for which Tauri has no API.

use std::ffi::CString;
use std::path::Path;

use agentnotify_native::linux::appearance::watch_dark_mode;
use agentnotify_native::linux::{activation, gnome};
use agentnotify_native::windowing::needs_gnome_extension;
use agentnotify_platform::process;
use gtk::prelude::*;
use rustix::process::{Pid, Signal, kill_process};
use tauri::{Manager, WebviewWindow};

/// Returns the environment variables that WebKit needs, which it takes in no other way.
pub fn webkit_variables() -> Vec<&'static str> {
    // From its first window on, WebKit would poll the system's memory for good.
    let mut names = vec!["WEBKIT_DISABLE_MEMORY_PRESSURE_MONITOR"];
    // With NVIDIA's own driver, this renderer ends the process with a protocol error on Wayland,
    // and leaves windows blank on X11. The user's own value is kept.
    const NO_DMABUF: &str = "WEBKIT_DISABLE_DMABUF_RENDERER";
    if Path::new("/sys/module/nvidia").exists() && std::env::var_os(NO_DMABUF).is_none() {
        names.push(NO_DMABUF);
    }
    names
}

/// Shows a window and asks for the keyboard, with the latest activation token if there is one.
pub fn present(window: &WebviewWindow) -> tauri::Result<()> {
    let window = window.clone();
    window.clone().run_on_main_thread(move || {
        let Ok(gtk_window) = window.gtk_window() else { return };
        gtk_window.show_all();
        if let Some(token) = activation::take_token() {
            hand_token_to_gtk(&WidgetExt::display(&gtk_window), token);
        }
        gtk_window.present();
    })
}

/// Asks GNOME to place the hidden popover when it shows, since on Wayland it cannot place itself.
pub fn announce_popover_to_gnome(popover: &WebviewWindow, click: Option<(f64, f64)>) {
    if needs_gnome_extension() && popover.is_visible().is_ok_and(|is_visible| !is_visible) {
        let click = click.map(|(x, y)| (x as i32, y as i32));
        tauri::async_runtime::block_on(gnome::announce_popover(click));
    }
}

/// Makes GTK send `token` with its next request for the keyboard. X11 needs no token.
fn hand_token_to_gtk(display: &gtk::gdk::Display, token: String) {
    let Ok(token) = CString::new(token) else { return };
    if display.type_().name() != "GdkWaylandDisplay" {
        return;
    }
    #[expect(unsafe_code, reason = "GTK 3 has no safe binding for this")]
    // SAFETY: the display is a Wayland display, and GTK copies the string.
    unsafe {
        gdk_wayland_sys::gdk_wayland_display_set_startup_notification_id(
            display.as_ptr().cast(),
            token.as_ptr(),
        );
    }
}

/// Ends WebKit's network process if no window is left. WebKit keeps the process after its last
/// webview and has no call to end it, but starts another on demand.
pub fn end_unused_network_process(app: &tauri::AppHandle) {
    if !app.webview_windows().is_empty() {
        return;
    }
    let children = process::children(std::process::id()).into_iter().filter_map(process::get);
    // The kernel keeps 15 characters of a name.
    for child in children.filter(|child| child.name.starts_with("WebKitNetworkPr")) {
        if let Some(pid) = Pid::from_raw(child.id.pid.cast_signed()) {
            let _ = kill_process(pid, Signal::TERM);
        }
    }
}

/// Initialises GTK, so that a missing display gives an error where Tauri would panic.
pub fn connect_to_display() -> Result<(), &'static str> {
    gtk::init().map_err(|_| "there is no display. On a server, run agentnotifyd instead")
}

/// Returns whether the session is Wayland. That includes running under XWayland, where an X11 grab
/// would see only the keys typed in X11 windows.
pub fn is_wayland_session() -> bool {
    agentnotify_platform::non_blank_env("WAYLAND_DISPLAY").is_some()
}

/// Makes the pages' `prefers-color-scheme` follow the desktop. It is called with the first window,
/// since asking may start the desktop's portal.
pub fn follow_appearance(app: &tauri::AppHandle) {
    static STARTED: std::sync::Once = std::sync::Once::new();
    let app = app.clone();
    let apply = move |is_dark| {
        let _ = app.run_on_main_thread(move || {
            if let Some(settings) = gtk::Settings::default() {
                settings.set_gtk_application_prefer_dark_theme(is_dark);
            }
        });
    };
    // Without a portal, the GTK theme decides.
    STARTED.call_once(|| {
        tauri::async_runtime::spawn(watch_dark_mode(apply));
    });
}
