//! A module at work, with the core's part played in memory. Tests pause tokio's clock.

use std::collections::VecDeque;
use std::future::ready;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use agentnotify_model::follow::{
    EventBatch, Host, PollError, PollJob, Stream, StreamEvent, TrackedResource,
};
use agentnotify_model::secret::Secret;
use agentnotify_model::{DAY, Timestamp};
use agentnotify_net::Network;
use agentnotify_sources::{BoxFuture, MODULES, SourceContext, SourceModule, SourceSignal};
use serde_json::{Value, json};
use tokio::sync::Notify;
use tokio::time::{Instant, timeout};

use crate::github::GitHub;

/// A commit's new events, or a report.
pub type Outcome = Result<Vec<StreamEvent>, PollError>;

pub fn module(host_type: &str) -> &'static dyn SourceModule {
    *MODULES.iter().find(|module| module.schema().host_type == host_type).unwrap()
}

/// The module runs only while a test waits for it.
pub struct Rig {
    context: Arc<MockContext>,
    running: BoxFuture<'static, ()>,
}

struct MockContext {
    host: Host,
    network: Network,
    state: Mutex<State>,
    signal_queued: Notify,
    outcome_queued: Notify,
}

#[derive(Default)]
pub struct State {
    /// With none, asking for it fails.
    pub token: Option<&'static str>,
    pub jobs: Vec<PollJob>,
    pub is_disk_full: bool,
    /// How many events were dropped as repeats.
    pub repeats: usize,
    clock_offset: Duration,
    job_reads: usize,
    stored_keys: Vec<(String, String, String)>,
    signals: VecDeque<SourceSignal>,
    outcomes: VecDeque<(String, Outcome)>,
}

impl Rig {
    pub fn new(host_type: &str, url: &str, token: &'static str) -> Self {
        let host = Host {
            host_id: "hst_1".into(),
            host_type: host_type.into(),
            host_key: "auth:test".into(),
            config: serde_json::from_value(json!({"baseUrl": url})).unwrap(),
            config_ref: None,
            secrets: vec!["token".into()],
            created_at: Timestamp::from_micros(0),
        };
        let state = Mutex::new(State { token: Some(token), ..State::default() });
        let (network, called, told) = Default::default();
        let core = Arc::new(MockContext {
            host,
            network,
            state,
            signal_queued: called,
            outcome_queued: told,
        });
        Self { running: run(Arc::clone(&core)), context: core }
    }

    /// With one stream of `acme/shop`, followed from now.
    pub fn github(kind: &str) -> (GitHub, Self) {
        let github = GitHub::start();
        let rig = Self::new("github", &github.url, GitHub::TOKEN);
        rig.follow(kind, "acme/shop");
        (github, rig)
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.context.state()
    }

    /// The stream's id is its key.
    pub fn follow(&self, kind: &str, key: &str) {
        let now = self.now();
        let stream = Stream {
            source_id: key.into(),
            host_id: self.context.host.host_id.clone(),
            stream_kind: kind.into(),
            stream_key: key.into(),
            source_type: String::new(),
            is_local: false,
            config: Default::default(),
            status: Default::default(),
            problem: None,
            last_polled_at: None,
            last_offset: 0,
            audience: Default::default(),
            sealed_through: 0,
            idle_since: None,
            is_dormant: false,
            created_at: now,
        };
        let duty =
            PollJob { stream, checkpoint: Value::Null, followed_since: Some(now), tracked: vec![] };
        self.state().jobs.push(duty);
        self.send_signal(SourceSignal::JobsChanged);
    }

    pub fn unfollow(&self, key: &str) {
        self.state().jobs.retain(|duty| duty.stream.source_id != key);
        self.send_signal(SourceSignal::JobsChanged);
    }

    /// Such as `pr:1`, on the first stream.
    pub fn track(&self, topic: &str) {
        let (resource, now) = (format!("repo:acme/shop:{topic}"), self.now());
        let tracked =
            TrackedResource { resource, first_subscribed_at: now, last_subscribed_at: now };
        self.state().jobs[0].tracked.push(tracked);
    }

    pub fn configure(&self, config: Value) {
        self.state().jobs[0].stream.config = serde_json::from_value(config).unwrap();
    }

    pub fn restart(&mut self) {
        self.running = run(Arc::clone(&self.context));
    }

    pub fn now(&self) -> Timestamp {
        self.context.now()
    }

    /// Moves the time of day, but no timer.
    pub fn advance_clock(&self, time: Duration) {
        self.state().clock_offset += time;
    }

    /// Whole-second times can then tell before from after.
    pub fn advance_both_clocks(&self, github: &GitHub, time: Duration) {
        self.advance_clock(time);
        github.advance_clock(time);
    }

    /// Of the first stream.
    pub async fn poll(&mut self) -> Outcome {
        let source_id = self.state().jobs[0].stream.source_id.clone();
        self.send_signal(SourceSignal::PollNow(source_id));
        self.next_outcome().await.1
    }

    /// The variants of a poll's events.
    pub async fn poll_variants(&mut self) -> Vec<String> {
        self.poll().await.unwrap().into_iter().map(|event| event.variant).collect()
    }

    /// The next commit or report, and its stream, while the clock stands still.
    pub async fn next_outcome(&mut self) -> (String, Outcome) {
        let core = Arc::clone(&self.context);
        self.run_until(core.next_outcome()).await
    }

