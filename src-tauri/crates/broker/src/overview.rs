//! Puts together the user's list: the active notifications, their questions, and the agents.

use agentnotify_model::agent::{Agent, AgentRow, Identity};
use agentnotify_model::api::{NotificationFilter, Overview, Summary};
use agentnotify_model::question::group_identical;
use agentnotify_model::silence::Mute;
use agentnotify_model::{DAY, Notification, Status, Timestamp};
use agentnotify_store::{Db, StoreError};

use crate::attention::notifications::WELCOME_KEY;
use crate::attention::wait_order::{counted_waits, silenced_waits, waiting_agents_without_card};
use crate::remote::reach::Reachability;
use crate::replies::availability::add_replies_to_row;
use crate::{Broker, BrokerState, Result};

impl Broker {
    /// Returns the user's list: the agents, and the active notifications that match `search`, with
    /// up to `limit` in each of the sections "waiting" and "recent".
    pub async fn overview(&self, search: Option<String>, limit: usize) -> Result<Overview> {
        let broker = self.clone();
        let config = self.config();
        let now = self.now();
        let read = self.0.store.read(move |db| {
            let reach = Reachability::read(&broker.0, db, now)?;
            let summary = broker.summarise(db, &reach)?;
            let mut waiting = counted_waits(&broker.0, db, &reach, search.clone(), limit)?;
            if summary.silenced() > 0 {
                waiting.extend(silenced_waits(db, search.clone(), limit - waiting.len())?);
            }
            let recent = db.notifications(&NotificationFilter {
                status: Some(Status::Active),
                needs_attention: Some(false),
                search: search.clone(),
                limit,
                ..NotificationFilter::default()
            })?;

            let styles = waiting.iter().chain(&recent).map(|notification| {
                (notification.kind.clone(), config.type_style(&notification.kind))
            });
            let is_out_of_reach =
                |notification: &&Notification| reach.is_out_of_reach(notification.remote.as_ref());
            let out_of_reach = waiting.iter().chain(&recent).filter(is_out_of_reach);
            let mut questions = Vec::new();
            for notification in waiting.iter().chain(&recent) {
                if let Some(question) = db.pending_question_for(notification.id)? {
                    questions.push(question);
                }
            }
            Ok(Overview {
                identical_requests: group_identical(&waiting, &questions),
                questions,
                agents: agent_rows(&broker.0, db, now, search.as_deref(), &reach)?,
                out_of_reach_ids: out_of_reach.map(|notification| notification.id).collect(),
                quick_replies: config.quick_replies.clone(),
                summary,
                styles: styles.collect(),
                first_run: !db.has_any_except_key(WELCOME_KEY)?,
                waiting,
                recent,
            })
        });
        Ok(read.await?)
    }

    /// Returns the counts and warnings that the tray icon shows.
    pub async fn summary(&self) -> Result<Summary> {
        let broker = self.clone();
        let read = self.0.store.read(move |db| {
            let reach = Reachability::read(&broker.0, db, broker.now())?;
            broker.summarise(db, &reach)
        });
        Ok(read.await?)
    }

    fn summarise(
        &self,
        db: Db<'_>,
        reach: &Reachability,
    ) -> std::result::Result<Summary, StoreError> {
        let all_waits = db.count_active_waits()?;
        let (snoozed, muted) = db.count_snoozed_and_muted_waits()?;
        let without_card = waiting_agents_without_card(db, reach)?.len() as u64;
        Ok(Summary {
            waiting: all_waits - snoozed - muted + without_card,
            without_card,
            snoozed,
            muted,
            mutes: db.mutes()?,
            active: all_waits + db.count_active_updates()?,
            pause: self.settings().current_pause(),
            out_of_reach: reach.machines.clone(),
            reports_elsewhere: reach.bypassed_since.is_some(),
        })
    }
}

/// Returns the rows of the user's list of agents that match every word of `search`. Waiting agents
/// come first, and among them the longest wait.
fn agent_rows(
    state: &BrokerState,
    db: Db<'_>,
    now: Timestamp,
    search: Option<&str>,
    reach: &Reachability,
) -> std::result::Result<Vec<AgentRow>, StoreError> {
    let asking_since = db.oldest_api_wait_by_agent()?;
    let words = search.unwrap_or_default().to_lowercase();
    // Without a process to watch, only a recent call shows that an agent is still there.
    let is_known_to_live = |agent: &Agent| {
        agent.live_identity().is_some_and(Identity::has_known_process)
            || now.since(agent.last_seen_at) < DAY
    };
    let matches_search = |row: &AgentRow| {
        let parts = [
            Some(&row.name),
            Some(&row.product),
            row.work.task.as_ref(),
            row.project.as_ref(),
            row.branch.as_ref(),
            row.host.as_ref(),
        ];
        words
            .split_whitespace()
            .all(|word| parts.iter().flatten().any(|part| part.to_lowercase().contains(word)))
    };
    let mutes = db.mutes()?;
    let mut rows = Vec::new();
    for agent in db.live_agents()?.into_iter().filter(is_known_to_live) {
        let row = state.live_details.row(&agent, asking_since.get(&agent.id).copied());
        let Some(mut row) = row.filter(matches_search) else { continue };
        if let Some(at) = reach.out_of_reach_since(&agent) {
            row.mark_state_unknown(at);
        }
        add_replies_to_row(&mut row, &agent, state, db, reach)?;
        row.mute = Mute::find(&mutes, Some(&agent.id), row.project_or_folder()).cloned();
        rows.push(row);
    }
    // States sort in the order of their declaration, which starts with waiting.
    rows.sort_by_key(|row| (row.state, row.last_known_state, row.since));
    Ok(rows)
}
