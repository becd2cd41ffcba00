//! Defines what each event does to an agent's [`Activity`].
//!
//! A turn runs from a prompt until the agent stops. A wait is a prompt or a dialog that needs the
//! user, and a card is the notification that shows it. An observation is an event for which no hook
//! runs.

use std::time::Duration;

use super::{Activity, Effects, EventContext, OpenWait, OutdatedCards, UnconfirmedEnd};
use crate::Timestamp;
use crate::agent::{AgentState, Event, Wait};

/// How long after an answer the agent's reminder of that prompt can still arrive.
const REMINDER_DELAY: Duration = Duration::from_secs(2);
/// How long after an interruption the end of the interrupted call can still be reported.
const CANCELLED_CALL_DELAY: Duration = Duration::from_secs(10);

impl Activity {
    /// Applies an event that a hook has reported.
    pub fn apply(&mut self, event: &Event, context: EventContext<'_>) -> Effects {
        let mut transition = Transition::new(self, context);
        transition.apply(event);
        transition.effects
    }

    /// Applies the end of a turn, but leaves the agent working until it is seen at its prompt.
    pub fn apply_unconfirmed(&mut self, end: &Event, context: EventContext<'_>) -> Effects {
        let mut transition =
            Transition { needs_confirmation: true, ..Transition::new(self, context) };
        transition.apply(end);
        transition.effects
    }

    /// Applies an event that had no hook, and that happened at `at`. Ignores the event if it is
    /// already known, or if something newer has been reported.
    pub fn apply_observation(
        &mut self,
        event: &Event,
        at: Timestamp,
        context: EventContext<'_>,
    ) -> Effects {
        let is_known = match event {
            Event::Failed { .. } => self.state == AgentState::Failed,
            Event::Resumed => {
                self.state == AgentState::Working || self.since.is_later(at, context.now)
            }
            Event::Waiting(_) => {
                !self.waits.is_empty()
                    || self
                        .answered_at
                        .is_some_and(|answered_at| answered_at.is_later(at, context.now))
            }
            _ => false,
        };
        if is_known || self.turn_began.is_later(at, context.now) {
            return Effects::default();
        }
        // An observed end or guess counts only if the agent is thought to be working. Usually a
        // hook has already reported the end of the turn, or a prompt that follows it.
        let is_at_work = self.state == AgentState::Working
            && self.waits.iter().all(|wait| wait.subagent.is_some());
        if matches!(event, Event::TurnEnded { .. }) && !is_at_work {
            return Effects::default();
        }
        if matches!(event, Event::Waiting(wait) if wait.is_a_guess) && !is_at_work {
            return Effects::default();
        }
        // A subagent that ends without a hook did not finish, so its notification would be false.
        let notify = context.notify && !matches!(event, Event::SubagentEnded { .. });
        let context = EventContext { notify, ..context };
        // The observation must not end the waits that began after it.
        let later_waits: Vec<_> =
            self.waits.extract_if(.., |wait| wait.since.is_later(at, context.now)).collect();
        let effects = self.apply(event, context);
        self.waits.extend(later_waits);
        if *event == Event::Resumed {
            self.turn_began = at;
        }
        effects
    }
}

/// The application of one event to one activity.
struct Transition<'a> {
    activity: &'a mut Activity,
    context: EventContext<'a>,
    effects: Effects,
    /// Whether the end of a turn must be confirmed before the agent counts as finished.
    needs_confirmation: bool,
}

impl<'a> Transition<'a> {
    fn new(activity: &'a mut Activity, context: EventContext<'a>) -> Self {
        Self { activity, context, effects: Effects::default(), needs_confirmation: false }
    }

