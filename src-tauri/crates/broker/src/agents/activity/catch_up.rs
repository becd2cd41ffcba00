//! Brings the broker up to date with a session whose reports it has missed.
//!
//! Hooks keep each session's state in a file on the agent's machine. The broker gets a [`Snapshot`]
//! of that state when it starts, when a link returns, and with a report whose revision it did not
//! know. It then resolves the waits that have ended, adopts the turn's state, and opens the waits
//! that it lacks. Here `stored` is the broker's activity, and `reported` is the snapshot's.
//!
//! A wait is a prompt or a dialog at which the agent needs the user, and its card is the
//! notification that shows it. A revision numbers a version of the state. A link is a connection to
//! another machine.

use agentnotify_model::agent::{Activity, Agent, AgentState, OpenWait, Revision, SessionEnd};
use agentnotify_model::hook::{
    CatchUp, Event, HookState, MAX_LABEL_CHARS, MAX_TASK_CHARS, OpenPrompt, Report, Snapshot, Wait,
    outcome_key,
};
use agentnotify_model::masking::excerpt;
use agentnotify_model::question::QuestionStatus;
use agentnotify_model::{Notification, NotificationId, Question, Scope, Source, SubmissionId};

use super::update::{ActivityUpdate, draft_question};
use crate::sender::{Sender, reachable_location, sender_for_agent};
use crate::{Broker, Result, Transaction, cautions};

impl Broker {
    /// Checks and applies snapshots of this machine's sessions. Ended sessions must come first.
    pub async fn handle_snapshots(&self, snapshots: Vec<Snapshot>) -> Result<()> {
        for snapshot in &snapshots {
            snapshot.check()?;
        }
        self.apply_snapshots(snapshots).await
    }

    /// Applies snapshots that have been checked, in one transaction.
    pub(crate) async fn apply_snapshots(&self, mut snapshots: Vec<Snapshot>) -> Result<()> {
        for snapshot in &mut snapshots {
            cautions::add_to_snapshot(snapshot).await;
        }
        self.transact(move |tx| {
            for snapshot in &snapshots {
                match snapshot.state.ending {
                    Some(ending) => tx.apply_final_snapshot(snapshot, ending)?,
                    None => {
                        let mut agent = tx.refresh_or_new_agent(&snapshot.state.caller)?;
                        tx.apply_snapshot(&mut agent, snapshot)?;
                        tx.save_agent(&mut agent)?;
                    }
                }
            }
            Ok(())
        })
        .await
    }
}

impl Transaction<'_> {
    /// Records that a session's end has been handled, so that its last snapshot adds nothing.
    /// `revision.origin`, the random id of the session's state, is stored among the ids of the
    /// requests that have been seen.
    pub(crate) fn record_session_end(&self, revision: Revision) -> Result<()> {
        Ok(self.db.save_submission(&revision.origin.into(), None, self.now)?)
    }

    /// Updates an agent from a snapshot. The caller saves the agent.
    fn apply_snapshot(&mut self, agent: &mut Agent, snapshot: &Snapshot) -> Result<()> {
        let stored = agent.activity.get_or_insert_with(|| Activity::new(self.now));
        let reported = &snapshot.state.activity;
        let revision = snapshot.state.revision;
        // Only a snapshot that is newer than the broker's revision may change where the agent runs.
        if revision.number > revision.comparable_number(stored.revision) {
            stored.project_info = reported.project_info.clone();
            if reported.status_file.is_some() {
                stored.status_file.clone_from(&reported.status_file);
            }
            if let Some(location) = reachable_location(reported.location.clone()) {
                stored.location = Some(location);
            }
            adopt_task_and_title(stored, snapshot);
            if snapshot.state.caller.runtime.shared {
                self.update_card_locations(agent)?;
            }
        }
        self.update_automatic_name(agent)?;
        if let Some(mut update) = ActivityUpdate::new(self, agent) {
            update.reconcile(snapshot)?;
        }
        self.adopt_queued_outcome(agent)
    }

    /// Gives an agent the card of a turn that it ended during an outage, so that the card has the
    /// agent's name and task and takes replies. That card came through the offline queue, which is
    /// replayed before the broker learns of new agents and new tasks.
    fn adopt_queued_outcome(&mut self, agent: &Agent) -> Result<()> {
        let Some(key) = agent.live_identity().map(outcome_key) else { return Ok(()) };
        let Sender { namespace, agent_name, task, branch, .. } =
            sender_for_agent(agent, Scope::Hook);
        let Some(card) = self.active_with_key(&namespace, Some(&key))? else { return Ok(()) };
        let is_other_agents = card.agent_id.as_ref().is_some_and(|id| *id != agent.id);
        let is_current = card.agent_id.is_some() && card.task == task;
        if card.source != Source::Fallback || is_other_agents || is_current {
            return Ok(());
        }
        let agent_id = Some(agent.id.clone());
        let card = Notification { agent_id, agent_name, task, branch, ..card };
        self.save_changed_notification(card).map(drop)
    }

    /// Applies the snapshot of a session that has ended, and ends its agent. An unknown session is
    /// registered only in order to report that it failed.
    fn apply_final_snapshot(&mut self, snapshot: &Snapshot, ending: SessionEnd) -> Result<()> {
        let state = &snapshot.state;
        let process = state.caller.runtime.process;
        // The session may have been resumed since, by another process and as another state.
        let is_same_run = |agent: &Agent| {
            let revision = agent.activity.as_ref().and_then(|activity| activity.revision);
            // A number above 0 means that both revisions belong to the same state.
            state.revision.comparable_number(revision) > 0
                || agent.live_identity().is_some_and(|identity| identity.runtime.process == process)
        };
        let mut agent = match self.find_session_agent(&state.caller)?.filter(is_same_run) {
            Some(agent) => {
                // A process that was never visible from here, as a sandbox's, cannot be seen to
                // die.
                let has_no_visible_process = agent.remote.is_none()
                    && agent.live_identity().is_some_and(|identity| !identity.has_known_process());
                if ending == SessionEnd::Died && has_no_visible_process {
                    return Ok(());
                }
                agent
            }
            None => {
                // `record_session_end` stores this id.
                let is_end_handled =
                    self.db.submission_result(&state.revision.origin.into())?.is_some();
                if is_end_handled || !ending.is_failure(&state.activity) {
                    return Ok(());
                }
                self.new_agent(&state.caller)?
            }
        };
        self.apply_snapshot(&mut agent, snapshot)?;
        self.end_agent(&mut agent, ending)
    }
}

