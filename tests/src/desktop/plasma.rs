//! Starts a real KDE Plasma on Wayland for a test.
//!
//! KWin runs nested, as the only window of an X server, so that the mouse, the keys and the
//! screenshots of [`Desktop`] work on it. Its own windows are known from a script inside KWin.

use std::ops::{Deref, Range};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use serde_json::Value;

use super::{Desktop, HEIGHT, MouseButton, POPOVER_WIDTH, Rect, WIDTH};
use crate::{Home, Process, RunCommand, wait_for, wait_until};

/// The variables of a Plasma session. The last ones spare the work of OpenGL.
const ENVIRONMENT: [(&str, &str); 9] = [
    ("XDG_CURRENT_DESKTOP", "KDE"),
    ("XDG_SESSION_TYPE", "wayland"),
    ("KDE_FULL_SESSION", "true"),
    ("KDE_SESSION_VERSION", "5"),
    ("WAYLAND_DISPLAY", "wayland-0"),
    ("GDK_BACKEND", "wayland"),
    ("QT_QPA_PLATFORM", "wayland"),
    ("QT_QUICK_BACKEND", "software"),
    ("KWIN_COMPOSE", "Q"),
];

/// One of KWin's windows.
#[derive(Debug, Clone)]
pub struct Window {
    /// The text of its title bar.
    pub title: String,
    /// Its place on the screen, with its frame.
    pub rect: Rect,
    /// Whether it is the active window.
    pub has_keyboard: bool,
    /// Whether the panel lists it.
    pub is_in_task_bar: bool,
    is_panel: bool,
    is_toast: bool,
}

/// A private Plasma desktop with its default panel and shortcuts. Of the [`Desktop`] to which it
/// dereferences, the methods that look for windows find nothing.
pub struct Plasma {
    desktop: Desktop,
    windows: Arc<Mutex<Vec<Window>>>,
}

impl Deref for Plasma {
    type Target = Desktop;

    fn deref(&self) -> &Desktop {
        &self.desktop
    }
}

impl Plasma {
    /// Starts KWin and Plasma's shell, and waits for the panel.
    pub fn start(mut home: Home) -> Self {
        for (name, value) in ENVIRONMENT {
            home.set_env(name, value);
        }
        // Plasma's programs must not reach the real machine's power, disks or login session.
        home.set_env("DBUS_SYSTEM_BUS_ADDRESS", "unix:path=/nonexistent");
        // Qt refuses a runtime folder that others can read.
        std::fs::set_permissions(home.path(), PermissionsExt::from_mode(0o700)).unwrap();
        home.write(".config/kdeglobals", "[KDE]\nAnimationDurationFactor=0\n");
        home.write(".config/kscreenlockerrc", "[Daemon]\nAutolock=false\n");
        let mut plasma = Self { desktop: Desktop::display_and_bus(home), windows: Arc::default() };

        // KWin would take the X server's repeats of a key for new presses.
        plasma.command("xset").args(["r", "off"]).run().text();
        let mut kwin = plasma.command(kwin_without_capabilities());
        kwin.env_remove("WAYLAND_DISPLAY").env_remove("QT_QPA_PLATFORM");
        kwin.args(["--socket=wayland-0", &format!("--width={WIDTH}")]);
        plasma.start_service(kwin.arg(format!("--height={HEIGHT}")), "org.kde.KWin");
        let libexec = format!("/usr/lib/{}-linux-gnu/libexec", std::env::consts::ARCH);
        for (program, name) in [
            (&*format!("{libexec}/kactivitymanagerd"), "org.kde.ActivityManager"),
            ("kded5", "org.kde.StatusNotifierWatcher"),
            ("plasmashell", "org.freedesktop.Notifications"),
        ] {
            let mut command = plasma.command(program);
            plasma.start_service(&mut command, name);
        }
        plasma.watch_windows();
        plasma.panel();
        // With no window manager around KWin, it gets the keys while it is under the pointer.
        plasma.xdotool(&["mousemove", "1", "100"]);
        plasma
    }

    fn start_service(&mut self, command: &mut std::process::Command, bus_name: &str) {
        let service = self.desktop.start(command);
        // It goes in front, so that it is stopped before what it depends on.
        self.desktop.services.insert(0, service);
        self.wait_for_service(bus_name);
    }

    fn watch_windows(&self) {
        self.bus.object_server().at("/", Reports(Arc::clone(&self.windows))).unwrap();
        self.bus.request_name("dev.agentnotify.Test").unwrap();
        self.write("plasma.js", include_str!("plasma.js"));
        let script = self.path().join("plasma.js").display().to_string();
        let (kwin, interface) = (Some("org.kde.KWin"), Some("org.kde.kwin.Scripting"));
        self.bus.call_method(kwin, "/Scripting", interface, "loadScript", &script).unwrap();
        self.bus.call_method(kwin, "/Scripting", interface, "start", &()).unwrap();
    }

    /// Opens Konsole with this title, and waits until it has the keyboard.
    #[track_caller]
    pub fn start_konsole(&self, title: &str, command: &[&str]) -> Process {
        let mut konsole = self.command("konsole");
        konsole.args(["--separate", "-p", &format!("tabtitle={title}"), "-e"]).args(command);
        let konsole = self.desktop.start(&mut konsole);
        self.wait_for_keyboard(title);
        konsole
    }

    /// Waits until a window whose title starts like this has the keyboard, and returns it.
    #[track_caller]
    pub fn wait_for_keyboard(&self, title: &str) -> Window {
        wait_for(&format!("{title:?} to take the keyboard"), || {
            self.find(|window| window.has_keyboard && window.title.starts_with(title))
        })
    }

