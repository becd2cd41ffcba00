//! Keeping quiet about the terminal that the person is looking at.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use agentnotify_broker::Broker;
use agentnotify_model::location::{Focus, TerminalLocation};
use agentnotify_model::{Notification, NotificationId, Timestamp};

use crate::desktop::{Desktop, FOCUS_CHECK_TIMEOUT, FOCUS_RECHECK_TIMEOUT};

const RECHECK_INTERVAL: Duration = Duration::from_millis(500);

pub struct FocusSuppression {
    broker: Broker,
    desktop: Desktop,
    /// The waits that get their toast when the person looks away.
    held: HashMap<NotificationId, Arc<TerminalLocation>>,
    rechecked_at: Timestamp,
    /// It serves for whatever came from that seat before it began, so a burst costs few.
    last_check: Option<(Arc<TerminalLocation>, Timestamp, Focus)>,
}

impl FocusSuppression {
    pub fn new(broker: &Broker, desk: Desktop) -> Self {
        Self {
            broker: broker.clone(),
            desktop: desk,
            held: HashMap::new(),
            rechecked_at: broker.now(),
            last_check: None,
        }
    }

    /// `None` where the question does not arise. A wait that is being looked at is held.
    pub async fn check_and_hold(&mut self, notification: &Notification) -> Option<Focus> {
        let applies = self.broker.config().quiet_while_looking && self.desktop.has_screen();
        let seat = notification.location.as_ref().filter(|_| applies)?;
        let gaze = match self.held.get(&notification.id) {
            Some(held) if held == seat => Focus::Looking,
            _ => self.check_focus_cached(seat, notification.updated_at, FOCUS_CHECK_TIMEOUT).await,
        };
        self.forget(notification.id);
        if gaze == Focus::Looking && notification.kind.needs_attention() {
            self.held.insert(notification.id, Arc::clone(seat));
        }
        Some(gaze)
    }

    /// After a jump. Where looking cannot be seen, looking away cannot either, so nothing is held.
    pub async fn hold_after_jump(&mut self, notification: &Notification) {
        let Some(seat) =
            notification.location.as_ref().filter(|_| notification.kind.needs_attention())
        else {
            return;
        };
        if self.desktop.check_focus(seat, FOCUS_RECHECK_TIMEOUT).await == Focus::Looking {
            self.held.insert(notification.id, Arc::clone(seat));
        }
    }

    pub fn forget(&mut self, id: NotificationId) {
        self.held.remove(&id);
    }

    pub fn forget_all(&mut self) {
        self.held.clear();
    }

    pub fn next_recheck(&self) -> Option<Timestamp> {
        (!self.held.is_empty()).then(|| self.rechecked_at.min(self.broker.now()) + RECHECK_INTERVAL)
    }

    /// Lets go of the waits that the person no longer looks at.
    pub async fn release_unfocused(&mut self) -> Vec<(NotificationId, Focus)> {
        let (began, mut freed) = (self.broker.now(), Vec::new());
        for (id, seat) in self.held.clone() {
            let gaze = self.check_focus_cached(&seat, began, FOCUS_RECHECK_TIMEOUT).await;
            if gaze != Focus::Looking {
                self.forget(id);
                freed.push((id, gaze));
            }
        }
        self.rechecked_at = self.broker.now();
        freed
    }

    async fn check_focus_cached(
        &mut self,
        seat: &Arc<TerminalLocation>,
        since: Timestamp,
        time: Duration,
    ) -> Focus {
        let now = self.broker.now();
        match &self.last_check {
            Some((seen, at, gaze)) if seen == seat && (since..=now).contains(at) => gaze.clone(),
            _ => {
                let gaze = self.desktop.check_focus(seat, time).await;
                self.last_check = Some((Arc::clone(seat), now, gaze.clone()));
                gaze
            }
        }
    }
}

pub fn describe_focus(gaze: Option<&Focus>) -> String {
    match gaze {
        None => "nothing held it back".to_owned(),
        Some(Focus::Looking) => "you were looking at its terminal".to_owned(),
        Some(Focus::Elsewhere) => "you were not looking at its terminal".to_owned(),
        Some(Focus::Away) => "its terminal was in front, but you were away".to_owned(),
        Some(Focus::Possibly) => "nothing told whether its terminal had the keyboard".to_owned(),
        Some(Focus::Unknown(reason)) => format!("it is unknown where you were looking: {reason}"),
    }
}
