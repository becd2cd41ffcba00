//! What the two ends of a link say to each other over a child's standard streams.
//!
//! The far end prints a line of greeting, which may follow a login banner. Frames come after it.
//! A frame is a stream's number, a length and that many bytes. Stream 0 holds messages, as JSON.
//! Each other stream is one connection to the far end's socket, whose bytes pass unchanged.

use std::collections::BTreeMap;
use std::io;
use std::time::Duration;

use agentnotify_model::agent::{AgentId, ProcessId, WatchSpec};
use agentnotify_model::hook::Event;
use agentnotify_model::link::FarEnd;
use agentnotify_model::location::{FarPane, TerminalLocation};
use agentnotify_model::wake::{TypingRequest, WakeError};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// It rises only when the two ends could no longer work together. A new message does not raise it.
pub const PROTOCOL_VERSION: u32 = 1;
/// After this long without a frame, each end takes the other for gone.
pub const IDLE_TIMEOUT: Duration = Duration::from_secs(30);
pub const MAX_STREAMS: usize = 1024;
pub const HEADER_BYTES: usize = 8;
const MAX_FRAME_BYTES: usize = 1 << 20;
const GREETING_PREFIX: &str = "AgentNotify link ";

#[derive(Debug, Clone, PartialEq)]
pub enum Frame<M> {
    Message(M),
    Data(u32, Vec<u8>),
    /// A message that a later release has added.
    Unknown,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum ToFarEnd {
    Hello {
        link: String,
    },
    Ping,
    /// Tell the state of the sessions again, and then say [`FromFarEnd::CaughtUp`].
    CatchUp,
    Close {
        stream: u32,
    },
    /// All of that machine's agents, in place of those named before.
    Watch {
        agents: BTreeMap<AgentId, WatchSpec>,
    },
    /// Find the seat's pane, and select it if `select` is set.
    Find {
        call: u32,
        seat: Box<TerminalLocation>,
        select: bool,
    },
    /// Type a line for an agent, if it is idle.
    Type {
        call: u32,
        typing: Box<TypingRequest>,
    },
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum FromFarEnd {
    Ready {
        /// Whether it keeps its sessions' states, and so will say [`Self::CaughtUp`].
        #[serde(default)]
        catches_up: bool,
    },
    /// The broker has taken in the queue and the state of each session.
    CaughtUp,
    /// Catching up keeps failing. The far end goes on trying.
    Behind {
        reason: String,
    },
    Refused {
        reason: String,
    },
    Pong,
    Open {
        stream: u32,
    },
    Close {
        stream: u32,
    },
    Exited {
        agent: AgentId,
        process: ProcessId,
    },
    /// With an age instead of a time, since the two clocks may differ.
    Observed {
        agent: AgentId,
        event: Event,
        age: Duration,
    },
    Typed {
        call: u32,
        outcome: Result<(), WakeError>,
    },
    Found {
        call: u32,
        panes: Result<Vec<FarPane>, String>,
    },
}

/// On a line of its own, even after a banner that ends without one.
pub fn format_greeting(far_end: &FarEnd) -> String {
    format!("\n{GREETING_PREFIX}{}\n", serde_json::json!(far_end))
}

pub fn parse_greeting(line: &[u8]) -> Option<FarEnd> {
    serde_json::from_slice(line.strip_prefix(GREETING_PREFIX.as_bytes())?).ok()
}

impl<M: Serialize + DeserializeOwned> Frame<M> {
    pub fn encode(&self) -> Vec<u8> {
        let frame = |stream: u32, bytes: &[u8]| {
            [&stream.to_be_bytes(), &(bytes.len() as u32).to_be_bytes(), bytes].concat()
        };
        match self {
            Self::Message(message) => frame(0, serde_json::json!(message).to_string().as_bytes()),
            Self::Data(stream, bytes) => frame(*stream, bytes),
            Self::Unknown => Vec::new(),
        }
    }

    pub fn decode(stream: u32, bytes: Vec<u8>) -> Self {
        match stream {
            0 => serde_json::from_slice(&bytes).map_or(Self::Unknown, Self::Message),
            _ => Self::Data(stream, bytes),
        }
    }

    pub fn read(input: &mut dyn io::Read) -> io::Result<Self> {
        let mut header = [0; HEADER_BYTES];
        input.read_exact(&mut header)?;
        let (stream, mut bytes) = parse_header(header)?;
        input.read_exact(&mut bytes)?;
        Ok(Self::decode(stream, bytes))
    }
}

/// The stream that a header names, and room for the bytes that follow it.
pub fn parse_header([a, b, c, d, length @ ..]: [u8; HEADER_BYTES]) -> io::Result<(u32, Vec<u8>)> {
    let length = u32::from_be_bytes(length) as usize;
    if length > MAX_FRAME_BYTES {
        return Err(io::Error::new(io::ErrorKind::InvalidData, "something else wrote to the link"));
    }
    Ok((u32::from_be_bytes([a, b, c, d]), vec![0; length]))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    type Inbound = Frame<FromFarEnd>;

    #[test]
    fn a_later_releases_message_is_passed_over_and_stray_text_is_not() {
        assert_eq!(Inbound::decode(0, br#"{"type":"new"}"#.into()), Frame::Unknown);
        let stray = Inbound::read(&mut &b"You have new mail.\n"[..]);
        assert_eq!(stray.unwrap_err().kind(), io::ErrorKind::InvalidData);
    }

    proptest! {
        #[test]
        fn a_cut_link_gives_whole_frames_only(
            parts in prop::collection::vec((1u32.., any::<Vec<u8>>(), any::<bool>()), 1..6),
            cut: prop::sample::Index,
        ) {
            let frame = |(stream, bytes, closes)| match closes {
                true => Frame::Message(FromFarEnd::Close { stream }),
                false => Frame::Data(stream, bytes),
            };
            let frames: Vec<Inbound> = parts.into_iter().map(frame).collect();
            let bytes: Vec<_> = frames.iter().flat_map(Frame::encode).collect();
            let read = |mut input: &[u8]| Vec::from_iter(std::iter::from_fn(|| Inbound::read(&mut input).ok()));
            prop_assert_eq!(&read(&bytes), &frames);
            let start = read(&bytes[..cut.index(bytes.len())]);
            prop_assert!(start.len() < frames.len() && frames.starts_with(&start));
        }
    }
}
