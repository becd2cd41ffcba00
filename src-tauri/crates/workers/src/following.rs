//! Connects the modules for event providers, such as GitHub, to the broker, which knows no
//! provider.
//!
//! A *host* is a configured account at a provider. A *stream*, which the API calls a source, is one
//! feed of events there. A *template*, such as `github.pr`, is a ready-made way to follow
//! something. The *operator* is the user's role, as opposed to an agent's.
//!
//! [`FollowService`] has a module validate each request about hosts, sources and subscriptions
//! before the broker applies it (see [`catalog`]). It also runs one task for each host, in which
//! the module polls its provider (see [`context`]).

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

/// How long `source poll` waits for the poll's result.
const POLL_TIMEOUT: Duration = Duration::from_secs(60);

/// The entry point for requests about following, and the worker that polls providers. Clones are
/// cheap.
#[derive(Clone)]
pub struct FollowService {
    /// The providers that can be followed.
    pub catalog: Catalog,
    broker: Broker,
    vault: Arc<Vault>,
    network: Arc<Network>,
    poll_requests: PollRequests,
}

impl FollowService {
    /// Creates the service. Nothing is polled until [`Self::run`] is called.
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

    /// Expands the request's template, and creates whichever of its host, streams and subscriptions
    /// are missing.
    pub async fn follow(
        &self,
        requester: Requester,
        request: FollowRequest,
    ) -> Result<FollowResponse> {
        let (follow_plan, _) = self.build_plan(request).await?;
        self.broker.follow(requester, follow_plan).await
    }

    /// Returns what [`Self::follow`] would find and create, along with the plan.
    pub async fn preview(
        &self,
        requester: Requester,
        request: FollowRequest,
    ) -> Result<FollowResponse> {
        let (follow_plan, plan) = self.build_plan(request).await?;
        Ok(FollowResponse {
            plan: Some(plan),
            ..self.broker.preview_follow(requester, follow_plan).await?
        })
    }

    /// Removes the subscriptions that [`Self::follow`] makes for this request. Returns how many
    /// there were, and whose they were.
    pub async fn unfollow(
        &self,
        requester: Requester,
        request: FollowRequest,
    ) -> Result<(u64, ResolvedAddressee)> {
        let (follow_plan, _) = self.build_plan(request).await?;
        self.broker.unfollow(requester, follow_plan).await
    }

    /// Records the git remotes of the folder in which a local session began, unless they are
    /// already recorded.
    pub async fn record_checkout(&self, agent: AgentId, cwd: Option<String>) -> Result<()> {
        if !self.broker.is_checkout_unrecorded(agent.clone()).await? {
            return Ok(());
        }
        let remotes = match cwd {
            Some(cwd) => crate::blocking::run(move || git::remotes(&cwd)).await,
            None => Vec::new(),
        };
        self.broker.record_checkout(agent, remotes).await
    }

    /// Creates or changes a host, and stores its token if the draft has one. A token needs the
    /// operator.
    pub async fn add_host(&self, requester: Requester, draft: HostDraft) -> Result<Host> {
        let spec = HostSpec {
            config: self.catalog.check_host_config(&draft.host_type, draft.config)?,
            host_type: self.catalog.module(&draft.host_type)?.schema().host_type,
            host_key: check_key("hostKey", &draft.host_key)?,
            config_ref: match &draft.config_ref {
                Some(name) => Some(check_key("configRef", name)?),
                None => None,
            },
        };
        let secrets = parse_host_secrets(draft.secrets)?;
        if secrets.is_empty() {
            return self.broker.add_host(requester, spec).await;
        }
        if !requester.is_operator() {
            return Err(BrokerError::Forbidden(
                "a host's secrets need the operator, not the agents' token",
            ));
        }
        // Encrypt once and discard the result, before the host is created, so that a locked
        // keychain does not leave a host without its token.
        let placeholder_host_id = String::new();
        self.vault.seal(placeholder_host_id, &secrets).await?;
        let id = self.broker.add_host(requester, spec).await?.host_id;
        let sealed = self.vault.seal(id.clone(), &secrets).await?;
        self.broker.set_host_secrets(id, secrets.into_keys().collect(), sealed).await
    }

