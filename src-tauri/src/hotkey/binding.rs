//! Defines what each system is asked to bind, and what it can answer.

use std::sync::Arc;

use global_hotkey::hotkey::HotKey;

/// What a hotkey does.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Action {
    TogglePopover,
    JumpToNextWait,
}

impl Action {
    /// Returns the name of this hotkey's line in `doctor`.
    pub fn check_name(self) -> &'static str {
        match self {
            Self::TogglePopover => "hotkey",
            Self::JumpToNextWait => "jump hotkey",
        }
    }

    /// Returns the command that the user can bind by hand instead.
    pub fn command(self) -> &'static str {
        match self {
            Self::TogglePopover => "agentnotify open",
            Self::JumpToNextWait => "agentnotify jump --next",
        }
    }
}

/// A key and the action that it should run.
pub struct Binding {
    pub action: Action,
    pub hotkey: HotKey,
    /// The key as the settings write it.
    pub name: String,
}

/// The callback for each press of a bound key. It may be called on any thread.
pub type OnPress = Arc<dyn Fn(Action) + Send + Sync>;

/// What became of a [`Binding`]. The error tells the user why the key is not available.
pub type Outcome = Result<Grant, String>;

/// How the system has bound a key.
#[derive(Clone)]
pub enum Grant {
    /// The key is the one that was asked for.
    AsAsked,
    /// The desktop has the last word on the key, and describes its choice like this.
    #[cfg(target_os = "linux")]
    Described(String),
    /// The desktop knows the shortcut by this id, but names no key for it.
    #[cfg(target_os = "linux")]
    WithoutKey { id: String },
}
