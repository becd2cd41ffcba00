//! Noticing that a far end has stopped answering, although its connection is still open.

use std::pin::pin;
use std::time::Duration;

use agentnotify_broker::Broker;
use agentnotify_client::link::{Frame, IDLE_TIMEOUT, ToFarEnd};
use agentnotify_model::link::LinkName;
use tokio::sync::{mpsc, watch};

use super::{BusyAgents, Contact};
use crate::wait;

const IDLE_INTERVAL: Duration = Duration::from_secs(10);
/// The time between pings while an agent behind the link works or waits.
const BUSY_INTERVAL: Duration = Duration::from_secs(1);
/// How long a ping may go unanswered before the link counts as silent.
const PING_TIMEOUT: Duration = Duration::from_secs(2);

/// The heartbeat pings one link's far end.
pub struct Heartbeat<'a> {
    pub broker: &'a Broker,
    pub name: &'a LinkName,
    pub outbound: &'a mpsc::Sender<Frame<ToFarEnd>>,
    /// Changes with each frame that arrives, since any frame shows that the far end lives.
    pub heard: watch::Receiver<()>,
    pub busy: watch::Receiver<BusyAgents>,
    /// Whether the far end can be asked for what was missed during a silence.
    pub catches_up: bool,
    pub report: &'a (dyn Fn(Contact) + Sync),
}

impl Heartbeat<'_> {
    /// Beats until this computer wakes from a sleep during which the far end will have given up.
    pub async fn ping_until_system_resume(mut self) {
        let mut openings = self.broker.surfaces().watch_openings();
        loop {
            let before = self.broker.now();
            let is_busy = |agents: &BusyAgents| agents.values().any(|link| link == self.name);
            let while_busy = async {
                let _ = self.busy.wait_for(is_busy).await;
                tokio::time::sleep(BUSY_INTERVAL).await;
            };
            tokio::select! {
                // It follows the wall clock, so it also ends as the computer wakes.
                () = wait::until_time(self.broker, Some(before + IDLE_INTERVAL)) => {}
                () = while_busy => {}
                Ok(()) = openings.changed() => {}
            }
            if self.broker.now().since(before) > IDLE_TIMEOUT {
                return;
            }
            self.ping().await;
        }
    }

    async fn ping(&mut self) {
        self.heard.mark_unchanged();
        let mut answer = pin!(async {
            let _ = self.outbound.send(Frame::Message(ToFarEnd::Ping)).await;
            let _ = self.heard.changed().await;
        });
        if tokio::time::timeout(PING_TIMEOUT, &mut answer).await.is_ok() {
            return;
        }
        (self.report)(Contact::Silent);
        answer.await;
        if self.catches_up {
            let _ = self.outbound.send(Frame::Message(ToFarEnd::CatchUp)).await;
        } else {
            (self.report)(Contact::CaughtUp);
        }
    }
}
