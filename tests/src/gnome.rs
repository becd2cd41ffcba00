//! Starts a real GNOME Shell on Wayland for a test, without a screen, and drives it with a mouse
//! and a keyboard.
//!
//! The Shell runs in its unsafe mode, in which it evaluates JavaScript for the test: `driver.js`.
//! With `AGENTNOTIFY_TEST_SHOTS` set to a folder, screenshots are saved there.

use std::ops::Deref;
use std::path::Path;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use zbus::blocking::Connection;

use crate::desktop::Rect;
use crate::{Home, Process, RunCommand, wait_for, wait_until};

/// The screen's width in pixels.
pub const WIDTH: i32 = 1100;
/// The height in pixels of the bar along the top of the screen.
pub const PANEL_HEIGHT: i32 = 32;
/// The id of the extension that gives GNOME a tray.
pub const APP_INDICATOR: &str = "ubuntu-appindicators@ubuntu.com";

const SCREEN_SAVER: &str = "org.gnome.ScreenSaver";
/// The settings that reduce the software renderer's work, and turn off GNOME's welcome dialog.
const SETTINGS: [[&str; 3]; 5] = [
    ["org.gnome.desktop.interface", "enable-animations", "false"],
    ["org.gnome.desktop.interface", "enable-hot-corners", "false"],
    ["org.gnome.desktop.interface", "cursor-blink", "false"],
    ["org.gnome.desktop.background", "picture-options", "none"],
    ["org.gnome.shell", "welcome-dialog-last-shown-version", "'999'"],
];

/// A mouse button, with its number in Clutter.
#[derive(Debug, Clone, Copy)]
pub enum MouseButton {
    /// The button that activates.
    Left = 1,
    /// The wheel's button.
    Middle = 2,
    /// The button that opens a menu.
    Right = 3,
}

/// A private GNOME session around a scratch [`Home`], to which it dereferences.
///
/// Fields drop in order: the services before the folder that they run in.
pub struct Gnome {
    bus: Connection,
    /// The latest comes first, so that the bus stops last.
    services: Vec<Process>,
    home: Home,
    _sockets: tempfile::TempDir,
}

impl Deref for Gnome {
    type Target = Home;

    fn deref(&self) -> &Home {
        &self.home
    }
}

impl Gnome {
    /// Starts the session's bus and its settings service. The Shell starts at [`Self::log_in`].
    pub fn prepare(mut home: Home) -> Self {
        // Not in the home folder, whose name has a space: zbus does not unescape an address.
        let sockets = tempfile::tempdir().unwrap();
        let address = format!("unix:path={}", sockets.path().join("bus").display());
        home.write("bus.conf", include_str!("desktop/bus.conf"));
        let mut daemon = home.command("dbus-daemon");
        let daemon = home.start(daemon.args(["--config-file=bus.conf", "--address", &address]));
        for (name, value) in [
            ("DBUS_SESSION_BUS_ADDRESS", &*address),
            // The same private bus stands in for the system's.
            ("DBUS_SYSTEM_BUS_ADDRESS", &address),
            ("WAYLAND_DISPLAY", "wayland-0"),
            ("XDG_CURRENT_DESKTOP", "GNOME"),
            ("XDG_SESSION_TYPE", "wayland"),
            ("NO_AT_BRIDGE", "1"),
        ] {
            home.set_env(name, value);
        }
        let bus = wait_for("the bus", || {
            zbus::blocking::connection::Builder::address(&*address).unwrap().build().ok()
        });
        bus.object_server().at("/org/gnome/DisplayManager/Manager", DisplayManager).unwrap();
        bus.request_name("org.gnome.DisplayManager").unwrap();

        let mut gnome = Self { bus, services: vec![daemon], home, _sockets: sockets };
        gnome.start_service(&["/usr/libexec/dconf-service"], "ca.desrt.dconf");
        for setting in SETTINGS {
            gnome.set_setting(setting);
        }
        gnome
    }

