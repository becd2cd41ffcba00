//! Keeps in memory what changes with each tool call: an agent's running tool, its progress, its
//! usage and the files that its turn has edited.
//!
//! None of this is stored, so that a tool call costs no write. Changes are announced together, as
//! one [`Change::Activity`], by a worker that paces them.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use agentnotify_model::Timestamp;
use agentnotify_model::agent::{Activity, Agent, AgentId, AgentRow, AgentState, Progress};
use agentnotify_model::api::Change;
use agentnotify_model::hook::{Details, Event, MAX_LABEL_CHARS, SessionUsage, SessionUsageReport};
use agentnotify_model::masking::{excerpt, mask};
use agentnotify_model::turn::TurnSummary;
use tokio::sync::Notify;

use crate::{Broker, Result};

/// The most edited files that are counted for one turn.
const MAX_COUNTED_FILES: usize = 1000;
/// The most running calls that are remembered for one agent and its subagents.
const MAX_RUNNING_CALLS: usize = 32;

/// The details of every live agent that reports through hooks.
#[derive(Default)]
pub struct LiveDetails {
    by_agent: Mutex<HashMap<AgentId, AgentDetails>>,
    /// Notified when something that a row shows has changed.
    changed: Notify,
}

#[derive(Default)]
struct AgentDetails {
    progress: Option<Progress>,
    usage: SessionUsage,
    /// The start of the work that `running_calls` and `edited_files` belong to.
    work_began: Option<Timestamp>,
    /// The latest call of the agent and of each subagent that runs one, oldest first.
    running_calls: Vec<RunningCall>,
    edited_files: Vec<String>,
}

struct RunningCall {
    description: Option<String>,
    call: Option<String>,
    subagent: Option<String>,
}

impl Broker {
    /// Checks and records the usage of a session on this machine.
    pub async fn handle_usage_report(&self, report: SessionUsageReport) -> Result<()> {
        report.caller.check()?;
        self.apply_usage_report(report).await
    }

    /// Records a session's usage. A session that no hook has reported on is ignored.
    pub(crate) async fn apply_usage_report(&self, report: SessionUsageReport) -> Result<()> {
        self.transact(move |tx| {
            if let Some(agent) = tx.find_session_agent(&report.caller)? {
                let usage = &report.usage;
                tx.state.live_details.update(&agent.id, |known| known.usage.merge_from(usage));
            }
            Ok(())
        })
        .await
    }

    /// Waits until an agent's activity, progress or usage has changed since the last call, and
    /// announces that on the feed.
    pub async fn announce_next_activity(&self) {
        self.0.live_details.changed.notified().await;
        self.0.feed.publish(vec![Change::Activity]);
    }
}

impl LiveDetails {
    /// Records what a report says about an agent. `activity` is the agent's state.
    pub(crate) fn record(&self, id: &AgentId, activity: &Activity, event: &Event, new: &Details) {
        self.update(id, |known| {
            if new.is_new_conversation {
                *known = AgentDetails::default();
            }
            if known.work_began != activity.work_began {
                known.begin_work(activity.work_began);
            }
            known.track_calls(event);
            known.add_details(new);
        });
    }

    /// Forgets a call that will not run, because the user has denied it.
    pub(crate) fn forget_call(&self, id: &AgentId, subagent: &Option<String>) {
        self.update(id, |known| known.running_calls.retain(|call| call.subagent != *subagent));
    }

    /// Forgets an agent whose session is over.
    pub(crate) fn forget_agent(&self, id: &AgentId) {
        self.lock().remove(id);
    }

