//! Tests GitHub's `repo_events` stream, which reads both the repository's late `/events` feed and
//! each *tracked thread* (a pull request or an issue that a subscription is about). The mock's feed
//! lacks an event until `publish_events` is called.

use agentnotify_model::MINUTE;
use serde_json::json;

use crate::rig::{NO_EVENTS, Rig, metadata_values};

#[tokio::test(start_paused = true)]
async fn each_comment_arrives_once_across_restarts_and_from_both_feed_and_thread() {
    let (github, mut rig) = Rig::github("repo_events");
    github.open_pr(1);
    rig.track("pr:1");
    github.comment(1, "Thanks,\n@acme/core and @author. Mail help@example.org");
    let events = rig.poll().await.unwrap();
    let summary = "reviewer commented on acme/shop#1: Thanks, @acme/core and @author.";
    assert!(events[0].summary.starts_with(summary), "{events:?}");
    assert_eq!(metadata_values(&events, "mentions"), json!([["acme/core", "author"]]));
    assert_eq!(metadata_values(&events, "isPullRequest"), json!([true]));
    assert_eq!(metadata_values(&events, "labels"), json!([["bug"]]));

    // After a restart, only the new review and its comment arrive.
    rig.restart();
    github.review(1, "changes_requested");
    github.review_comment(1, &"long ".repeat(100));
    let events = rig.poll().await.unwrap();
    let types = json!(["PullRequestReviewEvent", "PullRequestReviewCommentEvent"]);
    assert_eq!(metadata_values(&events, "eventType"), types);
    assert_eq!(metadata_values(&events, "reviewState"), json!(["changes_requested", null]));
    assert_eq!(rig.state().repeats, 0);

    // The feed catches up. Its copies of those three events are dropped as repeats.
    github.publish_events();
    assert_eq!(rig.poll_variants().await, ["PullRequestEvent.opened"]);
    rig.restart();
    assert_eq!(rig.poll_variants().await, NO_EVENTS);
    assert_eq!(rig.state().repeats, 3);
}

#[tokio::test(start_paused = true)]
async fn events_start_when_following_starts_not_at_the_first_poll() {
    let (github, mut rig) = Rig::github("repo_events");
    github.open_pr(1);
    github.comment(1, "before the stream");
    github.publish_events();
    rig.advance_both_clocks(&github, MINUTE);
    rig.unfollow("acme/shop");
    rig.follow("repo_events", "acme/shop");
    github.comment(1, "before the first poll");
    github.publish_events();
    assert_eq!(
        metadata_values(&rig.poll().await.unwrap(), "body"),
        json!(["before the first poll"])
    );

    // The same holds for a pull request, from when it is tracked.
    github.comment(1, "before it was tracked");
    rig.advance_both_clocks(&github, MINUTE);
    rig.track("pr:1");
    github.comment(1, "just after");
    assert_eq!(metadata_values(&rig.poll().await.unwrap(), "body"), json!(["just after"]));
}

#[tokio::test(start_paused = true)]
async fn a_drafted_review_counts_from_when_it_is_submitted() {
    let (github, mut rig) = Rig::github("repo_events");
    github.open_pr(1);
    github.open_pr(2);
    github.draft_review(1, "before it was tracked");
    rig.advance_both_clocks(&github, MINUTE);
    rig.track("pr:1");
    rig.track("pr:2");
    github.draft_review(2, "still a draft");
    assert_eq!(rig.poll_variants().await, NO_EVENTS);
    github.submit_review(1);
    assert_eq!(
        metadata_values(&rig.poll().await.unwrap(), "body"),
        json!(["", "before it was tracked"])
    );
}

#[tokio::test(start_paused = true)]
async fn late_feed_events_arrive_with_the_fields_that_the_feed_omits() {
    let (github, mut rig) = Rig::github("repo_events");
    github.open_fork_pr(1);
    github.review(1, "approved");
    github.open_issue(2);
    github.merge(1);
    rig.advance_both_clocks(&github, MINUTE * 360);
    assert_eq!(rig.poll_variants().await, NO_EVENTS);

    github.publish_events();
    let events = rig.poll().await.unwrap();
    assert_eq!(
        metadata_values(&events, "action"),
        json!(["opened", "created", "opened", "merged"])
    );
    assert_eq!(metadata_values(&events, "isPullRequest"), json!([true, true, false, true]));
    assert!(events.iter().all(|event| event.metadata["title"] == "Fix the cart's total"));
}

