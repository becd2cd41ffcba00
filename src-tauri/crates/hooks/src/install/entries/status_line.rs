//! Our tap in Claude Code's one slot for a status line.
//!
//! A command that is already there stays in the slot, behind a pipe. It thus runs in the same shell
//! with the same input, gives the exit code, and keeps working if our program is deleted.

use serde_json::json;

use super::{EditContext, SettingsEntry};
use crate::install::Machine;
use crate::install::command::{Quoting, parse_hook_program};
use crate::install::error::EditError;
use crate::install::formats::json::JsonDocument;

const SLOT_POINTER: &str = "/statusLine";
const COMMAND_POINTER: &str = "/statusLine/command";
const ARGUMENTS: &str = " hook claude statusline";
/// The line breaks keep a comment or a `&` at the command's end from reaching the brace.
const PIPE_START: &str = " --pass 2>/dev/null || cat; } | {\n";
const PIPE_END: &str = "\n}";

pub struct StatusLineEntry;

enum SlotContent<'a> {
    Empty,
    Ours,
    /// The person's command, behind our tap or not.
    Piped(&'a str),
    Theirs(&'a str),
    Unknown,
}

impl StatusLineEntry {
    /// Whether `install` would add it to this text.
    pub fn is_missing(json: &JsonDocument, machine: &Machine) -> bool {
        match SlotContent::from_settings(json, machine) {
            SlotContent::Empty | SlotContent::Theirs(_) => has_posix_shell(machine),
            SlotContent::Ours | SlotContent::Piped(_) | SlotContent::Unknown => false,
        }
    }
}

impl SettingsEntry for StatusLineEntry {
    fn add(&self, text: &str, context: &EditContext) -> Result<String, EditError> {
        let (mut json, machine) = (JsonDocument::parse(text)?, context.machine);
        let shell = match (machine.is_windows, has_posix_shell(machine)) {
            (false, _) => Quoting::Posix,
            (true, true) => Quoting::GitBash,
            (true, false) => Quoting::PowerShell,
        };
        let tap = shell.quote_program(&machine.program) + ARGUMENTS;
        match SlotContent::from_settings(&json, machine) {
            SlotContent::Empty => {
                json.set(SLOT_POINTER, &json!({"type": "command", "command": tap}))?
            }
            SlotContent::Ours => json.set(COMMAND_POINTER, &json!(tap))?,
            SlotContent::Piped(own) | SlotContent::Theirs(own) if shell != Quoting::PowerShell => {
                json.set(COMMAND_POINTER, &json!(format!("{{ {tap}{PIPE_START}{own}{PIPE_END}")))?;
            }
            _ => return Err(EditError::Occupied),
        }
        Ok(json.into_text())
    }

    fn remove(&self, text: &str, context: &EditContext) -> Result<String, EditError> {
        let (mut json, original) = (JsonDocument::parse(text)?, context.original_json()?);
        match SlotContent::from_settings(&json, context.machine) {
            SlotContent::Ours => json.remove(SLOT_POINTER, &original)?,
            SlotContent::Piped(own) if original.get(COMMAND_POINTER) == own => {
                json.restore(COMMAND_POINTER, &original)?
            }
            SlotContent::Piped(own) => json.set(COMMAND_POINTER, &json!(own))?,
            SlotContent::Empty | SlotContent::Theirs(_) | SlotContent::Unknown => {}
        }
        Ok(json.into_text())
    }
}

impl<'a> SlotContent<'a> {
    fn from_settings(json: &'a JsonDocument, machine: &Machine) -> Self {
        let is_tap = |line: &str| {
            line.ends_with(ARGUMENTS)
                && parse_hook_program(line, "claude")
                    .is_some_and(|program| machine.is_our_program(&program))
        };
        let Some(line) = json.get(COMMAND_POINTER).as_str().filter(|line| !line.trim().is_empty())
        else {
            return if json.get(SLOT_POINTER).is_null() { Self::Empty } else { Self::Unknown };
        };
        let piped = line
            .strip_prefix("{ ")
            .and_then(|it| it.strip_suffix(PIPE_END)?.split_once(PIPE_START));
        match piped {
            Some((tap, own)) if is_tap(tap) => Self::Piped(own),
            _ if is_tap(line) => Self::Ours,
            // The person has worked the tap into a line of their own.
            _ if line.contains(ARGUMENTS) => Self::Unknown,
            _ => Self::Theirs(line),
        }
    }
}

/// On Windows, Claude Code uses Git Bash if that is there, and else PowerShell.
fn has_posix_shell(machine: &Machine) -> bool {
    !machine.is_windows
        || machine.find_program("git").is_some()
        || machine.env_folder("CLAUDE_CODE_GIT_BASH_PATH").is_some()
}
