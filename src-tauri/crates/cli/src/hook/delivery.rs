//! Delivers one hook report to a broker, and keeps what a later broker needs if that fails.
//!
//! A report is first applied to its session's file, which holds the session's true state. If the
//! report cannot be sent, its notifications go to the offline queue, and a flag asks the next
//! broker to read the sessions' files.
//!
//! A *report* is one event of a coding agent's session, and a *wait* is an event that needs the
//! user, such as a prompt for permission. A *revision* numbers each change to the session's state,
//! so that a broker can notice a gap. It is then sent a *catch-up*: a snapshot of the whole state.

use std::error::Error;
use std::process::Stdio;
use std::time::{Duration, Instant};

use agentnotify_client::{Client, ClientError, Endpoint, Queue};
use agentnotify_hooks::session_files::{SessionFile, SessionFiles, current_hook_state};
use agentnotify_model::agent::SessionEnd;
use agentnotify_model::config::Token;
use agentnotify_model::hook::{
    CatchUp, Event, HookState, Receipt, Report, ReportEffects, SessionState, Snapshot, outcome_key,
};
use agentnotify_model::{Draft, NotificationRef, Record, Scope, Submission, SubmissionId};
use agentnotify_platform::sender_config::SenderConfig;
use agentnotify_platform::{
    DataDir, background, credentials, last_good, now, process, random, tool,
};

use super::log;
use crate::caller;

/// One report that is being delivered, with the session file that it has been applied to.
pub struct ReportDelivery<'a> {
    /// The report, with the revisions of the session's state filled in.
    pub report: Report,
    config: &'a SenderConfig,
    /// The data folder. `None` if it cannot be found or hooks are not to record anything.
    dir: Option<DataDir>,
    /// `None` if the session's file could not be written.
    applied: Option<AppliedReport>,
}

/// A session's file, and what applying a report has changed in it.
struct AppliedReport {
    file: SessionFile,
    effects: ReportEffects,
}

/// A report that a broker has accepted.
pub struct Delivered {
    /// The client that reached the broker, with which to wait for an answer.
    pub client: Client,
    /// What the broker did with the report.
    pub receipt: Receipt,
}

impl<'a> ReportDelivery<'a> {
    /// Applies the report to its session's file. If that fails, the report can still be sent.
    pub fn begin(mut report: Report, config: &'a SenderConfig) -> Self {
        let dir = if config.enabled { DataDir::locate(None).ok() } else { None };
        let mut applied = None;
        report.revisions = None;
        // A relay (the process that follows one Codex prompt) copies its later reports from its
        // first. The terminal that those name may have closed since.
        if report.caller.runtime.shared
            && report.caller.detect_end(process::is_running) == Some(SessionEnd::Detached)
        {
            report.caller.leave_terminal();
            report.location = None;
        }

        if let Some(files) = dir.as_ref().map(SessionFiles::for_data_dir) {
            if report.event == Event::Started {
                files.remove_abandoned();
            }
            files.fill_in_conversation(&mut report.caller.runtime);
            let file = files.file_for(&report);
            match file.apply(&report) {
                Ok(effects) => {
                    report.revisions = Some(effects.revisions);
                    applied = Some(AppliedReport { file, effects });
                }
                Err(error) => log(&format!("the session's state is not kept: {error}")),
            }
        }
        Self { report, config, dir, applied }
    }

    /// Tries once to send the report. On failure, returns `None` and leaves a record from which the
    /// next broker learns what it missed.
    pub fn send(&self) -> Option<Delivered> {
        let dir = self.dir.as_ref()?;
        match self.attempt_send(dir, None) {
            Ok(delivered) => Some(delivered),
            Err(failure) => {
                // With the broker stopped, a line for each tool call would bury the log.
                if !self.report.event.is_tool_call() {
                    let agent = self.report.caller.runtime.kind.short_name();
                    log(&format!("{agent}: not delivered: {failure}"));
                }
                if self.config.fallback_local {
                    self.queue_offline(dir);
                }
                let has_changed_state = self
                    .report
                    .revisions
                    .is_some_and(|revisions| revisions.before != revisions.after);
                if has_changed_state {
                    self.record_missed_report();
                }
                None
            }
        }
    }