#[tokio::test(start_paused = true)]
async fn what_has_not_changed_costs_only_304s() {
    let (github, mut rig) = Rig::github("repo_events");
    github.open_pr(1);
    rig.track("pr:1");
    rig.poll().await.unwrap();
    let first = github.requests();
    // The last request asks who may read the repository, which a poll without events need not
    // repeat.
    assert_eq!(first.len(), 7);
    rig.poll().await.unwrap();
    let again: Vec<_> = first[..6].iter().map(|request| request.replace(" 200", " 304")).collect();
    assert_eq!(github.requests()[7..], again);
}

#[tokio::test(start_paused = true)]
async fn all_pages_are_read_including_a_new_page_after_a_full_one() {
    let (github, mut rig) = Rig::github("repo_events");
    github.open_pr(1);
    rig.track("pr:1");
    for n in 0..200 {
        github.comment(1, &n.to_string());
    }
    let bodies: Vec<_> = (0..200).map(|n| n.to_string()).collect();
    assert_eq!(metadata_values(&rig.poll().await.unwrap(), "body"), json!(bodies));
    github.comment(1, "one more");
    assert_eq!(metadata_values(&rig.poll().await.unwrap(), "body"), json!(["one more"]));
}

#[tokio::test(start_paused = true)]
async fn the_checkpoint_holds_only_what_the_feed_does() {
    let (github, mut rig) = Rig::github("repo_events");
    github.open_issue(1);
    // The first round also has the issue's opening.
    for expected in [251, 250] {
        for _ in 0..250 {
            github.comment(1, "again");
        }
        github.publish_events();
        assert_eq!(rig.poll().await.unwrap().len(), expected);
    }
    // GitHub's feed lists only the newest 300 events.
    assert_eq!(rig.state().jobs[0].checkpoint["feed"].as_array().unwrap().len(), 300);
}

#[tokio::test(start_paused = true)]
async fn the_feed_is_not_read_again_within_githubs_poll_interval() {
    let (github, mut rig) = Rig::github("repo_events");
    github.set_poll_interval(60);
    github.open_pr(1);
    rig.track("pr:1");
    rig.poll().await.unwrap();
    github.comment(1, "direct");
    github.publish_events();
    assert_eq!(rig.poll_variants().await, ["IssueCommentEvent.created"]);
    tokio::time::advance(MINUTE).await;
    assert_eq!(rig.poll_variants().await, ["PullRequestEvent.opened"]);
}

#[tokio::test(start_paused = true)]
async fn a_closing_comes_last_and_only_the_final_one_finishes() {
    let (github, mut rig) = Rig::github("repo_events");
    github.open_pr(1);
    rig.track("pr:1");
    rig.poll().await.unwrap();
    github.close(1);
    github.reopen(1);
    github.merge(1);
    rig.advance_both_clocks(&github, MINUTE);
    github.comment(1, "Released");
    let events = rig.poll().await.unwrap();
    assert_eq!(
        metadata_values(&events, "action"),
        json!(["closed", "reopened", "created", "merged"])
    );
    let finished: Vec<_> = events.iter().map(|event| event.finishes.as_deref()).collect();
    assert_eq!(finished, [None, None, None, Some("repo:acme/shop:pr:1")]);

    // The feed's late copies of the state changes are not new events.
    rig.state().jobs[0].tracked.clear();
    github.publish_events();
    assert_eq!(rig.poll_variants().await, ["PullRequestEvent.opened"]);
}

