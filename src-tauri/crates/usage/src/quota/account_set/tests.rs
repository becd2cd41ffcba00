//! Tests the quota state machine, by feeding it observations and advancing a fake clock.

use agentnotify_model::quota::{
    FIVE_HOURS_IN_MINUTES, LimitWindow, Pace, PaceBand, QuotaAccount, SignIn,
};
use agentnotify_model::{Config, HOUR, MINUTE};
use jiff::tz::TimeZone;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;

use super::*;
use crate::quota::{PolledQuota, QuotaReading};

const POLL_POLICY: PollPolicy =
    PollPolicy { active_interval: MINUTE.saturating_mul(5), is_low_power: false, is_forced: false };

/// The default Claude account, signed in at noon. Its five-hour window resets at 14:00.
struct Fixture {
    accounts: AccountSet,
    settings: QuotaSettings,
    now: Timestamp,
    reset: Timestamp,
}

impl Fixture {
    fn new() -> Self {
        let now = "2026-05-26T12:00:00Z".parse().unwrap();
        let settings = Config::default().quota;
        let mut fixture =
            Self { accounts: AccountSet::default(), settings, now, reset: now + HOUR * 2 };
        fixture.inspect_folder(Some("first"), Vec::new());
        fixture
    }

    /// Records a snapshot of the folder in which `user` is signed in, or nobody.
    fn inspect_folder(&mut self, user: Option<&str>, readings: Vec<QuotaReading>) {
        let sign_in = user.map(sign_in);
        let snapshot =
            FolderSnapshot { is_installed: true, sign_in, readings, ..FolderSnapshot::default() };
        self.accounts.record_snapshots(vec![snapshot], self.now);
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

    /// Records a status line's reading, a second later than the last event.
    fn send_status_line(&mut self, session: &str, response: u64, used: f64) {
        self.advance(Duration::from_secs(1));
        self.accounts
            .record_status_line_reading(self.reading(session, response, used), None, self.now)
            .unwrap();
    }

    /// Sends a new response for each of these percentages used, and returns the alerts raised.
    fn alerts_after(&mut self, percentages: &[f64]) -> Vec<String> {
        let mut alerts = Vec::new();
        for used in percentages {
            // The clock serves as a response number that differs each time.
            self.send_status_line("a", self.now.as_micros() as u64, *used);
            alerts.extend(self.alerts());
        }
        alerts
    }

    /// Takes the alerts that are due, and returns their titles without the common start.
    fn alerts(&mut self) -> Vec<String> {
        let alerts = self.accounts.take_alerts(&self.settings, self.now);
        let drafts =
            alerts.iter().filter_map(|alert| alert.to_draft(&[], self.now, &TimeZone::UTC));
        drafts.map(|draft| draft.title.replace("Claude: 5-hour quota ", "")).collect()
    }

    fn record_poll(&mut self, outcome: PollOutcome) {
        self.accounts.record_poll(&AgentFolder::default(), outcome, self.now);
    }

    /// Records a successful poll which found `used` percent of the window used.
    fn record_polled_percent(&mut self, used: f64) {
        let windows = vec![self.window(used)];
        self.record_poll(PollOutcome::Success(PolledQuota { windows, ..PolledQuota::default() }));
    }

    fn advance(&mut self, time: Duration) {
        self.now = self.now + time;
    }

    /// Saves and reloads the accounts, as a restart does.
    fn restart(&mut self) {
        self.accounts = serde_json::from_value(json!(self.accounts)).unwrap();
    }

    fn account(&self) -> QuotaAccount {
        self.accounts.view(&self.settings, self.now).accounts.remove(0)
    }

    fn window_text(&self) -> String {
        self.account().windows[0].describe(self.now, &TimeZone::UTC)
    }

    fn minutes_to_poll(&self, policy: PollPolicy) -> u64 {
        let (_, due) = self.accounts.poll_times(&self.settings, policy, self.now)[0];
        due.since(self.now).as_secs() / 60
    }
}

fn sign_in(user: &str) -> SignIn {
    SignIn::new(Some(user), Some("organisation"), Some("dev@example.com"))
}

#[test]
fn without_figures_an_account_says_why() {
    let mut fixture = Fixture::new();
    assert_eq!(fixture.account().short_summary(), "no reading yet");
    fixture.record_polled_percent(42.0);
    assert_eq!(fixture.account().short_summary(), "5h 58%");
    fixture.inspect_folder(None, Vec::new());
    assert_eq!(fixture.account().short_summary(), "signed out");
    assert!(fixture.accounts.poll_times(&fixture.settings, POLL_POLICY, fixture.now).is_empty());
    fixture.accounts = AccountSet::default();
    assert_eq!(fixture.account().short_summary(), "not installed");
}

#[test]
fn passive_readings_outlast_a_failed_poll_but_not_five_hours_without_a_sign_in() {
    let mut fixture = Fixture::new();
    fixture.send_status_line("a", 1, 42.0);
    fixture.record_poll(PollOutcome::Failed("it is offline".into()));
    assert_eq!(fixture.account().short_summary(), "5h 58%");
    fixture.inspect_folder(None, Vec::new());
    fixture.send_status_line("a", 2, 43.0);
    assert_eq!(fixture.account().short_summary(), "5h 57%");
    fixture.advance(HOUR * 5);
    assert_eq!(fixture.account().short_summary(), "signed out");
}

#[test]
fn a_time_in_place_of_a_percentage_is_discarded() {
    let mut fixture = Fixture::new();
    // A number of seconds since 1970, a negative number and NaN are all no percentage.
    assert_eq!(fixture.alerts_after(&[42.0, 1_776_950_400.0, -1.0, f64::NAN]), [""; 0]);
    assert_eq!(fixture.window_text(), "5-hour: 58% left, resets 14:00");
}

#[test]
fn an_idle_session_neither_replaces_a_newer_reading_nor_renews_its_age() {
    let mut fixture = Fixture::new();
    fixture.send_status_line("idle", 1, 10.0);
    fixture.send_status_line("busy", 1, 42.0);
    fixture.restart();
    fixture.advance(MINUTE * 31);
    fixture.send_status_line("idle", 1, 10.0);
    fixture.send_status_line("busy", 1, 42.0);
    let unknown_session =
        StatusLineReading { idle_seconds: 3600, ..fixture.reading("unheard", 1, 5.0) };
    fixture.accounts.record_status_line_reading(unknown_session, None, fixture.now).unwrap();
    assert_eq!(fixture.window_text(), "5-hour: 58% left, resets 14:00 (as of 12:00)");
    fixture.send_status_line("busy", 2, 42.0);
    assert_eq!(fixture.window_text(), "5-hour: 58% left, resets 14:00");
}

#[test]
fn each_threshold_alerts_once_in_a_window_even_across_a_restart() {
    let mut fixture = Fixture::new();
    assert_eq!(fixture.alerts_after(&[79.0, 80.0, 79.0, 85.0]), ["at 20% left"]);
    fixture.restart();
    // The reset time moves by less than the jitter that is allowed, so this is still the same
    // window.
    fixture.reset = fixture.reset + MINUTE * 4;
    assert_eq!(fixture.alerts_after(&[86.0, 96.0, 99.0]), ["at 4% left"]);
    fixture.advance(HOUR * 3);
    assert_eq!(
        (fixture.alerts(), &*fixture.window_text()),
        (vec![], "5-hour: renewed, no new reading yet")
    );
    fixture.reset = fixture.now + HOUR * 5;
    assert_eq!(fixture.alerts_after(&[1.0, 97.0]), ["at 3% left"]);
}

#[test]
fn an_exhausted_window_announces_its_reset_once() {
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
    fixture.record_polled_percent(42.0);
    // Each number is a `Retry-After` in seconds. The waits are in minutes: they double up to an
    // hour, and only a longer `Retry-After` exceeds that.
    let waits = [0, 0, 0, 0, 0, 0, 5400].map(|seconds| {
        fixture.record_poll(PollOutcome::Throttled {
            retry_after: Some(Duration::from_secs(seconds)),
        });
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
    fixture.record_polled_percent(42.0);
    fixture.record_poll(PollOutcome::Expired);
    assert_eq!(fixture.account().advice.unwrap(), "Run claude, which renews its own sign-in.");
    fixture.send_status_line("a", 1, 43.0);
    assert_eq!(fixture.account().short_summary(), "5h 57%");
}

#[test]
fn the_next_poll_depends_on_activity_power_passive_readings_and_resets() {
    let mut fixture = Fixture::new();
    assert_eq!(fixture.minutes_to_poll(POLL_POLICY), 0);
    fixture.record_polled_percent(42.0);
    assert_eq!(fixture.minutes_to_poll(POLL_POLICY), 15);

    // Activity shortens the interval. Low power or a reading from a status line or a log lengthens
    // it.
    fixture.accounts.record_activity(AgentFolder::default(), "a", fixture.now);
    assert_eq!(fixture.minutes_to_poll(POLL_POLICY), 5);
    assert_eq!(fixture.minutes_to_poll(PollPolicy { is_low_power: true, ..POLL_POLICY }), 30);
    fixture.send_status_line("a", 1, 43.0);
    // Thirty minutes from the poll, less the second that the status line took, rounded down.
    assert_eq!(fixture.minutes_to_poll(POLL_POLICY), 29);

    // A reset brings one poll forward.
    fixture.now = fixture.reset - MINUTE * 2;
    fixture.record_polled_percent(44.0);
    assert_eq!(fixture.minutes_to_poll(POLL_POLICY), 2);
    fixture.advance(MINUTE * 3);
    fixture.record_polled_percent(44.0);
    assert_eq!(fixture.minutes_to_poll(POLL_POLICY), 15);
}

#[test]
fn another_identity_starts_with_no_readings() {
    let mut fixture = Fixture::new();
    let logged = QuotaReading { windows: vec![fixture.window(42.0)], at: fixture.now };
    fixture.send_status_line("a", 1, 42.0);
    fixture.inspect_folder(Some("second"), vec![logged]);
    fixture.send_status_line("a", 1, 42.0);
    assert_eq!(fixture.account().short_summary(), "no reading yet");
}

#[test]
fn another_machine_counts_for_the_same_account_or_gets_a_row() {
    let mut fixture = Fixture::new();
    for (user, used) in [("first", 85.0), ("second", 96.0)] {
        let reading =
            StatusLineReading { sign_in: Some(sign_in(user)), ..fixture.reading(user, 1, used) };
        fixture
            .accounts
            .record_status_line_reading(reading, Some("devbox".into()), fixture.now)
            .unwrap();
    }
    assert_eq!(fixture.alerts(), ["at 15% left", "Claude on devbox: 5-hour quota at 4% left"]);
    assert_eq!(fixture.accounts.poll_times(&fixture.settings, POLL_POLICY, fixture.now).len(), 1);
    assert_eq!(
        fixture.accounts.account_id_for_session(Provider::Claude, "second"),
        "devbox/claude"
    );
}

#[test]
fn pace_compares_use_with_the_time_that_has_passed() {
    let fixture = Fixture::new();
    let pace = |used, at| {
        let Pace { band, empty_at, .. } = Pace::for_window(&fixture.window(used), at)?;
        Some((band, empty_at.map(|time| time.since(at).as_secs_f64().round() as u64 / 60)))
    };
    // Three of the window's five hours have passed, so 60% used would be exactly on pace.
    assert_eq!(pace(58.0, fixture.now), Some((PaceBand::OnPace, None)));
    assert_eq!(pace(50.0, fixture.now), Some((PaceBand::Behind, None)));
    assert_eq!(pace(75.0, fixture.now), Some((PaceBand::FarAhead, Some(60))));
    // Five minutes into the window, it is too early to judge the pace.
    assert_eq!(pace(9.0, fixture.reset - MINUTE * 295), None);
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 64,
        rng_seed: RngSeed::Fixed(1),
        ..Default::default()
    })]

