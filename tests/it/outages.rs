//! Tests that the user's list is right after an outage of the broker or of a link, and after an
//! agent's death.
//!
//! Hooks keep each session's state in a file, from which a broker catches up when it returns.

mod links;
mod model;

use agentnotify_tests::agents::{AgentKind, CodingAgent};
use agentnotify_tests::desktop::Desktop;
use agentnotify_tests::{Home, Process, SshServer, assert_contains, hook_fixture, wait_until};
use serde_json::{Value, json};

use crate::desktop::click_toast_answer;
use crate::hooks::{claude_payload, quiet_home};

/// The overview while Claude Code waits for permission to run a command.
const COMMAND_CARD: &str = "waiting | Claude Code wants to run a command";

/// Returns a stand-in for an interactive Claude Code, whose hooks outlast an outage, and its home.
fn interactive_home() -> (Process, Home) {
    let (agent, mut home) = quiet_home();
    // Claude Code sets this value in an interactive session.
    home.set_env("CLAUDE_CODE_ENTRYPOINT", "cli");
    (agent, home)
}

/// Returns the text of all the files in which the machine keeps its sessions' states.
pub fn session_states(home: &Home) -> String {
    let files = std::fs::read_dir(home.queue_path().with_file_name("agents")).into_iter().flatten();
    files.filter_map(|file| std::fs::read_to_string(file.ok()?.path()).ok()).collect()
}

/// Starts a hook that asks to run `command`, and waits until the session's file contains
/// `stored_as`, which is the command after masking.
fn ask_to_run(home: &Home, command: &str, stored_as: &str) -> Process {
    let mut payload = claude_payload("PermissionRequest");
    payload["tool_input"]["command"] = json!(command);
    let hook = home.start_hook("claude", &payload);
    wait_until("the wait to be kept", || session_states(home).contains(stored_as));
    hook
}

/// Writes Claude Code's own file about the session of this process.
fn write_status(home: &Home, agent: &Process, status: &str) {
    let now = jiff::Timestamp::now().as_millisecond();
    let status = json!({"status": status, "statusUpdatedAt": now});
    home.write(format!(".claude/sessions/{}.json", agent.id()), status.to_string());
}

