//! The registry: which agent a caller is, and whether that still lives.

mod activity;
mod inbox;
mod listing;
mod registration;
mod targets;
mod timers;
pub(crate) mod wake;

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use agentnotify_model::agent::{Agent, AgentId, Identity, SessionEnd, WatchSpec, WatchedPrompts};
use agentnotify_model::api::Change;
use agentnotify_model::location::TerminalLocation;
use agentnotify_model::remote::{KeyNamespace, RemoteId};
use agentnotify_model::{DAY, Scope, Timestamp};
use agentnotify_platform::{host_name, process};
use agentnotify_store::Db;
pub(crate) use listing::agent_rows;

use crate::attention::notifications::{Origin, Sender};
use crate::{Broker, BrokerError, Result, Transaction};

pub(crate) const NOT_FOUND: BrokerError = BrokerError::NotFound("agent");
pub(crate) const MAX_LIVE: u32 = 10_000;

/// When each agent was last heard of. In memory, so that a tool call costs no disk sync.
#[derive(Default)]
pub struct LastSeen(Mutex<HashMap<AgentId, Timestamp>>);

impl LastSeen {
    fn lock(&self) -> MutexGuard<'_, HashMap<AgentId, Timestamp>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Broker {
    /// Those that are not offline, or only the one with this id.
    pub async fn live_agents(&self, only: Option<AgentId>) -> Result<Vec<Agent>> {
        let read = move |db: Db<'_>| {
            only.map_or_else(|| db.agents(false), |id| Ok(Vec::from_iter(db.agent(&id)?)))
        };
        Ok(self
            .0
            .store
            .read(read)
            .await?
            .into_iter()
            .filter(|agent| agent.live_identity().is_some())
            .collect())
    }

    pub async fn remove_agent(&self, id: AgentId) -> Result<()> {
        self.transact(move |tx| tx.remove_agent(tx.db.agent(&id)?.ok_or(NOT_FOUND)?)).await
    }

    /// What there is to follow of a live agent, on its own machine.
    pub async fn watch_spec(&self, agent: &Agent) -> Result<Option<WatchSpec>> {
        let Some(identity) = agent.live_identity() else { return Ok(None) };
        let mut commands = Vec::new();
        for wait in agent.activity.iter().flat_map(|activity| &activity.waits) {
            // While its hook waits, the agent shows no prompt.
            if let Some(command) = &wait.command
                && self.card(wait.notification).await?.question.is_none()
            {
                commands.push((wait.call.clone(), command.clone()));
            }
        }
        let path = agent.activity.as_ref().and_then(|activity| activity.status_file.clone());
        let prompting = identity.runtime.process.filter(|_| !commands.is_empty());
        Ok(Some(WatchSpec {
            processes: identity.processes().collect(),
            status_file: path.map(|path| (identity.runtime.kind, path)),
            prompts: prompting.map(|agent| WatchedPrompts { agent, commands }),
        }))
    }

    /// Looks whether one of the agent's processes has exited, which as a rule takes it offline.
    pub async fn probe_agent(&self, id: AgentId) -> Result<()> {
        self.transact(move |tx| {
            tx.db.agent(&id)?.map(|agent| tx.probe_agent(agent)).transpose().map(drop)
        })
        .await
    }
}

