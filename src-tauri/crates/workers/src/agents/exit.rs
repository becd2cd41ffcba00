//! Waiting for a process that is not our child.

use std::time::Duration;

use agentnotify_model::agent::ProcessId;
use agentnotify_platform::process;

pub async fn wait_for_any(processes: &[ProcessId]) {
    futures_util::future::select_all(processes.iter().map(|id| Box::pin(wait_for_process(*id))))
        .await;
}

pub async fn wait_for_process(id: ProcessId) {
    #[cfg(target_os = "linux")]
    sleep_on_pidfd(id).await;
    // macOS, Windows, and Linux before 5.3.
    while crate::blocking::run(move || process::is_running(id)).await {
        tokio::time::sleep(Duration::from_millis(1500)).await;
    }
}

#[cfg(target_os = "linux")]
#[expect(unsafe_code, reason = "tokio has no safe way to wait on a descriptor")]
async fn sleep_on_pidfd(id: ProcessId) -> Option<()> {
    use rustix::process::{Pid, PidfdFlags, pidfd_open};

    let pidfd = pidfd_open(Pid::from_raw(id.pid.try_into().ok()?)?, PidfdFlags::empty()).ok()?;
    // Asked after opening, since the pid may by now be another process's.
    let pidfd = Some(pidfd).filter(|_| process::is_running(id))?;
    // SAFETY: an `OwnedFd` stays open, and the same, until it is dropped.
    let pidfd = unsafe { tokio::io::unix::AsyncFd::register(pidfd) }.ok()?;
    pidfd.readable().await.ok().map(drop)
}
