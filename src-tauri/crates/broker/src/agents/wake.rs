//! Decides which agents to *wake*, and records the outcomes. To wake an agent is to prompt it to
//! read its own inbox. A worker does the waking through one of the agent's *targets*: it types into
//! the agent's terminal, or posts to its webhook.
//!
//! A wake-up starts a *lease*, during which further wake-ups wait for the agent to ack
//! (acknowledge) its entries. [`agentnotify_model::wake`] has the timing rules. This module also
//! warns the user when wake-ups are paused because agents seem to wake each other in a loop, and
//! when an inbox fills while nothing wakes its agent.

use std::collections::BTreeSet;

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

use crate::sender::Sender;
use crate::{Broker, Result, Transaction};

/// The number of unacked entries at which the user is warned, if nothing wakes their agent.
const STUCK_MIN_UNACKED: u64 = 20;
/// The number of failed wake-ups after which an agent counts as unreachable. With the delays
/// between retries, that many attempts take over a minute.
const STUCK_MIN_ATTEMPTS: u32 = 5;
/// How many of the newest entries a wake-up describes.
const MAX_DESCRIBED_ENTRIES: u32 = 100;
/// The namespace of the warnings' notification keys. Hooks share it, but no hook's key has the same
/// form.
const WARNING_NAMESPACE: KeyNamespace = KeyNamespace { scope: Scope::Hook, remote: None };

/// A wake-up that is due. A worker performs it, and passes it back to [`Broker::record_wake_up`].
#[derive(Debug, Clone)]
pub struct WakeUp {
    /// The agent to wake.
    pub agent: AgentId,
    /// How to wake the agent.
    pub method: WakeMethod,
    /// The sequence of the newest entry that the wake-up announces.
    through_sequence: u64,
    /// Whether the wake-up counts against the hourly limit.
    counts_toward_loop: bool,
}

/// The way in which a worker wakes an agent.
#[derive(Debug, Clone)]
pub enum WakeMethod {
    /// Post to the agent's webhook.
    Webhook {
        /// The webhook's address, as the operator set it.
        url: String,
        /// The `agentnotify.activation` message to post.
        body: Value,
    },
    /// Type a prompt into the agent's terminal.
    Terminal {
        /// The linked machine that the terminal is on, or `None` for this machine.
        link: Option<LinkName>,
        /// The terminal, and the line to type.
        typing: TypingRequest,
    },
}

impl Broker {
    /// Returns the wake-ups that are due now, and the time at which the next one will be. Agents
    /// whose wake-ups are `in_progress` are skipped.
    pub async fn due_wake_ups(
        &self,
        in_progress: Vec<AgentId>,
    ) -> Result<(Vec<WakeUp>, Option<Timestamp>)> {
        self.transact(move |tx| {
            let mut due = Vec::new();
            let mut later = Vec::new();
            for id in
                tx.db.agents_with_unacked()?.into_iter().filter(|id| !in_progress.contains(id))
            {
                let Some(agent) = tx.db.agent(&id)? else { continue };
                let (state, backlog) = tx.wake_state_and_backlog(&agent)?;
                tx.report_if_stuck(&agent, &state, backlog)?;
                if agent.active_target().is_none() {
                    continue;
                }
                match state.next_wake_at(backlog, agent.min_unacked_items.unwrap_or(1)) {
                    Some(time) if time <= tx.now => {
                        due.extend(tx.prepare_wake_up(agent, &state, backlog)?)
                    }
                    Some(time) => later.push(time),
                    None => {}
                }
            }
            Ok((due, later.into_iter().min()))
        })
        .await
    }

    /// Records the outcome of a wake-up. A success starts the lease. A failure schedules a retry,
    /// and marks a target that is gone as offline.
    pub async fn record_wake_up(
        &self,
        wake_up: WakeUp,
        outcome: std::result::Result<(), WakeError>,
    ) -> Result<()> {
        self.transact(move |tx| {
            let Some(mut agent) = tx.db.agent(&wake_up.agent)? else { return Ok(()) };
            let Err(error) = outcome else {
                return tx.record_wake_success(
                    &agent,
                    wake_up.through_sequence,
                    wake_up.counts_toward_loop,
                );
            };
            match (&error, &wake_up.method, &mut agent.webhook) {
                (WakeError::Offline(_), WakeMethod::Webhook { url, .. }, Some(webhook)) => {
                    // The webhook may have been replaced during the attempt.
                    webhook.is_offline |= webhook.url == *url
                }
                (WakeError::Offline(_), WakeMethod::Terminal { .. }, _) => {
                    agent.terminal = TerminalTargetState::Offline
                }
                _ => {}
            }
            tx.save_agent(&mut agent)?;
            tx.record_wake_failure(&agent.id, error)
        })
        .await
    }
}

