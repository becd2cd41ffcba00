//! Finds and raises other programs' windows, with one `WindowManager` for each kind of desktop.

#[cfg(target_os = "linux")]
mod gnome;
#[cfg(target_os = "linux")]
mod hyprland;
#[cfg(target_os = "linux")]
mod kwin;
#[cfg(any(target_os = "macos", test))]
mod macos;
#[cfg(target_os = "linux")]
mod sway;
#[cfg(any(windows, test))]
mod windows;
#[cfg(target_os = "linux")]
mod x11;

use std::time::{Duration, Instant};

use agentnotify_platform::tool::ToolError;
use agentnotify_platform::windowing::WindowManager;
#[cfg(target_os = "linux")]
pub use kwin::popover::place_popover_in_kwin;

/// Returns the window manager of the desktop that this process runs on.
#[cfg(target_os = "linux")]
pub fn current_manager() -> Box<dyn WindowManager> {
    use agentnotify_platform::windowing::NoWindowManager;

    use crate::linux::session::{Compositor, SessionKind};

    match SessionKind::current() {
        SessionKind::Headless => Box::new(NoWindowManager("there is no desktop")),
        SessionKind::X11 => Box::new(x11::X11),
        SessionKind::Wayland(Compositor::Sway) => Box::new(sway::Sway),
        SessionKind::Wayland(Compositor::Hyprland) => Box::new(hyprland::Hyprland),
        SessionKind::Wayland(Compositor::KWin) => Box::new(kwin::KWin),
        SessionKind::Wayland(Compositor::Gnome) => Box::new(gnome::Gnome),
        SessionKind::Wayland(Compositor::Other) => Box::new(NoWindowManager(
            "on Wayland, windows can be raised only in GNOME, KDE, sway and Hyprland",
        )),
    }
}

/// Returns the window manager of the desktop that this process runs on.
#[cfg(target_os = "macos")]
pub fn current_manager() -> Box<dyn WindowManager> {
    Box::new(macos::MacOs(macos::system::AppKit))
}

/// Returns the window manager of the desktop that this process runs on.
#[cfg(windows)]
pub fn current_manager() -> Box<dyn WindowManager> {
    Box::new(windows::system::Win32)
}

/// Returns whether this is GNOME on Wayland, where windows are reached only through our extension.
pub fn needs_gnome_extension() -> bool {
    #[cfg(target_os = "linux")]
    {
        use crate::linux::session::{Compositor, SessionKind};
        SessionKind::current() == SessionKind::Wayland(Compositor::Gnome)
    }
    #[cfg(not(target_os = "linux"))]
    false
}

/// Polls briefly until a raised window has the focus, since no desktop reports a refusal.
fn wait_for_focus(
    time_left: Duration,
    mut has_focus: impl FnMut() -> Result<bool, ToolError>,
) -> Result<(), ToolError> {
    const FOCUS_TIMEOUT: Duration = Duration::from_secs(1);
    const POLL_INTERVAL: Duration = Duration::from_millis(10);
    // Use at most half of the time, because the caller still has to select the terminal's pane.
    let deadline = Instant::now() + FOCUS_TIMEOUT.min(time_left / 2);
    while !has_focus()? {
        if Instant::now() + POLL_INTERVAL >= deadline {
            return Err(ToolError::new("the desktop refused to bring its window forward"));
        }
        std::thread::sleep(POLL_INTERVAL);
    }
    Ok(())
}

/// Returns the time left before `deadline`, or an error once it has passed. A call that resumes
/// after a hang must not move the focus long after the user asked for that.
#[cfg(not(target_os = "macos"))]
fn time_until(deadline: Instant) -> Result<Duration, ToolError> {
    deadline
        .checked_duration_since(Instant::now())
        .ok_or_else(|| ToolError::new("no time was left"))
}

/// Parses the JSON that `program` printed.
#[cfg(target_os = "linux")]
fn parse_reply<T: serde::de::DeserializeOwned>(program: &str, json: &str) -> Result<T, ToolError> {
    // The parser's own message could quote a window's title.
    serde_json::from_str(json)
        .map_err(|_| ToolError::new(format!("the answer of {program} was not understood")))
}

/// A window title full of characters that would break out of a shell, a script or a terminal.
#[cfg(test)]
const HOSTILE_TITLE: &str = "\"]; exec $(x) `y` '}) \\ \n\u{1b}[2J\u{2028}\u{202e}";

/// Returns each recorded call as one line, with `|` between its words.
#[cfg(test)]
fn call_lines(script: &agentnotify_platform::tool::ScriptedRunner) -> Vec<String> {
    let calls = script.calls.borrow();
    calls.iter().map(|call| format!("{}|{}", call.program, call.arguments.join("|"))).collect()
}
