//! Registering under a name: binding it to a session, or detaching it.

use agentnotify_model::agent::{
    Agent, AgentId, Identity, Registration, RegistrationResult, TerminalTargetState, Webhook,
};
use agentnotify_model::remote::RemoteId;

use super::{NOT_FOUND, without_unseen_processes};
use crate::{Broker, BrokerError, CallerRole, Result, Transaction};

impl Broker {
    pub async fn register(
        &self,
        registration: Registration,
        caller: CallerRole,
    ) -> Result<RegistrationResult> {
        registration.check()?;
        self.apply_registration(registration, caller, None).await
    }

    pub(crate) async fn apply_registration(
        &self,
        registration: Registration,
        caller: CallerRole,
        remote: Option<RemoteId>,
    ) -> Result<RegistrationResult> {
        if registration.webhook_url.is_some() && caller != CallerRole::Operator {
            return Err(BrokerError::Forbidden(
                "a webhook needs the operator's key, not the agents' token",
            ));
        }
        self.transact(move |tx| {
            let named =
                registration.agent_id.as_ref().map(|id| tx.db.agent(id)).transpose()?.flatten();
            if let Some(other) = named.as_ref().filter(|it| remote.is_some() && it.remote != remote)
            {
                return Err(BrokerError::Conflict(format!("{} is on another machine", other.id)));
            }
            let session = registration
                .caller
                .clone()
                .filter(|_| !registration.detached && registration.webhook_url.is_none());
            if let Some(named) = named.as_ref().filter(|_| caller != CallerRole::Operator) {
                let heir =
                    session.as_ref().map(|it| tx.refresh_session_agent(it)).transpose()?.flatten();
                if tx.would_inherit_access(named, heir.as_ref())? {
                    return Err(BrokerError::Forbidden(
                        "that agent follows something private, so only the person can move it",
                    ));
                }
            }
            let mut agent = match (&session, &registration.agent_id) {
                (Some(session), Some(id)) => {
                    tx.bind_session(id, session, registration.force_rebind)?
                }
                (Some(session), None) => tx.refresh_or_new_agent(session)?,
                (None, id) => tx.register_detached(id.as_ref().ok_or(NOT_FOUND)?, &registration)?,
            };
            (agent.remote, agent.terminal) = (remote, TerminalTargetState::Target);
            agent.is_auto_registered = false;
            agent.notify_lease_ms = registration.notify_lease_ms.or(agent.notify_lease_ms);
            agent.min_unacked_items = registration.min_unacked_items.or(agent.min_unacked_items);
            tx.save_agent(&mut agent)?;
            Ok(agent.registration_result(session.as_ref(), caller == CallerRole::Operator))
        })
        .await
    }
}

impl Transaction<'_> {
    fn bind_session(&mut self, id: &AgentId, session: &Identity, force: bool) -> Result<Agent> {
        let holder = match self.refresh_session_agent(session)? {
            Some(current) if current.id == *id => return Ok(current),
            holder => holder,
        };
        let named = self
            .db
            .agent(id)?
            .map(|agent| self.probe_agent(agent))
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
            _ if agent.live_identity().is_some() && !force => {
                return conflict(format!(
                    "{id} is bound to another session; --force-rebind moves it"
                ));
            }
            _ => {}
        }
        (agent.identity, agent.activity, agent.offline_since) =
            (Some(without_unseen_processes(session)), None, None);
        if let Some(mut holder) = holder {
            (agent.identity, agent.activity) = (holder.identity.take(), holder.activity.take());
            holder.offline_since = Some(self.now);
            self.save_agent(&mut holder)?;
            for notification in self.db.active_for_agent(&holder.id)? {
                self.db.update_notification(&agentnotify_model::Notification {
                    agent_id: Some(id.clone()),
                    ..notification
                })?;
            }
        }
        Ok(agent)
    }

    fn register_detached(&mut self, id: &AgentId, registration: &Registration) -> Result<Agent> {
        let mut agent =
            self.db.agent(id)?.unwrap_or_else(|| Agent::new(id.clone(), None, self.now));
        if let Some(url) = registration.webhook_url.clone() {
            agent.webhook = Some(Webhook {
                url,
                mode: registration.webhook_activation_mode.clone(),
                is_offline: false,
            });
        } else if agent.live_identity().is_some() && !registration.force_rebind {
            return Err(BrokerError::Conflict(format!(
                "{id} is bound to a session; --force-rebind detaches it"
            )));
        }
        Ok(Agent { identity: None, activity: None, offline_since: None, ..agent })
    }
}
