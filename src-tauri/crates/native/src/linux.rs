//! Services of the session bus that the other systems need no help with.

pub mod appearance;
pub(crate) mod bus;
pub(crate) mod session;
pub mod shortcut;
pub mod tray_host;
