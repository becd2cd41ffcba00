//! Watches this machine's agents for changes that no hook reports, such as an exit.
//!
//! The broker on the other machine says what to watch: an agent's processes, the file in which it
//! shows its status, its screen, and the commands whose start would show that a prompt was
//! approved. The CLI has no async runtime, so this polls.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use agentnotify_client::link::FromFarEnd;
use agentnotify_hooks::approval::ApprovalDetector;
use agentnotify_hooks::dialog::{self, DialogDetector};
use agentnotify_hooks::status_file::{Observation, SETTLE_DELAY, StatusFile};
use agentnotify_model::agent::{AgentId, EXIT_GRACE_PERIOD, WatchSpec};
use agentnotify_platform::{now, process};
use agentnotify_terminal::capture_screen;

use super::send_message;

/// The state of watching one agent.
#[derive(Default)]
struct AgentWatch {
    spec: Option<WatchSpec>,
    status_file: Option<StatusFile>,
    approvals: Option<ApprovalDetector>,
    /// The detector of dialogs, and when the screen was last read for it.
    dialogs: Option<(DialogDetector, Instant)>,
    /// Whether the status file's pending changes were already there at the last poll.
    has_settled: bool,
    /// When one of its processes was first seen to have exited.
    exit_seen_at: Option<Instant>,
}

/// Polls the agents that the broker last sent on `watch_lists`, until that channel is closed.
pub fn run(watch_lists: &Receiver<BTreeMap<AgentId, WatchSpec>>) {
    let mut watches = BTreeMap::<AgentId, AgentWatch>::new();
    let mut polled_at = Instant::now();
    loop {
        let wait = if watches.is_empty() {
            Duration::MAX
        } else {
            SETTLE_DELAY.saturating_sub(polled_at.elapsed())
        };
        match watch_lists.recv_timeout(wait) {
            Ok(agents) => {
                watches.retain(|id, _| agents.contains_key(id));
                for (id, spec) in agents {
                    watches.entry(id).or_default().set_spec(spec);
                }
            }
            Err(RecvTimeoutError::Timeout) => {
                watches.retain(|id, watch| watch.poll(id));
                polled_at = Instant::now();
            }
            Err(RecvTimeoutError::Disconnected) => return,
        }
    }
}

impl AgentWatch {
    /// Replaces what is watched, and keeps the state of each part that has not changed.
    fn set_spec(&mut self, new: WatchSpec) {
        let old = self.spec.as_ref();
        if old.is_none_or(|old| old.status_file != new.status_file) {
            self.status_file = new
                .status_file
                .as_ref()
                .and_then(|(kind, path)| StatusFile::new(*kind, Path::new(path)));
        }
        if old.is_none_or(|old| old.prompts != new.prompts) {
            self.approvals = new.prompts.clone().map(ApprovalDetector::new);
        }
        if old.is_none_or(|old| old.screen != new.screen) {
            let expected = new.screen.as_ref().map(|screen| screen.expected);
            self.dialogs =
                expected.map(|expected| (DialogDetector::new(expected, now()), Instant::now()));
        }
        if old.is_some_and(|old| old.processes != new.processes) {
            self.exit_seen_at = None;
        }
        self.spec = Some(new);
    }

    /// Reports what has changed to the broker. Returns `false` once the agent has exited.
    fn poll(&mut self, agent: &AgentId) -> bool {
        let mut processes = self.spec.iter().flat_map(|watched| &watched.processes);
        // An exit is reported only after a grace period, in which the agent's last hook may still
        // report a normal end. The first poll that sees the exit starts that period.
        if let Some(&process) = processes.find(|id| !process::is_running(**id)) {
            let exit_seen_at = *self.exit_seen_at.get_or_insert_with(Instant::now);
            if exit_seen_at.elapsed() >= EXIT_GRACE_PERIOD {
                send_message(FromFarEnd::Exited { agent: agent.clone(), process });
                return false;
            }
        }
        let report_event =
            |event, age| send_message(FromFarEnd::Observed { agent: agent.clone(), event, age });
        if let Some(file) = &mut self.status_file {
            file.refresh();
            // A change is reported one poll after it was read, so that it has had `SETTLE_DELAY` to
            // settle.
            while self.has_settled
                && let Some(Observation { event, at }) = file.pop_settled()
            {
                report_event(event, now().since(at));
            }
            self.has_settled = file.has_pending();
        }
        if let Some(event) = self.approvals.as_ref().and_then(ApprovalDetector::detect) {
            self.approvals = None;
            report_event(event, Duration::ZERO);
        }
        if let Some(screen) = self.spec.as_ref().and_then(|spec| spec.screen.as_ref())
            && let Some((detector, read_at)) = &mut self.dialogs
            // Polls come in steps, so the last one before the interval ends reads the screen.
            && read_at.elapsed() + SETTLE_DELAY >= dialog::POLL_INTERVAL
        {
            *read_at = Instant::now();
            let time = now();
            let change = capture_screen(screen).and_then(|text| detector.detect(&text, time));
            if let Some(Observation { event, at }) = change {
                report_event(event, now().since(at));
            }
        }
        true
    }
}
