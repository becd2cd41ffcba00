//! Reads the `quietHours` setting: a daily period in which no toasts are shown.

use jiff::civil::Time;
use serde::Serialize;

use crate::ValidationError;
use crate::fields::{Fields, required};

const TIME_FORMAT: &str = "%H:%M";

/// A daily period without toasts, in local time. It may cross midnight.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct QuietHoursSettings {
    /// When the period begins, as `HH:MM`.
    #[serde(with = "clock_time")]
    #[cfg_attr(feature = "openapi", schema(value_type = String))]
    pub start: Time,
    /// When the period ends, as `HH:MM`.
    #[serde(with = "clock_time")]
    #[cfg_attr(feature = "openapi", schema(value_type = String))]
    pub end: Time,
    /// Whether the period applies. False turns it off and keeps the times.
    pub enabled: bool,
}

impl QuietHoursSettings {
    /// Reads `quietHours` from the file, or returns `None` if it is not set.
    pub(super) fn parse(file: Fields<'_>) -> Result<Option<Self>, ValidationError> {
        let Some(value) = file.get("quietHours") else { return Ok(None) };
        let hours = Fields::from_value(value, "the value")?;
        let time = |name| {
            Time::strptime(TIME_FORMAT, required(name, hours.text(name, 100)?)?)
                .map_err(|_| ValidationError::new(format!("{name} must be a time such as 22:30")))
        };
        let start = time("start")?;
        let end = time("end")?;
        if start == end {
            return Err(ValidationError::new("the start and the end must be different times"));
        }
        Ok(Some(Self { start, end, enabled: hours.flag("enabled")?.unwrap_or(true) }))
    }
}

/// Serialises a time without the seconds that jiff would add.
mod clock_time {
    use super::{TIME_FORMAT, Time};

    pub fn serialize<S: serde::Serializer>(time: &Time, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&time.strftime(TIME_FORMAT))
    }
}
