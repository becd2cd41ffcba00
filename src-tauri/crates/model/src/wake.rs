//! When an agent is woken for its inbox, and with which words.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::agent::{AgentId, Runtime, Terminal};
use crate::inbox::Entry;
use crate::text::shorten;
use crate::{Backoff, HOUR, Timestamp};

/// By this a hook tells our typing from a person's prompt.
pub const PROMPT_PREFIX: &str = "AgentNotify: ";
pub const MAX_WAKE_UPS_PER_HOUR: usize = 10;
const BATCH_DELAY: Duration = Duration::from_secs(3);
const FULL_BATCH_ENTRIES: u64 = 20;
const RETRY_BACKOFF: Backoff =
    Backoff { initial_delay: Duration::from_secs(5), max_delay: Duration::from_secs(300) };
const MAX_PREVIEW_CHARS: usize = 200;

/// How waking one agent stands.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct WakeState {
    /// The sequence of the last entry that it was told of.
    pub announced_through: u64,
    pub lease_expires_at: Option<Timestamp>,
    pub attempts: u32,
    pub next_attempt_at: Option<Timestamp>,
    /// Why the last attempt did not wake it.
    pub last_miss: Option<WakeError>,
    /// The wake-ups of the last hour, since a person last spoke to it.
    pub recent: Vec<Timestamp>,
    /// There were too many of those.
    pub paused: bool,
    /// The person was told that its inbox fills.
    pub reported: bool,
}

/// What an inbox holds that is not acked.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Backlog {
    pub unacked: u64,
    /// Of those, the ones that no wake-up has told of, and when the first of them arrived.
    pub unannounced: u64,
    pub unannounced_since: Option<Timestamp>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "code", content = "reason", rename_all = "snake_case")]
pub enum WakeError {
    TerminalBusy(String),
    Failed(String),
    /// The target is gone for good.
    Offline(String),
}

/// A line to type into an agent's terminal, if that is idle.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct TypingRequest {
    pub terminal: Terminal,
    /// Where the agent's `PATH` has tmux.
    pub tmux: Option<String>,
    pub runtime: Runtime,
    pub status_file: Option<String>,
    pub text: String,
}

impl WakeState {
    /// When to wake it next, if ever.
    pub fn next_wake_at(&self, backlog: Backlog, min_unacked: u64) -> Option<Timestamp> {
        let since =
            backlog.unannounced_since.filter(|_| !self.paused && backlog.unacked >= min_unacked)?;
        let batched =
            if backlog.unannounced >= FULL_BATCH_ENTRIES { since } else { since + BATCH_DELAY };
        [Some(batched), self.lease_expires_at, self.next_attempt_at].into_iter().flatten().max()
    }

    /// Ends the waits that are longer than they can be, since the clock was set back during them.
    pub fn correct_for_clock_rollback(
        &mut self,
        backlog: &mut Backlog,
        lease: Duration,
        now: Timestamp,
    ) {
        self.lease_expires_at.take_if(|end| *end > now + lease);
        self.next_attempt_at.take_if(|time| *time > now + RETRY_BACKOFF.max_delay);
        self.recent.retain(|time| *time <= now);
        backlog.unannounced_since =
            backlog.unannounced_since.map(|time| if time > now { now - BATCH_DELAY } else { time });
    }

    /// A turn that is ending need not wait for a batch, nor for its terminal.
    pub fn can_wake_at_turn_end(&self, backlog: Backlog, min_unacked: u64, now: Timestamp) -> bool {
        self.next_wake_at(backlog, min_unacked).is_some()
            && self.lease_expires_at.is_none_or(|end| end <= now)
    }

    /// `lease` is `None` if it has acked them already. `counts` tells whether this could be a loop.
    pub fn record_success(
        &mut self,
        through: u64,
        lease: Option<Duration>,
        counts: bool,
        now: Timestamp,
    ) {
        self.announced_through = self.announced_through.max(through);
        self.lease_expires_at = lease.map(|lease| now + lease);
        self.clear_failures();
        self.recent.retain(|time| now.since(*time) < HOUR);
        self.recent.extend(counts.then_some(now));
    }

