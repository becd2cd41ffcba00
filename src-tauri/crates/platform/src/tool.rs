//! Runs other programs ("tools") with a deadline, and with a list of arguments, never a shell line.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use agentnotify_model::text::{base_name, one_line, shorten};

use crate::appimage::AppImage;
use crate::search_path;

const MAX_OUTPUT_BYTES: u64 = 8 << 20;
/// How long a call with `can_outlive_deadline` may run past its deadline. It is long enough for the
/// user to answer macOS's question about controlling another app.
const LINGER_TIMEOUT: Duration = Duration::from_secs(60);
/// The folders that are searched after `PATH`, in case the login shell did not tell its own.
const FALLBACK_PATH_FOLDERS: &[&str] = &["/opt/homebrew/bin", "/usr/local/bin", "/usr/bin"];

/// Why a tool or a desktop could not do something, as a clause to show to the user.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct ToolError(String);

impl ToolError {
    /// Creates an error from a clause, such as `tmux was not found`.
    pub fn new(reason: impl ToString) -> Self {
        Self(reason.to_string())
    }
}

/// One run of a program, described as data so that tests can compare it.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct ToolCall {
    /// The program's name, or its absolute path.
    pub program: String,
    /// The arguments, which are passed as they are.
    pub arguments: Vec<String>,
    /// The variables to set, in addition to those that are inherited.
    pub environment: Vec<(String, String)>,
    /// Whether the program is left to finish at the deadline instead of being killed, because it is
    /// known to be slow.
    pub can_outlive_deadline: bool,
}

impl ToolCall {
    /// Describes a call with the inherited environment.
    pub fn new(program: &str, arguments: &[&str]) -> Self {
        let arguments = arguments.iter().map(ToString::to_string).collect();
        Self { program: program.to_owned(), arguments, ..Self::default() }
    }

    /// Adds an environment variable to the call.
    pub fn env(mut self, name: &str, value: &str) -> Self {
        self.environment.push((name.to_owned(), value.to_owned()));
        self
    }

    /// Lets the program run on past the deadline. The call still fails at the deadline.
    pub fn outlive_deadline(self) -> Self {
        Self { can_outlive_deadline: true, ..self }
    }
}

/// A way to run tools. [`DeadlineRunner`] runs real programs, and tests use a `ScriptedRunner`.
pub trait ToolRunner {
    /// Runs a call, and returns its standard output if it succeeds.
    fn run(&self, call: &ToolCall) -> Result<String, ToolError>;
    /// Returns how long further calls may take in all.
    fn time_left(&self) -> Duration;
}

/// A runner of real programs, all of whose calls share one deadline.
#[derive(Debug, Clone, Copy)]
pub struct DeadlineRunner(pub Instant);

impl DeadlineRunner {
    /// Creates a runner whose deadline is `time` from now.
    pub fn with_timeout(time: Duration) -> Self {
        Self(Instant::now() + time)
    }
}

impl ToolRunner for DeadlineRunner {
    fn run(&self, call: &ToolCall) -> Result<String, ToolError> {
        let name = one_line(base_name(&call.program).unwrap_or_default());
        let failed = |error: io::Error| match error.kind() {
            io::ErrorKind::NotFound => ToolError::new(format!("{name} was not found")),
            _ => ToolError::new(format!("could not run {name}: {error}")),
        };
        if self.time_left().is_zero() {
            return Err(ToolError::new(format!("no time was left to ask {name}")));
        }
        let (mut child, [mut output, mut errors]) = spawn(call).map_err(failed)?;
        match wait_until(&mut child, self.0).map_err(failed)? {
            Some(status) if status.success() => read_output(&mut output).map_err(failed),
            Some(status) => {
                let mut reason = one_line(&read_output(&mut errors).map_err(failed)?);
                if reason.is_empty() {
                    reason = status.to_string();
                }
                Err(ToolError::new(format!("{name} failed: {}", shorten(&reason, 200))))
            }
            None if call.can_outlive_deadline => {
                std::thread::spawn(move || kill_after(child, LINGER_TIMEOUT));
                Err(ToolError::new(format!("{name} has not answered yet")))
            }
            None => {
                kill_after(child, Duration::ZERO);
                Err(ToolError::new(format!("{name} did not answer in time")))
            }
        }
    }

    fn time_left(&self) -> Duration {
        self.0.saturating_duration_since(Instant::now())
    }
}

/// Returns the first program of this name in a list of folders such as `PATH`. Relative folders are
/// skipped.
pub fn find(name: &str, path: &str) -> Option<PathBuf> {
    let endings: &[&str] =
        if cfg!(windows) && !name.ends_with(".exe") { &[".exe", ".cmd"] } else { &[""] };
    std::env::split_paths(path)
        .filter(|folder| folder.is_absolute())
        .flat_map(|folder| endings.iter().map(move |ending| folder.join(format!("{name}{ending}"))))
        .find(|file| file.is_file())
}

