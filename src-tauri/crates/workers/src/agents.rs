//! Keeps the list of agents true where no hook runs: when a process dies, when the person answers
//! in the terminal, and when a turn is interrupted or fails.

pub(crate) mod exit;

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use agentnotify_broker::{Broker, Result};
use agentnotify_hooks::approval::{self, ApprovalDetector};
use agentnotify_hooks::status_file::{Observation, StatusFile};
use agentnotify_model::Timestamp;
use agentnotify_model::agent::{
    Agent, AgentId, EXIT_GRACE_PERIOD, ProcessId, RuntimeKind, WatchSpec, WatchedPrompts,
};
use agentnotify_model::api::Change;
use agentnotify_model::remote::RemoteId;
use tokio::time::{Instant, sleep_until};
use tokio_util::task::AbortOnDropHandle;

use crate::blocking;
use crate::file_watch::FileWatcher;
use crate::links::Links;
use crate::retry::retry_until_saved;
use crate::supervisor::supervise;

/// A task, and what it was started for.
struct WatchTask<T>(Option<(T, AbortOnDropHandle<()>)>);

struct AgentTasks {
    processes: WatchTask<Vec<ProcessId>>,
    /// With the time of the last prompt, where the file has a use for that.
    file: WatchTask<(RuntimeKind, String, Option<Timestamp>)>,
    approvals: WatchTask<WatchedPrompts>,
}

/// A pause follows the end of a turn, and confirms that end unless the agent goes on.
#[derive(Clone, PartialEq)]
struct Pause {
    turn_began: Timestamp,
    length: Duration,
}

pub async fn run(broker: Broker, links: Links) {
    let mut feed = broker.subscribe();
    let files = FileWatcher::for_writes();
    let mut watcher =
        AgentWatcher { broker, links, files, tasks: HashMap::new(), pauses: HashMap::new() };
    let mut outcome = watcher.sync_tasks(None).await;
    loop {
        if let Err(error) = outcome {
            tracing::warn!("could not follow an agent: {error}");
        }
        outcome = match feed.next().await.change {
            Change::Agent { agent_id } => watcher.sync_tasks(Some(agent_id)).await,
            // A card that has lost its answers.
            Change::Updated(card)
                if card.notification.is_active() && card.notification.agent_id.is_some() =>
            {
                watcher.sync_tasks(card.notification.agent_id.clone()).await
            }
            Change::Reset => watcher.sync_tasks(None).await,
            _ => Ok(()),
        };
    }
}

struct AgentWatcher {
    broker: Broker,
    links: Links,
    files: FileWatcher,
    tasks: HashMap<AgentId, AgentTasks>,
    /// These need only a clock, so they also run here for the agents of linked machines.
    pauses: HashMap<AgentId, WatchTask<Pause>>,
}

impl AgentWatcher {
    /// Starts and stops tasks to match one agent, or all.
    async fn sync_tasks(&mut self, only: Option<AgentId>) -> Result<()> {
        let live = self.broker.live_agents(only.clone()).await?;
        let is_gone = |id: &AgentId| {
            only.as_ref().is_none_or(|only| only == id) && live.iter().all(|agent| agent.id != *id)
        };
        self.tasks.retain(|id, _| !is_gone(id));
        self.pauses.retain(|id, _| !is_gone(id));
        self.links
            .watched_agent_ids()
            .iter()
            .filter(|id| is_gone(id))
            .for_each(|id| self.links.stop_watching(id));
        for agent in &live {
            let pause = self.pauses.entry(agent.id.clone()).or_insert(WatchTask(None));
            pause.restart_if_changed(&self.broker, &agent.id, pause_of(agent), follow_pause);
            let Some(watched) = self.broker.watch_spec(agent).await? else { continue };
            // Another machine's pids and paths are never used here.
            match agent.live_identity().and_then(|identity| identity.remote()) {
                None => self.watch_locally(agent, watched),
                Some(RemoteId::Link(name)) => {
                    self.links.set_agent_watch(&agent.id, name, watched, agent.is_busy())
                }
                Some(RemoteId::Unlinked { .. }) => {}
            }
        }
        Ok(())
    }

