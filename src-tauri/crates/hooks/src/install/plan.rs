//! Working out what would change, without changing it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::entries::{EditContext, InstallPart, PartRole, SkillFile};
use super::error::EditError;
use super::manifest::{InstallManifest, InstalledFile};
use super::{InstallError, InstallTarget, Installer, Machine, formats};

/// After this long a diff is still right, but may not be the shortest.
const DIFF_TIMEOUT: Duration = Duration::from_secs(1);

#[derive(Debug, Clone, Default)]
pub struct InstallOptions {
    pub selection: PartSelection,
    /// Replace a skill or plugin that was edited, or is somebody else's.
    pub force: bool,
}

#[derive(Debug, Clone, Default)]
pub enum PartSelection {
    #[default]
    Everything,
    Hooks(InstallTarget),
    Skill(InstallTarget),
}

/// The changes to one agent's files.
#[derive(Debug)]
pub struct InstallPlan {
    pub changes: Vec<PlannedChange>,
    /// What is left for the person to do, and what was left alone.
    pub notes: Vec<String>,
    pub(super) agent: &'static str,
    /// What the ledger is to say of each file.
    pub(super) manifest_updates: Vec<(PathBuf, Option<InstalledFile>)>,
}

/// `None` stands for no file.
#[derive(Debug)]
pub struct PlannedChange {
    pub path: PathBuf,
    pub before: Option<String>,
    pub after: Option<String>,
    /// The entries that change.
    pub roles: Vec<PartRole>,
}

impl PlannedChange {
    /// Such as `hooks, allow rules`.
    pub fn description(&self) -> String {
        self.roles.iter().map(PartRole::to_string).collect::<Vec<_>>().join(", ")
    }

    /// The hunks of a unified diff.
    pub fn diff(&self) -> String {
        let [before, after] =
            [&self.before, &self.after].map(|it| it.as_deref().unwrap_or_default());
        let diff = similar::TextDiff::configure().timeout(DIFF_TIMEOUT).diff_lines(before, after);
        diff.unified_diff().context_radius(1).to_string()
    }
}

impl Installer {
    pub fn plan_install(
        &self,
        machine: &Machine,
        options: &InstallOptions,
    ) -> Result<InstallPlan, InstallError> {
        let ledger = InstallManifest::load(machine)?;
        let parts = match &options.selection {
            PartSelection::Everything => self.parts(machine),
            PartSelection::Hooks(place) => vec![self.hooks_part(machine, place)],
            PartSelection::Skill(place) => vec![self.skill_part(machine, place)],
        };
        let usual_parts = self.parts(machine);
        let mut plan = InstallPlan::new(self);
        for path in unique_paths(&parts) {
            let file = SettingsFile::read(path, machine, &ledger, options.force)?;
            let (text, roles) = file.edit(&parts, |part, text, context| {
                match part.entry.add(text, context) {
                    // An agent is connected without these, so they do not stop the rest.
                    Err(EditError::Occupied) if part.role != PartRole::Hooks && parts.len() > 1 => {
                        let occupied = InstallError::Occupied(path.to_owned());
                        plan.notes.push(format!("The {} is left as it is: {occupied}.", part.role));
                        Ok(text.to_owned())
                    }
                    result => result,
                }
            })?;
            let role =
                parts.iter().find(|part| part.path == path).map_or(PartRole::Hooks, |it| it.role);
            if role == PartRole::Hooks
                && let Some(problem) = self.syntax_problem(path, &text)
            {
                plan.notes.push(format!("The hooks cannot run yet: {problem}."));
            }
            let is_usual = usual_parts.iter().any(|part| part.path == path);
            let (original, _) = file.without_parts(if is_usual { &usual_parts } else { &parts })?;
            if original.as_ref() != Some(&text) {
                let mut agents = file.agents();
                agents.insert(self.id().to_owned());
                let written = (role == PartRole::Skill).then(|| text.clone());
                let footprint = InstalledFile { agents, role, original, written };
                plan.manifest_updates.push((path.to_owned(), Some(footprint)));
            }
            plan.changes.extend(file.into_change(Some(text), roles));
        }
        if plan.changes.iter().any(|change| change.roles.contains(&PartRole::Hooks)) {
            plan.notes.extend((self.next_steps)(machine));
        }
        Ok(plan)
    }

