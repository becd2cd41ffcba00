//! What `agentnotify hook claude statusline` tells the broker.

use serde::{Deserialize, Serialize};

use super::{LimitWindow, SignIn};
use crate::ValidationError;

/// It stands alone, so that it can come from another machine.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct StatusLineReading {
    /// `CLAUDE_CONFIG_DIR`, if that is set. It only tells accounts apart, and is never opened.
    pub folder: Option<String>,
    pub sign_in: Option<SignIn>,
    pub session: String,
    /// It changes with each response that the session gets.
    pub response: u64,
    /// Since the session last wrote to its transcript. Not a time, since clocks differ.
    pub idle_seconds: u64,
    pub windows: Vec<LimitWindow>,
}

impl StatusLineReading {
    pub const MAX_BYTES: usize = 16 << 10;

    pub fn validate(&self) -> Result<(), ValidationError> {
        let sign_in = self.sign_in.iter().flat_map(|it| [&it.identity, &it.email]).flatten();
        let problem = if self.session.is_empty() {
            "session is required"
        } else if sign_in.chain([&self.session]).any(|text| text.len() > 256) {
            "session, identity and email must be at most 256 bytes"
        } else if self.folder.as_ref().is_some_and(|folder| folder.len() > 4096) {
            "folder must be at most 4096 bytes"
        } else if self.windows.len() > 8 {
            "there must be at most 8 windows"
        } else {
            return Ok(());
        };
        Err(ValidationError::new(problem))
    }
}
