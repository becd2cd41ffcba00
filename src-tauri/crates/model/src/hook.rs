//! Defines what a hook reports to the broker, in terms that are the same for every coding agent.
//!
//! A hook is the `agentnotify hook` process that a coding agent runs at each of its events. It
//! reduces the agent's payload to an [`Event`], sends that in a [`Report`], and gets a [`Receipt`].
//! If the receipt carries a question, the hook holds it: it stays running until the user answers,
//! and passes the answer to the agent.
//!
//! A wait is a prompt or a dialog at which the agent needs the user. A catch-up sends the session's
//! whole state to a broker that has missed reports.

mod details;
mod session;

pub use details::{Details, MAX_LABEL_CHARS, MAX_TASK_CHARS, SessionUsage, SessionUsageReport};
use serde::{Deserialize, Serialize};
pub use session::{HookState, OpenPrompt, ReportEffects, SessionState, Snapshot};

use crate::agent::{Activity, AgentId, Identity, ProjectInfo, Revisions};
pub use crate::agent::{Event, Wait};
use crate::location::TerminalLocation;
use crate::reply::Prompt;
use crate::text::{fits_in_chars, shorten};
use crate::turn::LastMessage;
use crate::{
    Draft, NotificationType, Priority, Question, SubmissionId, Timestamp, ValidationError, limits,
};

/// The most notifications that one event can cause: it can end a subagent, and with it the turn.
const MAX_EVENTS_TO_NOTIFY: usize = 2;
/// The timeout that is installed in an agent's settings for a hook that waits for an answer.
pub const TIMEOUT_SECONDS: u32 = 3600;
/// The longest that a hook waits, for all of its questions together. It ends before the agent would
/// kill it.
pub const MAX_HOLD_SECONDS: u64 = TIMEOUT_SECONDS as u64 - 10;
/// The installed timeout of a hook that [outlasts outages](Wait::outlasts_outages): a week.
pub const LONG_TIMEOUT_SECONDS: u32 = 7 * 24 * 3600;
/// The longest that a hook with [`LONG_TIMEOUT_SECONDS`] waits for an answer.
pub const MAX_LONG_HOLD_SECONDS: u64 = LONG_TIMEOUT_SECONDS as u64 - 10;

/// One event of one session, as its hook sends it to the broker.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[cfg_attr(feature = "openapi", schema(as = HookReport))]
pub struct Report {
    /// The id that the hook chose. It makes a retry harmless, and names the wait that this report
    /// opens.
    #[cfg_attr(feature = "openapi", schema(value_type = String))]
    pub id: SubmissionId,
    /// The session in which the event happened.
    #[cfg_attr(feature = "openapi", schema(value_type = Object))]
    pub caller: Identity,
    /// The folder, project and branch in which the agent works.
    // `place` is the field's older name, kept in the API for compatibility.
    #[serde(rename = "place")]
    pub project_info: ProjectInfo,
    /// The path of a file in which the agent shows changes that it has no hook for.
    pub status_file: Option<String>,
    /// The agent's terminal, or `None` if this hook did not look it up.
    // `seat` is the field's older name, kept in the API for compatibility.
    #[serde(rename = "seat")]
    #[cfg_attr(feature = "openapi", schema(value_type = Option<Object>))]
    pub location: Option<TerminalLocation>,
    /// What happened.
    #[cfg_attr(feature = "openapi", schema(value_type = Object))]
    pub event: Event,
    /// The [digest](crate::reply::digest) of the prompt that the event is about, by which the
    /// broker sees that a reply has arrived.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub prompt_digest: Option<String>,
    /// What else the payload shows, such as the user's prompt or the files that a tool changed.
    #[serde(default)]
    #[cfg_attr(feature = "openapi", schema(value_type = Object))]
    pub details: Details,
    /// False if the user has turned this event's notification off. The state still changes.
    pub notify: bool,
    /// Whether the hook's reply could make the agent continue instead of ending its turn.
    #[serde(default)]
    pub may_continue: bool,
    /// Whether this is a turn's last hook, and acts on [`Receipt::reply`] and
    /// [`Receipt::holds_for_reply`]. No other hook gets either.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub can_take_reply: bool,
    /// Whether the agent may continue by itself after this end of a turn. Its status file, or else
    /// [a pause](crate::agent::RuntimeKind::pause_between_turns), will confirm that it has stopped.
    #[serde(default)]
    pub will_confirm_end: bool,
    /// The session's revisions before and after this event, or `None` if the hook could not keep
    /// the session's state.
    #[cfg_attr(feature = "openapi", schema(value_type = Option<Object>))]
    pub revisions: Option<Revisions>,
    /// The session's whole state, for a broker that has missed earlier reports.
    #[cfg_attr(feature = "openapi", schema(value_type = Option<Object>))]
    pub catch_up: Option<Box<CatchUp>>,
    /// When the hook stops waiting for the receipt, and leaves the event to the next catch-up.
    ///
    /// A report can lie in a socket's buffer for as long as the broker, or the link to it, is
    /// frozen. The broker ignores it after this time, because it would otherwise treat an old event
    /// as new.
    #[serde(default)]
    pub deadline: Option<Timestamp>,
    /// When the hook sent the report, by its own machine's clock.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sent_at: Option<Timestamp>,
    /// Whether the deadline counts from [`Receipt::ignored_at`], and so is by the broker's clock.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_resent: bool,
}

