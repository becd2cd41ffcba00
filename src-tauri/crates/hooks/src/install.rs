//! Connecting coding agents to AgentNotify, by editing their settings.
//!
//! [`CodingAgent::plan_install`] and [`CodingAgent::plan_uninstall`] only read, and [`Plan::apply`] writes.
//! Nothing here prints. In a file that we share, no byte outside our own entries changes.

mod agents;
mod apply;
mod command;
mod entries;
mod error;
mod formats;
mod inspect;
mod machine;
mod manifest;
mod plan;
#[cfg(test)]
mod tests;

pub use agents::{AGENTS, CodingAgent};
pub use entries::{PartRole, SKILL_TEXT};
pub use error::InstallError;
pub use inspect::SetupProblem;
pub use machine::Machine;
pub use plan::{InstallOptions, InstallPlan, InstallTarget, PartSelection, PlannedChange};
