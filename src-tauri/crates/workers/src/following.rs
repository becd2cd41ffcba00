//! Between the providers' modules and the broker: has the first check what is asked for, and runs
//! them for each host.

mod catalog;
mod context;
#[cfg(test)]
mod tests;

use std::sync::Arc;
use std::time::Duration;

use agentnotify_broker::{Broker, BrokerError, FollowPlan, HostSpec, Requester, Result, Vault};
use agentnotify_model::ValidationError;
use agentnotify_model::agent::AgentId;
use agentnotify_model::follow::{
    AppendSummary, FollowRequest, FollowResponse, Host, HostDraft, HostSchema, Object,
    PlannedSubscription, SourceStatus, Stream, StreamDraft, Subscription, SubscriptionDraft,
    TemplatePlan, Visibility, check_key,
};
use agentnotify_model::inbox::ResolvedAddressee;
use agentnotify_model::secret::{Secret, Secrets};
use agentnotify_net::Network;
use agentnotify_platform::git;
pub use agentnotify_sources::MODULES;
pub use catalog::Catalog;
use context::PollRequests;

const POLL_TIMEOUT: Duration = Duration::from_secs(60);

/// Clones are cheap.
#[derive(Clone)]
pub struct FollowService {
    pub catalog: Catalog,
    broker: Broker,
    vault: Arc<Vault>,
    network: Arc<Network>,
    poll_requests: PollRequests,
}

impl FollowService {
    pub fn new(
        catalog: Catalog,
        broker: &Broker,
        vault: Arc<Vault>,
        network: Arc<Network>,
    ) -> Self {
        Self {
            catalog,
            broker: broker.clone(),
            vault,
            network,
            poll_requests: PollRequests::default(),
        }
    }

    pub async fn follow(&self, asker: Requester, request: FollowRequest) -> Result<FollowResponse> {
        self.broker.follow(asker, self.build_plan(request).await?.0).await
    }

    pub async fn preview(
        &self,
        asker: Requester,
        request: FollowRequest,
    ) -> Result<FollowResponse> {
        let (order, plan) = self.build_plan(request).await?;
        Ok(FollowResponse { plan: Some(plan), ..self.broker.preview_follow(asker, order).await? })
    }

    pub async fn unfollow(
        &self,
        asker: Requester,
        request: FollowRequest,
    ) -> Result<(u64, ResolvedAddressee)> {
        self.broker.unfollow(asker, self.build_plan(request).await?.0).await
    }

    /// Reads the remotes of the folder in which a local session began, unless that has been done.
    pub async fn record_checkout(&self, agent: AgentId, cwd: Option<String>) -> Result<()> {
        if !self.broker.is_checkout_unrecorded(agent.clone()).await? {
            return Ok(());
        }
        let reading = tokio::task::spawn_blocking(move || cwd.as_deref().map(git::remotes));
        let remotes = reading.await.ok().flatten().unwrap_or_default();
        self.broker.record_checkout(agent, remotes).await
    }

    pub async fn add_host(&self, asker: Requester, draft: HostDraft) -> Result<Host> {
        let spec = HostSpec {
            config: self.catalog.check_host_config(&draft.host_type, draft.config)?,
            host_type: self.catalog.module(&draft.host_type)?.schema().host_type,
            host_key: check_key("hostKey", &draft.host_key)?,
            config_ref: draft.config_ref.map(|name| check_key("configRef", &name)).transpose()?,
        };
        let secrets = parse_host_secrets(draft.secrets)?;
        if secrets.is_empty() {
            return self.broker.add_host(asker, spec).await;
        }
        if !asker.is_operator() {
            return Err(BrokerError::Forbidden(
                "a host's secrets need the operator, not the agents' token",
            ));
        }
        // So that a locked keychain leaves no host without its token.
        self.vault.seal(String::new(), &secrets).await?;
        let id = self.broker.add_host(asker, spec).await?.host_id;
        let sealed = self.vault.seal(id.clone(), &secrets).await?;
        self.broker.set_host_secrets(id, secrets.into_keys().collect(), sealed).await
    }

    pub async fn add_stream(&self, asker: Requester, draft: StreamDraft) -> Result<Stream> {
        let host = self.broker.host(draft.host).await?;
        let spec = self.catalog.stream_spec(
            &host.host_type,
            &draft.stream_kind,
            &draft.stream_key,
            draft.config,
        )?;
        self.broker.add_stream(asker, host, spec).await
    }

    pub async fn configure_stream(
        &self,
        asker: &Requester,
        id: String,
        changes: Object,
    ) -> Result<Stream> {
        let (stream, schema) = self.authorize_billed_stream(asker, id).await?;
        let spec = self.catalog.stream_spec(
            &schema.host_type,
            &stream.stream_kind,
            &stream.stream_key,
            changes,
        )?;
        self.broker.configure_stream(stream.source_id, spec.config).await
    }

    pub async fn resume_stream(&self, asker: &Requester, id: String) -> Result<Stream> {
        self.broker
            .set_stream_paused(self.authorize_billed_stream(asker, id).await?.0.source_id, false)
            .await
    }

    /// Has it polled now, and waits for that.
    pub async fn poll(&self, asker: &Requester, id: String) -> Result<AppendSummary> {
        let (stream, _) = self.authorize_billed_stream(asker, id).await?;
        if stream.is_local {
            return Ok(AppendSummary {
                last_offset: stream.last_offset,
                ..AppendSummary::default()
            });
        }
        if stream.status == SourceStatus::Paused {
            return Err(BrokerError::Conflict("this source is paused; resume it first".to_owned()));
        }
        check_can_see_poll_result(asker, &stream)?;
        let outcome =
            tokio::time::timeout(POLL_TIMEOUT, self.poll_requests.poll_and_wait(&stream)).await;
        // This poll may be the one that finds it private.
        check_can_see_poll_result(asker, &self.broker.stream(stream.source_id).await?)?;
        outcome
            .unwrap_or_else(|_| Err("its poll has not ended within a minute".to_owned()))
            .map_err(BrokerError::Conflict)
    }

