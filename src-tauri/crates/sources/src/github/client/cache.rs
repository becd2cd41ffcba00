//! The last reply from each address, so that a 304 reads as the reply that it stands for.
//!
//! An ETag lives and goes with its body, so a poll that fails halfway hides nothing from the next.

use std::collections::HashMap;
use std::time::Duration;

use agentnotify_model::HOUR;
use agentnotify_net::{Reply, Url};
use tokio::time::Instant;

use crate::http::header;

const MAX_BYTES: usize = 32 << 20;
const MAX_ENTRIES: usize = 2000;

#[derive(Default)]
pub struct Cache(HashMap<Url, Entry>);

struct Entry {
    reply: Reply,
    checked_at: Instant,
    /// GitHub's `X-Poll-Interval`.
    poll_interval: Duration,
}

impl Cache {
    /// The reply, if it is too soon to ask again.
    pub fn get_fresh(&self, url: &Url) -> Option<&Reply> {
        let entry = self.0.get(url)?;
        (entry.checked_at.elapsed() < entry.poll_interval).then_some(&entry.reply)
    }

    pub fn etag(&self, url: &Url) -> Option<String> {
        header(&self.0.get(url)?.reply, "etag")
    }

    /// Takes a 200 or a 304, and gives what it stands for.
    pub fn update(&mut self, url: &Url, mut reply: Reply) -> Option<&Reply> {
        let rest = Duration::from_secs(header(&reply, "x-poll-interval").unwrap_or(0)).min(HOUR);
        let earlier = self.0.remove(url);
        if reply.status == 304 {
            reply = earlier?.reply;
        }
        self.make_room(reply.body.len());
        let entry = Entry { reply, checked_at: Instant::now(), poll_interval: rest };
        Some(&self.0.entry(url.clone()).or_insert(entry).reply)
    }

    pub fn remove(&mut self, url: &Url) {
        self.0.remove(url);
    }

    pub fn remove_etag(&mut self, url: &Url) {
        if let Some(entry) = self.0.get_mut(url) {
            entry.reply.headers.remove("etag");
        }
    }

    fn make_room(&mut self, bytes: usize) {
        let size = |entry: &Entry| entry.reply.body.len();
        while self.0.len() >= MAX_ENTRIES
            || bytes + self.0.values().map(size).sum::<usize>() > MAX_BYTES
        {
            let oldest = self.0.iter().min_by_key(|(_, entry)| entry.checked_at);
            let Some(url) = oldest.map(|(url, _)| url.clone()) else { return };
            self.remove(&url);
        }
    }
}
