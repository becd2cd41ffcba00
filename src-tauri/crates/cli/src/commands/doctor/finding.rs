//! Defines [`Finding`], one line of `doctor`'s report.

use agentnotify_model::api::{Check, Verdict};
use anstyle::Style;

use crate::output::{BAD, DIM, GOOD, NOTABLE};

/// The result of a check, or of a step that may have been skipped.
#[derive(Debug, Clone, PartialEq)]
pub struct Finding {
    pub name: String,
    /// Whether the part works, or `None` if it was not tried.
    pub verdict: Option<Verdict>,
    pub detail: String,
    pub remedy: Option<String>,
}

impl Finding {
    /// Describes a step that was not tried, and why.
    pub fn skipped(name: &str, reason: impl Into<String>) -> Self {
        Self { name: name.to_owned(), verdict: None, detail: reason.into(), remedy: None }
    }

    /// Returns the word of at most four letters that stands for the verdict, and its colour.
    pub fn mark(&self) -> (Style, &'static str) {
        match self.verdict {
            Some(Verdict::Ok) => (GOOD, "ok"),
            Some(Verdict::Warning) => (NOTABLE, "warn"),
            Some(Verdict::Failed) => (BAD, "FAIL"),
            None => (DIM, "skip"),
        }
    }
}

impl From<Check> for Finding {
    fn from(Check { name, verdict, detail, remedy }: Check) -> Self {
        Self { name, verdict: Some(verdict), detail, remedy }
    }
}