impl Transaction<'_> {
    /// Returns the prompt with which an agent's Stop hook continues the turn, if its inbox has new
    /// entries, and records that as a wake-up. An agent with a working webhook is woken only
    /// through the webhook.
    pub(crate) fn wake_at_turn_end(&mut self, agent: &Agent) -> Result<Option<String>> {
        let (state, backlog) = self.wake_state_and_backlog(agent)?;
        let has_webhook = agent.webhook.as_ref().is_some_and(|webhook| !webhook.is_offline);
        if has_webhook
            || !state.can_wake_at_turn_end(backlog, agent.min_unacked_items.unwrap_or(1), self.now)
        {
            return Ok(None);
        }
        let new_entries = self.db.newest_unacked_entries(
            &agent.id,
            state.announced_through,
            MAX_DESCRIBED_ENTRIES,
        )?;
        if new_entries.is_empty() || self.pause_if_looping(agent, &state)? {
            return Ok(None);
        }
        // `true` counts this wake-up against the hourly limit.
        self.record_wake_success(agent, new_entries[0].sequence, true)?;
        Ok(Some(prompt_for_entries(agent, backlog, &new_entries)))
    }

    /// Restarts the hourly count of wake-ups, and resumes them if they were paused. A prompt or a
    /// message from the user shows that the agent is not in a loop.
    pub(crate) fn reset_loop_guard(&mut self, id: &AgentId) -> Result<()> {
        let was_paused = self.update_wake_state(id, |state| {
            state.recent.clear();
            std::mem::take(&mut state.paused)
        })?;
        // "loop" is the topic in the warning's key; see `raise_wake_warning`.
        if was_paused { self.withdraw_wake_warning("loop", id) } else { Ok(()) }
    }

    /// Lets the next wake-up come without waiting for the lease. Also withdraws the warning about
    /// an unread inbox, once few entries are left.
    pub(crate) fn end_wake_lease(&mut self, agent: &Agent) -> Result<()> {
        let is_below_warning = self.db.backlog(&agent.id, 0)?.unacked < STUCK_MIN_UNACKED;
        let was_reported = self.update_wake_state(&agent.id, |state| {
            state.lease_expires_at = None;
            // The flag is cleared only if the warning is to be withdrawn.
            is_below_warning && std::mem::take(&mut state.reported)
        })?;
        if was_reported { self.withdraw_wake_warning("inbox", &agent.id) } else { Ok(()) }
    }

    /// Applies `change` to an agent's wake state, and returns its result. The state is stored and
    /// announced only if it changed.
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

    /// Builds the wake-up for an agent that is due. Returns `None` if the agent has no target or no
    /// new entries, is busy, or has just been paused as a loop.
    fn prepare_wake_up(
        &mut self,
        agent: Agent,
        state: &WakeState,
        backlog: Backlog,
    ) -> Result<Option<WakeUp>> {
        // Probing returns `None` if it took the agent offline, and then the stored agent is newer.
        let agent = match self.probe_agent(agent.clone())? {
            Some(agent) => agent,
            None => self.db.agent(&agent.id)?.unwrap_or(agent),
        };
        let new_entries = self.db.newest_unacked_entries(
            &agent.id,
            state.announced_through,
            MAX_DESCRIBED_ENTRIES,
        )?;
        let (Some(target), Some(latest)) = (agent.active_target(), new_entries.first()) else {
            return Ok(None);
        };

        // Every wake-up through a terminal (a target without a URL) counts against the hourly
        // limit. An agent behind a webhook never gets a prompt from the user to reset the count, so
        // only its wake-ups for other agents' messages count.
        let may_be_a_loop = target.url.is_none()
            || new_entries.iter().any(|entry| entry.is_message() && entry.untrusted);
        if may_be_a_loop && self.pause_if_looping(&agent, state)? {
            return Ok(None);
        }

        let method = match (target.url, agent.wakeable_terminal(), &agent.identity) {
            (Some(url), ..) => {
                let mut body =
                    webhook_body(&agent, &target.target_id, backlog, &new_entries, self.now);

                // The second mode, `activation_with_items`, includes the entries, oldest first.
                if target.mode.as_deref() == Some(WEBHOOK_MODES[1]) {
                    body["entries"] = json!(Vec::from_iter(
                        new_entries.iter().rev().cloned().map(Entry::into_brief)
                    ));
                }
                WakeMethod::Webhook { url, body }
            }
            (None, Some(terminal), Some(identity)) => {
                let busy = agent.row(None).map(|row| row.state);
                if let Some(busy @ (AgentState::Working | AgentState::Waiting)) = busy {
                    let error = WakeError::TerminalBusy(format!("it is {busy}"));
                    self.record_wake_failure(&agent.id, error)?;
                    return Ok(None);
                }
                let activity = agent.activity.as_ref();
                let typing = TypingRequest {
                    terminal: terminal.clone(),
                    tmux: activity.and_then(|activity| {
                        activity.location.as_ref()?.tools.get("tmux").cloned()
                    }),
                    runtime: identity.runtime.clone(),
                    status_file: activity.and_then(|activity| activity.status_file.clone()),
                    text: prompt_for_entries(&agent, backlog, &new_entries),
                };
                WakeMethod::Terminal {
                    link: agent.remote.as_ref().and_then(|remote| remote.link().cloned()),
                    typing,
                }
            }
            (None, ..) => return Ok(None),
        };
        Ok(Some(WakeUp {
            through_sequence: latest.sequence,
            agent: agent.id,
            method,
            counts_toward_loop: may_be_a_loop,
        }))
    }

    /// Records that the entries up to the sequence `through` were announced, and starts the lease
    /// if any of them is unacked.
    fn record_wake_success(
        &mut self,
        agent: &Agent,
        through: u64,
        may_be_a_loop: bool,
    ) -> Result<()> {
        // The program behind a webhook may ack the entries before it replies to the post. An ack is
        // still awaited only if some unacked entry is among those just announced.
        let remaining = self.db.backlog(&agent.id, through)?;
        let awaits_ack = remaining.unacked > remaining.unannounced;
        let lease = if awaits_ack { Some(agent.notify_lease()) } else { None };
        let now = self.now;
        self.update_wake_state(&agent.id, |state| {
            state.record_success(through, lease, may_be_a_loop, now)
        })
    }

    fn record_wake_failure(&mut self, id: &AgentId, error: WakeError) -> Result<()> {
        let now = self.now;
        self.update_wake_state(id, |state| state.record_failure(error, now))
    }

    /// Pauses an agent's wake-ups and warns the user, if the agent has reached the hourly limit.
    /// Returns whether it has.
    fn pause_if_looping(&mut self, agent: &Agent, state: &WakeState) -> Result<bool> {
        if !state.is_looping(self.now) {
            return Ok(false);
        }
        self.update_wake_state(&agent.id, |state| state.paused = true)?;
        let message = format!(
            "It was woken {MAX_WAKE_UPS_PER_HOUR} times in an hour without a word from you. \
             Its inbox still fills. A prompt or a message from you resumes them."
        );
        let title = format!("Wake-ups are paused for {}", agent.describe());
        self.raise_wake_warning("loop", agent, NotificationType::BLOCKED, title, message)
            .map(|()| true)
    }

    /// Warns the user, once, about an idle agent whose inbox fills while nothing can wake it.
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

    /// Sends the user a warning about an agent. `topic` is `loop` or `inbox`, and is part of the
    /// key by which the warning is later withdrawn.
    fn raise_wake_warning(
        &mut self,
        topic: &str,
        agent: &Agent,
        kind: NotificationType,
        title: String,
        message: String,
    ) -> Result<()> {
        let title = agentnotify_model::inbox::summarize(&title);
        let draft = Draft {
            title,
            message,
            kind: Some(kind),
            agent: Some("agentnotify".to_owned()),
            key: Some(warning_key(topic, &agent.id)),
            ..Draft::default()
        };
        let location =
            agent.activity.as_ref().and_then(|activity| activity.location.clone()).map(Into::into);
        let sender = Sender { namespace: WARNING_NAMESPACE, location, ..Sender::default() };
        self.notify(draft, &sender).map(drop)
    }

    fn withdraw_wake_warning(&mut self, topic: &str, id: &AgentId) -> Result<()> {
        let key = warning_key(topic, id);
        match self.active_with_key(&WARNING_NAMESPACE, Some(&key))? {
            Some(warning) => self.resolve_notification(warning.id),
            None => Ok(()),
        }
    }
}

