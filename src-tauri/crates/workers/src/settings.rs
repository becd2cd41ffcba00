//! Applies `config.json` when the person has saved it.

use std::time::Duration;

use agentnotify_broker::Broker;

use crate::file_watch::FileWatcher;

/// An editor may move the old file away, or empty it, before it writes the new one.
const SETTLE_DELAY: Duration = Duration::from_millis(200);

pub async fn run(broker: Broker) {
    let (watcher, path) = (FileWatcher::for_saves(), broker.dir().config_path());
    let file = watcher.watch(&path).await;
    // Dotfile managers leave a link, and the file is then saved in another folder.
    let target = watcher.watch(&path.canonicalize().unwrap_or(path)).await;
    loop {
        // Also at first, since it may have been saved before it was watched.
        if let Err(error) = broker.settings().reload().await {
            tracing::warn!("could not take in the settings: {error}");
        }
        tokio::select! {
            () = file.changed() => {}
            () = target.changed() => {}
        }
        tokio::time::sleep(SETTLE_DELAY).await;
    }
}
