//! Starts a real X11 desktop for a test: Xvfb, Openbox, a session bus, and XFCE's panel and
//! notification daemon.

mod plasma;
mod screen;
mod toasts;
mod tray;

use std::ops::Deref;
use std::path::{Path, PathBuf};

pub use plasma::Plasma;
pub use screen::{Rect, Screen};
pub use toasts::{Toast, ToastRecorder};
pub use tray::Tray;
use zbus::blocking::Connection;

use crate::{Home, Process, RunCommand, program_path, wait_for, wait_until};

/// The screen's width in pixels.
pub const WIDTH: i32 = 1280;
/// The screen's height in pixels.
const HEIGHT: i32 = 800;
/// The height in pixels of the panel along the top of the screen.
pub const PANEL_HEIGHT: i32 = 32;
/// The popover's width in pixels. The main window has the same title, and is wider.
const POPOVER_WIDTH: i32 = 400;

/// A mouse button, with its number in X11.
#[derive(Debug, Clone, Copy)]
pub enum MouseButton {
    /// The button that activates.
    Left = 1,
    /// The button that opens a menu.
    Right = 3,
}

/// A private desktop around a scratch [`Home`], to which it dereferences.
///
/// Fields drop in order: the services before the folder that they run in.
pub struct Desktop {
    /// The connection for inspecting windows and pixels.
    pub screen: Screen,
    /// The test's connection to the desktop's session bus.
    pub bus: Connection,
    bus_address: String,
    services: Vec<Process>,
    home: Home,
    _sockets: tempfile::TempDir,
}

impl Deref for Desktop {
    type Target = Home;

    fn deref(&self) -> &Home {
        &self.home
    }
}

impl Desktop {
    /// Starts a desktop with a panel and a notification daemon.
    pub fn full(home: Home) -> Self {
        let mut desktop = Self::bare(home);
        let parts = [desktop.start_panel(), desktop.start_notification_daemon()];
        // They go in front, so that they are stopped before the bus and the X server.
        desktop.services.splice(..0, parts);
        desktop
    }

    /// Starts a desktop with only a window manager and a session bus that starts nothing on demand.
    pub fn bare(home: Home) -> Self {
        let mut desktop = Self::display_and_bus(home);
        // Start the window manager, and the settings service that XFCE's programs need.
        desktop.write(
            ".config/xfce4/xfconf/xfce-perchannel-xml/xfce4-panel.xml",
            include_str!("desktop/xfce4-panel.xml"),
        );
        let parts = [
            desktop.start(&mut desktop.command("openbox")),
            desktop.start(&mut desktop.command(xfce_helper("xfconf/xfconfd"))),
        ];
        desktop.services.splice(..0, parts);
        desktop.wait_for_service("org.xfce.Xfconf");
        wait_until("the window manager", || desktop.screen.has_window_manager());
        desktop
    }

    /// Starts only the X server and the session bus.
    fn display_and_bus(mut home: Home) -> Self {
        // Start the X server, which picks a free display and prints its number.
        let size = format!("{WIDTH}x{HEIGHT}x24");
        let x_server = home.start(home.command("Xvfb").args([
            "-displayfd",
            "1",
            "-nolisten",
            "tcp",
            "-noreset",
            "-dpi",
            "96",
            "-screen",
            "0",
            &size,
        ]));
        let display =
            format!(":{}", wait_for_address(&x_server, |line| line.parse::<u16>().is_ok()));
        home.set_env("DISPLAY", &display);
        home.set_env("NO_AT_BRIDGE", "1");
        // xdotool's first key changes the keymap, and Openbox misses keys while it reloads that.
        home.command("xdotool").args(["key", "shift"]).run().text();

        home.write("bus.conf", include_str!("desktop/bus.conf"));
        // Not in the home folder, whose name has a space: zbus does not unescape an address.
        let sockets = tempfile::tempdir().unwrap();
        let socket = sockets.path().join("bus").display().to_string();
        let mut daemon = home.command("dbus-daemon");
        let bus = home.start(daemon.args([
            "--config-file=bus.conf",
            "--print-address",
            &format!("--address=unix:path={socket}"),
        ]));
        let bus_address = wait_for_address(&bus, |line| line.starts_with("unix:"));
        home.set_env("DBUS_SESSION_BUS_ADDRESS", &bus_address);

        Self {
            screen: Screen::connect(&display),
            bus: connect(&bus_address),
            bus_address,
            services: vec![bus, x_server],
            home,
            _sockets: sockets,
        }
    }

