use agentnotify_model::MINUTE;
use agentnotify_model::timer::TimerDraft;

use super::*;

#[tokio::test]
async fn each_firing_alerts_anew_and_closes_the_last() {
    let mut f = Fixture::new();
    let (every, message) = (Some("60s".to_owned()), "Stretch".to_owned());
    let draft = TimerDraft { me: true, every, message, ..TimerDraft::default() };
    f.broker.add_timer(Requester::local(CallerRole::Agent), draft, None).await.unwrap();
    for _ in 0..2 {
        f.advance(MINUTE);
        f.broker.fire_due_timers().await.unwrap();
    }
    assert_eq!(f.rows().await, ["Stretch resolved", "Stretch active"]);
    let is_alert = |change: &Change| matches!(change, Change::Created(card) if card.is_alert);
    assert_eq!(f.changes().into_iter().filter(is_alert).count(), 2);
}
