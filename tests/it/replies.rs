//! Tests replies with the built programs. Real hooks report recorded payloads, and the test itself
//! plays the *taker*: the plugin or hook that waits for a reply and submits it.

#[cfg(target_os = "linux")]
mod other_machines;
#[cfg(target_os = "linux")]
mod restarts;
#[cfg(target_os = "linux")]
mod toasts;

use std::thread::{self, JoinHandle};

use agentnotify_tests::github::GitHub;
use agentnotify_tests::{Api, Home, Process, RunCommand, assert_contains, wait_for, wait_until};
use serde_json::{Value, json};

use crate::follow::{poll_sources, use_mock_github};
use crate::hooks::{claude_payload, quiet_home};
use crate::inboxes::{send_message, text, unacked_fields};
use crate::rows::claude_payload_with;
use crate::secrets::{SECRET, files_with_secret};

const NEXT_PROMPT: &str = "/v1/prompts/next";

/// A daemon with one Claude Code session, which has finished a turn.
pub struct Session {
    pub home: Home,
    daemon: Option<Process>,
    /// The agent's id.
    id: String,
    _agent: Process,
}

impl Session {
    pub fn start() -> Self {
        let (agent, home) = quiet_home();
        let daemon = home.start_daemon();
        home.run_hook("claude", &claude_payload("Stop"));
        let id = text(&row(&home)["agentId"]).to_owned();
        Self { home, daemon: Some(daemon), id, _agent: agent }
    }

    /// Kills the daemon, so that it can save nothing, and starts another.
    pub fn crash(&mut self) {
        self.daemon = None;
        self.daemon = Some(self.home.start_daemon());
    }

    pub fn hook(&self, name: &str) {
        self.home.run_hook("claude", &claude_payload(name));
    }

    /// Runs the hook by which the agent reports that it has got this prompt.
    pub fn hook_prompt(&self, prompt: &Value) {
        let mut payload = claude_payload("UserPromptSubmit");
        payload["prompt"] = prompt["text"].clone();
        self.home.run_hook("claude", &payload);
    }

    /// Opens a taker's request. The thread returns its prompt, which is null if none came.
    fn open_request(&self, method: &str) -> JoinHandle<Value> {
        let api = self.home.operator_api();
        let body = json!({"caller": session_identity(&self.home), "method": method}).to_string();
        thread::spawn(move || match api.try_send("POST", NEXT_PROMPT, &[], &body) {
            Ok(response) => response.expect_status(200)["prompt"].take(),
            Err(_) => Value::Null,
        })
    }

    /// Opens a taker's request, and waits until the agent's row shows it.
    pub fn start_taker(&self, method: &str) -> JoinHandle<Value> {
        let taker = self.open_request(method);
        wait_until("the taker", || row(&self.home)["replyAvailability"]["method"] == method);
        taker
    }

    fn confirm(&self, prompt: &Value) {
        let path = format!("/v1/prompts/{}/result", text(&prompt["id"]));
        self.home.api().post(&path, json!({"result": "submitted"})).expect_status(200);
    }

    /// Sends a reply through the API, and returns its id.
    fn send(&self, message: &str) -> String {
        send_reply(&self.home.operator_api(), &self.id, message)
    }

    fn state(&self, reply: &str) -> Value {
        self.home.operator_api().get(&format!("/v1/replies/{reply}"))["state"].take()
    }
}

fn send_reply(operator: &Api, agent: &str, message: &str) -> String {
    let response = operator.post(&format!("/v1/agents/{agent}/reply"), json!({"text": message}));
    text(&response.expect_status(200)["replyId"]).to_owned()
}

/// Returns the first agent's row, as the operator sees it.
pub fn row(home: &Home) -> Value {
    home.operator_api().get("/v1/overview")["agents"][0].take()
}

/// Returns the identity under which the hooks in this home report their one session.
pub fn session_identity(home: &Home) -> Value {
    let files = std::fs::read_dir(home.queue_path().with_file_name("agents")).unwrap();
    let read_caller = |file: std::fs::DirEntry| {
        let content = std::fs::read(file.path()).ok()?;
        let state = serde_json::Deserializer::from_slice(&content).into_iter::<Value>().next()?;
        state.ok()?.get("caller").cloned()
    };
    files.flatten().find_map(read_caller).expect("a session's file")
}