    /// Takes out all that was installed for this agent, in projects too.
    pub fn plan_uninstall(&self, machine: &Machine) -> Result<InstallPlan, InstallError> {
        let ledger = InstallManifest::load(machine)?;
        let mut parts = self.parts(machine);
        for (path, footprint) in &ledger.files {
            if footprint.agents.contains(self.id()) && parts.iter().all(|part| part.path != *path) {
                parts.extend(self.parts_for_recorded_file(machine, path, footprint.role));
            }
        }
        let mut plan = InstallPlan::new(self);
        for path in unique_paths(&parts) {
            let file = SettingsFile::read(path, machine, &ledger, false)?;
            let mut agents = file.agents();
            agents.remove(self.id());
            if agents.is_empty() {
                let (text, roles) = file.without_parts(&parts)?;
                plan.manifest_updates.push((path.to_owned(), None));
                plan.changes.extend(file.into_change(text, roles));
            } else {
                let footprint =
                    file.installed.map(|footprint| InstalledFile { agents, ..footprint.clone() });
                plan.manifest_updates.push((path.to_owned(), footprint));
            }
        }
        Ok(plan)
    }

    /// What may be in a file that is not where the agent's settings are now.
    fn parts_for_recorded_file(
        &self,
        machine: &Machine,
        path: &Path,
        role: PartRole,
    ) -> Vec<InstallPart> {
        if role == PartRole::Skill {
            return vec![role.part_at(path.to_owned(), &SkillFile)];
        }
        let mut parts = self.parts(machine);
        let usual = parts.iter().find(|part| part.role == role).map(|part| part.path.clone());
        parts.retain(|part| Some(&part.path) == usual.as_ref());
        parts.into_iter().map(|part| InstallPart { path: path.to_owned(), ..part }).collect()
    }
}

impl InstallPlan {
    fn new(agent: &Installer) -> Self {
        Self {
            changes: Vec::new(),
            notes: Vec::new(),
            agent: agent.id(),
            manifest_updates: Vec::new(),
        }
    }
}

/// A file as it is now, and what is on record about it.
struct SettingsFile<'a> {
    path: &'a Path,
    text: Option<String>,
    installed: Option<&'a InstalledFile>,
    context: EditContext<'a>,
}

impl<'a> SettingsFile<'a> {
    fn read(
        path: &'a Path,
        machine: &'a Machine,
        ledger: &'a InstallManifest,
        force: bool,
    ) -> Result<Self, InstallError> {
        let text = formats::read_text(path)?;
        // What was known of a file that has since been deleted no longer holds.
        let footprint = ledger.files.get(path).filter(|_| text.is_some());
        let original = footprint.map(|footprint| footprint.original.as_deref().unwrap_or_default());
        let written = footprint.and_then(|footprint| footprint.written.as_deref());
        Ok(Self {
            path,
            text,
            installed: footprint,
            context: EditContext { machine, original, written_skill: written, force },
        })
    }

    fn agents(&self) -> BTreeSet<String> {
        self.installed.map(|footprint| footprint.agents.clone()).unwrap_or_default()
    }

    /// The text after each of this file's parts has had its turn, and those that changed it.
    fn edit(
        &self,
        parts: &[InstallPart],
        mut step: impl FnMut(&InstallPart, &str, &EditContext) -> Result<String, EditError>,
    ) -> Result<(String, Vec<PartRole>), InstallError> {
        let (mut text, mut roles) = (self.text.clone().unwrap_or_default(), Vec::new());
        for part in parts.iter().filter(|part| part.path == self.path) {
            let new = step(part, &text, &self.context).map_err(|flaw| flaw.in_file(self.path))?;
            if new != text {
                roles.push(part.role);
                text = new;
            }
        }
        Ok((text, roles))
    }

    /// The file as it would be without us.
    fn without_parts(
        &self,
        parts: &[InstallPart],
    ) -> Result<(Option<String>, Vec<PartRole>), InstallError> {
        let (text, roles) =
            self.edit(parts, |part, text, context| part.entry.remove(text, context))?;
        let was_there = self.installed.is_some_and(|footprint| footprint.original.is_some());
        let is_gone = text.is_empty() && !roles.is_empty() && !was_there;
        Ok(((self.text.is_some() && !is_gone).then_some(text), roles))
    }

    fn into_change(self, after: Option<String>, roles: Vec<PartRole>) -> Option<PlannedChange> {
        let Self { path, text: before, .. } = self;
        (!roles.is_empty()).then(|| PlannedChange { path: path.to_owned(), before, after, roles })
    }
}

/// Each file once, in order.
fn unique_paths(parts: &[InstallPart]) -> Vec<&Path> {
    let mut seen = BTreeSet::new();
    parts.iter().map(|part| part.path.as_path()).filter(|path| seen.insert(*path)).collect()
}
