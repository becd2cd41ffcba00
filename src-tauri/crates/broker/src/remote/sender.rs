//! All that a remote sender may do: submit things of its own, and wait for or withdraw those.
//!
//! What is another's reads as not found. Its identities and seats are marked as its own here, so
//! nothing further in takes their processes or paths for this machine's.

use std::sync::Arc;
use std::time::Duration;

use agentnotify_model::agent::{
    Agent, AgentId, AgentList, AgentView, Identity, ProcessId, Registration, RegistrationResult,
    SessionEnd, Snapshot,
};
use agentnotify_model::api::ReplayReport;
use agentnotify_model::hook::{Event, Receipt, Report};
use agentnotify_model::location::TerminalLocation;
use agentnotify_model::question::QuestionDraft;
use agentnotify_model::remote::{KeyNamespace, RemoteId};
use agentnotify_model::{
    Draft, Notification, Question, QuestionId, Record, Scope, Source, Status, Submission,
    SubmissionId, Timestamp, ValidationError,
};

use crate::attention::notifications::{NOT_FOUND, find_notification_by_prefix};
use crate::attention::questions;
use crate::{Broker, BrokerError, CallerRole, Origin, Result, agents};

#[derive(Clone)]
pub struct RemoteSender {
    broker: Broker,
    remote: RemoteId,
}

impl Broker {
    pub fn remote_sender(&self, remote: RemoteId) -> RemoteSender {
        RemoteSender { broker: self.clone(), remote }
    }
}

impl RemoteSender {
    pub fn remote(&self) -> &RemoteId {
        &self.remote
    }

    pub async fn notify(
        &self,
        draft: Draft,
        submission: Option<SubmissionId>,
        origin: Origin,
    ) -> Result<Arc<Notification>> {
        self.broker.notify(draft, submission, self.tag_origin(origin)).await
    }

    pub async fn ask(
        &self,
        draft: QuestionDraft,
        submission: Option<SubmissionId>,
        origin: Origin,
    ) -> Result<(Question, bool)> {
        self.broker.ask(draft, submission, self.tag_origin(origin)).await
    }

    pub async fn handle_report(&self, mut report: Report) -> Result<Receipt> {
        report.check()?;
        if let Some(catch_up) = &mut report.catch_up {
            self.tag_snapshot(&mut catch_up.snapshot);
        }
        let report = Report {
            caller: self.tag_identity(report.caller),
            location: self.tag_location(report.location),
            // Only a link's far end can follow it.
            status_file: report.status_file.filter(|_| self.remote.link().is_some()),
            ..report
        };
        self.broker.apply_report(report).await
    }

    /// Takes in the state of its sessions. Those that have ended must come first.
    pub async fn handle_snapshots(&self, mut snapshots: Vec<Snapshot>) -> Result<()> {
        for snapshot in &mut snapshots {
            snapshot.check()?;
            self.tag_snapshot(snapshot);
        }
        self.broker.apply_snapshots(snapshots).await
    }

    /// One record, as it happens.
    pub async fn submit_record(&self, record: Record, source: Source) -> Result<()> {
        let report = self.apply_records(vec![record], source, None).await?;
        let refusal = "the record is over a year old, or its metadata is too large";
        if report.refused.is_empty() { Ok(()) } else { Err(ValidationError::new(refusal).into()) }
    }

    /// `its_now` is the time by the sender's clock.
    pub async fn replay(
        &self,
        records: Vec<Record>,
        its_now: Option<Timestamp>,
    ) -> Result<ReplayReport> {
        self.apply_records(records, Source::Fallback, its_now).await
    }

    async fn apply_records(
        &self,
        mut records: Vec<Record>,
        source: Source,
        its_now: Option<Timestamp>,
    ) -> Result<ReplayReport> {
        for record in &mut records {
            record.location = self.tag_location(record.location.take());
            record.caller = record.caller.take().map(|caller| self.tag_identity(caller));
            if self.remote.is_anonymous() {
                // Anyone could be the same anonymous sender, so none may touch an earlier record.
                let Submission::Notify { draft, .. } = &mut record.submission else {
                    return Err(BrokerError::Forbidden(
                        "a sender without a token can resolve nothing",
                    ));
                };
                (draft.key, record.scope, record.caller) = (None, Scope::Api, None);
            }
        }
        let lag = its_now.map(|its_now| self.broker.now().since(its_now)).unwrap_or_default();
        self.broker.apply_records(records, Some(self.remote.clone()), source, lag).await
    }

