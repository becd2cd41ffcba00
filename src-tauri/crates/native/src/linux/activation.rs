//! Carries an activation token from the click or key press that earned it to the window that opens.
//!
//! A Wayland compositor gives the keyboard only to a window that shows such a token. The desktop
//! sends it along with a click on a toast or the tray icon, or with a press of the hotkey.

use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

/// How long a token is kept. It covers the start of a webview on a busy machine.
const LIFETIME: Duration = Duration::from_secs(10);

static LATEST: Mutex<Option<(String, Instant)>> = Mutex::new(None);

/// Keeps `token` for the next window that asks for the keyboard, in place of any earlier token.
pub fn remember_token(token: String) {
    *LATEST.lock().unwrap_or_else(PoisonError::into_inner) = Some((token, Instant::now()));
}

/// Returns the latest token if it is fresh. A token works only once, so it is forgotten.
pub fn take_token() -> Option<String> {
    let (token, received_at) = LATEST.lock().unwrap_or_else(PoisonError::into_inner).take()?;
    if received_at.elapsed() < LIFETIME { Some(token) } else { None }
}
