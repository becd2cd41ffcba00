//! Has KWin place the popover, since on Wayland a window cannot choose its own position.

use std::time::Duration;

use serde_json::json;
use tokio::sync::oneshot;
use tokio::time::timeout;

use super::script::{START_LOCK, Script};
use crate::linux::session::{Compositor, SessionKind};

/// How long the popover is kept back for a KWin that does not answer.
const START_TIMEOUT: Duration = Duration::from_secs(2);
/// How long the script stays in KWin if the window never comes.
const WINDOW_TIMEOUT: Duration = Duration::from_secs(30);

/// Asks KWin to put this process's window of that `width` beside the tray as soon as it shows, and
/// to give it the keyboard. `click` is where the icon was clicked. On other desktops, does nothing.
pub async fn place_popover_in_kwin(width: f64, click: Option<(f64, f64)>) {
    if SessionKind::current() != SessionKind::Wayland(Compositor::KWin) {
        return;
    }
    let click = click.map(|(x, y)| json!({"x": x, "y": y}));
    let request = json!({"pid": std::process::id(), "width": width, "click": click});
    let (starting, started) = oneshot::channel::<()>();
    tokio::spawn(async move {
        let Ok(mut script) = Script::new(include_str!("popover.js"), &request).await else {
            return;
        };
        let guard = START_LOCK.lock().await;
        let is_waiting = script.start().await.is_ok();
        drop((guard, starting));
        if is_waiting {
            let _ = timeout(WINDOW_TIMEOUT, script.next_report()).await;
        }
        script.unload().await;
    });
    let _ = timeout(START_TIMEOUT, started).await;
}
