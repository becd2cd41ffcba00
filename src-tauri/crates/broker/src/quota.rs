//! The accounts' allowances: taking readings, alerting, and keeping both across restarts.

use std::sync::{Mutex, MutexGuard, PoisonError};

use agentnotify_model::agent::{Agent, AgentState};
use agentnotify_model::api::{Change, NotificationFilter};
use agentnotify_model::quota::{
    Alert, Cadence, Folder, Ledger, PollOutcome, Provider, Quota, QuotaAccount, Survey, TapReading,
    Turn,
};
use agentnotify_model::{Notification, NotificationType, Status, Timestamp};
use agentnotify_platform::{DataDir, private};

use crate::notifications::Sender;
use crate::{Broker, Result};

const MAX_FILE_BYTES: u64 = 16 << 20;
const RECENT_FAILURES: usize = 500;

pub struct Allowances {
    ledger: Mutex<Ledger>,
    /// Held from taking the alerts to saving that they were told.
    told: tokio::sync::Mutex<Option<Quota>>,
}

impl Allowances {
    /// A damaged file costs only readings, which come again.
    pub fn open(dir: &DataDir) -> Self {
        let json = private::read(&dir.quota(), MAX_FILE_BYTES).ok().flatten();
        let ledger = json.and_then(|json| serde_json::from_slice(&json).ok()).unwrap_or_default();
        Self { ledger: Mutex::new(ledger), told: None.into() }
    }
}

impl Broker {
    pub fn quota(&self) -> Quota {
        self.ledger().view(&self.config().quota, self.now())
    }

    /// Takes a status line's reading. `machine` names its sender, unless that is this one.
    pub async fn take_tap(&self, reading: TapReading, machine: Option<String>) -> Result<()> {
        if !self.config().quota.quota_enabled {
            return Ok(());
        }
        self.change_quota(false, |ledger, now| Ok(ledger.take_tap(reading, machine, now)?)).await
    }

    /// Takes a look at all of this machine's folders, and tells what time has changed.
    pub async fn take_surveys(&self, surveys: Vec<Survey>) -> Result<()> {
        let take = |ledger: &mut Ledger, now| {
            ledger.take_surveys(surveys, now);
            Ok(())
        };
        self.change_quota(false, take).await
    }

    /// It is always saved, so that a restart does not cut a back-off short.
    pub async fn take_poll(&self, folder: &Folder, outcome: PollOutcome) -> Result<()> {
        let take = |ledger: &mut Ledger, now| {
            ledger.take_poll(folder, outcome, now);
            Ok(())
        };
        self.change_quota(true, take).await
    }

    /// The folder will be read and its CLI run, so only a trusted hook may name it.
    pub fn note_activity(&self, folder: Folder, session: &str) {
        self.ledger().note_activity(folder, session, self.now());
    }

    /// The agents' folders that the person or a hook has named.
    pub fn known_folders(&self) -> Vec<Folder> {
        self.config().quota.folders().chain(self.ledger().seen_folders().to_vec()).collect()
    }

    /// Each folder whose CLI may be asked, and when.
    pub fn quota_polls(&self, cadence: Cadence) -> Vec<(Folder, Timestamp)> {
        self.ledger().polls(&self.config().quota, cadence, self.now())
    }

    pub fn next_quota_review(&self, cadence: Cadence) -> Option<Timestamp> {
        self.ledger().next_review(cadence, self.now())
    }

    /// Every response brings a reading, so one is saved only if it changes a figure.
    async fn change_quota(
        &self,
        must_save: bool,
        change: impl FnOnce(&mut Ledger, Timestamp) -> Result<()>,
    ) -> Result<()> {
        let mut told = self.0.allowances.told.lock().await;
        let before = told.get_or_insert_with(|| self.quota());
        change(&mut self.ledger(), self.now())?;
        let alerts = self.ledger().take_alerts(&self.config().quota, self.now());
        let must_save = must_save || !alerts.is_empty();
        for alert in alerts {
            self.alert(alert).await?;
        }
        let after = self.quota();
        let figures =
            |quota: &Quota| Vec::from_iter(quota.accounts.iter().map(QuotaAccount::brief));
        let must_save = must_save || figures(before) != figures(&after);
        if *before != after {
            *before = after;
            self.0.feed.publish(vec![Change::Quota]);
        }
        if must_save {
            let (path, json) = (self.dir().quota(), serde_json::json!(*self.ledger()).to_string());
            let save = move || private::replace(&path, json.as_bytes());
            tokio::task::spawn_blocking(save).await.unwrap_or(Ok(()))?;
        }
        Ok(())
    }

    async fn alert(&self, alert: Alert) -> Result<()> {
        let stopped =
            if alert.turn == Turn::Reset { self.stopped_on(&alert).await? } else { vec![] };
        let draft = alert.draft(&stopped, self.now(), &self.0.clock.zone());
        let (key, status) = (Some(alert.key()), Some(Status::Active));
        self.transact(move |tx| {
            // Overwriting the earlier one would change its words without a new toast.
            for earlier in tx.db.list(&NotificationFilter {
                key,
                status,
                limit: 1,
                ..NotificationFilter::default()
            })? {
                tx.set_status(earlier, Status::Resolved)?;
            }
            draft.map(|draft| tx.notify(draft, &Sender::default())).transpose().map(drop)
        })
        .await
    }

    /// The account's agents whose last turn failed on a limit. Only its message tells that.
    async fn stopped_on(&self, alert: &Alert) -> Result<Vec<String>> {
        let (kind, agent) = (Some(NotificationType::ERROR), Some(alert.provider.to_string()));
        let filter = NotificationFilter {
            kind,
            agent,
            limit: RECENT_FAILURES,
            ..NotificationFilter::default()
        };
        let failures = self.list(filter).await?;
        let name = |agent: &Agent| {
            let runtime = &agent.identity.as_ref()?.runtime;
            let (provider, session) = (Provider::of(runtime.kind)?, runtime.session.as_ref()?);
            let is_its = |failure: &&Notification| failure.agent_instance.as_ref() == Some(session);
            let failure = failures.iter().find(is_its)?;
            let has_stopped = agent.activity.as_ref()?.state == AgentState::Failed
                && failure.message.to_lowercase().contains("limit")
                && self.ledger().account_of(provider, session) == alert.account_id;
            let place = failure.place().map(|place| format!(" in {place}")).unwrap_or_default();
            has_stopped.then(|| format!("{}{place}", runtime.kind.display_name()))
        };
        Ok(self.live_agents(None).await?.iter().filter_map(name).collect())
    }

    fn ledger(&self) -> MutexGuard<'_, Ledger> {
        self.0.allowances.ledger.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