/// What the broker applies in place of a report's event, when it has missed earlier reports.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct CatchUp {
    /// The session's state, to which the event has already been applied.
    pub snapshot: Snapshot,
    /// The notifications that the event caused, as far as they are still true.
    #[serde(rename = "announcements")]
    pub events_to_notify: Vec<Event>,
}

/// The broker's reply to a hook's report.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Receipt {
    /// The agent that the report was applied to.
    pub agent_id: Option<AgentId>,
    /// The question whose answer the hook is to wait for.
    pub interaction: Option<Question>,
    /// Whether the event made or changed a notification.
    pub alerted: bool,
    /// Whether the broker can show notifications on a desktop.
    pub has_desktop: bool,
    /// The text with which the agent is to continue, instead of ending its turn.
    pub wake_up: Option<String>,
    /// A queued reply with which the hook is to continue the turn. The hook reports the result.
    #[serde(default)]
    pub reply: Option<Prompt>,
    /// Whether the hook is to wait for a reply, because the user is away and the agent has no
    /// better way to take one.
    #[serde(default)]
    pub holds_for_reply: bool,
    /// True if the broker has missed reports and did nothing. The hook must send this report again,
    /// with a catch-up.
    #[serde(default)]
    pub wants_catch_up: bool,
    /// The broker's time, if it ignored the report because it may be late. A hook that receives
    /// this is still waiting, so its clock differs. It must send the report again, with a deadline
    /// counted from this time.
    #[serde(default)]
    pub ignored_at: Option<Timestamp>,
}

word_enum!(
    /// The escape sequence with which a hook makes the terminal show a notification.
    OscProtocol as "protocol" {
        /// Choose by the terminal program.
        #[default]
        Auto = "auto",
        /// OSC 777, which carries a title and a body.
        Osc777 = "osc777",
        /// OSC 9, iTerm2's sequence, which carries one text.
        Osc9 = "osc9",
        /// OSC 99, kitty's sequence.
        Osc99 = "osc99",
        /// Send no sequence.
        Off = "off",
    }
);

impl Report {
    /// The largest report that the broker accepts, as JSON.
    pub const MAX_BYTES: usize = 1 << 20;

    /// Checks that the report names a session and is within the limits on size.
    pub fn check(&self) -> Result<(), ValidationError> {
        self.caller.check()?;
        self.details.check()?;
        check_location_fields(&self.project_info, &self.status_file, &self.location)?;
        if let Some(catch_up) = &self.catch_up {
            catch_up.snapshot.check()?;
            if catch_up.events_to_notify.len() > MAX_EVENTS_TO_NOTIFY {
                return Err(ValidationError::new("the report announces too much"));
            }
        }
        if !self.caller.is_registrable() {
            return Err(ValidationError::new("the report names no session"));
        }
        if let Event::Waiting(wait) = &self.event
            && let Some(question) = &wait.question
        {
            question.check()?;
        }
        Ok(())
    }

