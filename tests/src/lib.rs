//! A scratch home, the built programs, and a real desktop to run them on. The end-to-end tests,
//! the benchmark and the screenshots all use it.
//!
//! Every process gets a cleared environment, and is stopped by its own id.

#[cfg(target_os = "linux")]
pub mod agents;
mod api;
#[cfg(target_os = "linux")]
pub mod desktop;
pub mod github;
mod home;
pub mod logs;
mod mock_server;
mod process;
#[cfg(target_os = "linux")]
mod ssh;
#[cfg(target_os = "linux")]
pub mod sway;
#[cfg(target_os = "linux")]
mod tmux;

use std::time::{Duration, Instant};

pub use api::{Api, Response};
pub use home::{Home, free_port, hook_fixture, program_path};
pub use mock_server::{MockServer, RecordedCall};
pub use process::{Process, ProcessOutput, RunCommand};
#[cfg(target_os = "linux")]
pub use ssh::SshServer;
#[cfg(target_os = "linux")]
pub use tmux::Tmux;

/// Generous, so that a busy machine fails nothing. No test measures speed.
pub const WAIT_TIMEOUT: Duration = Duration::from_secs(30);

/// Waits until `probe` gives something.
#[track_caller]
pub fn wait_for<T>(what: &str, mut probe: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + WAIT_TIMEOUT;
    loop {
        if let Some(found) = probe() {
            return found;
        }
        assert!(Instant::now() < deadline, "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(15));
    }
}

#[track_caller]
pub fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    wait_for(what, || holds().then_some(()));
}

#[track_caller]
pub fn assert_contains(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in:\n{text}");
}
