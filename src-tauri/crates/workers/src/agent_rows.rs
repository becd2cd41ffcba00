//! Keeps the agents' rows up to date: announces what the agents are doing, at a pace that readers
//! can follow, and notices the agents that have stalled.
//!
//! While no agent works, both loops sleep without a timer.

use std::time::Duration;

use agentnotify_broker::Broker;
use agentnotify_model::MINUTE;
use agentnotify_model::api::Change;

use crate::wait;

/// The least time between two announcements of activity, for all agents together.
const MIN_ANNOUNCEMENT_INTERVAL: Duration = Duration::from_millis(500);
/// How late a deadline must be handled to show that the computer has slept.
const MIN_SLEEP_DELAY: Duration = MINUTE;

/// Runs both loops, for ever.
pub async fn run(broker: Broker) {
    tokio::join!(announce_activity(&broker), detect_stalls(&broker));
}

async fn announce_activity(broker: &Broker) {
    loop {
        broker.announce_next_activity().await;
        tokio::time::sleep(MIN_ANNOUNCEMENT_INTERVAL).await;
    }
}

/// Checks the agents at the earliest time at which one could have stalled. Signs of life do not
/// move that deadline: the check finds them, and sets the next.
async fn detect_stalls(broker: &Broker) {
    let mut feed = broker.subscribe();
    let mut awake_since = broker.now();
    loop {
        let mut deadline = broker.mark_stalled_agents(awake_since).await.unwrap_or_else(|error| {
            tracing::warn!("could not look for stalled agents: {error}");
            Some(broker.now() + MINUTE)
        });
        loop {
            tokio::select! {
                () = wait::until_time(broker, deadline) => break,
                event = feed.next() => match event.change {
                    // An agent that begins to work now cannot stall before the present deadline.
                    Change::Agent { .. } if deadline.is_none() => {
                        deadline = broker.config().stall_timeout().map(|time| broker.now() + time);
                    }
                    Change::Settings { .. } | Change::Reset => break,
                    _ => {}
                },
            }
        }
        // The agents slept with the computer, and need time to show that they go on.
        if deadline.is_some_and(|deadline| broker.now().since(deadline) > MIN_SLEEP_DELAY) {
            awake_since = broker.now();
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use agentnotify_broker::{Clock, FeedReader};
    use agentnotify_model::Timestamp;
    use agentnotify_model::agent::{Identity, Runtime, RuntimeKind};
    use agentnotify_platform::{DataDir, random};
    use jiff::tz::TimeZone;
    use serde_json::{Value, json};
    use tokio::runtime::Handle;
    use tokio::time::Instant;

    use super::*;

    /// A clock that follows tokio's, which these tests pause and move.
    struct TokioClock {
        start: Timestamp,
        started_at: Instant,
        runtime: Handle,
    }

    impl Clock for TokioClock {
        fn now(&self) -> Timestamp {
            // The store's threads are outside the runtime, where tokio would read the real time.
            let _inside = self.runtime.enter();
            self.start + self.started_at.elapsed()
        }

        fn zone(&self) -> TimeZone {
            TimeZone::UTC
        }
    }

    /// Opens a broker, and starts the worker. Time moves only when the test advances it, for as
    /// long as the returned sender lives.
    fn start(folder: &tempfile::TempDir) -> (Broker, std::sync::mpsc::Sender<()>) {
        // Tokio skips ahead whenever all tasks wait, unless a blocking task is running.
        let (guard, dropped) = std::sync::mpsc::channel();
        tokio::task::spawn_blocking(move || dropped.recv());
        let clock = Arc::new(TokioClock {
            start: agentnotify_platform::now(),
            started_at: Instant::now(),
            runtime: Handle::current(),
        });
        let broker = Broker::open(&DataDir::from_root(folder.path()), clock).unwrap();
        tokio::spawn(run(broker.clone()));
        (broker, guard)
    }

    async fn report(broker: &Broker, session: usize, event: Value) {
        let session = Some(session.to_string());
        let runtime = Runtime { kind: RuntimeKind::Codex, session, ..Runtime::default() };
        let report = json!({
            "id": random::notification_id(),
            "caller": Identity { runtime, ..Identity::default() },
            "place": {},
            "event": event,
            "notify": false,
        });
        broker.handle_report(serde_json::from_value(report).unwrap()).await.unwrap();
    }

    /// Moves time on, and lets the worker act on it.
    async fn advance(broker: &Broker, time: Duration) {
        tokio::time::advance(time).await;
        // Transactions run in order, so the worker's are done when a later one is.
        for _ in 0..2 {
            tokio::task::yield_now().await;
            broker.agents(None, 1).await.unwrap();
        }
    }

    fn changes(feed: &mut FeedReader) -> Vec<Change> {
        std::iter::from_fn(|| feed.try_next()).map(|event| event.change).collect()
    }

    #[tokio::test(start_paused = true)]
    async fn fifty_busy_agents_make_two_events_a_second_and_idle_ones_none() {
        let folder = tempfile::tempdir().unwrap();
        let (broker, _guard) = start(&folder);
        for session in 0..50 {
            report(&broker, session, json!({"type": "prompted"})).await;
        }
        let mut feed = broker.subscribe();
        for call in 0..10 {
            for session in 0..50 {
                let started = json!({"type": "toolStarted", "description": format!("Call {call}")});
                report(&broker, session, json!({"type": "toolEnded", "tool": "Bash"})).await;
                report(&broker, session, started).await;
            }
            advance(&broker, Duration::from_millis(200)).await;
        }
        // One event comes at once, and one after each pause, of which the last covers the rest.
        advance(&broker, MIN_ANNOUNCEMENT_INTERVAL).await;
        assert_eq!(changes(&mut feed), vec![Change::Activity; 5]);

        advance(&broker, MINUTE).await;
        assert_eq!(changes(&mut feed), []);
    }

    #[tokio::test(start_paused = true)]
    async fn an_agent_stalls_at_its_deadline_but_not_because_the_computer_slept() {
        let folder = tempfile::tempdir().unwrap();
        let (broker, _guard) = start(&folder);
        advance(&broker, Duration::ZERO).await;
        report(&broker, 1, json!({"type": "prompted"})).await;
        advance(&broker, Duration::ZERO).await;

        let second = Duration::from_secs(1);
        for (time, is_stalled) in
            [(MINUTE * 600, false), (MINUTE * 19, false), (MINUTE + second, true)]
        {
            advance(&broker, time).await;
            let overview = broker.overview(None, 9).await.unwrap();
            assert_eq!(overview.agents[0].work.stalled_since.is_some(), is_stalled, "{time:?}");
        }
    }
}
