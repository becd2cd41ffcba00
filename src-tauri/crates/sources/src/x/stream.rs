//! The `filtered_stream` streams, which share their host's one connection.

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

/// X sends an empty line every 20 seconds.
const READ_TIMEOUT: Duration = Duration::from_secs(30);
/// Of one stream's posts that could not be stored yet. X does not send them again.
const MAX_UNSAVED: usize = 1000;

pub async fn run<'a>(client: &'a Client<'a>, calls: SignalStream<'a>) {
    let (wanted, routes, unsaved) = Default::default();
    Listener { client, signals: calls, wanted_rules: wanted, rule_ids: routes, unsaved }
        .run()
        .await;
}

struct Listener<'a> {
    client: &'a Client<'a>,
    signals: SignalStream<'a>,
    wanted_rules: WantedRules,
    rule_ids: RuleIds,
    unsaved: BTreeMap<String, Vec<StreamEvent>>,
}

impl Listener<'_> {
    async fn run(&mut self) {
        let mut failures = 0;
        loop {
            self.refresh_wanted_rules().await;
            let started = Instant::now();
            let Err(refusal) = self.listen().await;
            failures = if started.elapsed() > MINUTE { 1 } else { failures + 1 };
            for source_id in self.wanted_rules.keys() {
                self.client.context.report_error(source_id, refusal.error.cause.clone()).await;
            }
            self.wait_to_reconnect(&refusal, failures).await;
        }
    }

    /// Whether the wanted rules have changed.
    async fn refresh_wanted_rules(&mut self) -> bool {
        let streams = self.client.context.poll_jobs().await.into_iter().map(|duty| duty.stream);
        let own = streams.filter(|stream| stream.stream_kind == FILTERED_STREAM.name);
        let wanted: WantedRules = own.map(|stream| (stream.source_id, stream.stream_key)).collect();
        self.unsaved.retain(|source_id, _| wanted.contains_key(source_id));
        std::mem::replace(&mut self.wanted_rules, wanted) != self.wanted_rules
    }

    /// Keeps the rules up to date, and holds the connection for as long as one needs it.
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
                    Some(call) = self.signals.next() => {
                        if self.refresh_wanted_rules().await {
                            break;
                        }
                        if let SourceSignal::PollNow(source_id) = call {
                            self.commit_posts(&source_id).await;
                        }
                    }
                }
            }
        }
    }

    async fn handle_line(&mut self, line: &[u8]) {
        // An empty line keeps the connection alive, and one with only errors comes before its end.
        let message: Value = serde_json::from_slice(line).unwrap_or_default();
        let (matched, now) = (message["matching_rules"].items(), self.client.context.now());
        for (source_id, rule) in &self.wanted_rules {
            if let Some(Ok(id)) = self.rule_ids.get(source_id)
                && matched.iter().any(|matched| matched["id"] == **id)
                && let Some(event) =
                    post::to_event(&message["data"], &message["includes"], rule, now)
            {
                let unsaved = self.unsaved.entry(source_id.clone()).or_default();
                unsaved.extend((unsaved.len() < MAX_UNSAVED).then_some(event));
            }
        }
        for source_id in self.unsaved.keys().cloned().collect::<Vec<_>>() {
            self.commit_posts(&source_id).await;
        }
    }

    /// Stores the stream's posts, if it has any, and tells its state.
    async fn commit_posts(&mut self, source_id: &str) {
        let station = self.client.context;
        let outcome = match self.rule_ids.get(source_id) {
            None => return,
            Some(Err(trouble)) => Err(trouble.clone()),
            Some(Ok(_)) => {
                let events = self.unsaved.get(source_id).cloned().unwrap_or_default();
                let harvest =
                    EventBatch { events, audience: Audience::public(), ..EventBatch::default() };
                station.commit(source_id, harvest).await
            }
        };
        match outcome {
            Ok(()) => drop(self.unsaved.remove(source_id)),
            Err(trouble) => station.report_error(source_id, trouble).await,
        }
    }

    /// Until it is time to try again. After a lasting failure, or with no streams, no timer runs.
    async fn wait_to_reconnect(&mut self, refusal: &RequestError, failures: u32) {
        let trouble = &refusal.error.cause;
        let is_timed = !trouble.is_permanent && !self.wanted_rules.is_empty();
        let mut timer = std::pin::pin!(sleep(reconnect_delay(refusal, failures)));
        loop {
            let call = tokio::select! {
                () = &mut timer, if is_timed => return,
                Some(call) = self.signals.next() => call,
            };
            if self.refresh_wanted_rules().await {
                return;
            }
            match call {
                SourceSignal::PollNow(source_id) if self.wanted_rules.contains_key(&source_id) => {
                    if !is_timed {
                        return;
                    }
                    self.client.context.report_error(&source_id, trouble.clone()).await;
                }
                _ => {}
            }
        }
    }
}

fn disconnect_error(error: NetError) -> ProviderError {
    ProviderError::transient(format!("X's stream ended: {error}"))
}

/// As X asks, after this many failures in a row.
fn reconnect_delay(refusal: &RequestError, failures: u32) -> Duration {
    let earlier = failures.saturating_sub(1);
    let own = match refusal.status {
        None => Duration::from_millis(250) * earlier.min(64),
        Some(429) => MINUTE * (1 << earlier.min(4)),
        Some(_) => Duration::from_secs(5) * (1 << earlier.min(6)),
    };
    own.max(refusal.error.retry_after.unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_of_failure_has_its_own_waits() {
        let waits = |status| {
            let refusal = RequestError { status, error: ProviderError::transient("") };
            [1, 2, 3, u32::MAX].map(|failures| reconnect_delay(&refusal, failures).as_millis())
        };
        assert_eq!(waits(None), [0, 250, 500, 16_000]);
        assert_eq!(waits(Some(503)), [5000, 10_000, 20_000, 320_000]);
        assert_eq!(waits(Some(429)), [60_000, 120_000, 240_000, 960_000]);
    }
}
