//! The types for following outside events, such as the comments on a pull request.
//!
//! A *host* is a configured account at an event provider, such as GitHub: an address and a
//! credential. A host owns *streams*: append-only logs of events that all agents share, which the
//! API and the CLI call sources. A *subscription* copies one stream's matching events to one
//! agent's inbox. A *template*, such as `github.pr`, is a ready-made way to follow something, and
//! expands to a *plan* that lists the host, streams and subscriptions to create. The code for one
//! provider is called its *module*, and lives in the `sources` crate.

mod access;
mod plan;
mod requests;
mod schema;
mod stream;
mod subscription;

pub use access::*;
pub use plan::*;
pub use requests::*;
pub use schema::*;
pub use stream::*;
pub use subscription::*;

/// A JSON object.
pub type Object = serde_json::Map<String, serde_json::Value>;
