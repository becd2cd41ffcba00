//! Installs the CLI and the daemon that come inside an AppImage or a macOS app.

use agentnotify_broker::Broker;
use agentnotify_model::api::Check;
use agentnotify_platform::programs::Bundle;

const CHECK_NAME: &str = "command line";

/// Installs the bundled programs and reports the result to `doctor`. Outside a bundle it does
/// nothing.
pub fn unpack(broker: &Broker) {
    let Some(bundle) = Bundle::current() else { return };
    broker.checks().report(match bundle.install_programs() {
        Ok(folder) => Check::ok(CHECK_NAME, format!("agentnotify is in {}", folder.display())),
        Err(error) => Check::failed(
            CHECK_NAME,
            error.to_string(),
            "Make that folder writable, then restart AgentNotify.",
        ),
    });
}
