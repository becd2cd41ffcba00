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

use agentnotify_model::seat::Presence;

use crate::errand::Errands;

/// For each source. They are asked side by side, so one that hangs hides no other.
const PATIENCE: Duration = Duration::from_millis(200);

#[derive(Default)]
pub struct Sensor {
    system: system::Senses,
}

impl Sensor {
    /// `Idle` after this long without input. Wayland counts only from the first call with it.
    pub async fn sense(&self, away_after: Duration) -> Presence {
        self.system.sense(away_after).await
    }
}

fn judge(is_locked: bool, is_idle: Option<bool>) -> Presence {
    match (is_locked, is_idle) {
        (true, _) => Presence::Locked,
        (false, Some(true)) => Presence::Idle,
        (false, Some(false)) => Presence::AtDesk,
        (false, None) => Presence::Unknown,
    }
}

/// The answer to a question that blocks, if it comes in time.
async fn ask<T: Send + 'static>(question: impl FnOnce() -> T + Send + 'static) -> Option<T> {
    static ERRANDS: Errands = Errands::to("the desktop");
    let errand = || ERRANDS.run(PATIENCE, || Ok(question()));
    tokio::task::spawn_blocking(errand).await.ok()?.ok()
}
