//! The record of what each surface did with a notification.
//!
//! Decisions gather in memory and are written together, so that they cost a sender no disk sync.

use std::sync::{Mutex, MutexGuard, PoisonError};

use agentnotify_model::decision::{Decision, Explanation, Outcome};
use agentnotify_model::question::QuestionFilter;
use agentnotify_model::{Notification, NotificationId};
use agentnotify_store::Db;
use tokio::sync::Notify;

use crate::attention::notifications::{NOT_FOUND, find_notification_by_prefix};
use crate::{Broker, BrokerError, Result, Transaction};

/// In one transaction, so that a burst never holds up a sender.
const MAX_BATCH_SIZE: usize = 500;

#[derive(Default)]
pub struct DecisionBuffer {
    unwritten: Mutex<Vec<(NotificationId, Decision)>>,
    added: Notify,
}

impl DecisionBuffer {
    fn unwritten(&self) -> MutexGuard<'_, Vec<(NotificationId, Decision)>> {
        self.unwritten.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Broker {
    pub fn record_decision(
        &self,
        id: NotificationId,
        surface: &str,
        outcome: Outcome,
        reason: impl Into<String>,
    ) {
        let (surface, reason) = (surface.to_owned(), reason.into());
        self.0
            .journal
            .unwritten()
            .push((id, Decision { at: self.now(), surface, outcome, reason }));
        self.0.journal.added.notify_one();
    }

    /// Ends when there is something for [`Self::write_notes`].
    pub async fn wait_for_decisions(&self) {
        self.0.journal.added.notified().await;
    }

    pub async fn flush_decisions(&self) -> Result<()> {
        while self.transact(|tx| tx.flush_decision_batch()).await? == MAX_BATCH_SIZE {}
        Ok(())
    }

    /// `id` names a notification, or the question that it shows.
    pub async fn explain(&self, id: String) -> Result<Explanation> {
        self.flush_decisions().await?;
        self.transact(move |tx| {
            let notification = match find_notification_by_prefix(tx.db, &id) {
                Err(BrokerError::NotFound(_)) if !id.is_empty() => {
                    notification_for_question(tx.db, &id)?
                }
                other => other?,
            };
            let (question, recorded) =
                (tx.db.latest_question_for(notification.id)?, tx.db.decisions(notification.id)?);
            Ok(Explanation::new(&notification, question.as_ref(), recorded))
        })
        .await
    }
}

impl Transaction<'_> {
    /// For what is decided within this transaction.
    pub(crate) fn record_decision(
        &self,
        id: NotificationId,
        surface: &str,
        outcome: Outcome,
        reason: &str,
    ) -> Result<()> {
        let (surface, reason) = (surface.to_owned(), reason.to_owned());
        self.add_decisions(id, [Decision { at: self.now, surface, outcome, reason }])
    }

    fn flush_decision_batch(&self) -> Result<usize> {
        let mut unwritten = self.state.journal.unwritten();
        let count = unwritten.len().min(MAX_BATCH_SIZE);
        let notes: Vec<_> = unwritten.drain(..count).collect();
        drop(unwritten);
        for alike in notes.chunk_by(|a, b| a.0 == b.0) {
            self.add_decisions(alike[0].0, alike.iter().map(|(_, decision)| decision.clone()))?;
        }
        Ok(count)
    }

    /// One that repeats its surface's last says nothing new.
    fn add_decisions(
        &self,
        id: NotificationId,
        decisions: impl IntoIterator<Item = Decision>,
    ) -> Result<()> {
        let mut all = self.db.decisions(id)?;
        let recorded = all.len();
        for new in decisions {
            let last = all.iter().rfind(|old| old.surface == new.surface);
            if last.is_none_or(|last| (last.outcome, &last.reason) != (new.outcome, &new.reason)) {
                all.push(new);
            }
        }
        if all.len() == recorded {
            return Ok(());
        }
        Ok(self
            .db
            .save_decisions(id, &all[all.len().saturating_sub(Explanation::MAX_RECORDED)..])?)
    }
}

fn notification_for_question(db: Db<'_>, id: &str) -> Result<Notification> {
    let id_prefix = Some(id.to_ascii_lowercase());
    match &db.questions(&QuestionFilter { id_prefix, limit: 2, ..QuestionFilter::default() })?[..] {
        [] => Err(NOT_FOUND),
        [question] => db.notification(question.notification_id)?.ok_or(NOT_FOUND),
        _ => Err(BrokerError::ambiguous_id(id)),
    }
}
