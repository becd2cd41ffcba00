//! Does for the tray app's windows on macOS what Tauri leaves out.

use std::process::{Command, Stdio};

use objc2_app_kit::{NSWindow, NSWindowCollectionBehavior};
use tauri::WebviewWindow;

/// Lets a window show over another app that fills the screen.
#[expect(unsafe_code, reason = "Tauri gives the native window as a pointer")]
pub fn allow_over_full_screen(window: &WebviewWindow) -> tauri::Result<()> {
    let own_window = window.clone();
    window.run_on_main_thread(move || {
        let Ok(pointer) = own_window.ns_window() else { return };
        // SAFETY: it points to the window's `NSWindow`, which only this thread could close.
        let Some(native) = (unsafe { pointer.cast::<NSWindow>().as_ref() }) else { return };
        native.setCollectionBehavior(
            native.collectionBehavior() | NSWindowCollectionBehavior::FullScreenAuxiliary,
        );
    })
}

/// Shows a dialog that outlives this process. Unlike a toast, it needs no permission.
pub fn show_alert(title: &str, message: &str) -> std::io::Result<()> {
    const SCRIPT: &str = "on run argv
        activate
        display alert (item 1 of argv) message (item 2 of argv) as critical
    end run";
    let mut osascript = Command::new("/usr/bin/osascript");
    osascript.args(["-e", SCRIPT, "--", title, message]);
    // launchd ends a login item's whole process group when the item exits.
    agentnotify_platform::background::detach(&mut osascript);
    osascript.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().map(drop)
}