    /// Starts XFCE's panel, and waits until it accepts tray icons.
    pub fn start_panel(&self) -> Process {
        let panel = self
            .start(self.command("xfce4-panel").args(["--disable-wm-check", "--sm-client-disable"]));
        self.wait_for_service("org.kde.StatusNotifierWatcher");
        panel
    }

    /// Starts XFCE's notification daemon, and waits until it is on the bus.
    pub fn start_notification_daemon(&self) -> Process {
        let daemon = self.start(&mut self.command(xfce_helper("notifyd/xfce4-notifyd")));
        self.wait_for_service("org.freedesktop.Notifications");
        daemon
    }

    /// Starts the tray app, and waits until it has reported on its tray, hotkey and toasts.
    pub fn start_tray_app(&self) -> Process {
        let app = self.start_broker(&mut self.command(program_path("agentnotify-desktop")));
        wait_until("the tray app's surfaces", || {
            ["tray", "hotkey", "toasts"].iter().all(|name| !self.doctor_check(name).is_empty())
        });
        app
    }

    /// Opens a terminal with this title, and waits until it has the keyboard.
    #[track_caller]
    pub fn start_xterm(&self, title: &str, command: &[&str]) -> Process {
        let xterm = self.start(self.command("xterm").args(["-T", title, "-e"]).args(command));
        wait_until(title, || self.screen.focused_title() == title);
        xterm
    }

    /// Gives the keyboard to the window with this title.
    #[track_caller]
    pub fn focus(&self, title: &str) {
        let words = ["search", "--name", &format!("^{title}$"), "windowactivate"];
        // xdotool's search fails when any window closes meanwhile.
        wait_until("xdotool", || self.command("xdotool").args(words).run().code == 0);
        wait_until(title, || self.screen.focused_title() == title);
    }

    /// Records the calls that the notification daemon gets from now on.
    pub fn watch_toasts(&self) -> ToastRecorder {
        ToastRecorder::watch(self.new_connection())
    }

    /// Opens another connection to the session bus, as for serving a fake service.
    pub fn new_connection(&self) -> Connection {
        connect(&self.bus_address)
    }

    /// Returns the latest of the icons that show an account's quota, if there is one.
    pub fn quota_icon(&self) -> Option<Tray> {
        Tray::find_by_title(&self.bus, "Quota")
    }

    /// Waits for the app's tray icon, and returns it.
    pub fn tray(&self) -> Tray {
        wait_for("the tray icon", || Tray::find(&self.bus))
    }

    /// Returns the popover's rectangle, if it is on the screen.
    pub fn popover(&self) -> Option<Rect> {
        self.screen
            .windows_titled("AgentNotify")
            .into_iter()
            .find(|window| window.width == POPOVER_WIDTH)
    }

    /// Waits until the main window is on the screen with the keyboard, and has drawn its content.
    #[track_caller]
    pub fn wait_for_main_window(&self) -> Rect {
        let window = wait_for("the main window", || {
            let window = self.main_window()?;
            if self.screen.focused_title() == "AgentNotify" { Some(window) } else { None }
        });
        // Its page, to the right of the navigation.
        self.screen.wait_until_still(Rect {
            x: window.x + 200,
            y: window.y + 60,
            width: 700,
            height: 300,
        });
        window
    }

    /// Returns the main window's rectangle, if it is on the screen.
    pub fn main_window(&self) -> Option<Rect> {
        self.screen
            .windows_titled("AgentNotify")
            .into_iter()
            .find(|window| window.width > POPOVER_WIDTH)
    }

    /// Returns the rectangles of the toasts on the screen, from the top down.
    pub fn toast_windows(&self) -> Vec<Rect> {
        let mut windows = self.screen.windows_titled("xfce4-notifyd");
        windows.sort_by_key(|window| window.y);
        windows
    }

