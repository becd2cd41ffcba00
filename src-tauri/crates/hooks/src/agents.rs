//! The adapters for the coding agents that AgentNotify supports.
//!
//! Each agent has one module here, with its hook protocol, its installer and the readers of its own
//! files. Every list of agents, in the CLI's help and errors too, is derived from [`AGENTS`].
//!
//! To add an agent, write its module, and add a line to the list in [`with_coding_agents`].

mod claude;
pub mod codex;
mod copilot;
mod cursor;
mod gemini;
mod opencode;
#[cfg(test)]
mod tests;

use agentnotify_model::agent::RuntimeKind;
use agentnotify_model::hook::Event;
use agentnotify_model::{ValidationError, wake, with_coding_agents};
use serde_json::Value;

use crate::install::Installer;
use crate::protocol::{ParsedHook, Protocol};
use crate::status_format::StatusFormat;

macro_rules! declare_agents {
    ($($variant:ident, $module:ident, $json_name:literal, $display_name:literal;)+) => {
        /// Every supported coding agent, in the order in which users see them listed.
        pub static AGENTS: &[&CodingAgent] = &[$(&$module::AGENT),+];
    };
}

with_coding_agents!(declare_agents);

/// Everything that this crate knows about one coding agent.
pub struct CodingAgent {
    /// How the agent is recognised, and how its hooks' payloads are parsed and answered.
    pub protocol: &'static Protocol,
    /// How the agent's settings are edited so that it calls our hooks.
    pub installer: &'static Installer,
    /// The format of the agent's own file that shows the changes for which no hook runs. `None`
    /// if we read no such file.
    pub(crate) status_format: Option<StatusFormat>,
}

/// Returns the registry's entry for a kind of agent. Only [`RuntimeKind::Unknown`] has none.
pub fn for_kind(kind: RuntimeKind) -> Option<&'static CodingAgent> {
    AGENTS.iter().copied().find(|agent| agent.protocol.kind == kind)
}

/// Lists every agent's hook protocol.
pub fn protocols() -> impl Iterator<Item = &'static Protocol> + Clone {
    AGENTS.iter().map(|agent| agent.protocol)
}

/// Lists every agent's installer.
pub fn installers() -> impl Iterator<Item = &'static Installer> + Clone {
    AGENTS.iter().map(|agent| agent.installer)
}

/// Finds a protocol by its agent's short name or wire name, such as `claude` or `claude-code`.
/// Letter case does not matter.
pub fn protocol_named(name: &str) -> Option<&'static Protocol> {
    let name = name.to_ascii_lowercase().replace('-', "_");
    protocols()
        .find(|protocol| name == protocol.kind.short_name() || name == protocol.kind.as_str())
}

/// Finds an installer by its agent's short name or by one of the agent's commands, such as `cursor`
/// or `cursor-agent`. Letter case does not matter.
pub fn installer_named(name: &str) -> Option<&'static Installer> {
    installers().find(|installer| {
        installer.id().eq_ignore_ascii_case(name)
            || installer.programs.iter().any(|program| program.eq_ignore_ascii_case(name))
    })
}

/// Returns the agents' short names as a phrase for help and errors: `claude, codex, … or opencode`.
pub fn names_in_prose() -> String {
    let names: Vec<_> = installers().map(Installer::id).collect();
    match names.split_last() {
        Some((last, others)) if !others.is_empty() => format!("{} or {last}", others.join(", ")),
        _ => names.concat(),
    }
}

/// Parses a hook's payload, and returns the result with the protocol of the agent that sent it.
/// Returns `None` for an event that we do not use.
///
/// That agent is `called_as`, the one named on the hook's command line, unless another agent claims
/// the payload. `event_name` is needed only if the payload names no event.
pub fn parse_hook(
    called_as: &'static Protocol,
    event_name: Option<&str>,
    payload: &Value,
) -> Result<Option<(&'static Protocol, ParsedHook)>, ValidationError> {
    let protocol =
        protocols().find(|protocol| (protocol.claims_payload)(payload)).unwrap_or(called_as);
    let event_name = event_name
        .or(payload["hook_event_name"].as_str())
        .or(payload["type"].as_str())
        .ok_or_else(|| ValidationError::new("the payload names no event"))?;
    let Some(mut parsed) = (protocol.parse)(event_name, payload)? else { return Ok(None) };

    // AgentNotify can wake an idle agent that has messages. That arrives as a prompt, though the
    // user did not type it.
    let prompt = payload["prompt"].as_str().map(protocol.typed_prompt);
    let is_wake_up = prompt.is_some_and(|prompt| prompt.starts_with(wake::PROMPT_PREFIX));
    if is_wake_up && parsed.event == Event::Prompted {
        parsed.event = Event::Resumed;
    }
    Ok(Some((protocol, parsed)))
}
