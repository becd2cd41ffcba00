//! Defines everything that another machine may do: submit its own notifications, questions and
//! reports, and read or withdraw those.
//!
//! Anything that belongs to another sender is reported as not found. The sender's identities and
//! terminal locations are tagged here with its [`RemoteId`], so that the rest of the broker never
//! mistakes their pids or paths for this machine's.

use std::sync::Arc;
use std::time::Duration;

use agentnotify_model::agent::{
    Agent, AgentId, AgentList, AgentView, Identity, ProcessId, Registration, RegistrationResult,
    SessionEnd,
};
use agentnotify_model::api::ReplayReport;
use agentnotify_model::hook::{Event, Receipt, Report, SessionUsageReport, Snapshot};
use agentnotify_model::location::{Jump, JumpReach, TerminalLocation};
use agentnotify_model::question::QuestionDraft;
use agentnotify_model::remote::{KeyNamespace, RemoteId};
use agentnotify_model::{
    Draft, Notification, Question, QuestionId, Record, Scope, Source, Status, Submission,
    SubmissionId, Timestamp, ValidationError, limits,
};

use crate::attention::notifications::{NOT_FOUND, find_notification, find_notification_by_prefix};
use crate::attention::questions;
use crate::{Broker, BrokerError, CallerRole, Origin, Result, agents};

/// The broker as one other machine may use it. Remote routes get this in place of a [`Broker`].
#[derive(Clone)]
pub struct RemoteSender {
    broker: Broker,
    remote: RemoteId,
}

impl Broker {
    /// Returns the restricted interface for the machine `remote`.
    pub fn remote_sender(&self, remote: RemoteId) -> RemoteSender {
        RemoteSender { broker: self.clone(), remote }
    }
}

impl RemoteSender {
    /// Returns which machine this sender is.
    pub fn remote(&self) -> &RemoteId {
        &self.remote
    }

    /// Stores a notification as this sender's. See [`Broker::notify`].
    pub async fn notify(
        &self,
        draft: Draft,
        submission: Option<SubmissionId>,
        origin: Origin,
    ) -> Result<Arc<Notification>> {
        self.broker.notify(draft, submission, self.tag_origin(origin)).await
    }

    /// Asks a question as this sender's, and returns it with whether it is new. See
    /// [`Broker::ask`].
    pub async fn ask(
        &self,
        draft: QuestionDraft,
        submission: Option<SubmissionId>,
        origin: Origin,
    ) -> Result<(Question, bool)> {
        self.broker.ask(draft, submission, self.tag_origin(origin)).await
    }

    /// Checks and applies the report of a hook on the sender's machine.
    pub async fn handle_report(&self, mut report: Report) -> Result<Receipt> {
        report.check()?;
        let clocks = &self.broker.0.sender_clocks;
        let now = self.broker.now();
        // The end of a session counts however late it comes.
        let sent_at = report.sent_at.filter(|_| report.event != Event::Ended);
        let is_resent = report.is_resent;
        if let (Some(sent_at), Some(deadline), false) = (sent_at, report.deadline, is_resent) {
            report.deadline = clocks.convert_deadline(&self.remote, sent_at, deadline, now);
            if report.deadline.is_none() {
                return Ok(Receipt { ignored_at: Some(now), ..Receipt::default() });
            }
        }
        if let Some(catch_up) = &mut report.catch_up {
            self.tag_snapshot(&mut catch_up.snapshot);
        }
        let report = Report {
            caller: self.tag_identity(report.caller),
            location: self.tag_location(report.location),
            // Only a link runs a process on that machine (its far end) that can watch the file.
            status_file: if self.remote.link().is_some() { report.status_file } else { None },
            ..report
        };
        let receipt = self.broker.apply_report(report).await?;
        if let Some(sent_at) = sent_at.filter(|_| is_resent && receipt.ignored_at.is_none()) {
            clocks.record(&self.remote, sent_at, now);
        }
        Ok(receipt)
    }

    /// Checks and records the usage of one of the sender's sessions.
    pub async fn handle_usage_report(&self, report: SessionUsageReport) -> Result<()> {
        report.caller.check()?;
        let caller = self.tag_identity(report.caller);
        self.broker.apply_usage_report(SessionUsageReport { caller, ..report }).await
    }

    /// Checks and applies snapshots of the sender's sessions. Ended sessions must come first.
    pub async fn handle_snapshots(&self, mut snapshots: Vec<Snapshot>) -> Result<()> {
        for snapshot in &mut snapshots {
            snapshot.check()?;
            self.tag_snapshot(snapshot);
        }
        self.broker.apply_snapshots(snapshots).await
    }

