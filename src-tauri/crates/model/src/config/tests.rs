//! Tests how the JSON of `config.json` is read into settings.

use serde_json::json;

use super::*;

/// Returns the settings in `json`, and the text of each warning.
fn read(json: Value) -> (Config, Vec<String>) {
    let (config, warnings) = Config::from_json(&json).unwrap();
    (config, warnings.iter().map(ValidationError::to_string).collect())
}

fn kind(id: &str) -> NotificationType {
    id.parse().unwrap()
}

#[test]
fn defaults_are_the_documented_ones() {
    let config = Config::default();
    assert_eq!((config.port, config.max_visible_toasts), (47_821, 5));
    assert_eq!(config.history_retention(), Some(DAY * 30));
    assert_eq!(config.hotkey.as_deref(), Some("Ctrl+Super+A"));
    let seconds = |id| config.toast_duration(&kind(id)).map(|duration| duration.as_secs());
    assert_eq!(
        ["completed", "warning", "error", "blocked", "other"].map(seconds),
        [Some(5), Some(12), Some(15), None, Some(7)]
    );
}

#[test]
fn the_settings_read_back_as_themselves() {
    let (config, _) = read(json!({
        "hotkey": null,
        "quietHours": {"start": "22:00", "end": "7:05"},
        "soundVolume": 0.25,
        "typeSoundFiles": {"Error": "alert.wav"},
        "customNotificationTypes": [{"id": "z"}, {"id": "a"}],
    }));
    assert_eq!(read(json!(config)), (config, vec![]));
}

#[test]
fn the_token_and_the_end_of_a_pause_are_not_serialised() {
    let (config, warnings) =
        read(json!({"authToken": "secret", "pausedUntil": "2026-01-01T22:30Z"}));
    assert_eq!((json!(config), warnings), (json!(Config::default()), vec![]));
}

#[test]
fn a_key_that_has_no_effect_is_named() {
    let file = json!({"Port": 1, "authtoken": "t", "soundVolume": 1, "soundEnabled": true});
    assert_eq!(Config::default().unknown_keys(&file), ["soundEnabled"]);
}

#[test]
fn an_invalid_value_takes_its_default_and_is_named() {
    for (key, value) in [
        ("port", json!(70_000)),
        ("port", json!("47821")),
        ("maxVisibleToasts", json!(0)),
        ("authToken", json!("a\nb")),
        ("hotkey", json!(5)),
        ("hotkey", json!("Shift+A")),
        ("jumpHotkey", json!("Ctrl+C")),
        ("launchAtStartup", json!("yes")),
        ("pausedUntil", json!("soon")),
        ("quietHours", json!({"start": "25:00", "end": "07:00"})),
        ("quietHours", json!({"start": "06:15", "end": "6:15"})),
        ("toastDurations", json!({"info": -1})),
        ("toastDurations", json!([])),
        ("customNotificationTypes", json!({})),
    ] {
        let (config, warnings) = read(json!({key: value}));
        assert_eq!(config, Config::default(), "{key}");
        assert!(warnings.len() == 1 && warnings[0].starts_with(key), "{key}: {warnings:?}");
    }
}

#[test]
fn null_is_unset_except_for_the_hotkey() {
    let nulls = json!({"port": null, "toastDurations": {"info": null}, "quietHours": null});
    assert_eq!(read(nulls), (Config::default(), vec![]));
    assert_eq!(read(json!({"Hotkey": null})).0.hotkey, None);
}

#[test]
fn a_retention_of_zero_or_one_that_cannot_be_read_keeps_everything() {
    for (file, warnings) in [
        (json!({"HistoryRetentionDays": 0}), 0),
        (json!({"historyRetentionDays": 9999}), 1),
        (json!({"historyRetentionDays": -1}), 1),
        (json!({"historyRetentionDays": "365"}), 1),
        (json!({"historyRetentionDays": 0.5}), 1),
        (json!({"historyRetensionDays": 365}), 1),
    ] {
        let (config, found) = read(file.clone());
        assert_eq!((config.history_retention(), found.len()), (None, warnings), "{file}");
    }
}

