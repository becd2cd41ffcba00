//! `agentnotify link serve`: the other machine's half of a link.
//!
//! It carries each connection to its socket over standard output, unread, and does for the broker
//! what can only be done here: following agents, selecting panes and telling what it has missed.

mod claim;
mod informer;
mod streams;
mod watch;

use std::io::{self, IsTerminal, Write};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, OnceLock};
use std::thread;
use std::time::{Duration, Instant};

use agentnotify_client::link::{self, Frame, FromFarEnd, IDLE_TIMEOUT, PROTOCOL_VERSION, ToFarEnd};
use agentnotify_hooks::protocol::codex;
use agentnotify_model::VERSION;
use agentnotify_model::link::FarEnd;
use agentnotify_platform::tool::DeadlineRunner;
use agentnotify_platform::{DataDir, host_name};
use claim::LinkClaim;
use streams::Streams;

use crate::error::{CliError, Result};

const POLL_INTERVAL: Duration = Duration::from_millis(500);
/// What is left of a jump's second goes to the network.
const FIND_PANES_TIMEOUT: Duration = Duration::from_millis(600);

pub fn serve() -> Result {
    if io::stdin().is_terminal() {
        return Err(CliError::from_reason("link serve is what a link starts, without a terminal")
            .with_hint(
                "On the machine with your desktop, run: agentnotify link add NAME --ssh HOST",
            ));
    }
    let dir = DataDir::locate(None)?;
    let system = format!("{} {}", std::env::consts::OS, std::env::consts::ARCH);
    let this = FarEnd {
        protocol: PROTOCOL_VERSION,
        version: VERSION.to_owned(),
        host: host_name(),
        system,
    };
    write_stdout(link::format_greeting(&this).as_bytes());
    let Ok(Frame::Message(ToFarEnd::Hello { link })) = Frame::read(&mut io::stdin()) else {
        return Err(CliError::from_reason("no broker is at the other end"));
    };
    let (claim, listener) = LinkClaim::acquire(&dir, link).map_err(|reason| {
        send_message(FromFarEnd::Refused { reason: reason.to_string() });
        CliError::from(reason)
    })?;
    send_message(FromFarEnd::Ready { catches_up: true });

    let (streams, (alive, signs_of_life)) = (Arc::<Streams>::default(), mpsc::channel());
    let accepting = Arc::clone(&streams);
    thread::spawn(move || accepting.accept_loop(&listener));
    let caught_up = Arc::new(OnceLock::new());
    let catching_up = Arc::clone(&caught_up);
    let (ask_to_catch_up, requests) = mpsc::channel();
    thread::spawn(move || handle_frames(&streams, &alive, &ask_to_catch_up, caught_up));
    thread::spawn(move || informer::run(&dir, &requests, &catching_up));

    // This thread never writes, so it can end the process however the others are stuck.
    let mut heard_at = Instant::now();
    while heard_at.elapsed() < IDLE_TIMEOUT && !claim.is_takeover_requested() {
        match signs_of_life.recv_timeout(POLL_INTERVAL) {
            Ok(()) => heard_at = Instant::now(),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => break,
        }
    }
    Ok(())
}

fn handle_frames(
    streams: &Streams,
    alive: &mpsc::Sender<()>,
    ask_to_catch_up: &mpsc::Sender<()>,
    caught_up: Arc<OnceLock<()>>,
) {
    let (agents, to_watch) = mpsc::channel();
    thread::spawn(move || {
        // An exit would pass for a crash if the broker still took the agent for working.
        caught_up.wait();
        watch::run(&to_watch);
    });
    while let Ok(frame) = Frame::read(&mut io::stdin()) {
        let _ = alive.send(());
        match frame {
            Frame::Data(stream, bytes) => streams.write(stream, &bytes),
            Frame::Message(ToFarEnd::Close { stream }) => streams.close(stream),
            Frame::Message(ToFarEnd::Ping) => send_message(FromFarEnd::Pong),
            Frame::Message(ToFarEnd::CatchUp) => {
                let _ = ask_to_catch_up.send(());
            }
            Frame::Message(ToFarEnd::Watch { agents: wanted }) => drop(agents.send(wanted)),
            Frame::Message(ToFarEnd::Find { call, seat, select }) => {
                drop(thread::spawn(move || {
                    let panes = agentnotify_terminal::far_panes(
                        &seat,
                        select,
                        &DeadlineRunner::with_timeout(FIND_PANES_TIMEOUT),
                    );
                    send_message(FromFarEnd::Found {
                        call,
                        panes: panes.map_err(|obstacle| obstacle.to_string()),
                    });
                }))
            }
            Frame::Message(ToFarEnd::Type { call, typing }) => drop(thread::spawn(move || {
                let outcome =
                    codex::server::wake(&typing.runtime, &typing.text).unwrap_or_else(|| {
                        let tools =
                            DeadlineRunner::with_timeout(agentnotify_terminal::TYPING_TIMEOUT);
                        agentnotify_terminal::type_if_idle(&typing, &tools)
                    });
                send_message(FromFarEnd::Typed { call, outcome });
            })),
            Frame::Message(ToFarEnd::Hello { .. }) | Frame::Unknown => {}
        }
    }
}

fn send_message(message: FromFarEnd) {
    write_stdout(&Frame::Message(message).encode());
}

/// A failure means that the link is gone, which its input shows too.
fn write_stdout(bytes: &[u8]) {
    let mut output = io::stdout().lock();
    let _ = output.write_all(bytes).and_then(|()| output.flush());
}
