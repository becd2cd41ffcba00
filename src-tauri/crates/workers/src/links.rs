//! Keeps each link's child process running, and lets the other workers call its far end.
//!
//! A link is a child process, such as `ssh`, that runs `agentnotify link serve` (the far end) on
//! another machine. One task for each link loops through three steps: `launch` starts the child and
//! completes the handshake, `session` relays frames until the connection fails, and the task
//! reports the failure and waits before it tries again.

mod heartbeat;
mod launch;
mod missing;
mod session;

use std::collections::{BTreeMap, HashMap};
use std::sync::atomic::{AtomicBool, Ordering};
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
/// How long a link must stay up for its retry delay to be reset, so that a link which keeps
/// dropping is retried ever more slowly.
const MIN_STABLE_UPTIME: Duration = Duration::from_secs(10);
/// How long a far end has to show that its link works, before it is sent a reply.
const PROBE_TIMEOUT: Duration = Duration::from_secs(3);
/// How many calls may wait for a link's task before their callers have to wait too.
const MAX_QUEUED_CALLS: usize = 64;

/// A connection that a sender on a linked machine has made, relayed by the far end. It carries
/// HTTP.
pub struct IncomingConnection {
    /// The link through which the connection came.
    pub link: LinkName,
    /// The bytes to and from the sender.
    pub stream: DuplexStream,
    /// Cancelled when the link ends, before the stream does. This distinguishes a lost link from a
    /// sender that has exited.
    pub link_closed: CancellationToken,
}

/// Serves an incoming connection in the background. The server supplies it.
pub type ConnectionHandler = Arc<dyn Fn(IncomingConnection) + Send + Sync>;

/// The agents that far ends are to watch, each with its link.
type WatchedAgents = BTreeMap<AgentId, (LinkName, WatchSpec)>;
/// The agents that work or wait, each with its link.
type BusyAgents = BTreeMap<AgentId, LinkName>;

/// How up to date the broker is with a link whose connection is open.
enum Contact {
    /// The far end has not yet sent the state of its sessions.
    CatchingUp,
    /// The broker has that state, and the far end answers.
    CaughtUp,
    /// The far end keeps failing to send that state, for this reason.
    Behind(String),
    /// The far end has not answered the last ping.
    Silent,
}

/// A handle to all running links. Clones are cheap.
#[derive(Clone, Default)]
pub struct Links {
    handles: Arc<Mutex<HashMap<LinkName, LinkHandle>>>,
    watched_agents: watch::Sender<WatchedAgents>,
    busy_agents: watch::Sender<BusyAgents>,
}

/// The means to reach one link's task.
#[derive(Clone)]
struct LinkHandle {
    stored: StoredLink,
    /// Carries calls to the far end. It is closed while the link is down.
    requests: mpsc::Sender<FarEndRequest>,
    /// Makes the task start a new attempt at once.
    retry: Arc<Notify>,
}

impl Links {
    /// Keeps one task running for each stored link, for ever.
    pub async fn run(self, broker: Broker, on_connection: ConnectionHandler) {
        let mut feed = broker.subscribe();
        let mut tasks = HashMap::new();
        loop {
            match broker.stored_links().await {
                Ok(wanted) => {
                    // Dropping a removed link's task aborts it, which kills its child process.
                    tasks.retain(|id, _| wanted.iter().any(|stored| stored.id == *id));
                    self.lock_handles()
                        .retain(|name, _| wanted.iter().any(|stored| stored.link.name == *name));
                    for stored in wanted {
                        let id = stored.id.clone();
                        tasks
                            .entry(id)
                            .or_insert_with(|| self.spawn_task(&broker, stored, &on_connection));
                    }
                }
                Err(error) => tracing::warn!("could not read the links: {error}"),
            }
            wait::for_change(&mut feed, |change| matches!(change, Change::Link { .. })).await;
        }
    }

    /// Starts the task that keeps one link connected, and restarts it after a panic.
    fn spawn_task(
        &self,
        broker: &Broker,
        stored: StoredLink,
        on_connection: &ConnectionHandler,
    ) -> AbortOnDropHandle<Option<()>> {
        let links = self.clone();
        let task_broker = broker.clone();
        let on_connection = Arc::clone(on_connection);
        let start = move || {
            let on_connection = Arc::clone(&on_connection);
            links.clone().keep_connected(task_broker.clone(), stored.clone(), on_connection)
        };
        AbortOnDropHandle::new(tokio::spawn(supervise(broker.clone(), "keeping a link", start)))
    }

