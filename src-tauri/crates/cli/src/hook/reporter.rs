//! Reports one parsed hook event to the broker, and waits for the user's answers if it asks any.
//!
//! A *wait* is an event that needs the user, such as a prompt for permission. A *receipt* is the
//! broker's reply to a report. An *outage* is a time in which no broker can be reached.

use std::time::{Duration, Instant};

use agentnotify_client::{Client, ClientError};
use agentnotify_hooks::agents::codex::server;
use agentnotify_hooks::protocol::{ParsedHook, Protocol};
use agentnotify_hooks::{details, runtime};
use agentnotify_model::agent::{Identity, Runtime, TerminalKind};
use agentnotify_model::hook::{
    Event, MAX_HOLD_SECONDS, MAX_LONG_HOLD_SECONDS, OscProtocol, Receipt, Report, Wait,
};
use agentnotify_model::location::TerminalLocation;
use agentnotify_model::question::{QuestionContent, QuestionStatus};
use agentnotify_model::text::fits_in_chars;
use agentnotify_model::{Question, ValidationError, reply};
use agentnotify_platform::sender_config::SenderConfig;
use agentnotify_platform::{git, host_name, process, random};
use agentnotify_terminal::osc;
use agentnotify_terminal::programs::tmux::PaneAddress;
use serde_json::{Value, json};

use super::delivery::{Delivered, ReportDelivery};
use super::is_env_flag_set;
use super::reply::{ReplyRole, ReplyTaker};
use super::watchdog::Watchdog;
use crate::caller;

/// The start of the session ids that `agentnotify test` makes up. Such a session has no terminal.
pub const TEST_SESSION_PREFIX: &str = "agentnotify-test-";
/// The variable that makes the agents that work for another agent notify too.
const INCLUDE_SUBAGENTS_VARIABLE: &str = "AGENTNOTIFY_INCLUDE_SUBAGENTS";
/// The time allowed for queueing and for notifying the terminal after a delivery has failed.
const FALLBACK_TIMEOUT: Duration = Duration::from_millis(500);
/// The least time allowed for asking Codex's shared server about a session's terminal.
const MIN_LOOKUP_TIMEOUT: Duration = Duration::from_secs(2);
/// How long a waiting hook tries to reach a broker again. That is long enough for the tray app to
/// take over, or for a service manager to restart the daemon.
const RECONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// How often a hook that outlasts outages looks for a broker and checks that its prompt is open.
const RETRY_INTERVAL: Duration = Duration::from_millis(500);

/// Turns parsed hook events into reports, delivers them, and collects the user's answers.
pub struct Reporter<'a> {
    /// The hook protocol of the agent that sent the event.
    pub protocol: &'static Protocol,
    /// The user's settings for hooks, from `config.toml`.
    pub config: SenderConfig,
    /// The deadline that ends this process, which each step resets.
    pub watchdog: &'a Watchdog,
    /// What this hook may do about the user's replies.
    pub reply_role: ReplyRole,
}

