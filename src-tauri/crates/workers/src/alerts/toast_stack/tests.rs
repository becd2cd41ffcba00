//! Tests the toast stack against a simulated screen.

use std::collections::BTreeMap;

use agentnotify_model::{Config, Draft, Priority};
use proptest::prelude::*;

use super::*;

const NO_TOASTS: [&str; 0] = [];

/// A toast stack, and the screen of a system that obeys its commands.
struct Fixture {
    stack: ToastStack,
    now: Timestamp,
    screen: BTreeMap<String, (Toast, Timestamp)>,
}

fn id(number: u128) -> NotificationId {
    NotificationId::from_bytes(number.to_be_bytes())
}

impl Fixture {
    fn new(capacity: usize) -> Self {
        let has_popover = true;
        Self {
            stack: ToastStack::new(capacity, has_popover),
            now: Timestamp::from_micros(0),
            screen: BTreeMap::new(),
        }
    }

    fn post(&mut self, number: u128, kind: &str) {
        let draft = Draft {
            title: format!("{kind} {number}"),
            kind: kind.parse().ok(),
            ..Draft::default()
        };
        let notification = Notification::new(id(number), draft, Priority::Normal, self.now);
        let duration = Config::default().toast_duration(&notification.kind);
        let takes_reply = false;
        self.stack.post(
            &Card { notification: notification.into(), question: None, is_alert: false },
            duration,
            takes_reply,
            self.now,
        );
    }

    /// Advances the clock, applies the stack's commands, and returns the titles on the screen.
    fn titles_after(&mut self, seconds: u64) -> Vec<&str> {
        for time in [self.now, self.now + Duration::from_secs(seconds)] {
            self.now = time;
            for command in self.stack.take_commands(time) {
                match command {
                    Command::Show(key, toast) => self.screen.insert(key, (toast, time)),
                    Command::Withdraw(key) => self.screen.remove(&key),
                };
            }
        }
        self.screen
            .retain(|_, (toast, at)| toast.duration.is_none_or(|time| self.now < *at + time));
        self.screen.values().map(|(toast, _)| &*toast.title).collect()
    }
}

#[test]
fn a_burst_goes_into_one_summary_that_expires_with_it() {
    let mut fixture = Fixture::new(2);
    for number in 1..=200 {
        fixture.post(number, "info");
    }
    assert_eq!(fixture.titles_after(0), ["info 1", "info 2", "198 more notifications"]);
    assert_eq!(fixture.screen[SUMMARY_KEY].0.body, "info 200\ninfo 199\ninfo 198");
    // An `info` toast lasts 7 seconds by default.
    assert_eq!(fixture.titles_after(7), NO_TOASTS);
}

#[test]
fn the_summary_is_sticky_only_while_it_holds_something_sticky() {
    let mut fixture = Fixture::new(1);
    let is_sticky = |fixture: &mut Fixture| {
        fixture.titles_after(0);
        fixture.screen[SUMMARY_KEY].0.is_sticky()
    };
    fixture.post(1, "blocked");
    fixture.post(2, "info");
    assert!(!is_sticky(&mut fixture));
    fixture.post(3, "blocked");
    assert!(is_sticky(&mut fixture));
    fixture.stack.remove(id(3));
    assert!(!is_sticky(&mut fixture));
}

/// On macOS, nothing else takes such a toast off the screen.
#[test]
fn a_toast_with_a_text_field_is_withdrawn_with_its_card_long_after_its_time() {
    let Fixture { mut stack, now, .. } = Fixture::new(1);
    let notification = Notification::new(id(1), Draft::default(), Priority::Normal, now);
    let card = Card { notification: notification.into(), question: None, is_alert: false };
    let takes_reply = true;
    stack.post(&card, Some(Duration::from_secs(5)), takes_reply, now);
    assert!(matches!(stack.take_commands(now)[..], [Command::Show(..)]));
    let later = now + Duration::from_secs(3600);
    assert_eq!(stack.take_commands(later), []);
    stack.remove(id(1));
    assert_eq!(stack.take_commands(later), [Command::Withdraw(id(1).to_string())]);
}

