use jiff::tz::TimeZone;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;

use super::*;
use crate::config::QuotaSettings;
use crate::{Config, HOUR};

const POLL_POLICY: PollPolicy =
    PollPolicy { active_interval: MINUTE.saturating_mul(5), is_low_power: false, is_forced: false };

/// The usual Claude account, signed in at noon. Its window resets at 14:00.
struct Fixture {
    ledger: AccountSet,
    settings: QuotaSettings,
    now: Timestamp,
    reset: Timestamp,
}

impl Fixture {
    fn new() -> Self {
        let (now, settings) = ("2026-05-26T12:00:00Z".parse().unwrap(), Config::default().quota);
        let mut fixture =
            Self { ledger: AccountSet::default(), settings, now, reset: now + HOUR * 2 };
        fixture.survey(Some("first"), Vec::new());
        fixture
    }

    fn survey(&mut self, user: Option<&str>, readings: Vec<QuotaReading>) {
        let sign_in = user.map(sign_in);
        let survey =
            FolderSnapshot { is_installed: true, sign_in, readings, ..FolderSnapshot::default() };
        self.ledger.record_snapshots(vec![survey], self.now);
    }

    fn window(&self, used_percent: f64) -> LimitWindow {
        LimitWindow {
            scope: None,
            minutes: FIVE_HOURS_IN_MINUTES,
            used_percent,
            resets_at: Some(self.reset),
        }
    }

    fn reading(&self, session: &str, response: u64, used: f64) -> StatusLineReading {
        let windows = vec![self.window(used)];
        StatusLineReading {
            session: session.into(),
            response,
            windows,
            ..StatusLineReading::default()
        }
    }

    /// A second later.
    fn tap(&mut self, session: &str, response: u64, used: f64) {
        self.pass(Duration::from_secs(1));
        self.ledger
            .record_status_line_reading(self.reading(session, response, used), None, self.now)
            .unwrap();
    }

    /// The alerts that each of these new responses brings.
    fn alerts_after(&mut self, percentages: &[f64]) -> Vec<String> {
        let mut alerts = Vec::new();
        for used in percentages {
            self.tap("a", self.now.as_micros() as u64, *used);
            alerts.extend(self.alerts());
        }
        alerts
    }

    fn alerts(&mut self) -> Vec<String> {
        let alerts = self.ledger.take_alerts(&self.settings, self.now);
        let drafts =
            alerts.iter().filter_map(|alert| alert.to_draft(&[], self.now, &TimeZone::UTC));
        drafts.map(|draft| draft.title.replace("Claude: 5-hour quota ", "")).collect()
    }

    fn answer(&mut self, answer: PollOutcome) {
        self.ledger.record_poll(&AgentFolder::default(), answer, self.now);
    }

    fn figures(&mut self, used: f64) {
        let windows = vec![self.window(used)];
        self.answer(PollOutcome::Success(PolledQuota { windows, ..PolledQuota::default() }));
    }

    fn pass(&mut self, time: Duration) {
        self.now = self.now + time;
    }

    fn restart(&mut self) {
        self.ledger = serde_json::from_value(json!(self.ledger)).unwrap();
    }

    fn account(&self) -> QuotaAccount {
        self.ledger.view(&self.settings, self.now).accounts.remove(0)
    }

    fn line(&self) -> String {
        self.account().windows[0].describe(self.now, &TimeZone::UTC)
    }

    fn minutes_to_poll(&self, cadence: PollPolicy) -> u64 {
        self.ledger.poll_times(&self.settings, cadence, self.now)[0].1.since(self.now).as_secs()
            / 60
    }
}

fn sign_in(user: &str) -> SignIn {
    SignIn::new([Some(user), Some("organisation")], Some("dev@example.com"))
}

#[test]
fn without_figures_an_account_says_why() {
    let mut fixture = Fixture::new();
    assert_eq!(fixture.account().short_summary(), "no reading yet");
    fixture.figures(42.0);
    assert_eq!(fixture.account().short_summary(), "5h 58%");
    fixture.survey(None, Vec::new());
    assert_eq!(fixture.account().short_summary(), "signed out");
    assert!(fixture.ledger.poll_times(&fixture.settings, POLL_POLICY, fixture.now).is_empty());
    fixture.ledger = AccountSet::default();
    assert_eq!(fixture.account().short_summary(), "not installed");
}

