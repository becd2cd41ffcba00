//! Tests the Windows desktop under Wine, which has a tray, hotkeys, consoles and COM, but neither
//! toasts nor WebView2.
//!
//! The tests take the keyboard and write to the user's registry, so only `scripts/wine` runs them.

mod activator;
mod consoles;
mod tray;

use agentnotify_tests::{Home, Process, program_path, wait_until};

/// Starts the tray app, and waits until it has reported on its tray, hotkey and toasts.
fn start_tray_app(home: &Home) -> Process {
    let app = home.start_broker(&mut home.command(program_path("agentnotify-desktop")));
    wait_until("the tray app's surfaces", || {
        ["tray", "hotkey", "toasts"].iter().all(|name| !home.doctor_check(name).is_empty())
    });
    app
}
