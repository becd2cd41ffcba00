#[cfg_attr(unix, path = "process/unix.rs")]
#[cfg_attr(windows, path = "process/windows.rs")]
mod system;

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};

use serde_json::Value;

use crate::wait_for;

/// A program in the background. Dropping it kills it, and on Unix whatever it started.
pub struct Process {
    child: Child,
    output_path: PathBuf,
}

impl Process {
    /// Both of its output streams go to a new file in `folder`.
    #[track_caller]
    pub fn start(command: &mut Command, folder: &Path) -> Self {
        Self::spawn(command.stdin(Stdio::null()), folder)
    }

    /// Its input stays open.
    #[track_caller]
    pub fn start_with_input(command: &mut Command, folder: &Path, input: &[u8]) -> Self {
        let mut process = Self::spawn(command.stdin(Stdio::piped()), folder);
        // It may stop reading early.
        let _ = process.child.stdin.as_mut().unwrap().write_all(input);
        process
    }

    /// Waits for it to succeed, and returns its output.
    #[track_caller]
    pub fn finish(mut self) -> String {
        assert_eq!(self.wait().code(), Some(0));
        self.output()
    }

    #[track_caller]
    fn spawn(command: &mut Command, folder: &Path) -> Self {
        let (file, output): (File, _) =
            tempfile::Builder::new().suffix(".out").tempfile_in(folder).unwrap().keep().unwrap();
        system::prepare(command);
        let child = command.stdout(file.try_clone().unwrap()).stderr(file).spawn();
        Self {
            child: child.unwrap_or_else(|error| panic_not_runnable(command, &error)),
            output_path: output,
        }
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    #[cfg(target_os = "linux")]
    pub fn children(&self) -> Vec<rustix::process::Pid> {
        system::children(self.id())
    }

    pub fn output(&self) -> String {
        String::from_utf8_lossy(&fs::read(&self.output_path).unwrap_or_default()).into_owned()
    }

    pub fn has_exited(&mut self) -> bool {
        self.child.try_wait().unwrap().is_some()
    }

    #[track_caller]
    pub fn wait(&mut self) -> ExitStatus {
        wait_for("a process to exit", || self.child.try_wait().unwrap())
    }

    #[cfg(unix)]
    pub fn signal(&self, signal: rustix::process::Signal) {
        system::signal(&self.child, signal);
    }

    /// What a person's Ctrl+C does.
    pub fn interrupt(&self) {
        system::interrupt(&self.child);
    }

    /// Makes it hang.
    pub fn freeze(&self) {
        system::freeze(&self.child);
    }

    /// Gives it more input.
    pub fn write_stdin(&mut self, input: &[u8]) {
        self.child.stdin.as_mut().unwrap().write_all(input).unwrap();
    }

    /// Asks it to stop, as a service manager does.
    #[track_caller]
    pub fn terminate(mut self) -> ExitStatus {
        system::terminate(&self.child);
        self.wait()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // Once it has been waited for, its id may be another process's.
        if !self.has_exited() {
            #[cfg(unix)]
            system::kill_group(&self.child);
            let _ = self.child.kill();
            let _ = self.child.wait();
        }
        if std::thread::panicking() {
            let output = self.output();
            let tail: Vec<_> = output.lines().rev().take(15).collect();
            tail.iter().rev().for_each(|line| eprintln!("[{}] {line}", self.id()));
        }
    }
}

/// How a program ended.
#[derive(Debug)]
pub struct ProcessOutput {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl ProcessOutput {
    /// The output of a program that must have succeeded.
    #[track_caller]
    pub fn text(&self) -> &str {
        assert_eq!(self.code, 0, "{self:#?}");
        &self.stdout
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(self.text()).unwrap_or_else(|error| panic!("{error}: {self:#?}"))
    }

    #[track_caller]
    pub fn assert_failed(&self, code: i32, reason: &str) {
        assert!(
            self.code == code && self.stderr.contains(reason),
            "expected {code} and {reason:?}: {self:#?}"
        );
    }
}

pub trait RunCommand {
    fn run_with_input(&mut self, input: &[u8]) -> ProcessOutput;

    fn run(&mut self) -> ProcessOutput {
        self.run_with_input(b"")
    }
}

impl RunCommand for Command {
    fn run_with_input(&mut self, input: &[u8]) -> ProcessOutput {
        let child =
            self.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
        let mut child = child.unwrap_or_else(|error| panic_not_runnable(self, &error));
        // It may stop reading early.
        let _ = child.stdin.take().unwrap().write_all(input);
        let output = child.wait_with_output().unwrap();
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        ProcessOutput {
            code: output.status.code().unwrap_or(-1),
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
        }
    }
}

#[track_caller]
fn panic_not_runnable(command: &Command, error: &std::io::Error) -> ! {
    panic!(
        "{:?} is needed, and could not be run ({error}). scripts/test builds or installs it.",
        command.get_program()
    )
}
