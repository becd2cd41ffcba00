//! Tests how notifications are overwritten by key, listed, deduplicated and cleaned up by age.

use agentnotify_model::{DAY, HOUR, MINUTE, Priority};

use super::*;

#[tokio::test]
async fn a_key_overwrites_everything_but_the_id_and_the_creation_time() {
    let mut fixture = Fixture::new();
    let first =
        fixture.send(json!({"title": "a", "key": "k", "project": "p", "priority": "high"})).await;
    fixture.advance(MINUTE);
    let second = fixture.send(json!({"title": "b", "key": "k"})).await;

    assert_eq!((second.id, second.created_at), (first.id, first.created_at));
    assert_eq!((&second.project, second.priority), (&None, Priority::Normal));
    assert_eq!(second.updated_at, first.updated_at + MINUTE);
    let card = |notification, is_alert| Card { notification, question: None, is_alert };
    assert_eq!(
        fixture.changes(),
        [Change::Created(card(first, true)), Change::Updated(card(second, false))]
    );
}

#[tokio::test]
async fn a_closed_notification_frees_its_key_and_cannot_reopen_once_the_key_is_reused() {
    let fixture = Fixture::new();
    let first = fixture.send(json!({"title": "a", "key": "k"})).await;
    fixture.set_status(&first, Status::Resolved).await.unwrap();
    fixture.send(json!({"title": "b", "key": "k"})).await;
    fixture.send(json!({"title": "c", "key": "K"})).await;

    let refusal = fixture.set_status(&first, Status::Active).await.unwrap_err();
    assert_eq!(refusal.code(), ErrorCode::Invalid);
    assert_eq!(fixture.rows().await, ["a resolved", "b active", "c active"]);
}

#[tokio::test]
async fn sticky_notifications_follow_the_settings_and_are_listed_oldest_first() {
    // A duration of 0 makes a toast stay until it is dealt with.
    let fixture = Fixture::with_config(json!({"toastDurations": {"success": 0}}));
    let mut sent = Vec::new();
    for kind in ["blocked", "info", "success", "blocked", "input_required"] {
        sent.push(fixture.send(json!({"title": "a", "type": kind})).await);
    }
    fixture.set_status(&sent[3], Status::Resolved).await.unwrap();
    assert_eq!(
        fixture.broker.sticky_notification_ids().await.unwrap(),
        [0, 2, 4].map(|index| sent[index].id)
    );
}

#[tokio::test]
async fn repeating_a_submission_or_a_status_announces_nothing() {
    let mut fixture = Fixture::new();
    let submit = async |fixture: &Fixture| {
        fixture
            .broker
            .notify(draft(json!({"title": "a"})), "once".parse().ok(), Origin::default())
            .await
    };
    let first = submit(&fixture).await.unwrap();
    let closed = fixture.set_status(&first, Status::Dismissed).await.unwrap();
    assert_eq!(fixture.changes().len(), 2);

    assert_eq!(submit(&fixture).await.unwrap(), closed);
    assert_eq!(fixture.broker.set_status("once".into(), Status::Dismissed).await.unwrap(), closed);
    assert_eq!(fixture.changes(), []);

    // By now the notification has been deleted from the history, but its idempotency key is still
    // known.
    fixture.advance(DAY * 31);
    fixture.broker.run_housekeeping().await.unwrap();
    assert_eq!(submit(&fixture).await.unwrap_err().code(), ErrorCode::Conflict);
}

#[tokio::test]
async fn a_custom_type_brings_its_priority_and_style() {
    let custom = json!([{"id": "deploy", "displayName": "Deploy", "defaultPriority": "high"}]);
    let fixture = Fixture::with_config(json!({"customNotificationTypes": custom}));
    let sent = fixture.send(json!({"title": "a", "type": "deploy"})).await;
    assert_eq!(sent.priority, Priority::High);
    assert_eq!(fixture.broker.overview(None, 9).await.unwrap().styles[&sent.kind].label, "Deploy");
}

#[tokio::test]
async fn the_overview_has_the_longest_wait_and_the_latest_update_first() {
    let fixture = Fixture::new();
    assert!(fixture.broker.overview(None, 9).await.unwrap().first_run);
    for (title, kind) in [("a", "blocked"), ("b", "info"), ("c", "error"), ("d", "completed")] {
        fixture.send(json!({"title": title, "type": kind})).await;
    }
    let overview = fixture.broker.overview(None, 9).await.unwrap();
    let titles: String = overview
        .waiting
        .iter()
        .chain(&overview.recent)
        .map(|notification| &*notification.title)
        .collect();
    // The waits `a` and `c` come oldest first, and then the updates `d` and `b`, newest first.
    assert_eq!((&*titles, overview.summary.waiting, overview.summary.active), ("acdb", 2, 4));
}

#[tokio::test]
async fn age_dismisses_updates_and_prunes_history_but_never_ends_a_wait() {
    let fixture = Fixture::with_config(json!({"historyRetentionDays": 2}));
    fixture.send(json!({"title": "wait", "type": "input_required"})).await;
    fixture.send(json!({"title": "news"})).await;
    // The times add up. An update is dismissed after a day, and deleted two days after that.
    for (time, rows) in [
        (HOUR * 23, &["wait active", "news active"][..]),
        (HOUR, &["wait active", "news dismissed"]),
        (DAY * 2, &["wait active", "news dismissed"]),
        (MINUTE, &["wait active"]),
    ] {
        fixture.advance(time);
        fixture.broker.run_housekeeping().await.unwrap();
        assert_eq!(fixture.rows().await, rows);
    }
}

#[tokio::test]
async fn a_retention_of_zero_or_out_of_range_deletes_nothing() {
    for days in [0, 36_500] {
        let fixture = Fixture::with_config(json!({"historyRetentionDays": days}));
        let update = fixture.send(json!({"title": "news"})).await;
        fixture.set_status(&update, Status::Resolved).await.unwrap();
        fixture.advance(DAY * 4000);
        fixture.broker.run_housekeeping().await.unwrap();
        assert_eq!(fixture.rows().await, ["news resolved"]);
    }
}
