//! End-to-end tests of the built programs, with one module for each topic. `scripts/test` builds
//! the programs first. The harness is this package's library, in `tests/src`.

#[cfg(target_os = "linux")]
mod agent_modes;
mod agent_token;
mod api;
#[cfg(target_os = "linux")]
mod approvals;
mod architecture;
#[cfg(target_os = "linux")]
mod away;
mod channels;
#[cfg(target_os = "linux")]
mod claude_mod;
mod cli;
mod config_typos;
#[cfg(target_os = "linux")]
mod conformance;
#[cfg(target_os = "linux")]
mod copilot;
mod cursor;
mod daemon;
mod damage;
#[cfg(target_os = "linux")]
mod desktop;
#[cfg(target_os = "linux")]
mod desktop_replies;
#[cfg(target_os = "linux")]
mod doctor;
#[cfg(target_os = "linux")]
mod first_run;
mod follow;
mod follow_access;
#[cfg(target_os = "linux")]
mod gemini;
#[cfg(target_os = "linux")]
mod gnome;
#[cfg(target_os = "linux")]
mod held_hooks;
mod history;
mod hooks;
#[cfg(target_os = "linux")]
mod hotkey_portal;
mod inbox;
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
mod lists;
#[cfg(target_os = "linux")]
mod login_path;
#[cfg(target_os = "linux")]
mod looking;
mod manual;
#[cfg(unix)]
mod old_hooks;
#[cfg(target_os = "linux")]
mod opencode;
#[cfg(target_os = "linux")]
mod out_of_reach;
#[cfg(target_os = "linux")]
mod outages;
#[cfg(unix)]
mod packaging;
#[cfg(target_os = "linux")]
mod plain_shell;
#[cfg(target_os = "linux")]
mod plasma;
mod questions;
mod queue;
#[cfg(target_os = "linux")]
mod quota;
#[cfg(target_os = "linux")]
mod real_agents;
#[cfg(target_os = "linux")]
mod real_codex;
mod registry;
#[cfg(target_os = "linux")]
mod releases;
#[cfg(target_os = "linux")]
mod remote_senders;
mod replies;
#[cfg(target_os = "linux")]
mod resource_limits;
mod rows;
mod secrets;
#[cfg(target_os = "linux")]
mod service;
mod settings;
mod sign_in;
#[cfg(target_os = "linux")]
mod sounds;
#[cfg(target_os = "linux")]
mod ssh_forward;
#[cfg(target_os = "linux")]
mod suspended;
#[cfg(target_os = "linux")]
mod terminal;
mod text;
mod tools;
#[cfg(target_os = "linux")]
mod tray_menu;
#[cfg(target_os = "linux")]
mod triage;
#[cfg(target_os = "linux")]
mod tui;
#[cfg(target_os = "linux")]
mod typed_replies;
mod usage;
mod waits;
#[cfg(target_os = "linux")]
mod wake_ups;
#[cfg(windows)]
mod wine;