    fn watch_locally(
        &mut self,
        agent: &Agent,
        WatchSpec { processes, status_file, prompts }: WatchSpec,
    ) {
        let id = &agent.id;
        let empty = || AgentTasks {
            processes: WatchTask(None),
            file: WatchTask(None),
            approvals: WatchTask(None),
        };
        let tasks = self.tasks.entry(id.clone()).or_insert_with(empty);
        let (broker, files) = (&self.broker, self.files.clone());

        let processes = Some(processes).filter(|processes| !processes.is_empty());
        tasks.processes.restart_if_changed(broker, id, processes, watch_processes);
        let prompted_at = agent.activity.as_ref().and_then(|activity| activity.prompted_at);
        let status_file = status_file.map(|(kind, path)| {
            (kind, path, prompted_at.filter(|_| StatusFile::heeds_prompts(kind)))
        });
        tasks.file.restart_if_changed(broker, id, status_file, move |agent, file| {
            watch_status_file(agent, files.clone(), file)
        });
        tasks.approvals.restart_if_changed(broker, id, prompts, watch_prompts);
    }
}

impl<T: Clone + PartialEq + Send + 'static> WatchTask<T> {
    /// Replaces the task with one for `wanted`, unless that is what it was started for.
    fn restart_if_changed<F: Future<Output = Result<()>> + Send + 'static>(
        &mut self,
        broker: &Broker,
        id: &AgentId,
        wanted: Option<T>,
        task: impl Fn((Broker, AgentId), T) -> F + Send + 'static,
    ) {
        if self.0.as_ref().map(|(current, _)| current) == wanted.as_ref() {
            return;
        }
        self.0 = wanted.map(|wanted| {
            let (agent, subject) = ((broker.clone(), id.clone()), wanted.clone());
            let start = move || task(agent.clone(), subject.clone());
            let supervised = supervise(broker.clone(), "watching an agent", start);
            let logged = async {
                if let Some(Err(error)) = supervised.await {
                    tracing::warn!("could not update an agent: {error}");
                }
            };
            (wanted, AbortOnDropHandle::new(tokio::spawn(logged)))
        });
    }
}

fn pause_of(agent: &Agent) -> Option<Pause> {
    let activity = agent.activity.as_ref().filter(|it| it.unconfirmed_end.is_some())?;
    let length = agent.live_identity()?.runtime.kind.pause_between_turns()?;
    Some(Pause { turn_began: activity.turn_began, length })
}

async fn follow_pause((broker, id): (Broker, AgentId), pause: Pause) -> Result<()> {
    tokio::time::sleep(pause.length).await;
    retry_until_saved(|| broker.confirm_end(id.clone(), pause.turn_began)).await
}

async fn watch_processes((broker, id): (Broker, AgentId), processes: Vec<ProcessId>) -> Result<()> {
    exit::wait_for_any(&processes).await;
    tokio::time::sleep(EXIT_GRACE_PERIOD).await;
    retry_until_saved(|| broker.probe_agent(id.clone())).await
}

async fn watch_prompts((broker, id): (Broker, AgentId), prompts: WatchedPrompts) -> Result<()> {
    // On macOS and Windows each look lists every process.
    let approvals = Arc::new(blocking::run(|| ApprovalDetector::new(prompts)).await);
    loop {
        tokio::time::sleep(approval::POLL_INTERVAL).await;
        let approvals = Arc::clone(&approvals);
        if let Some(event) = blocking::run(move || approvals.detect()).await {
            let at = broker.now();
            return retry_until_saved(|| broker.apply_observation(id.clone(), event.clone(), at))
                .await;
        }
    }
}

async fn watch_status_file(
    (broker, id): (Broker, AgentId),
    files: FileWatcher,
    (kind, path, mut prompted_at): (RuntimeKind, String, Option<Timestamp>),
) -> Result<()> {
    let Some(mut file) = StatusFile::new(kind, Path::new(&path)) else { return Ok(()) };
    let watch = files.watch(Path::new(&path)).await;
    let mut due = None;
    loop {
        file = blocking::run(move || {
            file.refresh();
            file
        })
        .await;
        if let Some(at) = prompted_at.take() {
            file.note_prompt(at);
        }
        let next = file.time_until_news().map(|time| Instant::now() + time);
        due = due.into_iter().chain(next).min();
        tokio::select! {
            () = watch.changed() => {}
            () = sleep_until(due.unwrap_or_else(Instant::now)), if due.is_some() => {
                due = None;
                while let Some(Observation { event, at }) = file.pop_settled() {
                    retry_until_saved(|| broker.apply_observation(id.clone(), event.clone(), at)).await?;
                }
            }
        }
    }
}
