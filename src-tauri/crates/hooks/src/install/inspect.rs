//! Finding what keeps an agent from reaching us, or lets it do too much.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use agentnotify_model::api::Check;

use super::command::is_blanket_prefix;
use super::formats::{json::JsonDocument, parse_file};
use super::{InstallError, InstallOptions, InstallTarget, Installer, Machine};

/// In one folder of rules.
const MAX_RULE_FILES: usize = 256;

#[derive(Debug, thiserror::Error)]
pub enum SetupProblem {
    #[error("not connected")]
    NotConnected,
    #[error(transparent)]
    Unreadable(#[from] InstallError),
    #[error("it ignores {}, because that has {what}", path.display())]
    HooksFileIgnored { path: PathBuf, what: &'static str },
    #[error("its hooks run {0}, which does not exist")]
    MissingProgram(String),
    #[error("it has no hook for {}", .0.join(", "))]
    MissingEvents(Vec<&'static str>),
    #[error("its status line does not pass the quota on")]
    NoStatusLine,
    #[error("it skips the hooks until they are trusted")]
    Untrusted,
    #[error("hooks are turned off by {setting} in {}", path.display())]
    Disabled { path: PathBuf, setting: String },
    #[error("the rule {rule} in {} lets it run anything through agentnotify run", path.display())]
    BlanketRule { path: PathBuf, rule: String },
}

impl SetupProblem {
    /// Whether something is broken or unsafe, and not merely unfinished or chosen.
    pub fn is_failure(&self) -> bool {
        match self {
            Self::Unreadable(_)
            | Self::HooksFileIgnored { .. }
            | Self::MissingProgram(_)
            | Self::BlanketRule { .. } => true,
            Self::NotConnected
            | Self::MissingEvents(_)
            | Self::NoStatusLine
            | Self::Untrusted
            | Self::Disabled { .. } => false,
        }
    }

    pub fn to_check(&self, agent: &Installer) -> Check {
        let check = if self.is_failure() { Check::failed } else { Check::warning };
        check(agent.id(), self.to_string(), self.remedy(agent))
    }

    pub fn remedy(&self, agent: &Installer) -> String {
        let id = agent.id();
        let name = agent.name();
        match self {
            Self::NotConnected
            | Self::MissingProgram(_)
            | Self::MissingEvents(_)
            | Self::NoStatusLine => {
                format!("Run agentnotify install {id}.")
            }
            Self::Unreadable(_) => format!("Correct the file, then run agentnotify install {id}."),
            Self::HooksFileIgnored { .. } => format!("Take that out, then restart {name}."),
            Self::Untrusted => format!("Start {name}, and trust the hooks when it asks."),
            Self::Disabled { .. } => format!("Remove that setting, then restart {name}."),
            Self::BlanketRule { .. } => "Remove that rule, and allow single commands only.".into(),
        }
    }
}

impl Installer {
    /// That it is connected, or what is wrong.
    pub fn checks(&self, machine: &Machine) -> Vec<Check> {
        match &self.inspect(machine)[..] {
            [] => vec![Check::ok(self.id(), "connected")],
            problems => problems.iter().map(|problem| problem.to_check(self)).collect(),
        }
    }

    /// Empty if the agent is connected and all is well.
    pub fn inspect(&self, machine: &Machine) -> Vec<SetupProblem> {
        self.try_inspect(machine).unwrap_or_else(|error| vec![error.into()])
    }

    /// Why it would not read a file of hooks that has this text.
    pub(crate) fn syntax_problem(&self, path: &Path, text: &str) -> Option<SetupProblem> {
        let liberty = self.unsupported_syntax.iter().find(|liberty| liberty.is_used_in(text))?;
        Some(SetupProblem::HooksFileIgnored { path: path.into(), what: liberty.name() })
    }

    fn try_inspect(&self, machine: &Machine) -> Result<Vec<SetupProblem>, InstallError> {
        // Planning reads every file that we would write to.
        self.plan_install(machine, &InstallOptions { force: true, ..InstallOptions::default() })?;
        let path = self.hooks_part(machine, &InstallTarget::User).path;
        let programs = parse_file(&path, |text| self.hooks.programs(text, machine))?;
        let mut problems =
            Vec::from_iter(parse_file(&path, |text| Ok(self.syntax_problem(&path, text)))?);
        if programs.is_empty() {
            problems.push(SetupProblem::NotConnected);
        } else {
            // What a shell would expand cannot be judged from here.
            let is_gone = |program: &String| {
                !program.starts_with(['~', '$', '%']) && machine.find_program(program).is_none()
            };
            let gone: BTreeSet<_> = programs.into_iter().filter(is_gone).collect();
            problems.extend(gone.into_iter().map(SetupProblem::MissingProgram));
            let missing = parse_file(&path, |text| self.hooks.missing_events(text, machine))?;
            problems.extend((!missing.is_empty()).then_some(SetupProblem::MissingEvents(missing)));
        }
        problems.extend((self.problems)(machine)?);
        Ok(problems)
    }
}

/// The allow rules that cover all of `agentnotify`. Each is a prefix, or `TOOL(prefix)`.
pub(crate) fn blanket_rule_problems<'a>(
    path: &Path,
    rules: impl Iterator<Item = &'a str>,
    tools: &[&str],
) -> Vec<SetupProblem> {
    let covers_all = |rule: &&str| match rule.strip_suffix(')').and_then(|it| it.split_once('(')) {
        Some((tool, prefix)) => tools.contains(&tool) && is_blanket_prefix(prefix),
        None => is_blanket_prefix(rule),
    };
    let problem = |rule: &str| SetupProblem::BlanketRule { path: path.into(), rule: rule.into() };
    rules.filter(covers_all).map(problem).collect()
}

/// A problem if the setting has the value that turns hooks off.
pub(crate) fn hooks_disabled_problem(
    path: &Path,
    json: &JsonDocument,
    pointer: &str,
    off: bool,
) -> Option<SetupProblem> {
    let setting = pointer.trim_start_matches('/').replace('/', ".");
    (*json.get(pointer) == off).then(|| SetupProblem::Disabled { path: path.into(), setting })
}

pub(crate) fn files_with_extension(folder: &Path, extension: &str) -> BTreeSet<PathBuf> {
    let paths = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    paths
        .filter(|path| path.extension().is_some_and(|it| it == extension))
        .take(MAX_RULE_FILES)
        .collect()
}
