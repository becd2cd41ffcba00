//! Identifies the terminal that a process runs in, finds it again, notifies through it and types
//! into it.
//!
//! A sender is a program that sends a notification. It records its [`location`]. Later, [`jump()`],
//! which brings the terminal to the front, and [`check_focus`] follow that record through any
//! multiplexers to a desktop window, with one module in [`programs`] for each terminal program.
//!
//! Nothing here starts an async runtime, and every other program that it runs has a deadline.

// Reads the text that a tmux pane shows.
mod capture;
mod folder_marker;
pub mod gnome_extension;
mod identify;
mod jump;
pub mod location;
// Escape sequences that make a terminal show a notification.
pub mod osc;
mod processes;
pub mod programs;
// Finds the local terminal that is connected to another machine.
mod remote_shell;
// Finds the window and the nested panes that lead to a process.
mod route;
mod tabs;
// Submits a wake-up or a reply by typing it into an idle agent's terminal.
mod typing;
mod windows_console;

pub use capture::capture_screen;
pub use identify::{identify, identify_process};
pub use jump::{check_focus, far_panes, jump};
pub use remote_shell::RemoteShell;
pub use typing::{ConversationCheck, TYPING_TIMEOUT, type_if_idle};
