//! Waiting for files to change. A watcher has one thread, started with its first file.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::Duration;

use notify::{EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};
use tokio::sync::Notify;

type Listeners = Arc<Mutex<Vec<(PathBuf, Weak<Notify>)>>>;

/// With the folders that it watches. A file itself may not exist yet.
type FolderWatcher = (RecommendedWatcher, HashSet<PathBuf>);

#[derive(Clone)]
pub struct FileWatcher {
    kinds: EventKindMask,
    listeners: Listeners,
    watcher: Arc<Mutex<Option<FolderWatcher>>>,
}

pub struct Watch(Arc<Notify>);

impl Watch {
    pub async fn changed(&self) {
        self.0.notified().await;
    }
}

impl FileWatcher {
    /// For files that their writer keeps open.
    pub fn for_writes() -> Self {
        Self::new(EventKindMask::CORE)
    }

    /// For files that are saved whole. Linux tells of a file's closing, and so can leave the thread
    /// asleep through the writes to a database in the same folder.
    pub fn for_saves() -> Self {
        match cfg!(target_os = "linux") {
            true => Self::new(EventKindMask::ACCESS_CLOSE | EventKindMask::MODIFY_NAME),
            false => Self::for_writes(),
        }
    }

    fn new(kinds: EventKindMask) -> Self {
        Self { kinds, listeners: Arc::default(), watcher: Arc::default() }
    }

    /// If the file cannot be watched, that is logged and no change is ever told.
    pub async fn watch(&self, file: &Path) -> Watch {
        let signal = Arc::new(Notify::new());
        let mut outcome = Ok(());
        // An agent may name its file a moment before it makes the folder.
        for delay in [0, 100, 400, 1500, 5000] {
            tokio::time::sleep(Duration::from_millis(delay)).await;
            let (watcher, file, signal) = (self.clone(), file.to_owned(), Arc::clone(&signal));
            outcome = crate::blocking::run(move || watcher.add(&file, &signal)).await;
            if outcome.is_ok() {
                break;
            }
        }
        if let Err(error) = outcome {
            tracing::warn!("could not watch {}: {error}", file.display());
        }
        Watch(signal)
    }

    fn add(&self, file: &Path, signal: &Arc<Notify>) -> notify::Result<()> {
        let (folder, name) =
            file.parent().zip(file.file_name()).ok_or_else(notify::Error::path_not_found)?;
        // macOS reports a change under the path without links.
        let folder = folder.canonicalize()?;
        let mut slot = lock(&self.watcher);
        let started = slot
            .take()
            .map_or_else(|| self.start().map(|watcher| (watcher, HashSet::new())), Ok)?;
        let (watcher, folders) = slot.insert(started);

        let wanted: HashSet<_> = {
            let mut listeners = lock(&self.listeners);
            listeners.retain(|(_, listener)| listener.strong_count() > 0);
            listeners.push((folder.join(name), Arc::downgrade(signal)));
            listeners.iter().filter_map(|(file, _)| Some(file.parent()?.to_owned())).collect()
        };
        for unused in folders.extract_if(|folder| !wanted.contains(folder)) {
            // It fails for a folder that was deleted, whose watch is gone anyway.
            let _ = watcher.unwatch(&unused);
        }
        watcher.watch(&folder, RecursiveMode::NonRecursive)?;
        folders.insert(folder);
        Ok(())
    }

    fn start(&self) -> notify::Result<RecommendedWatcher> {
        let listeners = Arc::clone(&self.listeners);
        let tell = move |event: notify::Result<notify::Event>| {
            let Ok(event) = event else { return };
            let listeners = lock(&listeners);
            let concerned = listeners
                .iter()
                .filter(|(file, _)| event.need_rescan() || event.paths.contains(file));
            concerned
                .filter_map(|(_, listener)| listener.upgrade())
                .for_each(|listener| listener.notify_one());
        };
        RecommendedWatcher::new(tell, notify::Config::default().with_event_kinds(self.kinds))
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
