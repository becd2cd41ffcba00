//! Tests channels end to end, from the command line to the request that a *provider* receives. The
//! provider is the outside service, such as a webhook's server. A *route* is the rule that selects
//! a channel's notifications.

#[cfg(target_os = "linux")]
pub mod keychain;
#[cfg(target_os = "linux")]
mod ntfy;
mod outbox;
#[cfg(target_os = "linux")]
mod servers;
mod telegram;

#[cfg(target_os = "linux")]
use agentnotify_tests::desktop::Desktop;
use agentnotify_tests::{
    Home, MockServer, ProcessOutput, RunCommand, assert_contains, wait_for, wait_until,
};
use serde_json::{Value, json};

/// Runs `channel add` with these words, and with the secrets on its standard input.
fn try_add(home: &Home, words: &str, secrets: &[(&str, &str)]) -> ProcessOutput {
    let mut command = home.agentnotify(&["channel", "add", "--set", "allowPrivateNetwork=true"]);
    command
        .args(words.split_whitespace())
        .args(secrets.iter().flat_map(|(name, _)| ["--secret", name]));
    let values: Vec<_> = secrets.iter().map(|(_, value)| *value).collect();
    command.run_with_input(values.join("\r\n").as_bytes())
}

/// Adds a channel as [`try_add`] does, asserts success, and returns the output.
#[track_caller]
fn add(home: &Home, words: &str, secrets: &[(&str, &str)]) -> String {
    try_add(home, words, secrets).text().to_owned()
}

/// Adds a webhook channel that posts to `/NAME` on the provider.
#[track_caller]
fn add_webhook(home: &Home, provider: &MockServer, name: &str, flags: &str) {
    let url = format!("{}/{name}", provider.url);
    add(home, &format!("webhook --name {name} {flags}"), &[("endpoint_url", &url)]);
}

fn accepting_server() -> MockServer {
    MockServer::start(|_| Some((200, Value::Null)))
}

/// Waits until the channel's newest delivery is in this state, and returns the delivery.
#[track_caller]
fn wait_for_delivery(home: &Home, channel: &str, state: &str) -> Value {
    let api = home.operator_api();
    wait_for(&format!("a delivery to {channel} to be {state}"), || {
        let newest = api.get(&format!("/v1/outbox?channel={channel}"))[0].clone();
        if newest["state"] == state { Some(newest) } else { None }
    })
}

/// Returns the path of a program that `scripts/test` installed for these tests.
#[cfg(target_os = "linux")]
fn tool(name: &str) -> std::path::PathBuf {
    let folder = std::env::var_os("AGENTNOTIFY_TEST_CHANNELS");
    let folder = folder.expect("ntfy and aiosmtpd are needed; scripts/test installs them");
    std::path::PathBuf::from(folder).join("bin").join(name)
}

#[cfg(target_os = "linux")]
fn wait_for_port(port: u16) {
    wait_until("a server to listen", || std::net::TcpStream::connect(("127.0.0.1", port)).is_ok());
}

#[test]
fn a_webhook_gets_only_the_payload_and_the_message_only_if_its_route_includes_it() {
    let home = Home::default();
    let provider = accepting_server();
    let _daemon = home.start_daemon();
    add_webhook(&home, &provider, "terse", "");
    add_webhook(&home, &provider, "whole", "--include-message");
    add_webhook(&home, &provider, "idle", "--no-route");
    let fields = json!({
        "title": "T", "message": "M\0", "key": "k", "cwd": "/c", "pid": 7, "metadata": {"a": 1},
    });
    let sent = home.api().notify(fields);

    let mut expected = json!({
        "notificationId": sent["id"], "type": "info", "priority": "normal", "title": "T",
        "message": null, "agent": "unknown", "agentInstance": null, "project": null,
        "createdAt": sent["createdAt"],
    });
    assert_eq!(provider.wait_for_call("/terse", 0).json(), expected);
    // The NUL in the message is sent as a space.
    expected["message"] = json!("M ");
    assert_eq!(provider.wait_for_call("/whole", 0).json(), expected);

    wait_for_delivery(&home, "whole", "delivered");
    let why = home.api().decisions(sent["id"].as_str().unwrap()).join("\n");
    assert_contains(&why, "route whole shown: it was delivered");
    assert_contains(&why, "channel idle skipped: it has no route");
    assert_contains(&home.cli(&["doctor"]).stdout, "idle has no route that is on");
}

