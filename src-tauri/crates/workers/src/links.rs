//! Keeps each link's child process running, and lets the other workers talk to its far end.

mod heartbeat;
mod launch;
mod missing;
mod session;

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use agentnotify_broker::Broker;
use agentnotify_client::link::{FromFarEnd, ToFarEnd};
use agentnotify_model::Timestamp;
use agentnotify_model::agent::{AgentId, WatchSpec};
use agentnotify_model::api::Change;
use agentnotify_model::link::{FarEnd, Link, LinkName, LinkState, LinkStatus, StoredLink};
use agentnotify_model::location::{FarPane, TerminalLocation};
use agentnotify_model::wake::{TypingRequest, WakeError};
use agentnotify_platform::tool::ToolError;
use launch::{LinkError, sanitize_remote_text};
use session::{FarEndRequest, LinkSession};
use tokio::io::DuplexStream;
use tokio::sync::{Notify, mpsc, oneshot, watch};
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;
use tokio_util::task::AbortOnDropHandle;

use crate::supervisor::supervise;
use crate::wait;

const MIN_RETRY_DELAY: Duration = Duration::from_millis(250);
const MAX_RETRY_DELAY: Duration = Duration::from_secs(60);
/// A link that ends sooner is not given a fresh start, so that one which keeps falling slows down.
const MIN_STABLE_UPTIME: Duration = Duration::from_secs(10);

/// A sender's connection to a far end.
pub struct IncomingConnection {
    pub link: LinkName,
    pub stream: DuplexStream,
    /// Cancelled when the link ends, before the stream does.
    pub link_closed: CancellationToken,
}

/// Serves one in the background.
pub type ConnectionHandler = Arc<dyn Fn(IncomingConnection) + Send + Sync>;

type WatchedAgents = BTreeMap<AgentId, (LinkName, WatchSpec)>;
/// The agents that work or wait, each with its link.
type BusyAgents = BTreeMap<AgentId, LinkName>;

/// The contact is how much is known through a link whose connection is open.
enum Contact {
    /// The far end has yet to tell the state of its sessions.
    CatchingUp,
    CaughtUp,
    /// The far end keeps failing to tell that state, for this reason.
    Behind(String),
    Silent,
}

/// Clones are cheap.
#[derive(Clone, Default)]
pub struct Links {
    handles: Arc<Mutex<HashMap<LinkName, LinkHandle>>>,
    watched_agents: watch::Sender<WatchedAgents>,
    busy: watch::Sender<BusyAgents>,
}

#[derive(Clone)]
struct LinkHandle {
    stored: StoredLink,
    /// Closed while the link is down.
    requests: mpsc::Sender<FarEndRequest>,
    retry: Arc<Notify>,
}

impl Links {
    pub async fn run(self, broker: Broker, reception: ConnectionHandler) {
        let (mut feed, mut keepers) = (broker.subscribe(), HashMap::new());
        loop {
            match broker.stored_links().await {
                Ok(wanted) => {
                    keepers.retain(|id, _| wanted.iter().any(|stored| stored.id == *id));
                    self.lock_handles()
                        .retain(|name, _| wanted.iter().any(|stored| stored.link.name == *name));
                    for stored in wanted {
                        keepers.entry(stored.id.clone()).or_insert_with(|| {
                            let (links, owner) = (self.clone(), broker.clone());
                            let reception = Arc::clone(&reception);
                            let keep = supervise(broker.clone(), "keeping a link", move || {
                                let reception = Arc::clone(&reception);
                                links.clone().keep_connected(
                                    owner.clone(),
                                    stored.clone(),
                                    reception,
                                )
                            });
                            AbortOnDropHandle::new(tokio::spawn(keep))
                        });
                    }
                }
                Err(error) => tracing::warn!("could not read the links: {error}"),
            }
            wait::for_change(&mut feed, |change| matches!(change, Change::Link { .. })).await;
        }
    }

    /// Has a link that is not up start a new attempt, in place of its wait or of one under way.
    pub fn retry(&self, broker: &Broker, name: &LinkName) {
        if let Some(line) = self.lock_handles().get(name) {
            broker.set_link_status(
                &line.stored,
                LinkStatus::new(LinkState::Connecting, broker.now()),
            );
            line.retry.notify_one();
        }
    }

    /// Has a far end follow one of its agents. A busy one, which works or waits, also quickens
    /// its link's heartbeat.
    pub(crate) fn set_agent_watch(
        &self,
        agent: &AgentId,
        link: LinkName,
        watched: WatchSpec,
        is_busy: bool,
    ) {
        self.busy.send_if_modified(|busy| {
            if is_busy {
                busy.insert(agent.clone(), link.clone()).is_none()
            } else {
                busy.remove(agent).is_some()
            }
        });
        let entry = (link, watched);
        self.watched_agents
            .send_if_modified(|all| all.insert(agent.clone(), entry.clone()) != Some(entry));
    }

    pub(crate) fn stop_watching(&self, agent: &AgentId) {
        self.busy.send_if_modified(|busy| busy.remove(agent).is_some());
        self.watched_agents.send_if_modified(|all| all.remove(agent).is_some());
    }

    pub(crate) fn watched_agent_ids(&self) -> Vec<AgentId> {
        self.watched_agents.borrow().keys().cloned().collect()
    }

