//! The meaning of `config.json`. Reading and saving the file is the platform crate's job.

mod edits;
mod hotkey;
mod quota;
mod settings;
mod sounds;

use std::collections::BTreeMap;
use std::fmt;
use std::net::SocketAddr;
use std::time::Duration;

pub use edits::{COLLECTION_KEYS, Edit, plan_edits};
use jiff::civil::Time;
use jiff::tz::TimeZone;
pub use quota::{AccountSettings, QuotaSettings};
use serde::{Deserialize, Serialize};
use serde_json::Value;
pub use settings::{QuietHoursSettings, Settings};
pub use sounds::SoundSettings;

use crate::api::TypeStyle;
use crate::fields::{Fields, required, whole_number};
use crate::text::shorten;
use crate::{
    DAY, NotificationType, Pause, PauseReason, Priority, QuietHours, Timestamp, ValidationError,
};

/// The keys that the programs write as well as read.
pub mod keys {
    pub const PORT: &str = "port";
    pub const AUTH_TOKEN: &str = "authToken";
    pub const HISTORY_RETENTION_DAYS: &str = "historyRetentionDays";
    pub const LAUNCH_AT_STARTUP: &str = "launchAtStartup";
    pub const PAUSE_NOTIFICATIONS: &str = "pauseNotifications";
    pub const PAUSED_UNTIL: &str = "pausedUntil";
}

/// The most that `maxMetadataBytes` can be set to.
pub const MAX_METADATA_BYTES: usize = 1 << 20;
/// The most that `historyRetentionDays` can be set to.
pub const MAX_RETENTION_DAYS: u32 = 3650;
const MAX_TOAST_SECONDS: i64 = 86_400;
const DEFAULT_TOAST_SECONDS: u32 = 7;
const MAX_CUSTOM_TYPES: usize = 500;

#[derive(Debug, Clone, PartialEq)]
pub struct Config {
    pub port: u16,
    pub auth_token: Option<Token>,
    pub max_visible_toasts: usize,
    pub hotkey: Option<String>,
    pub away_timeout: Duration,
    /// How long a hook may withhold its agent's own prompt while the person is at the desk.
    pub withhold_prompt_timeout: Duration,
    /// Where to serve `/inbox`, besides the inbox socket.
    pub inbox_addr: Option<SocketAddr>,
    pub quiet_while_looking: bool,
    /// How long closed notifications are kept. `None` keeps them for ever.
    pub history_retention: Option<Duration>,
    pub launch_at_startup: bool,
    pub max_request_body_bytes: usize,
    /// Zero for no limit.
    pub rate_limit_per_second: u32,
    pub max_metadata_bytes: usize,
    pub sounds: SoundSettings,
    pub quota: QuotaSettings,
    pause_notifications: bool,
    paused_until: Option<Timestamp>,
    /// The hours, and whether they are turned on.
    quiet_hours: Option<(QuietHours, bool)>,
    toast_seconds: BTreeMap<NotificationType, u32>,
    custom_types: Vec<CustomType>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct CustomType {
    pub id: NotificationType,
    pub display_name: String,
    pub accent_color: String,
    pub default_priority: Priority,
    pub duration_seconds: u32,
    pub enabled: bool,
}

/// An address such as `127.0.0.1:17777`. The inbox is never open to a network.
pub fn parse_loopback(text: &str) -> Result<SocketAddr, ValidationError> {
    let address = text.trim().to_ascii_lowercase().replace("localhost:", "127.0.0.1:").parse().ok();
    let address = address.filter(|address: &SocketAddr| address.ip().is_loopback());
    address.ok_or_else(|| {
        ValidationError::new("it must be a loopback address with a port, such as 127.0.0.1:17777")
    })
}

fn parse_inbox_address(file: Fields<'_>) -> Result<Option<SocketAddr>, ValidationError> {
    file.text("inboxAddr", 100)?.map(parse_loopback).transpose()
}

impl Config {
    /// Reads the settings. An invalid value is ignored, and is named in the warnings.
    pub fn from_json(json: &Value) -> Result<(Self, Vec<ValidationError>), ValidationError> {
        let file = Fields::from_value(json, "the file")?;
        let mut warnings = Warnings::default();
        let mut number = |name, min, max, default| {
            warnings.ok_or_warn(file.whole_number(name, min, max)).unwrap_or(default)
        };
        let config = Self {
            port: number(keys::PORT, 1, 65_535, 47_821) as u16,
            max_visible_toasts: number("maxVisibleToasts", 1, 20, 5) as usize,
            away_timeout: Duration::from_secs(number("awayAfterSeconds", 1, 86_400, 180) as u64),
            withhold_prompt_timeout: Duration::from_secs(number(
                "withholdPromptSeconds",
                0,
                3000,
                20,
            ) as u64),
            max_request_body_bytes: number("maxRequestBodyBytes", 1, 16 << 20, 65_536) as usize,
            rate_limit_per_second: number("rateLimitPerSecond", 0, 1_000_000, 1000) as u32,
            max_metadata_bytes: number("maxMetadataBytes", 1, MAX_METADATA_BYTES as i64, 8192)
                as usize,
            history_retention: warnings.ok_or_warn(parse_history_retention(file)),
            auth_token: warnings.ok_or_warn(file.parsed(keys::AUTH_TOKEN)),
            inbox_addr: warnings.ok_or_warn(prefix_error("inboxAddr", parse_inbox_address(file))),
            quiet_while_looking: warnings
                .ok_or_warn(file.flag("quietWhileLooking"))
                .unwrap_or(true),
            launch_at_startup: warnings
                .ok_or_warn(file.flag(keys::LAUNCH_AT_STARTUP))
                .unwrap_or(false),
            pause_notifications: warnings
                .ok_or_warn(file.flag(keys::PAUSE_NOTIFICATIONS))
                .unwrap_or(false),
            paused_until: warnings
                .ok_or_warn(prefix_error(keys::PAUSED_UNTIL, file.parsed(keys::PAUSED_UNTIL))),
            quiet_hours: warnings.ok_or_warn(prefix_error("quietHours", parse_quiet_hours(file))),
            sounds: SoundSettings::parse(file, &mut warnings),
            quota: QuotaSettings::parse(file, &mut warnings),
            hotkey: parse_hotkey(file, &mut warnings),
            toast_seconds: parse_toast_seconds(file, &mut warnings),
            custom_types: parse_custom_types(file, &mut warnings),
        };
        Ok((config, warnings.0))
    }

