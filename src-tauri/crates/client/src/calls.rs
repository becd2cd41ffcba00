//! The routes that more than one command calls.

use agentnotify_model::agent::Snapshot;
use agentnotify_model::api::{Check, Health, JumpRequest, StatusChange};
use agentnotify_model::decision::Explanation;
use agentnotify_model::location::Jump;
use agentnotify_model::question::{Answer, Reply};
use agentnotify_model::{NotificationId, Question, QuestionId, Record, Source, Status};
use agentnotify_platform::random;
use http::Method;

use crate::{Client, ClientError, Request};

type Result<T> = std::result::Result<T, ClientError>;

impl Client {
    pub fn health(&self) -> Result<Health> {
        self.fetch(&Request::get("/v1/health"))
    }

    /// What the broker says of its own parts.
    pub fn diagnostics(&self) -> Result<Vec<Check>> {
        self.fetch(&Request::get("/v1/diagnostics"))
    }

    /// Delivers a record as it happens.
    pub fn submit(&self, record: &Record) -> Result<()> {
        let mut body = record.to_json();
        body["source"] = serde_json::json!(Source::Remote);
        self.call(&Request::post("/inbox").json(&body)).map(drop)
    }

    /// Tells a broker on another machine the state of sessions on this one.
    pub fn send_snapshots(&self, snapshots: &[Snapshot]) -> Result<()> {
        self.call(&Request::post("/v1/snapshots").json(&snapshots)).map(drop)
    }

    pub fn set_status(&self, id: NotificationId, status: Status) -> Result<()> {
        let request = Request::new(Method::PATCH, "/v1/notifications").segment(&id.to_string());
        self.call(&request.json(&StatusChange { status })).map(drop)
    }

    /// `source` names the surface on which the person gave the reply.
    pub fn answer(&self, question: &Question, reply: Reply, source: &str) -> Result<Question> {
        let answer =
            Answer::for_question(question, random::notification_id().to_string(), reply, source);
        let request = Request::post("/v1/interactions").segment(&question.id.to_string());
        self.fetch(&request.segment("respond").json(&answer))
    }

    /// Another `ask` may share the question through its key, and still hold it.
    pub fn withdraw(&self, id: QuestionId, unless_held: bool) -> Result<Question> {
        let request = Request::post("/v1/interactions").segment(&id.to_string());
        self.fetch(&request.segment("cancel").query("unlessHeld", Some(unless_held)))
    }

    pub fn jump(&self, target: &JumpRequest) -> Result<Jump> {
        self.fetch(&Request::post("/v1/jump").json(target))
    }

    /// `id` is a notification's, or enough of its start.
    pub fn why(&self, id: &str) -> Result<Explanation> {
        self.fetch(&Request::get("/v1/notifications").segment(id).segment("why"))
    }
}
