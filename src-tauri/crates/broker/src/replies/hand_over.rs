//! Hands queued replies over to whatever submits them, and records the results.
//!
//! A *taker* is a plugin or a hook that waits for its agent's next prompt. Without one, the worker
//! uses the agent's server or its terminal. By every way, the text leaves only after the hand-over
//! has been committed, so that no crash can make it leave twice.

use std::time::Duration;

use agentnotify_model::Timestamp;
use agentnotify_model::agent::{Agent, AgentId, Event, Identity};
use agentnotify_model::api::Change;
use agentnotify_model::link::LinkName;
use agentnotify_model::reply::{
    self, NextStep, Prompt, PromptResult, Readiness, Recipient, ReplyMethod, ReplyRecord,
    ReplyState,
};
use agentnotify_model::wake::TypingRequest;
use agentnotify_platform::random;

use super::availability::{describe_end, find_method};
use crate::remote::reach::Reachability;
use crate::{Broker, CallerRole, Requester, Result, Transaction};

/// How long after a delivery the next reply waits for the agent to report that its turn has begun.
const TURN_START_TIMEOUT: Duration = Duration::from_secs(10);

/// What the worker is to do after [`Broker::advance_replies`].
#[derive(Debug, Default)]
pub struct ReplyWork {
    /// The replies to submit. Each result goes to [`Broker::record_prompt_result`].
    pub to_type: Vec<ReplyToType>,
    /// The agents that still have a queued reply. A change to one of them calls for another pass.
    pub agents: Vec<AgentId>,
    /// When another pass is due, if nothing changes.
    pub next_at: Option<Timestamp>,
}

/// A reply that has been handed to the worker, for the agent's server or its terminal.
#[derive(Debug)]
pub struct ReplyToType {
    /// The id under which the result is recorded.
    pub prompt_id: String,
    /// The linked machine that the agent is on, or `None` for this machine.
    pub link: Option<LinkName>,
    /// The terminal, and the text as the user wrote it.
    pub typing: TypingRequest,
}

/// A hand-over whose text must not leave before its transaction has been committed.
struct Outgoing {
    agent: Agent,
    method: ReplyMethod,
    prompt: Prompt,
}

impl Broker {
    /// Makes one pass over the queued replies: fails those that cannot be delivered, and hands over
    /// those whose agents are ready. Takers get theirs before this returns.
    pub async fn advance_replies(&self) -> Result<ReplyWork> {
        let (outgoing, mut work) = self.transact(|tx| tx.advance_replies()).await?;
        for Outgoing { agent, method, prompt } in outgoing {
            let prompt_id = prompt.id.clone();
            if matches!(method, ReplyMethod::Plugin | ReplyMethod::Hook) {
                if agent.identity.is_some_and(|agent| self.0.takers.offer(&agent, method, prompt)) {
                    continue;
                }
            } else if let Some(typing) = agent.typing_request(prompt.text) {
                let link = agent.remote.as_ref().and_then(|remote| remote.link().cloned());
                let typing = TypingRequest { is_reply: true, ..typing };
                work.to_type.push(ReplyToType { prompt_id, link, typing });
                continue;
            }
            let missed = PromptResult::NotSubmitted { reason: format!("its {method} has gone") };
            let requester = Requester::local(CallerRole::Agent);
            // After an error the reply fails by its timeout. The others must still go out.
            if let Err(error) = self.record_prompt_result(requester, prompt_id, missed).await {
                tracing::warn!("could not queue a reply again: {error}");
            }
        }
        Ok(work)
    }

    /// Records what became of the prompt of a reply or a wake-up. A prompt that is not awaited, or
    /// is for another machine than the requester's, is ignored.
    pub async fn record_prompt_result(
        &self,
        requester: Requester,
        prompt_id: String,
        result: PromptResult,
    ) -> Result<()> {
        let Some(id) = ReplyRecord::id_for_prompt(&prompt_id) else {
            self.0.takers.finish_wake_up(&prompt_id, result);
            return Ok(());
        };
        self.transact(move |tx| {
            let Some(mut reply) = tx.db.reply(&id)? else { return Ok(()) };
            let agent = tx.db.agent(&reply.agent_id)?.filter(|agent| requester.can_see(agent));
            if agent.is_none() && requester.remote.is_some() {
                return Ok(());
            }
            let was_handed_over = reply.is_handed_over();
            reply.apply_result(&prompt_id, &result, tx.now);
            tx.save_reply(&reply)?;
            match agent {
                Some(agent) if was_handed_over => tx.begin_turn_for_hook(agent, &reply),
                _ => Ok(()),
            }
        })
        .await
    }