    /// Validates a stream with its provider's module, and adds it to its host.
    pub async fn add_stream(&self, requester: Requester, draft: StreamDraft) -> Result<Stream> {
        let host = self.broker.host(draft.host).await?;
        let spec = self.catalog.stream_spec(
            &host.host_type,
            &draft.stream_kind,
            &draft.stream_key,
            draft.config,
        )?;
        self.broker.add_stream(requester, host, spec).await
    }

    /// Validates and applies changes to a stream's settings. A billed or private stream needs the
    /// operator.
    pub async fn configure_stream(
        &self,
        requester: &Requester,
        id: String,
        changes: Object,
    ) -> Result<Stream> {
        let (stream, schema) = self.authorize_billed_stream(requester, id).await?;
        let spec = self.catalog.stream_spec(
            &schema.host_type,
            &stream.stream_kind,
            &stream.stream_key,
            changes,
        )?;
        self.broker.configure_stream(requester.clone(), stream.source_id, spec.config).await
    }

    /// Resumes a paused stream. A billed, private or followed stream needs the operator.
    pub async fn resume_stream(&self, requester: &Requester, id: String) -> Result<Stream> {
        let (stream, _) = self.authorize_billed_stream(requester, id).await?;
        self.broker.resume_stream(requester.clone(), stream.source_id).await
    }

    /// Polls a stream now and waits for the result. A billed or private stream needs the operator.
    pub async fn poll(&self, requester: &Requester, id: String) -> Result<AppendSummary> {
        let (stream, _) = self.authorize_billed_stream(requester, id).await?;
        if stream.is_local {
            return Ok(AppendSummary {
                last_offset: stream.last_offset,
                ..AppendSummary::default()
            });
        }
        if stream.status == SourceStatus::Paused {
            return Err(BrokerError::Conflict("this source is paused; resume it first".to_owned()));
        }
        check_can_see_poll_result(requester, &stream)?;
        let outcome =
            tokio::time::timeout(POLL_TIMEOUT, self.poll_requests.poll_and_wait(&stream)).await;
        // This poll may have discovered that the stream is private.
        check_can_see_poll_result(requester, &self.broker.stream(stream.source_id).await?)?;
        match outcome {
            Ok(Ok(summary)) => Ok(summary),
            Ok(Err(problem)) => Err(BrokerError::Conflict(problem)),
            Err(_elapsed) => {
                Err(BrokerError::Conflict("its poll has not ended within a minute".to_owned()))
            }
        }
    }

