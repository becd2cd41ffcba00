//! Deciding whom to wake, and recording how that went. The workers do the typing and the posting.

use agentnotify_model::agent::{Agent, AgentId, AgentState, TerminalTargetState, WEBHOOK_MODES};
use agentnotify_model::inbox::Entry;
use agentnotify_model::link::LinkName;
use agentnotify_model::remote::KeyNamespace;
use agentnotify_model::text::sha256_hex;
use agentnotify_model::wake::{
    self, Backlog, MAX_WAKE_UPS_PER_HOUR, TypingRequest, WakeError, WakeState,
};
use agentnotify_model::{Draft, NotificationType, Scope, Timestamp};
use agentnotify_platform::random;
use serde_json::{Value, json};

use crate::attention::notifications::Sender;
use crate::{Broker, Result, Transaction};

/// With so many unacked entries and no way to wake their agent, the person is told.
const STUCK_MIN_UNACKED: u64 = 20;
/// So many misses take over two minutes.
const STUCK_MIN_ATTEMPTS: u32 = 5;
/// A wake-up describes at most so many of its entries: the newest.
const MAX_DESCRIBED_ENTRIES: u32 = 100;
/// Keys of the broker's own notifications. No hook's key looks like these.
const WARNING_NAMESPACE: KeyNamespace = KeyNamespace { scope: Scope::Hook, remote: None };

#[derive(Debug, Clone)]
pub struct WakeUp {
    pub agent: AgentId,
    pub method: WakeMethod,
    through_sequence: u64,
    counts_toward_loop: bool,
}

#[derive(Debug, Clone)]
pub enum WakeMethod {
    Webhook { url: String, body: Value },
    Terminal { link: Option<LinkName>, typing: TypingRequest },
}

impl Broker {
    /// The wake-ups that are due, but for agents that are `under_way`, and when to ask again.
    pub async fn due_wake_ups(
        &self,
        under_way: Vec<AgentId>,
    ) -> Result<(Vec<WakeUp>, Option<Timestamp>)> {
        self.transact(move |tx| {
            let (mut due, mut later) = (Vec::new(), Vec::new());
            for id in tx.db.agents_with_unacked()?.into_iter().filter(|id| !under_way.contains(id))
            {
                let Some(agent) = tx.db.agent(&id)? else { continue };
                let (state, backlog) = tx.wake_state_and_backlog(&agent)?;
                tx.report_if_stuck(&agent, &state, backlog)?;
                let time = state.next_wake_at(backlog, agent.min_unacked_items.unwrap_or(1));
                match time.filter(|_| agent.active_target().is_some()) {
                    Some(time) if time <= tx.now => {
                        due.extend(tx.prepare_wake_up(agent, &state, backlog)?)
                    }
                    time => later.extend(time),
                }
            }
            Ok((due, later.into_iter().min()))
        })
        .await
    }

    pub async fn record_wake_up(
        &self,
        wake_up: WakeUp,
        outcome: std::result::Result<(), WakeError>,
    ) -> Result<()> {
        self.transact(move |tx| {
            let Some(mut agent) = tx.db.agent(&wake_up.agent)? else { return Ok(()) };
            let Err(miss) = outcome else {
                return tx.record_wake_success(
                    &agent,
                    wake_up.through_sequence,
                    wake_up.counts_toward_loop,
                );
            };
            match (&miss, &wake_up.method, &mut agent.webhook) {
                (WakeError::Offline(_), WakeMethod::Webhook { url, .. }, Some(webhook)) => {
                    webhook.is_offline = webhook.url == *url
                }
                (WakeError::Offline(_), WakeMethod::Terminal { .. }, _) => {
                    agent.terminal = TerminalTargetState::Offline
                }
                _ => {}
            }
            tx.save_agent(&mut agent)?;
            tx.record_wake_failure(&agent.id, miss)
        })
        .await
    }
}