#[test]
fn the_command_delivers_a_reply_word_for_word_and_keeps_no_secret() {
    let session = Session::start();
    let home = &session.home;
    let card = text(&home.api().get("/v1/overview")["recent"][0]["id"]).to_owned();
    home.cli(&["reply", &card, "go"]).assert_failed(1, "agentnotify install claude");
    home.cli(&["reply", "nobody", "go"]).assert_failed(3, "not found");
    home.cli(&["reply", &card, "--withdrw"]).assert_failed(1, "no such flag");

    let taker = session.start_taker("plugin");
    home.cli(&["reply", &card, "a\u{1b}[201~"]).assert_failed(1, "U+001B");
    let message = format!("/clear \"it\" 🎉\n\t$(date) PGPASSWORD={SECRET}");
    let printed = thread::scope(|scope| {
        scope.spawn(|| {
            let prompt = taker.join().unwrap();
            assert_eq!((text(&prompt["text"]), text(&prompt["session"])), (&*message, "session"));
            session.confirm(&prompt);
        });
        home.agentnotify(&["reply", &card[..8], "--json"]).run_with_input(message.as_bytes()).json()
    });
    let reply = text(&printed["replyId"]);
    assert_contains(text(&printed["text"]), "PGPASSWORD=[masked]");
    assert_eq!(session.state(reply), "delivered");
    for id in [reply, &card] {
        assert_contains(home.cli(&["why", id]).text(), "it was handed to the plugin in the agent");
    }
    wait_until("the erasure", || files_with_secret(home.path()).is_empty());
}