    fn apply(&mut self, event: &Event) {
        self.settle_unconfirmed_end(event);
        match event {
            // `Started` must not reset the state, since some agents announce the session only after
            // its first prompt. The caller handles `Ended`.
            Event::Started | Event::Ended => {}
            // The end of the call moves the state. Its start only shows on the agent's row.
            Event::ToolStarted { .. } => {}
            Event::Prompted => self.apply_prompt(),
            // The last outcome's card stays, so that the next one replaces it without a new alert.
            Event::Resumed => self.begin_turn(),
            Event::ToolEnded { call, subagent, .. } => {
                self.end_wait_for_call(call, subagent);
                if subagent.is_none() && !self.was_just_interrupted() {
                    self.set_state(AgentState::Working);
                    if self.context.notify {
                        self.queue_notification(event);
                    } else {
                        self.effects.outdated = OutdatedCards::FromHooks;
                    }
                }
            }
            Event::Waiting(wait) => self.apply_wait(wait),
            Event::Unblocked { call: None } => {
                // The user dealt with a prompt that was showing. A subagent's prompt does not show
                // while its hook waits for an answer, so such waits stay open.
                let held = self.context.held_cards;
                self.end_waits(|wait| ends_with_turn(wait) || !held.contains(&wait.notification));
            }
            Event::Unblocked { call } => self.end_waits(|wait| wait.call == *call),
            Event::Said { message } => self.activity.deferred_message = Some(message.clone()),
            Event::TurnEnded { message, subagents } => {
                self.apply_turn_end(message.as_deref(), subagents.as_deref());
            }
            Event::SubagentStarted { id } => {
                let subagents = &mut self.activity.subagents;
                if !subagents.contains(id) && subagents.len() < Activity::MAX_TRACKED {
                    subagents.push(id.clone());
                }
            }
            Event::SubagentEnded { id, resumes, .. } => {
                self.end_waits(|wait| wait.subagent.as_ref() == Some(id));
                self.activity.subagents.retain(|other| other != id);
                self.queue_notification(event);
                if !resumes && self.activity.deferred_message.is_some() {
                    // `context.notify` was about the subagent's notification. The turn's end is
                    // notified even if that one is turned off.
                    self.context.notify = true;
                    self.finish_if_done();
                }
            }
            Event::Failed { .. } => {
                self.end_waits(ends_with_turn);
                self.set_state(AgentState::Failed);
                self.queue_notification(event);
            }
            Event::Recovered => {
                if self.activity.state == AgentState::Failed {
                    self.effects.outdated = OutdatedCards::FromHooks;
                    self.set_state(AgentState::Working);
                }
            }
            Event::Cancelled => {
                self.apply(&Event::Recovered);
                self.apply(&Event::Interrupted);
            }
            Event::Idle => {
                if self.activity.subagents.is_empty() && self.activity.state != AgentState::Failed {
                    self.return_to_prompt();
                    self.queue_notification(event);
                }
            }
            Event::Interrupted => {
                self.return_to_prompt();
                self.activity.interrupted_at = Some(self.context.now);
            }
        }
    }

    fn apply_prompt(&mut self) {
        self.end_waits(ends_with_turn);
        self.effects.outdated = OutdatedCards::All;
        // A subagent whose end was missed must not keep every later turn from finishing.
        let Activity { subagents, waits, .. } = &mut *self.activity;
        subagents.retain(|id| waits.iter().any(|wait| wait.subagent.as_ref() == Some(id)));
        self.activity.prompted_at = Some(self.context.now);
        self.activity.work_began = Some(self.context.now);
        self.begin_turn();
    }

    fn apply_wait(&mut self, wait: &Wait) {
        // An agent may remind the user of a prompt that is open, or was answered a moment ago.
        let is_reminder = wait.may_repeat && self.was_just_waiting();
        if is_reminder || self.activity.waits.len() >= Activity::MAX_TRACKED {
            return;
        }
        // If this hook was slow, the status file has already shown its prompt, as a wait without a
        // report. This wait replaces that one.
        self.end_waits(|open| open.report.is_none());
        self.effects.opens_wait = true;
        if wait.subagent.is_none() {
            self.set_state(AgentState::Working);
        }
    }

    fn apply_turn_end(&mut self, message: Option<&str>, running_subagents: Option<&[String]>) {
        // Gemini CLI reports an end after a failure, and Cursor reports a second end through Claude
        // Code's settings.
        let repeats_known_end = message.is_none()
            && matches!(self.activity.state, AgentState::Failed | AgentState::Finished)
            && self.activity.deferred_message.is_none();
        if repeats_known_end {
            return;
        }
        self.end_waits(ends_with_turn);
        if let Some(running) = running_subagents {
            self.activity.subagents = running.iter().take(Activity::MAX_TRACKED).cloned().collect();
        }
        if let Some(message) = message {
            self.activity.deferred_message = Some(message.to_owned());
        } else if self.activity.deferred_message.is_none() {
            // An empty message still records that the turn has ended.
            self.activity.deferred_message = Some(String::new());
        }
        self.finish_if_done();
    }

