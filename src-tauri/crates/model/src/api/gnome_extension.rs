//! Describes the state of AgentNotify's extension of GNOME Shell.

use serde::{Deserialize, Serialize};

/// The state of the extension through which GNOME on Wayland raises and places windows.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct GnomeExtension {
    /// How far the extension is from working.
    pub state: GnomeExtensionState,
    /// The state in words.
    pub detail: String,
    /// What the user must do that installing cannot. Null if there is nothing.
    pub remedy: Option<String>,
}

/// How far the extension is from working.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub enum GnomeExtensionState {
    /// The desktop is not GNOME on Wayland.
    Unneeded,
    /// Its files are not there.
    NotInstalled,
    /// Its files are for another version of AgentNotify or of GNOME. Installing replaces them.
    Outdated,
    /// The user turned it off. Installing turns it on.
    TurnedOff,
    /// GNOME will load it at the next login.
    NeedsLogin,
    /// GNOME will not or cannot run it.
    Blocked,
    /// GNOME runs it.
    Active,
}
