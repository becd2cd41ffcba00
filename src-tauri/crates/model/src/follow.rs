//! Following things. A host (a provider and a credential) owns shared streams, which the CLI calls
//! sources. A subscription copies one stream's matching events to one inbox.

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
