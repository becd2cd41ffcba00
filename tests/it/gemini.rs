//! Tests the behaviour that is particular to Gemini CLI, by running the real program against a
//! scripted model.
//!
//! Gemini CLI reports the end of a turn even when it is about to continue, and has no hook for its
//! dialog about quota. A prompt that starts with `%` tells the model what to do.

use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;
use std::time::Duration;

use agentnotify_tests::agents::{AgentKind, CodingAgent, DONE};
use agentnotify_tests::{Api, Home, assert_contains, wait_until};
use jiff::Timestamp;
use serde_json::{Value, json};

use crate::real_agents::connected_agent;

const FINISHED: &str = "Gemini CLI finished";

#[test]
fn a_turn_that_continues_by_itself_finishes_only_once() {
    let home = Home::default();
    let _daemon = home.start_daemon();
    let api = home.api();
    let agent = connected_agent(&home, AgentKind::Gemini);

    // Add a user's own hook, which makes the agent continue once if the file `block` exists.
    let command =
        r#"if rm ~/block 2>/dev/null; then echo '{"decision":"deny","reason":"%slow"}'; fi"#;
    let mut settings: Value = serde_json::from_str(&home.read(".gemini/settings.json")).unwrap();
    let group = json!({"hooks": [{"type": "command", "command": command}]});
    settings["hooks"]["AfterAgent"].as_array_mut().unwrap().push(group);
    home.write(".gemini/settings.json", settings.to_string());
    agent.start();

    // A queued prompt continues the work.
    agent.send_prompt("%slow");
    agent.wait_for_slow_request();
    agent.send_prompt("%slow and queued");
    agent.wait_for_text("Queued");
    agent.release_slow_replies();
    wait_until("the queued prompt", || agent.model_received("%slow and queued"));
    assert_finishes_after_slow_request(&agent, &api, 0);

    // So does the other hook.
    home.write("block", "");
    agent.send_prompt("%say Another hook disagrees.");
    assert_finishes_after_slow_request(&agent, &api, 1);

    // A failure is not followed by a "finished".
    agent.send_prompt("%fail 400");
    api.wait_for_overview("failed | Gemini CLI failed");
    assert_eq!(api.titles(""), ["Gemini CLI failed", FINISHED, FINISHED]);
}

/// Asserts that no notification is added to the `earlier` ones until the model's slow reply is
/// released, and that exactly one is added then.
#[track_caller]
fn assert_finishes_after_slow_request(agent: &CodingAgent<'_>, api: &Api, earlier: usize) {
    agent.wait_for_slow_request();
    assert_eq!(api.titles("").len(), earlier, "it has finished too soon");
    wait_until("the true end", || {
        agent.release_slow_replies();
        api.overview() == format!("finished | {FINISHED}")
    });
    assert_eq!(api.titles("").len(), earlier + 1);
}

#[test]
fn the_commands_of_one_reply_wait_on_one_card() {
    const WAITING: &str = "waiting | Gemini CLI needs several approvals";
    let home = Home::default();
    let _daemon = home.start_daemon();
    let api = home.api();
    let agent = connected_agent(&home, AgentKind::Gemini);
    agent.start();
    agent.send_prompt("%run touch first; rm -rf a ;; touch second ../out");
    agent.wait_for_text("1 of 2");
    api.wait_for_overview(WAITING);
    let message = api.get("/v1/notifications")[0]["message"].to_string();
    assert!(message.contains("touch first") && message.contains("touch second"), "{message}");
    let cautions = api.get("/v1/notifications")[0]["cautions"].to_string();
    assert_contains(&cautions, "deletes_recursively");
    assert_contains(&cautions, "writes_outside_project");
    assert_contains(&home.cli(&["inbox", "list"]).stdout, "Deletes recursively");

    // No command runs until the last is approved.
    agent.press("Enter");
    agent.wait_for_text("2 of 2");
    assert_eq!(api.overview(), WAITING);
    assert!(!agent.project().join("first").exists());
    agent.press("Enter");
    api.wait_for_overview(&format!("finished | {FINISHED}"));
}

#[test]
fn the_dialog_about_an_exhausted_quota_is_a_wait_in_a_subagent_too() {
    const DIALOG: &str = "waiting | Gemini CLI shows a dialog";
    const MAYBE_WAITING: &str = "waiting | Gemini CLI may be waiting";
    let home = Home::default();
    let _daemon = home.start_daemon();
    let api = home.api();
    let agent = connected_agent(&home, AgentKind::Gemini);
    agent.start();
    agent.send_prompt("%fail 429");
    api.wait_for_overview(DIALOG);
    let message = api.get("/v1/notifications")[0]["message"].to_string();
    assert_contains(&message, "Usage limit reached");
    agent.press("Down");
    agent.press("Enter");
    api.wait_for_overview("failed | Gemini CLI failed");

    // Stopping a subagent there ends the whole turn, and no hook says so.
    agent.send_prompt(r#"%tool invoke_agent {"agent_name":"generalist","prompt":"\n%fail 429"}"#);
    api.wait_for_overview(DIALOG);
    agent.press("Down");
    agent.press("Enter");
    api.wait_for_overview("failed | Gemini CLI failed");

    // Without a dialog on the screen, a long silence is a possible wait, until the model replies.
    agent.send_prompt("%slow");
    agent.wait_for_slow_request();
    backdate_last_request(&home);
    api.wait_for_overview(MAYBE_WAITING);
    agent.release_slow_replies();
    agent.wait_for_reply(DONE);
    api.wait_for_overview(&format!("finished | {FINISHED}"));
}

/// Repeats the chat's last request as if it had been made two minutes ago.
fn backdate_last_request(home: &Home) {
    let path = chat_path(home);
    let text = home.read(&path);
    let mut lines = text.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    // A `$set` line updates the chat's metadata, and is not a message.
    let mut request = lines.rfind(|line| line.get("$set").is_none()).unwrap();
    assert_eq!(request["type"], "user");
    let made_at: Timestamp = request["timestamp"].as_str().unwrap().parse().unwrap();
    request["timestamp"] = json!((made_at - Duration::from_secs(120)).to_string());
    let mut file = File::options().append(true).open(path).unwrap();
    file.write_all(format!("{request}\n").as_bytes()).unwrap();
}

/// Returns the file in which Gemini CLI records the test's only chat.
fn chat_path(home: &Home) -> PathBuf {
    let entries = fs::read_dir(home.path().join(".gemini/tmp/webshop/chats")).unwrap();
    // The chats of subagents are in a folder.
    entries.map(|entry| entry.unwrap().path()).find(|path| path.is_file()).unwrap()
}
