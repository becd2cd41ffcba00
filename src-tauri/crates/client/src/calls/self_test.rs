//! Calls with which `doctor` tries the desktop out.

use agentnotify_model::api::{Check, PopoverActivity};
use http::Method;

use super::Result;
use crate::{Client, Request};

const POPOVER: &str = "/v1/popover";

impl Client {
    /// Returns whether the popover shows, and how often it was asked for.
    pub fn popover_activity(&self) -> Result<PopoverActivity> {
        self.fetch(&Request::get(POPOVER))
    }

    /// Closes the popover, if it is open.
    pub fn close_popover(&self) -> Result<()> {
        self.send(&Request::new(Method::DELETE, POPOVER))
    }

    /// Has the broker try the system's keychain, which may first ask the user to unlock it.
    pub fn test_keychain(&self) -> Result<Check> {
        self.fetch(&Request::post("/v1/keychain/test"))
    }
}
