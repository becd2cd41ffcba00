//! What still works once the clock has been set back.

use agentnotify_model::agent::Registration;
use agentnotify_model::inbox::MessageRequest;
use agentnotify_model::question::{QuestionDraft, QuestionStatus};
use agentnotify_model::{DAY, Scope};

use super::*;

#[tokio::test]
async fn clearing_takes_what_seems_to_lie_ahead() {
    let f = Fixture::new();
    f.send(json!({"title": "a"})).await;
    f.rewind(DAY);
    assert_eq!(f.broker.clear_notifications(false).await.unwrap(), 1);
}

#[tokio::test]
async fn a_question_that_nobody_holds_is_withdrawn() {
    let f = Fixture::new();
    let draft = json!({"kind": "text", "prompt": "a", "needs_holder": true});
    let draft = QuestionDraft::from_json(&draft).unwrap();
    let (question, _) = f.broker.ask(draft, None, Origin::default()).await.unwrap();
    f.rewind(DAY);
    f.broker.close_unheld_questions(Scope::Api, Duration::from_secs(10)).await.unwrap();
    assert_eq!(f.broker.question(question.id).await.unwrap().status, QuestionStatus::Cancelled);
}

#[tokio::test]
async fn an_agent_is_woken_without_waiting_for_the_clock_to_catch_up() {
    let f = Fixture::new();
    let registration = Registration {
        agent_id: "a".parse().ok(),
        webhook_url: Some("http://127.0.0.1:9".to_owned()),
        ..Registration::default()
    };
    f.broker.register(registration, CallerRole::Operator).await.unwrap();
    // The second is held back by the lease of the first, too.
    for _ in 0..2 {
        let message = MessageRequest { message: "m".to_owned(), sender: None, caller: None };
        let asker = Requester::local(CallerRole::Agent);
        f.broker.send_message(asker, "a".parse().unwrap(), message, None).await.unwrap();
        assert!(f.broker.due_wake_ups(Vec::new()).await.unwrap().0.is_empty());
        f.rewind(DAY);
        let (mut due, _) = f.broker.due_wake_ups(Vec::new()).await.unwrap();
        f.broker.record_wake_up(due.pop().unwrap(), Ok(())).await.unwrap();
    }
}
