//! Taking in records, which senders queued or posted to the inbox: once each, with the original
//! times, and without overwriting anything newer.

use std::sync::Arc;
use std::time::Duration;

use agentnotify_model::agent::{Agent, AgentState};
use agentnotify_model::api::{Change, ReplayReport};
use agentnotify_model::question::QuestionStatus;
use agentnotify_model::remote::{KeyNamespace, RemoteId};
use agentnotify_model::{
    Draft, Notification, NotificationId, NotificationRef, Record, Scope, Source, Status,
    Submission, Timestamp,
};
use agentnotify_platform::random;

use crate::agents::{reachable_location, sender_for_agent};
use crate::attention::notifications::{Sender, find_notification_by_prefix};
use crate::{Broker, BrokerError, Result, Transaction};

struct ReplayContext {
    namespace: KeyNamespace,
    source: Source,
    sent_at: Timestamp,
    /// The same by our clock, which the sender's may be behind. It tells what is newer.
    adjusted_time: Timestamp,
}

impl Broker {
    /// Applies the records in order, in one transaction.
    pub async fn replay(&self, records: Vec<Record>) -> Result<ReplayReport> {
        self.apply_records(records, None, Source::Fallback, Duration::ZERO).await
    }

    pub(crate) async fn apply_records(
        &self,
        records: Vec<Record>,
        remote: Option<RemoteId>,
        source: Source,
        lag: Duration,
    ) -> Result<ReplayReport> {
        self.transact(move |tx| {
            let (mut report, mut is_ahead) = (ReplayReport::default(), false);
            for (index, record) in records.into_iter().enumerate() {
                if let Some(made) = tx.db.submission_result(&record.id)? {
                    let made = made.map(|id| tx.db.notification(id)).transpose()?.flatten();
                    if let Some(made) =
                        made.filter(|made| made.remote == remote && source == Source::Fallback)
                    {
                        tx.amend_late_arrival(made, &record)?;
                    }
                    continue;
                }
                if tx.should_refuse_record(&record) {
                    report.refused.push(index);
                    continue;
                }
                let realm = KeyNamespace { scope: record.scope, remote: remote.clone() };
                // The sender's clock may be ahead.
                let at = record.time.min(tx.now);
                // What follows such a record is no older, even if its clock was set back between.
                let our_time = (record.time + lag).max(if is_ahead { tx.now } else { at });
                is_ahead |= record.time > tx.now;
                let arrival = ReplayContext {
                    namespace: realm,
                    source,
                    sent_at: at,
                    adjusted_time: our_time,
                };
                let made = match &record.submission {
                    Submission::Notify { draft, is_done: done } => {
                        report.delivered += 1;
                        Some(tx.replay_notification(&record, (**draft).clone(), *done, arrival)?)
                    }
                    Submission::Resolve(target) => {
                        tx.replay_resolve(target, arrival).map(|()| None)?
                    }
                };
                tx.db.save_submission(&record.id, made, tx.now)?;
            }
            Ok(report)
        })
        .await
    }
}

