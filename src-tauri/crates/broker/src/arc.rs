//! What each ARC event does.

use std::sync::Arc;

use agentnotify_model::api::EventResult;
use agentnotify_model::arc::{ArcEvent, Request};
use agentnotify_model::decision::Outcome;
use agentnotify_model::remote::Realm;
use agentnotify_model::{Notification, NotificationId};

use crate::notifications::Sender;
use crate::{Broker, BrokerError, Result, Transaction, questions};

const NO_REQUEST: BrokerError = BrokerError::NotFound("request");

impl Broker {
    /// Also tells whether the event made a new notification.
    pub async fn apply_event(&self, event: ArcEvent) -> Result<(EventResult, bool)> {
        self.transact(move |tx| {
            tx.expire()?;
            let (id, is_new) = tx.apply_event(event)?;
            let notification = Arc::new(tx.db.get(id)?.ok_or(NO_REQUEST)?);
            Ok((EventResult { notification, interaction: tx.db.question_of(id)? }, is_new))
        })
        .await
    }
}

impl Transaction<'_> {
    fn apply_event(&mut self, event: ArcEvent) -> Result<(NotificationId, bool)> {
        match event {
            ArcEvent::Created { request, keyed } => match self
                .with_key(request.draft.key.as_deref())?
            {
                Some(original) if !keyed => Ok((original.id, false)),
                earlier => {
                    Ok((self.store(*request)?, !earlier.is_some_and(|earlier| earlier.is_active())))
                }
            },
            ArcEvent::Updated(request) => {
                self.active_with_key(&Realm::API, request.draft.key.as_deref())?
                    .ok_or(NO_REQUEST)?;
                Ok((self.store(*request)?, false))
            }
            ArcEvent::Responded { key, answer } => {
                let id = self.with_key(Some(&key))?.ok_or(NO_REQUEST)?.id;
                let question = self.db.question_of(id)?.ok_or(questions::NOT_FOUND)?;
                self.answer(question, *answer).map(|_| (id, false))
            }
            ArcEvent::Resolved { key, outcome } => {
                let request = self.with_key(Some(&key))?.ok_or(NO_REQUEST)?;
                if let Some(outcome) = outcome.filter(|_| request.is_active()) {
                    let reason = format!("it ended the request as {outcome}");
                    self.note(request.id, "sender", Outcome::Done, &reason)?;
                }
                self.resolve(request.id).map(|()| (request.id, false))
            }
        }
    }

    fn store(&mut self, Request { draft, question }: Request) -> Result<NotificationId> {
        match question {
            Some(question) => {
                Ok(self.ask(question, Some(draft), &Sender::default())?.0.notification_id)
            }
            None => Ok(self.notify(draft, &Sender::default())?.id),
        }
    }

    /// The active one, or else the last.
    fn with_key(&self, key: Option<&str>) -> Result<Option<Notification>> {
        let latest =
            || Ok(key.map(|key| self.db.latest_with_key(&Realm::API, key)).transpose()?.flatten());
        self.active_with_key(&Realm::API, key)?.map_or_else(latest, |active| Ok(Some(active)))
    }
}