    /// Subscribes an agent to an existing stream, with the draft's own filter or with a template as
    /// a shortcut. Returns the subscriptions and the agent.
    pub async fn subscribe(
        &self,
        requester: Requester,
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
        let has_own_rules =
            !filter.is_null() || tracked_resource_ref.is_some() || cleanup_policy.is_some();
        let wanted = match draft.shortcut {
            Some(_) if has_own_rules => {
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
        self.broker.add_subscriptions(requester, addressee, wanted, start).await
    }

    /// Returns the description of the provider that a stream belongs to.
    pub async fn host_schema_for(&self, stream: &Stream) -> Result<HostSchema> {
        let host = self.broker.host(stream.host_id.clone()).await?;
        Ok(self.catalog.module(&host.host_type)?.schema())
    }

    /// Expands a template with the stream's key as its first word. Returns the template's
    /// subscriptions, each pointed at the source id of an existing stream.
    async fn expand_shortcut(
        &self,
        source_id: String,
        name: &str,
        arguments: Object,
    ) -> Result<Vec<PlannedSubscription>> {
        let stream = self.broker.stream(source_id).await?;
        let words =
            [self.host_schema_for(&stream).await?.host_type, name.to_owned(), stream.stream_key];
        let (_, TemplatePlan { streams, mut subscriptions, .. }) =
            self.catalog.expand_template(&words, arguments)?;
        let existing = self.broker.streams().await?;
        for subscription in &mut subscriptions {
            let is_match = |candidate: &&Stream| {
                let is_planned = streams.iter().any(|planned| {
                    planned.stream_kind == candidate.stream_kind
                        && planned.stream_key == candidate.stream_key
                });
                candidate.host_id == stream.host_id
                    && candidate.stream_kind == subscription.stream_ref
                    && is_planned
            };
            let missing = || {
                BrokerError::Conflict(format!(
                    "it needs a source of the kind {}; add that, or use follow",
                    subscription.stream_ref
                ))
            };
            subscription.stream_ref =
                existing.iter().find(is_match).ok_or_else(missing)?.source_id.clone();
        }
        Ok(subscriptions)
    }

    /// Returns a stream and its provider's description, for an action that could add to the
    /// provider's bill. Fails if the provider bills and the requester is not the operator.
    async fn authorize_billed_stream(
        &self,
        requester: &Requester,
        id: String,
    ) -> Result<(Stream, HostSchema)> {
        let stream = self.broker.stream(id).await?;
        let schema = self.host_schema_for(&stream).await?;
        if schema.is_billed && !requester.is_operator() {
            return Err(BrokerError::Forbidden(
                "this provider charges for use, so that needs the operator",
            ));
        }
        Ok((stream, schema))
    }

    /// Validates a request and expands its template. Returns the plan for the broker, and the plan
    /// as a preview shows it.
    async fn build_plan(&self, request: FollowRequest) -> Result<(FollowPlan, TemplatePlan)> {
        request.start.check()?;
        if request.me && request.addressee.agent_id.is_some() {
            return Err(ValidationError::new("--me takes the place of --agent").into());
        }
        let (template_id, mut plan) = self.catalog.expand_template(&request.words, request.args)?;
        if let Some(name) = &request.config_ref {
            let name = check_key("configRef", name)?;
            let hosts = self.broker.hosts().await?;
            let is_match = |host: &Host| {
                host.host_type == plan.host.host_type
                    && (host.host_key == name || host.config_ref.as_ref() == Some(&name))
            };
            plan.host.host_key =
                hosts.into_iter().find(is_match).ok_or(BrokerError::NotFound("host"))?.host_key;
        }
        let (host, streams) = self.catalog.plan_specs(&plan, request.config)?;
        let follow_plan = FollowPlan {
            template_id,
            host,
            streams,
            subscriptions: plan.subscriptions.clone(),
            start: request.start,
            addressee: if request.me { None } else { Some(request.addressee) },
            is_approved: request.allow,
        };
        Ok((follow_plan, plan))
    }
}

/// Refuses agents the result of polling a private stream, since it reveals how much happens there.
fn check_can_see_poll_result(requester: &Requester, stream: &Stream) -> Result<()> {
    if stream.audience.visibility == Visibility::Private && !requester.is_operator() {
        return Err(BrokerError::Forbidden("this source is private, so that needs the operator"));
    }
    Ok(())
}

/// Validates a host's secrets. The only secret is `token`, which must be one word of printable
/// ASCII.
fn parse_host_secrets(given: std::collections::BTreeMap<String, String>) -> Result<Secrets> {
    let mut secrets = Secrets::new();
    for (name, value) in given {
        if name != "token" {
            return Err(ValidationError::new("a host's only secret is named token").into());
        }
        let token = value.trim();
        let is_valid = (1..=Secret::MAX_CHARS).contains(&token.len())
            && token.bytes().all(|byte| byte.is_ascii_graphic());
        if !is_valid {
            let problem = "a token is one word of up to 16,384 ASCII characters";
            return Err(ValidationError::new(problem).into());
        }
        secrets.insert(name, Secret::new(token));
    }
    Ok(secrets)
}
