//! Gives the installer the user's folders, environment and programs, in a form that tests can set.

use std::collections::HashMap;
use std::ffi::OsString;
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::{OnceLock, mpsc};
use std::time::Duration;

use agentnotify_platform::{DataDir, programs, search_path, tool};

use super::command::PROGRAM_NAME;
use super::{InstallError, join_native};

/// How long a program may take to print its version.
const VERSION_TIMEOUT: Duration = Duration::from_secs(10);
const MAX_VERSION_BYTES: u64 = 4096;

/// A program's major, minor and patch version.
pub(crate) type Version = [u32; 3];

/// Everything that the installer knows about the machine that it runs on.
pub struct Machine {
    /// The absolute path of the `agentnotify` that agents are to run.
    pub(crate) program: String,
    /// The user's home folder.
    pub(crate) home: PathBuf,
    /// The folder in which the user ran the command. It is `None` for a caller other than the CLI.
    pub(crate) working_folder: Option<PathBuf>,
    /// Our data folder, which holds the manifest and the backups.
    pub(crate) data_dir: DataDir,
    /// Whether hook lines are written for Windows. It is a field so that tests can set it anywhere.
    pub(crate) is_windows: bool,
    /// The environment. On Windows the names are in upper case.
    pub(crate) variables: HashMap<OsString, OsString>,
    /// Claude Code's version once it has been asked for, or `None` inside if it gave none.
    pub(crate) claude_version: OnceLock<Option<Version>>,
}

impl Machine {
    /// Describes this machine, with the running program as the one that agents are to run.
    pub fn current() -> Result<Self, InstallError> {
        let program = std::env::current_exe().map_err(InstallError::NoProgram)?;
        Ok(Self { working_folder: std::env::current_dir().ok(), ..Self::with_program(&program)? })
    }

    /// Describes this machine for a caller that is not the CLI itself. `program` is the CLI's path.
    pub fn with_program(program: &Path) -> Result<Self, InstallError> {
        let home_variable = if cfg!(windows) { "USERPROFILE" } else { "HOME" };
        let home =
            std::env::var_os(home_variable).map(PathBuf::from).filter(|home| home.is_absolute());
        let program = programs::stable_path(program);
        let program = std::path::absolute(program).map_err(InstallError::NoProgram)?;
        let program = program.into_os_string().into_string();
        // Windows ignores the case of names, and spells one of them `Path`.
        let normalize_case =
            |name: OsString| if cfg!(windows) { name.to_ascii_uppercase() } else { name };
        let mut variables: HashMap<_, _> =
            std::env::vars_os().map(|(name, value)| (normalize_case(name), value)).collect();
        if search_path::wait().is_ok()
            && let Some(path) = search_path::with_login_folders()
        {
            variables.insert("PATH".into(), path.into());
        }
        Ok(Self {
            program: program.map_err(|path| InstallError::NotUnicode(path.into()))?,
            home: home.ok_or(InstallError::NoHome(home_variable))?,
            working_folder: None,
            data_dir: DataDir::locate(None)?,
            is_windows: cfg!(windows),
            variables,
            claude_version: OnceLock::new(),
        })
    }

    /// Returns whether an agent that types `agentnotify`, as the skill teaches, finds the program.
    pub fn has_program_on_path(&self) -> bool {
        self.find_program(PROGRAM_NAME).is_some()
    }

    /// Returns the folder that a variable names, if the variable is set.
    pub(crate) fn env_folder(&self, variable: &str) -> Option<PathBuf> {
        // An empty path is refused here, and so counts as unset.
        std::path::absolute(self.variables.get(&OsString::from(variable))?).ok()
    }

    /// Returns the folder that a variable names, or else the folder `usual` in the home folder.
    pub(crate) fn env_folder_or(&self, variable: &str, usual: &str) -> PathBuf {
        self.env_folder(variable).unwrap_or_else(|| self.home.join(usual))
    }

    /// Finds a project's file in the working folder or the nearest folder above it. The search ends
    /// at a repository's root, and before the home folder, whose files are the user's settings.
    pub(crate) fn find_project_file(&self, relative: &str) -> Option<PathBuf> {
        let home = self.home.canonicalize().ok();
        for folder in self.working_folder.as_ref()?.ancestors() {
            if folder.canonicalize().ok() == home {
                break;
            }
            let path = join_native(folder, relative);
            if path.is_file() {
                return Some(path);
            }
            if folder.join(".git").exists() {
                break;
            }
        }
        None
    }

    /// Finds a program on `PATH`. A relative path with folders is taken from the home folder.
    pub(crate) fn find_program(&self, program: &str) -> Option<PathBuf> {
        which::which_in(program, self.variables.get(&OsString::from("PATH")), &self.home).ok()
    }

    /// Returns the version that `program --version` prints, or `None` if it prints none in time.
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
        // The program has either printed its version or run out of time.
        let _ = child.kill().and_then(|()| child.wait());
        version.ok()?
    }
}

/// Parses a version at the start of a line. One elsewhere does not count, since a version manager
/// may first print lines about itself.
fn parse_version(line: &str) -> Option<Version> {
    let numbers = line.split([' ', '-', '+']).next()?.split('.').map(|part| part.parse().ok());
    numbers.collect::<Option<Vec<u32>>>()?.try_into().ok()
}
