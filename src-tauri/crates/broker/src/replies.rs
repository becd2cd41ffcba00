//! Accepts, shows and withdraws the user's replies. A reply is a message that starts an agent's
//! next turn, and speaks with the user's authority: only the operator's requests may reach the
//! methods in this file.
//!
//! [`hand_over`] gets queued replies to their agents, [`takers`] tracks the plugins and hooks that
//! wait for one, and [`availability`] chooses the way. A reply is *open* until it is delivered,
//! withdrawn or dismissed.

pub(crate) mod availability;
mod from_toast;
pub(crate) mod hand_over;
mod saving;
pub(crate) mod takers;

use agentnotify_model::agent::Agent;
use agentnotify_model::hook::outcome_key;
use agentnotify_model::masking::mask;
use agentnotify_model::question::validate_source;
use agentnotify_model::reply::{
    MAX_QUEUED, Reply, ReplyId, ReplyRecord, ReplyRequest, ReplyState, validate_text,
};
use agentnotify_model::text::shorten;
use agentnotify_model::{DAY, Notification, NotificationId, Scope, limits};
use agentnotify_platform::random;
use availability::{describe_end, find_method};

use crate::attention::notifications::find_notification_by_prefix;
use crate::remote::reach::Reachability;
use crate::{Broker, BrokerError, Result, Transaction};

const NOT_FOUND: BrokerError = BrokerError::NotFound("reply");
const NO_ADDRESSEE: BrokerError = BrokerError::NotFound("agent or notification");
/// The shortest prefix of a notification's id that is accepted. A shorter one could be a mistyped
/// name, which must not send the reply to some other agent.
const MIN_PREFIX_CHARS: usize = 4;
/// The age at which a failed reply is dismissed, which erases its unmasked text.
const FAILED_REPLY_RETENTION_DAYS: u32 = 14;

impl Broker {
    /// Queues a reply. `id` is an agent's id or name, or the id of one of its notifications.
    /// Repeating a request that has a `reply_id` returns the reply that it made the first time.
    pub async fn reply(&self, id: String, request: ReplyRequest) -> Result<Reply> {
        if let Some(source) = &request.source {
            validate_source(source)?;
        }
        let request = ReplyRequest { text: validate_text(&request.text)?, ..request };
        self.transact(move |tx| match tx.find_repeated_reply(&id, &request)? {
            Some(earlier) => Ok(earlier.view()),
            None => Ok(tx.queue_reply(&id, request)?.view()),
        })
        .await
    }

    /// Returns a reply. While it is open, its text is unmasked, so that it can be sent again.
    pub async fn reply_by_id(&self, id: ReplyId) -> Result<Reply> {
        let record = self.0.store.read(move |db| db.reply(&id)).await?.ok_or(NOT_FOUND)?;
        Ok(Reply { text: record.text.clone(), ..record.view() })
    }

    /// Lists an agent's queued and failed replies, oldest first. `id` is as for [`Self::reply`].
    pub async fn open_replies(&self, id: String) -> Result<Vec<Reply>> {
        self.transact(move |tx| {
            let (agent, _) = tx.find_reply_addressee(&id)?;
            Ok(tx.db.open_replies_for(&agent.id)?.iter().map(ReplyRecord::view).collect())
        })
        .await
    }

    /// Withdraws a queued reply, or dismisses a failed one. Doing so again changes nothing.
    pub async fn withdraw_reply(&self, id: ReplyId) -> Result<Reply> {
        self.transact(move |tx| {
            let mut reply = tx.db.reply(&id)?.ok_or(NOT_FOUND)?;
            let too_late = |why| Err(BrokerError::Conflict(format!("it is too late: {why}")));
            match reply.state() {
                ReplyState::Delivered => return too_late("the agent has taken the reply"),
                _ if reply.is_handed_over() => return too_late("the reply is on its way"),
                ReplyState::Queued => reply.withdraw("you withdrew it", tx.now),
                ReplyState::Failed => reply.dismiss(tx.now),
            }
            tx.save_reply(&reply)?;
            Ok(reply.view())
        })
        .await
    }
}

