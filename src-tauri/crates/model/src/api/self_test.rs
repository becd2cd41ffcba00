//! Defines what the first run and `doctor --interactive` learn about the desktop.

use serde::{Deserialize, Serialize};

/// What has happened to the popover since the broker started.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct PopoverActivity {
    /// Whether it is on the screen now.
    pub is_showing: bool,
    /// How often it has come on the screen.
    pub openings: u64,
    /// How often the tray icon or its menu has asked for it.
    pub tray_clicks: u64,
    /// How often the hotkey has asked for it.
    pub hotkey_presses: u64,
}

/// Whether the system lets AgentNotify show toasts.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ToastPermission {
    /// The system's answer.
    pub state: ToastPermissionState,
    /// The state, as a clause for the user.
    pub detail: String,
    /// What the user can do about it. Null if all is well.
    pub advice: Option<String>,
}

/// The system's answer to whether it shows AgentNotify's toasts.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub enum ToastPermissionState {
    /// Toasts are shown.
    Allowed,
    /// Toasts are shown, but leave after a few seconds.
    BannersOnly,
    /// The user has not answered the system's question yet.
    NotAsked,
    /// Toasts are turned off, or nothing shows them.
    Denied,
    /// The system does not say.
    Unknown,
    /// The broker runs without a desktop.
    NoDesktop,
}
