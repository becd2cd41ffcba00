//! Keeps the accounts' quota current.
//!
//! The [`QuotaTracker`] inspects the coding agents' folders, polls their CLIs when that is due, and
//! takes the readings that status lines send. It owns the accounts' state and `quota.json`.
//!
//! *Quota* is how much of its usage limits a coding agent's account has left. A *reading* is one
//! report of those figures, which Claude Code passes to the command that draws its status line.

mod changes;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use agentnotify_broker::{Broker, Result};
use agentnotify_model::api::Change;
use agentnotify_model::hook::Report;
use agentnotify_model::quota::{AgentFolder, Provider, Quota, StatusLineReading};
use agentnotify_model::{MINUTE, Timestamp};
use agentnotify_platform::background;
use agentnotify_usage::HomeDir;
use agentnotify_usage::quota::{self, AccountSet, FolderInspector, PollOutcome, PollPolicy};
use changes::{Save, SyncState};

use crate::{blocking, wait};

/// How long after an agent's change the folders are inspected. The delay lets the agent finish
/// writing its log, and lets other agents' changes gather.
const SETTLE_DELAY: Duration = Duration::from_secs(2);
/// How long to wait after a refresh that failed.
const RETRY_DELAY: Duration = MINUTE.saturating_mul(5);
/// The longest wait for a refresh, while any is planned.
const MAX_REFRESH_INTERVAL: Duration = MINUTE.saturating_mul(15);

/// The worker that holds and refreshes the accounts' quota. Clones are cheap, and share their
/// state.
#[derive(Clone)]
pub struct QuotaTracker(Arc<Inner>);

struct Inner {
    broker: Broker,
    home: Option<HomeDir>,
    /// Never held across an `await`, so that `view` does not wait for a save. `sync_state` is the
    /// lock that orders whole changes.
    accounts: Mutex<AccountSet>,
    /// Held throughout a change, from taking its alerts to saving that they were raised.
    sync_state: tokio::sync::Mutex<SyncState>,
    inspector: Mutex<FolderInspector>,
    /// Held while a CLI runs, so that only one does.
    poll_lock: tokio::sync::Mutex<()>,
}

impl QuotaTracker {
    /// Loads the accounts that were saved in the broker's data folder.
    pub fn new(broker: &Broker) -> Self {
        Self(Arc::new(Inner {
            broker: broker.clone(),
            home: HomeDir::current(),
            accounts: Mutex::new(changes::load_accounts(broker.dir())),
            sync_state: tokio::sync::Mutex::default(),
            inspector: Mutex::default(),
            poll_lock: tokio::sync::Mutex::default(),
        }))
    }

    /// Returns the accounts as the API shows them, from the last readings.
    pub fn view(&self) -> Quota {
        self.lock_accounts().view(&self.0.broker.config().quota, self.0.broker.now())
    }

    /// Returns the agents' folders that the settings or a hook have named.
    pub fn known_agent_folders(&self) -> Vec<AgentFolder> {
        let mut folders: Vec<_> = self.0.broker.config().quota.configured_folders().collect();
        folders.extend_from_slice(self.lock_accounts().seen_folders());
        folders
    }

    /// Records a status line's reading. `machine` names the machine that it came from, or is `None`
    /// for this machine.
    pub async fn record_status_line_reading(
        &self,
        reading: StatusLineReading,
        machine: Option<String>,
    ) -> Result<()> {
        if !self.0.broker.config().quota.quota_enabled {
            return Ok(());
        }
        self.change_accounts(Save::IfSignificant, |accounts, now| {
            Ok(accounts.record_status_line_reading(reading, machine, now)?)
        })
        .await
    }

    /// Refreshes the quota whenever a refresh is due, an agent changes or the settings change.
    pub async fn run(self) {
        let broker = &self.0.broker;
        let mut feed = broker.subscribe();
        let mut settings = broker.settings().watch(|config| config.quota.clone());
        // The first call returns the present value at once. Later ones wait for a change.
        settings.next().await;
        loop {
            let is_forced = false;
            let mut next = self.refresh(is_forced).await.unwrap_or_else(|error| {
                tracing::warn!("could not refresh the quota: {error}");
                Some(broker.now() + RETRY_DELAY)
            });
            loop {
                let wake_at = next.map(|time| time.min(broker.now() + MAX_REFRESH_INTERVAL));
                tokio::select! {
                    () = wait::until_time(broker, wake_at) => break,
                    _ = settings.next() => break,
                    event = feed.next() => {
                        let sooner = match event.change {
                            Change::Agent { .. } | Change::Reset => {
                                Some(broker.now() + SETTLE_DELAY)
                            }
                            Change::Quota => self.next_refresh(self.poll_policy()),
                            _ => None,
                        };
                        next = [next, sooner].into_iter().flatten().min();
                    }
                }
            }
        }
    }

