//! Answering Codex through its shared server, while its own prompt shows.
//!
//! Codex shows no prompt until its hook has ended. So the hook starts a relay and ends. The relay
//! is a second client of the server, and lives for as long as that one prompt is open.

use std::error::Error;
use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::process::Stdio;
use std::sync::mpsc;
use std::time::Duration;
use std::{env, fs, thread};

use agentnotify_hooks::protocol::codex::requests::{
    Answerer, ExpectedRequest, News, Request, Subscription,
};
use agentnotify_hooks::protocol::codex::server::{self, ServerError};
use agentnotify_hooks::protocol::{Heard, Protocol};
use agentnotify_hooks::runtime;
use agentnotify_model::agent::{EXIT_GRACE, Ending, Identity, Runtime, RuntimeKind};
use agentnotify_model::hook::{Event, LASTING_HOLD_SECONDS, Report, Wait};
use agentnotify_platform::{background, private, process, random, tool};
use serde_json::Value;

use super::conversation::Conversation;
use super::delivery::Delivery;
use super::log;
use crate::caller;

/// The word after the agent's name that makes `agentnotify hook` a relay.
pub const FLAG: &str = "--relay";
/// How long a relay may take to get ready, while the prompt is withheld.
const START_TIME: Duration = Duration::from_secs(15);
const SUBSCRIBING_TIME: Duration = Duration::from_secs(5);
/// How often a relay looks whether the Codex that shows its prompt has exited.
const LOOK_INTERVAL: Duration = Duration::from_secs(1);
const LIFETIME: Duration = Duration::from_secs(LASTING_HOLD_SECONDS);

/// Hands a wait over to a relay if one can answer it, and tells whether one has taken it.
pub fn hand_over(conversation: &Conversation<'_>, heard: &Heard, payload: &Value) -> bool {
    if !conversation.config.enabled || !can_be_relayed(conversation.protocol, heard, payload) {
        return false;
    }
    conversation.watchdog.allow(START_TIME);
    start(payload).inspect_err(|error| log(&format!("codex: no relay: {error}"))).is_ok()
}

/// Is the relay. It says on its standard output that it is ready, and then the hook ends.
pub fn serve(
    conversation: &Conversation<'_>,
    heard: &Heard,
    payload: &Value,
) -> Result<(), Box<dyn Error>> {
    // Once the hook has ended, this process no longer descends from the agent.
    let Some(report) = conversation.report_of(heard, payload) else { return Ok(()) };
    let expected = ExpectedRequest::after(payload).ok_or("no request follows this event")?;
    conversation.watchdog.allow(SUBSCRIBING_TIME);
    let mut subscription = expected.subscribe(&report.caller.runtime, SUBSCRIBING_TIME)?;
    io::stdout().write_all(b"\n")?;

    conversation.watchdog.allow(LIFETIME);
    let relay = Relay { conversation, report };
    match claim_request(&mut subscription) {
        Ok(Some((request, claim))) => relay.follow(subscription, &request, claim)?,
        Ok(None) => {}
        Err(error) => relay.leave_to_the_terminal(&error, None),
    }
    Ok(())
}

fn can_be_relayed(protocol: &Protocol, heard: &Heard, payload: &Value) -> bool {
    let is_withheld = matches!(&heard.event, Event::Waiting(wait) if wait.withholds_prompt);
    // On Windows, a hook's children may be ended with it.
    cfg!(unix)
        && protocol.kind == RuntimeKind::Codex
        && is_withheld
        && server::takes_clients(&runtime::of_session(protocol, None, &process::lineage()))
        && ExpectedRequest::after(payload).is_some()
}

/// Starts a relay, and waits until it is ready. One that fails has logged why.
fn start(payload: &Value) -> io::Result<()> {
    let mut command = tool::command_at(&env::current_exe()?);
    background::set_apart(&mut command);
    // Codex would wait for a child that has the hook's own output.
    command.args(["hook", "codex", FLAG]);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut child = command.spawn()?;
    let (mut input, mut output) =
        child.stdin.take().zip(child.stdout.take()).ok_or(io::ErrorKind::BrokenPipe)?;
    input.write_all(payload.to_string().as_bytes())?;
    output.read_exact(&mut [0]).map_err(|_| io::Error::other("it ended before it was ready"))
}

/// Waits for a request that no other relay has taken. Calls that run at once have a relay each,
/// and each relay sees all of their requests.
fn claim_request(subscription: &mut Subscription) -> Result<Option<(Request, Claim)>, ServerError> {
    while let Some(request) = subscription.next_request()? {
        if let Some(claim) = Claim::take(&request) {
            return Ok(Some((request, claim)));
        }
    }
    Ok(None)
}

/// A claim is the empty file that marks a request as one relay's.
struct Claim(PathBuf);

