//! Tests which agents may follow a private repository, against a mock GitHub.
//!
//! Until the user allows an agent, the repository's events are *held*: stored, but kept out of the
//! agent's inbox. A *detached* agent has an inbox but no session. An overview of `|` means that the
//! user's list is empty.

use std::path::{Path, PathBuf};

use agentnotify_tests::github::GitHub;
use agentnotify_tests::{Home, Process, ProcessOutput, RunCommand, assert_contains, wait_until};
use serde_json::json;

use crate::follow::{poll_sources, sources, use_mock_github};
use crate::hooks::claude_payload;
use crate::inboxes::{register_worker, text, unacked_fields};

const PR: [&str; 4] = ["github", "pr", "acme/shop", "167"];
/// The text of a comment that only an agent with access may see.
const SECRET: &str = "The launch is on Friday";
const WAITING: &str = "agentnotify.follow_waiting";
const ALLOWED: &str = "agentnotify.follow_allowed";
const COMMENT: &str = "IssueCommentEvent.created";

/// Starts a broker with the detached agent `a`, and a private repository with a pull request.
fn start() -> (Home, GitHub, Process) {
    let home = Home::default();
    let github = GitHub::start();
    home.write(".config/agent-notify/config.toml", "inbox.timeout_ms = 10000");
    let daemon = home.start_daemon();
    use_mock_github(&home, &github);
    github.set_public(false);
    github.open_pr(167);
    register_worker(&home, "a");
    (home, github, daemon)
}

/// Follows the pull request for an agent, with any extra flags.
fn follow(home: &Home, agent: &str, flags: &[&str]) -> ProcessOutput {
    home.cli(&[&["follow"], &PR[..], &["--agent", agent], flags].concat())
}

/// Returns the variants of an agent's unacked entries, oldest first.
fn variants(home: &Home, agent: &str) -> Vec<String> {
    unacked_fields(home, agent, "eventVariant")
}

/// Answers the only pending question as the user.
fn answer(home: &Home, choice: &str) {
    let [question] = home.api().wait_for_pending();
    home.cli(&["answer", text(&question["id"]), choice]).text();
}

/// A simulated Claude Code session: its hooks and commands are real, and its process does nothing.
struct Session<'a> {
    home: &'a Home,
    name: &'static str,
    process: Process,
}

impl<'a> Session<'a> {
    /// Starts a session in a new checkout that has this remote.
    fn start(home: &'a Home, name: &'static str, remote: &str) -> Self {
        let session = Self { home, name, process: home.start_idle_process() };
        session.prompt_in(&checkout(home, name, remote));
        session
    }

    /// Runs the hook that reports a prompt, with `folder` as the session's working directory.
    fn prompt_in(&self, folder: &Path) {
        let mut payload = claude_payload("UserPromptSubmit");
        payload["session_id"] = json!(self.name);
        payload["cwd"] = json!(folder);
        self.command(&["hook", "claude"]).run_with_input(payload.to_string().as_bytes()).text();
    }

    fn command(&self, words: &[&str]) -> std::process::Command {
        let mut command = self.home.agentnotify(words);
        command.env("CLAUDECODE", "1").env("CLAUDE_CODE_SESSION_ID", self.name);
        command.env("CLAUDE_PID", self.process.id().to_string());
        command
    }

    fn cli(&self, words: &[&str]) -> ProcessOutput {
        self.command(words).run()
    }

    /// Follows the pull request, and returns the agent's id.
    fn follow(&self) -> String {
        text(&self.cli(&[&["follow"], &PR[..]].concat()).json()["agentId"]).to_owned()
    }

    fn has_the_secret(&self) -> bool {
        self.cli(&["inbox", "read", "--full"]).text().contains(SECRET)
    }
}

/// Writes the git configuration of a checkout with this remote, and returns its folder.
fn checkout(home: &Home, name: &str, remote: &str) -> PathBuf {
    home.write(format!("{name}/.git/config"), format!("[remote \"origin\"]\n\turl = {remote}\n"));
    home.path().join(name)
}

