//! Applies `config.json` whenever the user saves it.

use std::time::Duration;

use agentnotify_broker::Broker;

use crate::file_watch::FileWatcher;

/// How long after a change the file is read. An editor may move the old file away, or empty it,
/// before it writes the new one.
const SETTLE_DELAY: Duration = Duration::from_millis(200);

/// Loads the settings, and reloads them after each save, until the task is dropped.
pub async fn run(broker: Broker) {
    let watcher = FileWatcher::for_saves();
    let path = broker.dir().config_path();
    let file = watcher.watch(&path).await;
    // Dotfile managers leave a link, and the file is then saved in another folder.
    let target = watcher.watch(&path.canonicalize().unwrap_or(path)).await;
    loop {
        // The first round catches a save from before the watch began.
        if let Err(error) = broker.settings().reload().await {
            tracing::warn!("could not reload the settings: {error}");
        }
        tokio::select! {
            () = file.changed() => {}
            () = target.changed() => {}
        }
        tokio::time::sleep(SETTLE_DELAY).await;
    }
}
