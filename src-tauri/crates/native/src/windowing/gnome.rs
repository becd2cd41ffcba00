//! Lists and raises windows in GNOME on Wayland, through AgentNotify's extension of the Shell.

use agentnotify_platform::tool::{ToolError, ToolRunner};
use agentnotify_platform::windowing::{Window, WindowManager};
use tokio::runtime::Handle;

use crate::linux::gnome;

/// The window manager for GNOME on Wayland.
pub struct Gnome;

impl WindowManager for Gnome {
    fn name(&self) -> &'static str {
        "the GNOME extension"
    }

    fn windows(&self, owners: &[u32], tools: &dyn ToolRunner) -> Result<Vec<Window>, ToolError> {
        let listed = runtime()?.block_on(gnome::list_windows(owners, tools.time_left()))?;
        let windows = listed.into_iter().map(|(id, pid, title, has_focus)| Window {
            id: id.to_string(),
            pid: Some(pid),
            title,
            has_focus,
            ..Window::default()
        });
        Ok(windows.collect())
    }

    fn raise(&self, window: &Window, tools: &dyn ToolRunner) -> Result<(), ToolError> {
        let (Some(pid), Ok(id)) = (window.pid, window.id.parse()) else {
            return Err(ToolError::new("its window is not GNOME's"));
        };
        runtime()?.block_on(gnome::raise_window(pid, id, tools.time_left()))?;
        super::wait_for_focus(tools.time_left(), || {
            let windows = self.windows(&[pid], tools)?;
            Ok(windows.iter().any(|listed| listed.id == window.id && listed.has_focus))
        })
    }
}

/// Returns the async runtime. A window manager is always called on one of its blocking threads.
fn runtime() -> Result<Handle, ToolError> {
    Handle::try_current().map_err(ToolError::new)
}
