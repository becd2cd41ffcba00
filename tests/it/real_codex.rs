//! Tests the real Codex, on its shared server and in its other modes.
//!
//! The *shared server* is the background process that runs the sessions of many terminals, and a
//! *front end* is the Codex in one terminal. The *relay* is our process that answers a prompt
//! through the server. A *card* is a notification in the user's list, and a *jump* brings its
//! terminal to the front.

use std::fs;

use agentnotify_tests::agents::{AgentKind, CodingAgent, DONE, QUESTION};
use agentnotify_tests::{Api, Home, Process, RunCommand, SshServer, assert_contains, wait_until};
use rustix::process::{Pid, Signal, kill_process};
use serde_json::json;

use crate::links::start_linked_machines;
use crate::outages::session_states;
use crate::real_agents::{answer_pending, connected_agent};

const FINISHED: &str = "finished | Codex finished";
const WAITING: &str = "waiting | Codex wants to run a command outside the sandbox";

/// Prepares a Codex that runs its sessions on a shared server.
fn shared_server_codex(home: &Home) -> CodingAgent<'_> {
    connected_agent(home, AgentKind::Codex).with_shared_server()
}

/// Puts a line at the top level of Codex's settings.
fn configure(home: &Home, line: &str) {
    home.write(".codex/config.toml", format!("{line}\n{}", home.read(".codex/config.toml")));
}

fn only_agent_id(api: &Api) -> String {
    api.get("/v1/overview")["agents"][0]["agentId"].as_str().unwrap().to_owned()
}

fn can_jump(api: &Api) -> bool {
    api.get("/v1/overview")["agents"][0]["canJump"] == true
}

/// Waits until the only agent is known to have lost its terminal, and then checks the overview.
#[track_caller]
fn wait_for_no_terminal(api: &Api, overview: &str) {
    wait_until("its terminal to be forgotten", || !can_jump(api));
    assert_eq!(api.overview(), overview);
}

/// Waits until a jump to the newest card selects this session's window.
#[track_caller]
fn wait_for_a_jump_to(home: &Home, agent: &CodingAgent<'_>) {
    let api = home.api();
    // Another window is selected first, so that only a jump brings back window 0, the agent's.
    agent.tmux(&["new-window", "cat"]);
    wait_until("a jump to its terminal", || {
        home.cli(&["jump", api.get("/v1/notifications")[0]["id"].as_str().unwrap()]);
        agent.tmux(&["display-message", "-p", "#I"]).trim() == "0"
    });
}

/// Kills the Codex in the terminal, which is the child of a launcher, and spares its server.
fn kill_front_end(home: &Home, agent: &CodingAgent<'_>) {
    let children = home.command("pgrep").args(["-P", &agent.pid().to_string()]).run();
    let pid = Pid::from_raw(children.text().trim().parse().unwrap()).unwrap();
    kill_process(pid, Signal::KILL).unwrap();
}

#[test]
fn a_wait_outlasts_its_relay() {
    let home = Home::default();
    let _daemon = home.start_daemon();
    let api = home.api();
    let agent = shared_server_codex(&home);
    agent.start();
    agent.send_prompt("%run touch allowed");
    agent.wait_for_approval_prompt();
    api.wait_for_pending::<1>();

    // The session's file names the relay's process.
    wait_until("the relay to hold", || session_states(&home).contains("holding"));
    let state: serde_json::Value = serde_json::from_str(&session_states(&home)).unwrap();
    let relay = state["prompts"][0]["hook"]["holding"]["pid"].as_i64().unwrap();
    kill_process(Pid::from_raw(relay as i32).unwrap(), Signal::KILL).unwrap();
    api.wait_for_pending::<0>();
    assert_eq!(api.overview(), WAITING);

    agent.tmux(&["send-keys", "y"]);
    api.wait_for_overview(FINISHED);
}

