//! What each ARC event does.

use std::sync::Arc;

use agentnotify_model::api::ArcEventResult;
use agentnotify_model::arc::{ArcEvent, ArcRequest};
use agentnotify_model::decision::Outcome;
use agentnotify_model::remote::KeyNamespace;
use agentnotify_model::{Notification, NotificationId};

use crate::attention::notifications::Sender;
use crate::attention::questions;
use crate::{Broker, BrokerError, Result, Transaction};

const REQUEST_NOT_FOUND: BrokerError = BrokerError::NotFound("request");

impl Broker {
    /// Also tells whether the event made a new notification.
    pub async fn apply_arc_event(&self, event: ArcEvent) -> Result<(ArcEventResult, bool)> {
        self.transact(move |tx| {
            tx.expire_overdue_questions()?;
            let (id, is_new) = tx.apply_arc_event(event)?;
            let notification = Arc::new(tx.db.notification(id)?.ok_or(REQUEST_NOT_FOUND)?);
            Ok((
                ArcEventResult { notification, interaction: tx.db.latest_question_for(id)? },
                is_new,
            ))
        })
        .await
    }
}

impl Transaction<'_> {
    fn apply_arc_event(&mut self, event: ArcEvent) -> Result<(NotificationId, bool)> {
        match event {
            ArcEvent::Created { request, has_sender_key: keyed } => {
                match self.find_arc_request(request.draft.key.as_deref())? {
                    Some(original) if !keyed => Ok((original.id, false)),
                    earlier => Ok((
                        self.save_arc_request(*request)?,
                        !earlier.is_some_and(|earlier| earlier.is_active()),
                    )),
                }
            }
            ArcEvent::Updated(request) => {
                self.active_with_key(&KeyNamespace::API, request.draft.key.as_deref())?
                    .ok_or(REQUEST_NOT_FOUND)?;
                Ok((self.save_arc_request(*request)?, false))
            }
            ArcEvent::Responded { key, answer } => {
                let id = self.find_arc_request(Some(&key))?.ok_or(REQUEST_NOT_FOUND)?.id;
                let question = self.db.latest_question_for(id)?.ok_or(questions::NOT_FOUND)?;
                self.answer(question, *answer).map(|_| (id, false))
            }
            ArcEvent::Resolved { key, outcome } => {
                let request = self.find_arc_request(Some(&key))?.ok_or(REQUEST_NOT_FOUND)?;
                if let Some(outcome) = outcome.filter(|_| request.is_active()) {
                    let reason = format!("it ended the request as {outcome}");
                    self.record_decision(request.id, "sender", Outcome::Done, &reason)?;
                }
                self.resolve_notification(request.id).map(|()| (request.id, false))
            }
        }
    }

    fn save_arc_request(
        &mut self,
        ArcRequest { draft, question }: ArcRequest,
    ) -> Result<NotificationId> {
        match question {
            Some(question) => {
                Ok(self.ask(question, Some(draft), &Sender::default())?.0.notification_id)
            }
            None => Ok(self.notify(draft, &Sender::default())?.id),
        }
    }

    /// The active one, or else the last.
    fn find_arc_request(&self, key: Option<&str>) -> Result<Option<Notification>> {
        let latest = || {
            Ok(key
                .map(|key| self.db.latest_with_key(&KeyNamespace::API, key))
                .transpose()?
                .flatten())
        };
        self.active_with_key(&KeyNamespace::API, key)?
            .map_or_else(latest, |active| Ok(Some(active)))
    }
}
