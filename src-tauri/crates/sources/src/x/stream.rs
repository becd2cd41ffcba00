//! Receives the `filtered_stream` streams. Each stream is a rule at X (see [`rules`]), and the
//! posts for all of a host's rules arrive over one long-lived connection.

use std::collections::BTreeMap;
use std::convert::Infallible;
use std::time::Duration;

use agentnotify_model::MINUTE;
use agentnotify_model::follow::{Audience, EventBatch, StreamEvent};
use agentnotify_net::NetError;
use futures_util::StreamExt;
use serde_json::Value;
use tokio::time::{Instant, sleep};

use super::client::{Client, RequestError};
use super::rules::{self, RuleIds, WantedRules};
use super::{FILTERED_STREAM, post};
use crate::event::JsonExt;
use crate::http::ProviderError;
use crate::{SignalStream, SourceSignal};

/// How long a silent connection is trusted. X sends an empty line every 20 seconds.
const READ_TIMEOUT: Duration = Duration::from_secs(30);
/// How many of a stream's posts are kept in memory while they cannot be stored. X does not send
/// them again.
const MAX_UNSAVED: usize = 1000;

/// Receives the host's filtered streams, reconnecting whenever necessary. Never returns.
pub async fn run<'a>(client: &'a Client<'a>, signals: SignalStream<'a>) {
    let mut listener = Listener {
        client,
        signals,
        wanted_rules: WantedRules::new(),
        rule_ids: RuleIds::new(),
        unsaved: BTreeMap::new(),
    };
    listener.run().await;
}

/// The state of a host's filtered streams, which outlives each connection.
struct Listener<'a> {
    client: &'a Client<'a>,
    signals: SignalStream<'a>,
    wanted_rules: WantedRules,
    rule_ids: RuleIds,
    /// The posts that have arrived and are not stored yet, by source id.
    unsaved: BTreeMap<String, Vec<StreamEvent>>,
}

