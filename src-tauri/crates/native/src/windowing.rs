//! Finding and raising other programs' windows.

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

use agentnotify_platform::tool::Obstacle;
use agentnotify_platform::windowing::WindowManager;

/// That of the desktop which this process runs on.
#[cfg(target_os = "linux")]
pub fn manager() -> Box<dyn WindowManager> {
    use agentnotify_platform::windowing::NoWindows;

    use crate::linux::session::{Compositor, Session};

    match Session::current() {
        Session::Headless => Box::new(NoWindows("there is no desktop")),
        Session::X11 => Box::new(x11::X11),
        Session::Wayland(Compositor::Sway) => Box::new(sway::Sway),
        Session::Wayland(Compositor::Hyprland) => Box::new(hyprland::Hyprland),
        Session::Wayland(Compositor::KWin) => Box::new(kwin::KWin),
        Session::Wayland(Compositor::Gnome) => {
            Box::new(NoWindows("on Wayland, GNOME lets no program raise another's window"))
        }
        Session::Wayland(Compositor::Other) => {
            Box::new(NoWindows("on Wayland, windows can be raised only in sway, Hyprland and KDE"))
        }
    }
}

/// That of the desktop which this process runs on.
#[cfg(target_os = "macos")]
pub fn manager() -> Box<dyn WindowManager> {
    Box::new(macos::MacOs(macos::system::AppKit))
}

/// That of the desktop which this process runs on.
#[cfg(windows)]
pub fn manager() -> Box<dyn WindowManager> {
    Box::new(windows::system::Win32)
}

/// Waits a moment for a desktop to do what it was asked, since none says when it refuses.
fn confirm(
    time_left: Duration,
    mut has_focus: impl FnMut() -> Result<bool, Obstacle>,
) -> Result<(), Obstacle> {
    const PATIENCE: Duration = Duration::from_secs(1);
    const PAUSE: Duration = Duration::from_millis(10);
    // Panes are still to be selected afterwards.
    let deadline = Instant::now() + PATIENCE.min(time_left / 2);
    while !has_focus()? {
        if Instant::now() + PAUSE >= deadline {
            return Err(Obstacle::new("the desktop refused to bring its window forward"));
        }
        std::thread::sleep(PAUSE);
    }
    Ok(())
}

/// For work that may wake from a hang, and must not move the keyboard long after the jump.
#[cfg(not(target_os = "macos"))]
fn time_until(deadline: Instant) -> Result<Duration, Obstacle> {
    deadline.checked_duration_since(Instant::now()).ok_or_else(|| Obstacle::new("no time was left"))
}

#[cfg(target_os = "linux")]
fn parse<T: serde::de::DeserializeOwned>(speaker: &str, json: &str) -> Result<T, Obstacle> {
    // The parser's own message could quote a window's title.
    serde_json::from_str(json)
        .map_err(|_| Obstacle::new(format!("the answer of {speaker} was not understood")))
}

#[cfg(test)]
const HOSTILE_TITLE: &str = "\"]; exec $(x) `y` '}) \\ \n\u{1b}[2J\u{2028}\u{202e}";

/// Each call as one line.
#[cfg(test)]
fn calls(script: &agentnotify_platform::tool::Script) -> Vec<String> {
    let calls = script.calls.borrow();
    calls.iter().map(|call| format!("{}|{}", call.program, call.arguments.join("|"))).collect()
}
