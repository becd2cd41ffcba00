//! Our tap in Claude Code's one slot for a status line.
//!
//! A command that is already there stays in the slot, behind a pipe. It thus runs in the same shell
//! with the same input, gives the exit code, and keeps working if our program is deleted.

use serde_json::json;

use super::{Context, Entry};
use crate::install::Machine;
use crate::install::command::{Quoting, hook_program};
use crate::install::error::Flaw;
use crate::install::formats::json::Json;

const SLOT: &str = "/statusLine";
const COMMAND: &str = "/statusLine/command";
const ARGUMENTS: &str = " hook claude statusline";
/// The line breaks keep a comment or a `&` at the command's end from reaching the brace.
const PIPE: &str = " --pass 2>/dev/null || cat; } | {\n";
const END: &str = "\n}";

pub struct Tap;

enum Slot<'a> {
    Empty,
    Ours,
    /// The person's command, behind our tap or not.
    Shared(&'a str),
    Theirs(&'a str),
    Unknown,
}

impl Tap {
    /// Whether `install` would add it to this text.
    pub fn is_missing(json: &Json, machine: &Machine) -> bool {
        match Slot::of(json, machine) {
            Slot::Empty | Slot::Theirs(_) => has_posix_shell(machine),
            Slot::Ours | Slot::Shared(_) | Slot::Unknown => false,
        }
    }
}

impl Entry for Tap {
    fn add(&self, text: &str, context: &Context) -> Result<String, Flaw> {
        let (mut json, machine) = (Json::parse(text)?, context.machine);
        let shell = match (machine.is_windows, has_posix_shell(machine)) {
            (false, _) => Quoting::Posix,
            (true, true) => Quoting::GitBash,
            (true, false) => Quoting::PowerShell,
        };
        let tap = shell.invoke(&machine.program) + ARGUMENTS;
        match Slot::of(&json, machine) {
            Slot::Empty => json.set(SLOT, &json!({"type": "command", "command": tap}))?,
            Slot::Ours => json.set(COMMAND, &json!(tap))?,
            Slot::Shared(own) | Slot::Theirs(own) if shell != Quoting::PowerShell => {
                json.set(COMMAND, &json!(format!("{{ {tap}{PIPE}{own}{END}")))?;
            }
            _ => return Err(Flaw::Occupied),
        }
        Ok(json.into_text())
    }

    fn remove(&self, text: &str, context: &Context) -> Result<String, Flaw> {
        let (mut json, original) = (Json::parse(text)?, context.original_json()?);
        match Slot::of(&json, context.machine) {
            Slot::Ours => json.remove(SLOT, &original)?,
            Slot::Shared(own) if original.get(COMMAND) == own => {
                json.restore(COMMAND, &original)?
            }
            Slot::Shared(own) => json.set(COMMAND, &json!(own))?,
            Slot::Empty | Slot::Theirs(_) | Slot::Unknown => {}
        }
        Ok(json.into_text())
    }
}

impl<'a> Slot<'a> {
    fn of(json: &'a Json, machine: &Machine) -> Self {
        let is_tap = |line: &str| {
            line.ends_with(ARGUMENTS)
                && hook_program(line, "claude").is_some_and(|program| machine.is_ours(&program))
        };
        let Some(line) = json.get(COMMAND).as_str().filter(|line| !line.trim().is_empty()) else {
            return if json.get(SLOT).is_null() { Self::Empty } else { Self::Unknown };
        };
        let piped = line.strip_prefix("{ ").and_then(|it| it.strip_suffix(END)?.split_once(PIPE));
        match piped {
            Some((tap, own)) if is_tap(tap) => Self::Shared(own),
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
        || machine.find("git").is_some()
        || machine.folder_in("CLAUDE_CODE_GIT_BASH_PATH").is_some()
}
