//! Tests what is particular to the real Copilot CLI: subagents, conversations that are open side by
//! side, autopilot and print mode.

use agentnotify_tests::agents::{AgentKind, CodingAgent, DONE};
use agentnotify_tests::{Api, Home, RunCommand, assert_contains, wait_for, wait_until};
use serde_json::{Value, json};

use crate::real_agents::{connected_agent, wait_for_card};

const FINISHED: &str = "finished | Copilot CLI finished";

#[test]
fn its_state_is_right_with_subagents_autopilot_and_print_mode() {
    let home = Home::default();
    let _daemon = home.start_daemon();
    let api = home.api();
    let agent = connected_agent(&home, AgentKind::Copilot);
    agent.start();
    a_subagents_prompt_outlasts_the_turn_that_started_it(&agent, &api);
    a_subagent_that_fails_is_no_failure_of_the_turn(&agent, &api);
    each_of_two_questions_has_its_own_card(&agent, &api);
    each_of_parallel_requests_has_its_own_card(&agent, &api);
    a_tool_that_fails_is_reported(&home, &agent);
    a_plans_review_is_a_wait_that_outlasts_its_card(&home, &agent);
    agent.quit();
    autopilot_finishes_once_in_a_resumed_session(&agent.new_session(), &api);
    print_mode_raises_no_card_for_what_it_denies_itself_and_can_fail(&agent, &api);
}

#[test]
fn an_early_interruption_during_an_outage_and_a_second_conversation_are_noticed() {
    let home = Home::default();
    let mut daemon = home.start_daemon();
    let api = home.api();
    let agent = connected_agent(&home, AgentKind::Copilot);
    agent.start();
    for _turn in ["the session's first", "a later one"] {
        agent.send_prompt("%slow");
        agent.wait_for_slow_request();
        api.wait_for_overview("working |");
        drop(daemon);
        agent.interrupt();
        daemon = home.start_daemon();
        api.wait_for_overview("idle |");
        agent.send_prompt("%say Hello there.");
        api.wait_for_overview(FINISHED);
    }
    each_open_conversation_has_its_own_state_and_replies(&home, &agent);
}

fn a_subagents_prompt_outlasts_the_turn_that_started_it(agent: &CodingAgent<'_>, api: &Api) {
    agent.send_prompt("%subagents 1 %run touch helped");
    agent.wait_for_reply(DONE);
    agent.wait_for_approval_prompt();
    api.wait_for_overview("waiting | Copilot CLI wants to run a command");
    agent.approve_in_terminal();
    api.wait_for_overview(FINISHED);
    assert!(agent.project().join("helped").exists());
    assert_eq!(api.titles(""), ["Copilot CLI finished", "Copilot CLI wants to run a command"]);
}

fn a_subagent_that_fails_is_no_failure_of_the_turn(agent: &CodingAgent<'_>, api: &Api) {
    agent.send_prompt("%subagents 1 %fail 400");
    wait_until("its failure", || agent.model_received("has failed"));
    api.wait_for_overview(FINISHED);
    assert_eq!(api.titles("type=error"), [""; 0]);
}

