//! Decides what happens next to one agent's queued replies.
//!
//! They are handed over one at a time, oldest first, and only while the agent is at its prompt.

use std::time::Duration;

use super::{CONFIRMATION_TIMEOUT, ReplyMethod, ReplyRecord};
use crate::Timestamp;

/// The most replies that may be queued for one agent.
pub const MAX_QUEUED: usize = 20;
/// How long after a quota's reset its reply goes, since the provider's clock may be behind.
const QUOTA_RESET_DELAY: Duration = Duration::from_secs(5);

/// What the queue needs to know about its agent.
#[derive(Debug, Clone, PartialEq)]
pub struct Recipient {
    /// Whether it can take a reply now.
    pub readiness: Readiness,
    /// The coding agent's id for the conversation that it has now.
    pub session: Option<String>,
    /// When the user last sent it a prompt.
    pub prompted_at: Option<Timestamp>,
}

/// Whether an agent can take a reply now. Each text is a clause that says why it cannot.
#[derive(Debug, Clone, PartialEq)]
pub enum Readiness {
    /// It is at its prompt, and can be reached in this way.
    Ready(ReplyMethod),
    /// It is working, or waits at a permission prompt or a question.
    Busy,
    /// It is expected to become ready or busy before this time.
    Settling(Timestamp),
    /// It is at its prompt, but there is no way to reach it.
    Blocked(String),
    /// The link to its machine is down, and is expected to return.
    OutOfReach(String),
    /// Its session has ended.
    Gone(String),
}

/// What the caller of [`advance`] is to do.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum NextStep {
    /// Hand over the reply that has this index.
    HandOver(usize, ReplyMethod),
    /// Call again at this time, or when the agent changes.
    WaitUntil(Timestamp),
    /// Call again when the agent changes.
    Wait,
}

/// Ends the replies that can no longer be delivered, and returns the next step for the others.
/// `replies` are one agent's, oldest first.
pub fn advance(replies: &mut [ReplyRecord], recipient: &Recipient, now: Timestamp) -> NextStep {
    for reply in &mut *replies {
        end_if_obsolete(reply, recipient, now);
    }
    if let Some(deadline) = replies.iter().find_map(confirmation_deadline) {
        return NextStep::WaitUntil(deadline);
    }
    for (index, reply) in replies.iter_mut().enumerate().filter(|(_, reply)| reply.is_waiting()) {
        if let Some(reset) = reply.not_before
            && now < reset + QUOTA_RESET_DELAY
        {
            return NextStep::WaitUntil(reset + QUOTA_RESET_DELAY);
        }
        match (&recipient.readiness, reply.pending_retry(now)) {
            // The retry's delay applies only to the method whose attempt submitted nothing.
            (Readiness::Ready(method), Some(time)) if reply.last_method() == Some(*method) => {
                return NextStep::WaitUntil(time);
            }
            (Readiness::Ready(method), _) => return NextStep::HandOver(index, *method),
            (Readiness::Blocked(_), Some(time)) => return NextStep::WaitUntil(time),
            (Readiness::Blocked(reason), None) => {
                reply.miss(reason, now);
                // If that miss failed the reply, the next one gets its turn.
                if let Some(time) = reply.pending_retry(now) {
                    return NextStep::WaitUntil(time);
                }
            }
            (Readiness::OutOfReach(reason), _) => reply.wait_for_link(reason, now),
            (Readiness::Settling(time), _) => return NextStep::WaitUntil(*time),
            (Readiness::Busy | Readiness::Gone(_), _) => {
                reply.forget_misses();
                break;
            }
        }
    }
    NextStep::Wait
}

/// Fails or withdraws a reply that can no longer be delivered or confirmed, or is no longer wanted.
fn end_if_obsolete(reply: &mut ReplyRecord, recipient: &Recipient, now: Timestamp) {
    let is_other_session = reply.session.is_some() && reply.session != recipient.session;
    let is_overtaken = reply.not_before.is_some()
        && recipient.prompted_at.is_some_and(|time| time.is_later(reply.created_at, now));
    // A deadline that is too far away was set before the clock was set back.
    let is_overdue = confirmation_deadline(reply)
        .is_some_and(|deadline| deadline <= now || deadline > now + CONFIRMATION_TIMEOUT * 2);

    if let Readiness::Gone(reason) = &recipient.readiness {
        reply.fail(reason, now);
    } else if is_overdue {
        reply.fail("the agent was not seen to take it", now);
    } else if is_other_session && reply.is_waiting() {
        reply.fail("the conversation that it was written for has been cleared or left", now);
    } else if is_overtaken {
        reply.withdraw("you prompted the agent first, so it was withdrawn", now);
    }
}

fn confirmation_deadline(reply: &ReplyRecord) -> Option<Timestamp> {
    let hand_over = reply.hand_over.as_ref().filter(|_| reply.is_handed_over())?;
    Some(hand_over.at + CONFIRMATION_TIMEOUT)
}
