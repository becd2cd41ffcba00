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
mod listen;
pub mod logging;
mod options;
mod page;
mod ports;
mod remote_entries;
mod remote_senders;
mod routes;
mod sessions;
pub mod signals;
mod ui;
mod workers;

pub use agentnotify_workers::alerts::AlertOutput;
pub use agentnotify_workers::desktop::Desktop;
pub use agentnotify_workers::supervisor::supervise;
pub use host::{BrokerHost, BrokerHostError, WindowAccess};
pub use options::BrokerOptions;
