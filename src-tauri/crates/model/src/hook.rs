//! What a hook tells the broker, in terms that are the same for every coding agent.

use serde::{Deserialize, Serialize};

use crate::agent::{Activity, AgentId, Identity, ProjectInfo, Revisions, Snapshot};
use crate::location::TerminalLocation;
use crate::question::QuestionContent;
use crate::text::{fits_in_chars, shorten};
use crate::{Draft, NotificationType, Priority, Question, SubmissionId, ValidationError, limits};

/// Of an agent's last message, a notification keeps this much.
pub const MAX_LAST_MESSAGE_CHARS: usize = 1000;
/// One event can end a subagent and, with it, the turn.
const MAX_ANNOUNCEMENTS: usize = 2;
/// What an agent is told to allow a hook that waits for an answer.
pub const TIMEOUT_SECONDS: u32 = 3600;
/// For all of a hook's questions together, so that it ends before the agent would end it.
pub const MAX_HOLD_SECONDS: u64 = TIMEOUT_SECONDS as u64 - 10;
/// What an agent is told to allow a hook that [outlasts outages](Wait::outlasts_outages): a week.
pub const LONG_TIMEOUT_SECONDS: u32 = 7 * 24 * 3600;
/// How long such a hook waits for an answer.
pub const MAX_LONG_HOLD_SECONDS: u64 = LONG_TIMEOUT_SECONDS as u64 - 10;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    pub id: SubmissionId,
    pub caller: Identity,
    #[serde(rename = "place")]
    pub project_info: ProjectInfo,
    pub status_file: Option<String>,
    #[serde(rename = "seat")]
    pub location: Option<TerminalLocation>,
    pub event: Event,
    /// False when the person has turned this event's notification off. It still changes the state.
    pub notify: bool,
    /// The hook's reply could keep this turn from ending.
    #[serde(default)]
    pub may_continue: bool,
    /// The agent may go on after this end of a turn. Its status file will show when it stops, or
    /// else [a pause](crate::agent::RuntimeKind::pause_between_turns) will.
    #[serde(default)]
    pub will_confirm_end: bool,
    /// `None` if the hook could not keep the session's state.
    pub revisions: Option<Revisions>,
    pub catch_up: Option<Box<CatchUp>>,
}

