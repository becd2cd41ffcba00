//! Defines the report of how long agents have waited for the user.
//!
//! Here a *wait* is a time in which an agent could go on only through the user: at a permission
//! prompt, at a question, or after a finished turn that the user then followed up. The broker
//! stores a [`WaitRecord`] when a wait ends, and [`WaitReport::new`] adds the records up.

mod allow_rule;
mod commands;
mod presence;
mod record;
mod report;

pub use allow_rule::AllowRule;
pub use commands::{ApprovedCommand, CommandRequest, IN_POWERSHELL, most_approved};
use jiff::ToSpan;
use jiff::tz::TimeZone;
pub use presence::{PRESENCE_INTERVAL, PresenceLog, PresenceSpan};
pub use record::{MAX_FOLLOW_UP_DELAY, Verdict, WaitEnd, WaitKind, WaitRecord};
use serde::{Deserialize, Serialize};

use crate::usage::UsageQuery;
use crate::{DAY, Timestamp, ValidationError};

/// The most days that one report covers.
const MAX_DAYS: u32 = 366;
/// The number of calendar days, ending with today, that a report covers by default.
const DEFAULT_DAYS: i32 = 7;

/// The period that a report covers.
#[derive(Debug, Clone)]
pub struct WaitPeriod {
    /// Its start.
    pub since: Timestamp,
    /// Its end, which is the time of the request.
    pub until: Timestamp,
    /// The time zone in which days begin and end.
    pub zone: TimeZone,
}

/// How long agents waited for the user in a period, and what for.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct WaitReport {
    /// The start of the period.
    pub since: Timestamp,
    /// The end of the period.
    pub until: Timestamp,
    /// The IANA name of the zone in which days were counted, or `local`.
    pub timezone: String,
    /// The figures of all waits.
    pub totals: WaitFigures,
    /// The figures of the waits at permission prompts and questions.
    pub prompts: WaitFigures,
    /// The figures of the waits after finished turns.
    pub turns: WaitFigures,
    /// The days on which an agent waited, oldest first.
    pub days: Vec<WaitGroup>,
    /// The projects, longest wait first.
    pub projects: Vec<WaitGroup>,
    /// Where the user ended the waits, commonest first.
    pub sources: Vec<WaitSource>,
    /// The commands that were approved most often.
    pub commands: Vec<ApprovedCommand>,
    /// A sentence for each thing that the figures leave out or cannot tell.
    pub notes: Vec<String>,
}

/// The waits of one day or project.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct WaitGroup {
    /// The day, as `2026-05-26`, or the project. It is empty for the waits that had no project.
    pub key: String,
    /// The group's figures.
    #[serde(flatten)]
    pub figures: WaitFigures,
}

/// The number and the length of some waits. Times of different agents add up.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct WaitFigures {
    /// How many waits there were. One that spans midnight counts on its first day.
    pub count: u64,
    /// The sum of the next three times, in milliseconds.
    pub total_ms: u64,
    /// The time in which the user was at the desk.
    pub at_desk_ms: u64,
    /// The time in which the user was away.
    pub away_ms: u64,
    /// The time in which it is not known where the user was.
    pub unknown_ms: u64,
    /// The median length of the waits that the user ended. Null if there were none.
    pub median_ms: Option<u64>,
}

/// One place in which the user ended waits.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct WaitSource {
    /// `terminal`, or an answer's or a reply's `source`, such as `toast` or `telegram`.
    pub source: String,
    /// The place's name on screen.
    pub label: String,
    /// How many waits were ended there.
    pub count: u64,
    /// The median length of those waits, in milliseconds.
    pub median_ms: u64,
}

impl WaitPeriod {
    /// Builds a period from a request's parameters. Without a zone's name, `local_zone` is used.
    pub fn parse(
        since: Option<&str>,
        zone: Option<&str>,
        local_zone: TimeZone,
        now: Timestamp,
    ) -> Result<Self, ValidationError> {
        let zone = match zone {
            Some(name) => UsageQuery::parse_zone(name)?,
            None => local_zone,
        };
        let since = match since {
            Some(text) => text.parse().map_err(|_| {
                ValidationError::new("since must be a time such as 2026-05-26T00:00:00Z")
            })?,
            None => start_of_day(now, 1 - DEFAULT_DAYS, &zone).unwrap_or(now),
        };
        if since > now {
            return Err(ValidationError::new(
                "since is in the future; give a time that has passed",
            ));
        }
        Ok(Self { since: since.max(now - DAY * MAX_DAYS), until: now, zone })
    }
}

/// Returns when the day begins that is `days_later` days after that of `time`. Returns `None`
/// beyond the calendar's end.
fn start_of_day(time: Timestamp, days_later: i32, zone: &TimeZone) -> Option<Timestamp> {
    let day = time.in_zone(zone).date().checked_add(days_later.days()).ok()?;
    Some(zone.to_timestamp(day.to_datetime(jiff::civil::Time::midnight())).ok()?.into())
}

#[cfg(test)]
mod tests;
