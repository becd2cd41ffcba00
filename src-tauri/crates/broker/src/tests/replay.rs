use agentnotify_model::{DAY, HOUR, MINUTE, NotificationRef, Record, Source, Submission};
use agentnotify_platform::random;

use super::*;

fn record(f: &Fixture, age: Duration, submission: Submission) -> Record {
    Record::new(
        random::notification_id().into(),
        f.clock.now() - age,
        Default::default(),
        submission,
    )
}

fn queued(f: &Fixture, age: Duration, fields: Value) -> Record {
    record(f, age, Submission::Notify { draft: draft(fields).into(), is_done: false })
}

#[tokio::test]
async fn a_record_arrives_once_with_its_id_and_time() {
    let f = Fixture::new();
    let record = queued(&f, HOUR, json!({"title": "a"}));
    assert_eq!(f.broker.replay(vec![record.clone(), record.clone()]).await.unwrap().delivered, 1);
    assert_eq!(f.broker.replay(vec![record.clone()]).await.unwrap().delivered, 0);

    let stored = f.broker.notification(record.id.to_string()).await.unwrap();
    assert_eq!(stored.id.to_string(), record.id.as_str());
    assert_eq!((stored.created_at, stored.source), (record.time, Source::Fallback));
    assert_eq!(f.rows().await, ["a active"]);
}

#[tokio::test]
async fn nothing_newer_is_overwritten_reopened_or_resolved() {
    let f = Fixture::new();
    f.send(json!({"title": "live", "key": "open"})).await;
    let closed = f.send(json!({"title": "settled", "key": "closed"})).await;
    f.set_status(&closed, Status::Resolved).await.unwrap();

    let records = vec![
        queued(&f, HOUR, json!({"title": "stale", "key": "open"})),
        queued(&f, HOUR, json!({"title": "late", "key": "closed"})),
        record(&f, MINUTE, Submission::Resolve(NotificationRef::Key("open".into()))),
    ];
    f.broker.replay(records).await.unwrap();
    assert_eq!(f.rows().await, ["late resolved", "live active", "settled resolved"]);
}

#[tokio::test]
async fn what_is_queued_after_the_clock_was_set_back_is_the_newer() {
    let f = Fixture::new();
    for key in ["a", "b", "c", "d"] {
        f.send(json!({"title": format!("old {key}"), "key": key})).await;
    }
    let stale = queued(&f, MINUTE, json!({"title": "stale d", "key": "d"}));
    let before = queued(&f, Duration::ZERO, json!({"title": "earlier c", "key": "c"}));
    f.rewind(DAY);
    let after = vec![
        queued(&f, MINUTE, json!({"title": "new a", "key": "a"})),
        record(&f, MINUTE, Submission::Resolve(NotificationRef::Key("b".into()))),
    ];
    f.broker.replay(after).await.unwrap();
    let across = vec![stale, before, queued(&f, MINUTE, json!({"title": "new c", "key": "c"}))];
    f.broker.replay(across).await.unwrap();
    assert_eq!(f.rows().await, ["new a active", "old b resolved", "new c active", "old d active"]);
}

#[tokio::test]
async fn queued_sends_and_resolves_apply_in_order() {
    let f = Fixture::new();
    let by_id = queued(&f, MINUTE * 9, json!({"title": "by id"}));
    let prefix = by_id.id.as_str()[..8].to_owned();
    let records = vec![
        by_id,
        queued(&f, MINUTE * 8, json!({"title": "first", "key": "k"})),
        queued(&f, MINUTE * 7, json!({"title": "second", "key": "k"})),
        record(&f, MINUTE * 6, Submission::Resolve(NotificationRef::Key("k".into()))),
        queued(&f, MINUTE * 5, json!({"title": "third", "key": "k"})),
        record(&f, MINUTE * 4, Submission::Resolve(NotificationRef::Id(prefix))),
    ];
    f.broker.replay(records).await.unwrap();
    assert_eq!(f.rows().await, ["by id resolved", "second resolved", "third active"]);
}

#[tokio::test]
async fn what_can_never_be_taken_is_named_and_the_rest_arrives() {
    let f = Fixture::with_config(json!({"maxMetadataBytes": 20}));
    let records = vec![
        queued(&f, DAY * 366, json!({"title": "ancient"})),
        Record { time: f.clock.now() + DAY, ..queued(&f, HOUR, json!({"title": "ahead"})) },
        queued(&f, HOUR, json!({"title": "large", "metadata": {"a": "x".repeat(20)}})),
    ];
    let ahead = records[1].id.to_string();
    assert_eq!(f.broker.replay(records).await.unwrap().refused, [0, 2]);
    assert_eq!(f.broker.notification(ahead).await.unwrap().created_at, f.clock.now());
}
