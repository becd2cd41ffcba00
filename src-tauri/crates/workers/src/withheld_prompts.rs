//! How long a hook may keep an agent's own prompt from showing.

use std::collections::HashMap;
use std::time::Duration;

use agentnotify_broker::{Broker, Result};
use agentnotify_model::api::Change;
use agentnotify_model::question::{QuestionFilter, QuestionStatus};
use agentnotify_model::seat::{Gaze, Presence};
use agentnotify_model::{Question, Timestamp};
use tokio_util::task::AbortOnDropHandle;

use crate::desk::{Desk, LATER_GLANCE};
use crate::retry::until_saved;

/// Time enough to answer a toast.
const AT_THE_DESK: Duration = Duration::from_secs(20);
const INTERVAL: Duration = Duration::from_millis(750);

pub async fn run(broker: Broker, desk: Desk) {
    let (mut feed, mut watched) = (broker.subscribe(), HashMap::new());
    let watch = |question: &Question| {
        let watching = watch(broker.clone(), desk.clone(), question.clone());
        let logged = async {
            watching.await.inspect_err(|error| tracing::warn!("could not release a hook: {error}"))
        };
        (question.id, AbortOnDropHandle::new(tokio::spawn(logged)))
    };
    let mut change = Change::Reset;
    loop {
        match change {
            Change::Question { interaction } if !interaction.is_pending() => {
                drop(watched.remove(&interaction.id))
            }
            Change::Question { interaction } if interaction.withholds_prompt => {
                watched.extend([watch(&interaction)])
            }
            Change::Reset => {
                let status = Some(QuestionStatus::Pending);
                let pending =
                    QuestionFilter { status, limit: usize::MAX, ..QuestionFilter::default() };
                let questions = broker.questions(pending).await.unwrap_or_default();
                watched = questions
                    .iter()
                    .filter(|question| question.withholds_prompt)
                    .map(watch)
                    .collect();
            }
            _ => {}
        }
        change = feed.next().await.change;
    }
}

async fn watch(broker: Broker, desk: Desk, question: Question) -> Result<()> {
    let seat = broker.card(question.notification_id).await?.notification.seat.clone();
    let mut hold = Hold { last_away: question.created_at, last_answerable: broker.now() };
    loop {
        let gaze = match &seat {
            Some(seat) => desk.gaze(seat, LATER_GLANCE).await,
            None => Gaze::Elsewhere,
        };
        let presence = desk.presence().await;
        let is_answerable = broker.can_answer(question.notification_id).await?;
        if let Some(reason) = hold.reason_to_end(&gaze, presence, is_answerable, broker.now()) {
            return until_saved(|| broker.release_hook(question.id, reason)).await;
        }
        tokio::time::sleep(INTERVAL).await;
    }
}

struct Hold {
    /// Or when it began.
    last_away: Timestamp,
    last_answerable: Timestamp,
}

impl Hold {
    /// A surface is gone for a moment when its page reloads, or when the broker restarts.
    const RECONNECTING: Duration = Duration::from_secs(3);

    fn reason_to_end(
        &mut self,
        gaze: &Gaze,
        presence: Presence,
        is_answerable: bool,
        now: Timestamp,
    ) -> Option<&'static str> {
        // On a server, someone whose tmux shows the very pane is probably in front of it.
        if presence.is_away() && !(presence == Presence::Headless && *gaze == Gaze::Possibly) {
            self.last_away = now;
        }
        if is_answerable {
            self.last_answerable = now;
        }
        if *gaze == Gaze::Looking {
            Some("you were looking at it")
        } else if now.since(self.last_answerable) >= Self::RECONNECTING {
            Some("nothing was left to answer through")
        } else {
            (now.since(self.last_away) >= AT_THE_DESK)
                .then_some("you were at the desk for 20 s without answering")
        }
    }
}

#[cfg(test)]
mod tests {
    use Presence::*;

    use super::*;

    /// The second at which the hold ends, if it does within an hour.
    fn end(gaze: Gaze, presence: fn(u64) -> Presence, answerable_until: u64) -> Option<u64> {
        let start = Timestamp::from_micros(0);
        let mut hold = Hold { last_away: start, last_answerable: start };
        (0..3600).find(|second| {
            let now = start + Duration::from_secs(*second);
            hold.reason_to_end(&gaze, presence(*second), *second <= answerable_until, now).is_some()
        })
    }

    #[test]
    fn the_wait_follows_where_the_person_is() {
        const EVER: u64 = u64::MAX;
        assert_eq!(end(Gaze::Looking, |_| AtDesk, EVER), Some(0));
        assert_eq!(end(Gaze::Elsewhere, |_| AtDesk, EVER), Some(20));
        assert_eq!(end(Gaze::Elsewhere, |_| Unknown, EVER), Some(20));
        assert_eq!(end(Gaze::Away, |_| Locked, EVER), None);
        assert_eq!(end(Gaze::Elsewhere, |_| Headless, EVER), None);
        assert_eq!(end(Gaze::Possibly, |_| Headless, EVER), Some(20));
        assert_eq!(
            end(Gaze::Elsewhere, |second| if second <= 600 { Idle } else { AtDesk }, EVER),
            Some(620)
        );
        assert_eq!(end(Gaze::Elsewhere, |_| Headless, 100), Some(103));
    }
}
