//! Tells `doctor` when the login shell's `PATH` could not be read.

use agentnotify_broker::Broker;
use agentnotify_model::api::Check;
use agentnotify_platform::search_path;

/// Waits for the answer to [`search_path::ask_login_shell`], and reports a warning if there is
/// none.
pub fn report_failure(broker: &Broker) {
    if let Err(error) = search_path::wait() {
        broker.checks().report(Check::warning(
            "PATH",
            format!("programs that your profile adds may not be found, since {error}"),
            "Make your shell's profile skip its slow parts when AGENTNOTIFY_PATH_FILE is set, \
             then restart AgentNotify.",
        ));
    }
}
