//! Tests how the broker senses whether the user is at the desk, on X11, sway and GNOME, and how
//! that holds back deliveries to a phone.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use agentnotify_tests::desktop::Desktop;
use agentnotify_tests::sway::Sway;
use agentnotify_tests::{
    Home, MockServer, RunCommand, Tmux, assert_contains, program_path, wait_until,
};
use rustix::process::Signal;
use serde_json::json;

const AT_DESK: &str = "you are at the desk";
const IDLE: &str = "you have been away from the keyboard";
const LOCKED: &str = "the screen is locked";
const UNKNOWN: &str = "it is unknown whether you are at the desk";

#[test]
fn a_broker_without_a_display_is_headless() {
    let home = Home::default();
    let _daemon = home.start_daemon();
    wait_for_presence(&home, "this broker has no desktop");
}

#[test]
fn on_x11_input_ends_idleness() {
    let desktop = Desktop::bare(Home::with_config(json!({"awayAfterSeconds": 2})));
    let _daemon = desktop.start_daemon();
    wait_for_presence(&desktop, IDLE);
    wait_until("input to count", || {
        desktop.press("shift");
        has_presence(&desktop, AT_DESK)
    });
}

#[test]
fn the_time_that_a_question_waits_while_the_user_is_away_is_reported_apart() {
    let desktop = Desktop::bare(Home::with_config(json!({"awayAfterSeconds": 2})));
    let _daemon = desktop.start_daemon();
    wait_for_presence(&desktop, IDLE);
    let _ask = desktop.start(&mut desktop.agentnotify(&["ask", "Which port?"]));
    desktop.api().wait_for_pending::<1>();
    let totals = desktop.cli(&["waits", "--json"]).json()["totals"].take();
    assert!(totals["awayMs"].as_u64().unwrap() > 0, "{totals}");
    assert_eq!(totals["atDeskMs"], 0);
}

#[test]
fn under_sway_a_new_setting_counts_and_input_ends_idleness() {
    let sway = Sway::start(Home::default());
    let _daemon = sway.start_daemon();
    wait_for_presence(&sway, AT_DESK);
    sway.cli(&["config", "set", "awayAfterSeconds", "2"]).text();
    wait_for_presence(&sway, IDLE);
    wait_until("input to count", || {
        sway.touch_keyboard();
        has_presence(&sway, AT_DESK)
    });
    sway.compositor.signal(Signal::KILL);
    wait_for_presence(&sway, UNKNOWN);
}

#[test]
fn a_hung_compositor_makes_presence_unknown_without_blocking_the_broker() {
    let sway = Sway::start(Home::default());
    sway.compositor.signal(Signal::STOP);
    let _daemon = sway.start_daemon();
    wait_for_presence(&sway, UNKNOWN);
    sway.compositor.signal(Signal::CONT);
    wait_for_presence(&sway, AT_DESK);
}

#[test]
fn an_active_screen_saver_means_locked_even_if_another_hangs() {
    let desktop = Desktop::bare(Home::default());
    let is_active = Arc::new(AtomicBool::new(false));
    let bus = desktop.new_connection();
    bus.object_server().at("/org/gnome/ScreenSaver", ScreenSaver(is_active.clone())).unwrap();
    bus.request_name("org.gnome.ScreenSaver").unwrap();
    // A connection that serves no objects never replies.
    let silent = desktop.new_connection();
    silent.request_name("org.freedesktop.ScreenSaver").unwrap();

    let _daemon = desktop.start_daemon();
    for (active, expected) in [(false, AT_DESK), (true, LOCKED), (false, AT_DESK)] {
        is_active.store(active, Ordering::Relaxed);
        wait_for_presence(&desktop, expected);
    }
}

#[test]
fn under_gnome_on_wayland_mutter_is_asked_and_xwayland_is_not() {
    let mut home = Home::default();
    home.set_env("WAYLAND_DISPLAY", "wayland-9");
    home.set_env("XDG_CURRENT_DESKTOP", "ubuntu:GNOME");
    let desktop = Desktop::bare(home);
    let _daemon = desktop.start_daemon();
    wait_for_presence(&desktop, UNKNOWN);
    assert_contains(&desktop.doctor_check("jump"), "the GNOME extension is not installed");

    let idle = Arc::new(AtomicU64::new(0));
    let bus = desktop.new_connection();
    bus.object_server().at("/org/gnome/Mutter/IdleMonitor/Core", Mutter(idle.clone())).unwrap();
    bus.request_name("org.gnome.Mutter.IdleMonitor").unwrap();
    // `awayAfterSeconds` is 180 by default.
    for (milliseconds, expected) in [(179_999, AT_DESK), (180_000, IDLE)] {
        idle.store(milliseconds, Ordering::Relaxed);
        wait_for_presence(&desktop, expected);
    }
}

