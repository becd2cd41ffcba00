//! Runs a coding agent's CLI, and exchanges lines of JSON with it.

use std::io;
use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use agentnotify_model::quota::AgentFolder;
use serde_json::Value;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader, Take};
use tokio::process::{ChildStdout, Command};

use crate::HomeDir;
use crate::home::folder_env_var;

const MAX_OUTPUT_BYTES: u64 = 8 << 20;
/// How long the CLI gets to exit by itself. One that is killed while it renews its sign-in could
/// lose that sign-in.
const EXIT_TIMEOUT: Duration = Duration::from_secs(3);
/// The variables that would make the CLI answer for another sign-in than its folder's.
const CREDENTIAL_ENV_VARS: &[&str] = &[
    "ANTHROPIC_API_KEY",
    "ANTHROPIC_AUTH_TOKEN",
    "CLAUDE_CODE_OAUTH_TOKEN",
    "CLAUDE_SECURESTORAGE_CONFIG_DIR",
    "CODEX_ACCESS_TOKEN",
    "CODEX_API_KEY",
];

/// A running CLI of a coding agent. Dropping it closes the CLI's input, which makes the CLI exit.
pub struct AgentCli {
    process: tokio::process::Child,
    output: BufReader<Take<ChildStdout>>,
}

impl AgentCli {
    /// Starts the CLI for the account in `folder`. `arguments` are separated by single spaces.
    pub fn spawn(
        home: &HomeDir,
        folder: &AgentFolder,
        arguments: &str,
        working_dir: &Path,
    ) -> io::Result<Self> {
        let missing = || io::Error::other("it is not on AgentNotify's PATH or in a usual place");
        let program = home.find_program(folder.provider).ok_or_else(missing)?;
        let mut command = agentnotify_platform::tool::command_at(&program);
        command.args(arguments.split(' ')).current_dir(working_dir);
        if let Some(path) = home.search_path_for(&program) {
            command.env("PATH", path);
        }
        // `CLAUDECODE` would make the CLI think that it runs inside another session. The folder's
        // variable is set again below, unless the account uses the default folder.
        for name in
            CREDENTIAL_ENV_VARS.iter().chain(&["CLAUDECODE", folder_env_var(folder.provider)])
        {
            command.env_remove(name);
        }
        if let Some(path) = &folder.path {
            command.env(folder_env_var(folder.provider), path);
        }
        // The CLI's hooks must not report this run as a session of the user's.
        command.env("AGENTNOTIFY_DISABLE", "1");
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        agentnotify_platform::background::detach(&mut command);
        let mut process = Command::from(command).spawn()?;
        let output = process.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?;
        Ok(Self { process, output: BufReader::new(output.take(MAX_OUTPUT_BYTES)) })
    }

    /// Writes one message to the CLI. Returns `None` if the CLI has ended.
    pub async fn send(&mut self, message: Value) -> Option<()> {
        self.process.stdin.as_mut()?.write_all(format!("{message}\n").as_bytes()).await.ok()
    }

    /// Returns the next message that `is_wanted` accepts, or `None` if the CLI ends first.
    pub async fn receive(&mut self, is_wanted: impl Fn(&Value) -> bool) -> Option<Value> {
        let mut line = Vec::new();
        while self.output.read_until(b'\n', &mut line).await.ok()? > 0 {
            match agentnotify_model::json::from_slice(&line) {
                Ok(message) if is_wanted(&message) => return Some(message),
                _ => line.clear(),
            }
        }
        None
    }

    /// Lets the CLI exit, and kills it and its children if it takes too long.
    pub async fn shut_down(mut self) {
        // Waiting closes its input first.
        if tokio::time::timeout(EXIT_TIMEOUT, self.process.wait()).await.is_ok() {
            return;
        }
        // npm's launcher is only the parent of the real program.
        if let Some(id) = self.process.id() {
            agentnotify_platform::background::kill_with_descendants(id);
        }
        // Killing fails only if the process has just ended.
        let _ = self.process.kill().await;
    }
}
