//! Waits for the exit of a process that is not a child of this one.

use std::time::Duration;

use agentnotify_model::agent::ProcessId;
use agentnotify_platform::process;

/// How often a process is checked where the system cannot signal its exit.
const POLL_INTERVAL: Duration = Duration::from_millis(1500);

/// Waits until one of these processes has exited. `processes` must not be empty.
pub async fn wait_for_any(processes: &[ProcessId]) {
    futures_util::future::select_all(processes.iter().map(|id| Box::pin(wait_for_process(*id))))
        .await;
}

/// Waits until this process has exited.
pub async fn wait_for_process(id: ProcessId) {
    #[cfg(target_os = "linux")]
    sleep_on_pidfd(id).await;
    // macOS, Windows, and Linux before 5.3 have no pidfd, and are polled.
    while crate::blocking::run(move || process::is_running(id)).await {
        tokio::time::sleep(POLL_INTERVAL).await;
    }
}

/// Sleeps until Linux signals the exit. Returns `None` at once if that cannot be set up.
#[cfg(target_os = "linux")]
#[expect(unsafe_code, reason = "tokio has no safe way to wait on a descriptor")]
async fn sleep_on_pidfd(id: ProcessId) -> Option<()> {
    use rustix::process::{Pid, PidfdFlags, pidfd_open};

    let pidfd = pidfd_open(Pid::from_raw(id.pid.try_into().ok()?)?, PidfdFlags::empty()).ok()?;
    // This is checked after opening, since the pid may by now belong to another process.
    if !process::is_running(id) {
        return None;
    }
    // SAFETY: an `OwnedFd` stays open, and the same, until it is dropped.
    let pidfd = unsafe { tokio::io::unix::AsyncFd::register(pidfd) }.ok()?;
    pidfd.readable().await.ok().map(drop)
}
