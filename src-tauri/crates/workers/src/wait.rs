//! What a worker sleeps on: a change, or a time.

use std::time::Duration;

use agentnotify_broker::{Broker, FeedReader};
use agentnotify_model::api::Change;
use agentnotify_model::{MINUTE, Timestamp};

/// The next change that matters, or a reset, which may stand for one.
pub async fn change(feed: &mut FeedReader, matters: impl Fn(&Change) -> bool) -> Change {
    loop {
        let change = feed.next().await.change;
        if matches!(change, Change::Reset) || matters(&change) {
            return change;
        }
    }
}

/// Until that time, but no longer than a minute: timers stand still while the computer sleeps, so
/// the caller must look at the clock again. For ever if there is no time.
pub async fn toward(broker: &Broker, time: Option<Timestamp>) {
    toward_within(broker, time, MINUTE).await;
}

pub async fn toward_within(broker: &Broker, time: Option<Timestamp>, longest: Duration) {
    duration(time.map(|time| time.since(broker.now()).min(longest))).await;
}

/// For ever if there is none.
pub async fn duration(duration: Option<Duration>) {
    match duration {
        Some(duration) => tokio::time::sleep(duration).await,
        None => std::future::pending().await,
    }
}
