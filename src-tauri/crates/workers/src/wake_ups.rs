//! Wakes the agents whose own inboxes have new messages or events: prompts each to read them,
//! through its plugin, its terminal or its webhook. The broker decides which wake-ups are due.

use std::sync::Arc;
use std::time::Duration;

use agentnotify_broker::{Broker, WakeMethod};
use agentnotify_model::api::Change;
use agentnotify_model::wake::WakeError;
use agentnotify_model::{MINUTE, ValidationError};
pub use agentnotify_net::Network;
use agentnotify_net::{AddressPolicy, Request, Url, parse_url};
use tokio::task::JoinSet;

use crate::links::Links;
use crate::{supervisor, typing, wait};

/// How long to wait after a change, so that a burst of entries causes one check of the inboxes.
const DEBOUNCE_DELAY: Duration = Duration::from_millis(100);

/// Performs each wake-up as it becomes due, at most one at a time for each agent. Never returns.
pub async fn run(broker: Broker, links: Links, network: Arc<Network>) {
    let mut feed = broker.subscribe();
    let mut tasks = JoinSet::new();
    let mut in_progress = Vec::new();
    loop {
        // The inboxes are read next, so the changes up to now need no further handling.
        feed.skip_to_now();
        let (due, next_due_at) =
            broker.due_wake_ups(in_progress.clone()).await.unwrap_or_else(|error| {
                tracing::warn!("could not look at the inboxes: {error}");
                (Vec::new(), Some(broker.now() + MINUTE))
            });
        for wake_up in due {
            in_progress.push(wake_up.agent.clone());
            let broker = broker.clone();
            let links = links.clone();
            let network = Arc::clone(&network);
            tasks.spawn(async move {
                let agent = wake_up.agent.clone();
                let waking = wake(wake_up.method.clone(), &broker, &links, &network);
                let outcome = supervisor::run_once(&broker, "a wake-up", waking)
                    .await
                    .unwrap_or_else(|| Err(WakeError::Failed("it crashed".to_owned())));
                if let Err(error) = broker.record_wake_up(wake_up, outcome).await {
                    tracing::warn!("could not record a wake-up: {error}");
                    // The wake-up is still due, so without a delay it would repeat at once.
                    tokio::time::sleep(MINUTE).await;
                }
                agent
            });
        }

        // Wait for the next due time, the end of a wake-up, or a change to an inbox or an agent.
        let change = async {
            wait::for_change(&mut feed, |change| {
                matches!(change, Change::Inbox { .. } | Change::Agent { .. })
            })
            .await;
            tokio::time::sleep(DEBOUNCE_DELAY).await;
        };
        tokio::select! {
            () = wait::until_time(&broker, next_due_at) => {}
            Some(Ok(done)) = tasks.join_next() => in_progress.retain(|agent| *agent != done),
            () = change => {}
        }
    }
}

/// Validates a webhook's address. Private addresses are allowed: only the user, and no agent, can
/// set a webhook, and the program behind it often runs on this machine or its network.
pub fn parse_webhook_url(text: &str) -> Result<Url, ValidationError> {
    parse_url("the webhook", text, AddressPolicy::AllowPrivate)
}

/// Performs one wake-up.
async fn wake(
    method: WakeMethod,
    broker: &Broker,
    links: &Links,
    network: &Network,
) -> Result<(), WakeError> {
    match method {
        WakeMethod::Plugin { session, text } => broker.wake_through_plugin(&session, text).await,
        WakeMethod::Terminal { link, typing } => typing::submit(broker, links, link, typing).await,
        WakeMethod::Webhook { url, body } => {
            let url =
                parse_webhook_url(&url).map_err(|reason| WakeError::Offline(reason.to_string()))?;
            let reply = network.send(Request::json(url, body), AddressPolicy::AllowPrivate).await;
            match reply.map_err(|error| WakeError::Failed(error.to_string()))?.status {
                200..300 => Ok(()),
                // These statuses mean that the agent behind the webhook is gone. The webhook is
                // then marked offline and not retried.
                status @ (404 | 409 | 410 | 422) => {
                    Err(WakeError::Offline(format!("it answered {status}")))
                }
                status => Err(WakeError::Failed(format!("it answered {status}"))),
            }
        }
    }
}
