//! Joining a phone to a channel.

use agentnotify_broker::{BrokerError, Result};
use agentnotify_channels::Invitation;
use agentnotify_model::channel::{ChannelId, Pairing};
use agentnotify_model::text::sha256;
use agentnotify_model::{Invalid, Timestamp};
use qrcodegen::{QrCode, QrCodeEcc};

use super::Channels;

/// A greeting that a channel waits for.
pub(super) struct Awaited {
    code_digest: String,
    until: Timestamp,
}

impl Channels {
    /// The phone that was paired before loses the channel: at once, or when the new one is heard.
    pub async fn pair(&self, name: &str) -> Result<Pairing> {
        let channel = self.broker.channel(name).await?;
        let setup = self.setup(&channel).await?;
        let unpairable = || Invalid::new(format!("a {} channel has no pairing", channel.kind));
        let invitation =
            setup.kind.answering.ok_or_else(unpairable)?.invite(&self.network, &setup).await;
        let Invitation { link, steps, secrets, code } = invitation
            .map_err(|why| BrokerError::Conflict(format!("could not begin pairing: {why}")))?;
        let qr = qr_rows(&link)?;
        let until = self.broker.now() + Invitation::LIFE;
        match &code {
            Some(code) => {
                let awaited = Awaited { code_digest: sha256(code), until };
                self.reception().pairings.insert(channel.id, awaited);
                self.broker.announce_channels();
            }
            None => drop(self.adopt(channel.id, secrets).await?),
        }
        Ok(Pairing { link, qr, steps, expires_at: code.map(|_| until) })
    }

    pub(super) fn pairing_ends(&self, id: ChannelId) -> Option<Timestamp> {
        let until = self.reception().pairings.get(&id)?.until;
        (until > self.broker.now()).then_some(until)
    }

    /// A code works once.
    pub(super) fn redeem(&self, id: ChannelId, code: &str) -> bool {
        let (pairings, now) = (&mut self.reception().pairings, self.broker.now());
        let is_right =
            |awaited: &Awaited| awaited.code_digest == sha256(code) && now < awaited.until;
        pairings.get(&id).is_some_and(is_right) && pairings.remove(&id).is_some()
    }
}

fn qr_rows(link: &str) -> Result<Vec<String>> {
    let code = QrCode::encode_text(link, QrCodeEcc::Low);
    let code = code.map_err(|_| Invalid::new("the server's address is too long for a QR code"))?;
    let row = |y| (0..code.size()).map(|x| if code.get_module(x, y) { '1' } else { '0' }).collect();
    Ok((0..code.size()).map(row).collect())
}
