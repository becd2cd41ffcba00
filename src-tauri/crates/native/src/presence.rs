//! Senses whether the user is at the desk, from the idle time and the screen lock. The system is
//! queried on demand, and nothing polls in between.

#[cfg_attr(target_os = "linux", path = "presence/linux.rs")]
#[cfg_attr(target_os = "macos", path = "presence/macos.rs")]
#[cfg_attr(windows, path = "presence/windows.rs")]
mod system;
#[cfg(target_os = "linux")]
mod wayland;
#[cfg(target_os = "linux")]
mod x11;

use std::time::Duration;

use agentnotify_model::location::Presence;

use crate::timed_calls::TimedCalls;

/// How long each source of the idle time or the lock state may take to answer. Sources are queried
/// concurrently, so one that hangs hides no other.
const QUERY_TIMEOUT: Duration = Duration::from_millis(200);

/// Reports the user's presence on the current operating system.
#[derive(Default)]
pub struct PresenceSensor {
    system: system::SystemSensor,
}

impl PresenceSensor {
    /// Returns the user's presence, which is `Idle` after `away_after` without input.
    ///
    /// Wayland starts counting only at the first call with a given `away_after`.
    pub async fn sense(&self, away_after: Duration) -> Presence {
        self.system.sense(away_after).await
    }
}

/// Combines the two readings. `is_idle` is `None` where the idle time is unknown.
fn presence_from(is_locked: bool, is_idle: Option<bool>) -> Presence {
    match (is_locked, is_idle) {
        (true, _) => Presence::Locked,
        (false, Some(true)) => Presence::Idle,
        (false, Some(false)) => Presence::AtDesk,
        (false, None) => Presence::Unknown,
    }
}

/// Runs a blocking query on another thread. Returns `None` if it does not finish in time.
async fn query_blocking<T: Send + 'static>(
    query: impl FnOnce() -> T + Send + 'static,
) -> Option<T> {
    static TIMED_CALLS: TimedCalls = TimedCalls::new("the desktop");
    let call = || TIMED_CALLS.run(QUERY_TIMEOUT, || Ok(query()));
    tokio::task::spawn_blocking(call).await.ok()?.ok()
}
