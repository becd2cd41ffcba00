//! Defines the settings in `config.json`, with their defaults and their valid values.
//!
//! [`Config`] is the only declaration of a setting. Its fields serialise under the file's own keys,
//! and that JSON is also what the API returns and what defines the known keys. To add a setting,
//! add a field and the line in [`Config::from_json`] that validates it.
//!
//! Keys are read in any letter case. An invalid value gives a warning and spoils no other setting.
//! Reading and saving the file itself is the job of the `platform` crate.

mod edits;
mod hotkey;
mod quick_replies;
mod quiet_hours;
mod quota;
mod sounds;
mod token;
mod types;

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::path::Path;
use std::time::Duration;

use edits::SettingPath;
pub use edits::{COLLECTION_KEYS, Edit, plan_edits};
use jiff::tz::TimeZone;
pub use quiet_hours::QuietHoursSettings;
pub use quota::{AccountSettings, QuotaSettings};
use serde::Serialize;
use serde_json::{Value, json};
pub use sounds::SoundSettings;
pub use token::Token;
pub use types::CustomType;
use types::{DEFAULT_TOAST_SECONDS, parse_custom_types, parse_toast_durations};

use crate::api::TypeStyle;
use crate::fields::Fields;
use crate::text::shorten;
use crate::{
    DAY, NotificationType, Pause, PauseReason, Priority, QuietHours, Timestamp, ValidationError,
};

/// The keys of `config.json` that AgentNotify writes as well as reads.
pub mod keys {
    /// The key of the API's port, which is written to a new file so that scripts can read it.
    pub const PORT: &str = "port";
    /// The key of the agents' token, which the broker writes when it makes or rotates one.
    pub const AUTH_TOKEN: &str = "authToken";
    /// The key of the number of days for which closed notifications are kept.
    pub const HISTORY_RETENTION_DAYS: &str = "historyRetentionDays";
    /// The key that the tray menu's item for starting at login changes.
    pub const LAUNCH_AT_STARTUP: &str = "launchAtStartup";
    /// The key that is true while the user has paused toasts.
    pub const PAUSE_NOTIFICATIONS: &str = "pauseNotifications";
    /// The key of the time at which a timed pause ends.
    pub const PAUSED_UNTIL: &str = "pausedUntil";
}

/// The most that `maxMetadataBytes` can be set to.
pub const MAX_METADATA_BYTES: usize = 1 << 20;
/// The most that `historyRetentionDays` can be set to.
pub const MAX_RETENTION_DAYS: u32 = 3650;
const DEFAULT_RETENTION_DAYS: u64 = 30;
const DEFAULT_HOTKEY: &str = "Ctrl+Super+A";

/// The settings in force, each under its key in `config.json`. The token is never included.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema), schema(as = Settings))]
pub struct Config {
    /// The loopback port on which the API and the web pages are served.
    pub port: u16,
    /// The global shortcut that opens the list, such as `Ctrl+Super+A`. Null for none.
    pub hotkey: Option<String>,
    /// The global shortcut that jumps to the next wait. Null for none.
    pub jump_hotkey: Option<String>,
    /// Whether the tray app starts at login.
    pub launch_at_startup: bool,
    /// The most toasts that are on screen at once.
    pub max_visible_toasts: usize,
    /// How many seconds a toast of each type stays. Zero keeps it until it is dealt with.
    pub toast_durations: BTreeMap<NotificationType, u32>,
    /// The notification types that the user has defined.
    pub custom_notification_types: Vec<CustomType>,
    /// Whether the user has paused toasts.
    pub pause_notifications: bool,
    /// The daily period without toasts, if one is set.
    pub quiet_hours: Option<QuietHoursSettings>,
    /// Whether an agent's toasts are left out while the user is looking at its terminal.
    pub quiet_while_looking: bool,
    /// How long without input it takes for the user to count as away.
    pub away_after_seconds: u64,
    /// How long a hook may keep its agent's own prompt hidden, in order to get the answer from
    /// AgentNotify, while the user is at the computer.
    pub withhold_prompt_seconds: u64,
    /// The replies that the card of a finished turn offers as buttons.
    pub quick_replies: Vec<String>,
    /// How long a working agent may show no sign of life before it counts as stalled. Zero turns
    /// this off.
    pub stalled_after_minutes: u32,
    /// A loopback address on which to take notifications from other machines at `/inbox`, in
    /// addition to the inbox socket.
    #[cfg_attr(feature = "openapi", schema(value_type = Option<String>))]
    pub inbox_addr: Option<SocketAddr>,
    /// How long closed notifications are kept. Zero keeps them for ever.
    pub history_retention_days: u64,
    /// The settings for sounds.
    #[serde(flatten)]
    pub sounds: SoundSettings,
    /// The settings for quota and token prices.
    #[serde(flatten)]
    pub quota: QuotaSettings,
    /// The largest request body that the API accepts.
    pub max_request_body_bytes: usize,
    /// How many requests agents may make in a second. Zero for no limit.
    pub rate_limit_per_second: u32,
    /// The most metadata that a notification may carry.
    pub max_metadata_bytes: usize,
    /// The token with which agents call the API. It is a secret, and is never serialised.
    #[serde(skip)]
    pub auth_token: Option<Token>,
    /// When a timed pause ends. The broker writes this key, and the API does not list it.
    #[serde(skip)]
    paused_until: Option<Timestamp>,
}

