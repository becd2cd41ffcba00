//! Where a jump leads, and what follows from having made it.

use std::sync::Arc;

use agentnotify_model::agent::Agent;
use agentnotify_model::api::{Change, JumpRequest, NotificationFilter, Summary};
use agentnotify_model::decision::Outcome;
use agentnotify_model::location::{Jump, JumpReach, TerminalLocation};
use agentnotify_model::{NotificationId, Status};

use crate::attention::notifications::find_notification_by_prefix;
use crate::remote::reach::Reachability;
use crate::{Broker, BrokerError, Result};

pub struct JumpTarget {
    pub location: Arc<TerminalLocation>,
    /// What was asked for, and whatever else its agent has open.
    pub notifications: Vec<NotificationId>,
}

impl Broker {
    /// The inner error says why there is nowhere to go.
    pub async fn find_jump_target(
        &self,
        request: JumpRequest,
    ) -> Result<std::result::Result<JumpTarget, &'static str>> {
        self.transact(move |tx| {
            let notification = match (&request.id, &request.agent_id) {
                (Some(id), _) => Some(find_notification_by_prefix(tx.db, id)?),
                (None, Some(_)) => None,
                (None, None) => {
                    let waits = tx.db.notifications(&NotificationFilter {
                        status: Some(Status::Active),
                        needs_attention: Some(true),
                        oldest_first: true,
                        limit: 500,
                        ..NotificationFilter::default()
                    })?;
                    match waits.iter().find(|wait| wait.can_jump).or(waits.first()) {
                        Some(longest) => Some(longest.clone()),
                        None if Reachability::read(tx.state, tx.db, tx.now)?
                            .bypassed_since
                            .is_some() =>
                        {
                            return Ok(Err(Summary::REPORTS_ELSEWHERE));
                        }
                        None if Reachability::read(tx.state, tx.db, tx.now)?
                            .machines
                            .is_empty() =>
                        {
                            return Ok(Err("nobody is waiting"));
                        }
                        None => return Ok(Err("no wait is known, but a machine is out of reach")),
                    }
                }
            };
            let agent_id = notification.as_ref().map_or(request.agent_id, |n| n.agent_id.clone());
            let agent = agent_id.map(|id| tx.db.agent(&id)).transpose()?.flatten();
            if notification.is_none() && agent.is_none() {
                return Err(BrokerError::NotFound("agent"));
            }
            let open = agent.as_ref().map(|agent| tx.db.active_for_agent(&agent.id)).transpose()?;
            let mut notifications: Vec<_> =
                open.iter().flatten().chain(&notification).map(|n| n.id).collect();
            notifications.sort_unstable();
            notifications.dedup();
            let is_on_a_server =
                agent.as_ref().and_then(Agent::live_identity).is_some_and(|it| it.runtime.shared);
            let obstacle = if is_on_a_server {
                "its session runs on a server, and no terminal is known to show it"
            } else {
                "its sender's terminal is not known"
            };
            let seat = notification
                .and_then(|n| n.location)
                .or_else(|| Some(agent?.activity?.location?.into()));
            Ok(seat.map(|seat| JumpTarget { location: seat, notifications }).ok_or(obstacle))
        })
        .await
    }

    /// A person who has gone to a terminal must find the agent's own prompt there.
    pub async fn record_jump(
        &self,
        notifications: Vec<NotificationId>,
        jump: Jump,
        is_unreported: bool,
    ) -> Result<()> {
        self.transact(move |tx| {
            let arrived = jump.reached != JumpReach::Nothing;
            for id in &notifications {
                tx.record_decision(
                    *id,
                    "jump",
                    if arrived { Outcome::Done } else { Outcome::Failed },
                    jump.detail.trim_end_matches('.'),
                )?;
                if let Some(question) =
                    tx.db.pending_question_for(*id)?.filter(|q| arrived && q.withholds_prompt)
                {
                    tx.release_to_terminal(&question, "you went to its terminal")?;
                }
            }
            tx.changes.push(Change::Jumped { notifications, jump, is_unreported });
            Ok(())
        })
        .await
    }
}
