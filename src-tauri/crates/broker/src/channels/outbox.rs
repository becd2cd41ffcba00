//! The outbox. A delivery is claimed on the disk before it is tried, and concluded after, so a
//! crash leaves a trace of what was under way.

mod routing;

use agentnotify_model::api::Change;
use agentnotify_model::channel::{Channel, ChannelId, Route};
use agentnotify_model::decision::Outcome;
use agentnotify_model::outbox::{
    Delivery, DeliveryError, DeliveryErrorCode, DeliveryFilter, DeliveryId, DeliveryResult,
    DeliveryState, OutboundMessage, Payload,
};
use agentnotify_model::{NotificationId, Timestamp};
use agentnotify_platform::random;

use crate::{Broker, BrokerError, Result, Transaction};

const NOT_FOUND: BrokerError = BrokerError::NotFound("delivery");

/// What a channel is to do next.
#[derive(Debug)]
pub enum DeliveryClaim {
    /// The caller owes [`Broker::conclude_delivery`].
    Send(Box<(Channel, OutboundMessage)>),
    /// Until then, or until something changes.
    Wait(Option<Timestamp>),
}

impl Broker {
    pub async fn deliveries(&self, filter: DeliveryFilter) -> Result<Vec<Delivery>> {
        Ok(self.0.store.read(move |db| db.deliveries(&filter)).await?)
    }

    /// Whether a delivery is due but for the person's being at the desk.
    pub async fn has_delivery_due_when_away(&self, channel: ChannelId) -> Result<bool> {
        let from = self.0.store.read(move |db| db.earliest_away_only_due_at(channel)).await?;
        Ok(from.is_some_and(|from| from <= self.now()))
    }

    pub async fn claim_delivery(&self, channel: ChannelId, is_away: bool) -> Result<DeliveryClaim> {
        self.transact(move |tx| match tx.db.next_delivery(channel, tx.now, is_away)? {
            Some(first) if first.due_at <= tx.now => tx.claim_delivery(first),
            _ if tx.reschedule_after_clock_rewind(channel)? => {
                Ok(DeliveryClaim::Wait(Some(tx.now)))
            }
            Some(first) => Ok(DeliveryClaim::Wait(Some(first.due_at))),
            None => Ok(DeliveryClaim::Wait(tx.db.next_delivery_due_at(channel, tx.now)?)),
        })
        .await
    }

    /// Does nothing if the delivery was deleted meanwhile.
    pub async fn finish_delivery_attempt(
        &self,
        id: DeliveryId,
        sent: DeliveryResult,
    ) -> Result<()> {
        self.transact(move |tx| {
            tx.db.delivery(id)?.map_or(Ok(()), |it| tx.finish_delivery_attempt(it, &sent))
        })
        .await
    }

    /// Concludes what the last run left claimed.
    pub async fn recover_outbox(&self) -> Result<()> {
        self.transact(|tx| {
            let state = Some(DeliveryState::Processing);
            let claimed = DeliveryFilter { state, limit: usize::MAX, ..DeliveryFilter::default() };
            for delivery in tx.db.deliveries(&claimed)? {
                let channel = tx.db.channel(delivery.channel_id)?;
                let is_billed = channel.is_some_and(|channel| channel.traits.billed);
                tx.finish_delivery_attempt(delivery, &Err(DeliveryError::interrupted(is_billed)))?;
            }
            tx.refresh_has_phone()
        })
        .await
    }

    /// Sends a dead letter again, or one that is waiting now. The start of its id will do.
    pub async fn retry_delivery(&self, id: String) -> Result<Delivery> {
        self.transact(move |tx| {
            let id_prefix = Some(id.clone());
            let filter = DeliveryFilter { id_prefix, limit: 2, ..DeliveryFilter::default() };
            let mut found = tx.db.deliveries(&filter)?;
            let mut delivery = found.pop().filter(|_| !id.is_empty()).ok_or(NOT_FOUND)?;
            if !found.is_empty() {
                return Err(BrokerError::ambiguous_id(&id));
            }
            if !delivery.is_waiting() && delivery.state != DeliveryState::DeadLetter {
                let state = delivery.state;
                let refusal = format!("this delivery is {state}, so there is nothing to retry");
                return Err(BrokerError::Conflict(refusal));
            }
            delivery.requeue(tx.now);
            tx.save_delivery(&delivery).map(|()| delivery)
        })
        .await
    }
}

