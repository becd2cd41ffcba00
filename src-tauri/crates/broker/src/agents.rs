//! Keeps the registry of agents: finds which agent a caller is, and notices when an agent has
//! ended.
//!
//! A caller presents an [`Identity`]: its terminals, its session id and its process. The registry
//! picks the live agent that matches best, after checking that the agent's processes still run. An
//! agent whose session is over goes offline, and keeps its row until housekeeping deletes it.
//!
//! A card is a notification as the user's list shows it. A wait is a prompt or a dialog at which
//! the agent needs the user, and has a card. A jump brings an agent's terminal to the front.
//!
//! `activity` applies hooks' reports to an agent, and `registration` gives an agent a chosen id.

pub(crate) mod activity;
mod inbox;
mod listing;
pub(crate) mod live_details;
mod names;
mod registration;
mod stalls;
mod targets;
mod timers;
pub(crate) mod wake;

use std::cmp::Reverse;
use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use agentnotify_model::agent::{Agent, AgentId, Identity, SessionEnd, WatchSpec, WatchedPrompts};
use agentnotify_model::api::Change;
use agentnotify_model::remote::{KeyNamespace, RemoteId};
use agentnotify_model::reply::ReplyState;
use agentnotify_model::{DAY, Notification, NotificationType, Scope, Timestamp};
use agentnotify_platform::{host_name, process};
use agentnotify_store::Db;

use crate::sender::{Origin, Sender, reachable_location, sender_for_agent};
use crate::{Broker, BrokerError, CallerRole, Requester, Result, Transaction};

/// The error for an agent that does not exist, or that the caller may not see.
pub(crate) const NOT_FOUND: BrokerError = BrokerError::NotFound("agent");
/// The most agents that may be live. Those that this machine's hooks report are exempt.
pub(crate) const MAX_LIVE: u32 = 10_000;

/// The time of each agent's last request or report. It is kept in memory until the agent is next
/// saved, so that the report of a tool call costs no disk sync.
#[derive(Default)]
pub struct LastSeen(Mutex<HashMap<AgentId, Timestamp>>);

impl LastSeen {
    fn lock(&self) -> MutexGuard<'_, HashMap<AgentId, Timestamp>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Broker {
    /// Lists the agents that have a live session: all of them, or `only` the one with this id.
    pub async fn live_agents(&self, only: Option<AgentId>) -> Result<Vec<Agent>> {
        let read = move |db: Db<'_>| match only {
            Some(id) => Ok(Vec::from_iter(db.agent(&id)?)),
            None => db.live_agents(),
        };
        let mut agents = self.0.store.read(read).await?;
        agents.retain(|agent| agent.live_identity().is_some());
        Ok(agents)
    }

    /// Takes an agent offline, and deletes it from the registry. That fails the user's queued
    /// replies to it, so while it has any, only the operator may.
    pub async fn remove_agent(&self, id: AgentId, role: CallerRole) -> Result<()> {
        self.transact(move |tx| {
            let agent = tx.db.find_agent(id.as_str())?.ok_or(NOT_FOUND)?;
            let replies = tx.db.open_replies_for(&agent.id)?;
            let has_queued_reply = replies.iter().any(|reply| reply.state() == ReplyState::Queued);
            if has_queued_reply && role != CallerRole::Operator {
                return Err(BrokerError::Forbidden(
                    "the user has queued a reply to this agent, so that needs the operator",
                ));
            }
            tx.remove_agent(agent)
        })
        .await
    }

    /// Returns what to watch on an agent's machine for the changes that no hook reports. Returns
    /// `None` if the agent has no live session.
    pub async fn watch_spec(&self, agent: &Agent) -> Result<Option<WatchSpec>> {
        let Some(identity) = agent.live_identity() else { return Ok(None) };
        let mut commands = Vec::new();
        for wait in agent.activity.iter().flat_map(|activity| &activity.waits) {
            // While the wait's hook awaits an answer to its question, the agent shows no prompt, so
            // there is no approval in the terminal to watch for.
            if let Some(command) = &wait.command
                && self.card(wait.notification).await?.question.is_none()
            {
                commands.push((wait.call.clone(), command.clone()));
            }
        }
        let status_file = agent.activity.as_ref().and_then(|activity| activity.status_file.clone());
        let prompts = match identity.runtime.process {
            Some(process) if !commands.is_empty() => {
                Some(WatchedPrompts { agent: process, commands })
            }
            _ => None,
        };
        Ok(Some(WatchSpec {
            processes: identity.processes().collect(),
            status_file: status_file.map(|path| (identity.runtime.kind, path)),
            prompts,
            screen: agent.watched_screen(),
        }))
    }

    /// Checks whether one of the agent's processes has exited, which usually takes it offline.
    pub async fn probe_agent(&self, id: AgentId) -> Result<()> {
        self.transact(move |tx| {
            if let Some(agent) = tx.db.agent(&id)? {
                tx.probe_agent(agent)?;
            }
            Ok(())
        })
        .await
    }
}

