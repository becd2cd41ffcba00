//! Taking in the offline queue: when the broker starts, and after a sender has given up on it.

use std::sync::Arc;
use std::time::Duration;

use agentnotify_broker::Broker;
use agentnotify_client::Queue;
use tokio::sync::Notify;

/// How long a sender that has hung up gets to write its record to the queue.
const REPLAY_DELAY: Duration = Duration::from_secs(1);

/// Replays the queue after each hang-up, which is how a broker that was frozen learns that
/// senders have queued meanwhile.
pub async fn replay_after_disconnects(broker: Broker, hang_ups: Arc<Notify>) {
    loop {
        hang_ups.notified().await;
        tokio::time::sleep(REPLAY_DELAY).await;
        replay(&broker).await;
    }
}

pub async fn replay(broker: &Broker) {
    let (broker, runtime) = (broker.clone(), tokio::runtime::Handle::current());
    let drain = tokio::task::spawn_blocking(move || {
        Queue::new(broker.dir())
            .drain(&mut |records| runtime.block_on(broker.replay(records.to_vec())))
    });
    match drain.await {
        Ok(Ok(drained)) if drained.delivered + drained.rejected > 0 => {
            tracing::info!(drained.delivered, drained.rejected, "replayed the offline queue");
        }
        Ok(Ok(_)) | Err(_) => {}
        Ok(Err(error)) => tracing::warn!("could not replay the offline queue: {error}"),
    }
}