    /// Drafts the notification that the event calls for, judging by the event alone. Returns `None`
    /// if there is none, or if it is turned off.
    pub fn draft(&self) -> Option<Draft> {
        if !self.notify {
            return None;
        }
        self.event.draft(&self.caller, &self.project_info)
    }

    /// Copies the agent's project, status file, terminal, task and title to an activity. The
    /// activity keeps the values that this report lacks.
    pub fn copy_context_to(&self, activity: &mut Activity) {
        // A `cd` in a tool call changes the agent's folder. Following that would write to the
        // database at each call, so a call sets the folder only if none is known.
        if activity.project_info.cwd.is_none() || !self.event.is_tool_call() {
            activity.project_info = self.project_info.clone();
        }
        if self.status_file.is_some() {
            activity.status_file.clone_from(&self.status_file);
        }
        if self.location.is_some() {
            activity.location.clone_from(&self.location);
        }
        self.details.copy_to(activity);
    }
}

/// Checks the sizes of the fields that say where an agent runs.
fn check_location_fields(
    ProjectInfo { cwd, root, project, branch }: &ProjectInfo,
    status_file: &Option<String>,
    location: &Option<TerminalLocation>,
) -> Result<(), ValidationError> {
    if let Some(location) = location {
        location.check()?;
    }
    const MAX_TEXT_BYTES: usize = 4096;
    let mut texts = [cwd, root, project, branch, status_file].into_iter().flatten();
    if texts.any(|text| text.len() > MAX_TEXT_BYTES) {
        return Err(ValidationError::new("a path or a name must be at most 4096 bytes"));
    }
    Ok(())
}

impl Event {
    /// Returns the message with which a turn ended, if it is too long for its notification.
    pub fn long_message(&self) -> Option<&str> {
        let (Self::TurnEnded { message: Some(text), .. } | Self::Failed { reason: text }) = self
        else {
            return None;
        };
        if fits_in_chars(text.trim(), LastMessage::MAX_SHORT_CHARS) { None } else { Some(text) }
    }

    /// Drafts this event's notification, or returns `None` for an event that has none.
    pub fn draft(&self, caller: &Identity, project_info: &ProjectInfo) -> Option<Draft> {
        // Each arm gives a type, a headline, a message and a key. Notifications with the key
        // `outcome` overwrite each other, and those with no key stand alone.
        let outcome = Some(outcome_key(caller));
        let (kind, headline, message, key) = match self {
            Self::Waiting(wait) => (wait.kind.clone(), &*wait.headline, Some(&wait.message), None),
            // The turn is not finished while its subagents work.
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
        let max_chars = match self {
            Self::Waiting(_) => limits::MESSAGE,
            _ => LastMessage::MAX_SHORT_CHARS,
        };
        let message =
            message.map(|message| fit(message, max_chars)).filter(|message| !message.is_empty());
        Some(Draft {
            message: message.unwrap_or_else(|| title.clone()),
            title,
            kind: Some(kind),
            priority: Some(Priority::Normal),
            agent: Some(runtime.kind.short_name().to_owned()),
            agent_instance: runtime.session.as_deref().map(|session| fit(session, limits::AGENT)),
            project: project_info.project.as_deref().map(|project| fit(project, limits::PROJECT)),
            key,
            cwd: project_info.cwd.clone().filter(|cwd| fits_in_chars(cwd, limits::CWD)),
            pid: runtime.process.map(|process| process.pid.into()),
            metadata: None,
        })
    }
}

/// Returns the key of the one notification that says how a session's last turn ended, so that each
/// outcome overwrites the previous one.
pub fn outcome_key(caller: &Identity) -> String {
    let session = caller.runtime.session.clone().or_else(|| caller.match_keys().into_iter().next());
    let session_hash = crate::text::sha256_hex(session.unwrap_or_default());
    format!("{}:{}", caller.runtime.kind.short_name(), &session_hash[..16])
}
