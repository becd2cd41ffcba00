//! The change feed: a short log in memory, which each subscriber reads at its own pace.

use std::collections::VecDeque;

use agentnotify_model::Timestamp;
use agentnotify_model::api::Change;
use tokio::sync::watch;

/// A subscriber that falls further behind gets [`Change::Reset`].
const CAPACITY: usize = 1024;

pub type Changes = Vec<Change>;

#[derive(Debug, Clone, PartialEq)]
pub struct FeedEvent {
    pub id: u64,
    pub change: Change,
}

pub struct Feed(watch::Sender<Log>);

struct Log {
    last_id: u64,
    recent: VecDeque<Change>,
}

impl Feed {
    /// Ids count from the time of starting, so an id from an earlier run is never taken for one
    /// of this run.
    pub fn new(started: Timestamp) -> Self {
        let last_id = started.as_micros().unsigned_abs();
        Self(watch::Sender::new(Log { last_id, recent: VecDeque::new() }))
    }

    /// Adds changes to the log, and wakes the subscribers.
    pub fn publish(&self, changes: Changes) {
        drop(self.append(changes));
    }

    /// Adds changes to the log. They can be read at once, but subscribers that are asleep are woken
    /// only when the returned guard is dropped.
    pub fn append(&self, changes: Changes) -> Option<WakeGuard> {
        if changes.is_empty() {
            return None;
        }
        self.0.send_if_modified(|log| {
            log.last_id += changes.len() as u64;
            log.recent.extend(changes);
            log.recent.drain(..log.recent.len().saturating_sub(CAPACITY));
            false
        });
        Some(WakeGuard(self.0.clone()))
    }

    pub fn subscribe(&self, after: Option<u64>) -> FeedReader {
        let log = self.0.subscribe();
        let seen = after.unwrap_or_else(|| log.borrow().last_id);
        FeedReader { log, position: seen }
    }
}

/// A wake guard wakes the feed's subscribers when it is dropped.
pub struct WakeGuard(watch::Sender<Log>);

impl Drop for WakeGuard {
    fn drop(&mut self) {
        self.0.send_modify(|_| {});
    }
}

pub struct FeedReader {
    log: watch::Receiver<Log>,
    position: u64,
}

impl FeedReader {
    /// The id of the last event that was read, or that came before subscribing.
    pub fn position(&self) -> u64 {
        self.position
    }

    /// Waits for the next event. Cancelling the wait loses nothing.
    pub async fn next(&mut self) -> FeedEvent {
        loop {
            if let Some(event) = self.try_next() {
                return event;
            }
            if self.log.changed().await.is_err() {
                // The broker is gone, and whoever waits here is about to be stopped.
                std::future::pending::<()>().await;
            }
        }
    }

    pub fn try_next(&mut self) -> Option<FeedEvent> {
        let log = self.log.borrow_and_update();
        if self.position == log.last_id {
            return None;
        }
        let before_oldest = log.last_id - log.recent.len() as u64;
        let index = self.position.checked_sub(before_oldest).and_then(|i| usize::try_from(i).ok());
        let event = match index.and_then(|index| log.recent.get(index)) {
            Some(change) => FeedEvent { id: self.position + 1, change: change.clone() },
            None => FeedEvent { id: log.last_id, change: Change::Reset },
        };
        self.position = event.id;
        Some(event)
    }

    /// Passes over the events so far, for a subscriber that is about to read the whole state.
    pub fn skip_to_now(&mut self) {
        self.position = self.log.borrow_and_update().last_id;
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn feed_of(count: u64) -> Feed {
        let feed = Feed::new(Timestamp::from_micros(5000));
        feed.publish((1..=count).map(|count| Change::Pruned { count }).collect());
        feed
    }

    #[test]
    fn appended_changes_are_readable_at_once_and_wake_subscribers_with_the_guard() {
        let feed = feed_of(0);
        let (mut reader, sleeper) = (feed.subscribe(None), feed.subscribe(None));

        let guard = feed.append(vec![Change::Pruned { count: 1 }]);
        assert_eq!(reader.try_next().unwrap().change, Change::Pruned { count: 1 });
        assert!(!sleeper.log.has_changed().unwrap());

        drop(guard);
        assert!(sleeper.log.has_changed().unwrap());
    }

    proptest! {
        #[test]
        fn a_subscriber_gets_every_later_event_or_one_reset(count in 0u64..1500, after in 4990u64..6600) {
            let mut subscription = feed_of(count).subscribe(Some(after));
            let events: Vec<_> = std::iter::from_fn(|| subscription.try_next()).collect();

            let last = 5000 + count;
            let resumable = last - count.min(CAPACITY as u64)..=last;
            let expected: Vec<_> = if resumable.contains(&after) {
                let event = |id| FeedEvent { id, change: Change::Pruned { count: id - 5000 } };
                (after + 1..=last).map(event).collect()
            } else {
                vec![FeedEvent { id: last, change: Change::Reset }]
            };
            prop_assert_eq!(events, expected);
        }
    }
}