#[tokio::test(start_paused = true)]
async fn a_closing_is_repeated_once_for_each_new_subscriber() {
    let (github, mut rig) = Rig::github("repo_events");
    github.open_pr(1);
    github.merge(1);
    rig.advance_both_clocks(&github, MINUTE);
    rig.track("pr:1");
    rig.track("pr:9");
    assert_eq!(
        rig.poll_variants().await,
        ["PullRequestEvent.not_found", "PullRequestEvent.merged"]
    );
    for new_subscribers in 1..=2 {
        rig.advance_both_clocks(&github, MINUTE);
        let now = rig.now();
        for tracked in &mut rig.state().jobs[0].tracked {
            tracked.last_subscribed_at = now;
        }
        assert_eq!(rig.poll_variants().await, ["PullRequestEvent.not_found"]);
        assert_eq!(rig.poll_variants().await, NO_EVENTS);
        // The closing was sent again, and the mock broker dropped it as a repeat.
        assert_eq!(rig.state().repeats, new_subscribers);
    }
}

#[tokio::test(start_paused = true)]
async fn a_missing_thread_is_reported_once_and_does_not_block_the_others() {
    let (github, mut rig) = Rig::github("repo_events");
    github.open_pr(1);
    github.open_issue(2);
    for thread in ["pr:9", "issue:1", "issue:2"] {
        rig.track(thread);
    }
    github.comment(2, "still served");
    let mut events = rig.poll().await.unwrap();
    events.sort_by_key(|event| event.metadata["number"].as_u64());
    assert_eq!(metadata_values(&events, "action"), json!(["not_found", "created", "not_found"]));
    assert_eq!(metadata_values(&events, "isPullRequest"), json!([false, false, true]));
    assert_eq!(events[2].summary, "acme/shop has no pull request #9: check the number");
    assert_eq!(rig.poll_variants().await, NO_EVENTS);
}

#[tokio::test(start_paused = true)]
async fn event_types_narrow_the_stream_but_keep_a_tracked_closing() {
    let (github, mut rig) = Rig::github("repo_events");
    rig.configure(json!({"eventTypes": ["PullRequestReviewEvent"]}));
    github.open_pr(1);
    rig.track("pr:1");
    github.comment(1, "not wanted");
    github.review(1, "approved");
    github.close(1);
    assert_eq!(
        rig.poll_variants().await,
        ["PullRequestReviewEvent.created", "PullRequestEvent.closed"]
    );
}

#[tokio::test(start_paused = true)]
async fn each_edit_and_a_dismissal_arrive_once() {
    let (github, mut rig) = Rig::github("repo_events");
    github.open_pr(1);
    rig.track("pr:1");
    github.comment(1, "placeholder");
    github.review(1, "approved");
    github.review_comment(1, "placeholder");
    rig.poll().await.unwrap();
    for text in ["verdict", "placeholder", "verdict"] {
        rig.advance_both_clocks(&github, MINUTE);
        github.edit_all(1, text);
        rig.restart();
        let events = rig.poll().await.unwrap();
        // One edit each for the description, the comment, the review and the comment on code.
        assert_eq!(metadata_values(&events, "body"), json!([text, text, text, text]));
        assert!(events.iter().all(|event| event.variant.ends_with(".edited")), "{events:?}");
    }
    rig.advance_both_clocks(&github, MINUTE);
    github.edit_all(1, "verdict");
    assert_eq!(rig.poll_variants().await, NO_EVENTS);
    github.dismiss_review(1);
    assert_eq!(rig.poll_variants().await, ["PullRequestReviewEvent.dismissed"]);
    assert_eq!(rig.poll_variants().await, NO_EVENTS);
}

#[tokio::test(start_paused = true)]
async fn an_edit_arrives_for_a_comment_that_no_poll_had_seen() {
    let (github, mut rig) = Rig::github("repo_events");
    github.open_pr(1);
    github.open_pr(2);
    github.comment(1, "before it was tracked");
    rig.advance_both_clocks(&github, MINUTE);
    rig.unfollow("acme/shop");
    rig.follow("repo_events", "acme/shop");
    rig.track("pr:1");
    rig.track("pr:2");
    github.comment(2, "as the feed has it");
    github.publish_events();
    github.edit_all(1, "verdict");
    github.edit_all(2, "verdict");
    let events = rig.poll().await.unwrap();
    assert_eq!(metadata_values(&events, "action"), json!(["edited", "created"]));
    assert_eq!(metadata_values(&events, "body"), json!(["verdict", "verdict"]));
}
