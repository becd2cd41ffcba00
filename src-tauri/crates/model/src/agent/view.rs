//! Defines agents as the API shows them.
//!
//! A target is a way to wake an agent when entries arrive in its inbox: its terminal or a webhook.

use serde::{Deserialize, Serialize};

use super::{
    Agent, AgentId, AgentState, Identity, Progress, RuntimeKind, Terminal, TerminalKind,
    TerminalTargetState,
};
use crate::reply_view::{Reply, ReplyAvailability, ReplyMethod};
use crate::silence::Mute;
use crate::{MINUTE, Timestamp, tagged_id};

/// What a webhook's call may carry: only the fact that entries wait (the default), or the entries
/// too.
pub const WEBHOOK_MODES: [&str; 2] = ["activation_only", "activation_with_items"];

word_enum!(
    /// Whether an agent belongs to a live session.
    BindingKind as "bindingKind" {
        /// It is bound to a session that is running.
        SessionBound = "session_bound",
        /// It has no live session, and is known only by its id.
        #[default]
        Detached = "detached",
    }
);

word_enum!(
    /// Whether an agent, or one of its targets, is in use.
    Liveness as "status" {
        /// It is in use.
        #[default]
        Active = "active",
        /// The agent's session has ended, or the target can no longer be reached.
        Offline = "offline",
    }
);

/// One line of the user's list of agents.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct AgentRow {
    /// The agent that the line is about.
    pub agent_id: AgentId,
    /// Its short name, which no other live agent has. It is accepted in place of its id.
    pub name: String,
    /// The coding agent's name, such as `Claude Code`.
    pub product: String,
    /// What the agent is doing.
    pub state: AgentState,
    /// The state before its machine went out of reach. Null unless `state` is `unknown`.
    #[serde(default)]
    pub last_known_state: Option<AgentState>,
    /// When the state began. For a waiting agent, when its oldest wait began.
    pub since: Timestamp,
    /// The project that it works in.
    pub project: Option<String>,
    /// The git branch that it works on.
    pub branch: Option<String>,
    /// Its working folder.
    pub cwd: Option<String>,
    /// The machine that it runs on. Null for this machine.
    pub host: Option<String>,
    /// Whether its terminal is known, so that a jump can be tried.
    #[serde(default)]
    pub can_jump: bool,
    /// What it works on, and how far it has come.
    #[serde(flatten)]
    pub work: AgentWork,
    /// The mute of the agent or of its project, if there is one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mute: Option<Mute>,
    /// Whether and how a reply would reach it.
    #[serde(default)]
    pub reply_availability: ReplyAvailability,
    /// Its queued and failed replies, oldest first. Only the operator sees them.
    #[serde(default)]
    pub replies: Vec<Reply>,
}

/// A registered agent in full.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct AgentView {
    /// The agent's generated or chosen id.
    pub agent_id: AgentId,
    /// Its short name, which no other live agent has. It is accepted in place of its id.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// Whether it belongs to a live session.
    pub binding_kind: BindingKind,
    /// Whether it is the agent of the session that made this request.
    pub is_current: bool,
    /// Whether it is current, and has the same terminal as the request.
    pub matches_current_terminal: bool,
    /// Whether it is current, and has the same session id as the request.
    pub matches_current_runtime: bool,
    /// Its terminal, such as `tmux:%3`.
    pub terminal_identity: Option<String>,
    /// Whether it can be woken, through an active target or through its plugin.
    pub notify_capable: bool,
    /// How many of its targets are active.
    pub active_target_count: usize,
    /// How many of its targets are offline.
    pub offline_target_count: usize,
    /// `offline` once its session has ended.
    pub status: Liveness,
    /// When its session ended.
    pub offline_since: Option<Timestamp>,
    /// The coding agent that runs its session.
    pub runtime_kind: RuntimeKind,
    /// That coding agent's name, such as `Claude Code`. Null if `runtimeKind` is `unknown`.
    #[serde(default)]
    pub product: Option<String>,
    /// The coding agent's own id for the session.
    pub runtime_session_id: Option<String>,
    /// The id of the coding agent's process, on the agent's machine.
    pub runtime_pid: Option<u32>,
    /// When it last reported, or ran a command.
    pub last_seen_at: Timestamp,
    /// How many entries its inbox holds.
    pub item_counts: ItemCounts,
    /// Whether wake-ups have stopped, because it was woken too often without a prompt from the
    /// user.
    #[serde(default)]
    pub wake_ups_paused: bool,
    /// The machine that it runs on. Null for this machine.
    pub host: Option<String>,
    /// What it is doing. Null unless it is live and reports through hooks.
    pub state: Option<AgentState>,
    /// The project that it works in. Null whenever `state` is null.
    pub project: Option<String>,
    /// The git branch that it works on. Null whenever `state` is null.
    pub branch: Option<String>,
    /// The state before its machine went out of reach. Null unless `state` is `unknown`.
    #[serde(default)]
    pub last_known_state: Option<AgentState>,
    /// The project that it worked in when it ended.
    pub last_project: Option<String>,
    /// What it works on, and how far it has come.
    #[serde(flatten)]
    pub work: AgentWork,
}

