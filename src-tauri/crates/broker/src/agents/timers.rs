//! Setting and firing timers: the agents', and the person's reminders.

use agentnotify_model::agent::AgentId;
use agentnotify_model::api::Change;
use agentnotify_model::inbox::{
    Addressee, AddresseeWarning, Entry, ResolvedAddressee, TIMER_FIRED_VARIANT,
};
use agentnotify_model::remote::{KeyNamespace, RemoteId};
use agentnotify_model::timer::{MAX_PER_AGENT, Timer, TimerDraft, TimerStatus};
use agentnotify_model::{Scope, SubmissionId, ValidationError};
use agentnotify_platform::random;
use serde_json::json;

use crate::attention::notifications::Sender;
use crate::attention::request_keys::RequestKey;
use crate::{Broker, BrokerError, Requester, Result, Transaction};

const NOT_FOUND: BrokerError = BrokerError::NotFound("timer");

impl Broker {
    /// Sets a timer. A repeat with the same `key` returns the one that it set.
    pub async fn add_timer(
        &self,
        asker: Requester,
        draft: TimerDraft,
        key: Option<SubmissionId>,
    ) -> Result<(Timer, ResolvedAddressee)> {
        self.transact(move |tx| {
            let own = tx
                .find_addressee(&asker, Addressee { agent_id: None, ..draft.addressee.clone() })?
                .0;
            let chosen = tx.resolve_timer_recipient(&asker, &draft)?;
            let agent = chosen.agent_id.clone();
            let host = asker.remote.as_ref().and_then(RemoteId::link).filter(|_| agent.is_none());
            let schedule = TimerDraft { addressee: Addressee::default(), ..draft.clone() };
            let key = key.map(|key| RequestKey::new(key, &json!(["timer", agent, schedule])));
            if let Some(id) = tx.find_request_result(&asker, key.as_ref())? {
                let gone = "this Idempotency-Key was used, and its timer has been removed since";
                let timer = tx.db.timer(&id)?.ok_or_else(|| BrokerError::Conflict(gone.into()))?;
                return Ok((timer, chosen));
            }
            let (spent, set): (Vec<_>, Vec<_>) = tx
                .db
                .timers(agent.as_ref())?
                .into_iter()
                .filter(|timer| timer.agent_id == agent && timer.host.as_ref() == host)
                .partition(|timer| timer.status == TimerStatus::Fired);
            if set.len() >= MAX_PER_AGENT {
                let who = if agent.is_some() { "an agent" } else { "you" };
                return Err(BrokerError::Conflict(format!(
                    "{who} can have at most {MAX_PER_AGENT} timers"
                )));
            }
            spent
                .iter()
                .rev()
                .skip(MAX_PER_AGENT)
                .try_for_each(|old| tx.db.delete_timer(&old.schedule_id))?;
            let is_trusted = asker.is_operator()
                || chosen.auto_registered
                || own.is_some_and(|own| Some(own.id) == agent);
            let timer = draft.into_timer(
                random::tagged_id("sch"),
                agent,
                tx.now,
                &tx.state.clock.zone(),
            )?;
            let timer = Timer { is_trusted, host: host.cloned(), ..timer };
            tx.record_request_result(&asker, key.as_ref(), &timer.schedule_id)?;
            tx.save_timer(&timer).map(|()| (timer, chosen))
        })
        .await
    }

    pub async fn timers(&self, asker: Requester, agent: Option<AgentId>) -> Result<Vec<Timer>> {
        self.transact(move |tx| {
            agent.as_ref().map(|id| tx.visible_agent(&asker, id)).transpose()?;
            let mut timers = tx.db.timers(agent.as_ref())?;
            timers.retain(|timer| tx.can_see_timer(&asker, timer));
            Ok(timers)
        })
        .await
    }

    pub async fn set_timer_paused(
        &self,
        asker: Requester,
        id: String,
        paused: bool,
    ) -> Result<Timer> {
        self.transact(move |tx| {
            let mut timer = tx.known_timer(&asker, &id)?;
            timer.set_paused(paused, tx.now, &tx.state.clock.zone());
            tx.save_timer(&timer).map(|()| timer)
        })
        .await
    }

