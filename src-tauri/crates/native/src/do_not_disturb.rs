//! Asks the system whether its Do Not Disturb mode is on. The system holds back toasts by itself,
//! but cannot know that our sounds belong to them.

#[cfg(target_os = "linux")]
mod linux;
#[cfg(any(target_os = "macos", all(unix, test)))]
mod macos;
#[cfg(windows)]
mod windows;

use std::time::Duration;

/// How long the system may take to answer.
const QUERY_TIMEOUT: Duration = Duration::from_secs(1);

/// Returns whether Do Not Disturb is known to be on. A system that does not say counts as off.
pub async fn is_on() -> bool {
    #[cfg(target_os = "linux")]
    let query = linux::is_on();
    #[cfg(target_os = "macos")]
    let query = query_blocking(macos::is_on);
    #[cfg(windows)]
    let query = query_blocking(windows::is_on);
    tokio::time::timeout(QUERY_TIMEOUT, query).await.unwrap_or(false)
}

async fn query_blocking(query: fn() -> bool) -> bool {
    tokio::task::spawn_blocking(query).await.unwrap_or(false)
}
