//! The `repo_events` stream: the feed, and each tracked pull request and issue.

use std::collections::{BTreeMap, BTreeSet};

use agentnotify_model::Timestamp;
use agentnotify_model::follow::{EventBatch, PollJob, StreamEvent, TrackedResource};
use agentnotify_model::text::sha256_hex;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::client::Client;
use super::edits::Digests;
use super::repo::Repo;
use super::{feed, thread};
use crate::event::{self, JsonExt};
use crate::http::ProviderError;

/// Its sets hold only what GitHub still lists, so the limits on pages bound them.
#[derive(Default, Serialize, Deserialize)]
struct Checkpoint {
    since: Option<Timestamp>,
    /// The ids of its entries.
    feed: BTreeSet<String>,
    /// By resource.
    threads: BTreeMap<String, ThreadCheckpoint>,
}

#[derive(Serialize, Deserialize)]
struct ThreadCheckpoint {
    since: Timestamp,
    /// When its newest follower came. Without it, that is `since`.
    latest: Option<Timestamp>,
    /// The digests of its events.
    seen: BTreeSet<String>,
    #[serde(default)]
    texts: Digests,
}

pub async fn poll(
    client: &mut Client<'_>,
    repo: &Repo,
    duty: &PollJob,
) -> Result<EventBatch, ProviderError> {
    let Checkpoint { since, mut feed, threads: mut earlier } = event::parse_checkpoint(duty);
    let since = event::baseline_time(duty, since, client.context.now());
    let mut events = feed::fetch_events(client, repo, since, &mut feed).await?;
    let mut threads = BTreeMap::new();
    for tracked @ TrackedResource {
        resource,
        first_subscribed_at: since,
        last_subscribed_at: latest,
    } in &duty.tracked
    {
        let Some(topic) = repo.parse_resource_ref(resource) else { continue };
        let progress = earlier.remove(resource);
        let mut texts = progress.as_ref().map(|it| it.texts.clone()).unwrap_or_default();
        let mut found = thread::fetch_events(client, repo, topic, tracked, &mut texts).await?;
        let seen = found.iter().map(digest).collect();
        if let Some(progress) = progress.filter(|it| it.since == *since) {
            // The core hands a repeated closing only to those who came after it.
            let has_newcomer = progress.latest.unwrap_or(progress.since) != *latest;
            found.retain(|event| {
                !progress.seen.contains(&digest(event)) || has_newcomer && event.finishes.is_some()
            });
        }
        let finished = Some(repo.resource_ref(topic));
        // The feed has a remark as it was first written, and the thread has it as it is now.
        let fresh: BTreeSet<_> = found.iter().map(digest).collect();
        events.retain(|event| {
            let is_edit = matches!(event.metadata["action"].text(), "edited" | "updated");
            let is_superseded = fresh.contains(&digest(event))
                || (is_edit && event.metadata["number"] == topic.number);
            event.finishes != finished && !is_superseded
        });
        events.extend(found);
        threads.insert(
            resource.clone(),
            ThreadCheckpoint { since: *since, latest: Some(*latest), seen, texts },
        );
    }
    events.retain(|event| is_wanted(duty, event));
    // A closing retires its followers, so it waits for what was said after it.
    events.sort_by_key(|event| (event.finishes.is_some(), event.occurred_at));
    let checkpoint = json!(Checkpoint { since: Some(since), feed, threads });
    Ok(EventBatch { events, checkpoint, ..EventBatch::default() })
}

/// Whatever `eventTypes` says, followers learn that what they track is closed or not there.
fn is_wanted(duty: &PollJob, event: &StreamEvent) -> bool {
    let types = duty.stream.config.get("eventTypes").map_or(&[][..], JsonExt::items);
    let finishes = |tracked: &TrackedResource| event.finishes.as_ref() == Some(&tracked.resource);
    types.is_empty()
        || types.contains(&event.metadata["eventType"])
        || event.metadata["action"] == "not_found"
        || duty.tracked.iter().any(finishes)
}

fn digest(event: &StreamEvent) -> String {
    sha256_hex(format!("{} {}", event.native_id, event.variant))[..16].to_owned()
}
