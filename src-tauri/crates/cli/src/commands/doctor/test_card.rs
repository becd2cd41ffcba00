//! Raises the cards that `doctor`'s steps need, and deletes them again.

use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use agentnotify_client::{Client, ClientError, NewNotification, NewQuestion};
use agentnotify_model::decision::Decision;
use agentnotify_model::{Draft, NotificationId, NotificationType, Question};
use agentnotify_platform::random;
use serde_json::json;

use crate::caller;
use crate::commands::ask::{MAX_TIMEOUT_SECONDS, RECONNECT_TIMEOUT};

const SENDER: &str = "AgentNotify";

/// A notification that exists only for a step. Dropping it deletes it, also from the history.
pub struct TestCard {
    client: Client,
    id: NotificationId,
}

/// A [`TestCard`] with a question, for whose answer a thread waits as an agent's hook would. The
/// broker therefore withdraws it even if this process is killed.
pub struct TestQuestion {
    pub card: TestCard,
    pub question: Question,
    outcome: Receiver<Result<Question, ClientError>>,
}

impl TestCard {
    /// Sends a notification from this terminal, so that it has a Jump button.
    pub fn from_this_terminal(client: &Client) -> Result<Self, ClientError> {
        let draft = Draft {
            title: "Jump back to doctor".to_owned(),
            message: "This is a test. Choose Jump.".to_owned(),
            kind: Some(NotificationType::INPUT_REQUIRED),
            agent: Some(SENDER.to_owned()),
            ..Draft::default()
        };
        let (_, location) = caller::identity_and_location();
        let body = NewNotification { draft: &draft, caller: None, location: location.as_ref() };
        let stored = client.send_notification(random::notification_id(), &body)?;
        let id = serde_json::from_value(stored["id"].clone())
            .map_err(|error| ClientError::InvalidResponse(error.to_string()))?;
        Ok(Self { client: client.clone(), id })
    }

    /// Returns the notification's id.
    pub fn id(&self) -> NotificationId {
        self.id
    }

    /// Returns the latest thing that this surface, such as `toast`, did with the notification.
    pub fn last_decision(&self, surface: &str) -> Result<Option<Decision>, ClientError> {
        let decisions = self.client.why(&self.id.to_string())?.decisions;
        Ok(decisions.into_iter().rfind(|decision| decision.surface == surface))
    }
}

impl Drop for TestCard {
    fn drop(&mut self) {
        // A broker that does not answer has already failed the step.
        let _ = self.client.remove_notification(self.id);
    }
}

impl TestQuestion {
    /// The id of one of the question's choices.
    pub const CHOICE: &str = "one";

    /// Asks a question with two buttons. It names no terminal, so that looking at this one does not
    /// hold its toast back.
    pub fn ask(client: &Client) -> Result<Self, ClientError> {
        let draft = json!({
            "kind": "single_choice",
            "prompt": "This is a test. Choose either button.",
            "choices": [
                {"id": Self::CHOICE, "label": "This one"},
                {"id": "other", "label": "That one"},
            ],
            "agent": SENDER,
            "ttl_seconds": MAX_TIMEOUT_SECONDS,
            "needs_holder": true,
        });
        let request = NewQuestion { draft, caller: None, location: None };
        let question = client.open_question(&request, Duration::ZERO)?;
        let (sender, outcome) = mpsc::channel();
        let (holder, id) = (client.clone(), question.id);
        std::thread::spawn(move || {
            let timeout = Duration::from_secs(MAX_TIMEOUT_SECONDS);
            let _ = sender.send(holder.hold_question(id, timeout, RECONNECT_TIMEOUT));
        });
        let card = TestCard { client: client.clone(), id: question.notification_id };
        Ok(Self { card, question, outcome })
    }

    /// Returns the question the first time that it is found settled, and otherwise `None`.
    pub fn take_settled(&self) -> Result<Option<Question>, ClientError> {
        self.outcome.try_recv().ok().transpose()
    }
}