    pub async fn run_until<T>(&mut self, end: impl Future<Output = T>) -> T {
        // Tokio does not move a paused clock while a blocking task runs.
        let (_holding, held) = std::sync::mpsc::channel::<()>();
        let patience =
            tokio::task::spawn_blocking(move || held.recv_timeout(Duration::from_secs(30)));
        tokio::select! {
            biased;
            found = end => found,
            () = &mut self.running => panic!("the module ended"),
            _ = patience => panic!("gave up waiting for the module"),
        }
    }

    /// Lets the clock run to the next report, and gives the seconds that passed. It takes the token
    /// away, so that the attempt fails before a socket's time limit could race the clock.
    pub async fn secs_to_next_attempt(&mut self) -> u64 {
        let (start, token) = (Instant::now(), self.state().token.take());
        tokio::select! {
            (_, outcome) = self.context.next_outcome() => assert_eq!(outcome, Err(keychain_locked_error())),
            () = &mut self.running => panic!("the module ended"),
        }
        self.state().token = token;
        start.elapsed().as_secs()
    }

    /// Whether it does nothing for a year, once it has dealt with its calls.
    pub async fn stays_idle(&mut self) -> bool {
        assert!(timeout(Duration::from_millis(1), &mut self.running).await.is_err());
        let before = self.state().job_reads;
        assert!(timeout(DAY * 365, &mut self.running).await.is_err());
        self.state().job_reads == before
    }

    fn send_signal(&self, call: SourceSignal) {
        self.state().signals.push_back(call);
        self.context.signal_queued.notify_one();
    }
}

fn run(core: Arc<MockContext>) -> BoxFuture<'static, ()> {
    Box::pin(async move { module(&core.host.host_type).run(&*core).await })
}

fn keychain_locked_error() -> PollError {
    PollError { problem: "the keychain is locked".into(), is_permanent: false }
}

impl MockContext {
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    fn push_outcome(&self, source_id: &str, outcome: Outcome) {
        self.state().outcomes.push_back((source_id.into(), outcome));
        self.outcome_queued.notify_one();
    }

    async fn next_outcome(&self) -> (String, Outcome) {
        loop {
            if let Some(outcome) = self.state().outcomes.pop_front() {
                return outcome;
            }
            self.outcome_queued.notified().await;
        }
    }

    fn store(&self, source_id: &str, harvest: EventBatch) -> Outcome {
        let EventBatch { mut events, checkpoint, audience, .. } = harvest;
        let state = &mut *self.state();
        if state.is_disk_full {
            return Err(PollError { problem: "the disk is full".into(), is_permanent: false });
        }
        let duty = state.jobs.iter_mut().find(|duty| duty.stream.source_id == source_id).unwrap();
        (duty.checkpoint, duty.stream.audience) = (checkpoint, audience);
        let mut schemas = module(&self.host.host_type).schema().streams.into_iter();
        let schema = schemas.find(|schema| schema.stream_kind == duty.stream.stream_kind).unwrap();
        events.retain(|event| {
            assert!(event.metadata.keys().eq(&schema.metadata_fields), "{:?}", event.metadata);
            assert!(event.summary.chars().count() <= 200 && !event.summary.contains('\n'));
            let key = (source_id.to_owned(), event.native_id.clone(), event.variant.clone());
            let is_new = !state.stored_keys.contains(&key);
            state.repeats += usize::from(!is_new);
            state.stored_keys.push(key);
            is_new
        });
        Ok(events)
    }
}

impl SourceContext for MockContext {
    fn host(&self) -> &Host {
        &self.host
    }

    fn network(&self) -> &Network {
        &self.network
    }

    fn now(&self) -> Timestamp {
        let real = SystemTime::now().duration_since(UNIX_EPOCH).unwrap();
        Timestamp::from_micros(0) + real + self.state().clock_offset
    }

    fn token(&self) -> BoxFuture<'_, Result<Option<Secret>, PollError>> {
        let token = self.state().token.ok_or_else(keychain_locked_error);
        Box::pin(ready(token.map(|token| Some(Secret::new(token)))))
    }

    fn poll_jobs(&self) -> BoxFuture<'_, Vec<PollJob>> {
        let mut state = self.state();
        state.job_reads += 1;
        Box::pin(ready(state.jobs.clone()))
    }

    fn next_signal(&self) -> BoxFuture<'_, SourceSignal> {
        Box::pin(async {
            loop {
                if let Some(call) = self.state().signals.pop_front() {
                    return call;
                }
                self.signal_queued.notified().await;
            }
        })
    }

    fn commit<'a>(
        &'a self,
        id: &'a str,
        harvest: EventBatch,
    ) -> BoxFuture<'a, Result<(), PollError>> {
        Box::pin(ready(self.store(id, harvest).map(|events| self.push_outcome(id, Ok(events)))))
    }

    fn report_error<'a>(&'a self, source_id: &'a str, trouble: PollError) -> BoxFuture<'a, ()> {
        self.push_outcome(source_id, Err(trouble));
        Box::pin(ready(()))
    }
}

pub const NO_EVENTS: [&str; 0] = [];

/// One member of each event's metadata.
pub fn metadata_values(events: &[StreamEvent], name: &str) -> Value {
    events.iter().map(|event| event.metadata[name].clone()).collect()
}

#[track_caller]
pub fn assert_poll_error(outcome: Outcome, part: &str, is_lasting: bool) {
    let trouble = outcome.unwrap_err();
    assert!(trouble.problem.contains(part) && trouble.is_permanent == is_lasting, "{trouble:?}");
}
