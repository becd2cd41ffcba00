//! Applies hooks' reports, and the changes observed between them, to an agent and its cards.
//!
//! A report goes through these steps, in one transaction:
//!
//! - A report whose hook has already given up is ignored. A catch-up brings its event instead.
//! - The agent is found by the report's identity, or created.
//! - If the report starts from a revision that the broker does not have, nothing is applied, and
//!   the receipt asks the hook to send it again with a snapshot (see `catch_up`).
//! - The state machine, [`Activity`], applies the event and returns its [`Effects`].
//! - [`ActivityUpdate`] carries those out: it resolves cards, raises new ones and asks questions.
//! - The [`Receipt`] tells the hook which question to wait for, if any.
//!
//! A card is a notification as the user's list shows it. A wait is a prompt or a dialog at which
//! the agent needs the user. A revision numbers a version of the session's state, which the hooks
//! keep in a file, and a snapshot is a copy of that state.
//!
//! An observation is an event for which no hook runs, such as an interruption that shows only in
//! the agent's status file. It skips the revision check and has no receipt.

mod catch_up;
mod shared_card;

use agentnotify_model::agent::{
    Activity, Agent, AgentId, AgentState, Effects, EventContext, Identity, OutdatedCards,
    SessionEnd,
};
use agentnotify_model::decision::Outcome;
use agentnotify_model::hook::{Event, MAX_LONG_HOLD_SECONDS, Receipt, Report, Wait, outcome_key};
use agentnotify_model::question::QuestionDraft;
use agentnotify_model::{
    Draft, Notification, NotificationId, Question, Scope, SubmissionId, Timestamp,
};

use crate::attention::masked_draft::MaskedDraft;
use crate::sender::{Sender, reachable_location, sender_for_agent};
use crate::{Broker, Result, Transaction};

impl Broker {
    /// Checks and applies the report of a hook on this machine.
    pub async fn handle_report(&self, report: Report) -> Result<Receipt> {
        report.check()?;
        self.apply_report(report).await
    }

    /// Applies a report that has been checked, from this machine or another.
    pub(crate) async fn apply_report(&self, report: Report) -> Result<Receipt> {
        let has_desktop = self.surfaces().has_desktop();
        let can_be_answered = self.surfaces().can_answer_anywhere();
        let receipt = self.transact(move |tx| tx.apply_report(report, can_be_answered)).await?;
        Ok(Receipt { has_desktop, ..receipt })
    }

    /// Applies a change that had no hook, and that happened at `at`.
    pub async fn apply_observation(&self, id: AgentId, event: Event, at: Timestamp) -> Result<()> {
        self.transact(move |tx| {
            let Some(mut agent) = tx.db.agent(&id)? else { return Ok(()) };
            if let Some(mut update) = ActivityUpdate::new(tx, &mut agent) {
                update.apply_observation(&event, at)?;
            }
            tx.save_agent(&mut agent)
        })
        .await
    }

    /// Finishes the turn that began at `turn_began`, if its end still awaits confirmation.
    pub async fn confirm_end(&self, id: AgentId, turn_began: Timestamp) -> Result<()> {
        self.transact(move |tx| {
            let Some(mut agent) = tx.db.agent(&id)? else { return Ok(()) };
            if let Some(mut update) = ActivityUpdate::new(tx, &mut agent)
                && update.activity.turn_began == turn_began
            {
                update.confirm_end()?;
            }
            tx.save_agent(&mut agent)
        })
        .await
    }
}

