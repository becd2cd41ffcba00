//! The offline queue, on a machine where no broker has ever run.

use std::time::Duration;

use agentnotify_client::{Fate, Queue};
use agentnotify_model::api::{JumpRequest, Overview, Summary};
use agentnotify_model::decision::Explanation;
use agentnotify_model::question::Reply;
use agentnotify_model::record::as_notifications;
use agentnotify_model::seat::Jump;
use agentnotify_model::{Config, Notification, NotificationId, Question, Status};
use agentnotify_platform::tool::Until;
use agentnotify_platform::windowing::NoWindows;

use super::inbox::Inbox;
use crate::failure::{Failure, Result};

const INTERVAL: Duration = Duration::from_millis(500);

impl Inbox for Queue {
    fn overview(&self) -> Result<Overview> {
        let mut active = as_notifications(&self.read()?.records);
        active.retain(Notification::is_active);
        let config = Config::default();
        let styles = active.iter().map(|n| (n.kind.clone(), config.style(&n.kind))).collect();
        let count = active.len() as u64;
        let (waiting, mut recent): (Vec<_>, Vec<_>) =
            active.into_iter().partition(|n| n.kind.needs_attention());
        recent.reverse();
        let summary = Summary { waiting: waiting.len() as u64, active: count, pause: None };
        let (questions, agents) = Default::default();
        Ok(Overview { summary, waiting, recent, styles, questions, agents, first_run: false })
    }

    fn set_status(&self, id: NotificationId, status: Status) -> Result {
        let record = find(self, &id.to_string())?.provenance.unwrap_or_default();
        let fate = if status == Status::Active { Fate::Pending } else { Fate::Done };
        Ok(self.edit(&mut |other| if other.id.as_str() == record.id { fate } else { Fate::Kept })?)
    }

    fn answer(&self, _: &Question, _: Reply) -> Result {
        Err(Failure::new("A question is never queued."))
    }

    fn jump(&self, target: &JumpRequest) -> Result<Jump> {
        let seat = find(self, target.id.as_deref().unwrap_or_default())?.seat;
        let (manager, tools) =
            (NoWindows("no broker runs here"), Until::after(Duration::from_secs(1)));
        Ok(match seat.filter(|seat| seat.machine == agentnotify_platform::host_name()) {
            Some(seat) => agentnotify_terminal::jump(&seat, &manager, &tools),
            None => Jump::nowhere("its sender's terminal is not known"),
        })
    }

    fn why(&self, _: NotificationId) -> Result<Explanation> {
        Err(Failure::new("It is queued, and no broker has seen it yet."))
    }

    fn watch(&self, changed: &mut dyn FnMut()) -> Result {
        let mut seen = None;
        loop {
            let now =
                Some((self.size(), self.path().metadata().and_then(|file| file.modified()).ok()));
            if std::mem::replace(&mut seen, now) != now {
                changed();
            }
            std::thread::sleep(INTERVAL);
        }
    }
}

fn find(queue: &Queue, id: &str) -> Result<Notification> {
    let found =
        as_notifications(&queue.read()?.records).into_iter().find(|n| n.id.to_string() == id);
    found.ok_or_else(|| Failure::new("It has left the queue."))
}
