//! The services behind every route and surface.
//!
//! Every change goes through a method of [`Broker`], commits, and only then appears on the
//! change feed. This crate knows neither HTTP nor the desktop, and starts no task of its own.

mod activity;
mod agents;
mod arc;
mod asker;
mod channels;
mod checks;
mod clock;
mod damage;
mod decisions;
mod feed;
mod following;
mod housekeeping;
mod inbox;
mod jumps;
mod links;
mod notifications;
mod outbox;
mod prompts;
mod questions;
mod quota;
mod reach;
mod replay;
mod request_keys;
mod settings;
mod surfaces;
mod targets;
mod timers;
mod vault;
mod visitor;
mod waiters;
mod wake;

use std::sync::Arc;

use agentnotify_model::api::{Change, ErrorCode};
use agentnotify_model::question::AnswerError;
use agentnotify_model::{Invalid, Timestamp};
use agentnotify_platform::config_file::ConfigError;
use agentnotify_platform::{DataDir, FileError};
use agentnotify_store::{Db, Failure, Store, StoreError};
use agents::Sightings;
pub use asker::Asker;
use checks::Checks;
pub use clock::{Clock, SystemClock};
use decisions::Journal;
use feed::{Changes, Feed};
pub use feed::{Event, FeedReader};
pub use following::{HostSpec, Order, StreamSpec};
pub use jumps::Destination;
pub use notifications::Origin;
pub use outbox::Claim;
pub use settings::SettingWatch;
use settings::Settings;
pub use surfaces::Surface;
use surfaces::Surfaces;
pub use vault::{Sealed, Vault, VaultError};
pub use visitor::Visitor;
pub use waiters::Waiter;
use waiters::Waiters;
pub use wake::{WakeUp, Way};

/// A handle to the one broker of a data folder. Clones are cheap.
#[derive(Clone)]
pub struct Broker(Arc<State>);

struct State {
    dir: DataDir,
    clock: Arc<dyn Clock>,
    store: Store,
    feed: Feed,
    settings: Settings,
    checks: Checks,
    surfaces: Surfaces,
    waiters: Waiters,
    sightings: Sightings,
    journal: Journal,
    links: links::Statuses,
    contacts: reach::Contacts,
    allowances: quota::Allowances,
}

#[derive(Debug, thiserror::Error)]
pub enum BrokerError {
    #[error(transparent)]
    Invalid(#[from] Invalid),
    #[error("{0} not found")]
    NotFound(&'static str),
    #[error("{0}")]
    Conflict(String),
    #[error("{0}")]
    Forbidden(&'static str),
    #[error(transparent)]
    Config(#[from] ConfigError),
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error(transparent)]
    File(#[from] FileError),
    #[error("{0}. {remedy}", remedy = .0.remedy())]
    Vault(#[from] VaultError),
}

pub type Result<T> = std::result::Result<T, BrokerError>;

/// On whose behalf a service is called, where that matters.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Caller {
    Agent,
    Operator,
}

impl From<AnswerError> for BrokerError {
    fn from(error: AnswerError) -> Self {
        match error {
            AnswerError::Invalid(reason) => Self::Invalid(reason),
            AnswerError::AlreadyAnswered => Self::Conflict(error.to_string()),
        }
    }
}

impl Failure for BrokerError {
    fn of_store(&self) -> Option<&StoreError> {
        if let Self::Store(error) = self { Some(error) } else { None }
    }
}

impl BrokerError {
    fn ambiguous(id: &str) -> Self {
        Self::Conflict(format!("several ids start with {id}; give more of it"))
    }

    pub fn code(&self) -> ErrorCode {
        match self {
            Self::Invalid(_) => ErrorCode::Invalid,
            Self::Forbidden(_) => ErrorCode::Forbidden,
            Self::NotFound(_) => ErrorCode::NotFound,
            Self::Conflict(_) | Self::Config(ConfigError::Broken { .. }) => ErrorCode::Conflict,
            Self::Vault(_) => ErrorCode::Conflict,
            Self::Config(_) | Self::Store(_) | Self::File(_) => ErrorCode::Internal,
        }
    }
}

impl Broker {
    /// Opens the folder's settings and database. The caller holds the folder's lock.
    pub fn open(dir: &DataDir, clock: Arc<dyn Clock>) -> Result<Self> {
        let settings = Settings::open(dir, &*clock);
        let store = Store::open(&dir.database())?;
        let feed = Feed::new(clock.now());
        let (checks, surfaces, waiters, sightings, journal) = Default::default();
        Ok(Self(Arc::new(State {
            dir: dir.clone(),
            clock,
            store,
            feed,
            settings,
            checks,
            surfaces,
            waiters,
            sightings,
            journal,
            links: links::Statuses::default(),
            contacts: reach::Contacts::default(),
            allowances: quota::Allowances::open(dir),
        })))
    }

    /// Finishes the writes under way and closes the database.
    pub async fn close(&self) {
        if let Err(error) = self.write_notes().await {
            tracing::warn!("could not record the last decisions: {error}");
        }
        self.0.store.close().await;
    }

    pub fn dir(&self) -> &DataDir {
        &self.0.dir
    }

    pub fn now(&self) -> Timestamp {
        self.0.clock.now()
    }

    /// The changes from now on.
    pub fn subscribe(&self) -> FeedReader {
        self.0.feed.subscribe(None)
    }

    /// The changes after the event with this id.
    pub fn subscribe_after(&self, event: u64) -> FeedReader {
        self.0.feed.subscribe(Some(event))
    }

    /// Runs `work` atomically. Once it is on the disk, its changes go to the feed.
    async fn transact<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Transaction<'_>) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (broker, state) = (self.clone(), Arc::clone(&self.0));
        let change = move |db: Db<'_>| -> Result<_> {
            // Read on the writer's thread, so that times follow the order of commits.
            let now = broker.now();
            let (config, state) = (broker.config(), &*broker.0);
            let mut transaction = Transaction { db, state, now, config, changes: Changes::new() };
            let value = work(&mut transaction)?;
            transaction.settle_permissions()?;
            transaction.route_changes()?;
            Ok((value, transaction.changes))
        };
        let publish = move |(value, changes): (T, Changes)| {
            state.waiters.wake(&changes);
            (value, state.feed.append(changes))
        };
        // Subscribers share the caller's thread. Woken from here, they run after the caller has
        // sent its reply, so an agent's hook does not wait for them.
        let (value, _wake_guard) = self.0.store.write(change, publish).await?;
        Ok(value)
    }
}

/// What a service works with while it changes the store.
struct Transaction<'a> {
    db: Db<'a>,
    state: &'a State,
    now: Timestamp,
    config: Arc<agentnotify_model::Config>,
    changes: Changes,
}

impl Transaction<'_> {
    fn announce_once(&mut self, change: Change) {
        if !self.changes.contains(&change) {
            self.changes.push(change);
        }
    }
}

#[cfg(test)]
mod tests;