impl Transaction<'_> {
    /// Applies a report. `can_be_answered` is whether a question could reach the user anywhere.
    fn apply_report(&mut self, mut report: Report, can_be_answered: bool) -> Result<Receipt> {
        if report.event == Event::Ended {
            let agent_id = self.end_session(&report.caller)?;
            return Ok(Receipt { agent_id, ..Receipt::default() });
        }
        if report.deadline.is_some_and(|deadline| deadline < self.now) {
            return Ok(Receipt { ignored_at: Some(self.now), ..Receipt::default() });
        }
        // A shared server runs many sessions of a coding agent, as Codex's does. Such a session may
        // have moved to another terminal since this report was first sent, so the snapshot's
        // identity and location take precedence.
        if let Some(catch_up) = &report.catch_up
            && report.caller.runtime.shared
        {
            let state = &catch_up.snapshot.state;
            report.caller = state.caller.clone();
            report.location = state.activity.location.clone();
        }
        let mut agent = self.refresh_or_new_agent(&report.caller)?;

        // A broker that has missed reports asks for a snapshot before it applies anything.
        let known = agent.activity.as_ref().and_then(|activity| activity.revision);
        let catch_up = report.catch_up.take();
        if catch_up.is_none() && report.revisions.is_some_and(|it| !it.before.matches(known)) {
            return Ok(Receipt { wants_catch_up: true, ..Receipt::default() });
        }

        // A hook that hides the agent's own prompt must not wait where nobody could answer.
        let dropped_question = match &mut report.event {
            Event::Waiting(wait) if wait.withholds_prompt && !can_be_answered => {
                wait.question.take()
            }
            _ => None,
        };
        // An agent without a prompt of its own continues once its hook ends. With no question, the
        // hook ends at once, so the agent is not waiting.
        if let Event::Waiting(wait) = &report.event
            && wait.ends_with_hook
            && wait.question.is_none()
        {
            report.event = Event::Unblocked { call: wait.call.clone() };
        }

        // The end of a turn may need confirmation, or may be the moment to wake the agent.
        let is_unconfirmed = report.will_confirm_end
            && matches!(report.event, Event::TurnEnded { .. })
            && agent.is_status_file_watched();
        let mut wake_up = None;
        match &report.event {
            Event::Prompted => {
                // A prompt from the user restarts the count that pauses too frequent wake-ups.
                self.reset_loop_guard(&agent.id)?;
                self.end_dialogs_in_its_terminal(&agent)?;
            }
            Event::TurnEnded { .. } if report.may_continue => {
                wake_up = self.wake_at_turn_end(&agent)?
            }
            _ => {}
        }

        // Record where the agent runs before any card is raised, so that the card leads there.
        report.location = reachable_location(report.location);
        report.copy_context_to(agent.activity.get_or_insert_with(|| Activity::new(self.now)));
        if report.caller.runtime.shared && report.location.is_some() {
            self.update_card_locations(&agent)?;
        }

        let Some(mut update) = ActivityUpdate::new(self, &mut agent) else {
            return Ok(Receipt::default());
        };
        match catch_up {
            Some(catch_up) => update.catch_up(&report, *catch_up, wake_up.is_some())?,
            None => {
                match wake_up {
                    // The receipt will make the agent continue, so its turn has not ended.
                    Some(_) => update.apply(&Event::Resumed, &report.id, report.notify)?,
                    None if is_unconfirmed => {
                        update.apply_unconfirmed(&report.event, report.notify)?
                    }
                    None => update.apply(&report.event, &report.id, report.notify)?,
                }
                if let Some(revisions) = report.revisions {
                    update.activity.revision = Some(revisions.after);
                }
            }
        }
        // `alerted` lets the hook show a notification in the terminal too. The hook exits before
        // the turn's end is confirmed, so it is told now of the alert that will follow.
        // An unconfirmed end alerts only if the user has that notification turned on.
        let will_alert =
            is_unconfirmed && update.activity.unconfirmed_end.is_some_and(|it| it.notify);
        let ActivityUpdate { last_notification: made, question, .. } = update;
        if let Some(made) = made {
            if dropped_question.is_some() {
                let reason = "it did not wait, since no tray app, browser or terminal inbox was \
                              there to answer";
                self.record_decision(made, "hook", Outcome::Skipped, reason)?;
            }
            // A hook that misses this reply queues its report under the same id.
            if self.db.submission_result(&report.id)?.is_none() {
                self.record_submission_result(Some(&report.id), made)?;
            }
        }
        self.save_agent(&mut agent)?;
        Ok(Receipt {
            agent_id: Some(agent.id),
            interaction: question.map(Question::for_agents),
            alerted: made.is_some() || will_alert,
            wake_up,
            ..Receipt::default()
        })
    }

    /// Ends the dialogs of the sessions that a shared server showed earlier in this agent's
    /// terminal. The user can answer a dialog by starting a new session, and the old session does
    /// not report that.
    fn end_dialogs_in_its_terminal(&mut self, agent: &Agent) -> Result<()> {
        let Some(identity) = agent.live_identity().filter(|it| it.runtime.shared) else {
            return Ok(());
        };
        for other in self.db.agents_matching(identity)? {
            let shares_terminal = other
                .live_identity()
                .is_some_and(|it| !it.terminals.is_empty() && it.terminals == identity.terminals);
            if !shares_terminal || other.id == agent.id {
                continue;
            }
            let Some(activity) = other.activity else { continue };
            // A call's prompt stays open on the server, whichever session the terminal shows.
            for wait in activity.waits.iter().filter(|wait| wait.call.is_none()) {
                self.end_wait(wait.notification, AgentState::Idle)?;
            }
        }
        Ok(())
    }

    /// Resolves a card, and moves the agent that waited on it to `state`.
    pub(crate) fn end_wait(&mut self, card: NotificationId, state: AgentState) -> Result<()> {
        self.resolve_notification(card)?;
        let Some(mut agent) = self.agent_for_card(card)? else { return Ok(()) };
        if let Some(activity) = &mut agent.activity {
            activity.end_wait(card, state, self.now);
        }
        self.save_agent(&mut agent)
    }

    /// Returns the agent that a card belongs to.
    pub(crate) fn agent_for_card(&self, card: NotificationId) -> Result<Option<Agent>> {
        match self.db.notification(card)?.and_then(|card| card.agent_id) {
            Some(id) => Ok(self.db.agent(&id)?),
            None => Ok(None),
        }
    }

    /// Takes an agent offline and saves it. If it died in mid-turn, notifies the user of a failure.
    pub(crate) fn end_agent(&mut self, agent: &mut Agent, ending: SessionEnd) -> Result<()> {
        if let Some(mut update) = ActivityUpdate::new(self, agent) {
            // In print mode (one prompt, no interaction) the agent exits before the pause that
            // would confirm its turn's end.
            if update.identity.runtime.kind.pause_between_turns().is_some() {
                update.confirm_end()?;
            }
            if ending.is_failure(update.activity) {
                let reason = "Its process ended in the middle of a turn.".to_owned();
                update.notify_event(&Event::Failed { reason })?;
            }
        }
        self.take_agent_offline(agent)?;
        self.save_agent(agent)
    }

    /// Ends the agent whose session has reported its own end, and returns its id if it is known.
    fn end_session(&mut self, session: &Identity) -> Result<Option<AgentId>> {
        // Its processes are not checked: they may have exited by now, which is not a crash.
        let Some(mut agent) = self.find_session_agent(session)? else { return Ok(None) };
        self.end_agent(&mut agent, SessionEnd::Quit)?;
        Ok(Some(agent.id))
    }
}

