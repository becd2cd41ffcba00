//! Getting one report to a broker, and keeping what is needed to tell a later one.

use std::error::Error;
use std::process::Stdio;
use std::time::{Duration, Instant};

use agentnotify_client::{Client, ClientError, Endpoint, Queue};
use agentnotify_hooks::session_files::{SessionFile, SessionFiles, current_hook_state};
use agentnotify_model::agent::{HookState, ReportEffects, SessionEnd, SessionState, Snapshot};
use agentnotify_model::hook::{CatchUp, Event, Receipt, Report, outcome_key};
use agentnotify_model::{Draft, NotificationRef, Record, Scope, Submission, SubmissionId};
use agentnotify_platform::sender_config::SenderConfig;
use agentnotify_platform::{
    DataDir, background, credentials, last_good, now, process, random, tool,
};

use super::log;
use crate::caller;

/// A delivery is one report on its way.
pub struct ReportDelivery<'a> {
    pub report: Report,
    config: &'a SenderConfig,
    /// `None` if hooks are not to record anything.
    dir: Option<DataDir>,
    /// The file that the report was applied to, and what that called for.
    applied: Option<(SessionFile, ReportEffects)>,
}

/// A report is delivered once a broker has taken it.
pub struct Delivered {
    pub client: Client,
    pub receipt: Receipt,
}

impl<'a> ReportDelivery<'a> {
    /// Applies the report to its session's file. Without one, it is still sent.
    pub fn begin(mut report: Report, config: &'a SenderConfig) -> Self {
        let dir = DataDir::locate(None).ok().filter(|_| config.enabled);
        let mut kept = None;
        report.revisions = None;
        // A relay's later reports are copies of its first, whose terminal may have closed since.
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
            let file = files.file_for(&report);
            match file.apply(&report) {
                Ok(step) => {
                    report.revisions = Some(step.revisions);
                    kept = Some((file, step));
                }
                Err(error) => log(&format!("the session's state is not kept: {error}")),
            }
        }
        Self { report, config, dir, applied: kept }
    }

    /// Makes one attempt. After a failure, the next broker is told what it has missed.
    pub fn send(&self) -> Option<Delivered> {
        let dir = self.dir.as_ref()?;
        match self.attempt_send(dir, None) {
            Ok(delivered) => Some(delivered),
            Err(failure) => {
                // With the broker stopped, a line for each tool call would bury the log.
                if !matches!(self.report.event, Event::ToolEnded { .. }) {
                    let agent = self.report.caller.runtime.kind.short_name();
                    log(&format!("{agent}: not delivered: {failure}"));
                }
                if self.config.fallback_local {
                    self.queue_offline(dir);
                }
                if self.report.revisions.is_some_and(|it| it.before != it.after) {
                    self.record_missed_report(self.can_outlast_an_outage());
                }
                None
            }
        }
    }

    /// Makes a further attempt for a wait that is still open in this snapshot.
    pub fn resend(&self, snapshot: Snapshot) -> Option<Delivered> {
        self.attempt_send(self.dir.as_ref()?, Some(snapshot)).ok()
    }

    /// Tells whether this is a wait whose hook is to go on looking for a broker.
    pub fn can_outlast_an_outage(&self) -> bool {
        matches!(&self.report.event, Event::Waiting(wait) if wait.outlasts_outages)
            && self.applied.as_ref().is_some_and(|(_, step)| step.opened_wait)
    }

    /// Takes a snapshot of the session, unless the report's wait has ended.
    pub fn snapshot_if_waiting(&self) -> Option<Snapshot> {
        let snapshot = self.applied.as_ref()?.0.snapshot()?;
        let state = &snapshot.state;
        let is_open = state.ending.is_none() && state.activity.find_wait(&self.report.id).is_some();
        is_open.then_some(snapshot)
    }

    /// Notes that the report's wait has its answer.
    pub fn record_answer(&self) {
        self.update_session(|state| state.end_answered_wait(&self.report.id, now()));
    }

    /// Notes that this hook has lost its broker, and will report its wait to the next one.
    pub fn record_retrying(&self) {
        self.update_session(|state| {
            state.set_hook_state(&self.report.id, current_hook_state(HookState::Reporting))
        });
    }

    /// Notes that this hook has lost its broker, and leaves its wait to the agent's own prompt.
    pub fn record_lost_contact(&self) {
        self.update_session(|state| state.set_hook_state(&self.report.id, HookState::Gone));
        self.set_missed_flag();
    }

    fn attempt_send(
        &self,
        dir: &DataDir,
        snapshot: Option<Snapshot>,
    ) -> Result<Delivered, Box<dyn Error>> {
        let client = choose_client(dir, self.config)?;
        let receipt = if client.accepts_only_records() {
            if let Some(submission) = to_submission(&self.report) {
                client.submit(&self.build_record(self.report.id.clone(), submission))?;
            }
            // No receipt comes back, so nothing says that a desktop has shown it.
            Receipt { alerted: true, ..Receipt::default() }
        } else {
            self.post_report(&client, snapshot)?
        };
        self.record_receipt(&receipt);
        // A link's far end sees to both by itself, and so does a broker on this machine to the flag.
        let is_behind = !Queue::new(dir).is_empty()
            || (matches!(client.endpoint, Endpoint::Inbox(_))
                && SessionFiles::for_data_dir(dir).has_missed_flag());
        if is_behind && !matches!(client.endpoint, Endpoint::Link(_)) {
            spawn_queue_replay().unwrap_or_else(|error| log(&format!("the queue stays: {error}")));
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
            snapshot = self.applied.as_ref().and_then(|(file, _)| file.snapshot());
        }
        let catch_up = snapshot.map(|snapshot| {
            let after = self.report.revisions.map_or(0, |revisions| revisions.after.number);
            let still_holds = snapshot.state.turn_revision <= after;
            let announcements = if still_holds { self.events_to_notify() } else { Vec::new() };
            Box::new(CatchUp { snapshot, events_to_notify: announcements })
        });
        client.report_hook(&Report { catch_up, revisions: None, ..self.report.clone() })
    }

    /// Brings the session's file into line with what the broker made of the report.
    fn record_receipt(&self, receipt: &Receipt) {
        let Some((file, step)) = &self.applied else { return };
        if self.report.event == Event::Ended {
            file.remove();
        } else if receipt.wake_up.is_some() {
            self.update_session(|state| state.apply_observation(&Event::Resumed, now(), now()));
        } else if step.opened_wait {
            let is_holding = receipt.interaction.is_some();
            let hook =
                if is_holding { current_hook_state(HookState::Holding) } else { HookState::Gone };
            self.update_session(|state| state.set_hook_state(&self.report.id, hook));
        }
    }

    fn record_missed_report(&self, will_retry: bool) {
        self.update_session(|state| {
            state.overrule_broker();
            if !will_retry {
                state.set_hook_state(&self.report.id, HookState::Gone);
            }
        });
        self.set_missed_flag();
    }

    /// Queues what the person should hear of, and what belongs in the history. An open wait is
    /// not queued, since the session's state holds it.
    fn queue_offline(&self, dir: &DataDir) {
        let (queue, report) = (Queue::new(dir), &self.report);
        let notify = |draft, done| Submission::Notify { draft: Box::new(draft), is_done: done };
        let mut records = Vec::new();
        if let Some((_, step)) = &self.applied {
            for prompt in &step.ended_prompts {
                let event = Event::Waiting(Box::new(prompt.wait.clone()));
                let draft = event.draft(&report.caller, &report.project_info);
                records.extend(draft.map(|draft| Record {
                    time: prompt.since,
                    ..self.build_record(prompt.report.clone(), notify(draft, true))
                }));
            }
        }
        if report.event == Event::Prompted && !queue.is_empty() {
            let outcome = Submission::Resolve(NotificationRef::Key(outcome_key(&report.caller)));
            records.push(self.build_record(report.id.clone(), outcome));
        }
        // The broker may have taken the report after all, and knows its last notification by its id.
        let mut announcements = self.events_to_notify().into_iter().peekable();
        while let Some(event) = announcements.next() {
            let id = announcements
                .peek()
                .map_or(report.id.clone(), |_| random::notification_id().into());
            let draft = event.draft(&report.caller, &report.project_info);
            // By the time it arrives, the person has met any wait in the terminal.
            let done = matches!(event, Event::Waiting(_) | Event::Idle);
            records.extend(draft.map(|draft| self.build_record(id, notify(draft, done))));
        }
        for record in &records {
            queue.append(record).unwrap_or_else(|error| log(&format!("not queued: {error}")));
        }
    }

    fn events_to_notify(&self) -> Vec<Event> {
        match &self.applied {
            Some((_, step)) => step.events_to_notify.clone(),
            None if self.report.notify => vec![self.report.event.clone()],
            None => Vec::new(),
        }
    }

    fn build_record(&self, id: SubmissionId, submission: Submission) -> Record {
        caller::new_record(id, Scope::Hook, submission, self.report.location.clone())
    }

    fn update_session(&self, change: impl FnOnce(&mut SessionState)) {
        if let Some((file, _)) = &self.applied
            && let Err(error) = file.update(change)
        {
            log(&format!("the session's state is not kept: {error}"));
        }
    }

    fn set_missed_flag(&self) {
        if let Some(dir) = self.dir.as_ref().filter(|_| self.applied.is_some())
            && let Err(error) = SessionFiles::for_data_dir(dir).set_missed_flag()
        {
            log(&error.to_string());
        }
    }
}