#[test]
fn a_channel_is_edited_switched_tested_and_removed() {
    let home = Home::default();
    let provider = accepting_server();
    let _daemon = home.start_daemon();
    add_webhook(&home, &provider, "hook", "--no-route");

    // A test message uses the edited headers, even while the channel is off.
    let edit = [
        "channel",
        "edit",
        "HOOK",
        "--secret-env",
        "authorization=WORD",
        "--set",
        r#"headers={"X-A": "b"}"#,
    ];
    home.agentnotify(&edit).env("WORD", "Bearer hunter2").run().text();
    home.cli(&["channel", "disable", "hook"]).text();
    assert_contains(home.cli(&["channel", "test", "hook"]).text(), "Sent.");
    let call = provider.wait_for_call("/hook", 0);
    assert_eq!(
        [call.header("authorization"), call.header("x-a")],
        [Some("Bearer hunter2"), Some("b")]
    );

    // Remove a secret, and add a route.
    let edited =
        home.cli(&["channel", "edit", "hook", "--unset", "authorization", "--json"]).json();
    assert_eq!((&edited["secrets"], &edited["enabled"]), (&json!(["endpoint_url"]), &json!(false)));
    home.cli(&["route", "add", "hook", "--name", "late", "--delay", "60", "--type", "error"])
        .text();
    assert_contains(
        home.cli(&["route", "list"]).text(),
        "normal and above, type error, after 60 s, title only",
    );

    // Removing the channel removes its route and its secrets.
    home.cli(&["channel", "remove", "hook"]).text();
    assert_eq!(home.cli(&["route", "list", "--json"]).json(), json!([]));
    assert_eq!(home.doctor_check("secrets"), "ok: none are stored");
    home.cli(&["channel", "test", "hook"]).assert_failed(3, "channel not found");
}

#[test]
fn bad_input_is_refused_with_its_cause_and_saves_nothing() {
    let home = Home::default();
    let _daemon = home.start_daemon();
    let url = [("endpoint_url", "http://127.0.0.1:1/hunter2")];
    for (words, secrets, reason) in [
        ("pager", &[][..], "the kind must be one of ntfy, telegram"),
        ("webhook", &[], "the secret endpoint_url is required"),
        ("webhook --set endpoint_url=hunter2", &[], "a command line is not private"),
        ("webhook --secret endpoint_url=hunter2", &[], "only a secret's name"),
        ("webhook --secret-env endpoint_url=hunter2", &[], "is not set"),
        ("webhook --secret authorization", &url, "2 secrets need 2 lines"),
        ("webhook --set allowPrivateNetwork", &url, "--set allowPrivateNetwork=true"),
        ("webhook --set heders=1", &url, "webhook has no setting \"heders\""),
        ("webhook --set headers=a", &url, "headers must be JSON"),
        ("webhook --delay 86401", &url, "delaySeconds must be a whole number from 0 to 86400"),
        ("webhook --no-route --delay 1", &url, "cannot be used with"),
    ] {
        let outcome = try_add(&home, words, secrets);
        outcome.assert_failed(1, reason);
        assert!(!outcome.stderr.contains("hunter2"), "{outcome:?}");
    }
    assert_eq!(home.cli(&["channel", "list", "--json"]).json(), json!([]));
}

#[test]
fn a_route_takes_only_a_type_that_exists() {
    let home = Home::with_config(json!({"customNotificationTypes": [{"id": "review"}]}));
    let _daemon = home.start_daemon();
    let provider = accepting_server();
    add_webhook(&home, &provider, "hook", "--no-route");
    let add_route = |kind| home.cli(&["route", "add", "hook", "--type", kind]);
    add_route("permission").assert_failed(1, "Did you mean permission_required?");
    add_route("eror").assert_failed(1, "Did you mean error?");
    add_route("deploy").assert_failed(1, "there is no type deploy");
    let sent = home.send("deploy", "Deployed");
    for kind in ["blocked", "review"] {
        add_route(kind).text();
    }
    let route = home.cli(&["route", "add", "hook", "--type", "deploy", "--json"]).json();

    // A route outlives the last notification of its type.
    let api = home.operator_api();
    let path = format!("/v1/routes/{}", route["id"].as_str().unwrap());
    assert_eq!(api.send("DELETE", &format!("/v1/notifications/{sent}"), &[], "").status, 204);
    let change = |body: Value| {
        api.send("PATCH", &path, &[("Content-Type", "application/json")], &body.to_string()).status
    };
    assert_eq!(change(json!({"typeId": "deploy", "delaySeconds": 5})), 200);
    assert_eq!(change(json!({"typeId": "permission"})), 400);
}

