//! Watches live agents for the changes that no hook reports: a process dies, the user answers in
//! the terminal, or a turn is interrupted or fails.
//!
//! Whenever an agent changes on the broker's change feed, the worker asks the broker for its
//! [`WatchSpec`]. For a local agent it runs up to four tasks: on the processes, on the file in
//! which the agent shows its status, on the pending approvals, and on the screen. For an agent on a
//! linked machine it passes the spec to the far end, AgentNotify's process on that machine, which
//! does the same.

pub(crate) mod exit;

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use agentnotify_broker::{Broker, Result};
use agentnotify_hooks::approval::{self, ApprovalDetector};
use agentnotify_hooks::dialog::{self, DialogDetector};
use agentnotify_hooks::status_file::{Observation, StatusFile};
use agentnotify_model::Timestamp;
use agentnotify_model::agent::{
    Agent, AgentId, EXIT_GRACE_PERIOD, ProcessId, RuntimeKind, WatchSpec, WatchedPrompts,
    WatchedScreen,
};
use agentnotify_model::api::Change;
use agentnotify_model::remote::RemoteId;
use agentnotify_terminal::capture_screen;
use tokio::time::{Instant, sleep_until};
use tokio_util::task::AbortOnDropHandle;

use crate::blocking;
use crate::file_watch::FileWatcher;
use crate::links::Links;
use crate::retry::retry_until_saved;
use crate::supervisor::supervise;

/// A running task, if any, with the input that it was started for. Dropping it aborts the task.
struct WatchTask<T>(Option<(T, AbortOnDropHandle<()>)>);

/// The tasks that watch one local agent.
struct AgentTasks {
    processes: WatchTask<Vec<ProcessId>>,
    status_file: WatchTask<WatchedStatusFile>,
    approvals: WatchTask<WatchedPrompts>,
    screen: WatchTask<WatchedScreen>,
}

/// The file in which an agent shows its status, with what is needed to read it.
#[derive(Clone, PartialEq)]
struct WatchedStatusFile {
    kind: RuntimeKind,
    path: String,
    /// The time of the user's last prompt, if that affects how this kind of file is read.
    prompted_at: Option<Timestamp>,
}

/// The delay after a turn's end which confirms that end, unless the agent continues meanwhile.
#[derive(Clone, PartialEq)]
struct TurnEndPause {
    turn_began: Timestamp,
    length: Duration,
}

/// Keeps the watching tasks in line with the registry of agents, for ever.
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
            // The notification's question may have ended without an answer. The agent then shows
            // its own prompt in the terminal, which must now be watched.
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
    /// Pauses need only a clock, so they also run here for the agents of linked machines.
    pauses: HashMap<AgentId, WatchTask<TurnEndPause>>,
}

impl AgentWatcher {
    /// Starts and stops tasks to match the agent `only`, or every agent.
    async fn sync_tasks(&mut self, only: Option<AgentId>) -> Result<()> {
        let live = self.broker.live_agents(only.clone()).await?;
        let is_gone = |id: &AgentId| {
            only.as_ref().is_none_or(|only| only == id) && live.iter().all(|agent| agent.id != *id)
        };
        self.tasks.retain(|id, _| !is_gone(id));
        self.pauses.retain(|id, _| !is_gone(id));
        for id in self.links.watched_agent_ids() {
            if is_gone(&id) {
                self.links.stop_watching(&id);
            }
        }

        for agent in &live {
            let pause = self.pauses.entry(agent.id.clone()).or_insert(WatchTask(None));
            pause.restart_if_changed(
                &self.broker,
                &agent.id,
                pending_pause(agent),
                confirm_end_after_pause,
            );
            let Some(spec) = self.broker.watch_spec(agent).await? else { continue };
            // Another machine's pids and paths are never used here.
            match agent.live_identity().and_then(|identity| identity.remote()) {
                None => self.watch_locally(agent, spec),
                Some(RemoteId::Link(name)) => {
                    self.links.set_agent_watch(&agent.id, name, spec, agent.is_busy())
                }
                // Without a link, nothing of ours runs on that machine to do the watching.
                Some(RemoteId::Unlinked { .. }) => {}
            }
        }
        Ok(())
    }

