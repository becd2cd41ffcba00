//! Defines an agent's turn and waits. `transition` defines what each event does to it.
//!
//! A turn runs from a prompt until the agent stops. A wait is a prompt or a dialog that needs the
//! user; several can be open at once, for parallel calls and subagents. A turn counts as finished
//! only when its subagents have finished too.
//!
//! A card is the notification that shows a wait or an outcome in the user's list. A call is a tool
//! call. An observation is an event for which no hook runs, and which is noticed some other way.
//!
//! [`Activity::apply`] changes the state and returns [`Effects`]: the cards to resolve and the
//! notifications to raise, which the caller carries out. The hooks on the agent's machine and the
//! broker both run this state machine, so the hooks' copy can replace the broker's after lost
//! reports.

mod transition;

use serde::{Deserialize, Serialize};

use super::{AgentState, Event, Revision, Wait};
use crate::location::TerminalLocation;
use crate::{NotificationId, SubmissionId, Timestamp};

/// What an agent is doing, according to its hooks and to what was observed between them.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Activity {
    /// The state of the turn. It is never `Waiting`: an agent waits if `waits` is not empty.
    pub state: AgentState,
    /// When `state` began.
    pub since: Timestamp,
    /// When the latest turn began. An observation from before this is about an earlier turn.
    pub turn_began: Timestamp,
    /// When the user last sent a prompt.
    pub prompted_at: Option<Timestamp>,
    /// When the work that leads to the next outcome began. Unlike `turn_began`, it stays when the
    /// agent resumes by itself before it has finished, as it does after each background subagent.
    #[serde(default)]
    pub work_began: Option<Timestamp>,
    /// The start of the user's last prompt, with secrets masked.
    #[serde(default)]
    pub task: Option<String>,
    /// The session's own title, or else the name of its tmux window.
    #[serde(default)]
    pub title: Option<String>,
    /// Whether the session serves a script, as in print mode, and so takes no reply.
    #[serde(default)]
    pub is_unattended: bool,
    /// The agent's last sign of life, once the broker has found it stalled.
    #[serde(default)]
    pub stalled_since: Option<Timestamp>,
    /// The folder, project and branch in which the agent works.
    // `place` is the field's older name, kept in stored states and snapshots for compatibility.
    #[serde(rename = "place")]
    pub project_info: ProjectInfo,
    /// The prompts and dialogs that need the user.
    pub waits: Vec<OpenWait>,
    /// When a wait last ended through its hook.
    pub answered_at: Option<Timestamp>,
    /// When the user stopped this turn.
    pub interrupted_at: Option<Timestamp>,
    /// The ids of the subagents that are working, as far as the agent reveals them.
    pub subagents: Vec<String>,
    /// The turn's last message, kept until the turn counts as finished. It is empty if the turn has
    /// ended without one.
    #[serde(rename = "heldBack")]
    pub deferred_message: Option<String>,
    /// Present if the turn has ended, but the agent may still continue by itself.
    pub unconfirmed_end: Option<UnconfirmedEnd>,
    /// The path of a file in which the agent shows changes that it has no hook for.
    pub status_file: Option<String>,
    /// The agent's terminal, which the user can bring to the front from its notifications.
    // `seat` is the field's older name, kept in stored states and snapshots for compatibility.
    #[serde(rename = "seat")]
    pub location: Option<TerminalLocation>,
    /// The git remotes of the folder in which the session began, as `host/path`. The broker reads
    /// them itself, once, and only for a hook that reports through the private socket.
    #[serde(default)]
    pub checkout_remotes: Option<Vec<String>>,
    /// The revision of the session's state that the broker is up to date with.
    pub revision: Option<Revision>,
}

/// The end of a turn after which the agent has not yet been seen to stop.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct UnconfirmedEnd {
    /// False when the user has turned the notification of a finished turn off.
    pub notify: bool,
}

/// Where an agent works.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ProjectInfo {
    /// The agent's working folder.
    pub cwd: Option<String>,
    /// The top folder of the checkout that contains that folder, if it is another one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub root: Option<String>,
    /// The name of the project that contains that folder.
    pub project: Option<String>,
    /// The git branch that is checked out there.
    pub branch: Option<String>,
}

/// A prompt or a dialog that the agent cannot pass without the user. Closing its card does not end
/// it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct OpenWait {
    /// The wait's card, which the approvals of one dialog share. The agent's own machine has no
    /// cards, and repeats the report's id here.
    pub notification: NotificationId,
    /// The report that opened it, by which the broker and the agent's machine both know it. A wait
    /// that only the agent's status file showed has none.
    pub report: Option<SubmissionId>,
    /// See [`Wait::call`].
    pub call: Option<String>,
    /// The subagent that waits, or `None` for the main agent.
    pub subagent: Option<String>,
    /// See [`Wait::command`].
    pub command: Option<String>,
    /// See [`Wait::outlasts_hook`].
    #[serde(default)]
    pub outlasts_hook: bool,
    /// When the wait began.
    pub since: Timestamp,
}