/// Finds a program and prepares it as [`command_at`] does. It also searches the usual folders that
/// a tray app's `PATH` lacks.
pub fn command(program: &str) -> io::Result<Command> {
    if Path::new(program).is_absolute() {
        return Ok(command_at(Path::new(program)));
    }
    let path = find(program, &search_path::current())
        .or_else(|| FALLBACK_PATH_FOLDERS.iter().find_map(|folder| find(program, folder)));
    match path {
        Some(path) => Ok(command_at(&path)),
        None => Err(io::Error::new(io::ErrorKind::NotFound, "it is not on the PATH")),
    }
}

/// Prepares a command that has the login shell's `PATH` if that is known, opens no console, and
/// loads none of an AppImage's libraries.
pub fn command_at(program: &Path) -> Command {
    let mut command = Command::new(program);
    if let Some(image) = AppImage::current() {
        command.env_clear().envs(image.child_environment());
    }
    if let Some(path) = search_path::with_login_folders() {
        command.env("PATH", path);
    }
    #[cfg(windows)]
    std::os::windows::process::CommandExt::creation_flags(
        &mut command,
        windows_sys::Win32::System::Threading::CREATE_NO_WINDOW,
    );
    command
}

/// Starts a call, and returns the files that take its standard output and its standard error.
///
/// Reading a pipe could block for ever, since it stays open in any process that the program passes
/// it to. tmux passes its output to its server, which may hang.
fn spawn(call: &ToolCall) -> io::Result<(Child, [File; 2])> {
    let files = [tempfile::tempfile()?, tempfile::tempfile()?];
    let mut command = command(&call.program)?;
    command.args(&call.arguments).envs(call.environment.iter().cloned()).stdin(Stdio::null());
    let child = command.stdout(files[0].try_clone()?).stderr(files[1].try_clone()?).spawn()?;
    Ok((child, files))
}

/// Waits for a child to exit, polling ever less often. Returns `None` at the deadline.
pub(crate) fn wait_until(child: &mut Child, deadline: Instant) -> io::Result<Option<ExitStatus>> {
    let start = Instant::now();
    loop {
        match child.try_wait()? {
            None if Instant::now() < deadline => std::thread::sleep(
                (start.elapsed() / 16).clamp(Duration::from_micros(250), Duration::from_millis(50)),
            ),
            status => return Ok(status),
        }
    }
}

fn kill_after(mut child: Child, time: Duration) {
    if !matches!(wait_until(&mut child, Instant::now() + time), Ok(Some(_))) {
        // Both fail only if it has just ended by itself.
        let _ = child.kill();
        let _ = child.wait();
    }
}

fn read_output(file: &mut File) -> io::Result<String> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.take(MAX_OUTPUT_BYTES).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// A runner for tests, which gives prepared replies in turn and records the calls.
#[cfg(feature = "script")]
#[derive(Debug, Default)]
pub struct ScriptedRunner {
    replies: std::cell::RefCell<std::collections::VecDeque<String>>,
    /// The calls that were made, in order.
    pub calls: std::cell::RefCell<Vec<ToolCall>>,
}

#[cfg(feature = "script")]
impl ScriptedRunner {
    /// Creates a runner that gives these outputs, and fails any call after the last.
    pub fn new(replies: &[&str]) -> Self {
        let replies = replies.iter().map(ToString::to_string).collect();
        Self { replies: std::cell::RefCell::new(replies), ..Self::default() }
    }
}

#[cfg(feature = "script")]
impl ToolRunner for ScriptedRunner {
    fn run(&self, call: &ToolCall) -> Result<String, ToolError> {
        self.calls.borrow_mut().push(call.clone());
        self.replies.borrow_mut().pop_front().ok_or_else(|| ToolError::new("the script has ended"))
    }

    fn time_left(&self) -> Duration {
        Duration::from_secs(1)
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn each_kind_of_failure_has_a_plain_message() {
        let run = |time, program, arguments| {
            DeadlineRunner::with_timeout(time)
                .run(&ToolCall::new(program, arguments))
                .map_err(|error| error.to_string())
        };
        let (long, short) = (Duration::from_secs(30), Duration::from_millis(100));
        assert_eq!(run(long, "printf", &["%s", "$(a); b"]), Ok("$(a); b".into()));
        assert_eq!(run(long, "/no/such/tmux", &[]), Err("tmux was not found".into()));
        assert_eq!(run(long, "sh", &["-c", "echo no >&2; exit 1"]), Err("sh failed: no".into()));
        assert_eq!(run(short, "sleep", &["600"]), Err("sleep did not answer in time".into()));
    }
}