#[test]
fn a_private_repositorys_events_are_held_until_the_user_allows_them() {
    let (home, github, daemon) = start();
    follow(&home, "a", &["--with-ci"]).json();
    github.comment(167, SECRET);
    poll_sources(&home);
    assert_eq!(variants(&home, "a"), [WAITING]);
    let again = follow(&home, "a", &[]).json();
    assert_eq!(again["access"], "waiting");
    assert_contains(text(&again["notice"]), "has been asked");
    assert_contains(&home.doctor_check("follow"), "a waits for your permission");

    // The question survives a restart, and the agents' token cannot answer it.
    drop(daemon);
    let _daemon = home.start_daemon();

    let [question] = home.api().wait_for_pending();
    assert_contains(text(&question["prompt"]), "Let a follow acme/shop?");
    let path = format!("/v1/interactions/{}", text(&question["id"]));
    let nonce = home.operator_api().get(&path)["nonce"].take();
    let body = json!({
        "response_id": "r", "request_digest": question["request_digest"], "nonce": nonce,
        "choice_id": "allow",
    });
    home.api().post(&format!("{path}/respond"), body).expect_status(403);

    // The subscriptions end with the merge, and what they found still waits for the answer.
    github.merge(167);
    poll_sources(&home);
    assert_eq!(variants(&home, "a"), [WAITING]);
    answer(&home, "allow");
    assert_eq!(variants(&home, "a"), [WAITING, ALLOWED, COMMENT, "PullRequestEvent.merged"]);
    assert_eq!(home.api().overview(), "|");
    let repo = home.cli(&["follow", "github", "repo", "acme/shop", "--agent", "a"]).json();
    assert_eq!(repo["access"], "allowed");
}

#[test]
fn a_dismissal_grants_nothing_and_a_refusal_lasts_until_the_user_lifts_it() {
    let (home, github, _daemon) = start();
    follow(&home, "a", &[]).json();
    github.comment(167, SECRET);
    poll_sources(&home);
    assert_eq!(variants(&home, "a"), [WAITING]);
    // Dismissing the card leaves the request unanswered.
    let [question] = home.api().wait_for_pending();
    home.cli(&["dismiss", text(&question["notification_id"])]).text();
    let listed = home.cli(&["subscription", "list"]).json();
    assert_eq!(listed["subscriptions"][0]["access"], "unanswered");

    // Following again asks again. After a denial it fails, and an agent cannot give `allow` itself.
    follow(&home, "a", &[]).json();
    answer(&home, "deny");
    assert_eq!(
        variants(&home, "a"),
        [WAITING, "agentnotify.follow_unanswered", WAITING, "agentnotify.follow_denied"]
    );
    follow(&home, "a", &[]).assert_failed(1, "has refused");
    assert_eq!(home.cli(&["subscription", "list"]).json(), json!({"subscriptions": []}));
    home.api()
        .post("/v1/follow", json!({"agentId": "a", "words": PR, "allow": true}))
        .expect_status(403);

    // The user's `--allow` lifts the refusal, and removing the subscription revokes the permission.
    let lifted = follow(&home, "a", &["--allow"]).json();
    assert_eq!(lifted["access"], "allowed");
    let id = text(&lifted["subscriptions"][0]["subscriptionId"]);
    home.operator_api()
        .send("DELETE", &format!("/v1/subscriptions/{id}"), &[], "")
        .expect_status(200);
    assert_eq!(follow(&home, "a", &[]).json()["access"], "waiting");
    home.cli(&[&["unfollow"], &PR[..], &["--agent", "a"]].concat()).json();
    assert_eq!(home.api().overview(), "|");
}