impl Transaction<'_> {
    /// The live agent that this session belongs to, brought up to date.
    pub(crate) fn refresh_session_agent(&mut self, session: &Identity) -> Result<Option<Agent>> {
        let session = without_unseen_processes(session);
        let mut ranked = Vec::new();
        for agent in self.db.agents_matching(&session)? {
            ranked.extend(
                self.probe_agent(agent)?
                    .and_then(|agent| Some((agent.live_identity()?.match_rank(&session)?, agent))),
            );
        }
        let Some((_, mut agent)) = ranked.into_iter().min_by_key(|(rank, _)| *rank) else {
            return Ok(None);
        };
        agent.identity.iter_mut().for_each(|identity| identity.merge_from(&session));
        self.state.last_seen.lock().insert(agent.id.clone(), self.now);
        self.save_agent(&mut agent)?;
        Ok(Some(agent))
    }

    pub(crate) fn refresh_or_new_agent(&mut self, session: &Identity) -> Result<Agent> {
        match self.refresh_session_agent(session)? {
            Some(agent) => Ok(agent),
            None => self.new_agent(session),
        }
    }

    /// Returns the agent that this session was last known as, without a look at its processes.
    pub(crate) fn find_session_agent(&self, session: &Identity) -> Result<Option<Agent>> {
        let ranked = |agent: Agent| Some((agent.live_identity()?.match_rank(session)?, agent));
        let candidates = self.db.agents_matching(session)?.into_iter().filter_map(ranked);
        Ok(candidates.min_by_key(|(rank, _)| *rank).map(|(_, agent)| agent))
    }

    /// Makes an agent for this session, which is not saved yet.
    pub(crate) fn new_agent(&self, session: &Identity) -> Result<Agent> {
        for id in AgentId::candidates(&session.match_keys().join("\n")) {
            if self.db.agent(&id)?.is_none() {
                return Ok(Agent::new(id, Some(without_unseen_processes(session)), self.now));
            }
        }
        Err(NOT_FOUND)
    }

    /// For a caller of the API. It registers nothing.
    pub(crate) fn identify_sender(
        &mut self,
        Origin { session, location: seat, remote }: Origin,
    ) -> Result<Sender> {
        let agent =
            session.map(|session| self.refresh_session_agent(&session)).transpose()?.flatten();
        let sender = agent.map(|agent| sender_for_agent(&agent, Scope::Api)).unwrap_or_default();
        let seat = sender.location.clone().or(reachable_location(seat).map(Arc::new));
        Ok(Sender {
            namespace: KeyNamespace { scope: Scope::Api, remote },
            location: seat,
            ..sender
        })
    }

    /// Writes and announces it only if it changed.
    pub(crate) fn save_agent(&mut self, agent: &mut Agent) -> Result<()> {
        let earlier = self.db.agent(&agent.id)?;
        // So that no other sender's flood can silence this machine's coding agents.
        let is_own_hook = agent.remote.is_none() && agent.activity.is_some();
        if earlier.is_none() && !is_own_hook && self.db.count_live_agents()? >= MAX_LIVE {
            return Err(BrokerError::Conflict(format!(
                "there can be at most {MAX_LIVE} agents; agentnotify agent remove makes room"
            )));
        }
        if earlier.as_ref() != Some(agent) {
            if let Some(activity) = &mut agent.activity {
                activity.mask_secrets();
            }
            let sighting = self.state.last_seen.lock().remove(&agent.id);
            agent.last_seen_at = sighting.unwrap_or(agent.last_seen_at);
            self.db.save_agent(agent)?;
            self.changes.push(Change::Agent { agent_id: agent.id.clone() });
        }
        Ok(())
    }

    /// Its session is over: its waits and its questions end, and what it reported stays.
    pub(crate) fn take_agent_offline(&mut self, agent: &mut Agent) -> Result<()> {
        for notification in self.db.active_for_agent(&agent.id)? {
            let is_wait = notification.scope == Scope::Hook
                && notification.kind.needs_attention()
                && notification.kind != agentnotify_model::NotificationType::ERROR;
            if is_wait || self.db.pending_question_for(notification.id)?.is_some() {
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

    pub(crate) fn remove_agent(&mut self, mut agent: Agent) -> Result<()> {
        self.take_agent_offline(&mut agent)?;
        self.db.delete_agent(&agent.id)?;
        self.state.last_seen.lock().remove(&agent.id);
        self.push_change_once(Change::Following);
        self.changes.push(Change::Agent { agent_id: agent.id });
        Ok(())
    }

    /// Of a linked machine's agent, only the far end can tell.
    pub(crate) fn probe_agent(&mut self, mut agent: Agent) -> Result<Option<Agent>> {
        let local = agent.live_identity().filter(|identity| identity.remote().is_none());
        let Some(ending) = local.and_then(|identity| identity.detect_end(process::is_running))
        else {
            return Ok(Some(agent));
        };
        self.note_exit(&mut agent, ending)?;
        Ok(agent.live_identity().is_some().then_some(agent))
    }

    /// Ends an agent one of whose processes has exited, unless its server goes on with its turn.
    pub(crate) fn note_exit(&mut self, agent: &mut Agent, ending: SessionEnd) -> Result<()> {
        match (&mut agent.identity, &mut agent.activity) {
            (Some(identity), Some(activity))
                if ending == SessionEnd::Detached && activity.outlasts_its_terminal() =>
            {
                identity.leave_terminal();
                activity.location = None;
                self.reseat_cards(agent)?;
                self.save_agent(agent)
            }
            _ => self.end_agent(agent, ending),
        }
    }

    /// Makes the agent's active cards lead to the terminal that it has now.
    pub(crate) fn reseat_cards(&mut self, agent: &Agent) -> Result<()> {
        let seat = sender_for_agent(agent, Scope::Hook).location;
        for mut card in self.db.active_for_agent(&agent.id)? {
            if card.location != seat {
                card.set_location(seat.clone());
                self.save_notification(card, false)?;
            }
        }
        Ok(())
    }

    /// Retires the hooked agents that have no known process, and of which nothing has been heard
    /// for a day. Nothing else would ever tell that they are gone.
    pub(crate) fn retire_silent_agents(&mut self) -> Result<()> {
        for mut agent in self.db.agents(false)? {
            let Some((identity, activity)) = agent.live_identity().zip(agent.activity.as_ref())
            else {
                continue;
            };
            let sighting = self.state.last_seen.lock().get(&agent.id).copied();
            let silence = self.now.since(sighting.unwrap_or(agent.last_seen_at));
            if identity.processes().next().is_some() || silence < DAY {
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

pub(crate) fn sender_for_agent(agent: &Agent, scope: Scope) -> Sender {
    let branch = agent.activity.as_ref().and_then(|activity| activity.project_info.branch.clone());
    let seat = agent.activity.as_ref().and_then(|activity| activity.location.clone()).map(Arc::new);
    let realm = KeyNamespace { scope, remote: agent.remote.clone() };
    Sender { namespace: realm, agent: Some(agent.id.clone()), branch, location: seat }
}

/// Another machine's processes and paths would mean something else here, unless the seat is marked.
pub(crate) fn reachable_location(seat: Option<TerminalLocation>) -> Option<TerminalLocation> {
    seat.filter(|seat| seat.machine == host_name() || seat.remote().is_some())
}

/// Without the processes that cannot be seen from here, as those of a container cannot. Nothing
/// can be concluded about them, and so their absence must not end the agent.
fn without_unseen_processes(session: &Identity) -> Identity {
    let is_local = session.machine == host_name();
    let is_linked = matches!(session.remote(), Some(RemoteId::Link(_)));
    let mut session = session.clone();
    session.retain_processes(&|process| is_linked || (is_local && process::is_running(process)));
    session
}
