//! Defines the stored form of a reply, and each change that it can go through.
//!
//! To *hand over* a reply is to give its text to a *taker*, which submits it to the agent. The
//! broker commits the hand-over before the text leaves. Only a *miss*, the taker's word that it
//! certainly submitted nothing, puts the reply back in the queue. So it arrives at most once.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{Prompt, PromptResult, Reply, ReplyId, ReplyMethod, ReplyState, digest};
use crate::agent_id::AgentId;
use crate::decision::{Decision, Explanation, Outcome};
use crate::masking::mask;
use crate::text::{one_line, shorten, to_sentence};
use crate::{Backoff, NotificationId, Timestamp};

/// How long after a hand-over the agent must have been seen to take the text.
pub const CONFIRMATION_TIMEOUT: Duration = Duration::from_secs(30);
const RETRY_BACKOFF: Backoff =
    Backoff { initial_delay: Duration::from_secs(1), max_delay: Duration::from_secs(10) };
/// The number of misses in a row at which a reply fails, which takes about two minutes. They are
/// counted and not timed, so that time in which the broker did not run does not count.
const MAX_MISSES: u32 = 15;
/// The most characters that are kept of a taker's reason.
const MAX_REASON_CHARS: usize = 300;

/// A reply as the broker stores it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ReplyRecord {
    /// The id that the sender or the broker chose.
    pub id: ReplyId,
    /// The agent that it is for.
    pub agent_id: AgentId,
    /// What the user wrote.
    pub text: String,
    /// Where they wrote it, if its sender said.
    pub source: Option<String>,
    /// The coding agent's id for the conversation that it was written for.
    pub session: Option<String>,
    /// The notification that it replies to, on which its decisions are recorded too.
    pub card: Option<NotificationId>,
    /// When the broker accepted it.
    pub created_at: Timestamp,
    /// The quota reset that it waits for, if any.
    pub not_before: Option<Timestamp>,
    /// When it was delivered, withdrawn or dismissed. It is *open* until then.
    pub closed_at: Option<Timestamp>,
    /// The latest hand-over, even if that was a miss.
    pub hand_over: Option<HandOver>,
    /// What has happened to it, for `agentnotify why`.
    pub decisions: Vec<Decision>,
    stage: Stage,
    /// Why it failed, or why the last attempt missed, as a clause.
    cause: Option<String>,
    misses: u32,
    retry_at: Option<Timestamp>,
    /// Whether the agent has refused to take it from its plugin, since its last turn.
    #[serde(default)]
    is_refused: bool,
}

/// One attempt to get a reply to its agent.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct HandOver {
    /// The id that only this attempt's taker knows.
    pub prompt_id: String,
    /// The way that was used.
    pub method: ReplyMethod,
    /// When the attempt began.
    pub at: Timestamp,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
enum Stage {
    /// No taker has the text.
    Waiting,
    /// A taker has the text, and its result is awaited.
    HandedOver,
    Delivered,
    /// It failed after a hand-over, and may still turn out to have arrived.
    Unconfirmed,
    /// It failed or was withdrawn, and certainly did not arrive.
    NotSent,
}

impl ReplyRecord {
    /// Makes a queued reply, for no particular session or card.
    pub fn new(id: ReplyId, agent_id: AgentId, text: String, now: Timestamp) -> Self {
        let mut record = Self {
            id,
            agent_id,
            text,
            source: None,
            session: None,
            card: None,
            created_at: now,
            not_before: None,
            closed_at: None,
            hand_over: None,
            decisions: Vec::new(),
            stage: Stage::Waiting,
            cause: None,
            misses: 0,
            retry_at: None,
            is_refused: false,
        };
        record.decide(Outcome::Held, format!("{} was queued", record.id), now);
        record
    }

    /// Returns the id of the reply that a prompt was made from, if it was made from one.
    pub fn id_for_prompt(prompt_id: &str) -> Option<ReplyId> {
        prompt_id.split_once('.')?.0.parse().ok()
    }

