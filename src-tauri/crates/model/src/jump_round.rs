//! Defines the order in which `agentnotify jump --next` goes round the waits.
//!
//! A *jump* brings an agent's terminal to the front, and a *wait* is a notification that needs the
//! user.

use serde::{Deserialize, Serialize};

use crate::{Notification, NotificationId};

/// The notifications that the latest jumps led to, with the most recent last.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct JumpRound(Vec<NotificationId>);

impl JumpRound {
    /// The most waits that a round includes.
    pub const MAX_WAITS: usize = 500;

    /// Returns the first of `waits` that no jump has led to, or else the one that was visited
    /// longest ago. Unlike a position in the list, this stays right when waits come and go.
    pub fn next<'a>(&self, waits: &'a [Notification]) -> Option<&'a Notification> {
        waits.iter().min_by_key(|wait| self.0.iter().position(|visited| *visited == wait.id))
    }

    /// Returns whether one of the latest jumps led to this notification.
    pub fn has_visited(&self, id: NotificationId) -> bool {
        self.0.contains(&id)
    }

    /// Records a jump to the terminal that these notifications share. A jump that failed counts
    /// too, so that one lost terminal does not stop the round.
    pub fn record_visit(&mut self, notifications: &[NotificationId]) {
        self.0.retain(|visited| !notifications.contains(visited));
        self.0.extend(notifications);
        self.0.drain(..self.0.len().saturating_sub(Self::MAX_WAITS));
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::{Draft, Priority, Timestamp};

    fn wait(number: u8) -> Notification {
        let id = NotificationId::from_bytes([number; 16]);
        Notification::new(id, Draft::default(), Priority::Normal, Timestamp::from_micros(0))
    }

    proptest! {
        #[test]
        fn whatever_came_before_a_round_visits_each_wait_once_and_then_repeats(
            earlier_visits in prop::collection::vec(0..20_u8, 0..40),
            open in prop::collection::btree_set(0..20_u8, 1..10),
        ) {
            let mut round = JumpRound::default();
            for number in earlier_visits {
                round.record_visit(&[wait(number).id]);
            }
            let waits: Vec<_> = open.into_iter().map(wait).collect();
            let mut visits = Vec::new();
            for _ in 0..2 * waits.len() {
                let id = round.next(&waits).unwrap().id;
                round.record_visit(&[id]);
                visits.push(id);
            }
            let (first, second) = visits.split_at(waits.len());
            prop_assert!(waits.iter().all(|wait| first.contains(&wait.id)));
            prop_assert_eq!(first, second);
        }
    }
}