impl Transaction<'_> {
    fn should_refuse_record(&self, record: &Record) -> bool {
        let metadata_bytes = match &record.submission {
            Submission::Notify { draft, .. } => draft.metadata_bytes(),
            Submission::Resolve(_) => 0,
        };
        self.now.since(record.time) > Record::MAX_AGE
            || metadata_bytes > self.config.max_metadata_bytes
    }

    /// Its request was still on the way when the sender gave up and queued it, and so arrived as
    /// if it had just happened.
    fn amend_late_arrival(&mut self, mut made: Notification, record: &Record) -> Result<()> {
        let Submission::Notify { draft, is_done: done } = &record.submission else { return Ok(()) };
        let draft = draft.clone().masked();
        // A record that was passed over is remembered with the newer notification.
        let is_its_own = made.provenance.is_none()
            && (&made.title, &made.message) == (&draft.title, &draft.message);
        if !is_its_own || made.created_at <= record.time {
            return Ok(());
        }
        made.created_at = record.time;
        if *done {
            // Announcing it as active first would alert of it once more.
            self.db.update_notification(&made)?;
            return self.end_wait(made.id, AgentState::Working);
        }
        self.save_notification(made, false).map(drop)
    }

    /// `send` has printed the record's id as the notification's, so that is kept where it can be.
    fn wanted_or_random_id(&self, wanted: &str) -> Result<NotificationId> {
        match wanted.parse() {
            Ok(id) if self.db.notification(id)?.is_none() => Ok(id),
            _ => Ok(random::notification_id()),
        }
    }

    fn replay_notification(
        &mut self,
        record: &Record,
        draft: Draft,
        done: bool,
        ReplayContext { namespace: realm, source, sent_at: at, adjusted_time: our_time }: ReplayContext,
    ) -> Result<NotificationId> {
        let id = self.wanted_or_random_id(record.id.as_str())?;
        let active = self.active_with_key(&realm, draft.key.as_deref())?;
        if let Some(newer) =
            active.as_ref().filter(|active| self.is_later(active.updated_at, our_time))
        {
            return Ok(newer.id);
        }
        let latest = draft
            .key
            .as_deref()
            .map(|key| self.db.latest_with_key(&realm, key))
            .transpose()?
            .flatten();
        let settled_since = active.is_none()
            && latest.is_some_and(|closed| self.is_later(closed.updated_at, our_time));
        let settled_since = settled_since || self.has_newer_turn(&realm, &draft, our_time)?;

        let seat = reachable_location(record.location.clone()).map(Arc::new);
        // A record may be old, so it changes nothing about the agent that sent it.
        let author =
            record.caller.as_ref().map(|caller| self.find_session_agent(caller)).transpose()?;
        let known = author.flatten().map(|agent| sender_for_agent(&agent, realm.scope));
        let sender = Sender { namespace: realm, location: seat, ..known.unwrap_or_default() };
        let mut notification = self.compose_notification(id, draft, &sender, active.as_ref(), at);
        notification.provenance.get_or_insert_with(|| record.provenance().into());
        notification = self.keep_attention_type(notification, active.as_ref())?;
        notification.source = source;
        if done || settled_since {
            notification.set_status(Status::Resolved, at)?;
            self.close_question_of(notification.id, QuestionStatus::Cancelled)?;
        }
        if source != Source::Fallback {
            return Ok(self.save_notification(notification, active.is_none())?.id);
        }
        match active {
            Some(_) => self.db.update_notification(&notification)?,
            None => self.db.insert_notification(&notification)?,
        }
        let id = notification.id;
        self.changes.push(Change::Replayed { notification: Arc::new(notification) });
        Ok(id)
    }

    /// Whether this is a hook's, whose session has since begun another turn.
    fn has_newer_turn(&self, realm: &KeyNamespace, draft: &Draft, time: Timestamp) -> Result<bool> {
        let Some(session) = draft.agent_instance.as_ref().filter(|_| realm.scope == Scope::Hook)
        else {
            return Ok(false);
        };
        let has_moved_on = |agent: &Agent| {
            agent.remote == realm.remote
                && agent
                    .live_identity()
                    .is_some_and(|identity| identity.runtime.session.as_ref() == Some(session))
                && agent.activity.as_ref().is_some_and(|it| self.is_later(it.turn_began, time))
        };
        Ok(self.db.agents(false)?.iter().any(has_moved_on))
    }

    fn replay_resolve(
        &mut self,
        target: &NotificationRef,
        ReplayContext { namespace: realm, sent_at: at, adjusted_time: our_time, .. }: ReplayContext,
    ) -> Result<()> {
        let found = match target {
            NotificationRef::Key(key) => self.db.active_with_key(&realm, key)?,
            NotificationRef::Id(id) => match find_notification_by_prefix(self.db, id) {
                Err(BrokerError::NotFound(_) | BrokerError::Conflict(_)) => None,
                found => Some(found?),
            },
        };
        let found = found.filter(|n| realm.remote.is_none() || n.remote == realm.remote);
        let found = found.filter(|n| n.is_active() && !self.is_later(n.updated_at, our_time));
        if let Some(mut notification) = found {
            notification.set_status(Status::Resolved, at)?;
            self.close_question_of(notification.id, QuestionStatus::Cancelled)?;
            self.db.update_notification(&notification)?;
            self.changes.push(Change::Replayed { notification: Arc::new(notification) });
        }
        Ok(())
    }
}
