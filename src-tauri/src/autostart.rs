//! Keeps the system's login entry as `launchAtStartup` says.

use agentnotify_broker::Broker;
use agentnotify_model::api::Check;
use agentnotify_native::DesktopError;
use agentnotify_native::autostart::{Autostart, EntryState};

const CHECK_NAME: &str = "start at login";

/// Applies the setting at start and on each change, and reports the result to `doctor`.
pub async fn follow_settings(broker: Broker) {
    let mut setting = broker.settings().watch(|config| config.launch_at_startup);
    let mut is_change = false;
    loop {
        let enabled = setting.next().await;
        let check = Autostart::for_current_exe(broker.dir())
            .and_then(|entry| apply(&entry, enabled, is_change));
        broker.checks().report(check.unwrap_or_else(|error| {
            let remedy = "Add agentnotify-desktop to the system's login items yourself.";
            Check::failed(CHECK_NAME, error.to_string(), remedy)
        }));
        is_change = true;
    }
}

/// Writes or removes the entry if it differs from the setting. An entry that the user has turned
/// off in the system's settings stays off, unless they have just turned our setting on.
fn apply(entry: &Autostart, enabled: bool, is_change: bool) -> Result<Check, DesktopError> {
    let state = entry.state();
    if !enabled {
        if state != EntryState::Absent {
            entry.remove()?;
        }
        return Ok(Check::ok(CHECK_NAME, "off"));
    }
    if state == EntryState::TurnedOff && !is_change {
        return Ok(Check::warning(
            CHECK_NAME,
            "it is turned off in the system's own settings",
            "To start at login, turn the setting off and on again in AgentNotify.",
        ));
    }
    if entry.is_program_temporary() {
        return Ok(Check::warning(
            CHECK_NAME,
            "the app runs from a disk image or a temporary copy, which is gone at the next login",
            "Drag AgentNotify to Applications in the Finder, and start it from there.",
        ));
    }
    if state != EntryState::Current {
        entry.write()?;
    }
    Ok(Check::ok(CHECK_NAME, "on"))
}
