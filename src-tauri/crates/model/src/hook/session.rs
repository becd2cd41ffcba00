//! Defines the state of a session as the hooks keep it, in a file on the agent's own machine.
//!
//! Reports can be lost, so each hook first applies its event to this state, and tells the broker
//! which revision it started from. A broker that has another revision is sent a [`Snapshot`].
//!
//! A wait is a prompt or a dialog at which the agent needs the user. Its card is the notification
//! that shows it, and its `OpenPrompt` holds its details.

use serde::{Deserialize, Serialize};

use super::{Report, check_location_fields};
use crate::agent::{
    Activity, AgentState, Event, EventContext, Identity, OpenWait, ProcessId, Revision, Revisions,
    SessionEnd, Wait,
};
use crate::masking::mask;
use crate::question::ProposedAction;
use crate::{Id128, NotificationId, SubmissionId, Timestamp, ValidationError};

/// Everything that a session's hooks have reported, whether or not a broker received it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SessionState {
    /// The version of this state, which advances when a report changes it.
    pub revision: Revision,
    /// The number of the last revision that changed more than the waits. The broker also observes
    /// changes that have no hook, and keeps those unless it has missed this revision.
    pub turn_revision: u64,
    /// The session's identity, merged from all of its reports.
    pub caller: Identity,
    /// The session's copy of the state machine.
    pub activity: Activity,
    /// The details of each wait in `activity`.
    pub prompts: Vec<OpenPrompt>,
    /// How the session ended, or `None` while it runs.
    pub ending: Option<SessionEnd>,
}

/// What one report did to a session's state.
#[derive(Debug, Clone, PartialEq)]
pub struct ReportEffects {
    /// The state's revisions before and after the report.
    pub revisions: Revisions,
    /// The prompts that the report's event ended.
    pub ended_prompts: Vec<OpenPrompt>,
    /// The events that the user is to be notified of.
    pub events_to_notify: Vec<Event>,
    /// Whether the report opened a new wait.
    pub opened_wait: bool,
}

/// What is needed to raise a wait's card on a broker that missed the wait's report.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct OpenPrompt {
    /// The id of the report that opened the wait.
    pub report: SubmissionId,
    /// The wait, masked and without its question, whose true text only the hook has.
    pub wait: Wait,
    /// When the wait began.
    pub since: Timestamp,
    /// What the wait's hook is doing.
    pub hook: HookState,
    /// The pids of the agent's children when the wait began. None of them can be the command that
    /// awaits approval.
    pub earlier_children: Vec<u32>,
}

/// What the hook that opened a wait is doing.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum HookState {
    /// It is trying to reach a broker, and will raise the card itself.
    Reporting(ProcessId),
    /// It is waiting for the answer.
    Holding(ProcessId),
    /// It has exited, so only the terminal can take an answer.
    Gone,
}

/// A session's state, checked against its processes and files at one moment.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Snapshot {
    /// The state that the session's hooks have kept.
    pub state: SessionState,
    /// When the snapshot was taken. Like every time in it, this is by the clock of the agent's
    /// machine.
    pub taken_at: Timestamp,
    /// The last change that had no hook, and its time. The waits that it ended are left out.
    pub observation: Option<(Event, Timestamp)>,
}

impl HookState {
    /// Returns the hook's process, unless the hook has exited.
    pub fn process(self) -> Option<ProcessId> {
        match self {
            Self::Reporting(process) | Self::Holding(process) => Some(process),
            Self::Gone => None,
        }
    }
}

impl SessionState {
    /// Returns the state of a session before its first report. `origin` must be random.
    pub fn new(origin: Id128, caller: Identity, now: Timestamp) -> Self {
        Self {
            revision: Revision { origin, number: 0 },
            turn_revision: 0,
            caller,
            activity: Activity::new(now),
            prompts: Vec::new(),
            ending: None,
        }
    }

    /// Applies a report. The revision stays if nothing changes, as after most tool calls.
    pub fn apply(&mut self, report: &Report, hook: HookState, now: Timestamp) -> ReportEffects {
        let before = self.clone();
        self.caller.merge_from(&report.caller);
        report.copy_context_to(&mut self.activity);
        let held = self.held_cards();
        let context = EventContext { now, notify: report.notify, held_cards: &held };
        let effects = self.activity.apply(&report.event, context);
        // There are no cards on this machine, so the report's id stands in for the card's.
        match (&report.event, report.id.as_str().parse()) {
            (Event::Waiting(wait), Ok(id)) if effects.opens_wait => {
                self.activity.open_wait(wait, Some(report.id.clone()), id, now);
                self.prompts.push(OpenPrompt {
                    report: report.id.clone(),
                    wait: wait.without_secrets(),
                    since: now,
                    hook,
                    earlier_children: Vec::new(),
                });
            }
            (Event::Ended, _) => self.ending = Some(SessionEnd::Quit),
            _ => {}
        }
        // A tool call adds no text, and a message that is held back may be long.
        if !report.event.is_tool_call() {
            self.activity.mask_secrets();
        }
        let ended_prompts = self.drop_ended_prompts();
        // The first report always advances the revision, since 0 means that there has been none.
        let is_first_report = before.revision.number == 0;
        if *self != before || is_first_report {
            self.revision.number += 1;
            let without_waits =
                |activity: &Activity| Activity { waits: Vec::new(), ..activity.clone() };
            if without_waits(&self.activity) != without_waits(&before.activity) || is_first_report {
                self.turn_revision = self.revision.number;
            }
        }
        ReportEffects {
            revisions: Revisions { before: before.revision, after: self.revision },
            ended_prompts,
            events_to_notify: effects.events_to_notify,
            opened_wait: effects.opens_wait,
        }
    }

