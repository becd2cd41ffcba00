//! The kinds of thing that we put into agents' files.

mod generated_file;
mod hooks;
mod mcp_server;
mod rules;
mod status_line;

use std::fmt;
use std::path::PathBuf;

pub use generated_file::{GeneratedFile, SKILL_TEXT, SkillFile};
pub use hooks::{EventSpec, HookTable, InstallRule, Layout};
pub use mcp_server::McpServerEntry;
pub use rules::AllowRules;
use serde::{Deserialize, Serialize};
pub use status_line::StatusLineEntry;

use super::Machine;
use super::command;
use super::error::EditError;
use super::formats::json::JsonDocument;

/// Something of ours in a file. A missing file is an empty text.
pub(crate) trait SettingsEntry: Sync {
    /// The text with the entry in it once, and up to date.
    fn add(&self, text: &str, context: &EditContext) -> Result<String, EditError>;

    /// The text as it would be had the entry never been added.
    fn remove(&self, text: &str, context: &EditContext) -> Result<String, EditError>;
}

/// The entry through which an agent calls us.
pub(crate) trait HooksEntry: SettingsEntry {
    /// The program that each of our hooks runs.
    fn programs(&self, text: &str, machine: &Machine) -> Result<Vec<String>, EditError>;

    /// The events that should have a hook and have none.
    fn missing_events(&self, text: &str, machine: &Machine)
    -> Result<Vec<&'static str>, EditError>;
}

pub(crate) struct EditContext<'a> {
    pub machine: &'a Machine,
    /// The file without us when we last wrote to it, if that is on record.
    pub original: Option<&'a str>,
    /// The skill as we last wrote it to this file.
    pub written_skill: Option<&'a str>,
    /// Whether a file that is not ours may be replaced.
    pub force: bool,
}

impl EditContext<'_> {
    fn original_json(&self) -> Result<JsonDocument, EditError> {
        JsonDocument::parse(self.original.unwrap_or_default())
    }
}

/// An entry and the file that it belongs in.
pub(crate) struct InstallPart {
    pub role: PartRole,
    pub path: PathBuf,
    pub entry: &'static dyn SettingsEntry,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum PartRole {
    Hooks,
    Skill,
    McpServer,
    AllowRules,
    StatusLine,
}

impl PartRole {
    pub(crate) fn part_at(self, path: PathBuf, entry: &'static dyn SettingsEntry) -> InstallPart {
        InstallPart { role: self, path, entry }
    }
}

impl fmt::Display for PartRole {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::Hooks => "hooks",
            Self::Skill => "skill",
            Self::McpServer => "MCP server",
            Self::AllowRules => "allow rules",
            Self::StatusLine => "status line",
        })
    }
}

impl Machine {
    /// Whether `program` is an `agentnotify`, or this one under another name.
    pub(crate) fn is_our_program(&self, program: &str) -> bool {
        command::is_our_program(program)
            || program.replace('\\', "/") == self.program.replace('\\', "/")
    }
}
