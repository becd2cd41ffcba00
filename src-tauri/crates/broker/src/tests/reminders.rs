//! Tests reminders: timers that notify the user instead of an agent.

use agentnotify_model::MINUTE;
use agentnotify_model::timer::TimerDraft;

use super::*;

#[tokio::test]
async fn each_firing_alerts_again_and_resolves_the_previous_notification() {
    let mut fixture = Fixture::new();
    let every = Some("60s".to_owned());
    let message = "Stretch".to_owned();
    let draft = TimerDraft { me: true, every, message, ..TimerDraft::default() };
    fixture.broker.add_timer(Requester::local(CallerRole::Agent), draft, None).await.unwrap();
    for _ in 0..2 {
        fixture.advance(MINUTE);
        fixture.broker.apply_timer_and_follow_deadlines().await.unwrap();
    }
    assert_eq!(fixture.rows().await, ["Stretch resolved", "Stretch active"]);
    let is_alert = |change: &Change| matches!(change, Change::Created(card) if card.is_alert);
    assert_eq!(fixture.changes().into_iter().filter(is_alert).count(), 2);
}