    /// Makes a link that is not up start a new attempt, abandoning its delay or its present
    /// attempt.
    pub fn retry(&self, broker: &Broker, name: &LinkName) {
        if let Some(handle) = self.lock_handles().get(name) {
            broker.set_link_status(
                &handle.stored,
                LinkStatus::new(LinkState::Connecting, broker.now()),
            );
            handle.retry.notify_one();
        }
    }

    /// Makes a far end watch one of its agents. While an agent is busy, meaning that it works or
    /// waits, its link is also pinged more often.
    pub(crate) fn set_agent_watch(
        &self,
        agent: &AgentId,
        link: LinkName,
        spec: WatchSpec,
        is_busy: bool,
    ) {
        // Each closure returns whether it changed the map, so that receivers wake only then.
        self.busy_agents.send_if_modified(|busy| {
            if is_busy {
                busy.insert(agent.clone(), link.clone()).is_none()
            } else {
                busy.remove(agent).is_some()
            }
        });
        let entry = (link, spec);
        self.watched_agents.send_if_modified(|watched| {
            let previous = watched.insert(agent.clone(), entry.clone());
            previous != Some(entry)
        });
    }

    /// Makes the far end stop watching an agent.
    pub(crate) fn stop_watching(&self, agent: &AgentId) {
        self.busy_agents.send_if_modified(|busy| busy.remove(agent).is_some());
        self.watched_agents.send_if_modified(|watched| watched.remove(agent).is_some());
    }

    /// Lists the agents that any far end watches.
    pub(crate) fn watched_agent_ids(&self) -> Vec<AgentId> {
        self.watched_agents.borrow().keys().cloned().collect()
    }

    /// Asks a far end for the panes that show a terminal location, and returns them with the link's
    /// settings. With `select`, the far end also selects the best pane.
    pub(crate) async fn find_panes(
        &self,
        name: &LinkName,
        location: &TerminalLocation,
        select: bool,
    ) -> Result<(Link, Vec<FarPane>), ToolError> {
        let location = location.clone().into();
        let (link, FromFarEnd::Found { panes, .. }) =
            self.call_far_end(name, move |call| ToFarEnd::Find { call, location, select }).await?
        else {
            return Err(ToolError::new("its answer was not understood"));
        };
        let panes = panes.map_err(|reason| {
            ToolError::new(format!("on {name}, {}", sanitize_remote_text(&reason)))
        })?;
        let sanitize = |FarPane { name, limitation, connection }| {
            let [name, limitation, connection] = [name, limitation, connection]
                .map(|text| text.as_deref().map(sanitize_remote_text));
            FarPane { name, limitation, connection }
        };
        Ok((link, panes.into_iter().take(FarPane::MAX_PER_LOCATION).map(sanitize).collect()))
    }

    /// Makes a far end type a wake-up or a reply into an agent's terminal, if the agent is idle.
    /// Only after [`WakeError::Failed`] may something have been typed.
    pub(crate) async fn type_if_idle(
        &self,
        name: &LinkName,
        typing: TypingRequest,
    ) -> Result<(), WakeError> {
        let no_answer = || format!("{name} did not answer; it is offline, or its CLI is too old");
        if typing.is_reply {
            let probe = self.call_far_end(name, |call| ToFarEnd::Probe { call });
            match tokio::time::timeout(PROBE_TIMEOUT, probe).await {
                Ok(Ok(_)) => {}
                Ok(Err(error)) => return Err(WakeError::TerminalBusy(error.to_string())),
                Err(_) => return Err(WakeError::TerminalBusy(no_answer())),
            }
        }

        let was_sent = Arc::new(AtomicBool::new(false));
        let call_result = self.call_far_end(name, {
            let was_sent = Arc::clone(&was_sent);
            move |call| {
                was_sent.store(true, Ordering::SeqCst);
                ToFarEnd::for_typing(call, typing)
            }
        });
        // The far end itself may take `TYPING_TIMEOUT`, so the wait here must be longer.
        match tokio::time::timeout(agentnotify_terminal::TYPING_TIMEOUT * 2, call_result).await {
            Ok(Ok((_, FromFarEnd::Typed { outcome, .. }))) => outcome,
            Ok(Err(error)) if !was_sent.load(Ordering::SeqCst) => {
                Err(WakeError::TerminalBusy(error.to_string()))
            }
            Ok(Err(error)) => Err(WakeError::Failed(error.to_string())),
            _ => Err(WakeError::Failed(no_answer())),
        }
    }