impl Transaction<'_> {
    /// The words with which a turn that is ending goes on, if its inbox has news.
    pub(crate) fn wake_at_turn_end(&mut self, agent: &Agent) -> Result<Option<String>> {
        let (state, backlog) = self.wake_state_and_backlog(agent)?;
        let has_webhook = agent.webhook.as_ref().is_some_and(|webhook| !webhook.is_offline);
        if has_webhook
            || !state.can_wake_at_turn_end(backlog, agent.min_unacked_items.unwrap_or(1), self.now)
        {
            return Ok(None);
        }
        let news = self.db.newest_unacked_entries(
            &agent.id,
            state.announced_through,
            MAX_DESCRIBED_ENTRIES,
        )?;
        if news.is_empty() || self.pause_if_looping(agent, &state)? {
            return Ok(None);
        }
        self.record_wake_success(agent, news[0].sequence, true)?;
        Ok(Some(prompt_for_entries(agent, backlog, &news)))
    }

    /// A prompt or a message of theirs shows that it is no loop.
    pub(crate) fn reset_loop_guard(&mut self, id: &AgentId) -> Result<()> {
        let was_paused = self.update_wake_state(id, |state| {
            state.recent.clear();
            std::mem::take(&mut state.paused)
        })?;
        if was_paused { self.withdraw_wake_warning("loop", id) } else { Ok(()) }
    }

    pub(crate) fn end_wake_lease(&mut self, agent: &Agent) -> Result<()> {
        let is_emptied = self.db.backlog(&agent.id, 0)?.unacked < STUCK_MIN_UNACKED;
        let was_reported = self.update_wake_state(&agent.id, |state| {
            state.lease_expires_at = None;
            is_emptied && std::mem::take(&mut state.reported)
        })?;
        if was_reported { self.withdraw_wake_warning("inbox", &agent.id) } else { Ok(()) }
    }

    /// Writes and announces it only if it changed.
    pub(crate) fn update_wake_state<T>(
        &mut self,
        id: &AgentId,
        change: impl FnOnce(&mut WakeState) -> T,
    ) -> Result<T> {
        let before = self.db.wake_state(id)?;
        let mut state = before.clone();
        let value = change(&mut state);
        if state != before {
            self.db.save_wake_state(id, &state)?;
            self.announce_inbox_change(id);
        }
        Ok(value)
    }

    fn wake_state_and_backlog(&self, agent: &Agent) -> Result<(WakeState, Backlog)> {
        let mut state = self.db.wake_state(&agent.id)?;
        let mut backlog = self.db.backlog(&agent.id, state.announced_through)?;
        state.correct_for_clock_rollback(&mut backlog, agent.notify_lease(), self.now);
        Ok((state, backlog))
    }

    fn prepare_wake_up(
        &mut self,
        agent: Agent,
        state: &WakeState,
        backlog: Backlog,
    ) -> Result<Option<WakeUp>> {
        let agent = match self.probe_agent(agent.clone())? {
            Some(agent) => agent,
            None => self.db.agent(&agent.id)?.unwrap_or(agent),
        };
        let news = self.db.newest_unacked_entries(
            &agent.id,
            state.announced_through,
            MAX_DESCRIBED_ENTRIES,
        )?;
        let Some((target, latest)) = agent.active_target().zip(news.first()) else {
            return Ok(None);
        };
        // A worker never gets a person's prompt, so only other agents' messages count against it.
        let may_be_a_loop =
            target.url.is_none() || news.iter().any(|entry| entry.is_message() && entry.untrusted);
        if may_be_a_loop && self.pause_if_looping(&agent, state)? {
            return Ok(None);
        }
        let way = match (target.url, agent.wakeable_terminal().zip(agent.identity.as_ref())) {
            (Some(url), _) => {
                let mut body = webhook_body(&agent, &target.target_id, backlog, &news, self.now);
                if target.mode.as_deref() == Some(WEBHOOK_MODES[1]) {
                    body["entries"] =
                        json!(Vec::from_iter(news.iter().rev().cloned().map(Entry::into_brief)));
                }
                WakeMethod::Webhook { url, body }
            }
            (None, Some((terminal, identity))) => {
                let busy = agent.row(None).map(|row| row.state);
                if let Some(busy @ (AgentState::Working | AgentState::Waiting)) = busy {
                    return self
                        .record_wake_failure(
                            &agent.id,
                            WakeError::TerminalBusy(format!("it is {busy}")),
                        )
                        .map(|()| None);
                }
                let activity = agent.activity.as_ref();
                let typing = TypingRequest {
                    terminal: terminal.clone(),
                    tmux: activity.and_then(|activity| {
                        activity.location.as_ref()?.tools.get("tmux").cloned()
                    }),
                    runtime: identity.runtime.clone(),
                    status_file: activity.and_then(|activity| activity.status_file.clone()),
                    text: prompt_for_entries(&agent, backlog, &news),
                };
                WakeMethod::Terminal {
                    link: agent.remote.as_ref().and_then(|remote| remote.link().cloned()),
                    typing,
                }
            }
            (None, None) => return Ok(None),
        };
        Ok(Some(WakeUp {
            through_sequence: latest.sequence,
            agent: agent.id,
            method: way,
            counts_toward_loop: may_be_a_loop,
        }))
    }

    fn record_wake_success(
        &mut self,
        agent: &Agent,
        through: u64,
        may_be_a_loop: bool,
    ) -> Result<()> {
        // A webhook may ack before it replies.
        let left = self.db.backlog(&agent.id, through)?;
        let (lease, now) =
            ((left.unacked > left.unannounced).then(|| agent.notify_lease()), self.now);
        self.update_wake_state(&agent.id, |state| {
            state.record_success(through, lease, may_be_a_loop, now)
        })
    }

    fn record_wake_failure(&mut self, id: &AgentId, miss: WakeError) -> Result<()> {
        let now = self.now;
        self.update_wake_state(id, |state| state.record_failure(miss, now))
    }

    fn pause_if_looping(&mut self, agent: &Agent, state: &WakeState) -> Result<bool> {
        if !state.is_looping(self.now) {
            return Ok(false);
        }
        self.update_wake_state(&agent.id, |state| state.paused = true)?;
        let message = format!(
            "It was woken {MAX_WAKE_UPS_PER_HOUR} times in an hour without a word from you. Its inbox still fills. \
             A prompt or a message from you resumes them."
        );
        let title = format!("Wake-ups are paused for {}", agent.describe());
        self.raise_wake_warning("loop", agent, NotificationType::BLOCKED, title, message)
            .map(|()| true)
    }

    fn report_if_stuck(
        &mut self,
        agent: &Agent,
        state: &WakeState,
        backlog: Backlog,
    ) -> Result<()> {
        let is_at_work = agent
            .row(None)
            .is_some_and(|row| matches!(row.state, AgentState::Working | AgentState::Waiting));
        let is_stuck = agent.active_target().is_none() || state.attempts >= STUCK_MIN_ATTEMPTS;
        if state.reported || backlog.unacked < STUCK_MIN_UNACKED || is_at_work || !is_stuck {
            return Ok(());
        }
        self.update_wake_state(&agent.id, |state| state.reported = true)?;
        let message = format!(
            "{} entries wait in the inbox of {}, and nothing wakes it.",
            backlog.unacked, agent.id
        );
        let title = format!("{} is not reading its inbox", agent.describe());
        self.raise_wake_warning("inbox", agent, NotificationType::WARNING, title, message)
    }

    fn raise_wake_warning(
        &mut self,
        matter: &str,
        agent: &Agent,
        kind: NotificationType,
        title: String,
        message: String,
    ) -> Result<()> {
        let title = agentnotify_model::inbox::summarize(&title);
        let (key, name) = (Some(warning_key(matter, &agent.id)), Some("agentnotify".to_owned()));
        let seat =
            agent.activity.as_ref().and_then(|activity| activity.location.clone()).map(Into::into);
        let draft =
            Draft { title, message, kind: Some(kind), agent: name, key, ..Draft::default() };
        self.notify(
            draft,
            &Sender { namespace: WARNING_NAMESPACE, location: seat, ..Sender::default() },
        )
        .map(drop)
    }

    fn withdraw_wake_warning(&mut self, matter: &str, id: &AgentId) -> Result<()> {
        let told = self.active_with_key(&WARNING_NAMESPACE, Some(&warning_key(matter, id)))?;
        told.map_or(Ok(()), |notification| self.resolve_notification(notification.id))
    }
}

