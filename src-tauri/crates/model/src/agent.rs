//! The registry of agents. A session that reports through hooks, and the same session calling the
//! CLI, are one agent.

mod activity;
mod id;
mod identity;
mod session;
mod view;

use std::time::Duration;

pub use activity::{
    Activity, Effects, EventContext, OpenWait, OutdatedCards, ProjectInfo, UnconfirmedEnd,
};
pub use id::AgentId;
pub use identity::{Identity, ProcessId, Runtime, RuntimeKind, Terminal, TerminalKind};
use serde::{Deserialize, Serialize};
pub use session::{
    HookState, OpenPrompt, ReportEffects, Revision, Revisions, SessionEnd, SessionState, Snapshot,
};
pub use view::*;

use crate::Timestamp;
use crate::remote::RemoteId;

/// How long after an exit the agent's last hook may still report, and its terminal's other
/// processes may still end. Only then does it show whether the agent was quit or has died.
pub const EXIT_GRACE_PERIOD: Duration = Duration::from_millis(500);

/// An agent as it is stored.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Agent {
    pub id: AgentId,
    /// `None` for one that was registered as detached, or whose session was moved to another.
    pub identity: Option<Identity>,
    pub registered_at: Timestamp,
    pub last_seen_at: Timestamp,
    pub offline_since: Option<Timestamp>,
    pub webhook: Option<Webhook>,
    pub notify_lease_ms: Option<u64>,
    pub min_unacked_items: Option<u64>,
    /// `None` until a hook reports.
    pub activity: Option<Activity>,
    /// The project that it worked in when it ended.
    pub last_project: Option<String>,
    /// `None` for this machine's.
    pub remote: Option<RemoteId>,
    #[serde(default)]
    pub terminal: TerminalTargetState,
    /// It was registered only because a command needed an agent, and not by `agent register`.
    #[serde(default)]
    pub is_auto_registered: bool,
}

/// What shows the changes of an agent for which no hook runs. It all is on the agent's machine.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct WatchSpec {
    /// The agent is gone once any of these has exited.
    pub processes: Vec<ProcessId>,
    pub status_file: Option<(RuntimeKind, String)>,
    pub prompts: Option<WatchedPrompts>,
}

/// Those that an agent shows in its terminal, and whose approval only a new process tells of.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct WatchedPrompts {
    pub agent: ProcessId,
    /// Each one's call, and the start of its command.
    pub commands: Vec<(Option<String>, String)>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Webhook {
    pub url: String,
    pub mode: Option<String>,
    /// It has answered that it is gone.
    #[serde(default)]
    pub is_offline: bool,
}

/// Whether its terminal may be typed into.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum TerminalTargetState {
    #[default]
    Target,
    Offline,
    Removed,
}

word_enum!(AgentState as "state" {
    Waiting = "waiting",
    Failed = "failed",
    /// Its machine is out of reach. Only a row has this state, and it is never stored.
    Unknown = "unknown",
    Working = "working",
    Finished = "finished",
    #[default]
    Idle = "idle",
});

impl Agent {
    pub fn new(id: AgentId, identity: Option<Identity>, at: Timestamp) -> Self {
        Self {
            id,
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

    /// Tells whether it was registered without a session, and so is known only by its name.
    pub fn is_detached(&self) -> bool {
        self.identity.is_none() && self.offline_since.is_none()
    }

    /// Returns the remotes of its session's checkout, if those were recorded.
    pub fn checkout_remotes(&self) -> Option<&[String]> {
        self.activity.as_ref()?.checkout_remotes.as_deref()
    }

    /// Its identity, while that is a live session's.
    pub fn live_identity(&self) -> Option<&Identity> {
        self.identity.as_ref().filter(|_| self.offline_since.is_none())
    }
}
