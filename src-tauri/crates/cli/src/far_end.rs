//! `agentnotify link serve`: the far end of a link, which runs on the other machine.
//!
//! A link is a connection that a broker keeps open to another machine. In this module and its
//! submodules, "this machine" is the far end's, and a sender is a hook or a command that runs on
//! it.
//!
//! The broker starts this process, for example through ssh, and exchanges frames with it over
//! standard input and output. The process listens on a socket for this machine's senders, and
//! relays their connections unread. It also does for the broker what can only be done on this
//! machine: watching agents' processes, selecting panes, and typing wake-up prompts.
//!
//! It is the broker that *catches up*. While the link is down, senders leave their notifications
//! and their sessions' states in files here, and the far end sends those when the link returns.

// The lock that allows one far end at a time.
mod claim;
// Sends the broker what it has missed, so that the broker catches up.
mod backlog;
// Relays the senders' connections.
mod streams;
// Reports what no hook does, such as an agent's exit.
mod watch;

use std::io::{self, IsTerminal, Write};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, OnceLock};
use std::thread;
use std::time::{Duration, Instant};

use agentnotify_client::link::{self, Frame, FromFarEnd, IDLE_TIMEOUT, PROTOCOL_VERSION, ToFarEnd};
use agentnotify_hooks::agents::codex;
use agentnotify_hooks::conversation;
use agentnotify_hooks::session_files::SessionFiles;
use agentnotify_model::VERSION;
use agentnotify_model::link::FarEnd;
use agentnotify_model::location::TerminalLocation;
use agentnotify_model::wake::TypingRequest;
use agentnotify_platform::tool::DeadlineRunner;
use agentnotify_platform::{DataDir, host_name};
use claim::LinkClaim;
use streams::Streams;

use crate::error::{CliError, Result};

/// How often the far end checks for things that nothing signals, such as a takeover request.
const POLL_INTERVAL: Duration = Duration::from_millis(500);
/// How long finding a pane may take. A whole jump (bringing an agent's terminal to the front) has
/// one second, and the network needs the rest.
const FIND_PANES_TIMEOUT: Duration = Duration::from_millis(600);

/// Serves one link until its input ends, it goes idle, or a newer far end of the link takes over.
pub fn serve() -> Result {
    if io::stdin().is_terminal() {
        return Err(CliError::from_reason("link serve is what a link starts, without a terminal")
            .with_hint(
                "On the machine with your desktop, run: agentnotify link add NAME --ssh HOST",
            ));
    }
    let dir = DataDir::locate(None)?;
    let system = format!("{} {}", std::env::consts::OS, std::env::consts::ARCH);
    let far_end = FarEnd {
        protocol: PROTOCOL_VERSION,
        version: VERSION.to_owned(),
        host: host_name(),
        system,
    };
    // The handshake: this end prints a greeting, the broker replies `Hello` with the link's id, and
    // this end answers `Ready` or `Refused`.
    write_stdout(link::format_greeting(&far_end).as_bytes());
    let Ok(Frame::Message(ToFarEnd::Hello { link })) = Frame::read(&mut io::stdin()) else {
        return Err(CliError::from_reason("no broker is at the other end"));
    };
    let (claim, listener) = LinkClaim::acquire(&dir, link).map_err(|reason| {
        send_message(FromFarEnd::Refused { reason: reason.to_string() });
        CliError::from(reason)
    })?;
    // `catches_up` promises the broker a `CaughtUp` message once it has been sent all that it
    // missed.
    send_message(FromFarEnd::Ready { catches_up: true });

    let streams = Arc::<Streams>::default();
    // `handle_frames` sends on this channel for each frame, so that the loop below can detect an
    // idle link. The channel closes when standard input ends.
    let (frame_received, frames_received) = mpsc::channel();
    let accepting = Arc::clone(&streams);
    thread::spawn(move || accepting.accept_loop(&listener));
    // `backlog::run` sets this flag, and the thread that watches agents waits for it.
    let first_attempt_done = Arc::new(OnceLock::new());
    let (request_catch_up, catch_up_requests) = mpsc::channel();
    thread::spawn({
        let first_attempt_done = Arc::clone(&first_attempt_done);
        let files = SessionFiles::for_data_dir(&dir);
        move || {
            handle_frames(&streams, &files, &frame_received, &request_catch_up, first_attempt_done)
        }
    });
    thread::spawn(move || backlog::run(&dir, &catch_up_requests, &first_attempt_done));

    // The other threads can block while writing to a dead link. This thread never writes, so it can
    // always return, which ends the process.
    let mut last_frame_at = Instant::now();
    while last_frame_at.elapsed() < IDLE_TIMEOUT && !claim.is_takeover_requested() {
        match frames_received.recv_timeout(POLL_INTERVAL) {
            Ok(()) => last_frame_at = Instant::now(),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => break,
        }
    }
    Ok(())
}

