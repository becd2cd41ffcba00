//! Reaching a broker, and queueing for one that is not running.
//!
//! Everything here blocks and nothing starts a runtime: a send must cost milliseconds.

mod calls;
mod connection;
mod destination;
pub mod diagnostics;
mod hold;
pub mod link;
mod queue;
mod stream;
mod wire;

pub use connection::{Client, ClientError, Endpoint};
pub use destination::live_remote_endpoints;
pub use queue::{Backlog, DrainReport, Queue, QueueError, RecordEdit};
pub use wire::{Request, Response};
