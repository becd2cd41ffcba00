//! Telling the broker of one event, and waiting for the person's answers.

use std::time::{Duration, Instant};

use agentnotify_client::{Client, ClientError};
use agentnotify_hooks::agents::codex::server;
use agentnotify_hooks::protocol::{ParsedHook, Protocol};
use agentnotify_hooks::runtime;
use agentnotify_model::agent::{Identity, Runtime, TerminalKind};
use agentnotify_model::hook::{
    Event, MAX_HOLD_SECONDS, MAX_LONG_HOLD_SECONDS, OscProtocol, Receipt, Report, Wait,
};
use agentnotify_model::location::TerminalLocation;
use agentnotify_model::question::{QuestionContent, QuestionStatus};
use agentnotify_model::{Question, ValidationError};
use agentnotify_platform::sender_config::SenderConfig;
use agentnotify_platform::{git, host_name, process, random};
use agentnotify_terminal::osc;
use serde_json::{Value, json};

use super::delivery::{Delivered, ReportDelivery};
use super::is_env_flag_set;
use super::watchdog::Watchdog;
use crate::caller;

/// A session whose id starts with this is `agentnotify test`'s, and owns no terminal.
pub const TEST_SESSION_PREFIX: &str = "agentnotify-test-";
/// The variable that makes the agents that work for another agent notify too.
const INCLUDE_SUBAGENTS_VARIABLE: &str = "AGENTNOTIFY_INCLUDE_SUBAGENTS";
/// For queueing and for the terminal, after a delivery has failed.
const FALLBACK_TIMEOUT: Duration = Duration::from_millis(500);
/// For asking a shared server about a session's terminal, if the time to deliver is set shorter.
const MIN_LOOKUP_TIMEOUT: Duration = Duration::from_secs(2);
/// Long enough for the tray app to take over, or for a service manager's restart.
const RECONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// How often a hook that outlasts outages looks for a broker, and at whether its prompt is open.
const RETRY_INTERVAL: Duration = Duration::from_millis(500);

pub struct Reporter<'a> {
    pub protocol: &'static Protocol,
    pub config: SenderConfig,
    pub watchdog: &'a Watchdog,
}

