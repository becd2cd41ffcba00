//! The accounts' allowances: taking readings, alerting, and keeping both across restarts.

use std::sync::{Mutex, MutexGuard, PoisonError};

use agentnotify_model::agent::{Agent, AgentState};
use agentnotify_model::api::{Change, NotificationFilter};
use agentnotify_model::quota::{
    AccountSet, AgentFolder, FolderSnapshot, PollOutcome, PollPolicy, Provider, Quota,
    QuotaAccount, QuotaAlert, QuotaAlertKind, StatusLineReading,
};
use agentnotify_model::{Draft, Notification, NotificationType, Status, Timestamp};
use agentnotify_platform::{DataDir, private};

use crate::attention::notifications::Sender;
use crate::{Broker, Result};

const MAX_FILE_BYTES: u64 = 16 << 20;
const MAX_RECENT_FAILURES: usize = 500;

pub struct QuotaState {
    accounts: Mutex<AccountSet>,
    /// Held from taking the alerts to saving that they were told.
    sync_state: tokio::sync::Mutex<SyncState>,
}

/// How far the feed and the file have followed the ledger.
#[derive(Default)]
struct SyncState {
    /// What the feed last announced.
    last_published: Option<Quota>,
    /// The file lacks something that must outlive a restart.
    is_unsaved: bool,
}

impl QuotaState {
    /// A damaged file costs only readings, which come again.
    pub fn load(dir: &DataDir) -> Self {
        let json = private::read(&dir.quota_path(), MAX_FILE_BYTES).ok().flatten();
        let ledger = json.and_then(|json| serde_json::from_slice(&json).ok()).unwrap_or_default();
        Self { accounts: Mutex::new(ledger), sync_state: SyncState::default().into() }
    }
}

impl Broker {
    pub fn quota(&self) -> Quota {
        self.lock_quota_accounts().view(&self.config().quota, self.now())
    }

    /// Takes a status line's reading. `machine` names its sender, unless that is this one.
    pub async fn record_status_line_reading(
        &self,
        reading: StatusLineReading,
        machine: Option<String>,
    ) -> Result<()> {
        if !self.config().quota.quota_enabled {
            return Ok(());
        }
        let take = |ledger: &mut AccountSet, now| {
            Ok(ledger.record_status_line_reading(reading, machine, now)?)
        };
        self.change_quota(false, take).await
    }

    /// Takes a look at all of this machine's folders, and tells what time has changed.
    pub async fn record_folder_snapshots(&self, surveys: Vec<FolderSnapshot>) -> Result<()> {
        let take = |ledger: &mut AccountSet, now| {
            ledger.record_snapshots(surveys, now);
            Ok(())
        };
        self.change_quota(false, take).await
    }

    /// It is always saved, so that a restart does not cut a back-off short.
    pub async fn record_quota_poll(
        &self,
        folder: &AgentFolder,
        outcome: PollOutcome,
    ) -> Result<()> {
        let folder = folder.clone();
        let take = move |ledger: &mut AccountSet, now| {
            ledger.record_poll(&folder, outcome, now);
            Ok(())
        };
        self.change_quota(true, take).await
    }

    /// The folder will be read and its CLI run, so only a trusted hook may name it.
    pub fn record_folder_activity(&self, folder: AgentFolder, session: &str) {
        self.lock_quota_accounts().record_activity(folder, session, self.now());
    }

    /// The agents' folders that the person or a hook has named.
    pub fn known_agent_folders(&self) -> Vec<AgentFolder> {
        self.config()
            .quota
            .configured_folders()
            .chain(self.lock_quota_accounts().seen_folders().to_vec())
            .collect()
    }

    /// Each folder whose CLI may be asked, and when.
    pub fn quota_poll_times(&self, cadence: PollPolicy) -> Vec<(AgentFolder, Timestamp)> {
        self.lock_quota_accounts().poll_times(&self.config().quota, cadence, self.now())
    }

    pub fn next_quota_refresh(&self, cadence: PollPolicy) -> Option<Timestamp> {
        self.lock_quota_accounts().next_refresh(cadence, self.now())
    }

    /// Changes the ledger in a task of its own, which a caller that hangs up cannot cut short.
    async fn change_quota(
        &self,
        must_save: bool,
        change: impl FnOnce(&mut AccountSet, Timestamp) -> Result<()> + Send + 'static,
    ) -> Result<()> {
        let broker = self.clone();
        let task = tokio::spawn(async move { broker.apply_quota_change(must_save, change).await });
        match task.await {
            Ok(outcome) => outcome,
            Err(error) if error.is_panic() => std::panic::resume_unwind(error.into_panic()),
            // The runtime is stopping.
            Err(_) => Ok(()),
        }
    }

