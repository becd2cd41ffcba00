//! Chooses the terminal that a jump should take the user to, and records how the jump went.
//!
//! A jump brings an agent's terminal to the front. A wait is a notification that needs the user.
//!
//! Some agents do not show their own permission prompt while a hook is running. Such a hook
//! *withholds* the prompt. *Releasing* the hook ends it, so that the prompt appears.

use std::sync::{Arc, MutexGuard, PoisonError};

use agentnotify_model::agent::Agent;
use agentnotify_model::api::{Change, JumpRequest, Summary};
use agentnotify_model::decision::Outcome;
use agentnotify_model::location::{Jump, JumpReach, TerminalLocation};
use agentnotify_model::{JumpRound, Notification, NotificationId};

use crate::attention::notifications::{find_notification, find_notification_by_prefix};
use crate::attention::wait_order::{counted_waits, waiting_agents_without_card};
use crate::remote::reach::Reachability;
use crate::{Broker, BrokerError, CallerRole, Result, Transaction};

/// The terminal to jump to, and the notifications that the jump concerns.
pub struct JumpTarget {
    /// Where the terminal is.
    pub location: Arc<TerminalLocation>,
    /// The requested notification, and every other active notification of the same agent.
    pub notifications: Vec<NotificationId>,
}

impl Broker {
    /// Finds the terminal of the requested notification or agent. If the request names neither, it
    /// picks a wait that is neither snoozed nor muted.
    ///
    /// The inner error tells the user why there is nowhere to go.
    pub async fn find_jump_target(
        &self,
        mut request: JumpRequest,
    ) -> Result<std::result::Result<JumpTarget, &'static str>> {
        self.transact(move |tx| {
            // An agent's name, such as `db`, comes before an id that merely starts with it.
            if let Some(id) = &request.id
                && find_notification(tx.db, id)?.is_none()
                && let Some(agent) = tx.db.find_agent(id)?
            {
                request.id = None;
                request.agent_id = Some(agent.id);
            }
            let notification = match (&request.id, &request.agent_id) {
                (Some(id), _) => Some(find_notification_by_prefix(tx.db, id)?),
                (None, Some(_)) => None,
                (None, None) => match tx.choose_wait(request.next)? {
                    Some(wait) => Some(wait),
                    None => {
                        // An agent can still be blocked after its card has been deleted.
                        let reach = Reachability::read(tx.state, tx.db, tx.now)?;
                        let agents = waiting_agents_without_card(tx.db, &reach)?;
                        let Some(agent) = agents.into_iter().next() else {
                            return Ok(Err(tx.explain_no_wait()?));
                        };
                        request.agent_id = Some(agent.id);
                        None
                    }
                },
            };

            // Collect all of the agent's active notifications, and the chosen one even if it is
            // closed or has no agent.
            let agent_id = match &notification {
                Some(notification) => notification.agent_id.clone(),
                None => match &request.agent_id {
                    Some(named) => tx.db.find_agent(named.as_str())?.map(|agent| agent.id),
                    None => None,
                },
            };
            let agent = match agent_id {
                Some(id) => tx.db.agent(&id)?,
                None => None,
            };
            if notification.is_none() && agent.is_none() {
                return Err(BrokerError::NotFound("agent"));
            }
            let active = match &agent {
                Some(agent) => tx.db.active_for_agent(&agent.id)?,
                None => Vec::new(),
            };
            let mut notifications: Vec<_> = active.iter().map(|other| other.id).collect();
            if let Some(notification) = &notification {
                notifications.push(notification.id);
            }
            notifications.sort_unstable();
            notifications.dedup();
            tx.jump_round().record_visit(&notifications);

            match find_terminal(notification, agent) {
                Ok(location) => Ok(Ok(JumpTarget { location, notifications })),
                Err(reason) => Ok(Err(reason)),
            }
        })
        .await
    }

    /// Records a jump's outcome on its notifications, and announces it on the change feed.
    ///
    /// If the jump arrived, hooks that withhold a prompt are released, because the user must find
    /// the agent's own prompt in the terminal. A finished turn is marked done, unless `role`
    /// is an agent's: only the user's own jump shows that they have seen it.
    ///
    /// `should_toast_failure` is true for a jump from a toast or a menu, which has nowhere to show
    /// the outcome. The alerts worker then shows a toast if no window was raised.
    pub async fn record_jump(
        &self,
        notifications: Vec<NotificationId>,
        jump: Jump,
        role: CallerRole,
        should_toast_failure: bool,
    ) -> Result<()> {
        self.transact(move |tx| {
            let has_arrived = jump.reached != JumpReach::Nothing;
            for id in &notifications {
                tx.record_decision(
                    *id,
                    "jump",
                    if has_arrived { Outcome::Done } else { Outcome::Failed },
                    // `detail` is a sentence, but a decision's reason has no full stop.
                    jump.detail.trim_end_matches('.'),
                )?;
                if let Some(question) = tx.db.pending_question_for(*id)?
                    && has_arrived
                    && question.withholds_prompt
                {
                    tx.release_to_terminal(&question, "you went to its terminal")?;
                }
                if has_arrived
                    && role == CallerRole::Operator
                    && tx.db.notification(*id)?.is_some_and(|card| card.is_finished_turn())
                {
                    tx.resolve_notification(*id)?;
                }
            }
            tx.changes.push(Change::Jumped { notifications, jump, should_toast_failure });
            Ok(())
        })
        .await
    }
}

