use agentnotify_model::agent::Registration;
use agentnotify_model::follow::{Audience, EventBatch, PlannedSubscription, SourceStatus};
use agentnotify_model::inbox::{AckRequest, Addressee};
use agentnotify_model::{DAY, MINUTE};

use super::*;

const AGENT: Requester = Requester::local(CallerRole::Agent);

fn addressee() -> Addressee {
    Addressee { agent_id: "a".parse().ok(), ..Addressee::default() }
}

/// Returns the stream's id.
async fn follow(f: &Fixture, cleanup: Value) -> String {
    let registration =
        Registration { agent_id: addressee().agent_id, detached: true, ..Registration::default() };
    f.broker.register(registration, CallerRole::Agent).await.unwrap();
    let text = || "x".to_owned();
    let planned = json!({"streamRef": "x", "filter": null, "trackedResourceRef": "it", "cleanupPolicy": cleanup});
    let order = FollowPlan {
        template_id: text(),
        host: HostSpec::default(),
        streams: vec![StreamSpec {
            kind: text(),
            key: text(),
            source_type: text(),
            is_local: false,
            is_billed: false,
            config: Default::default(),
        }],
        subscriptions: vec![serde_json::from_value::<PlannedSubscription>(planned).unwrap()],
        start: Default::default(),
        addressee: Some(addressee()),
        is_approved: false,
    };
    f.broker.follow(AGENT, order).await.unwrap().streams.remove(0).source_id.unwrap()
}

async fn commit_event(f: &Fixture, source: &str, id: &str, finishes: Option<&str>) {
    let event = json!({"nativeId": id, "variant": "v", "occurredAt": f.clock.now(), "summary": id, "metadata": {}, "payload": null, "providerPayload": null, "finishes": finishes});
    let harvest = EventBatch {
        events: vec![serde_json::from_value(event).unwrap()],
        checkpoint: json!(id),
        audience: Audience::public(),
        recaps: Vec::new(),
    };
    f.broker.commit_batch(source.to_owned(), harvest).await.unwrap();
}

async fn entry_count(f: &Fixture) -> u64 {
    f.broker.agent("a".parse().unwrap()).await.unwrap().1.item_counts.total
}

#[tokio::test]
async fn after_its_grace_a_subscription_goes_and_then_its_stream_rests_until_the_next() {
    let f = Fixture::new();
    let source = follow(&f, json!({"mode": "on_terminal", "gracePeriodSecs": 60})).await;
    commit_event(&f, &source, "closed", Some("it")).await;
    commit_event(&f, &source, "in the grace", None).await;
    assert_eq!(f.broker.fire_due_timers().await.unwrap(), Some(f.clock.now() + MINUTE));
    f.advance(MINUTE);
    commit_event(&f, &source, "too late", None).await;
    assert_eq!(entry_count(&f).await, 2);

    assert_eq!(f.broker.fire_due_timers().await.unwrap(), Some(f.clock.now() + MINUTE * 30));
    f.advance(MINUTE * 30);
    assert_eq!(f.broker.fire_due_timers().await.unwrap(), None);
    let stream = f.broker.stream(source).await.unwrap();
    assert!(
        stream.status == SourceStatus::Paused
            && f.broker.poll_jobs(stream.host_id.clone()).await.unwrap().is_empty()
    );
    follow(&f, json!({})).await;
    assert_eq!(f.broker.poll_jobs(stream.host_id).await.unwrap()[0].checkpoint, "too late");
}

#[tokio::test]
async fn only_acked_entries_are_forgotten_after_a_day() {
    let f = Fixture::new();
    let source = follow(&f, json!({})).await;
    commit_event(&f, &source, "acked", None).await;
    f.broker
        .ack_entries(
            AGENT,
            AckRequest { addressee: addressee(), all: true, ..AckRequest::default() },
        )
        .await
        .unwrap();
    commit_event(&f, &source, "unacked", None).await;
    for (time, left) in [(DAY - MINUTE, 2), (DAY * 100, 1)] {
        f.advance(time);
        f.broker.run_housekeeping().await.unwrap();
        assert_eq!(entry_count(&f).await, left);
    }
}