    /// Applies one record that was sent as it happened, and fails if the record is refused.
    pub async fn submit_record(&self, record: Record, source: Source) -> Result<()> {
        let report = self.apply_records(vec![record], source, None).await?;
        let refusal = "the record is over a year old, or its metadata is too large";
        if report.refused.is_empty() { Ok(()) } else { Err(ValidationError::new(refusal).into()) }
    }

    /// Applies the records that the sender had queued. `sender_now` is the present time by the
    /// sender's clock, from which its lag or lead is computed.
    pub async fn replay(
        &self,
        records: Vec<Record>,
        sender_now: Option<Timestamp>,
    ) -> Result<ReplayReport> {
        self.apply_records(records, Source::Fallback, sender_now).await
    }

    async fn apply_records(
        &self,
        mut records: Vec<Record>,
        source: Source,
        sender_now: Option<Timestamp>,
    ) -> Result<ReplayReport> {
        // By a fast clock, an old record would pass for newer than what has happened since.
        let lead = sender_now.map(|time| time.since(self.broker.now())).unwrap_or_default();
        for record in &mut records {
            record.time = record.time - lead;
            record.location = self.tag_location(record.location.take());
            record.caller = record.caller.take().map(|caller| self.tag_identity(caller));
            if self.remote.is_anonymous() {
                // Senders without a token cannot be told apart. So none may resolve a notification,
                // overwrite one by its key, or claim to be an agent.
                let Submission::Notify { draft, .. } = &mut record.submission else {
                    return Err(BrokerError::Forbidden(
                        "a sender without a token can resolve nothing",
                    ));
                };
                draft.key = None;
                record.scope = Scope::Api;
                record.caller = None;
            }
        }
        let lag =
            sender_now.map(|sender_now| self.broker.now().since(sender_now)).unwrap_or_default();
        self.broker.apply_records(records, Some(self.remote.clone()), source, lag).await
    }

    /// Returns one of the sender's notifications, by its id or the start of its id.
    pub async fn notification(&self, id: String) -> Result<Notification> {
        let found = self
            .broker
            .0
            .store
            .read(move |db| Ok(find_notification_by_prefix(db, &id).ok()))
            .await?;
        found.filter(|notification| self.owns(notification.remote.as_ref())).ok_or(NOT_FOUND)
    }

    /// Returns for each whole id the sender's notification, or `None` unless that is active.
    pub async fn active_notifications(
        &self,
        ids: Vec<String>,
    ) -> Result<Vec<Option<Notification>>> {
        if ids.len() > limits::LOOKED_UP_IDS {
            let reason = format!("look up at most {} ids at once", limits::LOOKED_UP_IDS);
            return Err(ValidationError::new(reason).into());
        }
        let sender = self.clone();
        self.broker
            .transact(move |tx| {
                let is_shown =
                    |card: &Notification| card.is_active() && sender.owns(card.remote.as_ref());
                ids.iter().map(|id| Ok(find_notification(tx.db, id)?.filter(is_shown))).collect()
            })
            .await
    }

    /// Records that a jump on the sender's machine has reached the terminal of one of its sessions,
    /// with the effects of [`Broker::record_jump`]. It decides nothing: a prompt that a hook has
    /// withheld is left to that terminal.
    pub async fn record_arrival(&self, session: Identity) -> Result<()> {
        session.check()?;
        let id = self.agents(Some(session), 1).await?.current_agent_id.ok_or(agents::NOT_FOUND)?;
        let cards = self.broker.0.store.read(move |db| db.active_for_agent(&id)).await?;
        let own = cards.iter().filter(|card| self.owns(card.remote.as_ref()));
        let ids: Vec<_> = own.map(|card| card.id).collect();
        if ids.is_empty() {
            return Ok(());
        }
        let jump = Jump {
            reached: JumpReach::Pane,
            raised: false,
            detail: "Its own machine selected its pane.".to_owned(),
        };
        let should_toast_failure = false;
        // A linked machine has no operator, and may close its own notifications anyway.
        self.broker.record_jump(ids, jump, CallerRole::Operator, should_toast_failure).await
    }

    /// Returns the sender's active notification with this key, or else its most recent one.
    pub async fn notification_with_key(&self, key: String) -> Result<Option<Notification>> {
        let namespace = KeyNamespace { scope: Scope::Api, remote: Some(self.remote.clone()) };
        let read =
            self.broker.0.store.read(move |db| match db.active_with_key(&namespace, &key)? {
                None => db.latest_with_key(&namespace, &key),
                active => Ok(active),
            });
        Ok(read.await?)
    }

