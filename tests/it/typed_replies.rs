//! Tests the replies that are typed into a tmux pane, or that start a turn on Codex's shared
//! server, in the cases that the conformance test does not reach.

use agentnotify_tests::agents::{AgentKind, CodingAgent};
use agentnotify_tests::{Home, SshServer, assert_contains, wait_until};
use rustix::process::Signal;
use serde_json::{Value, json};

use crate::links::start_linked_machines;
use crate::real_agents::{claude_with_older_hooks, connected_agent};

/// Returns the way by which a reply would now reach the only agent of this home's broker.
pub fn reply_method(home: &Home) -> Option<String> {
    let overview = home.api().get("/v1/overview");
    overview["agents"][0]["replyAvailability"]["method"].as_str().map(str::to_owned)
}

/// Sends a reply to the only agent of this home's broker.
#[track_caller]
pub fn send_reply(home: &Home, text: &str) -> Value {
    let id = home.api().get("/v1/overview")["agents"][0]["agentId"].take();
    let path = format!("/v1/agents/{}/reply", id.as_str().unwrap());
    home.operator_api().post(&path, json!({"text": text})).expect_status(200)
}

/// Waits until the only agent has finished a turn with this message.
#[track_caller]
pub fn wait_until_finished(home: &Home, message: &str) {
    wait_until(&format!("a turn that ends with {message:?}"), || {
        let cards = home.api().get("/v1/notifications?type=completed");
        cards[0]["message"] == message && home.api().overview().starts_with("finished |")
    });
}

/// Checks that a reply reaches the model once by this method. The model then says `message`.
#[track_caller]
pub fn assert_arrives(
    home: &Home,
    agent: &CodingAgent<'_>,
    method: &str,
    [start, message]: [&str; 2],
) {
    let text = format!("{start}\n%say {message}");
    let reply = home.operator_api().wait_for_delivery(&send_reply(home, &text));
    assert_eq!(reply["method"], method);
    wait_until_finished(home, message);
    assert_eq!(agent.count_in_conversation(&text), 1);
}

/// Waits until a reply, which must stay queued, gives this cause.
#[track_caller]
fn wait_for_cause(home: &Home, reply: &Value, cause: &str) {
    let path = format!("/v1/replies/{}", reply["replyId"].as_str().unwrap());
    wait_until(cause, || {
        let now = home.operator_api().get(&path);
        assert_eq!(now["state"], "queued", "{now}");
        now["cause"].as_str().is_some_and(|text| text.contains(cause))
    });
}

/// Checks that a reply stays queued with this cause, and withdraws it.
#[track_caller]
pub fn assert_held_back(home: &Home, agent: &CodingAgent<'_>, cause: &str) {
    const TEXT: &str = "touch typed-by-mistake";
    let reply = send_reply(home, TEXT);
    let id = reply["replyId"].as_str().unwrap();
    wait_for_cause(home, &reply, cause);
    // A reply cannot be withdrawn during an attempt.
    wait_until("the withdrawal", || home.cli(&["reply", id, "--withdraw"]).code == 0);
    assert!(!agent.screen().contains(TEXT) && !agent.model_received(TEXT));
}

/// Returns a text of nearly the most characters that a reply may have, which is more than tmux
/// takes in one command, and which every agent would fold or scroll.
pub fn long_text() -> String {
    let lines = (0..150).map(|number| format!("{number}: {};", "é漢 ".repeat(18)));
    format!("{}\n{}end", Vec::from_iter(lines).join("\n"), "word ".repeat(170))
}