    /// Ends the wait that the end of this call shows to be over. Identical calls have the same
    /// `call`, so only the first matching wait ends.
    fn end_wait_for_call(&mut self, call: &Option<String>, subagent: &Option<String>) {
        let is_for_this_call = |wait: &OpenWait| {
            wait.subagent == *subagent && (wait.call.is_none() || wait.call == *call)
        };
        if let Some(index) = self.activity.waits.iter().position(is_for_this_call) {
            self.effects.ended_waits.push(self.activity.waits.remove(index));
        }
    }

    /// Ends the turn's waits and subagents without finishing the turn.
    fn return_to_prompt(&mut self) {
        self.end_waits(ends_with_turn);
        self.activity.subagents.clear();
        if self.activity.state == AgentState::Working {
            self.set_state(AgentState::Idle);
        }
    }

    /// Finishes the turn if the event shows the agent at its prompt, and forgets that end if it
    /// shows that the agent goes on.
    fn settle_unconfirmed_end(&mut self, event: &Event) {
        let Some(UnconfirmedEnd { notify }) = self.activity.unconfirmed_end else { return };
        match event {
            Event::Interrupted | Event::Idle => {
                // The turn finishes under the setting that was saved with its end, not this
                // event's.
                let event_notify = self.context.notify;
                self.context.notify = notify;
                self.finish_if_done();
                self.context.notify = event_notify;
            }
            Event::Prompted
            | Event::Resumed
            | Event::ToolEnded { subagent: None, .. }
            | Event::SubagentEnded { resumes: true, .. }
            | Event::TurnEnded { .. }
            | Event::Failed { .. } => self.activity.deferred_message = None,
            _ => return,
        }
        self.activity.unconfirmed_end = None;
    }

    fn set_state(&mut self, state: AgentState) {
        self.activity.set_state(state, self.context.now);
    }

    fn queue_notification(&mut self, event: &Event) {
        if self.context.notify {
            self.effects.events_to_notify.push(event.clone());
        }
    }

    fn end_waits(&mut self, has_ended: impl Fn(&OpenWait) -> bool) {
        let ended = self.activity.waits.extract_if(.., |wait| has_ended(wait));
        self.effects.ended_waits.extend(ended);
    }

    fn was_just_waiting(&self) -> bool {
        let is_recent = |answered_at| self.context.now.since(answered_at) < REMINDER_DELAY;
        !self.activity.waits.is_empty() || self.activity.answered_at.is_some_and(is_recent)
    }

    fn was_just_interrupted(&self) -> bool {
        let is_recent = |at| self.context.now.since(at) < CANCELLED_CALL_DELAY;
        self.activity.state == AgentState::Idle
            && self.activity.interrupted_at.is_some_and(is_recent)
    }

    fn begin_turn(&mut self) {
        if self.activity.state != AgentState::Working {
            self.activity.work_began = Some(self.context.now);
        }
        self.set_state(AgentState::Working);
        self.activity.turn_began = self.context.now;
        self.activity.interrupted_at = None;
        self.activity.deferred_message = None;
    }

    /// Finishes the turn and queues its notification, unless subagents are still working or the end
    /// needs confirmation.
    fn finish_if_done(&mut self) {
        if !self.activity.subagents.is_empty() {
            self.set_state(AgentState::Working);
            return;
        }
        if self.needs_confirmation {
            self.set_state(AgentState::Working);
            self.activity.unconfirmed_end = Some(UnconfirmedEnd { notify: self.context.notify });
            return;
        }
        self.end_waits(|_| true);
        self.set_state(AgentState::Finished);
        let message = self.activity.deferred_message.take();
        self.queue_notification(&Event::TurnEnded { message, subagents: None });
    }
}

/// Returns whether a wait is over once the main agent begins or ends a turn.
fn ends_with_turn(wait: &OpenWait) -> bool {
    wait.subagent.is_none()
}
