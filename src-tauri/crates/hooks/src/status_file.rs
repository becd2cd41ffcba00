//! Follows an agent's status file, and turns its changes into events for which no hook runs.
//!
//! A status file is one that the agent writes for its own use, such as a transcript. The caller
//! calls [`StatusFile::refresh`] when the file may have changed, waits for
//! [`StatusFile::time_until_next_change`], and then takes the events with
//! [`StatusFile::pop_settled`]. The delay lets a hook report the same change first, and lets
//! short-lived states pass.
//!
//! A *wait* is an event that blocks the agent on the user. A *chat* is a log in which a *silence*
//! can itself mean an event, such as a dialog that has opened. A silence is a time without a new
//! line.

#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use agentnotify_model::agent::RuntimeKind;
use agentnotify_model::hook::Event;
use agentnotify_model::{Timestamp, json};
use serde_json::Value;

use crate::agents;
use crate::status_format::{
    AgentStatus, MAX_READ_BYTES, Silence, StatusFormat, TimestampedStatus, read_tail,
};

/// How long a change is held back. An agent's file can lag behind its hooks, and briefly shows
/// other states between two prompts.
pub const SETTLE_DELAY: Duration = Duration::from_millis(300);
/// How long a prompt is held back, so that a hook can report it first, together with its answers.
const PROMPT_DELAY: Duration = Duration::from_millis(1200);
/// How often the chats of subagents are read, since no write to them is announced.
const SUBAGENT_POLL_INTERVAL: Duration = Duration::from_secs(1);
/// The most changes that are kept until they are taken. The oldest are dropped first.
const MAX_PENDING: usize = 64;

/// A change that a status file has shown.
#[derive(Debug, Clone, PartialEq)]
pub struct Observation {
    /// The event that the change amounts to.
    pub event: Event,
    /// When the change happened according to the file, or else when it was read.
    pub at: Timestamp,
}

/// The reader of one session's status file, with the changes that have not been taken yet.
pub struct StatusFile {
    path: PathBuf,
    format: StatusFormat,
    /// For a log, the offset after the last whole line that has been read.
    offset: u64,
    /// For a file that holds one status, the status that was last read.
    last_status: Option<TimestampedStatus>,
    /// When that status last changed.
    status_changed_at: Instant,
    /// The changes that have not been taken yet, oldest first.
    pending: Vec<Observation>,
    /// For a chat, what the present silence will mean unless a line comes first.
    silence: Option<ScheduledChange>,
    /// When the present silence became a wait, or will become one.
    silence_wait_at: Option<Timestamp>,
    /// When the present silence began.
    silent_since: Option<Timestamp>,
    /// Present while subagents are at work, whose chats then decide what the silence means.
    delegation: Option<Delegation>,
}

/// The work that a chat has handed to subagents.
#[derive(Clone, Copy)]
struct Delegation {
    began_at: Timestamp,
    /// When their oldest unanswered request was made, as of the last read.
    request_at: Option<Timestamp>,
}

/// A change that becomes pending at a later time.
struct ScheduledChange {
    observation: Observation,
    due_at: Timestamp,
}

impl StatusFile {
    /// Creates a reader, without reading yet. Returns `None` if this agent has no status file.
    pub fn new(kind: RuntimeKind, path: &Path) -> Option<Self> {
        let format = agents::for_kind(kind)?.status_format?;
        Some(Self {
            path: path.to_owned(),
            format,
            offset: 0,
            last_status: None,
            status_changed_at: Instant::now(),
            pending: Vec::new(),
            silence: None,
            silence_wait_at: None,
            silent_since: None,
            delegation: None,
        })
    }

    /// Returns whether [`Self::note_prompt`] has any effect for this agent.
    pub fn uses_prompt_times(kind: RuntimeKind) -> bool {
        matches!(
            agents::for_kind(kind).and_then(|agent| agent.status_format),
            Some(StatusFormat::Chat { .. })
        )
    }

    /// Starts a silence at the user's last prompt, unless a newer line has been read.
    pub fn note_prompt(&mut self, at: Timestamp) {
        if let StatusFormat::Chat { silence_after_prompt, .. } = self.format
            && self.silent_since.is_none_or(|since| since < at)
        {
            self.begin_silence(silence_after_prompt(), at);
        }
    }

