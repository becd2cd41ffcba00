//! Serves AgentNotify's HTTP API and its embedded UI, and puts a running broker together.
//!
//! The daemon (`main.rs`) and the tray app both start a broker through [`BrokerHost`]. Callers on
//! this machine reach it through a private socket (a named pipe on Windows) or a loopback port.
//! Callers on other machines are called remote senders. They reach a smaller set of routes through
//! the inbox socket that ssh forwards, the inbox port, or a link. A link is a connection that the
//! broker keeps open to another machine. "Inbox" in those two names is unrelated to an agent's
//! inbox.
//!
//! # Invariants
//!
//! - Routes translate between HTTP and the broker's services, and hold no rules of their own.
//!
//! - Every local request to `/v1` needs a token. Agents use the agents' token. The user, whom the
//!   API calls the operator, uses the operator's key, a window's token or a browser's session.
//!
//! - This crate does not depend on Tauri.

mod access;
// Reads unwanted request bodies to their end, so that connections stay usable.
mod drain;
mod error;
mod extract;
// Delays reads of the user's list until the broker has caught up after its start.
mod freshness;
// Starts and stops a whole broker.
mod host;
mod host_error;
mod listen;
pub mod logging;
mod options;
// Cuts a list in a reply at the request's `limit`.
mod page;
mod ports;
mod rate_limit;
// Opens the listeners for remote senders.
mod remote_entries;
mod remote_senders;
mod routes;
// The browsers that are signed in.
mod sessions;
pub mod signals;
mod state;
mod toast_check;
mod ui;
mod workers;

pub use agentnotify_workers::alerts::{AlertOutput, glance_text};
pub use agentnotify_workers::desktop::Desktop;
pub use agentnotify_workers::quota::QuotaTracker;
pub use agentnotify_workers::supervisor::supervise;
pub use host::{BrokerHost, WindowAccess};
pub use host_error::BrokerHostError;
pub use options::BrokerOptions;
