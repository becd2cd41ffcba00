//! Gives the user of an AppImage or a macOS app the CLI and the daemon.

use agentnotify_broker::Broker;
use agentnotify_model::api::Check;
use agentnotify_platform::programs::Bundle;

const CHECK: &str = "command line";

pub fn unpack(broker: &Broker) {
    let Some(bundle) = Bundle::of_this_program() else { return };
    broker.report(match bundle.unpack() {
        Ok(folder) => Check::ok(CHECK, format!("agentnotify is in {}", folder.display())),
        Err(error) => Check::failed(
            CHECK,
            error.to_string(),
            "Make that folder writable, then restart AgentNotify.",
        ),
    });
}
