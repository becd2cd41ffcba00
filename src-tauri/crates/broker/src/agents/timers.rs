//! Sets and fires timers. An agent's timer writes to its inbox, and a reminder notifies the user.

use agentnotify_model::agent::AgentId;
use agentnotify_model::api::Change;
use agentnotify_model::inbox::{
    Addressee, AddresseeWarning, Entry, ResolvedAddressee, TIMER_FIRED_VARIANT,
};
use agentnotify_model::link::LinkName;
use agentnotify_model::remote::{KeyNamespace, RemoteId};
use agentnotify_model::timer::{MAX_PER_AGENT, Timer, TimerDraft, TimerStatus};
use agentnotify_model::{Scope, SubmissionId, ValidationError};
use agentnotify_platform::random;
use serde_json::json;

use crate::attention::request_keys::RequestKey;
use crate::sender::Sender;
use crate::{Broker, BrokerError, Requester, Result, Transaction};

const NOT_FOUND: BrokerError = BrokerError::NotFound("timer");

impl Broker {
    /// Sets a timer, and returns it with the agent that it is for. A repeat with the same
    /// idempotency key returns the timer that the first request set.
    pub async fn add_timer(
        &self,
        requester: Requester,
        draft: TimerDraft,
        idempotency_key: Option<SubmissionId>,
    ) -> Result<(Timer, ResolvedAddressee)> {
        self.transact(move |tx| {
            // Find out who is calling from the session alone, whatever agent the request names.
            let calling_session = Addressee { agent_id: None, ..draft.addressee.clone() };
            let (calling_agent, _) = tx.find_addressee(&requester, calling_session)?;
            let recipient = tx.resolve_timer_recipient(&requester, &draft)?;
            let agent = recipient.agent_id.clone();
            // A reminder belongs to the machine on which it was set. This is the link (the
            // broker's connection) to that machine, or `None` for this machine.
            let reminder_link = match (&agent, &requester.remote) {
                (None, Some(remote)) => remote.link(),
                _ => None,
            };

            // A repeat is recognised by the resolved agent and the schedule, however the request
            // named that agent.
            let schedule = TimerDraft { addressee: Addressee::default(), ..draft.clone() };
            let request_key =
                idempotency_key.map(|key| RequestKey::new(key, &json!(["timer", agent, schedule])));
            if let Some(id) = tx.find_request_result(&requester, request_key.as_ref())? {
                let gone = "this Idempotency-Key was used, and its timer has been removed since";
                let timer = tx.db.timer(&id)?.ok_or_else(|| BrokerError::Conflict(gone.into()))?;
                return Ok((timer, recipient));
            }

            tx.make_room_for_timer(agent.as_ref(), reminder_link)?;

            // A timer is trusted if the user set it, or its own agent did. `auto_registered` means
            // that the calling session became that agent just now.
            let is_trusted = requester.is_operator()
                || recipient.auto_registered
                || calling_agent.is_some_and(|calling| Some(calling.id) == agent);
            let timer = draft.into_timer(
                random::tagged_id("sch"),
                agent,
                tx.now,
                &tx.state.clock.zone(),
            )?;
            let timer = Timer { is_trusted, host: reminder_link.cloned(), ..timer };
            tx.record_request_result(&requester, request_key.as_ref(), &timer.schedule_id)?;
            tx.save_timer(&timer)?;
            Ok((timer, recipient))
        })
        .await
    }

    /// Returns the timers that the requester may see, optionally only those of one agent.
    pub async fn timers(&self, requester: Requester, agent: Option<AgentId>) -> Result<Vec<Timer>> {
        self.transact(move |tx| {
            let agent = match &agent {
                Some(id) => Some(tx.visible_agent(&requester, id)?.id),
                None => None,
            };
            let mut timers = tx.db.timers(agent.as_ref())?;
            timers.retain(|timer| tx.can_see_timer(&requester, timer));
            Ok(timers)
        })
        .await
    }

    /// Pauses a timer, or resumes it from now, and returns it.
    pub async fn set_timer_paused(
        &self,
        requester: Requester,
        id: String,
        paused: bool,
    ) -> Result<Timer> {
        self.transact(move |tx| {
            let mut timer = tx.editable_timer(&requester, &id)?;
            timer.set_paused(paused, tx.now, &tx.state.clock.zone());
            tx.save_timer(&timer)?;
            Ok(timer)
        })
        .await
    }

    /// Brings repeating timers forward after the clock was set back.
    pub async fn reschedule_timers(&self) -> Result<()> {
        self.transact(|tx| {
            for mut timer in tx.db.timers(None)? {
                let has_moved = timer.reschedule(tx.now, &tx.state.clock.zone());
                if has_moved {
                    tx.save_timer(&timer)?;
                }
            }
            Ok(())
        })
        .await
    }

