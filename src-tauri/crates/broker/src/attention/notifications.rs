//! Sending, finding and settling notifications.

use std::sync::Arc;

use agentnotify_model::agent::{AgentId, Identity};
use agentnotify_model::api::{Card, Change, HistoryNames, NotificationFilter, Overview, Summary};
use agentnotify_model::location::TerminalLocation;
use agentnotify_model::question::QuestionStatus;
use agentnotify_model::remote::{KeyNamespace, RemoteId};
use agentnotify_model::{
    Draft, Notification, NotificationId, NotificationType, Source, Status, SubmissionId, Timestamp,
    ValidationError,
};
use agentnotify_platform::random;
use agentnotify_store::{Db, StoreError};

use crate::remote::reach::Unheard;
use crate::{Broker, BrokerError, Result, Transaction, agents};

/// That of the notification which greets a newcomer, and which is no sign that they have begun.
const WELCOME_KEY: &str = "welcome";
pub(crate) const NOT_FOUND: BrokerError = BrokerError::NotFound("notification");

/// Where a caller of the API says that it runs.
#[derive(Debug, Clone, Default)]
pub struct Origin {
    pub session: Option<Identity>,
    pub location: Option<TerminalLocation>,
    /// Not what it says: only a [`Visitor`](crate::Visitor) sets this.
    pub remote: Option<RemoteId>,
}

/// What the broker knows of a sender, beyond what that says.
#[derive(Default)]
pub(crate) struct Sender {
    pub namespace: KeyNamespace,
    pub agent: Option<AgentId>,
    pub branch: Option<String>,
    pub location: Option<Arc<TerminalLocation>>,
}

impl Broker {
    /// Stores a notification, or overwrites the active one that has its key.
    /// Repeating a submission changes nothing, and returns what it made.
    pub async fn notify(
        &self,
        draft: Draft,
        submission: Option<SubmissionId>,
        origin: Origin,
    ) -> Result<Arc<Notification>> {
        self.transact(move |tx| {
            if let Some(made) = tx.find_submission_result(submission.as_ref(), &origin)? {
                return Ok(Arc::new(made));
            }
            let sender = tx.identify_sender(origin)?;
            let notification = tx.notify(draft, &sender)?;
            tx.record_submission_result(submission.as_ref(), notification.id)?;
            Ok(notification)
        })
        .await
    }

    /// `id` is a notification's, or that of a submission which made one.
    pub async fn set_status(&self, id: String, status: Status) -> Result<Arc<Notification>> {
        self.transact(move |tx| {
            let notification = find_notification(tx.db, &id)?.ok_or(NOT_FOUND)?;
            tx.set_status(notification, status)
        })
        .await
    }

    /// `id` is a notification's, or that of a submission which made one.
    pub async fn notification(&self, id: String) -> Result<Notification> {
        self.0.store.read(move |db| find_notification(db, &id)).await?.ok_or(NOT_FOUND)
    }

    pub async fn delete_notification(&self, id: String) -> Result<()> {
        self.transact(move |tx| {
            let notification = find_notification(tx.db, &id)?.ok_or(NOT_FOUND)?;
            tx.delete_notification(notification)?;
            tx.changes.push(Change::Pruned { count: 1 });
            Ok(())
        })
        .await
    }

    /// Deletes all notifications, or all closed ones, and tells how many.
    pub async fn clear_notifications(&self, only_closed: bool) -> Result<u64> {
        const BATCH_SIZE: usize = 500;
        let (mut total, began) = (0, self.now());
        loop {
            let count = self.transact(move |tx| {
                let filter = NotificationFilter {
                    closed_only: only_closed,
                    oldest_first: true,
                    limit: BATCH_SIZE,
                    ..NotificationFilter::default()
                };
                let mut batch = tx.db.notifications(&filter)?;
                // What arrives meanwhile has not been seen.
                batch.retain(|notification| !tx.is_later(notification.created_at, began));
                let count = batch.len();
                batch
                    .into_iter()
                    .try_for_each(|notification| tx.delete_notification(notification))?;
                tx.changes.push(Change::Pruned { count: count as u64 });
                Ok(count)
            });
            let count = count.await?;
            total += count as u64;
            if count < BATCH_SIZE {
                return Ok(total);
            }
        }
    }

    /// `id` may be only the start of a notification's id, or of a record's.
    pub async fn notification_by_prefix(&self, id: String) -> Result<Notification> {
        self.0.store.read(move |db| Ok(find_notification_by_prefix(db, &id))).await?
    }

    pub async fn card(&self, id: NotificationId) -> Result<Card> {
        let read = move |db: Db<'_>| Ok((db.notification(id)?, db.pending_question_for(id)?));
        let (notification, question) = self.0.store.read(read).await?;
        Ok(Card {
            notification: Arc::new(notification.ok_or(NOT_FOUND)?),
            question: question.map(Arc::new),
            is_alert: false,
        })
    }

