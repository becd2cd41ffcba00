//! The `repo_events` stream: the feed, and each tracked pull request and issue.

use std::collections::{BTreeMap, BTreeSet};

use agentnotify_model::Timestamp;
use agentnotify_model::follow::{Duty, Harvest, StreamEvent, Tracked};
use agentnotify_model::text::sha256;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::client::Client;
use super::repo::Repo;
use super::{feed, thread};
use crate::event::{self, Json};
use crate::http::Failure;

/// Its sets hold only what GitHub still lists, so the limits on pages bound them.
#[derive(Default, Serialize, Deserialize)]
struct Checkpoint {
    since: Option<Timestamp>,
    /// The ids of its entries.
    feed: BTreeSet<String>,
    /// By resource.
    threads: BTreeMap<String, Progress>,
}

#[derive(Serialize, Deserialize)]
struct Progress {
    since: Timestamp,
    /// When its newest follower came. Without it, that is `since`.
    latest: Option<Timestamp>,
    /// The digests of its events.
    seen: BTreeSet<String>,
}

pub async fn poll(client: &mut Client<'_>, repo: &Repo, duty: &Duty) -> Result<Harvest, Failure> {
    let Checkpoint { since, mut feed, threads: mut earlier } = event::checkpoint(duty);
    let since = event::baseline(duty, since, client.station.now());
    let mut events = feed::read(client, repo, since, &mut feed).await?;
    let mut threads = BTreeMap::new();
    for tracked @ Tracked { resource, since, latest } in &duty.tracked {
        let Some(topic) = repo.topic(resource) else { continue };
        let mut found = thread::read(client, repo, topic, tracked).await?;
        let seen = found.iter().map(digest).collect();
        if let Some(progress) = earlier.remove(resource).filter(|it| it.since == *since) {
            // The core hands a repeated closing only to those who came after it.
            let has_newcomer = progress.latest.unwrap_or(progress.since) != *latest;
            found.retain(|event| {
                !progress.seen.contains(&digest(event)) || has_newcomer && event.finishes.is_some()
            });
        }
        let finished = Some(repo.resource(topic));
        events.retain(|event| event.finishes != finished);
        events.extend(found);
        threads.insert(resource.clone(), Progress { since: *since, latest: Some(*latest), seen });
    }
    events.retain(|event| is_wanted(duty, event));
    // A closing retires its followers, so it waits for what was said after it.
    events.sort_by_key(|event| (event.finishes.is_some(), event.occurred_at));
    Ok(Harvest { events, checkpoint: json!(Checkpoint { since: Some(since), feed, threads }) })
}

/// Whatever `eventTypes` says, followers learn that what they track is closed or not there.
fn is_wanted(duty: &Duty, event: &StreamEvent) -> bool {
    let types = duty.stream.config.get("eventTypes").map_or(&[][..], Json::items);
    let finishes = |tracked: &Tracked| event.finishes.as_ref() == Some(&tracked.resource);
    types.is_empty()
        || types.contains(&event.metadata["eventType"])
        || event.metadata["action"] == "not_found"
        || duty.tracked.iter().any(finishes)
}

fn digest(event: &StreamEvent) -> String {
    sha256(format!("{} {}", event.native_id, event.variant))[..16].to_owned()
}