/// What an agent works on, and how far it has come. A field that it does not report is absent.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct AgentWork {
    /// The start of the user's last prompt, up to 200 characters.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub task: Option<String>,
    /// The tool that is running, in plain words, such as `Editing src/cart.rs`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub activity: Option<String>,
    /// How much of its own to-do list it has done.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub progress: Option<Progress>,
    /// How many subagents are running. Absent if none is.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub subagents: Option<u32>,
    /// How full the model's context window is, from 0 to 100.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub context_used_percent: Option<u8>,
    /// What the session has cost so far in US dollars, by the coding agent's own estimate.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cost_usd: Option<f64>,
    /// The model that it uses.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    /// When the turn that it is in began. Absent between turns.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub turn_started_at: Option<Timestamp>,
    /// Its last sign of life, if it is working and has been silent for `stalledAfterMinutes`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stalled_since: Option<Timestamp>,
}

/// The registered agents.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct AgentList {
    /// The agent of the session that made this request, if it has one.
    pub current_agent_id: Option<AgentId>,
    /// The agents, oldest first.
    pub agents: Vec<AgentView>,
    /// Present, and true, if the limit left some agents out.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_more: bool,
}

/// The request to give an agent a name.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct RenameRequest {
    /// The new name. An empty one brings the automatic name back.
    pub name: String,
}

/// The numbers of entries in an agent's inbox.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ItemCounts {
    /// All entries that are still kept.
    pub total: u64,
    /// The entries that the agent has not acknowledged.
    pub unacked: u64,
    /// The entries that the agent has acknowledged.
    pub acked: u64,
}

/// Names an agent's inbox. Each agent has exactly one.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Inbox {
    /// The inbox's id, which starts with `inb_`.
    pub inbox_id: String,
    /// The agent that owns the inbox.
    pub agent_id: AgentId,
}

/// A way to wake an agent: a terminal that can be typed into, or a webhook.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ActivationTarget {
    /// The target's id, which starts with `tgt_`.
    pub target_id: String,
    /// The agent that it wakes.
    pub agent_id: AgentId,
    /// `terminal` or `webhook`.
    pub kind: String,
    /// Only an active target is used.
    pub status: Liveness,
    /// The terminal, such as `tmux:%3`. Null for a webhook.
    pub terminal_identity: Option<String>,
    /// The webhook's URL. Only the operator sees it, since it may hold a secret.
    pub url: Option<String>,
    /// For a webhook, `activation_only` or `activation_with_items`.
    pub mode: Option<String>,
    /// How long after a wake-up the agent is left to read its inbox, in milliseconds.
    pub notify_lease_ms: u64,
    /// How many unacknowledged entries it takes to wake the agent.
    pub min_unacked_items: u64,
}

impl AgentRow {
    /// Returns the project, or else the name of the agent's working folder.
    pub fn project_or_folder(&self) -> Option<&str> {
        self.project.as_deref().or_else(|| crate::text::base_name(self.cwd.as_deref()?))
    }

    /// Marks the state as unknown, for an agent whose machine went out of reach at `at`.
    pub fn mark_state_unknown(&mut self, at: Timestamp) {
        self.last_known_state = Some(self.state);
        self.state = AgentState::Unknown;
        self.work.activity = None;
        // The unknown state began with the outage, but not before the state that it hides.
        self.since = at.max(self.since);
    }
}

impl AgentView {
    /// Marks the state as unknown, if the agent has a state.
    pub fn mark_state_unknown(&mut self) {
        self.last_known_state = self.state;
        self.work.activity = None;
        if self.state.is_some() {
            self.state = Some(AgentState::Unknown);
        }
    }
}

