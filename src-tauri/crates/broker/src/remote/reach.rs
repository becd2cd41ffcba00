//! Which machines' agents the broker can hear.
//!
//! A link has a state of its own. Of a sender at the inbox socket only its reports tell, and the
//! processes that carried them.

use std::collections::{HashMap, HashSet};
use std::sync::{Mutex, MutexGuard, PoisonError};

use agentnotify_model::Timestamp;
use agentnotify_model::agent::{Agent, ProcessId};
use agentnotify_model::api::Change;
use agentnotify_model::link::{LinkName, LinkState, OutOfReachMachine};
use agentnotify_model::remote::RemoteId;
use agentnotify_store::{Db, StoreError};

use crate::{Broker, BrokerState, Result};

/// The contacts are what is known of the ways to this broker, other than its links.
#[derive(Default)]
pub struct Contacts(Mutex<Known>);

#[derive(Default)]
struct Known {
    /// The running ssh processes through which each sender has reported.
    carriers: HashMap<RemoteId, HashSet<ProcessId>>,
    /// The senders whose reports may no longer arrive, and since when.
    lost: HashMap<RemoteId, Timestamp>,
    /// Since when this machine's own agents have reported to another broker.
    bypassed_since: Option<Timestamp>,
}

impl Contacts {
    fn known(&self) -> MutexGuard<'_, Known> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The unheard are those whose reports cannot arrive at one moment.
pub(crate) struct Unheard {
    /// The machines to warn of.
    pub machines: Vec<OutOfReachMachine>,
    pub bypassed_since: Option<Timestamp>,
    lost: HashMap<RemoteId, Timestamp>,
}

impl Unheard {
    pub fn of(
        state: &BrokerState,
        db: Db<'_>,
        now: Timestamp,
    ) -> std::result::Result<Self, StoreError> {
        let mut machines = state.links.out_of_reach_machines(db, now)?;
        let (mut lost, bypassed_since) = {
            let known = state.contacts.known();
            (known.lost.clone(), known.bypassed_since)
        };
        let agents = if lost.is_empty() { Vec::new() } else { db.agents(false)? };
        let mut listed = HashSet::new();
        // Logging out of a machine whose agents are at rest is an everyday thing.
        for sender in agents.iter().filter(|it| it.is_busy()).filter_map(|it| it.remote.as_ref()) {
            if let Some(&since) = lost.get(sender)
                && listed.insert(sender)
            {
                let name = LinkName::of_host(sender.host());
                machines.push(OutOfReachMachine {
                    name,
                    state: LinkState::Down,
                    since,
                    is_forwarded: true,
                });
            }
        }
        for link in machines.iter().filter(|machine| !machine.is_forwarded) {
            lost.insert(RemoteId::Link(link.name.clone()), link.since);
        }
        Ok(Self { machines, bypassed_since, lost })
    }

    /// Tells whether this sender's machine is out of reach.
    pub fn has_lost(&self, sender: Option<&RemoteId>) -> bool {
        sender.is_some_and(|sender| self.lost.contains_key(sender))
    }

    /// Returns since when an agent's reports have not been able to arrive.
    pub fn since(&self, agent: &Agent) -> Option<Timestamp> {
        match &agent.remote {
            Some(sender) => self.lost.get(sender).copied(),
            None => self.bypassed_since,
        }
    }
}

impl Broker {
    /// Takes each sender without a link for out of reach, as a broker that starts must: only its
    /// next report can tell what has happened meanwhile.
    pub async fn lose_track_of_senders(&self) -> Result<()> {
        let agents = self.0.store.read(|db| db.agents(false)).await?;
        let senders = agents.into_iter().filter_map(|agent| agent.remote);
        let senders = senders.filter(|sender| sender.link().is_none());
        self.0.contacts.known().lost.extend(senders.map(|sender| (sender, self.now())));
        Ok(())
    }

    /// Notes that a sender has reported, through this ssh process if through any. Tells whether
    /// that process is new, so that the caller is to call [`Self::lose_carrier`] when it exits.
    pub fn hear_from(&self, sender: &RemoteId, carrier: Option<ProcessId>) -> bool {
        let mut known = self.0.contacts.known();
        if known.lost.remove(sender).is_some() {
            self.0.feed.publish(vec![Change::Reach]);
        }
        carrier.is_some_and(|it| known.carriers.entry(sender.clone()).or_default().insert(it))
    }

    /// Notes that one of a sender's ssh processes has exited. After the last, it is out of reach.
    pub async fn lose_carrier(&self, sender: RemoteId, carrier: ProcessId) -> Result<()> {
        let agents = self.0.store.read(|db| db.agents(false)).await?;
        let with_agents: HashSet<_> = agents.into_iter().filter_map(|it| it.remote).collect();
        let mut known = self.0.contacts.known();
        let Some(carriers) = known.carriers.get_mut(&sender) else { return Ok(()) };
        carriers.remove(&carrier);
        if carriers.is_empty() {
            known.carriers.remove(&sender);
            known.lost.insert(sender, self.now());
            known.lost.retain(|sender, _| with_agents.contains(sender));
            self.0.feed.publish(vec![Change::Reach]);
        }
        Ok(())
    }

    /// Tells whether this machine's agents were last seen to report to another broker.
    pub fn is_bypassed(&self) -> bool {
        self.0.contacts.known().bypassed_since.is_some()
    }

    pub fn set_bypassed(&self, is_bypassed: bool) {
        let mut known = self.0.contacts.known();
        if known.bypassed_since.is_some() != is_bypassed {
            known.bypassed_since = is_bypassed.then(|| self.now());
            self.0.feed.publish(vec![Change::Reach]);
        }
    }
}
