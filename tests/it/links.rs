//! Tests links to other machines, mostly through the real ssh and a real sshd. The `laptop` runs
//! the broker, and the `server` is the linked machine, named `box`.

use std::collections::BTreeMap;
use std::os::unix::fs::PermissionsExt;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use agentnotify_tests::agents::{AgentKind, CodingAgent};
use agentnotify_tests::desktop::Desktop;
use agentnotify_tests::{
    Home, Process, RunCommand, SshServer, Tmux, assert_contains, program_path, wait_until,
};
use jiff::Timestamp;
use rustix::process::Signal;
use serde_json::{Value, json};

use crate::desktop::click_toast_answer;
use crate::hooks::{claude_payload, quiet_home};
use crate::looking;

/// Starts a laptop with its daemon, linked to a server whose home is `far`. Returns the laptop, the
/// server and the daemon.
pub fn start_linked_machines(far: Home) -> (Home, SshServer, Process) {
    let mut laptop = Home::default();
    let server = SshServer::start(&mut laptop, far);
    let daemon = laptop.start_daemon();
    server.link_from(&laptop);
    (laptop, server, daemon)
}

fn link_state(laptop: &Home) -> Value {
    laptop.operator_api().get("/v1/links")[0]["state"].take()
}

/// Kills the link's ssh, and waits until another has taken its place.
fn kill_ssh_and_wait_for_reconnect(laptop: &Home) {
    let pid = laptop.read("ssh.pid");
    SshServer::signal_ssh(laptop, Signal::KILL);
    wait_until("the link to return", || {
        laptop.read("ssh.pid") != pid && link_state(laptop) == "up"
    });
}

#[test]
fn adding_a_link_copies_the_program_and_delivers_the_offline_queue() {
    let mut laptop = Home::default();
    let server = SshServer::start(&mut laptop, Home::default());
    let _daemon = laptop.start_daemon();
    let api = laptop.api();
    let queued = server.cli(&["send", "While shut"]).json();

    // Without the program the link fails. Adding it again without `--no-copy` installs it.
    laptop
        .cli(&["link", "add", "box", "--ssh", "box", "--no-copy"])
        .assert_failed(1, "agentnotify is not installed on box");
    assert_eq!(laptop.doctor_check("link box"), "failed: agentnotify is not installed on box");
    assert_contains(laptop.cli(&["link", "add", "box", "--ssh", "box"]).text(), "box is linked");
    api.wait_for_overview("| While shut");
    let [record]: [Value; 1] =
        serde_json::from_value(laptop.cli(&["inbox", "list", "--json"]).json()).unwrap();
    assert_eq!(
        [&record["id"], &record["time"], &record["host"], &record["source"]],
        [&queued["id"], &queued["createdAt"], &json!("box"), &json!("fallback")]
    );
    assert_eq!(laptop.cli(&["link", "list"]).text(), "box  up  ssh box  0 agents\n");
    assert_eq!(server.doctor_check("destination"), "ok: another machine's broker, through a link");
    assert_eq!(server.cli(&["send", "Now"]).json()["source"], "remote");

    // A machine takes only one link, and its far end exits when that link is removed.
    laptop
        .cli(&["link", "add", "again", "--ssh", "box"])
        .assert_failed(1, "another link to that machine is live");
    laptop.cli(&["link", "remove", "again"]).text();
    laptop.cli(&["link", "remove", "BOX"]).text();
    laptop.cli(&["link", "remove", "box"]).assert_failed(3, "link not found");
    wait_until("the far end to go", || server.doctor_check("destination").is_empty());
}

