//! Questions that are out on a phone, and the answers that come back.

use agentnotify_model::channel::{
    Channel, ChannelId, OutboundQuestion, PhoneInput, Prompt, PromptId, Retraction,
};
use agentnotify_model::outbox::{Delivery, DeliveryReceipt, DeliveryState};
use agentnotify_model::question::Answer;
use agentnotify_model::{NotificationId, Question};
use agentnotify_platform::random;
use agentnotify_store::Db;

use crate::{Broker, BrokerError, Result, Transaction};

/// Also for a ticket that was never ours, whose sender learns nothing from it.
const QUESTION_CLOSED: BrokerError = BrokerError::Forbidden("this question is no longer open");

impl Broker {
    /// Whether an answer could come from this channel now.
    pub async fn expects_answers(&self, channel: ChannelId) -> Result<bool> {
        let read = move |db: Db<'_>| {
            for prompt in db.prompts(channel)? {
                if db.question(prompt.question_id)?.is_some_and(|it| it.is_pending()) {
                    return Ok(true);
                }
            }
            Ok(false)
        };
        Ok(self.0.store.read(read).await?)
    }

    /// Whether this notification's question is on a phone, or may yet be.
    pub(crate) async fn is_routed_to_phone(&self, id: NotificationId) -> Result<bool> {
        let read = move |db: Db<'_>| {
            for delivery in db.deliveries_for_notification(id)? {
                let ends = db.route(delivery.route_id)?.zip(db.channel(delivery.channel_id)?);
                if !matches!(delivery.state, DeliveryState::Cancelled | DeliveryState::DeadLetter)
                    && ends.is_some_and(|(route, to)| to.enabled && route.carries_questions(&to))
                {
                    return Ok(true);
                }
            }
            Ok(false)
        };
        Ok(self.0.store.read(read).await?)
    }

    /// Takes what the channel's paired person did as their answer, if it is one to an open question
    /// that went out on this very channel.
    pub async fn answer_from_phone(
        &self,
        channel: ChannelId,
        utterance: PhoneInput,
    ) -> Result<Question> {
        self.transact(move |tx| {
            let listens = |channel: &Channel| channel.enabled && channel.traits.answers;
            let channel = tx.db.channel(channel)?.filter(listens).ok_or(QUESTION_CLOSED)?;
            let is_meant = |prompt: &Prompt| match &utterance {
                PhoneInput::Tap { ticket } => Prompt::id_from_ticket(ticket) == Some(prompt.id),
                PhoneInput::Text { reply_to: message, .. } => {
                    prompt.message.as_ref() == Some(message)
                }
            };
            let prompt =
                tx.db.prompts(channel.id)?.into_iter().find(is_meant).ok_or(QUESTION_CLOSED)?;
            let is_open =
                |question: &Question| question.is_pending() && !question.is_overdue(tx.now);
            let question =
                tx.db.question(prompt.question_id)?.filter(is_open).ok_or(QUESTION_CLOSED)?;
            let reply = prompt.verify_reply(&question, utterance).ok_or(QUESTION_CLOSED)?;
            if reply.text.is_some() && !prompt.outbound_question(&question).accepts_text {
                return Err(BrokerError::Forbidden("this question takes a button, not text"));
            }
            let answer = Answer::for_question(
                &question,
                random::notification_id().to_string(),
                reply,
                &channel.kind,
            );
            tx.answer(question, answer)
        })
        .await
    }

    /// The channel's messages whose questions are settled. No attempt may be under way on it.
    pub async fn due_retractions(&self, channel: ChannelId) -> Result<Vec<Retraction>> {
        self.transact(move |tx| {
            let mut due = Vec::new();
            for prompt in tx.db.prompts(channel)? {
                let question = tx.db.question(prompt.question_id)?;
                if question.as_ref().is_some_and(Question::is_pending) {
                    continue;
                }
                match question.and_then(|question| prompt.retraction(&question)) {
                    Some(retraction) => due.push(retraction),
                    None => tx.db.delete_prompt(prompt.id)?,
                }
            }
            Ok(due)
        })
        .await
    }

    pub async fn delete_prompt(&self, id: PromptId) -> Result<()> {
        self.transact(move |tx| Ok(tx.db.delete_prompt(id)?)).await
    }

    /// Voids the buttons that are out, since the channel has another recipient now.
    pub async fn delete_channel_prompts(&self, channel: ChannelId) -> Result<()> {
        self.transact(move |tx| {
            tx.db
                .prompts(channel)?
                .iter()
                .try_for_each(|prompt| Ok(tx.db.delete_prompt(prompt.id)?))
        })
        .await
    }
}

impl Transaction<'_> {
    /// Another attempt gets the same buttons, since the first may have arrived after all.
    pub(crate) fn prepare_prompt(
        &self,
        delivery: &Delivery,
        question: &Question,
    ) -> Result<OutboundQuestion> {
        let prompt = self.prompt_for_delivery(delivery)?.unwrap_or_else(|| Prompt {
            id: PromptId::from_bytes(random::bytes()),
            channel_id: delivery.channel_id,
            delivery_id: delivery.id,
            question_id: question.id,
            seed: random::nonce(),
            title: delivery.title.clone(),
            message: None,
        });
        self.db.save_prompt(&prompt)?;
        Ok(prompt.outbound_question(question))
    }

    pub(crate) fn record_prompt_message_id(
        &self,
        delivery: &Delivery,
        acceptance: &DeliveryReceipt,
    ) -> Result<()> {
        let Some(prompt) = self.prompt_for_delivery(delivery)? else { return Ok(()) };
        Ok(self.db.save_prompt(&Prompt { message: acceptance.message_id.clone(), ..prompt })?)
    }

    fn prompt_for_delivery(&self, delivery: &Delivery) -> Result<Option<Prompt>> {
        let is_its = |prompt: &Prompt| {
            prompt.delivery_id == delivery.id && Some(prompt.question_id) == delivery.question_id
        };
        Ok(self.db.prompts(delivery.channel_id)?.into_iter().find(is_its))
    }
}
