//! A link while it is up.

use std::collections::HashMap;
use std::io;
use std::time::Duration;

use agentnotify_broker::{Broker, Visitor};
use agentnotify_client::link::{Frame, FromFarEnd, MAX_STREAMS, SILENCE, ToFarEnd};
use agentnotify_model::link::LinkName;
use agentnotify_model::remote::Remote;
use tokio::io::{AsyncReadExt, AsyncWriteExt, BufReader, DuplexStream, ReadHalf, WriteHalf};
use tokio::process::{ChildStdin, ChildStdout};
use tokio::sync::{mpsc, oneshot, watch};
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;
use tokio_util::task::AbortOnDropHandle;

use super::heartbeat::Heartbeat;
use super::launch::{Connection, LinkFailure, read_frame, tidy};
use super::{Agents, Arrival, Contact, Links, Reception};

const BUFFER_BYTES: usize = 64 << 10;
/// A stream that the broker does not read holds up the link's others for no longer than this.
const STALL: Duration = Duration::from_secs(1);

type Outbound = mpsc::Sender<Frame<ToFarEnd>>;
type Reply = oneshot::Sender<FromFarEnd>;

pub struct Inquiry {
    /// From the number of the call.
    pub message: Box<dyn FnOnce(u32) -> ToFarEnd + Send>,
    pub reply: Reply,
}

pub struct Session<'a> {
    broker: &'a Broker,
    visitor: Visitor,
    name: &'a LinkName,
    reception: &'a Reception,
    report: &'a (dyn Fn(Contact) + Sync),
    cut: CancellationToken,
    /// Dropping an entry closes the broker's side.
    streams: HashMap<u32, (WriteHalf<DuplexStream>, AbortOnDropHandle<()>)>,
    calls: HashMap<u32, Reply>,
    last_call: u32,
}

impl<'a> Session<'a> {
    pub fn new(
        broker: &'a Broker,
        name: &'a LinkName,
        reception: &'a Reception,
        report: &'a (dyn Fn(Contact) + Sync),
    ) -> Self {
        let (cut, streams, calls) = Default::default();
        let visitor = broker.visitor(Remote::Link(name.clone()));
        Self { broker, visitor, name, reception, report, cut, streams, calls, last_call: 0 }
    }

    /// Serves the link until it ends, and tells why it did.
    pub async fn run(
        mut self,
        Connection { catches_up, input, output, carrier, .. }: Connection,
        inquiries: mpsc::Receiver<Inquiry>,
        links: &Links,
    ) -> LinkFailure {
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
            error = async { tokio::join!(read_all(input, heard, &alive), self.serve(inbound, inquiries, &outbound)).0 } => error,
            error = write_all(output, to_write) => error,
            () = heartbeat.until_woken() => timed_out("this computer was asleep"),
            error = share_agents(name, links.agents.subscribe(), &outbound) => error,
        };
        drop(self);
        carrier.explain(&error).await
    }

    async fn serve(
        &mut self,
        mut inbound: mpsc::Receiver<Frame<FromFarEnd>>,
        mut inquiries: mpsc::Receiver<Inquiry>,
        outbound: &Outbound,
    ) {
        loop {
            let reply = tokio::select! {
                frame = inbound.recv() => match frame {
                    Some(frame) => self.hear(frame, outbound).await,
                    None => return,
                },
                Some(Inquiry { message, reply }) = inquiries.recv() => {
                    self.last_call = self.last_call.wrapping_add(1);
                    self.calls.retain(|_, reply| !reply.is_closed());
                    self.calls.insert(self.last_call, reply);
                    Some(message(self.last_call))
                }
            };
            if let Some(reply) = reply {
                let _ = outbound.send(Frame::Message(reply)).await;
            }
        }
    }

    async fn hear(&mut self, frame: Frame<FromFarEnd>, outbound: &Outbound) -> Option<ToFarEnd> {
        let outcome = match frame {
            Frame::Data(stream, bytes) => {
                let (writer, _) = self.streams.get_mut(&stream)?;
                // If the broker has closed it, its reply and the news of that are on their way.
                timeout(STALL, writer.write_all(&bytes)).await.err()?;
                self.streams.remove(&stream);
                return Some(ToFarEnd::Close { stream });
            }
            Frame::Message(FromFarEnd::Open { stream }) => return self.open(stream, outbound),
            Frame::Message(FromFarEnd::Close { stream }) => {
                self.streams.remove(&stream);
                Ok(())
            }
            Frame::Message(
                reply @ (FromFarEnd::Found { call, .. } | FromFarEnd::Typed { call, .. }),
            ) => {
                // Whoever asked may have given up.
                let _ = self.calls.remove(&call)?.send(reply);
                Ok(())
            }
            Frame::Message(FromFarEnd::Exited { agent, process }) => {
                self.visitor.note_exit(agent, process).await
            }
            Frame::Message(FromFarEnd::Observed { agent, event, age }) => {
                self.visitor.observe(agent, event, age).await
            }
            Frame::Message(FromFarEnd::CaughtUp) => {
                (self.report)(Contact::CaughtUp);
                Ok(())
            }
            Frame::Message(FromFarEnd::Behind { reason }) => {
                (self.report)(Contact::Behind(tidy(&reason)));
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

    fn open(&mut self, number: u32, outbound: &Outbound) -> Option<ToFarEnd> {
        if self.streams.len() >= MAX_STREAMS {
            return Some(ToFarEnd::Close { stream: number });
        }
        let (ours, stream) = tokio::io::duplex(BUFFER_BYTES);
        (self.reception)(Arrival { link: self.name.clone(), stream, cut: self.cut.clone() });
        let (reader, writer) = tokio::io::split(ours);
        let relay = tokio::spawn(relay(number, reader, outbound.clone()));
        self.streams.insert(number, (writer, AbortOnDropHandle::new(relay)));
        None
    }
}

impl Drop for Session<'_> {
    fn drop(&mut self) {
        self.cut.cancel();
    }
}

async fn relay(stream: u32, mut reader: ReadHalf<DuplexStream>, outbound: Outbound) {
    let mut bytes = Vec::with_capacity(1024);
    while let Ok(1..) = reader.read_buf(&mut bytes).await {
        let _ = outbound.send(Frame::Data(stream, bytes.split_off(0))).await;
    }
    let _ = outbound.send(Frame::Message(ToFarEnd::Close { stream })).await;
}

async fn read_all(
    mut input: BufReader<ChildStdout>,
    heard: mpsc::Sender<Frame<FromFarEnd>>,
    alive: &watch::Sender<()>,
) -> io::Error {
    loop {
        match timeout(SILENCE, read_frame(&mut input)).await {
            Ok(Ok(frame)) => {
                alive.send_replace(());
                drop(heard.send(frame).await);
            }
            Ok(Err(error)) => return error,
            Err(_) => return timed_out("it stopped answering"),
        }
    }
}

async fn write_all(
    mut output: ChildStdin,
    mut frames: mpsc::Receiver<Frame<ToFarEnd>>,
) -> io::Error {
    while let Some(frame) = frames.recv().await {
        let write = async { output.write_all(&frame.encode()).await.and(output.flush().await) };
        match timeout(SILENCE, write).await {
            Ok(Ok(())) => {}
            Ok(Err(error)) => return error,
            Err(_) => return timed_out("it stopped listening"),
        }
    }
    io::ErrorKind::BrokenPipe.into()
}

async fn share_agents(
    name: &LinkName,
    mut all: watch::Receiver<Agents>,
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
