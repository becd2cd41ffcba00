//! Listening to a phone, only while a question is out on it or it is being paired.

use std::pin::pin;
use std::time::Duration;

use agentnotify_broker::{Broker, FeedReader};
use agentnotify_channels::{AnswerSupport, ChannelSetup, InboundMessage};
use agentnotify_model::Backoff;
use agentnotify_model::api::Change;
use agentnotify_model::channel::{Channel, ChannelId};
use agentnotify_model::outbox::{DeliveryError, Retry};
use agentnotify_model::text::to_sentence;
use agentnotify_platform::random;

use super::{Channels, wait_for_change};
use crate::wait;

const BACKOFF: Backoff =
    Backoff { initial_delay: Duration::from_secs(1), max_delay: Duration::from_secs(30) };
/// So that a second tap is still told that it came too late.
const LINGER_TIMEOUT: Duration = Duration::from_secs(30);

pub struct AnswerListener {
    channels: Channels,
    broker: Broker,
    channel_id: ChannelId,
    answer_support: &'static dyn AnswerSupport,
}

impl AnswerListener {
    pub fn new(channels: &Channels, id: ChannelId, answering: &'static dyn AnswerSupport) -> Self {
        Self {
            channels: channels.clone(),
            broker: channels.broker.clone(),
            channel_id: id,
            answer_support: answering,
        }
    }

    pub async fn run(self) {
        let mut feed = self.broker.subscribe();
        loop {
            feed.skip_to_now();
            match self.channel_to_listen_on().await {
                Some(channel) => self.listen(&channel, &mut feed).await,
                None => {
                    self.set_error(None);
                    wait_for_change(&mut feed, |change| self.is_relevant(change)).await;
                }
            }
        }
    }

    /// Until it is no longer wanted, or its settings may have changed.
    async fn listen(&self, channel: &Channel, feed: &mut FeedReader) {
        let (mut over, mut receiver) =
            (pin!(self.wait_until_done(feed)), self.answer_support.new_receiver());
        let (mut failures, mut pause) = (0, Duration::ZERO);
        loop {
            let receiving = async {
                tokio::time::sleep(pause).await;
                let setup = self.channels.load_setup_retryable(channel).await?;
                let mut all = receiver.receive(&self.channels.network, &setup).await?;
                if !all.is_empty() {
                    match self.channels.refresh_exposure(channel, &setup).await {
                        Ok(false) => {}
                        Ok(true) => all.clear(),
                        Err(setback) => {
                            // A new receiver hears the same again.
                            receiver = self.answer_support.new_receiver();
                            return Err(setback);
                        }
                    }
                }
                Ok((all, setup))
            };
            // Only the waiting is cut short: what has been heard is always dealt with.
            let received: Result<_, DeliveryError> = tokio::select! {
                () = &mut over => return,
                received = receiving => received,
            };
            match received {
                Ok((all, setup)) => {
                    (failures, pause) = (0, Duration::ZERO);
                    self.set_error(None);
                    for heard in all {
                        self.handle_inbound(heard, &setup).await;
                    }
                }
                Err(setback) => {
                    failures += 1;
                    pause = match setback.retry {
                        Retry::After(wait) => wait,
                        _ => BACKOFF.delay_with_jitter(failures, random::bytes::<1>()[0]),
                    };
                    // A long connection breaks now and then, and that alone is no news.
                    if failures > 1 {
                        self.set_error(Some(setback));
                    }
                }
            }
        }
    }

    async fn handle_inbound(&self, heard: InboundMessage, setup: &ChannelSetup) {
        let outcome = match &heard {
            InboundMessage::Answer { input: utterance, .. } => self
                .broker
                .answer_from_phone(self.channel_id, utterance.clone())
                .await
                .map(|_| "Answered."),
            InboundMessage::PairingRequest { code, secrets }
                if self.channels.redeem_pairing_code(self.channel_id, code) =>
            {
                self.channels
                    .complete_pairing(self.channel_id, secrets.clone())
                    .await
                    .map(|_| "Paired with AgentNotify.")
            }
            InboundMessage::PairingRequest { .. } => return,
        };
        let words = outcome.map_or_else(|error| to_sentence(&error.to_string()), str::to_owned);
        self.answer_support.acknowledge(&self.channels.network, setup, &heard, &words).await;
    }

    async fn wait_until_done(&self, feed: &mut FeedReader) {
        loop {
            let is_wanted = self.channel_to_listen_on().await.is_some();
            let pairing_left = self
                .channels
                .pairing_expires_at(self.channel_id)
                .map(|end| end.since(self.broker.now()));
            let is_over = tokio::select! {
                is_rewired = wait_for_change(feed, |change| self.is_relevant(change)) => is_rewired,
                () = wait::for_duration(if is_wanted { pairing_left } else { Some(LINGER_TIMEOUT) }) => !is_wanted,
            };
            if is_over {
                return;
            }
        }
    }

    async fn channel_to_listen_on(&self) -> Option<Channel> {
        let channel = self.broker.channel(&self.channel_id.to_string()).await.ok()?;
        let listens = channel.enabled && channel.traits.answers;
        let is_wanted = self.channels.pairing_expires_at(self.channel_id).is_some()
            || (listens && self.broker.expects_answers(self.channel_id).await.unwrap_or(true));
        is_wanted.then_some(channel)
    }

    fn is_relevant(&self, change: &Change) -> bool {
        match change {
            Change::Outbox { channel_id } => *channel_id == self.channel_id,
            Change::Question { interaction } => !interaction.is_pending(),
            _ => false,
        }
    }

    fn set_error(&self, setback: Option<DeliveryError>) {
        let earlier = match setback {
            Some(setback) => self.channels.listener_state().errors.insert(self.channel_id, setback),
            None => self.channels.listener_state().errors.remove(&self.channel_id),
        };
        if earlier.map(|it| it.code) != setback.map(|it| it.code) {
            self.broker.publish_health_change(self.channel_id);
        }
    }
}
