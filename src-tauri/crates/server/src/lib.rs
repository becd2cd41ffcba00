//! The HTTP API, the embedded UI, and [`Host`], through which both the daemon and the tray app
//! put a broker together.
//!
//! Routes translate between HTTP and the broker's services, and hold no rules of their own.

mod access;
mod drain;
mod error;
mod extract;
mod freshness;
mod host;
mod inbox;
mod listen;
pub mod logging;
mod options;
mod page;
mod ports;
mod routes;
mod sessions;
pub mod signals;
mod ui;
mod visitors;
mod workers;

pub use agentnotify_workers::alerts::Outlet;
pub use agentnotify_workers::desk::Desk;
pub use agentnotify_workers::supervisor::supervise;
pub use host::{Host, HostError, WindowAccess};
pub use options::Options;
