//! Applies records: requests to notify or to resolve that a sender queued while no broker was
//! reachable, or posted to the inbox socket, which takes other machines' notifications.
//!
//! `Source::Fallback` marks the records that came from a queue.
//!
//! A record may arrive late, and more than once. Each is applied once, keeps its original time, and
//! never overwrites or resolves a notification that changed after the record was written.

use std::sync::Arc;
use std::time::Duration;

use agentnotify_model::agent::{Agent, AgentState};
use agentnotify_model::api::{Change, ReplayReport};
use agentnotify_model::question::QuestionStatus;
use agentnotify_model::remote::{KeyNamespace, RemoteId};
use agentnotify_model::turn::{LastMessage, TurnSummary};
use agentnotify_model::{
    Draft, Notification, NotificationId, NotificationRef, NotificationType, Record, Scope, Source,
    Status, Submission, Timestamp,
};
use agentnotify_platform::random;

use crate::attention::masked_draft::MaskedDraft;
use crate::attention::notifications::find_notification_by_prefix;
use crate::sender::{Sender, reachable_location, sender_for_agent};
use crate::{Broker, BrokerError, Result, Transaction};

/// Who sent one record, by which path, and when.
struct ReplayContext {
    namespace: KeyNamespace,
    source: Source,
    /// The record's time by the sender's clock, but never in the future. This time is stored.
    sent_at: Timestamp,
    /// The record's time by the broker's clock, which the sender's may lag. This time decides what
    /// is newer.
    adjusted_time: Timestamp,
}

impl Broker {
    /// Applies the records of this machine's offline queue in order, in one transaction.
    pub async fn replay(&self, records: Vec<Record>) -> Result<ReplayReport> {
        self.apply_records(records, None, Source::Fallback, Duration::ZERO).await
    }

    /// Applies one sender's records in order, in one transaction. `lag` is how far the sender's
    /// clock is behind the broker's.
    pub(crate) async fn apply_records(
        &self,
        records: Vec<Record>,
        remote: Option<RemoteId>,
        source: Source,
        lag: Duration,
    ) -> Result<ReplayReport> {
        self.transact(move |tx| {
            tx.is_catching_up = source == Source::Fallback;
            let mut report = ReplayReport::default();
            let mut follows_future_record = false;
            for (index, record) in records.into_iter().enumerate() {
                // A record that was seen before is not applied again.
                if let Some(earlier_result) = tx.db.submission_result(&record.id)? {
                    if let Some(id) = earlier_result
                        && let Some(stored) = tx.db.notification(id)?
                        && stored.remote == remote
                        && source == Source::Fallback
                    {
                        tx.amend_late_arrival(stored, &record)?;
                    }
                    continue;
                }
                if tx.should_refuse_record(&record) {
                    report.refused.push(index);
                    continue;
                }

                let namespace = KeyNamespace { scope: record.scope, remote: remote.clone() };
                // The sender's clock may be ahead.
                let sent_at = record.time.min(tx.now);
                // A record that follows one from the future is no older than it, even if the
                // sender's clock was set back in between.
                let earliest = if follows_future_record { tx.now } else { sent_at };
                let adjusted_time = (record.time + lag).max(earliest);
                follows_future_record |= record.time > tx.now;
                let context = ReplayContext { namespace, source, sent_at, adjusted_time };
                let notification_id = match &record.submission {
                    Submission::Notify { draft, is_done } => {
                        report.delivered += 1;
                        Some(tx.replay_notification(
                            &record,
                            (**draft).clone(),
                            *is_done,
                            context,
                        )?)
                    }
                    Submission::Resolve(target) => {
                        tx.replay_resolve(target, context)?;
                        None
                    }
                };
                tx.db.save_submission(&record.id, notification_id, tx.now)?;
            }
            Ok(report)
        })
        .await
    }
}

