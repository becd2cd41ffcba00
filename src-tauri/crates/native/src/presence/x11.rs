//! Reads the idle time on X11, through the screen saver extension.

use std::time::Duration;

use x11rb::connection::Connection;
use x11rb::protocol::screensaver::ConnectionExt;
use x11rb::rust_connection::RustConnection;

/// Returns the time since the last input, or `None` if the X server cannot be asked.
pub fn idle_time() -> Option<Duration> {
    let (server, screen) = RustConnection::connect(None).ok()?;
    let info =
        server.screensaver_query_info(server.setup().roots[screen].root).ok()?.reply().ok()?;
    Some(Duration::from_millis(info.ms_since_user_input.into()))
}
