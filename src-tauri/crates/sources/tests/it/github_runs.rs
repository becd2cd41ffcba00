//! Tests GitHub's `ci_runs` stream, which reports the states of workflow runs.

use agentnotify_model::{HOUR, MINUTE};
use serde_json::json;

use crate::rig::{NO_EVENTS, Rig, metadata_values};

#[tokio::test(start_paused = true)]
async fn each_state_and_each_attempt_arrives_once_across_restarts() {
    let (github, mut rig) = Rig::github("ci_runs");
    github.open_pr(1);
    let id = github.start_run(1);
    assert_eq!(rig.poll_variants().await, ["workflow_run.ci.in_progress"]);
    github.end_run(id, "failure");
    rig.restart();
    assert_eq!(rig.poll_variants().await, ["workflow_run.ci.completed.failure"]);

    // Two more attempts end between polls, and each is reported.
    github.rerun(id, "failure");
    github.rerun(id, "success");
    rig.restart();
    let events = rig.poll().await.unwrap();
    assert_eq!(metadata_values(&events, "conclusion"), json!(["failure", "success"]));
    assert_eq!(metadata_values(&events, "pullRequestNumbers"), json!([[1], [1]]));
    assert_eq!(events[1].native_id, format!("workflow_run:{id}:3"));
    assert_eq!(events[1].summary, "CI (success, attempt 3) on acme/shop#1: Fix the cart's total");
    assert_eq!(rig.poll_variants().await, NO_EVENTS);
    assert_eq!(rig.state().repeats, 0);
}

#[tokio::test(start_paused = true)]
async fn a_forks_run_names_its_pull_request_if_that_is_tracked() {
    let (github, mut rig) = Rig::github("ci_runs");
    rig.track("pr:9");

    rig.track("pr:1");
    for number in [1, 2] {
        github.open_fork_pr(number);
        github.start_and_end_run(number, "failure");
    }
    assert_eq!(metadata_values(&rig.poll().await.unwrap(), "pullRequestNumbers"), json!([[1], []]));
}

#[tokio::test(start_paused = true)]
async fn runs_far_down_the_list_are_still_watched() {
    let (github, mut rig) = Rig::github("ci_runs");
    for number in 1..=3 {
        github.open_pr(number);
    }
    let old = github.start_and_end_run(1, "failure");
    let slow = github.start_run(2);
    for _ in 0..120 {
        github.start_and_end_run(3, "success");
    }
    rig.advance_both_clocks(&github, HOUR);
    // The 120 runs, with `old` and `slow`.
    assert_eq!(rig.poll().await.unwrap().len(), 122);
    assert_eq!(rig.poll_variants().await, NO_EVENTS);

    // Both runs are now past the first page. One is found through its pull request, and the other
    // because it was unfinished.
    rig.track("pr:1");
    assert_eq!(rig.poll_variants().await, NO_EVENTS);
    github.rerun(old, "success");
    github.end_run(slow, "timed_out");
    assert_eq!(metadata_values(&rig.poll().await.unwrap(), "workflowRunId"), json!([old, slow]));
    // The one repeat is the recap: the finished run, sent again for the new subscriber.
    assert_eq!(rig.state().repeats, 1);
}

#[tokio::test(start_paused = true)]
async fn earlier_runs_and_runs_that_the_settings_exclude_are_left_out() {
    let (github, mut rig) = Rig::github("ci_runs");
    github.open_pr(1);
    github.open_pr(2);
    github.start_and_end_run(1, "failure");
    rig.advance_both_clocks(&github, MINUTE);
    rig.unfollow("acme/shop");
    rig.follow("ci_runs", "acme/shop");
    rig.configure(
        json!({"branch": "fix-1", "eventFilter": "pull_request", "statusFilter": "failure"}),
    );
    github.start_and_end_run(1, "success");
    github.start_and_end_run(2, "failure");
    let wanted = github.start_and_end_run(1, "failure");
    assert_eq!(metadata_values(&rig.poll().await.unwrap(), "workflowRunId"), json!([wanted]));
}

#[tokio::test(start_paused = true)]
async fn an_old_result_is_not_recapped_while_its_workflow_runs_again() {
    let (github, mut rig) = Rig::github("ci_runs");
    // The runs then date from before the subscriptions, so only a recap can deliver them.
    github.set_clock_back(MINUTE);
    for number in [1, 2] {
        github.open_pr(number);
        github.start_and_end_run(number, "failure");
        rig.track(&format!("pr:{number}"));
    }
    github.start_run(2);
    assert_eq!(metadata_values(&rig.poll().await.unwrap(), "pullRequestNumbers"), json!([[1]]));
}
