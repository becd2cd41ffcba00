//! Reads the text that an agent's tmux pane shows.

use std::time::Duration;

use agentnotify_model::agent::WatchedScreen;
use agentnotify_platform::tool::{DeadlineRunner, ToolCall, ToolRunner};

/// How long tmux may take to answer.
const TIMEOUT: Duration = Duration::from_secs(1);

/// Returns the pane's visible text, or `None` if the pane is gone or tmux does not answer.
pub fn capture_screen(WatchedScreen { pane, tmux, .. }: &WatchedScreen) -> Option<String> {
    // A tmux terminal's `owner` is the server's socket and its pid, with a space between them.
    let (socket, server_pid) = pane.owner.rsplit_once(' ')?;
    let id = pane.name.as_str();
    // Only a pane's id may reach tmux, which would take other words for its own syntax.
    id.strip_prefix('%')?.parse::<u32>().ok()?;
    let print_pid = ["-u", "-S", socket, "display-message", "-p", "-t", id, "#{pid}"];
    let arguments = [&print_pid[..], &[";", "capture-pane", "-p", "-t", id]].concat();
    let call = ToolCall::new(tmux.as_deref().unwrap_or("tmux"), &arguments);
    let output = DeadlineRunner::with_timeout(TIMEOUT).run(&call).ok()?;
    let (pid, screen) = output.split_once('\n')?;
    // A newer server may have the socket, and a pane of the same name.
    if pid == server_pid { Some(screen.to_owned()) } else { None }
}
