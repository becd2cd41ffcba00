//! Serves a link while it is up. A link is a connection to another machine, and its far end is
//! AgentNotify's process there.
//!
//! One pipe carries two kinds of frame. Data frames belong to numbered streams, each of which is
//! one sender's connection on the other machine, and is passed to the server unread. Message frames
//! open and close streams, report what the far end observed, and carry calls and their replies.

use std::collections::HashMap;
use std::io;
use std::time::Duration;

use agentnotify_broker::{Broker, RemoteSender};
use agentnotify_client::link::{Frame, FromFarEnd, IDLE_TIMEOUT, MAX_STREAMS, ToFarEnd};
use agentnotify_model::link::LinkName;
use agentnotify_model::remote::RemoteId;
use tokio::io::{AsyncReadExt, AsyncWriteExt, BufReader, DuplexStream, ReadHalf, WriteHalf};
use tokio::process::{ChildStdin, ChildStdout};
use tokio::sync::{mpsc, oneshot, watch};
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;
use tokio_util::task::AbortOnDropHandle;

use super::heartbeat::Heartbeat;
use super::launch::{Connection, LinkError, read_frame, sanitize_remote_text};
use super::{ConnectionHandler, Contact, IncomingConnection, Links, WatchedAgents};

const BUFFER_BYTES: usize = 64 << 10;
const MAX_QUEUED_OUTBOUND_FRAMES: usize = 64;
const MAX_QUEUED_INBOUND_FRAMES: usize = 16;
/// The longest that a stream which the broker does not read may block the link's other streams.
const STALL_TIMEOUT: Duration = Duration::from_secs(1);

type Outbound = mpsc::Sender<Frame<ToFarEnd>>;
type ReplySender = oneshot::Sender<FromFarEnd>;

/// A call that another worker wants to make to the far end.
pub struct FarEndRequest {
    /// Builds the call's message from the number that the session assigns to it.
    pub build_message: Box<dyn FnOnce(u32) -> ToFarEnd + Send>,
    /// Receives the far end's reply.
    pub reply: ReplySender,
}

/// The state of one connection to a far end.
pub struct LinkSession<'a> {
    broker: &'a Broker,
    remote_sender: RemoteSender,
    name: &'a LinkName,
    on_connection: &'a ConnectionHandler,
    report: &'a (dyn Fn(Contact) + Sync),
    link_closed: CancellationToken,
    /// Each open stream's writer, and the task that relays its replies. Dropping an entry closes
    /// the broker's side.
    streams: HashMap<u32, (WriteHalf<DuplexStream>, AbortOnDropHandle<()>)>,
    pending_calls: HashMap<u32, ReplySender>,
    last_call_id: u32,
}

impl<'a> LinkSession<'a> {
    /// Prepares a session. `report` is called whenever the link's status changes.
    pub fn new(
        broker: &'a Broker,
        name: &'a LinkName,
        on_connection: &'a ConnectionHandler,
        report: &'a (dyn Fn(Contact) + Sync),
    ) -> Self {
        let remote_sender = broker.remote_sender(RemoteId::Link(name.clone()));
        Self {
            broker,
            remote_sender,
            name,
            on_connection,
            report,
            link_closed: CancellationToken::new(),
            streams: HashMap::new(),
            pending_calls: HashMap::new(),
            last_call_id: 0,
        }
    }

    /// Serves the link until it ends, and returns the reason.
    pub async fn run(
        mut self,
        Connection { catches_up, input, output, process, .. }: Connection,
        requests: mpsc::Receiver<FarEndRequest>,
        links: &Links,
    ) -> LinkError {
        let (outbound, to_write) = mpsc::channel(MAX_QUEUED_OUTBOUND_FRAMES);
        let (inbound_sender, inbound) = mpsc::channel(MAX_QUEUED_INBOUND_FRAMES);
        let Self { broker, name, report, .. } = self;
        let (frame_arrived, arrivals) = watch::channel(());
        let heartbeat = Heartbeat {
            broker,
            name,
            outbound: &outbound,
            frame_arrived: arrivals,
            busy_agents: links.busy_agents.subscribe(),
            can_catch_up: catches_up,
            report,
        };
        report(if catches_up { Contact::CatchingUp } else { Contact::CaughtUp });

        // The frames that were read are handled before the end of the input is reported.
        let read_and_serve = async {
            let reading = read_frames(input, inbound_sender, &frame_arrived);
            let (error, ()) = tokio::join!(reading, self.serve(inbound, requests, &outbound));
            error
        };
        let watched_agents = links.watched_agents.subscribe();
        let error = tokio::select! {
            error = read_and_serve => error,
            error = write_frames(output, to_write) => error,
            () = heartbeat.ping_until_system_resume() => timed_out("this computer was asleep"),
            error = send_watched_agents(name, watched_agents, &outbound) => error,
        };
        // Dropping the session cancels `link_closed` and closes its streams, before the wait for
        // the child's exit.
        drop(self);
        process.diagnose_disconnect(&error).await
    }

    /// Handles the far end's frames and the workers' calls, until the frames end.
    async fn serve(
        &mut self,
        mut inbound: mpsc::Receiver<Frame<FromFarEnd>>,
        mut requests: mpsc::Receiver<FarEndRequest>,
        outbound: &Outbound,
    ) {
        loop {
            let message = tokio::select! {
                frame = inbound.recv() => match frame {
                    Some(frame) => self.handle_frame(frame, outbound).await,
                    None => return,
                },
                Some(FarEndRequest { build_message, reply }) = requests.recv() => {
                    self.last_call_id = self.last_call_id.wrapping_add(1);
                    // Forget the calls whose callers have given up.
                    self.pending_calls.retain(|_, reply| !reply.is_closed());
                    self.pending_calls.insert(self.last_call_id, reply);
                    Some(build_message(self.last_call_id))
                }
            };
            if let Some(message) = message {
                let _ = outbound.send(Frame::Message(message)).await;
            }
        }
    }

