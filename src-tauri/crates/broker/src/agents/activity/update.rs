//! Runs an event through an agent's state machine, and raises and resolves the agent's cards to
//! match.
//!
//! A card is a notification as the user's list shows it. A wait is a prompt or a dialog at which
//! the agent needs the user. An observation is an event for which no hook runs.

use agentnotify_model::agent::{Activity, Agent, Effects, EventContext, Identity, OutdatedCards};
use agentnotify_model::hook::{Event, MAX_LONG_HOLD_SECONDS, Wait, outcome_key};
use agentnotify_model::question::QuestionDraft;
use agentnotify_model::turn::{LastMessage, TurnSummary};
use agentnotify_model::{
    Draft, Notification, NotificationId, Question, Scope, SubmissionId, Timestamp,
};

use crate::attention::masked_draft::MaskedDraft;
use crate::sender::{Sender, sender_for_agent};
use crate::{Result, Transaction};

/// Changes one agent's activity, and keeps the agent's cards in line with it.
pub(super) struct ActivityUpdate<'a, 'db> {
    pub tx: &'a mut Transaction<'db>,
    pub identity: &'a Identity,
    pub activity: &'a mut Activity,
    pub sender: Sender,
    /// The notification that this update made or changed last.
    pub last_notification: Option<NotificationId>,
    /// The question that the reporting hook is to wait for.
    pub question: Option<Question>,
}

impl<'a, 'db> ActivityUpdate<'a, 'db> {
    /// Starts an update. Returns `None` for an agent that no hook has reported on.
    pub(super) fn new(tx: &'a mut Transaction<'db>, agent: &'a mut Agent) -> Option<Self> {
        let sender = sender_for_agent(agent, Scope::Hook);
        let identity = agent.identity.as_ref()?;
        let activity = agent.activity.as_mut()?;
        Some(Self { tx, identity, activity, sender, last_notification: None, question: None })
    }

    /// Applies a hook's event. `notify` is false if the user has turned its notification off.
    pub(super) fn apply(
        &mut self,
        event: &Event,
        report: &SubmissionId,
        notify: bool,
    ) -> Result<()> {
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
    pub(super) fn apply_unconfirmed(&mut self, end: &Event, notify: bool) -> Result<()> {
        let context = EventContext { now: self.tx.now, notify, held_cards: &[] };
        let effects = self.activity.apply_unconfirmed(end, context);
        self.apply_effects(&effects)
    }

    /// Finishes the turn whose end awaits confirmation, if there is one.
    pub(super) fn confirm_end(&mut self) -> Result<()> {
        if self.activity.unconfirmed_end.is_none() {
            return Ok(());
        }
        // A status file reports an agent that is back at its prompt as an interruption.
        self.apply_observation(&Event::Interrupted, self.tx.now)
    }

    pub(super) fn apply_observation(&mut self, event: &Event, at: Timestamp) -> Result<()> {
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
        self.resolve_ended_waits(&effects.ended_waits)?;
        match effects.outdated {
            OutdatedCards::None => {}
            OutdatedCards::FromHooks => self.resolve_outdated(|card| card.scope == Scope::Hook)?,
            OutdatedCards::All => self.resolve_outdated(|_| true)?,
        }
        for event in &effects.events_to_notify {
            self.notify_event(event)?;
        }
        Ok(())
    }

    /// Raises a wait's card, with its question if it has one.
    pub(super) fn open_wait(
        &mut self,
        wait: &Wait,
        report: Option<&SubmissionId>,
        since: Timestamp,
    ) -> Result<()> {
        let Some(card) = self.draft_card(wait) else { return Ok(()) };
        let sender = Sender { cautions: wait.cautions.clone(), ..self.sender.clone() };
        let notification = match draft_question(wait, &card) {
            Some(draft) => {
                let (question, _) = self.tx.ask(draft, Some(card), &sender)?;
                let card_id = question.notification_id;
                self.question = Some(question);
                card_id
            }
            None => match self.add_to_shared_card(wait, since)? {
                Some(shared) => shared,
                None => self.tx.notify(card, &sender)?.id,
            },
        };
        self.last_notification = Some(notification);
        self.activity.open_wait(wait, report.cloned(), notification, since);
        Ok(())
    }

    /// Drafts the notification that shows a wait.
    pub(super) fn draft_card(&self, wait: &Wait) -> Option<Draft> {
        let wait = Wait { question: None, ..wait.clone() };
        Event::Waiting(Box::new(wait)).draft(self.identity, &self.activity.project_info)
    }

    /// Raises the event's notification, unless an active one has the same key, title and message.
    pub(super) fn notify_event(&mut self, event: &Event) -> Result<()> {
        let Some(draft) = event.draft(self.identity, &self.activity.project_info) else {
            return Ok(());
        };
        let draft = MaskedDraft::new(draft);
        let long_message = event.long_message().map(LastMessage::from_event_text);
        if let Some(earlier) =
            self.tx.active_with_key(&self.sender.namespace, draft.key.as_deref())?
            && (&earlier.title, &earlier.message) == (&draft.title, &draft.message)
            && self.tx.db.last_message(earlier.id)? == long_message
        {
            return Ok(());
        }

        let turn = match (event, &self.sender.agent) {
            (Event::TurnEnded { .. } | Event::Failed { .. }, Some(id)) => Some(TurnSummary {
                is_message_cut: long_message.is_some(),
                ..self.tx.state.live_details.summarise_turn(id, self.activity, self.tx.now)
            }),
            _ => None,
        };
        let id = self.tx.notify_masked(draft, &Sender { turn, ..self.sender.clone() })?.id;
        self.tx.db.save_last_message(id, long_message.as_ref())?;
        self.last_notification = Some(id);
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
    pub(super) fn resolve_outdated(
        &mut self,
        is_outdated: impl Fn(&Notification) -> bool,
    ) -> Result<()> {
        let mut earlier = match &self.sender.agent {
            Some(id) => self.tx.db.active_for_agent(id)?,
            None => Vec::new(),
        };
        // A hook's notification that came through the offline queue may have only a key.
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
pub(super) fn draft_question(wait: &Wait, card: &Draft) -> Option<QuestionDraft> {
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