    /// Waits until the popover is on the screen with the keyboard, and has drawn its content.
    #[track_caller]
    pub fn wait_for_popover(&self) -> Rect {
        wait_until("the popover to take the keyboard", || {
            self.screen.focused_title() == "AgentNotify"
        });
        let popover = wait_for("the popover", || self.popover());
        self.screen.wait_until_still(popover);
        popover
    }

    /// Waits until the popover's cards take answers, which they ignore for half a second at first.
    #[track_caller]
    pub fn wait_until_cards_take_answers(&self, popover: Rect) {
        // A popover that is still loading is at rest too, but has only plain bars where the first
        // card's text will be.
        let first_card =
            Rect { x: popover.x + 40, y: popover.y + 70, width: popover.width - 80, height: 100 };
        self.screen.wait_until_still(first_card);
        self.xdotool(&["sleep", "0.7"]);
        self.screen.wait_until_still(popover);
    }

    /// Waits until nothing below the panel changes, as when a menu has opened.
    pub fn wait_until_screen_is_still(&self) {
        self.screen.wait_until_still(Rect { x: 0, y: PANEL_HEIGHT, width: WIDTH, height: 500 });
    }

    /// Moves the pointer to a point and clicks.
    pub fn click(&self, (x, y): (i32, i32), button: MouseButton) {
        self.xdotool(&[
            "mousemove",
            &x.to_string(),
            &y.to_string(),
            "sleep",
            "0.1",
            "click",
            &(button as u8).to_string(),
        ]);
    }

    /// Clicks the tray icon, which is alone at the right end of the panel.
    pub fn click_tray_icon(&self, button: MouseButton) {
        let (x, y) = (WIDTH - PANEL_HEIGHT / 2, PANEL_HEIGHT / 2);
        self.screen.wait_until_still(Rect {
            x: WIDTH - PANEL_HEIGHT,
            y: 4,
            width: PANEL_HEIGHT,
            height: PANEL_HEIGHT - 8,
        });
        self.click((x, y), button);
    }

    /// Presses keys in turn, given as xdotool's names with spaces between them.
    pub fn press(&self, keys: &str) {
        self.xdotool(&[&["key"][..], &keys.split(' ').collect::<Vec<_>>()].concat());
    }

    /// Runs xdotool, and fails the test if it fails.
    pub fn xdotool(&self, arguments: &[&str]) {
        self.command("xdotool").args(arguments).run().text();
    }

    /// Saves a picture of an area of the screen.
    pub fn screenshot(&self, area: Rect, file: &Path) {
        let crop = format!("{}x{}+{}+{}", area.width, area.height, area.x, area.y);
        self.command("import")
            .args(["-silent", "-window", "root", "-crop", &crop, "+repage", "-strip"])
            .arg(file)
            .run()
            .text();
    }

    fn wait_for_service(&self, name: &str) {
        let bus = zbus::blocking::fdo::DBusProxy::new(&self.bus).unwrap();
        wait_until(name, || bus.name_has_owner(name.try_into().unwrap()).unwrap());
    }
}

/// Waits until the server has printed a whole line that is its address, and returns it trimmed.
fn wait_for_address(server: &Process, is_address: fn(&str) -> bool) -> String {
    wait_for("a server's address", || {
        let output = server.output();
        let whole_lines = output.split_inclusive('\n').filter(|line| line.ends_with('\n'));
        whole_lines.map(str::trim).find(|line| is_address(line)).map(str::to_owned)
    })
}

fn connect(address: &str) -> Connection {
    zbus::blocking::connection::Builder::address(address).unwrap().build().unwrap()
}

/// Finds one of XFCE's helper programs, whose folder differs between distributions.
fn xfce_helper(name: &str) -> PathBuf {
    let multiarch = format!("/usr/lib/{}-linux-gnu", std::env::consts::ARCH);
    let places = [&multiarch, "/usr/lib64", "/usr/lib", "/usr/libexec"]
        .map(|folder| Path::new(folder).join("xfce4").join(name));
    places.iter().find(|path| path.exists()).unwrap_or(&places[0]).clone()
}
