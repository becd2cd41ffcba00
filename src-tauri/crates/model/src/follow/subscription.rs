use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Access;
use crate::agent::AgentId;
use crate::text::sha256_hex;
use crate::{DAY, Timestamp, ValidationError};

word_enum!(CleanupMode as "mode" {
    #[default]
    Manual = "manual",
    At = "at",
    OnTerminal = "on_terminal",
    OnTerminalOrAt = "on_terminal_or_at",
});

word_enum!(StartPolicy as "startPolicy" {
    #[default]
    Latest = "latest",
    Earliest = "earliest",
    AtOffset = "at_offset",
    AtTime = "at_time",
});

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(deny_unknown_fields)]
pub struct CleanupPolicy {
    #[serde(default)]
    pub mode: CleanupMode,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub at: Option<Timestamp>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub grace_period_secs: Option<u64>,
}

/// Which of the events that a stream already has are delivered.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(default)]
pub struct StartPosition {
    pub start_policy: StartPolicy,
    pub start_offset: Option<u64>,
    pub start_time: Option<Timestamp>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Subscription {
    pub subscription_id: String,
    /// Null for the person's own, which makes notifications.
    pub agent_id: Option<AgentId>,
    pub source_id: String,
    #[cfg_attr(test, ts(type = "unknown"))]
    pub filter: Value,
    pub tracked_resource_ref: Option<String>,
    pub cleanup_policy: CleanupPolicy,
    #[serde(flatten)]
    pub start: StartPosition,
    /// When it goes, as far as that is known.
    pub retires_at: Option<Timestamp>,
    /// Whether its events reach its agent. The broker works this out for each reply.
    #[serde(default)]
    pub access: Access,
    /// The person made it with `follow --allow`, and so is not asked about it.
    #[serde(default)]
    pub approved: bool,
    pub created_at: Timestamp,
}

impl CleanupPolicy {
    pub const ON_TERMINAL: Self =
        Self { mode: CleanupMode::OnTerminal, at: None, grace_period_secs: None };

    /// The same policy, written the one way.
    pub fn normalize(self) -> Result<Self, ValidationError> {
        let has_time = matches!(self.mode, CleanupMode::At | CleanupMode::OnTerminalOrAt);
        let problem = match self.grace_period_secs {
            _ if has_time != self.at.is_some() => {
                "at goes with the modes at and on_terminal_or_at, which need it"
            }
            Some(_) if !self.ends_with_resource() => {
                "gracePeriodSecs goes with the on_terminal modes"
            }
            Some(seconds) if seconds > (DAY * 365).as_secs() => {
                "gracePeriodSecs must be at most a year"
            }
            grace => {
                return Ok(Self {
                    grace_period_secs: grace.filter(|seconds| *seconds > 0),
                    ..self
                });
            }
        };
        Err(ValidationError::new(format!("cleanupPolicy: {problem}")))
    }

    pub fn ends_with_resource(self) -> bool {
        matches!(self.mode, CleanupMode::OnTerminal | CleanupMode::OnTerminalOrAt)
    }
}

impl StartPosition {
    pub fn check(self) -> Result<(), ValidationError> {
        if (self.start_policy == StartPolicy::AtOffset) != self.start_offset.is_some()
            || self.start_offset == Some(0)
        {
            return Err(ValidationError::new(
                "the start policy at_offset goes with a start offset of 1 or more",
            ));
        }
        if (self.start_policy == StartPolicy::AtTime) != self.start_time.is_some() {
            return Err(ValidationError::new("the start policy at_time goes with a start time"));
        }
        Ok(())
    }

    pub fn includes(self, offset: u64, occurred_at: Timestamp) -> bool {
        self.start_offset.is_none_or(|first| offset >= first)
            && self.start_time.is_none_or(|first| occurred_at >= first)
    }
}

impl Subscription {
    /// Two with the same are one, whatever the order of their filters' keys.
    pub fn fingerprint(&self) -> String {
        let Self { agent_id, source_id, filter, tracked_resource_ref, cleanup_policy, .. } = self;
        let mut parts =
            serde_json::json!([agent_id, source_id, filter, tracked_resource_ref, cleanup_policy]);
        parts.sort_all_objects();
        sha256_hex(parts.to_string())
    }
}
