//! Checks, on an agent's own machine, that its terminal still shows the conversation that a reply
//! was written for.
//!
//! The broker hears of `/clear` only through a hook, which may not have started yet, may still be
//! running, or may have failed to reach it. So this checks each place that a change passes through:
//! the agent's own files, its running hooks and our session file.

use std::path::Path;
use std::time::{Duration, Instant};

use agentnotify_model::agent::{Identity, Runtime};
use agentnotify_model::wake::{TypingRequest, WakeError};
use agentnotify_platform::{host_name, process};

use crate::agents;
use crate::install::command::PROGRAM_NAME;
use crate::protocol::{ConversationQuery, ShownConversation};
use crate::session_files::SessionFiles;

/// How long a check waits for a command or a hook that could change the conversation.
const SETTLE_TIMEOUT: Duration = Duration::from_secs(2);
const POLL_INTERVAL: Duration = Duration::from_millis(20);

/// Fails if the agent has left the request's conversation, or may be leaving it.
pub fn check_unchanged(request: &TypingRequest, files: &SessionFiles) -> Result<(), WakeError> {
    let started_at = Instant::now();
    loop {
        match find_shown_conversation(request, files) {
            ShownConversation::Same => return Ok(()),
            ShownConversation::Other => {
                return Err(WakeError::Offline("its terminal shows another conversation".into()));
            }
            ShownConversation::Unknown => {
                let reason = "it has several conversations open, and does not tell which it shows";
                return Err(WakeError::Offline(reason.into()));
            }
            ShownConversation::Unsettled if started_at.elapsed() > SETTLE_TIMEOUT => {
                return Err(WakeError::TerminalBusy("it is running a command or a hook".into()));
            }
            ShownConversation::Unsettled => std::thread::sleep(POLL_INTERVAL),
        }
    }
}

fn find_shown_conversation(request: &TypingRequest, files: &SessionFiles) -> ShownConversation {
    let runtime = &request.runtime;
    let Some(session) = &runtime.session else { return ShownConversation::Same };
    // Running hooks are looked for before the session file is read, so that no change slips between
    // the two: a hook that has ended by now has already written that file.
    let has_running_hook = has_running_hook(runtime);
    let caller = Identity { machine: host_name(), terminals: Vec::new(), runtime: runtime.clone() };
    let state = files.read_state_of(&caller);
    if let Some(state) = &state
        && (state.ending.is_some() || state.caller.runtime.session != runtime.session)
    {
        return ShownConversation::Other;
    }
    match ask_agents_files(request, session) {
        ShownConversation::Same if has_running_hook => ShownConversation::Unsettled,
        shown => shown,
    }
}

fn ask_agents_files(
    TypingRequest { runtime, status_file, .. }: &TypingRequest,
    session: &str,
) -> ShownConversation {
    let (Some(agent), Some(process), Some(status_file)) =
        (agents::for_kind(runtime.kind), runtime.process, status_file)
    else {
        return ShownConversation::Same;
    };
    let status_file = Path::new(status_file);
    let query = ConversationQuery { session, pid: process.pid, status_file };
    (agent.protocol.shown_conversation)(&query)
}

/// Returns whether the agent has started one of our hooks, which has not ended yet.
fn has_running_hook(runtime: &Runtime) -> bool {
    let Some(agent) = runtime.process else { return false };
    let mut children = process::children(agent.pid).into_iter();
    children.any(|pid| is_reporting_hook(&process::command_line(pid).join(" ")))
}

/// Returns whether a command line, which may be a shell's, runs a hook that reports and then ends.
fn is_reporting_hook(command_line: &str) -> bool {
    let line = command_line.replace(['\'', '"', ';'], " ");
    let words: Vec<_> = line.split_whitespace().collect();
    let is_ours = |program: &str| Path::new(program).ends_with(PROGRAM_NAME);
    let start = words.windows(3).position(|three| {
        is_ours(three[0]) && three[1] == "hook" && agents::protocol_named(three[2]).is_some()
    });
    // A hook with a flag, such as `--hold`, can wait for long. The status line reports no event.
    start.is_some_and(|start| {
        words.get(start + 3).is_none_or(|word| !word.starts_with("--") && *word != "statusline")
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_hook_that_reports_and_ends_holds_a_reply_up() {
        for (line, is_hook) in [
            ("/usr/bin/agentnotify hook claude", true),
            ("bash -c '/my tools/agentnotify' hook gemini; exit 0", true),
            ("bash -c agentnotify hook copilot sessionEnd", true),
            ("/bin/sh -c /usr/bin/agentnotify hook claude --hold", false),
            ("agentnotify hook claude --next-prompt", false),
            ("agentnotify hook claude statusline", false),
            ("agentnotify mcp", false),
            ("grep agentnotify hook log.txt", false),
        ] {
            assert_eq!(is_reporting_hook(line), is_hook, "{line}");
        }
    }
}
