//! Tests behaviour that is particular to one real coding agent. The steps that all agents share are
//! in `conformance`.

use agentnotify_tests::agents::{AgentKind, CodingAgent, DONE, PLAN};
use agentnotify_tests::desktop::Desktop;
use agentnotify_tests::{Api, Home, assert_contains, wait_for, wait_until};
use serde_json::Value;

use crate::desktop::click_toast_answer;

/// A command that outlasts the test's timeout, so that only detecting its approval can withdraw its
/// card.
const LONG_COMMAND: &str = "touch started && sleep 100";

/// Prepares a real agent with our hooks installed, without starting it.
pub fn connected_agent(home: &Home, kind: AgentKind) -> CodingAgent<'_> {
    // A busy machine must not turn a report into a queued one.
    home.write(".config/agent-notify/config.toml", "inbox.timeout_ms = 10000");
    let agent = CodingAgent::prepare(home, kind);
    agent.cli(&["install", kind.program()]).text();
    agent
}

/// Prepares Claude Code with our hooks but not our mod, so that replies and wake-ups are typed.
pub fn claude_without_the_mod(home: &Home) -> CodingAgent<'_> {
    let agent = connected_agent(home, AgentKind::Claude);
    std::fs::remove_dir_all(home.path().join(".claude/skills/agentnotify-replies")).unwrap();
    agent
}

/// Prepares Claude Code as the versions of AgentNotify that had no replies installed into it.
pub fn claude_with_older_hooks(home: &Home) -> CodingAgent<'_> {
    const SETTINGS: &str = ".claude/settings.json";
    let agent = claude_without_the_mod(home);
    let mut settings: Value = home.read(SETTINGS).parse().unwrap();
    let events = settings["hooks"].as_object_mut().unwrap();
    events.retain(|event, _| !["PreToolUse", "SubagentStart"].contains(&event.as_str()));
    events["Stop"] = events["SessionStart"].clone();
    events["PermissionRequest"][0]["hooks"][0]["timeout"] = 3600.into();
    home.write(SETTINGS, settings.to_string());
    agent
}

/// Waits for the only pending question, answers it with these arguments, and returns it.
pub fn answer_pending(home: &Home, words: &[&str]) -> Value {
    let [question] = home.api().wait_for_pending();
    home.cli(&[&["answer", question["id"].as_str().unwrap()], words].concat()).text();
    question
}

/// Checks that one turn makes exactly one notification.
fn finishes_once(agent: &CodingAgent<'_>, api: &Api, name: &str) {
    agent.send_prompt("%say Hello there.");
    api.wait_for_overview(&format!("finished | {name} finished"));
    agent.wait_for_reply("Hello there.");
    let all = api.get("/v1/notifications");
    assert_eq!(
        (all.as_array().unwrap().len(), all[0]["message"].as_str(), all[0]["project"].as_str()),
        (1, Some("Hello there."), Some("webshop"))
    );
}

fn an_approval_in_the_terminal_withdraws_the_card(agent: &CodingAgent<'_>, api: &Api) {
    agent.send_prompt(&format!("%run {LONG_COMMAND}"));
    wait_until("the card", || api.overview().contains("wants to run a command"));
    agent.approve_in_terminal();
    let approved = std::time::Instant::now();
    api.wait_for_overview("working |");
    eprintln!("the card left {:?} after the prompt did", approved.elapsed());
    agent.interrupt();
    api.wait_for_overview("idle |");
}

#[test]
fn claude_code_needs_no_answer_for_our_own_send_and_takes_one_for_a_plan() {
    let home = Home::default();
    let _daemon = home.start_daemon();
    let api = home.api();
    let agent = connected_agent(&home, AgentKind::Claude);
    agent.start();
    agent.send_prompt("%run agentnotify send Sent");
    wait_until("the command", || {
        !agent.tool_results().is_empty() && api.overview().starts_with("finished")
    });
    assert!(api.get("/v1/notifications?agent=cli")[0]["agentId"].is_string());

    agent.enter_plan_mode();
    agent.send_prompt("%plan");
    assert_contains(
        answer_pending(&home, &["approve"])["detail"]["text"].as_str().unwrap(),
        PLAN.trim(),
    );
    wait_until("the approval", || agent.tool_results().last().unwrap().contains("approved"));
}

#[test]
fn three_of_claudes_subagents_make_one_notification_at_the_end() {
    let home = Home::default();
    let _daemon = home.start_daemon();
    let api = home.api();
    let agent = connected_agent(&home, AgentKind::Claude);
    agent.start();
    agent.send_prompt("%subagents 3");
    agent.wait_for_reply(DONE);
    assert_eq!(api.overview(), "working |");
    wait_until("the end", || {
        agent.release_slow_replies();
        api.overview() == "finished | Claude Code finished"
    });
    agent.quit();
    assert_eq!(api.titles(""), ["Claude Code finished"]);
}

