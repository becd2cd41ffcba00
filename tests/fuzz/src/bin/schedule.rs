//! Fuzzes the parsers of cron expressions, intervals, timestamps and days.

#![no_main]

use std::time::Duration;

use agentnotify_fuzz::now;
use agentnotify_model::cron::Cron;
use agentnotify_model::timer::TimerDraft;
use agentnotify_model::usage::UsageQuery;
use agentnotify_model::{DAY, MINUTE, Timestamp};
use jiff::tz::TimeZone;
use libfuzzer_sys::fuzz_target;

/// The time zones for cron. Santiago changes its clocks at midnight, and Lord Howe by half an hour.
const ZONES: [&str; 3] = ["Europe/Berlin", "America/Santiago", "Australia/Lord_Howe"];

fuzz_target!(|text: &str| {
    // What follows an @ is the time to start from.
    let (text, start) = text.split_once('@').unwrap_or((text, ""));
    let start = start.parse().unwrap_or(now());
    if let Ok(cron) = text.parse() {
        // The text's length picks the zone, so that the same input always gets the same one.
        check_firings(cron, start, &TimeZone::get(ZONES[text.len() % ZONES.len()]).unwrap());
    }
    if let Ok(time) = text.parse::<Timestamp>() {
        assert_eq!(time.to_string().parse(), Ok(time));
        // Timestamps must sort as text in the same order as in time.
        assert_eq!(time.to_string().cmp(&start.to_string()), time.cmp(&start));
    }
    check_interval(text);
    if let Ok(query) = UsageQuery::parse(None, [Some(text.into()), None], Some("UTC".into()), start)
    {
        let day = query.since.map(|day| day.to_string());
        let again = UsageQuery::parse(None, [day.clone(), day], Some("UTC".into()), now()).unwrap();
        assert_eq!(again.until, query.since);
    }
});

/// Checks that the next firing is later than `start`, and the same from any time in between.
fn check_firings(cron: Cron, start: Timestamp, zone: &TimeZone) {
    let Some(next) = cron.next_after(start, zone) else { return };
    assert!(next > start);
    for meanwhile in [start + next.since(start) / 2, next - Duration::from_micros(1)] {
        assert_eq!(cron.next_after(meanwhile, zone), Some(next), "from {meanwhile}");
    }
    assert!(cron.next_after(next, zone).is_none_or(|later| later > next));
}

/// Checks that an accepted interval is within the limits, and the same when written in
/// milliseconds.
fn check_interval(text: &str) {
    let millis = |every: &str| {
        let draft =
            TimerDraft { every: Some(every.into()), message: "m".into(), ..Default::default() };
        let timer = draft.into_timer("t".into(), "agent_a".parse().ok(), now(), &TimeZone::UTC);
        timer.ok()?.interval_ms
    };
    let Some(length) = millis(text) else { return };
    assert!((MINUTE..=DAY * 366).contains(&Duration::from_millis(length)));
    assert_eq!(millis(&format!("{length}ms")), Some(length));
    assert!(millis(&format!("{text}{text}")).is_none_or(|twice| twice == length * 2));
}
