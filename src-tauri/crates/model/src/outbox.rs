//! Deliveries: each is one notification on its way along one route.

mod attempt_result;

use std::time::Duration;

pub use attempt_result::{
    DeliveryError, DeliveryErrorCode, DeliveryReceipt, DeliveryResult, Retry,
};
use serde::{Deserialize, Serialize};

use crate::channel::{ChannelId, OutboundQuestion, Route, RouteId};
use crate::{
    Backoff, DAY, MINUTE, Notification, NotificationId, NotificationType, Priority, QuestionId,
    Timestamp,
};

hex_id!(DeliveryId);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Delivery {
    pub id: DeliveryId,
    pub notification_id: NotificationId,
    pub route_id: RouteId,
    #[serde(rename = "providerId")]
    pub channel_id: ChannelId,
    /// The question that it carries, with its answers.
    pub question_id: Option<QuestionId>,
    pub title: String,
    pub state: DeliveryState,
    pub only_when_away: bool,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
    /// Nothing is tried before this.
    pub due_at: Timestamp,
    /// The present run of failures, if there is one.
    pub trouble: Option<FailureStreak>,
    /// The latest ones, oldest first.
    pub attempts: Vec<Attempt>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct FailureStreak {
    pub since: Timestamp,
    pub failures: u32,
    /// The last one, in words.
    pub reason: String,
    /// It is the channel that fails, so its later deliveries wait behind this one.
    pub holds_line: bool,
    /// The provider named the time of the next attempt.
    pub is_told_to_wait: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Attempt {
    pub number: u32,
    pub success: bool,
    pub status_code: Option<u16>,
    pub error_code: Option<DeliveryErrorCode>,
    pub started_at: Timestamp,
    pub finished_at: Timestamp,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct TestResult {
    pub success: bool,
    pub status_code: Option<u16>,
    pub error_code: Option<DeliveryErrorCode>,
    /// For people.
    pub detail: String,
}

word_enum!(DeliveryState as "state" {
    #[default]
    Pending = "pending",
    Processing = "processing",
    Retry = "retry",
    Delivered = "delivered",
    Cancelled = "cancelled",
    DeadLetter = "dead_letter",
});

/// Which deliveries a list holds. Every condition that is set must hold.
#[derive(Debug, Clone, Default)]
pub struct DeliveryFilter {
    pub state: Option<DeliveryState>,
    pub channel: Option<ChannelId>,
    pub id_prefix: Option<String>,
    pub limit: usize,
}

/// All of a notification that may leave the machine.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Payload {
    pub notification_id: NotificationId,
    #[serde(rename = "type")]
    pub kind: NotificationType,
    pub priority: Priority,
    pub title: String,
    pub message: Option<String>,
    pub agent: String,
    pub agent_instance: Option<String>,
    pub project: Option<String>,
    pub created_at: Timestamp,
}

/// What a channel is handed.
#[derive(Debug, Clone, PartialEq)]
pub struct OutboundMessage {
    /// The same on every attempt, so that a provider can tell a repeat.
    pub id: DeliveryId,
    pub payload: Payload,
    pub question: Option<OutboundQuestion>,
    pub sent_at: Timestamp,
}

impl Delivery {
    const BACKOFF: Backoff =
        Backoff { initial_delay: Duration::from_secs(10), max_delay: MINUTE.saturating_mul(15) };
    /// How long it is tried.
    pub const MAX_RETRY_DURATION: Duration = DAY;
    const MAX_STORED_ATTEMPTS: usize = 20;
    /// After this many error replies the fault may be the message's own, and others may pass it.
    const MAX_BLOCKING_FAILURES: u32 = 3;

    pub fn new(id: DeliveryId, notification: &Notification, route: &Route, now: Timestamp) -> Self {
        Self {
            id,
            notification_id: notification.id,
            route_id: route.id,
            channel_id: route.channel_id,
            question_id: None,
            title: notification.title.clone(),
            state: DeliveryState::Pending,
            only_when_away: route.only_when_away,
            created_at: now,
            updated_at: now,
            due_at: now + Duration::from_secs(route.delay_seconds.into()),
            trouble: None,
            attempts: Vec::new(),
        }
    }

    /// For its first attempt, or for another.
    pub fn is_waiting(&self) -> bool {
        matches!(self.state, DeliveryState::Pending | DeliveryState::Retry)
    }

    pub fn is_blocking_queue(&self) -> bool {
        self.state == DeliveryState::Retry && self.trouble.as_ref().is_some_and(|t| t.holds_line)
    }

    pub fn set_state(&mut self, state: DeliveryState, now: Timestamp) {
        (self.state, self.updated_at) = (state, now);
    }

    /// Records the attempt that began when it was claimed, and decides what follows.
    pub fn finish_attempt(&mut self, sent: &DeliveryResult, now: Timestamp, jitter: u8) {
        let TestResult { success, status_code, error_code, .. } = sent.into();
        self.attempts.push(Attempt {
            number: self.attempts.last().map_or(1, |last| last.number + 1),
            success,
            status_code,
            error_code,
            started_at: self.updated_at,
            finished_at: now,
        });
        self.attempts.drain(..self.attempts.len().saturating_sub(Self::MAX_STORED_ATTEMPTS));
        let earlier = self.trouble.take();
        let Err(setback) = sent else { return self.set_state(DeliveryState::Delivered, now) };

        let (since, failures) = earlier.map_or((now, 1), |run| (run.since, run.failures + 1));
        let wait = match setback.retry {
            Retry::Never => None,
            Retry::Later => Some(Self::BACKOFF.delay_with_jitter(failures, jitter)),
            Retry::After(wait) => Some(wait),
        };
        let is_told_to_wait = matches!(setback.retry, Retry::After(_));
        let is_outage = setback.status.is_none() || setback.code == DeliveryErrorCode::RateLimited;
        self.trouble = Some(FailureStreak {
            since,
            failures,
            reason: setback.to_string(),
            holds_line: is_outage || is_told_to_wait || failures < Self::MAX_BLOCKING_FAILURES,
            is_told_to_wait,
        });
        let end = since + Self::MAX_RETRY_DURATION;
        match wait.filter(|wait| now < end && *wait <= Self::MAX_RETRY_DURATION) {
            Some(wait) => {
                self.due_at = now + wait;
                self.set_state(DeliveryState::Retry, now);
            }
            None => self.set_state(DeliveryState::DeadLetter, now),
        }
    }

    /// Something new waits behind it, which must not sit out a long back-off if the network is back.
    pub fn shorten_backoff(&mut self) {
        if self.trouble.as_ref().is_some_and(|trouble| !trouble.is_told_to_wait) {
            self.due_at = self.due_at.min(self.updated_at + Self::BACKOFF.initial_delay);
        }
    }

    /// Begins its present wait again, at an earlier time.
    pub fn restart_wait(&mut self, now: Timestamp) {
        let set_back = self.updated_at.since(now);
        (self.updated_at, self.due_at) = (now, self.due_at - set_back);
        self.trouble.iter_mut().for_each(|trouble| trouble.since = trouble.since.min(now));
    }

    /// The person wants it sent now.
    pub fn requeue(&mut self, now: Timestamp) {
        (self.due_at, self.only_when_away, self.trouble) = (now, false, None);
        self.set_state(DeliveryState::Pending, now);
    }
}

impl Payload {
    pub fn from_notification(notification: &Notification, include_message: bool) -> Self {
        // Some receivers are written in C.
        let clean = |text: &str| text.replace('\0', " ");
        Self {
            notification_id: notification.id,
            kind: notification.kind.clone(),
            priority: notification.priority,
            title: clean(&notification.title),
            message: include_message.then(|| clean(&notification.message)),
            agent: clean(&notification.agent),
            agent_instance: notification.agent_instance.as_deref().map(clean),
            project: notification.project.as_deref().map(clean),
            created_at: notification.created_at,
        }
    }
}

impl OutboundMessage {
    /// What a test sends.
    pub fn sample(id: [u8; 16], now: Timestamp) -> Self {
        let payload = Payload {
            notification_id: NotificationId::from_bytes(id),
            kind: NotificationType::INFO,
            priority: Priority::Normal,
            title: "AgentNotify test".to_owned(),
            message: Some("This channel works.".to_owned()),
            agent: "agentnotify".to_owned(),
            agent_instance: None,
            project: None,
            created_at: now,
        };
        Self { id: DeliveryId::from_bytes(id), payload, question: None, sent_at: now }
    }
}

impl From<&DeliveryResult> for TestResult {
    fn from(sent: &DeliveryResult) -> Self {
        let (status_code, error_code, detail) = match sent {
            Ok(acceptance) => (acceptance.status, None, "the provider accepted it".to_owned()),
            Err(setback) => (setback.status, Some(setback.code), setback.to_string()),
        };
        Self { success: sent.is_ok(), status_code, error_code, detail }
    }
}
