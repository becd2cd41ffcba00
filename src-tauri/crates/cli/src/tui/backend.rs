//! All that the TUI asks of whatever holds the list.

use agentnotify_model::api::{JumpRequest, Overview};
use agentnotify_model::decision::Explanation;
use agentnotify_model::location::Jump;
use agentnotify_model::question::Reply;
use agentnotify_model::{NotificationId, Question, Status};

use super::caveat::Caveat;
use crate::error::Result;

/// Every call may block: none is made on the thread that draws.
pub trait ListBackend: Send + Sync {
    fn overview(&self) -> Result<Overview>;

    /// Tells why this list cannot have all of this machine's agents, if its summary does not.
    fn caveat(&self) -> Option<Caveat> {
        None
    }

    /// Fails unless what holds the list answers now. A watch cannot tell that it has frozen.
    fn ping(&self) -> Result;

    fn set_status(&self, id: NotificationId, status: Status) -> Result;

    fn answer(&self, question: &Question, reply: Reply) -> Result;

    fn jump(&self, target: &JumpRequest) -> Result<Jump>;

    fn why(&self, id: NotificationId) -> Result<Explanation>;

    /// Says that the person is here, where anything listens. A failure is of no consequence.
    fn report_input(&self);

    /// Calls `changed` once the list can be read, and then after each change. It returns when it
    /// can watch no longer, and is soon called again.
    fn watch(&self, changed: &mut dyn FnMut()) -> Result;
}
