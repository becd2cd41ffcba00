//! The broker keeps the list of what needs the user, and holds the services behind every HTTP route
//! and every surface (a place where the user sees notifications, such as the tray).
//!
//! A change takes one path. A method of [`Broker`] passes a closure to `Broker::transact`, which
//! runs it on the store's writer thread with a `Transaction`. The closure writes rows and collects
//! a [`Change`] for each. After the commit those changes appear on the change feed, which the
//! toasts, the tray and `/v1/stream` read through [`Broker::subscribe`].
//!
//! Each module adds its own methods to `Broker` and to `Transaction`, because one event can touch
//! notifications, questions, agents and the outbox, and must commit as a whole. State that shares
//! no transaction has its own handle: [`Broker::settings`], [`Broker::surfaces`] and
//! [`Broker::checks`].
//!
//! Invariants:
//!
//! - A stored change appears on the feed only after its commit.
//! - A notification's secrets are masked before it is stored.
//! - This crate knows neither HTTP nor the desktop, and starts no task of its own.

mod agents;
// Notifications, questions and their history.
mod attention;
// What deserves a second look in a request for permission.
mod cautions;
// Copies of notifications for outside services, such as Slack, and their outbox of deliveries.
mod channels;
// Health checks for `agentnotify doctor`.
mod checks;
mod clock;
// Tells the user of a damaged database.
mod damage;
mod feed;
// Outside events, such as a pull request's reviews, for agents' inboxes.
mod following;
mod overview;
mod popover_log;
mod quota_updates;
// Links to other machines, and whether their reports can arrive.
mod remote;
// What another machine may do.
mod remote_sender;
// The user's messages that start an agent's next turn.
mod replies;
// Who makes a request, and which agent it is about.
mod requester;
mod sender;
mod settings;
mod surfaces;
// How long agents have waited for the user.
mod waits;

use std::sync::{Arc, Mutex};

use agentnotify_model::api::{Change, ErrorCode};
use agentnotify_model::question::AnswerError;
use agentnotify_model::{JumpRound, Timestamp, ValidationError};
use agentnotify_platform::config_file::ConfigError;
use agentnotify_platform::{DataDir, FileError};
use agentnotify_store::{Db, Store, StoreError, TransactionError};
use agents::LastSeen;
use agents::live_details::LiveDetails;
pub use agents::wake::{WakeMethod, WakeUp};
use attention::decisions::DecisionBuffer;
pub use attention::jumps::JumpTarget;
pub use attention::waiters::Waiter;
use attention::waiters::Waiters;
pub use channels::outbox::DeliveryClaim;
pub use channels::vault::{SealedSecrets, Vault, VaultError};
pub use checks::Checks;
pub use clock::{Clock, SystemClock};
use feed::{Changes, Feed};
pub use feed::{FeedEvent, FeedReader};
pub use following::{Filter, FilterInput, FollowPlan, HostSpec, StreamSpec};
pub use popover_log::PopoverLog;
pub use remote_sender::RemoteSender;
use replies::availability::QuotaResets;
pub use replies::hand_over::{ReplyToType, ReplyWork};
pub use replies::takers::Taker;
use replies::takers::Takers;
pub use requester::Requester;
pub use sender::Origin;
use settings::SettingsState;
pub use settings::{SettingWatch, SettingsHandle};
pub use surfaces::{SurfaceGuard, Surfaces};

/// A handle to the one broker of a data folder. Clones are cheap.
#[derive(Clone)]
pub struct Broker(Arc<BrokerState>);

/// The state that all clones of a [`Broker`] share.
struct BrokerState {
    dir: DataDir,
    clock: Arc<dyn Clock>,
    store: Store,
    feed: Feed,
    settings: SettingsState,
    checks: Checks,
    surfaces: Surfaces,
    waiters: Waiters,
    /// The plugins and hooks that wait for a reply.
    takers: Takers,
    quota_resets: QuotaResets,
    /// Where the latest jumps to terminals led.
    jump_round: Mutex<JumpRound>,
    last_seen: LastSeen,
    live_details: LiveDetails,
    /// Decisions (why a notification did or did not alert) that are not saved yet.
    decision_buffer: DecisionBuffer,
    links: remote::links::LinkStatuses,
    /// Which machines without a link can still report.
    contacts: remote::reach::Contacts,
    /// How far the other machines' clocks are from the broker's.
    sender_clocks: remote::clocks::SenderClocks,
    waits: waits::WaitMemory,
}

