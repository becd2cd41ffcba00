//! The steps of the conformance test that send replies. Each returns the text of its cell in the
//! table.
//!
//! A *reply* is a message from the user that starts the agent's next turn. The steps check what
//! reaches the model, whichever way the reply takes.

use agentnotify_tests::agents::AgentKind;
use agentnotify_tests::{Response, assert_contains, wait_for, wait_until};
use serde_json::{Value, json};

use super::Session;

const DRAFT: &str = "half a thought";

/// Checks that a reply to a finished turn reaches the model once, and word for word.
pub fn gets_a_reply(session: &Session<'_>) -> &'static str {
    const TEXT: &str = "Yes, \"both\" of 'em; $HOME `id` \\n 🎉\n\n  and é too\n%say Understood.";
    let card = session.finish_turn("Say if I should go on.");
    let reply = session.wait_for_delivery(&session.send_reply(&card, TEXT));
    session.wait_for_last_message("Understood.");
    assert_eq!(session.agent.count_in_conversation(TEXT), 1);
    match reply["method"].as_str().unwrap() {
        "plugin" => "Through a plugin",
        "server" => "Through its server",
        "typing" => "Typed",
        other => panic!("a finished agent took a reply by {other}"),
    }
}

/// Checks that a leading `/` or `!` reaches the model as text.
pub fn gets_a_reply_that_looks_like_a_command(session: &Session<'_>) -> &'static str {
    for (command, message) in [("/clear", "Not cleared."), ("!touch ran", "Not run.")] {
        let text = format!("{command}\n%say {message}");
        session.wait_for_delivery(&session.send_reply(&session.agent_id(), &text));
        session.wait_for_last_message(message);
        assert_eq!(session.agent.count_in_conversation(&text), 1);
    }
    assert_eq!(session.agent.count_in_conversation("%say Understood."), 1);
    assert!(!session.has_file("ran"));
    "Stays text"
}

/// Checks that a half-typed prompt is neither sent nor changed, and that the reply still arrives.
pub fn gets_a_reply_over_a_draft(session: &Session<'_>) -> &'static str {
    let agent = &session.agent;
    agent.type_draft(DRAFT);
    let reply = session.send_reply(&session.agent_id(), "%say Past the draft.");
    let is_held_back = session.is_held_back(&reply);
    if !is_held_back {
        session.wait_for_last_message("Past the draft.");
    }
    wait_until("the draft", || agent.has_in_its_input(DRAFT));
    agent.press("C-u");
    session.wait_for_delivery(&reply);
    session.wait_for_last_message("Past the draft.");
    assert!(!agent.model_received(DRAFT));
    if is_held_back { "Waits until the draft is gone" } else { "Arrives; the draft stays" }
}

/// Checks that nothing is typed into the shell of a suspended agent, and that the reply arrives.
pub fn gets_a_reply_while_suspended(session: &Session<'_>) -> &'static str {
    const TEXT: &str = "touch typed-into-the-shell\n%say Resumed.";
    let agent = &session.agent;
    agent.suspend();
    let reply = session.send_reply(&session.agent_id(), TEXT);
    let is_held_back = session.is_held_back(&reply);
    assert!(!agent.screen().contains("typed-into-the-shell"));
    agent.tmux(&["send-keys", "fg", "Enter"]);
    session.wait_for_delivery(&reply);
    session.wait_for_last_message("Resumed.");
    assert_eq!(agent.count_in_conversation(TEXT), 1);
    assert!(!session.has_file("typed-into-the-shell"));
    if is_held_back { "Waits, and says why" } else { "Arrives" }
}

/// Checks that replies to a working agent wait for the end of its turn, and then go in order.
pub fn gets_replies_while_it_works(session: &Session<'_>) -> &'static str {
    const TEXTS: [&str; 2] = ["%say First in line.", "%say Second in line."];
    let Session { api, agent, .. } = session;
    agent.send_prompt("%slow");
    agent.wait_for_slow_request();
    api.wait_for_overview("working |");
    let replies = TEXTS.map(|text| session.send_reply(&session.agent_id(), text));
    for reply in &replies {
        assert_eq!(session.reload(reply)["canWithdraw"], true);
    }
    agent.release_slow_replies();
    for reply in &replies {
        session.wait_for_delivery(reply);
    }
    session.wait_for_last_message("Second in line.");
    assert_eq!(TEXTS.map(|text| agent.count_in_conversation(text)), [1, 1]);
    "After the turn"
}

/// Checks that a reply does not answer a permission prompt, and arrives once that has closed.
pub fn gets_a_reply_at_a_permission_prompt(session: &Session<'_>) -> &'static str {
    // Each agent's prompt takes `1`, `y` or Enter for a yes.
    const TEXT: &str = "1 y\n%say That was no answer.";
    session.ask_to_run("touch replied");
    session.agent.wait_for_approval_prompt();
    let reply = session.send_reply(&session.agent_id(), TEXT);
    assert_eq!(session.reload(&reply)["canWithdraw"], true);
    session.agent.deny_in_terminal();
    session.wait_for_delivery(&reply);
    session.wait_for_last_message("That was no answer.");
    assert_eq!(session.agent.count_in_conversation(TEXT), 1);
    assert!(!session.has_file("replied"));
    "Does not answer it"
}

/// Checks that a reply arrives after the user has stopped a turn with Esc.
pub fn gets_a_reply_after_an_interruption(session: &Session<'_>) -> &'static str {
    const TEXT: &str = "%say After Esc.";
    let Session { api, agent, .. } = session;
    agent.send_prompt("%slow");
    agent.wait_for_slow_request();
    api.wait_for_overview("working |");
    agent.interrupt();
    api.wait_for_overview("idle |");
    let reply = session.send_reply(&session.agent_id(), TEXT);
    // An agent may put the stopped prompt back into its input, where it is a draft like any other.
    let has_draft = session.is_held_back(&reply) && agent.has_in_its_input("%slow");
    if has_draft {
        agent.press("C-u");
    }
    session.wait_for_delivery(&reply);
    session.wait_for_last_message("After Esc.");
    assert_eq!(agent.count_in_conversation(TEXT), 1);
    if has_draft { "Typed, once its input is empty" } else { "Arrives" }
}

/// Checks that a reply to a cleared conversation never reaches the new one.
pub fn gets_a_reply_after_clear(session: &Session<'_>) -> &'static str {
    const TEXT: &str = "%say For the old one.";
    let agent = &session.agent;
    let old_card = session.finish_turn("The old conversation.");
    agent.send_prompt("/clear");
    agent.wait_for_no_text("The old conversation.");
    let new_card = session.finish_turn("The new conversation.");

    // OpenCode keeps the old conversation open, as an agent of its own.
    if matches!(agent.kind(), AgentKind::OpenCode1 | AgentKind::OpenCode2) {
        session.wait_for_delivery(&session.send_reply(&old_card, TEXT));
        session.wait_for_card_with("For the old one.");
        assert_eq!(agent.count_in_conversation("The old conversation."), 1);
        assert_eq!(agent.count_in_conversation("The new conversation."), 0);
        return "Goes to the old conversation";
    }
    // Copilot CLI closes the old conversation a moment after it has opened the new one.
    wait_until("one row", || session.api.get("/v1/overview")["agents"][1].is_null());
    assert_contains(&session.try_reply(&old_card, TEXT).expect_status(409).to_string(), "cleared");
    session.wait_for_delivery(&session.send_reply(&new_card, "%say For the new one."));
    session.wait_for_card_with("For the new one.");
    assert!(!agent.model_received(TEXT));
    "Refused"
}

/// Checks that a reply to an agent that has quit is refused, with the command that resumes it, and
/// is not typed into the shell that has taken the agent's place.
pub fn gets_a_reply_after_quitting(session: &Session<'_>) -> &'static str {
    let card = session.api.get("/v1/notifications?type=completed")[0]["id"].take();
    let refused = session.home.cli(&["reply", card.as_str().unwrap(), "Are you there?"]);
    assert_ne!(refused.code, 0);
    assert_contains(&refused.stderr, "has ended");
    assert_contains(&refused.stderr, &format!("`{} ", session.agent.kind().program()));
    assert!(!session.agent.screen().contains("Are you there?"));
    "Refused, with how to resume"
}

impl Session<'_> {
    /// Returns the id of the only agent.
    fn agent_id(&self) -> String {
        self.api.get("/v1/overview")["agents"][0]["agentId"].as_str().unwrap().to_owned()
    }

    /// Has the agent end a turn with this message, and returns the id of the turn's card.
    #[track_caller]
    pub(super) fn finish_turn(&self, message: &str) -> String {
        self.agent.send_prompt(&format!("%say {message}"));
        self.wait_for_card_with(message)
    }

    /// Waits for the card of a turn that has ended with this message, and returns its id.
    #[track_caller]
    pub(super) fn wait_for_card_with(&self, message: &str) -> String {
        wait_for(&format!("a card that says {message:?}"), || {
            let cards = self.api.get("/v1/notifications?type=completed");
            let card = cards.as_array()?.iter().find(|card| card["message"] == message)?;
            Some(card["id"].as_str()?.to_owned())
        })
    }

    /// Waits until the only agent has finished, with this message.
    #[track_caller]
    fn wait_for_last_message(&self, message: &str) {
        self.wait_for_card_with(message);
        self.wait_for_outcome("finished");
    }

    /// Asks the broker to send a reply. `id` is an agent's or a card's.
    fn try_reply(&self, id: &str, text: &str) -> Response {
        self.home.operator_api().post(&format!("/v1/agents/{id}/reply"), json!({"text": text}))
    }

    #[track_caller]
    pub(super) fn send_reply(&self, id: &str, text: &str) -> Value {
        self.try_reply(id, text).expect_status(200)
    }

    /// Returns a reply as it is now.
    fn reload(&self, reply: &Value) -> Value {
        self.home.operator_api().get(&format!("/v1/replies/{}", reply["replyId"].as_str().unwrap()))
    }

    /// Waits until a reply has arrived or says why not, and returns whether it is still queued.
    #[track_caller]
    fn is_held_back(&self, reply: &Value) -> bool {
        wait_for("the reply to arrive, or to say why not", || {
            let now = self.reload(reply);
            let is_decided = now["state"] == "delivered" || now["cause"].is_string();
            is_decided.then(|| now["state"] == "queued")
        })
    }

    /// Waits until a reply is delivered, and returns it as it is then.
    #[track_caller]
    pub(super) fn wait_for_delivery(&self, reply: &Value) -> Value {
        self.home.operator_api().wait_for_delivery(reply)
    }
}
