//! Brings the search index up to date once notifications have stopped arriving.

use std::time::Duration;

use agentnotify_broker::{Broker, FeedReader};
use agentnotify_model::api::Change;

use crate::wait;

const DEBOUNCE_DELAY: Duration = Duration::from_secs(1);

pub async fn run(broker: Broker) {
    let mut feed = broker.subscribe();
    loop {
        while tokio::time::timeout(DEBOUNCE_DELAY, wait_for_notification(&mut feed)).await.is_ok() {
        }
        if let Err(error) = broker.index_history().await {
            tracing::warn!("could not index the history: {error}");
        }
        // Starting up, or a burst of notifications, is over.
        agentnotify_platform::memory::trim_heap();
        wait_for_notification(&mut feed).await;
    }
}

async fn wait_for_notification(feed: &mut FeedReader) {
    wait::for_change(feed, |it| matches!(it, Change::Created(_) | Change::Replayed { .. })).await;
}
