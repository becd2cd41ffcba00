//! Tests what an agent's row and its finished card show, with payloads that the real agents wrote.
//!
//! A *row* is an agent's entry in the user's list, and a *card* is a notification there.

#[cfg(target_os = "linux")]
use agentnotify_tests::desktop::Desktop;
use agentnotify_tests::{Home, RunCommand, assert_contains, wait_until};
use serde_json::{Value, json};

use crate::hooks::{claude_payload, quiet_home};

/// Returns a recorded Claude Code payload, with these fields replaced.
pub fn claude_payload_with(name: &str, fields: Value) -> Value {
    let mut payload = claude_payload(name);
    for (field, value) in fields.as_object().unwrap() {
        payload[field] = value.clone();
    }
    payload
}

fn only_row(home: &Home) -> Value {
    home.api().get("/v1/overview")["agents"][0].take()
}

#[test]
fn a_row_shows_what_is_reported_and_keeps_its_name_and_task_through_a_restart() {
    let (_agent, home) = quiet_home();
    let daemon = home.start_daemon();
    home.run_hook("claude", &claude_payload("SessionStart"));
    let row = only_row(&home);
    assert_eq!((&row["name"], &row["product"]), (&json!("project-1"), &json!("Claude Code")));
    for field in ["task", "activity", "progress", "subagents", "costUsd", "turnStartedAt"] {
        assert_eq!(row.get(field), None, "{field}");
    }

    let prompt = json!({"prompt": "Fix the total", "session_title": "The cart"});
    home.run_hook("claude", &claude_payload_with("UserPromptSubmit", prompt));
    for (number, status) in [(1, "completed"), (2, "in_progress")] {
        let task = json!({"subject": format!("Step {number}"), "status": status});
        home.write(format!(".claude/tasks/session/{number}.json"), task.to_string());
    }
    let task_update = claude_payload_with("PostToolUse", json!({"tool_name": "TaskUpdate"}));
    for payload in [task_update, claude_payload("SubagentStart"), claude_payload("PreToolUse")] {
        home.run_hook("claude", &payload);
    }
    let status_line = claude_payload("statusLine.no-rate-limits");
    let mut hook = home.agentnotify(&["hook", "claude", "statusline"]);
    hook.run_with_input(status_line.to_string().as_bytes()).text();
    wait_until("the cost", || only_row(&home)["costUsd"].is_number());

    let expected = json!({
        "name": "the-cart",
        "task": "Fix the total",
        "activity": "Running touch done.txt",
        "progress": {"done": 1, "total": 2, "current": "Step 2"},
        "subagents": 1,
        "model": status_line["model"]["id"],
        "contextUsedPercent": status_line["context_window"]["used_percentage"],
        "costUsd": status_line["cost"]["total_cost_usd"],
    });
    let shown = home.cli(&["agent", "show", "the-cart"]).json()["agent"].take();
    for view in [only_row(&home), shown, home.cli(&["agent", "list"]).json()["agents"][0].take()] {
        for (field, value) in expected.as_object().unwrap() {
            assert_eq!(&view[field], value, "{field}");
        }
        assert!(view["turnStartedAt"].is_string());
    }

    daemon.terminate();
    let daemon = home.start_daemon();
    let row = only_row(&home);
    assert_eq!((&row["name"], &row["task"]), (&expected["name"], &expected["task"]));
    assert_eq!(row.get("activity"), None);

    // A prompt that no broker received becomes the task too, and `/clear` ends it.
    daemon.terminate();
    home.run_hook("claude", &claude_payload_with("UserPromptSubmit", json!({"prompt": "Test it"})));
    let _daemon = home.start_daemon();
    wait_until("the new task", || only_row(&home)["task"] == "Test it");
    home.run_hook("claude", &claude_payload_with("SessionStart", json!({"source": "clear"})));
    assert_eq!(only_row(&home).get("task"), None);
}

#[test]
fn only_a_person_renames_an_agent_and_its_name_works_wherever_its_id_does() {
    let (_agent, home) = quiet_home();
    let _daemon = home.start_daemon();
    home.run_hook("claude", &claude_payload("UserPromptSubmit"));
    let id = only_row(&home)["agentId"].as_str().unwrap().to_owned();

    home.api().post("/v1/agents/project-1/rename", json!({"name": "mine"})).expect_status(403);
    let rename = ["agent", "rename", "project-1", "mine"];
    home.agentnotify(&rename).env("CLAUDECODE", "1").run().assert_failed(1, "for people");
    home.cli(&["agent", "rename", "project-1", "a b"]).assert_failed(1, "such as cart-fix");
    assert_eq!(home.cli(&["agent", "rename", "project-1", "買い物"]).json()["name"], "買い物");

    for (count, name) in (1..).zip(["買い物", id.strip_prefix("agt_").unwrap()]) {
        let run = |words: &str| {
            home.cli(&Vec::from_iter(words.replace("NAME", name).split(' '))).json().to_string()
        };
        run("inbox send --agent NAME --message Hello");
        run("timer add --agent NAME --every 1h --message Stretch");
        assert_eq!(run("inbox read --agent NAME").matches("\"entryId\"").count(), count);
        assert_eq!(run("timer list --agent NAME").matches("Stretch").count(), count);
        assert_contains(&run("agent show NAME"), &id);
        assert_contains(&run("agent resume NAME"), &id);
        run("subscription list --agent NAME");
        let jump = home.operator_api().post("/v1/jump", json!({"agentId": name}));
        assert_ne!(jump.status, 404);
    }
    home.cli(&["agent", "remove", "買い物"]).json();
    assert_eq!(home.api().overview(), "|");
}