impl Agent {
    /// Returns the agent's line in the user's list, or `None` unless it is live and reports through
    /// hooks. `asking_since` is the start of the oldest wait that it sent through the API.
    pub fn row(&self, asking_since: Option<Timestamp>) -> Option<AgentRow> {
        let identity = self.live_identity()?;
        let activity = self.activity.as_ref()?;
        let oldest_hook_wait = activity.waits.iter().map(|wait| wait.since).min();
        let waiting_since = [oldest_hook_wait, asking_since].into_iter().flatten().min();
        Some(AgentRow {
            agent_id: self.id.clone(),
            name: self.name.clone().unwrap_or_else(|| self.id.without_prefix().to_owned()),
            product: identity.runtime.kind.display_name().to_owned(),
            state: if waiting_since.is_some() { AgentState::Waiting } else { activity.state },
            last_known_state: None,
            since: waiting_since.unwrap_or(activity.since),
            project: activity.project_info.project.clone(),
            branch: activity.project_info.branch.clone(),
            cwd: activity.project_info.cwd.clone(),
            host: self.remote.as_ref().map(|remote| remote.host().to_owned()),
            can_jump: activity.location.is_some(),
            work: AgentWork {
                task: activity.task.clone(),
                subagents: u32::try_from(activity.subagents.len()).ok().filter(|count| *count > 0),
                turn_started_at: activity
                    .work_began
                    .filter(|_| activity.state == AgentState::Working),
                stalled_since: activity.stalled_since,
                // The broker keeps the rest in memory, and fills it in.
                ..AgentWork::default()
            },
            mute: None,
            reply_availability: ReplyAvailability::default(),
            replies: Vec::new(),
        })
    }

    /// Returns whether the agent's hooks last reported that it works or waits.
    pub fn is_busy(&self) -> bool {
        self.row(None)
            .is_some_and(|row| matches!(row.state, AgentState::Working | AgentState::Waiting))
    }

    /// Describes the agent for the API, leaving the figures of its inbox for the broker to fill in.
    /// `current` is the caller's identity, if this is the caller's agent, and `row` is its row.
    pub fn view(&self, current: Option<&Identity>, row: Option<&AgentRow>) -> AgentView {
        let runtime =
            self.identity.as_ref().map(|identity| identity.runtime.clone()).unwrap_or_default();
        let terminals = self.identity.as_ref().map_or(&[][..], |identity| &identity.terminals);
        let shares_terminal = |caller: &Identity| {
            caller.terminals.iter().any(|a| terminals.iter().any(|b| a.label() == b.label()))
        };
        let shares_session = |caller: &Identity| {
            runtime.session.is_some() && caller.runtime.session == runtime.session
        };
        // The targets are only counted, so they need not have the URL that only the operator sees.
        let includes_url = false;
        let targets = self.targets(includes_url);
        let active = targets.iter().filter(|target| target.status == Liveness::Active).count();
        AgentView {
            agent_id: self.id.clone(),
            binding_kind: match self.live_identity() {
                Some(_) => BindingKind::SessionBound,
                None => BindingKind::Detached,
            },
            is_current: current.is_some(),
            matches_current_terminal: current.is_some_and(shares_terminal),
            matches_current_runtime: current.is_some_and(shares_session),
            terminal_identity: terminals.first().map(|terminal| terminal.label()),
            notify_capable: active > 0,
            active_target_count: active,
            offline_target_count: targets.len() - active,
            status: self.liveness(),
            offline_since: self.offline_since,
            runtime_kind: runtime.kind,
            product: match runtime.kind {
                RuntimeKind::Unknown => None,
                kind => Some(kind.display_name().to_owned()),
            },
            runtime_pid: runtime.process.map(|process| process.pid),
            runtime_session_id: runtime.session,
            last_seen_at: self.last_seen_at,
            item_counts: ItemCounts::default(),
            wake_ups_paused: false,
            host: self.remote.as_ref().map(|remote| remote.host().to_owned()),
            state: row.map(|row| row.state),
            last_known_state: None,
            project: row.and_then(|row| row.project.clone()),
            branch: row.and_then(|row| row.branch.clone()),
            last_project: self.last_project.clone(),
            name: self.name.clone().or_else(|| Some(row?.name.clone())),
            work: row.map(|row| row.work.clone()).unwrap_or_default(),
        }
    }