fn warning_key(matter: &str, id: &AgentId) -> String {
    format!("{matter}:{}", &sha256_hex(id.as_str())[..16])
}

/// `news` is newest first, and not empty.
fn prompt_for_entries(agent: &Agent, backlog: Backlog, news: &[Entry]) -> String {
    let from_the_person = news.iter().find(|entry| entry.is_message() && !entry.untrusted);
    wake::prompt_text(&agent.id, backlog.unacked, &news[0], from_the_person)
}

fn webhook_body(
    agent: &Agent,
    target: &str,
    backlog: Backlog,
    news: &[Entry],
    now: Timestamp,
) -> Value {
    use std::collections::BTreeSet;

    json!({
        "kind": "agentnotify.activation",
        "activationId": random::tagged_id("act"),
        "agentId": agent.id,
        "inboxId": agent.inbox().inbox_id,
        "targetId": target,
        "targetKind": "webhook",
        "subscriptionIds": BTreeSet::from_iter(news.iter().flat_map(|entry| &entry.subscription_ids)),
        "sourceIds": BTreeSet::from_iter(news.iter().flat_map(|entry| &entry.source_id)),
        "latestEntryId": news[0].entry_id,
        "newEntryCount": backlog.unannounced,
        "newItemCount": backlog.unannounced,
        "summary": wake::prompt_text(&agent.id, backlog.unacked, &news[0], None),
        "createdAt": now,
    })
}
