//! Calls about other machines: managing links to them, and reporting to a broker on one.
//!
//! A link is a connection that the broker keeps open to another machine. A machine without one
//! reports to the broker's inbox socket, which ssh forwards, or to its inbox port.

use agentnotify_model::agent::Identity;
use agentnotify_model::hook::Snapshot;
use agentnotify_model::link::{Link, LinkName, LinkView};
use agentnotify_model::{Notification, Record, Source};
use http::Method;

use super::Result;
use crate::{Client, Request};

const LINKS: &str = "/v1/links";

impl Client {
    /// Delivers a new record to a broker's inbox socket or inbox port.
    pub fn submit(&self, record: &Record) -> Result<()> {
        let mut body = record.to_json();
        body["source"] = serde_json::json!(Source::Remote);
        self.send(&Request::post("/inbox").json(&body))
    }

    /// Sends the state of this machine's agent sessions to a broker on another machine.
    pub fn send_snapshots(&self, snapshots: &[Snapshot]) -> Result<()> {
        self.send(&Request::post("/v1/snapshots").json(&snapshots))
    }

    /// Returns whether this client leads to another machine's broker that takes
    /// [`Self::look_up_own`].
    pub fn answers_lookups(&self) -> bool {
        self.is_remote() && !self.accepts_only_records()
    }

    /// Asks a broker on another machine about notifications that this machine has sent. Returns for
    /// each id its notification, or `None` if that is closed or unknown.
    pub fn look_up_own(&self, ids: &[&str]) -> Result<Vec<Option<Notification>>> {
        self.fetch(&Request::post("/v1/notifications/lookup").json(&ids))
    }

    /// Tells a broker on another machine that the user has jumped to this session's terminal.
    pub fn report_arrival(&self, session: &Identity) -> Result<()> {
        self.send(&Request::post("/v1/arrivals").json(session))
    }

    /// Saves a link, which the broker then connects in the background.
    pub fn add_link(&self, link: &Link) -> Result<()> {
        self.send(&Request::post(LINKS).json(link))
    }

    /// Lists the links, each with the state of its connection.
    pub fn list_links(&self) -> Result<Vec<LinkView>> {
        self.fetch(&Request::get(LINKS))
    }

    /// Makes the broker try to connect a link now. The reply does not wait for the attempt.
    pub fn retry_link(&self, name: &LinkName) -> Result<()> {
        self.send(&Request::post(LINKS).segment(name.as_str()).segment("retry"))
    }

    /// Disconnects a link, and deletes it.
    pub fn remove_link(&self, name: &LinkName) -> Result<()> {
        self.send(&Request::new(Method::DELETE, LINKS).segment(name.as_str()))
    }
}
