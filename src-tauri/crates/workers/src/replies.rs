//! Gets the user's replies to their agents. The broker decides when each goes, and by which way.
//!
//! A *taker* is a plugin or a hook that waits for its agent's next prompt. A turn's last hook is a
//! taker only while the user is away, because its agent reads nothing from the keyboard meanwhile.

use std::time::Duration;

use agentnotify_broker::{Broker, CallerRole, ReplyToType, Requester, Result};
use agentnotify_model::agent::{AgentId, Identity};
use agentnotify_model::api::Change;
use agentnotify_model::hook::Receipt;
use agentnotify_model::location::{Focus, Presence};
use agentnotify_model::reply::{Prompt, PromptResult, PromptWait, ReplyMethod};
use agentnotify_model::wake::WakeError;
use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;

use crate::desktop::{Desktop, FOCUS_RECHECK_TIMEOUT};
use crate::links::Links;
use crate::retry::retry_until_saved;
use crate::{supervisor, typing, wait};

/// How soon a pass that could not be saved is repeated.
const RETRY_DELAY: Duration = Duration::from_secs(5);
/// How often the user's presence is checked while a hook waits.
const PRESENCE_POLL_INTERVAL: Duration = Duration::from_millis(750);

/// Hands each reply over as soon as its agent is ready. Never returns.
pub async fn run(broker: Broker, links: Links) {
    let mut feed = broker.subscribe();
    let mut tasks = JoinSet::new();
    loop {
        // The replies are read next, so the changes up to now need no further handling.
        feed.skip_to_now();
        let work = match broker.advance_replies().await {
            Ok(work) => work,
            Err(error) => {
                tracing::warn!("could not look at the replies: {error}");
                // A pass that changes a reply wakes this worker, even if its commit then fails.
                // Waiting for work here would therefore spin for as long as the disk is full.
                tokio::time::sleep(RETRY_DELAY).await;
                continue;
            }
        };
        for reply in work.to_type {
            tasks.spawn(submit(broker.clone(), links.clone(), reply));
        }
        let is_relevant = |change: &Change| match change {
            Change::Agent { agent_id } => work.agents.contains(agent_id),
            Change::Link { .. } | Change::Reach => !work.agents.is_empty(),
            _ => false,
        };
        tokio::select! {
            () = broker.wait_for_reply_work() => {}
            _ = wait::for_change(&mut feed, is_relevant) => {}
            () = wait::until_time(&broker, work.next_at) => {}
            Some(_) = tasks.join_next() => {}
        }
    }
}

/// Serves a taker's request. Returns `None` after the request's timeout, when the broker is
/// `stopping`, and when a hook is no longer to wait.
pub async fn wait_for_prompt(
    broker: &Broker,
    desktop: &Desktop,
    requester: &Requester,
    wait: PromptWait,
    stopping: &CancellationToken,
) -> Result<Option<Prompt>> {
    let (timeout, is_hook) = (wait.timeout(), wait.method == ReplyMethod::Hook);
    let taker = broker.register_taker(requester, wait)?;
    let session = taker.session().clone();
    let stop = async {
        tokio::select! {
            () = tokio::time::sleep(timeout) => {}
            () = stopping.cancelled() => {}
            // An error releases the hook too, which is always safe.
            _ = wait_for_release(broker, desktop, session), if is_hook => {}
        }
    };
    Ok(taker.wait_until(stop).await)
}

/// Clears a receipt's `holds_for_reply`, unless the user is away. The broker cannot sense that.
pub async fn hold_only_if_away(broker: &Broker, desktop: &Desktop, receipt: &mut Receipt) {
    if receipt.holds_for_reply
        && let Some(agent) = &receipt.agent_id
    {
        receipt.holds_for_reply = is_user_away(broker, desktop, agent).await.unwrap_or(false);
    }
}

async fn is_user_away(broker: &Broker, desktop: &Desktop, agent: &AgentId) -> Result<bool> {
    let presence = desktop.presence().await;
    if presence != Presence::Headless {
        return Ok(presence.is_away());
    }
    // On a server, someone whose tmux shows the very pane is probably in front of it.
    let agent = broker.live_agents(Some(agent.clone())).await?.pop();
    let Some(location) = agent.and_then(|agent| agent.activity?.location) else { return Ok(true) };
    let focus = desktop.check_focus(&location.into(), FOCUS_RECHECK_TIMEOUT).await;
    Ok(!matches!(focus, Focus::Looking | Focus::Possibly | Focus::Attached))
}

/// Waits until a hook should end: the user is back or has jumped to its agent, or the agent is no
/// longer at the end of a turn.
async fn wait_for_release(broker: &Broker, desktop: &Desktop, session: Identity) -> Result<()> {
    let mut feed = broker.subscribe();
    let Some(id) = broker.finish_held_turn(session).await? else { return Ok(()) };
    let mut poll = tokio::time::interval(PRESENCE_POLL_INTERVAL);
    poll.set_missed_tick_behavior(tokio::time::MissedTickBehavior::Delay);
    loop {
        tokio::select! {
            _ = poll.tick() => {
                let agent = broker.live_agents(Some(id.clone())).await?.pop();
                if agent.is_none_or(|agent| agent.is_busy())
                    || !is_user_away(broker, desktop, &id).await?
                {
                    return Ok(());
                }
            }
            event = feed.next() => {
                let Change::Jumped { notifications, .. } = event.change else { continue };
                // A jump to an agent that has no notification names none, and may be to this one.
                let Some(first) = notifications.first() else { return Ok(()) };
                if broker.card(*first).await?.notification.agent_id.as_ref() == Some(&id) {
                    return Ok(());
                }
            }
        }
    }
}

/// Submits a reply through its agent's server or terminal, and records the result.
async fn submit(broker: Broker, links: Links, reply: ReplyToType) {
    let ReplyToType { prompt_id, link, typing } = reply;
    let submitting = typing::submit(&broker, &links, link, typing);
    let result = match supervisor::run_once(&broker, "typing a reply", submitting).await {
        Some(Ok(())) => PromptResult::Submitted,
        Some(Err(WakeError::TerminalBusy(reason) | WakeError::Offline(reason))) => {
            PromptResult::NotSubmitted { reason }
        }
        Some(Err(WakeError::Failed(reason))) => PromptResult::Failed { reason },
        None => PromptResult::Failed { reason: "AgentNotify met an error".to_owned() },
    };
    let requester = Requester::local(CallerRole::Agent);
    let record =
        || broker.record_prompt_result(requester.clone(), prompt_id.clone(), result.clone());
    if let Err(error) = retry_until_saved(record).await {
        tracing::warn!("could not record what became of a reply: {error}");
    }
}
