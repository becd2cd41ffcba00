//! Why someone may be waiting although the list does not show it.

use agentnotify_model::api::Summary;

use crate::remote_broker::no_broker_advice;

/// A reason not to take the list for complete.
#[derive(Debug, Clone, PartialEq)]
pub struct Caveat {
    pub title: String,
    pub explanation: &'static str,
    pub advice: &'static str,
}

impl Caveat {
    /// Returns the caveat for the machines that are out of reach, if any are.
    pub fn of_reach(summary: &Summary) -> Option<Self> {
        let advice = if summary.out_of_reach.iter().all(|machine| machine.is_forwarded) {
            "Log in there again with ssh. Its agents' next reports bring it back."
        } else {
            "It keeps trying. To see why, run: agentnotify link list"
        };
        Some(Self {
            title: summary.describe_out_of_reach()?,
            explanation: "Agents there may be waiting for you.",
            advice,
        })
    }

    /// Returns the caveat for a broker that this machine's own agents do not report to.
    pub fn for_bypassed_broker(summary: &Summary) -> Option<Self> {
        summary.reports_elsewhere.then(|| Self {
            title: "Agents report elsewhere".to_owned(),
            explanation: "This broker does not hear from them.",
            advice: "They show on the desktop that this machine is connected to. Look there.",
        })
    }

    pub fn for_queue() -> Self {
        Self {
            title: "Not connected".to_owned(),
            explanation: "No broker runs here, so only what is queued can be listed.",
            advice: no_broker_advice(),
        }
    }
}
