//! Tests going round the waits, snoozing and muting, and the commands on a linked machine.
//!
//! A wait is a notification that needs the user. A jump brings its terminal to the front.

use agentnotify_tests::desktop::Desktop;
use agentnotify_tests::{
    Home, RunCommand, SshServer, Tmux, assert_contains, hook_fixture, wait_until,
};
use serde_json::{Value, json};

use crate::hooks::{claude_payload, quiet_home};
use crate::jump::attach;
use crate::tui::Pane;

fn status(home: &Home) -> String {
    home.cli(&["status"]).text().trim_end().to_owned()
}

/// Runs Claude Code's hook in a pane, whose shell plays the agent of a session in this project.
fn run_hook_in(home: &Home, tmux: &Tmux<'_>, pane: &str, project: &str, event: &str) {
    home.write(format!("{project}/README"), "");
    let mut payload = claude_payload(event);
    payload["session_id"] = json!(project);
    payload["cwd"] = json!(home.path().join(project));
    let path = home.path().join(format!("{project}-{event}.json"));
    home.write(&path, payload.to_string());
    // This hook runs until its question is answered.
    let ending = if event == "PermissionRequest" { "&" } else { "" };
    let line = format!("CLAUDE_PID=$$ agentnotify hook claude <'{}' {ending}", path.display());
    tmux.run(pane, &line).text();
}

#[test]
fn jumps_go_round_the_waits_that_are_not_snoozed_and_mark_a_finished_turn_done() {
    let desktop = Desktop::bare(Home::default());
    let _daemon = desktop.start_daemon();
    let api = desktop.api();
    let tmux = Tmux::start(&desktop, "tmux");
    let ids = ["One", "Two", "Three"].map(|title| tmux.send(&tmux.new_pane(), "blocked", title));
    let _window = attach(&desktop, &tmux, "agents");
    let go_next = || {
        desktop.cli(&["jump", "--next"]).text();
        tmux.visible_panes()
    };
    assert_eq!([(); 4].map(|()| go_next()), ["%1", "%2", "%3", "%1"]);
    desktop.cli(&["snooze", &ids[1][..8]]).text();
    assert_eq!([(); 3].map(|()| go_next()), ["%3", "%1", "%3"]);
    for id in [&ids[0], &ids[2]] {
        desktop.cli(&["resolve", id]).text();
    }
    desktop.cli(&["jump", "--next"]).assert_failed(1, "are snoozed or muted");

    for event in ["UserPromptSubmit", "Stop"] {
        run_hook_in(&desktop, &tmux, "%0", "shop", event);
    }
    api.wait_for_overview("finished | Two, Claude Code finished");
    // An agent's jump does not show that the user has seen the turn.
    desktop.agentnotify(&["jump", "shop-1"]).env("CLAUDECODE", "1").run().text();
    assert_eq!(api.overview(), "finished | Two, Claude Code finished");
    desktop.cli(&["jump", "shop-1"]).text();
    assert_eq!(api.overview(), "finished | Two");
}

