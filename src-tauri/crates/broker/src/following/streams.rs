//! Creates, pauses and removes streams, and stores the results of polling them.
//!
//! A *stream* is one feed of events, such as a repository's activity; the API calls it a source. It
//! belongs to a *host*, a configured account at an event provider such as GitHub. A *local* stream
//! is not polled: programs append its events. The *operator* is the user's role, as opposed to an
//! agent's.

use std::collections::BTreeMap;
use std::time::Duration;

use agentnotify_model::api::{Change, Check};
use agentnotify_model::follow::{
    AppendSummary, Audience, EventBatch, Host, Object, PollError, PollJob, SourceStatus, Stream,
    StreamEvent, TrackedResource, Visibility,
};
use agentnotify_model::text::pluralize;
use agentnotify_model::{Timestamp, ValidationError};
use agentnotify_platform::random;
use agentnotify_store::{Db, StoreError};

use super::{StreamSpec, merge_config};
use crate::{Broker, BrokerError, Requester, Result, Transaction};

const NOT_FOUND: BrokerError = BrokerError::NotFound("source");
const MAX_STREAMS: usize = 1000;
/// How long a provider's stream is still polled after its last subscriber has gone.
const IDLE_TIMEOUT: Duration = Duration::from_secs(30 * 60);
const BILLED_PROVIDER_MESSAGE: &str =
    "this provider charges for use, so that needs the operator, not the agents' token";

impl Broker {
    /// Creates a stream on a host, or returns the existing stream of that kind and key.
    pub async fn add_stream(
        &self,
        requester: Requester,
        host: Host,
        spec: StreamSpec,
    ) -> Result<Stream> {
        self.transact(move |tx| {
            let host = tx.known_host(&host.host_id)?;
            tx.ensure_stream(&requester, &host, &spec)
        })
        .await
    }

    /// Returns the streams of all hosts, including what agents may not see of private ones.
    pub async fn streams(&self) -> Result<Vec<Stream>> {
        Ok(self.0.store.read(|db| db.streams(None)).await?)
    }

    /// Returns the stream with this source id, or a not-found error.
    pub async fn stream(&self, id: String) -> Result<Stream> {
        self.0.store.read(move |db| db.stream(&id)).await?.ok_or(NOT_FOUND)
    }

    /// Applies changes to a stream's settings, where null removes a setting.
    pub async fn configure_stream(
        &self,
        requester: Requester,
        id: String,
        changes: Object,
    ) -> Result<Stream> {
        self.update_stream(requester, id, move |stream, _| {
            merge_config(&mut stream.config, &changes)
        })
        .await
    }

    /// Pauses a stream and clears its error.
    pub async fn pause_stream(&self, requester: Requester, id: String) -> Result<Stream> {
        self.update_stream(requester, id, |stream, now| {
            set_status_on_request(stream, SourceStatus::Paused, now)
        })
        .await
    }

    /// Resumes a stream if it is paused.
    pub async fn resume_stream(&self, requester: Requester, id: String) -> Result<Stream> {
        self.update_stream(requester, id, |stream, now| {
            if stream.status == SourceStatus::Paused {
                set_status_on_request(stream, SourceStatus::Active, now);
            }
        })
        .await
    }

    /// Removes a stream and its events. A stream with subscriptions needs `with_subscriptions`.
    pub async fn remove_stream(
        &self,
        requester: Requester,
        id: String,
        with_subscriptions: bool,
    ) -> Result<()> {
        self.transact(move |tx| {
            tx.editable_stream(&requester, &id)?;
            let subscriptions = tx.db.subscriptions_to(&id)?;
            if !subscriptions.is_empty() && !with_subscriptions {
                let count = pluralize(subscriptions.len() as u64, "subscription");
                return Err(BrokerError::Conflict(format!(
                    "it has {count}; --with-subscriptions removes all"
                )));
            }
            tx.push_change_once(Change::Following);
            tx.db.delete_stream(&id)?;
            tx.withdraw_unused_permission_questions()
        })
        .await
    }

    /// Appends a program's event to a local stream, and delivers it.
    pub async fn append_event(&self, id: String, event: StreamEvent) -> Result<AppendSummary> {
        self.transact(move |tx| {
            let mut stream = tx.known_stream(&id)?;
            if !stream.is_local {
                return Err(ValidationError::new(
                    "only a local source takes events; this one is its provider's",
                )
                .into());
            }
            if stream.status == SourceStatus::Paused {
                return Err(BrokerError::Conflict("this source is paused".to_owned()));
            }
            let appended = tx.append_and_deliver(&mut stream, vec![event], &[])?;
            tx.db.save_stream(&stream)?;
            Ok(appended)
        })
        .await
    }

