//! Polls a `repo_events` stream: the activity in one repository's issues and pull requests.
//!
//! It combines GitHub's `/events` [`feed`], which covers everything but is late, with a prompt,
//! direct read of each *tracked thread*: a pull request or an issue that a subscription is about.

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

/// What the previous poll saw. The sets hold only what GitHub still lists, so the limits on pages
/// bound their size.
#[derive(Default, Serialize, Deserialize)]
struct Checkpoint {
    /// The time from which the feed's events are wanted.
    since: Option<Timestamp>,
    /// The ids of the feed's entries.
    feed: BTreeSet<String>,
    /// The state of each tracked thread, by its resource reference.
    threads: BTreeMap<String, ThreadCheckpoint>,
}

/// What the previous poll saw of one tracked thread.
#[derive(Serialize, Deserialize)]
struct ThreadCheckpoint {
    /// When the thread's oldest subscription was made.
    since: Timestamp,
    /// When its newest subscription was made. `None` means the same as `since`.
    latest: Option<Timestamp>,
    /// The [`digest`] of each of its events.
    seen: BTreeSet<String>,
    /// The hashes by which edits are detected.
    #[serde(default)]
    texts: Digests,
}

/// Returns the events since the job's checkpoint, in the order in which they should be delivered.
pub async fn poll(
    client: &mut Client<'_>,
    repo: &Repo,
    job: &PollJob,
) -> Result<EventBatch, ProviderError> {
    let Checkpoint { since, mut feed, threads: mut earlier } = event::parse_checkpoint(job);
    let since = event::baseline_time(job, since, client.context.now());
    let mut events = feed::fetch_events(client, repo, since, &mut feed).await?;

    let mut threads = BTreeMap::new();
    for tracked in &job.tracked {
        let TrackedResource { resource, first_subscribed_at: since, last_subscribed_at: latest } =
            tracked;
        let Some(thread_id) = repo.parse_resource_ref(resource) else { continue };

        // Read the thread, and keep only what the previous poll did not see.
        let previous = earlier.remove(resource);
        let mut texts = previous.as_ref().map(|it| it.texts.clone()).unwrap_or_default();
        let mut found = thread::fetch_events(client, repo, thread_id, tracked, &mut texts).await?;
        let seen = found.iter().map(digest).collect();
        // If the oldest subscription has changed, the earlier record is for another start time.
        // Everything is then kept, and the broker drops the repeats.
        if let Some(previous) = previous.filter(|it| it.since == *since) {
            // Repeat a closing for a new subscriber. The broker delivers the repeat only to those
            // who subscribed after the closing.
            let has_new_subscriber = previous.latest.unwrap_or(previous.since) != *latest;
            found.retain(|event| {
                !previous.seen.contains(&digest(event))
                    || has_new_subscriber && event.finishes.is_some()
            });
        }

        // Prefer the thread's events to the feed's. The feed has a comment as it was first
        // written, and the thread has it as it is now.
        let finished = Some(repo.resource_ref(thread_id));
        let fresh: BTreeSet<_> = found.iter().map(digest).collect();
        events.retain(|event| {
            let is_edit = matches!(event.metadata["action"].text(), "edited" | "updated");
            let is_superseded = fresh.contains(&digest(event))
                || (is_edit && event.metadata["number"] == thread_id.number);
            // The feed's closing of this thread is dropped too: the direct read decides that.
            event.finishes != finished && !is_superseded
        });
        events.extend(found);
        threads.insert(
            resource.clone(),
            ThreadCheckpoint { since: *since, latest: Some(*latest), seen, texts },
        );
    }

    events.retain(|event| is_wanted(job, event));
    // A closing retires its subscriptions, so it goes last, after any later comments.
    events.sort_by_key(|event| (event.finishes.is_some(), event.occurred_at));
    let checkpoint = json!(Checkpoint { since: Some(since), feed, threads });
    Ok(EventBatch { events, checkpoint, ..EventBatch::default() })
}

/// Returns whether the setting `eventTypes` allows an event. Subscribers always learn that their
/// tracked thread is closed or does not exist.
fn is_wanted(job: &PollJob, event: &StreamEvent) -> bool {
    let types = job.stream.config.get("eventTypes").map_or(&[][..], JsonExt::items);
    let finishes = |tracked: &TrackedResource| event.finishes.as_ref() == Some(&tracked.resource);
    types.is_empty()
        || types.contains(&event.metadata["eventType"])
        || event.metadata["action"] == "not_found"
        || job.tracked.iter().any(finishes)
}

/// Returns a short hash that identifies an event in a checkpoint.
fn digest(event: &StreamEvent) -> String {
    sha256_hex(format!("{} {}", event.native_id, event.variant))[..16].to_owned()
}
