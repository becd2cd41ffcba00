//! Setting channels up, and serving each: its deliveries out, and its answers back.

mod deliverer;
mod editing;
mod exposure;
mod health;
mod listener;
mod pairing;

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use agentnotify_broker::{Broker, BrokerError, FeedReader, Result, Vault};
pub use agentnotify_channels::KINDS;
use agentnotify_channels::{ChannelSetup, Kind};
use agentnotify_model::api::Change;
use agentnotify_model::channel::{Channel, ChannelId};
use agentnotify_model::outbox::{DeliveryError, DeliveryErrorCode, OutboundMessage, TestResult};
use agentnotify_net::Network;
use agentnotify_platform::random;
use deliverer::Deliverer;
use listener::AnswerListener;
use pairing::PendingPairing;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use crate::desktop::Desktop;
use crate::supervisor::{supervise, supervise_until};
use crate::wait;

/// Clones are cheap.
#[derive(Clone)]
pub struct Channels {
    broker: Broker,
    vault: Arc<Vault>,
    network: Arc<Network>,
    /// Held from reading a channel to saving it.
    edit_lock: Arc<tokio::sync::Mutex<()>>,
    listener_state: Arc<Mutex<ListenerState>>,
}

/// What is known of listening, and lasts no longer than the process.
#[derive(Default)]
struct ListenerState {
    pairings: HashMap<ChannelId, PendingPairing>,
    errors: HashMap<ChannelId, DeliveryError>,
}

impl Channels {
    /// Settles what the last run left in mid-attempt.
    pub async fn open(broker: &Broker, vault: Arc<Vault>, network: Arc<Network>) -> Result<Self> {
        broker.recover_outbox().await?;
        let (editing, reception) = Default::default();
        Ok(Self {
            broker: broker.clone(),
            vault,
            network,
            edit_lock: editing,
            listener_state: reception,
        })
    }

    /// Gives each channel tasks of its own, so that a stalled one delays no other. After
    /// `stopping` it ends once no delivery is left claimed.
    pub async fn run(self, desk: Desktop, stopping: CancellationToken) {
        let (mut feed, tasks, mut served) =
            (self.broker.subscribe(), TaskTracker::new(), HashMap::new());
        loop {
            match self.broker.channels().await {
                Ok(all) => {
                    served.retain(|id, _| all.iter().any(|channel| channel.id == *id));
                    for channel in all {
                        served.entry(channel.id).or_insert_with(|| {
                            let stopping = stopping.child_token();
                            self.spawn_channel_tasks(channel, &desk, &tasks, &stopping);
                            stopping.drop_guard()
                        });
                    }
                }
                Err(error) => tracing::warn!("could not read the channels: {error}"),
            }
            let rewired = wait_for_change(&mut feed, |_| false);
            if stopping.run_until_cancelled(rewired).await.is_none() {
                break;
            }
        }
        tasks.close();
        tasks.wait().await;
    }

    /// Sends a fixed message past the outbox, even if the channel is turned off.
    pub async fn send_test(&self, name: &str) -> Result<TestResult> {
        let channel = self.broker.channel(name).await?;
        if channel.traits.needs_pairing {
            return Err(BrokerError::Conflict(format!("{} has not been paired yet", channel.name)));
        }
        let parcel = OutboundMessage::sample(random::bytes(), self.broker.now());
        let setup = self.load_setup(&channel).await?;
        let sent = match self.refresh_exposure(&channel, &setup).await {
            Ok(_) => setup.send(&self.network, &parcel).await,
            Err(setback) => Err(setback),
        };
        Ok((&sent).into())
    }

    fn spawn_channel_tasks(
        &self,
        channel: Channel,
        desk: &Desktop,
        tasks: &TaskTracker,
        stopping: &CancellationToken,
    ) {
        let Ok(kind) = Kind::find(&channel.kind) else {
            return tracing::warn!("this version has no channels of the kind {}", channel.kind);
        };
        let (id, broker) = (channel.id, self.broker.clone());
        let (channels, desk, stop) = (self.clone(), desk.clone(), stopping.clone());
        let deliverer = move || Deliverer::new(&channels, &desk, id, kind, &stop).run();
        tasks.spawn(supervise_until(broker, "serving a channel", stopping.clone(), deliverer));
        if let Some(answering) = kind.answer_support {
            let channels = self.clone();
            let listener = move || AnswerListener::new(&channels, id, answering).run();
            let listening = supervise(self.broker.clone(), "listening to a channel", listener);
            tasks.spawn(stopping.clone().run_until_cancelled_owned(listening));
        }
        if channel.enabled {
            // An unlock dialog must come while the person is here, not when a message is due.
            let channels = self.clone();
            let unlocking = async move {
                if let Ok(setup) = channels.load_setup(&channel).await {
                    // If the server cannot be asked now, it is asked before the next question.
                    let _ = channels.refresh_exposure(&channel, &setup).await;
                }
            };
            tasks.spawn(stopping.clone().run_until_cancelled_owned(unlocking));
        }
    }

    async fn load_setup(&self, channel: &Channel) -> Result<ChannelSetup> {
        Ok(ChannelSetup::new(channel, self.vault.unseal(channel.vault_owner()).await?)?)
    }

    /// For work that nobody waits for, where a locked keychain is one more thing to try again.
    async fn load_setup_retryable(
        &self,
        channel: &Channel,
    ) -> std::result::Result<ChannelSetup, DeliveryError> {
        self.load_setup(channel)
            .await
            .map_err(|_| DeliveryErrorCode::ProviderSecretsUnreadable.transient())
    }

    fn listener_state(&self) -> MutexGuard<'_, ListenerState> {
        self.listener_state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Waits for a change that matters, or to channels or routes, and tells whether it was to those.
async fn wait_for_change(feed: &mut FeedReader, matters: impl Fn(&Change) -> bool) -> bool {
    let change = wait::for_change(feed, |it| matches!(it, Change::Channels) || matters(it)).await;
    matches!(change, Change::Channels | Change::Reset)
}