impl Transaction<'_> {
    /// Returns whether a record is too old, or its metadata too large, to be applied.
    fn should_refuse_record(&self, record: &Record) -> bool {
        let metadata_bytes = match &record.submission {
            Submission::Notify { draft, .. } => draft.metadata_bytes(),
            Submission::Resolve(_) => 0,
        };
        self.now.since(record.time) > Record::MAX_AGE
            || metadata_bytes > self.config.max_metadata_bytes
    }

    /// Corrects a notification that arrived both directly and as a queued record.
    ///
    /// The request was still on its way when the sender gave up and queued it. It was therefore
    /// stored with its time of arrival, and as active even if the record says that it is done.
    fn amend_late_arrival(&mut self, mut stored: Notification, record: &Record) -> Result<()> {
        let Submission::Notify { draft, is_done } = &record.submission else { return Ok(()) };
        let draft = draft.clone().masked();
        // A record that was skipped as outdated is remembered with the id of the newer
        // notification. That notification is not the record's own, and must not change.
        let is_from_this_record = stored.provenance.is_none()
            && (&stored.title, &stored.message) == (&draft.title, &draft.message);
        if !is_from_this_record || stored.created_at <= record.time {
            return Ok(());
        }
        stored.created_at = record.time;
        if *is_done {
            // Announcing it as active first would alert the user a second time.
            self.db.update_notification(&stored)?;
            return self.end_wait(stored.id, AgentState::Working);
        }
        self.save_changed_notification(stored).map(drop)
    }

    /// Returns the record's id as the notification's id if it is valid and free, because `send` has
    /// already printed it as such. Otherwise returns a random id.
    fn wanted_or_random_id(&self, wanted: &str) -> Result<NotificationId> {
        match wanted.parse() {
            Ok(id) if self.db.notification(id)?.is_none() => Ok(id),
            _ => Ok(random::notification_id()),
        }
    }

    /// Stores a record's notification, and returns its id. If a newer active notification has the
    /// same key, stores nothing and returns that notification's id.
    fn replay_notification(
        &mut self,
        record: &Record,
        draft: Draft,
        is_done: bool,
        ReplayContext { namespace, source, sent_at, adjusted_time }: ReplayContext,
    ) -> Result<NotificationId> {
        let id = self.wanted_or_random_id(record.id.as_str())?;
        let active = self.active_with_key(&namespace, draft.key.as_deref())?;
        if let Some(active) = &active
            && self.is_later(active.updated_at, adjusted_time)
        {
            return Ok(active.id);
        }
        let latest = match &draft.key {
            Some(key) => self.db.latest_with_key(&namespace, key)?,
            None => None,
        };
        // The record is stored as already resolved if its key was closed after it was written, or
        // if its session has begun another turn since.
        let is_key_closed_since = active.is_none()
            && latest.is_some_and(|closed| self.is_later(closed.updated_at, adjusted_time));
        let session_agents = self.agents_in_hook_session(&namespace, &draft)?;
        let has_newer_turn = |agent: &Agent| {
            let activity = agent.activity.as_ref();
            activity.is_some_and(|activity| self.is_later(activity.turn_began, adjusted_time))
        };
        let is_outdated = is_key_closed_since || session_agents.iter().any(has_newer_turn);

        let location = reachable_location(record.location.clone()).map(Arc::new);
        // A record may be old, so it changes nothing about the agent that sent it.
        let agent = match &record.caller {
            Some(caller) => self.find_session_agent(caller)?,
            // One conversation can be open in several processes, and each is an agent.
            None => session_agents.into_iter().find(|agent| {
                let process = agent.live_identity().and_then(|identity| identity.runtime.process);
                process.map(|process| i64::from(process.pid)) == draft.pid
            }),
        };
        let agent_as_sender = agent.map(|agent| sender_for_agent(&agent, namespace.scope));
        let last_message = record.last_message.as_deref().filter(|_| record.scope == Scope::Hook);
        let last_message = last_message.map(LastMessage::from_event_text);
        let turn = last_message
            .as_ref()
            .map(|_| TurnSummary { is_message_cut: true, ..TurnSummary::default() });
        let sender = Sender { namespace, location, turn, ..agent_as_sender.unwrap_or_default() };

        let draft = MaskedDraft::new(draft);
        let mut notification =
            self.compose_notification(id, draft, &sender, active.as_ref(), sent_at);
        notification.provenance.get_or_insert_with(|| record.provenance().into());
        notification = self.keep_attention_type(notification, active.as_ref())?;
        notification.source = source;
        // The broker has missed the prompt that would have closed the earlier turn's card.
        let ends_turn = notification.is_finished_turn()
            || (notification.scope == Scope::Hook && notification.kind == NotificationType::ERROR);
        if ends_turn {
            notification.created_at = sent_at;
        }
        if is_done || is_outdated {
            notification.set_status(Status::Resolved, sent_at)?;
            self.close_pending_question(notification.id, QuestionStatus::Cancelled)?;
        }

        // A queued record is announced as replayed, so that it does not alert like a new one.
        if source != Source::Fallback {
            let id = self.save_notification(notification, active.is_none())?.id;
            self.db.save_last_message(id, last_message.as_ref())?;
            return Ok(id);
        }
        let mute = self.mark_if_muted(&mut notification)?;
        match active {
            Some(_) => self.db.update_notification(&notification)?,
            None => self.db.insert_notification(&notification)?,
        }
        let id = notification.id;
        self.db.save_last_message(id, last_message.as_ref())?;
        self.record_mute(id, mute)?;
        self.changes.push(Change::Replayed { notification: Arc::new(notification) });
        Ok(id)
    }

    /// Returns the live agents whose session a hook's draft is about. Other drafts have none.
    fn agents_in_hook_session(
        &self,
        namespace: &KeyNamespace,
        draft: &Draft,
    ) -> Result<Vec<Agent>> {
        if namespace.scope != Scope::Hook || draft.agent_instance.is_none() {
            return Ok(Vec::new());
        }
        let mut agents = self.db.live_agents()?;
        agents.retain(|agent| {
            let session = agent.live_identity().map(|identity| &identity.runtime.session);
            agent.remote == namespace.remote && session == Some(&draft.agent_instance)
        });
        Ok(agents)
    }

    /// Resolves the notification that a record names, unless that has changed since the record, or
    /// belongs to a machine that the sender may not act for.
    fn replay_resolve(
        &mut self,
        target: &NotificationRef,
        ReplayContext { namespace, sent_at, adjusted_time, .. }: ReplayContext,
    ) -> Result<()> {
        let found = match target {
            NotificationRef::Key(key) => self.db.active_with_key(&namespace, key)?,
            NotificationRef::Id(id) => match find_notification_by_prefix(self.db, id) {
                Err(BrokerError::NotFound(_) | BrokerError::Conflict(_)) => None,
                found => Some(found?),
            },
        };
        let Some(mut notification) = found else { return Ok(()) };
        let can_resolve = namespace.remote.is_none() || notification.remote == namespace.remote;
        let has_changed_since = self.is_later(notification.updated_at, adjusted_time);
        if can_resolve && notification.is_active() && !has_changed_since {
            notification.set_status(Status::Resolved, sent_at)?;
            self.close_pending_question(notification.id, QuestionStatus::Cancelled)?;
            self.db.update_notification(&notification)?;
            self.changes.push(Change::Replayed { notification: Arc::new(notification) });
        }
        Ok(())
    }
}