    /// Returns an agent's whole row. See [`Agent::row`].
    pub(crate) fn row(&self, agent: &Agent, asking_since: Option<Timestamp>) -> Option<AgentRow> {
        let mut row = agent.row(asking_since)?;
        if let Some(known) = self.lock().get(&agent.id) {
            if row.state == AgentState::Working && known.work_began == row.work.turn_started_at {
                row.work.activity = known.running_tool();
            }
            row.work.progress.clone_from(&known.progress);
            row.work.model.clone_from(&known.usage.model);
            row.work.context_used_percent = known.usage.context_used_percent;
            row.work.cost_usd = known.usage.cost_usd;
        }
        Some(row)
    }

    /// Returns the duration and the edited files of an agent's turn, which ends at `now`.
    pub(crate) fn summarise_turn(
        &self,
        id: &AgentId,
        activity: &Activity,
        now: Timestamp,
    ) -> TurnSummary {
        let duration = activity.work_began.map(|began| now.since(began));
        let mut summary = TurnSummary {
            duration_ms: duration.as_ref().map(Duration::as_millis).map(|millis| millis as u64),
            ..TurnSummary::default()
        };
        if let Some(known) = self.lock().get(id)
            && known.work_began == activity.work_began
        {
            let listed = known.edited_files.iter().take(TurnSummary::MAX_FILES);
            summary.files = listed.map(|path| mask(path).into_owned()).collect();
            summary.more_files = (known.edited_files.len() - summary.files.len()) as u32;
        }
        summary
    }

    /// Changes an agent's details, and has that announced if its row shows a difference.
    fn update(&self, id: &AgentId, change: impl FnOnce(&mut AgentDetails)) {
        let shown = |known: &AgentDetails| {
            (known.running_tool(), known.progress.clone(), known.usage.clone())
        };
        let mut by_agent = self.lock();
        let known = by_agent.entry(id.clone()).or_default();
        let before = shown(known);
        change(known);
        if shown(known) != before {
            self.changed.notify_one();
        }
    }

    fn lock(&self) -> MutexGuard<'_, HashMap<AgentId, AgentDetails>> {
        self.by_agent.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl AgentDetails {
    fn running_tool(&self) -> Option<String> {
        self.running_calls.last()?.description.clone()
    }

    /// Forgets what belonged to the previous turn. A to-do list stays until it is done.
    fn begin_work(&mut self, work_began: Option<Timestamp>) {
        self.work_began = work_began;
        self.running_calls.clear();
        self.edited_files.clear();
        self.progress.take_if(|progress| progress.done == progress.total);
    }

    fn track_calls(&mut self, event: &Event) {
        let calls = &mut self.running_calls;
        match event {
            Event::ToolStarted { description, call, subagent } => {
                // A call that was refused never ends, so each call replaces its caller's last.
                calls.retain(|running| running.subagent != *subagent);
                if calls.len() >= MAX_RUNNING_CALLS {
                    calls.remove(0);
                }
                calls.push(RunningCall {
                    description: excerpt(description, MAX_LABEL_CHARS),
                    call: call.clone(),
                    subagent: subagent.clone(),
                });
            }
            Event::ToolEnded { call, subagent, .. } => {
                calls.retain(|running| running.subagent != *subagent || running.call != *call);
            }
            Event::SubagentEnded { id, .. } => {
                calls.retain(|running| running.subagent.as_ref() != Some(id));
            }
            Event::TurnEnded { .. } => calls.retain(|running| running.subagent.is_some()),
            Event::Failed { .. } | Event::Interrupted | Event::Cancelled => calls.clear(),
            _ => {}
        }
    }

    fn add_details(&mut self, new: &Details) {
        self.usage.merge_from(&new.usage);
        if let Some(Progress { done, total, current }) = &new.progress {
            let current = current.as_deref().and_then(|item| excerpt(item, MAX_LABEL_CHARS));
            let progress = Progress { done: *done.min(total), total: *total, current };
            self.progress = if *total > 0 { Some(progress) } else { None };
        }
        for path in &new.edited_files {
            if self.edited_files.len() < MAX_COUNTED_FILES && !self.edited_files.contains(path) {
                self.edited_files.push(path.clone());
            }
        }
    }
}
