//! The protocol between a broker and the far end of a link, which is the `agentnotify link serve`
//! process on another machine. They talk over that process's standard input and output.
//!
//! The far end prints a line of greeting, which may follow a login banner. Frames come after it. A
//! frame is a stream's number, a length and that many bytes. Stream 0 holds messages, as JSON.
//!
//! A sender is a hook or a command on the far end's machine, which connects to a socket on which
//! the far end listens. Every stream but 0 is one such connection, whose bytes pass unchanged.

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

/// The protocol's version. It rises only when the two ends could no longer work together, which a
/// new kind of message does not cause.
pub const PROTOCOL_VERSION: u32 = 1;
/// How long each end waits without a frame before it considers the other end gone.
pub const IDLE_TIMEOUT: Duration = Duration::from_secs(30);
/// The most connections that one link carries at once.
pub const MAX_STREAMS: usize = 1024;
/// The size of a frame's header: the stream's number and the length, each a big-endian `u32`.
pub const HEADER_BYTES: usize = 8;
/// The stream that carries the link's own messages, and no sender's connection.
const MESSAGE_STREAM: u32 = 0;
const MAX_FRAME_BYTES: usize = 1 << 20;
const GREETING_PREFIX: &str = "AgentNotify link ";

/// One unit of a link's traffic. `M` is the type of the messages in that direction.
#[derive(Debug, Clone, PartialEq)]
pub enum Frame<M> {
    /// A control message, on stream 0.
    Message(M),
    /// Bytes of the connection that has this stream number.
    Data(u32, Vec<u8>),
    /// A message that this release does not know, and ignores.
    Unknown,
}

/// A message from the broker to the far end.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum ToFarEnd {
    /// The first message, in reply to the greeting.
    Hello {
        /// The link's id, by which a new far end can take over from an old one of the same link.
        link: String,
    },
    /// Asks for a [`FromFarEnd::Pong`], so that an idle link does not time out.
    Ping,
    /// Asks the far end to send its sessions' states again, and then [`FromFarEnd::CaughtUp`].
    CatchUp,
    /// Closes a sender's connection.
    Close {
        /// The connection's stream number.
        stream: u32,
    },
    /// Sets the agents that the far end watches, replacing the earlier set.
    Watch {
        /// The processes and files to watch for each of that machine's agents.
        agents: BTreeMap<AgentId, WatchSpec>,
    },
    /// Asks the far end to find a terminal's pane. The reply is [`FromFarEnd::Found`].
    Find {
        /// A number that the reply repeats.
        call: u32,
        /// The location of the terminal to find.
        // `seat` is the field's older name, kept in the link protocol for compatibility.
        #[serde(rename = "seat")]
        location: Box<TerminalLocation>,
        /// Whether to select the pane too.
        select: bool,
    },
    /// Asks the far end to type a wake-up for an agent, if the agent is idle. The response is
    /// [`FromFarEnd::Typed`].
    Type {
        /// A number that the response repeats.
        call: u32,
        /// The text, and the agent's terminal.
        typing: Box<TypingRequest>,
    },
    /// Asks for a [`FromFarEnd::Probed`], which shows that the link works at this moment. A reply
    /// cannot be sent again once it has gone into a link that turns out to be dead.
    Probe {
        /// A number that the response repeats.
        call: u32,
    },
    /// Asks the far end to type a reply of the user's. It is a message of its own so that an older
    /// far end ignores it: that one would type the text unescaped, and a leading `!` would run.
    TypeReply {
        /// A number that the response repeats.
        call: u32,
        /// The text, and the agent's terminal.
        typing: Box<TypingRequest>,
    },
}

impl ToFarEnd {
    /// Returns the message that asks for `typing` to be submitted.
    pub fn for_typing(call: u32, typing: TypingRequest) -> Self {
        let typing = Box::new(typing);
        if typing.is_reply { Self::TypeReply { call, typing } } else { Self::Type { call, typing } }
    }
}

/// A message from the far end to the broker.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum FromFarEnd {
    /// The far end is listening for senders.
    Ready {
        /// Whether the far end keeps its sessions' states, and so will send [`Self::CaughtUp`].
        #[serde(default)]
        catches_up: bool,
    },
    /// The broker has received the offline queue and the state of each session.
    CaughtUp,
    /// Catching up keeps failing. The far end goes on trying.
    Behind {
        /// The error of the last attempt.
        reason: String,
    },
    /// The far end cannot serve the link, and exits.
    Refused {
        /// Why it cannot, for example because another link to the machine is live.
        reason: String,
    },
    /// The reply to [`ToFarEnd::Ping`].
    Pong,
    /// A sender has connected, and its bytes follow.
    Open {
        /// The new connection's stream number.
        stream: u32,
    },
    /// A sender's connection has closed.
    Close {
        /// The connection's stream number.
        stream: u32,
    },
    /// A watched agent's process has exited.
    Exited {
        /// The agent, which is no longer watched.
        agent: AgentId,
        /// The process that exited.
        process: ProcessId,
    },
    /// The far end has noticed an event that no hook reports.
    Observed {
        /// The agent that the event is about.
        agent: AgentId,
        /// The event, as a hook would have reported it.
        event: Event,
        /// How long ago the event happened. It is not a time, because the two clocks may differ.
        age: Duration,
    },
    /// The response to [`ToFarEnd::Probe`].
    Probed {
        /// The request's number.
        call: u32,
    },
    /// The response to [`ToFarEnd::Type`] and [`ToFarEnd::TypeReply`].
    Typed {
        /// The request's number.
        call: u32,
        /// Success, or why the line was not typed.
        outcome: Result<(), WakeError>,
    },
    /// The reply to [`ToFarEnd::Find`].
    Found {
        /// The request's number.
        call: u32,
        /// The panes that were found, or why the search failed.
        panes: Result<Vec<FarPane>, String>,
    },
}

