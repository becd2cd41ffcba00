//! One channel's deliveries, one at a time.

use std::pin::pin;
use std::time::Duration;

use agentnotify_broker::{Broker, DeliveryClaim, Result};
use agentnotify_channels::{AnswerSupport, ChannelSetup, Kind};
use agentnotify_model::api::Change;
use agentnotify_model::channel::{Channel, ChannelId};
use agentnotify_model::location::Presence;
use agentnotify_model::outbox::{Delivery, DeliveryError, DeliveryResult, OutboundMessage, Retry};
use agentnotify_model::{MINUTE, Timestamp};
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;

use super::{Channels, wait_for_change};
use crate::desktop::Desktop;
use crate::{supervisor, wait};

/// How often presence is sensed while a delivery waits for the person to leave.
const PRESENCE_POLL_INTERVAL: Duration = Duration::from_secs(2);
/// What an attempt gets to finish once the broker stops. The host waits a little longer.
const SHUTDOWN_TIMEOUT: Duration = Duration::from_secs(2);
const ERROR_RETRY_DELAY: Duration = Duration::from_secs(10);

pub struct Deliverer {
    channels: Channels,
    broker: Broker,
    desktop: Desktop,
    channel_id: ChannelId,
    kind: &'static Kind,
    stopping: CancellationToken,
    /// After a failure, settled questions are left as they are until then.
    retry_retractions_at: Option<Timestamp>,
}

impl Deliverer {
    pub fn new(
        channels: &Channels,
        desk: &Desktop,
        id: ChannelId,
        kind: &'static Kind,
        stopping: &CancellationToken,
    ) -> Self {
        Self {
            channels: channels.clone(),
            broker: channels.broker.clone(),
            desktop: desk.clone(),
            channel_id: id,
            kind,
            stopping: stopping.clone(),
            retry_retractions_at: None,
        }
    }

    pub async fn run(mut self) {
        let (mut feed, id, asks) =
            (self.broker.subscribe(), self.channel_id, self.kind.answer_support.is_some());
        let matters = move |change: &Change| match change {
            Change::Outbox { channel_id } => *channel_id == id,
            Change::Question { interaction } => asks && !interaction.is_pending(),
            _ => false,
        };
        while !self.stopping.is_cancelled() {
            feed.skip_to_now();
            let next = self.step().await.unwrap_or_else(|error| {
                tracing::warn!("could not serve a channel: {error}");
                Some(self.broker.now() + ERROR_RETRY_DELAY)
            });
            tokio::select! {
                () = self.stopping.cancelled() => {}
                () = wait::until_time(&self.broker, next) => {}
                _ = wait_for_change(&mut feed, matters) => {}
            }
        }
    }

    /// Does one thing if there is one to do, and tells when to look again.
    async fn step(&mut self) -> Result<Option<Timestamp>> {
        let awaits_absence = self.broker.has_delivery_due_when_away(self.channel_id).await?;
        // Where nothing tells, a message too many is better than one that never comes.
        let is_away =
            awaits_absence && self.desktop.presence_with_ui_input().await != Presence::AtDesk;
        let due = match self.broker.claim_delivery(self.channel_id, is_away).await? {
            DeliveryClaim::Wait(due) => due,
            DeliveryClaim::Send(job) => {
                self.deliver(&job.0, &job.1).await;
                return Ok(Some(self.broker.now()));
            }
        };
        if let Some(answering) = self.kind.answer_support {
            let stopping = self.stopping.clone();
            stopping
                .run_until_cancelled(self.retract_settled_questions(answering))
                .await
                .transpose()?;
        }
        let look_up = awaits_absence.then(|| self.broker.now() + PRESENCE_POLL_INTERVAL);
        Ok([due, look_up, self.retry_retractions_at].into_iter().flatten().min())
    }

    async fn deliver(&self, channel: &Channel, parcel: &OutboundMessage) {
        // A panic must not leave the delivery claimed.
        let sent =
            supervisor::run_once(&self.broker, "a delivery", self.attempt_send(channel, parcel))
                .await
                .unwrap_or(Err(DeliveryError::interrupted(channel.traits.billed)));
        if let Err(setback) = &sent {
            tracing::warn!("a delivery to {} failed: {}", self.kind.id, setback.code);
        }
        // Until this is on the disk the delivery stays claimed.
        while let Err(error) = self.broker.finish_delivery_attempt(parcel.id, sent.clone()).await {
            tracing::warn!("could not record a delivery: {error}");
            if !self.sleep_unless_stopping(ERROR_RETRY_DELAY).await {
                return;
            }
        }
        self.sleep_unless_stopping(self.kind.min_send_interval).await;
    }

    async fn attempt_send(&self, channel: &Channel, parcel: &OutboundMessage) -> DeliveryResult {
        let prepared = self.stopping.run_until_cancelled(self.prepare(channel, parcel)).await;
        // Nothing has left yet, so even a billed message may go again.
        let (setup, parcel) = prepared.unwrap_or(Err(DeliveryError::interrupted(false)))?;
        let mut sending = pin!(setup.send(&self.channels.network, &parcel));
        match self.stopping.run_until_cancelled(&mut sending).await {
            Some(sent) => sent,
            None => timeout(SHUTDOWN_TIMEOUT, sending)
                .await
                .unwrap_or(Err(DeliveryError::interrupted(channel.traits.billed))),
        }
    }

    /// Opens the channel's secrets, and drops the parcel's buttons if strangers could use them.
    async fn prepare(
        &self,
        channel: &Channel,
        parcel: &OutboundMessage,
    ) -> std::result::Result<(ChannelSetup, OutboundMessage), DeliveryError> {
        let setup = self.channels.load_setup_retryable(channel).await?;
        let mut parcel = parcel.clone();
        if parcel.question.is_some() && self.channels.refresh_exposure(channel, &setup).await? {
            parcel.question = None;
        }
        Ok((setup, parcel))
    }

    /// Takes the buttons off questions that have been settled.
    async fn retract_settled_questions(&mut self, answering: &dyn AnswerSupport) -> Result<()> {
        if self.retry_retractions_at.is_some_and(|time| time > self.broker.now()) {
            return Ok(());
        }
        self.retry_retractions_at = None;
        for retraction in self.broker.due_retractions(self.channel_id).await? {
            let channel = self.broker.channel(&self.channel_id.to_string()).await?;
            let is_recent =
                self.broker.now().since(retraction.settled_at) < Delivery::MAX_RETRY_DURATION;
            let attempt = async {
                let setup = self.channels.load_setup_retryable(&channel).await?;
                answering.retract(&self.channels.network, &setup, &retraction).await
            };
            if channel.enabled
                && is_recent
                && attempt.await.is_err_and(|it| it.retry != Retry::Never)
            {
                self.retry_retractions_at = Some(self.broker.now() + MINUTE);
                break;
            }
            self.broker.delete_prompt(retraction.prompt_id).await?;
        }
        Ok(())
    }

    /// False if the broker is stopping.
    async fn sleep_unless_stopping(&self, duration: Duration) -> bool {
        self.stopping.run_until_cancelled(sleep(duration)).await.is_some()
    }
}