    /// Tries again to send a report of a wait that is still open in `snapshot`.
    pub fn resend(&self, snapshot: Snapshot) -> Option<Delivered> {
        self.attempt_send(self.dir.as_ref()?, Some(snapshot)).ok()
    }

    /// Returns whether the report opened a wait whose hook keeps looking for a broker if none
    /// answers.
    pub fn can_outlast_an_outage(&self) -> bool {
        matches!(&self.report.event, Event::Waiting(wait) if wait.outlasts_outages)
            && self.applied.as_ref().is_some_and(|applied| applied.effects.opened_wait)
    }

    /// Takes a snapshot of the session. Returns `None` if the report's wait has ended.
    pub fn snapshot_if_waiting(&self) -> Option<Snapshot> {
        let snapshot = self.applied.as_ref()?.file.snapshot()?;
        let state = &snapshot.state;
        let is_open = state.ending.is_none() && state.activity.find_wait(&self.report.id).is_some();
        if is_open { Some(snapshot) } else { None }
    }

    /// Records in the session's file that the report's wait has been answered.
    pub fn record_answer(&self) {
        self.update_session(|state| state.end_answered_wait(&self.report.id, now()));
    }

    /// Records in the session's file a change that this hook causes, and for which none will run.
    pub fn record_observation(&self, event: &Event) {
        self.update_session(|state| state.apply_observation(event, now(), now()));
    }

    /// Records that this hook has lost its broker, and will report its wait to the next one.
    pub fn record_retrying(&self) {
        self.update_session(|state| {
            state.set_hook_state(&self.report.id, current_hook_state(HookState::Reporting))
        });
    }

    /// Records that this hook has lost its broker, and leaves its wait to the agent's own prompt.
    pub fn record_lost_contact(&self) {
        self.update_session(|state| state.set_hook_state(&self.report.id, HookState::Gone));
        self.set_missed_flag();
    }

    /// Sends the report by whichever route reaches a broker.
    fn attempt_send(
        &self,
        dir: &DataDir,
        snapshot: Option<Snapshot>,
    ) -> Result<Delivered, Box<dyn Error>> {
        let likeliest = choose_client_with(Client::for_sender_assuming_local, dir, self.config)?;
        match self.send_through(likeliest, dir, snapshot.clone()) {
            Err(error) if error.is_not_running() => {
                Ok(self.send_through(choose_client(dir, self.config)?, dir, snapshot)?)
            }
            outcome => Ok(outcome?),
        }
    }

    /// Sends the report to one broker, and starts a replay of the offline queue if that broker is
    /// behind.
    fn send_through(
        &self,
        client: Client,
        dir: &DataDir,
        snapshot: Option<Snapshot>,
    ) -> Result<Delivered, ClientError> {
        let receipt = if client.accepts_only_records() {
            if let Some(submission) = to_submission(&self.report) {
                client.submit(&self.build_record(self.report.id.clone(), submission))?;
            }
            // This route returns no receipt. The stand-in says that the event deserves an alert and
            // that no desktop has shown one, so the hook also notifies through its terminal.
            Receipt { alerted: true, ..Receipt::default() }
        } else {
            self.post_report(&client, snapshot)?
        };
        self.record_receipt(&receipt);
        // A link's far end (the process that another machine's broker runs here) handles both the
        // queue and the missed flag itself. A broker on this machine handles the flag itself. So
        // the flag matters here only for a broker behind a forwarded inbox socket.
        let is_behind = !Queue::new(dir).is_empty()
            || (matches!(client.endpoint, Endpoint::Inbox(_))
                && SessionFiles::for_data_dir(dir).has_missed_flag());
        if is_behind
            && !matches!(client.endpoint, Endpoint::Link(_))
            && let Err(error) = spawn_queue_replay()
        {
            log(&format!("the queue stays: {error}"));
        }
        Ok(Delivered { client: Client { timeout: self.config.timeout, ..client }, receipt })
    }

