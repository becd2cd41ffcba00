//! Lets the TUI use a running broker as its backend.

use std::time::Duration;

use agentnotify_client::Client;
use agentnotify_model::api::{JumpRequest, Overview};
use agentnotify_model::decision::Explanation;
use agentnotify_model::location::Jump;
use agentnotify_model::question::AnswerContent;
use agentnotify_model::reply::{Reply, ReplyId, ReplyRequest};
use agentnotify_model::turn::LastMessage;
use agentnotify_model::{NotificationId, Question, Status};

use super::backend::ListBackend;
use super::silence::SilenceChange;
use crate::error::Result;

/// The most items that the broker returns for each section.
const MAX_SECTION_ITEMS: usize = 500;
const PING_TIMEOUT: Duration = Duration::from_secs(3);
/// The word that tells the broker where an answer was given or a reply was written.
const SOURCE: &str = "tui";

impl ListBackend for Client {
    fn overview(&self) -> Result<Overview> {
        Ok(self.list_overview(MAX_SECTION_ITEMS)?)
    }

    fn ping(&self) -> Result {
        self.with_timeout(PING_TIMEOUT).check_liveness()?;
        Ok(())
    }

    fn set_status(&self, id: NotificationId, status: Status) -> Result {
        Ok(Client::set_status(self, id, status)?)
    }

    fn answer(&self, question: &Question, reply: AnswerContent) -> Result {
        Ok(Client::answer(self, question, reply, SOURCE).map(drop)?)
    }

    fn reply(&self, target: &str, request: &ReplyRequest) -> Result<Reply> {
        let request = ReplyRequest { source: Some(SOURCE.to_owned()), ..request.clone() };
        Ok(Client::reply(self, target, &request)?)
    }

    fn withdraw_reply(&self, id: &ReplyId) -> Result<String> {
        // Once the reply is withdrawn, the broker has its text only with the secrets masked.
        let text = self.reply_by_id(id)?.text;
        Client::withdraw_reply(self, id)?;
        Ok(text)
    }

    fn last_message(&self, id: NotificationId) -> Result<LastMessage> {
        Ok(Client::last_message(self, id)?)
    }

    fn jump(&self, target: &JumpRequest) -> Result<Jump> {
        Ok(Client::jump(self, target)?)
    }

    fn change_silence(&self, change: &SilenceChange) -> Result<String> {
        change.send(self)
    }

    fn why(&self, id: NotificationId) -> Result<Explanation> {
        Ok(Client::why(self, &id.to_string())?)
    }

    fn report_input(&self) {
        let _ = self.report_presence();
    }

    fn watch(&self, changed: &mut dyn FnMut()) -> Result {
        Ok(Client::watch(self, changed)?)
    }
}