    #[test]
    fn rising_use_with_strays_alerts_at_most_once_a_threshold(
        steps in prop::collection::vec((0.0..9.0_f64, any::<bool>()), 1..60),
    ) {
        let mut fixture = Fixture::new();
        // This starts above the 10 points that count as a sudden drop, so that a stray zero is
        // always one.
        let mut used = 11.0_f64;
        let mut alerts = Vec::new();
        for (rise, has_stray) in steps {
            used = (used + rise).min(100.0);
            let readings = if has_stray { &[used, 0.0][..] } else { &[used] };
            alerts.extend(fixture.alerts_after(readings));
        }
        let left = fixture.window(used).left_percent();
        // 20 and 5 are the default thresholds, in percent left.
        let passed = [20, 5].iter().filter(|threshold| left <= **threshold).count();
        prop_assert_eq!(alerts.len(), passed, "{:?}", alerts);
    }
}

#[test]
fn doctor_gives_each_failing_account_its_own_remedy() {
    let mut accounts = AccountSet::default();
    let settings = Config::default().quota;
    let now = "2026-05-26T12:00:00Z".parse().unwrap();
    for provider in Provider::WITH_QUOTA {
        accounts.record_poll(&AgentFolder::default_for(provider), PollOutcome::Expired, now);
    }
    let checks = accounts.view(&settings, now).doctor_checks();
    let remedies: Vec<_> = checks.into_iter().filter_map(|check| check.remedy).collect();
    let expected =
        ["claude", "codex"].map(|program| format!("Run {program}, which renews its own sign-in."));
    assert_eq!(remedies, expected);
}
