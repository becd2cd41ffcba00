//! Restarts a worker that has panicked, and reports the crash to `agentnotify doctor`.

use std::panic::AssertUnwindSafe;
use std::time::Duration;

use agentnotify_broker::Broker;
use agentnotify_model::MINUTE;
use agentnotify_model::api::Check;
use agentnotify_model::text::pluralize;
use futures_util::FutureExt;
use tokio::time::{Instant, sleep};
use tokio_util::sync::CancellationToken;

const CHECK_NAME: &str = "workers";
const REMEDY: &str = "This is a bug. Please report it, with the output of agentnotify logs.";
const MIN_RESTART_DELAY: Duration = Duration::from_millis(250);
const MAX_RESTART_DELAY: Duration = MINUTE;

/// Runs the worker that `start` makes until it returns, and starts a new one after each panic, with
/// a growing delay. `job` says what the worker does, such as `showing alerts`.
pub async fn supervise<F: Future>(
    broker: Broker,
    job: &'static str,
    start: impl FnMut() -> F,
) -> Option<F::Output> {
    supervise_until(broker, job, CancellationToken::new(), start).await
}

/// Like [`supervise`], for a worker that stops by itself when `stopping` is cancelled. After that
/// no new worker is started, and a panic returns `None`.
pub async fn supervise_until<F: Future>(
    broker: Broker,
    job: &'static str,
    stopping: CancellationToken,
    mut start: impl FnMut() -> F,
) -> Option<F::Output> {
    let mut delay = MIN_RESTART_DELAY;
    let mut panics = 0;
    loop {
        let began = Instant::now();
        if let Some(output) = catch_panic(async { start().await }).await {
            return Some(output);
        }
        panics += 1;
        // A worker that ran this long is not crashing in a loop, so the backoff starts over.
        if began.elapsed() > MAX_RESTART_DELAY {
            delay = MIN_RESTART_DELAY;
        }
        let detail = format!("{job} has crashed {}", pluralize(panics, "time"));
        broker.checks().report(Check::failed(
            CHECK_NAME,
            format!("{detail}, and will be restarted"),
            REMEDY,
        ));
        stopping.run_until_cancelled(sleep(delay)).await?;
        broker.checks().report(Check::warning(
            CHECK_NAME,
            format!("{detail}, and was restarted"),
            REMEDY,
        ));
        delay = MAX_RESTART_DELAY.min(delay * 2);
    }
}

/// Runs work that is not safe to repeat. After a panic, reports the crash and returns `None`.
pub async fn run_once<F: Future>(broker: &Broker, job: &'static str, work: F) -> Option<F::Output> {
    let output = catch_panic(work).await;
    if output.is_none() {
        broker.checks().report(Check::warning(CHECK_NAME, format!("{job} has crashed"), REMEDY));
    }
    output
}

/// Returns `None` if `work` panics. Unwinding is safe here, since a worker changes things only
/// through the broker's transactions.
async fn catch_panic<F: Future>(work: F) -> Option<F::Output> {
    AssertUnwindSafe(work).catch_unwind().await.ok()
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use agentnotify_broker::SystemClock;
    use agentnotify_model::api::Verdict;
    use agentnotify_platform::DataDir;

    use super::*;

    fn broker() -> (tempfile::TempDir, Broker) {
        let folder = tempfile::tempdir().unwrap();
        let broker =
            Broker::open(&DataDir::from_root(folder.path()), Arc::new(SystemClock)).unwrap();
        (folder, broker)
    }

    #[tokio::test(start_paused = true)]
    async fn a_worker_that_panics_is_restarted_ever_more_slowly_and_reported() {
        let (_folder, broker) = broker();
        let start = Instant::now();
        let mut runs = 0;
        let worker = || {
            runs += 1;
            async move { assert!(runs > 3) }
        };
        assert_eq!(supervise(broker.clone(), "testing", worker).await, Some(()));
        // Three panics wait for 1, 2 and 4 times the shortest delay.
        assert_eq!(start.elapsed(), MIN_RESTART_DELAY * 7);
        let check = &broker.checks().all()[0];
        assert_eq!(check.verdict, Verdict::Warning);
        assert_eq!(check.detail, "testing has crashed 3 times, and was restarted");
    }

    #[tokio::test]
    async fn a_stopping_broker_restarts_nothing() {
        let (_folder, broker) = broker();
        let stopping = CancellationToken::new();
        let worker = || async {
            stopping.cancel();
            panic!("a bug");
        };
        let ended: Option<()> =
            supervise_until(broker.clone(), "testing", stopping.clone(), worker).await;
        assert_eq!((ended, broker.checks().all()[0].verdict), (None, Verdict::Failed));
    }
}
