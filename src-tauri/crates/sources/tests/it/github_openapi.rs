//! Checks the mock GitHub's replies against GitHub's own OpenAPI description, which `scripts/test`
//! installs on Linux.

use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::rig::Rig;

#[tokio::test(start_paused = true)]
#[cfg_attr(not(target_os = "linux"), ignore = "the description is installed only on Linux")]
async fn the_mock_servers_replies_match_githubs_description() {
    let (github, mut rig) = Rig::github("repo_events");

    // Make the module request each route for issues and pull requests.
    github.open_pr(1);
    github.open_fork_pr(2);
    github.open_issue(3);
    for thread in ["pr:1", "pr:2", "issue:3", "issue:1", "pr:9"] {
        rig.track(thread);
    }
    github.comment(1, "text");
    github.review(1, "approved");
    github.review_comment(1, "text");
    github.draft_review(2, "text");
    github.merge(1);
    github.close(3);
    github.reopen(3);
    github.publish_events();
    rig.poll().await.unwrap();

    // Then each route for workflow runs, and an error reply.
    rig.unfollow("acme/shop");
    rig.follow("ci_runs", "acme/shop");
    let id = github.start_run(1);
    github.rerun(github.start_and_end_run(2, "failure"), "success");
    rig.restart();
    rig.poll().await.unwrap();
    // The run is then off the list, and is asked for by its id.
    rig.configure(json!({"branch": "main"}));
    github.end_run(id, "success");
    rig.poll().await.unwrap();
    github.revoke_token();
    rig.poll().await.unwrap_err();

    let mut replies = github.replies();
    // Add one invalid reply, to show that the check can fail.
    replies.push(json!({"path": "/repos/acme/shop/pulls/7/reviews", "status": 200, "body": [{}]}));
    let verdict = validate(&replies);
    let planted = "/repos/acme/shop/pulls/7/reviews: data/0 must have required property 'id'";
    assert_eq!(verdict["problems"], json!([planted]));
    // The replies must cover all 11 of the API's operations that the module uses.
    assert_eq!(verdict["operations"].as_array().unwrap().len(), 11, "{verdict}");
}

/// Runs the validator in Node, and returns the `problems` that it found and the `operations` that
/// the replies covered.
fn validate(replies: &[Value]) -> Value {
    let packages = std::env::var_os("AGENTNOTIFY_TEST_AGENTS").expect(
        "AGENTNOTIFY_TEST_AGENTS names where tests/agents is installed. scripts/test sets it.",
    );
    let mut node = Command::new("node")
        .arg(concat!(env!("CARGO_MANIFEST_DIR"), "/../../../tests/src/github/validate.cjs"))
        .env("NODE_PATH", Path::new(&packages).join("node_modules"))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .expect("this test needs node");
    let input = std::io::BufWriter::new(node.stdin.take().unwrap());
    let written = serde_json::to_writer(input, replies);
    let output = node.wait_with_output().unwrap();
    assert!(output.status.success() && written.is_ok(), "the validator failed, as it says above");
    serde_json::from_slice(&output.stdout).unwrap()
}