    /// Sends a far end the message that `message` builds from a call's number, and awaits the
    /// reply.
    async fn call_far_end(
        &self,
        name: &LinkName,
        message: impl FnOnce(u32) -> ToFarEnd + Send + 'static,
    ) -> Result<(Link, FromFarEnd), ToolError> {
        let down = || ToolError::new(format!("the link to {name} is down"));
        let handle = self.lock_handles().get(name).cloned().ok_or_else(down)?;
        let (reply, replied) = oneshot::channel();
        handle
            .requests
            .send(FarEndRequest { build_message: Box::new(message), reply })
            .await
            .map_err(|_| down())?;
        Ok((handle.stored.link, replied.await.map_err(|_| down())?))
    }

    /// Connects one link, serves it until it fails, and connects it again, for ever.
    async fn keep_connected(
        self,
        broker: Broker,
        stored: StoredLink,
        on_connection: ConnectionHandler,
    ) {
        let retry = Arc::new(Notify::new());
        let mut delay = MIN_RETRY_DELAY;
        let report = |status| broker.set_link_status(&stored, status);
        let set_handle = |requests| {
            let handle = LinkHandle { stored: stored.clone(), requests, retry: Arc::clone(&retry) };
            self.lock_handles().insert(stored.link.name.clone(), handle);
        };

        // The receiver is dropped at once, so calls fail until the link is up.
        set_handle(mpsc::channel(1).0);
        report(LinkStatus::new(LinkState::Connecting, broker.now()));
        loop {
            let attempt = tokio::select! {
                biased;
                () = retry.notified() => continue,
                attempt = launch::connect(&stored) => attempt,
            };
            let failure = match attempt {
                Ok(connection) => {
                    let began = Instant::now();
                    let (request_sender, requests) = mpsc::channel(MAX_QUEUED_CALLS);
                    set_handle(request_sender);
                    let far_end = connection.far_end.clone();
                    let report_contact =
                        |contact| report(connected_status(far_end.clone(), contact, broker.now()));
                    let session = LinkSession::new(
                        &broker,
                        &stored.link.name,
                        &on_connection,
                        &report_contact,
                    );
                    let failure = tokio::select! {
                        biased;
                        // The user need not wait for a silent link to be given up.
                        () = retry.notified() => continue,
                        failure = session.run(connection, requests, &self) => failure,
                    };
                    if began.elapsed() > MIN_STABLE_UPTIME {
                        delay = MIN_RETRY_DELAY;
                    }
                    failure
                }
                Err(failure) => failure,
            };

            let LinkError { state, problem, remedy, .. } = failure;
            report(LinkStatus {
                problem: Some(problem),
                remedy: Some(remedy),
                ..LinkStatus::new(state, broker.now())
            });
            // Sleep for the delay, and double it. A request to retry ends the sleep and resets the
            // delay.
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
    let status = |state| LinkStatus { far_end: Some(far_end), ..LinkStatus::new(state, now) };
    match contact {
        Contact::CatchingUp => status(LinkState::Connecting),
        Contact::CaughtUp => status(LinkState::Up),
        Contact::Silent => LinkStatus {
            problem: Some("it has stopped answering".to_owned()),
            remedy: Some("It keeps trying. The machine may be asleep or offline.".to_owned()),
            ..status(LinkState::Silent)
        },
        Contact::Behind(reason) => LinkStatus {
            problem: Some(format!("it could not catch up: {reason}")),
            remedy: Some("It keeps trying. Run agentnotify doctor on that machine.".to_owned()),
            ..status(LinkState::Down)
        },
    }
}
