//! The services behind every route and surface.
//!
//! Every change goes through a method of [`Broker`], commits, and only then appears on the
//! change feed. This crate knows neither HTTP nor the desktop, and starts no task of its own.

mod agents;
mod attention;
mod channels;
mod checks;
mod clock;
mod damage;
mod feed;
mod following;
mod quota;
mod remote;
mod requester;
mod settings;
mod surfaces;

use std::sync::Arc;

use agentnotify_model::api::{Change, ErrorCode};
use agentnotify_model::question::AnswerError;
use agentnotify_model::{Timestamp, ValidationError};
use agentnotify_platform::config_file::ConfigError;
use agentnotify_platform::{DataDir, FileError};
use agentnotify_store::{Db, Store, StoreError, TransactionError};
use agents::LastSeen;
pub use agents::wake::{WakeMethod, WakeUp};
use attention::decisions::DecisionBuffer;
pub use attention::jumps::JumpTarget;
pub use attention::notifications::Origin;
pub use attention::waiters::Waiter;
use attention::waiters::Waiters;
pub use channels::outbox::DeliveryClaim;
pub use channels::vault::{SealedSecrets, Vault, VaultError};
pub use checks::Checks;
pub use clock::{Clock, SystemClock};
use feed::{Changes, Feed};
pub use feed::{FeedEvent, FeedReader};
pub use following::{Filter, FilterInput, FollowPlan, HostSpec, StreamSpec};
pub use remote::sender::RemoteSender;
pub use requester::Requester;
use settings::SettingsState;
pub use settings::{SettingWatch, SettingsHandle};
pub use surfaces::{SurfaceGuard, Surfaces};

/// A handle to the one broker of a data folder. Clones are cheap.
#[derive(Clone)]
pub struct Broker(Arc<BrokerState>);

struct BrokerState {
    dir: DataDir,
    clock: Arc<dyn Clock>,
    store: Store,
    feed: Feed,
    settings: SettingsState,
    checks: Checks,
    surfaces: Surfaces,
    waiters: Waiters,
    last_seen: LastSeen,
    journal: DecisionBuffer,
    links: remote::links::LinkStatuses,
    contacts: remote::reach::Contacts,
    quota: quota::QuotaState,
}

#[derive(Debug, thiserror::Error)]
pub enum BrokerError {
    #[error(transparent)]
    Invalid(#[from] ValidationError),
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
pub enum CallerRole {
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

impl TransactionError for BrokerError {
    fn as_store_error(&self) -> Option<&StoreError> {
        if let Self::Store(error) = self { Some(error) } else { None }
    }
}

impl BrokerError {
    fn ambiguous_id(id: &str) -> Self {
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
        let settings = SettingsState::open(dir, &*clock);
        let store = Store::open(&dir.database_path())?;
        let feed = Feed::new(clock.now());
        let (checks, surfaces, waiters, sightings, journal) = Default::default();
        Ok(Self(Arc::new(BrokerState {
            dir: dir.clone(),
            clock,
            store,
            feed,
            settings,
            checks,
            surfaces,
            waiters,
            last_seen: sightings,
            journal,
            links: remote::links::LinkStatuses::default(),
            contacts: remote::reach::Contacts::default(),
            quota: quota::QuotaState::load(dir),
        })))
    }

    /// Finishes the writes under way and closes the database.
    pub async fn close(&self) {
        if let Err(error) = self.flush_decisions().await {
            tracing::warn!("could not record the last decisions: {error}");
        }
        self.0.store.close().await;
    }

    /// Returns the record of the surfaces on which the user can see and answer notifications.
    pub fn surfaces(&self) -> &Surfaces {
        &self.0.surfaces
    }

    /// Returns the health checks that the running parts have reported.
    pub fn checks(&self) -> &Checks {
        &self.0.checks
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
            transaction.apply_permission_answers()?;
            transaction.sync_outbox()?;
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
    state: &'a BrokerState,
    now: Timestamp,
    config: Arc<agentnotify_model::Config>,
    changes: Changes,
}

impl Transaction<'_> {
    fn push_change_once(&mut self, change: Change) {
        if !self.changes.contains(&change) {
            self.changes.push(change);
        }
    }
}

#[cfg(test)]
mod tests;
