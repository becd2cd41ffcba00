//! The coding agents that can be connected. A new one is a file here and a line in [`AGENTS`].

mod claude;
mod codex;
mod copilot;
mod cursor;
mod gemini;
mod opencode;

use std::path::{Path, PathBuf};

use super::command::Quoting;
use super::entries::{HooksEntry, InstallPart, PartRole, SkillFile};
use super::formats::json::JsonExtension;
use super::{InstallError, InstallTarget, Machine, SetupProblem};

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
    settings_folder: FolderPaths,
    skills_folder: FolderPaths,
    /// Within its folder.
    hooks_file: &'static str,
    pub(super) hooks: &'static dyn HooksEntry,
    /// What makes it ignore that file.
    pub(super) unsupported_syntax: &'static [JsonExtension],
    /// The MCP server, the allow rules and the like.
    extra_parts: fn(&Machine) -> Vec<InstallPart>,
    /// What is left to do once its hooks have changed.
    pub(super) next_steps: fn(&Machine) -> Vec<String>,
    /// What is wrong in ways that only this agent has.
    pub(super) problems: fn(&Machine) -> Result<Vec<SetupProblem>, InstallError>,
}

struct FolderPaths {
    user: fn(&Machine) -> PathBuf,
    project: &'static str,
}

impl CodingAgent {
    pub fn from_name(name: &str) -> Option<&'static Self> {
        let is_named = |agent: &&Self| {
            let mut names = agent.programs.iter().chain([&agent.id]);
            names.any(|known| known.eq_ignore_ascii_case(name))
        };
        AGENTS.iter().copied().find(is_named)
    }

    /// Returns the folder of the user's settings for it.
    pub fn user_folder(&self, machine: &Machine) -> PathBuf {
        (self.settings_folder.user)(machine)
    }

    /// Whether it is on this machine: its settings exist, or its command does.
    pub fn is_present(&self, machine: &Machine) -> bool {
        (self.settings_folder.user)(machine).is_dir()
            || self.programs.iter().any(|program| machine.find_program(program).is_some())
    }

    pub(super) fn hooks_part(&self, machine: &Machine, place: &InstallTarget) -> InstallPart {
        PartRole::Hooks.part_at(
            join_native(&self.settings_folder.resolve(machine, place), self.hooks_file),
            self.hooks,
        )
    }

    pub(super) fn skill_part(&self, machine: &Machine, place: &InstallTarget) -> InstallPart {
        PartRole::Skill.part_at(
            join_native(&self.skills_folder.resolve(machine, place), "agentnotify/SKILL.md"),
            &SkillFile,
        )
    }

    /// All that `install` adds.
    pub(super) fn parts(&self, machine: &Machine) -> Vec<InstallPart> {
        let mut parts = vec![self.hooks_part(machine, &InstallTarget::User)];
        parts.extend((self.extra_parts)(machine));
        parts.push(self.skill_part(machine, &InstallTarget::User));
        parts
    }
}

impl FolderPaths {
    fn resolve(&self, machine: &Machine, place: &InstallTarget) -> PathBuf {
        match place {
            InstallTarget::User => (self.user)(machine),
            InstallTarget::Project(root) => join_native(root, self.project),
            InstallTarget::Folder(folder) => folder.clone(),
        }
    }
}

/// Joins with the system's own separator, since people read these paths.
fn join_native(folder: &Path, relative: &str) -> PathBuf {
    folder.join(relative).components().collect()
}

/// The hook line for an agent that uses PowerShell on Windows, as all but Claude Code do.
fn hook_command(machine: &Machine, arguments: &str) -> String {
    let shell = if machine.is_windows { Quoting::PowerShell } else { Quoting::Posix };
    format!("{} hook {arguments}", shell.quote_program(&machine.program))
}

fn restart_advice(name: &str) -> String {
    format!("Restart {name} where it is running.")
}
