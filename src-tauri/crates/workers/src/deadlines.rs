//! Wakes the broker when time alone changes something.

use std::time::Duration;

use agentnotify_broker::Broker;
use agentnotify_model::api::Change;
use agentnotify_model::{HOUR, MINUTE, PauseReason, Scope};

use crate::retry::retry_until_saved;
use crate::wait;

/// How long a hook may take to start waiting for its answer, or to come back after a restart.
const HOOK_GRACE_PERIOD: Duration = Duration::from_secs(3);
/// An `ask` has no prompt to fall back on, so it gets time for its link to connect too.
const ASK_GRACE_PERIOD: Duration = Duration::from_secs(10);

pub async fn run(broker: Broker) {
    tokio::join!(
        run_hourly_housekeeping(&broker),
        track_pause_changes(&broker),
        expire_questions(&broker),
        close_unheld_questions(&broker, Scope::Hook, HOOK_GRACE_PERIOD),
        close_unheld_questions(&broker, Scope::Api, ASK_GRACE_PERIOD),
        fire_due_timers(&broker),
        flush_decisions(&broker)
    );
}

async fn run_hourly_housekeeping(broker: &Broker) {
    let mut feed = broker.subscribe();
    loop {
        feed.skip_to_now();
        if let Err(error) = broker.run_housekeeping().await {
            tracing::warn!("could not tidy the history: {error}");
        }
        tokio::select! {
            () = wait::until_time(broker, Some(broker.now() + HOUR)) => {}
            _ = wait::for_change(&mut feed, |change| matches!(change, Change::Settings { .. })) => {}
        }
    }
}

async fn flush_decisions(broker: &Broker) {
    const BATCH_DELAY: Duration = Duration::from_secs(1);
    loop {
        broker.wait_for_decisions().await;
        tokio::time::sleep(BATCH_DELAY).await;
        if let Err(error) = broker.flush_decisions().await {
            tracing::warn!("could not record decisions: {error}");
        }
    }
}

async fn track_pause_changes(broker: &Broker) {
    let mut feed = broker.subscribe();
    loop {
        if let Err(error) = broker.settings().refresh_pause().await {
            tracing::warn!("could not record the end of a pause: {error}");
        }
        // Quiet hours move with the time zone, of whose changes nothing tells.
        let zone_check = match broker.settings().current_pause() {
            Some(pause) if pause.reason == PauseReason::QuietHours => MINUTE,
            _ => HOUR,
        };
        let next =
            broker.settings().next_pause_change().map(|time| time.min(broker.now() + zone_check));
        tokio::select! {
            () = wait::until_time(broker, next) => {}
            _ = wait::for_change(&mut feed, |change| matches!(change, Change::Settings { .. })) => {}
        }
    }
}

/// Agents' timers, and the ends of subscriptions and of idle streams.
async fn fire_due_timers(broker: &Broker) {
    let mut feed = broker.subscribe();
    let mut last_look = None;
    loop {
        feed.skip_to_now();
        let now = broker.now();
        // The clock may also have been set back while no broker ran.
        if last_look.replace(now).is_none_or(|last| now < last)
            && let Err(error) = broker.reschedule_timers().await
        {
            tracing::warn!("could not reschedule the timers: {error}");
            last_look = None;
        }
        let next = broker.fire_due_timers().await.unwrap_or_else(|error| {
            tracing::warn!("could not fire the timers: {error}");
            Some(broker.now() + MINUTE)
        });
        tokio::select! {
            () = wait::until_time(broker, next) => {}
            _ = wait::for_change(&mut feed, |change| matches!(change, Change::Following)) => {}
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
                () = wait::until_time(broker, next) => break,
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
async fn close_unheld_questions(broker: &Broker, scope: Scope, grace: Duration) {
    let mut feed = broker.subscribe();
    let calls_for_a_look = |change: &Change| {
        matches!(change, Change::Question { interaction }
            if interaction.is_pending() && interaction.needs_holder && interaction.scope == scope)
    };
    loop {
        tokio::time::sleep(grace).await;
        if let Err(error) = retry_until_saved(|| broker.close_unheld_questions(scope, grace)).await
        {
            tracing::warn!("could not release questions: {error}");
        }
        wait::for_change(&mut feed, calls_for_a_look).await;
        // The next look covers all that has been asked by now.
        feed.skip_to_now();
    }
}

#[cfg(test)]
mod tests {
    use std::sync::{Arc, Mutex};

    use agentnotify_broker::{CallerRole, Clock, Requester};
    use agentnotify_model::agent::Registration;
    use agentnotify_model::timer::TimerDraft;
    use agentnotify_model::{DAY, Timestamp};
    use agentnotify_platform::DataDir;
    use jiff::tz::TimeZone;

    use super::*;

    struct FakeClock(Mutex<Timestamp>);

    impl Clock for FakeClock {
        fn now(&self) -> Timestamp {
            *self.0.lock().unwrap()
        }

        fn zone(&self) -> TimeZone {
            TimeZone::UTC
        }
    }

    #[tokio::test]
    async fn a_repeating_timer_does_not_wait_for_a_clock_that_was_set_back() {
        let folder = tempfile::tempdir().unwrap();
        let clock = Arc::new(FakeClock(Mutex::new(agentnotify_platform::now())));
        let broker = Broker::open(&DataDir::from_root(folder.path()), clock.clone()).unwrap();
        let agent_id = "a".parse().ok();
        let registration =
            Registration { agent_id: agent_id.clone(), detached: true, ..Registration::default() };
        broker.register(registration, CallerRole::Operator).await.unwrap();
        let asker = Requester::local(CallerRole::Operator);
        let mut draft =
            TimerDraft { every: Some("1h".into()), message: "m".into(), ..TimerDraft::default() };
        draft.addressee.agent_id = agent_id;
        broker.add_timer(asker.clone(), draft, None).await.unwrap();

        let now = clock.now() - DAY;
        *clock.0.lock().unwrap() = now;
        let mut feed = broker.subscribe();
        tokio::select! {
            () = fire_due_timers(&broker) => {}
            () = tokio::time::sleep(MINUTE) => {}
            _ = wait::for_change(&mut feed, |change| matches!(change, Change::Following)) => {}
        }
        assert_eq!(broker.timers(asker, None).await.unwrap()[0].next_fire_at, Some(now + HOUR));
    }
}
