//! The settings as the settings page and `agentnotify config` see and change them.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::{Config, CustomType, QuotaSettings, Sounds, keys};
use crate::text::shorten;
use crate::{DAY, Invalid, NotificationType};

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
    pub quiet_hours: Option<Hours>,
    pub quiet_while_looking: bool,
    pub away_after_seconds: u64,
    pub inbox_addr: Option<String>,
    pub history_retention_days: u64,
    #[serde(flatten)]
    pub sounds: Sounds,
    #[serde(flatten)]
    pub quota: QuotaSettings,
    pub max_request_body_bytes: usize,
    pub rate_limit_per_second: u32,
    pub max_metadata_bytes: usize,
}

wire_types! {
    /// In local `HH:MM`.
    pub struct Hours {
        pub start: String,
        pub end: String,
    }
}

/// A key of `config.json` and its new value, or `None` to take the key out.
pub type Edit = (String, Option<Value>);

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
            quiet_hours: self
                .quiet_hours
                .map(|hours| Hours { start: time(hours.start), end: time(hours.end) }),
            quiet_while_looking: self.quiet_while_looking,
            away_after_seconds: self.away_after.as_secs(),
            inbox_addr: self.inbox_addr.map(|address| address.to_string()),
            history_retention_days: self.history_retention.as_secs() / DAY.as_secs(),
            sounds: self.sounds.clone(),
            quota: self.quota.clone(),
            max_request_body_bytes: self.max_request_body_bytes,
            rate_limit_per_second: self.rate_limit_per_second,
            max_metadata_bytes: self.max_metadata_bytes,
        }
    }

    /// The value under a key such as `port` or `toastDurations.info`, in any letter case.
    pub fn setting(&self, path: &str) -> Result<Value, Invalid> {
        let (key, entry) = self.locate(path)?;
        let value = json!(self.settings())[key].take();
        Ok(entry.map_or(value.clone(), |entry| value[entry].clone()))
    }

    /// What to write so that each key has its value. Null restores a default, or turns the hotkey
    /// off. A value that reading the file would warn of is refused, and with it all the others.
    pub fn edits(&self, changes: &Value) -> Result<Vec<Edit>, Invalid> {
        let changes =
            changes.as_object().ok_or_else(|| Invalid::new("the body must be a JSON object"))?;
        let (mut values, mut touched) = (json!(self.settings()), Vec::new());
        // Only the durations that the person chose are written back.
        values["toastDurations"] = json!(self.toast_seconds);
        for (path, value) in changes {
            let (key, entry) = self.locate(path)?;
            match entry {
                Some(entry) => values[&key]
                    .as_object_mut()
                    .into_iter()
                    .for_each(|entries| drop(entries.insert(entry.clone(), value.clone()))),
                None => values[&key] = value.clone(),
            }
            values[&key]
                .as_object_mut()
                .into_iter()
                .for_each(|entries| entries.retain(|_, value| !value.is_null()));
            touched.push(key);
        }
        let mut edits = Vec::new();
        for key in touched {
            let value = values[&key].clone();
            if let Some(reason) = Self::from_json(&json!({&key: value}))?.1.pop() {
                return Err(reason);
            }
            edits.extend(
                (key == keys::PAUSE_NOTIFICATIONS).then(|| (keys::PAUSED_UNTIL.to_owned(), None)),
            );
            let is_kept = !value.is_null() || key == "hotkey";
            edits.push((key, is_kept.then_some(value)));
        }
        Ok(edits)
    }

    /// The top-level keys of a file that have no effect: misspelled, or a later release's.
    pub fn unknown_keys(&self, file: &Value) -> Vec<String> {
        let settings = json!(self.settings());
        let others = [keys::AUTH_TOKEN, keys::PAUSED_UNTIL, "apiVersion", "$schema"];
        let known: Vec<_> = names(&settings).chain(others).collect();
        let is_known = |name: &str| known.iter().any(|key| key.eq_ignore_ascii_case(name));
        names(file).filter(|name| !is_known(name)).map(str::to_owned).collect()
    }

    /// The key as it is spelled, and the type after its dot.
    fn locate(&self, path: &str) -> Result<(String, Option<String>), Invalid> {
        let (name, entry) =
            path.split_once('.').map_or((path, None), |(name, entry)| (name, Some(entry)));
        let settings = json!(self.settings());
        let key = settings
            .as_object()
            .and_then(|all| all.keys().find(|key| key.eq_ignore_ascii_case(name)));
        match (key.map(String::as_str), entry) {
            (Some(key), None) => Ok((key.to_owned(), None)),
            (Some(key @ ("toastDurations" | "typeSoundFiles")), Some(entry)) => {
                Ok((key.to_owned(), Some(entry.parse::<NotificationType>()?.to_string())))
            }
            (Some(key @ "usagePrices"), Some(model)) => {
                Ok((key.to_owned(), Some(model.to_owned())))
            }
            _ if name.eq_ignore_ascii_case(keys::AUTH_TOKEN) => Err(Invalid::new(
                "authToken is not a setting: see agentnotify token, and config rotate-token",
            )),
            _ => Err(Invalid::new(format!(
                "there is no setting {:?}; agentnotify config get lists them",
                shorten(path, 60)
            ))),
        }
    }
}

fn names(object: &Value) -> impl Iterator<Item = &str> {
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

    #[test]
    fn an_edit_changes_one_entry_and_a_bad_one_is_refused() {
        let config =
            Config::from_json(&json!({"toastDurations": {"info": 1, "error": 2}})).unwrap().0;
        let edits = config
            .edits(&json!({"TOASTDURATIONS.Info": null, "port": null, "hotkey": null}))
            .unwrap();
        assert_eq!(
            json!(edits),
            json!([["toastDurations", {"error": 2}], ["port", null], ["hotkey", null]])
        );
        assert!(edits[1].1.is_none() && edits[2].1.is_some());
        for (changes, reason) in [
            (json!({"port": 0}), "port must be"),
            (json!({"toastDurations": 5, "toastDurations.info": 1}), "toastDurations"),
            (json!({"soundVolume": 2}), "from 0 to 1"),
            (json!({"defaultSoundFile": "../x.wav"}), "without a folder"),
            (json!({"hotkey": "Shift+A"}), "Ctrl, Alt or Super"),
            (json!({"hotkey": "Ctrl+Nope"}), "one key"),
            (json!({"authToken": "x"}), "not a setting"),
            (json!({"port.x": 1}), "no setting"),
        ] {
            assert!(config.edits(&changes).unwrap_err().to_string().contains(reason), "{changes}");
        }
    }
}