    /// Starts the Shell with its services for toasts and the lock, and waits for an empty desktop.
    pub fn log_in(&mut self) {
        let monitor = format!("--virtual-monitor={WIDTH}x740");
        let shell = ["gnome-shell", "--headless", "--no-x11", "--unsafe-mode", &monitor];
        self.start_service(&shell, "org.gnome.Shell");
        wait_until("the Shell's start", || {
            self.try_eval("Main.layoutManager._startingUp") == Ok(json!(false))
        });
        for (script, name) in [
            ("org.gnome.Shell.Notifications", "org.freedesktop.Notifications"),
            (SCREEN_SAVER, SCREEN_SAVER),
        ] {
            let script = format!("/usr/share/gnome-shell/{script}");
            self.start_service(&["env", "SHELL_DBUS_PERSIST=1", "gjs", &script], name);
        }
        self.eval(include_str!("gnome/driver.js"));
        // GNOME starts in its overview, and has its own toasts about the unsafe mode and root.
        self.eval("Main.overview.hide(); Main.messageTray.getSources().forEach(s => s.destroy())");
        self.move_pointer_away();
    }

    /// Changes one of GNOME's settings, given as its schema, its key and the value.
    #[track_caller]
    pub fn set_setting(&self, setting: [&str; 3]) {
        self.command("gsettings").arg("set").args(setting).run().text();
    }

    /// Starts the one process that has all of GNOME Terminal's windows. It ends if it gets none.
    pub fn start_terminal_server(&self) -> Process {
        let server = self.start(&mut self.command("/usr/libexec/gnome-terminal-server"));
        self.wait_for_service("org.gnome.Terminal");
        server
    }

    /// Runs `command` in a terminal with this title, and waits until that has the keyboard.
    /// `terminal` is the words that start the terminal.
    #[track_caller]
    pub fn open_terminal(&self, terminal: &[&str], title: &str, command: &[&str]) -> Process {
        let script = r#"printf '\033]2;%s\007' "$0"; exec "$@""#;
        let mut launcher = self.command(terminal[0]);
        launcher.args(&terminal[1..]).args(["sh", "-c", script, title]).args(command);
        let process = self.start(&mut launcher);
        self.wait_for_focus(title);
        process
    }

    /// Returns the title and the frame of the window that has the keyboard.
    pub fn focused_window(&self) -> Option<(String, Rect)> {
        let window = self.eval("driver.focusedWindow()");
        let number = |name: &str| window[name].as_i64()?.try_into().ok();
        let (x, y) = (number("x")?, number("y")?);
        let frame = Rect { x, y, width: number("width")?, height: number("height")? };
        Some((window["title"].as_str()?.to_owned(), frame))
    }

    /// Waits until a window with this title has the keyboard, and returns its frame.
    #[track_caller]
    pub fn wait_for_focus(&self, title: &str) -> Rect {
        wait_for(&format!("the keyboard in {title:?}"), || {
            let (focused, frame) = self.focused_window()?;
            if focused == title && frame.width > 0 { Some(frame) } else { None }
        })
    }

    /// Returns the red, green and blue of a pixel.
    #[track_caller]
    pub fn colour_at(&self, x: i32, y: i32) -> [u8; 3] {
        let reading = format!("driver.colourAt({x}, {y})");
        wait_for("a pixel", || serde_json::from_value(self.eval(&reading)).ok())
    }

    /// Returns the title, the body and the buttons of the toast on the screen, one a line.
    pub fn banner(&self) -> Option<String> {
        self.eval("driver.banner()").as_str().map(str::to_owned)
    }

    /// Waits until the toast on the screen has this text, and returns all of its text.
    #[track_caller]
    pub fn wait_for_banner(&self, text: &str) -> String {
        wait_for(&format!("a toast with {text:?}"), || self.banner().filter(|it| it.contains(text)))
    }

    /// Returns the titles in GNOME's own list of notifications, with commas between them.
    pub fn listed_titles(&self) -> String {
        self.eval("driver.listedTitles().join(', ')").as_str().unwrap().to_owned()
    }

