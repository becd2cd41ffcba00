//! The registry: which agent a caller is, and whether that still lives.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use agentnotify_model::agent::{
    Agent, AgentId, AgentList, AgentRow, AgentView, Identity, Prompts, Registered, Registration,
    TerminalUse, Watched, Webhook,
};
use agentnotify_model::api::Change;
use agentnotify_model::remote::{Realm, Remote};
use agentnotify_model::seat::Seat;
use agentnotify_model::{DAY, Scope, Timestamp};
use agentnotify_platform::{host_name, process};
use agentnotify_store::{Db, StoreError};

use crate::notifications::{Origin, Sender};
use crate::{Broker, BrokerError, Caller, Result, Transaction};

pub(crate) const NOT_FOUND: BrokerError = BrokerError::NotFound("agent");
pub(crate) const MAX_LIVE: u32 = 10_000;

/// When each agent was last heard of. In memory, so that a tool call costs no disk sync.
#[derive(Default)]
pub struct Sightings(Mutex<HashMap<AgentId, Timestamp>>);

impl Sightings {
    fn times(&self) -> MutexGuard<'_, HashMap<AgentId, Timestamp>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Broker {
    pub async fn register(&self, registration: Registration, caller: Caller) -> Result<Registered> {
        registration.check()?;
        self.enrol(registration, caller, None).await
    }

    pub(crate) async fn enrol(
        &self,
        registration: Registration,
        caller: Caller,
        remote: Option<Remote>,
    ) -> Result<Registered> {
        if registration.webhook_url.is_some() && caller != Caller::Operator {
            return Err(BrokerError::Forbidden(
                "a webhook needs the operator's key, not the agents' token",
            ));
        }
        self.transact(move |tx| {
            let named =
                registration.agent_id.as_ref().map(|id| tx.db.agent(id)).transpose()?.flatten();
            if let Some(other) = named.filter(|agent| remote.is_some() && agent.remote != remote) {
                return Err(BrokerError::Conflict(format!("{} is on another machine", other.id)));
            }
            let session = registration
                .caller
                .clone()
                .filter(|_| !registration.detached && registration.webhook_url.is_none());
            let mut agent = match (&session, &registration.agent_id) {
                (Some(session), Some(id)) => tx.bind(id, session, registration.force_rebind)?,
                (Some(session), None) => tx.current_or_new(session)?,
                (None, id) => tx.unbind(id.as_ref().ok_or(NOT_FOUND)?, &registration)?,
            };
            (agent.remote, agent.terminal) = (remote, TerminalUse::Target);
            agent.notify_lease_ms = registration.notify_lease_ms.or(agent.notify_lease_ms);
            agent.min_unacked_items = registration.min_unacked_items.or(agent.min_unacked_items);
            tx.save_agent(&mut agent)?;
            Ok(agent.registered(session.as_ref(), caller == Caller::Operator))
        })
        .await
    }

    /// Oldest first, with the one that `session` belongs to marked as current.
    pub async fn agents(&self, session: Option<Identity>, limit: usize) -> Result<AgentList> {
        self.agents_of(None, session, limit).await
    }

    pub(crate) async fn agents_of(
        &self,
        only: Option<Remote>,
        session: Option<Identity>,
        limit: usize,
    ) -> Result<AgentList> {
        self.transact(move |tx| {
            let current =
                session.as_ref().map(|session| tx.current(session)).transpose()?.flatten();
            let current_agent_id = current.map(|agent| agent.id);
            let mut agents = tx.db.agents(true)?;
            agents.retain(|agent| only.is_none() || agent.remote == only);
            // Where not all fit, those that are gone make way.
            agents.sort_by_key(|agent| {
                (Some(&agent.id) != current_agent_id.as_ref(), agent.offline_since.is_some())
            });
            agents.truncate(limit);
            agents.sort_by_key(|agent| agent.registered_at);
            let asking = tx.db.agents_asking()?;
            let view = |agent: Agent| {
                let session =
                    session.as_ref().filter(|_| Some(&agent.id) == current_agent_id.as_ref());
                tx.completed(agent.view(session, asking.get(&agent.id).copied()))
            };
            Ok(AgentList {
                agents: agents.into_iter().map(view).collect::<Result<_>>()?,
                current_agent_id,
            })
        })
        .await
    }

