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
use agentnotify_model::agent::{AgentId, Watched};
use agentnotify_model::api::Change;
use agentnotify_model::link::{FarEnd, Link, LinkName, LinkState, LinkStatus, StoredLink};
use agentnotify_model::seat::{FarPane, Seat};
use agentnotify_model::wake::{Miss, Typing};
use agentnotify_platform::tool::Obstacle;
use launch::{LinkFailure, tidy};
use session::{Inquiry, Session};
use tokio::io::DuplexStream;
use tokio::sync::{Notify, mpsc, oneshot, watch};
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;
use tokio_util::task::AbortOnDropHandle;

use crate::supervisor::supervise;
use crate::wait;

const FIRST_RETRY: Duration = Duration::from_millis(250);
const LAST_RETRY: Duration = Duration::from_secs(60);
/// A link that ends sooner is not given a fresh start, so that one which keeps falling slows down.
const STEADY: Duration = Duration::from_secs(10);

/// A sender's connection to a far end.
pub struct Arrival {
    pub link: LinkName,
    pub stream: DuplexStream,
    /// Cancelled when the link ends, before the stream does.
    pub cut: CancellationToken,
}

/// Serves one in the background.
pub type Reception = Arc<dyn Fn(Arrival) + Send + Sync>;

type Agents = BTreeMap<AgentId, (LinkName, Watched)>;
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
    lines: Arc<Mutex<HashMap<LinkName, Line>>>,
    agents: watch::Sender<Agents>,
    busy: watch::Sender<BusyAgents>,
}

#[derive(Clone)]
struct Line {
    stored: StoredLink,
    /// Closed while the link is down.
    inquiries: mpsc::Sender<Inquiry>,
    retry: Arc<Notify>,
}

impl Links {
    pub async fn run(self, broker: Broker, reception: Reception) {
        let (mut feed, mut keepers) = (broker.subscribe(), HashMap::new());
        loop {
            match broker.stored_links().await {
                Ok(wanted) => {
                    keepers.retain(|id, _| wanted.iter().any(|stored| stored.id == *id));
                    self.lines()
                        .retain(|name, _| wanted.iter().any(|stored| stored.link.name == *name));
                    for stored in wanted {
                        keepers.entry(stored.id.clone()).or_insert_with(|| {
                            let (links, owner) = (self.clone(), broker.clone());
                            let reception = Arc::clone(&reception);
                            let keep = supervise(broker.clone(), "keeping a link", move || {
                                let reception = Arc::clone(&reception);
                                links.clone().keep(owner.clone(), stored.clone(), reception)
                            });
                            AbortOnDropHandle::new(tokio::spawn(keep))
                        });
                    }
                }
                Err(error) => tracing::warn!("could not read the links: {error}"),
            }
            wait::change(&mut feed, |change| matches!(change, Change::Link { .. })).await;
        }
    }

    /// Has a link that is not up start a new attempt, in place of its wait or of one under way.
    pub fn retry(&self, broker: &Broker, name: &LinkName) {
        if let Some(line) = self.lines().get(name) {
            broker.report_link(&line.stored, LinkStatus::new(LinkState::Connecting, broker.now()));
            line.retry.notify_one();
        }
    }

    /// Has a far end follow one of its agents. A busy one, which works or waits, also quickens
    /// its link's heartbeat.
    pub(crate) fn watch(&self, agent: &AgentId, link: LinkName, watched: Watched, is_busy: bool) {
        self.busy.send_if_modified(|busy| {
            if is_busy {
                busy.insert(agent.clone(), link.clone()).is_none()
            } else {
                busy.remove(agent).is_some()
            }
        });
        let entry = (link, watched);
        self.agents.send_if_modified(|all| all.insert(agent.clone(), entry.clone()) != Some(entry));
    }

    pub(crate) fn stop_watching(&self, agent: &AgentId) {
        self.busy.send_if_modified(|busy| busy.remove(agent).is_some());
        self.agents.send_if_modified(|all| all.remove(agent).is_some());
    }

