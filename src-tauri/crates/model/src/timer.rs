//! Messages that arrive at set times: in an agent's inbox, or as a reminder for the person.

use std::time::Duration;

use jiff::tz::TimeZone;
use jiff::{Span, SpanRelativeTo};
use serde::{Deserialize, Serialize};

use crate::agent::AgentId;
use crate::cron::Cron;
use crate::inbox::{Addressee, check_message};
use crate::link::LinkName;
use crate::text::{fits_in_chars, shorten};
use crate::{DAY, Draft, HOUR, MINUTE, Timestamp, ValidationError, limits};

pub const MAX_PER_AGENT: usize = 100;
const MIN_INTERVAL: Duration = MINUTE;
const MAX_INTERVAL: Duration = DAY.saturating_mul(366);
/// An interval that is later than this was missed while the broker was down.
const MAX_LATENESS: Duration = Duration::from_secs(30);
/// A clock that goes back by less was corrected. One that goes back by more was simply wrong.
const MAX_CLOCK_CORRECTION: Duration = HOUR.saturating_mul(3);

word_enum!(TimerMode as "mode" {
    #[default]
    At = "at",
    Every = "every",
    Cron = "cron",
});

word_enum!(TimerStatus as "status" {
    #[default]
    Active = "active",
    Paused = "paused",
    Fired = "fired",
});

/// With exactly one of `at`, `every` and `cron`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(default)]
pub struct TimerDraft {
    #[serde(flatten)]
    pub addressee: Addressee,
    /// It is a reminder for the person, whoever sets it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub me: bool,
    pub at: Option<Timestamp>,
    /// Such as `90s` or `1h30m`.
    pub every: Option<String>,
    pub cron: Option<String>,
    pub timezone: Option<String>,
    pub message: String,
    pub sender: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Timer {
    pub schedule_id: String,
    /// Null for a reminder, which reaches the person as a notification.
    pub agent_id: Option<AgentId>,
    /// The linked machine on which a reminder was set.
    #[serde(default)]
    pub host: Option<LinkName>,
    pub status: TimerStatus,
    pub mode: TimerMode,
    pub at: Option<Timestamp>,
    pub interval_ms: Option<u64>,
    pub cron_expr: Option<String>,
    /// Null for a system whose zone has no name.
    pub timezone: Option<String>,
    pub message: String,
    pub sender: String,
    pub next_fire_at: Option<Timestamp>,
    pub last_fired_at: Option<Timestamp>,
    /// Its own agent or the person set it.
    pub is_trusted: bool,
}

impl TimerDraft {
    pub fn into_timer(
        self,
        id: String,
        agent: Option<AgentId>,
        now: Timestamp,
        local: &TimeZone,
    ) -> Result<Timer, ValidationError> {
        let (message, sender) = check_message(&self.message, self.sender.as_deref())?;
        if agent.is_none() && !fits_in_chars(&message, limits::MESSAGE) {
            let most = limits::MESSAGE;
            return Err(ValidationError::new(format!(
                "a reminder must be at most {most} characters"
            )));
        }
        let mode = match (self.at, &self.every, &self.cron) {
            (Some(_), None, None) => TimerMode::At,
            (None, Some(_), None) => TimerMode::Every,
            (None, None, Some(cron)) => cron.parse::<Cron>().map(|_| TimerMode::Cron)?,
            _ => return Err(ValidationError::new("give exactly one of at, every and cron")),
        };
        let unknown = |name: &str| {
            ValidationError::new(format!(
                "{:?} is not a time zone, such as Europe/Berlin",
                shorten(name, 60)
            ))
        };
        let named = self
            .timezone
            .as_deref()
            .map(|name| TimeZone::get(name.trim()).map_err(|_| unknown(name)));
        let zone = named.transpose()?.unwrap_or_else(|| local.clone());
        let mut timer = Timer {
            schedule_id: id,
            agent_id: agent,
            host: None,
            status: TimerStatus::Active,
            mode,
            at: self.at,
            interval_ms: self
                .every
                .as_deref()
                .map(parse_interval)
                .transpose()?
                .map(|time| time.as_millis() as u64),
            cron_expr: self.cron.map(|cron| cron.trim().to_owned()),
            timezone: zone.iana_name().map(str::to_owned),
            message,
            sender: sender.unwrap_or_else(|| "timer".to_owned()),
            next_fire_at: None,
            last_fired_at: None,
            is_trusted: false,
        };
        timer.next_fire_at = Some(
            timer
                .next_after(now, local)
                .ok_or_else(|| ValidationError::new("that time never comes"))?,
        );
        Ok(timer)
    }
}

impl Timer {
    /// Returns the notification that it makes as a reminder.
    pub fn reminder_draft(&self) -> Draft {
        let fits_a_title =
            fits_in_chars(&self.message, limits::TITLE) && !self.message.contains('\n');
        Draft {
            title: if fits_a_title { self.message.clone() } else { "Reminder".to_owned() },
            message: self.message.clone(),
            agent: Some(self.sender.clone()),
            key: Some(self.schedule_id.clone()),
            ..Draft::default()
        }
    }