#[test]
fn an_agent_can_neither_see_nor_change_channels() {
    let home = Home::default();
    let _daemon = home.start_daemon();
    let api = home.api();
    let document = api.get("/v1/openapi.json");
    let is_channel_path = |path: &str| {
        ["channel", "routes", "outbox", "secrets"].iter().any(|word| path.contains(word))
    };
    let paths: Vec<_> = document["paths"]
        .as_object()
        .unwrap()
        .iter()
        .filter(|(path, _)| is_channel_path(path))
        .collect();
    // The count guards against a filter that matches too few paths.
    assert_eq!(paths.len(), 10);
    for (path, operations) in paths {
        for method in operations.as_object().unwrap().keys() {
            let reply = api.send(&method.to_uppercase(), &path.replace("{id}", "a"), &[], "");
            assert_eq!(reply.status, 403, "{method} {path}");
        }
    }
    // This variable tells the CLI that a coding agent is running it.
    home.agentnotify(&["channel", "list"])
        .env("CLAUDECODE", "1")
        .run()
        .assert_failed(1, "for people");
}

#[cfg(target_os = "linux")]
#[test]
fn an_only_when_away_route_sends_once_the_user_is_away() {
    let desktop = Desktop::bare(Home::default());
    let provider = accepting_server();
    let _daemon = desktop.start_daemon();
    add_webhook(&desktop, &provider, "phone", "--only-when-away");
    desktop.cli(&["route", "add", "phone", "--name", "always", "--type", "error"]).text();
    let waiting = desktop.send("blocked", "Waits");
    // This one also takes the route `always`, and so overtakes the one that waits.
    let settled = desktop.send("error", "Passes");
    assert_eq!(provider.wait_for_call("/phone", 0).json()["title"], "Passes");
    desktop.cli(&["resolve", &settled]).text();
    assert_contains(desktop.cli(&["why", &waiting]).text(), "it goes out only when you are away");

    // After a second without input, the user now counts as away.
    desktop.cli(&["config", "set", "awayAfterSeconds", "1"]).text();
    assert_eq!(provider.wait_for_call("/phone", 1).json()["title"], "Waits");
    assert_contains(desktop.cli(&["why", &settled]).text(), "it was resolved before it went out");
}

#[test]
fn an_edit_may_repeat_the_channels_kind_in_any_spelling() {
    let home = Home::default();
    let _daemon = home.start_daemon();
    let gateway = accepting_server();
    let url = "https://chat.googleapis.com/v1/spaces/a/messages?key=k&token=t";
    let words = format!("google-chat --name chat --set apiBaseUrl={}", gateway.url);
    add(&home, &words, &[("webhook_url", url)]);
    let api = home.operator_api();
    for (kind, status) in [("google-chat", 200), ("Google_Chat", 200), ("slack", 400), ("x", 400)] {
        let headers = [("Content-Type", "application/json")];
        let body = json!({"kind": kind}).to_string();
        assert_eq!(
            api.send("PATCH", "/v1/channels/chat", &headers, &body).status,
            status,
            "{kind}"
        );
    }
}

#[test]
fn a_channel_gets_neither_the_task_nor_the_activity_nor_the_whole_message() {
    let (_agent, home) = crate::hooks::quiet_home();
    let provider = accepting_server();
    let _daemon = home.start_daemon();
    add_webhook(&home, &provider, "whole", "--include-message");
    let edit = json!({"tool_name": "Edit", "tool_input": {"file_path": "/private-file"}});
    let message = format!("It works. {} private-ending", "word ".repeat(300));
    for (event, fields) in [
        ("UserPromptSubmit", json!({"prompt": "private-task", "session_title": "Cart"})),
        ("PostToolUse", edit),
        ("PreToolUse", json!({"tool_input": {"command": "private-command"}})),
        ("Stop", json!({"last_assistant_message": message})),
    ] {
        home.run_hook("claude", &crate::rows::claude_payload_with(event, fields));
    }
    assert_eq!(home.api().get("/v1/overview")["recent"][0]["task"], "private-task");

    let sent = provider.wait_for_call("/whole", 0).body;
    assert_contains(&sent, "It works.");
    assert!(!sent.contains("private-"), "{sent}");
}