    /// Posts the report, and posts it again with a catch-up if the broker has missed earlier ones.
    fn post_report(
        &self,
        client: &Client,
        mut snapshot: Option<Snapshot>,
    ) -> Result<Receipt, ClientError> {
        if snapshot.is_none() {
            let receipt = client.report_hook(&self.report)?;
            if !receipt.wants_catch_up {
                return Ok(receipt);
            }
            snapshot = self.applied.as_ref().and_then(|applied| applied.file.snapshot());
        }

        let catch_up = snapshot.map(|snapshot| {
            let report_revision =
                self.report.revisions.map_or(0, |revisions| revisions.after.number);
            // If the turn has changed since this report, its notifications are out of date.
            let is_same_turn = snapshot.state.turn_revision <= report_revision;
            let events_to_notify = if is_same_turn { self.events_to_notify() } else { Vec::new() };
            Box::new(CatchUp { snapshot, events_to_notify })
        });
        // The snapshot replaces the revisions, so the broker does not check for a gap again.
        client.report_hook(&Report { catch_up, revisions: None, ..self.report.clone() })
    }

    /// Updates the session's file with what the broker did with the report.
    fn record_receipt(&self, receipt: &Receipt) {
        let Some(AppliedReport { file, effects }) = &self.applied else { return };
        if self.report.event == Event::Ended {
            file.remove();
        } else if receipt.wake_up.is_some() || receipt.reply.is_some() {
            // Either makes the agent go on with its turn, and no hook reports that.
            self.record_observation(&Event::Resumed);
        } else if effects.opened_wait {
            let is_holding = receipt.interaction.is_some();
            let hook =
                if is_holding { current_hook_state(HookState::Holding) } else { HookState::Gone };
            self.update_session(|state| state.set_hook_state(&self.report.id, hook));
        }
    }

    /// Records that no broker has this report.
    fn record_missed_report(&self) {
        let will_retry = self.can_outlast_an_outage();
        self.update_session(|state| {
            // The broker may have applied the report and only its reply been lost, so the file's
            // state must win at the next catch-up.
            state.overrule_broker();
            if !will_retry {
                state.set_hook_state(&self.report.id, HookState::Gone);
            }
        });
        self.set_missed_flag();
    }

    /// Queues the notifications that the user should get or that belong in the history. An open
    /// wait is not queued, because the session's file holds it.
    fn queue_offline(&self, dir: &DataDir) {
        let queue = Queue::new(dir);
        let report = &self.report;
        let mut records = Vec::new();

        // Prompts that this report has ended go straight into the history.
        if let Some(AppliedReport { effects, .. }) = &self.applied {
            for prompt in &effects.ended_prompts {
                let event = Event::Waiting(Box::new(prompt.wait.clone()));
                if let Some(draft) = event.draft(&report.caller, &report.project_info) {
                    let submission = Submission::Notify { draft: Box::new(draft), is_done: true };
                    let record = self.build_record(prompt.report.clone(), submission);
                    records.push(Record { time: prompt.since, ..record });
                }
            }
        }

        // A new prompt resolves the last turn's notification, which may still be in the queue.
        if report.event == Event::Prompted && !queue.is_empty() {
            let outcome = Submission::Resolve(NotificationRef::Key(outcome_key(&report.caller)));
            records.push(self.build_record(report.id.clone(), outcome));
        }

        let mut events = self.events_to_notify().into_iter().peekable();
        while let Some(event) = events.next() {
            // The broker may have received the report after all. It then recognises the report's
            // last notification by the report's id.
            let is_last = events.peek().is_none();
            let id = if is_last { report.id.clone() } else { random::id().into() };
            // By the time the queue is replayed, the user has seen any wait in the terminal.
            let is_done = matches!(event, Event::Waiting(_) | Event::Idle);
            if let Some(draft) = event.draft(&report.caller, &report.project_info) {
                let submission = Submission::Notify { draft: Box::new(draft), is_done };
                let last_message = event.long_message().map(str::to_owned);
                records.push(Record { last_message, ..self.build_record(id, submission) });
            }
        }

        for record in &records {
            if let Err(error) = queue.append(record) {
                log(&format!("not queued: {error}"));
            }
        }
    }