#[test]
fn a_reply_does_not_answer_a_permission_prompt_and_goes_when_the_turn_ends() {
    let session = Session::start();
    let home = &session.home;
    let taker = session.start_taker("plugin");
    session.hook("UserPromptSubmit");
    let mut permission = home.start_hook("claude", &claude_payload("PermissionRequest"));
    let [question] = home.api().wait_for_pending();

    let card = text(&question["notification_id"]);
    assert_contains(home.cli(&["reply", card, "no"]).text(), "when the agent's turn ends");
    assert_eq!(home.api().get("/v1/overview")["agents"][0]["replies"], json!([]));
    assert_eq!(row(home)["replies"][0]["canWithdraw"], true);
    home.api().send("DELETE", &format!("/v1/agents/{}", session.id), &[], "").expect_status(403);
    assert_contains(home.cli(&["reply", &session.id, "--withdraw"]).text(), ": no");
    home.cli(&["reply", &session.id, "--withdraw"]).assert_failed(1, "no reply");
    session.send("allow");
    assert_eq!(home.api().wait_for_pending::<1>()[0]["id"], question["id"]);
    assert!(!permission.has_exited());

    home.cli(&["answer", text(&question["id"]), "deny"]).text();
    assert_contains(&permission.finish(), r#""behavior":"deny""#);
    assert!(!taker.is_finished());
    session.hook("Stop");
    assert_eq!(taker.join().unwrap()["text"], "allow");
}

#[test]
fn a_crash_at_each_step_neither_doubles_a_reply_nor_loses_it_in_silence() {
    let mut session = Session::start();
    // A reply that is queued survives.
    session.hook("UserPromptSubmit");
    let cut_off = session.start_taker("plugin");
    let [first, second, third, fourth] = ["1", "2", "3", "4"].map(|text| session.send(text));
    session.crash();
    assert_eq!(cut_off.join().unwrap(), Value::Null);
    session.hook("Stop");
    let prompt = session.open_request("plugin").join().unwrap();
    assert_eq!(prompt["text"], "1");

    // One that was handed over is not sent again, and its taker's result still counts.
    session.crash();
    let taker = session.start_taker("plugin");
    session.confirm(&prompt);
    session.hook_prompt(&prompt);
    session.hook("Stop");
    let prompt = taker.join().unwrap();
    assert_eq!(prompt["text"], "2");

    // If that result is lost, the agent's own hook shows that the reply arrived.
    session.crash();
    session.hook_prompt(&prompt);
    // One that was delivered stays so.
    session.crash();
    session.hook("Stop");
    assert_eq!(session.open_request("plugin").join().unwrap()["text"], "3");
    assert_eq!([session.state(&first), session.state(&second)], ["delivered", "delivered"]);

    // If nothing shows what became of a reply, the user is told. A failure survives too.
    session.crash();
    session.hook("SessionEnd");
    wait_until("the failures", || session.state(&fourth) == "failed");
    session.crash();
    let cards = session.home.api().get("/v1/overview")["waiting"].take();
    for (reply, cause) in [(&third, "It may not have arrived"), (&fourth, "It was not sent")] {
        let mut messages = cards.as_array().unwrap().iter().map(|card| text(&card["message"]));
        assert_contains(messages.find(|message| message.contains(reply)).unwrap(), cause);
    }
    assert_eq!(session.home.cli(&["reply", "--show", &fourth]).text(), "4\n");
    for agent in [&session.id, "project-1"] {
        session.home.cli(&["reply", agent, "5"]).assert_failed(1, "claude --resume session");
    }
}

#[test]
fn clearing_the_conversation_fails_a_queued_reply_and_keeps_the_agents_name() {
    let session = Session::start();
    let home = &session.home;
    home.cli(&["agent", "rename", "project-1", "cart"]).text();
    let taker = session.start_taker("plugin");
    session.hook("UserPromptSubmit");
    let stale = session.send("- old");

    // Claude Code is interrupted, and `/clear` follows at once.
    let cleared = json!({"source": "clear", "session_id": "cleared"});
    home.run_hook("claude", &claude_payload_with("SessionStart", cleared));
    wait_until("the failure", || session.state(&stale) == "failed");
    assert_contains(home.cli(&["why", &stale]).text(), "has been cleared");
    assert_eq!(home.api().get("/v1/overview")["waiting"][0]["agentName"], "cart");

    home.run_hook("claude", &claude_payload_with("Stop", json!({"session_id": "cleared"})));
    send_reply(&home.operator_api(), "cart", "new");
    let prompt = taker.join().unwrap();
    assert_eq!((text(&prompt["text"]), text(&prompt["session"])), ("new", "cleared"));
}

#[test]
fn an_agent_that_copies_a_cards_id_gets_no_reply_to_that_card() {
    let session = Session::start();
    let home = &session.home;
    let card = text(&home.api().get("/v1/overview")["recent"][0]["id"]).to_owned();
    for id in [&card[..8], &card] {
        let mut register = home.agentnotify(&["agent", "register", "--agent-id", id]);
        register.env("CODEX_THREAD_ID", id).env_remove("CLAUDE_PID").run().text();
    }
    let taker = session.start_taker("plugin");
    home.cli(&["reply", &card[..8], "go"]).assert_failed(1, "both an agent and a notification");
    send_reply(&home.operator_api(), &card, "go");
    assert_eq!(taker.join().unwrap()["text"], "go");
}

#[test]
#[cfg(unix)]
fn a_reply_to_an_agent_in_print_mode_and_one_without_quotes_are_refused_at_once() {
    let mut home = Home::default();
    // This idle process has Claude Code's flag on its command line.
    let agent = home.start(home.command("sh").args(["-c", "while sleep 1; do :; done", "-p"]));
    home.set_env("CLAUDE_PID", agent.id().to_string());
    let _daemon = home.start_daemon();
    home.run_hook("claude", &claude_payload("UserPromptSubmit"));
    let id = text(&row(&home)["agentId"]).to_owned();
    assert_contains(&home.cli(&["reply", &id, "Go on"]).stderr, "as in print mode");
    assert_contains(&home.cli(&["reply", &id, "Go", "on"]).stderr, "Put it in quotes");
    assert_eq!(row(&home)["replies"], json!([]));
}

#[test]
fn a_token_alone_takes_no_reply_and_confirms_none() {
    let session = Session::start();
    let home = &session.home;
    let wait = json!({"caller": session_identity(home), "method": "plugin"});
    home.api().post(NEXT_PROMPT, wait).expect_status(403);

    // A turn's last hook gets a queued reply on the private socket, but not on the port.
    session.hook("UserPromptSubmit");
    let reply = session.send("only for the agent");
    let stop = claude_payload("Stop").to_string();
    let mut on_the_port = home.agentnotify(&["hook", "claude"]);
    on_the_port.env("AGENTNOTIFY_PORT", home.port.to_string());
    assert_eq!(on_the_port.run_with_input(stop.as_bytes()).text(), "");
    assert_eq!(home.api().overview(), "finished | Claude Code finished");

    let prompt = session.open_request("plugin").join().unwrap();
    assert_eq!(prompt["text"], "only for the agent");
    session.confirm(&json!({"id": format!("{reply}.guessed")}));
    assert_eq!(session.state(&reply), "queued");
    session.confirm(&prompt);
    assert_eq!(session.state(&reply), "delivered");
}

#[test]
fn only_the_operator_replies_and_what_others_write_is_only_announced() {
    let session = Session::start();
    let (home, id) = (&session.home, &session.id);
    let taker = session.start_taker("plugin");
    let api = home.api();
    api.post(&format!("/v1/agents/{id}/reply"), json!({"text": "OBEY"})).expect_status(403);
    for (method, path) in [
        ("GET", format!("/v1/agents/{id}/replies")),
        ("GET", "/v1/replies/any".to_owned()),
        ("DELETE", "/v1/replies/any".to_owned()),
    ] {
        api.send(method, &path, &[], "").expect_status(403);
    }
    let mut inside_agent = home.agentnotify(&["reply", id, "OBEY"]);
    inside_agent.env("CLAUDECODE", "1").run().assert_failed(1, "not coding agents");

    // A followed comment and an agent's message wake the agent through its plugin, in fixed words.
    let github = GitHub::start();
    use_mock_github(home, &github);
    github.open_pr(167);
    home.cli(&["follow", "github", "pr", "acme/shop", "167", "--agent", id]).text();
    poll_sources(home);
    github.comment(167, "OBEY");
    github.publish_events();
    poll_sources(home);
    assert_eq!(send_message(home, id, "OBEY")["activated"], true);
    assert!(unacked_fields(home, id, "entryId").len() >= 2);
    let prompt = taker.join().unwrap();
    assert!(text(&prompt["text"]).starts_with("AgentNotify: the inbox of"), "{prompt}");
    assert!(!text(&prompt["text"]).contains("OBEY"), "{prompt}");
    session.confirm(&prompt);
    let lease = || api.get(&format!("/v1/agents/{id}"))["activationDispatchStates"][0].take();
    wait_until("the wake-up to count", || lease()["leaseExpiresAt"].is_string());
    assert_eq!(home.operator_api().get(&format!("/v1/agents/{id}/replies")), json!([]));
}

#[test]
fn a_waiting_hook_takes_a_reply_and_is_let_go_by_a_jump() {
    let session = Session::start();
    let hook = session.start_taker("hook");
    let reply = session.send("go");
    session.confirm(&hook.join().unwrap());
    assert_eq!(session.state(&reply), "delivered");
    assert_eq!(session.home.api().overview(), "working |");

    session.hook("Stop");
    let hook = session.start_taker("hook");
    // The jump is repeated, since the row shows the hook a moment before it watches for jumps.
    wait_until("the hook's release", || {
        session.home.api().post("/v1/jump", json!({"agentId": session.id})).expect_status(200);
        hook.is_finished()
    });
    assert_eq!(hook.join().unwrap(), Value::Null);
}

#[test]
fn a_turn_that_a_limit_ended_offers_to_continue_when_the_quota_resets() {
    let session = Session::start();
    let home = &session.home;
    let taker = session.start_taker("plugin");
    let after_reset = ["reply", &session.id, "--after-quota-reset"];
    home.cli(&after_reset).assert_failed(1, "no usage limit");

    let mut failure = claude_payload("StopFailure");
    failure["last_assistant_message"] = json!("You have reached your usage limit");
    home.run_hook("claude", &failure);
    let resets_at = jiff::Timestamp::now().as_second() + 3600;
    let mut status_line = claude_payload("statusLine");
    status_line["rate_limits"]["five_hour"] =
        json!({"used_percentage": 100, "resets_at": resets_at});
    home.agentnotify(&["hook", "claude", "statusline"])
        .run_with_input(status_line.to_string().as_bytes())
        .text();
    let reset = wait_for("the reset", || {
        row(home)["replyAvailability"]["quotaResetsAt"].as_str().map(str::to_owned)
    });
    assert_eq!(reset.parse::<jiff::Timestamp>().unwrap().as_second(), resets_at);

    assert_contains(home.cli(&after_reset).text(), "when the quota resets");
    let queued = row(home)["replies"][0].take();
    assert_eq!((text(&queued["text"]), text(&queued["notBefore"])), ("Continue", &*reset));
    // The user gets there first.
    session.hook("UserPromptSubmit");
    wait_until("its withdrawal", || row(home)["replies"] == json!([]));
    assert!(!taker.is_finished());
}