impl Listener<'_> {
    async fn run(&mut self) {
        let mut failures = 0;
        loop {
            self.refresh_wanted_rules().await;
            let started = Instant::now();
            let Err(failure) = self.listen().await;

            // A connection that lasted over a minute starts the count again.
            failures = if started.elapsed() > MINUTE { 1 } else { failures + 1 };
            for source_id in self.wanted_rules.keys() {
                self.client.context.report_error(source_id, failure.error.cause.clone()).await;
            }
            self.wait_to_reconnect(&failure, failures).await;
        }
    }

    /// Reads the host's streams again, and returns whether the wanted rules have changed.
    async fn refresh_wanted_rules(&mut self) -> bool {
        let streams = self.client.context.poll_jobs().await.into_iter().map(|job| job.stream);
        let filtered = streams.filter(|stream| stream.stream_kind == FILTERED_STREAM.name);
        let wanted: WantedRules =
            filtered.map(|stream| (stream.source_id, stream.stream_key)).collect();
        self.unsaved.retain(|source_id, _| wanted.contains_key(source_id));
        std::mem::replace(&mut self.wanted_rules, wanted) != self.wanted_rules
    }

    /// Keeps the rules up to date, and holds the connection open while any rule is in force.
    /// Returns only when something fails.
    async fn listen(&mut self) -> Result<Infallible, RequestError> {
        let mut connection = None;
        loop {
            self.rule_ids = rules::reconcile(self.client, &self.wanted_rules).await?;
            if !self.rule_ids.values().any(Result::is_ok) {
                connection = None;
            } else if connection.is_none() {
                connection = Some(
                    self.client
                        .open_stream("/tweets/search/stream", &post::FIELD_PARAMETERS)
                        .await?,
                );
            }

            // Report each stream as healthy, or report why its rule was refused.
            for source_id in self.rule_ids.keys().cloned().collect::<Vec<_>>() {
                self.commit_posts(&source_id).await;
            }
            loop {
                let line = async {
                    let Some(lines) = &mut connection else { return std::future::pending().await };
                    lines.next_line(READ_TIMEOUT).await
                };
                tokio::select! {
                    line = line => self.handle_line(&line.map_err(disconnect_error)?).await,
                    Some(signal) = self.signals.next() => {
                        if self.refresh_wanted_rules().await {
                            break;
                        }
                        if let SourceSignal::PollNow(source_id) = signal {
                            self.commit_posts(&source_id).await;
                        }
                    }
                }
            }
        }
    }

    /// Stores the post in one line of the connection, for each stream whose rule it matched.
    async fn handle_line(&mut self, line: &[u8]) {
        // An empty line keeps the connection alive, and one with only errors comes before its end.
        let message: Value = serde_json::from_slice(line).unwrap_or_default();
        let matched = message["matching_rules"].items();
        let now = self.client.context.now();
        for (source_id, rule) in &self.wanted_rules {
            if let Some(Ok(id)) = self.rule_ids.get(source_id)
                && matched.iter().any(|matched| matched["id"] == **id)
                && let Some(event) =
                    post::to_event(&message["data"], &message["includes"], rule, now)
            {
                let unsaved = self.unsaved.entry(source_id.clone()).or_default();
                if unsaved.len() < MAX_UNSAVED {
                    unsaved.push(event);
                }
            }
        }
        for source_id in self.unsaved.keys().cloned().collect::<Vec<_>>() {
            self.commit_posts(&source_id).await;
        }
    }

    /// Commits a stream's unsaved posts, even if there are none, which marks it as healthy. Reports
    /// an error if X refused its rule or the commit fails.
    async fn commit_posts(&mut self, source_id: &str) {
        let context = self.client.context;
        let outcome = match self.rule_ids.get(source_id) {
            None => return,
            Some(Err(error)) => Err(error.clone()),
            Some(Ok(_)) => {
                let events = self.unsaved.get(source_id).cloned().unwrap_or_default();
                let batch =
                    EventBatch { events, audience: Audience::public(), ..EventBatch::default() };
                context.commit(source_id, batch).await
            }
        };
        match outcome {
            Ok(()) => drop(self.unsaved.remove(source_id)),
            Err(error) => context.report_error(source_id, error).await,
        }
    }

    /// Waits until it is time to connect again, or the wanted rules change. After a permanent
    /// error, or without streams, no timer runs, and a request to poll ends the wait.
    async fn wait_to_reconnect(&mut self, failure: &RequestError, failures: u32) {
        let error = &failure.error.cause;
        let retries_on_timer = !error.is_permanent && !self.wanted_rules.is_empty();
        let mut timer = std::pin::pin!(sleep(reconnect_delay(failure, failures)));
        loop {
            let signal = tokio::select! {
                () = &mut timer, if retries_on_timer => return,
                Some(signal) = self.signals.next() => signal,
            };
            if self.refresh_wanted_rules().await {
                return;
            }
            match signal {
                SourceSignal::PollNow(source_id) if self.wanted_rules.contains_key(&source_id) => {
                    if !retries_on_timer {
                        return;
                    }
                    self.client.context.report_error(&source_id, error.clone()).await;
                }
                _ => {}
            }
        }
    }
}

fn disconnect_error(error: NetError) -> ProviderError {
    ProviderError::transient(format!("X's stream ended: {error}"))
}

/// Returns the delay that X's guidelines ask for after this many failures in a row. It grows
/// linearly after network errors, and doubles after HTTP errors.
fn reconnect_delay(failure: &RequestError, failures: u32) -> Duration {
    let earlier = failures.saturating_sub(1);
    let backoff = match failure.status {
        None => Duration::from_millis(250) * earlier.min(64),
        Some(429) => MINUTE * (1 << earlier.min(4)),
        Some(_) => Duration::from_secs(5) * (1 << earlier.min(6)),
    };
    backoff.max(failure.error.retry_after.unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_of_failure_has_its_own_waits() {
        let waits = |status| {
            let failure = RequestError { status, error: ProviderError::transient("") };
            [1, 2, 3, u32::MAX].map(|failures| reconnect_delay(&failure, failures).as_millis())
        };
        assert_eq!(waits(None), [0, 250, 500, 16_000]);
        assert_eq!(waits(Some(503)), [5000, 10_000, 20_000, 320_000]);
        assert_eq!(waits(Some(429)), [60_000, 120_000, 240_000, 960_000]);
    }
}