/// Acts on the broker's frames until standard input ends, and signals `frame_received` for each.
///
/// `first_attempt_done` is set once the first attempt to catch the broker up has finished, whether
/// or not it succeeded.
fn handle_frames(
    streams: &Streams,
    files: &SessionFiles,
    frame_received: &mpsc::Sender<()>,
    request_catch_up: &mpsc::Sender<()>,
    first_attempt_done: Arc<OnceLock<()>>,
) {
    let (set_watch_list, watch_lists) = mpsc::channel();
    thread::spawn(move || {
        // Until the broker has caught up, it may think that an agent is still working, and would
        // report that agent's exit as a crash.
        first_attempt_done.wait();
        watch::run(&watch_lists);
    });
    while let Ok(frame) = Frame::read(&mut io::stdin()) {
        let _ = frame_received.send(());
        match frame {
            Frame::Data(stream, bytes) => streams.write(stream, &bytes),
            Frame::Message(ToFarEnd::Close { stream }) => streams.close(stream),
            Frame::Message(ToFarEnd::Ping) => send_message(FromFarEnd::Pong),
            Frame::Message(ToFarEnd::Probe { call }) => send_message(FromFarEnd::Probed { call }),
            Frame::Message(ToFarEnd::CatchUp) => {
                let _ = request_catch_up.send(());
            }
            Frame::Message(ToFarEnd::Watch { agents }) => {
                let _ = set_watch_list.send(agents);
            }
            // `Find` and `Type` run on detached threads, so that frames keep flowing.
            Frame::Message(ToFarEnd::Find { call, location, select }) => {
                thread::spawn(move || find_panes(call, &location, select));
            }
            Frame::Message(
                ToFarEnd::Type { call, typing } | ToFarEnd::TypeReply { call, typing },
            ) => {
                let files = files.clone();
                thread::spawn(move || submit_prompt(call, &typing, &files));
            }
            Frame::Message(ToFarEnd::Hello { .. }) | Frame::Unknown => {}
        }
    }
}

/// Replies to the request numbered `call` with the panes that show a terminal. With
/// `should_select`, this also switches to the best of them, for a jump.
fn find_panes(call: u32, location: &TerminalLocation, should_select: bool) {
    let tools = DeadlineRunner::with_timeout(FIND_PANES_TIMEOUT);
    let panes = agentnotify_terminal::far_panes(location, should_select, &tools);
    send_message(FromFarEnd::Found { call, panes: panes.map_err(|error| error.to_string()) });
}

/// Submits a wake-up or a reply, and answers the request numbered `call` with the outcome.
fn submit_prompt(call: u32, typing: &TypingRequest, files: &SessionFiles) {
    // Codex's shared server is tried first, since typed text would reach whichever conversation the
    // terminal shows.
    let outcome = match codex::turns::start_if_idle(typing) {
        Some(outcome) => outcome,
        None => {
            let tools = DeadlineRunner::with_timeout(agentnotify_terminal::TYPING_TIMEOUT);
            let check_conversation = || conversation::check_unchanged(typing, files);
            agentnotify_terminal::type_if_idle(typing, &tools, &check_conversation)
        }
    };
    send_message(FromFarEnd::Typed { call, outcome });
}

fn send_message(message: FromFarEnd) {
    write_stdout(&Frame::Message(message).encode());
}

/// Writes to the broker. A failure is ignored: it means that the link is gone, which ends the input
/// too.
fn write_stdout(bytes: &[u8]) {
    let mut output = io::stdout().lock();
    let _ = output.write_all(bytes).and_then(|()| output.flush());
}