    /// Handles one frame, and returns the message to send back, if any.
    async fn handle_frame(
        &mut self,
        frame: Frame<FromFarEnd>,
        outbound: &Outbound,
    ) -> Option<ToFarEnd> {
        let outcome = match frame {
            Frame::Data(stream, bytes) => {
                let (writer, _) = self.streams.get_mut(&stream)?;
                // Only a stall closes the stream here. If the write fails because the broker has
                // closed it, the reply and a `Close` are already on their way.
                let has_stalled = timeout(STALL_TIMEOUT, writer.write_all(&bytes)).await.is_err();
                if !has_stalled {
                    return None;
                }
                self.streams.remove(&stream);
                return Some(ToFarEnd::Close { stream });
            }
            Frame::Message(FromFarEnd::Open { stream }) => {
                return self.open_stream(stream, outbound);
            }
            Frame::Message(FromFarEnd::Close { stream }) => {
                self.streams.remove(&stream);
                Ok(())
            }
            Frame::Message(
                reply @ (FromFarEnd::Found { call, .. }
                | FromFarEnd::Probed { call }
                | FromFarEnd::Typed { call, .. }),
            ) => {
                // The caller may have given up.
                let _ = self.pending_calls.remove(&call)?.send(reply);
                Ok(())
            }
            Frame::Message(FromFarEnd::Exited { agent, process }) => {
                self.remote_sender.handle_process_exit(agent, process).await
            }
            Frame::Message(FromFarEnd::Observed { agent, event, age }) => {
                self.remote_sender.apply_observation(agent, event, age).await
            }
            Frame::Message(FromFarEnd::CaughtUp) => {
                (self.report)(Contact::CaughtUp);
                Ok(())
            }
            Frame::Message(FromFarEnd::Behind { reason }) => {
                (self.report)(Contact::Behind(sanitize_remote_text(&reason)));
                Ok(())
            }
            Frame::Message(
                FromFarEnd::Pong | FromFarEnd::Ready { .. } | FromFarEnd::Refused { .. },
            )
            | Frame::Unknown => Ok(()),
        };
        if let Err(error) = outcome {
            tracing::warn!("could not follow an agent on {}: {error}", self.name);
        }
        None
    }

    fn open_stream(&mut self, number: u32, outbound: &Outbound) -> Option<ToFarEnd> {
        if self.streams.len() >= MAX_STREAMS {
            return Some(ToFarEnd::Close { stream: number });
        }
        let (link_side, server_side) = tokio::io::duplex(BUFFER_BYTES);
        (self.on_connection)(IncomingConnection {
            link: self.name.clone(),
            stream: server_side,
            link_closed: self.link_closed.clone(),
        });
        let (reader, writer) = tokio::io::split(link_side);
        let relay = tokio::spawn(forward_to_far_end(number, reader, outbound.clone()));
        self.streams.insert(number, (writer, AbortOnDropHandle::new(relay)));
        None
    }
}

impl Drop for LinkSession<'_> {
    fn drop(&mut self) {
        self.link_closed.cancel();
    }
}

/// Relays what the broker writes on a stream, and then tells the far end that it has closed.
async fn forward_to_far_end(stream: u32, mut reader: ReadHalf<DuplexStream>, outbound: Outbound) {
    let mut bytes = Vec::with_capacity(1024);
    while let Ok(1..) = reader.read_buf(&mut bytes).await {
        // `split_off(0)` takes the bytes, and leaves the buffer empty for the next read.
        let _ = outbound.send(Frame::Data(stream, bytes.split_off(0))).await;
    }
    let _ = outbound.send(Frame::Message(ToFarEnd::Close { stream })).await;
}

async fn read_frames(
    mut input: BufReader<ChildStdout>,
    inbound_sender: mpsc::Sender<Frame<FromFarEnd>>,
    frame_arrived: &watch::Sender<()>,
) -> io::Error {
    loop {
        match timeout(IDLE_TIMEOUT, read_frame(&mut input)).await {
            Ok(Ok(frame)) => {
                frame_arrived.send_replace(());
                let _ = inbound_sender.send(frame).await;
            }
            Ok(Err(error)) => return error,
            Err(_) => return timed_out("it stopped answering"),
        }
    }
}

async fn write_frames(
    mut output: ChildStdin,
    mut frames: mpsc::Receiver<Frame<ToFarEnd>>,
) -> io::Error {
    while let Some(frame) = frames.recv().await {
        let write = async { output.write_all(&frame.encode()).await.and(output.flush().await) };
        match timeout(IDLE_TIMEOUT, write).await {
            Ok(Ok(())) => {}
            Ok(Err(error)) => return error,
            Err(_) => return timed_out("it stopped listening"),
        }
    }
    io::ErrorKind::BrokenPipe.into()
}

/// Sends the far end the agents that it is to watch, now and after each change.
async fn send_watched_agents(
    name: &LinkName,
    mut watched_agents: watch::Receiver<WatchedAgents>,
    outbound: &Outbound,
) -> io::Error {
    loop {
        let agents = watched_agents
            .borrow_and_update()
            .iter()
            .filter(|(_, (link, _))| link == name)
            .map(|(id, (_, spec))| (id.clone(), spec.clone()))
            .collect();
        let _ = outbound.send(Frame::Message(ToFarEnd::Watch { agents })).await;
        if let Err(error) = watched_agents.changed().await {
            return io::Error::other(error);
        }
    }
}

fn timed_out(reason: &str) -> io::Error {
    io::Error::new(io::ErrorKind::TimedOut, reason)
}
