//! All accounts, as they are kept between runs.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::account::Account;
use super::view::FRESH_READING_LIFETIME;
use super::{
    AccountStatus, AgentFolder, FolderSnapshot, PollOutcome, PollPolicy, Provider, Quota,
    QuotaAlert, QuotaAlertKind, StatusLineReading,
};
use crate::config::QuotaSettings;
use crate::{DAY, Timestamp, ValidationError};

const MAX_ACCOUNTS: usize = 64;
/// Longer than the longest window that a provider has.
const MAX_READING_AGE: Duration = DAY.saturating_mul(35);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct AccountSet {
    accounts: Vec<Account>,
    /// The folders that hooks on this machine came from.
    seen: Vec<AgentFolder>,
}

impl Default for AccountSet {
    fn default() -> Self {
        let account = |provider| Account {
            folder: AgentFolder::default_for(provider),
            standing: AccountStatus::NotInstalled,
            ..Account::default()
        };
        Self { accounts: Provider::WITH_QUOTA.map(account).into(), seen: Vec::new() }
    }
}

impl AccountSet {
    pub fn seen_folders(&self) -> &[AgentFolder] {
        &self.seen
    }

    /// An agent on this machine reported from this folder.
    pub fn record_activity(&mut self, folder: AgentFolder, session: &str, now: Timestamp) {
        if let Some(account) = self.local_account_mut(&folder) {
            account.record_activity(session, now);
        }
        if folder.path.is_some() && !self.seen.contains(&folder) {
            self.seen.push(folder);
            self.seen.drain(..self.seen.len().saturating_sub(MAX_ACCOUNTS));
        }
    }

    /// `surveys` holds every folder that this machine has.
    pub fn record_snapshots(&mut self, surveys: Vec<FolderSnapshot>, now: Timestamp) {
        self.accounts.retain(|account| {
            if account.is_surveyed {
                surveys.iter().any(|survey| survey.folder == account.folder)
            } else {
                account.machine.is_none() && account.folder.path.is_none()
                    || account.tracks.iter().any(|track| now.since(track.read_at) < MAX_READING_AGE)
            }
        });
        for survey in surveys {
            if let Ok(account) = self.get_or_insert_account(survey.folder.clone(), None) {
                account.record_snapshot(survey, now);
                account.retain_trackers(|track| now.since(track.read_at) < MAX_READING_AGE);
            }
        }
    }

    pub fn record_poll(&mut self, folder: &AgentFolder, outcome: PollOutcome, now: Timestamp) {
        if let Some(account) = self.local_account_mut(folder) {
            account.record_poll(outcome, now);
        }
    }

    /// A reading from another `machine` counts for the account that has its identity, if any does.
    pub fn record_status_line_reading(
        &mut self,
        tap: StatusLineReading,
        machine: Option<String>,
        now: Timestamp,
    ) -> Result<(), ValidationError> {
        tap.validate()?;
        let identity = tap.sign_in.as_ref().and_then(|sign_in| sign_in.identity.as_deref());
        let is_same = |account: &Account| {
            machine.is_some() && identity.is_some() && account.identity() == identity
        };
        let account = match self.accounts.iter().position(is_same) {
            Some(index) => &mut self.accounts[index],
            None => self.get_or_insert_account(
                AgentFolder { provider: Provider::Claude, path: tap.folder.clone() },
                machine,
            )?,
        };
        account.record_status_line_reading(tap, now);
        Ok(())
    }

    /// Each folder whose CLI may be asked, and when.
    pub fn poll_times(
        &self,
        settings: &QuotaSettings,
        cadence: PollPolicy,
        now: Timestamp,
    ) -> Vec<(AgentFolder, Timestamp)> {
        let poll = |account: &Account| {
            let resets = account.tracks.iter().filter_map(|track| track.window.resets_at);
            (account.folder.clone(), account.schedule.next_poll_at(cadence, resets, now))
        };
        let is_polled = |account: &&Account| {
            account.is_surveyed
                && account.sign_in.is_some()
                && settings.is_account_visible(&account.id())
        };
        let accounts = self.accounts.iter().filter(|_| settings.quota_polling);
        accounts.filter(is_polled).map(poll).collect()
    }

    /// When the folders are next worth a look, or time alone changes what is shown.
    pub fn next_refresh(&self, cadence: PollPolicy, now: Timestamp) -> Option<Timestamp> {
        let in_use =
            self.accounts.iter().filter(|it| it.sign_in.is_some() || !it.tracks.is_empty());
        let looks = in_use.map(|account| now + account.schedule.base_interval(cadence, now));
        let tracks = self.accounts.iter().flat_map(|account| &account.tracks);
        let changes =
            tracks.flat_map(|it| [it.window.resets_at, Some(it.read_at + FRESH_READING_LIFETIME)]);
        changes.flatten().filter(|time| *time > now).chain(looks).min()
    }

    /// What the person has not been told yet. Each is returned once.
    pub fn take_alerts(&mut self, settings: &QuotaSettings, now: Timestamp) -> Vec<QuotaAlert> {
        let mut alerts = Vec::new();
        for account in &mut self.accounts {
            let mut turns = std::mem::take(&mut account.turns);
            for track in &mut account.tracks {
                let turn = track.take_due_alert(&settings.quota_alert_percents, now);
                turns.extend(turn.map(|turn| (turn, track.clone())));
            }
            let view = account.view(settings, now);
            let exhausted =
                account.tracks.iter().find(|it| it.is_exhausted() && it.window.scope.is_none());
            let is_quiet =
                view.hidden || view.windows.is_empty() || settings.quota_alert_percents.is_empty();
            alerts.extend(turns.into_iter().map(|(turn, track)| QuotaAlert {
                kind: if is_quiet { QuotaAlertKind::Lapsed } else { turn },
                provider: view.provider,
                account_id: view.id.clone(),
                account_name: view.name.clone(),
                window: track.window,
                read_at: track.read_at,
                still_exhausted: exhausted.map(|track| track.window.name()),
            }));
        }
        alerts
    }

    /// The id of the account that a session draws on. One never heard of is the usual account's.
    pub fn account_id_for_session(&self, provider: Provider, session: &str) -> String {
        let account = self.accounts.iter().find(|account| account.has_session(session));
        account.map_or_else(|| AgentFolder::default_for(provider).to_string(), Account::id)
    }

    pub fn view(&self, settings: &QuotaSettings, now: Timestamp) -> Quota {
        let accounts = self.accounts.iter().filter(|_| settings.quota_enabled);
        let accounts = accounts.map(|account| account.view(settings, now)).collect();
        Quota { enabled: settings.quota_enabled, accounts }
    }

    fn local_account_mut(&mut self, folder: &AgentFolder) -> Option<&mut Account> {
        self.accounts.iter_mut().find(|it| it.machine.is_none() && it.folder == *folder)
    }

    fn get_or_insert_account(
        &mut self,
        folder: AgentFolder,
        machine: Option<String>,
    ) -> Result<&mut Account, ValidationError> {
        let place = (&machine, &folder);
        let index = match self.accounts.binary_search_by(|it| (&it.machine, &it.folder).cmp(&place))
        {
            Ok(index) => index,
            Err(_) if self.accounts.len() >= MAX_ACCOUNTS => {
                return Err(ValidationError::new(format!(
                    "at most {MAX_ACCOUNTS} accounts are followed"
                )));
            }
            Err(index) => {
                self.accounts.insert(index, Account { folder, machine, ..Account::default() });
                index
            }
        };
        Ok(&mut self.accounts[index])
    }
}
