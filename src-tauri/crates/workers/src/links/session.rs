//! A link while it is up.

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
/// A stream that the broker does not read holds up the link's others for no longer than this.
const STALL_TIMEOUT: Duration = Duration::from_secs(1);

type Outbound = mpsc::Sender<Frame<ToFarEnd>>;
type ReplySender = oneshot::Sender<FromFarEnd>;

pub struct FarEndRequest {
    /// From the number of the call.
    pub build_message: Box<dyn FnOnce(u32) -> ToFarEnd + Send>,
    pub reply: ReplySender,
}

pub struct LinkSession<'a> {
    broker: &'a Broker,
    remote_sender: RemoteSender,
    name: &'a LinkName,
    on_connection: &'a ConnectionHandler,
    report: &'a (dyn Fn(Contact) + Sync),
    link_closed: CancellationToken,
    /// Dropping an entry closes the broker's side.
    streams: HashMap<u32, (WriteHalf<DuplexStream>, AbortOnDropHandle<()>)>,
    pending_calls: HashMap<u32, ReplySender>,
    last_call_id: u32,
}

impl<'a> LinkSession<'a> {
    pub fn new(
        broker: &'a Broker,
        name: &'a LinkName,
        reception: &'a ConnectionHandler,
        report: &'a (dyn Fn(Contact) + Sync),
    ) -> Self {
        let (cut, streams, calls) = Default::default();
        let visitor = broker.remote_sender(RemoteId::Link(name.clone()));
        Self {
            broker,
            remote_sender: visitor,
            name,
            on_connection: reception,
            report,
            link_closed: cut,
            streams,
            pending_calls: calls,
            last_call_id: 0,
        }
    }

    /// Serves the link until it ends, and tells why it did.
    pub async fn run(
        mut self,
        Connection { catches_up, input, output, process: carrier, .. }: Connection,
        inquiries: mpsc::Receiver<FarEndRequest>,
        links: &Links,
    ) -> LinkError {
        let ((outbound, to_write), (heard, inbound)) = (mpsc::channel(64), mpsc::channel(16));
        let Self { broker, name, report, .. } = self;
        let (alive, signs_of_life) = watch::channel(());
        let busy = links.busy.subscribe();
        let heartbeat = Heartbeat {
            broker,
            name,
            outbound: &outbound,
            heard: signs_of_life,
            busy,
            catches_up,
            report,
        };
        report(if catches_up { Contact::CatchingUp } else { Contact::CaughtUp });
        let error = tokio::select! {
            // What was read is dealt with before the end of the input is.
            error = async { tokio::join!(read_frames(input, heard, &alive), self.serve(inbound, inquiries, &outbound)).0 } => error,
            error = write_frames(output, to_write) => error,
            () = heartbeat.ping_until_system_resume() => timed_out("this computer was asleep"),
            error = send_watched_agents(name, links.watched_agents.subscribe(), &outbound) => error,
        };
        drop(self);
        carrier.diagnose_disconnect(&error).await
    }

    async fn serve(
        &mut self,
        mut inbound: mpsc::Receiver<Frame<FromFarEnd>>,
        mut inquiries: mpsc::Receiver<FarEndRequest>,
        outbound: &Outbound,
    ) {
        loop {
            let reply = tokio::select! {
                frame = inbound.recv() => match frame {
                    Some(frame) => self.handle_frame(frame, outbound).await,
                    None => return,
                },
                Some(FarEndRequest { build_message, reply }) = inquiries.recv() => {
                    self.last_call_id = self.last_call_id.wrapping_add(1);
                    self.pending_calls.retain(|_, reply| !reply.is_closed());
                    self.pending_calls.insert(self.last_call_id, reply);
                    Some(build_message(self.last_call_id))
                }
            };
            if let Some(reply) = reply {
                let _ = outbound.send(Frame::Message(reply)).await;
            }
        }
    }

    async fn handle_frame(
        &mut self,
        frame: Frame<FromFarEnd>,
        outbound: &Outbound,
    ) -> Option<ToFarEnd> {
        let outcome = match frame {
            Frame::Data(stream, bytes) => {
                let (writer, _) = self.streams.get_mut(&stream)?;
                // If the broker has closed it, its reply and the news of that are on their way.
                timeout(STALL_TIMEOUT, writer.write_all(&bytes)).await.err()?;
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
                reply @ (FromFarEnd::Found { call, .. } | FromFarEnd::Typed { call, .. }),
            ) => {
                // Whoever asked may have given up.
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
        outcome.unwrap_or_else(|error| {
            tracing::warn!("could not follow an agent on {}: {error}", self.name)
        });
        None
    }

    fn open_stream(&mut self, number: u32, outbound: &Outbound) -> Option<ToFarEnd> {
        if self.streams.len() >= MAX_STREAMS {
            return Some(ToFarEnd::Close { stream: number });
        }
        let (ours, stream) = tokio::io::duplex(BUFFER_BYTES);
        (self.on_connection)(IncomingConnection {
            link: self.name.clone(),
            stream,
            link_closed: self.link_closed.clone(),
        });
        let (reader, writer) = tokio::io::split(ours);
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

async fn forward_to_far_end(stream: u32, mut reader: ReadHalf<DuplexStream>, outbound: Outbound) {
    let mut bytes = Vec::with_capacity(1024);
    while let Ok(1..) = reader.read_buf(&mut bytes).await {
        let _ = outbound.send(Frame::Data(stream, bytes.split_off(0))).await;
    }
    let _ = outbound.send(Frame::Message(ToFarEnd::Close { stream })).await;
}

async fn read_frames(
    mut input: BufReader<ChildStdout>,
    heard: mpsc::Sender<Frame<FromFarEnd>>,
    alive: &watch::Sender<()>,
) -> io::Error {
    loop {
        match timeout(IDLE_TIMEOUT, read_frame(&mut input)).await {
            Ok(Ok(frame)) => {
                alive.send_replace(());
                drop(heard.send(frame).await);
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

async fn send_watched_agents(
    name: &LinkName,
    mut all: watch::Receiver<WatchedAgents>,
    outbound: &Outbound,
) -> io::Error {
    loop {
        let agents = (all.borrow_and_update().iter())
            .filter(|(_, (link, _))| link == name)
            .map(|(id, (_, watched))| (id.clone(), watched.clone()))
            .collect();
        let _ = outbound.send(Frame::Message(ToFarEnd::Watch { agents })).await;
        if let Err(error) = all.changed().await {
            return io::Error::other(error);
        }
    }
}

fn timed_out(reason: &str) -> io::Error {
    io::Error::new(io::ErrorKind::TimedOut, reason)
}
