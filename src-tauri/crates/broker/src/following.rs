//! Executing plans. Nothing here knows a provider.

mod access;
mod consent;
mod delivery;
mod filter;
mod hosts;
mod streams;
mod subscriptions;

pub(crate) use access::with_current_access;
use agentnotify_model::agent::AgentId;
use agentnotify_model::follow::{
    Access, EnsuredHost, EnsuredStream, EnsuredSubscription, FollowResponse, Object,
    PlannedSubscription, StartPosition, Subscription,
};
use agentnotify_model::inbox::{Addressee, AddresseeWarning, ResolvedAddressee};
use agentnotify_model::{Timestamp, ValidationError};
pub use filter::{Filter, FilterInput};

use crate::{Broker, BrokerError, Requester, Result, Transaction};

/// A host, as its module has checked it.
#[derive(Debug, Clone, Default)]
pub struct HostSpec {
    pub host_type: String,
    pub host_key: String,
    pub config_ref: Option<String>,
    /// Changes to its settings.
    pub config: Object,
}

#[derive(Debug, Clone)]
pub struct StreamSpec {
    pub kind: String,
    pub key: String,
    pub source_type: String,
    pub is_local: bool,
    pub is_billed: bool,
    /// Only for one that is new: others may depend on an existing one's.
    pub config: Object,
}

/// A plan that has been checked, and whom it is for.
#[derive(Debug, Clone)]
pub struct FollowPlan {
    pub template_id: String,
    pub host: HostSpec,
    pub streams: Vec<StreamSpec>,
    pub subscriptions: Vec<PlannedSubscription>,
    pub start: StartPosition,
    /// `None` for the person.
    pub addressee: Option<Addressee>,
    /// The person lets the agent read it even if it is private.
    pub is_approved: bool,
}

impl Broker {
    /// All of it happens, or none.
    pub async fn follow(&self, asker: Requester, order: FollowPlan) -> Result<FollowResponse> {
        self.transact(move |tx| {
            if order.is_approved {
                asker.require_operator("--allow is for the person, not for agents")?;
            }
            let chosen = tx.resolve_follower(&asker, &order, true)?;
            let mut result = tx.find_existing_parts(&order, chosen)?;
            let host = tx.ensure_host(&asker, &order.host)?;
            for (spec, ensured) in order.streams.iter().zip(&mut result.streams) {
                ensured.source_id = Some(tx.ensure_stream(&asker, &host, spec)?.source_id);
            }
            result.host.host_id = Some(host.host_id);
            for (index, planned) in order.subscriptions.iter().enumerate() {
                let wanted = subscription_for_plan(planned, &result, order.start, tx.now)
                    .ok_or_else(missing_stream_error)?;
                let made =
                    tx.ensure_subscription(Subscription { approved: order.is_approved, ..wanted })?;
                result.subscriptions[index].subscription_id = Some(made.subscription_id);
                // The first one that is held back speaks for all.
                if result.access.is_none_or(|access| access == Access::Allowed) {
                    result.access = Some(made.access);
                }
            }
            result.notice = result.access.and_then(Access::notice).map(str::to_owned);
            Ok(result)
        })
        .await
    }

    /// What [`Self::follow`] would find and create.
    pub async fn preview_follow(
        &self,
        asker: Requester,
        order: FollowPlan,
    ) -> Result<FollowResponse> {
        self.transact(move |tx| {
            let chosen = tx.resolve_follower(&asker, &order, false)?;
            let is_unregistered = chosen.agent_id.is_none() && !tx.is_for_user(&asker, &order)?;
            let mut result = tx.find_existing_parts(&order, chosen)?;
            if is_unregistered {
                result
                    .subscriptions
                    .fill(EnsuredSubscription { subscription_id: None, created: true });
            }
            Ok(result)
        })
        .await
    }

    /// Tells how many subscriptions it removed.
    pub async fn unfollow(
        &self,
        asker: Requester,
        order: FollowPlan,
    ) -> Result<(u64, ResolvedAddressee)> {
        let FollowResponse { subscriptions, chosen, .. } =
            self.preview_follow(asker, order).await?;
        let ids =
            Vec::from_iter(subscriptions.into_iter().filter_map(|found| found.subscription_id));
        Ok((self.transact(move |tx| tx.delete_subscriptions(&ids)).await?, chosen))
    }

    /// Does what time has made due, and tells when to call it next.
    pub async fn fire_due_timers(&self) -> Result<Option<Timestamp>> {
        self.transact(|tx| {
            tx.fire_timers()?;
            tx.retire_subscriptions()?;
            let next_dormancy = tx.pause_idle_streams()?;
            Ok(tx.db.next_timer_or_retirement()?.into_iter().chain(next_dormancy).min())
        })
        .await
    }
}

