//! Lists and raises windows in KDE on Wayland, where only a script inside KWin may do so.
//!
//! For each query, `windows.js` is loaded into KWin, reports the windows over the session bus, and
//! is unloaded.

pub mod popover;
mod script;

use std::sync::{Mutex, PoisonError, mpsc};
use std::time::{Duration, Instant};

use agentnotify_platform::tool::{ToolError, ToolRunner};
use agentnotify_platform::windowing::{Window, WindowManager};
use script::{START_LOCK, Script};
use serde::Deserialize;
use serde_json::json;
use tokio::time::timeout;

/// How long a list of windows is reused. A script is slow to start, and the check of one pane in
/// tmux asks for the list twice.
const LIST_LIFETIME: Duration = Duration::from_millis(100);

/// The latest list of windows, and when it came.
static LATEST: Mutex<Option<(Vec<Window>, Instant)>> = Mutex::new(None);

/// The window manager for KDE Plasma on Wayland.
pub struct KWin;

impl WindowManager for KWin {
    fn name(&self) -> &'static str {
        "KWin"
    }

    fn windows(&self, _: &[u32], tools: &dyn ToolRunner) -> Result<Vec<Window>, ToolError> {
        let latest = LATEST.lock().unwrap_or_else(PoisonError::into_inner).clone();
        match latest {
            Some((windows, listed_at)) if listed_at.elapsed() < LIST_LIFETIME => Ok(windows),
            _ => query_kwin(None, tools.time_left()),
        }
    }

    fn raise(&self, window: &Window, tools: &dyn ToolRunner) -> Result<(), ToolError> {
        // Only the first query asks KWin to raise the window. Later ones only check the focus.
        let mut id_to_raise = Some(window.id.clone());
        super::wait_for_focus(tools.time_left(), || {
            let windows = query_kwin(id_to_raise.take(), tools.time_left())?;
            Ok(windows.iter().any(|listed| listed.id == window.id && listed.has_focus))
        })
    }
}

fn parse_windows(report: &str) -> Result<Vec<Window>, ToolError> {
    #[derive(Deserialize)]
    struct ReportedWindow {
        id: String,
        pid: i64,
        title: String,
        active: bool,
    }
    let reported: Vec<ReportedWindow> = super::parse_reply("KWin", report)?;
    let windows = reported.into_iter().map(|window| Window {
        id: window.id,
        x11_id: None,
        pid: window.pid.try_into().ok(),
        title: window.title,
        has_focus: window.active,
    });
    Ok(windows.collect())
}

/// Runs the script, optionally raising a window, and returns the windows. The script runs in a
/// task, so that it is unloaded even if the caller has given up.
fn query_kwin(id_to_raise: Option<String>, time_left: Duration) -> Result<Vec<Window>, ToolError> {
    let now = std::time::UNIX_EPOCH.elapsed().unwrap_or_default();
    // After `until`, in Unix milliseconds, the script must not move the focus.
    let request = json!({"raise": id_to_raise, "until": (now + time_left).as_millis()});
    let (sender, report) = mpsc::channel();
    tokio::runtime::Handle::try_current().map_err(ToolError::new)?.spawn(async move {
        let Ok(_guard) = timeout(time_left, START_LOCK.lock()).await else { return };
        match Script::new(include_str!("kwin/windows.js"), &request).await {
            Ok(mut script) => {
                let _ = sender.send(script.start().await);
                script.unload().await;
            }
            Err(error) => drop(sender.send(Err(error))),
        }
    });
    let report =
        report.recv_timeout(time_left).map_err(|_| ToolError::new("KWin did not answer in time"));
    let report = report?.map_err(|cause| ToolError::new(format!("could not ask KWin: {cause}")))?;
    let windows = parse_windows(&report)?;
    *LATEST.lock().unwrap_or_else(PoisonError::into_inner) =
        Some((windows.clone(), Instant::now()));
    Ok(windows)
}

#[cfg(test)]
mod tests {
    use super::super::HOSTILE_TITLE;
    use super::*;

    #[test]
    fn a_report_becomes_windows() {
        let report = json!([{"id": "{a}", "pid": -1, "title": HOSTILE_TITLE, "active": true}]);
        let (id, title) = ("{a}".into(), HOSTILE_TITLE.into());
        let window = Window { id, title, has_focus: true, ..Window::default() };
        assert_eq!(parse_windows(&report.to_string()), Ok(vec![window]));
    }
}