    /// Finishes the turn of the session whose last hook now waits for a reply, and returns its
    /// agent. The agent cannot be seen to stop while that hook runs, yet the user must be told.
    pub async fn finish_held_turn(&self, session: Identity) -> Result<Option<AgentId>> {
        let found = self.transact(move |tx| tx.find_session_agent(&session)).await?;
        let Some(Agent { id, activity: Some(activity), .. }) = found else { return Ok(None) };
        self.confirm_end(id.clone(), activity.turn_began).await?;
        Ok(Some(id))
    }
}

impl Transaction<'_> {
    /// Marks the reply as delivered that the agent has reported as its prompt, if there is one.
    pub(crate) fn recognize_reply(&mut self, agent: &AgentId, prompt_digest: &str) -> Result<()> {
        // Of two replies with the same text, the newer is the one that is on its way.
        for mut reply in self.db.open_replies_for(agent)?.into_iter().rev() {
            if reply.recognize_prompt(prompt_digest, self.now) {
                return self.save_reply(&reply);
            }
        }
        Ok(())
    }

    /// Returns whether a reply is about to start the agent's next turn, so that no wake-up should.
    pub(crate) fn has_due_reply(&self, agent: &AgentId) -> Result<bool> {
        let is_due = |reply: &ReplyRecord| {
            reply.state() == ReplyState::Queued
                && reply.not_before.is_none_or(|time| time <= self.now)
        };
        Ok(self.db.open_replies_for(agent)?.iter().any(is_due))
    }

    /// Returns whether the last hook of a turn is the only way by which replies reach this agent.
    pub(crate) fn needs_hook_for_replies(&self, agent: &Agent) -> bool {
        let has_plugin = |identity| self.state.takers.has_plugin(identity);
        agent.remote.as_ref().is_none_or(|remote| remote.link().is_some())
            && !agent.live_identity().is_some_and(has_plugin)
            && agent.typing_method().is_none()
    }

    /// Hands the agent's next reply to the hook that reports the end of its turn.
    pub(crate) fn hand_reply_to_hook(&mut self, agent: &Agent) -> Result<Option<Prompt>> {
        let recipient = recipient(Some(agent), Readiness::Ready(ReplyMethod::Hook));
        let (_, prompt) = self.advance_queue(&agent.id, &recipient)?;
        Ok(prompt)
    }

    fn advance_replies(&mut self) -> Result<(Vec<Outgoing>, ReplyWork)> {
        for session in self.state.takers.take_changed_sessions(self.now) {
            for agent in self.db.agents_matching(&session)? {
                self.push_change_once(Change::Agent { agent_id: agent.id });
            }
        }
        let mut work = ReplyWork { next_at: self.state.takers.next_expiry(), ..Default::default() };
        for reply in self.db.open_replies()? {
            if reply.state() == ReplyState::Queued && !work.agents.contains(&reply.agent_id) {
                work.agents.push(reply.agent_id);
            }
        }

        let mut outgoing = Vec::new();
        for id in &work.agents {
            if let Some(agent) = self.db.agent(id)?.filter(|agent| !agent.is_busy()) {
                self.probe_agent(agent)?;
            }
            let agent = self.db.agent(id)?;
            let readiness = match &agent {
                Some(agent) => self.readiness(agent)?,
                None => Readiness::Gone("the agent has been removed".to_owned()),
            };
            match (self.advance_queue(id, &recipient(agent.as_ref(), readiness))?, agent) {
                ((NextStep::HandOver(_, method), Some(prompt)), Some(agent)) => {
                    outgoing.push(Outgoing { agent, method, prompt });
                }
                ((NextStep::WaitUntil(time), _), _) => {
                    work.next_at = Some(work.next_at.map_or(time, |other| other.min(time)));
                }
                _ => {}
            }
        }
        Ok((outgoing, work))
    }

    /// Advances one agent's queue and saves it. Returns the step, and the prompt of a hand-over.
    fn advance_queue(
        &mut self,
        agent: &AgentId,
        recipient: &Recipient,
    ) -> Result<(NextStep, Option<Prompt>)> {
        let mut replies = self.db.open_replies_for(agent)?;
        let step = reply::advance(&mut replies, recipient, self.now);
        let prompt = match step {
            NextStep::HandOver(index, method) => {
                Some(replies[index].hand_over(method, &random::nonce(), self.now))
            }
            _ => None,
        };
        for reply in &replies {
            self.save_reply(reply)?;
        }
        Ok((step, prompt))
    }

    fn readiness(&self, agent: &Agent) -> Result<Readiness> {
        let Some(identity) = agent.live_identity() else {
            return Ok(Readiness::Gone(describe_end(agent)));
        };
        if agent.is_busy() {
            return Ok(Readiness::Busy);
        }
        if let Some(deadline) = self.turn_start_deadline(agent)? {
            return Ok(Readiness::Settling(deadline));
        }
        let reach = Reachability::read(self.state, self.db, self.now)?;
        let replies = self.db.open_replies_for(&agent.id)?;
        let is_refused = replies.iter().any(ReplyRecord::needs_other_method);
        Ok(match find_method(self.state, agent, &reach) {
            Ok(ReplyMethod::Plugin) if is_refused && agent.typing_method().is_some() => {
                Readiness::Ready(ReplyMethod::Typing)
            }
            // The taker's return, or its expiry, brings another pass before this time.
            Ok(method @ (ReplyMethod::Plugin | ReplyMethod::Hook))
                if !self.state.takers.is_waiting(identity, method) =>
            {
                Readiness::Settling(self.now + TURN_START_TIMEOUT)
            }
            Ok(method) => Readiness::Ready(method),
            Err(reason) if reach.is_out_of_reach(agent.remote.as_ref()) => {
                Readiness::OutOfReach(reason)
            }
            Err(reason) => Readiness::Blocked(reason),
        })
    }

    /// Returns until when to wait for the turn of a reply that was just delivered. A taker can
    /// confirm a reply before the agent's hook reports the prompt.
    fn turn_start_deadline(&self, agent: &Agent) -> Result<Option<Timestamp>> {
        let Some(activity) = &agent.activity else { return Ok(None) };
        for reply in self.db.replies_closed_after(&agent.id, self.now - TURN_START_TIMEOUT)? {
            if let (Some(hand_over), Some(closed_at)) = (&reply.hand_over, reply.closed_at)
                && reply.state() == ReplyState::Delivered
                && activity.turn_began < hand_over.at
                && closed_at <= self.now
            {
                return Ok(Some(closed_at + TURN_START_TIMEOUT));
            }
        }
        Ok(None)
    }

    /// Starts the turn of a reply that a hook has delivered, since no prompt hook runs for that.
    fn begin_turn_for_hook(&mut self, mut agent: Agent, reply: &ReplyRecord) -> Result<()> {
        if let (Some(hand_over), Some(activity)) = (&reply.hand_over, &agent.activity)
            && reply.state() == ReplyState::Delivered
            && hand_over.method == ReplyMethod::Hook
            // A later change of state may be the end of that very turn.
            && activity.since <= hand_over.at
        {
            self.reset_loop_guard(&agent.id)?;
            self.record_follow_up(&agent)?;
            self.observe_agent(&mut agent, &Event::Prompted, hand_over.at)?;
        }
        Ok(())
    }
}

fn recipient(agent: Option<&Agent>, readiness: Readiness) -> Recipient {
    Recipient {
        readiness,
        session: agent.and_then(|agent| agent.identity.as_ref()?.runtime.session.clone()),
        prompted_at: agent.and_then(|agent| agent.activity.as_ref()?.prompted_at),
    }
}
