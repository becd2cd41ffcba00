//! End-to-end tests of the built programs. `scripts/test` builds them first.

mod api;
mod architecture;
#[cfg(target_os = "linux")]
mod away;
#[cfg(target_os = "linux")]
mod channels;
mod cli;
#[cfg(unix)]
mod daemon;
mod damage;
#[cfg(target_os = "linux")]
mod desktop;
#[cfg(target_os = "linux")]
mod follow;
#[cfg(target_os = "linux")]
mod hooks;
#[cfg(unix)]
mod inbox;
#[cfg(target_os = "linux")]
mod inboxes;
mod install;
#[cfg(target_os = "linux")]
mod jump;
#[cfg(target_os = "linux")]
mod jump_kwin;
#[cfg(target_os = "linux")]
mod jump_sway;
#[cfg(target_os = "linux")]
mod jump_terminals;
#[cfg(target_os = "linux")]
mod lacking_desktop;
#[cfg(target_os = "linux")]
mod links;
#[cfg(target_os = "linux")]
mod looking;
#[cfg(unix)]
mod packaging;
#[cfg(unix)]
mod questions;
mod queue;
#[cfg(target_os = "linux")]
mod quota;
#[cfg(target_os = "linux")]
mod real_agents;
#[cfg(target_os = "linux")]
mod registry;
#[cfg(target_os = "linux")]
mod releases;
#[cfg(target_os = "linux")]
mod remote_senders;
#[cfg(target_os = "linux")]
mod service;
mod settings;
#[cfg(target_os = "linux")]
mod sounds;
#[cfg(target_os = "linux")]
mod ssh_forward;
#[cfg(target_os = "linux")]
mod terminal;
#[cfg(target_os = "linux")]
mod tools;
#[cfg(target_os = "linux")]
mod tui;
#[cfg(target_os = "linux")]
mod usage;
#[cfg(target_os = "linux")]
mod wake_ups;