/// The reason why a service refused a request or failed.
#[derive(Debug, thiserror::Error)]
pub enum BrokerError {
    /// The request breaks a rule or a limit.
    #[error(transparent)]
    Invalid(#[from] ValidationError),
    /// The request names something that does not exist, or that the caller may not see. The text is
    /// its kind, such as `agent`.
    #[error("{0} not found")]
    NotFound(&'static str),
    /// The request is valid, but the current state does not allow it.
    #[error("{0}")]
    Conflict(String),
    /// The caller's role does not allow the request.
    #[error("{0}")]
    Forbidden(&'static str),
    /// `config.json` could not be read or edited.
    #[error(transparent)]
    Config(#[from] ConfigError),
    /// The database failed.
    #[error(transparent)]
    Store(#[from] StoreError),
    /// A file in the data folder could not be read or written.
    #[error(transparent)]
    File(#[from] FileError),
    /// Stored secrets could not be sealed or opened.
    #[error("{0}. {remedy}", remedy = .0.remedy())]
    Vault(#[from] VaultError),
}

/// The result of a call to the broker.
pub type Result<T> = std::result::Result<T, BrokerError>;

/// The authority with which a service is called.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum CallerRole {
    /// A coding agent or a script, which has at most the agents' token.
    Agent,
    /// The user, who may also answer permission prompts and change settings.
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

    /// Returns the code by which the API reports this error.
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

        Ok(Self(Arc::new(BrokerState {
            dir: dir.clone(),
            clock,
            store,
            feed,
            settings,
            checks: Checks::default(),
            surfaces: Surfaces::default(),
            waiters: Waiters::default(),
            takers: Takers::default(),
            quota_resets: QuotaResets::default(),
            jump_round: Mutex::default(),
            last_seen: LastSeen::default(),
            live_details: LiveDetails::default(),
            decision_buffer: DecisionBuffer::default(),
            links: remote::links::LinkStatuses::default(),
            contacts: remote::reach::Contacts::default(),
            sender_clocks: remote::clocks::SenderClocks::default(),
            waits: waits::WaitMemory::default(),
        })))
    }

    /// Finishes the writes that are under way, and closes the database.
    pub async fn close(&self) {
        if let Err(error) = self.flush_decisions().await {
            tracing::warn!("could not record the last decisions: {error}");
        }
        if let Err(error) = self.transact(|tx| tx.save_presence()).await {
            tracing::warn!("could not record the last readings of presence: {error}");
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

    /// Returns the data folder that this broker serves.
    pub fn dir(&self) -> &DataDir {
        &self.0.dir
    }

    /// Returns the time by the broker's clock, which tests can move.
    pub fn now(&self) -> Timestamp {
        self.0.clock.now()
    }

    /// Returns the time zone in which times are shown to the user.
    pub fn zone(&self) -> jiff::tz::TimeZone {
        self.0.clock.zone()
    }

    /// Returns a reader of the changes that happen from now on.
    pub fn subscribe(&self) -> FeedReader {
        self.0.feed.subscribe(None)
    }

    /// Returns a reader of the changes that follow the event with this id.
    pub fn subscribe_after(&self, event_id: u64) -> FeedReader {
        self.0.feed.subscribe(Some(event_id))
    }

    /// Runs `work` in one transaction. After the commit, wakes the waiters of the questions that it
    /// settled, and appends its changes to the feed.
    async fn transact<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Transaction<'_>) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let broker = self.clone();
        let run_transaction = move |db: Db<'_>| -> Result<_> {
            // Read on the writer's thread, so that times follow the order of commits.
            let now = broker.now();
            let config = broker.config();
            let state = &*broker.0;
            let changes = Changes::new();
            let mut transaction =
                Transaction { db, state, now, config, changes, is_catching_up: false };
            let value = work(&mut transaction)?;
            // Two steps follow from any transaction's changes, and commit with them: acting on the
            // user's answers about following private resources, and queueing deliveries to
            // channels.
            transaction.apply_permission_answers()?;
            transaction.sync_outbox()?;
            Ok((value, transaction.changes))
        };

        let state = Arc::clone(&self.0);
        let publish = move |(value, changes): (T, Changes)| {
            state.waiters.wake(&changes);
            (value, state.feed.append(changes))
        };
        // Subscribers share the caller's thread. Woken from here, they run after the caller has
        // sent its reply, so an agent's hook does not wait for them.
        let (value, _wake_guard) = self.0.store.write(run_transaction, publish).await?;
        Ok(value)
    }
}

/// One write to the store, with everything that a service needs while it makes that write.
struct Transaction<'a> {
    db: Db<'a>,
    state: &'a BrokerState,
    /// The time of the transaction, which is the same for all of its rows.
    now: Timestamp,
    config: Arc<agentnotify_model::Config>,
    /// The changes to append to the feed after the commit.
    changes: Changes,
    /// Whether it applies what happened while reports were missed, at times that are not known.
    is_catching_up: bool,
}

impl Transaction<'_> {
    /// Adds a change for the feed, unless this transaction already has an equal one.
    fn push_change_once(&mut self, change: Change) {
        if !self.changes.contains(&change) {
            self.changes.push(change);
        }
    }
}

#[cfg(test)]
mod tests;