    /// Returns the popover, if it is on the screen.
    pub fn popover(&self) -> Option<Window> {
        self.find(|window| window.title == "AgentNotify" && window.rect.width == POPOVER_WIDTH)
    }

    /// Waits for the panel, and returns its rectangle.
    pub fn panel(&self) -> Rect {
        wait_for("the panel", || self.find(|window| window.is_panel)).rect
    }

    /// Waits until the panel shows our icon in the amber of a wait, and returns a point in it.
    pub fn waiting_tray_icon(&self) -> (i32, i32) {
        let panel = self.panel();
        // The left half has the icons of programs.
        let (x, y) = (panel.width / 2, panel.y + panel.height / 2);
        let row = Rect { x, y, width: panel.width / 2, height: 1 };
        let is_amber = |[red, green, blue]: [u8; 3]| red > 230 && green > 140 && blue < 100;
        wait_for("the tray icon", || Some((self.stretches(row, is_amber).first()?.end, y)))
    }

    /// Waits until this many toasts are on the screen, and returns their rectangles.
    #[track_caller]
    pub fn wait_for_toasts(&self, count: usize) -> Vec<Rect> {
        let toasts = || -> Vec<Rect> {
            let windows = self.windows.lock().unwrap();
            windows.iter().filter(|window| window.is_toast).map(|window| window.rect).collect()
        };
        wait_until(&format!("{count} toasts"), || toasts().len() == count);
        toasts()
    }

    /// Returns whether a toast is the active window.
    pub fn has_toast_with_keyboard(&self) -> bool {
        self.find(|window| window.is_toast && window.has_keyboard).is_some()
    }

    /// Waits until the only toast has `count` buttons, and clicks one, counting from the left.
    #[track_caller]
    pub fn click_toast_button(&self, index: usize, count: usize) {
        const MIN_BUTTON_WIDTH: usize = 24;
        let point = wait_for("the toast's buttons", || {
            let toast = self.wait_for_toasts(1).pop()?;
            self.screen.wait_until_still(toast);
            // This row crosses the buttons below their labels. They are lighter than the toast.
            let y = toast.y + toast.height - 9;
            let row = Rect { y, height: 1, ..toast };
            let mut buttons = self.stretches(row, |color| color.iter().all(|part| *part > 240));
            buttons.retain(|button| button.len() >= MIN_BUTTON_WIDTH);
            if buttons.len() == count { Some((buttons[index].start + 12, y - 8)) } else { None }
        });
        self.click(point, MouseButton::Left);
    }

    /// Saves a picture of the screen, if `AGENTNOTIFY_TEST_SHOTS` names a folder for it.
    pub fn keep_screenshot(&self, name: &str) {
        if let Some(folder) = std::env::var_os("AGENTNOTIFY_TEST_SHOTS") {
            let screen = Rect { x: 0, y: 0, width: WIDTH, height: HEIGHT };
            self.screenshot(screen, &Path::new(&folder).join(format!("plasma-{name}.png")));
        }
    }

    fn find(&self, is_wanted: impl Fn(&Window) -> bool) -> Option<Window> {
        self.windows.lock().unwrap().iter().find(|window| is_wanted(window)).cloned()
    }

    /// Returns the stretches of a row of pixels whose red, green and blue match.
    fn stretches(&self, row: Rect, matches: impl Fn([u8; 3]) -> bool) -> Vec<Range<i32>> {
        let mut stretches: Vec<Range<i32>> = Vec::new();
        let pixels = self.screen.pixels(row);
        for (x, &[blue, green, red, _]) in (row.x..).zip(pixels.as_chunks::<4>().0) {
            if !matches([red, green, blue]) {
                continue;
            }
            match stretches.last_mut() {
                Some(last) if last.end == x => last.end += 1,
                _ => stretches.push(x..x + 1),
            }
        }
        stretches
    }
}

impl Drop for Plasma {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("KWin had these windows: {:?}", self.windows.lock());
            self.keep_screenshot("failure");
        }
    }
}

/// Copies KWin beside the test program, and returns the copy's path. Debian's file asks for a
/// capability, for real-time scheduling, and so does not start in a container that lacks it. A copy
/// asks for none.
fn kwin_without_capabilities() -> PathBuf {
    let copy = std::env::current_exe().unwrap().with_file_name("kwin_wayland");
    // `cp` does the writing, since a file that any child of ours holds open cannot be run.
    let mut command = std::process::Command::new("cp");
    command.args(["--remove-destination", "/usr/bin/kwin_wayland"]).arg(&copy);
    assert!(command.status().unwrap().success(), "KWin is needed. scripts/test installs it.");
    copy
}

/// The D-Bus object to which `plasma.js` reports.
struct Reports(Arc<Mutex<Vec<Window>>>);

#[zbus::interface(name = "dev.agentnotify.Test", spawn = false)]
impl Reports {
    fn report(&self, json: &str) {
        let mut windows = Vec::new();
        for window in serde_json::from_str::<Vec<Value>>(json).unwrap() {
            let [x, y, width, height] = serde_json::from_value(window["rect"].clone()).unwrap();
            windows.push(Window {
                title: window["title"].as_str().unwrap().to_owned(),
                rect: Rect { x, y, width, height },
                has_keyboard: window["hasKeyboard"] == true,
                is_in_task_bar: window["isInTaskBar"] == true,
                is_panel: window["isPanel"] == true,
                is_toast: window["isToast"] == true,
            });
        }
        *self.0.lock().unwrap() = windows;
    }
}
