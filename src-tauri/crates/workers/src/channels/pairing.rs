//! Joining a phone to a channel.

use agentnotify_broker::{BrokerError, Result};
use agentnotify_channels::PairingInvitation;
use agentnotify_model::channel::{ChannelId, Pairing};
use agentnotify_model::text::sha256_hex;
use agentnotify_model::{Timestamp, ValidationError};
use qrcodegen::{QrCode, QrCodeEcc};

use super::Channels;

/// A greeting that a channel waits for.
pub(super) struct PendingPairing {
    code_digest: String,
    expires_at: Timestamp,
}

impl Channels {
    /// The phone that was paired before loses the channel: at once, or when the new one is heard.
    pub async fn pair(&self, name: &str) -> Result<Pairing> {
        let channel = self.broker.channel(name).await?;
        let setup = self.load_setup(&channel).await?;
        let unpairable =
            || ValidationError::new(format!("a {} channel has no pairing", channel.kind));
        let invitation = setup
            .kind
            .answer_support
            .ok_or_else(unpairable)?
            .begin_pairing(&self.network, &setup)
            .await;
        let PairingInvitation { link, steps, secrets, code } = invitation
            .map_err(|why| BrokerError::Conflict(format!("could not begin pairing: {why}")))?;
        let qr = qr_rows(&link)?;
        let until = self.broker.now() + PairingInvitation::LIFETIME;
        match &code {
            Some(code) => {
                let awaited = PendingPairing { code_digest: sha256_hex(code), expires_at: until };
                self.listener_state().pairings.insert(channel.id, awaited);
                self.broker.publish_channels_change();
            }
            None => drop(self.complete_pairing(channel.id, secrets).await?),
        }
        Ok(Pairing { link, qr, steps, expires_at: code.map(|_| until) })
    }

    pub(super) fn pairing_expires_at(&self, id: ChannelId) -> Option<Timestamp> {
        let until = self.listener_state().pairings.get(&id)?.expires_at;
        (until > self.broker.now()).then_some(until)
    }

    /// A code works once.
    pub(super) fn redeem_pairing_code(&self, id: ChannelId, code: &str) -> bool {
        let (pairings, now) = (&mut self.listener_state().pairings, self.broker.now());
        let is_right = |awaited: &PendingPairing| {
            awaited.code_digest == sha256_hex(code) && now < awaited.expires_at
        };
        pairings.get(&id).is_some_and(is_right) && pairings.remove(&id).is_some()
    }
}

fn qr_rows(link: &str) -> Result<Vec<String>> {
    let code = QrCode::encode_text(link, QrCodeEcc::Low);
    let code =
        code.map_err(|_| ValidationError::new("the server's address is too long for a QR code"))?;
    let row = |y| (0..code.size()).map(|x| if code.get_module(x, y) { '1' } else { '0' }).collect();
    Ok((0..code.size()).map(row).collect())
}
