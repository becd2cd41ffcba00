//! The user's folders and programs.

use std::collections::HashMap;
use std::ffi::OsString;
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::{OnceLock, mpsc};
use std::time::Duration;

use agentnotify_platform::{DataDir, programs, tool};

use super::InstallError;
use super::command::PROGRAM_NAME;

const VERSION_TIMEOUT: Duration = Duration::from_secs(10);
const MAX_VERSION_BYTES: u64 = 4096;

/// Major, minor and patch.
pub(crate) type Version = [u32; 3];

/// Everything that the installer knows of its surroundings.
pub struct Machine {
    /// The absolute path of the `agentnotify` that agents are to run.
    pub(crate) program: String,
    pub(crate) home: PathBuf,
    pub(crate) data_dir: DataDir,
    pub(crate) is_windows: bool,
    pub(crate) variables: HashMap<OsString, OsString>,
    pub(crate) claude_version: OnceLock<Option<Version>>,
}

impl Machine {
    /// This user's machine, with the running program as the one that agents run.
    pub fn current() -> Result<Self, InstallError> {
        Self::with_program(&std::env::current_exe().map_err(InstallError::NoProgram)?)
    }

    /// For a caller that is not the CLI itself.
    pub fn with_program(program: &Path) -> Result<Self, InstallError> {
        let name = if cfg!(windows) { "USERPROFILE" } else { "HOME" };
        let home = std::env::var_os(name).map(PathBuf::from).filter(|home| home.is_absolute());
        let program = programs::stable_path(program);
        let program = std::path::absolute(program).map_err(InstallError::NoProgram)?;
        let program = program.into_os_string().into_string();
        // Windows ignores the case of names, and spells one of them `Path`.
        let upper = |name: OsString| if cfg!(windows) { name.to_ascii_uppercase() } else { name };
        Ok(Self {
            program: program.map_err(|path| InstallError::NotUnicode(path.into()))?,
            home: home.ok_or(InstallError::NoHome(name))?,
            data_dir: DataDir::locate(None)?,
            is_windows: cfg!(windows),
            variables: std::env::vars_os().map(|(name, value)| (upper(name), value)).collect(),
            claude_version: OnceLock::new(),
        })
    }

    /// Whether an agent that types `agentnotify`, as the skill teaches, finds it.
    pub fn has_program_on_path(&self) -> bool {
        self.find_program(PROGRAM_NAME).is_some()
    }

    /// The folder that a variable names, if it is set.
    pub(crate) fn env_folder(&self, variable: &str) -> Option<PathBuf> {
        // An empty path is refused here, and so counts as unset.
        std::path::absolute(self.variables.get(&OsString::from(variable))?).ok()
    }

    /// The folder that a variable names, or else the `usual` one in the home folder.
    pub(crate) fn env_folder_or(&self, variable: &str, usual: &str) -> PathBuf {
        self.env_folder(variable).unwrap_or_else(|| self.home.join(usual))
    }

    pub(crate) fn find_program(&self, program: &str) -> Option<PathBuf> {
        which::which_in(program, self.variables.get(&OsString::from("PATH")), &self.home).ok()
    }

    /// What `program --version` says, if it does so in time.
    pub(crate) fn query_version(&self, program: &Path) -> Option<Version> {
        let mut command = tool::command_at(program);
        command.arg("--version").stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut child = command.spawn().ok()?;
        let output = BufReader::new(child.stdout.take()?.take(MAX_VERSION_BYTES));
        let (sender, receiver) = mpsc::channel();
        std::thread::spawn(move || {
            sender.send(output.lines().map_while(Result::ok).find_map(|line| parse_version(&line)))
        });
        let version = receiver.recv_timeout(VERSION_TIMEOUT);
        // It has said all that we need, or never will.
        let _ = child.kill().and_then(|()| child.wait());
        version.ok()?
    }
}

/// Only at the start of a line, since a version manager may first print lines about itself.
fn parse_version(line: &str) -> Option<Version> {
    let numbers = line.split([' ', '-', '+']).next()?.split('.').map(|part| part.parse().ok());
    numbers.collect::<Option<Vec<u32>>>()?.try_into().ok()
}
