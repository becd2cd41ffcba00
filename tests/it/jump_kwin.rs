//! Tests jumping and the popover's place in Plasma 6, against a fake KWin that runs our scripts
//! with Node. `plasma` tests the real Plasma 5, whose names differ.
//!
//! A jump brings the terminal of a notification's sender to the front.

use std::collections::BTreeMap;
use std::process::Command;
use std::sync::{Arc, Mutex};

use agentnotify_tests::desktop::Desktop;
use agentnotify_tests::{Home, Process, RunCommand, program_path, wait_for, wait_until};
use serde_json::{Value, json};

#[test]
fn plasma_6_raises_the_window_and_keeps_no_script() {
    // In the last case, the script's number belongs to another script, so no `run` reaches it.
    for script_path in ["/Scripting/Script0", "/taken"] {
        let mut home = Home::default();
        home.set_env("WAYLAND_DISPLAY", "wayland-9");
        home.set_env("XDG_CURRENT_DESKTOP", "KDE");
        let desktop = Desktop::bare(home);
        let _daemon = desktop.start_daemon();
        // `script` gives the sender a tty, and so stands in for a terminal program. `cat` keeps it
        // open.
        let mut terminal = desktop.command("script");
        let line = "\"$CLI\" send --title Waiting --message Details >sent; cat";
        terminal.args(["-qc", line, "/dev/null"]).env("CLI", program_path("agentnotify"));
        let terminal = Process::start_with_input(&mut terminal, desktop.path(), b"");
        let sent: Value =
            wait_for("the sender", || serde_json::from_str(&desktop.read("sent")).ok());

        // Serve a KWin in which the sender's terminal has a menu and a normal window.
        let windows = json!([
            {
                "internalId": "{a}", "pid": 1, "caption": "Other",
                "normalWindow": true, "active": true,
            },
            {"internalId": "{b}", "pid": terminal.id(), "caption": "Menu", "normalWindow": false},
            {
                "internalId": "{c}", "pid": terminal.id(), "caption": "\"}); '\n",
                "normalWindow": true,
            },
        ]);
        let mut node = desktop.command("node");
        node.args(["-e", include_str!("jump_kwin/workspace.js")]);
        let kwin = Arc::new(Mutex::new(KWin { node, windows, scripts: BTreeMap::new() }));
        let bus = desktop.new_connection();
        bus.object_server().at("/Scripting", Scripting(kwin.clone())).unwrap();
        bus.object_server().at(script_path, Script(kwin.clone())).unwrap();
        bus.request_name("org.kde.KWin").unwrap();

        let jump = desktop.cli(&["jump", sent["id"].as_str().unwrap(), "--json"]).json();
        assert_eq!(jump["reached"], "pane", "{jump}");
        assert_eq!(kwin.lock().unwrap().windows[2]["active"], true);
        wait_until("the unloading", || kwin.lock().unwrap().scripts.is_empty());
    }
}

#[test]
fn plasma_6_puts_the_popover_beside_a_panel_on_any_edge_of_the_right_screen() {
    let script = concat!(
        include_str!("../../src-tauri/crates/native/src/windowing/kwin/common.js"),
        include_str!("../../src-tauri/crates/native/src/windowing/kwin/popover.js"),
    );
    let home = Home::default();
    // The click on the icon, the second screen's panel and work area, and the popover's corner.
    for (click, panel, work_area, (x, y)) in [
        (None, [1920, 756, 1280, 44], [1920, 0, 1280, 756], (2792, 188)),
        (None, [1920, 0, 1280, 30], [1920, 30, 1280, 770], (2792, 38)),
        (None, [1920, 0, 44, 800], [1964, 0, 1236, 800], (1972, 231)),
        (Some((2500, 780)), [1920, 756, 1280, 44], [1920, 0, 1280, 756], (2300, 188)),
        (Some((1900, 1060)), [1920, 756, 1280, 44], [1920, 0, 1280, 756], (1512, 492)),
    ] {
        let click = click.map(|(x, y)| json!({"x": x, "y": y}));
        let request = json!({"pid": 7, "width": 400, "click": click});
        let input =
            json!({"script": script, "request": request, "panel": panel, "workArea": work_area});
        let mut node = home.command("node");
        node.args(["-e", include_str!("jump_kwin/two_screens.js")]);
        let placed = node.run_with_input(input.to_string().as_bytes()).json();
        assert_eq!(placed, json!([x, y, true]), "{request}, {panel:?}");
    }
}

/// The state of the fake KWin.
struct KWin {
    node: Command,
    windows: Value,
    /// The loaded scripts by name, each with its file until it has run.
    scripts: BTreeMap<String, Option<String>>,
}

impl KWin {
    /// Runs each script that has not run yet, and returns the arguments of its `callDBus`.
    fn run_scripts(&mut self) -> Vec<[String; 5]> {
        let calls = self.scripts.values_mut().filter_map(Option::take).map(|file| {
            let input = json!({"windows": self.windows, "file": file});
            let mut output = self.node.run_with_input(input.to_string().as_bytes()).json();
            self.windows = output["windows"].take();
            serde_json::from_value(output["call"].take()).unwrap()
        });
        calls.collect()
    }
}

async fn run_scripts(kwin: &Mutex<KWin>, bus: &zbus::Connection) {
    let calls = kwin.lock().unwrap().run_scripts();
    for [name, path, interface, method, report] in calls {
        let call = zbus::Message::method_call(path, method).unwrap().destination(name).unwrap();
        bus.send(&call.interface(interface).unwrap().build(&report).unwrap()).await.unwrap();
    }
}

/// The D-Bus object that loads, starts and unloads scripts.
struct Scripting(Arc<Mutex<KWin>>);

#[zbus::interface(name = "org.kde.kwin.Scripting")]
impl Scripting {
    #[zbus(name = "loadScript")]
    fn load(&self, file: String, name: String) -> i32 {
        self.0.lock().unwrap().scripts.insert(name, Some(file));
        // The script's number, from which its object path is derived.
        0
    }

    #[zbus(name = "unloadScript")]
    fn unload(&self, name: &str) -> bool {
        self.0.lock().unwrap().scripts.remove(name).is_some()
    }

    #[zbus(name = "start")]
    async fn start(&self, #[zbus(connection)] bus: &zbus::Connection) {
        run_scripts(&self.0, bus).await;
    }
}

/// The D-Bus object of one loaded script.
struct Script(Arc<Mutex<KWin>>);

#[zbus::interface(name = "org.kde.kwin.Script")]
impl Script {
    #[zbus(name = "run")]
    async fn run(&self, #[zbus(connection)] bus: &zbus::Connection) {
        run_scripts(&self.0, bus).await;
    }
}