/// Where only records pass, a session has one card, which its next step replaces or resolves.
fn to_submission(report: &Report) -> Option<Submission> {
    let key = outcome_key(&report.caller);
    match (report.draft(), &report.event) {
        (Some(draft), _) => Some(Submission::Notify {
            draft: Draft { key: Some(key), ..draft }.into(),
            is_done: false,
        }),
        (
            None,
            Event::Prompted
            | Event::ToolEnded { .. }
            | Event::Unblocked { .. }
            | Event::Recovered
            | Event::Cancelled
            | Event::Interrupted,
        ) => Some(Submission::Resolve(NotificationRef::Key(key))),
        (None, _) => None,
    }
}

/// In a process of its own, for which neither the hook nor its agent waits.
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

/// Its timeout is what choosing it has left.
pub fn choose_client(
    dir: &DataDir,
    config: &SenderConfig,
) -> Result<Client, Box<dyn std::error::Error>> {
    let began = Instant::now();
    let token = match credentials::token_from_env()? {
        Some(token) => Some(token),
        None => last_good::agent_token(dir),
    };
    let client = match credentials::port_from_env()? {
        Some(port) => Client::new(Endpoint::Port(port), token),
        None => Client::for_sender(dir, config, token),
    };
    // In tens of milliseconds, so that as a rule a message names the time that was set.
    let spent = Duration::from_millis(began.elapsed().as_millis() as u64 / 10 * 10);
    let left = config.timeout.saturating_sub(spent);
    Ok(Client { timeout: left.max(config.timeout / 3), ..client })
}
