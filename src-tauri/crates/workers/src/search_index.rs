//! Brings the search index up to date once notifications have stopped arriving.

use std::time::Duration;

use agentnotify_broker::{Broker, FeedReader};
use agentnotify_model::api::Change;

use crate::wait;

const QUIET: Duration = Duration::from_secs(1);

pub async fn run(broker: Broker) {
    let mut feed = broker.subscribe();
    loop {
        while tokio::time::timeout(QUIET, arrival(&mut feed)).await.is_ok() {}
        if let Err(error) = broker.index_history().await {
            tracing::warn!("could not index the history: {error}");
        }
        // Starting up, or a burst of notifications, is over.
        agentnotify_platform::memory::give_back();
        arrival(&mut feed).await;
    }
}

async fn arrival(feed: &mut FeedReader) {
    wait::change(feed, |it| matches!(it, Change::Created(_) | Change::Replayed { .. })).await;
}