    /// Asks a far end for the panes that show a seat. With `select`, it selects the best one.
    pub(crate) async fn find_panes(
        &self,
        name: &LinkName,
        seat: &TerminalLocation,
        select: bool,
    ) -> Result<(Link, Vec<FarPane>), ToolError> {
        let seat = seat.clone().into();
        let (link, FromFarEnd::Found { panes, .. }) =
            self.call_far_end(name, move |call| ToFarEnd::Find { call, seat, select }).await?
        else {
            return Err(ToolError::new("its answer was not understood"));
        };
        let panes = panes.map_err(|reason| {
            ToolError::new(format!("on {name}, {}", sanitize_remote_text(&reason)))
        })?;
        let tidied = |FarPane { name, gap, connection }| {
            let [name, gap, connection] =
                [name, gap, connection].map(|text| text.as_deref().map(sanitize_remote_text));
            FarPane { name, gap, connection }
        };
        Ok((link, panes.into_iter().take(FarPane::MAX_PER_LOCATION).map(tidied).collect()))
    }

    /// Has a far end type for one of its agents.
    pub(crate) async fn type_if_idle(
        &self,
        name: &LinkName,
        typing: TypingRequest,
    ) -> Result<(), WakeError> {
        let asking =
            self.call_far_end(name, move |call| ToFarEnd::Type { call, typing: typing.into() });
        match tokio::time::timeout(agentnotify_terminal::TYPING_TIMEOUT * 2, asking).await {
            Ok(Ok((_, FromFarEnd::Typed { outcome, .. }))) => outcome,
            Ok(Err(obstacle)) => Err(WakeError::Failed(obstacle.to_string())),
            _ => Err(WakeError::Failed(format!(
                "{name} did not answer; its agentnotify may be too old"
            ))),
        }
    }

    async fn call_far_end(
        &self,
        name: &LinkName,
        message: impl FnOnce(u32) -> ToFarEnd + Send + 'static,
    ) -> Result<(Link, FromFarEnd), ToolError> {
        let down = || ToolError::new(format!("the link to {name} is down"));
        let line = self.lock_handles().get(name).cloned().ok_or_else(down)?;
        let (reply, replied) = oneshot::channel();
        line.requests
            .send(FarEndRequest { build_message: Box::new(message), reply })
            .await
            .map_err(|_| down())?;
        Ok((line.stored.link, replied.await.map_err(|_| down())?))
    }

    async fn keep_connected(
        self,
        broker: Broker,
        stored: StoredLink,
        reception: ConnectionHandler,
    ) {
        let (retry, mut delay) = (Arc::new(Notify::new()), MIN_RETRY_DELAY);
        let report = |status| broker.set_link_status(&stored, status);
        let set_line = |inquiries| {
            let line = LinkHandle {
                stored: stored.clone(),
                requests: inquiries,
                retry: Arc::clone(&retry),
            };
            self.lock_handles().insert(stored.link.name.clone(), line);
        };
        set_line(mpsc::channel(1).0);
        report(LinkStatus::new(LinkState::Connecting, broker.now()));
        loop {
            let attempt = tokio::select! {
                biased;
                () = retry.notified() => continue,
                attempt = launch::connect(&stored) => attempt,
            };
            let failure = match attempt {
                Ok(connection) => {
                    let (began, (sender, inquiries)) = (Instant::now(), mpsc::channel(64));
                    set_line(sender);
                    let far_end = connection.far_end.clone();
                    let report_contact =
                        |contact| report(connected_status(far_end.clone(), contact, broker.now()));
                    let session =
                        LinkSession::new(&broker, &stored.link.name, &reception, &report_contact);
                    let failure = tokio::select! {
                        biased;
                        // The person need not wait for a silent link to be given up.
                        () = retry.notified() => continue,
                        failure = session.run(connection, inquiries, &self) => failure,
                    };
                    if began.elapsed() > MIN_STABLE_UPTIME {
                        delay = MIN_RETRY_DELAY;
                    }
                    failure
                }
                Err(failure) => failure,
            };
            let LinkError { state, problem, remedy, .. } = failure;
            let (problem, remedy) = (Some(problem), Some(remedy));
            report(LinkStatus { problem, remedy, ..LinkStatus::new(state, broker.now()) });
            delay = match tokio::time::timeout(delay, retry.notified()).await {
                Ok(()) => MIN_RETRY_DELAY,
                Err(_) => (delay * 2).min(MAX_RETRY_DELAY),
            };
        }
    }

    fn lock_handles(&self) -> MutexGuard<'_, HashMap<LinkName, LinkHandle>> {
        self.handles.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Returns the status of a link whose connection is open.
fn connected_status(far_end: FarEnd, contact: Contact, now: Timestamp) -> LinkStatus {
    let (state, trouble) = match contact {
        Contact::CatchingUp => (LinkState::Connecting, None),
        Contact::CaughtUp => (LinkState::Up, None),
        Contact::Silent => {
            let remedy = "It keeps trying. The machine may be asleep or offline.";
            (LinkState::Silent, Some(("it has stopped answering".to_owned(), remedy.to_owned())))
        }
        Contact::Behind(reason) => {
            let remedy = "It keeps trying. Run agentnotify doctor on that machine.";
            (LinkState::Down, Some((format!("it could not catch up: {reason}"), remedy.to_owned())))
        }
    };
    let (problem, remedy) = trouble.unzip();
    LinkStatus { state, since: now, problem, remedy, far_end: Some(far_end) }
}