    pub async fn notifications(&self, filter: NotificationFilter) -> Result<Vec<Notification>> {
        Ok(self.0.store.read(move |db| db.notifications(&filter)).await?)
    }

    /// Lists the names by which the history can be filtered.
    pub async fn history_names(&self) -> Result<HistoryNames> {
        Ok(self.0.store.read(|db| db.history_names()).await?)
    }

    /// The active notifications whose toasts stay until they are dealt with, oldest first.
    pub async fn sticky_notification_ids(&self) -> Result<Vec<NotificationId>> {
        let config = self.config();
        let is_sticky = move |kind: &NotificationType| config.toast_duration(kind).is_none();
        Ok(self.0.store.read(move |db| db.active_ids(&is_sticky)).await?)
    }

    pub async fn summary(&self) -> Result<Summary> {
        let broker = self.clone();
        Ok(self
            .0
            .store
            .read(move |db| broker.summarise(db, &Unheard::of(&broker.0, db, broker.now())?))
            .await?)
    }

    fn summarise(&self, db: Db<'_>, unheard: &Unheard) -> std::result::Result<Summary, StoreError> {
        let waiting = db.count_active(true)?;
        Ok(Summary {
            waiting,
            active: waiting + db.count_active(false)?,
            pause: self.settings().current_pause(),
            out_of_reach: unheard.machines.clone(),
            reports_elsewhere: unheard.bypassed_since.is_some(),
        })
    }

    /// The active notifications that match `search`, up to `limit` in each section.
    pub async fn overview(&self, search: Option<String>, limit: usize) -> Result<Overview> {
        let (broker, config, now) = (self.clone(), self.config(), self.now());
        let read = self.0.store.read(move |db| {
            let section = |needs_attention| {
                db.notifications(&NotificationFilter {
                    status: Some(Status::Active),
                    needs_attention: Some(needs_attention),
                    oldest_first: needs_attention,
                    search: search.clone(),
                    limit,
                    ..NotificationFilter::default()
                })
            };
            let (waiting, recent) = (section(true)?, section(false)?);
            let styles =
                waiting.iter().chain(&recent).map(|n| (n.kind.clone(), config.type_style(&n.kind)));
            let questions = waiting
                .iter()
                .chain(&recent)
                .filter_map(|n| db.pending_question_for(n.id).transpose());
            let unheard = Unheard::of(&broker.0, db, now)?;
            let summary = broker.summarise(db, &unheard)?;
            let is_out_of_reach = |n: &&Notification| unheard.has_lost(n.remote.as_ref());
            let out_of_reach = waiting.iter().chain(&recent).filter(is_out_of_reach);
            Ok(Overview {
                questions: questions.collect::<std::result::Result<_, _>>()?,
                agents: agents::agent_rows(db, now, search.as_deref(), &unheard)?,
                out_of_reach_ids: out_of_reach.map(|n| n.id).collect(),
                summary,
                styles: styles.collect(),
                first_run: !db.has_any_except_key(WELCOME_KEY)?,
                waiting,
                recent,
            })
        });
        Ok(read.await?)
    }
}

