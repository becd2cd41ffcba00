//! Describes which terminal a sender runs in, whether the user is looking at that terminal, and how
//! far a jump to it got.
//!
//! A sender is any program that sends a notification, and a jump brings its terminal to the front.
//! A link is a connection that the broker keeps open to another machine.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::ValidationError;
use crate::process_id::ProcessId;
use crate::remote::{self, RemoteId};

/// The facts needed to find a sender's terminal again, captured when it sends.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct TerminalLocation {
    /// The sender's host name or, for a sender on another machine, its [`RemoteId`].
    pub machine: String,
    /// The path of the sender's controlling terminal, such as `/dev/pts/3`, if it has one.
    pub tty: Option<String>,
    /// The processes to start the search from: the tty's session leader or, without a tty, the
    /// sender's ancestors, nearest first.
    pub processes: Vec<ProcessId>,
    /// On Windows, the process that owns the window of the sender's console. The search continues
    /// there if the sender's ancestors do not lead to it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub console_owner: Option<ProcessId>,
    /// The environment variables that terminals set. They are inherited, so any of them may
    /// describe another terminal.
    pub variables: BTreeMap<String, String>,
    /// The paths, by name, at which the sender's `PATH` has the programs that control its terminal.
    pub tools: BTreeMap<String, String>,
    /// The sender's working directory, which tells an editor's windows apart.
    pub folder: Option<String>,
}

impl TerminalLocation {
    /// The most entries in `processes`.
    pub const MAX_PROCESSES: usize = 16;
    /// The longest that any one string in a location may be.
    pub const MAX_TEXT_BYTES: usize = 1024;
    /// The most entries in `variables` and `tools` together.
    const MAX_ENTRIES: usize = 40;

    /// Rejects a location that has an invalid machine name or exceeds the size limits.
    pub fn check(&self) -> Result<(), ValidationError> {
        remote::check_machine_name(&self.machine)?;
        let fits = |text: &String| text.len() <= Self::MAX_TEXT_BYTES;
        let mut entries = self.variables.iter().chain(&self.tools);
        let is_within_limits = self.processes.len() <= Self::MAX_PROCESSES
            && self.variables.len() + self.tools.len() <= Self::MAX_ENTRIES
            && entries.all(|(name, value)| fits(name) && fits(value))
            && fits(&self.machine)
            && self.tty.as_ref().is_none_or(fits)
            && self.folder.as_ref().is_none_or(fits);
        if is_within_limits {
            Ok(())
        } else {
            Err(ValidationError::new("the description of the terminal is too large"))
        }
    }

    /// Returns the remote machine that the terminal is on, or `None` if it is on this machine.
    pub fn remote(&self) -> Option<RemoteId> {
        self.machine.parse().ok()
    }

    /// Returns the recorded value of an environment variable.
    pub fn variable(&self, name: &str) -> Option<&str> {
        self.variables.get(name).map(String::as_str)
    }

    /// Returns the recorded path of a program, or else its bare name.
    pub fn tool_path<'a>(&'a self, name: &'a str) -> &'a str {
        self.tools.get(name).map_or(name, String::as_str)
    }
}

/// A pane on another machine, as shown by one of the terminals attached to it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct FarPane {
    /// The pane's name as the user is shown it, or `None` outside a multiplexer such as tmux.
    pub name: Option<String>,
    /// Why the pane may still be out of sight, if there is a reason.
    #[serde(rename = "gap")]
    pub limitation: Option<String>,
    /// The attached terminal's `SSH_CONNECTION`, whose port identifies the local `ssh` process.
    pub connection: Option<String>,
}

impl FarPane {
    /// The most attached terminals that are considered for one location.
    pub const MAX_PER_LOCATION: usize = 8;

    /// Describes the pane from the location alone, for a machine that has no link to ask.
    pub fn from_location(location: &TerminalLocation) -> Self {
        let is_in_pane =
            ["TMUX", "ZELLIJ_SESSION_NAME"].iter().any(|name| location.variable(name).is_some());
        let limitation = if is_in_pane {
            Some("a pane can be selected only over a link".to_owned())
        } else {
            None
        };
        Self {
            name: None,
            limitation,
            connection: location.variable("SSH_CONNECTION").map(str::to_owned),
        }
    }
}

/// How far a jump got.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Jump {
    /// The innermost thing that the jump reached.
    pub reached: JumpReach,
    /// Whether a window came to the front. A pane can be selected without that.
    pub raised: bool,
    /// A sentence for the user: where they are now, or what was in the way.
    pub detail: String,
}

word_enum!(
    /// How close a jump came to the sender's terminal.
    JumpReach as "reached" {
        /// The jump failed.
        #[default]
        Nothing = "nothing",
        /// The right window was raised, but another tab or pane may be in front.
        Window = "window",
        /// The sender's own pane was selected.
        Pane = "pane",
    }
);

impl Jump {
    /// Describes a jump that reached nothing, with `reason` as its sentence.
    pub fn failed(reason: impl ToString) -> Self {
        Self {
            reached: JumpReach::Nothing,
            raised: false,
            detail: crate::text::to_sentence(&reason.to_string()),
        }
    }
}

/// Whether the user is looking at a sender's terminal.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Focus {
    /// The terminal is in front and has the keyboard.
    Looking,
    /// The terminal's program has the keyboard, but it is unknown which of its windows, tabs or
    /// panes is in front.
    Possibly,
    /// A multiplexer shows the pane, but no window of it was found, so it is unknown whether it has
    /// the keyboard.
    Attached,
    /// Another window, tab or pane has the keyboard.
    Elsewhere,
    /// The terminal has the keyboard, but the user has left the desk.
    Away,
    /// The check failed, for the given reason.
    Unknown(String),
}

word_enum!(
    /// Whether the user is at this machine.
    Presence as "presence" {
        /// There was recent keyboard or mouse input.
        AtDesk = "at_desk",
        /// There has been no input for `awayAfterSeconds`.
        Idle = "idle",
        /// The screen is locked.
        Locked = "locked",
        /// The broker runs without a desktop.
        Headless = "headless",
        /// The desktop does not report its idle time.
        #[default]
        Unknown = "unknown",
    }
);

impl Presence {
    /// Returns whether the user is known not to be in front of a screen of this machine.
    pub fn is_away(self) -> bool {
        matches!(self, Self::Idle | Self::Locked | Self::Headless)
    }

    /// Returns a clause that explains this state to the user.
    pub fn describe(self) -> &'static str {
        match self {
            Self::AtDesk => "you are at the desk",
            Self::Idle => "you have been away from the keyboard",
            Self::Locked => "the screen is locked",
            Self::Headless => "this broker has no desktop",
            Self::Unknown => "it is unknown whether you are at the desk",
        }
    }
}