    fn watch_locally(
        &mut self,
        agent: &Agent,
        WatchSpec { processes, status_file, prompts, screen }: WatchSpec,
    ) {
        let id = &agent.id;
        let empty = || AgentTasks {
            processes: WatchTask(None),
            status_file: WatchTask(None),
            approvals: WatchTask(None),
            screen: WatchTask(None),
        };
        let tasks = self.tasks.entry(id.clone()).or_insert_with(empty);
        let broker = &self.broker;
        let files = self.files.clone();

        let processes = if processes.is_empty() { None } else { Some(processes) };
        tasks.processes.restart_if_changed(broker, id, processes, watch_processes);
        let status_file = status_file.map(|(kind, path)| {
            let prompted_at = match &agent.activity {
                Some(activity) if StatusFile::uses_prompt_times(kind) => activity.prompted_at,
                _ => None,
            };
            WatchedStatusFile { kind, path, prompted_at }
        });
        tasks.status_file.restart_if_changed(broker, id, status_file, move |agent, file| {
            watch_status_file(agent, files.clone(), file)
        });
        tasks.approvals.restart_if_changed(broker, id, prompts, watch_prompts);
        tasks.screen.restart_if_changed(broker, id, screen, watch_screen);
    }
}

impl<T: Clone + PartialEq + Send + 'static> WatchTask<T> {
    /// Replaces the task with one for the input `wanted`, unless it already has that input. `None`
    /// stops the task.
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
            let agent = (broker.clone(), id.clone());
            let input = wanted.clone();
            let start = move || task(agent.clone(), input.clone());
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

fn pending_pause(agent: &Agent) -> Option<TurnEndPause> {
    let activity = agent.activity.as_ref().filter(|activity| activity.unconfirmed_end.is_some())?;
    let length = agent.live_identity()?.runtime.kind.pause_between_turns()?;
    Some(TurnEndPause { turn_began: activity.turn_began, length })
}

async fn confirm_end_after_pause(
    (broker, id): (Broker, AgentId),
    pause: TurnEndPause,
) -> Result<()> {
    tokio::time::sleep(pause.length).await;
    retry_until_saved(|| broker.confirm_end(id.clone(), pause.turn_began)).await
}

/// Waits for one of an agent's processes to exit, and then has the broker check the agent.
async fn watch_processes((broker, id): (Broker, AgentId), processes: Vec<ProcessId>) -> Result<()> {
    exit::wait_for_any(&processes).await;
    // The agent's last hook may still report a normal end, which must not be taken for a crash.
    tokio::time::sleep(EXIT_GRACE_PERIOD).await;
    retry_until_saved(|| broker.probe_agent(id.clone())).await
}

/// Polls for a process that shows that the user approved a command in the terminal.
async fn watch_prompts((broker, id): (Broker, AgentId), prompts: WatchedPrompts) -> Result<()> {
    // On macOS and Windows each poll lists every process.
    let detector = Arc::new(blocking::run(|| ApprovalDetector::new(prompts)).await);
    loop {
        tokio::time::sleep(approval::POLL_INTERVAL).await;
        let detector = Arc::clone(&detector);
        if let Some(event) = blocking::run(move || detector.detect()).await {
            let at = broker.now();
            return retry_until_saved(|| broker.apply_observation(id.clone(), event.clone(), at))
                .await;
        }
    }
}

/// Polls an agent's screen for a dialog that opens or closes.
async fn watch_screen((broker, id): (Broker, AgentId), screen: WatchedScreen) -> Result<()> {
    let mut detector = DialogDetector::new(screen.expected, broker.now());
    loop {
        tokio::time::sleep(dialog::POLL_INTERVAL).await;
        let now = broker.now();
        let screen = screen.clone();
        if let Some(text) = blocking::run(move || capture_screen(&screen)).await
            && let Some(Observation { event, at }) = detector.detect(&text, now)
        {
            retry_until_saved(|| broker.apply_observation(id.clone(), event.clone(), at)).await?;
        }
    }
}

/// Reads an agent's status file after each write, and reports each change once it has settled.
async fn watch_status_file(
    (broker, id): (Broker, AgentId),
    files: FileWatcher,
    WatchedStatusFile { kind, path, mut prompted_at }: WatchedStatusFile,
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
        let next = file.time_until_next_change().map(|time| Instant::now() + time);
        // Keep the earlier of the two times, so that constant writes cannot postpone a report.
        due = [due, next].into_iter().flatten().min();
        tokio::select! {
            () = watch.changed() => {}
            () = sleep_until(due.unwrap_or_else(Instant::now)), if due.is_some() => {
                due = None;
                while let Some(Observation { event, at }) = file.pop_settled() {
                    let apply = || broker.apply_observation(id.clone(), event.clone(), at);
                    retry_until_saved(apply).await?;
                }
            }
        }
    }
}
