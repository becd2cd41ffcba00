//! Accepts replies from a phone. A reply starts an agent's next turn.
//!
//! The user writes it in response to a *turn message*, which has told a channel (an outside
//! service, such as Telegram) that the agent's last turn has ended.

use std::time::Duration;

use agentnotify_model::channel::ChannelId;
use agentnotify_model::outbox::{Delivery, DeliveryReceipt};
use agentnotify_model::reply::{Reply, ReplyId, ReplyRequest};
use agentnotify_model::{HOUR, Notification};

use crate::remote::reach::Reachability;
use crate::replies::availability::find_method;
use crate::{Broker, BrokerError, Result, Transaction};

/// How long after its notification has closed a turn message is still listened to, so that a late
/// reply is told at once that it was not sent.
const LATE_REPLY_WINDOW: Duration = HOUR;

impl Broker {
    /// Returns whether the user might reply to one of this channel's turn messages.
    pub async fn expects_replies(&self, channel: ChannelId) -> Result<bool> {
        let time = self.now() - LATE_REPLY_WINDOW;
        Ok(self.0.store.read(move |db| db.has_turn_message_open_after(channel, time)).await?)
    }

    /// Queues the paired user's `text`, which responds to the channel's message `reply_to`. Returns
    /// `None` if that is no turn message.
    ///
    /// `text_id` is the provider's id for the text. A text that comes again makes no second reply.
    pub async fn reply_from_phone(
        &self,
        channel: ChannelId,
        reply_to: String,
        text_id: &str,
        text: String,
    ) -> Result<Option<Reply>> {
        let delivery = self.0.store.read(move |db| db.turn_message(channel, &reply_to)).await?;
        let Some(delivery) = delivery else { return Ok(None) };
        let reply_id = ReplyId::from_seed(&format!("{} {text_id}", delivery.id));
        match self.reply_by_id(reply_id.clone()).await {
            Err(BrokerError::NotFound(_)) => {}
            earlier => return earlier.map(Some),
        }

        let channel = self.channel(&channel.to_string()).await?;
        if !(channel.enabled && channel.traits.answers) {
            return Err(BrokerError::Forbidden("this channel no longer takes replies"));
        }
        // A provider keeps a text until it is fetched, which can be hours after it was written. By
        // then the agent may be asking something else.
        if !self.card(delivery.notification_id).await?.notification.is_active() {
            return Err(BrokerError::Forbidden(
                "that turn has been dealt with since; reply to the agent's next message",
            ));
        }
        let request = ReplyRequest {
            text,
            reply_id: Some(reply_id),
            source: Some(channel.kind.clone()),
            ..ReplyRequest::default()
        };
        self.reply(delivery.notification_id.to_string(), request).await.map(Some)
    }
}

impl Transaction<'_> {
    /// Returns whether a notification's message on a phone should say that it takes a reply.
    pub(crate) fn offers_phone_reply(&self, notification: &Notification) -> Result<bool> {
        if !notification.invites_reply() {
            return Ok(false);
        }
        let Some(agent) = self.agent_for_card(notification.id)? else { return Ok(false) };
        // While the user is away, a turn's last hook is about to wait for a reply.
        let may_be_held =
            agent.live_identity().is_some_and(|identity| identity.runtime.kind.has_reply_hook());
        let reach = Reachability::read(self.state, self.db, self.now)?;
        Ok(may_be_held || find_method(self.state, &agent, &reach).is_ok())
    }

    /// Remembers a stored delivery that has just arrived, if it is a turn message.
    pub(crate) fn record_turn_message(
        &self,
        delivery: &Delivery,
        receipt: &DeliveryReceipt,
    ) -> Result<()> {
        if let Some(message_id) = &receipt.message_id
            && delivery.question_id.is_none()
            && let Some(notification) = self.db.notification(delivery.notification_id)?
            && notification.invites_reply()
            && let Some(route) = self.db.route(delivery.route_id)?
            && let Some(channel) = self.db.channel(delivery.channel_id)?
            && route.carries_questions(&channel)
        {
            self.db.save_turn_message(delivery.id, message_id)?;
        }
        Ok(())
    }
}
