//! Agents as the API shows them.

use serde::{Deserialize, Serialize};

use super::{
    Agent, AgentId, AgentState, Identity, RuntimeKind, Terminal, TerminalKind, TerminalTargetState,
};
use crate::{Timestamp, ValidationError, tagged_id};

pub const WEBHOOK_MODES: [&str; 2] = ["activation_only", "activation_with_items"];

word_enum!(BindingKind as "bindingKind" {
    SessionBound = "session_bound",
    #[default]
    Detached = "detached",
});

word_enum!(Liveness as "status" {
    #[default]
    Active = "active",
    Offline = "offline",
});

/// One line of the person's list of agents.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct AgentRow {
    pub agent_id: AgentId,
    /// Such as `Claude Code`.
    pub name: String,
    pub state: AgentState,
    /// Null unless `state` is `unknown`.
    #[serde(default)]
    pub last_known_state: Option<AgentState>,
    pub since: Timestamp,
    pub project: Option<String>,
    pub branch: Option<String>,
    pub cwd: Option<String>,
    /// The machine that it runs on, unless that is this one.
    pub host: Option<String>,
    #[serde(default)]
    pub can_jump: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct AgentView {
    pub agent_id: AgentId,
    pub binding_kind: BindingKind,
    pub is_current: bool,
    pub matches_current_terminal: bool,
    pub matches_current_runtime: bool,
    pub terminal_identity: Option<String>,
    /// It has a target through which it could be woken.
    pub notify_capable: bool,
    pub active_target_count: usize,
    pub offline_target_count: usize,
    pub status: Liveness,
    pub offline_since: Option<Timestamp>,
    pub runtime_kind: RuntimeKind,
    pub runtime_session_id: Option<String>,
    pub runtime_pid: Option<u32>,
    pub last_seen_at: Timestamp,
    pub item_counts: ItemCounts,
    /// It was woken too often without a word from a person.
    #[serde(default)]
    pub wake_ups_paused: bool,
    /// The machine that it runs on, unless that is this one.
    pub host: Option<String>,
    /// Null unless it is live and reports through hooks, like the next two.
    pub state: Option<AgentState>,
    pub project: Option<String>,
    pub branch: Option<String>,
    /// Null unless `state` is `unknown`.
    #[serde(default)]
    pub last_known_state: Option<AgentState>,
    /// The project that it worked in when it ended.
    pub last_project: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct AgentList {
    pub current_agent_id: Option<AgentId>,
    pub agents: Vec<AgentView>,
    /// Present, and true, when the limit left some out.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_more: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct ItemCounts {
    pub total: u64,
    pub unacked: u64,
    pub acked: u64,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Inbox {
    pub inbox_id: String,
    pub agent_id: AgentId,
}

/// A terminal that can be typed into, or a webhook.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct ActivationTarget {
    pub target_id: String,
    pub agent_id: AgentId,
    /// `terminal` or `webhook`.
    pub kind: String,
    pub status: Liveness,
    pub terminal_identity: Option<String>,
    /// Only the operator sees it, since it may hold a secret.
    pub url: Option<String>,
    pub mode: Option<String>,
    pub notify_lease_ms: u64,
    pub min_unacked_items: u64,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct RegistrationResult {
    pub agent: AgentView,
    pub terminal_target: Option<ActivationTarget>,
    pub webhook_target: Option<ActivationTarget>,
    /// `terminal`, `webhook` or `none`.
    pub activation_channel: String,
    pub inbox: Inbox,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Registration {
    /// The session to bind, as the CLI reads it from its environment.
    #[cfg_attr(feature = "openapi", schema(value_type = Option<Object>))]
    pub caller: Option<Identity>,
    pub agent_id: Option<AgentId>,
    pub force_rebind: bool,
    pub detached: bool,
    /// Needs the operator.
    pub webhook_url: Option<String>,
    pub webhook_activation_mode: Option<String>,
    pub notify_lease_ms: Option<u64>,
    pub min_unacked_items: Option<u64>,
}

impl Registration {
    pub fn check(&self) -> Result<(), ValidationError> {
        let is_url = |url: &str| {
            let rest = url.strip_prefix("https://").or(url.strip_prefix("http://"));
            url.len() <= 2048
                && !url.contains(char::is_whitespace)
                && rest.is_some_and(|rest| !rest.is_empty())
        };
        let is_unbound = self.detached || self.webhook_url.is_some();
        let problem = if is_unbound && self.agent_id.is_none() {
            "a detached agent needs an id: add --agent ID"
        } else if !is_unbound && !self.caller.as_ref().is_some_and(Identity::is_registrable) {
            "this is neither a terminal nor a coding agent's session; register with --agent ID --detached"
        } else if self.webhook_url.as_deref().is_some_and(|url| !is_url(url)) {
            "webhookUrl must be an http or https URL of at most 2048 characters"
        } else if self
            .webhook_activation_mode
            .as_ref()
            .is_some_and(|mode| !WEBHOOK_MODES.contains(&&**mode))
        {
            "webhookActivationMode must be activation_only or activation_with_items"
        } else if [self.notify_lease_ms, self.min_unacked_items]
            .iter()
            .flatten()
            .any(|n| !(1..=1 << 40).contains(n))
        {
            "notifyLeaseMs and minUnackedItems must be from 1 to 2^40"
        } else {
            return self.caller.as_ref().map_or(Ok(()), Identity::check);
        };
        Err(ValidationError::new(problem))
    }
}

impl AgentRow {
    /// Makes its state unknown, for an agent whose machine went out of reach at this time.
    pub fn mark_state_unknown(&mut self, at: Timestamp) {
        self.last_known_state = Some(self.state);
        (self.state, self.since) = (AgentState::Unknown, at.max(self.since));
    }
}

impl AgentView {
    /// Makes its state unknown, if it has one.
    pub fn mark_state_unknown(&mut self) {
        self.last_known_state = self.state;
        self.state = self.state.map(|_| AgentState::Unknown);
    }
}

impl Agent {
    /// `asking_since` is when the oldest wait began that it sent through the API.
    pub fn row(&self, asking_since: Option<Timestamp>) -> Option<AgentRow> {
        let (identity, activity) = (self.live_identity()?, self.activity.as_ref()?);
        let waiting_since = activity.waits.iter().map(|wait| wait.since).chain(asking_since).min();
        Some(AgentRow {
            agent_id: self.id.clone(),
            name: identity.runtime.kind.display_name().to_owned(),
            state: waiting_since.map_or(activity.state, |_| AgentState::Waiting),
            last_known_state: None,
            since: waiting_since.unwrap_or(activity.since),
            project: activity.project_info.project.clone(),
            branch: activity.project_info.branch.clone(),
            cwd: activity.project_info.cwd.clone(),
            host: self.remote.as_ref().map(|remote| remote.host().to_owned()),
            can_jump: activity.location.is_some(),
        })
    }

    /// Tells whether its hooks last said that it works or waits.
    pub fn is_busy(&self) -> bool {
        self.row(None)
            .is_some_and(|row| matches!(row.state, AgentState::Working | AgentState::Waiting))
    }

    /// `current` is the caller's identity, if this is the caller's agent.
    pub fn view(&self, current: Option<&Identity>, asking_since: Option<Timestamp>) -> AgentView {
        let runtime =
            self.identity.as_ref().map(|identity| identity.runtime.clone()).unwrap_or_default();
        let terminals = self.identity.as_ref().map_or(&[][..], |identity| &identity.terminals);
        let shares_terminal = |caller: &Identity| {
            caller.terminals.iter().any(|a| terminals.iter().any(|b| a.label() == b.label()))
        };
        let shares_session = |caller: &Identity| {
            runtime.session.is_some() && caller.runtime.session == runtime.session
        };
        let targets = self.targets(false);
        let active = targets.iter().filter(|target| target.status == Liveness::Active).count();
        let row = self.row(asking_since);
        AgentView {
            agent_id: self.id.clone(),
            binding_kind: self
                .live_identity()
                .map_or(BindingKind::Detached, |_| BindingKind::SessionBound),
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
            runtime_pid: runtime.process.map(|process| process.pid),
            runtime_session_id: runtime.session,
            last_seen_at: self.last_seen_at,
            item_counts: ItemCounts::default(),
            wake_ups_paused: false,
            host: self.remote.as_ref().map(|remote| remote.host().to_owned()),
            state: row.as_ref().map(|row| row.state),
            last_known_state: None,
            project: row.as_ref().and_then(|row| row.project.clone()),
            branch: row.and_then(|row| row.branch),
            last_project: self.last_project.clone(),
        }
    }

    pub fn registration_result(
        &self,
        current: Option<&Identity>,
        is_operator: bool,
    ) -> RegistrationResult {
        let targets = self.targets(is_operator);
        let of_kind = |kind| targets.iter().find(|target| target.kind == kind).cloned();
        RegistrationResult {
            agent: self.view(current, None),
            terminal_target: of_kind("terminal"),
            webhook_target: of_kind("webhook"),
            activation_channel: self
                .active_target()
                .map_or("none".to_owned(), |target| target.kind),
            inbox: self.inbox(),
        }
    }

    pub fn inbox(&self) -> Inbox {
        Inbox { inbox_id: self.part_id("inb", "inbox"), agent_id: self.id.clone() }
    }

    /// The webhook first, which displaces the terminal while it is active.
    pub fn targets(&self, is_operator: bool) -> Vec<ActivationTarget> {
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
        let webhook = self.webhook.iter().map(|webhook| ActivationTarget {
            url: is_operator.then(|| webhook.url.clone()),
            mode: Some(webhook.mode.clone().unwrap_or_else(|| WEBHOOK_MODES[0].to_owned())),
            ..target("webhook", webhook.is_offline)
        });
        let is_offline =
            self.offline_since.is_some() || self.terminal == TerminalTargetState::Offline;
        let terminal = self.wakeable_terminal().map(|terminal| ActivationTarget {
            terminal_identity: Some(terminal.label()),
            ..target("terminal", is_offline)
        });
        webhook.chain(terminal).collect()
    }

    /// The one through which it is woken.
    pub fn active_target(&self) -> Option<ActivationTarget> {
        self.targets(true).into_iter().find(|target| target.status == Liveness::Active)
    }

    /// Returns the terminal in which it can be woken. Typing takes tmux or iTerm2, an agent whose
    /// prompt we can recognise, and for another machine a link.
    pub fn wakeable_terminal(&self) -> Option<&Terminal> {
        let is_reachable = self.remote.as_ref().is_none_or(|remote| remote.link().is_some());
        let identity = self
            .identity
            .as_ref()
            .filter(|_| is_reachable && self.terminal != TerminalTargetState::Removed)?;
        match identity.runtime.kind {
            _ if identity.runtime.is_woken_by_its_server() => identity.terminals.first(),
            RuntimeKind::ClaudeCode | RuntimeKind::Codex | RuntimeKind::Unknown => {
                identity.terminals.iter().find(|terminal| terminal.kind != TerminalKind::Tty)
            }
            _ => None,
        }
    }

    pub fn notify_lease(&self) -> std::time::Duration {
        std::time::Duration::from_millis(self.notify_lease_ms.unwrap_or(600_000))
    }

    /// `Claude Code in shop`, or else its id.
    pub fn describe(&self) -> String {
        match self.row(None) {
            Some(AgentRow { project: Some(project), name, .. }) => format!("{name} in {project}"),
            _ => self.id.to_string(),
        }
    }

    fn liveness(&self) -> Liveness {
        self.offline_since.map_or(Liveness::Active, |_| Liveness::Offline)
    }

    /// The id of a part that an agent has at most one of, and keeps for life.
    fn part_id(&self, prefix: &str, part: &str) -> String {
        tagged_id(prefix, &format!("{} {} {part}", self.id, self.registered_at))
    }
}
