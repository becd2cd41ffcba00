//! Defines [`SubmissionId`], by which the broker recognises a request that it has applied before.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use crate::{DAY, Id128, NotificationId, ValidationError};

/// The id that a sender gives a submission, so that sending it again adds nothing.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SubmissionId(String);

impl SubmissionId {
    /// The longest id that a sender may choose.
    pub const MAX_CHARS: usize = 255;
    /// How long the broker remembers an id. This is longer than
    /// [`Record::MAX_AGE`](crate::Record::MAX_AGE).
    pub const RETENTION_PERIOD: Duration = DAY.saturating_mul(400);

    /// Returns the id as the sender wrote it.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl From<Id128> for SubmissionId {
    fn from(id: Id128) -> Self {
        Self(id.to_string())
    }
}

impl From<NotificationId> for SubmissionId {
    fn from(id: NotificationId) -> Self {
        Self(id.to_string())
    }
}

impl FromStr for SubmissionId {
    type Err = ValidationError;

    fn from_str(text: &str) -> Result<Self, ValidationError> {
        if !(1..=Self::MAX_CHARS).contains(&text.chars().count()) {
            let max = Self::MAX_CHARS;
            return Err(ValidationError::new(format!(
                "a submission's id must be 1 to {max} characters"
            )));
        }
        Ok(Self(text.to_owned()))
    }
}

impl fmt::Display for SubmissionId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

serde_as_text!(SubmissionId);