#[test]
fn a_delivery_is_held_at_the_desk_and_sent_when_the_user_leaves() {
    let desktop = Desktop::bare(Home::default());
    let is_locked = Arc::new(AtomicBool::new(false));
    let bus = desktop.new_connection();
    bus.object_server().at("/org/gnome/ScreenSaver", ScreenSaver(is_locked.clone())).unwrap();
    bus.request_name("org.gnome.ScreenSaver").unwrap();
    let _daemon = desktop.start_daemon();
    let phone = add_phone(&desktop);

    // Locking the screen releases a held delivery.
    desktop.press("shift");
    wait_for_presence(&desktop, AT_DESK);
    send_and_see_it_held(&desktop, &phone, "Before the lock");
    is_locked.store(true, Ordering::Relaxed);
    // Calls are counted from 0, and each `send_and_see_it_held` makes one for its "News".
    assert_eq!(phone.wait_for_call("/phone", 1).json()["title"], "Before the lock");

    // So does becoming idle.
    is_locked.store(false, Ordering::Relaxed);
    wait_for_presence(&desktop, AT_DESK);
    send_and_see_it_held(&desktop, &phone, "Before idling");
    desktop.cli(&["config", "set", "awayAfterSeconds", "1"]).text();
    assert_eq!(phone.wait_for_call("/phone", 3).json()["title"], "Before idling");
}

#[test]
fn without_a_desktop_a_key_in_the_terminal_inbox_holds_deliveries() {
    let home = Home::default();
    let _daemon = home.start_daemon();
    let phone = add_phone(&home);
    let tmux = Tmux::start(&home, "tmux");
    let start = format!("'{}' inbox tui", program_path("agentnotify").display());
    tmux.tmux(&["send-keys", "-t", "%0", &start, "Enter"]);
    wait_until("the inbox", || tmux.tmux(&["capture-pane", "-p", "-t", "%0"]).contains("? help"));
    assert!(has_presence(&home, "this broker has no desktop"));

    tmux.tmux(&["send-keys", "-t", "%0", "Down"]);
    wait_for_presence(&home, AT_DESK);
    send_and_see_it_held(&home, &phone, "Waits");
    home.cli(&["config", "set", "awayAfterSeconds", "1"]).text();
    assert_eq!(phone.wait_for_call("/phone", 1).json()["title"], "Waits");
}

/// Adds a channel that gets `blocked` only when the user is away, and `info` always.
fn add_phone(home: &Home) -> MockServer {
    let phone = MockServer::start(|_| Some((200, json!({}))));
    let words = "channel add webhook --name phone --set allowPrivateNetwork=true \
        --secret-env endpoint_url=URL --type blocked --only-when-away";
    let mut add = home.agentnotify(&words.split_whitespace().collect::<Vec<_>>());
    add.env("URL", format!("{}/phone", phone.url)).run().text();
    home.cli(&["route", "add", "phone", "--name", "always", "--type", "info"]).text();
    phone
}

/// Sends a `blocked` notification and then an `info` one. A channel sends in order, so the second
/// arrives first only if the first is held.
#[track_caller]
fn send_and_see_it_held(home: &Home, phone: &MockServer, title: &str) {
    let earlier = phone.calls("/phone").len();
    home.send("blocked", title);
    home.send("info", "News");
    assert_eq!(phone.wait_for_call("/phone", earlier).json()["title"], "News");
    assert_eq!(home.operator_api().get("/v1/outbox?state=pending")[0]["title"], title);
}

/// A fake of GNOME's screen saver, which is active while the flag is set.
struct ScreenSaver(Arc<AtomicBool>);

#[zbus::interface(name = "org.gnome.ScreenSaver")]
impl ScreenSaver {
    fn get_active(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

/// A fake of GNOME's idle monitor, which reports this many milliseconds.
struct Mutter(Arc<AtomicU64>);

#[zbus::interface(name = "org.gnome.Mutter.IdleMonitor")]
impl Mutter {
    fn get_idletime(&self) -> u64 {
        self.0.load(Ordering::Relaxed)
    }
}

fn has_presence(home: &Home, presence: &str) -> bool {
    home.doctor_check("presence").split_once(": ").is_some_and(|(_, detail)| detail == presence)
}

#[track_caller]
fn wait_for_presence(home: &Home, presence: &str) {
    wait_until(presence, || has_presence(home, presence));
}