fn a_tool_that_fails_is_reported(home: &Home, agent: &CodingAgent<'_>) {
    const SETTINGS: &str = ".config/agent-notify/config.toml";
    let api = home.api();
    let original_settings = home.read(SETTINGS);
    home.write(SETTINGS, format!("{original_settings}\nevents.tool = true\nevents.stop = false"));
    agent.send_prompt(&format!(r#"%tool view {{"path":{:?}}}"#, agent.project().join("missing")));
    api.wait_for_overview("finished | Copilot CLI used a tool");
    assert_contains(agent.tool_results().last().unwrap(), "does not exist");
    home.write(SETTINGS, original_settings);
}

fn a_plans_review_is_a_wait_that_outlasts_its_card(home: &Home, agent: &CodingAgent<'_>) {
    const PROMPT: &str = r#"%tool exit_plan_mode {"summary":"Add a cart"}"#;
    let api = home.api();
    let wait_for_review = || {
        agent.wait_for_text("Plan Ready for Review");
        api.wait_for_overview("waiting | Copilot CLI has a plan for you to approve");
    };
    agent.press("BTab");
    wait_until("Plan mode", || agent.screen().to_lowercase().contains("· plan ·"));
    agent.send_prompt(PROMPT);
    wait_for_review();
    let overview = api.get("/v1/overview");
    assert_eq!(waiting_cards(&api), ["Add a cart"]);
    assert_eq!(overview["agents"][0]["task"], PROMPT);

    home.cli(&["resolve", overview["waiting"][0]["id"].as_str().unwrap()]).text();
    assert_contains(home.cli(&["status"]).text(), "1 waiting");
    agent.press("Escape");
    wait_until("the review's end", || api.get("/v1/overview")["summary"]["waiting"] == 0);
    wait_until("the turn's end", || !api.overview().starts_with("working"));

    // A reply is recognised although Plan mode adds to it.
    home.cli(&["reply", overview["agents"][0]["name"].as_str().unwrap(), PROMPT]).text();
    wait_for_review();
    let replies = api.get("/v1/overview")["agents"][0]["replies"].take();
    assert!(replies.as_array().is_none_or(Vec::is_empty), "{replies}");

    // The first choice approves the plan and turns autopilot on, which then nudges the model.
    let earlier = api.titles("type=completed").len();
    let nudges = || agent.count_in_conversation("You have not yet marked the task");
    agent.press("Enter");
    agent.wait_for_text("Enable autopilot mode");
    assert_eq!(waiting_cards(&api), ["Add a cart"]);
    agent.press("Enter");
    api.wait_for_overview(FINISHED);
    assert_eq!((nudges(), api.titles("type=completed").len()), (5, earlier + 1));
}

fn each_open_conversation_has_its_own_state_and_replies(home: &Home, agent: &CodingAgent<'_>) {
    const FOR_SECOND: &str = "%say For the second.";
    let (api, operator) = (home.api(), home.operator_api());
    let reply_to = |card: &Value, text: &str| {
        let path = format!("/v1/agents/{}/reply", card["id"].as_str().unwrap());
        operator.post(&path, json!({"text": text})).expect_status(200)
    };
    agent.send_prompt("%slow");
    agent.wait_for_slow_request();
    agent.send_prompt("/new");
    agent.wait_for_no_text("%slow");
    agent.send_prompt("%say The second.");
    api.wait_for_overview("working, finished | Copilot CLI finished");
    let second = wait_for_card(&api, "The second.");

    // The first conversation takes a reply only once the terminal shows it.
    agent.release_slow_replies();
    api.wait_for_overview("finished, finished | Copilot CLI finished, Copilot CLI finished");
    let first = api.get("/v1/notifications")[0].take();
    assert_ne!(first["agentId"], second["agentId"]);
    let held = reply_to(&first, "%subagents 1 %run touch hidden");
    wait_until_held_back(&operator, &held);
    assert!(!agent.screen().contains("touch hidden"));
    open_conversation(agent, "%slow");
    operator.wait_for_delivery(&held);
    agent.wait_for_approval_prompt();
    api.wait_for_overview(
        "waiting, finished | Copilot CLI wants to run a command, Copilot CLI finished",
    );
    agent.approve_in_terminal();
    api.wait_for_overview("finished, finished | Copilot CLI finished, Copilot CLI finished");

    let held = reply_to(&second, FOR_SECOND);
    wait_until_held_back(&operator, &held);
    assert!(!agent.model_received(FOR_SECOND));
    open_conversation(agent, "The second.");
    assert_eq!(wait_for_card(&api, "For the second.")["agentId"], second["agentId"]);
    assert_eq!(agent.count_in_conversation("touch hidden"), 0);

    agent.send_prompt("/clear");
    wait_until("the cleared one's row to leave", || api.overview().starts_with("finished |"));
}

/// Changes, on the Sessions tab, to the other of two conversations, whose first prompt has `title`.
fn open_conversation(agent: &CodingAgent<'_>, title: &str) {
    let row_with = |text: &str| agent.screen().lines().position(|line| line.contains(text));
    agent.press("Tab");
    agent.wait_for_text("enter open");
    let (wanted, selected) = wait_for("the list", || row_with(title).zip(row_with("❯")));
    if wanted != selected {
        agent.press(if wanted < selected { "Up" } else { "Down" });
    }
    wait_until("its selection", || row_with(title) == row_with("❯"));
    agent.press("Enter");
    agent.wait_for_no_text("enter open");
    agent.wait_for_text(title);
}

/// Waits until a reply says that its conversation is not the one on the screen.
fn wait_until_held_back(operator: &Api, reply: &Value) {
    let path = format!("/v1/replies/{}", reply["replyId"].as_str().unwrap());
    wait_until("the reply to say why it waits", || {
        operator.get(&path)["cause"].to_string().contains("shows another conversation")
    });
}

/// Returns the messages of the cards that wait, each followed by its cautions, in sorted order.
fn waiting_cards(api: &Api) -> Vec<String> {
    let mut cards = Vec::new();
    for card in api.get("/v1/overview")["waiting"].as_array().unwrap() {
        let cautions = card["cautions"].as_array().into_iter().flatten();
        let words = [&card["message"]].into_iter().chain(cautions);
        cards.push(words.map(|word| word.as_str().unwrap()).collect::<Vec<_>>().join(" | "));
    }
    cards.sort();
    cards
}

fn each_of_two_questions_has_its_own_card(agent: &CodingAgent<'_>, api: &Api) {
    let schema = json!({"properties": {"x": {"type": "string", "enum": ["A", "B"]}}});
    let calls =
        ["First?", "Second?"].map(|text| json!({"message": text, "requestedSchema": schema}));
    agent.send_prompt(&format!("%tool ask_user {}", json!(calls)));
    wait_until("both cards", || waiting_cards(api).len() == 2);
    let cards = waiting_cards(api);
    assert!(cards[0].starts_with("First?") && cards[1].ends_with("Second?"), "{cards:?}");
    agent.wait_for_text("Copilot needs information");
    agent.press("Enter");
    agent.wait_for_text("Asked user");
    // Announcements of the same millisecond share their text, and then both cards stay.
    let left = if cards[0] == cards[1] { &cards[..] } else { &cards[1..] };
    wait_until("the open question's card", || waiting_cards(api) == left);
    agent.press("Enter");
    api.wait_for_overview(FINISHED);
}

fn each_of_parallel_requests_has_its_own_card(agent: &CodingAgent<'_>, api: &Api) {
    agent.send_prompt("%run touch one ;; rm -rf two");
    let mut open = vec!["rm -rf two | deletes_recursively", "touch one"];
    while !open.is_empty() {
        wait_until("a card for each open request", || waiting_cards(api) == open);
        // Copilot shows the requests in no fixed order.
        let is_shown = |card: &&str| {
            let command = card.split(" | ").next().unwrap();
            agent.screen().contains(&format!("│ {command}"))
        };
        let shown = wait_for("the next dialog", || open.iter().position(is_shown));
        agent.press("Enter");
        open.remove(shown);
    }
    api.wait_for_overview(FINISHED);
}

fn autopilot_finishes_once_in_a_resumed_session(agent: &CodingAgent<'_>, api: &Api) {
    let newest = || api.get("/v1/notifications")[0].take();
    let earlier = api.titles("").len();
    agent.start_with(&["--continue", "--allow-all", "--autopilot"]);
    // The model never calls this task complete, so autopilot nudges it for as long as it may.
    agent.send_prompt("%run touch unasked");
    wait_until("its end", || {
        api.titles("").len() > earlier && api.overview().starts_with("finished")
    });
    assert!(agent.project().join("unasked").exists());
    let log_path = format!(
        ".copilot/session-state/{}/events.jsonl",
        newest()["agentInstance"].as_str().unwrap()
    );
    let log = std::fs::read_to_string(agent.project().with_file_name(log_path)).unwrap();
    // Five is Copilot's default limit for such nudges. The approved plan has had as many.
    assert_eq!(log.matches(r#""isAutopilotContinuation":true"#).count(), 5 + 5);

    agent.send_prompt(r#"%tool task_complete {"summary": "Did it."}"#);
    wait_until("its summary", || newest()["message"] == "Did it.");
    assert_eq!(api.titles("").len(), earlier + 2);
}

fn print_mode_raises_no_card_for_what_it_denies_itself_and_can_fail(
    agent: &CodingAgent<'_>,
    api: &Api,
) {
    let earlier = api.titles("");
    for prompt in ["%run touch printed", "%fail 400"] {
        agent.command("copilot").args(["-p", prompt]).run();
    }
    wait_until("both rows to leave", || api.overview().starts_with('|'));
    let all = api.titles("");
    assert_eq!(all[..all.len() - earlier.len()], ["Copilot CLI failed", "Copilot CLI finished"]);
    assert_contains(api.get("/v1/notifications")[0]["message"].as_str().unwrap(), "says to fail");
}
