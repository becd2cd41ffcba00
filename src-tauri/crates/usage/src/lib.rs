//! Reads coding agents' quota and token usage from their own files and CLIs.
//!
//! [`quota`] tracks how much of each account's limits is left. [`UsageIndex`] counts and prices the
//! tokens in the agents' logs.
//!
//! This crate never reads, refreshes or rewrites a sign-in's OAuth tokens: refresh tokens are
//! single-use, so spending one signs the user out. It makes no network request, and never calls the
//! broker.

// Finds the coding agents' folders and programs.
mod home;
// The database of token usage, which outlives the logs that it is read from.
mod index;
// Parses the coding agents' logs, for the index.
mod logs;
mod prices;
pub mod quota;
// The options that change a request's price, such as fast mode.
mod service_options;
mod token_counts;

pub use home::HomeDir;
pub use index::{FullSpeedGuard, IndexError, ScanControl, UsageIndex};
