//! Tests text on its way in and out: encodings, halves of emoji, and control characters.

use agentnotify_tests::{Home, RunCommand, assert_contains};
use serde_json::json;

use crate::hooks::{claude_payload, quiet_home};

#[test]
fn half_an_emoji_becomes_a_replacement_character_on_every_way_in() {
    let (_agent, home) = quiet_home();
    let _daemon = home.start_daemon();
    let api = home.api();
    let with_half = |json: serde_json::Value| json.to_string().replace("HALF", r"\ud83d");

    let mut stop = claude_payload("Stop");
    stop["last_assistant_message"] = json!("hook HALF");
    home.agentnotify(&["hook", "claude"]).run_with_input(with_half(stop).as_bytes()).text();
    let body = with_half(json!({"title": "t", "message": "api HALF"}));
    api.send("POST", "/v1/notifications", &[], &body).expect_status(201);
    let params = json!({"name": "notify", "arguments": {"title": "t", "message": "mcp HALF"}});
    let call = with_half(json!({"id": 1, "method": "tools/call", "params": params}));
    home.agentnotify(&["mcp"]).run_with_input(call.as_bytes()).text();
    home.cli(&["send", "t", "--metadata", &with_half(json!({"a": "flag HALF"}))]).text();

    let stored = api.get("/v1/notifications").to_string();
    for way in ["hook", "api", "mcp", "flag"] {
        assert_contains(&stored, &format!("{way} \u{fffd}"));
    }
}

#[test]
fn half_an_emoji_in_an_agents_own_files_is_read_and_left_as_it_is() {
    let home = Home::default();
    let state = r#"{"history": "cut \ud83d"}"#;
    home.write(".claude.json", state);
    home.cli(&["install", "claude"]).text();
    assert_contains(&home.read(".claude.json"), "mcpServers");
    home.cli(&["uninstall", "claude"]).text();
    assert_eq!(home.read(".claude.json"), state);

    let message = json!({"id": "1", "model": "m", "usage": {"input_tokens": 7}});
    let line = json!({
        "type": "assistant",
        "timestamp": jiff::Timestamp::now().to_string(),
        "cwd": "/HALF",
        "message": message,
    });
    home.write(".claude/projects/p/s.jsonl", format!("{line}\n").replace("HALF", r"\ud83d"));
    let _daemon = home.start_daemon();
    assert_eq!(home.cli(&["usage", "--json"]).json()["totals"]["totalTokens"], 7);
}

#[test]
fn standard_input_in_another_encoding_is_refused_and_not_guessed() {
    let home = Home::default();
    let send =
        |input: &[u8]| home.agentnotify(&["send", "t", "--message", "-"]).run_with_input(input);
    send(b"Caf\xe9 \x96 5 \x80").assert_failed(1, "not UTF-8; save it as that (line 1, column 4)");
    send(b"o\0k\0").assert_failed(1, "UTF-16 without a byte order mark");
    assert_eq!(home.read(home.queue_path()), "");

    assert_eq!(send(b"\xff\xfeo\0k\0").json()["message"], "ok");
    // The limit of what is read falls inside one of these characters.
    let long = send("€".repeat(400_000).as_bytes()).json();
    // The message is shortened to its limit of 4000 characters.
    assert_eq!(long["message"], "€".repeat(3999) + "…");
}

#[test]
fn printed_json_holds_no_control_character() {
    let home = Home::default();
    let _daemon = home.start_daemon();
    let text = "a\u{9b}\u{7f}\u{202e}b";
    let escaped = r"a\u009b\u007f\u202eb";
    let sent = home.cli(&["send", text]);
    assert_eq!(sent.json()["title"], text);
    assert_contains(sent.text(), escaped);
    assert_contains(home.cli(&["list", "--json"]).text(), escaped);
    let ping = json!({"id": text, "method": "ping"}).to_string();
    assert_contains(home.agentnotify(&["mcp"]).run_with_input(ping.as_bytes()).text(), escaped);
}
