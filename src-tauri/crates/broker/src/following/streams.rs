//! Streams: making them, resting them, and taking in what their modules find.

use std::collections::BTreeMap;
use std::time::Duration;

use agentnotify_model::api::{Change, Check};
use agentnotify_model::follow::{
    AppendSummary, Audience, EventBatch, Host, Object, PollError, PollJob, SourceStatus, Stream,
    StreamEvent, TrackedResource,
};
use agentnotify_model::text::pluralize;
use agentnotify_model::{Timestamp, ValidationError};
use agentnotify_platform::random;
use agentnotify_store::{Db, StoreError};

use super::{StreamSpec, merge_config};
use crate::{Broker, BrokerError, Requester, Result, Transaction};

const NOT_FOUND: BrokerError = BrokerError::NotFound("source");
const MAX_STREAMS: usize = 1000;
/// A provider's stream is polled for this long after its last subscriber has gone.
const IDLE_TIMEOUT: Duration = Duration::from_secs(30 * 60);
const BILLED_PROVIDER_MESSAGE: &str =
    "this provider charges for use, so that needs the operator, not the agents' token";

impl Broker {
    pub async fn add_stream(
        &self,
        asker: Requester,
        host: Host,
        spec: StreamSpec,
    ) -> Result<Stream> {
        self.transact(move |tx| {
            let host = tx.known_host(&host.host_id)?;
            tx.ensure_stream(&asker, &host, &spec)
        })
        .await
    }

    pub async fn streams(&self) -> Result<Vec<Stream>> {
        Ok(self.0.store.read(|db| db.streams(None)).await?)
    }

    pub async fn stream(&self, id: String) -> Result<Stream> {
        self.0.store.read(move |db| db.stream(&id)).await?.ok_or(NOT_FOUND)
    }

    pub async fn configure_stream(&self, id: String, changes: Object) -> Result<Stream> {
        self.update_stream(id, move |stream, _| merge_config(&mut stream.config, &changes)).await
    }

    pub async fn set_stream_paused(&self, id: String, paused: bool) -> Result<Stream> {
        self.update_stream(id, move |stream, now| {
            if paused || stream.status == SourceStatus::Paused {
                stream.status = if paused { SourceStatus::Paused } else { SourceStatus::Active };
                (stream.is_dormant, stream.problem) = (false, None);
                stream.idle_since = stream.idle_since.map(|_| now);
            }
        })
        .await
    }

    pub async fn remove_stream(
        &self,
        asker: Requester,
        id: String,
        with_subscriptions: bool,
    ) -> Result<()> {
        self.transact(move |tx| {
            tx.known_stream(&id)?;
            let subscriptions = tx.db.subscriptions_to(&id)?;
            let subscribers = subscriptions.len() as u64;
            if subscribers > 0 && !with_subscriptions {
                let count = pluralize(subscribers, "subscription");
                return Err(BrokerError::Conflict(format!(
                    "it has {count}; --with-subscriptions removes all"
                )));
            }
            if subscriptions.iter().any(|subscription| subscription.agent_id.is_none()) {
                asker.require_operator("the person follows this source too")?;
            }
            tx.push_change_once(Change::Following);
            tx.db.delete_stream(&id)?;
            tx.withdraw_unused_permission_questions()
        })
        .await
    }

    /// A producer's event, for a local stream.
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
            Ok(tx.db.save_stream(&stream).map(|()| appended)?)
        })
        .await
    }

    /// The events, their entries and the checkpoint are stored together.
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
            tx.set_stream_health(stream, None).map(|()| appended)
        })
        .await
    }

    pub async fn record_poll_error(&self, id: String, trouble: PollError) -> Result<()> {
        self.transact(move |tx| {
            let stream = tx.known_stream(&id)?;
            if trouble.is_permanent {
                tx.notify_subscribers_of_error(&stream, &trouble.problem)?;
            }
            tx.set_stream_health(stream, Some(trouble.problem))
        })
        .await
    }

    pub async fn poll_jobs(&self, host: String) -> Result<Vec<PollJob>> {
        let read = self.0.store.read(move |db| {
            let streams = db.streams(Some(&host))?.into_iter();
            let polled =
                streams.filter(|stream| !stream.is_local && stream.status != SourceStatus::Paused);
            polled.map(|stream| load_poll_job(db, stream)).collect()
        });
        Ok(read.await?)
    }

    /// None while nothing is followed.
    pub async fn stream_checks(&self) -> Vec<Check> {
        const CHECK_NAME: &str = "follow";
        let streams = self.streams().await.unwrap_or_default();
        let waiting = self.permission_checks().await;
        let failing = streams.iter().filter_map(|stream| {
            let detail = format!(
                "{} of {}: {}",
                stream.stream_kind,
                stream.stream_key,
                stream.problem.as_ref()?
            );
            Some(Check::warning(
                CHECK_NAME,
                detail,
                format!(
                    "It keeps trying. To try now: agentnotify source poll {}",
                    stream.source_id
                ),
            ))
        });
        match Vec::from_iter(failing.chain(waiting)) {
            none if none.is_empty() && !streams.is_empty() => {
                vec![Check::ok(
                    CHECK_NAME,
                    format!("{}, none in error", pluralize(streams.len() as u64, "source")),
                )]
            }
            failing => failing,
        }
    }

    async fn update_stream(
        &self,
        id: String,
        change: impl FnOnce(&mut Stream, Timestamp) + Send + 'static,
    ) -> Result<Stream> {
        self.transact(move |tx| {
            let mut stream = tx.known_stream(&id)?;
            change(&mut stream, tx.now);
            tx.save_stream(&stream).map(|()| stream)
        })
        .await
    }
}

impl Transaction<'_> {
    pub(super) fn known_stream(&self, id: &str) -> Result<Stream> {
        self.db.stream(id)?.ok_or(NOT_FOUND)
    }

    pub(super) fn ensure_stream(
        &mut self,
        asker: &Requester,
        host: &Host,
        spec: &StreamSpec,
    ) -> Result<Stream> {
        if let Some(stream) = self.db.stream_with_key(&host.host_id, &spec.kind, &spec.key)? {
            return Ok(stream);
        }
        if spec.is_billed {
            asker.require_operator(BILLED_PROVIDER_MESSAGE)?;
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
        self.save_stream(&stream).map(|()| stream)
    }

    /// Tells when the next one will have been idle for long enough.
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
            match *stream.idle_since.get_or_insert(self.now) + IDLE_TIMEOUT {
                later if later > self.now => deadlines.push(later),
                _ => {
                    (stream.status, stream.is_dormant, stream.problem) =
                        (SourceStatus::Paused, true, None)
                }
            }
            if stream != before {
                self.save_stream(&stream)?;
            }
        }
        Ok(deadlines.into_iter().min())
    }

    pub(super) fn save_stream(&mut self, stream: &Stream) -> Result<()> {
        self.push_change_once(Change::Following);
        Ok(self.db.save_stream(stream)?)
    }

    /// It may have been paused while its poll was under way.
    fn set_stream_health(&mut self, mut stream: Stream, problem: Option<String>) -> Result<()> {
        if stream.status == SourceStatus::Paused || stream.problem == problem {
            return Ok(self.db.save_stream(&stream)?);
        }
        stream.status = if problem.is_some() { SourceStatus::Error } else { SourceStatus::Active };
        stream.problem = problem;
        self.save_stream(&stream)
    }
}

fn load_poll_job(db: Db<'_>, stream: Stream) -> std::result::Result<PollJob, StoreError> {
    let (subscriptions, mut tracked) = (db.subscriptions_to(&stream.source_id)?, BTreeMap::new());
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
