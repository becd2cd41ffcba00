//! All accounts, as they are kept between runs.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::account::Account;
use super::view::STALE_AFTER;
use super::{
    Alert, Cadence, Folder, PollOutcome, Provider, Quota, Standing, Survey, TapReading, Turn,
};
use crate::config::QuotaSettings;
use crate::{DAY, Invalid, Timestamp};

const MAX_ACCOUNTS: usize = 64;
/// Longer than the longest window that a provider has.
const FORGET_AFTER: Duration = DAY.saturating_mul(35);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Ledger {
    accounts: Vec<Account>,
    /// The folders that hooks on this machine came from.
    seen: Vec<Folder>,
}

impl Default for Ledger {
    fn default() -> Self {
        let account = |provider| Account {
            folder: Folder::usual(provider),
            standing: Standing::NotInstalled,
            ..Account::default()
        };
        Self { accounts: Provider::WITH_QUOTA.map(account).into(), seen: Vec::new() }
    }
}

impl Ledger {
    pub fn seen_folders(&self) -> &[Folder] {
        &self.seen
    }

    /// An agent on this machine reported from this folder.
    pub fn note_activity(&mut self, folder: Folder, session: &str, now: Timestamp) {
        if let Some(account) = self.local(&folder) {
            account.note_activity(session, now);
        }
        if folder.path.is_some() && !self.seen.contains(&folder) {
            self.seen.push(folder);
            self.seen.drain(..self.seen.len().saturating_sub(MAX_ACCOUNTS));
        }
    }

    /// `surveys` holds every folder that this machine has.
    pub fn take_surveys(&mut self, surveys: Vec<Survey>, now: Timestamp) {
        self.accounts.retain(|account| {
            if account.is_surveyed {
                surveys.iter().any(|survey| survey.folder == account.folder)
            } else {
                account.machine.is_none() && account.folder.path.is_none()
                    || account.tracks.iter().any(|track| now.since(track.read_at) < FORGET_AFTER)
            }
        });
        for survey in surveys {
            if let Ok(account) = self.open(survey.folder.clone(), None) {
                account.take_survey(survey, now);
                account.keep_tracks(|track| now.since(track.read_at) < FORGET_AFTER);
            }
        }
    }

    pub fn take_poll(&mut self, folder: &Folder, outcome: PollOutcome, now: Timestamp) {
        if let Some(account) = self.local(folder) {
            account.take_poll(outcome, now);
        }
    }

    /// A reading from another `machine` counts for the account that has its identity, if any does.
    pub fn take_tap(
        &mut self,
        tap: TapReading,
        machine: Option<String>,
        now: Timestamp,
    ) -> Result<(), Invalid> {
        tap.check()?;
        let identity = tap.sign_in.as_ref().and_then(|sign_in| sign_in.identity.as_deref());
        let is_same = |account: &Account| {
            machine.is_some() && identity.is_some() && account.identity() == identity
        };
        let account = match self.accounts.iter().position(is_same) {
            Some(index) => &mut self.accounts[index],
            None => {
                self.open(Folder { provider: Provider::Claude, path: tap.folder.clone() }, machine)?
            }
        };
        account.take_tap(tap, now);
        Ok(())
    }

    /// Each folder whose CLI may be asked, and when.
    pub fn polls(
        &self,
        settings: &QuotaSettings,
        cadence: Cadence,
        now: Timestamp,
    ) -> Vec<(Folder, Timestamp)> {
        let poll = |account: &Account| {
            let resets = account.tracks.iter().filter_map(|track| track.window.resets_at);
            (account.folder.clone(), account.schedule.due(cadence, resets, now))
        };
        let is_polled = |account: &&Account| {
            account.is_surveyed && account.sign_in.is_some() && settings.shows(&account.id())
        };
        let accounts = self.accounts.iter().filter(|_| settings.quota_polling);
        accounts.filter(is_polled).map(poll).collect()
    }

    /// When the folders are next worth a look, or time alone changes what is shown.
    pub fn next_review(&self, cadence: Cadence, now: Timestamp) -> Option<Timestamp> {
        let in_use =
            self.accounts.iter().filter(|it| it.sign_in.is_some() || !it.tracks.is_empty());
        let looks = in_use.map(|account| now + account.schedule.usual_interval(cadence, now));
        let tracks = self.accounts.iter().flat_map(|account| &account.tracks);
        let changes = tracks.flat_map(|it| [it.window.resets_at, Some(it.read_at + STALE_AFTER)]);
        changes.flatten().filter(|time| *time > now).chain(looks).min()
    }

    /// What the person has not been told yet. Each is returned once.
    pub fn take_alerts(&mut self, settings: &QuotaSettings, now: Timestamp) -> Vec<Alert> {
        let mut alerts = Vec::new();
        for account in &mut self.accounts {
            let mut turns = std::mem::take(&mut account.turns);
            for track in &mut account.tracks {
                let turn = track.review(&settings.quota_alert_percents, now);
                turns.extend(turn.map(|turn| (turn, track.clone())));
            }
            let view = account.view(settings, now);
            let exhausted =
                account.tracks.iter().find(|it| it.is_exhausted() && it.window.scope.is_none());
            let is_quiet =
                view.hidden || view.windows.is_empty() || settings.quota_alert_percents.is_empty();
            alerts.extend(turns.into_iter().map(|(turn, track)| Alert {
                turn: if is_quiet { Turn::Lapsed } else { turn },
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
    pub fn account_of(&self, provider: Provider, session: &str) -> String {
        let account = self.accounts.iter().find(|account| account.has_session(session));
        account.map_or_else(|| Folder::usual(provider).to_string(), Account::id)
    }

    pub fn view(&self, settings: &QuotaSettings, now: Timestamp) -> Quota {
        let accounts = self.accounts.iter().filter(|_| settings.quota_enabled);
        let accounts = accounts.map(|account| account.view(settings, now)).collect();
        Quota { enabled: settings.quota_enabled, accounts }
    }

    fn local(&mut self, folder: &Folder) -> Option<&mut Account> {
        self.accounts.iter_mut().find(|it| it.machine.is_none() && it.folder == *folder)
    }

    fn open(&mut self, folder: Folder, machine: Option<String>) -> Result<&mut Account, Invalid> {
        let place = (&machine, &folder);
        let index = match self.accounts.binary_search_by(|it| (&it.machine, &it.folder).cmp(&place))
        {
            Ok(index) => index,
            Err(_) if self.accounts.len() >= MAX_ACCOUNTS => {
                return Err(Invalid::new(format!("at most {MAX_ACCOUNTS} accounts are followed")));
            }
            Err(index) => {
                self.accounts.insert(index, Account { folder, machine, ..Account::default() });
                index
            }
        };
        Ok(&mut self.accounts[index])
    }
}