/// Changes one agent's activity, and keeps the agent's cards in line with it.
struct ActivityUpdate<'a, 'db> {
    tx: &'a mut Transaction<'db>,
    identity: &'a Identity,
    activity: &'a mut Activity,
    sender: Sender,
    /// The notification that this update made or changed last.
    last_notification: Option<NotificationId>,
    /// The question that the reporting hook is to wait for.
    question: Option<Question>,
}

impl<'a, 'db> ActivityUpdate<'a, 'db> {
    /// Starts an update. Returns `None` for an agent that no hook has reported on.
    fn new(tx: &'a mut Transaction<'db>, agent: &'a mut Agent) -> Option<Self> {
        let sender = sender_for_agent(agent, Scope::Hook);
        let identity = agent.identity.as_ref()?;
        let activity = agent.activity.as_mut()?;
        Some(Self { tx, identity, activity, sender, last_notification: None, question: None })
    }

    /// Applies a hook's event. `notify` is false if the user has turned its notification off.
    fn apply(&mut self, event: &Event, report: &SubmissionId, notify: bool) -> Result<()> {
        let held = self.held_cards()?;
        let effects = self
            .activity
            .apply(event, EventContext { now: self.tx.now, notify, held_cards: &held });
        self.apply_effects(&effects)?;
        match event {
            Event::Waiting(wait) if effects.opens_wait => {
                self.open_wait(wait, Some(report), self.tx.now)
            }
            _ => Ok(()),
        }
    }

    /// Applies the end of a turn after which the agent may continue by itself.
    fn apply_unconfirmed(&mut self, end: &Event, notify: bool) -> Result<()> {
        let context = EventContext { now: self.tx.now, notify, held_cards: &[] };
        let effects = self.activity.apply_unconfirmed(end, context);
        self.apply_effects(&effects)
    }

    /// Finishes the turn whose end awaits confirmation, if there is one.
    fn confirm_end(&mut self) -> Result<()> {
        if self.activity.unconfirmed_end.is_none() {
            return Ok(());
        }
        // A status file reports an agent that is back at its prompt as an interruption.
        self.apply_observation(&Event::Interrupted, self.tx.now)
    }

