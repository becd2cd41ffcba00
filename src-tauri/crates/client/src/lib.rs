//! The client for a broker's HTTP API, and the offline queue for when no broker is running.
//!
//! [`Client`] has a method for each call, and reaches the broker over a socket, a pipe or a
//! loopback port. [`Queue`] keeps what could not be delivered. [`link`] is the protocol between a
//! broker and the far end of a link to another machine.
//!
//! Invariants:
//! - Every call blocks, and nothing starts an async runtime, because hooks and `agentnotify send`
//!   have to finish in milliseconds.
//! - The API's paths are spelled here, and never in the CLI.

mod calls;
// `Client` itself, and the kinds of address that it can reach.
mod connection;
// Chooses between this machine's broker and another's.
mod destination;
pub mod diagnostics;
mod error;
// Waits for a question's answer, across restarts of the broker.
mod hold;
pub mod link;
mod queue;
mod sent_log;
// Reads the broker's server-sent events.
mod stream;
// Encodes and parses HTTP.
mod wire;

pub use calls::{
    ChannelRequest, DeliveryQuery, FollowAction, NewNotification, NewQuestion, NewRoute,
    NotificationQuery, Page, QuestionQuery, RouteSettings, SignInLink, UsageQuery,
};
pub use connection::{Client, Endpoint};
pub use destination::live_remote_endpoints;
pub use error::ClientError;
pub use queue::{Backlog, DrainReport, Queue, QueueError, RecordEdit};
pub use sent_log::{SentEntry, SentLog};
pub use wire::{Request, Response};
