//! Tests the tray app where a part of the desktop is missing or broken.

use std::net::TcpListener;

use agentnotify_tests::desktop::Desktop;
use agentnotify_tests::{Home, RunCommand, assert_contains, program_path, wait_until};
use serde_json::json;

#[test]
fn with_no_notification_daemon_nothing_is_lost_and_toasts_come_when_one_does() {
    let desktop = Desktop::bare(Home::default());
    let _panel = desktop.start_panel();
    let _app = desktop.start_tray_app();
    desktop.send("blocked", "Sticky");
    assert_eq!(desktop.doctor_check("toasts"), "failed: no notification daemon is running");
    wait_until("the tray", || desktop.tray().tooltip() == "1 waiting");

    for _ in ["first start", "after a crash"] {
        let daemon = desktop.start_notification_daemon();
        wait_until("the toast", || desktop.toast_windows().len() == 1);
        wait_until("doctor", || {
            desktop.doctor_check("toasts").starts_with("ok: Xfce Notify Daemon")
        });
        drop(daemon);
        wait_until("doctor", || desktop.doctor_check("toasts").starts_with("failed"));
    }
}

#[test]
fn with_no_tray_host_and_no_port_the_main_window_opens_and_works() {
    let desktop = Desktop::bare(Home::default());
    let _port_taker = TcpListener::bind(("127.0.0.1", desktop.port)).unwrap();
    let id = desktop.send("blocked", "a");
    let _app = desktop.start_tray_app();
    assert_contains(
        &desktop.doctor_check("tray"),
        "warning: nothing on this desktop shows tray icons",
    );
    desktop.wait_for_main_window();
    desktop.press("d");
    wait_until("the key to work", || desktop.cli(&["get", &id]).json()["status"] == "resolved");

    let _panel = desktop.start_panel();
    assert_eq!(desktop.tray().tooltip(), "nothing waiting");
    assert_contains(&desktop.doctor_check("tray"), "ok");
}

#[test]
fn with_a_broken_config_it_runs_and_says_where_in_a_toast() {
    let mut home = Home::default();
    home.set_env("AGENTNOTIFY_PORT", home.port.to_string());
    let desktop = Desktop::full(home);
    let toasts = desktop.watch_toasts();
    desktop.write(desktop.data_path("config.json"), "{,}");
    let _app = desktop.start_tray_app();
    assert_contains(
        &toasts.wait_for_toast("There is a mistake in config.json").body,
        "line 1, column 2",
    );
}

#[test]
fn when_it_cannot_start_it_says_why_in_a_toast() {
    let desktop = Desktop::full(Home::default());
    let toasts = desktop.watch_toasts();
    let database = rusqlite::Connection::open(desktop.data_path("broker.db")).unwrap();
    // A schema version from the future makes the broker refuse the database.
    database.pragma_update(None, "user_version", 999).unwrap();
    desktop
        .command(program_path("agentnotify-desktop"))
        .run()
        .assert_failed(1, "a newer AgentNotify");
    assert_contains(
        &toasts.wait_for_toast("AgentNotify could not start").body,
        "a newer AgentNotify",
    );
}

#[test]
fn with_no_display_it_points_to_the_daemon() {
    Home::default()
        .command(program_path("agentnotify-desktop"))
        .run()
        .assert_failed(1, "run agentnotifyd instead");
}

#[test]
fn a_taken_hotkey_is_reported() {
    // Openbox binds this key to showing the desktop.
    let desktop = Desktop::bare(Home::with_config(json!({"hotkey": "Super+D"})));
    let _app = desktop.start_tray_app();
    assert_eq!(
        desktop.doctor_check("hotkey"),
        "failed: Super+D is not available: another program has taken it"
    );
}