impl Transaction<'_> {
    /// Dismisses the failed replies that the user has left for a long time.
    pub(crate) fn dismiss_old_replies(&mut self) -> Result<()> {
        for mut reply in self.db.open_replies()? {
            if self.now.since(reply.created_at) > DAY * FAILED_REPLY_RETENTION_DAYS {
                reply.dismiss(self.now);
                self.save_reply(&reply)?;
            }
        }
        Ok(())
    }

    /// Returns the reply that this request has made before, if it has.
    fn find_repeated_reply(&self, id: &str, request: &ReplyRequest) -> Result<Option<ReplyRecord>> {
        let Some(reply_id) = &request.reply_id else { return Ok(None) };
        let Some(earlier) = self.db.reply(reply_id)? else { return Ok(None) };
        // A closed reply's text is masked, and its agent may have been removed.
        let is_same_text = earlier.text == request.text || earlier.text == mask(&request.text);
        let is_other_agent =
            self.find_reply_addressee(id).is_ok_and(|(agent, _)| agent.id != earlier.agent_id);
        if !is_same_text || is_other_agent {
            let reason = format!("another reply has the id {reply_id}; choose a new replyId");
            return Err(BrokerError::Conflict(reason));
        }
        Ok(Some(earlier))
    }

    fn queue_reply(&mut self, id: &str, request: ReplyRequest) -> Result<ReplyRecord> {
        let (mut agent, card) = self.find_reply_addressee(id)?;
        // Probing returns `None` if the agent's process has just ended.
        if self.probe_agent(agent.clone())?.is_none() {
            agent.offline_since = Some(self.now);
        }
        self.check_addressee(&agent, card.as_ref())?;

        let reply_id = request.reply_id.unwrap_or_else(|| ReplyId::from_seed(&random::nonce()));
        let mut reply = ReplyRecord::new(reply_id, agent.id.clone(), request.text, self.now);
        reply.source = request.source;
        reply.session = agent.live_identity().and_then(|identity| identity.runtime.session.clone());
        reply.card = match card {
            Some(card) => Some(card.id),
            None => self.outcome_card(&agent)?.map(|card| card.id),
        };
        if request.after_quota_reset {
            let no_reset = "no usage limit is known to have ended the agent's turn, so there is \
                            no reset to wait for; agentnotify quota shows the limits";
            let reset = self.state.quota_resets.for_agent(&agent, self.now);
            reply.not_before = Some(reset.ok_or(BrokerError::Conflict(no_reset.to_owned()))?);
        }

        let mut queued = 0;
        for mut earlier in self.db.open_replies_for(&agent.id)? {
            if earlier.not_before.is_some() {
                earlier.withdraw("you sent another reply first, so it was withdrawn", self.now);
                self.save_reply(&earlier)?;
            }
            queued += usize::from(earlier.state() == ReplyState::Queued);
        }
        if queued >= MAX_QUEUED {
            return Err(BrokerError::Conflict(format!(
                "{MAX_QUEUED} replies are queued for this agent already; wait, or withdraw one"
            )));
        }
        self.save_reply(&reply)?;
        Ok(reply)
    }

    /// Finds the agent that `id` means, and the notification if `id` names one.
    fn find_reply_addressee(&self, id: &str) -> Result<(Agent, Option<Notification>)> {
        let named = match self.db.find_agent(id)? {
            // The user may not know that the agent has ended, and is then told how to resume it.
            None => self.db.ended_agent_named(id)?,
            found => found,
        };
        let may_be_card = id.len() >= MIN_PREFIX_CHARS
            && (named.is_none() || NotificationId::starting_with(id).is_some());
        let found = if may_be_card { Some(find_notification_by_prefix(self.db, id)) } else { None };
        let card = match found {
            None | Some(Err(BrokerError::NotFound(_))) => {
                return Ok((named.ok_or(NO_ADDRESSEE)?, None));
            }
            Some(found) => found?,
        };
        // An agent chooses its own id, and must not get another's replies by copying a card's id.
        if let Some(named) = named
            && card.agent_id.as_ref() != Some(&named.id)
            && id != card.id.to_string()
        {
            return Err(BrokerError::Conflict(format!(
                "{id} means both an agent and a notification; give the notification's whole id, \
                 {}, or another name of the agent",
                card.id
            )));
        }
        let Some(agent) = self.agent_for_card(card.id)? else {
            return Err(BrokerError::Conflict(match &card.agent_name {
                Some(name) => format!("that notification takes no reply; reply to {name} instead"),
                None => {
                    "that notification belongs to no known agent; name the agent instead".into()
                }
            }));
        };
        Ok((agent, Some(card)))
    }

    /// Refuses a reply that could not be delivered, while the user still has its text.
    fn check_addressee(&self, agent: &Agent, card: Option<&Notification>) -> Result<()> {
        if agent.offline_since.is_some() {
            return Err(BrokerError::Conflict(describe_end(agent)));
        }
        if card.is_some_and(|card| is_from_other_session(card, agent)) {
            return Err(BrokerError::Conflict(format!(
                "that notification is from a conversation that has been cleared or left; \
                 reply to {} to reach the present one",
                agent.id
            )));
        }
        let reach = Reachability::read(self.state, self.db, self.now)?;
        find_method(self.state, agent, &reach).map(drop).map_err(BrokerError::Conflict)
    }

    /// Returns the active notification that says how the agent's last turn ended.
    fn outcome_card(&self, agent: &Agent) -> Result<Option<Notification>> {
        let key = agent.live_identity().map(outcome_key);
        Ok(self.db.active_for_agent(&agent.id)?.into_iter().find(|card| card.key == key))
    }
}

/// Returns whether a hook raised the card for another session than the agent has now.
fn is_from_other_session(card: &Notification, agent: &Agent) -> bool {
    let session = agent.live_identity().and_then(|identity| identity.runtime.session.as_ref());
    match (&card.agent_instance, session) {
        (Some(card_session), Some(agent_session)) if card.scope == Scope::Hook => {
            *card_session != shorten(agent_session.trim(), limits::AGENT)
        }
        _ => false,
    }
}
