//! The outbox. A delivery is claimed on the disk before it is tried, and concluded after, so a
//! crash leaves a trace of what was under way.

mod routing;

use agentnotify_model::api::Change;
use agentnotify_model::channel::{Channel, ChannelId, Route};
use agentnotify_model::decision::Outcome;
use agentnotify_model::outbox::{
    Delivery, DeliveryFilter, DeliveryId, DeliveryState, Fault, Parcel, Payload, Sent, Setback,
};
use agentnotify_model::{NotificationId, Timestamp};
use agentnotify_platform::random;

use crate::{Broker, BrokerError, Result, Transaction};

const NOT_FOUND: BrokerError = BrokerError::NotFound("delivery");

/// What a channel is to do next.
#[derive(Debug)]
pub enum Claim {
    /// The caller owes [`Broker::conclude_delivery`].
    Send(Box<(Channel, Parcel)>),
    /// Until then, or until something changes.
    Rest(Option<Timestamp>),
}

impl Broker {
    pub async fn deliveries(&self, filter: DeliveryFilter) -> Result<Vec<Delivery>> {
        Ok(self.0.store.read(move |db| db.deliveries(&filter)).await?)
    }

    /// Whether a delivery is due but for the person's being at the desk.
    pub async fn awaits_absence(&self, channel: ChannelId) -> Result<bool> {
        let from = self.0.store.read(move |db| db.awaits_absence_from(channel)).await?;
        Ok(from.is_some_and(|from| from <= self.now()))
    }

    pub async fn claim_delivery(&self, channel: ChannelId, is_away: bool) -> Result<Claim> {
        self.transact(move |tx| match tx.db.first_in_line(channel, tx.now, is_away)? {
            Some(first) if first.due_at <= tx.now => tx.claim(first),
            _ if tx.bring_back_deliveries(channel)? => Ok(Claim::Rest(Some(tx.now))),
            Some(first) => Ok(Claim::Rest(Some(first.due_at))),
            None => Ok(Claim::Rest(tx.db.next_due(channel, tx.now)?)),
        })
        .await
    }

    /// Does nothing if the delivery was deleted meanwhile.
    pub async fn conclude_delivery(&self, id: DeliveryId, sent: Sent) -> Result<()> {
        self.transact(move |tx| tx.db.delivery(id)?.map_or(Ok(()), |it| tx.conclude(it, &sent)))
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
                tx.conclude(delivery, &Err(Setback::interruption(is_billed)))?;
            }
            tx.review_phones()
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
                return Err(BrokerError::ambiguous(&id));
            }
            if !delivery.is_waiting() && delivery.state != DeliveryState::DeadLetter {
                let state = delivery.state;
                let refusal = format!("this delivery is {state}, so there is nothing to retry");
                return Err(BrokerError::Conflict(refusal));
            }
            delivery.revive(tx.now);
            tx.save_delivery(&delivery).map(|()| delivery)
        })
        .await
    }
}

impl Transaction<'_> {
    /// One that may no longer go out is settled instead, and the channel asks again at once.
    fn claim(&mut self, mut delivery: Delivery) -> Result<Claim> {
        let again = Claim::Rest(Some(self.now));
        let channel = self.db.channel(delivery.channel_id)?.ok_or(NOT_FOUND)?;
        let route = self.db.route(delivery.route_id)?.ok_or(NOT_FOUND)?;
        let notification = self.db.get(delivery.notification_id)?.ok_or(NOT_FOUND)?;
        delivery.enter(DeliveryState::Processing, self.now);
        if !(channel.enabled && route.enabled) {
            return self
                .conclude(delivery, &Err(Fault::ProviderDisabled.lasting()))
                .map(|()| again);
        }
        // The route or the notification may have changed since.
        if let Some(objection) = route.objection(&channel, &notification) {
            return self.cancel(delivery, &objection).map(|()| again);
        }
        let question = self.db.pending_question_of(notification.id)?;
        let question = question.filter(|_| route.carries_questions(&channel));
        let payload = Payload::of(&notification, route.include_message);
        delivery.title.clone_from(&payload.title);
        delivery.question_id = question.as_ref().map(|question| question.id);
        let ask = question.map(|question| self.pose(&delivery, &question)).transpose()?;
        self.save_delivery(&delivery)?;
        let parcel = Parcel { id: delivery.id, payload, ask, sent_at: self.now };
        Ok(Claim::Send(Box::new((channel, parcel))))
    }

    /// Tells whether any waited for a time that setting the clock back has put far away.
    fn bring_back_deliveries(&mut self, channel: ChannelId) -> Result<bool> {
        let mut stranded = self.db.waiting_since_after(channel, self.now)?;
        for delivery in &mut stranded {
            delivery.wait_from(self.now);
            self.save_delivery(delivery)?;
        }
        Ok(!stranded.is_empty())
    }

    fn conclude(&mut self, mut delivery: Delivery, sent: &Sent) -> Result<()> {
        let [jitter] = random::bytes();
        delivery.conclude(sent, self.now, jitter);
        let is_open = self.db.get(delivery.notification_id)?.is_some_and(|it| it.is_active());
        let (outcome, reason) = match sent {
            Ok(acceptance) => {
                self.record_message(&delivery, acceptance)?;
                let with = if delivery.question_id.is_some() { ", with its question" } else { "" };
                (Outcome::Shown, format!("it was delivered{with}"))
            }
            Err(setback) if !delivery.is_waiting() => {
                (Outcome::Failed, format!("{setback}; it is a dead letter"))
            }
            Err(setback) if is_open => {
                (Outcome::Held, format!("{setback}; it will be tried again"))
            }
            Err(setback) => return self.cancel(delivery, &format!("{setback}, and it is closed")),
        };
        self.save_delivery(&delivery)?;
        self.note_delivery(&delivery, outcome, &reason)
    }

    fn save_delivery(&mut self, delivery: &Delivery) -> Result<()> {
        self.db.save_delivery(delivery)?;
        self.changes.push(Change::Outbox { channel_id: delivery.channel_id });
        Ok(())
    }

    fn note_delivery(&self, delivery: &Delivery, outcome: Outcome, reason: &str) -> Result<()> {
        let route = self.db.route(delivery.route_id)?.ok_or(NOT_FOUND)?;
        self.note_route(delivery.notification_id, &route, outcome, reason)
    }

    fn note_route(
        &self,
        id: NotificationId,
        route: &Route,
        outcome: Outcome,
        reason: &str,
    ) -> Result<()> {
        self.note(id, &format!("route {}", route.name), outcome, reason)
    }
}
