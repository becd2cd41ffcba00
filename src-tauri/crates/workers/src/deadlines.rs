//! Wakes the broker when time alone changes something.

use std::time::Duration;

use agentnotify_broker::Broker;
use agentnotify_model::api::Change;
use agentnotify_model::{HOUR, MINUTE, Scope};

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
        // Timers stand still while the computer sleeps, so a long wait is taken in parts.
        let longest = if broker.current_pause().is_some() { MINUTE } else { HOUR };
        let wait = broker.next_pause_change().map(|change| change.since(broker.now()).min(longest));
        let settings_change = async {
            while !matches!(feed.next().await.change, Change::Settings { .. } | Change::Reset) {}
        };
        tokio::select! {
            () = crate::sleep(wait) => {}
            () = settings_change => {}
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
        let change = async {
            while !matches!(feed.next().await.change, Change::Following | Change::Reset) {}
        };
        tokio::select! {
            // Timers stand still while the computer sleeps, so a long wait is taken in parts.
            () = crate::sleep(next.map(|time| time.since(broker.now()).min(MINUTE))) => {}
            () = change => {}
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
                () = crate::sleep(next.map(|time| time.since(broker.now()))) => break,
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
    let calls_for_a_look = |change: Change| match change {
        Change::Question { interaction } => {
            interaction.is_pending() && interaction.needs_holder && interaction.scope == scope
        }
        change => change == Change::Reset,
    };
    loop {
        tokio::time::sleep(grace).await;
        if let Err(error) = broker.release_unheld(scope, grace).await {
            tracing::warn!("could not release questions: {error}");
        }
        while !calls_for_a_look(feed.next().await.change) {}
        // The next look covers all that has been asked by now.
        feed.skip_to_now();
    }
}
