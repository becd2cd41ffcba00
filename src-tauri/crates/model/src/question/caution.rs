//! Defines what a request for permission would do, and the cautions that the broker finds in it.
//!
//! A hook only describes the action. The broker judges it, so that no hook pays for a shell parser.

use serde::{Deserialize, Serialize};

use crate::masking::mask;

word_enum!(
    /// Something in a request that deserves a second look. A request without any is not known to
    /// be safe.
    Caution as "caution" {
        /// It deletes a folder with everything in it.
        DeletesRecursively = "deletes_recursively",
        /// It overwrites the history of a git remote.
        ForcePushes = "force_pushes",
        /// It runs as another user, as with `sudo`.
        RunsAsAnotherUser = "runs_as_another_user",
        /// It runs code that it fetches from the network.
        RunsDownload = "runs_download",
        /// It creates, changes or deletes a file outside the agent's project.
        WritesOutsideProject = "writes_outside_project",
        /// It could not be parsed, or it runs code that is only known once it has started.
        #[default]
        Unchecked = "unchecked",
    }
);

impl Caution {
    /// Returns the words that a surface shows.
    pub fn label(self) -> &'static str {
        match self {
            Self::DeletesRecursively => "Deletes recursively",
            Self::ForcePushes => "Force-pushes",
            Self::RunsAsAnotherUser => "Runs as root or another user",
            Self::RunsDownload => "Runs a download",
            Self::WritesOutsideProject => "Writes outside the project",
            Self::Unchecked => "Could not be checked",
        }
    }

    /// Returns the label behind a warning sign, for a surface that shows only text.
    pub fn to_line(self) -> String {
        format!("⚠ {}", self.label())
    }
}

/// What an agent would do if its request were allowed.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum ProposedAction {
    /// It would run a shell command.
    Run {
        /// The whole command, with its secrets.
        command: String,
        /// The folder in which it would run, if the request names one.
        folder: Option<String>,
    },
    /// It would create, change or delete files.
    Write {
        /// The files' paths, which may be relative to the agent's folder.
        paths: Vec<String>,
    },
}

impl ProposedAction {
    /// Returns the action as it may be stored, with its secrets masked.
    pub fn masked(&self) -> Self {
        let masked = |text: &String| mask(text).into_owned();
        match self {
            Self::Run { command, folder } => {
                Self::Run { command: masked(command), folder: folder.as_ref().map(masked) }
            }
            Self::Write { paths } => Self::Write { paths: paths.iter().map(masked).collect() },
        }
    }
}
