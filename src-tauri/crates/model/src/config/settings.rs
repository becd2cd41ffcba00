//! The settings as the settings page and `agentnotify config` see and change them.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::edits::SettingPath;
use super::{Config, CustomType, QuotaSettings, SoundSettings, keys};
use crate::{DAY, NotificationType, ValidationError};

/// Every setting's value in force, under its key in `config.json`. The token is not among them.
#[derive(Debug, Clone, PartialEq, serde::Serialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Settings {
    pub port: u16,
    pub hotkey: Option<String>,
    pub launch_at_startup: bool,
    pub max_visible_toasts: usize,
    pub toast_durations: BTreeMap<NotificationType, u32>,
    pub custom_notification_types: Vec<CustomType>,
    pub pause_notifications: bool,
    pub quiet_hours: Option<QuietHoursSettings>,
    pub quiet_while_looking: bool,
    pub away_after_seconds: u64,
    pub withhold_prompt_seconds: u64,
    pub inbox_addr: Option<String>,
    /// Zero keeps the history for ever.
    pub history_retention_days: u64,
    #[serde(flatten)]
    pub sounds: SoundSettings,
    #[serde(flatten)]
    pub quota: QuotaSettings,
    pub max_request_body_bytes: usize,
    pub rate_limit_per_second: u32,
    pub max_metadata_bytes: usize,
}

/// In local `HH:MM`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct QuietHoursSettings {
    pub start: String,
    pub end: String,
    /// False turns them off, and keeps the times.
    pub enabled: bool,
}

impl Config {
    pub fn settings(&self) -> Settings {
        let time = |time: jiff::civil::Time| time.strftime("%H:%M").to_string();
        Settings {
            port: self.port,
            hotkey: self.hotkey.clone(),
            launch_at_startup: self.launch_at_startup,
            max_visible_toasts: self.max_visible_toasts,
            toast_durations: NotificationType::default_toast_seconds()
                .chain(self.toast_seconds.clone())
                .collect(),
            custom_notification_types: self.custom_types.clone(),
            pause_notifications: self.pause_notifications,
            quiet_hours: self.quiet_hours.map(|(hours, enabled)| QuietHoursSettings {
                start: time(hours.start),
                end: time(hours.end),
                enabled,
            }),
            quiet_while_looking: self.quiet_while_looking,
            away_after_seconds: self.away_timeout.as_secs(),
            withhold_prompt_seconds: self.withhold_prompt_timeout.as_secs(),
            inbox_addr: self.inbox_addr.map(|address| address.to_string()),
            history_retention_days: self.history_retention.unwrap_or_default().as_secs()
                / DAY.as_secs(),
            sounds: self.sounds.clone(),
            quota: self.quota.clone(),
            max_request_body_bytes: self.max_request_body_bytes,
            rate_limit_per_second: self.rate_limit_per_second,
            max_metadata_bytes: self.max_metadata_bytes,
        }
    }

    /// The value under a key such as `port` or `toastDurations.info`, in any letter case.
    pub fn setting(&self, path: &str, home: Option<&Path>) -> Result<Value, ValidationError> {
        Ok(SettingPath::parse(path, home)?.value_in(&json!(self.settings())))
    }

    /// The top-level keys of a file that have no effect: misspelled, or a later release's.
    pub fn unknown_keys(&self, file: &Value) -> Vec<String> {
        let settings = json!(self.settings());
        let others = [keys::AUTH_TOKEN, keys::PAUSED_UNTIL, "apiVersion", "$schema"];
        let known: Vec<_> = object_keys(&settings).chain(others).collect();
        let is_known = |name: &str| known.iter().any(|key| key.eq_ignore_ascii_case(name));
        object_keys(file).filter(|name| !is_known(name)).map(str::to_owned).collect()
    }
}

fn object_keys(object: &Value) -> impl Iterator<Item = &str> {
    object.as_object().into_iter().flat_map(|members| members.keys().map(String::as_str))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_settings_read_back_as_themselves() {
        let file = json!({
            "hotkey": null, "quietHours": {"start": "22:00", "end": "7:05"}, "soundVolume": 0.25,
            "typeSoundFiles": {"Error": "alert.wav"}, "customNotificationTypes": [{"id": "z"}, {"id": "a"}],
        });
        let settings = Config::from_json(&file).unwrap().0.settings();
        let (again, warnings) = Config::from_json(&json!(settings)).unwrap();
        assert_eq!((again.settings(), warnings), (settings, vec![]));
    }
}
