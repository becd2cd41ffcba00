//! Defines what can be learned about an account, by inspecting its folder or by polling its CLI.
//!
//! The *provider* is the model vendor, and a *window* is one of its usage limits over a period.

use std::time::Duration;

use agentnotify_model::Timestamp;
use agentnotify_model::quota::{AgentFolder, LimitWindow, SignIn};

/// The limits that the provider reported with one response.
#[derive(Debug, Clone, PartialEq)]
pub struct QuotaReading {
    /// The reported limits, which need not be all that the account has.
    pub windows: Vec<LimitWindow>,
    /// When the provider gave the figures, which may be long before they were read here.
    pub at: Timestamp,
}

/// What an agent's folder on this machine shows without running any program.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct FolderSnapshot {
    /// The folder that was inspected.
    pub folder: AgentFolder,
    /// Whether the folder or the agent's program exists.
    pub is_installed: bool,
    /// Who is signed in, or `None` if nobody seems to be.
    pub sign_in: Option<SignIn>,
    /// Whether the agent is set up to use an API key. Codex's is found by a poll instead.
    pub has_api_key: bool,
    /// The readings found in the agent's logs, oldest first.
    pub readings: Vec<QuotaReading>,
}

/// The result of asking an agent's CLI for its quota.
#[derive(Debug, Clone, PartialEq)]
pub enum PollOutcome {
    /// The CLI reported the account's figures.
    Success(PolledQuota),
    /// Nobody is signed in with a subscription.
    SignedOut,
    /// The account uses an API key, or a plan without windows.
    NoLimits,
    /// The provider refused the sign-in. Only the CLI may renew it.
    Expired,
    /// The provider answered with HTTP 429.
    Throttled {
        /// How long the provider asked to wait, if it said.
        retry_after: Option<Duration>,
    },
    /// The poll failed for another reason, given as a clause that can follow a colon.
    Failed(String),
}

/// The figures from a successful poll.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct PolledQuota {
    /// Who is signed in, as far as the CLI said.
    pub sign_in: SignIn,
    /// The provider's name for the subscription.
    pub plan: Option<String>,
    /// All of the account's limits. A limit that is missing here no longer exists.
    pub windows: Vec<LimitWindow>,
    /// Further facts for display, such as credits and spending caps.
    pub notes: Vec<String>,
    /// Whether the provider refuses work, whatever the percentages say.
    pub is_blocked: bool,
}
