//! Tests reading and changing settings through the CLI, the API and the file, and who may do so.

use agentnotify_tests::{Api, Home, RunCommand, assert_contains, wait_until};
use serde_json::json;

#[test]
fn config_set_applies_at_once_or_changes_the_file_and_a_bad_value_changes_nothing() {
    let home = Home::default();
    assert_eq!(home.cli(&["config", "set", "HOTKEY", "Ctrl+Alt+N"]).text(), "Ctrl+Alt+N\n");
    home.cli(&["config", "set", "soundVolume", "loud"]).assert_failed(1, "from 0 to 1");

    let _daemon = home.start_daemon();
    let api = home.api();
    let set = |key, value| home.cli(&["config", "set", key, value]);
    assert_eq!(home.cli(&["config", "get", "hotkey", "--json"]).json(), "Ctrl+Alt+N");
    set("customNotificationTypes", r#"[{"id": "Deploy", "defaultPriority": "high"}]"#).text();
    assert_eq!(
        api.notify(json!({"title": "t", "message": "m", "type": "deploy"}))["priority"],
        "high"
    );
    set("pauseNotifications", "true").text();
    assert!(api.get("/v1/status")["pause"].is_object());
    // Null restores the default of 7 seconds.
    assert_eq!(["9", "null"].map(|value| set("toastDurations.info", value).json()), [9, 7]);
    assert_eq!(set("hotkey", "null").text(), "null\n");

    let before = home.read(home.data_path("config.json"));
    set("maxVisibleToasts", "-1")
        .assert_failed(1, "Error: maxVisibleToasts must be a whole number from 1 to 20");
    set("colour", "red").assert_failed(1, "there is no setting");
    home.agentnotify(&["config", "set", "port", "1"])
        .env("CLAUDECODE", "1")
        .run()
        .assert_failed(1, "for people");
    assert_eq!(home.read(home.data_path("config.json")), before);
    assert!(!home.cli(&["config", "get"]).text().contains(&api.token));
}

#[test]
fn a_file_that_is_saved_by_hand_applies_without_a_restart() {
    let home = Home::default();
    let path = home.data_path("config.json");
    // Where symbolic links can be made, `config.json` is one, as dotfile managers leave it.
    let real_file = if cfg!(unix) { home.data_path("dotfiles/config.json") } else { path.clone() };
    home.write(&real_file, home.read(&path));
    #[cfg(unix)]
    std::fs::remove_file(&path)
        .and_then(|()| std::os::unix::fs::symlink(&real_file, &path))
        .unwrap();
    let _daemon = home.start_daemon();
    let api = home.api();
    let paused = json!({"port": home.port, "pauseNotifications": true}).to_string();
    let unpaused = json!({"port": home.port, "pauseNotifications": false}).to_string();
    let is_paused = || api.get("/v1/status")["pause"].is_object();

    home.write(&real_file, &paused);
    wait_until("the pause", is_paused);
    home.write(home.data_path("new.json"), unpaused);
    std::fs::rename(home.data_path("new.json"), &path).unwrap();
    wait_until("the pause to end", || !is_paused());
    home.write(&path, "{ oops");
    wait_until("the complaint", || home.cli(&["logs"]).text().contains("last good settings"));
    home.write(&path, paused);
    wait_until("the second pause", is_paused);
}

#[test]
fn a_rotated_token_stops_working_and_the_cli_finds_the_new_one() {
    let home = Home::default();
    let _daemon = home.start_daemon();
    let old = home.api();
    home.cli(&["config", "rotate-token"]).text();
    old.send("GET", "/v1/health", &[], "").expect_status(401);
    home.send("info", "a");
}

#[test]
fn the_agents_token_is_refused_on_the_operators_routes() {
    let home = Home::default();
    let _daemon = home.start_daemon();
    let api = home.api();
    let document = api.get("/v1/openapi.json");
    let mut refused = 0;
    for (path, operations) in document["paths"].as_object().unwrap() {
        let needs_operator =
            ["settings", "sounds", "connections", "gnome", "sessions", "doctor", "logs"]
                .iter()
                .any(|area| path.starts_with(&format!("/v1/{area}")));
        for method in operations.as_object().unwrap().keys() {
            let deletes_notification = method == "delete" && path.contains("notifications");
            if !needs_operator && !deletes_notification {
                continue;
            }
            api.send(&method.to_uppercase(), &path.replace("{id}", "claude"), &[], "")
                .expect_status(403);
            refused += 1;
        }
    }
    // This guards against a filter that matches nothing. It is a lower bound, not the exact number.
    assert!(refused >= 15, "{refused}");
}

#[test]
fn a_link_signs_one_browser_in_also_with_the_port_taken() {
    let home = Home::default();
    let _port_holder = std::net::TcpListener::bind(("127.0.0.1", home.port)).unwrap();
    let _daemon = home.start_daemon();
    let link = home.cli(&["ui", "--print"]).text().trim().to_owned();
    let (port, code) =
        link.strip_prefix("http://127.0.0.1:").unwrap().split_once("/ui/#signin=").unwrap();
    let browser = |token: &str| Api::new(port.parse().unwrap(), token);

    // The link's code is no token. It must be exchanged for one, which works only once.
    browser(code).send("GET", "/v1/settings", &[], "").expect_status(401);
    let redeem = || browser("").post("/ui/session", json!({"code": code}));
    let session = browser(redeem().expect_status(200)["token"].as_str().unwrap());
    assert_contains(redeem().expect_status(401)["error"].as_str().unwrap(), "has been used");
    assert_eq!(session.get("/v1/settings")["port"], home.port);
    assert_eq!(session.send("DELETE", "/v1/sessions", &[], "").status, 204);
    session.send("GET", "/v1/settings", &[], "").expect_status(401);
}

#[test]
fn config_get_says_why_a_value_in_the_file_is_not_in_force() {
    let home = Home::default();
    home.write(home.data_path("config.json"), r#"{"maxVisibleToasts": "7"}"#);
    let outcome = home.cli(&["config", "get", "maxVisibleToasts"]);
    assert_eq!(outcome.json(), 5);
    assert_contains(&outcome.stderr, "maxVisibleToasts must be a whole number");
}

#[test]
fn a_change_to_one_entry_leaves_the_rest_of_its_list_as_it_was_written() {
    let home = Home::default();
    let path = home.data_path("config.json");
    let before = r#"{
  "quotaAccounts": [
    // At work
    { "id": "claude", "lable": "Work" },
    { "id": "codex", "hidden": true } // For now
  ],
  "toastDurations": { "error": "long", "info": 1 }
}"#;
    home.write(&path, before);
    home.cli(&["config", "set", "toastDurations.info", "2"]).text();
    assert_eq!(home.read(&path), before.replace('1', "2"));
    home.cli(&["config", "set", "quotaAccounts", "[]"]).assert_failed(1, "would overwrite");
    home.cli(&["config", "set", "quotaAccounts.codex", r#"{"hidden": false}"#]).text();
    assert_eq!(home.read(&path), before.replace('1', "2").replace("true", "false"));
}

#[test]
fn a_common_shortcut_and_quiet_hours_of_no_length_are_refused() {
    let home = Home::default();
    home.cli(&["config", "set", "hotkey", "Ctrl+C"]).assert_failed(1, "other programs need");
    home.cli(&["config", "set", "quietHours", r#"{"start": "06:15", "end": "06:15"}"#])
        .assert_failed(1, "must be different times");
}

#[test]
fn doctor_reports_a_pause_and_hidden_accounts() {
    let hidden = ["claude", "codex"].map(|id| json!({"id": id, "hidden": true}));
    let home = Home::with_config(json!({"quotaAccounts": hidden}));
    let _daemon = home.start_daemon();
    assert_eq!(home.doctor_check("pause"), "");
    home.cli(&["pause"]).text();
    assert_eq!(home.doctor_check("pause"), "warning: no toasts or sounds: paused");
    assert_eq!(home.doctor_check("quota"), "ok: Claude: hidden; Codex: hidden");
}
