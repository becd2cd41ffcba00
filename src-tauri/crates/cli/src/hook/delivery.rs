//! Getting one report to a broker, and keeping what is needed to tell a later one.

use std::error::Error;
use std::process::Stdio;
use std::time::{Duration, Instant};

use agentnotify_client::{Client, ClientError, Endpoint, Queue, Request};
use agentnotify_hooks::session_files::{SessionFile, SessionFiles, this_hook};
use agentnotify_model::agent::{Ending, HookState, SessionState, Snapshot, Step};
use agentnotify_model::hook::{CatchUp, Event, Receipt, Report, outcome_key};
use agentnotify_model::{Draft, Record, Scope, Submission, SubmissionId, Target};
use agentnotify_platform::sender_config::SenderConfig;
use agentnotify_platform::{
    DataDir, background, credentials, last_good, now, process, random, tool,
};

use super::log;
use crate::caller;

/// A delivery is one report on its way.
pub struct Delivery<'a> {
    pub report: Report,
    config: &'a SenderConfig,
    /// `None` if hooks are not to record anything.
    dir: Option<DataDir>,
    /// The file that the report was applied to, and what that called for.
    kept: Option<(SessionFile, Step)>,
}

/// A report is delivered once a broker has taken it.
pub struct Delivered {
    pub client: Client,
    pub receipt: Receipt,
}

