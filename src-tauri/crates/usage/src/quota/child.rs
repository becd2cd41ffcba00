//! An agent's CLI, spoken to in lines of JSON.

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
/// To leave by itself. One that is killed while it renews its sign-in could lose it.
const EXIT_TIMEOUT: Duration = Duration::from_secs(3);
/// With one of these, the CLI would answer for another sign-in than its folder's.
const CREDENTIAL_ENV_VARS: &[&str] = &[
    "ANTHROPIC_API_KEY",
    "ANTHROPIC_AUTH_TOKEN",
    "CLAUDE_CODE_OAUTH_TOKEN",
    "CLAUDE_SECURESTORAGE_CONFIG_DIR",
    "CODEX_ACCESS_TOKEN",
    "CODEX_API_KEY",
];

/// Dropping it closes its input, on which it ends.
pub struct AgentCli {
    process: tokio::process::Child,
    output: BufReader<Take<ChildStdout>>,
}

impl AgentCli {
    pub fn spawn(
        home: &HomeDir,
        folder: &AgentFolder,
        words: &str,
        workplace: &Path,
    ) -> io::Result<Self> {
        let missing = || io::Error::other("it is not on AgentNotify's PATH or in a usual place");
        let program = home.find_program(folder.provider).ok_or_else(missing)?;
        let mut command = agentnotify_platform::tool::command_at(&program);
        command.args(words.split(' ')).current_dir(workplace);
        command.envs(home.search_path_for(&program).map(|path| ("PATH", path)));
        for name in
            CREDENTIAL_ENV_VARS.iter().chain(&["CLAUDECODE", folder_env_var(folder.provider)])
        {
            command.env_remove(name);
        }
        command.envs(folder.path.iter().map(|path| (folder_env_var(folder.provider), path)));
        command.env("AGENTNOTIFY_DISABLE", "1");
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        agentnotify_platform::background::detach(&mut command);
        let mut process = Command::from(command).spawn()?;
        let output = process.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?;
        Ok(Self { process, output: BufReader::new(output.take(MAX_OUTPUT_BYTES)) })
    }

    /// `None` if it has ended.
    pub async fn send(&mut self, message: Value) -> Option<()> {
        self.process.stdin.as_mut()?.write_all(format!("{message}\n").as_bytes()).await.ok()
    }

    /// The next message that is wanted, or `None` if it ends first.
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

    pub async fn shut_down(mut self) {
        // Waiting closes its input first.
        if tokio::time::timeout(EXIT_TIMEOUT, self.process.wait()).await.is_ok() {
            return;
        }
        // npm's launcher is only the parent of the real program.
        if let Some(id) = self.process.id() {
            agentnotify_platform::background::kill_with_descendants(id);
        }
        // It fails only if it has just ended.
        let _ = self.process.kill().await;
    }
}
