//! Defines agents. An agent is one session of a coding agent, or a name registered without a
//! session.
//!
//! A session that reports through hooks, and the same session calling the CLI, are one [`Agent`].
//! Its [`Identity`] is how it is recognised, and its [`Activity`] is what it is doing.
//!
//! An agent has an inbox of messages and events. To wake it is to prompt it to read that inbox,
//! through a target: its terminal or a webhook.

mod activity;
mod event;
mod identity;
mod name;
mod progress;
mod registration;
mod revision;
mod runtime_kind;
mod session_end;
mod view;
mod watched_screen;

use std::time::Duration;

pub use activity::{
    Activity, Effects, EventContext, OpenWait, OutdatedCards, ProjectInfo, UnconfirmedEnd,
};
pub use event::{Event, Wait};
pub use identity::{Identity, Runtime, Terminal, TerminalKind};
pub use name::{NameSource, check_name};
pub use progress::Progress;
pub use registration::{Registration, RegistrationResult};
pub use revision::{Revision, Revisions};
pub use runtime_kind::RuntimeKind;
use serde::{Deserialize, Serialize};
pub use session_end::SessionEnd;
pub use view::*;
pub use watched_screen::{DIALOG_CALL, ExpectedChange, WatchedScreen};

use crate::Timestamp;
pub use crate::agent_id::AgentId;
pub use crate::process_id::ProcessId;
use crate::remote::RemoteId;

/// How long after an exit the agent's last hook may still report, and its terminal's other
/// processes may still end. Only after this is it clear whether the agent was quit or has died.
pub const EXIT_GRACE_PERIOD: Duration = Duration::from_millis(500);

/// An agent as the broker stores it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Agent {
    /// The agent's generated or chosen id.
    pub id: AgentId,
    /// The short name by which the user knows it. No other live agent has the same.
    #[serde(default)]
    pub name: Option<String>,
    /// What `name` was made from. An automatic name changes when its source does.
    #[serde(default)]
    pub name_source: Option<NameSource>,
    /// The session that it is bound to. `None` if it was registered as detached, or if its session
    /// was moved to another agent.
    pub identity: Option<Identity>,
    /// When the broker first knew of it.
    pub registered_at: Timestamp,
    /// The time of its last call, as of the last time that it was saved.
    pub last_seen_at: Timestamp,
    /// When its session ended, or `None` if it has not.
    pub offline_since: Option<Timestamp>,
    /// The URL through which it is woken, if it has one.
    pub webhook: Option<Webhook>,
    /// How long after a wake-up it is left to read its inbox, if not the default of
    /// [`Self::notify_lease`].
    pub notify_lease_ms: Option<u64>,
    /// How many unacknowledged entries its inbox must hold before it is woken. The default is 1.
    pub min_unacked_items: Option<u64>,
    /// What it is doing. `None` until a hook reports, and after its session ends.
    pub activity: Option<Activity>,
    /// The project that it worked in when its session ended.
    pub last_project: Option<String>,
    /// The machine that it runs on, or `None` for this machine.
    pub remote: Option<RemoteId>,
    /// Whether it may be woken through its terminal.
    #[serde(default)]
    pub terminal: TerminalTargetState,
    /// Whether it was registered only because a command needed an agent, and not by `agent
    /// register`.
    #[serde(default)]
    pub is_auto_registered: bool,
}

/// What to watch on an agent's own machine, to notice the changes for which no hook runs.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct WatchSpec {
    /// The processes that the session depends on. The exit of any one usually ends it.
    pub processes: Vec<ProcessId>,
    /// The coding agent's kind, and the path of the file in which it shows its status.
    pub status_file: Option<(RuntimeKind, String)>,
    /// The permission prompts whose approval has to be detected.
    pub prompts: Option<WatchedPrompts>,
    /// The screen on which a dialog may open or close.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub screen: Option<WatchedScreen>,
}

/// The prompts that an agent shows in its terminal, whose approval shows only as a new process.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct WatchedPrompts {
    /// The agent's process, under which an approved command will start.
    pub agent: ProcessId,
    /// For each prompt, the id of its call and the start of its command.
    pub commands: Vec<(Option<String>, String)>,
}

/// A URL that the broker calls to wake an agent.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Webhook {
    /// The URL to call. It may contain a secret.
    pub url: String,
    /// One of [`WEBHOOK_MODES`]. `None` means the first.
    pub mode: Option<String>,
    /// Whether the endpoint has answered that it is gone.
    #[serde(default)]
    pub is_offline: bool,
}

/// Whether an agent's terminal may be typed into, to wake the agent.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum TerminalTargetState {
    /// It may be typed into.
    #[default]
    Target,
    /// It is listed as a target, but is not used until it is resumed.
    Offline,
    /// It has been removed from the agent's targets.
    Removed,
}

word_enum!(
    /// What an agent is doing. The user's list sorts agents in this order.
    AgentState as "state" {
        /// It needs the user.
        Waiting = "waiting",
        /// Its last turn ended in an error.
        Failed = "failed",
        /// Its machine is out of reach. This state is only shown, and never stored.
        Unknown = "unknown",
        /// It is in the middle of a turn.
        Working = "working",
        /// It has completed its turn.
        Finished = "finished",
        /// It is at its prompt, before any turn or after an interruption.
        #[default]
        Idle = "idle",
    }
);

impl Agent {
    /// Makes an agent that is registered at `at`, and has no activity yet.
    pub fn new(id: AgentId, identity: Option<Identity>, at: Timestamp) -> Self {
        Self {
            id,
            name: None,
            name_source: None,
            remote: identity.as_ref().and_then(Identity::remote),
            identity,
            registered_at: at,
            last_seen_at: at,
            offline_since: None,
            webhook: None,
            notify_lease_ms: None,
            min_unacked_items: None,
            activity: None,
            last_project: None,
            terminal: TerminalTargetState::Target,
            is_auto_registered: false,
        }
    }

    /// Returns whether the agent was registered without a session, and so is known only by its
    /// name.
    pub fn is_detached(&self) -> bool {
        self.identity.is_none() && self.offline_since.is_none()
    }

    /// Returns whether the agent's status file is watched. If its process cannot be seen, as in a
    /// container, then its files cannot be seen either.
    pub fn is_status_file_watched(&self) -> bool {
        !matches!(self.remote, Some(RemoteId::Unlinked { .. }))
            && self.live_identity().is_some_and(|identity| identity.runtime.process.is_some())
    }

    /// Returns the git remotes of the session's checkout, if they were recorded.
    pub fn checkout_remotes(&self) -> Option<&[String]> {
        self.activity.as_ref()?.checkout_remotes.as_deref()
    }

    /// Makes an offline agent live again. It loses its name, which another agent may have by now.
    pub fn revive(&mut self) {
        if self.offline_since.take().is_some() {
            self.name = None;
            self.name_source = None;
        }
    }

    /// Returns the agent's last sign of life, if it has been marked as stalled.
    pub fn stalled_since(&self) -> Option<Timestamp> {
        self.activity.as_ref()?.stalled_since
    }

    /// Returns whether the agent is in a turn, and waits at no prompt that a hook has reported.
    pub fn is_working(&self) -> bool {
        self.activity.as_ref().is_some_and(|activity| {
            activity.state == AgentState::Working && activity.waits.is_empty()
        })
    }

    /// Returns the agent's identity, or `None` if it is detached or offline.
    pub fn live_identity(&self) -> Option<&Identity> {
        if self.offline_since.is_some() {
            return None;
        }
        self.identity.as_ref()
    }
}
