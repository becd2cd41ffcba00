//! Becoming the one tray app, and the one broker, of a data folder.

use std::time::{Duration, Instant};

use agentnotify_client::{Client, Endpoint, Request};
use agentnotify_platform::{DataDir, Lock, credentials};
use agentnotifyd::BrokerHostError;

/// Long enough for another instance to finish starting or stopping.
const CLAIM_TIMEOUT: Duration = Duration::from_secs(15);

pub struct Locks {
    pub broker: Lock,
    /// A daemon that made way waits for this one.
    _desktop: Lock,
}

/// `None` if the tray app runs already, in which case its popover has been opened.
pub fn claim(dir: &DataDir) -> Result<Option<Locks>, BrokerHostError> {
    let deadline = Instant::now() + CLAIM_TIMEOUT;
    let mut desktop = None;
    while Instant::now() < deadline {
        desktop = desktop
            .map_or_else(|| Lock::try_acquire(&dir.desktop_lock_path()), |held| Ok(Some(held)))?;
        match desktop.take() {
            None if post_to_broker(dir, "/v1/open") => return Ok(None),
            None => {}
            Some(held) => match Lock::try_acquire(&dir.broker_lock_path())? {
                Some(broker) => return Ok(Some(Locks { broker, _desktop: held })),
                None => {
                    desktop = Some(held);
                    post_to_broker(dir, "/v1/handover");
                }
            },
        }
        std::thread::sleep(Duration::from_millis(25));
    }
    Err(BrokerHostError::AlreadyRunning(dir.clone()))
}

/// Tells whether the running broker agreed.
fn post_to_broker(dir: &DataDir, route: &'static str) -> bool {
    let key = credentials::read_operator_key(dir).ok().flatten();
    Client::new(Endpoint::Private(dir.clone()), key).call(&Request::post(route)).is_ok()
}
