//! The broker's HTTP API, as one [`Client`](crate::Client) method for each call.
//!
//! The submodules hold the paths and the query parameters, grouped by subject, so that no caller
//! has to spell a route.
//!
//! A request's body has a type. The exception is JSON that the user or an agent wrote, which is
//! passed through for the broker to validate. Each such parameter or field says so.
//!
//! A method returns a model type where its callers read the reply. It returns a
//! [`serde_json::Value`] where they only print the reply, because a model type would drop the
//! fields that a newer broker has added. If both kinds of caller exist, the second method's name
//! ends in `_json`.

mod agents;
mod channels;
mod following;
mod notifications;
mod questions;
mod remote;
mod replies;
mod self_test;
mod settings;
mod silence;
mod status;
mod timers;
mod usage;
mod waits;

use serde::de::DeserializeOwned;

pub use channels::{ChannelRequest, DeliveryQuery, NewRoute, RouteSettings};
pub use following::FollowAction;
pub use notifications::{NewNotification, NotificationQuery};
pub use questions::{NewQuestion, QuestionQuery};
pub use settings::SignInLink;
pub use usage::UsageQuery;

use crate::{Client, ClientError, Request};

type Result<T> = std::result::Result<T, ClientError>;

/// The start of a list, up to the limit that the request gave.
#[derive(Debug)]
pub struct Page<T> {
    /// The items, in the broker's order.
    pub items: Vec<T>,
    /// Whether the limit left out further items.
    pub has_more: bool,
}

impl Client {
    /// Sends a request for a list, and reads the items and the header that says if more exist.
    fn fetch_page<T: DeserializeOwned>(&self, request: &Request) -> Result<Page<T>> {
        let response = self.call(request)?;
        Ok(Page { items: response.json()?, has_more: response.has_more() })
    }

    /// Sends a request, and ignores the body of a successful reply.
    fn send(&self, request: &Request) -> Result<()> {
        self.call(request).map(drop)
    }
}
