//! Defines how a request names the agent that it is about, and how the reply says which agent that
//! was.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::agent::{AgentId, Identity};

/// Identifies the inbox that a request is about: the named agent's, or else the calling session's.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(default)]
pub struct Addressee {
    /// The calling session, as the CLI reads it from its environment.
    #[cfg_attr(feature = "openapi", schema(value_type = Option<Object>))]
    pub caller: Option<Identity>,
    /// The agent that the caller named, as with `--agent`.
    pub agent_id: Option<AgentId>,
    /// Whether the command's input is a terminal, as it is when a user types the command.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub interactive: bool,
}

/// The agent that a request turned out to be about.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(default)]
pub struct ResolvedAddressee {
    /// The agent's id. Null if the request was for the user.
    pub agent_id: Option<AgentId>,
    /// Whether this request registered the calling session as an agent.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub auto_registered: bool,
    /// Reasons why the choice may not be what the caller intended.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<AddresseeWarning>,
}

/// A warning about the agent that a request was resolved to. The request still succeeded.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct AddresseeWarning {
    /// The kind of warning: `cross_session_agent`, `not_notify_capable` or `plain_shell`.
    pub code: String,
    /// The explanation, and what to do about it.
    pub message: String,
    /// The calling session's own agent. Only with `cross_session_agent`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub current_agent_id: Option<AgentId>,
    /// The agent that the caller named. Only with `cross_session_agent`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub requested_agent_id: Option<AgentId>,
}

impl AddresseeWarning {
    /// Returns the warning that no coding agent runs in the caller's terminal, so the user is the
    /// recipient.
    pub fn plain_shell() -> Self {
        Self {
            code: "plain_shell".to_owned(),
            message: "no coding agent runs here, so this reaches the user as notifications; \
                      for an inbox, give --agent ID or first run agentnotify agent register"
                .to_owned(),
            current_agent_id: None,
            requested_agent_id: None,
        }
    }

    /// Returns the warning that the caller named an agent that belongs to another session.
    pub fn cross_session(current: AgentId, requested: AgentId) -> Self {
        Self {
            code: "cross_session_agent".to_owned(),
            message: format!(
                "this session is {current}, and {requested} belongs to another; \
                 leave out --agent to use your own"
            ),
            current_agent_id: Some(current),
            requested_agent_id: Some(requested),
        }
    }

    /// Returns the warning that the agent has no terminal or webhook through which to wake it.
    pub fn not_notify_capable(agent: &AgentId) -> Self {
        Self {
            code: "not_notify_capable".to_owned(),
            message: format!(
                "nothing can wake {agent} once it is idle: that takes tmux, iTerm or a webhook"
            ),
            current_agent_id: None,
            requested_agent_id: None,
        }
    }
}

impl ResolvedAddressee {
    /// Returns one JSON object with the fields of `object` followed by the fields of `self`.
    pub fn merged_with(&self, object: &impl serde::Serialize) -> Value {
        let parts =
            [json!(object), json!(self)].map(|part| part.as_object().cloned().unwrap_or_default());
        Value::Object(parts.into_iter().flatten().collect())
    }
}
