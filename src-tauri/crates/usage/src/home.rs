//! Finds the coding agents' folders and programs, starting from the user's home folder.
//!
//! A tray app lacks the login shell's variables, so the usual places are searched as well.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use agentnotify_model::quota::{AgentFolder, Provider};
use agentnotify_platform::{non_blank_env, search_path, tool};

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

/// The user's home folder, with the environment variables that say where agents are.
#[derive(Debug, Clone)]
pub struct HomeDir {
    path: PathBuf,
    /// The agents' folders that this process's environment variables name.
    env_folders: Vec<AgentFolder>,
    /// Whether programs are looked for on `PATH`.
    uses_search_path: bool,
}

impl HomeDir {
    /// Returns the current user's home, or `None` if the system names no absolute one.
    pub fn current() -> Option<Self> {
        let named = |provider| {
            Some(AgentFolder { provider, path: Some(non_blank_env(folder_env_var(provider))?) })
        };
        Some(Self {
            env_folders: Provider::WITH_QUOTA.into_iter().filter_map(named).collect(),
            uses_search_path: true,
            ..Self::from_path(&std::env::home_dir().filter(|home| home.is_absolute())?)
        })
    }

    /// Returns a home at `path` that ignores the environment.
    pub fn from_path(path: &Path) -> Self {
        Self { path: path.to_owned(), env_folders: Vec::new(), uses_search_path: false }
    }

    /// Returns the agents' default folders, whether or not they exist. It adds each existing folder
    /// that is beside them (such as `~/.claude-work`), is in `known`, or is named by the
    /// environment.
    pub fn agent_folders(&self, known: &[AgentFolder]) -> BTreeSet<AgentFolder> {
        let mut folders = BTreeSet::from(Provider::ALL.map(AgentFolder::default_for));
        folders.extend(list_dir(&self.path).filter_map(|path| self.recognize_extra_folder(&path)));
        for folder in known.iter().chain(&self.env_folders) {
            let Some(path) = folder.path.as_deref().map(Path::new) else { continue };
            if path.is_absolute() && path.is_dir() {
                folders.insert(self.folder_at(folder.provider, path));
            }
        }
        folders
    }

    /// Returns the agent's folder at `path`, if it has a name such as `.claude-work` and holds an
    /// agent's files.
    fn recognize_extra_folder(&self, path: &Path) -> Option<AgentFolder> {
        let name = path.file_name()?.to_str()?;
        let (agent_name, _) = name.strip_prefix('.')?.split_once('-')?;
        let provider =
            Provider::WITH_QUOTA.into_iter().find(|known| known.as_str() == agent_name)?;
        // Other tools have such names too, as `.claude-code-router` does.
        let agent_files = [".claude.json", "projects", "auth.json", "sessions"];
        if !agent_files.iter().any(|file| path.join(file).exists()) {
            return None;
        }
        Some(self.folder_at(provider, path))
    }

    /// Returns the agent's folder that holds a file which a hook named. Claude Code and Codex both
    /// keep such files under `sessions`.
    pub fn folder_containing(&self, provider: Provider, file: &str) -> Option<AgentFolder> {
        let sessions = Path::new(file).ancestors().find(|path| path.ends_with("sessions"))?;
        Some(self.folder_at(provider, sessions.parent()?))
    }

    /// Returns the home folder itself.
    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    /// Returns where an agent's folder is on the disk.
    pub(crate) fn folder_path(&self, folder: &AgentFolder) -> PathBuf {
        match &folder.path {
            Some(path) => PathBuf::from(path),
            None => self.path.join(format!(".{}", folder.provider)),
        }
    }

    /// Returns the agent's program, from `PATH` or from a folder that installers use.
    pub(crate) fn find_program(&self, provider: Provider) -> Option<PathBuf> {
        let find = |folders: &str| tool::find(provider.as_str(), folders);
        find(&self.search_path()).or_else(|| {
            let usual = PROGRAM_FOLDERS.iter().map(|folder| self.path.join(folder));
            let nvm = list_dir(&self.path.join(".nvm/versions/node")).map(|node| node.join("bin"));
            usual.chain(nvm).find_map(|folder| find(folder.to_str()?))
        })
    }

    /// Returns the `PATH` for running `program`. nvm keeps `node` beside the programs that need it.
    pub(crate) fn search_path_for(&self, program: &Path) -> Option<std::ffi::OsString> {
        let mut folders: Vec<_> =
            std::env::split_paths(&self.search_path()).filter(|path| path.is_absolute()).collect();
        if let Some(program_folder) = program.parent() {
            folders.push(program_folder.to_owned());
        }
        std::env::join_paths(folders).ok()
    }

    fn search_path(&self) -> String {
        if self.uses_search_path { search_path::current() } else { String::new() }
    }

    fn folder_at(&self, provider: Provider, path: &Path) -> AgentFolder {
        let default = AgentFolder::default_for(provider);
        if path == self.folder_path(&default) {
            return default;
        }
        // Collecting the components drops a trailing slash, so that one folder has one id.
        let path: PathBuf = path.components().collect();
        AgentFolder { provider, path: Some(path.to_string_lossy().into_owned()) }
    }
}

/// Returns the environment variable that points an agent to another folder.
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
        let home = HomeDir::from_path(root.path());
        let root = root.path().display();
        let seen = ["other", ".codex", "gone"].map(|folder| {
            let rollout = format!("{root}/{folder}/sessions/2026/05/26/rollout.jsonl");
            home.folder_containing(Provider::Codex, &rollout).unwrap()
        });
        let ids = Vec::from_iter(home.agent_folders(&seen).iter().map(AgentFolder::to_string));
        let work = format!("claude:{root}/.claude-work");
        let other = format!("codex:{root}/other");
        assert_eq!(ids, ["claude", &work, "codex", &other, "gemini"]);
    }
}