#[test]
fn claude_code_with_older_hooks_is_typed_into_only_at_its_own_empty_prompt() {
    let (laptop, server, _daemon) = start_linked_machines(Home::default());
    let agent = claude_with_older_hooks(&server);
    agent.start_in_a_shell();
    agent.send_prompt("%say Ready.");
    wait_until_finished(&laptop, "Ready.");

    assert_arrives(&laptop, &agent, "typing", ["/clear \"it\"; 👨‍👩‍👧\n\n  > \\", "Not cleared."]);
    assert_arrives(&laptop, &agent, "typing", ["!touch ran", "Not run: esc to interrupt"]);
    assert_arrives(&laptop, &agent, "typing", [&long_text(), "Long."]);
    assert_eq!(agent.count_in_conversation("%say Ready."), 1);
    assert!(!agent.project().join("ran").exists() && !agent.model_received("<pasted_content"));

    // The link dies before the broker has noticed. The reply waits for it, and arrives once.
    SshServer::signal_ssh(&laptop, Signal::STOP);
    let reply = send_reply(&laptop, "%say After the outage.");
    wait_for_cause(&laptop, &reply, "not sent yet");
    laptop.write("ssh.refuses", "");
    SshServer::signal_ssh(&laptop, Signal::KILL);
    wait_for_cause(&laptop, &reply, "box is out of reach");
    SshServer::restore_link(&laptop);
    laptop.operator_api().wait_for_delivery(&reply);
    wait_until_finished(&laptop, "After the outage.");
    assert_eq!(agent.count_in_conversation("%say After the outage."), 1);

    // With the cursor at its start, a draft leaves the cursor where an empty prompt has it.
    agent.type_draft("half a thought");
    agent.press("Home");
    assert_held_back(&laptop, &agent, "not at an empty prompt");
    assert!(agent.has_in_its_input("half a thought"));
    agent.press("C-k");

    // The shell's prompt is made to look like the agent's.
    agent.suspend();
    agent.tmux(&["send-keys", r"clear; printf '───\n❯ \n───\033[A\r\033[2C'; cat", "Enter"]);
    agent.wait_for_no_text("Stopped");
    assert_held_back(&laptop, &agent, "another program has the foreground");
    agent.press("C-c");
    assert_held_back(&laptop, &agent, "a bare shell has the foreground");
}

/// Clears the conversation while the agent's hooks are turned off, and checks that a reply to the
/// old one is not typed. The broker is in `home`, and never hears of the change.
#[track_caller]
fn assert_unreported_clear_is_seen(home: &Home, agent: &CodingAgent<'_>) {
    agent.start();
    agent.send_prompt("%say The old one.");
    wait_until_finished(home, "The old one.");
    agent.home().write(".config/agent-notify/config.toml", "inbox.enabled = false");
    agent.send_prompt("/clear");
    agent.wait_for_no_text("The old one.");
    assert_held_back(home, agent, "its terminal shows another conversation");
}

#[test]
fn a_reply_is_not_typed_after_a_clear_that_the_broker_has_not_heard_of() {
    let (laptop, server, _daemon) = start_linked_machines(Home::default());
    assert_unreported_clear_is_seen(&laptop, &claude_with_older_hooks(&server));

    let home = Home::default();
    let _daemon = home.start_daemon();
    assert_unreported_clear_is_seen(&home, &connected_agent(&home, AgentKind::Copilot));
}

#[test]
fn codex_takes_a_reply_through_its_server_only_while_its_terminal_shows_the_conversation() {
    let (laptop, server, _daemon) = start_linked_machines(Home::default());
    let agent = connected_agent(&server, AgentKind::Codex).with_shared_server();
    agent.start_in_a_bare_terminal();

    agent.send_prompt("%slow");
    agent.wait_for_slow_request();
    laptop.api().wait_for_overview("working |");
    agent.interrupt();
    laptop.api().wait_for_overview("idle |");
    agent.type_draft("half a thought");
    assert_arrives(&laptop, &agent, "server", ["/clear \"it\" 🎉", "After Esc."]);
    assert_arrives(&laptop, &agent, "server", ["!touch ran", "Not run."]);
    assert!(agent.has_in_its_input("half a thought") && !agent.model_received("half a thought"));
    assert!(!agent.project().join("ran").exists());

    // The server keeps a conversation open after `/clear`, and after its terminal has quit.
    let card = laptop.api().get("/v1/notifications?type=completed")[0]["id"].take();
    agent.send_prompt("/clear");
    agent.wait_for_no_text("Not run.");
    agent.wait_for_text("fake-model default");
    assert_held_back(&laptop, &agent, "its terminal shows another conversation");
    agent.quit();
    wait_until("the row to go", || laptop.api().get("/v1/overview")["agents"] == json!([]));
    let refused = laptop.cli(&["reply", card.as_str().unwrap(), "Are you there?"]);
    assert_contains(&refused.stderr, "codex resume ");
}
