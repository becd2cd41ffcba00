//! Accepts the replies that are typed into toasts. A toast closes as its text is sent, so a reply
//! that is refused is kept here, as a failed one.

use agentnotify_model::NotificationId;
use agentnotify_model::agent::AgentId;
use agentnotify_model::reply::{MAX_TEXT_CHARS, ReplyId, ReplyRecord, ReplyRequest, validate_text};
use agentnotify_model::text::{mark_invisible, shorten};
use agentnotify_platform::random;
use agentnotify_store::Db;

use super::NO_ADDRESSEE;
use super::availability::find_method;
use crate::remote::reach::Reachability;
use crate::{Broker, Result};

/// The most characters that are kept of a text which is refused as too long.
const MAX_KEPT_CHARS: usize = 10 * MAX_TEXT_CHARS;

impl Broker {
    /// Returns whether a reply has a way to this agent now.
    pub async fn can_reply_to(&self, id: AgentId) -> Result<bool> {
        let broker = self.clone();
        let read = move |db: Db<'_>| {
            let Some(agent) = db.agent(&id)? else { return Ok(false) };
            let reach = Reachability::read(&broker.0, db, broker.now())?;
            Ok(find_method(&broker.0, &agent, &reach).is_ok())
        };
        Ok(self.0.store.read(read).await?)
    }

    /// Queues a reply to this notification's agent, or stores it as failed if it is refused. An
    /// error means that the text is stored nowhere.
    pub async fn reply_from_toast(&self, card: NotificationId, text: String) -> Result<()> {
        let request = ReplyRequest {
            text: text.clone(),
            source: Some("toast".to_owned()),
            ..ReplyRequest::default()
        };
        let Err(refusal) = self.reply(card.to_string(), request).await else { return Ok(()) };
        let reason = refusal.to_string();
        let text = validate_text(&text)
            .unwrap_or_else(|_| mark_invisible(&shorten(&text, MAX_KEPT_CHARS)));
        self.transact(move |tx| {
            let agent = tx.db.notification(card)?.and_then(|card| card.agent_id);
            let id = ReplyId::from_seed(&random::nonce());
            let mut reply = ReplyRecord::new(id, agent.ok_or(NO_ADDRESSEE)?, text, tx.now);
            reply.card = Some(card);
            reply.fail(&reason, tx.now);
            tx.save_reply(&reply)
        })
        .await
    }
}