    /// Returns what has become of the reply.
    pub fn state(&self) -> ReplyState {
        match self.stage {
            Stage::Waiting | Stage::HandedOver => ReplyState::Queued,
            Stage::Delivered => ReplyState::Delivered,
            Stage::Unconfirmed | Stage::NotSent => ReplyState::Failed,
        }
    }

    /// Returns whether the reply is queued, and no taker has its text.
    pub fn is_waiting(&self) -> bool {
        self.stage == Stage::Waiting
    }

    /// Returns whether the reply is waiting because its agent takes nothing from its plugin.
    pub fn needs_other_method(&self) -> bool {
        self.is_waiting() && self.is_refused
    }

    /// Returns whether a taker has the text, and its result is awaited.
    pub fn is_handed_over(&self) -> bool {
        self.stage == Stage::HandedOver
    }

    /// Returns whether the reply failed, but may have arrived all the same.
    pub fn is_unconfirmed(&self) -> bool {
        self.stage == Stage::Unconfirmed
    }

    /// Describes the reply for the API, with its secrets masked.
    pub fn view(&self) -> Reply {
        let hand_over = self.hand_over.as_ref().filter(|_| self.may_have_arrived());
        Reply {
            reply_id: self.id.clone(),
            agent_id: self.agent_id.clone(),
            text: mask(&self.text).into_owned(),
            state: self.state(),
            method: hand_over.map(|hand_over| hand_over.method),
            cause: self.cause.as_deref().map(to_sentence),
            created_at: self.created_at,
            not_before: self.not_before,
            can_withdraw: self.is_waiting(),
        }
    }

    /// Hands a waiting reply over, and returns what the taker gets once that has been committed.
    /// `nonce` is a random text, which keeps any other caller from reporting a result.
    pub fn hand_over(&mut self, method: ReplyMethod, nonce: &str, now: Timestamp) -> Prompt {
        if self.last_method() != Some(method) {
            self.decide(Outcome::Held, format!("it was handed to {}", describe_taker(method)), now);
        }
        let prompt_id = format!("{}.{nonce}", self.id);
        self.stage = Stage::HandedOver;
        self.hand_over = Some(HandOver { prompt_id: prompt_id.clone(), method, at: now });
        Prompt { id: prompt_id, text: self.text.clone(), session: self.session.clone() }
    }

    /// Applies a taker's result. The result of an earlier hand-over changes nothing.
    pub fn apply_result(&mut self, prompt_id: &str, result: &PromptResult, now: Timestamp) {
        if self.hand_over.as_ref().is_none_or(|hand_over| hand_over.prompt_id != prompt_id) {
            return;
        }
        match (self.stage, result) {
            (Stage::HandedOver | Stage::Unconfirmed, PromptResult::Submitted) => self.deliver(now),
            (Stage::HandedOver, PromptResult::NotSubmitted { reason }) => self.miss(reason, now),
            (Stage::HandedOver, PromptResult::Refused { reason }) => {
                self.is_refused = true;
                self.miss(reason, now);
            }
            (Stage::HandedOver, PromptResult::Failed { reason }) => self.fail(reason, now),
            // A reply that has failed is never queued again: the user may have sent it anew.
            _ => {}
        }
    }

    /// Marks the reply as delivered if the agent's prompt with this digest is the reply. Returns
    /// whether it is.
    pub fn recognize_prompt(&mut self, prompt_digest: &str, now: Timestamp) -> bool {
        let is_this_reply = matches!(self.stage, Stage::HandedOver | Stage::Unconfirmed)
            && digest(&self.text) == prompt_digest;
        if is_this_reply {
            self.deliver(now);
        }
        is_this_reply
    }

    /// Withdraws the reply, if it is waiting. `reason` is a clause.
    pub fn withdraw(&mut self, reason: &str, now: Timestamp) {
        if self.is_waiting() {
            self.stage = Stage::NotSent;
            self.closed_at = Some(now);
            self.cause = Some(reason.to_owned());
            self.decide(Outcome::Skipped, reason.to_owned(), now);
        }
    }