impl Transaction<'_> {
    pub(crate) fn notify(&mut self, draft: Draft, sender: &Sender) -> Result<Arc<Notification>> {
        let earlier = self.active_with_key(&sender.namespace, draft.key.as_deref())?;
        let notification = self.compose_notification(
            random::notification_id(),
            draft,
            sender,
            earlier.as_ref(),
            self.now,
        );
        self.save_notification(
            self.keep_attention_type(notification, earlier.as_ref())?,
            earlier.is_none(),
        )
    }

    /// The notification that a draft becomes, with its secrets masked. It takes over the identity
    /// of one that it overwrites.
    pub(crate) fn compose_notification(
        &self,
        id: NotificationId,
        draft: Draft,
        sender: &Sender,
        overwritten: Option<&Notification>,
        at: Timestamp,
    ) -> Notification {
        let priority = self.config.default_priority(&draft.kind.clone().unwrap_or_default());
        let (id, created_at) = overwritten.map_or((id, at), |old| (old.id, old.created_at));
        let remote = sender.namespace.remote.clone();
        Notification {
            created_at,
            scope: sender.namespace.scope,
            source: remote.as_ref().map_or(Source::Local, |_| Source::Remote),
            host: remote.as_ref().map(|remote| remote.host().to_owned()),
            remote,
            agent_id: sender.agent.clone(),
            branch: sender.branch.clone(),
            can_jump: sender.location.is_some(),
            location: sender.location.clone(),
            provenance: overwritten.and_then(|old| old.provenance.clone()),
            ..Notification::new(id, draft.masked(), priority, at)
        }
    }

    /// Whatever overwrites it, a notification that shows a pending question needs attention.
    pub(crate) fn keep_attention_type(
        &self,
        new: Notification,
        overwritten: Option<&Notification>,
    ) -> Result<Notification> {
        match overwritten.filter(|_| !new.kind.needs_attention()) {
            Some(old) if self.db.pending_question_for(old.id)?.is_some() => {
                Ok(Notification { kind: old.kind.clone(), ..new })
            }
            _ => Ok(new),
        }
    }

    /// Stores it and announces it, with the question that it shows.
    pub(crate) fn save_notification(
        &mut self,
        notification: Notification,
        is_new: bool,
    ) -> Result<Arc<Notification>> {
        let notification = Arc::new(notification);
        let question = self.db.pending_question_for(notification.id)?.map(Arc::new);
        let escalates = |earlier: Notification| {
            notification.priority > earlier.priority
                || (notification.kind.needs_attention() && !earlier.kind.needs_attention())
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
        Ok(notification)
    }

    /// Closing a notification cancels its question.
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
        if !notification.set_status(status, self.now)? {
            return Ok(Arc::new(notification));
        }
        self.close_question_of(notification.id, QuestionStatus::Cancelled)?;
        self.save_notification(notification, false)
    }

    /// An active one is dismissed first, so that it leaves every surface.
    fn delete_notification(&mut self, notification: Notification) -> Result<()> {
        let id = notification.id;
        if notification.is_active() {
            self.set_status(notification, Status::Dismissed)?;
        }
        Ok(self.db.delete_notification(id)?)
    }

    /// Does nothing if it is closed or gone.
    pub(crate) fn resolve_notification(&mut self, id: NotificationId) -> Result<()> {
        let active = self.db.notification(id)?.filter(Notification::is_active);
        active
            .map(|notification| self.set_status(notification, Status::Resolved))
            .transpose()
            .map(drop)
    }

    pub(crate) fn active_with_key(
        &self,
        realm: &KeyNamespace,
        key: Option<&str>,
    ) -> Result<Option<Notification>> {
        Ok(key.map(|key| self.db.active_with_key(realm, key)).transpose()?.flatten())
    }

    /// What this submission made, if it has been here before.
    pub(crate) fn find_submission_result(
        &self,
        submission: Option<&SubmissionId>,
        origin: &Origin,
    ) -> Result<Option<Notification>> {
        let Some(made) = submission.map(|id| self.db.submission_result(id)).transpose()?.flatten()
        else {
            return Ok(None);
        };
        let gone = || {
            BrokerError::Conflict(
                "this Idempotency-Key was used, and what it made is no longer kept".to_owned(),
            )
        };
        match made.map(|id| self.db.notification(id)).transpose()?.flatten().ok_or_else(gone)? {
            own if own.remote == origin.remote => Ok(Some(own)),
            // A remote sender cannot use up the keys of this machine's.
            _ if origin.remote.is_none() => Ok(None),
            _ => Err(BrokerError::Conflict(
                "another sender has used this Idempotency-Key".to_owned(),
            )),
        }
    }

    pub(crate) fn record_submission_result(
        &self,
        submission: Option<&SubmissionId>,
        made: NotificationId,
    ) -> Result<()> {
        Ok(submission.map_or(Ok(()), |id| self.db.save_submission(id, Some(made), self.now))?)
    }
}

pub(crate) fn find_notification(
    db: Db<'_>,
    id: &str,
) -> std::result::Result<Option<Notification>, StoreError> {
    if let Some(notification) = id.parse().ok().map(|id| db.notification(id)).transpose()?.flatten()
    {
        return Ok(Some(notification));
    }
    let made = id.parse().ok().map(|id| db.submission_result(&id)).transpose()?.flatten().flatten();
    Ok(made.map(|id| db.notification(id)).transpose()?.flatten())
}

/// As a person names one: the start of an id will do.
pub(crate) fn find_notification_by_prefix(db: Db<'_>, id: &str) -> Result<Notification> {
    // A sender chooses its records' ids, and must not take over another's short id with one.
    let may_be_short = id.len() >= 8 && id.parse::<NotificationId>().is_err();
    let mut found = match find_notification(db, id)? {
        Some(whole) if !may_be_short => return Ok(whole),
        None if !id.is_empty() => db.notifications_by_submission_prefix(id)?,
        whole => Vec::from_iter(whole),
    };
    if let Some(ids) = NotificationId::starting_with(id) {
        found.extend(db.notifications(&NotificationFilter {
            ids: Some(ids),
            limit: 2,
            ..NotificationFilter::default()
        })?);
    }
    let first = found.pop().ok_or(NOT_FOUND)?;
    if found.iter().any(|other| other.id != first.id) {
        return Err(BrokerError::ambiguous_id(id));
    }
    Ok(first)
}