    /// Deletes a timer. The messages that it has already delivered stay.
    pub async fn remove_timer(&self, requester: Requester, id: String) -> Result<()> {
        self.transact(move |tx| {
            tx.db.delete_timer(&tx.editable_timer(&requester, &id)?.schedule_id)?;
            tx.push_change_once(Change::Following);
            Ok(())
        })
        .await
    }
}

impl Transaction<'_> {
    /// Delivers the message of each timer that is due, and schedules its next firing.
    pub(crate) fn fire_timers(&mut self) -> Result<()> {
        for mut timer in self.db.due_timers(self.now)? {
            let should_fire = timer.advance(self.now, &self.state.clock.zone());
            if should_fire {
                match &timer.agent_id {
                    Some(agent) => self.deliver_entry(agent, self.timer_entry(&timer))?,
                    None => self.send_reminder(&timer)?,
                }
            }
            self.save_timer(&timer)?;
        }
        Ok(())
    }

    /// Fails if the timer's owner has too many pending timers, and deletes all but the newest of
    /// the finished ones. The owner is `agent`, or else the user on the machine behind `link`.
    fn make_room_for_timer(&self, agent: Option<&AgentId>, link: Option<&LinkName>) -> Result<()> {
        let (finished, pending): (Vec<_>, Vec<_>) = self
            .db
            .timers(agent)?
            .into_iter()
            .filter(|timer| timer.agent_id.as_ref() == agent && timer.host.as_ref() == link)
            .partition(|timer| timer.status == TimerStatus::Fired);
        if pending.len() >= MAX_PER_AGENT {
            let owner = if agent.is_some() { "an agent" } else { "you" };
            return Err(BrokerError::Conflict(format!(
                "{owner} can have at most {MAX_PER_AGENT} timers"
            )));
        }
        for old in finished.iter().rev().skip(MAX_PER_AGENT) {
            self.db.delete_timer(&old.schedule_id)?;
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

    /// Notifies the user of a reminder. The previous firing's notification is resolved first, since
    /// overwriting it would show no new toast.
    fn send_reminder(&mut self, timer: &Timer) -> Result<()> {
        let draft = timer.reminder_draft();
        let namespace =
            KeyNamespace { scope: Scope::Api, remote: timer.host.clone().map(RemoteId::Link) };
        if let Some(earlier) = self.active_with_key(&namespace, draft.key.as_deref())? {
            self.resolve_notification(earlier.id)?;
        }
        self.notify(draft, &Sender { namespace, ..Sender::default() }).map(drop)
    }

    /// Decides whom a new timer is for. A result without an agent means the user.
    fn resolve_timer_recipient(
        &mut self,
        requester: &Requester,
        draft: &TimerDraft,
    ) -> Result<ResolvedAddressee> {
        if draft.me && draft.addressee.agent_id.is_some() {
            Err(ValidationError::new("--me takes the place of --agent").into())
        } else if draft.me {
            Ok(ResolvedAddressee::default())
        } else if self.is_plain_shell(requester, &draft.addressee)? {
            Ok(ResolvedAddressee {
                warnings: vec![AddresseeWarning::plain_shell()],
                ..ResolvedAddressee::default()
            })
        } else {
            let (_, recipient) = self.addressee_to_wake(requester, draft.addressee.clone())?;
            Ok(recipient)
        }
    }

    /// Returns whether the requester may see a timer. A linked machine sees only its own.
    fn can_see_timer(&self, requester: &Requester, timer: &Timer) -> bool {
        match (&timer.agent_id, &requester.remote) {
            (Some(agent), _) => self.visible_agent(requester, agent).is_ok(),
            (None, Some(remote)) => {
                remote.link().is_some_and(|link| Some(link) == timer.host.as_ref())
            }
            (None, None) => true,
        }
    }

    /// Returns a timer that the requester may change. The user's reminders need the operator,
    /// except that a linked machine, which has none, may change those that were set there.
    fn editable_timer(&self, requester: &Requester, id: &str) -> Result<Timer> {
        let timer = self.db.timer(id)?.filter(|timer| self.can_see_timer(requester, timer));
        let timer = timer.ok_or(NOT_FOUND)?;
        if timer.agent_id.is_none() && requester.remote.is_none() {
            requester.require_operator("this reminder is the user's own")?;
        }
        Ok(timer)
    }

    fn save_timer(&mut self, timer: &Timer) -> Result<()> {
        self.push_change_once(Change::Following);
        Ok(self.db.save_timer(timer)?)
    }
}