impl Claim {
    /// Returns `None` if another has it. Where no file can be made, two cards are better than none.
    fn take(request: &Request) -> Option<Self> {
        let path = env::temp_dir().join(format!("agentnotify-request-{}", request.key));
        match private::options().write(true).create_new(true).open(&path) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => None,
            _ => Some(Self(path)),
        }
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.0);
    }
}

/// A relay reports for the hook that started it.
struct Relay<'a> {
    conversation: &'a Conversation<'a>,
    /// What the hook would have reported.
    report: Report,
}

impl Relay<'_> {
    /// Shows the request's card until the request ends, and then ends this process.
    fn follow(
        &self,
        mut subscription: Subscription,
        request: &Request,
        claim: Claim,
    ) -> Result<(), ServerError> {
        let answerer = subscription.answerer(request)?;
        let (asked, was_asked) = mpsc::channel();
        thread::scope(|scope| {
            scope.spawn(move || {
                self.ask(request, answerer, asked)
                    .unwrap_or_else(|it| log(&format!("codex: {it}")));
                self.conversation.watchdog.allow(LIFETIME);
            });
            // The end of a wait must not overtake its beginning.
            let _ = was_asked.recv();
            match self.await_end(&mut subscription, request) {
                Ok(()) => self.end_wait(request),
                Err(error) => self.leave_to_the_terminal(&error, Some(request)),
            }
            drop(claim);
            // The other thread may still be waiting for an answer.
            std::process::exit(0)
        })
    }

    /// Raises the card, says so through `asked`, and sends the person's answers to the server.
    fn ask(
        &self,
        request: &Request,
        answerer: Answerer<'_>,
        asked: mpsc::Sender<()>,
    ) -> Result<(), Box<dyn Error>> {
        let (mut wait, further) = request.wait();
        wait.outlasts_outages = wait.question.is_some();
        wait.hold_seconds = LASTING_HOLD_SECONDS;
        let delivery = self.begin(self.report_with(Event::Waiting(Box::new(wait))));
        let delivered = delivery.send();
        asked.send(())?;
        if let Some(answers) = self.conversation.collect_answers(delivery, delivered, further)? {
            answerer.send(&answers)?;
        }
        Ok(())
    }

    /// Waits until the request has ended. The server keeps it open when its terminal closes, and
    /// shows it in any that resumes the session, of which no hook tells.
    fn await_end(
        &self,
        subscription: &mut Subscription,
        request: &Request,
    ) -> Result<(), ServerError> {
        let mut known = self.report.caller.clone();
        loop {
            let news = subscription.await_news(request, LOOK_INTERVAL)?;
            if news == News::Ended {
                return Ok(());
            }
            let has_lost_its_terminal = known.ending(process::is_running) == Some(Ending::Detached);
            if has_lost_its_terminal || (known.terminals.is_empty() && news == News::Joined) {
                known.leave_terminal();
                known = self.report_terminal(known.runtime);
            }
        }
    }

    /// Looks for the session's terminal, and reports it if there is one.
    fn report_terminal(&self, runtime: Runtime) -> Identity {
        let (caller, seat) =
            caller::on_codexs_server(runtime, &Event::Started, None, SUBSCRIBING_TIME);
        if seat.is_some() {
            let report = self.report_with(Event::Started);
            self.begin(Report { caller: caller.clone(), seat, ..report }).send();
            self.conversation.watchdog.allow(LIFETIME);
        }
        caller
    }

    fn end_wait(&self, request: &Request) {
        let mut report = self.report_with(Event::Unblocked { call: Some(request.key.clone()) });
        // The session may have moved to another terminal since.
        report.caller.leave_terminal();
        report.seat = None;
        self.begin(report).send();
    }

    /// Reports the wait without answers, since the server is out of reach and may still be asking.
    fn leave_to_the_terminal(&self, cause: &ServerError, request: Option<&Request>) {
        // A server that has died is noticed as such.
        thread::sleep(EXIT_GRACE);
        let is_alive = self.report.caller.runtime.process.is_some_and(process::is_running);
        let (true, Event::Waiting(wait)) = (is_alive, &self.report.event) else { return };
        log(&format!("codex: {cause}"));
        if let Some(request) = request {
            self.end_wait(request);
        }
        let wait = Wait { question: None, withholds_prompt: false, ..*wait.clone() };
        self.begin(self.report_with(Event::Waiting(Box::new(wait)))).send();
    }

    fn report_with(&self, event: Event) -> Report {
        Report { id: random::id().into(), event, ..self.report.clone() }
    }

    fn begin(&self, report: Report) -> Delivery<'_> {
        self.conversation.allow_a_delivery();
        Delivery::begin(report, &self.conversation.config)
    }
}
