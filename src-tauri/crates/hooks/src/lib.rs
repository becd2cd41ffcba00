//! Holds everything that is particular to a coding agent: its hooks, its settings and its files.
//!
//! A hook is a command that an agent runs at certain points of its work; ours is `agentnotify
//! hook`. A *card* is a notification as the user's list shows it, with its buttons. [`agents`] is
//! the registry, with one module for each agent. [`protocol`] and [`install`] define what those
//! modules provide, and the other modules work for any registered agent.
//!
//! # Invariants
//!
//! - This crate never reaches a broker and starts no async runtime, so that a hook stays cheap.
//! - An agent's own files are its internals. Anything missing or unknown in them is ignored.
//! - A prompt can be approved from a card only if the card shows all that the approval grants.
//! - Uninstalling restores the user's files byte for byte, and keeps their later edits.

pub mod agents;
// Detects that the user has approved a command in the agent's own terminal.
pub mod approval;
// Checks that a terminal still shows the conversation that a reply was written for.
pub mod conversation;
// Reads what a payload shows for the agent's row, such as its task.
pub mod details;
// Detects the dialogs that only an agent's screen shows.
pub mod dialog;
pub mod install;
// Reads the JSON that an agent passes to a hook.
pub mod payload;
pub mod protocol;
// Works out which coding agent (its "runtime") a process runs under.
pub mod runtime;
// Our own files, in which hooks keep each session's state.
pub mod session_files;
// Follows an agent's own file, such as a transcript, for changes that have no hook.
pub mod status_file;
// The layouts that those files can have.
mod status_format;
// Reads the quota that Claude Code passes to its status line command.
pub mod status_line;