#[test]
fn a_hotkey_leaves_common_shortcuts_alone() {
    for keys in ["Ctrl+C", "control + KeyV", "CmdOrCtrl+Z", "Cmd+Q", "Shift+Ctrl+C", "Alt+F4"] {
        assert!(hotkey::validate(keys).unwrap_err().contains("other programs"), "{keys}");
    }
    for keys in ["Ctrl+Super+A", "Ctrl+Alt+C", "Ctrl+Shift+A", "Alt+Space", "Ctrl+F9", "F9"] {
        assert_eq!(hotkey::validate(keys), Ok(()), "{keys}");
    }
}

#[test]
fn a_mistake_in_one_account_or_price_spoils_no_other() {
    let (config, warnings) = read(json!({
        "quotaAccounts": [
            {"id": "claude", "lable": "a"},
            {"di": "x"},
            {"id": "codex", "hidden": true},
        ],
        "usagePrices": {"bad": {"input": 1}, "good": {"input": 1, "output": 2}},
    }));
    assert!(
        config.quota.account_settings("claude").is_some()
            && !config.quota.is_account_visible("codex")
    );
    assert_eq!(Vec::from_iter(config.quota.usage_prices.keys()), ["good"]);
    assert!(warnings[0].starts_with("quotaAccounts[0]: "), "{warnings:?}");
}

#[test]
fn quiet_hours_that_are_turned_off_keep_their_times_and_pause_nothing() {
    let (config, _) =
        read(json!({"quietHours": {"start": "22:00", "end": "07:00", "enabled": false}}));
    let night = "2026-01-01T23:00Z".parse().unwrap();
    assert_eq!(config.pause_at(night, &TimeZone::UTC), None);
    assert_eq!(config.next_pause_change(night, &TimeZone::UTC), None);
    assert_eq!(json!(config)["quietHours"]["start"], "22:00");
}

#[test]
fn a_custom_type_with_a_bad_id_is_dropped_and_a_bad_field_takes_its_default() {
    let (config, warnings) = read(json!({"customNotificationTypes": [
        {
            "id": "Deploy", "displayName": "Deployed", "defaultPriority": "High",
            "durationSeconds": 0, "accentColor": "red",
        },
        {"id": "deploy", "displayName": "Repeated"},
        {"id": "error", "durationSeconds": 1},
        {"id": "9"},
        {"id": "off", "defaultPriority": "critical", "enabled": false},
    ]}));
    let expected = TypeStyle { label: "Deployed".into(), accent_color: Some("#4A90D9".into()) };
    assert_eq!(config.type_style(&kind("deploy")), expected);
    assert_eq!(config.default_priority(&kind("deploy")), Priority::High);
    assert_eq!(config.toast_duration(&kind("deploy")), None);
    assert_eq!(config.toast_duration(&kind("error")), Some(Duration::from_secs(15)));
    assert_eq!(config.type_style(&kind("off")), config.type_style(&kind("info")));
    assert_eq!(config.default_priority(&kind("off")), Priority::Normal);
    // One each for the colour, the repeated id, the built-in id and the id "9".
    assert_eq!(warnings.len(), 4, "{warnings:?}");
}

#[test]
fn a_timed_pause_gives_way_to_quiet_hours() {
    let (config, _) = read(json!({
        "pauseNotifications": true,
        "pausedUntil": "2026-01-01T22:30Z",
        "quietHours": {"start": "22:00", "end": "7:00"},
    }));
    let reason =
        |now: &str| config.pause_at(now.parse().unwrap(), &TimeZone::UTC).map(|pause| pause.reason);
    assert_eq!(reason("2026-01-01T22:29Z"), Some(PauseReason::Requested));
    assert_eq!(reason("2026-01-01T22:30Z"), Some(PauseReason::QuietHours));
    assert_eq!(reason("2026-01-02T07:00Z"), None);
}

#[test]
fn custom_types_past_the_limit_are_left_out() {
    let types: Vec<_> = (0..600).map(|n| json!({"id": format!("t{n}")})).collect();
    let (config, warnings) = read(json!({"customNotificationTypes": types}));
    assert_eq!(config.custom_notification_types.len(), 500);
    assert_eq!(warnings, ["customNotificationTypes must be a list of up to 500"]);
}