    /// Stores the result of a successful poll and clears the stream's error. The events, their
    /// inbox entries and the checkpoint are committed together.
    pub async fn commit_batch(
        &self,
        id: String,
        EventBatch { events, checkpoint, audience, recaps }: EventBatch,
    ) -> Result<AppendSummary> {
        self.transact(move |tx| {
            let mut stream = tx.known_stream(&id)?;
            tx.set_audience(&mut stream, audience)?;
            let events = events.into_iter().map(StreamEvent::trim_to_limits).collect();
            let appended = tx.append_and_deliver(&mut stream, events, &recaps)?;
            tx.db.save_checkpoint(&id, &checkpoint)?;
            stream.last_polled_at = Some(tx.now);
            tx.set_stream_health(stream, None)?;
            Ok(appended)
        })
        .await
    }

    /// Marks a stream as failing, and notifies its subscribers if the error is permanent.
    pub async fn record_poll_error(&self, id: String, error: PollError) -> Result<()> {
        self.transact(move |tx| {
            let stream = tx.known_stream(&id)?;
            if error.is_permanent {
                tx.notify_subscribers_of_error(&stream, &error.problem)?;
            }
            tx.set_stream_health(stream, Some(error.problem))
        })
        .await
    }

    /// Returns a job for each of a host's streams that is neither local nor paused.
    pub async fn poll_jobs(&self, host_id: String) -> Result<Vec<PollJob>> {
        let read = self.0.store.read(move |db| {
            let streams = db.streams(Some(&host_id))?.into_iter();
            let polled =
                streams.filter(|stream| !stream.is_local && stream.status != SourceStatus::Paused);
            polled.map(|stream| load_poll_job(db, stream)).collect()
        });
        Ok(read.await?)
    }

    /// Returns the checks that `doctor` shows: a warning for each failing stream and each open
    /// permission, or else one passing check. Returns none while nothing is followed.
    pub async fn stream_checks(&self) -> Vec<Check> {
        const CHECK_NAME: &str = "follow";
        let streams = self.streams().await.unwrap_or_default();
        let permission_warnings = self.permission_checks().await;

        let mut checks = Vec::new();
        for Stream { source_id, stream_kind, stream_key, problem, .. } in &streams {
            let Some(problem) = problem else { continue };
            let detail = format!("{stream_kind} of {stream_key}: {problem}");
            let remedy =
                format!("It keeps trying. To try now: agentnotify source poll {source_id}");
            checks.push(Check::warning(CHECK_NAME, detail, remedy));
        }
        checks.extend(permission_warnings);
        if checks.is_empty() && !streams.is_empty() {
            let count = pluralize(streams.len() as u64, "source");
            checks.push(Check::ok(CHECK_NAME, format!("{count}, none in error")));
        }
        checks
    }

    async fn update_stream(
        &self,
        requester: Requester,
        id: String,
        change: impl FnOnce(&mut Stream, Timestamp) + Send + 'static,
    ) -> Result<Stream> {
        self.transact(move |tx| {
            let mut stream = tx.editable_stream(&requester, &id)?;
            change(&mut stream, tx.now);
            tx.save_stream(&stream)?;
            Ok(stream)
        })
        .await
    }
}

