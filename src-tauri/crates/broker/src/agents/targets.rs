//! Changing the ways in which an agent is woken.

use agentnotify_model::agent::{Agent, AgentId, Registration, TerminalTargetState, Webhook};
use agentnotify_model::follow::Subscription;
use agentnotify_model::wake::WakeState;

use crate::following::with_current_access;
use crate::{Broker, BrokerError, Requester, Result};

const NOT_FOUND: BrokerError = BrokerError::NotFound("target");

impl Broker {
    /// It takes the place of the agent's earlier one.
    pub async fn add_webhook(
        &self,
        asker: Requester,
        id: AgentId,
        url: String,
        mode: Option<String>,
    ) -> Result<Agent> {
        asker.require_operator("a webhook needs the operator's key, not the agents' token")?;
        let (webhook_url, webhook_activation_mode) = (Some(url.clone()), mode.clone());
        Registration {
            agent_id: Some(id.clone()),
            webhook_url,
            webhook_activation_mode,
            ..Registration::default()
        }
        .check()?;
        self.update_targets(asker, id, move |agent| {
            agent.webhook = Some(Webhook { url, mode, is_offline: false });
            Ok(())
        })
        .await
    }

    /// Without a target, all of them.
    pub async fn remove_target(
        &self,
        asker: Requester,
        id: AgentId,
        target: Option<String>,
    ) -> Result<Agent> {
        self.update_targets(asker, id, move |agent| {
            for kind in target_kinds(agent, target.as_deref())? {
                match &*kind {
                    "webhook" => agent.webhook = None,
                    _ => agent.terminal = TerminalTargetState::Removed,
                }
            }
            Ok(())
        })
        .await
    }

    /// Has the next wake-up try it again, at once. Without a target, all of them.
    pub async fn resume_target(
        &self,
        asker: Requester,
        id: AgentId,
        target: Option<String>,
    ) -> Result<Agent> {
        self.update_targets(asker, id, move |agent| {
            for kind in target_kinds(agent, target.as_deref())? {
                match &mut agent.webhook {
                    Some(webhook) if kind == "webhook" => webhook.is_offline = false,
                    _ => agent.terminal = TerminalTargetState::Target,
                }
            }
            Ok(())
        })
        .await
    }

    pub async fn known_agent(&self, asker: Requester, id: AgentId) -> Result<Agent> {
        self.transact(move |tx| tx.visible_agent(&asker, &id)).await
    }

    pub async fn subscriptions_and_wake_state(
        &self,
        id: AgentId,
    ) -> Result<(Vec<Subscription>, WakeState)> {
        let read = self.0.store.read(move |db| {
            let mut subscriptions = Vec::new();
            for subscription in db.subscriptions_of(Some(&id))? {
                subscriptions.push(with_current_access(db, subscription)?);
            }
            Ok((subscriptions, db.wake_state(&id)?))
        });
        Ok(read.await?)
    }

    async fn update_targets(
        &self,
        asker: Requester,
        id: AgentId,
        change: impl FnOnce(&mut Agent) -> Result<()> + Send + 'static,
    ) -> Result<Agent> {
        self.transact(move |tx| {
            tx.probe_agent(tx.visible_agent(&asker, &id)?)?;
            let mut agent = tx.visible_agent(&asker, &id)?;
            change(&mut agent)?;
            tx.save_agent(&mut agent)?;
            tx.update_wake_state(&id, WakeState::clear_failures)?;
            if asker.is_operator() {
                tx.reset_loop_guard(&id)?;
            }
            Ok(agent)
        })
        .await
    }
}

fn target_kinds(agent: &Agent, target: Option<&str>) -> Result<Vec<String>> {
    let mut targets = agent.targets(false);
    targets.retain(|it| target.is_none_or(|id| it.target_id == id));
    if target.is_some() && targets.is_empty() {
        return Err(NOT_FOUND);
    }
    Ok(targets.into_iter().map(|target| target.kind).collect())
}