    /// Whether the next wake-up would be one too many.
    pub fn is_looping(&self, now: Timestamp) -> bool {
        self.recent.iter().filter(|time| now.since(**time) < HOUR).count() >= MAX_WAKE_UPS_PER_HOUR
    }

    pub fn record_failure(&mut self, miss: WakeError, now: Timestamp) {
        self.attempts = self.attempts.saturating_add(1);
        let wait = RETRY_BACKOFF.delay(self.attempts);
        (self.next_attempt_at, self.last_miss) = (Some(now + wait), Some(miss));
    }

    pub fn clear_failures(&mut self) {
        (self.attempts, self.next_attempt_at, self.last_miss) = (0, None, None);
    }
}

/// The agent takes this for its person's words, so it holds nothing that anyone else wrote.
pub fn prompt_text(
    agent: &AgentId,
    unacked: u64,
    latest: &Entry,
    from_the_person: Option<&Entry>,
) -> String {
    let (id, noun) = (&latest.entry_id, if unacked == 1 { "entry" } else { "entries" });
    let preview = from_the_person.map(|entry| {
        let plain: String = entry.summary.chars().filter(|c| !c.is_control()).collect();
        format!(" I wrote: \"{}\".", shorten(&plain, MAX_PREVIEW_CHARS))
    });
    format!(
        "{PROMPT_PREFIX}the inbox of {agent} has {unacked} unacked {noun}, the latest {id}.{} \
         Run \"agentnotify inbox read\", act on it, then run \"agentnotify inbox ack --through {id}\".",
        preview.unwrap_or_default()
    )
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn at(seconds: u64) -> Timestamp {
        Timestamp::from_micros(0) + Duration::from_secs(seconds)
    }

    fn backlog(unannounced: u64) -> Backlog {
        Backlog {
            unacked: unannounced + 1,
            unannounced,
            unannounced_since: (unannounced > 0).then(|| at(100)),
        }
    }

    #[test]
    fn a_batch_waits_three_seconds_or_for_twenty_and_then_for_the_lease() {
        let mut state = WakeState::default();
        let due = [(0, 1), (1, 1), (19, 1), (20, 1), (1, 3)]
            .map(|(count, min)| state.next_wake_at(backlog(count), min));
        assert_eq!(due, [None, Some(at(103)), Some(at(103)), Some(at(100)), None]);
        state.record_success(1, Some(Duration::from_secs(600)), true, at(90));
        assert_eq!(
            (state.next_wake_at(backlog(20), 1), state.next_wake_at(backlog(0), 1)),
            (Some(at(690)), None)
        );
        assert_eq!(
            [689, 690].map(|now| state.can_wake_at_turn_end(backlog(1), 1, at(now))),
            [false, true]
        );
    }

    #[test]
    fn retries_double_from_five_seconds_to_five_minutes() {
        let mut state = WakeState::default();
        let waits = [(); 8].map(|()| {
            state.record_failure(WakeError::Failed(String::new()), at(0));
            state.next_attempt_at.unwrap().since(at(0)).as_secs()
        });
        assert_eq!(waits, [5, 10, 20, 40, 80, 160, 300, 300]);
    }

    proptest! {
        #[test]
        fn no_hour_has_more_than_ten_wake_ups(gaps in prop::collection::vec(0u64..900, 1..60)) {
            let (mut state, mut now, mut woken) = (WakeState::default(), 0, Vec::new());
            for gap in gaps {
                now += gap;
                if !state.is_looping(at(now)) {
                    state.record_success(0, None, true, at(now));
                    woken.push(now);
                }
            }
            prop_assert!(woken.windows(MAX_WAKE_UPS_PER_HOUR + 1).all(|run| run[MAX_WAKE_UPS_PER_HOUR] - run[0] >= 3600));
        }
    }
}
