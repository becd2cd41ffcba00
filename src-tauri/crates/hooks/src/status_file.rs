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
    state: Option<TimestampedStatus>,
    /// When that status last changed.
    state_seen_at: Instant,
    /// The changes that have not been taken yet, oldest first.
    pending: Vec<Observation>,
    /// For a chat, the change that becomes pending at the given time unless a line comes first.
    silence: Option<(Observation, Timestamp)>,
    /// When the present silence became a wait, or will become one.
    silent_wait: Option<Timestamp>,
    /// When the present silence began.
    silent_since: Option<Timestamp>,
}

impl StatusFile {
    /// Creates a reader, without reading yet. Returns `None` if this agent has no status file.
    pub fn new(kind: RuntimeKind, path: &Path) -> Option<Self> {
        let format = agents::for_kind(kind)?.status_format?;
        Some(Self {
            path: path.to_owned(),
            format,
            offset: 0,
            state: None,
            state_seen_at: Instant::now(),
            pending: Vec::new(),
            silence: None,
            silent_wait: None,
            silent_since: None,
        })
    }

    /// Returns whether [`Self::note_prompt`] has any effect for this agent.
    pub fn uses_prompt_times(kind: RuntimeKind) -> bool {
        matches!(
            agents::for_kind(kind).and_then(|it| it.status_format),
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
            StatusFormat::State(interpret) => {
                if let Some(state) = json::from_slice(&bytes).ok().as_ref().and_then(interpret) {
                    self.apply_status(state, now);
                }
            }
            StatusFormat::Log(interpret)
            | StatusFormat::RewindingLog { event_of: interpret, .. }
            | StatusFormat::Chat { event_of: interpret, .. } => {
                let complete_length =
                    bytes.iter().rposition(|byte| *byte == b'\n').map_or(0, |end| end + 1);
                let before = std::mem::replace(&mut self.offset, start + complete_length as u64);
                // A log that has become shorter has had an interrupted turn removed.
                if matches!(self.format, StatusFormat::RewindingLog { .. }) && start < before {
                    self.pending = vec![Observation { event: Event::Interrupted, at: now }];
                } else {
                    // On the first read, lines without a timestamp may be of any age.
                    let read_at = if before > 0 { Some(now) } else { None };
                    self.apply_lines(&bytes[..complete_length], interpret, read_at);
                }
                if before == 0 {
                    self.note_unseen_rewind();
                }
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
        let (_, due) = self.silence.as_ref()?;
        Some(due.since(agentnotify_platform::now()).max(SETTLE_DELAY))
    }

    /// Takes the newest pending change, if it is ready.
    ///
    /// The end of a turn is held for [`SETTLE_DELAY`], since the next turn may follow at once. A
    /// prompt is held until its hook has had time to report it.
    pub fn pop_settled(&mut self) -> Option<Observation> {
        if self.pending.is_empty()
            && let Some((meaning, _)) =
                self.silence.take_if(|it| it.1 <= agentnotify_platform::now())
        {
            self.pending.push(meaning);
        }
        self.pending.pop_if(|it| match it.event {
            Event::TurnEnded { .. } => agentnotify_platform::now().since(it.at) >= SETTLE_DELAY,
            Event::Waiting(_) => self.state_seen_at.elapsed() >= PROMPT_DELAY,
            _ => true,
        })
    }

    /// Replaces the pending changes with the one that leads from the last status to this one.
    fn apply_status(&mut self, (state, at): TimestampedStatus, now: Timestamp) {
        let before = self.state.replace((state.clone(), at));
        // A whole turn can pass between two reads, and then only the time of `Idle` differs.
        if before
            .as_ref()
            .is_some_and(|it| it.0 == state && (it.1 == at || state != AgentStatus::Idle))
        {
            return;
        }
        let event = match (before.map(|(state, _)| state), state) {
            // On the first read, as when the broker starts, a status without a time could be older
            // than the last prompt.
            (None, _) if at.is_none() => None,
            (Some(AgentStatus::Idle), AgentStatus::Busy) => Some(Event::Resumed),
            (_, AgentStatus::Busy) => Some(Event::Unblocked { call: None }),
            (_, AgentStatus::Waiting(wait)) => Some(Event::Waiting(wait)),
            // A turn that ends normally is reported by a hook. This covers one that ends without.
            (_, AgentStatus::Idle) => Some(Event::Interrupted),
            // A dialog that opens as a turn ends must not hide that end.
            (Some(AgentStatus::Idle), AgentStatus::Dialog) => return,
            (_, AgentStatus::Dialog) => None,
        };
        self.state_seen_at = Instant::now();
        let at = at.unwrap_or(now);
        self.pending = Vec::from_iter(event.map(|event| Observation { event, at }));
    }

    /// Adds the changes that new lines of a log report. A line without a timestamp takes `read_at`
    /// as its time, and is skipped if that is `None`.
    fn apply_lines(
        &mut self,
        lines: &[u8],
        interpret: fn(&Value) -> Option<Event>,
        read_at: Option<Timestamp>,
    ) {
        for line in lines.split(|byte| *byte == b'\n') {
            let Ok(line) = json::from_slice::<Value>(line) else { continue };
            let at = line["timestamp"].as_str().and_then(|time| time.parse().ok()).or(read_at);
            let Some(at) = at else { continue };
            let event = interpret(&line);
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
                    self.pending.retain(|it| matches!(it.event, Event::SubagentEnded { .. }));
                }
                _ => self.pending.clear(),
            }
            self.pending.push(Observation { event, at });
        }
        self.pending.drain(..self.pending.len().saturating_sub(MAX_PENDING));
    }

