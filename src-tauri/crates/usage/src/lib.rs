//! What coding agents' own files and CLIs tell of their quota and their tokens.
//!
//! This crate never reads, refreshes or rewrites a sign-in: refresh tokens are single-use, so
//! spending one signs the person out. It makes no network request, and never reaches a broker.

mod home;
mod index;
mod logs;
mod prices;
pub mod quota;
mod service_options;

pub use home::HomeDir;
pub use index::{FullSpeedGuard, IndexError, ScanControl, UsageIndex};