impl Reporter<'_> {
    /// Returns the reply for the agent, if there is one.
    pub fn report_and_wait(
        &self,
        heard: ParsedHook,
        payload: &Value,
    ) -> Result<Option<Value>, ValidationError> {
        let Some(mut report) = self.build_report(&heard, payload) else { return Ok(None) };
        if let Event::Waiting(wait) = &mut report.event {
            wait.outlasts_outages &= wait.question.is_some() && self.config.enabled;
            if wait.outlasts_outages {
                wait.hold_seconds = MAX_LONG_HOLD_SECONDS;
            }
        }
        report.check()?;
        let delivery = ReportDelivery::begin(report, &self.config);
        let delivered = delivery.send();
        let receipt = delivered.as_ref().map(|delivered| &delivered.receipt);
        if let Some(reason) = receipt.and_then(|receipt| receipt.wake_up.as_ref()) {
            return Ok(Some(json!({"decision": "block", "reason": reason})));
        }
        let will_wait = match receipt {
            Some(receipt) => receipt.interaction.is_some(),
            None => delivery.can_outlast_an_outage(),
        };
        // Where the agent has no prompt to fall back on, a wait that gets no answer is over too.
        let unblocked = match &delivery.report.event {
            Event::Waiting(wait) if wait.ends_with_hook => Some(Report {
                id: random::notification_id().into(),
                event: Event::Unblocked { call: wait.call.clone() },
                ..delivery.report.clone()
            }),
            _ => None,
        };
        let answers = if will_wait {
            self.notify_terminal(&delivery.report, receipt, will_wait);
            self.collect_answers(delivery, delivered, heard.further_questions)
        } else if unblocked.is_some() {
            Ok(None)
        } else {
            let sequence = self.notify_terminal(&delivery.report, receipt, will_wait);
            return Ok(sequence.map(|sequence| json!({"terminalSequence": sequence})));
        };
        if let Some(unblocked) = unblocked.filter(|_| !matches!(answers, Ok(Some(_)))) {
            self.reset_watchdog_for_delivery();
            ReportDelivery::begin(unblocked, &self.config).send();
        }
        let answers = answers.map_err(|error| {
            ValidationError::new(format!("stopped waiting for an answer: {error}"))
        })?;
        Ok(answers.and_then(|answers| (self.protocol.reply)(payload, &answers)))
    }

    /// Makes the report of what was heard, unless there is nothing to report.
    pub fn build_report(&self, heard: &ParsedHook, payload: &Value) -> Option<Report> {
        self.reset_watchdog_for_delivery();
        let folder = heard.cwd.clone().or_else(caller::current_folder);
        let (caller, seat) =
            self.identify_session(heard.session.clone(), folder.clone(), &heard.event)?;
        let ends_turn = matches!(heard.event, Event::TurnEnded { .. });
        Some(Report {
            id: random::notification_id().into(),
            caller,
            location: seat,
            project_info: folder.map(|folder| git::project_info(&folder)).unwrap_or_default(),
            status_file: heard.status_file.clone(),
            notify: self.should_notify(&heard.event),
            will_confirm_end: ends_turn && (self.protocol.will_confirm_end)(payload),
            may_continue: self.protocol.may_continue(payload),
            event: heard.event.clone(),
            revisions: None,
            catch_up: None,
        })
    }

    /// A report that comes too late is sent a second time, so there is room for two.
    pub fn reset_watchdog_for_delivery(&self) {
        self.watchdog.reset(self.config.timeout * 2 + FALLBACK_TIMEOUT);
    }

    /// Finds the session's identity, and its seat if there is a folder. Returns `None` for an agent
    /// that another runs as a command, which is part of that one's turn.
    fn identify_session(
        &self,
        session: Option<String>,
        folder: Option<String>,
        event: &Event,
    ) -> Option<(Identity, Option<TerminalLocation>)> {
        if session.as_ref().is_some_and(|session| session.starts_with(TEST_SESSION_PREFIX)) {
            let runtime = Runtime { kind: self.protocol.kind, session, ..Runtime::default() };
            return Some((Identity { machine: host_name(), terminals: Vec::new(), runtime }, None));
        }
        let lineage = process::own_ancestry();
        let session = session
            .or_else(|| agentnotify_platform::non_blank_env(self.protocol.session_variable?));
        let mut runtime = runtime::for_session(self.protocol, session, &lineage);
        if runtime::is_run_by_an_agent(&runtime, &lineage)
            && !(self.protocol.is_interactive)()
            && !is_env_flag_set(INCLUDE_SUBAGENTS_VARIABLE)
        {
            return None;
        }
        if matches!(event, Event::Started | Event::Prompted) {
            runtime.shell = runtime::find_shell(&runtime, &lineage);
        }
        if server::accepts_clients(&runtime) {
            let time = self.config.timeout.max(MIN_LOOKUP_TIMEOUT);
            self.watchdog.reset(time + FALLBACK_TIMEOUT);
            let found = caller::identify_on_codex_server(runtime, event, folder, time);
            self.reset_watchdog_for_delivery();
            return Some(found);
        }
        // A tool call is the commonest event, and moves no agent to another terminal.
        let folder = folder.filter(|_| !matches!(event, Event::ToolEnded { .. }));
        let seat = folder
            .and_then(|folder| caller::location_for_runtime(&runtime, &lineage, Some(folder)));
        Some((caller::identity_for_runtime(runtime, &lineage), seat))
    }

    fn should_notify(&self, event: &Event) -> bool {
        let for_subagents =
            || self.config.notify_stop && is_env_flag_set(INCLUDE_SUBAGENTS_VARIABLE);
        match event {
            Event::TurnEnded { .. } if (self.protocol.is_teammate)() => for_subagents(),
            Event::TurnEnded { .. } => self.config.notify_stop,
            Event::SubagentEnded { .. } => for_subagents(),
            Event::Idle => self.config.notify_idle,
            Event::ToolEnded { .. } => self.config.notify_tool,
            _ => true,
        }
    }

    /// Returns the sequence if it is for the agent to write.
    fn notify_terminal(
        &self,
        report: &Report,
        receipt: Option<&Receipt>,
        will_wait: bool,
    ) -> Option<String> {
        let is_wanted = match receipt {
            Some(receipt) => {
                receipt.alerted
                    && (!receipt.has_desktop || self.config.protocol != OscProtocol::Auto)
            }
            None => true,
        };
        // A shared server's terminal is that of whichever session came first.
        let draft = report.draft().filter(|_| is_wanted && !report.caller.runtime.shared)?;
        let sequence =
            osc::notification_sequence(self.config.protocol, &draft.title, &draft.message)?;
        if osc::write_through_tmux(&sequence) {
            return None;
        }
        // While the hook waits for an answer, its reply would come too late.
        if self.protocol.writes_terminal_sequences && !will_wait {
            return Some(sequence);
        }
        let tty =
            report.caller.terminals.iter().find(|terminal| terminal.kind == TerminalKind::Tty);
        osc::write_to_tty_or_own(tty.map(|tty| &*tty.name), &sequence);
        None
    }

    /// Asks the questions in turn. Returns `None` unless every one is answered.
    pub fn collect_answers<'a>(
        &'a self,
        mut delivery: ReportDelivery<'a>,
        mut delivered: Option<Delivered>,
        further: Vec<QuestionContent>,
    ) -> Result<Option<Vec<Question>>, ClientError> {
        let Event::Waiting(first) = delivery.report.event.clone() else { return Ok(None) };
        let longest = if first.outlasts_outages { MAX_LONG_HOLD_SECONDS } else { MAX_HOLD_SECONDS };
        let deadline = Instant::now() + Duration::from_secs(longest);
        let (mut further, mut answers) = (further.into_iter(), Vec::new());
        loop {
            let answer = match delivered {
                _ if delivery.can_outlast_an_outage() => {
                    self.wait_for_answer_through_outages(&delivery, delivered, deadline)
                }
                Some(Delivered { client, receipt: Receipt { interaction: Some(asked), .. } }) => {
                    let settled = self.wait_until_settled(&client, &asked, RECONNECT_TIMEOUT);
                    let settled = settled.inspect_err(|_| delivery.record_lost_contact())?;
                    Some(settled).filter(|settled| is_answer_to(settled, &asked))
                }
                _ => None,
            };
            let Some(answer) = answer else { return Ok(None) };
            delivery.record_answer();
            answers.push(answer);
            let Some(content) = further.next() else { return Ok(Some(answers)) };

            let left = deadline.saturating_duration_since(Instant::now()).as_secs();
            let (number, total) = (answers.len() + 1, answers.len() + 1 + further.len());
            let next = Wait {
                headline: format!("has another question ({number} of {total})"),
                message: content.prompt.clone(),
                question: Some(content),
                hold_seconds: first.hold_seconds.min(left),
                ..*first.clone()
            };
            let report = Report {
                id: random::notification_id().into(),
                event: Event::Waiting(Box::new(next)),
                ..delivery.report.clone()
            };
            self.reset_watchdog_for_delivery();
            delivery = ReportDelivery::begin(report, &self.config);
            delivered = delivery.send();
        }
    }

    /// Waits for the answer for as long as the agent's own prompt is open, and asks again of each
    /// broker that comes into reach.
    fn wait_for_answer_through_outages(
        &self,
        delivery: &ReportDelivery<'_>,
        mut delivered: Option<Delivered>,
        deadline: Instant,
    ) -> Option<Question> {
        loop {
            if let Some(Delivered { client, receipt }) = delivered {
                let asked = receipt.interaction?;
                match self.wait_until_settled(&client, &asked, Duration::ZERO) {
                    Ok(settled) if is_answer_to(&settled, &asked) => return Some(settled),
                    // A broker takes a question back when its holder is out of reach.
                    Ok(settled) if settled.status == QuestionStatus::Expired => {}
                    Ok(_) => return None,
                    Err(_) => delivery.record_retrying(),
                }
            }
            self.watchdog.reset(RETRY_INTERVAL + FALLBACK_TIMEOUT);
            std::thread::sleep(RETRY_INTERVAL);
            self.reset_watchdog_for_delivery();
            if Instant::now() >= deadline {
                return None;
            }
            delivered = delivery.resend(delivery.snapshot_if_waiting()?);
        }
    }

    /// Holds a question until it is settled. `patience` is how long a broker may stay away.
    fn wait_until_settled(
        &self,
        client: &Client,
        question: &Question,
        patience: Duration,
    ) -> Result<Question, ClientError> {
        let time = question.expires_at.since(question.created_at);
        self.watchdog.reset(time + Duration::from_secs(1));
        client.hold_question(question.id, time, patience)
    }
}

/// Tells whether a question was answered, and is still the one that was asked.
fn is_answer_to(settled: &Question, asked: &Question) -> bool {
    settled.status == QuestionStatus::Answered && settled.request_digest == asked.request_digest
}
