//! Keeps the list of agents true where no hook runs: when a process dies, when the person answers
//! in the terminal, and when a turn is interrupted or fails.

pub(crate) mod exit;

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use agentnotify_broker::{Broker, Result};
use agentnotify_hooks::approval::{self, Approvals};
use agentnotify_hooks::status_file::{Observation, StatusFile};
use agentnotify_model::Timestamp;
use agentnotify_model::agent::{
    Agent, AgentId, EXIT_GRACE, ProcessId, Prompts, RuntimeKind, Watched,
};
use agentnotify_model::api::Change;
use agentnotify_model::remote::Remote;
use tokio::time::{Instant, sleep_until};
use tokio_util::task::AbortOnDropHandle;

use crate::blocking;
use crate::file_watch::FileWatcher;
use crate::links::Links;
use crate::retry::until_saved;
use crate::supervisor::supervise;

/// A task, and what it was started for.
struct Task<T>(Option<(T, AbortOnDropHandle<()>)>);

struct Tasks {
    processes: Task<Vec<ProcessId>>,
    /// With the time of the last prompt, where the file has a use for that.
    file: Task<(RuntimeKind, String, Option<Timestamp>)>,
    approvals: Task<Prompts>,
}

/// A pause follows the end of a turn, and confirms that end unless the agent goes on.
#[derive(Clone, PartialEq)]
struct Pause {
    turn_began: Timestamp,
    length: Duration,
}

pub async fn run(broker: Broker, links: Links) {
    let mut feed = broker.subscribe();
    let files = FileWatcher::of_writes();
    let mut watcher =
        Watcher { broker, links, files, tasks: HashMap::new(), pauses: HashMap::new() };
    let mut outcome = watcher.review(None).await;
    loop {
        if let Err(error) = outcome {
            tracing::warn!("could not follow an agent: {error}");
        }
        outcome = match feed.next().await.change {
            Change::Agent { agent_id } => watcher.review(Some(agent_id)).await,
            // A card that has lost its answers.
            Change::Updated(card)
                if card.notification.is_active() && card.notification.agent_id.is_some() =>
            {
                watcher.review(card.notification.agent_id.clone()).await
            }
            Change::Reset => watcher.review(None).await,
            _ => Ok(()),
        };
    }
}

struct Watcher {
    broker: Broker,
    links: Links,
    files: FileWatcher,
    tasks: HashMap<AgentId, Tasks>,
    /// These need only a clock, so they also run here for the agents of linked machines.
    pauses: HashMap<AgentId, Task<Pause>>,
}

impl Watcher {
    /// Starts and stops tasks to match one agent, or all.
    async fn review(&mut self, only: Option<AgentId>) -> Result<()> {
        let live = self.broker.live_agents(only.clone()).await?;
        let is_gone = |id: &AgentId| {
            only.as_ref().is_none_or(|only| only == id) && live.iter().all(|agent| agent.id != *id)
        };
        self.tasks.retain(|id, _| !is_gone(id));
        self.pauses.retain(|id, _| !is_gone(id));
        self.links
            .watched()
            .iter()
            .filter(|id| is_gone(id))
            .for_each(|id| self.links.stop_watching(id));
        for agent in &live {
            let pause = self.pauses.entry(agent.id.clone()).or_insert(Task(None));
            pause.keep(&self.broker, &agent.id, pause_of(agent), follow_pause);
            let Some(watched) = self.broker.watched(agent).await? else { continue };
            // Another machine's pids and paths are never used here.
            match agent.binding().and_then(|identity| identity.remote()) {
                None => self.watch_here(agent, watched),
                Some(Remote::Link(name)) => {
                    self.links.watch(&agent.id, name, watched, agent.is_busy())
                }
                Some(Remote::Sender { .. }) => {}
            }
        }
        Ok(())
    }

    fn watch_here(&mut self, agent: &Agent, Watched { processes, status_file, prompts }: Watched) {
        let id = &agent.id;
        let empty = || Tasks { processes: Task(None), file: Task(None), approvals: Task(None) };
        let tasks = self.tasks.entry(id.clone()).or_insert_with(empty);
        let (broker, files) = (&self.broker, self.files.clone());

        let processes = Some(processes).filter(|processes| !processes.is_empty());
        tasks.processes.keep(broker, id, processes, follow_processes);
        let prompted_at = agent.activity.as_ref().and_then(|activity| activity.prompted_at);
        let status_file = status_file.map(|(kind, path)| {
            (kind, path, prompted_at.filter(|_| StatusFile::heeds_prompts(kind)))
        });
        tasks.file.keep(broker, id, status_file, move |agent, file| {
            follow_file(agent, files.clone(), file)
        });
        tasks.approvals.keep(broker, id, prompts, follow_prompts);
    }
}

impl<T: Clone + PartialEq + Send + 'static> Task<T> {
    /// Replaces the task with one for `wanted`, unless that is what it was started for.
    fn keep<F: Future<Output = Result<()>> + Send + 'static>(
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
    let length = agent.binding()?.runtime.kind.pause_between_turns()?;
    Some(Pause { turn_began: activity.turn_began, length })
}

async fn follow_pause((broker, id): (Broker, AgentId), pause: Pause) -> Result<()> {
    tokio::time::sleep(pause.length).await;
    until_saved(|| broker.confirm_end(id.clone(), pause.turn_began)).await
}

async fn follow_processes(
    (broker, id): (Broker, AgentId),
    processes: Vec<ProcessId>,
) -> Result<()> {
    exit::of_any(&processes).await;
    tokio::time::sleep(EXIT_GRACE).await;
    until_saved(|| broker.probe_agent(id.clone())).await
}

async fn follow_prompts((broker, id): (Broker, AgentId), prompts: Prompts) -> Result<()> {
    // On macOS and Windows each look lists every process.
    let approvals = Arc::new(blocking::run(|| Approvals::from_now(prompts)).await);
    loop {
        tokio::time::sleep(approval::INTERVAL).await;
        let approvals = Arc::clone(&approvals);
        if let Some(event) = blocking::run(move || approvals.look()).await {
            let at = broker.now();
            return until_saved(|| broker.observe(id.clone(), event.clone(), at)).await;
        }
    }
}

async fn follow_file(
    (broker, id): (Broker, AgentId),
    files: FileWatcher,
    (kind, path, mut prompted_at): (RuntimeKind, String, Option<Timestamp>),
) -> Result<()> {
    let Some(mut file) = StatusFile::new(kind, Path::new(&path)) else { return Ok(()) };
    let watch = files.watch(Path::new(&path)).await;
    let mut due = None;
    loop {
        file = blocking::run(move || {
            file.read();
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
                while let Some(Observation { event, at }) = file.take() {
                    until_saved(|| broker.observe(id.clone(), event.clone(), at)).await?;
                }
            }
        }
    }
}