    /// Clicks this text in the toast or in the tray icon's menu, and waits until that closes.
    #[track_caller]
    pub fn click_text(&self, text: &str) {
        let text = json!(text);
        let pointing = format!("driver.pointAtText({text})");
        self.point_and_click(&pointing, MouseButton::Left);
        // GNOME rearranges a menu just after it opens, and can lose a click at that moment.
        let mut clicked_at = Instant::now();
        wait_until("the click", || {
            if clicked_at.elapsed() > Duration::from_secs(1) && self.eval(&pointing).is_number() {
                self.eval(&format!("driver.click({})", MouseButton::Left as u8));
                clicked_at = Instant::now();
            }
            self.eval(&format!("driver.showsText({text})")) == false
        });
        self.move_pointer_away();
    }

    /// Clicks the tray icon, once it is there, and returns its distance from the screen's left.
    #[track_caller]
    pub fn click_tray_icon(&self, button: MouseButton) -> i32 {
        self.point_and_click("driver.pointAtTrayIcon()", button)
    }

    /// Presses keys together, given as X11's names with `+` between them.
    pub fn press(&self, keys: &str) {
        self.eval(&format!("driver.press({})", json!(keys.split('+').collect::<Vec<_>>())));
    }

    /// Locks or unlocks the screen, as GNOME's own keys and password dialog do.
    #[track_caller]
    pub fn set_locked(&self, is_locked: bool) {
        let name = Some(SCREEN_SAVER);
        let path = "/org/gnome/ScreenSaver";
        let reply = if is_locked {
            self.bus.call_method(name, path, name, "Lock", &())
        } else {
            self.bus.call_method(name, path, name, "SetActive", &false)
        };
        reply.expect("GNOME has a lock screen only where /run/systemd/seats exists");
    }

    /// Saves a picture of the screen as `gnome-NAME.png`, if pictures are wanted.
    pub fn screenshot(&self, name: &str) {
        let Some(folder) = std::env::var_os("AGENTNOTIFY_TEST_SHOTS") else { return };
        let path = Path::new(&folder).join(format!("gnome-{name}.png"));
        self.eval(&format!("void driver.screenshot({})", json!(path)));
        wait_until("the screenshot", || self.eval("driver.isSavingScreenshot") == false);
    }

    #[track_caller]
    fn point_and_click(&self, pointing: &str, button: MouseButton) -> i32 {
        let x = wait_for(pointing, || self.eval(pointing).as_f64());
        self.eval(&format!("driver.click({})", button as u8));
        x as i32
    }

    /// Moves the pointer to a corner, since a toast under it would take the keyboard.
    fn move_pointer_away(&self) {
        self.eval("driver.moveTo(20, 700)");
    }

    #[track_caller]
    fn eval(&self, code: &str) -> Value {
        self.try_eval(code).unwrap()
    }

    fn try_eval(&self, code: &str) -> Result<Value, String> {
        let shell = Some("org.gnome.Shell");
        let reply = self.bus.call_method(shell, "/org/gnome/Shell", shell, "Eval", &code);
        let reply = reply.map_err(|error| error.to_string())?;
        let (has_worked, text): (bool, String) = reply.body().deserialize().unwrap();
        if has_worked { Ok(serde_json::from_str(&text).unwrap_or_default()) } else { Err(text) }
    }

    #[track_caller]
    fn start_service(&mut self, words: &[&str], name: &str) {
        let service = self.start(self.command(words[0]).args(&words[1..]));
        self.services.insert(0, service);
        self.wait_for_service(name);
    }

    #[track_caller]
    fn wait_for_service(&self, name: &str) {
        let bus = zbus::blocking::fdo::DBusProxy::new(&self.bus).unwrap();
        wait_until(name, || bus.name_has_owner(name.try_into().unwrap()).unwrap());
    }
}

impl Drop for Gnome {
    fn drop(&mut self) {
        if std::thread::panicking() {
            let state = self.try_eval("[driver.banner(), Main.modalCount]");
            eprintln!("GNOME's toast and its count of open menus were: {state:?}");
        }
    }
}

/// A stand-in for GDM. Without GDM on the system bus, GNOME has no lock screen.
struct DisplayManager;

#[zbus::interface(name = "org.gnome.DisplayManager.Manager")]
impl DisplayManager {
    #[zbus(property)]
    fn version(&self) -> &str {
        "43.0"
    }
}