/// Copies the task and the title from a snapshot, unless the broker has a later revision.
pub(super) fn adopt_task_and_title(stored: &mut Activity, snapshot: &Snapshot) {
    let revision = snapshot.state.revision;
    if revision.number > revision.comparable_number(stored.revision) {
        let reported = &snapshot.state.activity;
        stored.task = reported.task.as_deref().and_then(|task| excerpt(task, MAX_TASK_CHARS));
        stored.title = reported.title.as_deref().and_then(|title| excerpt(title, MAX_LABEL_CHARS));
    }
}

impl ActivityUpdate<'_, '_> {
    /// Applies a report whose event is already part of its snapshot. `will_continue` is true if the
    /// receipt will make the agent continue its turn.
    pub(super) fn catch_up(
        &mut self,
        report: &Report,
        CatchUp { snapshot, events_to_notify }: CatchUp,
        will_continue: bool,
    ) -> Result<()> {
        self.reconcile(&snapshot)?;
        // Only what this report's own event raises counts as its notification.
        self.last_notification = None;
        if will_continue {
            let should_notify = false;
            return self.apply(&Event::Resumed, &report.id, should_notify);
        }
        if let Event::Waiting(wait) = &report.event {
            return self.rejoin_wait(wait, &report.id, &snapshot);
        }
        for event in &events_to_notify {
            if matches!(event, Event::TurnEnded { .. } | Event::Failed { .. })
                && let Some(prompted_at) = self.activity.prompted_at
            {
                // The missed prompt would have closed the earlier turn's card.
                let outcome = Some(outcome_key(self.identity));
                self.resolve_outdated(|card: &Notification| {
                    card.key == outcome && card.updated_at < prompted_at
                })?;
            }
            self.notify_event(event)?;
        }
        Ok(())
    }

    /// Makes the agent's waits and turn match a snapshot, unless the broker has a later revision.
    fn reconcile(&mut self, snapshot: &Snapshot) -> Result<()> {
        let state = &snapshot.state;
        let stored_number = state.revision.comparable_number(self.activity.revision);
        let knows_session = stored_number > 0;
        let has_missed_turn_change = state.turn_revision > stored_number;
        // A later report has overtaken this snapshot.
        if state.revision.number < stored_number {
            return Ok(());
        }
        self.tx.is_catching_up |= state.revision.number > stored_number || state.ending.is_some();
        let is_over = |wait: &mut OpenWait| match &wait.report {
            Some(report) => state.activity.find_wait(report).is_none(),
            // The agent's machine knows only of the waits that had a hook.
            None => has_missed_turn_change || !state.prompts.is_empty(),
        };
        let ended: Vec<_> = self.activity.waits.extract_if(.., is_over).collect();
        self.resolve_ended_waits(&ended)?;
        if has_missed_turn_change {
            self.adopt_turn(snapshot)?;
        }
        if state.ending.is_none() {
            for prompt in &state.prompts {
                if self.is_wait_missing(prompt, knows_session)? {
                    self.open_snapshot_wait(&prompt.wait, &prompt.report, snapshot)?;
                }
            }
        }
        self.activity.revision = Some(state.revision);
        match &snapshot.observation {
            Some((event, at)) => {
                self.apply_observation(event, snapshot.to_receiver_time(*at, self.tx.now))
            }
            None => Ok(()),
        }
    }

