//! Tests that this version opens, without loss, the data that each release stored.
//!
//! `fixtures/releases/VERSION` has the files that a release wrote, and in `replies.json` what its
//! API and CLI replied about them. A folder never changes once its version is released.

use std::fs;
use std::path::{Path, PathBuf};

use agentnotify_tests::{
    Home, MockServer, Process, RunCommand, hook_fixture, logs, program_path, wait_until,
};
use serde_json::{Value, json};

const DATA_FILES: [&str; 4] = ["broker.db", "usage.db", "config.json", "secret.key"];
const QUEUE: &str = "inbox.jsonl";
/// The API paths whose replies are recorded and compared.
const ROUTES: &[&str] = &[
    "/v1/notifications",
    "/v1/notifications?q=migration",
    "/v1/interactions",
    "/v1/agents",
    "/v1/links",
    "/v1/timers?agentId=worker",
    "/v1/hosts",
    "/v1/sources",
    "/v1/subscriptions?agentId=worker",
    "/v1/channels",
    "/v1/routes",
    "/v1/outbox",
    "/v1/settings",
    "/v1/usage?timezone=UTC&since=2000-01-01",
];
/// The CLI commands whose output is recorded and compared.
const COMMANDS: [&str; 2] = ["inbox read --agent worker", "token"];
/// Fields that come from the program or depend on the current time, and not from what was stored.
const NOT_STORED: [&str; 6] = ["costUsd", "pricesDate", "health", "problem", "remedy", "traits"];

#[test]
fn every_releases_data_opens_without_loss() {
    let this_release = releases_dir().join(env!("CARGO_PKG_VERSION"));
    if !this_release.exists() && std::env::var_os("UPDATE").is_some() {
        record_fixture(&this_release);
    }
    assert!(this_release.exists(), "this version has no fixture; UPDATE=1 makes it");

    for release in fs::read_dir(releases_dir()).unwrap().map(|entry| entry.unwrap().path()) {
        let recorded: Value =
            serde_json::from_slice(&fs::read(release.join("replies.json")).unwrap()).unwrap();
        let (home, _daemon) = start_from_fixture(&release);
        assert_includes(&collect_replies(&home), &recorded, &release.display().to_string());
        assert_eq!(home.api().titles("q=queued"), ["Queued by a script"]);
        // The release's secrets still decrypt: the test gets as far as connecting to the stored
        // address, where nothing listens.
        let test = home.operator_api().post("/v1/channels/team/test", json!({})).expect_status(200);
        assert_eq!(test["errorCode"], "network_error", "{test}");
    }
}

/// Asserts that the current reply holds everything in the recorded one. Later releases may add
/// fields.
#[track_caller]
fn assert_includes(current: &Value, recorded: &Value, location: &str) {
    match (current, recorded) {
        (Value::Object(current), Value::Object(recorded)) => {
            for (key, recorded) in
                recorded.iter().filter(|(key, _)| !NOT_STORED.contains(&key.as_str()))
            {
                let current = current.get(key).unwrap_or_else(|| panic!("{location} lacks {key}"));
                assert_includes(current, recorded, &format!("{location} {key}"));
            }
        }
        (Value::Array(current), Value::Array(recorded)) if current.len() == recorded.len() => {
            for (current, recorded) in current.iter().zip(recorded) {
                assert_includes(current, recorded, location);
            }
        }
        _ => assert_eq!(current, recorded, "{location}"),
    }
}

fn releases_dir() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/releases")
}

/// Starts a daemon on a copy of a release's files.
fn start_from_fixture(release: &Path) -> (Home, Process) {
    let home = home_with_fixed_clock("12:05:00");
    for name in DATA_FILES {
        home.write(home.data_path(name), fs::read(release.join(name)).unwrap());
    }
    home.write(home.queue_path(), fs::read(release.join(QUEUE)).unwrap());
    let mut daemon = home.command(program_path("agentnotifyd"));
    let daemon = home.start_broker(daemon.args(["--port", &home.port.to_string()]));
    (home, daemon)
}

/// Returns a home whose programs see a fixed time of day, since age alone would change their
/// replies.
fn home_with_fixed_clock(time: &str) -> Home {
    let mut home = Home::default();
    home.set_env("LD_PRELOAD", home.faketime_library());
    home.set_env("FAKETIME", format!("2026-06-01 {time}"));
    home.set_env("FAKETIME_DONT_FAKE_MONOTONIC", "1");
    home.set_env("AGENTNOTIFY_KEYCHAIN", "off");
    home
}

