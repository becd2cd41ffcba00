//! What a kind adds if it can bring answers back from a phone.

use std::time::Duration;

use agentnotify_model::channel::{PhoneInput, Retraction};
use agentnotify_model::outbox::DeliveryError;
use agentnotify_model::secret::Secrets;
use agentnotify_net::Network;
use futures_util::future::BoxFuture;

use crate::ChannelSetup;

pub(crate) type ProviderFuture<'a, T> = BoxFuture<'a, Result<T, DeliveryError>>;

pub trait AnswerSupport: Sync {
    fn begin_pairing<'a>(
        &self,
        network: &'a Network,
        setup: &'a ChannelSetup,
    ) -> ProviderFuture<'a, PairingInvitation>;

    /// Tells whether strangers could read the channel's questions and answer them.
    fn is_exposed<'a>(&self, _: &'a Network, _: &'a ChannelSetup) -> ProviderFuture<'a, bool> {
        Box::pin(async { Ok(false) })
    }

    /// It connects when it is first asked for something.
    fn new_receiver(&self) -> Box<dyn InboundReceiver>;

    /// Tells the person what came of it, where the service has a way. A failure changes nothing.
    fn acknowledge<'a>(
        &self,
        _: &'a Network,
        _: &'a ChannelSetup,
        _: &'a InboundMessage,
        _words: &'a str,
    ) -> BoxFuture<'a, ()> {
        Box::pin(async {})
    }

    /// Says how the question ended, and takes its buttons away.
    fn retract<'a>(
        &self,
        network: &'a Network,
        setup: &'a ChannelSetup,
        retraction: &'a Retraction,
    ) -> ProviderFuture<'a, ()>;

    /// The secret that no two receivers may share, since each would take the other's answers.
    fn exclusive_secret(&self) -> Option<&'static str> {
        None
    }
}

pub trait InboundReceiver: Send {
    /// Waits for a while, and may bring nothing. A stranger's taps and replies are left out.
    fn receive<'a>(
        &'a mut self,
        network: &'a Network,
        setup: &'a ChannelSetup,
    ) -> ProviderFuture<'a, Vec<InboundMessage>>;
}

pub enum InboundMessage {
    /// `handle` is what the provider acknowledges it by.
    Answer { input: PhoneInput, callback_id: String },
    /// Someone offers a pairing code. The secrets would make them the recipient.
    PairingRequest { code: String, secrets: Secrets },
}

pub struct PairingInvitation {
    pub link: String,
    pub steps: Vec<String>,
    /// To be stored now.
    pub secrets: Secrets,
    /// What the phone's greeting must offer, if one is awaited.
    pub code: Option<String>,
}

impl PairingInvitation {
    pub const LIFETIME: Duration = Duration::from_secs(600);
}

/// 128 random bits, as hex digits.
pub(crate) fn random_token() -> String {
    agentnotify_platform::random::notification_id().to_string()
}
