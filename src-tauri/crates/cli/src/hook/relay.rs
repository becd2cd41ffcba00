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

use agentnotify_hooks::agents::codex::requests::{
    AnswerSender, ExpectedRequest, News, PromptRequest, RequestSubscription,
};
use agentnotify_hooks::agents::codex::server::{self, ServerError};
use agentnotify_hooks::protocol::{ParsedHook, Protocol};
use agentnotify_hooks::runtime;
use agentnotify_model::agent::{EXIT_GRACE_PERIOD, Identity, Runtime, RuntimeKind, SessionEnd};
use agentnotify_model::hook::{Event, MAX_LONG_HOLD_SECONDS, Report, Wait};
use agentnotify_platform::{background, private, process, random, tool};
use serde_json::Value;

use super::delivery::ReportDelivery;
use super::log;
use super::reporter::Reporter;
use crate::caller;

/// The word after the agent's name that makes `agentnotify hook` a relay.
pub const FLAG: &str = "--relay";
/// How long a relay may take to get ready, while the prompt is withheld.
const START_TIMEOUT: Duration = Duration::from_secs(15);
const SUBSCRIBE_TIMEOUT: Duration = Duration::from_secs(5);
/// How often a relay looks whether the Codex that shows its prompt has exited.
const LOOK_INTERVAL: Duration = Duration::from_secs(1);
const MAX_LIFETIME: Duration = Duration::from_secs(MAX_LONG_HOLD_SECONDS);

/// Hands a wait over to a relay if one can answer it, and tells whether one has taken it.
pub fn try_hand_over(conversation: &Reporter<'_>, heard: &ParsedHook, payload: &Value) -> bool {
    if !conversation.config.enabled || !can_be_relayed(conversation.protocol, heard, payload) {
        return false;
    }
    conversation.watchdog.reset(START_TIMEOUT);
    spawn_relay(payload).inspect_err(|error| log(&format!("codex: no relay: {error}"))).is_ok()
}

/// Is the relay. It says on its standard output that it is ready, and then the hook ends.
pub fn run(
    conversation: &Reporter<'_>,
    heard: &ParsedHook,
    payload: &Value,
) -> Result<(), Box<dyn Error>> {
    // Once the hook has ended, this process no longer descends from the agent.
    let Some(report) = conversation.build_report(heard, payload) else { return Ok(()) };
    let expected = ExpectedRequest::from_payload(payload).ok_or("no request follows this event")?;
    conversation.watchdog.reset(SUBSCRIBE_TIMEOUT);
    let mut subscription = expected.subscribe(&report.caller.runtime, SUBSCRIBE_TIMEOUT)?;
    io::stdout().write_all(b"\n")?;

    conversation.watchdog.reset(MAX_LIFETIME);
    let relay = Relay { reporter: conversation, report };
    match claim_request(&mut subscription) {
        Ok(Some((request, claim))) => relay.relay_request(subscription, &request, claim)?,
        Ok(None) => {}
        Err(error) => relay.fall_back_to_terminal(&error, None),
    }
    Ok(())
}

fn can_be_relayed(protocol: &Protocol, heard: &ParsedHook, payload: &Value) -> bool {
    let is_withheld = matches!(&heard.event, Event::Waiting(wait) if wait.withholds_prompt);
    // On Windows, a hook's children may be ended with it.
    cfg!(unix)
        && protocol.kind == RuntimeKind::Codex
        && is_withheld
        && server::accepts_clients(&runtime::for_session(protocol, None, &process::own_ancestry()))
        && ExpectedRequest::from_payload(payload).is_some()
}

/// Starts a relay, and waits until it is ready. One that fails has logged why.
fn spawn_relay(payload: &Value) -> io::Result<()> {
    let mut command = tool::command_at(&env::current_exe()?);
    background::detach(&mut command);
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
fn claim_request(
    subscription: &mut RequestSubscription,
) -> Result<Option<(PromptRequest, RequestClaim)>, ServerError> {
    while let Some(request) = subscription.next_request()? {
        if let Some(claim) = RequestClaim::try_acquire(&request) {
            return Ok(Some((request, claim)));
        }
    }
    Ok(None)
}

/// A claim is the empty file that marks a request as one relay's.
struct RequestClaim(PathBuf);

impl RequestClaim {
    /// Returns `None` if another has it. Where no file can be made, two cards are better than none.
    fn try_acquire(request: &PromptRequest) -> Option<Self> {
        let path = env::temp_dir().join(format!("agentnotify-request-{}", request.key));
        match private::open_options().write(true).create_new(true).open(&path) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => None,
            _ => Some(Self(path)),
        }
    }
}