/// Parses an address such as `127.0.0.1:17777`. Only loopback addresses are accepted, since the
/// inbox listener, which takes notifications from other machines, is never open to a network.
pub fn parse_loopback(text: &str) -> Result<SocketAddr, ValidationError> {
    let text = text.trim().to_ascii_lowercase().replace("localhost:", "127.0.0.1:");
    match text.parse::<SocketAddr>() {
        Ok(address) if address.ip().is_loopback() => Ok(address),
        _ => Err(ValidationError::new(
            "it must be a loopback address with a port, such as 127.0.0.1:17777",
        )),
    }
}

fn parse_inbox_address(file: Fields<'_>) -> Result<Option<SocketAddr>, ValidationError> {
    let Some(text) = file.text("inboxAddr", 100)? else { return Ok(None) };
    Ok(Some(parse_loopback(text)?))
}

impl Config {
    /// Reads the settings from the file's JSON, and returns them with a warning for each invalid
    /// value, which takes its default. Fails only if `json` is not an object.
    pub fn from_json(json: &Value) -> Result<(Self, Vec<ValidationError>), ValidationError> {
        let file = Fields::from_value(json, "the file")?;
        let mut warnings = Warnings::default();
        // The arguments are the key, its lowest and highest valid value, and its default.
        let mut number = |name, min, max, default| {
            warnings.ok_or_warn(file.whole_number(name, min, max)).unwrap_or(default)
        };
        let config = Self {
            port: number(keys::PORT, 1, 65_535, 47_821) as u16,
            max_visible_toasts: number("maxVisibleToasts", 1, 20, 5) as usize,
            away_after_seconds: number("awayAfterSeconds", 1, 86_400, 180) as u64,
            withhold_prompt_seconds: number("withholdPromptSeconds", 0, 3000, 20) as u64,
            stalled_after_minutes: number("stalledAfterMinutes", 0, 1440, 20) as u32,
            max_request_body_bytes: number("maxRequestBodyBytes", 1, 16 << 20, 65_536) as usize,
            rate_limit_per_second: number("rateLimitPerSecond", 0, 1_000_000, 1000) as u32,
            max_metadata_bytes: number("maxMetadataBytes", 1, MAX_METADATA_BYTES as i64, 8192)
                as usize,
            // After an error this is zero, which keeps history for ever, and not the default.
            history_retention_days: warnings
                .ok_or_warn(parse_retention_days(file).map(Some))
                .unwrap_or(0),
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
            quiet_hours: warnings
                .ok_or_warn(prefix_error("quietHours", QuietHoursSettings::parse(file))),
            quick_replies: warnings
                .ok_or_warn(prefix_error("quickReplies", quick_replies::parse(file)))
                .unwrap_or_else(quick_replies::defaults),
            sounds: SoundSettings::parse(file, &mut warnings),
            quota: QuotaSettings::parse(file, &mut warnings),
            hotkey: parse_hotkey(file, &mut warnings),
            jump_hotkey: warnings.ok_or_warn(parse_written_hotkey(file, "jumpHotkey")),
            toast_durations: parse_toast_durations(file, &mut warnings),
            custom_notification_types: parse_custom_types(file, &mut warnings),
        };
        Ok((config, warnings.0))
    }

