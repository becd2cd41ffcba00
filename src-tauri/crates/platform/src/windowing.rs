//! What finding a terminal needs of a desktop. The desktop crate has one for each kind.

use crate::tool::{ToolError, ToolRunner};

/// An ordinary window: no panel, menu or desktop background. On macOS, a whole application.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Window {
    /// What its manager calls it.
    pub id: String,
    /// Its number in X11 or XWayland, which is what `WINDOWID` holds.
    pub x11_id: Option<u32>,
    pub pid: Option<u32>,
    pub title: String,
    pub has_focus: bool,
}

pub trait WindowManager: Send + Sync {
    /// For `doctor`, such as `sway`.
    fn name(&self) -> &'static str;

    /// The windows on all workspaces: at least those of these processes, and those of unknown ones.
    fn windows(&self, owners: &[u32], tools: &dyn ToolRunner) -> Result<Vec<Window>, ToolError>;

    /// Shows it and gives it the keyboard. It is an error if the manager is seen to refuse.
    fn raise(&self, window: &Window, tools: &dyn ToolRunner) -> Result<(), ToolError>;
}

/// Where there is no way to reach windows, and why.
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
