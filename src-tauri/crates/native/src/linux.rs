//! Talks to the D-Bus services that only Linux needs: the portals for dark mode and global
//! shortcuts, and the panel that hosts tray icons.

pub mod activation;
pub mod appearance;
pub(crate) mod bus;
pub(crate) mod session;
pub mod shortcut;
pub mod tray_host;