    /// Returns the ids that name the agent's inbox.
    pub fn inbox(&self) -> Inbox {
        Inbox { inbox_id: self.part_id("inb", "inbox"), agent_id: self.id.clone() }
    }

    /// Lists the ways to wake the agent. The webhook comes first, and is preferred while it is
    /// active. Of the API's callers, only the operator may see its URL.
    pub fn targets(&self, includes_url: bool) -> Vec<ActivationTarget> {
        let target = |kind: &str, is_offline| ActivationTarget {
            target_id: self.part_id("tgt", kind),
            agent_id: self.id.clone(),
            kind: kind.to_owned(),
            status: if is_offline { Liveness::Offline } else { Liveness::Active },
            terminal_identity: None,
            url: None,
            mode: None,
            notify_lease_ms: self.notify_lease().as_millis() as u64,
            min_unacked_items: self.min_unacked_items.unwrap_or(1),
        };
        let webhook = self.webhook.as_ref().map(|webhook| ActivationTarget {
            url: if includes_url { Some(webhook.url.clone()) } else { None },
            mode: Some(webhook.mode.clone().unwrap_or_else(|| WEBHOOK_MODES[0].to_owned())),
            ..target("webhook", webhook.is_offline)
        });
        let is_offline =
            self.offline_since.is_some() || self.terminal == TerminalTargetState::Offline;
        let terminal = self.wakeable_terminal().map(|terminal| ActivationTarget {
            terminal_identity: Some(terminal.label()),
            ..target("terminal", is_offline)
        });
        [webhook, terminal].into_iter().flatten().collect()
    }

    /// Returns the target through which the agent is woken, if any is active.
    pub fn active_target(&self) -> Option<ActivationTarget> {
        let includes_url = true;
        self.targets(includes_url).into_iter().find(|target| target.status == Liveness::Active)
    }

    /// Returns the terminal to which a `TypingRequest` can go. Typing needs tmux or iTerm2, an
    /// agent whose prompt can be recognised, and for another machine a link.
    pub fn typing_terminal(&self) -> Option<&Terminal> {
        let is_reachable = self.remote.as_ref().is_none_or(|remote| remote.link().is_some());
        if !is_reachable || self.terminal == TerminalTargetState::Removed {
            return None;
        }
        let identity = self.identity.as_ref()?;
        // A session that is woken through its server needs no typing, so any kind of terminal will
        // do.
        if identity.runtime.is_woken_by_its_server() {
            return identity.terminals.first();
        }
        match identity.runtime.kind {
            RuntimeKind::Opencode | RuntimeKind::Cursor => None,
            _ => identity.terminals.iter().find(|terminal| terminal.kind != TerminalKind::Tty),
        }
    }

    /// Returns the terminal in which the agent can be woken.
    pub fn wakeable_terminal(&self) -> Option<&Terminal> {
        match self.identity.as_ref()?.runtime.kind {
            // A wake-up is typed only while a transcript is at rest, and theirs are not checked.
            RuntimeKind::Gemini | RuntimeKind::Copilot => None,
            _ => self.typing_terminal(),
        }
    }

    /// Returns the way by which a reply in a `TypingRequest` would reach the agent, if any would.
    pub fn typing_method(&self) -> Option<ReplyMethod> {
        self.typing_terminal()?;
        let runtime = &self.live_identity()?.runtime;
        // Only its process can prove that the terminal still holds the agent.
        runtime.process?;
        let has_server = runtime.is_woken_by_its_server();
        Some(if has_server { ReplyMethod::Server } else { ReplyMethod::Typing })
    }

    /// Returns how long after a wake-up the agent is left to read its inbox: ten minutes by
    /// default.
    pub fn notify_lease(&self) -> std::time::Duration {
        self.notify_lease_ms.map_or(MINUTE * 10, std::time::Duration::from_millis)
    }

    /// Names the agent for the user, such as `Claude Code in shop`, or else by its id.
    pub fn describe(&self) -> String {
        match self.row(None) {
            Some(AgentRow { project: Some(project), product, .. }) => {
                format!("{product} in {project}")
            }
            _ => self.id.to_string(),
        }
    }

    fn liveness(&self) -> Liveness {
        if self.offline_since.is_some() { Liveness::Offline } else { Liveness::Active }
    }

    /// Derives the id of a part, such as the inbox, of which an agent has at most one for its life.
    fn part_id(&self, prefix: &str, part: &str) -> String {
        tagged_id(prefix, &format!("{} {} {part}", self.id, self.registered_at))
    }
}
