//! Senses presence on macOS, from the window server's view of this login session. Neither call
//! needs a permission.

use std::time::Duration;

use agentnotify_model::location::Presence;
use objc2_core_foundation::{CFBoolean, CFDictionary, CFRetained, CFString, CFType};
use objc2_core_graphics::{
    CGEventSource, CGEventSourceStateID, CGEventType, CGSessionCopyCurrentDictionary,
};

/// Core Graphics' `kCGAnyInputEventType`.
const ANY_INPUT: CGEventType = CGEventType(u32::MAX);

/// The presence sensor for macOS.
#[derive(Default)]
pub struct SystemSensor;

impl SystemSensor {
    /// Returns the user's presence, or `Unknown` if the window server does not answer in time.
    pub async fn sense(&self, away_after: Duration) -> Presence {
        super::query_blocking(move || sense_blocking(away_after)).await.unwrap_or_default()
    }
}

#[expect(unsafe_code, reason = "Core Foundation's collections carry no types")]
fn sense_blocking(away_after: Duration) -> Presence {
    let Some(session) = CGSessionCopyCurrentDictionary() else { return Presence::Headless };
    // SAFETY: its keys are documented to be strings.
    let session = unsafe { CFRetained::cast_unchecked::<CFDictionary<CFString, CFType>>(session) };
    let flag = |key| {
        Some(session.get(&CFString::from_static_str(key))?.downcast_ref::<CFBoolean>()?.as_bool())
    };
    // `kCGSSessionOnConsoleKey` is false while another user has the screen.
    let is_locked = flag("CGSSessionScreenIsLocked") == Some(true)
        || flag("kCGSSessionOnConsoleKey") == Some(false);
    let idle = CGEventSource::seconds_since_last_event_type(
        CGEventSourceStateID::CombinedSessionState,
        ANY_INPUT,
    );
    super::presence_from(is_locked, Some(idle >= away_after.as_secs_f64()))
}