    /// Checks the session's processes. An exit ends the session, or leaves it without a terminal.
    pub fn note_exits(&mut self, is_running: impl Fn(ProcessId) -> bool) {
        if self.ending.is_some() {
            return;
        }
        match self.caller.detect_end(is_running) {
            Some(SessionEnd::Detached) if self.activity.outlasts_its_terminal() => {
                self.caller.leave_terminal();
                self.activity.location = None;
            }
            ending => self.ending = ending,
        }
    }

    /// Applies a change that had no hook, and that happened at `at`.
    pub fn apply_observation(&mut self, event: &Event, at: Timestamp, now: Timestamp) {
        let held = self.held_cards();
        self.activity.apply_observation(
            event,
            at,
            EventContext { now, notify: false, held_cards: &held },
        );
        self.drop_ended_prompts();
    }

    /// Ends a wait whose hook has its answer. The broker has done the same, so the revision stays.
    pub fn end_answered_wait(&mut self, report: &SubmissionId, now: Timestamp) {
        if let Some(card) = self.activity.find_wait(report).map(|wait| wait.notification) {
            self.activity.end_wait(card, AgentState::Working, now);
            self.drop_ended_prompts();
        }
    }

    /// Records what the hook of this report's wait is doing.
    pub fn set_hook_state(&mut self, report: &SubmissionId, hook: HookState) {
        if let Some(prompt) = self.prompts.iter_mut().find(|prompt| prompt.report == *report) {
            prompt.hook = hook;
        }
    }

    /// Makes this state win over the broker's, after a report whose reply was lost. The broker may
    /// have applied that report, and acted as if the hook had received the reply.
    pub fn overrule_broker(&mut self) {
        self.revision.number += 1;
        self.turn_revision = self.revision.number;
    }

    /// Lists the waits whose hooks are still running.
    fn held_cards(&self) -> Vec<NotificationId> {
        let is_held = |wait: &&OpenWait| {
            self.prompts.iter().any(|prompt| {
                wait.report.as_ref() == Some(&prompt.report) && prompt.hook != HookState::Gone
            })
        };
        self.activity.waits.iter().filter(is_held).map(|wait| wait.notification).collect()
    }

    /// Removes and returns the prompts whose waits have ended.
    fn drop_ended_prompts(&mut self) -> Vec<OpenPrompt> {
        let has_ended = |prompt: &mut OpenPrompt| self.activity.find_wait(&prompt.report).is_none();
        self.prompts.extract_if(.., has_ended).collect()
    }
}

impl Snapshot {
    /// The most bytes of snapshots that one request may carry.
    pub const MAX_BYTES: usize = 4 << 20;

    /// Takes a snapshot. It applies only the part of `observation` that ends waits, since the
    /// broker must apply the rest itself in order to notify the user.
    pub fn new(
        mut state: SessionState,
        observation: Option<(Event, Timestamp)>,
        taken_at: Timestamp,
    ) -> Self {
        if let Some((event, at)) = &observation {
            let mut observed = state.clone();
            observed.apply_observation(event, *at, taken_at);
            state.activity.waits = observed.activity.waits;
            state.prompts = observed.prompts;
        }
        Self { state, taken_at, observation }
    }

    /// Checks that the snapshot names a session, is within the limits, and has not observed a wait.
    pub fn check(&self) -> Result<(), ValidationError> {
        let SessionState { caller, activity, prompts, .. } = &self.state;
        caller.check()?;
        check_location_fields(&activity.project_info, &activity.status_file, &activity.location)?;
        let lengths = [prompts.len(), activity.waits.len(), activity.subagents.len()];
        if !caller.is_registrable() {
            Err(ValidationError::new("the snapshot names no session"))
        } else if lengths.iter().any(|length| *length > Activity::MAX_TRACKED) {
            Err(ValidationError::new("the snapshot has too many waits or subagents"))
        } else if matches!(self.observation, Some((Event::Waiting(_), _))) {
            Err(ValidationError::new("only a hook can tell of a wait"))
        } else {
            Ok(())
        }
    }

    /// Converts one of the snapshot's times to the receiver's clock, which reads `now`.
    pub fn to_receiver_time(&self, time: Timestamp, now: Timestamp) -> Timestamp {
        // Only the time's age is carried over, so the two clocks need not agree.
        now - self.taken_at.since(time)
    }
}

impl Wait {
    /// Returns the wait as it may be stored: masked, and without its question.
    fn without_secrets(&self) -> Self {
        Self {
            message: mask(&self.message).into_owned(),
            headline: mask(&self.headline).into_owned(),
            command: self.command.as_deref().map(|command| mask(command).into_owned()),
            question: None,
            action: self.action.as_ref().map(ProposedAction::masked),
            ..self.clone()
        }
    }
}
