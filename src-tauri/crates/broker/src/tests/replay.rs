//! Tests how the records of an offline queue are applied: once, in order, and never over newer
//! data.

use agentnotify_model::{DAY, HOUR, MINUTE, NotificationRef, Record, Source, Submission};
use agentnotify_platform::random;

use super::*;

/// Makes a record that was written `age` ago.
fn record(fixture: &Fixture, age: Duration, submission: Submission) -> Record {
    Record::new(
        random::notification_id().into(),
        fixture.clock.now() - age,
        Default::default(),
        submission,
    )
}

/// Makes the record of a notification with these fields, which was sent `age` ago.
fn queued(fixture: &Fixture, age: Duration, fields: Value) -> Record {
    record(fixture, age, Submission::Notify { draft: draft(fields).into(), is_done: false })
}

#[tokio::test]
async fn a_record_arrives_once_with_its_id_and_time() {
    let fixture = Fixture::new();
    let record = queued(&fixture, HOUR, json!({"title": "a"}));
    assert_eq!(
        fixture.broker.replay(vec![record.clone(), record.clone()]).await.unwrap().delivered,
        1
    );
    assert_eq!(fixture.broker.replay(vec![record.clone()]).await.unwrap().delivered, 0);

    let stored = fixture.broker.notification(record.id.to_string()).await.unwrap();
    assert_eq!(stored.id.to_string(), record.id.as_str());
    assert_eq!((stored.created_at, stored.source), (record.time, Source::Fallback));
    assert_eq!(fixture.rows().await, ["a active"]);
}

#[tokio::test]
async fn nothing_newer_is_overwritten_reopened_or_resolved() {
    let fixture = Fixture::new();
    fixture.send(json!({"title": "live", "key": "open"})).await;
    let closed = fixture.send(json!({"title": "settled", "key": "closed"})).await;
    fixture.set_status(&closed, Status::Resolved).await.unwrap();

    let records = vec![
        queued(&fixture, HOUR, json!({"title": "stale", "key": "open"})),
        queued(&fixture, HOUR, json!({"title": "late", "key": "closed"})),
        record(&fixture, MINUTE, Submission::Resolve(NotificationRef::Key("open".into()))),
    ];
    fixture.broker.replay(records).await.unwrap();
    assert_eq!(fixture.rows().await, ["late resolved", "live active", "settled resolved"]);
}

#[tokio::test]
async fn a_record_queued_after_the_clock_was_set_back_counts_as_newer() {
    let fixture = Fixture::new();
    for key in ["a", "b", "c", "d"] {
        fixture.send(json!({"title": format!("old {key}"), "key": key})).await;
    }
    let stale = queued(&fixture, MINUTE, json!({"title": "stale d", "key": "d"}));
    let before = queued(&fixture, Duration::ZERO, json!({"title": "earlier c", "key": "c"}));
    fixture.rewind(DAY);
    let after = vec![
        queued(&fixture, MINUTE, json!({"title": "new a", "key": "a"})),
        record(&fixture, MINUTE, Submission::Resolve(NotificationRef::Key("b".into()))),
    ];
    fixture.broker.replay(after).await.unwrap();
    // This queue spans the change of the clock. `stale` and `before` are now dated in the future,
    // and the last record counts as newer because it follows them.
    let across =
        vec![stale, before, queued(&fixture, MINUTE, json!({"title": "new c", "key": "c"}))];
    fixture.broker.replay(across).await.unwrap();
    assert_eq!(
        fixture.rows().await,
        ["new a active", "old b resolved", "new c active", "old d active"]
    );
}

#[tokio::test]
async fn queued_sends_and_resolves_apply_in_order() {
    let fixture = Fixture::new();
    let by_id = queued(&fixture, MINUTE * 9, json!({"title": "by id"}));
    let prefix = by_id.id.as_str()[..8].to_owned();
    let records = vec![
        by_id,
        queued(&fixture, MINUTE * 8, json!({"title": "first", "key": "k"})),
        queued(&fixture, MINUTE * 7, json!({"title": "second", "key": "k"})),
        record(&fixture, MINUTE * 6, Submission::Resolve(NotificationRef::Key("k".into()))),
        queued(&fixture, MINUTE * 5, json!({"title": "third", "key": "k"})),
        record(&fixture, MINUTE * 4, Submission::Resolve(NotificationRef::Id(prefix))),
    ];
    fixture.broker.replay(records).await.unwrap();
    assert_eq!(fixture.rows().await, ["by id resolved", "second resolved", "third active"]);
}

#[tokio::test]
async fn refused_records_are_listed_by_index_and_the_others_arrive() {
    let fixture = Fixture::with_config(json!({"maxMetadataBytes": 20}));
    let records = vec![
        queued(&fixture, DAY * 366, json!({"title": "ancient"})),
        Record {
            time: fixture.clock.now() + DAY,
            ..queued(&fixture, HOUR, json!({"title": "ahead"}))
        },
        queued(&fixture, HOUR, json!({"title": "large", "metadata": {"a": "x".repeat(20)}})),
    ];
    let ahead = records[1].id.to_string();
    assert_eq!(fixture.broker.replay(records).await.unwrap().refused, [0, 2]);
    assert_eq!(fixture.broker.notification(ahead).await.unwrap().created_at, fixture.clock.now());
}
