//! Tests senders on other machines that have no link: what they may do at the inbox socket and the
//! inbox port, and which broker they choose.

use std::io::{Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use agentnotify_tests::{Api, Home, assert_contains, free_port, wait_until};
use rustix::process::Signal;
use serde_json::{Value, json};

use crate::hooks::{claude_payload, quiet_home};

/// The sender's configuration file, relative to its home.
const SETTINGS: &str = ".config/agent-notify/config.toml";

/// Returns the path of the socket at which a home's broker takes other machines' notifications.
pub fn inbox_socket(home: &Home) -> PathBuf {
    home.path().join("agent-notify.sock")
}

/// Returns the home of a machine to which `socket` is forwarded, as ssh would forward it.
fn home_forwarding_to(socket: &Path) -> Home {
    let home = Home::default();
    home.write(SETTINGS, format!("notify.protocol = 'off'\ninbox.remote_socket = {socket:?}"));
    home
}

/// Sends one request to a home's inbox socket, and returns the reply's status and body. `route` is
/// a method and a path. An empty `token` sends no `Authorization` header.
fn call_inbox_socket(home: &Home, token: &str, route: &str, body: &str) -> (u16, Value) {
    call_socket(&inbox_socket(home), token, route, body)
}

/// Like [`call_inbox_socket`], for the socket at this path.
pub fn call_socket(path: &Path, token: &str, route: &str, body: &str) -> (u16, Value) {
    let mut stream = UnixStream::connect(path).unwrap();
    stream.set_read_timeout(Some(agentnotify_tests::WAIT_TIMEOUT)).unwrap();
    let authorization =
        if token.is_empty() { String::new() } else { format!("Authorization: Bearer {token}\r\n") };
    let request = format!(
        "{route} HTTP/1.0\r\nHost: any\r\n{authorization}Content-Length: {}\r\n\r\n{body}",
        body.len()
    );
    stream.write_all(request.as_bytes()).unwrap();
    let mut reply = String::new();
    stream.read_to_string(&mut reply).unwrap();
    let (head, body) = reply.split_once("\r\n\r\n").unwrap();
    // The head starts like `HTTP/1.0 200 OK`.
    let status = head.split(' ').nth(1).unwrap().parse().unwrap();
    (status, serde_json::from_str(body).unwrap_or_default())
}

#[test]
fn a_posted_record_gets_defaults_and_is_stored_only_once() {
    let port = free_port();
    let home = Home::with_config(json!({"inboxAddr": format!("localhost:{port}")}));

    // A stale socket file is replaced by a private socket.
    drop(UnixListener::bind(inbox_socket(&home)).unwrap());
    let _daemon = home.start_daemon();
    assert_eq!(inbox_socket(&home).metadata().unwrap().permissions().mode() & 0o777, 0o600);

    // A full record is stored once, and is shown as it was posted.
    let record = json!({
        "id": "20260526-165001-a1b2c3",
        "time": jiff::Timestamp::now().strftime("%FT%T.000000+00:00").to_string(),
        "host": "gpu",
        "agent": "codex",
        "event": "idle",
        "cwd": "/src",
        "title": "Waiting",
        "body": "For you",
        "status": "pending",
        "source": "remote",
        "tmux": {"session": "work", "window": "1", "pane": "%3"},
    });
    for _ in 0..2 {
        assert_eq!(
            call_inbox_socket(&home, "", "POST /inbox", &record.to_string()),
            (200, json!({"ok": true, "id": record["id"]}))
        );
    }
    let mut shown = home.cli(&["inbox", "show", "20260526-16", "--json"]).json();
    shown.as_object_mut().unwrap().remove("notificationId");
    let time =
        |record: &Value| record["time"].as_str().unwrap().parse::<jiff::Timestamp>().unwrap();
    assert_eq!(time(&shown), time(&record));
    shown["time"] = record["time"].clone();
    assert_eq!(shown, record);

    // A bare record gets an id and a time. Malformed requests are refused.
    let (_, created) = call_inbox_socket(
        &home,
        "",
        "POST /inbox",
        "\u{feff}{\"Title\": \"Bare\", \"id\": \"\", \"time\": null}",
    );
    assert_eq!(
        home.cli(&["inbox", "done", created["id"].as_str().unwrap()]).text(),
        "1 record marked done\n"
    );
    assert_eq!(home.api().overview(), "| Waiting");
    let statuses =
        [("GET /inbox", ""), ("POST /inbox", "{"), ("POST /inbox", "[]"), ("POST /inbox", "{}")]
            .map(|(line, body)| call_inbox_socket(&home, "", line, body).0);
    assert_eq!(statuses, [405, 400, 400, 400]);

    // The port takes the same records, and knows the same ids.
    let by_port = Api::new(port, "").post("/inbox", record.clone()).expect_status(200);
    assert_eq!((&by_port["id"], home.api().titles("").len()), (&record["id"], 2));

    // A second broker cannot take over a live socket.
    let second = Home::default();
    second.write(SETTINGS, format!("inbox.socket = {:?}", inbox_socket(&home)));
    let _second = second.start_daemon();
    assert_contains(&second.doctor_check("inbox socket"), "it is in use");
    let taken = inbox_socket(&home);
    Home::default()
        .cli(&["inbox", "serve", "--socket", taken.to_str().unwrap()])
        .assert_failed(1, "it is in use");

    // A sender cannot capture another notification's short id by choosing it as its own.
    let short_id = &home.send("info", "Mine")[..8];
    call_inbox_socket(
        &home,
        "",
        "POST /inbox",
        &json!({"id": short_id, "title": "Theirs"}).to_string(),
    );
    home.cli(&["inbox", "done", short_id]).assert_failed(1, "several ids");
}

#[test]
fn a_sender_can_reach_only_its_own_notifications_and_questions() {
    let home = Home::default();
    let _daemon = home.start_daemon();
    let api = home.api();
    let [one, two] = [(); 2].map(|()| home_forwarding_to(&inbox_socket(&home)));
    let send = |home: &Home, title| {
        home.cli(&["send", title, "--key", "build"]).json()["id"].as_str().unwrap().to_owned()
    };
    let ids = [send(&home, "Local"), send(&one, "One"), send(&two, "Two")];
    let asking =
        one.start(&mut one.agentnotify(&["ask", "Ship?", "--choice", "yes", "--choice", "no"]));
    let [question] = api.wait_for_pending();
    let question = question["id"].as_str().unwrap();

    for words in [
        &["resolve", &ids[0]][..],
        &["dismiss", &ids[1][..8]],
        &["get", &ids[1]],
        &["interactions", "cancel", question],
    ] {
        two.cli(words).assert_failed(3, "not found");
    }
    let resolve =
        json!({"id": "r", "time": jiff::Timestamp::now().to_string(), "resolve": {"id": ids[0]}});
    assert_eq!(
        call_inbox_socket(&home, "other", "POST /v1/replay", &json!([resolve]).to_string()).0,
        200
    );
    // On this socket even the operator's key is only a sender's secret, and grants nothing.
    for token in ["", "other", &home.read(home.data_path("operator.key"))] {
        let respond = format!("POST /v1/interactions/{question}/respond");
        for line in [
            "GET /v1/notifications",
            "GET /v1/overview",
            "GET /v1/stream",
            "GET /v1/interactions",
            "GET /v1/agents",
            "POST /v1/jump",
            "POST /v1/links",
            &respond,
        ] {
            assert_eq!(call_inbox_socket(&home, token, line, "{}").0, 403, "{line}");
        }
    }
    assert_eq!(two.cli(&["resolve", "--key", "build"]).json()["id"], ids[2]);
    assert_eq!(api.overview(), "| cli has a question, One, Local");
    home.cli(&["answer", question, "yes"]).text();
    assert_eq!(asking.finish(), "yes\n");
}

#[test]
fn a_senders_pids_and_paths_mean_nothing_here() {
    let home = Home::default();
    let (agent, far) = quiet_home();
    far.write(
        SETTINGS,
        format!("notify.protocol = 'off'\ninbox.remote_socket = {:?}", inbox_socket(&home)),
    );
    let _daemon = home.start_daemon();
    let api = home.api();
    far.run_hook("claude", &claude_payload("UserPromptSubmit"));
    drop(agent);
    // The agent's process has died, but the broker must not look for a remote pid on this machine.
    let agents = api.get("/v1/agents")["agents"].take();
    assert_eq!((&agents[0]["runtimePid"], &agents[0]["status"]), (&json!(null), &json!("active")));
    far.run_hook("claude", &claude_payload("SessionEnd"));
    assert_eq!(api.overview(), "|");
}

#[test]
fn a_hook_triggers_the_replay_and_cards_of_earlier_turns_arrive_resolved() {
    let home = Home::default();
    let (_agent, far) = quiet_home();
    far.write(
        SETTINGS,
        format!("{}\ninbox.remote_socket = {:?}", far.read(SETTINGS), inbox_socket(&home)),
    );
    far.run_hook("claude", &claude_payload("Stop"));
    far.cli(&["send", "While shut"]).text();
    let _daemon = home.start_daemon();
    let api = home.api();
    far.run_hook("claude", &claude_payload("UserPromptSubmit"));
    api.wait_for_overview("working | While shut");
    assert_eq!(api.titles("").len(), 2);
}

#[test]
fn a_clock_that_is_behind_loses_nothing_and_an_old_record_changes_nothing_however_often() {
    let home = Home::default();
    let _daemon = home.start_daemon();
    let api = home.api();
    let ago =
        |seconds| (jiff::Timestamp::now() - std::time::Duration::from_secs(seconds)).to_string();
    for key in ["resolved", "kept"] {
        call_inbox_socket(
            &home,
            "secret",
            "POST /v1/notifications",
            &json!({"title": key, "message": "m", "key": key}).to_string(),
        );
    }
    // The sender's clock is 31 seconds behind, as `now=` tells the broker. So the record of 30
    // seconds ago is newer than the notifications above, and only that of an hour ago is old.
    let old = json!({"title": "old", "message": "m", "key": "kept"});
    let records = json!([
        {"id": "a", "time": ago(3600), "status": "done", "notification": old},
        {"id": "b", "time": ago(30), "resolve": {"key": "resolved"}},
    ]);
    for _ in 0..2 {
        call_inbox_socket(
            &home,
            "secret",
            &format!("POST /v1/replay?now={}", ago(31)),
            &records.to_string(),
        );
        assert_eq!(api.overview(), "| kept");
    }
}

#[test]
fn a_flood_from_one_sender_starves_no_other() {
    let home = Home::with_config(json!({"rateLimitPerSecond": 20}));
    let _daemon = home.start_daemon();
    let other = home_forwarding_to(&inbox_socket(&home));
    let is_refused = AtomicBool::new(false);
    let is_over = AtomicBool::new(false);
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| {
                wait_until("the end of the flood", || {
                    let statuses = [(); 20].map(|()| {
                        call_inbox_socket(&home, "flood", "POST /inbox", r#"{"title":"x"}"#).0
                    });
                    is_refused.fetch_or(statuses.contains(&429), SeqCst);
                    is_over.load(SeqCst)
                });
            });
        }
        wait_until("a refusal", || is_refused.load(SeqCst));
        for sender in [&home, &other].repeat(5) {
            sender.cli(&["send", "--no-queue", "Through"]).text();
        }
        is_over.store(true, SeqCst);
    });
}

