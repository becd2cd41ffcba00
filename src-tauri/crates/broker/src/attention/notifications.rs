//! Stores, finds and closes notifications.
//!
//! A sender is any program that notifies. Its [`Draft`] has its secrets masked, is composed into a
//! [`Notification`] with what the broker knows of the sender, and is saved. It is then announced on
//! the change feed, which the user interfaces read, as a [`Card`]: the notification together with
//! its pending question.
//!
//! Two kinds of id prevent duplicates. A draft's key names a topic, and a new draft overwrites the
//! active notification with the same key. A [`SubmissionId`] names one request, and repeating that
//! request changes nothing.

use std::sync::Arc;

use agentnotify_model::api::{Card, Change, HistoryNames, NotificationFilter};
use agentnotify_model::question::QuestionStatus;
use agentnotify_model::remote::KeyNamespace;
use agentnotify_model::turn::LastMessage;
use agentnotify_model::{
    Draft, Notification, NotificationId, NotificationType, Source, Status, SubmissionId, Timestamp,
    ValidationError,
};
use agentnotify_platform::random;
use agentnotify_store::{Db, StoreError};

use crate::attention::masked_draft::MaskedDraft;
use crate::attention::snoozes::inherited_snooze;
use crate::sender::{Origin, Sender};
use crate::{Broker, BrokerError, Result, Transaction};

/// The key of the notification that greets a new user. It does not count as a first notification.
pub(crate) const WELCOME_KEY: &str = "welcome";
/// How many digits of an id the CLI's lists print.
const SHORT_ID_DIGITS: usize = 8;
/// The error for a notification that does not exist, or that the caller may not see.
pub(crate) const NOT_FOUND: BrokerError = BrokerError::NotFound("notification");

impl Broker {
    /// Stores a notification, or overwrites the active one that has its key. Repeating a submission
    /// changes nothing, and returns the notification that it made the first time.
    pub async fn notify(
        &self,
        draft: Draft,
        submission: Option<SubmissionId>,
        origin: Origin,
    ) -> Result<Arc<Notification>> {
        self.transact(move |tx| {
            if let Some(original) = tx.find_submission_result(submission.as_ref(), &origin)? {
                return Ok(Arc::new(original));
            }
            let sender = tx.identify_sender(origin)?;
            let notification = tx.notify(draft, &sender)?;
            tx.record_submission_result(submission.as_ref(), notification.id)?;
            Ok(notification)
        })
        .await
    }

    /// Dismisses, resolves or reopens a notification. `id` is the notification's id, or that of the
    /// submission which made it.
    pub async fn set_status(&self, id: String, status: Status) -> Result<Arc<Notification>> {
        self.transact(move |tx| {
            let notification = find_notification(tx.db, &id)?.ok_or(NOT_FOUND)?;
            tx.set_status(notification, status)
        })
        .await
    }

    /// Returns a notification by its id, or by the id of the submission which made it.
    pub async fn notification(&self, id: String) -> Result<Notification> {
        self.0.store.read(move |db| find_notification(db, &id)).await?.ok_or(NOT_FOUND)
    }

    /// Returns a notification's whole text, which for a finished turn is the agent's last message.
    /// `id` may be the start of the notification's id.
    pub async fn last_message(&self, id: String) -> Result<LastMessage> {
        let Notification { id, message, turn, .. } = self.notification_by_prefix(id).await?;
        if turn.is_some_and(|turn| turn.is_message_cut)
            && let Some(whole) = self.0.store.read(move |db| db.last_message(id)).await?
        {
            return Ok(whole);
        }
        Ok(LastMessage { text: message, is_cut: false })
    }

    /// Deletes a notification from the list and from the history.
    pub async fn delete_notification(&self, id: String) -> Result<()> {
        self.transact(move |tx| {
            let notification = find_notification(tx.db, &id)?.ok_or(NOT_FOUND)?;
            tx.delete_notification(notification)?;
            tx.changes.push(Change::Pruned { count: 1 });
            Ok(())
        })
        .await
    }