impl Transaction<'_> {
    /// Returns the stream with this source id, or a not-found error.
    pub(super) fn known_stream(&self, id: &str) -> Result<Stream> {
        self.db.stream(id)?.ok_or(NOT_FOUND)
    }

    /// Finds or creates a stream. Creating a stream that its provider bills for needs the operator.
    pub(super) fn ensure_stream(
        &mut self,
        requester: &Requester,
        host: &Host,
        spec: &StreamSpec,
    ) -> Result<Stream> {
        if let Some(stream) = self.db.stream_with_key(&host.host_id, &spec.kind, &spec.key)? {
            return Ok(stream);
        }
        if spec.is_billed {
            requester.require_operator(BILLED_PROVIDER_MESSAGE)?;
        }
        if self.db.streams(None)?.len() >= MAX_STREAMS {
            return Err(BrokerError::Conflict(format!(
                "there can be at most {MAX_STREAMS} sources"
            )));
        }
        let mut stream = Stream {
            source_id: random::tagged_id("src"),
            host_id: host.host_id.clone(),
            stream_kind: spec.kind.clone(),
            stream_key: spec.key.clone(),
            source_type: spec.source_type.clone(),
            is_local: spec.is_local,
            config: Object::new(),
            status: SourceStatus::Active,
            problem: None,
            last_polled_at: None,
            last_offset: 0,
            audience: Audience::default(),
            sealed_through: 0,
            idle_since: None,
            is_dormant: false,
            created_at: self.now,
        };
        merge_config(&mut stream.config, &spec.config);
        self.save_stream(&stream)?;
        Ok(stream)
    }

    /// Pauses the streams that have had no subscribers for [`IDLE_TIMEOUT`]. Returns when the next
    /// idle stream reaches that timeout, if there is one.
    pub(super) fn pause_idle_streams(&mut self) -> Result<Option<Timestamp>> {
        let mut deadlines = Vec::new();
        for mut stream in self.db.streams(None)? {
            if stream.is_local
                || stream.status == SourceStatus::Paused
                || self.db.has_subscribers(&stream.source_id)?
            {
                continue;
            }
            let before = stream.clone();
            let idle_since = stream.idle_since.unwrap_or(self.now);
            stream.idle_since = Some(idle_since);
            let deadline = idle_since + IDLE_TIMEOUT;
            if deadline > self.now {
                deadlines.push(deadline);
            } else {
                stream.status = SourceStatus::Paused;
                stream.is_dormant = true;
                stream.problem = None;
            }
            if stream != before {
                self.save_stream(&stream)?;
            }
        }
        Ok(deadlines.into_iter().min())
    }

    /// Stores a stream, and announces the change on the broker's change feed.
    pub(super) fn save_stream(&mut self, stream: &Stream) -> Result<()> {
        self.push_change_once(Change::Following);
        Ok(self.db.save_stream(stream)?)
    }

    /// Returns a stream that the requester may change. All agents share one token, which does not
    /// show whether its holder may read a private stream, or is a stream's only follower. So a
    /// stream that is private or followed needs the operator.
    fn editable_stream(&self, requester: &Requester, id: &str) -> Result<Stream> {
        let stream = self.known_stream(id)?;
        if stream.audience.visibility == Visibility::Private {
            requester.require_operator("this source is private, so that needs the operator")?;
        }
        if !self.db.subscriptions_to(id)?.is_empty() {
            requester.require_operator(
                "this source is followed, so that needs the operator; unfollow ends its events",
            )?;
        }
        Ok(stream)
    }

    /// Stores a stream with the outcome of its poll, and announces it only if the outcome changed.
    /// A stream that was paused during the poll stays paused.
    fn set_stream_health(&mut self, mut stream: Stream, problem: Option<String>) -> Result<()> {
        if stream.status == SourceStatus::Paused || stream.problem == problem {
            return Ok(self.db.save_stream(&stream)?);
        }
        stream.status = if problem.is_some() { SourceStatus::Error } else { SourceStatus::Active };
        stream.problem = problem;
        self.save_stream(&stream)
    }
}

/// Sets the status that a command asked for, clears the stream's error and restarts its idle
/// timeout. The stream is no longer dormant, so a new subscriber does not undo a pause.
fn set_status_on_request(stream: &mut Stream, status: SourceStatus, now: Timestamp) {
    stream.status = status;
    stream.is_dormant = false;
    stream.problem = None;
    if stream.idle_since.is_some() {
        stream.idle_since = Some(now);
    }
}

/// Reads a stream's checkpoint (how far it has been polled) and the resources, such as pull
/// requests, that its subscriptions track.
fn load_poll_job(db: Db<'_>, stream: Stream) -> std::result::Result<PollJob, StoreError> {
    // The subscriptions are ordered oldest first, so a resource's first one sets
    // `first_subscribed_at`, and each later one overwrites `last_subscribed_at`.
    let subscriptions = db.subscriptions_to(&stream.source_id)?;
    let mut tracked = BTreeMap::new();
    for subscription in &subscriptions {
        if let Some(resource) = subscription.tracked_resource_ref.clone() {
            let at = subscription.created_at;
            let first = TrackedResource {
                resource: resource.clone(),
                first_subscribed_at: at,
                last_subscribed_at: at,
            };
            tracked.entry(resource).or_insert(first).last_subscribed_at = at;
        }
    }
    Ok(PollJob {
        checkpoint: db.checkpoint(&stream.source_id)?,
        followed_since: subscriptions.first().map(|oldest| oldest.created_at),
        tracked: tracked.into_values().collect(),
        stream,
    })
}