impl Transaction<'_> {
    /// Returns the agent with this id or name. One that the requester may not see is not found.
    pub(crate) fn visible_agent(&self, requester: &Requester, id: &AgentId) -> Result<Agent> {
        self.db.find_agent(id.as_str())?.filter(|agent| requester.can_see(agent)).ok_or(NOT_FOUND)
    }

    /// Returns the live agent that best matches this session, updated with what the session knows.
    /// Candidates whose processes have exited are taken offline first.
    pub(crate) fn refresh_session_agent(&mut self, session: &Identity) -> Result<Option<Agent>> {
        let session = without_invisible_processes(session);
        let mut ranked = Vec::new();
        for agent in self.db.agents_matching(&session)? {
            let Some(agent) = self.probe_agent(agent)? else { continue };
            let Some(identity) = agent.live_identity() else { continue };
            if let Some(rank) = identity.match_rank(&session) {
                ranked.push((rank, agent));
            }
        }
        let Some(mut agent) = best_match(ranked) else {
            return Ok(None);
        };
        if let Some(identity) = &mut agent.identity {
            identity.merge_from(&session);
        }
        self.state.last_seen.lock().insert(agent.id.clone(), self.now);
        self.save_agent(&mut agent)?;
        Ok(Some(agent))
    }

    /// Returns this session's agent, or else a new agent that the caller must save.
    pub(crate) fn refresh_or_new_agent(&mut self, session: &Identity) -> Result<Agent> {
        match self.refresh_session_agent(session)? {
            Some(agent) => Ok(agent),
            None => self.new_agent(session),
        }
    }

    /// Returns the agent that this session was last known as, without checking its processes.
    pub(crate) fn find_session_agent(&self, session: &Identity) -> Result<Option<Agent>> {
        let ranked = |agent: Agent| Some((agent.live_identity()?.match_rank(session)?, agent));
        let candidates = self.db.agents_matching(session)?.into_iter().filter_map(ranked);
        Ok(best_match(candidates))
    }

    /// Returns whether a caller names no conversation, and more than one could have run it.
    fn is_conversation_unclear(&self, caller: &Identity) -> Result<bool> {
        if !caller.runtime.lacks_conversation() {
            return Ok(false);
        }
        let mut agents = self.db.agents_matching(caller)?;
        agents.retain(|agent| agent.live_identity().and_then(|it| it.match_rank(caller)).is_some());
        Ok(agents.len() > 1 && agents.iter().filter(|agent| agent.is_busy()).count() != 1)
    }

    /// Makes an agent for this session, which is not saved yet.
    pub(crate) fn new_agent(&self, session: &Identity) -> Result<Agent> {
        for id in AgentId::candidates(&session.match_keys().join("\n")) {
            if self.db.agent(&id)?.is_none() {
                return Ok(Agent::new(id, Some(without_invisible_processes(session)), self.now));
            }
        }
        // Not reached: the candidates never end.
        Err(NOT_FOUND)
    }

    /// Describes a caller of the API as a sender, using its session's agent if there is one.
    /// Registers no agent.
    pub(crate) fn identify_sender(
        &mut self,
        Origin { session, location, remote }: Origin,
    ) -> Result<Sender> {
        let agent = match session {
            // A reply to the notification must not go to a conversation that was only guessed.
            Some(session) if self.is_conversation_unclear(&session)? => None,
            Some(session) => self.refresh_session_agent(&session)?,
            None => None,
        };
        let sender = agent.map(|agent| sender_for_agent(&agent, Scope::Api)).unwrap_or_default();
        let location = sender.location.clone().or(reachable_location(location).map(Arc::new));
        Ok(Sender { namespace: KeyNamespace { scope: Scope::Api, remote }, location, ..sender })
    }

    /// Writes and announces an agent, with its secrets masked, if it has changed.
    pub(crate) fn save_agent(&mut self, agent: &mut Agent) -> Result<()> {
        let earlier = self.db.agent(&agent.id)?;
        // This machine's hooks are exempt, so that no other sender's flood can silence them.
        // Only an agent that hooks report on has an `activity`.
        let is_from_local_hook = agent.remote.is_none() && agent.activity.is_some();
        if earlier.is_none() && !is_from_local_hook && self.db.count_live_agents()? >= MAX_LIVE {
            return Err(BrokerError::Conflict(format!(
                "there can be at most {MAX_LIVE} agents; agentnotify agent remove makes room"
            )));
        }
        if earlier.as_ref() != Some(agent) {
            self.track_stall(earlier.as_ref(), agent)?;
            if let Some(earlier) = &earlier {
                self.record_ended_prompts(earlier, agent)?;
            }
            if agent.activity.is_none() {
                self.state.live_details.forget_agent(&agent.id);
            }
            if let Some(activity) = &mut agent.activity {
                activity.mask_secrets();
            }
            let last_seen = self.state.last_seen.lock().remove(&agent.id);
            agent.last_seen_at = last_seen.unwrap_or(agent.last_seen_at);
            self.db.save_agent(agent)?;
            self.changes.push(Change::Agent { agent_id: agent.id.clone() });
        }
        Ok(())
    }

    /// Marks an agent's session as over, and resolves its waits and its questions. Its other
    /// notifications stay. The caller saves the agent.
    pub(crate) fn take_agent_offline(&mut self, agent: &mut Agent) -> Result<()> {
        for notification in self.db.active_for_agent(&agent.id)? {
            if is_wait_card(&notification)
                || self.db.pending_question_for(notification.id)?.is_some()
            {
                self.resolve_notification(notification.id)?;
            }
        }
        if let Some(activity) = agent.activity.take() {
            agent.last_project = activity.project_info.project;
            if let Some(revision) = activity.revision {
                self.record_session_end(revision)?;
            }
        }
        agent.offline_since.get_or_insert(self.now);
        Ok(())
    }

    /// Resolves the cards of an agent's waits, when the agent loses a session that is still live.
    /// That session's later reports go to another agent, so they could never end these waits.
    pub(crate) fn resolve_wait_cards(&mut self, id: &AgentId) -> Result<()> {
        for card in self.db.active_for_agent(id)?.into_iter().filter(is_wait_card) {
            self.resolve_notification(card.id)?;
        }
        Ok(())
    }

    /// Takes an agent offline, and deletes it.
    pub(crate) fn remove_agent(&mut self, mut agent: Agent) -> Result<()> {
        self.take_agent_offline(&mut agent)?;
        self.resolve_stall_notification(&agent)?;
        self.db.delete_agent(&agent.id)?;
        self.state.live_details.forget_agent(&agent.id);
        self.state.last_seen.lock().remove(&agent.id);
        self.push_change_once(Change::Following);
        self.changes.push(Change::Agent { agent_id: agent.id });
        Ok(())
    }

    /// Checks an agent's processes, and returns `None` if that takes it offline. Another machine's
    /// agent is returned unchecked, since its processes can be seen only on that machine.
    pub(crate) fn probe_agent(&mut self, mut agent: Agent) -> Result<Option<Agent>> {
        if let Some(identity) = agent.live_identity()
            && identity.remote().is_none()
            && let Some(ending) = identity.detect_end(process::is_running)
        {
            self.apply_process_exit(&mut agent, ending)?;
            if agent.live_identity().is_none() {
                return Ok(None);
            }
        }
        Ok(Some(agent))
    }

    /// Ends an agent after one of its processes has exited. If only its terminal is gone, and the
    /// coding agent's shared server (as Codex has) continues the turn, it stays live without a
    /// terminal.
    pub(crate) fn apply_process_exit(
        &mut self,
        agent: &mut Agent,
        ending: SessionEnd,
    ) -> Result<()> {
        match (&mut agent.identity, &mut agent.activity) {
            (Some(identity), Some(activity))
                if ending == SessionEnd::Detached && activity.outlasts_its_terminal() =>
            {
                identity.leave_terminal();
                activity.location = None;
                self.update_card_locations(agent)?;
                self.save_agent(agent)
            }
            _ => self.end_agent(agent, ending),
        }
    }

    /// Makes the agent's active cards lead to the terminal that it has now.
    pub(crate) fn update_card_locations(&mut self, agent: &Agent) -> Result<()> {
        let location = sender_for_agent(agent, Scope::Hook).location;
        for mut card in self.db.active_for_agent(&agent.id)? {
            if card.location != location {
                card.set_location(location.clone());
                self.save_changed_notification(card)?;
            }
        }
        Ok(())
    }

    /// Ends the agents that report through hooks, have no known process, and have been silent for a
    /// day. Nothing else would ever show that they are gone.
    pub(crate) fn retire_silent_agents(&mut self) -> Result<()> {
        for mut agent in self.db.live_agents()? {
            let (Some(identity), Some(activity)) = (agent.live_identity(), &agent.activity) else {
                continue;
            };
            let last_seen = self.state.last_seen.lock().get(&agent.id).copied();
            let silence = self.now.since(last_seen.unwrap_or(agent.last_seen_at));
            if identity.has_known_process() || silence < DAY {
                continue;
            }
            let mut has_waiting_hook = false;
            for wait in &activity.waits {
                has_waiting_hook |= self.db.pending_question_for(wait.notification)?.is_some();
            }
            if !has_waiting_hook {
                self.end_agent(&mut agent, SessionEnd::Quit)?;
            }
        }
        Ok(())
    }
}