    /// How long a toast of this type stays; `None` when it stays until it is dealt with.
    pub fn toast_duration(&self, kind: &NotificationType) -> Option<Duration> {
        let seconds = (self.toast_seconds.get(kind).copied())
            .or_else(|| Some(kind.built_in()?.toast_seconds))
            .or_else(|| Some(self.custom_type(kind)?.duration_seconds))
            .unwrap_or(DEFAULT_TOAST_SECONDS);
        (seconds > 0).then(|| Duration::from_secs(seconds.into()))
    }

    pub fn default_priority(&self, kind: &NotificationType) -> Priority {
        self.custom_type(kind).map(|custom| custom.default_priority).unwrap_or_default()
    }

    /// Undefined and disabled types look like `info`.
    pub fn type_style(&self, kind: &NotificationType) -> TypeStyle {
        match (kind.built_in(), self.custom_type(kind)) {
            (Some(built_in), _) => {
                TypeStyle { label: built_in.label.to_owned(), accent_color: None }
            }
            (None, Some(custom)) => TypeStyle {
                label: custom.display_name.clone(),
                accent_color: Some(custom.accent_color.clone()),
            },
            (None, None) => self.type_style(&NotificationType::INFO),
        }
    }

    /// The pause in force at `now`.
    pub fn pause_at(&self, now: Timestamp, zone: &TimeZone) -> Option<Pause> {
        if self.pause_notifications && self.paused_until.is_none_or(|until| now < until) {
            return Some(Pause { reason: PauseReason::Requested, until: self.paused_until });
        }
        let hours = self.enabled_quiet_hours().filter(|hours| hours.contains(now, zone))?;
        Some(Pause { reason: PauseReason::QuietHours, until: hours.next_change(now, zone) })
    }

    /// When time alone next changes [`Self::pause`].
    pub fn next_pause_change(&self, now: Timestamp, zone: &TimeZone) -> Option<Timestamp> {
        match self.pause_at(now, zone) {
            Some(pause) => pause.until,
            None => self.enabled_quiet_hours()?.next_change(now, zone),
        }
    }