    /// Changes the ledger, alerts, saves and announces. The next change retries a step that failed.
    async fn apply_quota_change(
        &self,
        must_save: bool,
        change: impl FnOnce(&mut AccountSet, Timestamp) -> Result<()>,
    ) -> Result<()> {
        let mut told = self.0.quota.sync_state.lock().await;
        let before = told.last_published.get_or_insert_with(|| self.quota()).clone();
        change(&mut self.lock_quota_accounts(), self.now())?;
        let alerted = self.raise_quota_alerts().await;
        let after = self.quota();

        // Every response brings a reading, so one is saved only if it changes a figure.
        let figures =
            |quota: &Quota| Vec::from_iter(quota.accounts.iter().map(QuotaAccount::short_summary));
        let had_alerts = !matches!(alerted, Ok(0));
        told.is_unsaved |= must_save || had_alerts || figures(&before) != figures(&after);
        let saved = if told.is_unsaved { self.save_quota_accounts().await } else { Ok(()) };
        told.is_unsaved = saved.is_err();

        // The figures are true even if the disk is full.
        if before != after {
            told.last_published = Some(after);
            self.0.feed.publish(vec![Change::Quota]);
        }
        alerted.and(saved)
    }

    /// Raises the alerts that are due, and returns their number. The ledger counts them as told
    /// only once they are stored.
    async fn raise_quota_alerts(&self) -> Result<usize> {
        let (config, now) = (self.config(), self.now());
        let alerts = self.lock_quota_accounts().clone().take_alerts(&config.quota, now);
        let mut drafts = Vec::new();
        for alert in &alerts {
            let stopped = if alert.kind == QuotaAlertKind::Reset {
                self.agents_stopped_by_limit(alert).await?
            } else {
                vec![]
            };
            drafts.push((alert.key(), alert.to_draft(&stopped, now, &self.0.clock.zone())));
        }
        if !drafts.is_empty() {
            self.store_quota_alerts(drafts).await?;
        }
        self.lock_quota_accounts().take_alerts(&config.quota, now);
        Ok(alerts.len())
    }

    /// Replaces the alert under each key with its draft, or with nothing, in one transaction.
    async fn store_quota_alerts(&self, drafts: Vec<(String, Option<Draft>)>) -> Result<()> {
        self.transact(move |tx| {
            for (key, draft) in drafts {
                // Overwriting the earlier one would change its words without a new toast.
                for earlier in tx.db.notifications(&NotificationFilter {
                    key: Some(key),
                    status: Some(Status::Active),
                    limit: 1,
                    ..NotificationFilter::default()
                })? {
                    tx.set_status(earlier, Status::Resolved)?;
                }
                if let Some(draft) = draft {
                    tx.notify(draft, &Sender::default())?;
                }
            }
            Ok(())
        })
        .await
    }

    async fn save_quota_accounts(&self) -> Result<()> {
        let (path, json) =
            (self.dir().quota_path(), serde_json::json!(*self.lock_quota_accounts()).to_string());
        let save = move || private::replace(&path, json.as_bytes());
        Ok(tokio::task::spawn_blocking(save).await.unwrap_or(Ok(()))?)
    }

    /// The account's agents whose last turn failed on a limit. Only its message tells that.
    async fn agents_stopped_by_limit(&self, alert: &QuotaAlert) -> Result<Vec<String>> {
        let (kind, agent) = (Some(NotificationType::ERROR), Some(alert.provider.to_string()));
        let filter = NotificationFilter {
            kind,
            agent,
            limit: MAX_RECENT_FAILURES,
            ..NotificationFilter::default()
        };
        let failures = self.notifications(filter).await?;
        let name = |agent: &Agent| {
            let runtime = &agent.identity.as_ref()?.runtime;
            let (provider, session) =
                (Provider::from_runtime(runtime.kind)?, runtime.session.as_ref()?);
            let is_its = |failure: &&Notification| failure.agent_instance.as_ref() == Some(session);
            let failure = failures.iter().find(is_its)?;
            let has_stopped = agent.activity.as_ref()?.state == AgentState::Failed
                && failure.message.to_lowercase().contains("limit")
                && self.lock_quota_accounts().account_id_for_session(provider, session)
                    == alert.account_id;
            let place =
                failure.project_or_folder().map(|place| format!(" in {place}")).unwrap_or_default();
            has_stopped.then(|| format!("{}{place}", runtime.kind.display_name()))
        };
        Ok(self.live_agents(None).await?.iter().filter_map(name).collect())
    }

    fn lock_quota_accounts(&self) -> MutexGuard<'_, AccountSet> {
        self.0.quota.accounts.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