    /// Deletes all notifications, or only the closed ones, and returns how many were deleted.
    pub async fn clear_notifications(&self, only_closed: bool) -> Result<u64> {
        const BATCH_SIZE: usize = 500;
        let began = self.now();
        let mut total = 0;
        loop {
            let delete_batch = self.transact(move |tx| {
                let filter = NotificationFilter {
                    closed_only: only_closed,
                    oldest_first: true,
                    limit: BATCH_SIZE,
                    ..NotificationFilter::default()
                };
                let mut batch = tx.db.notifications(&filter)?;
                // The user has not seen the notifications that arrived after the request.
                batch.retain(|notification| !tx.is_later(notification.created_at, began));
                let count = batch.len();
                for notification in batch {
                    tx.delete_notification(notification)?;
                }
                // Closed replies and ended waits are part of the history too.
                tx.db.prune_replies(began, u32::MAX)?;
                tx.save_presence()?;
                tx.db.prune_waits(began, u32::MAX)?;
                tx.changes.push(Change::Pruned { count: count as u64 });
                Ok(count)
            });
            let count = delete_batch.await?;
            total += count as u64;
            if count < BATCH_SIZE {
                return Ok(total);
            }
        }
    }

    /// Returns the one notification whose id, or whose record's id, starts with `id`.
    pub async fn notification_by_prefix(&self, id: String) -> Result<Notification> {
        self.0.store.read(move |db| Ok(find_notification_by_prefix(db, &id))).await?
    }

    /// Returns a notification together with its pending question.
    pub async fn card(&self, id: NotificationId) -> Result<Card> {
        let read = move |db: Db<'_>| Ok((db.notification(id)?, db.pending_question_for(id)?));
        let (notification, question) = self.0.store.read(read).await?;
        Ok(Card {
            notification: Arc::new(notification.ok_or(NOT_FOUND)?),
            question: question.map(Arc::new),
            is_alert: false,
        })
    }

    /// Lists the notifications that match a filter.
    pub async fn notifications(&self, filter: NotificationFilter) -> Result<Vec<Notification>> {
        Ok(self.0.store.read(move |db| db.notifications(&filter)).await?)
    }

    /// Lists the names by which the history can be filtered.
    pub async fn history_names(&self) -> Result<HistoryNames> {
        Ok(self.0.store.read(|db| db.history_names()).await?)
    }

    /// Lists the active notifications whose toasts stay until they are dealt with, oldest first.
    pub async fn sticky_notification_ids(&self) -> Result<Vec<NotificationId>> {
        let config = self.config();
        let is_sticky = move |kind: &NotificationType| config.toast_duration(kind).is_none();
        Ok(self.0.store.read(move |db| db.active_ids(&is_sticky)).await?)
    }
}

