//! Keeps the system's login entry as `launchAtStartup` says.

use agentnotify_broker::Broker;
use agentnotify_model::api::Check;
use agentnotify_native::autostart::Autostart;

const CHECK_NAME: &str = "start at login";

/// Applies the setting at start and on each change, and reports the result to `doctor`.
pub async fn follow_settings(broker: Broker) {
    let mut setting = broker.settings().watch(|config| config.launch_at_startup);
    loop {
        let enabled = setting.next().await;
        // Written at each start too, since the program may have moved.
        let applied =
            Autostart::for_current_exe(broker.dir()).and_then(|entry| entry.set_enabled(enabled));
        broker.checks().report(match applied {
            Ok(()) => Check::ok(CHECK_NAME, if enabled { "on" } else { "off" }),
            Err(error) => Check::failed(
                CHECK_NAME,
                error.to_string(),
                "Add agentnotify-desktop to the system's login items yourself.",
            ),
        });
    }
}