    pub async fn notification(&self, id: String) -> Result<Notification> {
        let found = self
            .broker
            .0
            .store
            .read(move |db| Ok(find_notification_by_prefix(db, &id).ok()))
            .await?;
        found.filter(|notification| self.owns(notification.remote.as_ref())).ok_or(NOT_FOUND)
    }

    /// The active one, or else the last.
    pub async fn notification_with_key(&self, key: String) -> Result<Option<Notification>> {
        let realm = KeyNamespace { scope: Scope::Api, remote: Some(self.remote.clone()) };
        let read = self.broker.0.store.read(move |db| match db.active_with_key(&realm, &key)? {
            None => db.latest_with_key(&realm, &key),
            active => Ok(active),
        });
        Ok(read.await?)
    }

    pub async fn set_status(&self, id: String, status: Status) -> Result<Arc<Notification>> {
        let id = self.notification(id).await?.id;
        self.broker.set_status(id.to_string(), status).await
    }

    pub async fn question(&self, id: QuestionId) -> Result<Question> {
        let question = self.broker.question(id).await?;
        let card = self.notification(question.notification_id.to_string()).await;
        card.map(|_| question.for_agents()).map_err(|_| questions::NOT_FOUND)
    }

    pub async fn cancel_question(&self, id: QuestionId, unless_held: bool) -> Result<Question> {
        self.question(id).await?;
        Ok(self.broker.cancel_question(id, unless_held).await?.for_agents())
    }

    pub async fn register(&self, registration: Registration) -> Result<RegistrationResult> {
        registration.check()?;
        let caller = registration.caller.map(|caller| self.tag_identity(caller));
        let registration = Registration { caller, ..registration };
        self.broker
            .apply_registration(registration, CallerRole::Agent, Some(self.remote.clone()))
            .await
    }

    pub async fn agents(&self, session: Option<Identity>, limit: usize) -> Result<AgentList> {
        let session = session.map(|session| self.tag_identity(session));
        self.broker.agents_for_remote(Some(self.remote.clone()), session, limit).await
    }

    pub async fn agent(&self, id: AgentId) -> Result<(Agent, AgentView)> {
        let found = Some(self.broker.agent(id).await?);
        found.filter(|(agent, _)| self.owns(agent.remote.as_ref())).ok_or(agents::NOT_FOUND)
    }

    pub async fn remove_agent(&self, id: AgentId) -> Result<()> {
        self.agent(id.clone()).await?;
        self.broker.remove_agent(id).await
    }

    /// What the far end saw of one of its agents, `age` ago.
    pub async fn apply_observation(&self, id: AgentId, event: Event, age: Duration) -> Result<()> {
        if matches!(&event, Event::Waiting(wait) if wait.question.is_some()) {
            return Err(BrokerError::Forbidden("only a hook can ask a question"));
        }
        self.agent(id.clone()).await?;
        self.broker.apply_observation(id, event, self.broker.now() - age).await
    }

    /// Takes in the exit of an agent's process, unless the agent has moved on to others.
    pub async fn handle_process_exit(&self, id: AgentId, process: ProcessId) -> Result<()> {
        let visitor = self.clone();
        self.broker
            .transact(move |tx| {
                let lived_by_it = |agent: &Agent| {
                    visitor.owns(agent.remote.as_ref())
                        && agent
                            .live_identity()
                            .is_some_and(|identity| identity.processes().any(|id| id == process))
                };
                let Some(mut agent) = tx.db.agent(&id)?.filter(lived_by_it) else { return Ok(()) };
                let ending = agent.live_identity().and_then(|it| it.detect_end(|id| id != process));
                tx.note_exit(&mut agent, ending.unwrap_or(SessionEnd::Died))
            })
            .await
    }

    fn owns(&self, owner: Option<&RemoteId>) -> bool {
        owner == Some(&self.remote)
    }

    fn tag_origin(&self, Origin { session, location: seat, .. }: Origin) -> Origin {
        Origin {
            session: session.map(|session| self.tag_identity(session)),
            location: self.tag_location(seat),
            remote: Some(self.remote.clone()),
        }
    }

    fn tag_snapshot(&self, Snapshot { state, .. }: &mut Snapshot) {
        state.caller.machine = self.remote.to_string();
        state.activity.location = self.tag_location(state.activity.location.take());
        state.activity.status_file.take_if(|_| self.remote.link().is_none());
    }

    fn tag_identity(&self, identity: Identity) -> Identity {
        Identity { machine: self.remote.to_string(), ..identity }
    }

    fn tag_location(&self, seat: Option<TerminalLocation>) -> Option<TerminalLocation> {
        seat.map(|seat| TerminalLocation { machine: self.remote.to_string(), ..seat })
    }
}