/// What the state machine needs to know besides the event.
#[derive(Clone, Copy)]
pub struct EventContext<'a> {
    /// The time at which the event is applied.
    pub now: Timestamp,
    /// False when the user has turned the event's notification off.
    pub notify: bool,
    /// The cards of the waits whose hooks are waiting for an answer.
    pub held_cards: &'a [NotificationId],
}

/// What the caller must do after an event has changed the state, in the order of the fields.
#[derive(Debug, Default, PartialEq)]
pub struct Effects {
    /// The waits that the event ended, whose cards are to be resolved.
    pub ended_waits: Vec<OpenWait>,
    /// Which of the agent's earlier notifications are to be resolved.
    pub outdated: OutdatedCards,
    /// The events that the user is to be notified of.
    pub events_to_notify: Vec<Event>,
    /// Whether the event's wait is a new one, which the caller opens with [`Activity::open_wait`].
    pub opens_wait: bool,
}

/// The agent's earlier notifications that an event makes obsolete.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum OutdatedCards {
    /// All of them stay.
    #[default]
    None,
    /// The notifications that the agent's hooks raised.
    FromHooks,
    /// Those, and also the notifications that the agent sent itself.
    All,
}

impl Activity {
    /// The most open waits, and the most subagents, that are tracked for one agent.
    pub const MAX_TRACKED: usize = 1000;

    /// Returns the activity of an agent that has been idle since `at`.
    pub fn new(at: Timestamp) -> Self {
        Self {
            state: AgentState::Idle,
            since: at,
            turn_began: at,
            prompted_at: None,
            work_began: None,
            task: None,
            title: None,
            is_unattended: false,
            stalled_since: None,
            project_info: ProjectInfo::default(),
            waits: Vec::new(),
            answered_at: None,
            interrupted_at: None,
            subagents: Vec::new(),
            deferred_message: None,
            unconfirmed_end: None,
            status_file: None,
            location: None,
            checkout_remotes: None,
            revision: None,
        }
    }

    /// Changes the state. If the state is the same, `since` does not change either.
    pub fn set_state(&mut self, state: AgentState, at: Timestamp) {
        if self.state != state {
            self.state = state;
            self.since = at;
        }
    }

    /// Returns whether the agent has begun something that it has not finished.
    pub fn is_in_mid_turn(&self) -> bool {
        // A waiting hook is killed when the user refuses, but also when its agent dies. Only the
        // interruption that follows a refusal distinguishes the two.
        let has_lost_its_hook = self.state == AgentState::Idle
            && self.answered_at == Some(self.since)
            && self.interrupted_at.is_none_or(|interrupted_at| interrupted_at < self.since);
        self.state == AgentState::Working || !self.waits.is_empty() || has_lost_its_hook
    }

    /// Returns whether a shared server (one process for many sessions, as Codex has) has a turn to
    /// continue after the session's terminal is gone. The server also keeps a call's prompt open,
    /// whereas any other dialog belongs to the terminal.
    pub fn outlasts_its_terminal(&self) -> bool {
        if self.waits.is_empty() {
            return self.state == AgentState::Working;
        }
        self.waits.iter().any(|wait| wait.call.is_some())
    }

    /// Returns the open wait that this report raised.
    pub fn find_wait(&self, report: &SubmissionId) -> Option<&OpenWait> {
        self.waits.iter().find(|wait| wait.report.as_ref() == Some(report))
    }

    /// Adds a wait, which the card `notification` shows.
    pub fn open_wait(
        &mut self,
        wait: &Wait,
        report: Option<SubmissionId>,
        notification: NotificationId,
        since: Timestamp,
    ) {
        self.waits.push(OpenWait {
            notification,
            report,
            call: wait.call.clone(),
            subagent: wait.subagent.clone(),
            command: wait.command.clone(),
            outlasts_hook: wait.outlasts_hook,
            since,
        });
    }

    /// Ends the wait that this card shows, because its hook was answered or killed. Unless it was a
    /// subagent's wait, the agent moves to `state`.
    pub fn end_wait(&mut self, card: NotificationId, state: AgentState, now: Timestamp) {
        let Some(index) = self.waits.iter().position(|wait| wait.notification == card) else {
            return;
        };
        self.answered_at = Some(now);
        let ended = self.waits.remove(index);
        if ended.subagent.is_none() {
            self.set_state(state, now);
            // Several hooks can die with their agent. `is_in_mid_turn` compares `since` with
            // `answered_at`, so `since` must move with each, although the state is already `Idle`.
            if state == AgentState::Idle {
                self.since = now;
            }
        }
    }
}