/// Returns the greeting. It starts with a newline, in case a login banner ends without one.
pub fn format_greeting(far_end: &FarEnd) -> String {
    format!("\n{GREETING_PREFIX}{}\n", serde_json::json!(far_end))
}

/// Parses a line as the greeting, or returns `None` for any other line, such as a banner's.
pub fn parse_greeting(line: &[u8]) -> Option<FarEnd> {
    serde_json::from_slice(line.strip_prefix(GREETING_PREFIX.as_bytes())?).ok()
}

impl<M: Serialize + DeserializeOwned> Frame<M> {
    /// Returns the frame's bytes, header included.
    pub fn encode(&self) -> Vec<u8> {
        let frame = |stream: u32, bytes: &[u8]| {
            [&stream.to_be_bytes(), &(bytes.len() as u32).to_be_bytes(), bytes].concat()
        };
        match self {
            Self::Message(message) => {
                frame(MESSAGE_STREAM, serde_json::json!(message).to_string().as_bytes())
            }
            Self::Data(stream, bytes) => frame(*stream, bytes),
            Self::Unknown => Vec::new(),
        }
    }

    /// Builds a frame from its stream's number and the bytes after its header.
    pub fn decode(stream: u32, bytes: Vec<u8>) -> Self {
        match stream {
            MESSAGE_STREAM => serde_json::from_slice(&bytes).map_or(Self::Unknown, Self::Message),
            _ => Self::Data(stream, bytes),
        }
    }

    /// Reads one whole frame, blocking until it has arrived.
    pub fn read(input: &mut dyn io::Read) -> io::Result<Self> {
        let mut header = [0; HEADER_BYTES];
        input.read_exact(&mut header)?;
        let (stream, mut bytes) = parse_header(header)?;
        input.read_exact(&mut bytes)?;
        Ok(Self::decode(stream, bytes))
    }
}

/// Returns the stream that a header names, and a zeroed buffer for the bytes that follow it.
pub fn parse_header([a, b, c, d, length @ ..]: [u8; HEADER_BYTES]) -> io::Result<(u32, Vec<u8>)> {
    let length = u32::from_be_bytes(length) as usize;
    if length > MAX_FRAME_BYTES {
        return Err(io::Error::new(io::ErrorKind::InvalidData, "something else wrote to the link"));
    }
    Ok((u32::from_be_bytes([a, b, c, d]), vec![0; length]))
}

#[cfg(test)]
mod tests {
    use agentnotify_model::agent::{Runtime, Terminal, TerminalKind};
    use proptest::prelude::*;

    use super::*;

    type Inbound = Frame<FromFarEnd>;

    #[test]
    fn an_unknown_message_is_ignored_but_stray_text_is_an_error() {
        assert_eq!(Inbound::decode(0, br#"{"type":"new"}"#.into()), Frame::Unknown);
        // Read as a header, this text gives a length that is far over the limit.
        let stray = Inbound::read(&mut &b"You have new mail.\n"[..]);
        assert_eq!(stray.unwrap_err().kind(), io::ErrorKind::InvalidData);
    }

    #[test]
    fn a_reply_never_travels_in_the_message_that_older_far_ends_type() {
        let message_type = |is_reply| {
            let typing = TypingRequest {
                terminal: Terminal {
                    kind: TerminalKind::Tmux,
                    name: String::new(),
                    owner: String::new(),
                    processes: Vec::new(),
                },
                tmux: None,
                runtime: Runtime::default(),
                status_file: None,
                text: "!ls".to_owned(),
                is_reply,
            };
            serde_json::json!(ToFarEnd::for_typing(1, typing))["type"].clone()
        };
        assert_eq!(message_type(false), "type");
        assert_eq!(message_type(true), "typeReply");
    }

    proptest! {
        #[test]
        fn a_cut_link_gives_whole_frames_only(
            parts in prop::collection::vec((1u32.., any::<Vec<u8>>(), any::<bool>()), 1..6),
            cut: prop::sample::Index,
        ) {
            let frame = |(stream, bytes, is_close)| {
                if is_close {
                    Frame::Message(FromFarEnd::Close { stream })
                } else {
                    Frame::Data(stream, bytes)
                }
            };
            let frames: Vec<Inbound> = parts.into_iter().map(frame).collect();
            let bytes: Vec<_> = frames.iter().flat_map(Frame::encode).collect();
            let read = |mut input: &[u8]| {
                Vec::from_iter(std::iter::from_fn(|| Inbound::read(&mut input).ok()))
            };
            prop_assert_eq!(&read(&bytes), &frames);
            let start = read(&bytes[..cut.index(bytes.len())]);
            prop_assert!(start.len() < frames.len() && frames.starts_with(&start));
        }
    }
}
