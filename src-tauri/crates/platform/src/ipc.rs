//! Connects the CLI to the broker over a private channel: a Unix socket, or a named pipe on
//! Windows.
//!
//! No other user can pose as either end of that channel.

#[cfg_attr(unix, path = "ipc/unix.rs")]
#[cfg_attr(windows, path = "ipc/windows.rs")]
mod system;

pub use system::*;
