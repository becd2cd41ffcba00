use agentnotify_model::question::{Answer, QuestionDraft, QuestionStatus, Reply};
use agentnotify_model::{HOUR, MINUTE, Question};

use super::*;

async fn ask(f: &Fixture, prompt: &str) -> (Question, bool) {
    let draft = QuestionDraft::from_json(&json!({"kind": "text", "prompt": prompt, "key": "k"}));
    f.broker.ask(draft.unwrap(), None, Origin::default()).await.unwrap()
}

async fn status(f: &Fixture, question: &Question) -> QuestionStatus {
    f.broker.question(question.id).await.unwrap().status
}

#[tokio::test]
async fn a_key_reuses_the_same_question_and_supersedes_another() {
    let f = Fixture::new();
    let (first, _) = ask(&f, "a").await;
    f.advance(MINUTE);
    assert_eq!(ask(&f, "a").await, (first.clone(), false));

    let (second, is_new) = ask(&f, "b").await;
    assert!(is_new && second.notification_id == first.notification_id);
    assert_eq!(status(&f, &first).await, QuestionStatus::Superseded);
    assert_eq!(f.broker.card(second.notification_id).await.unwrap().notification.message, "b");
}

#[tokio::test]
async fn a_question_adopts_its_keys_notification_and_they_end_together() {
    let f = Fixture::new();
    let sent = f.send(json!({"title": "mine", "key": "k"})).await;
    let (question, _) = ask(&f, "a").await;
    f.send(json!({"title": "mine", "key": "k", "type": "success"})).await;
    assert_eq!((question.notification_id, f.broker.summary().await.unwrap().waiting), (sent.id, 1));
    let reply = Reply { text: Some("yes".into()), ..Reply::default() };
    f.broker
        .respond(
            question.id,
            Answer::for_question(&question, "r".into(), reply, "test"),
            CallerRole::Agent,
        )
        .await
        .unwrap();
    assert_eq!(f.rows().await, ["mine resolved"]);

    let (question, _) = ask(&f, "a").await;
    let mut waiter = f.broker.register_waiter(question.id, false);
    f.broker.set_status(question.notification_id.to_string(), Status::Dismissed).await.unwrap();
    assert_eq!(waiter.wait_until_settled().await.unwrap().status, QuestionStatus::Cancelled);
}

#[tokio::test]
async fn every_read_applies_expiry() {
    let f = Fixture::new();
    let (question, _) = ask(&f, "a").await;
    f.advance(HOUR);
    assert_eq!(status(&f, &question).await, QuestionStatus::Expired);
    assert_eq!(f.rows().await, ["An agent has a question resolved"]);
    assert!(f.broker.answer_with_choice(question.id, "a".into(), "toast").await.is_err());
}

#[tokio::test]
async fn it_is_abandoned_only_by_its_last_holder() {
    let f = Fixture::new();
    let (question, _) = ask(&f, "a").await;
    let holder = f.broker.register_waiter(question.id, true);
    f.broker.handle_holder_exit(question.id).await.unwrap();
    f.broker.cancel_question(question.id, true).await.unwrap();
    assert_eq!(status(&f, &question).await, QuestionStatus::Pending);
    drop(holder);
    f.broker.handle_holder_exit(question.id).await.unwrap();
    assert_eq!(status(&f, &question).await, QuestionStatus::Cancelled);
}