    /// For one that is due. Tells whether it fires.
    pub fn advance(&mut self, now: Timestamp, local: &TimeZone) -> bool {
        let due = self.next_fire_at.unwrap_or(now);
        let is_on_time = now.since(due) < MAX_LATENESS;
        let fires = is_on_time || self.mode != TimerMode::Every;
        self.last_fired_at = fires.then_some(now).or(self.last_fired_at);
        self.next_fire_at = self.next_after(if is_on_time { due } else { now }, local);
        if self.next_fire_at.is_none() {
            self.status = TimerStatus::Fired;
        }
        fires
    }

    /// Moves the next firing to where it would be if the timer were set now, if that is sooner, as
    /// it is after the clock was set back. Tells whether it moved.
    pub fn reschedule(&mut self, now: Timestamp, local: &TimeZone) -> bool {
        let (Some(planned), Some(next)) = (self.next_fire_at, self.next_after(now, local)) else {
            return false;
        };
        // A daily timer that has just fired must not fire again because of a small correction.
        let has_just_fired = self.mode == TimerMode::Cron
            && self.next_after(next, local) == Some(planned)
            && self
                .last_fired_at
                .is_some_and(|at| (next..now + MAX_CLOCK_CORRECTION).contains(&at));
        if next >= planned || has_just_fired {
            return false;
        }
        self.next_fire_at = Some(next);
        true
    }

    pub fn set_paused(&mut self, paused: bool, now: Timestamp, local: &TimeZone) {
        (self.status, self.next_fire_at) = match (self.status, paused) {
            (TimerStatus::Active, true) => (TimerStatus::Paused, None),
            (TimerStatus::Paused, false) => (TimerStatus::Active, self.next_after(now, local)),
            _ => return,
        };
    }