    /// Notes which folder a hook's agent uses. The folder will be read and its CLI run, so only the
    /// report of a trusted hook on this machine may be passed.
    pub fn record_hook_activity(&self, report: &Report) {
        let runtime = &report.caller.runtime;
        if let (Some(home), Some(file)) = (&self.0.home, &report.status_file)
            && let (Some(provider), Some(session)) =
                (Provider::from_runtime(runtime.kind), &runtime.session)
            && let Some(folder) = home.folder_containing(provider, file)
        {
            self.lock_accounts().record_activity(folder, session, self.0.broker.now());
        }
    }

    /// Inspects the folders and runs the polls that are due. Returns when the next refresh is due,
    /// or `None` if there is nothing to track.
    ///
    /// `is_forced` also polls the accounts that are not due, unless they were polled within the
    /// last minute or are backing off.
    pub async fn refresh(&self, is_forced: bool) -> Result<Option<Timestamp>> {
        let Inner { broker, home, poll_lock, .. } = &*self.0;
        let Some(home) = home else { return Ok(None) };
        if !broker.config().quota.quota_enabled {
            return Ok(None);
        }
        self.inspect_folders(home.clone()).await?;

        let _poll_guard = poll_lock.lock().await;
        let has_polls = !self.poll_times(self.poll_policy()).is_empty();
        let is_low_power = has_polls && blocking::run(background::is_low_on_power).await;
        let policy = PollPolicy { is_low_power, ..self.poll_policy() };
        for (folder, due) in self.poll_times(PollPolicy { is_forced, ..policy }) {
            if due <= broker.now() {
                let outcome = quota::poll(home, &folder, broker.dir().path()).await;
                self.record_poll(folder, outcome).await?;
            }
        }

        let next_poll = self.poll_times(policy).into_iter().map(|(_, due)| due).min();
        Ok([next_poll, self.next_refresh(policy)].into_iter().flatten().min())
    }

    /// Records a snapshot of each of this machine's folders, which also raises the alerts that the
    /// passing of time has made due.
    async fn inspect_folders(&self, home: HomeDir) -> Result<()> {
        let tracker = self.clone();
        let inspect = move || {
            // The agents may be only on the login shell's `PATH`. A failure is reported elsewhere.
            let _ = agentnotify_platform::search_path::wait();
            let mut inspector = tracker.0.inspector.lock().unwrap_or_else(PoisonError::into_inner);
            inspector.inspect_folders(&home, &tracker.known_agent_folders())
        };
        let snapshots = blocking::run(inspect).await;
        self.change_accounts(Save::IfSignificant, |accounts, now| {
            accounts.record_snapshots(snapshots, now);
            Ok(())
        })
        .await
    }

    /// Records a poll's outcome. It is always saved, so that a restart does not end a back-off.
    async fn record_poll(&self, folder: AgentFolder, outcome: PollOutcome) -> Result<()> {
        self.change_accounts(Save::Always, move |accounts, now| {
            accounts.record_poll(&folder, outcome, now);
            Ok(())
        })
        .await
    }

    fn poll_times(&self, policy: PollPolicy) -> Vec<(AgentFolder, Timestamp)> {
        self.lock_accounts().poll_times(&self.0.broker.config().quota, policy, self.0.broker.now())
    }

    fn next_refresh(&self, policy: PollPolicy) -> Option<Timestamp> {
        self.lock_accounts().next_refresh(policy, self.0.broker.now())
    }

    fn lock_accounts(&self) -> MutexGuard<'_, AccountSet> {
        self.0.accounts.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn poll_policy(&self) -> PollPolicy {
        PollPolicy {
            active_interval: self.0.broker.config().quota.refresh_interval(),
            is_low_power: false,
            is_forced: false,
        }
    }
}
