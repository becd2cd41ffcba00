//! Holds everything that is particular to a coding agent: its hooks, its settings and its files.
//!
//! A hook is a command that an agent runs at certain points of its work; ours is `agentnotify
//! hook`. [`agents`] is the registry, with one module for each agent. [`protocol`] and [`install`]
//! define what those modules provide, and the other modules work for any registered agent.
//!
//! # Invariants
//!
//! - This crate never reaches a broker and starts no async runtime, so that a hook stays cheap.
//! - An agent's own files are its internals. Anything missing or unknown in them is ignored.
//! - A prompt can be approved from a card only if the card shows all that the approval grants.
//! - Uninstalling restores the user's files byte for byte, and keeps their later edits.

pub mod agents;
pub mod approval;
pub mod install;
pub mod payload;
pub mod protocol;
pub mod runtime;
pub mod session_files;
pub mod status_file;
mod status_format;
pub mod status_line;
