//! Makes this process the only tray app, and the only broker, of a data folder.
//!
//! There is a lock file for each role. A second tray app opens the first one's popover and exits. A
//! running daemon is asked to hand the broker's lock over.

use std::time::{Duration, Instant};

use agentnotify_client::{Client, Endpoint, Request};
use agentnotify_platform::{DataDir, Lock, credentials};
use agentnotifyd::BrokerHostError;

/// How long to try for the locks, which is enough for another instance to finish starting or
/// stopping.
const CLAIM_TIMEOUT: Duration = Duration::from_secs(15);
const CLAIM_POLL_INTERVAL: Duration = Duration::from_millis(25);

/// The two locks that the tray app holds while it runs.
pub struct Locks {
    /// The lock that entitles this process to run the broker.
    pub broker: Lock,
    /// The tray app's lock. A daemon that handed over waits for it before it resumes.
    _desktop: Lock,
}

/// Takes both locks. Returns `None` if a tray app runs already, after opening its popover.
pub fn claim(dir: &DataDir) -> Result<Option<Locks>, BrokerHostError> {
    let deadline = Instant::now() + CLAIM_TIMEOUT;
    let mut desktop = None;
    while Instant::now() < deadline {
        if desktop.is_none() {
            desktop = Lock::try_acquire(&dir.desktop_lock_path())?;
        }
        match desktop.take() {
            // Another tray app has the desktop lock. If it does not answer, it is starting or
            // stopping, and the next round tries again.
            None if post_to_broker(dir, "/v1/open") => return Ok(None),
            None => {}
            // This is the only tray app. If the broker's lock is taken, a daemon has it.
            Some(held) => match Lock::try_acquire(&dir.broker_lock_path())? {
                Some(broker) => return Ok(Some(Locks { broker, _desktop: held })),
                None => {
                    desktop = Some(held);
                    // A failure is ignored, because the next round asks again.
                    post_to_broker(dir, "/v1/handover");
                }
            },
        }
        std::thread::sleep(CLAIM_POLL_INTERVAL);
    }
    Err(BrokerHostError::AlreadyRunning(dir.clone()))
}

/// Posts to the running broker with the user's own key, and returns whether the request succeeded.
fn post_to_broker(dir: &DataDir, route: &'static str) -> bool {
    let key = credentials::read_operator_key(dir).ok().flatten();
    Client::new(Endpoint::Private(dir.clone()), key).call(&Request::post(route)).is_ok()
}