impl Drop for RequestClaim {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.0);
    }
}

/// A relay reports for the hook that started it.
struct Relay<'a> {
    reporter: &'a Reporter<'a>,
    /// What the hook would have reported.
    report: Report,
}

impl Relay<'_> {
    /// Shows the request's card until the request ends, and then ends this process.
    fn relay_request(
        &self,
        mut subscription: RequestSubscription,
        request: &PromptRequest,
        claim: RequestClaim,
    ) -> Result<(), ServerError> {
        let answerer = subscription.answer_sender(request)?;
        let (asked, was_asked) = mpsc::channel();
        thread::scope(|scope| {
            scope.spawn(move || {
                self.ask_and_answer(request, answerer, asked)
                    .unwrap_or_else(|it| log(&format!("codex: {it}")));
                self.reporter.watchdog.reset(MAX_LIFETIME);
            });
            // The end of a wait must not overtake its beginning.
            let _ = was_asked.recv();
            match self.await_end(&mut subscription, request) {
                Ok(()) => self.end_wait(request),
                Err(error) => self.fall_back_to_terminal(&error, Some(request)),
            }
            drop(claim);
            // The other thread may still be waiting for an answer.
            std::process::exit(0)
        })
    }

    /// Raises the card, says so through `asked`, and sends the person's answers to the server.
    fn ask_and_answer(
        &self,
        request: &PromptRequest,
        answerer: AnswerSender<'_>,
        asked: mpsc::Sender<()>,
    ) -> Result<(), Box<dyn Error>> {
        let (mut wait, further) = request.to_wait();
        wait.outlasts_outages = wait.question.is_some();
        wait.hold_seconds = MAX_LONG_HOLD_SECONDS;
        let delivery = self.begin_delivery(self.report_with(Event::Waiting(Box::new(wait))));
        let delivered = delivery.send();
        asked.send(())?;
        if let Some(answers) = self.reporter.collect_answers(delivery, delivered, further)? {
            answerer.send(&answers)?;
        }
        Ok(())
    }

    /// Waits until the request has ended. The server keeps it open when its terminal closes, and
    /// shows it in any that resumes the session, of which no hook tells.
    fn await_end(
        &self,
        subscription: &mut RequestSubscription,
        request: &PromptRequest,
    ) -> Result<(), ServerError> {
        let mut known = self.report.caller.clone();
        loop {
            let news = subscription.await_news(request, LOOK_INTERVAL)?;
            if news == News::Ended {
                return Ok(());
            }
            let has_lost_its_terminal =
                known.detect_end(process::is_running) == Some(SessionEnd::Detached);
            if has_lost_its_terminal || (known.terminals.is_empty() && news == News::Joined) {
                known.leave_terminal();
                known = self.report_terminal(known.runtime);
            }
        }
    }

    /// Looks for the session's terminal, and reports it if there is one.
    fn report_terminal(&self, runtime: Runtime) -> Identity {
        let (caller, seat) =
            caller::identify_on_codex_server(runtime, &Event::Started, None, SUBSCRIBE_TIMEOUT);
        if seat.is_some() {
            let report = self.report_with(Event::Started);
            self.begin_delivery(Report { caller: caller.clone(), location: seat, ..report }).send();
            self.reporter.watchdog.reset(MAX_LIFETIME);
        }
        caller
    }

    fn end_wait(&self, request: &PromptRequest) {
        let mut report = self.report_with(Event::Unblocked { call: Some(request.key.clone()) });
        // The session may have moved to another terminal since.
        report.caller.leave_terminal();
        report.location = None;
        self.begin_delivery(report).send();
    }

    /// Reports the wait without answers, since the server is out of reach and may still be asking.
    fn fall_back_to_terminal(&self, cause: &ServerError, request: Option<&PromptRequest>) {
        // A server that has died is noticed as such.
        thread::sleep(EXIT_GRACE_PERIOD);
        let is_alive = self.report.caller.runtime.process.is_some_and(process::is_running);
        let (true, Event::Waiting(wait)) = (is_alive, &self.report.event) else { return };
        log(&format!("codex: {cause}"));
        if let Some(request) = request {
            self.end_wait(request);
        }
        let wait = Wait { question: None, withholds_prompt: false, ..*wait.clone() };
        self.begin_delivery(self.report_with(Event::Waiting(Box::new(wait)))).send();
    }

    fn report_with(&self, event: Event) -> Report {
        Report { id: random::notification_id().into(), event, ..self.report.clone() }
    }

    fn begin_delivery(&self, report: Report) -> ReportDelivery<'_> {
        self.reporter.reset_watchdog_for_delivery();
        ReportDelivery::begin(report, &self.reporter.config)
    }
}