fn warning_key(topic: &str, id: &AgentId) -> String {
    format!("{topic}:{}", &sha256_hex(id.as_str())[..16])
}

/// Returns the prompt that announces `new_entries`, which must be newest first and not empty.
fn prompt_for_entries(agent: &Agent, backlog: Backlog, new_entries: &[Entry]) -> String {
    let user_message = new_entries.iter().find(|entry| entry.is_message() && !entry.untrusted);
    wake::prompt_text(&agent.id, backlog.unacked, &new_entries[0], user_message)
}

/// Returns the message for a webhook. `new_entries` must be newest first and not empty.
fn webhook_body(
    agent: &Agent,
    target: &str,
    backlog: Backlog,
    new_entries: &[Entry],
    now: Timestamp,
) -> Value {
    let subscription_ids: BTreeSet<_> =
        new_entries.iter().flat_map(|entry| &entry.subscription_ids).collect();
    let source_ids: BTreeSet<_> = new_entries.iter().flat_map(|entry| &entry.source_id).collect();
    json!({
        "kind": "agentnotify.activation",
        "activationId": random::tagged_id("act"),
        "agentId": agent.id,
        "inboxId": agent.inbox().inbox_id,
        "targetId": target,
        "targetKind": "webhook",
        "subscriptionIds": subscription_ids,
        "sourceIds": source_ids,
        "latestEntryId": new_entries[0].entry_id,
        "newEntryCount": backlog.unannounced,
        "newItemCount": backlog.unannounced,
        "summary": wake::prompt_text(&agent.id, backlog.unacked, &new_entries[0], None),
        "createdAt": now,
    })
}
