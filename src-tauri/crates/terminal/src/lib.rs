//! The terminal that a process runs in: telling which it is, finding it again, and notifying
//! through it.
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