    pub(crate) fn watched(&self) -> Vec<AgentId> {
        self.agents.borrow().keys().cloned().collect()
    }

    /// Asks a far end for the panes that show a seat. With `select`, it selects the best one.
    pub(crate) async fn find(
        &self,
        name: &LinkName,
        seat: &Seat,
        select: bool,
    ) -> Result<(Link, Vec<FarPane>), Obstacle> {
        let seat = seat.clone().into();
        let (link, FromFarEnd::Found { panes, .. }) =
            self.ask(name, move |call| ToFarEnd::Find { call, seat, select }).await?
        else {
            return Err(Obstacle::new("its answer was not understood"));
        };
        let panes =
            panes.map_err(|reason| Obstacle::new(format!("on {name}, {}", tidy(&reason))))?;
        let tidied = |FarPane { name, gap, connection }| {
            let [name, gap, connection] =
                [name, gap, connection].map(|text| text.as_deref().map(tidy));
            FarPane { name, gap, connection }
        };
        Ok((link, panes.into_iter().take(FarPane::MOST).map(tidied).collect()))
    }

    /// Has a far end type for one of its agents.
    pub(crate) async fn type_if_idle(&self, name: &LinkName, typing: Typing) -> Result<(), Miss> {
        let asking = self.ask(name, move |call| ToFarEnd::Type { call, typing: typing.into() });
        match tokio::time::timeout(agentnotify_terminal::TYPING_TIME * 2, asking).await {
            Ok(Ok((_, FromFarEnd::Typed { outcome, .. }))) => outcome,
            Ok(Err(obstacle)) => Err(Miss::Failed(obstacle.to_string())),
            _ => {
                Err(Miss::Failed(format!("{name} did not answer; its agentnotify may be too old")))
            }
        }
    }

    async fn ask(
        &self,
        name: &LinkName,
        message: impl FnOnce(u32) -> ToFarEnd + Send + 'static,
    ) -> Result<(Link, FromFarEnd), Obstacle> {
        let down = || Obstacle::new(format!("the link to {name} is down"));
        let line = self.lines().get(name).cloned().ok_or_else(down)?;
        let (reply, replied) = oneshot::channel();
        line.inquiries
            .send(Inquiry { message: Box::new(message), reply })
            .await
            .map_err(|_| down())?;
        Ok((line.stored.link, replied.await.map_err(|_| down())?))
    }

    async fn keep(self, broker: Broker, stored: StoredLink, reception: Reception) {
        let (retry, mut delay) = (Arc::new(Notify::new()), FIRST_RETRY);
        let report = |status| broker.report_link(&stored, status);
        let set_line = |inquiries| {
            let line = Line { stored: stored.clone(), inquiries, retry: Arc::clone(&retry) };
            self.lines().insert(stored.link.name.clone(), line);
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
                        |contact| report(connected(far_end.clone(), contact, broker.now()));
                    let session =
                        Session::new(&broker, &stored.link.name, &reception, &report_contact);
                    let failure = tokio::select! {
                        biased;
                        // The person need not wait for a silent link to be given up.
                        () = retry.notified() => continue,
                        failure = session.run(connection, inquiries, &self) => failure,
                    };
                    if began.elapsed() > STEADY {
                        delay = FIRST_RETRY;
                    }
                    failure
                }
                Err(failure) => failure,
            };
            let LinkFailure { state, problem, remedy, .. } = failure;
            let (problem, remedy) = (Some(problem), Some(remedy));
            report(LinkStatus { problem, remedy, ..LinkStatus::new(state, broker.now()) });
            delay = match tokio::time::timeout(delay, retry.notified()).await {
                Ok(()) => FIRST_RETRY,
                Err(_) => (delay * 2).min(LAST_RETRY),
            };
        }
    }

    fn lines(&self) -> MutexGuard<'_, HashMap<LinkName, Line>> {
        self.lines.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Returns the status of a link whose connection is open.
fn connected(far_end: FarEnd, contact: Contact, now: Timestamp) -> LinkStatus {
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
