//! Making, finding and ending subscriptions.

use agentnotify_model::agent::AgentId;
use agentnotify_model::api::Change;
use agentnotify_model::follow::{
    PlannedSubscription, SourceStatus, StartPosition, Subscription, check_key,
};
use agentnotify_model::inbox::{Addressee, ResolvedAddressee};
use agentnotify_platform::random;

use super::filter::Filter;
use super::with_current_access;
use crate::{Broker, BrokerError, Requester, Result, Transaction};

const NOT_FOUND: BrokerError = BrokerError::NotFound("subscription");
const MAX_PER_AGENT: usize = 1000;

impl Broker {
    /// `wanted` has the id of each one's stream as its `stream_ref`.
    pub async fn add_subscriptions(
        &self,
        asker: Requester,
        addressee: Addressee,
        wanted: Vec<PlannedSubscription>,
        start: StartPosition,
    ) -> Result<(Vec<Subscription>, ResolvedAddressee)> {
        self.transact(move |tx| {
            if addressee.interactive && tx.is_plain_shell(&asker, &addressee)? {
                let problem = "no coding agent runs here, so nobody would read its events; \
                               name an agent with --agent ID, or follow it yourself with follow";
                return Err(agentnotify_model::ValidationError::new(problem).into());
            }
            let (agent, chosen) = tx.addressee_to_wake(&asker, addressee)?;
            let subscribe = |planned: PlannedSubscription| {
                let source = planned.stream_ref.clone();
                tx.ensure_subscription(super::new_subscription(
                    planned,
                    Some(agent.id.clone()),
                    source,
                    start,
                    tx.now,
                ))
            };
            Ok((wanted.into_iter().map(subscribe).collect::<Result<_>>()?, chosen))
        })
        .await
    }

    pub async fn subscriptions(
        &self,
        asker: Requester,
        agent: Option<AgentId>,
        source: Option<String>,
    ) -> Result<Vec<Subscription>> {
        self.transact(move |tx| {
            agent.as_ref().map(|id| tx.visible_agent(&asker, id)).transpose()?;
            source.as_ref().map(|id| tx.known_stream(id)).transpose()?;
            let mut all = tx.db.subscriptions()?;
            all.retain(|it| {
                (agent.is_none() || it.agent_id == agent)
                    && source.as_ref().is_none_or(|id| it.source_id == *id)
                    && tx.can_see_subscription(&asker, it)
            });
            all.into_iter().map(|it| Ok(with_current_access(tx.db, it)?)).collect()
        })
        .await
    }

    pub async fn subscription(&self, asker: Requester, id: String) -> Result<Subscription> {
        self.transact(move |tx| {
            Ok(with_current_access(tx.db, tx.known_subscription(&asker, &id)?)?)
        })
        .await
    }

    /// What it has delivered stays.
    pub async fn remove_subscription(&self, asker: Requester, id: String) -> Result<()> {
        self.transact(move |tx| {
            let subscription = tx.editable_subscription(&asker, &id)?;
            tx.delete_subscriptions(std::slice::from_ref(&subscription.subscription_id))?;
            if asker.is_operator() { tx.revoke_permission_if_unused(&subscription) } else { Ok(()) }
        })
        .await
    }

    /// Delivers again from that start, but for what the inbox still holds.
    pub async fn reset_subscription(
        &self,
        asker: Requester,
        id: String,
        start: StartPosition,
    ) -> Result<Subscription> {
        start.check()?;
        self.transact(move |tx| {
            let subscription = Subscription { start, ..tx.editable_subscription(&asker, &id)? };
            tx.start_subscription(subscription)
        })
        .await
    }
}

impl Transaction<'_> {
    /// The same one, if there is one.
    pub(super) fn ensure_subscription(&mut self, wanted: Subscription) -> Result<Subscription> {
        Filter::parse(&wanted.filter)?;
        wanted.start.check()?;
        let tracked = wanted
            .tracked_resource_ref
            .as_deref()
            .map(|resource| check_key("trackedResourceRef", resource));
        let (tracked_resource_ref, cleanup_policy) =
            (tracked.transpose()?, wanted.cleanup_policy.normalize()?);
        if cleanup_policy.ends_with_resource() && tracked_resource_ref.is_none() {
            return Err(agentnotify_model::ValidationError::new(
                "an on_terminal cleanup needs a tracked resource ref",
            )
            .into());
        }
        let new = Subscription {
            subscription_id: random::tagged_id("sub"),
            tracked_resource_ref,
            cleanup_policy,
            ..wanted
        };
        if let Some(mut same) = self.db.subscription(&new.fingerprint())? {
            if new.approved {
                same.approved = true;
                self.db.save_subscription(&same)?;
            }
            self.authorize_subscription(&self.known_stream(&same.source_id)?, &same)?;
            return Ok(with_current_access(self.db, same)?);
        }
        if self.db.subscriptions_of(new.agent_id.as_ref())?.len() >= MAX_PER_AGENT {
            return Err(BrokerError::Conflict(format!(
                "an agent can have at most {MAX_PER_AGENT} subscriptions"
            )));
        }
        self.start_subscription(new)
    }

    pub(super) fn delete_subscriptions(&mut self, ids: &[String]) -> Result<u64> {
        let mut removed = 0;
        for id in ids {
            let Some(Subscription { agent_id, source_id, .. }) = self.db.subscription(id)? else {
                continue;
            };
            removed += self.db.delete_subscription(id)?;
            let Some(agent) = agent_id else { continue };
            let left = self.db.subscriptions_of(Some(&agent))?;
            if left.iter().all(|other| other.source_id != source_id) {
                self.db.delete_held_entries(&source_id, Some(&agent))?;
            }
        }
        if removed > 0 {
            self.withdraw_unused_permission_questions()?;
            self.push_change_once(Change::Following);
        }
        Ok(removed as u64)
    }

    pub(crate) fn retire_subscriptions(&mut self) -> Result<usize> {
        let retired = self.db.retire_subscriptions(self.now)?;
        if retired > 0 {
            self.push_change_once(Change::Following);
        }
        Ok(retired)
    }

    fn start_subscription(&mut self, subscription: Subscription) -> Result<Subscription> {
        let mut stream = self.known_stream(&subscription.source_id)?;
        stream.idle_since = None;
        if std::mem::take(&mut stream.is_dormant) {
            stream.status = SourceStatus::Active;
        }
        self.save_stream(&stream)?;
        self.db.save_subscription(&subscription)?;
        self.authorize_subscription(&stream, &subscription)?;
        self.replay_stored_events(&stream, &subscription)?;
        Ok(with_current_access(self.db, subscription)?)
    }

    fn known_subscription(&self, asker: &Requester, id: &str) -> Result<Subscription> {
        self.db
            .subscription(id)?
            .filter(|subscription| self.can_see_subscription(asker, subscription))
            .ok_or(NOT_FOUND)
    }

    fn editable_subscription(&self, asker: &Requester, id: &str) -> Result<Subscription> {
        let subscription = self.known_subscription(asker, id)?;
        if subscription.agent_id.is_none() {
            asker.require_operator("this subscription is the person's own")?;
        }
        Ok(subscription)
    }

    fn can_see_subscription(&self, asker: &Requester, subscription: &Subscription) -> bool {
        asker.remote.is_none()
            || subscription
                .agent_id
                .as_ref()
                .is_some_and(|id| self.visible_agent(asker, id).is_ok())
    }
}