impl Transaction<'_> {
    /// One that may no longer go out is settled instead, and the channel asks again at once.
    fn claim_delivery(&mut self, mut delivery: Delivery) -> Result<DeliveryClaim> {
        let again = DeliveryClaim::Wait(Some(self.now));
        let channel = self.db.channel(delivery.channel_id)?.ok_or(NOT_FOUND)?;
        let route = self.db.route(delivery.route_id)?.ok_or(NOT_FOUND)?;
        let notification = self.db.notification(delivery.notification_id)?.ok_or(NOT_FOUND)?;
        delivery.set_state(DeliveryState::Processing, self.now);
        if !(channel.enabled && route.enabled) {
            return self
                .finish_delivery_attempt(
                    delivery,
                    &Err(DeliveryErrorCode::ProviderDisabled.permanent()),
                )
                .map(|()| again);
        }
        // The route or the notification may have changed since.
        if let Some(objection) = route.skip_reason(&channel, &notification) {
            return self.cancel_delivery(delivery, &objection).map(|()| again);
        }
        let question = self.db.pending_question_for(notification.id)?;
        let question = question.filter(|_| route.carries_questions(&channel));
        let payload = Payload::from_notification(&notification, route.include_message);
        delivery.title.clone_from(&payload.title);
        delivery.question_id = question.as_ref().map(|question| question.id);
        let ask = question.map(|question| self.prepare_prompt(&delivery, &question)).transpose()?;
        self.save_delivery(&delivery)?;
        let parcel = OutboundMessage { id: delivery.id, payload, question: ask, sent_at: self.now };
        Ok(DeliveryClaim::Send(Box::new((channel, parcel))))
    }

    /// Tells whether any waited for a time that setting the clock back has put far away.
    fn reschedule_after_clock_rewind(&mut self, channel: ChannelId) -> Result<bool> {
        let mut stranded = self.db.deliveries_waiting_since_after(channel, self.now)?;
        for delivery in &mut stranded {
            delivery.restart_wait(self.now);
            self.save_delivery(delivery)?;
        }
        Ok(!stranded.is_empty())
    }

    fn finish_delivery_attempt(
        &mut self,
        mut delivery: Delivery,
        sent: &DeliveryResult,
    ) -> Result<()> {
        let [jitter] = random::bytes();
        delivery.finish_attempt(sent, self.now, jitter);
        let is_open =
            self.db.notification(delivery.notification_id)?.is_some_and(|it| it.is_active());
        let (outcome, reason) = match sent {
            Ok(acceptance) => {
                self.record_prompt_message_id(&delivery, acceptance)?;
                let with = if delivery.question_id.is_some() { ", with its question" } else { "" };
                (Outcome::Shown, format!("it was delivered{with}"))
            }
            Err(setback) if !delivery.is_waiting() => {
                (Outcome::Failed, format!("{setback}; it is a dead letter"))
            }
            Err(setback) if is_open => {
                (Outcome::Held, format!("{setback}; it will be tried again"))
            }
            Err(setback) => {
                return self.cancel_delivery(delivery, &format!("{setback}, and it is closed"));
            }
        };
        self.save_delivery(&delivery)?;
        self.record_delivery_decision(&delivery, outcome, &reason)
    }

    fn save_delivery(&mut self, delivery: &Delivery) -> Result<()> {
        self.db.save_delivery(delivery)?;
        self.changes.push(Change::Outbox { channel_id: delivery.channel_id });
        Ok(())
    }

    fn record_delivery_decision(
        &self,
        delivery: &Delivery,
        outcome: Outcome,
        reason: &str,
    ) -> Result<()> {
        let route = self.db.route(delivery.route_id)?.ok_or(NOT_FOUND)?;
        self.record_route_decision(delivery.notification_id, &route, outcome, reason)
    }

    fn record_route_decision(
        &self,
        id: NotificationId,
        route: &Route,
        outcome: Outcome,
        reason: &str,
    ) -> Result<()> {
        self.record_decision(id, &format!("route {}", route.name), outcome, reason)
    }
}