    /// Reads what is new in the file. Call this each time the file may have changed.
    pub fn refresh(&mut self) {
        let Some((start, bytes)) = read_tail(&self.path, self.offset, MAX_READ_BYTES) else {
            return;
        };
        let now = agentnotify_platform::now();
        match self.format {
            StatusFormat::State(parse_status) => {
                if let Ok(content) = json::from_slice::<Value>(&bytes)
                    && let Some(status) = parse_status(&content)
                {
                    self.apply_status(status, now);
                }
            }
            StatusFormat::Log(parse_event)
            | StatusFormat::RewindingLog { parse_event, .. }
            | StatusFormat::Chat { parse_event, .. } => {
                let complete_length =
                    bytes.iter().rposition(|byte| *byte == b'\n').map_or(0, |end| end + 1);
                let is_first_read = self.offset == 0;
                let has_shrunk = start < self.offset;
                self.offset = start + complete_length as u64;
                // A log that has become shorter has had an interrupted turn removed.
                if matches!(self.format, StatusFormat::RewindingLog { .. }) && has_shrunk {
                    self.pending = vec![Observation { event: Event::Interrupted, at: now }];
                } else {
                    // On the first read, lines without a timestamp may be of any age.
                    let read_at = if is_first_read { None } else { Some(now) };
                    self.apply_lines(&bytes[..complete_length], parse_event, read_at);
                }
                if is_first_read {
                    self.note_unseen_rewind();
                }
                self.follow_subagents(now);
            }
        }
    }

    /// Returns whether a change is pending, or will be within [`SETTLE_DELAY`].
    pub fn has_pending(&self) -> bool {
        self.time_until_next_change().is_some_and(|time| time <= SETTLE_DELAY)
    }

    /// Returns how soon to call [`Self::pop_settled`] if the file does not change again, or `None`
    /// if no change is coming.
    pub fn time_until_next_change(&self) -> Option<Duration> {
        if !self.pending.is_empty() {
            return Some(SETTLE_DELAY);
        }
        if self.delegation.is_some() {
            let is_due = |change: &ScheduledChange| change.due_at <= agentnotify_platform::now();
            let is_due = self.silence.as_ref().is_some_and(is_due);
            return Some(if is_due { SETTLE_DELAY } else { SUBAGENT_POLL_INTERVAL });
        }
        let due_at = self.silence.as_ref()?.due_at;
        Some(due_at.since(agentnotify_platform::now()).max(SETTLE_DELAY))
    }

    /// Takes the newest pending change, if it is ready.
    ///
    /// The end of a turn is held for [`SETTLE_DELAY`], since the next turn may follow at once. A
    /// prompt is held until its hook has had time to report it.
    pub fn pop_settled(&mut self) -> Option<Observation> {
        if self.pending.is_empty() {
            let due = self.silence.take_if(|change| change.due_at <= agentnotify_platform::now());
            if let Some(change) = due {
                self.pending.push(change.observation);
            }
        }
        self.pending.pop_if(|newest| match newest.event {
            Event::TurnEnded { .. } => agentnotify_platform::now().since(newest.at) >= SETTLE_DELAY,
            Event::Waiting(_) => self.status_changed_at.elapsed() >= PROMPT_DELAY,
            _ => true,
        })
    }

    /// Replaces the pending changes with the one that leads from the last status to this one.
    fn apply_status(&mut self, current: TimestampedStatus, now: Timestamp) {
        let previous = self.last_status.replace(current.clone());
        let TimestampedStatus { status, since } = current;
        if let Some(previous) = &previous
            && previous.status == status
        {
            // A whole turn can pass between two reads, and then only the time of `Idle` differs.
            let has_missed_a_turn = status == AgentStatus::Idle && previous.since != since;
            if !has_missed_a_turn {
                return;
            }
        }
        let event = match (previous.map(|previous| previous.status), status) {
            // On the first read, as when the broker starts, a status without a time could be older
            // than the last prompt.
            (None, _) if since.is_none() => None,
            (Some(AgentStatus::Idle), AgentStatus::Busy) => Some(Event::Resumed),
            (_, AgentStatus::Busy) => Some(Event::Unblocked { call: None }),
            (_, AgentStatus::Waiting(wait)) => Some(Event::Waiting(wait)),
            // A turn that ends normally is reported by a hook. This covers one that ends without.
            (_, AgentStatus::Idle) => Some(Event::Interrupted),
            // A dialog that opens as a turn ends must not hide that end.
            (Some(AgentStatus::Idle), AgentStatus::Dialog) => return,
            (_, AgentStatus::Dialog) => None,
        };
        self.status_changed_at = Instant::now();
        self.pending.clear();
        if let Some(event) = event {
            self.pending.push(Observation { event, at: since.unwrap_or(now) });
        }
    }