    /// Returns the value at a path such as `port` or `toastDurations.info`, in any letter case.
    /// `home` is the user's home folder, which an account's id may abbreviate as `~`.
    pub fn setting(&self, path: &str, home: Option<&Path>) -> Result<Value, ValidationError> {
        Ok(SettingPath::parse(path, home)?.value_in(&json!(self)))
    }

    /// Returns the file's top-level keys that have no effect: misspelled, or a later release's.
    pub fn unknown_keys(&self, file: &Value) -> Vec<String> {
        let settings = json!(self);
        let unlisted = [keys::AUTH_TOKEN, keys::PAUSED_UNTIL, "apiVersion", "$schema"];
        let known: Vec<_> = object_keys(&settings).chain(unlisted).collect();
        let is_known = |name: &str| known.iter().any(|key| key.eq_ignore_ascii_case(name));
        object_keys(file).filter(|name| !is_known(name)).map(str::to_owned).collect()
    }

    /// Returns `stalledAfterMinutes` as a duration, or `None` if it is turned off.
    pub fn stall_timeout(&self) -> Option<Duration> {
        Some(crate::MINUTE * self.stalled_after_minutes).filter(|timeout| !timeout.is_zero())
    }

    /// Returns `awayAfterSeconds` as a duration.
    pub fn away_timeout(&self) -> Duration {
        Duration::from_secs(self.away_after_seconds)
    }

    /// Returns `withholdPromptSeconds` as a duration.
    pub fn withhold_prompt_timeout(&self) -> Duration {
        Duration::from_secs(self.withhold_prompt_seconds)
    }

    /// Returns how long closed notifications are kept, or `None` if they are kept for ever.
    pub fn history_retention(&self) -> Option<Duration> {
        match self.history_retention_days {
            0 => None,
            days => Some(DAY * days as u32),
        }
    }

    /// Returns how long a toast of this type stays, or `None` if it stays until it is dealt with.
    pub fn toast_duration(&self, kind: &NotificationType) -> Option<Duration> {
        let seconds = match (self.toast_durations.get(kind), self.custom_type(kind)) {
            (Some(seconds), _) => *seconds,
            (None, Some(custom)) => custom.duration_seconds,
            (None, None) => DEFAULT_TOAST_SECONDS,
        };
        if seconds == 0 { None } else { Some(Duration::from_secs(seconds.into())) }
    }

    /// Returns the priority of a notification of this type that names none itself.
    pub fn default_priority(&self, kind: &NotificationType) -> Priority {
        self.custom_type(kind).map(|custom| custom.default_priority).unwrap_or_default()
    }

    /// Returns the label and colour of a type. Undefined and disabled types look like `info`.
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

    /// Returns the pause in force at `now`, if any. A requested pause outranks quiet hours.
    pub fn pause_at(&self, now: Timestamp, zone: &TimeZone) -> Option<Pause> {
        if self.pause_notifications && self.paused_until.is_none_or(|until| now < until) {
            return Some(Pause { reason: PauseReason::Requested, until: self.paused_until });
        }
        let hours = self.enabled_quiet_hours().filter(|hours| hours.contains(now, zone))?;
        Some(Pause { reason: PauseReason::QuietHours, until: hours.next_change(now, zone) })
    }

    /// Returns when the passing of time next changes the result of [`Self::pause_at`], if it will.
    pub fn next_pause_change(&self, now: Timestamp, zone: &TimeZone) -> Option<Timestamp> {
        match self.pause_at(now, zone) {
            Some(pause) => pause.until,
            None => self.enabled_quiet_hours()?.next_change(now, zone),
        }
    }

