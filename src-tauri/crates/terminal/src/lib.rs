//! Identifies the terminal that a process runs in, finds it again, notifies through it and types
//! into it.
//!
//! A sender records its [`location`]. Later, [`jump()`] and [`check_focus`] follow that record
//! through any multiplexers to a desktop window, with one module in [`programs`] for each terminal
//! program.
//!
//! Nothing here starts a runtime, and every other program that it runs has a deadline.

mod identify;
mod jump;
pub mod location;
pub mod osc;
pub mod programs;
mod remote_shell;
mod route;
mod typing;

pub use identify::{identify, identify_process};
pub use jump::{check_focus, far_panes, jump};
pub use remote_shell::RemoteShell;
pub use typing::{TYPING_TIMEOUT, type_if_idle};