#[test]
fn a_huge_last_message_is_cut_between_words_and_read_on_request() {
    let (_agent, home) = quiet_home();
    let _daemon = home.start_daemon();
    let edit = json!({"tool_name": "Edit", "tool_input": {"file_path": "/home/dev/project/a.rs"}});
    let message = "<script>🔍\u{1}</script> ".repeat(220_000);
    assert!(message.len() > 5_000_000);
    home.run_hook("claude", &claude_payload("UserPromptSubmit"));
    home.run_hook("claude", &claude_payload_with("PostToolUse", edit));
    let stop = claude_payload_with("Stop", json!({"last_assistant_message": message}));
    home.run_hook("claude", &stop);

    let card = home.api().get("/v1/overview")["recent"][0].take();
    assert!(card.to_string().len() < 4000);
    assert_eq!(card["turn"]["files"], json!(["a.rs"]));
    assert_eq!(card["turn"]["isMessageCut"], true);
    assert!(card["turn"]["durationMs"].is_u64());
    let whole =
        home.api().get(&format!("/v1/notifications/{}/message", card["id"].as_str().unwrap()));
    let text = whole["text"].as_str().unwrap();
    assert!(message.starts_with(text) && text.ends_with("</script>"));
    assert!((31_900..=32_000).contains(&text.chars().count()));
    assert_eq!(whole["isCut"], true);
}

#[cfg(target_os = "linux")]
#[test]
fn a_person_at_a_terminal_gets_a_table_of_agents() {
    let (_agent, home) = quiet_home();
    let _daemon = home.start_daemon();
    let prompt = json!({"prompt": "Fix \u{1b}[2Jit"});
    home.run_hook("claude", &claude_payload_with("UserPromptSubmit", prompt));
    home.run_hook("claude", &claude_payload("PreToolUse"));
    let at_a_terminal = |flags: &str| {
        let program = agentnotify_tests::program_path("agentnotify");
        let line = format!("NO_COLOR=1 '{}' agent list {flags}", program.display());
        home.command("script").args(["-qec", &line, "/dev/null"]).run().text().replace('\r', "")
    };
    assert_eq!(
        Vec::from_iter(at_a_terminal("").lines()),
        [
            "NAME       STATE    AGENT        WHERE    TASK        DOING",
            "project-1  working  Claude Code  project  Fix ␛[2Jit  Running touch done.txt",
        ]
    );
    assert!(at_a_terminal("--json").starts_with('{'));
}

#[cfg(target_os = "linux")]
#[test]
fn two_sessions_that_ask_for_the_same_command_differ_on_the_toast_and_in_the_menu() {
    let desktop = Desktop::full(Home::default());
    let toasts = desktop.watch_toasts();
    let _app = desktop.start_tray_app();
    let mut running = Vec::new();
    for (name, task) in [("project-1", "Fix the cart"), ("project-2", "Update the docs")] {
        let agent = desktop.start_idle_process();
        let hook = |event: &str| {
            let mut payload = claude_payload(event);
            payload["session_id"] = json!(name);
            payload["prompt"] = json!(task);
            let mut command = desktop.agentnotify(&["hook", "claude"]);
            command.env("CLAUDE_PID", agent.id().to_string());
            let input = payload.to_string();
            agentnotify_tests::Process::start_with_input(
                &mut command,
                desktop.path(),
                input.as_bytes(),
            )
        };
        hook("UserPromptSubmit").finish();
        let waiting_hook = hook("PermissionRequest");

        let body =
            toasts.wait_for_toast(&format!("{name}: Claude Code wants to run a command")).body;
        assert!(body.starts_with("touch done.txt\n"), "{body}");
        assert!(body.ends_with(&format!("\nTask: {task}")), "{body}");
        desktop.tray().wait_for_item_id(&format!(
            "{name}: Claude Code wants to run a command > Task: {task}"
        ));
        running.push((waiting_hook, agent));
    }
}

#[test]
fn a_turn_that_ends_during_an_outage_keeps_its_whole_message_and_no_secret() {
    let (_agent, home) = quiet_home();
    let secret = crate::secrets::SECRET;
    let whole = format!("{}PGPASSWORD={secret} Shall I go on?", "One more line é.\n".repeat(1500));
    home.run_hook("claude", &claude_payload_with("Stop", json!({"last_assistant_message": whole})));
    assert!(crate::secrets::files_with_secret(home.path()).is_empty());

    let _daemon = home.start_daemon();
    let api = home.api();
    api.wait_for_overview("finished | Claude Code finished");
    let card = api.get("/v1/notifications")[0].take();
    assert_eq!(card["turn"]["isMessageCut"], true);
    let message = api.get(&format!("/v1/notifications/{}/message", card["id"].as_str().unwrap()));
    assert_eq!(message, json!({"text": whole.replace(secret, "[masked]"), "isCut": false}));
}
