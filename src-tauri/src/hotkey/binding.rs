//! Defines what each system is asked to bind, and what it can answer.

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

    /// Returns the name under which a desktop remembers the shortcut.
    #[cfg(target_os = "linux")]
    pub fn id(self) -> &'static str {
        match self {
            Self::TogglePopover => "toggle",
            Self::JumpToNextWait => "jump",
        }
    }

    /// Returns the shortcut's label in a desktop's own settings.
    #[cfg(target_os = "linux")]
    pub fn description(self) -> &'static str {
        match self {
            Self::TogglePopover => "Show or hide AgentNotify",
            Self::JumpToNextWait => "Jump to the next waiting agent",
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
#[derive(Clone)]
pub struct Binding {
    pub action: Action,
    pub hotkey: HotKey,
    /// The key as the settings write it.
    pub name: String,
}

/// The receiver of what happens to bound keys. It may be called on any thread.
pub trait Listener: Send + Sync {
    /// Runs the action of a key that was pressed.
    fn pressed(&self, action: Action);

    /// Takes the binding's new state, when that changes after its first [`Outcome`].
    #[cfg(target_os = "linux")]
    fn changed(&self, binding: &Binding, grant: Grant);
}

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
    /// The user has given the shortcut another key in the desktop's own settings.
    #[cfg(target_os = "linux")]
    Replaced,
    /// The desktop knows the shortcut by this name, but tells of no key for it.
    #[cfg(target_os = "linux")]
    WithoutKey { name: String },
    /// The desktop has not answered, and may be asking the user.
    #[cfg(target_os = "linux")]
    Pending,
    /// The desktop has no way for an app to ask for a key.
    #[cfg(target_os = "linux")]
    Unsupported,
}
