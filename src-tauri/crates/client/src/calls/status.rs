//! Calls about the broker as a whole: its health, what is waiting, and whether toasts are paused.

use agentnotify_model::api::{Check, Health, Overview, PauseRequest, Summary};
use agentnotify_model::quota::StatusResponse;
use serde_json::Value;

use super::Result;
use crate::{Client, Request};

const LIVENESS: &str = "/health";
const HEALTH: &str = "/v1/health";
const STATUS: &str = "/v1/status";

impl Client {
    /// Checks that a broker replies. This needs no token.
    pub fn check_liveness(&self) -> Result<()> {
        self.send(&Request::get(LIVENESS))
    }

    /// Like [`Self::check_liveness`], but returns the broker's JSON.
    pub fn liveness_json(&self) -> Result<Value> {
        self.fetch(&Request::get(LIVENESS))
    }

    /// Returns the broker's health report, which needs a valid token.
    pub fn health(&self) -> Result<Health> {
        self.fetch(&Request::get(HEALTH))
    }

    /// Like [`Self::health`], but returns the broker's JSON.
    pub fn health_json(&self) -> Result<Value> {
        self.fetch(&Request::get(HEALTH))
    }

    /// Returns the broker's checks of its own parts, such as toasts.
    pub fn diagnostics(&self) -> Result<Vec<Check>> {
        self.fetch(&Request::get("/v1/diagnostics"))
    }

    /// Returns the summary of what is waiting, together with each account's quota.
    pub fn status(&self) -> Result<StatusResponse> {
        self.fetch(&Request::get(STATUS))
    }

    /// Returns the summary of what is waiting.
    pub fn summary(&self) -> Result<Summary> {
        self.fetch(&Request::get(STATUS))
    }

    /// Returns the user's list, with at most `limit` items in each section.
    pub fn list_overview(&self, limit: usize) -> Result<Overview> {
        self.fetch(&Request::get("/v1/overview").query("limit", Some(limit)))
    }

    /// Pauses toasts for `seconds`, or until they are resumed if that is `None`.
    pub fn pause_toasts(&self, seconds: Option<u64>) -> Result<Summary> {
        self.fetch(&Request::post("/v1/pause").json(&PauseRequest { seconds }))
    }

    /// Ends a pause of toasts.
    pub fn resume_toasts(&self) -> Result<Summary> {
        self.fetch(&Request::post("/v1/resume"))
    }

    /// Opens the tray app's popover.
    pub fn open_popover(&self) -> Result<()> {
        self.send(&Request::post("/v1/open"))
    }

    /// Reports that the user has just pressed a key, and so is not away.
    pub fn report_presence(&self) -> Result<()> {
        self.send(&Request::post("/v1/presence"))
    }
}
