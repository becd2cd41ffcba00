//! Calls about registered agents, their inboxes, and their targets (the ways to wake an agent).

use agentnotify_model::SubmissionId;
use agentnotify_model::agent::{AgentId, Identity, Registration, RenameRequest};
use agentnotify_model::hook::{Receipt, Report, SessionUsageReport};
use agentnotify_model::inbox::{AckRequest, MessageRequest, ReadRequest, ReadResponse};
use http::Method;
use serde_json::{Value, json};

use super::Result;
use crate::{Client, ClientError, Request, Response};

const AGENTS: &str = "/v1/agents";
const READ_INBOX: &str = "/v1/agents/inbox/read";

impl Client {
    /// Reports an event that a coding agent passed to its hook.
    ///
    /// The report's deadline is set to the end of this client's timeout, by the broker's clock if
    /// that turns out to differ from this machine's.
    pub fn report_hook(&self, report: &Report) -> Result<Receipt> {
        let mut report = report.clone();
        let mut now = agentnotify_platform::now();
        // The broker ignores a report that may be late, and replies with its own time. The second
        // attempt counts from that time.
        for is_resent in [false, true] {
            report.is_resent = is_resent;
            report.sent_at = Some(agentnotify_platform::now());
            report.deadline = Some(now + self.timeout);
            let receipt: Receipt = self.fetch(&Request::post("/v1/hooks").json(&report))?;
            match receipt.ignored_at {
                Some(broker_now) => now = broker_now,
                None => return Ok(receipt),
            }
        }
        Err(ClientError::Timeout { endpoint: self.endpoint.to_string(), timeout: self.timeout })
    }

    /// Passes on the model, context and cost that a session gave to its status line.
    pub fn report_session_usage(&self, report: &SessionUsageReport) -> Result<()> {
        self.send(&Request::post("/v1/hooks/usage").json(report))
    }

    /// Registers an agent, and returns it.
    pub fn register_agent(&self, registration: &Registration) -> Result<Value> {
        self.fetch(&Request::post(AGENTS).json(registration))
    }

    /// Returns the agent that is bound to the caller's session.
    pub fn current_agent(&self, caller: &Identity) -> Result<Value> {
        self.fetch(&Request::get("/v1/agents/current").query("caller", Some(json!(caller))))
    }

    /// Lists the registered agents. `caller` lets the broker tell which is the caller's own.
    pub fn list_agents(&self, caller: &Identity, limit: Option<i64>) -> Result<Value> {
        self.fetch(&Request::get(AGENTS).query("caller", Some(json!(caller))).query("limit", limit))
    }

    /// Returns an agent with everything that it owns.
    pub fn agent(&self, id: &str) -> Result<Value> {
        self.fetch(&Request::get(AGENTS).segment(id))
    }

    /// Gives an agent a name, and returns the agent. An empty name brings the automatic one back.
    pub fn rename_agent(&self, id: &str, name: &str) -> Result<Value> {
        let body = RenameRequest { name: name.to_owned() };
        self.fetch(&Request::post(AGENTS).segment(id).segment("rename").json(&body))
    }

    /// Deletes an agent with everything that it owns.
    pub fn remove_agent(&self, id: &str) -> Result<Value> {
        self.fetch(&Request::new(Method::DELETE, AGENTS).segment(id))
    }

    /// Puts one of an agent's offline targets back in use, or all of them if `target` is `None`.
    pub fn resume_agent(&self, id: &str, target: Option<&str>) -> Result<Value> {
        self.fetch(&Request::post(AGENTS).segment(id).segment("resume").query("targetId", target))
    }

    /// Makes the broker delete expired data now, instead of in its hourly clean-up.
    pub fn collect_garbage(&self) -> Result<Value> {
        self.fetch(&Request::post("/v1/agents/gc"))
    }

    /// Adds a webhook that wakes the agent. `mode` says whether the entries are posted too.
    pub fn add_webhook_target(&self, id: &str, url: &str, mode: Option<&str>) -> Result<Value> {
        let body = json!({"url": url, "mode": mode});
        self.fetch(&Request::post(AGENTS).segment(id).segment("targets").json(&body))
    }

    /// Lists an agent's targets.
    pub fn list_targets(&self, id: &str) -> Result<Value> {
        self.fetch(&Request::get(AGENTS).segment(id).segment("targets"))
    }

    /// Removes one of an agent's targets, or all of them if `target` is `None`.
    pub fn remove_targets(&self, id: &str, target: Option<&str>) -> Result<Value> {
        let request = Request::new(Method::DELETE, AGENTS).segment(id).segment("targets");
        self.fetch(&request.query("targetId", target))
    }

    /// Reads entries of an agent's inbox. The request says how long to wait if there are none.
    pub fn read_inbox(&self, request: &ReadRequest) -> Result<ReadResponse> {
        self.fetch(&Request::post(READ_INBOX).json(request))
    }

    /// Like [`Self::read_inbox`], but returns the broker's JSON.
    pub fn read_inbox_json(&self, request: &ReadRequest) -> Result<Value> {
        self.fetch(&Request::post(READ_INBOX).json(request))
    }

    /// Acknowledges entries of an agent's inbox, so that later reads leave them out.
    pub fn ack_inbox(&self, request: &AckRequest) -> Result<Value> {
        self.fetch(&Request::post("/v1/agents/inbox/ack").json(request))
    }

    /// Puts a message in an agent's inbox. Repeating the call with the same `key` adds nothing.
    ///
    /// The reply is left unparsed, so that a caller who retries on errors never retries a success.
    pub fn send_message(
        &self,
        recipient: &AgentId,
        message: &MessageRequest,
        key: SubmissionId,
    ) -> Result<Response> {
        let request = Request::post(AGENTS).segment(recipient.as_str()).segment("messages");
        self.call(&request.json(message).idempotent(key))
    }
}
