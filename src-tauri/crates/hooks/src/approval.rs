//! Codex and Gemini say nothing of an approval in their terminal until the command has ended. The
//! command's process is the only sign, and looking for it takes polling, so that is done only
//! while such a prompt is open.

use std::time::Duration;

use agentnotify_model::agent::WatchedPrompts;
use agentnotify_model::hook::Event;
use agentnotify_model::masking::mask;
use agentnotify_platform::process;

pub const POLL_INTERVAL: Duration = Duration::from_millis(750);

pub struct ApprovalDetector {
    prompts: WatchedPrompts,
    /// The same command may still be running from before.
    ignored_pids: Vec<u32>,
}

impl ApprovalDetector {
    pub fn new(prompts: WatchedPrompts) -> Self {
        Self::with_ignored_pids(process::children(prompts.agent.pid), prompts)
    }

    /// Looks for the prompts' commands among the agent's children, but for the `earlier` ones.
    pub fn with_ignored_pids(earlier: Vec<u32>, prompts: WatchedPrompts) -> Self {
        Self { prompts, ignored_pids: earlier }
    }

    pub fn detect(&self) -> Option<Event> {
        let children = process::children(self.prompts.agent.pid);
        children.into_iter().filter(|child| !self.ignored_pids.contains(child)).find_map(|child| {
            // The broker keeps the command with its secrets masked.
            let line = normalize_command(&mask(&process::command_line(child).join(" ")));
            let (call, _) = self
                .prompts
                .commands
                .iter()
                .find(|(_, command)| is_running_command(&line, &normalize_command(command)))?;
            Some(Event::Unblocked { call: call.clone() })
        })
    }
}

/// A shell has the command among its arguments, until it replaces itself with the last part of it.
fn is_running_command(line: &str, command: &str) -> bool {
    !line.is_empty() && (line.contains(command) || command.ends_with(line))
}

/// Without what a shell takes out.
fn normalize_command(command: &str) -> String {
    command.chars().filter(|c| !c.is_whitespace() && !matches!(c, '"' | '\'' | '\\')).collect()
}