#[test]
fn a_click_on_the_toast_lets_claude_code_run_its_command() {
    let desktop = Desktop::full(Home::default());
    let toasts = desktop.watch_toasts();
    let _tray_app = desktop.start_tray_app();
    let agent = connected_agent(&desktop, AgentKind::Claude);
    agent.start();
    agent.send_prompt("%run touch clicked");
    let toast = toasts.wait_for_toast("Claude Code wants to run a command");
    let scope = "Always: Allow this command for the rest of the session";
    let start = format!("touch clicked\n{scope}\nTask: %run touch clicked\nBranch: ");
    assert!(toast.body.starts_with(&start), "{toast:?}");
    assert_eq!(toast.buttons, ["Allow", "Always", "Deny"]);
    // The number counts from the right, so 2 is Allow.
    click_toast_answer(&desktop, 2);
    toasts.wait_for_toast("Claude Code finished");
    assert!(agent.project().join("clicked").exists());
    assert_eq!(desktop.api().get("/v1/interactions")[0]["response"]["choice_id"], "allow");
}

#[test]
fn codex_gets_its_prompt_back_when_the_user_goes_to_its_terminal() {
    let desktop = Desktop::full(Home::default());
    let toasts = desktop.watch_toasts();
    let _daemon = desktop.start_daemon();
    let api = desktop.api();
    let agent = connected_agent(&desktop, AgentKind::Codex);
    agent.start();
    let _codex_window = desktop.start_xterm("codex", &agent.attach_command());
    let _editor_window = desktop.start_xterm("editor", &["sh"]);

    agent.send_prompt("%run touch visited");
    assert_eq!(
        toasts.wait_for_toast("Codex wants to run a command outside the sandbox").buttons,
        ["Allow", "Deny"]
    );
    assert_eq!(desktop.cli(&["jump", "--json"]).json()["reached"], "pane");
    assert_eq!(desktop.screen.focused_title(), "codex");
    agent.approve_in_terminal();
    api.wait_for_overview("finished | Codex finished");

    // Now that the user is looking at the terminal, the hook does not wait at all.
    an_approval_in_the_terminal_withdraws_the_card(&agent, &api);
    let questions = api.get("/v1/interactions");
    let decisions = |index: usize| {
        api.decisions(questions[index]["notification_id"].as_str().unwrap()).join("\n")
    };
    // The list is newest first.
    assert_contains(&decisions(1), "since you went to its terminal");
    assert_contains(&decisions(0), "since you were looking at it");
}

#[test]
fn gemini_cli_cannot_be_woken_and_no_sender_is_told_otherwise() {
    let home = Home::default();
    let _daemon = home.start_daemon();
    let api = home.api();
    let agent = connected_agent(&home, AgentKind::Gemini);
    agent.start();
    finishes_once(&agent, &api, "Gemini CLI");
    let id = api.get("/v1/overview")["agents"][0]["agentId"].take();
    let sent = home.cli(&["inbox", "send", "--agent", id.as_str().unwrap(), "--message", "News"]);
    assert_eq!(sent.json()["activated"], false);
}

#[test]
fn with_the_broker_stopped_each_agent_works_as_before() {
    for kind in [AgentKind::Claude, AgentKind::Codex, AgentKind::Gemini] {
        let home = Home::default();
        let agent = connected_agent(&home, kind);
        agent.start();
        agent.send_prompt("%run touch denied");
        agent.deny_in_terminal();
        agent.send_prompt("%run touch approved");
        agent.approve_in_terminal();
        agent.wait_for_reply(DONE);
        let screen = agent.screen().to_lowercase();
        assert!(
            !["hook error", "hook failed", "could not reach"]
                .iter()
                .any(|text| screen.contains(text)),
            "{screen}"
        );
        agent.quit();

        assert!(
            agent.project().join("approved").exists() && !agent.project().join("denied").exists()
        );
        assert_contains(&home.read(home.queue_path()), "touch denied");
        // Codex asks for its announcements whatever its settings say, and is refused.
        let mut hosts = agent.outside_requests();
        hosts.retain(|host| {
            (kind, host.as_str()) != (AgentKind::Codex, "raw.githubusercontent.com:443")
        });
        assert_eq!(hosts, [""; 0]);
    }
}

/// Waits for a notification with exactly this message, and returns it.
#[track_caller]
pub fn wait_for_card(api: &Api, message: &str) -> Value {
    wait_for(&format!("a card that says {message:?}"), || {
        let cards = api.get("/v1/notifications");
        cards.as_array()?.iter().find(|card| card["message"] == message).cloned()
    })
}
