use std::collections::BTreeMap;

use agentnotify_model::{Config, Draft, Priority};
use proptest::prelude::*;

use super::*;

/// A board, and the screen of a system that obeys it.
struct Fixture {
    board: ToastStack,
    now: Timestamp,
    screen: BTreeMap<String, (Toast, Timestamp)>,
}

fn id(number: u128) -> NotificationId {
    NotificationId::from_bytes(number.to_be_bytes())
}

impl Fixture {
    fn new(capacity: usize) -> Self {
        Self {
            board: ToastStack::new(capacity, true),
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
        self.board.post(
            &Card { notification: notification.into(), question: None, is_alert: false },
            duration,
            self.now,
        );
    }

    fn titles_after(&mut self, seconds: u64) -> Vec<&str> {
        for time in [self.now, self.now + Duration::from_secs(seconds)] {
            self.now = time;
            for command in self.board.take_commands(time) {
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
fn a_burst_folds_into_one_summary_that_leaves_with_it() {
    let mut desk = Fixture::new(2);
    (1..=200).for_each(|number| desk.post(number, "info"));
    assert_eq!(desk.titles_after(0), ["info 1", "info 2", "198 more notifications"]);
    assert_eq!(desk.screen[SUMMARY_KEY].0.body, "info 200\ninfo 199\ninfo 198");
    assert_eq!(desk.titles_after(7), [""; 0]);
}

#[test]
fn news_that_never_lets_up_stops_being_counted() {
    let mut desk = Fixture::new(1);
    (0..2).for_each(|number| desk.post(number, "blocked"));
    (2..10_500).for_each(|number| desk.post(number, "info"));
    assert_eq!(desk.titles_after(0), ["blocked 0", "Over 10001 more notifications"]);
    assert_eq!(desk.screen[SUMMARY_KEY].0.body, "info 10499\ninfo 10498\ninfo 10497");
    assert_eq!(desk.titles_after(7), ["blocked 0", "1 more notification"]);
    assert_eq!(desk.screen[SUMMARY_KEY].0.body, "");
}

#[test]
fn the_summary_leaves_on_time_though_the_clock_is_set_back() {
    let mut desk = Fixture::new(1);
    desk.now = desk.now + Duration::from_secs(3600);
    desk.post(1, "blocked");
    desk.post(2, "info");
    desk.now = desk.now - Duration::from_secs(3600);
    assert_eq!(desk.titles_after(6), ["blocked 1", "1 more notification"]);
    assert_eq!(desk.titles_after(1), ["blocked 1"]);
}

#[test]
fn a_wait_takes_the_place_of_news_but_not_of_another_wait() {
    let mut desk = Fixture::new(1);
    desk.post(1, "info");
    desk.post(2, "blocked");
    desk.post(3, "blocked");
    assert_eq!(desk.titles_after(0), ["blocked 2", "2 more notifications"]);
    assert_eq!(desk.titles_after(60), ["blocked 2", "1 more notification"]);
    desk.board.remove(id(2));
    assert_eq!(desk.titles_after(0), ["1 notification"]);
}

#[test]
fn after_hiding_only_the_sticky_toasts_come_back() {
    let mut desk = Fixture::new(3);
    desk.post(1, "info");
    desk.post(2, "blocked");
    desk.titles_after(0);
    desk.board.set_hidden(true);
    desk.post(3, "blocked");
    desk.post(4, "info");
    assert_eq!(desk.titles_after(1), [""; 0]);
    desk.board.set_hidden(false);
    assert_eq!(desk.titles_after(0), ["blocked 2", "blocked 3"]);
}

proptest! {
    #[test]
    fn the_screen_is_bounded_and_accounts_for_every_wait(
        capacity in 1usize..4,
        steps in prop::collection::vec((0u128..8, prop::sample::select(&["info", "error", "blocked", "settle"][..]), 0u64..9), 1..40),
    ) {
        let mut desk = Fixture::new(capacity);
        let mut waits = HashSet::new();
        for (number, kind, seconds) in steps {
            if kind == "settle" { desk.board.remove(id(number)) } else { desk.post(number, kind) }
            if kind == "blocked" { waits.insert(id(number)) } else { waits.remove(&id(number)) };

            desk.titles_after(seconds);
            prop_assert!(desk.screen.keys().filter(|key| *key != SUMMARY_KEY).count() <= capacity);
            let own = desk.screen.iter().filter(|(key, (toast, _))| *key != SUMMARY_KEY && toast.duration.is_none());
            let mut accounted: Vec<NotificationId> = own.map(|(key, _)| key.parse().unwrap()).collect();
            accounted.extend(&desk.board.summarized.sticky);
            prop_assert_eq!(accounted.len(), waits.len());
            prop_assert_eq!(&HashSet::from_iter(accounted), &waits);
        }
    }
}