impl Transaction<'_> {
    /// Masks a draft and stores it, overwriting the sender's active notification with the same key.
    pub(crate) fn notify(&mut self, draft: Draft, sender: &Sender) -> Result<Arc<Notification>> {
        self.notify_masked(MaskedDraft::new(draft), sender)
    }

    /// Stores a masked draft, overwriting the sender's active notification with the same key.
    pub(crate) fn notify_masked(
        &mut self,
        draft: MaskedDraft,
        sender: &Sender,
    ) -> Result<Arc<Notification>> {
        let earlier = self.active_with_key(&sender.namespace, draft.key.as_deref())?;
        let notification = self.compose_notification(
            random::notification_id(),
            draft,
            sender,
            earlier.as_ref(),
            self.now,
        );
        let notification = self.keep_attention_type(notification, earlier.as_ref())?;
        let is_new = earlier.is_none();
        self.save_notification(notification, is_new)
    }

    /// Builds the notification for a draft, without saving it. If it overwrites another, it keeps
    /// that notification's id, creation time and provenance.
    pub(crate) fn compose_notification(
        &self,
        id: NotificationId,
        draft: MaskedDraft,
        sender: &Sender,
        overwritten: Option<&Notification>,
        at: Timestamp,
    ) -> Notification {
        let priority = self.config.default_priority(&draft.kind.clone().unwrap_or_default());
        let (id, created_at) = overwritten.map_or((id, at), |old| (old.id, old.created_at));
        let remote = sender.namespace.remote.clone();
        let mut notification = Notification {
            created_at,
            scope: sender.namespace.scope,
            source: if remote.is_some() { Source::Remote } else { Source::Local },
            host: remote.as_ref().map(|remote| remote.host().to_owned()),
            remote,
            agent_id: sender.agent.clone(),
            agent_name: sender.agent_name.clone(),
            task: sender.task.clone(),
            turn: sender.turn.clone(),
            cautions: sender.cautions.clone(),
            branch: sender.branch.clone(),
            can_jump: sender.location.is_some(),
            location: sender.location.clone(),
            provenance: overwritten.and_then(|old| old.provenance.clone()),
            ..Notification::new(id, draft.into_inner(), priority, at)
        };
        notification.snoozed_until =
            overwritten.and_then(|old| inherited_snooze(&notification, old));
        notification
    }

    /// Keeps the overwritten notification's type if that shows a pending question and the new type
    /// needs no attention. A pending question must stay among the waiting notifications.
    pub(crate) fn keep_attention_type(
        &self,
        new: Notification,
        overwritten: Option<&Notification>,
    ) -> Result<Notification> {
        if let Some(old) = overwritten
            && !new.kind.needs_attention()
            && self.db.pending_question_for(old.id)?.is_some()
        {
            return Ok(Notification { kind: old.kind.clone(), ..new });
        }
        Ok(new)
    }

    /// Writes a notification and announces it with its pending question. The announcement alerts
    /// the user if the notification is new, has become more urgent, or is no longer silenced.
    pub(crate) fn save_notification(
        &mut self,
        mut notification: Notification,
        is_new: bool,
    ) -> Result<Arc<Notification>> {
        let mute = self.mark_if_muted(&mut notification)?;
        let notification = Arc::new(notification);
        let question = self.db.pending_question_for(notification.id)?.map(Arc::new);
        let escalates = |earlier: Notification| {
            notification.priority > earlier.priority
                || (notification.kind.needs_attention() && !earlier.kind.needs_attention())
                || (earlier.is_silenced()
                    && notification.is_active()
                    && !notification.is_silenced())
        };
        let is_alert = is_new || self.db.notification(notification.id)?.is_some_and(escalates);
        let card = Card { notification: Arc::clone(&notification), question, is_alert };
        if is_new {
            self.db.insert_notification(&notification)?;
            self.changes.push(Change::Created(card));
        } else {
            self.db.update_notification(&notification)?;
            self.changes.push(Change::Updated(card));
        }
        self.record_mute(notification.id, mute)?;
        Ok(notification)
    }

    /// Writes and announces a notification that is already stored. See [`Self::save_notification`].
    pub(crate) fn save_changed_notification(
        &mut self,
        notification: Notification,
    ) -> Result<Arc<Notification>> {
        let is_new = false;
        self.save_notification(notification, is_new)
    }

    /// Changes a notification's status. Closing a notification cancels its pending question.
    pub(crate) fn set_status(
        &mut self,
        mut notification: Notification,
        status: Status,
    ) -> Result<Arc<Notification>> {
        let reopens = status == Status::Active && !notification.is_active();
        if reopens
            && self
                .active_with_key(&notification.namespace(), notification.key.as_deref())?
                .is_some()
        {
            return Err(
                ValidationError::new("another active notification has this one's key").into()
            );
        }
        let has_changed = notification.set_status(status, self.now)?;
        if !has_changed {
            return Ok(Arc::new(notification));
        }
        self.close_pending_question(notification.id, QuestionStatus::Cancelled)?;
        self.save_changed_notification(notification)
    }

    /// Deletes a notification. An active one is dismissed first, so that it leaves every surface.
    fn delete_notification(&mut self, notification: Notification) -> Result<()> {
        let id = notification.id;
        if notification.is_active() {
            self.set_status(notification, Status::Dismissed)?;
        }
        Ok(self.db.delete_notification(id)?)
    }

    /// Resolves a notification, unless it is already closed or deleted.
    pub(crate) fn resolve_notification(&mut self, id: NotificationId) -> Result<()> {
        if let Some(notification) = self.db.notification(id)?
            && notification.is_active()
        {
            self.set_status(notification, Status::Resolved)?;
        }
        Ok(())
    }

    /// Returns the active notification that has this key. Returns `None` if there is no key.
    pub(crate) fn active_with_key(
        &self,
        namespace: &KeyNamespace,
        key: Option<&str>,
    ) -> Result<Option<Notification>> {
        let Some(key) = key else { return Ok(None) };
        Ok(self.db.active_with_key(namespace, key)?)
    }

    /// Returns the notification that this submission made, if it has been received before.
    pub(crate) fn find_submission_result(
        &self,
        submission: Option<&SubmissionId>,
        origin: &Origin,
    ) -> Result<Option<Notification>> {
        let Some(submission) = submission else { return Ok(None) };
        let original = match self.db.submission_result(submission)? {
            None => return Ok(None),
            // The submission is known, but has no notification.
            Some(None) => None,
            Some(Some(id)) => self.db.notification(id)?,
        };
        let Some(original) = original else {
            return Err(BrokerError::Conflict(
                "this Idempotency-Key was used, and what it made is no longer kept".to_owned(),
            ));
        };
        if original.remote == origin.remote {
            Ok(Some(original))
        } else if origin.remote.is_none() {
            // A remote sender cannot use up the idempotency keys of this machine's senders.
            Ok(None)
        } else {
            Err(BrokerError::Conflict("another sender has used this Idempotency-Key".to_owned()))
        }
    }

    /// Remembers which notification a submission made, so that a retry finds it.
    pub(crate) fn record_submission_result(
        &self,
        submission: Option<&SubmissionId>,
        notification: NotificationId,
    ) -> Result<()> {
        if let Some(id) = submission {
            self.db.save_submission(id, Some(notification), self.now)?;
        }
        Ok(())
    }
}

