//! Keeping quiet about the terminal that the person is looking at.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use agentnotify_broker::Broker;
use agentnotify_model::seat::{Gaze, Seat};
use agentnotify_model::{Notification, NotificationId, Timestamp};

use crate::desk::{Desk, FIRST_GLANCE, LATER_GLANCE};

const INTERVAL: Duration = Duration::from_millis(500);

pub struct Discretion {
    broker: Broker,
    desk: Desk,
    /// The waits that get their toast when the person looks away.
    held: HashMap<NotificationId, Arc<Seat>>,
    reviewed_at: Timestamp,
    /// It serves for whatever came from that seat before it began, so a burst costs few.
    last_glance: Option<(Arc<Seat>, Timestamp, Gaze)>,
}

impl Discretion {
    pub fn new(broker: &Broker, desk: Desk) -> Self {
        Self {
            broker: broker.clone(),
            desk,
            held: HashMap::new(),
            reviewed_at: broker.now(),
            last_glance: None,
        }
    }

    /// `None` where the question does not arise. A wait that is being looked at is held.
    pub async fn consider(&mut self, notification: &Notification) -> Option<Gaze> {
        let applies = self.broker.config().quiet_while_looking && self.desk.has_screen();
        let seat = notification.seat.as_ref().filter(|_| applies)?;
        let gaze = match self.held.get(&notification.id) {
            Some(held) if held == seat => Gaze::Looking,
            _ => self.glance(seat, notification.updated_at, FIRST_GLANCE).await,
        };
        self.forget(notification.id);
        if gaze == Gaze::Looking && notification.kind.needs_attention() {
            self.held.insert(notification.id, Arc::clone(seat));
        }
        Some(gaze)
    }

    /// After a jump. Where looking cannot be seen, looking away cannot either, so nothing is held.
    pub async fn reconsider(&mut self, notification: &Notification) {
        let Some(seat) = notification.seat.as_ref().filter(|_| notification.kind.needs_attention())
        else {
            return;
        };
        if self.desk.gaze(seat, LATER_GLANCE).await == Gaze::Looking {
            self.held.insert(notification.id, Arc::clone(seat));
        }
    }

    pub fn forget(&mut self, id: NotificationId) {
        self.held.remove(&id);
    }

    pub fn forget_all(&mut self) {
        self.held.clear();
    }

    pub fn next_review(&self) -> Option<Timestamp> {
        (!self.held.is_empty()).then(|| self.reviewed_at.min(self.broker.now()) + INTERVAL)
    }

    /// Lets go of the waits that the person no longer looks at.
    pub async fn review(&mut self) -> Vec<(NotificationId, Gaze)> {
        let (began, mut freed) = (self.broker.now(), Vec::new());
        for (id, seat) in self.held.clone() {
            let gaze = self.glance(&seat, began, LATER_GLANCE).await;
            if gaze != Gaze::Looking {
                self.forget(id);
                freed.push((id, gaze));
            }
        }
        self.reviewed_at = self.broker.now();
        freed
    }

    async fn glance(&mut self, seat: &Arc<Seat>, since: Timestamp, time: Duration) -> Gaze {
        let now = self.broker.now();
        match &self.last_glance {
            Some((seen, at, gaze)) if seen == seat && (since..=now).contains(at) => gaze.clone(),
            _ => {
                let gaze = self.desk.gaze(seat, time).await;
                self.last_glance = Some((Arc::clone(seat), now, gaze.clone()));
                gaze
            }
        }
    }
}

pub fn in_words(gaze: Option<&Gaze>) -> String {
    match gaze {
        None => "nothing held it back".to_owned(),
        Some(Gaze::Looking) => "you were looking at its terminal".to_owned(),
        Some(Gaze::Elsewhere) => "you were not looking at its terminal".to_owned(),
        Some(Gaze::Away) => "its terminal was in front, but you were away".to_owned(),
        Some(Gaze::Possibly) => "nothing told whether its terminal had the keyboard".to_owned(),
        Some(Gaze::Unknown(reason)) => format!("it is unknown where you were looking: {reason}"),
    }
}
