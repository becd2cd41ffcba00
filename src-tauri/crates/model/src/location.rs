//! Where a sender sits, and how near to it the person is or can be taken.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::ValidationError;
use crate::agent::ProcessId;
use crate::remote::{self, RemoteId};

/// What it takes to find a sender's terminal again.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct TerminalLocation {
    pub machine: String,
    pub tty: Option<String>,
    /// With a tty, its session's leader. Without one, the sender's ancestors, nearest first.
    pub processes: Vec<ProcessId>,
    /// Those that terminals set. They are inherited, so any of them may be another terminal's.
    pub variables: BTreeMap<String, String>,
    /// Where the sender's `PATH` has the programs that control its terminal.
    pub tools: BTreeMap<String, String>,
    pub folder: Option<String>,
}

impl TerminalLocation {
    pub const MAX_PROCESSES: usize = 16;
    pub const MAX_TEXT_BYTES: usize = 1024;

    pub fn check(&self) -> Result<(), ValidationError> {
        remote::check_machine_name(&self.machine)?;
        let entries = self.variables.iter().chain(&self.tools);
        let is_small = self.processes.len() <= Self::MAX_PROCESSES && entries.clone().count() <= 40;
        let texts = entries.flat_map(|(name, value)| [name, value]);
        let mut texts = texts.chain([&self.machine]).chain(&self.tty).chain(&self.folder);
        if is_small && texts.all(|text| text.len() <= Self::MAX_TEXT_BYTES) {
            Ok(())
        } else {
            Err(ValidationError::new("the description of the terminal is too large"))
        }
    }

    /// Whose it is, unless it is on this machine.
    pub fn remote(&self) -> Option<RemoteId> {
        self.machine.parse().ok()
    }

    pub fn variable(&self, name: &str) -> Option<&str> {
        self.variables.get(name).map(String::as_str)
    }

    /// The recorded path of a program, or else its bare name.
    pub fn tool_path<'a>(&'a self, name: &'a str) -> &'a str {
        self.tools.get(name).map_or(name, String::as_str)
    }
}

/// A seat on another machine, as one terminal that is attached there shows it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct FarPane {
    /// `None` outside a multiplexer.
    pub name: Option<String>,
    /// Why it may be out of sight.
    pub gap: Option<String>,
    /// That terminal's `SSH_CONNECTION`.
    pub connection: Option<String>,
}

impl FarPane {
    /// So many terminals are considered for one seat.
    pub const MAX_PER_LOCATION: usize = 8;

    /// As much as the seat itself tells.
    pub fn from_location(seat: &TerminalLocation) -> Self {
        let is_in_pane =
            ["TMUX", "ZELLIJ_SESSION_NAME"].iter().any(|name| seat.variable(name).is_some());
        Self {
            name: None,
            gap: is_in_pane.then(|| "selecting a pane takes a link".to_owned()),
            connection: seat.variable("SSH_CONNECTION").map(str::to_owned),
        }
    }
}

/// How far a jump got.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Jump {
    pub reached: JumpReach,
    /// A window came to the front. A pane can be selected without that.
    pub raised: bool,
    /// A sentence for the person: where they are now, or what was in the way.
    pub detail: String,
}

word_enum!(JumpReach as "reached" {
    #[default]
    Nothing = "nothing",
    Window = "window",
    Pane = "pane",
});

impl Jump {
    pub fn failed(reason: impl ToString) -> Self {
        Self {
            reached: JumpReach::Nothing,
            raised: false,
            detail: crate::text::to_sentence(&reason.to_string()),
        }
    }
}

/// Whether the person is looking at a seat.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Focus {
    Looking,
    /// Its pane is the one in front, but nothing tells whether that terminal has the keyboard.
    Possibly,
    Elsewhere,
    /// It has the keyboard, but the person has left the desk.
    Away,
    Unknown(String),
}

word_enum!(
    /// Whether the person is at this machine.
    Presence as "presence" {
        AtDesk = "at_desk",
        Idle = "idle",
        Locked = "locked",
        Headless = "headless",
        #[default]
        Unknown = "unknown",
    }
);

impl Presence {
    /// Known not to be in front of a screen of this machine.
    pub fn is_away(self) -> bool {
        matches!(self, Self::Idle | Self::Locked | Self::Headless)
    }

    pub fn describe(self) -> &'static str {
        match self {
            Self::AtDesk => "you are at the desk",
            Self::Idle => "you have been away from the keyboard",
            Self::Locked => "the screen is locked",
            Self::Headless => "this broker has no desktop",
            Self::Unknown => "nothing tells whether you are at the desk",
        }
    }
}
