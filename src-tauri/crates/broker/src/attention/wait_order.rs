//! Orders the waits for the user's list and for jumps. A wait is a notification that needs the
//! user.

use agentnotify_model::agent::Agent;
use agentnotify_model::api::NotificationFilter;
use agentnotify_model::silence::Mute;
use agentnotify_model::{JumpRound, Notification, NotificationType, Scope, Status};
use agentnotify_store::{Db, StoreError};

use crate::BrokerState;
use crate::remote::reach::Reachability;

/// Returns up to `limit` waits that match `search`, and are neither snoozed nor muted.
///
/// The longest wait is first, but those that nothing can end yet follow all others. They are the
/// turns that a usage limit has stopped, and the waits on machines that are out of reach.
pub(crate) fn counted_waits(
    state: &BrokerState,
    db: Db<'_>,
    reach: &Reachability,
    search: Option<String>,
    limit: usize,
) -> Result<Vec<Notification>, StoreError> {
    let now = state.clock.now();
    let mut stopped_agents = Vec::new();
    for id in state.quota_resets.agent_ids() {
        if db.agent(&id)?.is_some_and(|agent| state.quota_resets.for_agent(&agent, now).is_some()) {
            stopped_agents.push(id);
        }
    }
    let is_stuck = |wait: &Notification| {
        let is_failed_turn = wait.scope == Scope::Hook && wait.kind == NotificationType::ERROR;
        let is_stopped = wait.agent_id.as_ref().is_some_and(|id| stopped_agents.contains(id));
        (is_failed_turn && is_stopped) || reach.is_out_of_reach(wait.remote.as_ref())
    };

    // The oldest waits may all be stuck, and must not crowd the others out of a short list.
    let may_reorder = !stopped_agents.is_empty() || !reach.machines.is_empty();
    let read_limit = if may_reorder { limit.max(JumpRound::MAX_WAITS) } else { limit };
    let is_silenced = false;
    let mut waits = db.notifications(&wait_filter(is_silenced, search, read_limit))?;
    waits.sort_by_key(is_stuck);
    waits.truncate(limit);
    Ok(waits)
}

/// Returns up to `limit` snoozed and muted waits that match `search`, longest wait first.
pub(crate) fn silenced_waits(
    db: Db<'_>,
    search: Option<String>,
    limit: usize,
) -> Result<Vec<Notification>, StoreError> {
    let is_silenced = true;
    db.notifications(&wait_filter(is_silenced, search, limit))
}

/// Returns the agents that are still blocked although the user has closed their cards, longest wait
/// first. It leaves out those that are muted or out of reach.
pub(crate) fn waiting_agents_without_card(
    db: Db<'_>,
    reach: &Reachability,
) -> Result<Vec<Agent>, StoreError> {
    let mut found = Vec::new();
    for agent in db.live_agents()? {
        let is_blocked = agent.activity.as_ref().is_some_and(|activity| !activity.waits.is_empty());
        if !is_blocked || reach.out_of_reach_since(&agent).is_some() {
            continue;
        }
        let Some(row) = agent.row(None) else { continue };
        let has_card =
            db.active_for_agent(&agent.id)?.iter().any(|card| card.kind.needs_attention());
        if has_card {
            continue;
        }
        let mutes = db.mutes()?;
        let mute = Mute::find(&mutes, Some(&agent.id), row.project_or_folder());
        if !mute.is_some_and(|mute| mute.waits_too) {
            found.push((row.since, agent));
        }
    }
    found.sort_by_key(|(since, _)| *since);
    Ok(found.into_iter().map(|(_, agent)| agent).collect())
}

fn wait_filter(is_silenced: bool, search: Option<String>, limit: usize) -> NotificationFilter {
    NotificationFilter {
        status: Some(Status::Active),
        needs_attention: Some(true),
        is_silenced: Some(is_silenced),
        oldest_first: true,
        search,
        limit,
        ..NotificationFilter::default()
    }
}