#[test]
fn a_link_forwards_nothing_that_the_users_ssh_config_forwards() {
    let mut laptop = Home::default();
    let server = SshServer::start(&mut laptop, Home::default());
    let agent_socket = laptop.path().join("agent.sock");
    let _ssh_agent = laptop.start(laptop.command("ssh-agent").arg("-Da").arg(&agent_socket));
    wait_until("the ssh agent", || agent_socket.exists());
    laptop.set_env("SSH_AUTH_SOCK", &agent_socket);
    let permissive = "
        ForwardAgent yes
        ForwardX11 yes
        GSSAPIDelegateCredentials yes
        Tunnel yes
        AddKeysToAgent yes
        PermitLocalCommand yes
        LocalCommand touch \"$HOME/ran\"
        ControlMaster auto
        ControlPath ~/master";
    let permissive =
        permissive.replace("~/master", &format!("\"{}/master\"", laptop.path().display()));
    laptop.write(".ssh/config", laptop.read(".ssh/config") + &permissive);
    // This script replaces the far end, and prints whether an ssh agent was forwarded to it.
    server.write(
        ".local/bin/agentnotify",
        "#!/bin/sh\necho \"agent=${SSH_AUTH_SOCK:-none}\" >&2\nexit 1\n",
    );
    let stand_in = server.path().join(".local/bin/agentnotify");
    std::fs::set_permissions(stand_in, PermissionsExt::from_mode(0o700)).unwrap();
    let _daemon = laptop.start_daemon();

    let own_command = ["command", "--", "ssh", "box", ".local/bin/agentnotify", "link", "serve"];
    for link_arguments in [&["box", "--ssh", "box"][..], &own_command] {
        laptop.cli(&[&["link", "add"], link_arguments].concat()).assert_failed(1, "agent=none");
        assert!(!laptop.path().join("ran").exists());

        // The harness's `ssh` wrapper recorded the link's arguments. `ssh -G` prints the settings
        // that they result in.
        let arguments = laptop.read("ssh.arguments");
        let effective = laptop
            .command("/usr/bin/ssh")
            .args(["-GF", ".ssh/config"])
            .args(arguments.lines())
            .run();
        for setting in ["forwardx11 no", "gssapidelegatecredentials no", "tunnel false"] {
            assert_contains(effective.text(), setting);
        }
        assert!(!effective.text().contains("controlpath"));
        laptop.cli(&["link", "remove", link_arguments[0]]).text();
    }
    assert_contains(&laptop.command("ssh-add").arg("-l").run().stdout, "no identities");
}

#[test]
fn a_program_that_is_there_but_cannot_run_is_not_called_missing_or_replaced() {
    let mut laptop = Home::default();
    let server = SshServer::start(&mut laptop, Home::default());
    let path = server.path().join(".local/bin/agentnotify");
    let text = "#!/no/such/loader\n";
    server.write(&path, text);
    std::fs::set_permissions(&path, PermissionsExt::from_mode(0o700)).unwrap();
    let _daemon = laptop.start_daemon();
    laptop.cli(&["link", "add", "box", "--ssh", "box"]).assert_failed(1, "for another system");
    assert_eq!(server.read(&path), text);
}

#[test]
fn a_link_that_cannot_work_says_why() {
    let laptop = Home::default();
    let _daemon = laptop.start_daemon();
    let old_far_end =
        r#"echo 'AgentNotify link {"protocol":99,"version":"9.0","host":"h","system":"s"}'; cat"#;
    for (name, script, reason) in [
        ("old", old_far_end, "its version, 9.0, cannot link with this one"),
        (
            "denied",
            "echo 'Permission denied (publickey).' >&2; exit 255",
            "Permission denied (publickey)",
        ),
        (
            "jump",
            "printf 'ssh: Could not resolve host\\r\\nConnection closed by UNKNOWN' >&2; exit 255",
            "Could not resolve host. Connection closed",
        ),
        ("lacking", "no-such-tool exec agentnotify link serve", "no-such-tool: not found"),
        ("silent", "exit 127", "sh ended with exit status: 127"),
        ("absent", "PATH=/nowhere; agentnotify link serve", "agentnotify is not installed"),
        ("chatty", "yes", "64 KiB that are not AgentNotify's"),
    ] {
        laptop.cli(&["link", "add", name, "--", "sh", "-c", script]).assert_failed(1, reason);
        assert_contains(&laptop.doctor_check(&format!("link {name}")), reason);
    }
    // The corrected command replaces a link that never connected, but none that is in use.
    laptop.cli(&["link", "add", "old", "--", "sh", "-c", "exit 3"]).assert_failed(1, "status: 3");
    let server = Home::default();
    let server_home = format!("HOME={}", server.path().display());
    let cli = agentnotify_tests::program_path("agentnotify");
    let serve = ["env", "-i", &server_home, cli.to_str().unwrap(), "link", "serve"];
    laptop.cli(&[&["link", "add", "old", "--"], &serve[..]].concat()).text();
    laptop.cli(&["link", "add", "old", "--", "true"]).assert_failed(1, "link remove old");
    laptop.cli(&["link", "add", "a/b", "--", "true"]).assert_failed(1, "a link's name");
    laptop
        .cli(&["link", "add", "x", "--ssh=-oProxyCommand=x"])
        .assert_failed(1, "does not start with -");
    laptop
        .api()
        .post("/v1/links", json!({"name": "x", "kind": "command", "command": ["true"]}))
        .expect_status(403);
}