#[test]
fn its_prompt_and_its_card_show_together_and_either_answers() {
    let home = Home::default();
    let daemon = home.start_daemon();
    let api = home.api();
    let agent = shared_server_codex(&home);
    let _browser = home.operator_api().hold_stream_open();
    let exists = |file: &str| agent.project().join(file).exists();
    agent.start();

    // Deny on the card, with a reason.
    agent.send_prompt("%run touch denied");
    agent.wait_for_approval_prompt();
    let question = answer_pending(&home, &["deny", "--text", "Use the other folder"]);
    assert_eq!(question["prompt"], "touch denied");
    assert_eq!(question["justification"], "The task needs it.");
    assert_eq!(question["withholds_prompt"], false);
    api.wait_for_overview(FINISHED);
    assert!(!exists("denied") && agent.model_received("Use the other folder"));

    // Deny in the terminal.
    agent.send_prompt("%run touch refused");
    api.wait_for_overview(WAITING);
    agent.deny_in_terminal();
    api.wait_for_overview("idle |");

    // Allow in the terminal, after which the card's answer is refused.
    agent.send_prompt("%run touch started && sleep 100");
    let [stale] = api.wait_for_pending();
    agent.approve_in_terminal();
    api.wait_for_overview("working |");
    assert_ne!(home.cli(&["answer", stale["id"].as_str().unwrap(), "allow"]).code, 0);
    agent.interrupt();
    api.wait_for_overview("idle |");

    // Allow a patch on the card. It needs approval because the sandbox protects `.git`.
    let patch = "*** Begin Patch\n*** Add File: .git/patched\n+hi\n*** End Patch";
    let command = format!("apply_patch <<'EOF'\n{patch}\nEOF");
    agent.send_prompt(&format!("%tool exec_command {}", json!({"cmd": command})));
    agent.wait_for_text("Would you like to make the following edits?");
    assert_eq!(answer_pending(&home, &["allow"])["detail"]["text"], patch);
    api.wait_for_overview(FINISHED);
    assert!(exists(".git/patched"));

    // A prompt that opens while no broker runs gets its answers from the next one.
    drop(daemon);
    agent.send_prompt("%run touch allowed");
    agent.wait_for_approval_prompt();
    let daemon = home.start_daemon();
    answer_pending(&home, &["allow"]);
    agent.wait_for_no_text("Would you like to run");
    wait_until("the command", || exists("allowed"));
    api.wait_for_overview(FINISHED);
    let _daemon = no_prompt_of_an_outage_outlasts_the_next_turn(&agent, daemon);

    // Answer a question on the card.
    agent.enter_plan_mode();
    agent.send_prompt("%ask");
    agent.wait_for_text(QUESTION);
    answer_pending(&home, &["SQLite"]);
    api.wait_for_overview(FINISHED);
    assert_contains(agent.tool_results().last().unwrap(), r#"{"db":{"answers":["SQLite"]}}"#);

    // The second choice carries the plan out in a new session.
    agent.send_prompt("%plan");
    agent.wait_for_text("Implement this plan?");
    api.wait_for_overview("waiting | Codex has a plan to approve");
    agent.press("Down");
    agent.press("Enter");
    api.wait_for_overview("finished, idle | Codex finished");
}

/// Has Codex ask while no broker runs, and settles that in its terminal before or after a broker
/// returns. Returns the last broker.
fn no_prompt_of_an_outage_outlasts_the_next_turn(
    agent: &CodingAgent<'_>,
    mut daemon: Process,
) -> Process {
    let home = agent.home();
    let api = home.api();
    for (is_allowed, returns_after) in [
        (false, "asking"),
        (false, "answering"),
        (false, "prompting"),
        (true, "asking"),
        (true, "answering"),
        (true, "prompting"),
    ] {
        drop(daemon);
        let start_after =
            |step| if step == returns_after { Some(home.start_daemon()) } else { None };
        let name = format!("{returns_after}-{is_allowed}");
        let command = format!("touch {name}");
        agent.send_prompt(&format!("%run {command}"));
        agent.wait_for_approval_prompt();
        let mut returned = start_after("asking");
        if returned.is_some() {
            wait_until("its card", || api.get("/v1/overview")["waiting"][0]["message"] == command);
        }

        if is_allowed {
            agent.approve_in_terminal();
            wait_until("the command", || agent.project().join(&name).exists());
        } else {
            agent.deny_in_terminal();
        }
        agent.wait_for_no_text("esc to interrupt");
        returned = returned.or_else(|| start_after("answering"));
        if returned.is_some() {
            api.wait_for_overview(if is_allowed { FINISHED } else { "idle |" });
        }

        agent.send_prompt("%slow");
        agent.wait_for_slow_request();
        daemon = returned.or_else(|| start_after("prompting")).unwrap();
        api.wait_for_overview("working |");
        agent.release_slow_replies();
        api.wait_for_overview(FINISHED);
    }
    daemon
}

#[test]
fn of_requests_that_are_open_at_once_a_card_answers_only_its_own() {
    let home = Home::default();
    let _daemon = home.start_daemon();
    let api = home.api();
    let agent = shared_server_codex(&home);
    agent.start();
    // ` ;; ` separates commands that run at once. Two are identical, and only one of those is
    // allowed.
    agent.send_prompt("%run echo twin >> ran ;; echo other >> ran ;; echo twin >> ran");
    let mut questions = api.wait_for_pending::<3>();
    questions.sort_by_key(|question| question["prompt"].to_string());
    assert_eq!(questions[0]["prompt"], "echo other >> ran");
    for (question, choice) in questions.iter().zip(["deny", "allow", "deny"]) {
        home.cli(&["answer", question["id"].as_str().unwrap(), choice]).text();
    }
    api.wait_for_overview(FINISHED);
    assert_eq!(fs::read_to_string(agent.project().join("ran")).unwrap(), "twin\n");
    agent.wait_for_no_text("Would you like to run");
}

#[test]
fn sessions_in_one_folder_each_have_their_own_terminal() {
    let home = Home::default();
    let _daemon = home.start_daemon();
    let api = home.api();
    let first = shared_server_codex(&home);
    let second = first.new_session();
    first.start();
    second.start();
    // A jump selects the window of its own session, and no other.
    for agent in [&first, &second] {
        agent.tmux(&["new-window", "cat"]);
    }
    let window = |agent: &CodingAgent<'_>| agent.tmux(&["display-message", "-p", "#I"]);
    second.tmux(&["select-window", "-t", ":0"]);
    second.send_prompt("%run touch x");
    api.wait_for_overview(WAITING);
    second.tmux(&["select-window", "-t", ":1"]);
    home.cli(&["jump"]);
    assert_eq!([window(&first).trim(), window(&second).trim()], ["1", "0"]);

    // An idle session's row leaves when its front end dies.
    second.deny_in_terminal();
    api.wait_for_overview("idle |");
    kill_front_end(&home, &second);
    wait_until("its row to leave", || api.overview().trim() == "|");

    // A message to the other session's inbox wakes it through the server.
    first.tmux(&["select-window", "-t", ":0"]);
    first.send_prompt("%say Hello there.");
    api.wait_for_overview(FINISHED);
    let id = only_agent_id(&api);
    let sent = home.cli(&["inbox", "send", "--agent", &id, "--message", "News"]).json();
    assert_eq!(sent["activated"], true);
    first.wait_for_text("has 1 unacked entry");
    first.wait_for_reply(DONE);

    // The server goes on with the turn after Codex is quit.
    first.send_prompt("%slow");
    first.wait_for_slow_request();
    first.quit();
    wait_for_no_terminal(&api, "working |");
    first.release_slow_replies();
    api.wait_for_overview(FINISHED);
}

#[test]
fn a_wait_outlasts_its_terminal_and_moves_to_the_one_that_resumes_it() {
    let home = Home::default();
    let daemon = home.start_daemon();
    let api = home.api();
    let first = shared_server_codex(&home);
    let [second, third, fourth] = [(); 3].map(|()| first.new_session());
    first.start_in_a_shell();
    first.send_prompt("%run touch allowed");
    first.wait_for_approval_prompt();
    let [question] = api.wait_for_pending();
    first.tmux(&["kill-pane"]);
    wait_for_no_terminal(&api, WAITING);
    assert_contains(&home.cli(&["jump"]).stderr, "no terminal is known to show it");

    second.resume("--last");
    second.wait_for_approval_prompt();
    wait_for_a_jump_to(&home, &second);
    assert_eq!(answer_pending(&home, &["allow"])["id"], question["id"]);
    api.wait_for_overview(FINISHED);
    assert!(first.project().join("allowed").exists());
    assert_eq!(api.titles("").len(), 2);

    // Of two other terminals on the session, the one that was given its id takes over, even during
    // an outage.
    second.enter_plan_mode();
    second.send_prompt("%ask");
    api.wait_for_pending::<1>();
    third.resume("--last");
    fourth.resume(question["session_id"].as_str().unwrap());
    third.wait_for_text(QUESTION);
    fourth.wait_for_text(QUESTION);
    drop(daemon);
    kill_front_end(&home, &second);
    let _daemon = home.start_daemon();
    wait_for_a_jump_to(&home, &fourth);
    answer_pending(&home, &["SQLite"]);
    api.wait_for_overview(FINISHED);
    assert_contains(fourth.tool_results().last().unwrap(), "SQLite");

    fourth.quit();
    api.wait_for_overview("| Codex finished");
}

#[test]
fn a_turn_outlasts_its_terminal_and_a_resumed_session_is_followed() {
    let home = Home::default();
    let _daemon = home.start_daemon();
    let api = home.api();
    let first = shared_server_codex(&home);
    let [second, third] = [(); 2].map(|()| first.new_session());
    first.start();
    first.send_prompt("%slow");
    first.wait_for_slow_request();
    kill_front_end(&home, &first);
    wait_for_no_terminal(&api, "working |");

    // A second terminal resumes the running turn.
    second.resume("--last");
    second.wait_for_text("esc to interrupt");
    first.release_slow_replies();
    api.wait_for_overview(FINISHED);
    wait_for_a_jump_to(&home, &second);
    second.quit();
    api.wait_for_overview("| Codex finished");

    // A prompt in a third terminal can still be answered after that terminal has died.
    third.resume("--last");
    third.wait_for_reply(DONE);
    third.send_prompt("%run touch allowed && sleep 100");
    api.wait_for_overview(WAITING);
    wait_for_a_jump_to(&home, &third);
    kill_front_end(&home, &third);
    wait_for_no_terminal(&api, WAITING);
    answer_pending(&home, &["allow"]);
    wait_until("the command", || first.project().join("allowed").exists());
    api.wait_for_overview("working |");

    // Only the server's death cuts the turn short.
    let server = api.get("/v1/notifications")[0]["pid"].as_i64().unwrap();
    kill_process(Pid::from_raw(server.try_into().unwrap()).unwrap(), Signal::KILL).unwrap();
    api.wait_for_overview("| Codex failed");
}

#[test]
fn over_a_link_a_click_allows_what_it_asks() {
    let (laptop, server, _daemon) = start_linked_machines(Home::default());
    let api = laptop.api();
    let first = shared_server_codex(&server);
    let second = first.new_session();
    first.start();
    first.send_prompt("%run touch allowed");
    first.wait_for_approval_prompt();
    api.wait_for_pending::<1>();
    kill_front_end(&server, &first);
    wait_for_no_terminal(&api, WAITING);

    SshServer::cut_link(&laptop);
    second.resume("--last");
    second.wait_for_approval_prompt();
    SshServer::restore_link(&laptop);
    wait_until("its new terminal", || api.overview() == WAITING && can_jump(&api));
    answer_pending(&laptop, &["allow"]);
    api.wait_for_overview(FINISHED);
    assert!(first.project().join("allowed").exists());
    assert_eq!(api.get("/v1/overview")["agents"][0]["host"], "box");
    assert_eq!(api.titles("").len(), 2);

    second.quit();
    api.wait_for_overview("| Codex finished");
}

#[test]
fn a_request_for_further_permissions_is_a_wait() {
    for is_shared in [true, false] {
        let home = Home::default();
        let _daemon = home.start_daemon();
        let api = home.api();
        let agent = if is_shared {
            shared_server_codex(&home)
        } else {
            connected_agent(&home, AgentKind::Codex)
        };
        let settings = home.read(".codex/config.toml");
        let features = "[features]\nrequest_permissions_tool = true";
        home.write(".codex/config.toml", settings.replace("[features]", features));
        agent.start();
        let input = json!({"permissions": {"network": {"enabled": true}}, "reason": "To fetch"});
        agent.send_prompt(&format!("%tool request_permissions {input}"));
        agent.wait_for_text("grant these permissions");
        api.wait_for_overview("waiting | Codex wants further permissions");
        assert_eq!(api.get("/v1/notifications")[0]["message"], "To fetch");
        agent.press("Enter");
        api.wait_for_overview(FINISHED);
    }
}

#[test]
fn doctor_tells_whether_codex_trusts_the_hooks_as_they_are() {
    let home = Home::default();
    let agent = connected_agent(&home, AgentKind::Codex);
    agent.start();
    assert_eq!(home.doctor_check("codex"), "ok: connected");

    let hooks = home.read(".codex/hooks.json");
    home.write(".codex/hooks.json", hooks.replacen("\"timeout\": 10", "\"timeout\": 11", 1));
    assert_contains(&home.doctor_check("codex"), "changed after they were trusted: SessionStart");
}

#[test]
fn doctor_tells_whether_the_server_can_be_joined() {
    let home = Home::default();
    let agent = shared_server_codex(&home);
    assert_eq!(home.doctor_check("codex server"), "");
    agent.start();
    assert_contains(&home.doctor_check("codex server"), "ok: it can be joined");

    fs::remove_file(home.path().join(".codex/app-server-control/app-server-control.sock")).unwrap();
    let check = home.doctor_check("codex server");
    assert_contains(&check, "warning: Codex's server has no socket");
    assert_contains(&check, "prompts are withheld");

    agent.cli(&["uninstall", "codex"]).text();
    assert_eq!(home.doctor_check("codex server"), "");
}

#[test]
fn nothing_waits_where_nobody_has_to_answer() {
    let home = Home::default();
    let _daemon = home.start_daemon();
    let api = home.api();
    let agent = connected_agent(&home, AgentKind::Codex);
    let _browser = home.operator_api().hold_stream_open();
    // A model reviews the request, and the hidden memory job is not reported.
    let settings = home.read(".codex/config.toml");
    home.write(".codex/config.toml", settings.replace("[features]", "[features]\nmemories = true"));
    home.write(".codex/memories/extensions/ad_hoc/notes/note.md", "Prefer tabs.");
    configure(&home, r#"approvals_reviewer = "auto_review""#);
    agent.start();
    agent.send_prompt("%run touch reviewed");
    agent.wait_for_reply(DONE);
    wait_until("the memory job", || agent.model_received("Memory Writing Agent"));
    api.wait_for_overview(FINISHED);
    assert!(agent.project().join("reviewed").exists());
    agent.quit();

    // `codex exec` refuses the request itself.
    let settings = home.read(".codex/config.toml");
    home.write(".codex/config.toml", settings.replace("auto_review", "user"));
    let exec = |prompt| agent.command("codex").args(["exec", prompt]).run();
    exec("%run touch refused").text();
    assert!(!agent.project().join("refused").exists());
    assert_ne!(exec("%fail 429").code, 0);
    api.wait_for_overview("| Codex failed, Codex finished, Codex finished");
    assert_eq!(api.titles("").len(), 3);
}

#[test]
fn a_turn_is_finished_once_and_only_when_all_of_it_is() {
    let home = Home::default();
    let daemon = home.start_daemon();
    let api = home.api();
    let agent = connected_agent(&home, AgentKind::Codex);
    let finishes_with = |message: &str| {
        wait_until(message, || {
            api.overview() == FINISHED && api.get("/v1/overview")["recent"][0]["message"] == message
        });
    };
    agent.start();

    let _daemon = no_prompt_of_an_outage_outlasts_the_next_turn(&agent, daemon);

    // A review runs no Stop hook.
    agent.send_prompt("/review %say Nothing is wrong.");
    finishes_with("Nothing is wrong.");

    // Nor does a subagent that fails.
    agent.send_prompt("%subagents 2 %fail 400");
    finishes_with(DONE);
    agent.send_prompt("%subagents 1 %slow");
    agent.wait_for_slow_request();
    agent.wait_for_no_text("esc to interrupt");
    assert_eq!(api.overview(), "working |");
    agent.release_slow_replies();
    finishes_with(DONE);

    // Each turn toward a goal runs a Stop hook, but only the last is a notification.
    let earlier = api.get("/v1/notifications");
    let requests = agent.model_request_count();
    agent.send_prompt("/goal Tidy up");
    wait_until("several turns", || agent.model_request_count() > requests + 5);
    wait_until("its row", || api.overview().starts_with("working"));
    assert_eq!(api.get("/v1/notifications"), earlier);
    agent.send_prompt(r#"%tool goals.update_goal {"status": "complete"}"#);
    finishes_with(DONE);
    assert_eq!(api.titles("").len(), earlier.as_array().unwrap().len() + 1);

    agent.enter_plan_mode();
    agent.send_prompt("%plan");
    agent.wait_for_text("Implement this plan?");
    api.wait_for_overview("waiting | Codex has a plan to approve");
    agent.press("Enter");
    finishes_with(DONE);
}