impl Transaction<'_> {
    /// Returns the first wait in the user's list whose terminal is known or, with `is_next`, the
    /// next one of the round. Failing that, it returns the first wait, since the terminal where its
    /// agent was last seen may be known.
    fn choose_wait(&self, is_next: bool) -> Result<Option<Notification>> {
        let reach = Reachability::read(self.state, self.db, self.now)?;
        let mut waits = counted_waits(self.state, self.db, &reach, None, JumpRound::MAX_WAITS)?;
        // The closed card of an agent that is still blocked keeps a place, after the open ones.
        for agent in waiting_agents_without_card(self.db, &reach)? {
            if let Some(wait) = agent.activity.as_ref().and_then(|activity| activity.waits.first())
            {
                waits.extend(self.db.notification(wait.notification)?);
            }
        }
        let (with_terminal, others): (Vec<_>, Vec<_>) =
            waits.into_iter().partition(|wait| wait.can_jump);
        let chosen =
            if is_next { self.jump_round().next(&with_terminal) } else { with_terminal.first() };
        Ok(chosen.or(others.first()).cloned())
    }

    fn jump_round(&self) -> MutexGuard<'_, JumpRound> {
        self.state.jump_round.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Tells the user that no wait is listed, and whether an agent could be waiting unseen.
    fn explain_no_wait(&self) -> Result<&'static str> {
        let reachability = Reachability::read(self.state, self.db, self.now)?;
        // This machine's agents may send their reports to another machine's broker instead.
        if reachability.bypassed_since.is_some() {
            return Ok(Summary::REPORTS_ELSEWHERE);
        }
        if self.db.count_snoozed_and_muted_waits()? != (0, 0) {
            return Ok("the only waits that are known are snoozed or muted");
        }
        // `machines` lists only the machines that are out of reach.
        if reachability.machines.is_empty() {
            Ok("nobody is waiting")
        } else {
            Ok("no agent is known to be waiting, but a machine is out of reach")
        }
    }
}

/// Returns the notification's own terminal, or else the one where its agent was last seen. The
/// error tells the user why neither is known.
fn find_terminal(
    notification: Option<Notification>,
    agent: Option<Agent>,
) -> std::result::Result<Arc<TerminalLocation>, &'static str> {
    if let Some(notification) = notification
        && let Some(location) = notification.location
    {
        return Ok(location);
    }
    // A shared runtime is one server process that runs many sessions. The terminals that show those
    // sessions belong to other processes, so they may be unknown.
    let identity = agent.as_ref().and_then(Agent::live_identity);
    let is_on_a_server = identity.is_some_and(|identity| identity.runtime.shared);
    if let Some(agent) = agent
        && let Some(activity) = agent.activity
        && let Some(location) = activity.location
    {
        return Ok(location.into());
    }
    if is_on_a_server {
        Err("its session runs on a server, and no terminal is known to show it")
    } else {
        Err("its sender's terminal is not known")
    }
}