#[test]
fn a_remote_permission_is_answered_on_a_toast_and_a_jump_selects_the_remote_pane() {
    let mut laptop = Home::default();
    let (_agent, far) = quiet_home();
    let server = SshServer::start(&mut laptop, far);
    let desktop = Desktop::full(laptop);
    let toasts = desktop.watch_toasts();
    let _daemon = desktop.start_daemon();
    let api = desktop.api();
    server.link_from(&desktop);

    // Allow the remote agent's command from the toast.
    let hook = server.start_hook("claude", &claude_payload("PermissionRequest"));
    assert_contains(&toasts.wait_for_toast("Claude Code wants to run a command").body, "\nbox");
    // Buttons are counted from the right, starting at 0, and this one is Allow.
    click_toast_answer(&desktop, 2);
    assert_contains(&hook.finish(), r#""behavior":"allow""#);

    // A jump fails until a local terminal is attached to the remote tmux, and then finds it.
    let tmux = Tmux::start(&server, "tmux");
    tmux.tmux(&["new-session", "-d", "-s", "deep", "sh"]);
    let id = tmux.send("%1", "blocked", "Over there");
    desktop.cli(&["jump", &id]).assert_failed(1, "On box, no terminal is attached to tmux");
    let attach = format!("tmux -S '{}' attach -t 0", tmux.socket.display());
    let _windows = [
        desktop.start_xterm("attached", &["ssh", "-t", "box", &attach]),
        desktop.start_xterm("plain", &["ssh", "-t", "box", "cat"]),
    ];
    wait_until("the client", || tmux.visible_panes() == "%0");
    wait_until("the jump", || {
        desktop.cli(&["jump", &id]).stdout == "Went to tmux pane %1 in deep:0 on box.\n"
    });
    assert_eq!([desktop.screen.focused_title(), tmux.visible_panes()], ["attached", "%1"]);

    // The broker also knows that the user is now looking at that pane.
    let (_, decision) = looking::send(&api, &tmux, "%1", "info", "Seen");
    assert_eq!(decision, "toast skipped: you were looking at its terminal");
}

#[test]
fn the_real_claude_code_is_answered_and_watched_through_a_link_until_it_is_killed() {
    let (laptop, server, _daemon) = start_linked_machines(Home::default());
    let api = laptop.api();
    let agent = CodingAgent::prepare(&server, AgentKind::Claude);
    agent.cli(&["install", "claude"]).text();
    agent.start();
    agent.send_prompt("%run touch allowed");
    let [question] = api.wait_for_pending();
    kill_ssh_and_wait_for_reconnect(&laptop);
    // If the reconnection is slow, the question expires and the hook asks again on the same card.
    let card = question["notification_id"].as_str().unwrap();
    wait_until("the card to take an answer", || laptop.cli(&["answer", card, "allow"]).code == 0);
    api.wait_for_overview("finished | Claude Code finished");
    assert!(agent.project().join("allowed").exists());
    assert_eq!(api.get("/v1/overview")["agents"][0]["host"], "box");

    // No hook reports an approval in the terminal or a crash, so the far end must observe them.
    agent.send_prompt("%run touch started && sleep 600");
    api.wait_for_pending::<1>();
    agent.approve_in_terminal();
    api.wait_for_overview("working |");
    let pid = rustix::process::Pid::from_raw(agent.pid().cast_signed()).unwrap();
    rustix::process::kill_process(pid, Signal::KILL).unwrap();
    api.wait_for_overview("| Claude Code failed");
}

#[test]
fn a_thousand_sends_through_four_cuts_arrive_once_each_with_their_own_times() {
    let (laptop, server, _daemon) = start_linked_machines(Home::default());
    let next = AtomicUsize::new(0);
    let cuts = AtomicUsize::new(0);

    // Eight threads send, and the link is cut once in each of the first four batches of 200.
    let send_all = || {
        let mut sent = Vec::new();
        loop {
            let number = next.fetch_add(1, SeqCst);
            if number >= 1000 {
                return sent;
            }
            wait_until("its turn", || cuts.load(SeqCst) >= number / 200);
            let before = Timestamp::now();
            let queued = server.cli(&["send", &format!("n{number}")]).json()["queued"] == true;
            sent.push((format!("n{number}"), (before..=Timestamp::now(), queued)));
        }
    };
    let sent: BTreeMap<_, _> = std::thread::scope(|scope| {
        let senders: Vec<_> = (0..8).map(|_| scope.spawn(send_all)).collect();
        for round in 0..4 {
            wait_until("some sends", || next.load(SeqCst) > round * 200 + 100);
            kill_ssh_and_wait_for_reconnect(&laptop);
            cuts.fetch_add(1, SeqCst);
        }
        senders.into_iter().flat_map(|sender| sender.join().unwrap()).collect()
    });
    wait_until("the queue to empty", || server.read(server.queue_path()).is_empty());

    // Each title must arrive once, with a time from within its own `send`.
    let records = laptop.cli(&["inbox", "list", "--json"]).json();
    let mut titles = Vec::new();
    for record in records.as_array().unwrap() {
        let title = record["title"].as_str().unwrap();
        let time = record["time"].as_str().unwrap();
        let (time_of_send, _) = &sent[title];
        assert!(time_of_send.contains(&time.parse().unwrap()), "{record}");
        titles.push(title);
    }
    titles.sort_unstable();
    assert_eq!(titles, Vec::from_iter(sent.keys()));
    let queued = sent.values().filter(|(_, queued)| *queued).count();
    // Some sends must have been queued and some not, or the cuts tested nothing.
    assert!(sent.len() == 1000 && (1..1000).contains(&queued), "{queued} were queued");
}

#[test]
fn a_question_whose_sender_vanished_is_withdrawn() {
    let (laptop, server, _daemon) = start_linked_machines(Home::default());
    let api = laptop.api();
    let ask = || server.start(&mut server.agentnotify(&["ask", "Ship?"]));
    let asking = ask();
    api.wait_for_pending::<1>();
    drop(asking);
    api.wait_for_overview("|");

    // The same happens when the sender is frozen, and its link is cut.
    let asking = ask();
    let [question] = api.wait_for_pending();
    asking.signal(Signal::STOP);
    kill_ssh_and_wait_for_reconnect(&laptop);
    api.wait_for_overview("|");
    assert_eq!(
        api.get(&format!("/v1/interactions/{}", question["id"].as_str().unwrap()))["status"],
        "cancelled"
    );
}

#[test]
fn behind_a_hung_link_a_hook_queues_and_nothing_arrives_twice() {
    let (_agent, far) = quiet_home();
    far.write(".config/agent-notify/config.toml", "notify.protocol = 'off'");
    let laptop = Home::default();
    let daemon = laptop.start_daemon();
    let api = laptop.api();
    // The link's command runs the far end directly. `$0` is the CLI, and `$1` the far home.
    let script = r#"HOME=$1 XDG_RUNTIME_DIR=$1 exec "$0" link serve"#;
    let cli = program_path("agentnotify");
    let far_home = far.path().to_str().unwrap();
    laptop
        .cli(&["link", "add", "box", "--", "sh", "-c", script, cli.to_str().unwrap(), far_home])
        .text();

    daemon.signal(Signal::STOP);
    far.run_hook("claude", &claude_payload("Stop"));
    assert_contains(&far.read(far.queue_path()), "Claude Code finished");
    assert_contains(far.cli(&["logs"]).text(), "did not reply within");
    daemon.signal(Signal::CONT);
    wait_until("the queue to empty", || far.read(far.queue_path()).is_empty());
    assert_eq!(api.titles(""), ["Claude Code finished"]);
}

#[test]
fn a_stale_far_end_exits_when_the_same_link_reconnects() {
    let far = Home::default();
    let serve = || {
        let hello = br#"{"type":"hello","link":"same"}"#;
        // A frame's header is a stream number (0 for a message) and a length, each four bytes in
        // big-endian order.
        let frame = [&[0; 7][..], &[hello.len() as u8], hello].concat();
        let far_end =
            Process::start_with_input(&mut far.agentnotify(&["link", "serve"]), far.path(), &frame);
        wait_until("it to be ready", || far_end.output().contains("ready"));
        far_end
    };
    let old = serve();
    let mut new = serve();
    old.finish();
    assert!(!new.has_exited());
}

#[test]
fn a_linked_machine_has_agents_of_its_own_and_sees_no_others() {
    let (laptop, server, _daemon) = start_linked_machines(Home::default());
    let register = |home: &Home, id| {
        home.cli(&["agent", "register", "--detached", "--force-rebind", "--agent", id])
    };
    register(&laptop, "mine").text();
    register(&server, "theirs").text();
    register(&server, "mine").assert_failed(1, "mine is on another machine");
    server.cli(&["agent", "remove", "mine"]).assert_failed(3, "agent not found");
    let ids = |home: &Home| {
        let agents = home.cli(&["agent", "list"]).json()["agents"].take();
        Vec::from_iter(agents.as_array().unwrap().iter().map(|agent| agent["agentId"].clone()))
    };
    assert_eq!(
        (ids(&laptop), ids(&server)),
        (vec![json!("mine"), json!("theirs")], vec![json!("theirs")])
    );
    laptop.cli(&["link", "remove", "box"]).text();
    assert_eq!(ids(&laptop), ["mine"]);
}