    pub async fn agent(&self, id: AgentId) -> Result<(Agent, AgentView)> {
        self.transact(move |tx| {
            let agent = tx.db.agent(&id)?.ok_or(NOT_FOUND)?;
            let view = tx.completed(agent.view(None, tx.db.agents_asking()?.remove(&id)))?;
            Ok((agent, view))
        })
        .await
    }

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
            .filter(|agent| agent.binding().is_some())
            .collect())
    }

    pub async fn remove_agent(&self, id: AgentId) -> Result<()> {
        self.transact(move |tx| tx.remove_agent(tx.db.agent(&id)?.ok_or(NOT_FOUND)?)).await
    }

    /// What there is to follow of a live agent, on its own machine.
    pub async fn watched(&self, agent: &Agent) -> Result<Option<Watched>> {
        let Some(identity) = agent.binding() else { return Ok(None) };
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
        Ok(Some(Watched {
            processes: identity.processes().collect(),
            status_file: path.map(|path| (identity.runtime.kind, path)),
            prompts: prompting.map(|agent| Prompts { agent, commands }),
        }))
    }

    /// Takes the agent offline if one of its processes has exited.
    pub async fn probe_agent(&self, id: AgentId) -> Result<()> {
        self.transact(move |tx| {
            tx.db.agent(&id)?.map(|agent| tx.if_alive(agent)).transpose().map(drop)
        })
        .await
    }
}

impl Transaction<'_> {
    /// The live agent that this session belongs to, brought up to date.
    pub(crate) fn current(&mut self, session: &Identity) -> Result<Option<Agent>> {
        let session = verified(session);
        let mut ranked = Vec::new();
        for agent in self.db.agents_like(&session)? {
            ranked.extend(
                self.if_alive(agent)?
                    .and_then(|agent| Some((agent.binding()?.rank(&session)?, agent))),
            );
        }
        let Some((_, mut agent)) = ranked.into_iter().min_by_key(|(rank, _)| *rank) else {
            return Ok(None);
        };
        agent.identity.iter_mut().for_each(|identity| identity.absorb(&session));
        self.state.sightings.times().insert(agent.id.clone(), self.now);
        self.save_agent(&mut agent)?;
        Ok(Some(agent))
    }

    pub(crate) fn current_or_new(&mut self, session: &Identity) -> Result<Agent> {
        if let Some(agent) = self.current(session)? {
            return Ok(agent);
        }
        for id in AgentId::candidates(&session.keys().join("\n")) {
            if self.db.agent(&id)?.is_none() {
                return Ok(Agent::new(id, Some(verified(session)), self.now));
            }
        }
        Err(NOT_FOUND)
    }

    /// For a caller of the API. It registers nothing.
    pub(crate) fn sender(&mut self, Origin { session, seat, remote }: Origin) -> Result<Sender> {
        let agent = session.map(|session| self.current(&session)).transpose()?.flatten();
        let sender = agent.map(|agent| sender_of(&agent, Scope::Api)).unwrap_or_default();
        let seat = sender.seat.clone().or(reachable(seat).map(Arc::new));
        Ok(Sender { realm: Realm { scope: Scope::Api, remote }, seat, ..sender })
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
            let sighting = self.state.sightings.times().remove(&agent.id);
            agent.last_seen_at = sighting.unwrap_or(agent.last_seen_at);
            self.db.save_agent(agent)?;
            self.changes.push(Change::Agent { agent_id: agent.id.clone() });
        }
        Ok(())
    }

    /// Its session is over: its waits and its questions end, and what it reported stays.
    pub(crate) fn retire(&mut self, agent: &mut Agent) -> Result<()> {
        for notification in self.db.active_of_agent(&agent.id)? {
            let is_wait = notification.scope == Scope::Hook
                && notification.kind.needs_attention()
                && notification.kind != agentnotify_model::NotificationType::ERROR;
            if is_wait || self.db.pending_question_of(notification.id)?.is_some() {
                self.resolve(notification.id)?;
            }
        }
        agent.activity = None;
        agent.offline_since.get_or_insert(self.now);
        Ok(())
    }

    pub(crate) fn remove_agent(&mut self, mut agent: Agent) -> Result<()> {
        self.retire(&mut agent)?;
        self.db.delete_agent(&agent.id)?;
        self.state.sightings.times().remove(&agent.id);
        self.announce_once(Change::Following);
        self.changes.push(Change::Agent { agent_id: agent.id });
        Ok(())
    }

    /// Of a linked machine's agent, only the far end can tell.
    pub(crate) fn if_alive(&mut self, mut agent: Agent) -> Result<Option<Agent>> {
        let local = agent.binding().filter(|identity| identity.remote().is_none());
        if local.is_none_or(|identity| identity.processes().all(process::is_running)) {
            return Ok(Some(agent));
        }
        self.retire(&mut agent)?;
        self.save_agent(&mut agent).map(|()| None)
    }

    fn bind(&mut self, id: &AgentId, session: &Identity, force: bool) -> Result<Agent> {
        let holder = match self.current(session)? {
            Some(current) if current.id == *id => return Ok(current),
            holder => holder,
        };
        let named = self
            .db
            .agent(id)?
            .map(|agent| self.if_alive(agent))
            .transpose()
            .and_then(|_| Ok(self.db.agent(id)?))?;
        let mut agent = named.unwrap_or_else(|| Agent::new(id.clone(), None, self.now));
        let conflict = |problem: String| Err(BrokerError::Conflict(problem));
        match &holder {
            _ if agent.webhook.as_ref().is_some_and(|webhook| !webhook.is_offline) => {
                return conflict(format!(
                    "{id} has a webhook, so it cannot be bound to a terminal"
                ));
            }
            Some(holder) if !force => {
                return conflict(format!(
                    "this session is {} already; --force-rebind moves it",
                    holder.id
                ));
            }
            _ if agent.binding().is_some() && !force => {
                return conflict(format!(
                    "{id} is bound to another session; --force-rebind moves it"
                ));
            }
            _ => {}
        }
        (agent.identity, agent.activity, agent.offline_since) =
            (Some(verified(session)), None, None);
        if let Some(mut holder) = holder {
            (agent.identity, agent.activity) = (holder.identity.take(), holder.activity.take());
            holder.offline_since = Some(self.now);
            self.save_agent(&mut holder)?;
            for notification in self.db.active_of_agent(&holder.id)? {
                self.db.update(&agentnotify_model::Notification {
                    agent_id: Some(id.clone()),
                    ..notification
                })?;
            }
        }
        Ok(agent)
    }

    fn unbind(&mut self, id: &AgentId, registration: &Registration) -> Result<Agent> {
        let mut agent =
            self.db.agent(id)?.unwrap_or_else(|| Agent::new(id.clone(), None, self.now));
        if let Some(url) = registration.webhook_url.clone() {
            agent.webhook = Some(Webhook {
                url,
                mode: registration.webhook_activation_mode.clone(),
                is_offline: false,
            });
        } else if agent.binding().is_some() && !registration.force_rebind {
            return Err(BrokerError::Conflict(format!(
                "{id} is bound to a session; --force-rebind detaches it"
            )));
        }
        Ok(Agent { identity: None, activity: None, offline_since: None, ..agent })
    }

    fn completed(&self, view: AgentView) -> Result<AgentView> {
        let last_seen_at =
            self.state.sightings.times().get(&view.agent_id).copied().unwrap_or(view.last_seen_at);
        let (item_counts, wake_ups_paused) =
            (self.db.item_counts(&view.agent_id)?, self.db.wake_state(&view.agent_id)?.paused);
        Ok(AgentView { last_seen_at, item_counts, wake_ups_paused, ..view })
    }
}

