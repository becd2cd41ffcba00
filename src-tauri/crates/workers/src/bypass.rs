//! Noticing that this machine's agents report past this broker.
//!
//! Senders prefer a link or a forwarded socket to a broker without a desktop. Nothing announces
//! either, so the broker looks for them, but only while someone reads its list.

use std::sync::Arc;
use std::time::{Duration, Instant};

use agentnotify_broker::Broker;
use agentnotify_client::live_remote_endpoints;
use agentnotify_platform::sender_config::SenderConfig;
use agentnotify_platform::{DataDir, forwarded_socket};
use tokio::sync::Mutex;

use crate::{blocking, session_states};

const INTERVAL: Duration = Duration::from_millis(1500);

/// The bypass keeps one broker's knowledge of where senders turn up to date. Clones are cheap.
#[derive(Clone)]
pub struct Bypass {
    broker: Broker,
    looked_at: Arc<Mutex<Instant>>,
}

impl Bypass {
    pub fn new(broker: &Broker) -> Self {
        Self { broker: broker.clone(), looked_at: Arc::new(Mutex::new(Instant::now())) }
    }

    /// Looks again and again while a page or a terminal inbox shows a broker without a desktop.
    pub async fn run(self) {
        let mut surfaces = self.broker.surfaces().watch_connected();
        loop {
            if *surfaces.borrow_and_update() > 0 && !self.broker.surfaces().has_desktop() {
                self.look().await;
                tokio::time::sleep(INTERVAL).await;
            } else if surfaces.changed().await.is_err() {
                return;
            }
        }
    }

    /// Finds out where senders turn now, and catches up if they have come back to this broker.
    pub async fn look(&self) {
        let broker = &self.broker;
        if broker.surfaces().has_desktop() && !broker.is_bypassed() {
            return;
        }
        let mut looked_at = self.looked_at.lock().await;
        let dir = broker.dir().clone();
        let (was_ever_relayed, is_relayed) = blocking::run(move || relays(&dir)).await;
        let is_bypassed = is_relayed && !broker.surfaces().has_desktop();
        // A relay may have come and gone while nobody looked.
        let may_be_behind = was_ever_relayed && looked_at.elapsed() > INTERVAL * 2;
        if !is_bypassed && (broker.is_bypassed() || may_be_behind) {
            session_states::catch_up(broker).await;
        }
        broker.set_bypassed(is_bypassed);
        *looked_at = Instant::now();
    }
}

/// Tells whether a link or a forwarded socket has left a trace here, and whether one is live.
fn relays(dir: &DataDir) -> (bool, bool) {
    let config = SenderConfig::load();
    let forwarded = config.remote_socket(dir).map(|base| forwarded_socket::list(&base));
    let has_trace =
        dir.link_lock_path().exists() || forwarded.is_some_and(|paths| !paths.is_empty());
    (has_trace, has_trace && !live_remote_endpoints(dir, &config).is_empty())
}