/// Returns the agent with the lowest rank. The conversations of one process rank alike for a caller
/// that names none of them. A busy one then comes first, and then the one that was prompted last.
fn best_match(ranked: impl IntoIterator<Item = (u8, Agent)>) -> Option<Agent> {
    let best = ranked.into_iter().min_by_key(|(rank, agent)| {
        let prompted_at = agent.activity.as_ref().and_then(|activity| activity.prompted_at);
        (*rank, !agent.is_busy(), Reverse(prompted_at))
    });
    best.map(|(_, agent)| agent)
}

/// Returns whether a hook raised this notification to show a wait.
fn is_wait_card(notification: &Notification) -> bool {
    // An error needs attention too, but must outlive the agent whose failure it reports.
    notification.scope == Scope::Hook
        && notification.kind.needs_attention()
        && notification.kind != NotificationType::ERROR
}

/// Returns the identity without the processes that cannot be seen from here, such as a container's.
/// Their absence proves nothing, and so must not end the agent.
fn without_invisible_processes(session: &Identity) -> Identity {
    let is_local = session.machine == host_name();
    let is_linked = matches!(session.remote(), Some(RemoteId::Link(_)));
    // A linked machine's processes are kept, because the link watches them on that machine.
    let mut session = session.clone();
    session.retain_processes(&|process| is_linked || (is_local && process::is_running(process)));
    session
}
