//! Which agent a request is about, and which agents its maker may know of.

use agentnotify_model::ValidationError;
use agentnotify_model::agent::{Agent, AgentId, Identity, RuntimeKind};
use agentnotify_model::inbox::{Addressee, AddresseeWarning, ResolvedAddressee};
use agentnotify_model::remote::RemoteId;

use crate::agents::NOT_FOUND;
use crate::{BrokerError, CallerRole, Result, Transaction};

#[derive(Debug, Clone)]
pub struct Requester {
    pub role: CallerRole,
    /// A linked machine knows only its own agents.
    pub remote: Option<RemoteId>,
    /// It runs as the person on this machine, which a token alone does not show.
    pub is_on_private_socket: bool,
}

impl Requester {
    /// Returns an asker on this machine's private socket.
    pub const fn local(caller: CallerRole) -> Self {
        Self { role: caller, remote: None, is_on_private_socket: true }
    }

    pub fn is_operator(&self) -> bool {
        self.role == CallerRole::Operator
    }

    pub(crate) fn require_operator(&self, refusal: &'static str) -> Result<()> {
        if self.is_operator() { Ok(()) } else { Err(BrokerError::Forbidden(refusal)) }
    }

    pub(crate) fn can_see(&self, agent: &Agent) -> bool {
        self.remote.is_none() || self.remote == agent.remote
    }

    pub(crate) fn validate_session(&self, claimed: Option<Identity>) -> Result<Option<Identity>> {
        claimed.as_ref().map(Identity::check).transpose()?;
        let placed = |identity: Identity| match &self.remote {
            Some(remote) => Identity { machine: remote.to_string(), ..identity },
            None => identity,
        };
        Ok(claimed.filter(Identity::is_registrable).map(placed))
    }
}

impl Transaction<'_> {
    pub(crate) fn visible_agent(&self, asker: &Requester, id: &AgentId) -> Result<Agent> {
        self.db.agent(id)?.filter(|agent| asker.can_see(agent)).ok_or(NOT_FOUND)
    }

    /// The named agent, or the session's, which is registered if need be.
    pub(crate) fn find_or_register_addressee(
        &mut self,
        asker: &Requester,
        addressee: Addressee,
    ) -> Result<(Agent, ResolvedAddressee)> {
        let session = asker.validate_session(addressee.caller.clone())?;
        if let (Some(agent), chosen) = self.find_addressee(asker, addressee)? {
            return Ok((agent, chosen));
        }
        let nobody = "this is neither a terminal nor a coding agent's session; name the agent with --agent ID";
        let mut agent =
            self.refresh_or_new_agent(&session.ok_or_else(|| ValidationError::new(nobody))?)?;
        agent.is_auto_registered = true;
        self.save_agent(&mut agent)?;
        let chosen = ResolvedAddressee {
            agent_id: Some(agent.id.clone()),
            auto_registered: true,
            warnings: Vec::new(),
        };
        Ok((agent, chosen))
    }

    /// It registers nothing.
    pub(crate) fn find_addressee(
        &mut self,
        asker: &Requester,
        addressee: Addressee,
    ) -> Result<(Option<Agent>, ResolvedAddressee)> {
        let current = asker
            .validate_session(addressee.caller)?
            .map(|session| self.refresh_session_agent(&session))
            .transpose()?
            .flatten();
        let named = addressee.agent_id.map(|id| self.visible_agent(asker, &id)).transpose()?;
        let crossing =
            current.as_ref().zip(named.as_ref().filter(|named| named.live_identity().is_some()));
        let warning =
            crossing.filter(|(current, named)| current.id != named.id).map(|(current, named)| {
                AddresseeWarning::cross_session(current.id.clone(), named.id.clone())
            });
        let agent = named.or(current);
        let agent_id = agent.as_ref().map(|agent| agent.id.clone());
        Ok((
            agent,
            ResolvedAddressee {
                agent_id,
                auto_registered: false,
                warnings: Vec::from_iter(warning),
            },
        ))
    }

    /// Tells whether a request is about a terminal in which no known coding agent runs, and which
    /// is no agent's. Nothing would wake an agent that was registered for it.
    ///
    /// A program that has read an inbox there counts as an agent. A person who has does not.
    pub(crate) fn is_plain_shell(
        &mut self,
        asker: &Requester,
        addressee: &Addressee,
    ) -> Result<bool> {
        let is_plain = |identity: &Identity| identity.runtime.kind == RuntimeKind::Unknown;
        let Some(session) = asker.validate_session(addressee.caller.clone())? else {
            return Ok(false);
        };
        if addressee.agent_id.is_some() || !is_plain(&session) {
            return Ok(false);
        }
        Ok(self.refresh_session_agent(&session)?.is_none_or(|agent| {
            addressee.interactive
                && agent.is_auto_registered
                && agent.live_identity().is_some_and(is_plain)
        }))
    }

    /// For what would later want to wake it.
    pub(crate) fn addressee_to_wake(
        &mut self,
        asker: &Requester,
        addressee: Addressee,
    ) -> Result<(Agent, ResolvedAddressee)> {
        let (agent, mut chosen) = self.find_or_register_addressee(asker, addressee)?;
        chosen.warnings.extend(
            agent
                .active_target()
                .is_none()
                .then(|| AddresseeWarning::not_notify_capable(&agent.id)),
        );
        Ok((agent, chosen))
    }
}