    /// Ends the silence before a line of a chat, and begins the one after it.
    fn begin_silence(&mut self, silence: Silence, at: Timestamp) {
        self.pending.retain(|it| !matches!(it.event, Event::Waiting(_)));
        // The silence had already been reported as a wait, and this line ends that wait.
        if self.silent_wait.take().is_some_and(|since| since <= at) {
            self.pending.push(Observation { event: Event::Unblocked { call: None }, at });
        }
        self.silence = None;
        self.silent_since = Some(at);
        if let Silence::Means(event, length) = silence {
            let due = at + length;
            // A wait is dated at the end of the silence, and any other event at the line itself.
            self.silent_wait = matches!(event, Event::Waiting(_)).then_some(due);
            self.silence = Some((Observation { event, at: self.silent_wait.unwrap_or(at) }, due));
        }
    }

    /// Allows for a turn that was removed from the log before the first read. If the log ends
    /// between turns, any turn that began before its last change is over.
    fn note_unseen_rewind(&mut self) {
        let StatusFormat::RewindingLog { is_at_rest, .. } = self.format else { return };
        let modified = self.path.metadata().and_then(|file| file.modified());
        let Some(age) = modified.ok().map(|time| time.elapsed().unwrap_or_default()) else {
            return;
        };
        if is_at_rest(&self.path) {
            // Changes are taken from the back, so this one comes last and hides no failure.
            let at = agentnotify_platform::now() - age;
            self.pending.insert(0, Observation { event: Event::Interrupted, at });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Returns the event that is ready after the file has held each of the texts in turn.
    fn observe(kind: RuntimeKind, texts: &[&str]) -> Option<Event> {
        let file = tempfile::NamedTempFile::new().unwrap();
        let mut status = StatusFile::new(kind, file.path()).unwrap();
        for text in texts {
            std::fs::write(file.path(), text).unwrap();
            status.refresh();
        }
        status.pop_settled().map(|observation| observation.event)
    }

    #[test]
    fn claude_is_unblocked_only_by_leaving_a_prompt_for_good() {
        let [busy, waiting, idle] =
            [r#"{"status":"busy"}"#, r#"{"status":"waiting"}"#, r#"{"status":"idle"}"#];
        for (texts, event) in [
            (&[busy, waiting, "{\"sta", busy, busy][..], Some(Event::Unblocked { call: None })),
            (&[waiting, busy, waiting], None),
            (&[idle, busy], Some(Event::Resumed)),
            (&[busy, idle, waiting], Some(Event::Interrupted)),
            (&[busy, r#"{"status":"shell"}"#], Some(Event::Interrupted)),
            (&[idle], None),
            (&[busy, idle], Some(Event::Interrupted)),
        ] {
            assert_eq!(observe(RuntimeKind::ClaudeCode, texts), event, "{texts:?}");
        }
    }

    #[test]
    fn the_end_of_codexs_turn_hides_no_subagent_that_failed_before_it() {
        let line = |payload| {
            format!(
                "{}\n",
                serde_json::json!({"timestamp": "2026-05-26T12:00:00Z", "payload": payload})
            )
        };
        let failed = |id: &str| {
            let note = serde_json::json!({"agent_path": id, "status": {"errored": "Limit"}});
            let text = format!("<subagent_notification>\n{note}\n</subagent_notification>");
            line(
                serde_json::json!({"type": "message", "role": "user", "content": [{"text": text}]}),
            )
        };
        let end = line(serde_json::json!({"type": "task_complete", "last_agent_message": "Done"}));
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(file.path(), [failed("a"), failed("b"), end].concat()).unwrap();
        let mut status = StatusFile::new(RuntimeKind::Codex, file.path()).unwrap();
        status.refresh();
        let events: Vec<_> =
            std::iter::from_fn(|| status.pop_settled()).map(|it| it.event).collect();
        let ended =
            |id: &str| Event::SubagentEnded { id: id.into(), message: None, resumes: false };
        let turn = Event::TurnEnded { message: Some("Done".into()), subagents: None };
        assert_eq!(events, [turn, ended("b"), ended("a")]);
    }

    #[test]
    fn a_turn_between_two_reads_is_noticed_and_a_prompt_waits_for_its_hook() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let mut status = StatusFile::new(RuntimeKind::ClaudeCode, file.path()).unwrap();
        let mut write_and_read = |text: &str| {
            std::fs::write(file.path(), text).unwrap();
            status.refresh();
            status.pop_settled().map(|observation| observation.event)
        };
        for (time, event) in
            [(1, Some(Event::Interrupted)), (1, None), (2, Some(Event::Interrupted))]
        {
            assert_eq!(
                write_and_read(&format!(r#"{{"status":"idle","statusUpdatedAt":{time}}}"#)),
                event
            );
        }
        assert_eq!(
            write_and_read(r#"{"status":"waiting","waitingFor":"permission prompt"}"#),
            None
        );
        // Backdating the status stands in for waiting out the delay.
        status.state_seen_at -= PROMPT_DELAY;
        assert!(matches!(status.pop_settled().unwrap().event, Event::Waiting(_)));
    }

    #[test]
    fn a_log_line_counts_once_it_is_whole() {
        let line = concat!(
            r#"{"timestamp":"2026-05-26T12:00:00Z","#,
            r#""payload":{"type":"task_complete","error":{"message":"Limit"}}}"#,
        );
        assert_eq!(observe(RuntimeKind::Codex, &[&line[..40], line]), None);
        assert_eq!(
            observe(RuntimeKind::Codex, &[&line[..40], &format!("{line}\n")]),
            Some(Event::Failed { reason: "Limit".into() })
        );
    }

    #[test]
    fn the_end_of_one_prompt_hides_neither_another_nor_an_interruption() {
        let line = |kind: &str, id: &str| {
            let at = "2026-05-26T12:00:00Z";
            format!(
                "{}\n",
                serde_json::json!({"type": kind, "data": {"requestId": id}, "timestamp": at})
            )
        };
        let file = tempfile::NamedTempFile::new().unwrap();
        let done = "permission.completed";
        let log = [line(done, "old"), line("abort", ""), line(done, "a"), line(done, "b")].concat();
        std::fs::write(file.path(), log).unwrap();
        let mut status = StatusFile::new(RuntimeKind::Copilot, file.path()).unwrap();
        status.refresh();
        let events: Vec<_> =
            std::iter::from_fn(|| status.pop_settled()).map(|it| it.event).collect();
        let unblocked = |call: &str| Event::Unblocked { call: Some(call.into()) };
        assert_eq!(events, [unblocked("b"), unblocked("a"), Event::Interrupted]);
    }

    #[test]
    fn a_silence_in_geminis_chat_counts_only_once_it_has_lasted() {
        let line = |kind: &str, text: &str, seconds_ago| {
            let at = agentnotify_platform::now() - Duration::from_secs(seconds_ago);
            format!("{}\n", serde_json::json!({"type": kind, "content": text, "timestamp": at}))
        };
        let events = |lines: &[String]| {
            let file = tempfile::NamedTempFile::new().unwrap();
            std::fs::write(file.path(), lines.concat()).unwrap();
            let mut status = StatusFile::new(RuntimeKind::Gemini, file.path()).unwrap();
            status.refresh();
            status.state_seen_at -= PROMPT_DELAY;
            Vec::from_iter(std::iter::from_fn(|| status.pop_settled()).map(|it| it.event))
        };
        // The numbers are seconds ago. A request counts as a wait after 120 seconds without a
        // reply.
        let request = line("user", "", 300);
        let blocked = line("warning", "Agent execution blocked", 9);
        let switched = line("info", "Switched to fallback model", 9);
        assert!(matches!(events(&[request.clone(), switched])[..], [Event::Waiting(_)]));
        assert_eq!(events(&[line("user", "", 9)]), []);
        assert_eq!(events(&[request.clone(), line("gemini", "", 290)]), []);
        assert_eq!(
            events(&[request.clone(), line("gemini", "", 9)]),
            [Event::Unblocked { call: None }]
        );
        assert_eq!(events(&[request, line("info", "Request cancelled.", 9)]), [Event::Interrupted]);
        assert_eq!(events(&[blocked.clone(), line("user", "", 8)]), []);
        assert_eq!(events(&[blocked]), [Event::Interrupted]);
    }

    #[test]
    fn a_prompt_that_never_reaches_geminis_chat_may_be_a_wait() {
        let ago = |seconds| agentnotify_platform::now() - Duration::from_secs(seconds);
        for (replied_at, is_a_wait) in [(ago(400), true), (ago(200), false)] {
            let file = tempfile::NamedTempFile::new().unwrap();
            let reply = serde_json::json!({"type": "gemini", "timestamp": replied_at});
            std::fs::write(file.path(), format!("{reply}\n")).unwrap();
            let mut status = StatusFile::new(RuntimeKind::Gemini, file.path()).unwrap();
            status.refresh();
            status.note_prompt(ago(300));
            status.state_seen_at -= PROMPT_DELAY;
            assert_eq!(status.pop_settled().is_some(), is_a_wait);
        }
    }

    #[test]
    fn a_log_that_shrinks_means_an_interruption_only_for_copilot() {
        let texts = ["{}\n{}\n", "{}\n"];
        assert_eq!(observe(RuntimeKind::Copilot, &texts), Some(Event::Interrupted));
        assert_eq!(observe(RuntimeKind::Codex, &texts), None);
    }
}