    /// Copies the turn's state and times from a snapshot, and resolves the cards that this makes
    /// outdated. The waits and the location are not copied.
    fn adopt_turn(&mut self, snapshot: &Snapshot) -> Result<()> {
        let reported = &snapshot.state.activity;
        let now = self.tx.now;
        let to_broker_time = |time| snapshot.to_receiver_time(time, now);
        let stored = &mut *self.activity;
        stored.state = reported.state;
        stored.since = to_broker_time(reported.since);
        stored.turn_began = to_broker_time(reported.turn_began);
        stored.is_unattended = reported.is_unattended;
        stored.prompted_at = reported.prompted_at.map(to_broker_time);
        stored.work_began = reported.work_began.map(to_broker_time);
        stored.stalled_since = None;
        stored.answered_at = reported.answered_at.map(to_broker_time);
        stored.interrupted_at = reported.interrupted_at.map(to_broker_time);
        stored.subagents.clone_from(&reported.subagents);
        stored.deferred_message.clone_from(&reported.deferred_message);
        stored.unconfirmed_end = None;

        let Activity { state, prompted_at, .. } = *stored;
        let outcome = outcome_key(self.identity);
        self.resolve_outdated(|card: &Notification| {
            // The outcome card says "finished" or "failed". It stays while the turn has ended that
            // way, and goes once the agent works again. Otherwise a card is outdated if the user
            // has prompted the agent since.
            let is_outcome = card.scope == Scope::Hook && card.key.as_ref() == Some(&outcome);
            match state {
                AgentState::Finished | AgentState::Failed if is_outcome => false,
                AgentState::Working if is_outcome => true,
                _ => prompted_at.is_some_and(|prompted_at| card.updated_at < prompted_at),
            }
        })
    }

    /// Returns whether a prompt that is open on the agent's machine needs a card. A hook that is
    /// still reporting will raise the card itself.
    fn is_wait_missing(&self, prompt: &OpenPrompt, knows_session: bool) -> Result<bool> {
        if self.activity.find_wait(&prompt.report).is_some()
            || matches!(prompt.hook, HookState::Reporting(_))
        {
            return Ok(false);
        }
        let card = match self.tx.db.submission_result(&prompt.report)? {
            Some(card) if knows_session => card,
            _ => return Ok(true),
        };
        // The broker has seen this wait end. But if that was through an answer that no hook passed
        // on, the agent still waits.
        Ok(prompt.hook == HookState::Gone && self.answered_question(card)?.is_some())
    }

    /// Raises a wait of the snapshot, as of the time when it began.
    fn open_snapshot_wait(
        &mut self,
        wait: &Wait,
        report: &SubmissionId,
        snapshot: &Snapshot,
    ) -> Result<()> {
        let Some(reported) = snapshot.state.activity.find_wait(report) else { return Ok(()) };
        let began_at = snapshot.to_receiver_time(reported.since, self.tx.now);
        self.open_wait(wait, Some(report), began_at)?;
        if let Some(opened) = self.activity.find_wait(report) {
            self.tx.record_submission_result(Some(report), opened.notification)?;
        }
        Ok(())
    }

    /// Gives a hook that reports its wait late, or again, the question to wait for.
    fn rejoin_wait(
        &mut self,
        wait: &Wait,
        report: &SubmissionId,
        snapshot: &Snapshot,
    ) -> Result<()> {
        if snapshot.state.activity.find_wait(report).is_none() {
            return Ok(());
        }
        let open_card = self.activity.find_wait(report).map(|wait| wait.notification);
        let recorded_card = self.tx.db.submission_result(report)?.flatten();
        // The reply that carried its answer may have been lost.
        self.question = self.answered_question(open_card.or(recorded_card))?;
        if self.question.is_some() {
            return Ok(());
        }
        let Some(card) = open_card else { return self.open_snapshot_wait(wait, report, snapshot) };
        self.question = self.tx.db.pending_question_for(card)?;
        if self.question.is_none()
            && let Some(card) = self.tx.db.notification(card)?.filter(Notification::is_active)
            && let Some(draft) = self.draft_card(wait).and_then(|card| draft_question(wait, &card))
        {
            // The card has lost its question, so ask again on it.
            let is_new_card = false;
            self.question = Some(self.tx.ask_on_card(card, draft, is_new_card)?);
        }
        Ok(())
    }

    /// Returns the answered question of one of this agent's cards.
    fn answered_question(&self, card: Option<NotificationId>) -> Result<Option<Question>> {
        let Some(id) = card else { return Ok(None) };
        if self.tx.db.notification(id)?.is_none_or(|card| card.agent_id != self.sender.agent) {
            return Ok(None);
        }
        let latest = self.tx.db.latest_question_for(id)?;
        Ok(latest.filter(|question| question.status == QuestionStatus::Answered))
    }
}