#[test]
fn a_wait_that_began_without_a_broker_arrives_with_its_buttons_and_no_secret_was_kept() {
    let (_agent, home) = interactive_home();
    home.run_hook("claude", &claude_payload("UserPromptSubmit"));
    let hook = ask_to_run(&home, "PGPASSWORD=hunter2 psql", "PGPASSWORD=[masked] psql");
    assert!(!session_states(&home).contains("hunter2"));

    let _daemon = home.start_daemon();
    let api = home.operator_api();
    assert_eq!(api.overview(), COMMAND_CARD, "the very first answer has the wait");
    let [question] = api.wait_for_pending();
    assert_eq!(
        (&*api.overview(), &question["prompt"]),
        (COMMAND_CARD, &json!("PGPASSWORD=hunter2 psql"))
    );
    home.cli(&["answer", question["id"].as_str().unwrap(), "allow"]).text();
    assert_contains(&hook.finish(), r#""behavior":"allow""#);
    assert_eq!((&*api.overview(), api.titles("").len()), ("working |", 1));
}

#[test]
fn a_hook_that_waits_for_a_broker_ends_with_its_prompt_or_its_agent() {
    let (agent, home) = interactive_home();
    let approved = ask_to_run(&home, "first", "first");
    write_status(&home, &agent, "busy");
    assert_eq!(approved.finish(), "");

    write_status(&home, &agent, "waiting");
    let orphaned = ask_to_run(&home, "second", "second");
    drop(agent);
    assert_eq!(orphaned.finish(), "");
}

#[test]
fn a_wait_that_no_hook_holds_arrives_as_a_card_for_the_terminal() {
    let (_agent, home) = quiet_home();
    assert_eq!(home.run_hook("gemini", &hook_fixture("gemini/Notification")), "");
    // Codex hides its prompt while its hook runs, so that hook must not wait for a broker.
    assert_eq!(home.run_hook("codex", &hook_fixture("codex/PermissionRequest")), "");

    let _daemon = home.start_daemon();
    let api = home.api();
    assert_eq!(
        api.overview(),
        "waiting, waiting | Gemini CLI wants to run a command, \
         Codex wants to run a command outside the sandbox"
    );
    api.wait_for_pending::<0>();
}

#[test]
fn a_wait_that_ended_without_a_broker_goes_only_to_the_history() {
    let (_agent, home) = quiet_home();
    for name in
        ["StopFailure", "UserPromptSubmit", "PermissionRequest", "PostToolUse", "SessionEnd"]
    {
        home.run_hook("claude", &claude_payload(name));
    }
    let _daemon = home.start_daemon();
    let api = home.api();
    assert_eq!(api.overview(), "|");
    assert_eq!(api.titles("").len(), 2, "the failure and the wait are in the history");
    assert_eq!(session_states(&home), "");
}

#[test]
fn a_wait_and_a_finish_that_are_over_do_not_alert_after_an_outage() {
    let (_agent, home) = interactive_home();
    let daemon = home.start_daemon();
    let _hook = home.start_hook("claude", &claude_payload("PermissionRequest"));
    home.api().wait_for_pending::<1>();
    drop(daemon);
    for name in ["UserPromptSubmit", "StopFailure", "UserPromptSubmit"] {
        home.run_hook("claude", &claude_payload(name));
    }
    let daemon = home.start_daemon();
    // Alerts are printed in order, so once this one appears, any earlier one would have too.
    home.send("info", "Last");
    wait_until("the last alert", || daemon.output().contains("[info] Last"));
    assert!(!daemon.output().contains("Claude Code"), "{}", daemon.output());
}

#[test]
fn a_turn_that_ends_during_an_outage_gets_its_agents_card_whether_or_not_the_agent_is_known() {
    let (_agent, home) = interactive_home();
    for task in ["The first task", "The second task"] {
        let began_at = jiff::Timestamp::now();
        let mut prompt = claude_payload("UserPromptSubmit");
        prompt["prompt"] = json!(task);
        home.run_hook("claude", &prompt);
        home.run_hook("claude", &claude_payload("Stop"));
        let _daemon = home.start_daemon();
        let overview = || home.api().get("/v1/overview");
        wait_until("the card's task", || overview()["recent"][0]["task"] == task);
        let (card, row) = (&overview()["recent"][0], &overview()["agents"][0]);
        assert!(row["name"].is_string());
        let shown_time: jiff::Timestamp = card["createdAt"].as_str().unwrap().parse().unwrap();
        assert!(shown_time > began_at, "the card has an earlier turn's time");
        assert_eq!((&card["agentId"], &card["agentName"]), (&row["agentId"], &row["name"]));
    }
}

#[test]
fn a_broker_that_has_lost_its_database_learns_who_is_waiting() {
    let (_agent, home) = interactive_home();
    let daemon = home.start_daemon();
    let hook = ask_to_run(&home, "make", "make");
    home.api().wait_for_pending::<1>();
    drop(daemon);
    for suffix in ["", "-wal", "-shm"] {
        let _ = std::fs::remove_file(home.data_path(&format!("broker.db{suffix}")));
    }

    let _daemon = home.start_daemon();
    let api = home.api();
    let [question] = api.wait_for_pending();
    assert_eq!(api.overview(), COMMAND_CARD);
    home.cli(&["answer", question["id"].as_str().unwrap(), "deny"]).text();
    assert_contains(&hook.finish(), r#""behavior":"deny""#);
}

#[test]
fn a_suspended_broker_catches_up_when_it_resumes() {
    let (_agent, home) = quiet_home();
    home.write(".config/agent-notify/config.toml", "notify.protocol = 'off'");
    let daemon = home.start_daemon();
    let api = home.api();
    daemon.freeze();
    for name in ["UserPromptSubmit", "Stop", "UserPromptSubmit", "PermissionRequest"] {
        assert_eq!(home.run_hook("claude", &claude_payload(name)), "");
    }
    daemon.signal(rustix::process::Signal::CONT);
    api.wait_for_overview(COMMAND_CARD);
    let waits = api.titles("").into_iter().filter(|title| title.contains("wants"));
    assert_eq!(waits.count(), 1);
}

#[test]
fn a_turn_that_ran_while_the_broker_was_suspended_alerts_only_of_its_end() {
    let (_agent, home) = interactive_home();
    home.write(".config/agent-notify/config.toml", "notify.protocol = 'off'");
    let daemon = home.start_daemon();
    home.run_hook("claude", &claude_payload("SessionStart"));

    // Each report stays in the socket's buffer, where the broker finds it when it resumes.
    daemon.freeze();
    home.run_hook("claude", &claude_payload("UserPromptSubmit"));
    let hook = ask_to_run(&home, "make", "make");
    for name in ["PostToolUse", "Stop"] {
        home.run_hook("claude", &claude_payload(name));
    }
    assert_eq!(hook.finish(), "");
    daemon.signal(rustix::process::Signal::CONT);

    wait_until("the alert", || daemon.output().contains("Claude Code finished"));
    home.api().wait_for_overview("finished | Claude Code finished");
    assert!(!daemon.output().contains("wants to run"), "{}", daemon.output());
}

#[test]
fn a_hook_whose_clock_is_behind_the_brokers_still_reports() {
    let (_agent, home) = quiet_home();
    let library = home.faketime_library();
    let ahead = [
        ("LD_PRELOAD", library.as_str()),
        ("FAKETIME", "+600"),
        ("FAKETIME_DONT_FAKE_MONOTONIC", "1"),
    ];
    let _daemon = home.start_broker(home.agentnotifyd().envs(ahead));
    home.run_hook("claude", &claude_payload("Stop"));
    assert_eq!(home.api().overview(), "finished | Claude Code finished");
    assert!(!home.cli(&["logs"]).stdout.contains("not delivered"));
}

#[test]
fn a_prompt_that_stays_open_after_its_hook_is_killed_is_still_a_wait() {
    let (agent, home) = interactive_home();
    write_status(&home, &agent, "busy");
    let _daemon = home.start_daemon();
    let api = home.api();
    home.run_hook("claude", &claude_payload("UserPromptSubmit"));
    let hook = ask_to_run(&home, "make", "make");
    api.wait_for_pending::<1>();
    write_status(&home, &agent, "waiting");

    drop(hook);
    api.wait_for_pending::<0>();
    assert_eq!(api.overview(), COMMAND_CARD);

    // The user refuses in the terminal.
    write_status(&home, &agent, "idle");
    api.wait_for_overview("idle |");
}

#[test]
fn a_prompt_of_opencode_is_a_wait_until_its_plugin_reports_its_end() {
    const CARD: &str = "waiting | OpenCode wants to run a command";
    let home = Home::default();
    let _daemon = home.start_daemon();
    let api = home.api();
    let event = |name: &str, mut properties: Value| {
        properties["sessionID"] = json!("ses_1");
        json!({"type": name, "properties": properties})
    };
    home.run_hook("opencode", &event("session.status", json!({"status": {"type": "busy"}})));
    let request = json!({
        "id": "per_1",
        "permission": "bash",
        "patterns": ["make"],
        "input": {"command": "make"},
    });
    let hook = home.start_hook("opencode", &event("permission.asked", request));
    api.wait_for_pending::<1>();

    drop(hook);
    api.wait_for_pending::<0>();
    assert_eq!(api.overview(), CARD);

    home.run_hook("opencode", &event("permission.replied", json!({"requestID": "per_1"})));
    api.wait_for_overview("working |");
}

#[test]
fn a_death_in_mid_turn_is_one_failure_whether_or_not_a_broker_sees_it() {
    // The daemon starts either before the agent dies, or only afterwards.
    for is_watched in [true, false] {
        let (agent, home) = quiet_home();
        let daemon = if is_watched { Some(home.start_daemon()) } else { None };
        home.run_hook("claude", &claude_payload("UserPromptSubmit"));
        drop(agent);
        let daemon = daemon.unwrap_or_else(|| home.start_daemon());
        let api = home.api();
        api.wait_for_overview("| Claude Code failed");
        let failure = api.get("/v1/notifications")[0].take();
        assert_eq!(failure["message"], "Its process ended in the middle of a turn.");

        home.cli(&["dismiss", failure["id"].as_str().unwrap()]).text();
        drop(daemon);
        let _daemon = home.start_daemon();
        assert_eq!((&*home.api().overview(), &*session_states(&home)), ("|", ""));
    }
}

#[test]
fn a_death_is_a_failure_although_several_waiting_hooks_died_first() {
    let (agent, home) = interactive_home();
    let _daemon = home.start_daemon();
    let api = home.api();
    home.run_hook("claude", &claude_payload("UserPromptSubmit"));
    let [first, second] = ["first", "second"].map(|command| ask_to_run(&home, command, command));
    api.wait_for_pending::<2>();
    wait_until("both to hold", || session_states(&home).matches("holding").count() == 2);
    drop(first);
    api.wait_for_pending::<1>();
    drop(second);
    api.wait_for_overview("idle |");
    drop(agent);
    api.wait_for_overview("| Claude Code failed");
}

#[test]
fn an_agent_that_is_quit_or_dies_at_its_prompt_leaves_quietly() {
    for (story, overview) in [
        (&["UserPromptSubmit", "SessionEnd"][..], "|"),
        (&["UserPromptSubmit", "Stop"], "| Claude Code finished"),
    ] {
        let (agent, home) = quiet_home();
        // The broker last saw it working.
        let daemon = home.start_daemon();
        home.run_hook("claude", &claude_payload(story[0]));
        drop(daemon);
        home.run_hook("claude", &claude_payload(story[1]));
        drop(agent);
        let _daemon = home.start_daemon();
        assert_eq!(home.api().overview(), overview);
    }
}

#[test]
fn closing_an_agents_terminal_is_no_failure_and_killing_the_agent_in_it_is() {
    let home = Home::default();
    let _daemon = home.start_daemon();
    let api = home.api();
    let tmux = agentnotify_tests::Tmux::start(&home, "tmux");
    home.write("prompt.json", claude_payload("UserPromptSubmit").to_string());
    let cli = agentnotify_tests::program_path("agentnotify");
    let agent = format!(
        "sh -c 'echo $$ >pid; CLAUDE_PID=$$ \"$0\" hook claude <prompt.json; exec sleep 600' '{}'",
        cli.display()
    );
    let start_in_a_shell = |session: &str| {
        let folder = home.path().to_str().unwrap();
        tmux.tmux(&["new-session", "-d", "-s", session, "-c", folder, "sh", "-i"]);
        tmux.tmux(&["send-keys", "-t", session, &agent, "Enter"]);
        api.wait_for_overview("working |");
    };
    start_in_a_shell("closed");
    tmux.tmux(&["kill-session", "-t", "closed"]);
    api.wait_for_overview("|");

    start_in_a_shell("crashed");
    let pid = rustix::process::Pid::from_raw(home.read("pid").trim().parse().unwrap()).unwrap();
    rustix::process::kill_process(pid, rustix::process::Signal::KILL).unwrap();
    api.wait_for_overview("| Claude Code failed");
}

#[test]
fn the_real_claude_code_asks_behind_a_cut_link_and_is_allowed_by_a_click_ten_minutes_later() {
    let mut laptop = Home::default();
    let server = SshServer::start(&mut laptop, Home::default());
    let desktop = Desktop::full(laptop);

    // libfaketime lets the test move the clocks, by rewriting one file.
    let library = desktop.faketime_library();
    let clock = desktop.path().join("clock");
    let set_clocks = |offset: &str| {
        desktop.write("clock.new", offset);
        std::fs::rename(desktop.path().join("clock.new"), &clock).unwrap();
    };
    set_clocks("+0\n");
    let fake_time = [
        ("LD_PRELOAD", library.as_str()),
        ("FAKETIME_TIMESTAMP_FILE", clock.to_str().unwrap()),
        ("FAKETIME_NO_CACHE", "1"),
        ("NO_FAKE_STAT", "1"),
    ];
    let toasts = desktop.watch_toasts();
    let _daemon = desktop.start_broker(
        desktop.agentnotifyd().envs(fake_time).env("FAKETIME_DONT_FAKE_MONOTONIC", "1"),
    );
    let api = desktop.api();
    server.link_from(&desktop);

    let agent = CodingAgent::prepare(&server, AgentKind::Claude);
    agent.cli(&["install", "claude"]).text();
    // The waiting hook gets the fake clock too, including its monotonic clock.
    let mut settings: Value = serde_json::from_str(&server.read(".claude/settings.json")).unwrap();
    let command = &mut settings["hooks"]["PermissionRequest"][0]["hooks"][0]["command"];
    let variables = fake_time.map(|(name, value)| format!("{name}='{value}'")).join(" ");
    *command = json!(format!("exec env {variables} {}", command.as_str().unwrap()));
    server.write(".claude/settings.json", settings.to_string());
    agent.start();
    api.wait_for_overview("idle |");

    // The agent asks while the link is cut, and the link returns ten minutes later.
    SshServer::cut_link(&desktop);
    agent.send_prompt("%run touch allowed");
    agent.wait_for_approval_prompt();
    wait_until("the hook to find no broker", || {
        server.cli(&["logs"]).stdout.contains("not delivered")
    });
    set_clocks("+600\n");
    SshServer::restore_link(&desktop);

    // The wait arrives with its true age, and its toast can still allow the command.
    assert_contains(
        &toasts.wait_for_toast("Claude Code wants to run a command").body,
        "touch allowed",
    );
    assert_eq!(api.overview(), COMMAND_CARD);
    let since: jiff::Timestamp =
        api.get("/v1/overview")["agents"][0]["since"].as_str().unwrap().parse().unwrap();
    assert!(since < jiff::Timestamp::now(), "it has waited since before the clock moved on");
    // Buttons are counted from the right, starting at 0, and this one is Allow.
    click_toast_answer(&desktop, 2);
    api.wait_for_overview("finished | Claude Code finished");
    assert!(agent.project().join("allowed").exists());
    assert_eq!(api.titles("").len(), 2);
}
