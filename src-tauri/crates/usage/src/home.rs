//! Finding the agents' folders and programs. A tray app lacks the login shell's variables.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use agentnotify_model::quota::{AgentFolder, Provider};
use agentnotify_platform::{non_blank_env, tool};

/// Where installers put the agents, within the home folder or from the root.
const PROGRAM_FOLDERS: &[&str] = &[
    ".local/bin",
    ".claude/local",
    ".npm-global/bin",
    ".volta/bin",
    ".bun/bin",
    "AppData/Roaming/npm",
    "/opt/homebrew/bin",
    "/usr/local/bin",
];

/// The person's home folder.
#[derive(Debug, Clone)]
pub struct HomeDir {
    path: PathBuf,
    /// Those that this process's own variables name.
    env_folders: Vec<AgentFolder>,
    search_path: String,
}

impl HomeDir {
    pub fn current() -> Option<Self> {
        let named = |provider| {
            Some(AgentFolder { provider, path: Some(non_blank_env(folder_env_var(provider))?) })
        };
        Some(Self {
            env_folders: Provider::WITH_QUOTA.into_iter().filter_map(named).collect(),
            search_path: non_blank_env("PATH").unwrap_or_default(),
            ..Self::from_path(&std::env::home_dir().filter(|home| home.is_absolute())?)
        })
    }

    pub fn from_path(path: &Path) -> Self {
        Self { path: path.to_owned(), env_folders: Vec::new(), search_path: String::new() }
    }

    /// The usual folders, whether or not they exist, then those beside them and those `known`.
    pub fn agent_folders(&self, known: &[AgentFolder]) -> BTreeSet<AgentFolder> {
        let beside = list_dir(&self.path).filter_map(|path| {
            let (name, _) = path.file_name()?.to_str()?.strip_prefix('.')?.split_once('-')?;
            let provider = Provider::WITH_QUOTA.into_iter().find(|it| it.as_str() == name)?;
            // Other tools have such names too, as `.claude-code-router` does.
            let signs = [".claude.json", "projects", "auth.json", "sessions"];
            let is_agents = signs.iter().any(|sign| path.join(sign).exists());
            is_agents.then(|| self.folder_at(provider, &path))
        });
        let named = known.iter().chain(&self.env_folders).filter_map(|folder| {
            let path = Some(Path::new(folder.path.as_ref()?)).filter(|path| path.is_absolute())?;
            path.is_dir().then(|| self.folder_at(folder.provider, path))
        });
        Provider::ALL.map(AgentFolder::default_for).into_iter().chain(beside).chain(named).collect()
    }

    /// The folder that holds a file which a hook named. Both agents keep those under `sessions`.
    pub fn folder_containing(&self, provider: Provider, file: &str) -> Option<AgentFolder> {
        let sessions = Path::new(file).ancestors().find(|path| path.ends_with("sessions"))?;
        Some(self.folder_at(provider, sessions.parent()?))
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    pub(crate) fn folder_path(&self, folder: &AgentFolder) -> PathBuf {
        let usual = || self.path.join(format!(".{}", folder.provider));
        folder.path.as_ref().map_or_else(usual, PathBuf::from)
    }

    pub(crate) fn find_program(&self, provider: Provider) -> Option<PathBuf> {
        let find = |folders: &str| tool::find(provider.as_str(), folders);
        find(&self.search_path).or_else(|| {
            let usual = PROGRAM_FOLDERS.iter().map(|folder| self.path.join(folder));
            let nvm = list_dir(&self.path.join(".nvm/versions/node")).map(|node| node.join("bin"));
            usual.chain(nvm).find_map(|folder| find(folder.to_str()?))
        })
    }

    /// `PATH` for a program. One from npm needs the `node` that is beside it.
    pub(crate) fn search_path_for(&self, program: &Path) -> Option<std::ffi::OsString> {
        let folders = std::env::split_paths(&self.search_path).filter(|path| path.is_absolute());
        std::env::join_paths(folders.chain(program.parent().map(Path::to_owned))).ok()
    }

    fn folder_at(&self, provider: Provider, path: &Path) -> AgentFolder {
        let is_usual = path == self.folder_path(&AgentFolder::default_for(provider));
        let path: PathBuf = path.components().collect();
        AgentFolder { provider, path: (!is_usual).then(|| path.to_string_lossy().into_owned()) }
    }
}

/// The variable that points an agent to another folder.
pub(crate) fn folder_env_var(provider: Provider) -> &'static str {
    match provider {
        Provider::Claude => "CLAUDE_CONFIG_DIR",
        Provider::Codex => "CODEX_HOME",
        Provider::Gemini => "GEMINI_CLI_HOME",
    }
}

fn list_dir(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn folders_are_the_usual_ones_those_beside_them_and_those_that_hooks_came_from() {
        let root = tempfile::tempdir().unwrap();
        for folder in [".claude-work/projects", ".claude-code-router", ".codex", "other"] {
            fs::create_dir_all(root.path().join(folder)).unwrap();
        }
        let (home, root) = (HomeDir::from_path(root.path()), root.path().display());
        let seen = ["other", ".codex", "gone"].map(|folder| {
            let rollout = format!("{root}/{folder}/sessions/2026/05/26/rollout.jsonl");
            home.folder_containing(Provider::Codex, &rollout).unwrap()
        });
        let ids = Vec::from_iter(home.agent_folders(&seen).iter().map(AgentFolder::to_string));
        let (work, other) = (format!("claude:{root}/.claude-work"), format!("codex:{root}/other"));
        assert_eq!(ids, ["claude", &work, "codex", &other, "gemini"]);
    }
}