#[test]
fn overheard_figures_outlast_a_failed_poll_but_not_a_long_silence_without_a_sign_in() {
    let mut fixture = Fixture::new();
    fixture.tap("a", 1, 42.0);
    fixture.answer(PollOutcome::Failed("it is offline".into()));
    assert_eq!(fixture.account().short_summary(), "5h 58%");
    fixture.survey(None, Vec::new());
    fixture.tap("a", 2, 43.0);
    assert_eq!(fixture.account().short_summary(), "5h 57%");
    fixture.pass(HOUR * 5);
    assert_eq!(fixture.account().short_summary(), "signed out");
}

#[test]
fn a_time_in_place_of_a_percentage_is_discarded() {
    let mut fixture = Fixture::new();
    assert_eq!(fixture.alerts_after(&[42.0, 1_776_950_400.0, -1.0, f64::NAN]), [""; 0]);
    assert_eq!(fixture.line(), "5-hour: 58% left, resets 14:00");
}

#[test]
fn an_idle_session_neither_replaces_a_newer_reading_nor_renews_its_age() {
    let mut fixture = Fixture::new();
    fixture.tap("idle", 1, 10.0);
    fixture.tap("busy", 1, 42.0);
    fixture.restart();
    fixture.pass(MINUTE * 31);
    fixture.tap("idle", 1, 10.0);
    fixture.tap("busy", 1, 42.0);
    let unheard = StatusLineReading { idle_seconds: 3600, ..fixture.reading("unheard", 1, 5.0) };
    fixture.ledger.record_status_line_reading(unheard, None, fixture.now).unwrap();
    assert_eq!(fixture.line(), "5-hour: 58% left, resets 14:00 (as of 12:00)");
    fixture.tap("busy", 2, 42.0);
    assert_eq!(fixture.line(), "5-hour: 58% left, resets 14:00");
}

#[test]
fn each_threshold_alerts_once_in_a_window_even_across_a_restart() {
    let mut fixture = Fixture::new();
    assert_eq!(fixture.alerts_after(&[79.0, 80.0, 79.0, 85.0]), ["at 20% left"]);
    fixture.restart();
    fixture.reset = fixture.reset + MINUTE * 4;
    assert_eq!(fixture.alerts_after(&[86.0, 96.0, 99.0]), ["at 4% left"]);
    fixture.pass(HOUR * 3);
    assert_eq!(
        (fixture.alerts(), &*fixture.line()),
        (vec![], "5-hour: renewed, no new reading yet")
    );
    fixture.reset = fixture.now + HOUR * 5;
    assert_eq!(fixture.alerts_after(&[1.0, 97.0]), ["at 3% left"]);
}

#[test]
fn an_exhausted_window_tells_of_its_reset_once() {
    let mut fixture = Fixture::new();
    assert_eq!(fixture.alerts_after(&[100.0]), ["used up"]);
    fixture.now = fixture.reset;
    assert_eq!(fixture.alerts(), ["has reset"]);
    fixture.restart();
    fixture.reset = fixture.now + HOUR * 5;
    assert_eq!([fixture.alerts(), fixture.alerts_after(&[0.0, 1.0])].concat(), [""; 0]);
}

#[test]
fn one_stray_zero_is_no_reset_but_a_second_reading_makes_it_one() {
    let mut fixture = Fixture::new();
    assert_eq!(fixture.alerts_after(&[100.0, 0.0, 100.0, 0.0]), ["used up"]);
    assert_eq!(fixture.alerts_after(&[1.0]), ["has reset"]);
}

#[test]
fn a_refusal_keeps_the_reading_and_backs_off_across_a_restart() {
    let mut fixture = Fixture::new();
    fixture.figures(42.0);
    let waits = [0, 0, 0, 0, 0, 0, 5400].map(|seconds| {
        fixture.answer(PollOutcome::Throttled { retry_after: Some(Duration::from_secs(seconds)) });
        fixture.restart();
        fixture.minutes_to_poll(PollPolicy { is_forced: true, ..POLL_POLICY })
    });
    assert_eq!(waits, [5, 10, 20, 40, 60, 60, 90]);
    assert_eq!(
        (fixture.account().standing, fixture.account().short_summary()),
        (AccountStatus::Known, "5h 58%".into())
    );
}

#[test]
fn an_expired_sign_in_is_left_to_the_cli() {
    let mut fixture = Fixture::new();
    fixture.figures(42.0);
    fixture.answer(PollOutcome::Expired);
    assert_eq!(fixture.account().advice.unwrap(), "Run claude, which renews its own sign-in.");
    fixture.tap("a", 1, 43.0);
    assert_eq!(fixture.account().short_summary(), "5h 57%");
}