    fn apply_observation(&mut self, event: &Event, at: Timestamp) -> Result<()> {
        let held = self.held_cards()?;
        let context = EventContext { now: self.tx.now, notify: true, held_cards: &held };
        let effects = self.activity.apply_observation(event, at, context);
        self.apply_effects(&effects)?;
        match event {
            Event::Waiting(wait) if effects.opens_wait => self.open_wait(wait, None, at),
            _ => Ok(()),
        }
    }

    /// Resolves and raises the cards that the state machine asks for, except a new wait's card.
    fn apply_effects(&mut self, effects: &Effects) -> Result<()> {
        self.resolve_cards_of(&effects.ended_waits)?;
        match effects.outdated {
            OutdatedCards::None => {}
            OutdatedCards::FromHooks => self.resolve_outdated(|it| it.scope == Scope::Hook)?,
            OutdatedCards::All => self.resolve_outdated(|_| true)?,
        }
        for event in &effects.events_to_notify {
            self.notify_event(event)?;
        }
        Ok(())
    }

    /// Raises a wait's card, with its question if it has one.
    fn open_wait(
        &mut self,
        wait: &Wait,
        report: Option<&SubmissionId>,
        since: Timestamp,
    ) -> Result<()> {
        let Some(card) = self.draft_card(wait) else { return Ok(()) };
        let notification = match draft_question(wait, &card) {
            Some(draft) => {
                // Keep the question for the hook's receipt, and return the id of its card.
                let (question, _) = self.tx.ask(draft, Some(card), &self.sender)?;
                self.question.insert(question).notification_id
            }
            None => match self.add_to_shared_card(wait, since)? {
                Some(shared) => shared,
                None => self.tx.notify(card, &self.sender)?.id,
            },
        };
        self.last_notification = Some(notification);
        self.activity.open_wait(wait, report.cloned(), notification, since);
        Ok(())
    }

    /// Drafts the notification that shows a wait.
    fn draft_card(&self, wait: &Wait) -> Option<Draft> {
        let wait = Wait { question: None, ..wait.clone() };
        Event::Waiting(Box::new(wait)).draft(self.identity, &self.activity.project_info)
    }

    /// Raises the event's notification, unless an active one has the same key, title and message.
    fn notify_event(&mut self, event: &Event) -> Result<()> {
        let Some(draft) = event.draft(self.identity, &self.activity.project_info) else {
            return Ok(());
        };
        let draft = MaskedDraft::new(draft);
        let earlier = self.tx.active_with_key(&self.sender.namespace, draft.key.as_deref())?;
        if earlier.is_none_or(|it| it.title != draft.title || it.message != draft.message) {
            self.last_notification = Some(self.tx.notify_masked(draft, &self.sender)?.id);
        }
        Ok(())
    }

    /// Lists the cards of the subagents' waits whose hooks are waiting for an answer.
    fn held_cards(&self) -> Result<Vec<NotificationId>> {
        let mut held = Vec::new();
        for wait in self.activity.waits.iter().filter(|wait| wait.subagent.is_some()) {
            if self.tx.db.pending_question_for(wait.notification)?.is_some() {
                held.push(wait.notification);
            }
        }
        Ok(held)
    }

    /// Resolves the agent's outdated notifications, except those of open waits and pending
    /// questions.
    fn resolve_outdated(&mut self, is_outdated: impl Fn(&Notification) -> bool) -> Result<()> {
        let mut earlier = match &self.sender.agent {
            Some(id) => self.tx.db.active_for_agent(id)?,
            None => Vec::new(),
        };
        // A hook's notification that came through the offline queue has no agent, only a key.
        earlier.extend(
            self.tx.active_with_key(&self.sender.namespace, Some(&outcome_key(self.identity)))?,
        );
        for notification in earlier.into_iter().filter(is_outdated) {
            let is_awaited =
                self.activity.waits.iter().any(|wait| wait.notification == notification.id);
            if !is_awaited && self.tx.db.pending_question_for(notification.id)?.is_none() {
                self.tx.resolve_notification(notification.id)?;
            }
        }
        Ok(())
    }
}

/// Drafts the question that a wait's card shows, if the wait can be answered.
fn draft_question(wait: &Wait, card: &Draft) -> Option<QuestionDraft> {
    Some(QuestionDraft {
        content: wait.question.clone()?,
        agent: card.agent.clone(),
        agent_instance: card.agent_instance.clone(),
        project: card.project.clone(),
        session_id: card.agent_instance.clone(),
        ttl_seconds: Some(wait.hold_seconds.clamp(1, MAX_LONG_HOLD_SECONDS)),
        withholds_prompt: wait.withholds_prompt,
        ..QuestionDraft::default()
    })
}