#[test]
fn a_snooze_and_a_mute_outlast_a_crash_and_silence_only_the_alerts() {
    let (_agent, home) = quiet_home();
    let daemon = home.start_daemon();
    let hook = home.start_hook("claude", &claude_payload("PermissionRequest"));
    let [question] = home.api().wait_for_pending();
    let card = question["notification_id"].as_str().unwrap();
    let deploy = home.send("blocked", "Deploy");
    assert_contains(home.cli(&["snooze", card]).text(), "Snoozed until ");
    home.cli(&["snooze", &deploy, "1h"]).text();
    assert_contains(&home.cli(&["mute", "--project", "docs", "2h"]).stderr, "check its name");

    drop(daemon);
    let daemon = home.start_daemon();
    let api = home.api();
    api.wait_for_pending::<1>();
    let update = api.notify(json!({"title": "Built", "message": "m", "project": "Docs"}));
    let update = update["id"].as_str().unwrap();
    assert_eq!(status(&home), "2 snoozed, 1 update · project docs is muted");
    assert_contains(home.cli(&["status", "--format", "tmux"]).text(), "2 snoozed");
    assert_eq!(home.cli(&["status", "--format", "waybar"]).json()["class"], "silenced");
    assert_contains(&home.doctor_check("mute"), "project docs is muted until");
    assert_contains(home.cli(&["mute"]).text(), "except for its waits");
    let list = home.cli(&["inbox", "list"]);
    assert_contains(list.text(), "(snoozed until ");
    assert_contains(list.text(), "(muted) Built");
    wait_until("the decision", || {
        api.decisions(update).contains(&"toast skipped: it is muted".to_owned())
    });

    home.cli(&["answer", card, "allow"]).text();
    assert_contains(&hook.finish(), r#""behavior":"allow""#);
    assert!(!daemon.output().contains("Deploy"));
    home.cli(&["snooze", &deploy, "1s"]).text();
    wait_until("the second alert", || daemon.output().contains("Deploy"));
    assert!(!daemon.output().contains("Built"));
    assert_contains(home.cli(&["why", &deploy]).text(), "its snooze ended");

    // The terminal inbox has the same two, on the keys `z` and `m`.
    let pane = Pane::with_tui(&home);
    pane.wait_for_text("1 waiting");
    wait_until("the key to snooze", || {
        pane.press(&["z"]);
        std::thread::sleep(std::time::Duration::from_millis(1100));
        pane.screen().contains("SNOOZED AND MUTED")
    });
    pane.press(&["End", "m"]);
    pane.wait_for_text("2 mutes");
    home.cli(&["snooze", &deploy, "--end"]).text();
    assert_eq!(home.cli(&["unmute", "--all"]).text().lines().count(), 2);
    assert_eq!(status(&home), "1 waiting, 1 update");
}

#[test]
fn only_the_user_silences_and_bad_requests_say_why() {
    let home = Home::default();
    let _daemon = home.start_daemon();
    let [wait, update] = ["blocked", "info"].map(|kind| home.send(kind, "Title"));
    let snooze_path = format!("/v1/notifications/{wait}/snooze");
    for path in [&*snooze_path, "/v1/mute", "/v1/unmute"] {
        home.api().post(path, json!({})).expect_status(403);
    }
    home.api().send("DELETE", &snooze_path, &[], "").expect_status(403);
    for words in [&["snooze", &wait][..], &["mute", "--project", "p"], &["unmute", "--all"]] {
        home.agentnotify(words).env("CLAUDECODE", "1").run().assert_failed(1, "is for people");
    }

    for (words, code, reason) in [
        (&["snooze", &update][..], 1, "does not wait for you"),
        (&["snooze", &wait, "8d"], 1, "from 1s to 7d"),
        (&["snooze", &wait, "soon"], 1, "90s, 5m"),
        (&["snooze", "zzzz"], 3, "not found"),
        (&["mute", "--agent", "nobody"], 3, "agent list"),
        (&["mute", "--project", " "], 1, "1 to 200 characters"),
        (&["mute", "1h"], 1, "--project"),
        (&["unmute", "--project", "shop"], 1, "has no mute"),
    ] {
        home.cli(words).assert_failed(code, reason);
    }
    for (path, body) in [
        (&*snooze_path, json!({"seconds": 0})),
        ("/v1/mute", json!({"project": "a", "agent": "b"})),
        ("/v1/unmute", json!({})),
    ] {
        home.operator_api().post(path, body).expect_status(400);
    }
    assert_eq!(status(&home), "1 waiting, 1 update");
}

#[test]
fn a_linked_server_lists_its_own_agents_and_jumps_to_them_but_answers_nothing() {
    let mut laptop = Home::default();
    let (_agent, far) = quiet_home();
    let server = SshServer::start(&mut laptop, far);
    let tmux = Tmux::start(&server, "agents");
    let laptop_tmux = Tmux::start(&laptop, "tmux");
    let attach = format!("ssh -t box \"tmux -S '{}' attach\"", tmux.socket.display());
    laptop_tmux.tmux(&["send-keys", "-t", "%0", &attach, "Enter"]);
    wait_until("the login", || tmux.visible_panes() == "%0");
    let _daemon = laptop.start_daemon();
    let api = laptop.api();
    server.link_from(&laptop);

    laptop.send("blocked", "On the laptop");
    for (project, event) in
        [("shop", "PermissionRequest"), ("docs", "Notification"), ("site", "Stop")]
    {
        let pane = tmux.new_pane();
        run_hook_in(&server, &tmux, &pane, project, "UserPromptSubmit");
        run_hook_in(&server, &tmux, &pane, project, event);
        api.wait_for_pending::<1>();
    }
    assert_eq!(status(&server), "2 waiting, 1 update on this machine");
    assert_contains(server.cli(&["status", "--format", "tmux"]).text(), "2 waiting");
    let list = server.cli(&["inbox", "list", "--json"]);
    assert_contains(&list.stderr, "Answer them there");
    let records: [Value; 3] = serde_json::from_value(list.json()).unwrap();
    assert_eq!(records.each_ref().map(|record| &record["agentName"]), ["shop", "docs", "site"]);
    let [asking, _, finished] = records.each_ref().map(|record| record["id"].as_str().unwrap());
    assert_contains(server.cli(&["inbox", "show", &asking[..8]]).text(), "wants to run a command");

    let jump = |words: &[&str]| {
        tmux.run("%0", &format!("agentnotify jump {}", words.join(" "))).text();
        tmux.visible_panes()
    };
    assert_eq!([(); 3].map(|()| jump(&["--next"])), ["%1", "%2", "%1"]);
    assert_eq!([jump(&[&finished[..8]]), jump(&["--agent", "docs"])], ["%3", "%2"]);
    assert_eq!(jump(&["site"]), "%3");
    assert_eq!(status(&server), "2 waiting on this machine");
    assert!(!api.overview().contains("Claude Code finished"));
    let refused =
        [&["answer", asking, "allow"][..], &["reply", finished, "Go"], &["snooze", asking]];
    for words in refused {
        let refusal = server.cli(words);
        refusal.assert_failed(1, "linked desktop");
        assert!(!refusal.stderr.contains("Start"), "{}", refusal.stderr);
    }

    let pane = Pane::with_tui(&server);
    for words in ["2 waiting", "This machine only", "Answer in its terminal"] {
        pane.wait_for_text(words);
    }
    pane.press(&["1"]);
    let [question] = api.wait_for_pending();
    laptop.cli(&["answer", question["id"].as_str().unwrap(), "allow"]).text();
    pane.wait_for_text("1 waiting");

    // The files are on this machine, so the list needs no link.
    SshServer::cut_link(&laptop);
    wait_until("the link to go", || {
        status(&server) == "1 waiting on this machine · the link to your desktop is down"
    });
    assert_eq!([jump(&[finished]), jump(&[])], ["%3", "%2"]);
    tmux.tmux(&["kill-pane", "-t", "%2"]);
    wait_until("the agent's end", || !pane.screen().contains("docs"));
}

#[test]
fn a_linked_server_lists_what_it_has_sent_and_its_jump_releases_a_withheld_prompt() {
    let mut laptop = Home::default();
    let (_agent, far) = quiet_home();
    // A broker that once ran on the server must not be taken for the one that is missing.
    far.start_daemon().terminate();
    let server = SshServer::start(&mut laptop, far);
    server.cli(&["status"]).assert_failed(1, "Start the tray app");
    let tmux = Tmux::start(&server, "agents");
    let laptop_tmux = Tmux::start(&laptop, "login");
    let attach = format!("ssh -t box \"tmux -S '{}' attach\"", tmux.socket.display());
    laptop_tmux.tmux(&["send-keys", "-t", "%0", &attach, "Enter"]);
    wait_until("the login", || tmux.visible_panes() == "%0");
    server.cli(&["send", "Queued"]).text();
    let _daemon = laptop.start_daemon();
    let api = laptop.api();
    server.link_from(&laptop);
    let jump = |words: &str| {
        tmux.run("%0", &format!("agentnotify jump {words}")).text();
        tmux.visible_panes()
    };

    let private = laptop.send("blocked", "On the laptop");
    let deploy = tmux.send(&tmux.new_pane(), "blocked", "Deploy");
    let asking = server.start(&mut server.agentnotify(&["ask", "Which name?"]));
    wait_until("all three", || status(&server) == "2 waiting, 1 update on this machine");
    let list = server.cli(&["inbox", "list"]);
    for words in ["Queued", "Deploy", "Which name?"] {
        assert_contains(list.text(), words);
    }
    assert_eq!(jump(&deploy[..8]), "%1");
    server.cli(&["inbox", "done", &deploy]).assert_failed(1, "only on your desktop");

    // An id that is not the server's own shows nothing, even if the server claims to have sent it.
    let claim = server.queue_path().with_file_name("sent").join("claim.wait");
    server.write(claim, json!({"id": private, "isWait": true}).to_string());
    let [question] = api.wait_for_pending();
    laptop.cli(&["answer", question["id"].as_str().unwrap(), "--text", "Ada"]).text();
    assert_eq!(asking.finish(), "Ada\n");
    laptop.cli(&["resolve", &deploy]).text();
    assert_eq!(status(&server), "nothing waiting, 1 update on this machine");

    // Codex's hook withholds its prompt while a list is open in which the user could answer.
    let _browser = laptop.operator_api().hold_stream_open();
    server.write("request.json", hook_fixture("codex/PermissionRequest").to_string());
    let pane = tmux.new_pane();
    tmux.tmux(&["select-window", "-t", "%0"]);
    tmux.run(&pane, "cd; (agentnotify hook codex <request.json >reply && mv reply released) &");
    let [question] = api.wait_for_pending();
    assert_eq!(jump(""), pane);
    wait_until("the hook's end", || server.path().join("released").exists());
    assert_eq!(server.read("released"), "");
    let card = question["notification_id"].as_str().unwrap();
    assert_contains(laptop.cli(&["why", card]).text(), "you went to its terminal");
    assert_eq!(status(&laptop), "2 waiting, 1 update");

    SshServer::cut_link(&laptop);
    wait_until("the link to go", || server.cli(&["status"]).text().contains("desktop is down"));
    server.cli(&["snooze", card]).assert_failed(1, "but its link is down");
}
