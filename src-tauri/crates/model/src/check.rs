//! Defines [`Check`], one finding of `agentnotify doctor`.

use serde::{Deserialize, Serialize};

/// The result of checking one part of AgentNotify, which is one line of `agentnotify doctor`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Check {
    /// The part that was checked, such as `port`.
    pub name: String,
    /// Whether the part works.
    pub verdict: Verdict,
    /// What the check found.
    pub detail: String,
    /// What the user can do about a problem. Null if there is no problem.
    pub remedy: Option<String>,
}

/// The outcome of a check.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub enum Verdict {
    /// The part works.
    Ok,
    /// The part needs the user's attention, but is not broken.
    Warning,
    /// The part does not work.
    Failed,
}

impl Check {
    /// Creates the check of a part that works.
    pub fn ok(name: &str, detail: impl Into<String>) -> Self {
        Self { name: name.to_owned(), verdict: Verdict::Ok, detail: detail.into(), remedy: None }
    }

    /// Creates the check of a part that needs attention, with what the user can do.
    pub fn warning(name: &str, detail: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self { verdict: Verdict::Warning, remedy: Some(remedy.into()), ..Self::ok(name, detail) }
    }

    /// Creates the check of a part that does not work, with what the user can do.
    pub fn failed(name: &str, detail: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self { verdict: Verdict::Failed, ..Self::warning(name, detail, remedy) }
    }
}
