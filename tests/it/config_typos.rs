//! Tests that a mistake in `config.json` is reported to the user, and stops nothing.

use std::fs;
use std::net::TcpStream;

use agentnotify_tests::{
    Api, Home, RunCommand, assert_contains, free_port, hook_fixture, wait_for, wait_until,
};
use serde_json::{Value, json};

/// Waits for the open notification about the settings, and returns its message.
#[track_caller]
fn wait_for_config_warning(api: &Api, part: &str) -> String {
    wait_for("a complaint about the settings", || {
        let open = api.get("/v1/notifications?unresolved=true&agent=agentnotify");
        open[0]["message"].as_str().filter(|message| message.contains(part)).map(str::to_owned)
    })
}

#[test]
fn no_state_of_the_file_cuts_senders_off() {
    let home = Home::default();
    let _daemon = home.start_daemon();
    let api = home.api();
    let path = home.data_path("config.json");
    let good = home.read(&path);
    let without_token = json!({"port": home.port}).to_string();
    // The file is broken by a missing comma, empty, deleted, and then valid but without the token.
    for content in [Some(&*good.replacen(',', "", 1)), Some(""), None, Some(&without_token)] {
        match content {
            Some(content) => home.write(&path, content),
            None => fs::remove_file(&path).unwrap(),
        }
        let sent = home.cli(&["send", "Still here", "--no-queue"]);
        assert_eq!((sent.code, &*sent.stderr), (0, ""));
        let hook = home.start_hook("claude", &hook_fixture("claude/PermissionRequest"));
        let [question] = api.wait_for_pending();
        home.cli(&["answer", question["id"].as_str().unwrap(), "allow"]).text();
        assert_contains(&hook.finish(), "allow");
    }
}

#[test]
fn a_broken_file_keeps_the_last_good_settings_across_a_restart_until_it_is_mended() {
    let home = Home::with_config(json!({"maxVisibleToasts": 2}));
    let daemon = home.start_daemon();
    let api = home.api();
    let path = home.data_path("config.json");
    let mut settings: Value = serde_json::from_str(&home.read(&path)).unwrap();
    let toasts = || home.cli(&["config", "get", "maxVisibleToasts"]).json();

    // A file that is not JSON keeps the earlier value, also after a restart.
    home.write(&path, "{\n  \"port\": oops\n}");
    wait_for_config_warning(&api, "line 2, column 11");
    daemon.terminate();
    assert_eq!(toasts(), 2);
    let _daemon = home.start_daemon();
    assert_eq!(toasts(), 2);
    assert_contains(&home.doctor_check("settings"), "line 2, column 11");
    assert_eq!(home.read(&path), "{\n  \"port\": oops\n}");

    // So does a file with an invalid value.
    settings["maxVisibleToasts"] = json!("three");
    home.write(&path, settings.to_string());
    wait_for_config_warning(&api, "maxVisibleToasts must be");
    assert_eq!(toasts(), 2);

    // Correcting the file applies it, and resolves the warning.
    settings["maxVisibleToasts"] = json!(3);
    home.write(&path, settings.to_string());
    wait_until("the complaint to go", || api.titles("unresolved=true").is_empty());
    assert_eq!((toasts(), api.titles("").len()), (json!(3), 1));
}

#[test]
fn a_first_start_with_a_broken_file_runs_and_leaves_the_file_alone() {
    let home = Home::default();
    home.write(home.data_path("config.json"), "{oops");
    let _daemon = home.start_broker(home.agentnotifyd().args(["--port", &home.port.to_string()]));
    assert_contains(&wait_for_config_warning(&home.api(), "line 1"), "config.json");
    home.agentnotify(&["send", "Works", "--no-queue"]).run().text();
    assert_eq!(home.read(home.data_path("config.json")), "{oops");
}

#[test]
fn a_lost_file_is_written_anew_with_its_settings() {
    let home = Home::with_config(json!({"maxVisibleToasts": 2}));
    let _daemon = home.start_daemon();
    let api = home.api();
    fs::remove_file(home.data_path("config.json")).unwrap();
    home.cli(&["pause"]).text();
    let file: Value = serde_json::from_str(&home.read(home.data_path("config.json"))).unwrap();
    assert_eq!((&file["maxVisibleToasts"], &file["authToken"]), (&json!(2), &json!(api.token)));
}

#[test]
fn new_ports_apply_without_a_restart() {
    let home = Home::default();
    let _daemon = home.start_daemon();
    let first = home.api();
    let is_open = |port: u16| TcpStream::connect(("127.0.0.1", port)).is_ok();
    let port = free_port();
    let inbox_port = free_port();

    let settings = json!({"port": port, "inboxAddr": format!("127.0.0.1:{inbox_port}")});
    home.write(home.data_path("config.json"), settings.to_string());
    wait_until("both ports", || is_open(port) && is_open(inbox_port));
    Api::new(inbox_port, "").post("/inbox", json!({"title": "Posted"})).expect_status(200);
    assert_eq!(Api::new(port, &first.token).titles(""), ["Posted"]);

    home.write(home.data_path("config.json"), json!({"port": home.port}).to_string());
    wait_until("both to close", || !is_open(port) && !is_open(inbox_port));
    assert_eq!(first.titles(""), ["Posted"]);
}
