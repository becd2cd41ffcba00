//! The warnings that an agent may be waiting although the list does not show it.
//!
//! That happens when another machine cannot be reached, when this machine's agents bypass this
//! broker and report to another, or when only the offline queue can be read.

use agentnotify_model::api::Summary;

use crate::remote_broker::{RemoteBroker, no_broker_advice};

/// A reason why the list may be incomplete.
#[derive(Debug, Clone, PartialEq)]
pub struct Caveat {
    /// A few words, for the header or as the heading of an empty list.
    pub title: String,
    /// A sentence on what may be missing.
    pub explanation: &'static str,
    /// A sentence on what the user can do.
    pub advice: &'static str,
}

impl Caveat {
    /// Returns the caveat for the machines that are out of reach, if any are.
    pub fn for_unreachable_machines(summary: &Summary) -> Option<Self> {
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
        if !summary.reports_elsewhere {
            return None;
        }
        Some(Self {
            title: "Agents report elsewhere".to_owned(),
            explanation: "This broker gets no reports from them.",
            advice: "They show on the desktop that this machine is connected to. Look there.",
        })
    }

    /// Returns the caveat for the list that a linked machine makes of its own agents.
    pub fn for_linked_machine(remote: RemoteBroker) -> Self {
        let is_down = remote.is_out_of_reach();
        let title = if is_down { "This machine only, link down" } else { "This machine only" };
        Self {
            title: title.to_owned(),
            explanation: "No connected coding agent runs here now.",
            advice: remote.advice(),
        }
    }

    /// Returns the caveat for a list that is only the offline queue.
    pub fn for_queue() -> Self {
        Self {
            title: "Not connected".to_owned(),
            explanation: "No broker runs here, so only what is queued can be listed.",
            advice: no_broker_advice(),
        }
    }
}
