//! Polling a host's streams in turn, each at its own pace.

use std::collections::HashMap;
use std::time::Duration;

use agentnotify_model::follow::{EventBatch, PollJob};
use futures_util::StreamExt;
use tokio::time::{Instant, sleep_until};

use crate::http::ProviderError;
use crate::{SignalStream, SourceContext, SourceSignal};

/// Failures double the interval, up to eight times its length.
const MAX_DOUBLINGS: u32 = 3;

pub trait Poller {
    fn interval(&self, duty: &PollJob) -> Option<Duration>;

    /// The events since the duty's checkpoint. A failure loses nothing, as that stays as it was.
    async fn poll(&mut self, duty: &PollJob) -> Result<EventBatch, ProviderError>;
}

/// Serves the duties for which the poller has an interval, for ever.
pub async fn run(
    station: &dyn SourceContext,
    mut calls: SignalStream<'_>,
    mut poller: impl Poller,
) {
    let mut schedule = Schedule::default();
    loop {
        let duties = station.poll_jobs().await.into_iter();
        schedule.update(duties.filter_map(|duty| Some((poller.interval(&duty)?, duty))));
        tokio::select! {
            biased;
            Some(call) = calls.next() => {
                let SourceSignal::PollNow(source_id) = call else { continue };
                match schedule.pause.as_ref().filter(|(until, _)| *until > Instant::now()) {
                    Some((_, failure)) if schedule.polls.contains_key(&source_id) => {
                        station.report_error(&source_id, failure.cause.clone()).await;
                    }
                    _ => schedule.make_due_now(&source_id),
                }
            }
            (turn, hold) = schedule.next_due() => {
                if let Some(failure) = turn.poll_once(station, &mut poller).await {
                    *hold = failure.retry_after.map(|wait| (Instant::now() + wait, failure));
                }
            }
        }
    }
}

/// Until when the provider wants no request from this host, and why.
type RateLimitPause = Option<(Instant, ProviderError)>;

#[derive(Default)]
struct Schedule {
    polls: HashMap<String, ScheduledPoll>,
    pause: RateLimitPause,
}

impl Schedule {
    /// A stream that is new, or is to be read differently, is due at once.
    fn update(&mut self, duties: impl Iterator<Item = (Duration, PollJob)>) {
        let mut earlier = std::mem::take(&mut self.polls);
        for (interval, duty) in duties {
            let source_id = duty.stream.source_id.clone();
            let unchanged = earlier.remove(&source_id).filter(|turn| {
                turn.job.tracked == duty.tracked && turn.job.stream.config == duty.stream.config
            });
            let (due, failures) =
                unchanged.map_or((Instant::now(), 0), |turn| (turn.due_at, turn.failures));
            self.polls
                .insert(source_id, ScheduledPoll { job: duty, interval, due_at: due, failures });
        }
    }

    fn make_due_now(&mut self, source_id: &str) {
        if let Some(turn) = self.polls.get_mut(source_id) {
            turn.due_at = turn.due_at.min(Instant::now());
        }
    }

    /// Without streams it never ends, and sets no timer.
    async fn next_due(&mut self) -> (&mut ScheduledPoll, &mut RateLimitPause) {
        let Some(turn) = self.polls.values_mut().min_by_key(|turn| turn.due_at) else {
            return std::future::pending().await;
        };
        let due = self.pause.as_ref().map_or(turn.due_at, |(until, _)| turn.due_at.max(*until));
        if due > Instant::now() {
            sleep_until(due).await;
        }
        (turn, &mut self.pause)
    }
}

struct ScheduledPoll {
    job: PollJob,
    interval: Duration,
    due_at: Instant,
    failures: u32,
}

impl ScheduledPoll {
    async fn poll_once(
        &mut self,
        station: &dyn SourceContext,
        poller: &mut impl Poller,
    ) -> Option<ProviderError> {
        let source_id = &self.job.stream.source_id;
        let failure = match poller.poll(&self.job).await {
            Ok(harvest) => station.commit(source_id, harvest).await.err().map(ProviderError::from),
            Err(failure) => Some(failure),
        };
        self.failures = if failure.is_some() { MAX_DOUBLINGS.min(self.failures + 1) } else { 0 };
        self.due_at = Instant::now() + self.interval * (1 << self.failures);
        if let Some(failure) = &failure {
            station.report_error(source_id, failure.cause.clone()).await;
        }
        failure
    }
}
