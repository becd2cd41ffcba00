//! Wakes the broker when time alone changes something.

use std::time::Duration;

use agentnotify_broker::Broker;
use agentnotify_model::api::Change;
use agentnotify_model::{HOUR, MINUTE, Scope};

use crate::retry::until_saved;
use crate::wait;

/// How long a hook may take to start waiting for its answer, or to come back after a restart.
const HOOK_GRACE: Duration = Duration::from_secs(3);
/// An `ask` has no prompt to fall back on, so it gets time for its link to connect too.
const ASK_GRACE: Duration = Duration::from_secs(10);

pub async fn run(broker: Broker) {
    tokio::join!(
        tidy_hourly(&broker),
        follow_pauses(&broker),
        expire_questions(&broker),
        release_unheld(&broker, Scope::Hook, HOOK_GRACE),
        release_unheld(&broker, Scope::Api, ASK_GRACE),
        keep_appointments(&broker),
        write_notes(&broker)
    );
}

async fn tidy_hourly(broker: &Broker) {
    let mut retention = broker.watch_setting(|config| config.history_retention);
    retention.next().await;
    loop {
        if let Err(error) = broker.tidy().await {
            tracing::warn!("could not tidy the history: {error}");
        }
        let _ = tokio::time::timeout(HOUR, retention.next()).await;
    }
}

async fn write_notes(broker: &Broker) {
    const GATHERING: Duration = Duration::from_secs(1);
    loop {
        broker.noted().await;
        tokio::time::sleep(GATHERING).await;
        if let Err(error) = broker.write_notes().await {
            tracing::warn!("could not record decisions: {error}");
        }
    }
}

async fn follow_pauses(broker: &Broker) {
    let mut feed = broker.subscribe();
    loop {
        if let Err(error) = broker.review_pause().await {
            tracing::warn!("could not record the end of a pause: {error}");
        }
        let longest = if broker.current_pause().is_some() { MINUTE } else { HOUR };
        tokio::select! {
            () = wait::toward_within(broker, broker.next_pause_change(), longest) => {}
            _ = wait::change(&mut feed, |change| matches!(change, Change::Settings { .. })) => {}
        }
    }
}

/// Agents' timers, and the ends of subscriptions and of idle streams.
async fn keep_appointments(broker: &Broker) {
    let mut feed = broker.subscribe();
    loop {
        feed.skip_to_now();
        let next = broker.keep_appointments().await.unwrap_or_else(|error| {
            tracing::warn!("could not fire the timers: {error}");
            Some(broker.now() + MINUTE)
        });
        tokio::select! {
            () = wait::toward(broker, next) => {}
            _ = wait::change(&mut feed, |change| matches!(change, Change::Following)) => {}
        }
    }
}

async fn expire_questions(broker: &Broker) {
    let mut feed = broker.subscribe();
    loop {
        let mut next = broker.expire_questions().await.unwrap_or_else(|error| {
            tracing::warn!("could not expire questions: {error}");
            Some(broker.now() + MINUTE)
        });
        loop {
            tokio::select! {
                () = wait::toward(broker, next) => break,
                event = feed.next() => match event.change {
                    Change::Question { interaction } if interaction.is_pending() => {
                        next = next.into_iter().chain([interaction.expires_at]).min();
                    }
                    Change::Reset => break,
                    _ => {}
                },
            }
        }
    }
}

/// An answer that nobody would hear must not be offered.
async fn release_unheld(broker: &Broker, scope: Scope, grace: Duration) {
    let mut feed = broker.subscribe();
    let calls_for_a_look = |change: &Change| {
        matches!(change, Change::Question { interaction }
            if interaction.is_pending() && interaction.needs_holder && interaction.scope == scope)
    };
    loop {
        tokio::time::sleep(grace).await;
        if let Err(error) = until_saved(|| broker.release_unheld(scope, grace)).await {
            tracing::warn!("could not release questions: {error}");
        }
        wait::change(&mut feed, calls_for_a_look).await;
        // The next look covers all that has been asked by now.
        feed.skip_to_now();
    }
}

#[cfg(test)]
mod tests {
    use std::sync::{Arc, Mutex};

    use agentnotify_broker::{Clock, Origin};
    use agentnotify_model::Timestamp;
    use agentnotify_model::question::QuestionDraft;
    use agentnotify_platform::DataDir;
    use jiff::tz::TimeZone;
    use tokio::time::{Instant, timeout};

    use super::*;

    struct WallClock(Mutex<Timestamp>);

    impl Clock for WallClock {
        fn now(&self) -> Timestamp {
            *self.0.lock().unwrap()
        }

        fn zone(&self) -> TimeZone {
            TimeZone::UTC
        }
    }

    #[tokio::test]
    async fn a_question_that_expired_while_the_computer_slept_goes_within_a_minute() {
        let folder = tempfile::tempdir().unwrap();
        let clock = Arc::new(WallClock(Mutex::new(agentnotify_platform::now())));
        let broker = Broker::open(&DataDir::at(folder.path()), clock.clone()).unwrap();
        let draft = QuestionDraft { ttl_seconds: Some(3600), ..QuestionDraft::default() };
        let (question, _) = broker.ask(draft, None, Origin::default()).await.unwrap();
        let (mut feed, mut worker) = (broker.subscribe(), Box::pin(expire_questions(&broker)));
        // Writes keep their order, so the worker has its answer once a later one has.
        for _ in 0..2 {
            let _ = timeout(Duration::ZERO, &mut worker).await;
            broker.write_notes().await.unwrap();
        }

        *clock.0.lock().unwrap() = question.expires_at + HOUR;
        tokio::time::pause();
        let woke_at = Instant::now();
        tokio::select! {
            () = worker => {}
            _ = wait::change(&mut feed, |change| matches!(change, Change::Question { .. })) => {}
        }
        assert!(woke_at.elapsed() < MINUTE * 2, "{:?}", woke_at.elapsed());
    }
}