    /// Adds the changes that new lines of a log report. A line without a timestamp takes `read_at`
    /// as its time, and is skipped if that is `None`.
    fn apply_lines(
        &mut self,
        lines: &[u8],
        parse_event: fn(&Value) -> Option<Event>,
        read_at: Option<Timestamp>,
    ) {
        for line in lines.split(|byte| *byte == b'\n') {
            let Ok(line) = json::from_slice::<Value>(line) else { continue };
            let at = line["timestamp"].as_str().and_then(|time| time.parse().ok()).or(read_at);
            let Some(at) = at else { continue };
            let event = parse_event(&line);
            if let StatusFormat::Chat { silence_after, .. } = self.format {
                match silence_after(&line) {
                    Some(silence) => self.begin_silence(silence, at),
                    None if event.is_some() => self.begin_silence(Silence::Harmless, at),
                    None => {}
                }
            }

            let Some(event) = event else { continue };
            match event {
                // The end of one prompt or subagent leaves the earlier changes valid.
                Event::Unblocked { call: Some(_) } | Event::SubagentEnded { .. } => {}
                // Subagents outlive turns, so their ends still hold.
                Event::TurnEnded { .. } | Event::Resumed => {
                    self.pending
                        .retain(|change| matches!(change.event, Event::SubagentEnded { .. }));
                }
                _ => self.pending.clear(),
            }
            self.pending.push(Observation { event, at });
        }
        self.pending.drain(..self.pending.len().saturating_sub(MAX_PENDING));
    }

    /// Ends the silence before a line of a chat, and begins the one after it.
    fn begin_silence(&mut self, silence: Silence, at: Timestamp) {
        self.pending.retain(|change| !matches!(change.event, Event::Waiting(_)));
        // The silence had already been reported as a wait, and this line ends that wait.
        if self.silence_wait_at.is_some_and(|wait_at| wait_at <= at) {
            self.pending.push(Observation { event: Event::Unblocked { call: None }, at });
        }
        self.silence = None;
        self.silence_wait_at = None;
        self.silent_since = Some(at);
        self.delegation = match silence {
            Silence::Delegated => Some(Delegation { began_at: at, request_at: None }),
            _ => None,
        };

        let Silence::Means(event, length) = silence else { return };
        let due_at = at + length;
        // A wait is dated at the end of the silence, and any other event at the line itself.
        let mut observation = Observation { event, at };
        if matches!(observation.event, Event::Waiting(_)) {
            observation.at = due_at;
            self.silence_wait_at = Some(due_at);
        }
        self.silence = Some(ScheduledChange { observation, due_at });
    }

    /// Makes the silence that of the subagents' oldest unanswered request, while any are at work.
    fn follow_subagents(&mut self, now: Timestamp) {
        let StatusFormat::Chat { silence_after_prompt, subagent_request, .. } = self.format else {
            return;
        };
        let Some(delegation) = self.delegation else { return };
        let request_at = subagent_request(&self.path, delegation.began_at);
        if request_at == delegation.request_at {
            return;
        }
        self.begin_silence(Silence::Harmless, now);
        if let Some(at) = request_at {
            self.begin_silence(silence_after_prompt(), at);
        }
        self.silent_since = Some(delegation.began_at);
        self.delegation = Some(Delegation { request_at, ..delegation });
    }

    /// Allows for a turn that was removed from the log before the first read. If the log ends
    /// between turns, any turn that began before its last change is over.
    fn note_unseen_rewind(&mut self) {
        let StatusFormat::RewindingLog { is_at_rest, .. } = self.format else { return };
        let Ok(modified) = self.path.metadata().and_then(|file| file.modified()) else { return };
        let age = modified.elapsed().unwrap_or_default();
        if is_at_rest(&self.path) {
            // Changes are taken from the back, so this one comes last and hides no failure.
            let at = agentnotify_platform::now() - age;
            self.pending.insert(0, Observation { event: Event::Interrupted, at });
        }
    }
}
