//! Stores each wait in the transaction that ends it. The start of a wait writes nothing here.
//!
//! The cards alone would not give true times. The user can close a card while its agent goes on
//! waiting, and a finished turn's card does not show whether, or when, a prompt followed.

use std::collections::HashMap;

use agentnotify_model::Timestamp;
use agentnotify_model::agent::{Agent, AgentId, AgentState, Event, OpenWait, RuntimeKind};
use agentnotify_model::masking::mask;
use agentnotify_model::question::UNKNOWN_SOURCE;
use agentnotify_model::reply::{ReplyRecord, ReplyState};
use agentnotify_model::waits::{MAX_FOLLOW_UP_DELAY, Verdict, WaitEnd, WaitKind, WaitRecord};

use crate::{Result, Transaction};

/// The prompts of each agent's present turn that the user has dealt with in its terminal, by their
/// calls. The user's choice is not reported, but the end of such a call shows that it was allowed.
pub(super) type UndecidedCalls = HashMap<AgentId, HashMap<String, WaitRecord>>;

impl Transaction<'_> {
    /// Records the prompts that were open in the agent's `earlier` state, and have now ended.
    pub(crate) fn record_ended_prompts(&self, earlier: &Agent, agent: &Agent) -> Result<()> {
        let end = match &agent.activity {
            _ if self.is_catching_up => WaitEnd::Unseen,
            Some(_) => WaitEnd::Terminal,
            None => WaitEnd::Unanswered,
        };
        for (prompt, mut record) in prompt_records(earlier, self.now, &end) {
            if is_continued(prompt, earlier, agent) {
                continue;
            }
            if let Some(question) = self.db.latest_question_for(prompt.notification)? {
                record.adopt_answer(&question);
            }
            self.save_wait(&record)?;
            if let Some(call) = &prompt.call
                && ends_only_allowed_calls(agent)
            {
                let mut undecided = self.state.waits.undecided_calls();
                let calls = undecided.entry(agent.id.clone()).or_default();
                calls.remove(call);
                if record.end == WaitEnd::Terminal {
                    calls.insert(call.clone(), record);
                }
            }
        }
        if agent.activity.is_none() {
            self.state.waits.undecided_calls().remove(&agent.id);
        }
        Ok(())
    }

    /// Marks a prompt as approved if the event is the end of its call. Only a call that the user
    /// was asked about causes a write.
    pub(crate) fn record_terminal_approval(&self, agent: &AgentId, event: &Event) -> Result<()> {
        let mut undecided = self.state.waits.undecided_calls();
        match event {
            Event::ToolEnded { call: Some(call), .. } => {
                if let Some(wait) = undecided.get_mut(agent).and_then(|calls| calls.remove(call)) {
                    self.db
                        .update_wait(&WaitRecord { verdict: Some(Verdict::Approved), ..wait })?;
                }
            }
            // An identical call may run later without a prompt, after this one was refused.
            Event::ToolStarted { call: Some(call), .. } => {
                if let Some(calls) = undecided.get_mut(agent) {
                    calls.remove(call);
                }
            }
            Event::Prompted => drop(undecided.remove(agent)),
            _ => {}
        }
        Ok(())
    }

    /// Records the wait after an agent's finished turn, which the user is following up now. Call it
    /// before the prompt is applied.
    pub(crate) fn record_follow_up(&self, agent: &Agent) -> Result<()> {
        let Some(activity) = &agent.activity else { return Ok(()) };
        // Clearing the conversation drops its task, and what comes then is no follow-up.
        if activity.state != AgentState::Finished || activity.task.is_none() {
            return Ok(());
        }
        let began_at = activity.since;
        let (ended_at, end) = match self.reply_handed_over_since(&agent.id, began_at)? {
            // The reply was queued while the agent worked, so the agent did not wait.
            Some(reply) if reply.created_at <= began_at => return Ok(()),
            Some(reply) => {
                let source = reply.source.unwrap_or_else(|| UNKNOWN_SOURCE.to_owned());
                (reply.created_at, WaitEnd::Reply(source))
            }
            None => (self.now, WaitEnd::Terminal),
        };
        if ended_at.since(began_at) > MAX_FOLLOW_UP_DELAY {
            return Ok(());
        }
        self.save_wait(&new_record(agent, WaitKind::Turn, began_at, ended_at, end))
    }

    /// Returns the reply that has been on its way to an agent since this time, if one has.
    fn reply_handed_over_since(
        &self,
        agent: &AgentId,
        time: Timestamp,
    ) -> Result<Option<ReplyRecord>> {
        let mut replies = self.db.replies_closed_after(agent, time)?;
        replies.extend(self.db.open_replies_for(agent)?);
        Ok(replies.into_iter().find(|reply| {
            (reply.is_handed_over() || reply.state() == ReplyState::Delivered)
                && reply.hand_over.as_ref().is_some_and(|hand_over| hand_over.at >= time)
        }))
    }

    fn save_wait(&self, wait: &WaitRecord) -> Result<()> {
        self.db.insert_wait(wait)?;
        self.save_presence()
    }
}

/// Returns a record with the given end for each of an agent's open prompts. Of the prompts that
/// share a card, only the first gets one.
pub(super) fn prompt_records<'a>(
    agent: &'a Agent,
    ended_at: Timestamp,
    end: &WaitEnd,
) -> Vec<(&'a OpenWait, WaitRecord)> {
    let mut records: Vec<(&OpenWait, WaitRecord)> = Vec::new();
    for prompt in agent.activity.iter().flat_map(|activity| &activity.waits) {
        if records.iter().all(|(other, _)| other.notification != prompt.notification) {
            let record = new_record(agent, WaitKind::Prompt, prompt.since, ended_at, end.clone());
            records.push((prompt, WaitRecord { card: Some(prompt.notification), ..record }));
        }
    }
    records
}

fn new_record(
    agent: &Agent,
    kind: WaitKind,
    began_at: Timestamp,
    ended_at: Timestamp,
    end: WaitEnd,
) -> WaitRecord {
    let project = agent.activity.as_ref().and_then(|now| now.project_info.project.as_deref());
    WaitRecord {
        waiter: agent.id.to_string(),
        project: project.map(|project| mask(project).into_owned()),
        kind,
        began_at,
        ended_at,
        end,
        card: None,
        verdict: None,
    }
}

/// Returns whether a prompt of the `earlier` agent is still open. One that only the agent's status
/// file showed also goes on as the new wait that its hook has reported.
fn is_continued(prompt: &OpenWait, earlier: &Agent, agent: &Agent) -> bool {
    let (Some(before), Some(after)) = (&earlier.activity, &agent.activity) else { return false };
    after.waits.iter().any(|open| {
        open.notification == prompt.notification
            || (prompt.report.is_none() && !before.waits.contains(open))
    })
}

/// Returns whether the coding agent is known not to report the end of a call that was refused.
fn ends_only_allowed_calls(agent: &Agent) -> bool {
    let kind = agent.identity.as_ref().map(|identity| identity.runtime.kind);
    matches!(kind, Some(RuntimeKind::ClaudeCode | RuntimeKind::Gemini))
}
