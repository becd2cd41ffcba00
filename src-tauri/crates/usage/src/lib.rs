//! Reads coding agents' quota and token usage from their own files and CLIs.
//!
//! [`quota`] tracks how much of each account's limits is left. [`UsageIndex`] counts and prices the
//! tokens in the agents' logs.
//!
//! This crate never reads, refreshes or rewrites a sign-in's tokens: refresh tokens are single-use,
//! so spending one signs the user out. It makes no network request, and never calls the broker.

mod home;
mod index;
mod logs;
mod prices;
pub mod quota;
mod service_options;

pub use home::HomeDir;
pub use index::{FullSpeedGuard, IndexError, ScanControl, UsageIndex};
