//! Running each host's module, and what that is given.

use std::collections::HashMap;

use agentnotify_broker::FeedReader;
use agentnotify_model::Timestamp;
use agentnotify_model::api::Change;
use agentnotify_model::follow::{AppendSummary, EventBatch, Host, PollError, PollJob, Stream};
use agentnotify_model::secret::Secret;
use agentnotify_net::Network;
use agentnotify_sources::{BoxFuture, SourceContext, SourceSignal};
use tokio::sync::broadcast::error::RecvError;
use tokio::sync::{Mutex, broadcast};
use tokio_util::task::AbortOnDropHandle;

use super::FollowService;
use crate::supervisor::supervise;
use crate::wait;

type PollResult = Result<AppendSummary, String>;

/// Polls that someone waits for.
#[derive(Clone)]
pub struct PollRequests {
    /// The host, and its stream.
    requests: broadcast::Sender<(String, String)>,
    results: broadcast::Sender<(String, PollResult)>,
}

struct HostContext {
    following: FollowService,
    host: Host,
    signal_receivers: Mutex<(FeedReader, broadcast::Receiver<(String, String)>)>,
}

impl FollowService {
    /// One task for each host, begun anew when that changes.
    pub async fn run(self) {
        let mut feed = self.broker.subscribe();
        let mut served = HashMap::<String, (Host, AbortOnDropHandle<()>)>::new();
        loop {
            match self.broker.hosts().await {
                Ok(hosts) => {
                    // A reset may stand for a host's change or its removal.
                    served.retain(|_, (host, _)| hosts.contains(host));
                    for host in hosts {
                        let Ok(module) = self.catalog.module(&host.host_type) else { continue };
                        served.entry(host.host_id.clone()).or_insert_with(|| {
                            let station = HostContext::new(self.clone(), host.clone());
                            let broker = self.broker.clone();
                            let task = tokio::spawn(async move {
                                supervise(broker, "following a host", || module.run(&station))
                                    .await;
                            });
                            (host, AbortOnDropHandle::new(task))
                        });
                    }
                }
                Err(error) => tracing::warn!("could not read the hosts: {error}"),
            }
            let change = wait::for_change(&mut feed, |it| matches!(it, Change::Host { .. })).await;
            if let Change::Host { host_id } = change {
                served.remove(&host_id);
            }
        }
    }
}

impl Default for PollRequests {
    fn default() -> Self {
        Self { requests: broadcast::Sender::new(64), results: broadcast::Sender::new(64) }
    }
}

impl PollRequests {
    pub async fn poll_and_wait(&self, stream: &Stream) -> PollResult {
        let mut ended = self.results.subscribe();
        // A host's task that has yet to start polls at once anyway.
        let _ = self.requests.send((stream.host_id.clone(), stream.source_id.clone()));
        loop {
            match ended.recv().await {
                Ok((source, outcome)) if source == stream.source_id => return outcome,
                Err(RecvError::Closed) => return Err("the broker is stopping".to_owned()),
                _ => {}
            }
        }
    }
}

impl HostContext {
    fn new(following: FollowService, host: Host) -> Self {
        let calls = Mutex::new((
            following.broker.subscribe(),
            following.poll_requests.requests.subscribe(),
        ));
        Self { following, host, signal_receivers: calls }
    }

    /// As a rule, nobody waits for it.
    fn publish_poll_result(&self, source: &str, outcome: PollResult) {
        let _ = self.following.poll_requests.results.send((source.to_owned(), outcome));
    }
}

impl SourceContext for HostContext {
    fn host(&self) -> &Host {
        &self.host
    }

    fn network(&self) -> &Network {
        &self.following.network
    }

    fn now(&self) -> Timestamp {
        self.following.broker.now()
    }

    fn token(&self) -> BoxFuture<'_, Result<Option<Secret>, PollError>> {
        Box::pin(async {
            let secrets = self.following.vault.unseal(self.host.host_id.clone()).await;
            Ok(secrets.map_err(transient_error)?.remove("token"))
        })
    }

    fn poll_jobs(&self) -> BoxFuture<'_, Vec<PollJob>> {
        Box::pin(async {
            // "None" would have a module give up its place at its provider.
            loop {
                match self.following.broker.poll_jobs(self.host.host_id.clone()).await {
                    Ok(duties) => return duties,
                    Err(error) => tracing::warn!("could not read a host's streams: {error}"),
                }
                tokio::time::sleep(agentnotify_model::MINUTE).await;
            }
        })
    }

    fn next_signal(&self) -> BoxFuture<'_, SourceSignal> {
        Box::pin(async {
            let (feed, asked) = &mut *self.signal_receivers.lock().await;
            loop {
                tokio::select! {
                    event = feed.next() => if matches!(event.change, Change::Following | Change::Reset) {
                        feed.skip_to_now();
                        return SourceSignal::JobsChanged;
                    },
                    asked = asked.recv() => if let Ok((host, source)) = asked && host == self.host.host_id {
                        return SourceSignal::PollNow(source);
                    },
                }
            }
        })
    }

    fn commit<'a>(
        &'a self,
        source_id: &'a str,
        harvest: EventBatch,
    ) -> BoxFuture<'a, Result<(), PollError>> {
        Box::pin(async move {
            let outcome = self
                .following
                .broker
                .commit_batch(source_id.to_owned(), harvest)
                .await
                .map_err(transient_error);
            self.publish_poll_result(source_id, outcome.clone().map_err(|trouble| trouble.problem));
            outcome.map(drop)
        })
    }

    fn report_error<'a>(&'a self, source_id: &'a str, trouble: PollError) -> BoxFuture<'a, ()> {
        Box::pin(async move {
            let problem = trouble.problem.clone();
            if let Err(error) =
                self.following.broker.record_poll_error(source_id.to_owned(), trouble).await
            {
                tracing::warn!("could not record a stream's trouble: {error}");
            }
            self.publish_poll_result(source_id, Err(problem));
        })
    }
}

fn transient_error(error: agentnotify_broker::BrokerError) -> PollError {
    PollError { problem: error.to_string(), is_permanent: false }
}