/// A catch-up stands in for a report's event, for a broker that has missed earlier reports.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct CatchUp {
    /// The event has been applied to it.
    pub snapshot: Snapshot,
    /// What the event gave the person to hear of, as far as that still holds.
    #[serde(rename = "announcements")]
    pub events_to_notify: Vec<Event>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum Event {
    /// A session began, or its conversation was cleared.
    Started,
    /// The person sent a prompt.
    Prompted,
    /// The agent is at work, though nobody prompted it.
    Resumed,
    /// `call` is the same as that of the wait for its permission, if there was one.
    ToolEnded {
        tool: String,
        call: Option<String>,
        subagent: Option<String>,
    },
    Waiting(Box<Wait>),
    /// The person dealt with this call's prompt in the terminal; without a call, with all of them.
    Unblocked {
        call: Option<String>,
    },
    /// A message that may turn out to be the turn's last.
    Said {
        message: String,
    },
    /// `subagents` lists those still at work, where the agent says so itself.
    TurnEnded {
        message: Option<String>,
        subagents: Option<Vec<String>>,
    },
    SubagentStarted {
        id: String,
    },
    /// `resumes` tells whether the agent takes another turn because of it.
    SubagentEnded {
        id: String,
        message: Option<String>,
        resumes: bool,
    },
    Failed {
        reason: String,
    },
    /// The failure that was last reported is over, and the agent works on.
    Recovered,
    Interrupted,
    /// The person stopped the turn, and a failure that was reported for it was only that.
    Cancelled,
    /// It has been at its prompt for a while.
    Idle,
    Ended,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Wait {
    pub kind: NotificationType,
    /// What follows the agent's name, such as `wants to run a command`.
    pub headline: String,
    pub message: String,
    pub call: Option<String>,
    pub subagent: Option<String>,
    /// The start of the command to be approved, where only its process shows that it was.
    pub command: Option<String>,
    /// It may be a second word of a wait that is known already.
    pub may_repeat: bool,
    /// Only where an answer can take effect.
    pub question: Option<QuestionContent>,
    /// The longest that the hook can wait for that.
    pub hold_seconds: u64,
    /// The agent shows no prompt of its own until the hook ends.
    #[serde(default)]
    pub withholds_prompt: bool,
    /// The agent certainly shows its own prompt meanwhile, so the hook may wait for a broker.
    #[serde(default)]
    pub outlasts_outages: bool,
    /// The agent has no prompt of its own, and goes on as soon as the hook ends.
    #[serde(default)]
    pub ends_with_hook: bool,
    /// Only a long silence suggests it, so it holds only for an agent in the middle of a turn.
    #[serde(default)]
    pub is_a_guess: bool,
    /// Other sessions share the agent's row, so a turn that begins or ends says nothing of it.
    #[serde(default)]
    pub outlasts_turns: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Receipt {
    pub agent_id: Option<AgentId>,
    pub interaction: Option<Question>,
    /// The event made or changed a notification.
    pub alerted: bool,
    /// The broker can show that on a desktop.
    pub has_desktop: bool,
    /// The turn is to go on, with these words.
    pub wake_up: Option<String>,
    /// The broker has missed reports, and did nothing. It wants this one again with a catch-up.
    #[serde(default)]
    pub wants_catch_up: bool,
}

word_enum!(
    /// Which escape sequence a hook notifies the terminal with.
    OscProtocol as "protocol" {
        #[default]
        Auto = "auto",
        Osc777 = "osc777",
        Osc9 = "osc9",
        Osc99 = "osc99",
        Off = "off",
    }
);

impl Report {
    pub const MAX_BYTES: usize = 1 << 20;

    pub fn check(&self) -> Result<(), ValidationError> {
        self.caller.check()?;
        check_location_fields(&self.project_info, &self.status_file, &self.location)?;
        if let Some(catch_up) = &self.catch_up {
            catch_up.snapshot.check()?;
            if catch_up.events_to_notify.len() > MAX_ANNOUNCEMENTS {
                return Err(ValidationError::new("the report announces too much"));
            }
        }
        match &self.event {
            _ if !self.caller.is_registrable() => {
                Err(ValidationError::new("the report names no session"))
            }
            Event::Waiting(wait) => wait.question.as_ref().map_or(Ok(()), QuestionContent::check),
            _ => Ok(()),
        }
    }

    /// The notification that this calls for, as far as the event alone tells.
    pub fn draft(&self) -> Option<Draft> {
        self.event.draft(&self.caller, &self.project_info).filter(|_| self.notify)
    }

    /// Notes in an activity where the agent is, and keeps what this report does not tell.
    pub fn copy_location_to(&self, activity: &mut Activity) {
        // A `cd` in a tool call moves the folder, and must not cost a write each time.
        if activity.project_info.cwd.is_none() || !matches!(self.event, Event::ToolEnded { .. }) {
            activity.project_info = self.project_info.clone();
        }
        if self.status_file.is_some() {
            activity.status_file.clone_from(&self.status_file);
        }
        if self.location.is_some() {
            activity.location.clone_from(&self.location);
        }
    }
}

/// Checks the sizes of what tells where an agent is.
pub(crate) fn check_location_fields(
    ProjectInfo { cwd, project, branch }: &ProjectInfo,
    status_file: &Option<String>,
    seat: &Option<TerminalLocation>,
) -> Result<(), ValidationError> {
    seat.as_ref().map(TerminalLocation::check).transpose()?;
    if [cwd, project, branch, status_file].into_iter().flatten().any(|text| text.len() > 4096) {
        return Err(ValidationError::new("a path or a name must be at most 4096 bytes"));
    }
    Ok(())
}

impl Event {
    pub fn draft(&self, caller: &Identity, place: &ProjectInfo) -> Option<Draft> {
        let outcome = Some(outcome_key(caller));
        let (kind, headline, message, key) = match self {
            Self::Waiting(wait) => (wait.kind.clone(), &*wait.headline, Some(&wait.message), None),
            Self::TurnEnded { subagents: Some(running), .. } if !running.is_empty() => return None,
            Self::TurnEnded { message, .. } => {
                (NotificationType::COMPLETED, "finished", message.as_ref(), outcome)
            }
            Self::Failed { reason } => (NotificationType::ERROR, "failed", Some(reason), outcome),
            Self::Idle => {
                (NotificationType::INPUT_REQUIRED, "is waiting for your input", None, outcome)
            }
            Self::SubagentEnded { message, .. } => (
                NotificationType::COMPLETED,
                "has a subagent that finished",
                message.as_ref(),
                None,
            ),
            Self::ToolEnded { tool, .. } => {
                (NotificationType::INFO, "used a tool", Some(tool), outcome)
            }
            _ => return None,
        };
        let runtime = &caller.runtime;
        let fit = |text: &str, max_chars| shorten(text.trim(), max_chars).into_owned();
        let title = fit(&format!("{} {headline}", runtime.kind.display_name()), limits::TITLE);
        let message = message
            .map(|message| fit(message, limits::MESSAGE))
            .filter(|message| !message.is_empty());
        Some(Draft {
            message: message.unwrap_or_else(|| title.clone()),
            title,
            kind: Some(kind),
            priority: Some(Priority::Normal),
            agent: Some(runtime.kind.short_name().to_owned()),
            agent_instance: runtime.session.as_deref().map(|session| fit(session, limits::AGENT)),
            project: place.project.as_deref().map(|project| fit(project, limits::PROJECT)),
            key,
            cwd: place.cwd.clone().filter(|cwd| fits_in_chars(cwd, limits::CWD)),
            pid: runtime.process.map(|process| process.pid.into()),
            metadata: None,
        })
    }
}

/// The key of the one notification that tells how a session's last turn ended.
pub fn outcome_key(caller: &Identity) -> String {
    let session = caller.runtime.session.clone().or_else(|| caller.match_keys().into_iter().next());
    format!(
        "{}:{}",
        caller.runtime.kind.short_name(),
        &crate::text::sha256_hex(session.unwrap_or_default())[..16]
    )
}
