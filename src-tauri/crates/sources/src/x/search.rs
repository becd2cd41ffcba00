//! The `recent_search` stream. Every post that is read is billed, so none is read twice.

use std::time::Duration;

use agentnotify_model::follow::{Audience, EventBatch, PollJob};
use agentnotify_model::{DAY, MINUTE, Timestamp};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::client::{Client, RequestError};
use super::{RECENT_SEARCH, post};
use crate::event::{self, JsonExt};
use crate::http::{ProviderError, format_time};
use crate::polling::Poller;
use crate::settings;

const DEFAULT_INTERVAL_SECS: u64 = 60;
/// Of 100 posts each, in one poll. The next goes on from there.
const MAX_PAGES: usize = 10;
/// X refuses a start in the last ten seconds, and clocks differ.
const MIN_START_AGE: Duration = Duration::from_secs(30);

pub struct SearchPoller<'a>(pub &'a Client<'a>);

#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Checkpoint {
    since: Option<Timestamp>,
    polled_at: Option<Timestamp>,
    cursor: Cursor,
}

#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Cursor {
    /// Everything up to this post has been read.
    since_id: Option<String>,
    walk: Option<Pagination>,
}

/// Pages that are partly read. They run from the newest post back.
#[derive(PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Pagination {
    start: Timestamp,
    newest_id: Option<String>,
    next_token: String,
}

impl Cursor {
    fn advance(&mut self, meta: &Value, start: Timestamp) {
        let text = |name| meta[name].as_str().map(str::to_owned);
        let newest_id = self.walk.take().and_then(|walk| walk.newest_id).or(text("newest_id"));
        match text("next_token") {
            Some(next_token) => self.walk = Some(Pagination { start, newest_id, next_token }),
            None => self.since_id = newest_id.or(self.since_id.take()),
        }
    }
}

impl Poller for SearchPoller<'_> {
    fn interval(&self, duty: &PollJob) -> Option<Duration> {
        let host = &self.0.context.host().config;
        (duty.stream.stream_kind == RECENT_SEARCH.name)
            .then(|| settings::poll_interval(host, &duty.stream.config, DEFAULT_INTERVAL_SECS))
    }

    async fn poll(&mut self, duty: &PollJob) -> Result<EventBatch, ProviderError> {
        let Checkpoint { since, polled_at, mut cursor } = event::parse_checkpoint(duty);
        let (query, now) = (&duty.stream.stream_key, self.0.context.now());
        let since = event::baseline_time(duty, since, now);
        if polled_at < Some(since) {
            // Nobody followed it in between, so what was posted then is not worth paying for.
            cursor = Cursor::default();
        }
        let earliest = since.clamp(now - DAY * 7 + MINUTE, now - MIN_START_AGE);
        let mut events = Vec::new();
        for _ in 0..MAX_PAGES {
            let start = cursor.walk.as_ref().map_or(earliest, |walk| walk.start);
            let page = match self.fetch_page(query, &cursor, start).await {
                Ok(page) => page,
                // What is paid for is kept, and the next poll meets the failure if it lasts.
                Err(_) if !events.is_empty() => break,
                // X refuses a cursor that is older than its seven days.
                Err(RequestError { status: Some(400), .. }) if cursor != Cursor::default() => {
                    if cursor.walk.take().is_none() {
                        cursor.since_id = None;
                    }
                    continue;
                }
                Err(refusal) => return Err(refusal.error),
            };
            let posts = page["data"].items().iter();
            events
                .extend(posts.filter_map(|one| post::to_event(one, &page["includes"], query, now)));
            cursor.advance(&page["meta"], start);
            if cursor.walk.is_none() {
                break;
            }
        }
        events.retain(|event| event.occurred_at >= since);
        events.reverse();
        let checkpoint = json!(Checkpoint { since: Some(since), polled_at: Some(now), cursor });
        Ok(EventBatch { events, checkpoint, audience: Audience::public(), recaps: Vec::new() })
    }
}

impl SearchPoller<'_> {
    async fn fetch_page(
        &self,
        query: &str,
        cursor: &Cursor,
        start: Timestamp,
    ) -> Result<Value, RequestError> {
        let start = format_time(start);
        // X takes one or the other.
        let from =
            cursor.since_id.as_deref().map_or(("start_time", &*start), |id| ("since_id", id));
        let mut parameters = vec![("query", query), ("max_results", "100"), from];
        parameters.extend(post::FIELD_PARAMETERS);
        parameters.extend(cursor.walk.as_ref().map(|walk| ("next_token", &*walk.next_token)));
        self.0.get("/tweets/search/recent", &parameters).await
    }
}
