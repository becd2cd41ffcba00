//! Whether the person is at the desk. It is sensed when asked, and nothing polls in between.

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

/// For each source. They are asked side by side, so one that hangs hides no other.
const QUERY_TIMEOUT: Duration = Duration::from_millis(200);

#[derive(Default)]
pub struct PresenceSensor {
    system: system::SystemSensor,
}

impl PresenceSensor {
    /// `Idle` after this long without input. Wayland counts only from the first call with it.
    pub async fn sense(&self, away_after: Duration) -> Presence {
        self.system.sense(away_after).await
    }
}

fn presence_from(is_locked: bool, is_idle: Option<bool>) -> Presence {
    match (is_locked, is_idle) {
        (true, _) => Presence::Locked,
        (false, Some(true)) => Presence::Idle,
        (false, Some(false)) => Presence::AtDesk,
        (false, None) => Presence::Unknown,
    }
}

/// The answer to a question that blocks, if it comes in time.
async fn query_blocking<T: Send + 'static>(
    question: impl FnOnce() -> T + Send + 'static,
) -> Option<T> {
    static TIMED_CALLS: TimedCalls = TimedCalls::new("the desktop");
    let errand = || TIMED_CALLS.run(QUERY_TIMEOUT, || Ok(question()));
    tokio::task::spawn_blocking(errand).await.ok()?.ok()
}