pub(crate) fn sender_of(agent: &Agent, scope: Scope) -> Sender {
    let branch = agent.activity.as_ref().and_then(|activity| activity.place.branch.clone());
    let seat = agent.activity.as_ref().and_then(|activity| activity.seat.clone()).map(Arc::new);
    let realm = Realm { scope, remote: agent.remote.clone() };
    Sender { realm, agent: Some(agent.id.clone()), branch, seat }
}

/// Another machine's processes and paths would mean something else here, unless the seat is marked.
pub(crate) fn reachable(seat: Option<Seat>) -> Option<Seat> {
    seat.filter(|seat| seat.machine == host_name() || seat.remote().is_some())
}

/// Without the processes that cannot be seen from here, as those of a container cannot. Nothing
/// can be concluded about them, and so their absence must not end the agent.
fn verified(session: &Identity) -> Identity {
    let is_local = session.machine == host_name();
    let is_linked = matches!(session.remote(), Some(Remote::Link(_)));
    let mut session = session.clone();
    session.retain_processes(&|process| is_linked || (is_local && process::is_running(process)));
    session
}

/// The person's list: those that wait first, and the longest wait first among them.
pub(crate) fn rows(
    db: Db<'_>,
    now: Timestamp,
    search: Option<&str>,
) -> std::result::Result<Vec<AgentRow>, StoreError> {
    let (asking, words) = (db.agents_asking()?, search.unwrap_or_default().to_lowercase());
    let is_known_to_live = |agent: &Agent| {
        agent.binding().is_some_and(|identity| identity.processes().next().is_some())
            || now.since(agent.last_seen_at) < DAY
    };
    let matches = |row: &AgentRow| {
        let parts = [Some(&row.name), row.project.as_ref(), row.branch.as_ref(), row.host.as_ref()];
        words
            .split_whitespace()
            .all(|word| parts.iter().flatten().any(|part| part.to_lowercase().contains(word)))
    };
    let agents = db.agents(false)?;
    let rows = agents
        .iter()
        .filter(|agent| is_known_to_live(agent))
        .filter_map(|agent| agent.row(asking.get(&agent.id).copied()));
    let mut rows: Vec<_> = rows.filter(matches).collect();
    rows.sort_by_key(|row| (row.state, row.since));
    Ok(rows)
}
