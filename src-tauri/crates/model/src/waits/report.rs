//! Adds waits up, by day, project, kind and the place where the user ended them.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::presence::{PresenceTimeline, millis_between};
use super::{
    PresenceSpan, WaitEnd, WaitFigures, WaitGroup, WaitKind, WaitPeriod, WaitRecord, WaitReport,
    WaitSource, start_of_day,
};
use crate::Timestamp;
use crate::question::UNKNOWN_SOURCE;
use crate::text::pluralize;

impl WaitReport {
    /// Adds up the parts of the waits that lie in the period. It leaves `commands` empty.
    pub fn new(period: &WaitPeriod, records: &[WaitRecord], presence: Vec<PresenceSpan>) -> Self {
        let is_in_period = |wait: &&WaitRecord| {
            wait.ended_at >= period.since && wait.began_at.min(wait.ended_at) <= period.until
        };
        let mut waits: Vec<_> = records.iter().filter(is_in_period).collect();
        waits.sort_by_key(|wait| (&wait.waiter, wait.began_at));

        let mut sums = Sums::new(period, presence);
        for of_one_agent in waits.chunk_by(|a, b| a.waiter == b.waiter) {
            // An agent with several prompts open waits only once.
            let mut counted_until = period.since;
            for wait in of_one_agent.iter().filter(|wait| wait.length().is_some()) {
                let end = wait.ended_at.min(period.until);
                sums.add_count(wait);
                sums.add_time(wait, wait.began_at.max(counted_until), end);
                counted_until = counted_until.max(end);
            }
        }

        let totals = sums.totals.finish();
        let mut projects = into_groups(sums.projects);
        projects.sort_by_key(|project| Reverse(project.figures.total_ms));
        Self {
            since: period.since,
            until: period.until,
            timezone: period.zone.iana_name().unwrap_or("local").to_owned(),
            totals,
            prompts: sums.prompts.finish(),
            turns: sums.turns.finish(),
            days: into_groups(sums.days),
            projects,
            sources: count_sources(&waits),
            commands: Vec::new(),
            notes: write_notes(&waits, &totals),
        }
    }
}

/// The figures of every group, while waits are added to them.
struct Sums<'a> {
    period: &'a WaitPeriod,
    presence: PresenceTimeline,
    totals: Tally,
    prompts: Tally,
    turns: Tally,
    days: BTreeMap<String, Tally>,
    projects: BTreeMap<String, Tally>,
}

/// One group's figures, and the lengths from which its median is taken.
#[derive(Default)]
struct Tally {
    figures: WaitFigures,
    lengths: Vec<u64>,
}

impl<'a> Sums<'a> {
    fn new(period: &'a WaitPeriod, presence: Vec<PresenceSpan>) -> Self {
        Self {
            period,
            presence: PresenceTimeline::new(presence),
            totals: Tally::default(),
            prompts: Tally::default(),
            turns: Tally::default(),
            days: BTreeMap::new(),
            projects: BTreeMap::new(),
        }
    }

    /// Counts a wait on its first day in the period.
    fn add_count(&mut self, wait: &WaitRecord) {
        for tally in self.tallies(wait, wait.began_at.max(self.period.since)) {
            tally.figures.count += 1;
            if wait.end.source().is_some() {
                tally.lengths.push(millis_between(wait.began_at, wait.ended_at));
            }
        }
    }

    /// Adds a part of a wait's time, cut at each midnight.
    fn add_time(&mut self, wait: &WaitRecord, mut from: Timestamp, to: Timestamp) {
        while from < to {
            let midnight = start_of_day(from, 1, &self.period.zone).filter(|time| *time > from);
            let end = midnight.unwrap_or(to).min(to);
            let total = millis_between(from, end);
            let (at_desk, away) = self.presence.split(from, end);
            for Tally { figures, .. } in self.tallies(wait, from) {
                figures.total_ms += total;
                figures.at_desk_ms += at_desk;
                figures.away_ms += away;
                figures.unknown_ms += total - at_desk - away;
            }
            from = end;
        }
    }

    /// Returns the tallies that a wait belongs to at this time.
    fn tallies(&mut self, wait: &WaitRecord, time: Timestamp) -> [&mut Tally; 4] {
        let day = time.in_zone(&self.period.zone).date().to_string();
        [
            &mut self.totals,
            if wait.kind == WaitKind::Turn { &mut self.turns } else { &mut self.prompts },
            self.days.entry(day).or_default(),
            self.projects.entry(wait.project.clone().unwrap_or_default()).or_default(),
        ]
    }
}

impl Tally {
    fn finish(self) -> WaitFigures {
        WaitFigures { median_ms: median(self.lengths), ..self.figures }
    }
}

fn into_groups(tallies: BTreeMap<String, Tally>) -> Vec<WaitGroup> {
    tallies.into_iter().map(|(key, tally)| WaitGroup { key, figures: tally.finish() }).collect()
}

fn median(mut lengths: Vec<u64>) -> Option<u64> {
    lengths.sort_unstable();
    let upper = *lengths.get(lengths.len() / 2)?;
    Some(upper.midpoint(lengths[(lengths.len() - 1) / 2]))
}

fn count_sources(waits: &[&WaitRecord]) -> Vec<WaitSource> {
    let mut lengths: BTreeMap<&str, Vec<u64>> = BTreeMap::new();
    for wait in waits {
        if let Some(source) = wait.end.source()
            && wait.length().is_some()
        {
            lengths.entry(source).or_default().push(millis_between(wait.began_at, wait.ended_at));
        }
    }
    let mut sources = Vec::new();
    for (source, lengths) in lengths {
        sources.push(WaitSource {
            source: source.to_owned(),
            label: source_label(source).to_owned(),
            count: lengths.len() as u64,
            median_ms: median(lengths).unwrap_or(0),
        });
    }
    sources.sort_by_key(|source| Reverse(source.count));
    sources
}

/// Names a source for the user. A script may give any word as its source, which stays as it is.
fn source_label(source: &str) -> &str {
    match source {
        "terminal" => "Agent's terminal",
        "toast" => "Toast",
        "menu" => "Tray menu",
        "popover" => "Popover",
        "ui" => "Window or browser",
        "tui" => "Terminal inbox",
        "cli" => "Command line",
        "telegram" => "Telegram",
        UNKNOWN_SOURCE => "Unknown",
        other => other,
    }
}

/// Writes a sentence for each thing that the figures leave out or cannot tell.
fn write_notes(waits: &[&WaitRecord], totals: &WaitFigures) -> Vec<String> {
    let mut notes = Vec::new();
    if totals.total_ms > 0 && totals.unknown_ms == totals.total_ms {
        notes.push("It is not known whether you were at the desk or away.".to_owned());
    }
    let (mut open, mut unanswered, mut unmeasured) = (0, 0, 0);
    for wait in waits {
        match wait.end {
            _ if wait.length().is_none() => unmeasured += 1,
            WaitEnd::Open => open += 1,
            WaitEnd::Unanswered => unanswered += 1,
            _ => {}
        }
    }
    for (count, start, end) in [
        (open, "The times include", "still open"),
        (unanswered, "The times include", "that ended with no answer"),
        (unmeasured, "The figures leave out", "that ended in an outage or a change of the clock"),
    ] {
        if count > 0 {
            notes.push(format!("{start} {} {end}.", pluralize(count, "wait")));
        }
    }
    notes
}
