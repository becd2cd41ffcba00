//! The threads that talk to the [`Inbox`], so that a slow one never holds up a key.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, Sender, SyncSender};
use std::thread;
use std::time::Duration;

use agentnotify_model::api::{JumpRequest, Overview};
use agentnotify_model::decision::Explanation;
use agentnotify_model::location::Jump;
use agentnotify_model::question::Reply;
use agentnotify_model::{Backoff, NotificationId, Question, QuestionId, Status};

use super::Event;
use super::backend::ListBackend;
use super::caveat::Caveat;
use crate::error::{CliError, Result};

const RETRY_BACKOFF: Backoff =
    Backoff { initial_delay: Duration::from_millis(125), max_delay: Duration::from_secs(2) };
const PING_INTERVAL: Duration = Duration::from_secs(10);
const SHUTDOWN_TIMEOUT: Duration = Duration::from_secs(2);

#[derive(Debug, PartialEq)]
pub enum Task {
    Refresh,
    SetStatus(NotificationId, Status),
    Answer { question: Box<Question>, reply: Reply, answer_text: String },
    Jump(JumpRequest),
    Why(NotificationId),
}

pub enum WorkerEvent {
    Overview(Result<Box<Overview>>),
    Caveat(Option<Caveat>),
    Disconnected(CliError),
    StatusSet(NotificationId, Result),
    Answered { question: QuestionId, agent: String, answer_text: String, result: Result },
    Jumped(Result<Jump>),
    Why(NotificationId, Result<Explanation>),
}

enum Job {
    Task(Task),
    Report(WorkerEvent),
    /// Its sender is dropped once all that came before is done.
    Finish(Sender<()>),
}

/// Tasks run in order, so an overview that is reported after a change includes it.
pub struct Worker {
    queue: JobQueue,
    retry_now: SyncSender<()>,
}

#[derive(Clone)]
struct JobQueue {
    jobs: Sender<Job>,
    is_refresh_queued: Arc<AtomicBool>,
}

impl Worker {
    pub fn start(inbox: Arc<dyn ListBackend>, events: Sender<Event>) -> Self {
        let (jobs, waiting) = mpsc::channel();
        let (retry_now, retries) = mpsc::sync_channel(0);
        let agenda = JobQueue { jobs, is_refresh_queued: Arc::default() };
        let (watched, feed) = (inbox.clone(), agenda.clone());
        thread::spawn(move || watch_loop(&*watched, &feed, &retries));
        let (checked, feed, reports) = (inbox.clone(), agenda.clone(), events.clone());
        thread::spawn(move || ping_loop(&*checked, &feed, &reports));
        let has_refresh = agenda.is_refresh_queued.clone();
        thread::spawn(move || {
            for job in waiting {
                // First, so that no frame shows the list without it.
                if matches!(job, Job::Task(Task::Refresh)) {
                    let _ = events.send(Event::Worker(WorkerEvent::Caveat(inbox.caveat())));
                }
                let news = match job {
                    Job::Task(task) => run_task(&*inbox, task, &has_refresh),
                    Job::Report(news) => news,
                    Job::Finish(done) => return drop(done),
                };
                let _ = events.send(Event::Worker(news));
            }
        });
        Self { queue: agenda, retry_now }
    }

    pub fn submit(&self, task: Task) {
        // Only a watcher that is waiting to reconnect takes this, and it then refreshes.
        if task != Task::Refresh || self.retry_now.try_send(()).is_err() {
            self.queue.push(task);
        }
    }
}

impl Drop for Worker {
    /// A `q` right after a `d` must not lose the `d`.
    fn drop(&mut self) {
        let (done, finished) = mpsc::channel();
        let _ = self.queue.jobs.send(Job::Finish(done));
        let _ = finished.recv_timeout(SHUTDOWN_TIMEOUT);
    }
}

impl JobQueue {
    fn push(&self, task: Task) {
        // A burst of changes costs one reading.
        if task != Task::Refresh || !self.is_refresh_queued.swap(true, Ordering::SeqCst) {
            let _ = self.jobs.send(Job::Task(task));
        }
    }
}

fn run_task(inbox: &dyn ListBackend, task: Task, has_refresh: &AtomicBool) -> WorkerEvent {
    match task {
        Task::Refresh => {
            has_refresh.store(false, Ordering::SeqCst);
            WorkerEvent::Overview(inbox.overview().map(Box::new))
        }
        Task::SetStatus(id, status) => WorkerEvent::StatusSet(id, inbox.set_status(id, status)),
        Task::Answer { question, reply, answer_text: words } => {
            let result = inbox.answer(&question, reply);
            WorkerEvent::Answered {
                question: question.id,
                agent: question.agent,
                answer_text: words,
                result,
            }
        }
        Task::Jump(target) => WorkerEvent::Jumped(inbox.jump(&target)),
        Task::Why(id) => WorkerEvent::Why(id, inbox.why(id)),
    }
}

fn watch_loop(inbox: &dyn ListBackend, agenda: &JobQueue, retries: &Receiver<()>) {
    let mut failures = 0_u32;
    loop {
        let end = inbox.watch(&mut || {
            failures = 0;
            agenda.push(Task::Refresh);
        });
        let failure = end.err().unwrap_or_else(|| CliError::new("AgentNotify has stopped"));
        if agenda.jobs.send(Job::Report(WorkerEvent::Disconnected(failure))).is_err() {
            return;
        }
        failures = failures.saturating_add(1);
        let _ = retries.recv_timeout(RETRY_BACKOFF.delay(failures));
    }
}

/// Notices what no change announces: a frozen broker, a dead tunnel, or a link to this machine.
///
/// It reports past the agenda, whose current task may be stuck on that very broker.
fn ping_loop(inbox: &dyn ListBackend, agenda: &JobQueue, events: &Sender<Event>) {
    let mut was_lost = false;
    loop {
        thread::sleep(if was_lost { RETRY_BACKOFF.max_delay } else { PING_INTERVAL });
        let pulse = inbox.ping();
        if std::mem::replace(&mut was_lost, pulse.is_err()) && pulse.is_ok() {
            agenda.push(Task::Refresh);
        }
        let news =
            pulse.map_or_else(WorkerEvent::Disconnected, |()| WorkerEvent::Caveat(inbox.caveat()));
        if events.send(Event::Worker(news)).is_err() {
            return;
        }
    }
}