#[test]
fn polls_follow_activity_power_free_readings_and_resets() {
    let mut fixture = Fixture::new();
    assert_eq!(fixture.minutes_to_poll(POLL_POLICY), 0);
    fixture.figures(42.0);
    assert_eq!(fixture.minutes_to_poll(POLL_POLICY), 15);
    fixture.ledger.record_activity(AgentFolder::default(), "a", fixture.now);
    assert_eq!(fixture.minutes_to_poll(POLL_POLICY), 5);
    assert_eq!(fixture.minutes_to_poll(PollPolicy { is_low_power: true, ..POLL_POLICY }), 30);
    fixture.tap("a", 1, 43.0);
    assert_eq!(fixture.minutes_to_poll(POLL_POLICY), 29);
    fixture.now = fixture.reset - MINUTE * 2;
    fixture.figures(44.0);
    assert_eq!(fixture.minutes_to_poll(POLL_POLICY), 2);
    fixture.pass(MINUTE * 3);
    fixture.figures(44.0);
    assert_eq!(fixture.minutes_to_poll(POLL_POLICY), 15);
}

#[test]
fn another_identity_starts_with_no_readings() {
    let mut fixture = Fixture::new();
    let logged = QuotaReading { windows: vec![fixture.window(42.0)], at: fixture.now };
    fixture.tap("a", 1, 42.0);
    fixture.survey(Some("second"), vec![logged]);
    fixture.tap("a", 1, 42.0);
    assert_eq!(fixture.account().short_summary(), "no reading yet");
}

#[test]
fn another_machine_counts_for_the_same_account_or_gets_a_row() {
    let mut fixture = Fixture::new();
    for (user, used) in [("first", 85.0), ("second", 96.0)] {
        let tap =
            StatusLineReading { sign_in: Some(sign_in(user)), ..fixture.reading(user, 1, used) };
        fixture.ledger.record_status_line_reading(tap, Some("devbox".into()), fixture.now).unwrap();
    }
    assert_eq!(fixture.alerts(), ["at 15% left", "Claude on devbox: 5-hour quota at 4% left"]);
    assert_eq!(fixture.ledger.poll_times(&fixture.settings, POLL_POLICY, fixture.now).len(), 1);
    assert_eq!(fixture.ledger.account_id_for_session(Provider::Claude, "second"), "devbox/claude");
}

#[test]
fn pace_compares_use_with_the_time_that_has_passed() {
    let fixture = Fixture::new();
    let pace = |used, at| {
        let Pace { band, empty_at, .. } = Pace::for_window(&fixture.window(used), at)?;
        Some((band, empty_at.map(|time| time.since(at).as_secs_f64().round() as u64 / 60)))
    };
    assert_eq!(pace(58.0, fixture.now), Some((PaceBand::OnPace, None)));
    assert_eq!(pace(50.0, fixture.now), Some((PaceBand::Behind, None)));
    assert_eq!(pace(75.0, fixture.now), Some((PaceBand::FarAhead, Some(60))));
    assert_eq!(pace(9.0, fixture.reset - MINUTE * 295), None);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn rising_use_with_strays_alerts_at_most_once_a_threshold(
        steps in prop::collection::vec((0.0..9.0_f64, any::<bool>()), 1..60),
    ) {
        let (mut fixture, mut used, mut alerts) = (Fixture::new(), 11.0_f64, Vec::new());
        for (rise, has_stray) in steps {
            used = (used + rise).min(100.0);
            let readings = if has_stray { &[used, 0.0][..] } else { &[used] };
            alerts.extend(fixture.alerts_after(readings));
        }
        let passed = [20, 5].iter().filter(|it| fixture.window(used).left_percent() <= **it).count();
        prop_assert_eq!(alerts.len(), passed, "{:?}", alerts);
    }
}

#[test]
fn doctor_gives_each_failing_account_its_own_remedy() {
    let (mut ledger, settings) = (AccountSet::default(), crate::Config::default().quota);
    let now = "2026-05-26T12:00:00Z".parse().unwrap();
    for provider in Provider::WITH_QUOTA {
        ledger.record_poll(&AgentFolder::default_for(provider), PollOutcome::Expired, now);
    }
    let checks = ledger.view(&settings, now).doctor_checks();
    let remedies: Vec<_> = checks.into_iter().filter_map(|check| check.remedy).collect();
    let expected = ["claude", "codex"].map(|it| format!("Run {it}, which renews its own sign-in."));
    assert_eq!(remedies, expected);
}