    /// Dismisses, resolves or reopens one of the sender's notifications.
    pub async fn set_status(&self, id: String, status: Status) -> Result<Arc<Notification>> {
        let id = self.notification(id).await?.id;
        self.broker.set_status(id.to_string(), status).await
    }

    /// Returns one of the sender's questions, as agents may see it.
    pub async fn question(&self, id: QuestionId) -> Result<Question> {
        let question = self.broker.question(id).await?;
        // A question belongs to whoever owns its notification.
        if self.notification(question.notification_id.to_string()).await.is_err() {
            return Err(questions::NOT_FOUND);
        }
        Ok(question.for_agents())
    }

    /// Cancels one of the sender's questions. See [`Broker::cancel_question`].
    pub async fn cancel_question(&self, id: QuestionId, unless_held: bool) -> Result<Question> {
        // This fails unless the question is the sender's own.
        self.question(id).await?;
        Ok(self.broker.cancel_question(id, unless_held).await?.for_agents())
    }

    /// Registers an agent on the sender's machine, with an agent's authority.
    pub async fn register(&self, registration: Registration) -> Result<RegistrationResult> {
        registration.check()?;
        let caller = registration.caller.map(|caller| self.tag_identity(caller));
        let registration = Registration { caller, ..registration };
        self.broker
            .apply_registration(registration, CallerRole::Agent, Some(self.remote.clone()))
            .await
    }

    /// Lists the sender's agents. See [`Broker::agents`].
    pub async fn agents(&self, session: Option<Identity>, limit: usize) -> Result<AgentList> {
        let session = session.map(|session| self.tag_identity(session));
        self.broker.agents_for_remote(Some(self.remote.clone()), session, limit).await
    }

    /// Returns one of the sender's agents, both as it is stored and as the API shows it.
    pub async fn agent(&self, id: AgentId) -> Result<(Agent, AgentView)> {
        let (agent, view) = self.broker.agent(id).await?;
        if !self.owns(agent.remote.as_ref()) {
            return Err(agents::NOT_FOUND);
        }
        Ok((agent, view))
    }

    /// Removes one of the sender's agents from the registry.
    pub async fn remove_agent(&self, id: AgentId) -> Result<()> {
        let (agent, _) = self.agent(id).await?;
        self.broker.remove_agent(agent.id, CallerRole::Agent).await
    }

    /// Applies a change that a link's far end observed in one of its agents, `age` ago.
    pub async fn apply_observation(&self, id: AgentId, event: Event, age: Duration) -> Result<()> {
        if matches!(&event, Event::Waiting(wait) if wait.question.is_some()) {
            return Err(BrokerError::Forbidden("only a hook can ask a question"));
        }
        let (agent, _) = self.agent(id).await?;
        self.broker.apply_observation(agent.id, event, self.broker.now() - age).await
    }

    /// Handles the exit of an agent's process, unless the agent no longer depends on that process.
    pub async fn handle_process_exit(&self, id: AgentId, process: ProcessId) -> Result<()> {
        let sender = self.clone();
        self.broker
            .transact(move |tx| {
                let depends_on_process = |agent: &Agent| {
                    sender.owns(agent.remote.as_ref())
                        && agent
                            .live_identity()
                            .is_some_and(|identity| identity.processes().any(|id| id == process))
                };
                let Some(mut agent) = tx.db.agent(&id)?.filter(depends_on_process) else {
                    return Ok(());
                };
                let is_running = |other| other != process;
                let ending =
                    agent.live_identity().and_then(|identity| identity.detect_end(is_running));
                tx.apply_process_exit(&mut agent, ending.unwrap_or(SessionEnd::Died))
            })
            .await
    }

    fn owns(&self, owner: Option<&RemoteId>) -> bool {
        owner == Some(&self.remote)
    }

    fn tag_origin(&self, Origin { session, location, .. }: Origin) -> Origin {
        Origin {
            session: session.map(|session| self.tag_identity(session)),
            location: self.tag_location(location),
            remote: Some(self.remote.clone()),
        }
    }

    fn tag_snapshot(&self, Snapshot { state, .. }: &mut Snapshot) {
        state.caller.machine = self.remote.to_string();
        state.activity.location = self.tag_location(state.activity.location.take());
        if self.remote.link().is_none() {
            state.activity.status_file = None;
        }
    }

    fn tag_identity(&self, identity: Identity) -> Identity {
        Identity { machine: self.remote.to_string(), ..identity }
    }

    fn tag_location(&self, location: Option<TerminalLocation>) -> Option<TerminalLocation> {
        location.map(|location| TerminalLocation { machine: self.remote.to_string(), ..location })
    }
}
