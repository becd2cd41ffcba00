//! Agents as they are shown: whole to the API, and as rows to the person.

use agentnotify_model::agent::{Agent, AgentId, AgentList, AgentRow, AgentView, Identity};
use agentnotify_model::remote::RemoteId;
use agentnotify_model::{DAY, Timestamp};
use agentnotify_store::{Db, StoreError};

use super::NOT_FOUND;
use crate::remote::reach::Unheard;
use crate::{Broker, Result, Transaction};

impl Broker {
    /// Oldest first, with the one that `session` belongs to marked as current.
    pub async fn agents(&self, session: Option<Identity>, limit: usize) -> Result<AgentList> {
        self.agents_for_remote(None, session, limit).await
    }

    pub(crate) async fn agents_for_remote(
        &self,
        only: Option<RemoteId>,
        session: Option<Identity>,
        limit: usize,
    ) -> Result<AgentList> {
        self.transact(move |tx| {
            let current = session
                .as_ref()
                .map(|session| tx.refresh_session_agent(session))
                .transpose()?
                .flatten();
            let current_agent_id = current.map(|agent| agent.id);
            let mut agents = tx.db.agents(true)?;
            agents.retain(|agent| only.is_none() || agent.remote == only);
            // Where not all fit, those that are gone make way.
            agents.sort_by_key(|agent| {
                (Some(&agent.id) != current_agent_id.as_ref(), agent.offline_since.is_some())
            });
            let has_more = agents.len() > limit;
            agents.truncate(limit);
            agents.sort_by_key(|agent| agent.registered_at);
            let asking = tx.db.oldest_api_wait_by_agent()?;
            let unheard = Unheard::of(tx.state, tx.db, tx.now)?;
            let view = |agent: Agent| {
                let session =
                    session.as_ref().filter(|_| Some(&agent.id) == current_agent_id.as_ref());
                let view = agent.view(session, asking.get(&agent.id).copied());
                tx.complete_agent_view(&agent, view, &unheard)
            };
            Ok(AgentList {
                agents: agents.into_iter().map(view).collect::<Result<_>>()?,
                current_agent_id,
                has_more,
            })
        })
        .await
    }

    pub async fn agent(&self, id: AgentId) -> Result<(Agent, AgentView)> {
        self.transact(move |tx| {
            let agent = tx.db.agent(&id)?.ok_or(NOT_FOUND)?;
            let view = agent.view(None, tx.db.oldest_api_wait_by_agent()?.remove(&id));
            let view =
                tx.complete_agent_view(&agent, view, &Unheard::of(tx.state, tx.db, tx.now)?)?;
            Ok((agent, view))
        })
        .await
    }
}

impl Transaction<'_> {
    fn complete_agent_view(
        &self,
        agent: &Agent,
        mut view: AgentView,
        unheard: &Unheard,
    ) -> Result<AgentView> {
        if unheard.since(agent).is_some() {
            view.mark_state_unknown();
        }
        let last_seen_at =
            self.state.last_seen.lock().get(&view.agent_id).copied().unwrap_or(view.last_seen_at);
        let (item_counts, wake_ups_paused) =
            (self.db.item_counts(&view.agent_id)?, self.db.wake_state(&view.agent_id)?.paused);
        Ok(AgentView { last_seen_at, item_counts, wake_ups_paused, ..view })
    }
}

/// The person's list: those that wait first, and the longest wait first among them.
pub(crate) fn agent_rows(
    db: Db<'_>,
    now: Timestamp,
    search: Option<&str>,
    unheard: &Unheard,
) -> std::result::Result<Vec<AgentRow>, StoreError> {
    let (asking, words) =
        (db.oldest_api_wait_by_agent()?, search.unwrap_or_default().to_lowercase());
    let is_known_to_live = |agent: &Agent| {
        agent.live_identity().is_some_and(|identity| identity.processes().next().is_some())
            || now.since(agent.last_seen_at) < DAY
    };
    let matches = |row: &AgentRow| {
        let parts = [Some(&row.name), row.project.as_ref(), row.branch.as_ref(), row.host.as_ref()];
        words
            .split_whitespace()
            .all(|word| parts.iter().flatten().any(|part| part.to_lowercase().contains(word)))
    };
    let mut rows = Vec::new();
    for agent in db.agents(false)?.into_iter().filter(is_known_to_live) {
        let Some(mut row) = agent.row(asking.get(&agent.id).copied()).filter(matches) else {
            continue;
        };
        if let Some(at) = unheard.since(&agent) {
            row.mark_state_unknown(at);
        }
        rows.push(row);
    }
    rows.sort_by_key(|row| (row.state, row.last_known_state, row.since));
    Ok(rows)
}
