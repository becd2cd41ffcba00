//! The harness for the end-to-end tests, the benchmark and the screenshots. It runs the built
//! programs in a scratch home, and on Linux also on a real desktop.
//!
//! A test starts with a [`Home`], starts a daemon in it, drives it through the CLI or an [`Api`],
//! and waits for results with [`wait_until`]. Helpers panic on failure instead of returning errors.
//!
//! Invariants: every process gets a cleared environment, and is stopped by its own id.

#[cfg(target_os = "linux")]
pub mod agents;
mod api;
#[cfg(target_os = "linux")]
pub mod desktop;
pub mod github;
#[cfg(target_os = "linux")]
pub mod gnome;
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
#[cfg(windows)]
pub mod windows_desktop;

use std::time::{Duration, Instant};

pub use api::{Api, Response};
pub use home::{Home, free_port, hook_fixture, program_path};
pub use mock_server::{MockServer, RecordedCall};
pub use process::{Process, ProcessOutput, RunCommand};
#[cfg(target_os = "linux")]
pub use ssh::SshServer;
#[cfg(target_os = "linux")]
pub use tmux::Tmux;

/// How long any wait may take. It is generous, so that a busy machine fails no test. No test
/// measures speed.
pub const WAIT_TIMEOUT: Duration = Duration::from_secs(30);

/// Polls `probe` until it returns a value. After [`WAIT_TIMEOUT`], panics with `what`.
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

/// Polls until `condition` is true. After [`WAIT_TIMEOUT`], panics with `what`.
#[track_caller]
pub fn wait_until(what: &str, mut condition: impl FnMut() -> bool) {
    wait_for(what, || if condition() { Some(()) } else { None });
}

/// Asserts that `text` contains `part`, and prints the whole text if it does not.
#[track_caller]
pub fn assert_contains(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in:\n{text}");
}
