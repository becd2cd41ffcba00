//! Detects that the user has approved a command in the agent's own terminal.
//!
//! Codex and Gemini CLI report nothing about such an approval until the command has ended. The only
//! sign is that the command's process appears. Finding it takes polling, so that is done only while
//! such a prompt is open.

use std::time::Duration;

use agentnotify_model::agent::WatchedPrompts;
use agentnotify_model::hook::Event;
use agentnotify_model::masking::mask;
use agentnotify_platform::process;

/// How often to call [`ApprovalDetector::detect`] while a prompt is open.
pub const POLL_INTERVAL: Duration = Duration::from_millis(750);

/// Looks among an agent's child processes for the commands that its open prompts ask to run.
pub struct ApprovalDetector {
    prompts: WatchedPrompts,
    /// The children that existed before the prompt, since the same command may still be running.
    ignored_pids: Vec<u32>,
}

impl ApprovalDetector {
    /// Starts watching these prompts, and ignores the children that the agent has now.
    pub fn new(prompts: WatchedPrompts) -> Self {
        Self::with_ignored_pids(process::children(prompts.agent.pid), prompts)
    }

    /// Starts watching these prompts, and ignores the children with these pids.
    pub fn with_ignored_pids(ignored_pids: Vec<u32>, prompts: WatchedPrompts) -> Self {
        Self { prompts, ignored_pids }
    }

    /// Returns the event that reports a prompt as answered, if that prompt's command is now
    /// running.
    pub fn detect(&self) -> Option<Event> {
        for child in process::children(self.prompts.agent.pid) {
            if self.ignored_pids.contains(&child) {
                continue;
            }
            // The prompt's command was stored with its secrets masked, so this line is masked too.
            let line = normalize_command(&mask(&process::command_line(child).join(" ")));
            for (call, command) in &self.prompts.commands {
                if is_running_command(&line, &normalize_command(command)) {
                    return Some(Event::Unblocked { call: call.clone() });
                }
            }
        }
        None
    }
}

/// Returns whether a process with this command line runs `command`. A shell has the whole command
/// among its arguments, until it replaces itself with the command's last part.
fn is_running_command(line: &str, command: &str) -> bool {
    !line.is_empty() && (line.contains(command) || command.ends_with(line))
}

/// Removes the blanks, quotes and backslashes that a shell would take out of a command.
fn normalize_command(command: &str) -> String {
    command.chars().filter(|c| !c.is_whitespace() && !matches!(c, '"' | '\'' | '\\')).collect()
}
