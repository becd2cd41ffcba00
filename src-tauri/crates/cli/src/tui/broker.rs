//! The list of a running broker.

use agentnotify_client::{Client, Request};
use agentnotify_model::api::{JumpRequest, Overview, StatusChange};
use agentnotify_model::decision::Account;
use agentnotify_model::question::{Answer, Reply};
use agentnotify_model::seat::Jump;
use agentnotify_model::{NotificationId, Question, Status};
use agentnotify_platform::random;
use http::Method;

use super::inbox::Inbox;
use crate::failure::Result;

/// The most that the broker gives of each section.
const LIMIT: usize = 500;

impl Inbox for Client {
    fn overview(&self) -> Result<Overview> {
        Ok(self.call(&Request::get("/v1/overview").query("limit", Some(LIMIT)))?.json()?)
    }

    fn set_status(&self, id: NotificationId, status: Status) -> Result {
        let request = Request::new(Method::PATCH, "/v1/notifications").segment(&id.to_string());
        self.call(&request.json(&StatusChange { status }))?;
        Ok(())
    }

    fn answer(&self, question: &Question, reply: Reply) -> Result {
        let answer = Answer::to(question, random::id().to_string(), reply, "tui");
        let request = Request::post("/v1/interactions").segment(&question.id.to_string());
        self.call(&request.segment("respond").json(&answer))?;
        Ok(())
    }

    fn jump(&self, target: &JumpRequest) -> Result<Jump> {
        Ok(self.call(&Request::post("/v1/jump").json(target))?.json()?)
    }

    fn why(&self, id: NotificationId) -> Result<Account> {
        let request = Request::get("/v1/notifications").segment(&id.to_string()).segment("why");
        Ok(self.call(&request)?.json()?)
    }

    fn watch(&self, changed: &mut dyn FnMut()) -> Result {
        Ok(Client::watch(self, changed)?)
    }
}