/// Returns the reply to each of the [`ROUTES`] and [`COMMANDS`], as one JSON object.
fn collect_replies(home: &Home) -> Value {
    let api = home.operator_api();
    wait_until("the link to fail", || !api.get("/v1/links")[0]["problem"].is_null());
    let routes = ROUTES.iter().map(|route| (*route, api.get(route)));
    let commands = COMMANDS.map(|words| {
        let printed = cli(home, words);
        (words, serde_json::from_str(&printed).unwrap_or(json!(printed)))
    });
    routes.chain(commands).collect()
}

#[track_caller]
fn cli(home: &Home, words: &str) -> String {
    home.cli(&Vec::from_iter(words.split_whitespace())).text().to_owned()
}

/// Records this version's fixture, by using every feature that stores something.
fn record_fixture(release: &Path) {
    let home = home_with_fixed_clock("12:00:00");
    logs::generate(home.path(), 20_000);
    let daemon = home.start_daemon();
    let api = home.api();
    let provider = MockServer::start(|_| Some((200, Value::Null)));
    let channel =
        "channel add webhook --name team --set allowPrivateNetwork=true --secret endpoint_url";
    let mut add_channel = home.agentnotify(&Vec::from_iter(channel.split(' ')));
    add_channel.run_with_input(provider.url.as_bytes()).text();
    cli(&home, "route add team --name later");
    cli(&home, "config set hotkey Ctrl+Alt+N");

    // Notifications, a question and hooks.
    api.notify(json!({
        "type": "blocked", "title": "The migration needs a look 🔍", "message": "<b>'); --\nÄrger",
        "key": "deploy", "project": "shop", "agent": "script", "metadata": {"attempt": 2},
    }));
    let done = api.notify(json!({"type": "completed", "title": "Built", "message": "All pass"}));
    cli(&home, &format!("resolve {}", done["id"].as_str().unwrap()));
    let mut ask = home.start(&mut home.agentnotify(&["ask", "Ship?", "--choice=y", "--choice=n"]));
    let [question] = api.wait_for_pending();
    cli(&home, &format!("answer {} y", question["id"].as_str().unwrap()));
    ask.wait();
    home.run_hook("claude", &hook_fixture("claude/Stop"));
    home.run_hook("claude", &hook_fixture("claude/SessionEnd"));

    // An agent's inbox, a timer, a subscription and usage.
    cli(&home, "agent register --detached --agent worker");
    cli(&home, "inbox send --agent worker --message Rebase");
    cli(&home, "timer add --agent worker --every 1d --message Look");
    cli(&home, "host add local_event local");
    let source: Value = serde_json::from_str(&cli(&home, "source add local events ci")).unwrap();
    let source = source["sourceId"].as_str().unwrap();
    cli(&home, &format!("subscription add {source} --agent worker"));
    cli(&home, &format!("source event {source} --native-id 1 --event deploy"));
    cli(&home, "usage");
    wait_until("the deliveries", || {
        let outbox = home.operator_api().get("/v1/outbox").to_string();
        !["pending", "processing"].iter().any(|state| outbox.contains(state))
    });

    // Point the channel at a closed port, add a link, and leave one entry in the offline queue.
    let operator = home.operator_api();
    let nowhere = json!({"secrets": {"endpoint_url": "http://127.0.0.1:1/"}}).to_string();
    operator.send("PATCH", "/v1/channels/team", &[], &nowhere).expect_status(200);
    let link = json!({"name": "lab", "kind": "command", "command": ["false"]});
    operator.post("/v1/links", link).expect_status(201);
    daemon.terminate();
    home.cli(&["send", "Queued by a script", "--priority", "low"]).text();

    fs::create_dir_all(release).unwrap();
    for name in DATA_FILES {
        fs::copy(home.data_path(name), release.join(name)).unwrap();
    }
    fs::copy(home.queue_path(), release.join(QUEUE)).unwrap();
    let (reopened, _daemon) = start_from_fixture(release);
    fs::write(release.join("replies.json"), format!("{:#}\n", collect_replies(&reopened))).unwrap();
}
