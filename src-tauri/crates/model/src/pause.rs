//! Defines pauses and quiet hours, the times during which no toast or sound alerts the user.

use jiff::civil::Time;
use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};

use crate::Timestamp;
use crate::check::Check;

/// A time without toasts. Notifications are still stored and listed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Pause {
    /// Why alerts are paused.
    pub reason: PauseReason,
    /// When the pause ends. Null when it lasts until the user resumes.
    pub until: Option<Timestamp>,
}

/// The cause of a pause.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub enum PauseReason {
    /// The user asked for the pause.
    Requested,
    /// The daily quiet hours are in effect.
    QuietHours,
}

impl Pause {
    /// Returns a phrase such as `paused`, `paused until 14:30` or `quiet hours until 07:00`.
    pub fn describe(&self, now: Timestamp, zone: &TimeZone) -> String {
        let reason = match self.reason {
            PauseReason::Requested => "paused",
            PauseReason::QuietHours => "quiet hours",
        };
        match self.until {
            Some(until) => format!("{reason} until {}", until.format_local(now, zone)),
            None => reason.to_owned(),
        }
    }

    /// Returns the warning with which `doctor` explains that nothing is shown.
    pub fn doctor_check(&self, now: Timestamp, zone: &TimeZone) -> Check {
        let remedy = match self.reason {
            PauseReason::Requested => "Resume in the Inbox, or run `agentnotify resume`.",
            PauseReason::QuietHours => "Change the quiet hours in Settings, or turn them off.",
        };
        let detail = format!("no toasts or sounds: {}", self.describe(now, zone));
        Check::warning("pause", detail, remedy)
    }
}

/// A daily pause in local time, which may cross midnight.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct QuietHours {
    /// The first moment of the quiet hours.
    pub start: Time,
    /// The first moment after the quiet hours.
    pub end: Time,
}

impl QuietHours {
    /// Returns whether `now` falls within the quiet hours in this time zone.
    pub fn contains(&self, now: Timestamp, zone: &TimeZone) -> bool {
        let time = now.in_zone(zone).time();
        if self.start <= self.end {
            (self.start..self.end).contains(&time)
        } else {
            // The quiet hours cross midnight, so they are everything outside the span from end to
            // start.
            !(self.end..self.start).contains(&time)
        }
    }

    /// Returns when the quiet hours next begin or end, or `None` at the end of the calendar.
    pub fn next_change(&self, now: Timestamp, zone: &TimeZone) -> Option<Timestamp> {
        let time = if self.contains(now, zone) { self.end } else { self.start };
        let today = now.in_zone(zone).date();
        [today, today.tomorrow().ok()?]
            .into_iter()
            .filter_map(|day| zone.to_timestamp(day.to_datetime(time)).ok())
            .map(Timestamp::from)
            .find(|change| *change > now)
    }
}

#[cfg(test)]
mod tests {
    use jiff::civil::time;

    use super::*;

    #[test]
    fn a_night_crosses_midnight_and_a_change_of_clocks() {
        // Central European time. Daylight saving time begins in the night to 29 March 2026.
        let zone = TimeZone::posix("CET-1CEST,M3.5.0,M10.5.0/3").unwrap();
        let night = QuietHours { start: time(22, 0, 0, 0), end: time(7, 0, 0, 0) };
        for (now, quiet, change) in [
            ("2026-03-28T21:59+01:00", false, "2026-03-28T22:00+01:00"),
            ("2026-03-28T22:00+01:00", true, "2026-03-29T07:00+02:00"),
            ("2026-03-29T06:59+02:00", true, "2026-03-29T07:00+02:00"),
            ("2026-03-29T07:00+02:00", false, "2026-03-29T22:00+02:00"),
        ] {
            let now = now.parse().unwrap();
            assert_eq!(night.contains(now, &zone), quiet, "{now}");
            assert_eq!(night.next_change(now, &zone), Some(change.parse().unwrap()));
        }
    }
}