    /// Closes the reply, if it has failed.
    pub fn dismiss(&mut self, now: Timestamp) {
        if self.state() == ReplyState::Failed && self.closed_at.is_none() {
            self.closed_at = Some(now);
            self.decide(Outcome::Done, "it was dismissed".to_owned(), now);
        }
    }

    /// Fails a queued reply, and says whether it may have arrived.
    pub fn fail(&mut self, reason: &str, now: Timestamp) {
        let (stage, outcome) = match self.stage {
            Stage::Waiting => (Stage::NotSent, "it was not sent"),
            Stage::HandedOver => (Stage::Unconfirmed, "it may not have arrived"),
            _ => return,
        };
        let cause = format!("{outcome}: {}", clean_reason(reason));
        self.stage = stage;
        self.decide(Outcome::Failed, cause.clone(), now);
        self.cause = Some(cause);
    }

    /// Records that nothing could be submitted, and schedules a retry or fails the reply.
    pub(super) fn miss(&mut self, reason: &str, now: Timestamp) {
        self.stage = Stage::Waiting;
        self.misses += 1;
        if self.misses >= MAX_MISSES {
            return self.fail(reason, now);
        }
        self.retry_at = Some(now + RETRY_BACKOFF.delay(self.misses));
        self.explain_delay(reason, now);
    }

    /// Keeps a waiting reply until its link returns. An outage uses up none of its attempts.
    pub(super) fn wait_for_link(&mut self, reason: &str, now: Timestamp) {
        self.misses = 0;
        self.retry_at = None;
        self.explain_delay(reason, now);
    }

    fn explain_delay(&mut self, reason: &str, now: Timestamp) {
        let cause = format!("it is not sent yet: {}", clean_reason(reason));
        if self.cause.as_ref() != Some(&cause) {
            self.decide(Outcome::Held, cause.clone(), now);
            self.cause = Some(cause);
        }
    }

    /// Forgets the misses of a waiting reply, since its agent has begun another turn.
    pub(super) fn forget_misses(&mut self) {
        self.misses = 0;
        self.is_refused = false;
        self.retry_at = None;
        self.cause = None;
    }

    /// Returns when the retry after a miss is due, or `None` if it is due already.
    pub(super) fn pending_retry(&self, now: Timestamp) -> Option<Timestamp> {
        // A time that is further away than any delay was set before the clock was set back.
        self.retry_at.filter(|time| now < *time && *time <= now + RETRY_BACKOFF.max_delay)
    }

    pub(super) fn last_method(&self) -> Option<ReplyMethod> {
        self.hand_over.as_ref().map(|hand_over| hand_over.method)
    }

    fn may_have_arrived(&self) -> bool {
        !matches!(self.stage, Stage::Waiting | Stage::NotSent)
    }

    fn deliver(&mut self, now: Timestamp) {
        self.stage = Stage::Delivered;
        self.cause = None;
        self.closed_at = Some(now);
        self.decide(Outcome::Done, "the agent took it".to_owned(), now);
    }

    fn decide(&mut self, outcome: Outcome, reason: String, now: Timestamp) {
        if self.decisions.len() >= Explanation::MAX_RECORDED {
            self.decisions.remove(0);
        }
        self.decisions.push(Decision { at: now, surface: "reply".to_owned(), outcome, reason });
    }
}

fn describe_taker(method: ReplyMethod) -> &'static str {
    match method {
        ReplyMethod::Plugin => "the plugin in the agent",
        ReplyMethod::Server => "the agent's server",
        ReplyMethod::Typing => "the agent's terminal, to be typed",
        ReplyMethod::Hook => "the last hook of the agent's turn",
    }
}

/// Makes a reason, which may come from another program, fit to be stored and shown.
fn clean_reason(reason: &str) -> String {
    shorten(&one_line(&mask(reason)), MAX_REASON_CHARS).trim_end_matches('.').to_owned()
}
