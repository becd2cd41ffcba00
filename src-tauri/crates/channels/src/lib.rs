//! The services that get copies of notifications: one file each, under `kinds/`.
//!
//! A kind declares its fields, builds a request and judges the reply. It never waits to try again
//! and stores nothing; the outbox does both.

mod answer_support;
mod field;
mod kinds;
mod outcome;
mod setup;
mod text;

use std::time::Duration;

use agentnotify_model::ValidationError;
use agentnotify_model::channel::ChannelKind;
use agentnotify_model::outbox::{
    DeliveryError, DeliveryErrorCode, DeliveryResult, OutboundMessage,
};
use agentnotify_net::{NetError, Network, Reply, Request};
pub use answer_support::{AnswerSupport, InboundMessage, InboundReceiver, PairingInvitation};
use field::Field;
use futures_util::future::BoxFuture;
use http::header::AUTHORIZATION;
pub use kinds::KINDS;
pub use setup::ChannelSetup;

pub struct Kind {
    pub id: &'static str,
    name: &'static str,
    summary: &'static str,
    fields: &'static [Field],
    transport: Transport,
    /// Each message costs money.
    is_billed: bool,
    /// The provider wants no more than one message in this time.
    pub min_send_interval: Duration,
    /// A refusal of a signed-in request that may be the provider's own slip, and is believed only
    /// the second time.
    retry_once_status: Option<u16>,
    pub answer_support: Option<&'static dyn AnswerSupport>,
}

enum Transport {
    /// Building a request is also how settings are checked.
    Http {
        build_request: fn(&ChannelSetup, &OutboundMessage) -> Result<Request, ValidationError>,
        check_reply: CheckReply,
    },
    Custom {
        validate: fn(&ChannelSetup, &OutboundMessage) -> Result<(), ValidationError>,
        send: for<'a> fn(
            &'a Network,
            &'a ChannelSetup,
            &'a OutboundMessage,
        ) -> BoxFuture<'a, DeliveryResult>,
    },
}

type CheckReply = fn(&ChannelSetup, &OutboundMessage, &Reply) -> DeliveryResult;

impl Kind {
    pub fn find(id: &str) -> Result<&'static Self, ValidationError> {
        let id = id.to_ascii_lowercase().replace('-', "_");
        KINDS.iter().copied().find(|kind| kind.id == id).ok_or_else(|| {
            let ids: Vec<_> = KINDS.iter().map(|kind| kind.id).collect();
            ValidationError::new(format!("kind must be one of {}", ids.join(", ")))
        })
    }

    pub fn describe(&self) -> ChannelKind {
        ChannelKind {
            id: self.id.to_owned(),
            name: self.name.to_owned(),
            summary: self.summary.to_owned(),
            billed: self.is_billed,
            pairs: self.answer_support.is_some(),
            fields: self.fields.iter().map(Field::form_field).collect(),
        }
    }
}

impl ChannelSetup {
    /// One attempt. Each request ends within [`Request::TIMEOUT`].
    pub async fn send(&self, network: &Network, parcel: &OutboundMessage) -> DeliveryResult {
        match self.kind.transport {
            Transport::Http { build_request: request, check_reply: judge } => {
                let request = request(self, parcel).map_err(config_error)?;
                let reply = self.send_request(network, request).await;
                let reply =
                    reply.map_err(|error| outcome::network_error(error, self.kind.is_billed))?;
                judge(self, parcel, &reply).map_err(|setback| match setback.code {
                    // Of a provider's replies, only this one proves that nothing was billed.
                    DeliveryErrorCode::RateLimited => setback,
                    _ if self.kind.is_billed => setback.without_retry(),
                    _ => setback,
                })
            }
            Transport::Custom { send, .. } => send(network, self, parcel).await,
        }
    }

    /// Tells whether answers are on although strangers could give them. It may ask the provider.
    pub async fn is_exposed(&self, network: &Network) -> Result<bool, DeliveryError> {
        match self.kind.answer_support {
            Some(answering) if self.flag(field::ANSWERS.name) => {
                answering.is_exposed(network, self).await
            }
            _ => Ok(false),
        }
    }

    /// For a call that is no delivery.
    async fn call_provider(
        &self,
        network: &Network,
        request: Request,
    ) -> Result<Reply, DeliveryError> {
        self.send_request(network, request)
            .await
            .map_err(|error| outcome::network_error(error, false))
    }

    async fn send_request(&self, network: &Network, request: Request) -> Result<Reply, NetError> {
        const RETRY_DELAY: Duration = Duration::from_millis(250);
        let reply = network.send(request.clone(), self.address_policy()).await?;
        if self.kind.retry_once_status != Some(reply.status)
            || !request.headers.contains_key(AUTHORIZATION)
        {
            return Ok(reply);
        }
        tokio::time::sleep(RETRY_DELAY).await;
        network.send(request, self.address_policy()).await
    }
}

fn config_error(_: ValidationError) -> DeliveryError {
    DeliveryErrorCode::ConfigurationInvalid.permanent()
}

#[cfg(test)]
mod tests;
