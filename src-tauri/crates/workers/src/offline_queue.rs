//! Taking in the offline queue when the broker starts.

use agentnotify_broker::Broker;
use agentnotify_client::Queue;

pub async fn replay(broker: &Broker) {
    let (broker, runtime) = (broker.clone(), tokio::runtime::Handle::current());
    let drain = tokio::task::spawn_blocking(move || {
        Queue::of(broker.dir())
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