    /// Brings repeating timers forward after the clock was set back.
    pub async fn reschedule_timers(&self) -> Result<()> {
        self.transact(|tx| {
            for mut timer in tx.db.timers(None)? {
                if timer.reschedule(tx.now, &tx.state.clock.zone()) {
                    tx.save_timer(&timer)?;
                }
            }
            Ok(())
        })
        .await
    }

    pub async fn remove_timer(&self, asker: Requester, id: String) -> Result<()> {
        self.transact(move |tx| {
            tx.db.delete_timer(&tx.known_timer(&asker, &id)?.schedule_id)?;
            tx.push_change_once(Change::Following);
            Ok(())
        })
        .await
    }
}

impl Transaction<'_> {
    pub(crate) fn fire_timers(&mut self) -> Result<()> {
        for mut timer in self.db.due_timers(self.now)? {
            if timer.advance(self.now, &self.state.clock.zone()) {
                match &timer.agent_id {
                    Some(agent) => self.deliver_entry(agent, self.timer_entry(&timer))?,
                    None => self.send_reminder(&timer)?,
                }
            }
            self.save_timer(&timer)?;
        }
        Ok(())
    }

    fn timer_entry(&self, timer: &Timer) -> Entry {
        let id = random::tagged_id("itm");
        let mut entry =
            Entry::from_text(id, TIMER_FIRED_VARIANT, &timer.sender, &timer.message, self.now);
        if let Some(payload) = &mut entry.raw_payload {
            payload["scheduleId"] = timer.schedule_id.clone().into();
        }
        Entry { untrusted: !timer.is_trusted, ..entry }
    }

    /// Notifies the person. The last firing is closed, since overwriting it would make no toast.
    fn send_reminder(&mut self, timer: &Timer) -> Result<()> {
        let draft = timer.reminder_draft();
        let realm =
            KeyNamespace { scope: Scope::Api, remote: timer.host.clone().map(RemoteId::Link) };
        if let Some(earlier) = self.active_with_key(&realm, draft.key.as_deref())? {
            self.resolve_notification(earlier.id)?;
        }
        self.notify(draft, &Sender { namespace: realm, ..Sender::default() }).map(drop)
    }

    /// Chooses whom a new timer is for. Without an agent, it is for the person.
    fn resolve_timer_recipient(
        &mut self,
        asker: &Requester,
        draft: &TimerDraft,
    ) -> Result<ResolvedAddressee> {
        if draft.me && draft.addressee.agent_id.is_some() {
            Err(ValidationError::new("--me takes the place of --agent").into())
        } else if draft.me {
            Ok(ResolvedAddressee::default())
        } else if self.is_plain_shell(asker, &draft.addressee)? {
            Ok(ResolvedAddressee {
                warnings: vec![AddresseeWarning::plain_shell()],
                ..ResolvedAddressee::default()
            })
        } else {
            Ok(self.addressee_to_wake(asker, draft.addressee.clone())?.1)
        }
    }

    /// Tells whether a timer is the asker's to see. A linked machine sees only its own.
    fn can_see_timer(&self, asker: &Requester, timer: &Timer) -> bool {
        match (&timer.agent_id, &asker.remote) {
            (Some(agent), _) => self.visible_agent(asker, agent).is_ok(),
            (None, Some(remote)) => remote.link().is_some_and(|it| Some(it) == timer.host.as_ref()),
            (None, None) => true,
        }
    }

    fn known_timer(&self, asker: &Requester, id: &str) -> Result<Timer> {
        self.db.timer(id)?.filter(|timer| self.can_see_timer(asker, timer)).ok_or(NOT_FOUND)
    }

    fn save_timer(&mut self, timer: &Timer) -> Result<()> {
        self.push_change_once(Change::Following);
        Ok(self.db.save_timer(timer)?)
    }
}