impl Transaction<'_> {
    fn resolve_follower(
        &mut self,
        asker: &Requester,
        order: &FollowPlan,
        may_register: bool,
    ) -> Result<ResolvedAddressee> {
        if let Some(name) = asker.remote.as_ref().and_then(|remote| remote.link())
            && !self.db.link(name)?.is_some_and(|stored| stored.link.allow_follow)
        {
            return Err(BrokerError::Forbidden(
                "following uses the other machine's credentials, so this link must be added with --allow-follow",
            ));
        }
        match order.addressee.clone() {
            None => asker
                .require_operator("--me is for the person, not for agents")
                .map(|()| ResolvedAddressee::default()),
            Some(_) if self.is_for_user(asker, order)? => {
                asker.require_operator(
                    "no coding agent runs here, and you can follow for yourself only on the \
                     machine with your desktop; name an agent with --agent ID",
                )?;
                Ok(ResolvedAddressee {
                    warnings: vec![AddresseeWarning::plain_shell()],
                    ..ResolvedAddressee::default()
                })
            }
            Some(addressee) if may_register => Ok(self.addressee_to_wake(asker, addressee)?.1),
            Some(addressee) => Ok(self.find_addressee(asker, addressee)?.1),
        }
    }

    /// Tells whether the person said `--me`, or typed the command in a plain shell.
    fn is_for_user(&mut self, asker: &Requester, order: &FollowPlan) -> Result<bool> {
        match &order.addressee {
            Some(addressee) => Ok(addressee.interactive && self.is_plain_shell(asker, addressee)?),
            None => Ok(true),
        }
    }

    /// Which of an order's parts exist.
    fn find_existing_parts(
        &self,
        order: &FollowPlan,
        chosen: ResolvedAddressee,
    ) -> Result<FollowResponse> {
        let host_id = self.find_host(&order.host)?.map(|host| host.host_id);
        let mut result = FollowResponse {
            template_id: order.template_id.clone(),
            chosen,
            host: EnsuredHost { created: host_id.is_none(), host_id: host_id.clone() },
            streams: Vec::new(),
            subscriptions: Vec::new(),
            access: None,
            notice: None,
            plan: None,
        };
        for StreamSpec { kind, key, .. } in &order.streams {
            let found = host_id
                .as_ref()
                .map(|host| self.db.stream_with_key(host, kind, key))
                .transpose()?;
            let source_id = found.flatten().map(|stream| stream.source_id);
            result.streams.push(EnsuredStream {
                created: source_id.is_none(),
                source_id,
                stream_kind: kind.clone(),
            });
        }
        for planned in &order.subscriptions {
            let fingerprint = subscription_for_plan(planned, &result, order.start, self.now)
                .map(|it| it.fingerprint());
            let found =
                fingerprint.map(|fingerprint| self.db.subscription(&fingerprint)).transpose()?;
            let subscription_id = found.flatten().map(|found| found.subscription_id);
            result
                .subscriptions
                .push(EnsuredSubscription { created: subscription_id.is_none(), subscription_id });
        }
        Ok(result)
    }
}

/// `None` while its stream does not exist.
fn subscription_for_plan(
    planned: &PlannedSubscription,
    known: &FollowResponse,
    start: StartPosition,
    now: Timestamp,
) -> Option<Subscription> {
    let stream = known.streams.iter().find(|stream| stream.stream_kind == planned.stream_ref)?;
    Some(new_subscription(
        planned.clone(),
        known.chosen.agent_id.clone(),
        stream.source_id.clone()?,
        start,
        now,
    ))
}

/// It gets its id when it is stored.
fn new_subscription(
    PlannedSubscription { filter, tracked_resource_ref, cleanup_policy, .. }: PlannedSubscription,
    agent_id: Option<AgentId>,
    source_id: String,
    start: StartPosition,
    created_at: Timestamp,
) -> Subscription {
    let (subscription_id, retires_at) = (String::new(), cleanup_policy.at);
    Subscription {
        subscription_id,
        agent_id,
        source_id,
        filter,
        tracked_resource_ref,
        cleanup_policy,
        start,
        retires_at,
        access: Access::default(),
        approved: false,
        created_at,
    }
}

fn missing_stream_error() -> ValidationError {
    ValidationError::new("the plan subscribes to a stream that it does not have")
}

/// A null removes a setting.
fn merge_config(config: &mut Object, changes: &Object) {
    config.extend(changes.clone());
    config.retain(|_, value| !value.is_null());
}
