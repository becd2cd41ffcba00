//! Describes who sends a notification: what a caller claims, and what the broker knows.

use std::sync::Arc;

use agentnotify_model::Scope;
use agentnotify_model::agent::{Agent, AgentId, Identity};
use agentnotify_model::location::TerminalLocation;
use agentnotify_model::question::Caution;
use agentnotify_model::remote::{KeyNamespace, RemoteId};
use agentnotify_model::turn::TurnSummary;
use agentnotify_platform::host_name;

/// Where a caller of the API runs.
#[derive(Debug, Clone, Default)]
pub struct Origin {
    /// The session that the caller claims to run in, which links the notification to an agent.
    pub session: Option<Identity>,
    /// The terminal that the caller claims to run in, so that the user can later jump to it.
    pub location: Option<TerminalLocation>,
    /// The caller's machine, unless that is this one. Only a [`RemoteSender`](crate::RemoteSender)
    /// sets this; the caller cannot.
    pub remote: Option<RemoteId>,
}

/// What the broker knows about a notification's sender, beyond the draft.
#[derive(Clone, Default)]
pub(crate) struct Sender {
    /// The namespace in which the sender's keys are looked up.
    pub namespace: KeyNamespace,
    /// The sender's registered agent, if it has one.
    pub agent: Option<AgentId>,
    /// That agent's name.
    pub agent_name: Option<String>,
    /// The start of the last prompt that the user gave that agent.
    pub task: Option<String>,
    /// The turn whose end the notification reports.
    pub turn: Option<TurnSummary>,
    /// The cautions of the request for permission that the notification shows.
    pub cautions: Vec<Caution>,
    /// The git branch on which that agent works.
    pub branch: Option<String>,
    /// The terminal to which a jump leads.
    pub location: Option<Arc<TerminalLocation>>,
}

/// Describes an agent as the sender of notifications in `scope`.
pub(crate) fn sender_for_agent(agent: &Agent, scope: Scope) -> Sender {
    let branch = agent.activity.as_ref().and_then(|activity| activity.project_info.branch.clone());
    let location =
        agent.activity.as_ref().and_then(|activity| activity.location.clone()).map(Arc::new);
    let namespace = KeyNamespace { scope, remote: agent.remote.clone() };
    Sender {
        namespace,
        agent: Some(agent.id.clone()),
        agent_name: agent.name.clone(),
        task: agent.activity.as_ref().and_then(|activity| activity.task.clone()),
        turn: None,
        cautions: Vec::new(),
        branch,
        location,
    }
}

/// Keeps a location only if it is on this machine, or is marked as a remote sender's. Another
/// machine's pids and paths would otherwise be mistaken for local ones.
pub(crate) fn reachable_location(location: Option<TerminalLocation>) -> Option<TerminalLocation> {
    location.filter(|location| location.machine == host_name() || location.remote().is_some())
}
