//! Describes the formats of agents' status files, and reads the end of such a file.
//!
//! A status file is one that a coding agent writes for its own use, such as a transcript. It shows
//! changes for which no hook runs. These files are the agents' internals, so anything missing or
//! unknown in them is ignored.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;
use std::time::Duration;

use agentnotify_model::hook::{Event, Wait};
use agentnotify_model::{Timestamp, json};
use serde_json::Value;

/// The most that is read at once. Of a log that has grown by more, only the end is read.
pub const MAX_READ_BYTES: u64 = 256 << 10;

/// The layout of one agent's status file, with the functions that interpret it.
#[derive(Clone, Copy)]
pub enum StatusFormat {
    /// One JSON object with the present status, which the agent rewrites in place.
    State(fn(&Value) -> Option<TimestampedStatus>),
    /// A log of JSON lines, each with a `timestamp`. The function turns a line into an event.
    Log(fn(&Value) -> Option<Event>),
    /// A log from which the agent removes a turn that is stopped before any reply.
    RewindingLog {
        /// Returns the event that a line reports, if any.
        parse_event: fn(&Value) -> Option<Event>,
        /// Returns whether the log at this path ends between two turns.
        is_at_rest: fn(&Path) -> bool,
    },
    /// A log in which the absence of a further line has a meaning too.
    Chat {
        /// Returns the event that a line reports, if any.
        parse_event: fn(&Value) -> Option<Event>,
        /// Returns what it means if no line follows this one. `None` keeps the earlier meaning.
        silence_after: fn(&Value) -> Option<Silence>,
        /// Returns what it means if no line follows a prompt from the user.
        silence_after_prompt: fn() -> Silence,
        /// Returns when the oldest unanswered request of a subagent was made, given the chat's path
        /// and the time of its [`Silence::Delegated`].
        subagent_request: fn(&Path, Timestamp) -> Option<Timestamp>,
    },
}

/// What it means if the agent writes nothing after one line of a chat.
#[derive(Debug, Clone, PartialEq)]
pub enum Silence {
    /// The event has happened, once the silence has lasted for the duration.
    Means(Event, Duration),
    /// The silence means nothing, and the line has ended any earlier silence.
    Harmless,
    /// Subagents are at work, and only a silence in their own chats means anything.
    Delegated,
}

/// What an agent is doing, according to a [`StatusFormat::State`] file.
#[derive(Debug, Clone, PartialEq)]
pub enum AgentStatus {
    /// The agent is working on a turn.
    Busy,
    /// The agent shows a prompt that holds up its work.
    Waiting(Box<Wait>),
    /// The agent shows a dialog, which the user may have opened themselves.
    Dialog,
    /// The agent is between two turns.
    Idle,
}

/// The content of a [`StatusFormat::State`] file.
#[derive(Clone)]
pub struct TimestampedStatus {
    pub status: AgentStatus,
    /// When the status began, if the file records that.
    pub since: Option<Timestamp>,
}

/// Reads a small JSON file. Returns `None` if the file is missing, too large or not JSON.
pub fn read_json(path: &Path) -> Option<Value> {
    let (_, bytes) = read_tail(path, 0, MAX_READ_BYTES)?;
    json::from_slice(&bytes).ok()
}

/// Reads the JSON lines at the end of a log, newest first, and skips lines that are not JSON.
pub fn last_lines(path: &Path) -> impl Iterator<Item = Value> + use<> {
    let (_, mut bytes) = read_tail(path, 0, MAX_READ_BYTES).unwrap_or_default();
    std::iter::from_fn(move || {
        while !bytes.is_empty() {
            let newline = memchr::memrchr(b'\n', &bytes);
            let line_start = newline.map_or(0, |index| index + 1);
            let line = json::from_slice(&bytes[line_start..]);
            bytes.truncate(newline.unwrap_or(0));
            if let Ok(line) = line {
                return Some(line);
            }
        }
        None
    })
}

/// Reads a file from `offset` on, or from its start if it has become shorter, but at most its last
/// `max_bytes`. Returns the offset at which the bytes start, and the bytes.
pub fn read_tail(path: &Path, offset: u64, max_bytes: u64) -> Option<(u64, Vec<u8>)> {
    // Opening anything but a regular file, such as a pipe, could block.
    let length = path.metadata().ok().filter(|file| file.is_file())?.len();
    let wanted_start = if offset <= length { offset } else { 0 };
    let start = wanted_start.max(length.saturating_sub(max_bytes));

    let mut file = File::open(path).ok()?;
    let mut bytes = Vec::new();
    file.seek(SeekFrom::Start(start)).ok()?;
    file.take(max_bytes).read_to_end(&mut bytes).ok()?;
    Some((start, bytes))
}