impl Reporter<'_> {
    /// Reports the event and waits for any answers. Returns the reply for the agent, if there is
    /// one.
    pub fn report_and_wait(
        &self,
        parsed: ParsedHook,
        payload: &Value,
    ) -> Result<Option<Value>, ValidationError> {
        let Some(mut report) = self.build_report(&parsed, payload) else { return Ok(None) };
        if let Event::Waiting(wait) = &mut report.event {
            // Waiting through an outage makes sense only if there is a question to answer and hooks
            // are enabled.
            wait.outlasts_outages &= wait.question.is_some() && self.config.enabled;
            if wait.outlasts_outages {
                wait.hold_seconds = MAX_LONG_HOLD_SECONDS;
            }
        }
        let reply_hook = self.protocol.reply_hook.as_ref().filter(|hook| {
            self.reply_role != ReplyRole::None
                && matches!(report.event, Event::TurnEnded { .. })
                && hook.can_take_reply(&report.caller.runtime, payload)
        });
        report.can_take_reply = reply_hook.is_some();
        report.check()?;

        let delivery = ReportDelivery::begin(report, &self.config);
        let delivered = delivery.send();
        let receipt = delivered.as_ref().map(|delivered| &delivered.receipt);
        // The broker wants to wake the agent. Blocking the end of its turn makes it continue, with
        // the reason as its prompt.
        if let Some(reason) = receipt.and_then(|receipt| receipt.wake_up.as_ref()) {
            return Ok(Some(json!({"decision": "block", "reason": reason})));
        }
        if let (Some(hook), Some(Delivered { client, receipt })) = (reply_hook, &delivered) {
            let taker = ReplyTaker { hook, delivery: &delivery, client, watchdog: self.watchdog };
            let failed = |error| ValidationError::new(format!("stopped taking a reply: {error}"));
            // The taker prints the hook's output itself.
            if let Some(prompt) = &receipt.reply {
                return taker.submit(prompt).map(|()| None).map_err(failed);
            }
            if receipt.holds_for_reply && self.reply_role == ReplyRole::Holds {
                let will_wait = true;
                self.notify_terminal(&delivery.report, Some(receipt), will_wait);
                return taker.hold().map(|()| None).map_err(failed);
            }
        }

        let will_wait = match receipt {
            Some(receipt) => receipt.interaction.is_some(),
            None => delivery.can_outlast_an_outage(),
        };
        // If the agent has no prompt of its own, a wait that gets no answer ends with this hook.
        let closing_report = match &delivery.report.event {
            Event::Waiting(wait) if wait.ends_with_hook => Some(Report {
                id: random::id().into(),
                event: Event::Unblocked { call: wait.call.clone() },
                ..delivery.report.clone()
            }),
            _ => None,
        };
        let answers = if will_wait {
            self.notify_terminal(&delivery.report, receipt, will_wait);
            self.collect_answers(delivery, delivered, parsed.remaining_questions)
        } else if closing_report.is_some() {
            Ok(None)
        } else {
            let sequence = self.notify_terminal(&delivery.report, receipt, will_wait);
            return Ok(sequence.map(|sequence| json!({"terminalSequence": sequence})));
        };

        if let Some(closing_report) = closing_report
            && !matches!(answers, Ok(Some(_)))
        {
            self.reset_watchdog_for_delivery();
            ReportDelivery::begin(closing_report, &self.config).send();
        }
        let answers = answers.map_err(|error| {
            ValidationError::new(format!("stopped waiting for an answer: {error}"))
        })?;
        Ok(answers.and_then(|answers| (self.protocol.reply)(payload, &answers)))
    }

    /// Builds the report of an event. Returns `None` if the session is one that we do not report.
    pub fn build_report(&self, parsed: &ParsedHook, payload: &Value) -> Option<Report> {
        self.reset_watchdog_for_delivery();
        let folder = parsed.cwd.clone().or_else(caller::current_folder);
        let (caller, location) =
            self.identify_session(parsed.session.clone(), folder.clone(), &parsed.event)?;
        let ends_turn = matches!(parsed.event, Event::TurnEnded { .. });
        let mut details = details::read(self.protocol, parsed, payload);
        // Asking tmux starts a process, so it is done only once for each turn.
        if details.title.is_none() && matches!(parsed.event, Event::Started | Event::Prompted) {
            details.title = find_window_name(&caller, location.as_ref());
        }
        if let (Event::Prompted, Some(hook)) = (&parsed.event, &self.protocol.reply_hook) {
            details.is_unattended = Some(hook.is_unattended(&caller.runtime));
        }
        Some(Report {
            id: random::id().into(),
            caller,
            location,
            details,
            project_info: folder.map(|folder| git::project_info(&folder)).unwrap_or_default(),
            status_file: parsed.status_file.clone(),
            notify: self.should_notify(&parsed.event),
            will_confirm_end: ends_turn && (self.protocol.will_confirm_end)(payload),
            may_continue: self.protocol.may_continue(payload),
            event: parsed.event.clone(),
            prompt_digest: prompt_digest(self.protocol, &parsed.event, payload),
            can_take_reply: false,
            revisions: None,
            deadline: None,
            sent_at: None,
            is_resent: false,
            catch_up: None,
        })
    }

    /// Allows time for one delivery. A report is sent twice if the broker has missed earlier ones,
    /// so the time covers two requests.
    pub fn reset_watchdog_for_delivery(&self) {
        self.watchdog.reset(self.config.timeout * 2 + FALLBACK_TIMEOUT);
    }

    /// Finds the session's identity and, given its folder, the location of its terminal. Returns
    /// `None` for an agent that another agent runs as a command, since it is part of that agent's
    /// turn.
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

        let ancestry = process::own_ancestry();
        let session = session
            .or_else(|| agentnotify_platform::non_blank_env(self.protocol.session_variable?));
        let mut runtime = runtime::for_session(self.protocol, session, &ancestry);
        if runtime::is_run_by_an_agent(&runtime, &ancestry)
            && !(self.protocol.is_interactive)()
            && !is_env_flag_set(INCLUDE_SUBAGENTS_VARIABLE)
        {
            return None;
        }
        if matches!(event, Event::Started | Event::Prompted) {
            runtime.shell = runtime::find_shell(&runtime, &ancestry);
        }

        if server::accepts_clients(&runtime) {
            let timeout = self.config.timeout.max(MIN_LOOKUP_TIMEOUT);
            self.watchdog.reset(timeout + FALLBACK_TIMEOUT);
            let found = caller::identify_on_codex_server(runtime, event, folder, timeout);
            self.reset_watchdog_for_delivery();
            return Some(found);
        }

        let location = match folder {
            // A tool call is the commonest event, and never moves an agent to another terminal.
            Some(folder) if !event.is_tool_call() => {
                caller::location_for_runtime(&runtime, &ancestry, Some(folder))
            }
            _ => None,
        };
        Some((caller::identity_for_runtime(runtime, &ancestry), location))
    }

    /// Returns whether the settings in `config.toml` ask for a notification of this event.
    fn should_notify(&self, event: &Event) -> bool {
        let notifies_for_subagents =
            || self.config.notify_stop && is_env_flag_set(INCLUDE_SUBAGENTS_VARIABLE);
        match event {
            Event::TurnEnded { .. } if (self.protocol.is_teammate)() => notifies_for_subagents(),
            Event::TurnEnded { .. } => self.config.notify_stop,
            Event::SubagentEnded { .. } => notifies_for_subagents(),
            Event::Idle => self.config.notify_idle,
            Event::ToolEnded { .. } => self.config.notify_tool,
            _ => true,
        }
    }

    /// Notifies through the terminal with an OSC escape sequence, where that is wanted. Returns the
    /// sequence if the agent is to write it, and `None` if it has been written or is not needed.
    fn notify_terminal(
        &self,
        report: &Report,
        receipt: Option<&Receipt>,
        will_wait: bool,
    ) -> Option<String> {
        // By default the terminal is notified only if no desktop shows a toast. A user who has
        // named a protocol gets both.
        let is_wanted = match receipt {
            Some(receipt) => {
                receipt.alerted
                    && (!receipt.has_desktop || self.config.protocol != OscProtocol::Auto)
            }
            None => true,
        };
        let draft = report.draft()?;
        // A server that runs many sessions has the terminal of whichever came first, which may not
        // be this session's.
        if !is_wanted || report.caller.runtime.shared {
            return None;
        }

        let sequence =
            osc::notification_sequence(self.config.protocol, &draft.title, &draft.message)?;
        if osc::write_through_tmux(&sequence) {
            return None;
        }
        // Some agents write a sequence that the hook's reply gives them. If the hook is going to
        // wait for an answer, that reply would come too late.
        if self.protocol.writes_terminal_sequences && !will_wait {
            return Some(sequence);
        }
        let tty =
            report.caller.terminals.iter().find(|terminal| terminal.kind == TerminalKind::Tty);
        osc::write_to_tty_or_own(tty.map(|tty| &*tty.name), &sequence);
        None
    }

    /// Asks the delivered report's question, and then each of the remaining ones. Returns `None`
    /// unless every question is answered.
    pub fn collect_answers<'a>(
        &'a self,
        mut delivery: ReportDelivery<'a>,
        mut delivered: Option<Delivered>,
        remaining_questions: Vec<QuestionContent>,
    ) -> Result<Option<Vec<Question>>, ClientError> {
        let Event::Waiting(first_wait) = delivery.report.event.clone() else { return Ok(None) };
        let max_seconds =
            if first_wait.outlasts_outages { MAX_LONG_HOLD_SECONDS } else { MAX_HOLD_SECONDS };
        let deadline = Instant::now() + Duration::from_secs(max_seconds);
        let mut remaining_questions = remaining_questions.into_iter();
        let mut answers = Vec::new();
        loop {
            let answer = if delivery.can_outlast_an_outage() {
                self.wait_for_answer_through_outages(&delivery, delivered, deadline)
            } else {
                self.wait_for_answer(&delivery, delivered)?
            };
            let Some(answer) = answer else { return Ok(None) };
            delivery.record_answer();
            answers.push(answer);
            let Some(content) = remaining_questions.next() else { return Ok(Some(answers)) };

            let seconds_left = deadline.saturating_duration_since(Instant::now()).as_secs();
            let number = answers.len() + 1;
            let total = number + remaining_questions.len();
            let next_wait = Wait {
                headline: format!("has another question ({number} of {total})"),
                message: content.prompt.clone(),
                question: Some(content),
                hold_seconds: first_wait.hold_seconds.min(seconds_left),
                ..*first_wait.clone()
            };
            let report = Report {
                id: random::id().into(),
                event: Event::Waiting(Box::new(next_wait)),
                ..delivery.report.clone()
            };
            self.reset_watchdog_for_delivery();
            delivery = ReportDelivery::begin(report, &self.config);
            delivered = delivery.send();
        }
    }

    /// Waits for the answer from the broker that took the report. Returns `None` if no broker asked
    /// the question, or it ends without an answer.
    fn wait_for_answer(
        &self,
        delivery: &ReportDelivery<'_>,
        delivered: Option<Delivered>,
    ) -> Result<Option<Question>, ClientError> {
        let Some(Delivered { client, receipt }) = delivered else { return Ok(None) };
        let Some(asked) = receipt.interaction else { return Ok(None) };
        match self.wait_until_settled(&client, &asked, RECONNECT_TIMEOUT) {
            Ok(settled) if is_answer_to(&settled, &asked) => Ok(Some(settled)),
            Ok(_) => Ok(None),
            Err(error) => {
                delivery.record_lost_contact();
                Err(error)
            }
        }
    }

    /// Waits for the answer for as long as the agent's own prompt is open, and sends the question
    /// again to each broker that becomes reachable. Returns `None` if it ends without an answer.
    fn wait_for_answer_through_outages(
        &self,
        delivery: &ReportDelivery<'_>,
        mut delivered: Option<Delivered>,
        deadline: Instant,
    ) -> Option<Question> {
        loop {
            if let Some(Delivered { client, receipt }) = delivered {
                let asked = receipt.interaction?;
                // No time is allowed for reconnecting, since this loop sends the question again
                // itself.
                match self.wait_until_settled(&client, &asked, Duration::ZERO) {
                    Ok(settled) if is_answer_to(&settled, &asked) => return Some(settled),
                    // A broker expires a question when it loses the hook that waits for it.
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

    /// Waits until a question is answered, cancelled or expired. `reconnect_timeout` is how long
    /// the broker may stay unreachable.
    fn wait_until_settled(
        &self,
        client: &Client,
        question: &Question,
        reconnect_timeout: Duration,
    ) -> Result<Question, ClientError> {
        let timeout = question.expires_at.since(question.created_at);
        self.watchdog.reset(timeout + Duration::from_secs(1));
        client.hold_question(question.id, timeout, reconnect_timeout)
    }
}

/// Returns the name that the user has given the session's tmux window, if any.
fn find_window_name(caller: &Identity, location: Option<&TerminalLocation>) -> Option<String> {
    // tmux's variables are inherited, so they count only if the session is known to be in a pane.
    if !caller.terminals.iter().any(|terminal| terminal.kind == TerminalKind::Tmux) {
        return None;
    }
    let name = PaneAddress::from_location(location?)?.window_name()?;
    // tmux can name a window after the program that it was opened with.
    if name == caller.runtime.kind.short_name() { None } else { Some(name) }
}

/// Returns whether a question was answered, and is still the one that was asked.
fn is_answer_to(settled: &Question, asked: &Question) -> bool {
    settled.status == QuestionStatus::Answered && settled.request_digest == asked.request_digest
}

/// Returns the digest of the prompt that an event is about, unless that is too long to be a reply.
fn prompt_digest(protocol: &Protocol, event: &Event, payload: &Value) -> Option<String> {
    // A reply can look like one of the prompts that count as a machine's.
    if !matches!(event, Event::Prompted | Event::Resumed) {
        return None;
    }
    let prompt = (protocol.typed_prompt)(payload["prompt"].as_str()?);
    // An agent may have made each line ending two characters long.
    if fits_in_chars(prompt, reply::MAX_TEXT_CHARS * 2) {
        Some(reply::digest(prompt))
    } else {
        None
    }
}