/// Finds a notification by its whole id, or by the id of the submission which made it.
pub(crate) fn find_notification(
    db: Db<'_>,
    id: &str,
) -> std::result::Result<Option<Notification>, StoreError> {
    if let Ok(id) = id.parse()
        && let Some(notification) = db.notification(id)?
    {
        return Ok(Some(notification));
    }
    let Ok(submission) = id.parse() else { return Ok(None) };
    match db.submission_result(&submission)?.flatten() {
        Some(id) => db.notification(id),
        None => Ok(None),
    }
}

/// Finds a notification as a user names it, by the start of an id. Fails if several match.
pub(crate) fn find_notification_by_prefix(db: Db<'_>, id: &str) -> Result<Notification> {
    // A sender chooses its records' ids, and could choose one that equals the short id of another
    // notification. So an exact match that may be a short id is also searched as a prefix, and is
    // refused if that is ambiguous.
    let may_be_short = id.len() >= SHORT_ID_DIGITS && id.parse::<NotificationId>().is_err();
    let mut found = match find_notification(db, id)? {
        Some(exact) if may_be_short => vec![exact],
        Some(exact) => return Ok(exact),
        None if id.is_empty() => Vec::new(),
        None => db.notifications_by_submission_prefix(id)?,
    };
    if let Some(ids) = NotificationId::starting_with(id) {
        found.extend(db.notifications(&NotificationFilter {
            ids: Some(ids),
            // Two matches are enough to show that the prefix is ambiguous.
            limit: 2,
            ..NotificationFilter::default()
        })?);
    }
    let candidate = found.pop().ok_or(NOT_FOUND)?;
    if found.iter().any(|other| other.id != candidate.id) {
        return Err(BrokerError::ambiguous_id(id));
    }
    Ok(candidate)
}
