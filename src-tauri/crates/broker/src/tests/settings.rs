//! Tests pauses, quiet hours and the reloading of `config.json`.

use std::fs;

use agentnotify_model::{HOUR, Pause, PauseReason};

use super::*;

#[tokio::test]
async fn a_timed_pause_ends_by_itself_and_leaves_the_file_clean() {
    let mut fixture = Fixture::new();
    fixture.broker.settings().pause(Some(HOUR)).await.unwrap();
    let until = Some(fixture.clock.now() + HOUR);
    assert_eq!(
        fixture.changes(),
        [Change::Settings { pause: Some(Pause { reason: PauseReason::Requested, until }) }]
    );
    assert_eq!(fixture.broker.settings().next_pause_change(), until);

    fixture.advance(HOUR);
    fixture.broker.settings().refresh_pause().await.unwrap();
    assert_eq!(fixture.changes().last(), Some(&Change::Settings { pause: None }));
    assert!(
        !fs::read_to_string(fixture.broker.dir().config_path()).unwrap().contains("pausedUntil")
    );
}

#[tokio::test]
async fn quiet_hours_are_announced_once() {
    let mut fixture =
        Fixture::with_config(json!({"quietHours": {"start": "13:00", "end": "14:00"}}));
    // The fixture's clock starts at noon, so the announcements come at 13:00 and at 14:00.
    for (time, announcements) in [(HOUR / 2, 0), (HOUR / 2, 1), (HOUR / 2, 0), (HOUR / 2, 1)] {
        fixture.advance(time);
        fixture.broker.settings().refresh_pause().await.unwrap();
        assert_eq!(fixture.changes().len(), announcements);
    }
}

#[tokio::test]
async fn a_file_that_broke_meanwhile_is_left_alone() {
    let fixture = Fixture::new();
    fs::write(fixture.broker.dir().config_path(), "{\n  oops").unwrap();
    let refusal = fixture.broker.settings().pause(None).await.unwrap_err();
    assert!(refusal.to_string().contains("line 2"), "{refusal}");
    assert_eq!(fs::read_to_string(fixture.broker.dir().config_path()).unwrap(), "{\n  oops");
    assert_eq!(fixture.broker.settings().current_pause(), None);
}

#[tokio::test]
async fn a_reload_announces_only_a_change_and_survives_a_broken_or_missing_file() {
    let mut fixture = Fixture::new();
    let path = fixture.broker.dir().config_path();
    let token = fixture.broker.config().auth_token.clone();
    fs::write(&path, r#"{"maxVisibleToasts": 2}"#).unwrap();
    for announcements in [1, 0] {
        fixture.broker.settings().reload().await.unwrap();
        assert_eq!(fixture.changes().len(), announcements);
    }
    fs::write(&path, "{oops").unwrap();
    fixture.broker.settings().reload().await.unwrap();
    assert_eq!(fixture.rows().await, ["There is a mistake in config.json active"]);
    fs::remove_file(&path).unwrap();
    fixture.broker.settings().reload().await.unwrap();
    let config = fixture.broker.config();
    assert_eq!((config.max_visible_toasts, &config.auth_token), (2, &token));
}
