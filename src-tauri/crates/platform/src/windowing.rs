//! Declares what finding and raising a terminal's window needs of a desktop.
//!
//! The `native` crate implements [`WindowManager`] for each kind of desktop.

use crate::tool::{ToolError, ToolRunner};

/// An ordinary window: no panel, menu or desktop background. On macOS, a whole application.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Window {
    /// The window manager's id for the window.
    pub id: String,
    /// The window's number in X11 or XWayland, which is what `WINDOWID` holds.
    pub x11_id: Option<u32>,
    /// The process that owns the window, if the window manager says.
    pub pid: Option<u32>,
    /// The text of the window's title bar.
    pub title: String,
    /// Whether the window has the keyboard.
    pub has_focus: bool,
}

/// What a terminal program tells about the tab or split that has its keyboard.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum FrontTab {
    /// The tab's device, such as `/dev/ttys003`.
    Tty(String),
    /// The folder that the tab's shell last reported. Ghostty 1.3 tells no device.
    Folder(String),
}

/// A desktop's means of listing windows and bringing one to the front.
pub trait WindowManager: Send + Sync {
    /// Returns the name that `doctor` shows, such as `sway`.
    fn name(&self) -> &'static str;

    /// Lists windows on all workspaces: at least those of the `owners`, and those whose owner is
    /// unknown.
    fn windows(&self, owners: &[u32], tools: &dyn ToolRunner) -> Result<Vec<Window>, ToolError>;

    /// Asks a window's program which tab is in front, where that is quick and shows no dialog.
    fn front_tab(&self, _window: &Window, _tools: &dyn ToolRunner) -> Option<FrontTab> {
        None
    }

    /// Shows a window and gives it the keyboard. Fails if the window manager is seen to refuse.
    fn raise(&self, window: &Window, tools: &dyn ToolRunner) -> Result<(), ToolError>;

    /// Returns how many terminals a window holds in its tabs and splits, if the desktop knows.
    fn count_terminals(&self, _window: &Window, _tools: &dyn ToolRunner) -> Option<usize> {
        None
    }
}

/// A stand-in for desktops whose windows cannot be reached. Each call fails with the given reason.
pub struct NoWindowManager(pub &'static str);

impl WindowManager for NoWindowManager {
    fn name(&self) -> &'static str {
        "none"
    }

    fn windows(&self, _: &[u32], _: &dyn ToolRunner) -> Result<Vec<Window>, ToolError> {
        Err(ToolError::new(self.0))
    }

    fn raise(&self, _: &Window, _: &dyn ToolRunner) -> Result<(), ToolError> {
        Err(ToolError::new(self.0))
    }
}
