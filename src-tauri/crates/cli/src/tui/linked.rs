//! Lets the TUI show a linked machine's own agents. It can jump to them, but answers nothing.

use std::time::Duration;

use agentnotify_model::api::{JumpRequest, Overview};
use agentnotify_model::decision::Explanation;
use agentnotify_model::location::Jump;
use agentnotify_model::question::AnswerContent;
use agentnotify_model::reply::{Reply, ReplyId, ReplyRequest};
use agentnotify_model::turn::LastMessage;
use agentnotify_model::{NotificationId, Question, Status};

use super::backend::ListBackend;
use super::caveat::Caveat;
use super::queued::set_queued_status;
use super::silence::SilenceChange;
use crate::error::{CliError, Result};
use crate::own_agents::{OwnAgents, find_card};

/// How often the sessions are read. No file changes when an agent's process ends, so watching the
/// files would not do.
const POLL_INTERVAL: Duration = Duration::from_secs(1);

fn only_on_desktop<T>() -> Result<T> {
    Err(CliError::new("That works only on your desktop. Enter goes to the agent's terminal."))
}

impl ListBackend for OwnAgents {
    fn overview(&self) -> Result<Overview> {
        OwnAgents::overview(self)
    }

    fn caveat(&self) -> Option<Caveat> {
        Some(Caveat::for_linked_machine(self.remote()))
    }

    fn ping(&self) -> Result {
        Ok(())
    }

    fn set_status(&self, id: NotificationId, status: Status) -> Result {
        let card = find_card(&self.notifications()?, &id.to_string())?.clone();
        // Only a queued notification has a provenance.
        if card.provenance.is_none() {
            return only_on_desktop();
        }
        set_queued_status(&self.queue(), card, status)
    }

    fn answer(&self, _: &Question, _: AnswerContent) -> Result {
        only_on_desktop()
    }

    fn reply(&self, _: &str, _: &ReplyRequest) -> Result<Reply> {
        only_on_desktop()
    }

    fn withdraw_reply(&self, _: &ReplyId) -> Result<String> {
        only_on_desktop()
    }

    fn last_message(&self, _: NotificationId) -> Result<LastMessage> {
        only_on_desktop()
    }

    fn jump(&self, target: &JumpRequest) -> Result<Jump> {
        OwnAgents::jump(self, target)
    }

    fn change_silence(&self, _: &SilenceChange) -> Result<String> {
        only_on_desktop()
    }

    fn why(&self, _: NotificationId) -> Result<Explanation> {
        Err(CliError::new("Only your desktop knows where it was shown."))
    }

    fn report_input(&self) {}

    fn watch(&self, changed: &mut dyn FnMut()) -> Result {
        let mut last = None;
        loop {
            let current = Some((OwnAgents::overview(self)?, self.remote()));
            if current != last {
                last = current;
                changed();
            }
            std::thread::sleep(POLL_INTERVAL);
        }
    }
}