    /// Returns the events for which this report raises a notification.
    fn events_to_notify(&self) -> Vec<Event> {
        match &self.applied {
            Some(applied) => applied.effects.events_to_notify.clone(),
            None if self.report.notify => vec![self.report.event.clone()],
            None => Vec::new(),
        }
    }

    fn build_record(&self, id: SubmissionId, submission: Submission) -> Record {
        caller::new_record(id, Scope::Hook, submission, self.report.location.clone())
    }

    /// Changes the state in the session's file, if there is one, and logs a failure.
    fn update_session(&self, change: impl FnOnce(&mut SessionState)) {
        if let Some(AppliedReport { file, .. }) = &self.applied
            && let Err(error) = file.update(change)
        {
            log(&format!("the session's state is not kept: {error}"));
        }
    }

    /// Sets the flag that makes the next broker read the sessions' files.
    fn set_missed_flag(&self) {
        if self.applied.is_some()
            && let Some(dir) = &self.dir
            && let Err(error) = SessionFiles::for_data_dir(dir).set_missed_flag()
        {
            log(&error.to_string());
        }
    }
}

/// Converts a report for a route that carries only queue records. There, a session has one
/// notification, which its next event replaces or resolves. Returns `None` if the event does
/// neither.
fn to_submission(report: &Report) -> Option<Submission> {
    let key = outcome_key(&report.caller);
    if let Some(draft) = report.draft() {
        let draft = Box::new(Draft { key: Some(key), ..draft });
        return Some(Submission::Notify { draft, is_done: false });
    }
    match report.event {
        Event::Prompted
        | Event::ToolEnded { .. }
        | Event::Unblocked { .. }
        | Event::Recovered
        | Event::Cancelled
        | Event::Interrupted => Some(Submission::Resolve(NotificationRef::Key(key))),
        _ => None,
    }
}

/// Starts `agentnotify inbox replay` as a detached process, for which neither the hook nor its
/// agent waits.
fn spawn_queue_replay() -> std::io::Result<()> {
    let mut command = tool::command(&std::env::current_exe()?.to_string_lossy())?;
    background::detach(&mut command);
    command
        .args(["inbox", "replay"])
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    command.spawn().map(drop)
}

/// Chooses the client through which a hook reaches a broker. The time spent choosing is taken off
/// the client's timeout, down to a third of the configured one.
pub fn choose_client(dir: &DataDir, config: &SenderConfig) -> Result<Client, Box<dyn Error>> {
    choose_client_with(Client::for_sender, dir, config)
}

/// Does the work of [`choose_client`]. `choose` decides, unless the environment names a port.
fn choose_client_with(
    choose: fn(&DataDir, &SenderConfig, Option<Token>) -> Client,
    dir: &DataDir,
    config: &SenderConfig,
) -> Result<Client, Box<dyn Error>> {
    let started_at = Instant::now();
    let token = match credentials::token_from_env()? {
        Some(token) => Some(token),
        None => last_good::agent_token(dir),
    };
    let client = match credentials::port_from_env()? {
        Some(port) => Client::new(Endpoint::Port(port), token),
        None => choose(dir, config, token),
    };
    // The time is rounded down to 10 ms, so that an error usually names the configured timeout.
    let elapsed = Duration::from_millis(started_at.elapsed().as_millis() as u64 / 10 * 10);
    let remaining = config.timeout.saturating_sub(elapsed);
    Ok(Client { timeout: remaining.max(config.timeout / 3), ..client })
}