#[test]
fn an_endless_stream_of_updates_stops_being_counted() {
    let mut fixture = Fixture::new(1);
    for number in 0..2 {
        fixture.post(number, "blocked");
    }
    for number in 2..10_500 {
        fixture.post(number, "info");
    }
    // The count is the one sticky notification in the summary, plus `MAX_TIMED`.
    assert_eq!(fixture.titles_after(0), ["blocked 0", "Over 10001 more notifications"]);
    assert_eq!(fixture.screen[SUMMARY_KEY].0.body, "info 10499\ninfo 10498\ninfo 10497");
    assert_eq!(fixture.titles_after(7), ["blocked 0", "1 more notification"]);
    assert_eq!(fixture.screen[SUMMARY_KEY].0.body, "");
}

#[test]
fn the_summary_leaves_on_time_though_the_clock_is_set_back() {
    let mut fixture = Fixture::new(1);
    fixture.now = fixture.now + Duration::from_secs(3600);
    fixture.post(1, "blocked");
    fixture.post(2, "info");
    fixture.now = fixture.now - Duration::from_secs(3600);
    assert_eq!(fixture.titles_after(6), ["blocked 1", "1 more notification"]);
    assert_eq!(fixture.titles_after(1), ["blocked 1"]);
}

#[test]
fn a_waiting_notification_displaces_an_update_but_not_another_waiting_one() {
    let mut fixture = Fixture::new(1);
    fixture.post(1, "info");
    fixture.post(2, "blocked");
    fixture.post(3, "blocked");
    assert_eq!(fixture.titles_after(0), ["blocked 2", "2 more notifications"]);
    assert_eq!(fixture.titles_after(60), ["blocked 2", "1 more notification"]);
    fixture.stack.remove(id(2));
    assert_eq!(fixture.titles_after(0), ["1 notification"]);
}

#[test]
fn after_hiding_only_the_sticky_toasts_come_back() {
    let mut fixture = Fixture::new(3);
    fixture.post(1, "info");
    fixture.post(2, "blocked");
    fixture.titles_after(0);
    fixture.stack.set_hidden(true);
    fixture.post(3, "blocked");
    fixture.post(4, "info");
    assert_eq!(fixture.titles_after(1), NO_TOASTS);
    fixture.stack.set_hidden(false);
    assert_eq!(fixture.titles_after(0), ["blocked 2", "blocked 3"]);
}

proptest! {
    #[test]
    fn the_screen_is_bounded_and_accounts_for_every_wait(
        capacity in 1usize..4,
        steps in prop::collection::vec(
            (0u128..8, prop::sample::select(&["info", "error", "blocked", "settle"][..]), 0u64..9),
            1..40,
        ),
    ) {
        let mut fixture = Fixture::new(capacity);
        let mut waits = HashSet::new();
        for (number, kind, seconds) in steps {
            if kind == "settle" {
                fixture.stack.remove(id(number));
            } else {
                fixture.post(number, kind);
            }
            if kind == "blocked" {
                waits.insert(id(number));
            } else {
                waits.remove(&id(number));
            }

            fixture.titles_after(seconds);
            let toasts = fixture.screen.iter().filter(|(key, _)| *key != SUMMARY_KEY);
            prop_assert!(toasts.clone().count() <= capacity);
            let sticky = toasts.filter(|(_, (toast, _))| toast.duration.is_none());
            let mut accounted: Vec<NotificationId> =
                sticky.map(|(key, _)| key.parse().unwrap()).collect();
            accounted.extend(&fixture.stack.summarized.sticky);
            prop_assert_eq!(accounted.len(), waits.len());
            prop_assert_eq!(&HashSet::from_iter(accounted), &waits);
        }
    }
}
