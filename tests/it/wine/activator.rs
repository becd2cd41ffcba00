//! Tests clicks in the notification centre. The test plays Windows, and calls the app through COM.

use agentnotify_tests::windows_desktop::click_toast;
use agentnotify_tests::{Home, RunCommand, wait_for, wait_until};
use hmac::{Hmac, KeyInit, Mac};
use serde_json::{Value, json};
use sha2::Sha256;
use windows_registry::CURRENT_USER;

use super::start_tray_app;
use crate::hooks::{claude_payload, quiet_home};
use crate::inboxes::text;
use crate::replies::{row, session_identity};

const APP_ID: &str = "dev.agentnotify.app";

/// Describes a click on one of a question's buttons, on the toast with this serial.
fn button(serial: u32, question: &Value, choice: &str) -> String {
    format!("{serial}/{}/{}:{choice}", text(&question["notification_id"]), text(&question["id"]))
}

/// Returns a click's arguments, with the tag that this secret gives them.
fn tagged(secret: &str, click: &str) -> String {
    let mut hmac = Hmac::<Sha256>::new_from_slice(secret.trim().as_bytes()).unwrap();
    hmac.update(format!("toast click/{click}").as_bytes());
    format!("{}/{click}", hex::encode(hmac.finalize().into_bytes()))
}

/// Returns a click's arguments as the app's own toast has them.
fn genuine(home: &Home, click: &str) -> String {
    tagged(&home.read(home.data_path("operator.key")), click)
}

/// Makes COM forget the classes of programs that were killed, which Windows does by itself.
fn restart_com(home: &Home) {
    home.command("net").args(["stop", "rpcss"]).run();
}

fn decision(hook_output: &str) -> Value {
    let output: Value = serde_json::from_str(hook_output).unwrap();
    output["hookSpecificOutput"]["decision"]["behavior"].clone()
}

#[test]
#[ignore = "only scripts/wine runs it"]
fn a_button_answers_and_a_text_field_replies_once() {
    let (_agent, home) = quiet_home();
    restart_com(&home);
    let _app = start_tray_app(&home);
    let api = home.api();
    home.run_hook("claude", &claude_payload("Stop"));
    let finished = api.get("/v1/notifications")[0]["id"].take();
    let operator = home.operator_api();
    let body = json!({"caller": session_identity(&home), "method": "plugin"});
    let taker = std::thread::spawn(move || operator.post("/v1/prompts/next", body).json());
    wait_until("the taker", || row(&home)["replyAvailability"]["method"] == "plugin");

    // What an agent could make up does nothing, so each genuine click after it is the one to count.
    let agent_token = home.cli(&["token"]).text().to_owned();
    let made_up = |click: &str| {
        click_toast(APP_ID, click, Some("Made up"));
        click_toast(APP_ID, &tagged(&agent_token, click), Some("Made up"));
    };
    let reply = format!("1/{}/reply", text(&finished));
    made_up(&reply);
    // Windows may report one click twice.
    for _ in 0..2 {
        click_toast(APP_ID, &genuine(&home, &reply), Some("Go on, \"now\" 🎉"));
    }
    assert_eq!(taker.join().unwrap()["prompt"]["text"], "Go on, \"now\" 🎉");

    let hook = home.start_hook("claude", &claude_payload("PermissionRequest"));
    let [question] = api.wait_for_pending();
    // An answer does not count within 0.7 s after another toast has left.
    std::thread::sleep(std::time::Duration::from_millis(800));
    click_toast(APP_ID, "not ours", None);
    made_up(&button(2, &question, "allow"));
    click_toast(APP_ID, &genuine(&home, &button(2, &question, "deny")), None);
    assert_eq!(decision(&hook.finish()), "deny");
    assert_eq!(row(&home)["replies"].as_array().unwrap().len(), 1);
}

/// Kills the broker of a home when it is dropped, for a broker that COM has started.
struct KillBroker<'a>(&'a Home);

impl Drop for KillBroker<'_> {
    fn drop(&mut self) {
        if let Some(pid) = self.0.broker_pid() {
            self.0.command("taskkill").args(["/F", "/PID", &pid.to_string()]).run();
        }
    }
}

#[test]
#[ignore = "only scripts/wine runs it"]
fn a_click_starts_the_app_again_after_a_crash() {
    // COM starts the app without this home's environment, in which the folder is the default one.
    let (_agent, mut home) = quiet_home();
    home.set_env("AGENTNOTIFY_HOME", home.data_path(""));
    home.set_env("LOCALAPPDATA", home.path().join("elsewhere"));
    let app = start_tray_app(&home);
    let app_id = wait_for("the folder's own app id", || {
        let ids = CURRENT_USER.open(r"Software\Classes\AppUserModelId").unwrap();
        ids.keys().unwrap().find(|id| {
            let icon = ids.open(id).and_then(|entry| entry.get_string("IconUri"));
            icon.is_ok_and(|icon| icon.starts_with(home.path().to_str().unwrap()))
        })
    });
    assert_ne!(app_id, APP_ID);
    let hook = home.start_hook("claude", &claude_payload("PermissionRequest"));
    let [question] = home.api().wait_for_pending();
    let allow = genuine(&home, &button(1, &question, "allow"));
    drop(app);
    assert_eq!(home.broker_pid(), None);
    restart_com(&home);

    let _started_by_com = KillBroker(&home);
    click_toast(&app_id, &allow, None);
    assert_eq!(decision(&hook.finish()), "allow");
    wait_until("the tray icon", || home.doctor_check("tray").starts_with("ok"));
}