#[test]
fn serve_takes_records_on_a_port_but_no_questions_and_no_browsers() {
    let home = Home::default();
    let port = free_port();
    let (_agent, far) = quiet_home();
    let address = format!("127.0.0.1:{port}");
    let socket = home.path().join("other.sock");
    home.cli(&["inbox", "serve", "--addr", "0.0.0.0:1"]).assert_failed(1, "loopback");
    let mut serving = home.start_broker(
        home.agentnotify(&["inbox", "serve", "--addr", &address, "--socket"]).arg(&socket),
    );
    for output in [serving.output(), home.cli(&["inbox", "serve"]).stderr] {
        assert_contains(&output, &address);
        assert_contains(&output, &socket.display().to_string());
    }

    far.cli(&["send", "Queued"]).text();
    far.write(SETTINGS, format!("notify.protocol = 'off'\n[inbox]\naddr = 'localhost:{port}'"));
    far.cli(&["send", "Sent", "--key", "k"]).text();
    far.cli(&["resolve", "--key", "k"]).text();
    assert_eq!(far.run_hook("claude", &claude_payload("PermissionRequest")), "");
    far.cli(&["ask", "Ship?"]).assert_failed(1, "carries only records");
    assert_eq!(home.api().overview(), "| Claude Code wants to run a command, Queued");
    home.api().wait_for_pending::<0>();
    far.run_hook("claude", &claude_payload("PostToolUse"));
    assert_eq!(home.api().overview(), "| Queued");

    for header in
        [("Origin", "http://localhost:3000"), ("Sec-Fetch-Site", "none"), ("Host", "example.com")]
    {
        Api::new(port, "x")
            .send("POST", "/inbox", &[header], r#"{"title":"x"}"#)
            .expect_status(403);
    }
    serving.signal(Signal::INT);
    assert!(serving.wait().success() && !socket.exists());
}

#[test]
fn a_forward_comes_before_a_headless_broker_unless_it_hangs() {
    let laptop = Home::default();
    let laptop_daemon = laptop.start_daemon();
    let server = home_forwarding_to(&inbox_socket(&laptop));
    let _headless = server.start_daemon();
    // The CLI probes the forwarded socket first. If a busy machine answers late, the notification
    // goes to the server's own broker, so this retries.
    wait_until("the forward", || server.cli(&["send", "Forwarded"]).json()["source"] == "remote");
    laptop_daemon.signal(Signal::STOP);
    assert_eq!(server.cli(&["send", "Kept here"]).json()["source"], "local");
    laptop_daemon.signal(Signal::CONT);
    assert_eq!(laptop.api().titles(""), ["Forwarded"]);
}

#[test]
fn a_desktop_here_comes_before_a_forward() {
    let laptop = Home::default();
    let desktop =
        agentnotify_tests::desktop::Desktop::full(home_forwarding_to(&inbox_socket(&laptop)));
    desktop.write(SETTINGS, desktop.read(SETTINGS) + "\ninbox.timeout_ms = 10000");
    let _brokers = (laptop.start_daemon(), desktop.start_daemon());
    wait_until("toasts", || desktop.doctor_check("toasts").starts_with("ok"));
    assert_eq!(desktop.cli(&["send", "Here"]).json()["source"], "local");
}

#[test]
fn behind_a_hung_socket_a_hook_queues_and_the_inbox_commands_work_on_the_queue() {
    let folder = tempfile::tempdir().unwrap();
    let _hung = UnixListener::bind(folder.path().join("hung")).unwrap();
    let far = home_forwarding_to(&folder.path().join("hung"));
    far.run_hook("claude", &claude_payload("Stop"));
    assert_contains(far.cli(&["logs"]).text(), "did not reply within");
    std::fs::remove_file(far.path().join(SETTINGS)).unwrap();

    // Add records to the queue, with a byte-order mark, a torn line and an unknown field.
    let line = |id: &str| {
        let time = jiff::Timestamp::now().to_string();
        json!({"id": id, "time": time, "title": id, "later": [1]})
    };
    let queued = far.read(far.queue_path());
    far.write(
        far.queue_path(),
        format!(
            "\u{feff}{queued}{}\r\n{{\"torn\n{}\n{}",
            line("done"),
            line("removed"),
            line("kept")
        ),
    );
    far.cli(&["send", "Settled", "--key", "k"]).text();
    far.cli(&["resolve", "--key", "k"]).text();
    assert_eq!(far.cli(&["inbox", "done", "don"]).text(), "1 record marked done\n");
    assert_eq!(far.cli(&["inbox", "rm", "removed"]).text(), "1 record removed\n");
    far.cli(&["send", "First", "--key", "twice"]).text();
    let second = far.cli(&["send", "Second", "--key", "twice"]).json();
    far.cli(&["inbox", "rm", second["id"].as_str().unwrap()]).text();
    far.cli(&["inbox", "show", "removed"]).assert_failed(3, "no queued record");
    let titles = |home: &Home, which| {
        let records = home.cli(&["inbox", "list", "--json", which]).json();
        Vec::from_iter(records.as_array().unwrap().iter().map(|record| record["title"].clone()))
    };
    let both = |home| [titles(home, "--pending"), titles(home, "--done")];
    let expected = [vec!["Claude Code finished", "kept"], vec!["done", "Settled", "First"]];
    assert_eq!(both(&far), expected);
    assert_eq!(far.read(far.queue_path()).matches("later").count(), 2);

    // A broker that later gets the queue shows the same lists.
    let laptop = Home::default();
    let _daemon = laptop.start_daemon();
    far.write(SETTINGS, format!("inbox.remote_socket = {:?}", inbox_socket(&laptop)));
    far.cli(&["resolve", "--key", "none"])
        .assert_failed(3, "1 line of the offline queue could not be delivered");
    assert_eq!(both(&laptop), expected);
}