impl<'a> Delivery<'a> {
    /// Applies the report to its session's file. Without one, it is still sent.
    pub fn begin(mut report: Report, config: &'a SenderConfig) -> Self {
        let dir = DataDir::locate(None).ok().filter(|_| config.enabled);
        let mut kept = None;
        report.revisions = None;
        // A relay's later reports are copies of its first, whose terminal may have closed since.
        if report.caller.runtime.shared
            && report.caller.ending(process::is_running) == Some(Ending::Detached)
        {
            report.caller.leave_terminal();
            report.seat = None;
        }
        if let Some(files) = dir.as_ref().map(SessionFiles::of) {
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
        Self { report, config, dir, kept }
    }

    /// Makes one attempt. After a failure, the next broker is told what it has missed.
    pub fn send(&self) -> Option<Delivered> {
        let dir = self.dir.as_ref()?;
        match self.attempt(dir, None) {
            Ok(delivered) => Some(delivered),
            Err(failure) => {
                // With the broker stopped, a line for each tool call would bury the log.
                if !matches!(self.report.event, Event::ToolEnded { .. }) {
                    let agent = self.report.caller.runtime.kind.short_name();
                    log(&format!("{agent}: not delivered: {failure}"));
                }
                if self.config.fallback_local {
                    self.queue(dir);
                }
                if self.report.revisions.is_some_and(|it| it.before != it.after) {
                    self.leave_for_a_later_broker(self.can_outlast_an_outage());
                }
                None
            }
        }
    }

    /// Makes a further attempt for a wait that is still open in this snapshot.
    pub fn send_again(&self, snapshot: Snapshot) -> Option<Delivered> {
        self.attempt(self.dir.as_ref()?, Some(snapshot)).ok()
    }

    /// Tells whether this is a wait whose hook is to go on looking for a broker.
    pub fn can_outlast_an_outage(&self) -> bool {
        matches!(&self.report.event, Event::Waiting(wait) if wait.outlasts_outages)
            && self.kept.as_ref().is_some_and(|(_, step)| step.opened_wait)
    }

    /// Takes a snapshot of the session, unless the report's wait has ended.
    pub fn snapshot_while_waiting(&self) -> Option<Snapshot> {
        let snapshot = self.kept.as_ref()?.0.snapshot()?;
        let state = &snapshot.state;
        let is_open = state.ending.is_none() && state.activity.wait_of(&self.report.id).is_some();
        is_open.then_some(snapshot)
    }

    /// Notes that the report's wait has its answer.
    pub fn note_answer(&self) {
        self.update(|state| state.end_answered_wait(&self.report.id, now()));
    }

    /// Notes that this hook has lost its broker, and will report its wait to the next one.
    pub fn note_retrying(&self) {
        self.update(|state| state.set_hook_state(&self.report.id, this_hook(HookState::Reporting)));
    }

    /// Notes that this hook has lost its broker, and leaves its wait to the agent's own prompt.
    pub fn note_lost_contact(&self) {
        self.update(|state| state.set_hook_state(&self.report.id, HookState::Gone));
        self.raise_flag();
    }

    fn attempt(
        &self,
        dir: &DataDir,
        snapshot: Option<Snapshot>,
    ) -> Result<Delivered, Box<dyn Error>> {
        let client = client(dir, self.config)?;
        let receipt = if client.takes_only_records() {
            if let Some(submission) = as_a_record(&self.report) {
                client.submit(&self.record(self.report.id.clone(), submission))?;
            }
            // No receipt comes back, so nothing says that a desktop has shown it.
            Receipt { alerted: true, ..Receipt::default() }
        } else {
            self.post(&client, snapshot)?
        };
        self.note_delivery(&receipt);
        // A link's far end sees to both by itself, and so does a broker on this machine to the flag.
        let is_behind = !Queue::of(dir).is_empty()
            || (matches!(client.endpoint, Endpoint::Inbox(_))
                && SessionFiles::of(dir).is_flagged());
        if is_behind && !matches!(client.endpoint, Endpoint::Link(_)) {
            replay_in_the_background()
                .unwrap_or_else(|error| log(&format!("the queue stays: {error}")));
        }
        Ok(Delivered { client: Client { timeout: self.config.timeout, ..client }, receipt })
    }

    /// Posts the report, and posts it again with a catch-up if the broker has missed earlier ones.
    fn post(
        &self,
        client: &Client,
        mut snapshot: Option<Snapshot>,
    ) -> Result<Receipt, ClientError> {
        let post = |report: &Report| -> Result<Receipt, ClientError> {
            client.fetch(&Request::post("/v1/hooks").json(report))
        };
        if snapshot.is_none() {
            let receipt = post(&self.report)?;
            if !receipt.wants_catch_up {
                return Ok(receipt);
            }
            snapshot = self.kept.as_ref().and_then(|(file, _)| file.snapshot());
        }
        let catch_up = snapshot.map(|snapshot| {
            let after = self.report.revisions.map_or(0, |revisions| revisions.after.number);
            let still_holds = snapshot.state.turn_revision <= after;
            let announcements = if still_holds { self.announcements() } else { Vec::new() };
            Box::new(CatchUp { snapshot, announcements })
        });
        post(&Report { catch_up, revisions: None, ..self.report.clone() })
    }

    /// Brings the session's file into line with what the broker made of the report.
    fn note_delivery(&self, receipt: &Receipt) {
        let Some((file, step)) = &self.kept else { return };
        if self.report.event == Event::Ended {
            file.remove();
        } else if receipt.wake_up.is_some() {
            self.update(|state| state.observe(&Event::Resumed, now(), now()));
        } else if step.opened_wait {
            let is_holding = receipt.interaction.is_some();
            let hook = if is_holding { this_hook(HookState::Holding) } else { HookState::Gone };
            self.update(|state| state.set_hook_state(&self.report.id, hook));
        }
    }

    fn leave_for_a_later_broker(&self, will_retry: bool) {
        self.update(|state| {
            state.overrule_broker();
            if !will_retry {
                state.set_hook_state(&self.report.id, HookState::Gone);
            }
        });
        self.raise_flag();
    }

    /// Queues what the person should hear of, and what belongs in the history. An open wait is
    /// not queued, since the session's state holds it.
    fn queue(&self, dir: &DataDir) {
        let (queue, report) = (Queue::of(dir), &self.report);
        let notify = |draft, done| Submission::Notify { draft: Box::new(draft), done };
        let mut records = Vec::new();
        if let Some((_, step)) = &self.kept {
            for prompt in &step.ended_prompts {
                let event = Event::Waiting(Box::new(prompt.wait.clone()));
                let draft = event.draft(&report.caller, &report.place);
                records.extend(draft.map(|draft| Record {
                    time: prompt.since,
                    ..self.record(prompt.report.clone(), notify(draft, true))
                }));
            }
        }
        if report.event == Event::Prompted && !queue.is_empty() {
            let outcome = Submission::Resolve(Target::Key(outcome_key(&report.caller)));
            records.push(self.record(report.id.clone(), outcome));
        }
        // The broker may have taken the report after all, and knows its last notification by its id.
        let mut announcements = self.announcements().into_iter().peekable();
        while let Some(event) = announcements.next() {
            let id = announcements.peek().map_or(report.id.clone(), |_| random::id().into());
            let draft = event.draft(&report.caller, &report.place);
            // By the time it arrives, the person has met any wait in the terminal.
            let done = matches!(event, Event::Waiting(_) | Event::Idle);
            records.extend(draft.map(|draft| self.record(id, notify(draft, done))));
        }
        for record in &records {
            queue.append(record).unwrap_or_else(|error| log(&format!("not queued: {error}")));
        }
    }

    fn announcements(&self) -> Vec<Event> {
        match &self.kept {
            Some((_, step)) => step.announcements.clone(),
            None if self.report.notify => vec![self.report.event.clone()],
            None => Vec::new(),
        }
    }

    fn record(&self, id: SubmissionId, submission: Submission) -> Record {
        caller::record(id, Scope::Hook, submission, self.report.seat.clone())
    }

    fn update(&self, change: impl FnOnce(&mut SessionState)) {
        if let Some((file, _)) = &self.kept
            && let Err(error) = file.update(change)
        {
            log(&format!("the session's state is not kept: {error}"));
        }
    }

    fn raise_flag(&self) {
        if let Some(dir) = self.dir.as_ref().filter(|_| self.kept.is_some())
            && let Err(error) = SessionFiles::of(dir).raise_flag()
        {
            log(&error.to_string());
        }
    }
}

/// Where only records pass, a session has one card, which its next step replaces or resolves.
fn as_a_record(report: &Report) -> Option<Submission> {
    let key = outcome_key(&report.caller);
    match (report.draft(), &report.event) {
        (Some(draft), _) => Some(Submission::Notify {
            draft: Draft { key: Some(key), ..draft }.into(),
            done: false,
        }),
        (
            None,
            Event::Prompted
            | Event::ToolEnded { .. }
            | Event::Unblocked { .. }
            | Event::Recovered
            | Event::Cancelled
            | Event::Interrupted,
        ) => Some(Submission::Resolve(Target::Key(key))),
        (None, _) => None,
    }
}

/// In a process of its own, for which neither the hook nor its agent waits.
fn replay_in_the_background() -> std::io::Result<()> {
    let mut command = tool::command(&std::env::current_exe()?.to_string_lossy())?;
    background::set_apart(&mut command);
    command
        .args(["inbox", "replay"])
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    command.spawn().map(drop)
}

/// Its timeout is what choosing it has left.
pub fn client(dir: &DataDir, config: &SenderConfig) -> Result<Client, Box<dyn std::error::Error>> {
    let began = Instant::now();
    let token = match credentials::token_from_env()? {
        Some(token) => Some(token),
        None => last_good::agent_token(dir),
    };
    let client = match credentials::port_from_env()? {
        Some(port) => Client::new(Endpoint::Port(port), token),
        None => Client::nearest(dir, config, token),
    };
    // In tens of milliseconds, so that as a rule a message names the time that was set.
    let spent = Duration::from_millis(began.elapsed().as_millis() as u64 / 10 * 10);
    let left = config.timeout.saturating_sub(spent);
    Ok(Client { timeout: left.max(config.timeout / 3), ..client })
}
