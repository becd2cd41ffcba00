//! Calls about timers, which deliver a message to an agent or to the user at set times.

use agentnotify_model::SubmissionId;
use agentnotify_model::agent::AgentId;
use agentnotify_model::timer::TimerDraft;
use http::Method;
use serde_json::Value;

use super::Result;
use crate::{Client, Request, Response};

const TIMERS: &str = "/v1/timers";

impl Client {
    /// Sets a timer. Repeating the call with the same `key` adds nothing.
    ///
    /// The reply is left unparsed, so that a caller who retries on errors never retries a success.
    pub fn add_timer(&self, draft: &TimerDraft, key: SubmissionId) -> Result<Response> {
        self.call(&Request::post(TIMERS).json(draft).idempotent(key))
    }

    /// Lists one agent's timers, or all timers if `agent` is `None`.
    pub fn list_timers(&self, agent: Option<&AgentId>, limit: Option<i64>) -> Result<Value> {
        self.fetch(&Request::get(TIMERS).query("agentId", agent).query("limit", limit))
    }

    /// Stops a timer from firing until it is resumed.
    pub fn pause_timer(&self, id: &str) -> Result<Value> {
        self.fetch(&Request::post(TIMERS).segment(id).segment("pause"))
    }

    /// Lets a paused timer fire again.
    pub fn resume_timer(&self, id: &str) -> Result<Value> {
        self.fetch(&Request::post(TIMERS).segment(id).segment("resume"))
    }

    /// Deletes a timer.
    pub fn remove_timer(&self, id: &str) -> Result<Value> {
        self.fetch(&Request::new(Method::DELETE, TIMERS).segment(id))
    }
}
