//! Keeps the quota current: looks at the agents' folders, and asks their CLIs when that is due.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use agentnotify_broker::{Broker, Result};
use agentnotify_model::api::Change;
use agentnotify_model::hook::Report;
use agentnotify_model::quota::{PollPolicy, Provider};
use agentnotify_model::{HOUR, MINUTE, Timestamp};
use agentnotify_platform::background;
use agentnotify_usage::HomeDir;
use agentnotify_usage::quota::{self, FolderInspector};
use tokio::task::spawn_blocking;

use crate::wait;

/// For an agent to finish writing its log, and for other agents' changes to gather.
const SETTLE_DELAY: Duration = Duration::from_secs(2);

/// Clones are cheap.
#[derive(Clone)]
pub struct QuotaTracker(Arc<Inner>);

struct Inner {
    broker: Broker,
    home: Option<HomeDir>,
    inspector: Mutex<FolderInspector>,
    /// Held while a CLI runs, so that only one does.
    poll_lock: tokio::sync::Mutex<()>,
}

impl QuotaTracker {
    pub fn new(broker: &Broker) -> Self {
        let (surveyor, asking) = Default::default();
        Self(Arc::new(Inner {
            broker: broker.clone(),
            home: HomeDir::current(),
            inspector: surveyor,
            poll_lock: asking,
        }))
    }

    pub async fn run(self) {
        let broker = &self.0.broker;
        let mut feed = broker.subscribe();
        let mut settings = broker.settings().watch(|config| config.quota.clone());
        settings.next().await;
        loop {
            let mut next = self.refresh(false).await.unwrap_or_else(|error| {
                tracing::warn!("could not refresh the quota: {error}");
                Some(broker.now() + MINUTE * 5)
            });
            loop {
                let next_look = next.map(|time| time.min(broker.now() + HOUR / 4));
                tokio::select! {
                    () = wait::until_time(broker, next_look) => break,
                    _ = settings.next() => break,
                    event = feed.next() => {
                        let sooner = match event.change {
                            Change::Agent { .. } | Change::Reset => Some(broker.now() + SETTLE_DELAY),
                            Change::Quota => broker.next_quota_refresh(self.poll_policy()),
                            _ => None,
                        };
                        next = next.into_iter().chain(sooner).min();
                    }
                }
            }
        }
    }

    /// Learns from a hook on this machine which folder its agent works from.
    pub fn record_hook_activity(&self, report: &Report) {
        let runtime = &report.caller.runtime;
        if let (Some(home), Some(file)) = (&self.0.home, &report.status_file)
            && let (Some(provider), Some(session)) =
                (Provider::from_runtime(runtime.kind), &runtime.session)
            && let Some(folder) = home.folder_containing(provider, file)
        {
            self.0.broker.record_folder_activity(folder, session);
        }
    }

    /// Does what is due, and tells when more will be. `is_urged` asks even those that are not due,
    /// unless they were just asked or are backing off.
    pub async fn refresh(&self, is_urged: bool) -> Result<Option<Timestamp>> {
        let Inner { broker, home, poll_lock: asking, .. } = &*self.0;
        let Some(home) = home.as_ref().filter(|_| broker.config().quota.quota_enabled) else {
            return Ok(None);
        };
        self.inspect_folders(home.clone()).await?;
        let _asking = asking.lock().await;
        let has_polls = !broker.quota_poll_times(self.poll_policy()).is_empty();
        let low_power =
            has_polls && spawn_blocking(background::is_low_on_power).await.unwrap_or(false);
        let cadence = PollPolicy { is_low_power: low_power, ..self.poll_policy() };
        for (folder, due) in broker.quota_poll_times(PollPolicy { is_forced: is_urged, ..cadence })
        {
            if due <= broker.now() {
                let answer = quota::poll(home, &folder, broker.dir().path()).await;
                broker.record_quota_poll(&folder, answer).await?;
            }
        }
        let polls = broker.quota_poll_times(cadence).into_iter().map(|(_, due)| due);
        Ok(polls.chain(broker.next_quota_refresh(cadence)).min())
    }

    async fn inspect_folders(&self, home: HomeDir) -> Result<()> {
        let state = Arc::clone(&self.0);
        let look = move || {
            let mut surveyor = state.inspector.lock().unwrap_or_else(PoisonError::into_inner);
            surveyor.inspect_folders(&home, &state.broker.known_agent_folders())
        };
        match spawn_blocking(look).await {
            Ok(surveys) => self.0.broker.record_folder_snapshots(surveys).await,
            // The runtime is stopping.
            Err(_) => Ok(()),
        }
    }

    fn poll_policy(&self) -> PollPolicy {
        PollPolicy {
            active_interval: self.0.broker.config().quota.refresh_interval(),
            is_low_power: false,
            is_forced: false,
        }
    }
}