    pub async fn subscribe(
        &self,
        asker: Requester,
        draft: SubscriptionDraft,
    ) -> Result<(Vec<Subscription>, ResolvedAddressee)> {
        let SubscriptionDraft {
            addressee,
            source_id,
            filter,
            tracked_resource_ref,
            cleanup_policy,
            start,
            ..
        } = draft;
        let wanted = match draft.shortcut {
            Some(_)
                if !filter.is_null()
                    || tracked_resource_ref.is_some()
                    || cleanup_policy.is_some() =>
            {
                return Err(ValidationError::new(
                    "a shortcut brings its own filter, ref and cleanup policy",
                )
                .into());
            }
            Some(name) => self.expand_shortcut(source_id, &name, draft.shortcut_args).await?,
            None => {
                let cleanup_policy = cleanup_policy.unwrap_or_default();
                vec![PlannedSubscription {
                    stream_ref: source_id,
                    filter,
                    tracked_resource_ref,
                    cleanup_policy,
                }]
            }
        };
        self.broker.add_subscriptions(asker, addressee, wanted, start).await
    }

    pub async fn host_schema_for(&self, stream: &Stream) -> Result<HostSchema> {
        Ok(self
            .catalog
            .module(&self.broker.host(stream.host_id.clone()).await?.host_type)?
            .schema())
    }

    /// A template's subscriptions on streams that exist. The stream's key is its first word.
    async fn expand_shortcut(
        &self,
        source: String,
        name: &str,
        arguments: Object,
    ) -> Result<Vec<PlannedSubscription>> {
        let stream = self.broker.stream(source).await?;
        let words =
            [self.host_schema_for(&stream).await?.host_type, name.to_owned(), stream.stream_key];
        let (_, TemplatePlan { streams, mut subscriptions, .. }) =
            self.catalog.expand_template(&words, arguments)?;
        let existing = self.broker.streams().await?;
        for subscription in &mut subscriptions {
            let is_it = |it: &&Stream| {
                let is_planned = streams.iter().any(|planned| {
                    planned.stream_kind == it.stream_kind && planned.stream_key == it.stream_key
                });
                it.host_id == stream.host_id
                    && it.stream_kind == subscription.stream_ref
                    && is_planned
            };
            let missing = || {
                BrokerError::Conflict(format!(
                    "it needs a source of the kind {}; add that, or use follow",
                    subscription.stream_ref
                ))
            };
            subscription.stream_ref =
                existing.iter().find(is_it).ok_or_else(missing)?.source_id.clone();
        }
        Ok(subscriptions)
    }

    /// For whatever could add to a provider's bill.
    async fn authorize_billed_stream(
        &self,
        asker: &Requester,
        id: String,
    ) -> Result<(Stream, HostSchema)> {
        let stream = self.broker.stream(id).await?;
        let schema = self.host_schema_for(&stream).await?;
        if schema.is_billed && !asker.is_operator() {
            return Err(BrokerError::Forbidden(
                "this provider charges for use, so that needs the operator",
            ));
        }
        Ok((stream, schema))
    }

    async fn build_plan(&self, request: FollowRequest) -> Result<(FollowPlan, TemplatePlan)> {
        request.start.check()?;
        if request.me && request.addressee.agent_id.is_some() {
            return Err(ValidationError::new("--me takes the place of --agent").into());
        }
        let (template_id, mut plan) = self.catalog.expand_template(&request.words, request.args)?;
        if let Some(name) =
            request.config_ref.map(|name| check_key("configRef", &name)).transpose()?
        {
            let hosts = self.broker.hosts().await?;
            let is_it = |host: &Host| {
                host.host_type == plan.host.host_type
                    && [Some(&host.host_key), host.config_ref.as_ref()].contains(&Some(&name))
            };
            plan.host.host_key =
                hosts.into_iter().find(is_it).ok_or(BrokerError::NotFound("host"))?.host_key;
        }
        let (host, streams) = self.catalog.plan_specs(&plan, request.config)?;
        let addressee = (!request.me).then_some(request.addressee);
        Ok((
            FollowPlan {
                template_id,
                host,
                streams,
                subscriptions: plan.subscriptions.clone(),
                start: request.start,
                addressee,
                is_approved: request.allow,
            },
            plan,
        ))
    }
}

/// Keeps agents from the result of a poll, which tells how much happens in a private stream.
fn check_can_see_poll_result(asker: &Requester, stream: &Stream) -> Result<()> {
    if stream.audience.visibility == Visibility::Private && !asker.is_operator() {
        return Err(BrokerError::Forbidden("this source is private, so that needs the operator"));
    }
    Ok(())
}

fn parse_host_secrets(given: std::collections::BTreeMap<String, String>) -> Result<Secrets> {
    let checked = |(name, value): (String, String)| match value.trim() {
        _ if name != "token" => {
            Err(ValidationError::new("a host's only secret is named token").into())
        }
        value
            if (1..=Secret::MAX_CHARS).contains(&value.len())
                && value.bytes().all(|byte| byte.is_ascii_graphic()) =>
        {
            Ok((name, Secret::new(value)))
        }
        _ => {
            Err(ValidationError::new("a token is one word of up to 16,384 ASCII characters").into())
        }
    };
    given.into_iter().map(checked).collect()
}
