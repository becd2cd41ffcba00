mod activity;
mod catch_up;
mod clock;
mod following;
mod limits;
mod notifications;
mod outbox;
mod prompts;
mod questions;
mod reminders;
mod replay;
mod settings;
mod vault;

use std::sync::Mutex;
use std::time::Duration;

use agentnotify_model::api::{Card, Change, NotificationFilter};
use agentnotify_model::{Draft, Notification, Status};
use jiff::tz::TimeZone;
use serde_json::{Value, json};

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

struct Fixture {
    broker: Broker,
    clock: Arc<FakeClock>,
    feed: FeedReader,
    _folder: tempfile::TempDir,
}

impl Fixture {
    fn new() -> Self {
        Self::with_config(json!({}))
    }

    fn with_config(config: Value) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let dir = DataDir::from_root(folder.path());
        std::fs::write(dir.config_path(), config.to_string()).unwrap();
        let clock = Arc::new(FakeClock(Mutex::new("2026-05-26T12:00:00Z".parse().unwrap())));
        let broker = Broker::open(&dir, clock.clone()).unwrap();
        Self { feed: broker.subscribe(), broker, clock, _folder: folder }
    }

    fn advance(&self, duration: Duration) {
        *self.clock.0.lock().unwrap() = self.clock.now() + duration;
    }

    fn rewind(&self, duration: Duration) {
        *self.clock.0.lock().unwrap() = self.clock.now() - duration;
    }

    async fn send(&self, fields: Value) -> Arc<Notification> {
        self.broker.notify(draft(fields), None, Origin::default()).await.unwrap()
    }

    async fn set_status(
        &self,
        notification: &Notification,
        status: Status,
    ) -> Result<Arc<Notification>> {
        self.broker.set_status(notification.id.to_string(), status).await
    }

    /// Every notification's title and status, oldest first.
    async fn rows(&self) -> Vec<String> {
        let filter = NotificationFilter {
            oldest_first: true,
            limit: usize::MAX,
            ..NotificationFilter::default()
        };
        let rows = self.broker.notifications(filter).await.unwrap();
        rows.iter().map(|n| format!("{} {}", n.title, n.status)).collect()
    }

    fn changes(&mut self) -> Vec<Change> {
        std::iter::from_fn(|| self.feed.try_next()).map(|event| event.change).collect()
    }
}

fn draft(mut fields: Value) -> Draft {
    fields["message"] = json!("m");
    Draft::from_json(&fields, usize::MAX).unwrap()
}
