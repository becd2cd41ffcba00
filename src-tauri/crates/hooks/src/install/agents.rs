//! The coding agents that can be connected. A new one is a file here and a line in [`AGENTS`].

mod claude;
mod codex;
mod copilot;
mod cursor;
mod gemini;
mod opencode;

use std::path::{Path, PathBuf};

use super::command::Quoting;
use super::entries::{Hooks, Part, Role, Skill};
use super::formats::json::Liberty;
use super::{InstallError, Machine, Place, Problem};

pub static AGENTS: &[&CodingAgent] = &[
    &claude::AGENT,
    &codex::AGENT,
    &gemini::AGENT,
    &cursor::AGENT,
    &copilot::AGENT,
    &opencode::AGENT,
];

/// A coding agent, and where it keeps its settings.
pub struct CodingAgent {
    /// As typed after `install` and `hook`.
    pub id: &'static str,
    pub name: &'static str,
    /// Its commands, which are also accepted as its id.
    programs: &'static [&'static str],
    /// Its folder of settings: the user's, and within a project.
    folder: Location,
    skills: Location,
    /// Within its folder.
    hooks_file: &'static str,
    pub(super) hooks: &'static dyn Hooks,
    /// What makes it ignore that file.
    pub(super) refuses: &'static [Liberty],
    /// The MCP server, the allow rules and the like.
    extras: fn(&Machine) -> Vec<Part>,
    /// What is left to do once its hooks have changed.
    pub(super) next_steps: fn(&Machine) -> Vec<String>,
    /// What is wrong in ways that only this agent has.
    pub(super) problems: fn(&Machine) -> Result<Vec<Problem>, InstallError>,
}

struct Location {
    user: fn(&Machine) -> PathBuf,
    project: &'static str,
}

impl CodingAgent {
    pub fn named(name: &str) -> Option<&'static Self> {
        let is_named = |agent: &&Self| {
            let mut names = agent.programs.iter().chain([&agent.id]);
            names.any(|known| known.eq_ignore_ascii_case(name))
        };
        AGENTS.iter().copied().find(is_named)
    }

    /// Returns the folder of the user's settings for it.
    pub fn user_folder(&self, machine: &Machine) -> PathBuf {
        (self.folder.user)(machine)
    }

    /// Whether it is on this machine: its settings exist, or its command does.
    pub fn is_present(&self, machine: &Machine) -> bool {
        (self.folder.user)(machine).is_dir()
            || self.programs.iter().any(|program| machine.find(program).is_some())
    }

    pub(super) fn hooks_part(&self, machine: &Machine, place: &Place) -> Part {
        Role::Hooks.at(within(&self.folder.of(machine, place), self.hooks_file), self.hooks)
    }

    pub(super) fn skill_part(&self, machine: &Machine, place: &Place) -> Part {
        Role::Skill.at(within(&self.skills.of(machine, place), "agentnotify/SKILL.md"), &Skill)
    }

    /// All that `install` adds.
    pub(super) fn parts(&self, machine: &Machine) -> Vec<Part> {
        let mut parts = vec![self.hooks_part(machine, &Place::User)];
        parts.extend((self.extras)(machine));
        parts.push(self.skill_part(machine, &Place::User));
        parts
    }
}

impl Location {
    fn of(&self, machine: &Machine, place: &Place) -> PathBuf {
        match place {
            Place::User => (self.user)(machine),
            Place::Project(root) => within(root, self.project),
            Place::Folder(folder) => folder.clone(),
        }
    }
}

/// Joins with the system's own separator, since people read these paths.
fn within(folder: &Path, relative: &str) -> PathBuf {
    folder.join(relative).components().collect()
}

/// The hook line for an agent that uses PowerShell on Windows, as all but Claude Code do.
fn hook_line(machine: &Machine, arguments: &str) -> String {
    let shell = if machine.is_windows { Quoting::PowerShell } else { Quoting::Posix };
    format!("{} hook {arguments}", shell.invoke(&machine.program))
}

fn restart(name: &str) -> String {
    format!("Restart {name} where it is running.")
}
