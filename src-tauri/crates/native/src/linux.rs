//! Talks to the D-Bus services that only Linux needs: the portals for dark mode and global
//! shortcuts, and the panel that hosts tray icons.

pub mod activation;
pub mod app_entry;
pub mod appearance;
pub(crate) mod bus;
pub mod gnome;
pub mod kde_shortcuts;
pub(crate) mod session;
pub mod shortcut;
pub mod tray_host;