#[test]
fn no_command_shows_an_agent_the_events_of_the_users_private_stream() {
    let (home, github, _daemon) = start();
    let api = home.api();
    home.cli(&[&["follow"], &PR[..], &["--me"]].concat()).json();
    github.comment(167, SECRET);
    poll_sources(&home);
    let source = text(&sources(&home)[0]["sourceId"]).to_owned();

    // No way of subscribing or replaying delivers the stored event.
    let plain = json!({"agentId": "a", "sourceId": source, "startPolicy": "earliest"});
    let mut shortcut = plain.clone();
    shortcut["shortcut"] = json!("pr");
    shortcut["shortcutArgs"] = json!({"number": 167});
    let id = api.post("/v1/subscriptions", plain).expect_status(200)["subscriptionId"].take();
    api.post("/v1/subscriptions", shortcut).expect_status(200);
    let path = format!("/v1/subscriptions/{}", text(&id));
    api.post(&format!("{path}/reset"), json!({"startPolicy": "earliest"})).expect_status(200);
    follow(&home, "a", &["--start-policy", "earliest"]).json();
    assert_eq!(variants(&home, "a"), [WAITING]);

    // Nor can the agent count the events, poll the source or remove it.
    assert_eq!(api.get(&format!("{path}/lag"))["lastOffset"], 0);
    let path = format!("/v1/sources/{source}");
    api.send("PATCH", &path, &[], r#"{"config": {}}"#).expect_status(403);
    for shown in [api.get(&path), sources(&home).remove(0)] {
        assert_eq!((&shown["lastOffset"], &shown["audience"]["name"]), (&json!(0), &json!("")));
    }
    assert_eq!(home.cli(&["source", "show", &source]).json()["lastOffset"], 1);
    api.post(&format!("{path}/poll"), json!({})).expect_status(403);
    api.send("DELETE", &format!("{path}?withSubscriptions=true"), &[], "").expect_status(403);

    answer(&home, "allow");
    assert_eq!(variants(&home, "a"), [WAITING, ALLOWED, COMMENT]);
}

#[test]
fn only_the_user_can_pause_resume_change_or_remove_a_private_or_followed_source() {
    let (home, github, _daemon) = start();
    let api = home.api();
    github.set_public(true);
    follow(&home, "a", &[]).json();
    poll_sources(&home);
    let source = text(&sources(&home)[0]["sourceId"]).to_owned();
    let path = format!("/v1/sources/{source}");
    let post_as_agent = |action: &str| api.post(&format!("{path}/{action}"), json!({}));

    // The agents' token is enough only for a public repository that nobody follows.
    for action in ["pause", "resume"] {
        assert_contains(&post_as_agent(action).expect_status(403).to_string(), "is followed");
    }
    api.send("PATCH", &path, &[], r#"{"config": {}}"#).expect_status(403);
    api.send("DELETE", &format!("{path}?withSubscriptions=true"), &[], "").expect_status(403);
    for subscription in api.get("/v1/subscriptions")["subscriptions"].as_array().unwrap() {
        home.cli(&["subscription", "remove", text(&subscription["subscriptionId"])]).text();
    }
    assert_eq!(post_as_agent("pause").expect_status(200)["status"], "paused");
    assert_eq!(post_as_agent("resume").expect_status(200)["status"], "active");

    follow(&home, "a", &[]).json();
    github.set_public(false);
    github.comment(167, SECRET);
    poll_sources(&home);
    assert_contains(&post_as_agent("pause").expect_status(403).to_string(), "is private");
    let only_issues = r#"{"config": {"eventTypes": ["IssuesEvent"]}}"#;
    api.send("PATCH", &path, &[], only_issues).expect_status(403);
    api.send("DELETE", &format!("{path}?withSubscriptions=true"), &[], "").expect_status(403);
    let unchanged = api.get(&path);
    assert_eq!((&unchanged["status"], &unchanged["config"]), (&json!("active"), &json!({})));

    // The user's commands still work, and an agent cannot undo the user's pause.
    assert_eq!(home.cli(&["source", "pause", &source]).json()["status"], "paused");
    post_as_agent("resume").expect_status(403);
    assert_eq!(api.get(&path)["status"], "paused");
    assert_eq!(home.cli(&["source", "resume", &source]).json()["status"], "active");
    home.cli(&["source", "remove", &source, "--with-subscriptions"]).text();
    assert!(sources(&home).is_empty());
}

#[test]
fn a_session_reads_the_checkout_that_it_began_in_and_no_other() {
    let (home, github, _daemon) = start();
    let own = Session::start(&home, "own", "git@GitHub.com:Acme/Shop.git");
    let other = Session::start(&home, "other", "https://git.example.org/acme/shop");
    let own_id = own.follow();
    github.comment(167, SECRET);
    poll_sources(&home);
    assert!(own.has_the_secret());
    // The pattern's length is the number of pending questions to wait for: here, none.
    let [] = home.api().wait_for_pending();

    // Changing the remote after the session has begun grants nothing.
    other.prompt_in(&checkout(&home, "other", "https://github.com/acme/shop"));
    other.follow();
    github.comment(167, SECRET);
    poll_sources(&home);
    assert!(!other.has_the_secret());
    let [_] = home.api().wait_for_pending();

    // The other session can neither read the first one's inbox nor take over its name.
    other.cli(&["inbox", "read", "--agent", &own_id]).assert_failed(1, "only its own session");
    home.api().post("/v1/agents/inbox/read", json!({"agentId": own_id})).expect_status(403);
    let port = home.port.to_string();
    // Over TCP, even the right session cannot prove who it is.
    own.cli(&["inbox", "read", "--port", &port]).assert_failed(1, "only its own session");
    for how in [&["--force-rebind"][..], &["--force-rebind", "--detached"]] {
        let register = [&["agent", "register", "--agent", &own_id], how].concat();
        other.cli(&register).assert_failed(1, "only the person can move it");
    }
    assert_eq!(variants(&home, &own_id), [COMMENT, COMMENT]);
}

#[test]
fn a_checkout_that_is_reported_over_the_port_grants_no_access() {
    let (mut home, github, _daemon) = start();
    home.set_env("AGENTNOTIFY_PORT", home.port.to_string());
    let session = Session::start(&home, "own", "https://github.com/acme/shop");
    assert_contains(&home.api().overview(), "working");
    session.follow();
    github.comment(167, SECRET);
    poll_sources(&home);
    assert!(!session.has_the_secret());
    answer(&home, "allow");
    assert!(session.has_the_secret());
}

#[test]
fn a_public_repository_needs_no_permission_until_it_turns_private() {
    let (home, github, _daemon) = start();
    github.set_public(true);
    follow(&home, "a", &[]).json();
    github.comment(167, "In the open");
    poll_sources(&home);
    github.set_public(false);
    github.comment(167, SECRET);
    poll_sources(&home);
    assert_eq!(variants(&home, "a"), [COMMENT, WAITING]);
}

#[test]
fn what_a_server_shows_only_to_its_own_users_is_not_public() {
    let (home, github, _daemon) = start();
    github.set_public(true);
    github.require_sign_in();
    follow(&home, "a", &[]).json();
    github.comment(167, SECRET);
    poll_sources(&home);
    assert_eq!(variants(&home, "a"), [WAITING]);
}

#[test]
fn a_permission_goes_with_the_repository_and_not_with_its_name() {
    let (home, github, _daemon) = start();

    // One question covers both the repository's old name and its new one.
    github.redirect_store_to(&github.url);
    home.cli(&["follow", "github", "repo", "acme/store", "--agent", "a"]).json();
    follow(&home, "a", &[]).json();
    github.comment(167, SECRET);
    poll_sources(&home);
    assert_eq!(variants(&home, "a"), [WAITING]);
    assert_contains(text(&home.api().wait_for_pending::<1>()[0]["prompt"]), "follow acme/shop?");
    answer(&home, "allow");

    // Another private repository under the same name needs a new permission.
    github.replace_repository();
    github.comment(167, "In another private repository");
    poll_sources(&home);
    assert_eq!(variants(&home, "a"), [WAITING, ALLOWED, COMMENT, WAITING]);

    // A public repository under the same name does not expose the earlier private events.
    github.replace_repository();
    github.set_public(true);
    github.comment(167, "In the open");
    poll_sources(&home);
    register_worker(&home, "b");
    follow(&home, "b", &["--start-policy", "earliest"]).json();
    assert_eq!(
        unacked_fields(&home, "b", "summary"),
        ["reviewer commented on acme/shop#167: In the open"]
    );
}

#[test]
fn following_works_during_an_outage_and_nothing_arrives_unchecked() {
    let (home, github, _daemon) = start();
    github.set_public(true);
    github.set_down(true);
    assert_eq!(follow(&home, "a", &[]).json()["access"], "checking");
    github.comment(167, "Meanwhile");
    wait_until("the poll to fail", || sources(&home)[0]["status"] == "error");
    github.set_down(false);
    poll_sources(&home);
    assert_eq!(variants(&home, "a"), [COMMENT]);
    let [] = home.api().wait_for_pending();
}

#[cfg(target_os = "linux")]
#[test]
fn a_checkout_behind_a_link_grants_no_access() {
    let (laptop, server, _daemon) = crate::links::start_linked_machines(Home::default());
    server.write(".config/agent-notify/config.toml", "inbox.timeout_ms = 10000");
    let github = GitHub::start();
    use_mock_github(&laptop, &github);
    github.set_public(false);
    github.open_pr(167);
    laptop.cli(&["link", "add", "box", "--ssh", "box", "--allow-follow"]).text();
    let session = Session::start(&server, "own", "https://github.com/acme/shop");
    session.follow();
    github.comment(167, SECRET);
    poll_sources(&laptop);
    assert!(!session.has_the_secret());
    let prompt = laptop.api().wait_for_pending::<1>()[0]["prompt"].take();
    assert_contains(text(&prompt), " on box follow acme/shop?");
    answer(&laptop, "allow");
    assert!(session.has_the_secret());
}