    /// Returns whether the file still holds the end of a timed pause that is over.
    pub fn has_expired_pause(&self, now: Timestamp) -> bool {
        self.paused_until.is_some_and(|until| until <= now)
    }

    /// Returns the quiet hours, unless they are turned off.
    fn enabled_quiet_hours(&self) -> Option<QuietHours> {
        let QuietHoursSettings { start, end, enabled } = self.quiet_hours?;
        if enabled { Some(QuietHours { start, end }) } else { None }
    }

    /// Lists the built-in types and the custom ones that the settings define.
    pub fn defined_types(&self) -> Vec<NotificationType> {
        let built_in = NotificationType::default_toast_seconds().map(|(kind, _)| kind);
        built_in
            .chain(self.custom_notification_types.iter().map(|custom| custom.id.clone()))
            .collect()
    }

    fn custom_type(&self, kind: &NotificationType) -> Option<&CustomType> {
        self.custom_notification_types.iter().find(|custom| custom.id == *kind && custom.enabled)
    }
}

impl Default for Config {
    fn default() -> Self {
        Self::from_json(&json!({})).expect("an empty object is a valid config").0
    }
}

/// The invalid values that were found while the file was read.
#[derive(Default)]
struct Warnings(Vec<ValidationError>);

impl Warnings {
    fn push(&mut self, reason: ValidationError) {
        self.0.push(reason);
    }

    /// Adds the warnings about one entry of the list `name`, each with the entry's position.
    fn append_for_entry(&mut self, name: &str, index: usize, entry_warnings: Self) {
        for reason in entry_warnings.0 {
            self.push(ValidationError::new(format!("{name}[{index}]: {reason}")));
        }
    }

    /// Returns the value that was read. An error is recorded, and the value then counts as absent.
    fn ok_or_warn<T>(&mut self, result: Result<Option<T>, ValidationError>) -> Option<T> {
        result.unwrap_or_else(|reason| {
            self.push(reason);
            None
        })
    }
}

/// Puts a setting's name in front of an error's text.
fn prefix_error<T>(name: &str, result: Result<T, ValidationError>) -> Result<T, ValidationError> {
    result.map_err(|reason| ValidationError::new(format!("{name}: {reason}")))
}

/// Reads `historyRetentionDays`. After an error the caller keeps history for ever, since the
/// default could delete what the user meant to keep. So a key that seems misspelled is an error.
fn parse_retention_days(file: Fields<'_>) -> Result<u64, ValidationError> {
    const NAME: &str = keys::HISTORY_RETENTION_DAYS;
    if let Some(days) = file.whole_number(NAME, 0, MAX_RETENTION_DAYS.into())? {
        return Ok(days as u64);
    }
    for (key, _) in file.entries() {
        let lower = key.to_ascii_lowercase();
        if !key.eq_ignore_ascii_case(NAME) && (lower.contains("hist") || lower.contains("reten")) {
            let key = shorten(key, 60);
            return Err(ValidationError::new(format!("{NAME} seems to be misspelled as {key:?}")));
        }
    }
    Ok(DEFAULT_RETENTION_DAYS)
}

/// Reads `hotkey`. Only for this setting does null mean "none" instead of "the default".
fn parse_hotkey(file: Fields<'_>, warnings: &mut Warnings) -> Option<String> {
    let is_present = file.entries().any(|(name, _)| name.eq_ignore_ascii_case("hotkey"));
    match parse_written_hotkey(file, "hotkey") {
        Ok(hotkey) if is_present => return hotkey,
        Ok(_) => {}
        Err(reason) => warnings.push(reason),
    }
    Some(DEFAULT_HOTKEY.to_owned())
}

fn parse_written_hotkey(file: Fields<'_>, key: &str) -> Result<Option<String>, ValidationError> {
    let Some(written) = file.string(key, 100)? else { return Ok(None) };
    hotkey::validate(&written).map_err(|reason| ValidationError::new(format!("{key} {reason}")))?;
    Ok(Some(written))
}

fn object_keys(object: &Value) -> impl Iterator<Item = &str> {
    object.as_object().into_iter().flat_map(|members| members.keys().map(String::as_str))
}

#[cfg(test)]
mod tests;