    fn next_after(&self, time: Timestamp, local: &TimeZone) -> Option<Timestamp> {
        match self.mode {
            TimerMode::At => self.at.filter(|_| self.last_fired_at.is_none()),
            TimerMode::Every => Some(time + Duration::from_millis(self.interval_ms?)),
            TimerMode::Cron => {
                let zone = self.timezone.as_deref().and_then(|name| TimeZone::get(name).ok());
                self.cron_expr
                    .as_ref()?
                    .parse::<Cron>()
                    .ok()?
                    .next_after(time, zone.as_ref().unwrap_or(local))
            }
        }
    }
}

/// Parses the interval of an `every` timer: whole numbers with units, the largest unit first, such
/// as `90s` or `1h30m`. A day is 24 hours.
fn parse_interval(text: &str) -> Result<Duration, ValidationError> {
    let invalid = || {
        ValidationError::new(
            "every must be from 60s to 366d, in ms, s, m, h and d, largest first, such as 1h30m",
        )
    };
    // jiff would also accept signs, fractions and clock times such as `01:30:00`.
    if text.contains(|c: char| c.is_ascii_punctuation()) {
        return Err(invalid());
    }
    let span: Span = text.trim().to_ascii_lowercase().parse().map_err(|_| invalid())?;
    let signed = span.to_duration(SpanRelativeTo::days_are_24_hours()).map_err(|_| invalid())?;
    match Duration::try_from(signed) {
        Ok(interval) if (MIN_INTERVAL..=MAX_INTERVAL).contains(&interval) => Ok(interval),
        _ => Err(invalid()),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn timer(mut fields: serde_json::Value) -> Result<Timer, ValidationError> {
        fields["message"] = "m".into();
        let draft: TimerDraft = serde_json::from_value(fields).unwrap();
        draft.into_timer("id".into(), "a".parse().ok(), noon(), &TimeZone::UTC)
    }

    fn noon() -> Timestamp {
        "2026-05-26T12:00:00Z".parse().unwrap()
    }

    #[test]
    fn after_downtime_at_and_cron_fire_once_and_every_starts_over() {
        let back = noon() + HOUR * 5 + MINUTE;
        for (fields, fires, next) in [
            (serde_json::json!({"at": "2026-05-26T13:00:00Z"}), true, None),
            (serde_json::json!({"cron": "0 * * * *"}), true, Some(noon() + HOUR * 6)),
            (serde_json::json!({"every": "1h"}), false, Some(back + HOUR)),
        ] {
            let mut timer = timer(fields).unwrap();
            assert_eq!(timer.next_fire_at, Some(noon() + HOUR));
            assert_eq!((timer.advance(back, &TimeZone::UTC), timer.next_fire_at), (fires, next));
        }
    }

    #[test]
    fn an_interval_keeps_its_beat() {
        let mut timer = timer(serde_json::json!({"every": "1M 30s"})).unwrap();
        assert!(timer.advance(noon() + Duration::from_secs(92), &TimeZone::UTC));
        assert_eq!(timer.next_fire_at, Some(noon() + MINUTE * 3));
    }

    #[test]
    fn after_the_clock_goes_back_a_timer_neither_stalls_nor_fires_twice() {
        let fired = noon() + HOUR;
        for (field, value, back, next) in [
            ("every", "1h", DAY, fired - DAY + HOUR),
            ("cron", "0 * * * *", MINUTE * 90, noon()),
            ("cron", "0 13 * * *", MINUTE, fired + DAY),
            ("cron", "0 13 * * *", HOUR * 20, fired),
        ] {
            let mut timer = timer(serde_json::json!({field: value})).unwrap();
            assert!(timer.advance(fired, &TimeZone::UTC));
            assert!(!timer.reschedule(fired + MINUTE, &TimeZone::UTC));
            timer.reschedule(fired - back, &TimeZone::UTC);
            assert_eq!(timer.next_fire_at, Some(next), "{value}, back by {back:?}");
        }
    }

    #[test]
    fn an_interval_takes_every_documented_unit_within_its_limits() {
        for (text, expected) in [
            ("60000ms", MINUTE),
            ("60s", MINUTE),
            (" 90 m ", MINUTE * 90),
            ("1H30M", MINUTE * 90),
            ("1d 1h 1m 1s 1ms", DAY + HOUR + Duration::from_millis(61_001)),
            ("366d", DAY * 366),
            ("31622400000ms", DAY * 366),
        ] {
            assert_eq!(parse_interval(text), Ok(expected), "{text}");
        }
        for text in ["", "90", "59999ms", "366d1ms", "1.5h", "-1h", "1h ago", "1 month", "1:30:00"]
        {
            assert!(parse_interval(text).is_err(), "{text}");
        }
    }

    proptest! {
        #[test]
        fn any_text_is_a_fair_interval_or_refused(text in "[0-9smhd é.-]{0,24}") {
            prop_assert!(parse_interval(&text).ok().is_none_or(|time| time >= MINUTE && !text.contains(['é', '.', '-'])));
        }
    }
}