    /// Whether the file still holds the end of a pause that is over.
    pub fn has_expired_pause(&self, now: Timestamp) -> bool {
        self.paused_until.is_some_and(|until| until <= now)
    }

    /// Returns the quiet hours, unless they are turned off.
    fn enabled_quiet_hours(&self) -> Option<QuietHours> {
        let (hours, enabled) = self.quiet_hours?;
        enabled.then_some(hours)
    }

    /// Lists the built-in types and the custom ones that the settings define.
    pub fn defined_types(&self) -> Vec<NotificationType> {
        let built_in = NotificationType::default_toast_seconds().map(|(kind, _)| kind);
        built_in.chain(self.custom_types.iter().map(|custom| custom.id.clone())).collect()
    }

    fn custom_type(&self, kind: &NotificationType) -> Option<&CustomType> {
        self.custom_types.iter().find(|custom| custom.id == *kind && custom.enabled)
    }
}

impl Default for Config {
    fn default() -> Self {
        Self::from_json(&serde_json::json!({})).expect("an empty object is a valid config").0
    }
}

#[derive(Default)]
struct Warnings(Vec<ValidationError>);

impl Warnings {
    fn ok_or_warn<T>(&mut self, result: Result<Option<T>, ValidationError>) -> Option<T> {
        result.unwrap_or_else(|reason| {
            self.0.push(reason);
            None
        })
    }
}

fn prefix_error<T>(name: &str, result: Result<T, ValidationError>) -> Result<T, ValidationError> {
    result.map_err(|reason| ValidationError::new(format!("{name}: {reason}")))
}

/// Reads how long history is kept. `None` is for ever, and so is a value that cannot be read:
/// the default could delete what the person meant to keep.
fn parse_history_retention(file: Fields<'_>) -> Result<Option<Duration>, ValidationError> {
    const NAME: &str = keys::HISTORY_RETENTION_DAYS;
    if let Some(days) = file.whole_number(NAME, 0, MAX_RETENTION_DAYS.into())? {
        return Ok((days > 0).then_some(DAY * days as u32));
    }
    for (key, _) in file.entries() {
        let lower = key.to_ascii_lowercase();
        if !key.eq_ignore_ascii_case(NAME) && (lower.contains("hist") || lower.contains("reten")) {
            let key = shorten(key, 60);
            return Err(ValidationError::new(format!("{NAME} seems to be misspelled as {key:?}")));
        }
    }
    Ok(Some(DAY * 30))
}

fn parse_hotkey(file: Fields<'_>, warnings: &mut Warnings) -> Option<String> {
    // Only here does null mean "none" instead of "the default".
    let present = file.entries().any(|(name, _)| name.eq_ignore_ascii_case("hotkey"));
    let checked =
        |name: Option<String>| name.as_deref().map(hotkey::validate).transpose().map(|_| name);
    match file.string("hotkey", 100).and_then(checked) {
        Ok(hotkey) if present => hotkey,
        unusable => warnings.ok_or_warn(unusable).or_else(|| Some("Ctrl+Super+A".to_owned())),
    }
}

fn parse_quiet_hours(file: Fields<'_>) -> Result<Option<(QuietHours, bool)>, ValidationError> {
    let Some(value) = file.get("quietHours") else { return Ok(None) };
    let hours = Fields::from_value(value, "the value")?;
    let time = |name| {
        Time::strptime("%H:%M", required(name, hours.text(name, 100)?)?)
            .map_err(|_| ValidationError::new(format!("{name} must be a time such as 22:30")))
    };
    let (start, end) = (time("start")?, time("end")?);
    if start == end {
        return Err(ValidationError::new("the start and the end must be different times"));
    }
    Ok(Some((QuietHours { start, end }, hours.flag("enabled")?.unwrap_or(true))))
}

fn parse_toast_seconds(
    file: Fields<'_>,
    warnings: &mut Warnings,
) -> BTreeMap<NotificationType, u32> {
    const NAME: &str = "toastDurations";
    let durations = warnings
        .ok_or_warn(file.get(NAME).map(|value| Fields::from_value(value, NAME)).transpose());
    let entry = |kind: &str, seconds| {
        let seconds = whole_number(seconds, kind, 0, MAX_TOAST_SECONDS)?;
        Ok(Some((prefix_error(kind, kind.parse())?, seconds as u32)))
    };
    (durations.into_iter().flat_map(Fields::entries))
        .filter(|(_, seconds)| !seconds.is_null())
        .filter_map(|(kind, seconds)| warnings.ok_or_warn(prefix_error(NAME, entry(kind, seconds))))
        .collect()
}

fn parse_custom_types(file: Fields<'_>, warnings: &mut Warnings) -> Vec<CustomType> {
    const NAME: &str = "customNotificationTypes";
    let not_a_list = || ValidationError::new(format!("{NAME} must be a list"));
    let list = file.get(NAME).map(|value| value.as_array().ok_or_else(not_a_list)).transpose();

    let mut types = Vec::new();
    for (index, value) in warnings.ok_or_warn(list).into_iter().flatten().enumerate() {
        if index == MAX_CUSTOM_TYPES {
            warnings
                .0
                .push(ValidationError::new(format!("{NAME} must be a list of up to {index}")));
            break;
        }
        let mut problems = Warnings::default();
        let entry = parse_custom_type(value, &types, &mut problems).map(Some);
        types.extend(problems.ok_or_warn(entry));
        let located = |reason| ValidationError::new(format!("{NAME}[{index}]: {reason}"));
        warnings.0.extend(problems.0.into_iter().map(located));
    }
    types
}

fn parse_custom_type(
    value: &Value,
    earlier: &[CustomType],
    warnings: &mut Warnings,
) -> Result<CustomType, ValidationError> {
    let fields = Fields::from_value(value, "an entry")?;
    let id: NotificationType = required("id", fields.parsed("id")?)?;
    if id.built_in().is_some() || earlier.iter().any(|custom| custom.id == id) {
        return Err(ValidationError::new(format!("the type {id} exists already")));
    }
    let names =
        ["id", "displayName", "accentColor", "defaultPriority", "durationSeconds", "enabled"];
    warnings.ok_or_warn(fields.deny_unknown_fields("an entry", &names).map(Some));
    let seconds = fields.whole_number("durationSeconds", 0, MAX_TOAST_SECONDS);
    let custom = CustomType {
        display_name: warnings
            .ok_or_warn(fields.string("displayName", 100))
            .unwrap_or(id.to_string()),
        accent_color: warnings
            .ok_or_warn(parse_accent_color(fields))
            .unwrap_or("#4A90D9")
            .to_owned(),
        default_priority: warnings.ok_or_warn(fields.parsed("defaultPriority")).unwrap_or_default(),
        duration_seconds: warnings.ok_or_warn(seconds).map_or(DEFAULT_TOAST_SECONDS, |s| s as u32),
        enabled: warnings.ok_or_warn(fields.flag("enabled")).unwrap_or(true),
        id,
    };
    Ok(custom)
}

fn parse_accent_color(fields: Fields<'_>) -> Result<Option<&str>, ValidationError> {
    let is_hex = |digits: &str| digits.len() == 6 && digits.bytes().all(|b| b.is_ascii_hexdigit());
    match fields.text("accentColor", 100)? {
        Some(color) if !color.strip_prefix('#').is_some_and(is_hex) => {
            Err(ValidationError::new("accentColor must be a colour such as #4A90D9"))
        }
        color => Ok(color),
    }
}

/// A bearer credential. It does not show in debug output.
#[derive(Clone, PartialEq, Eq)]
pub struct Token(String);

impl Token {
    pub fn expose(&self) -> &str {
        &self.0
    }
}

impl std::str::FromStr for Token {
    type Err = ValidationError;

    fn from_str(text: &str) -> Result<Self, ValidationError> {
        let text = text.trim();
        // It travels in an HTTP header.
        if !(1..=512).contains(&text.len()) || !text.bytes().all(|b| (b' '..=b'~').contains(&b)) {
            return Err(ValidationError::new(
                "authToken must be 1 to 512 printable ASCII characters",
            ));
        }
        Ok(Self(text.to_owned()))
    }
}

impl fmt::Debug for Token {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Token(..)")
    }
}

#[cfg(test)]
mod tests;
