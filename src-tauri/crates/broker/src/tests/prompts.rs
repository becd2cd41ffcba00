use agentnotify_model::channel::{Channel, ChannelTraits, PhoneInput};
use agentnotify_model::outbox::{DeliveryErrorCode, DeliveryReceipt};
use agentnotify_model::question::{Answer, QuestionDraft, Reply};
use agentnotify_model::{HOUR, MINUTE, Question};

use super::*;

impl Fixture {
    async fn phone(&self, name: &str, include_message: bool) -> Channel {
        let traits = ChannelTraits { answers: true, ..ChannelTraits::default() };
        self.channel(name, traits, json!({"includeMessage": include_message})).await
    }

    async fn ask_to_run(&self, command: &str) -> Question {
        let choices =
            [json!({"id": "allow", "label": "Allow"}), json!({"id": "deny", "label": "Deny"})];
        let body = json!({"kind": "permission", "prompt": command, "key": "k", "choices": choices});
        let draft = QuestionDraft::from_json(&body).unwrap();
        self.broker.ask(draft, None, Origin::default()).await.unwrap().0
    }

    /// Delivers the next question as `message`, and returns its buttons' tickets.
    async fn deliver(&self, phone: &Channel, message: &str) -> Vec<String> {
        let parcel = self.claim(phone, true).await.unwrap();
        let acceptance = DeliveryReceipt { status: None, message_id: Some(message.to_owned()) };
        self.broker.finish_delivery_attempt(parcel.id, Ok(acceptance)).await.unwrap();
        parcel.question.unwrap().buttons.into_iter().map(|button| button.ticket).collect()
    }

    /// The choice that it decided, if any.
    async fn tap(&self, phone: &Channel, ticket: &str) -> Option<String> {
        let heard = self
            .broker
            .answer_from_phone(phone.id, PhoneInput::Tap { ticket: ticket.to_owned() })
            .await;
        heard.ok()?.response?.choice_id
    }
}

#[tokio::test]
async fn a_phone_gets_no_secret_and_no_allow_for_a_mask_that_could_hide_code() {
    for (command, shown, labels) in [
        ("PGPASSWORD=hunter2 psql", "PGPASSWORD=[masked] psql", &["Allow", "Deny"][..]),
        ("psql -c 'UPDATE users SET password=hunter2'", "psql -c 'UPDATE", &["Deny"]),
        ("REQUIRE_PASSWORD=disabled ./run", "REQUIRE_PASSWORD=disabled ./run", &["Allow", "Deny"]),
        ("TOKEN='hunter2; reboot' ./run", "TOKEN='[masked]' ./run\n\nWhat is masked", &["Deny"]),
    ] {
        let fixture = Fixture::new();
        let phone = fixture.phone("phone", true).await;
        fixture.ask_to_run(command).await;
        let parcel = fixture.claim(&phone, true).await.unwrap();
        assert!(!format!("{parcel:?}").contains("hunter2"), "{parcel:?}");
        let ask = parcel.question.unwrap();
        assert!(ask.text.starts_with(shown), "{}", ask.text);
        assert_eq!(Vec::from_iter(ask.buttons.iter().map(|button| &button.label)), labels);
    }
}

#[tokio::test]
async fn a_secret_in_the_rule_of_always_takes_away_only_that_button() {
    let fixture = Fixture::new();
    let phone = fixture.phone("phone", true).await;
    let body = json!({"kind": "permission", "prompt": "TOKEN=abc make", "choices": [
        {"id": "allow", "label": "Allow"},
        {"id": "always", "label": "Always", "detail": "Allow Bash(TOKEN=abc make) from now on"},
        {"id": "deny", "label": "Deny"},
    ]});
    let draft = QuestionDraft::from_json(&body).unwrap();
    fixture.broker.ask(draft, None, Origin::default()).await.unwrap();
    let ask = fixture.claim(&phone, true).await.unwrap().question.unwrap();
    assert_eq!(Vec::from_iter(ask.buttons.iter().map(|button| &button.label)), ["Allow", "Deny"]);
}

#[tokio::test]
async fn a_question_that_differs_only_in_its_secret_is_another_question() {
    let fixture = Fixture::new();
    let first = fixture.ask_to_run("TOKEN=one ./run").await;
    assert_eq!(fixture.ask_to_run("TOKEN=one ./run").await.id, first.id);
    let second = fixture.ask_to_run("TOKEN=two ./run").await;
    assert_ne!(second.id, first.id);
    // No guess at the secret can be checked against it.
    assert_eq!(second.request_digest, first.request_digest);
}

#[tokio::test]
async fn an_answers_secret_waits_an_hour_for_its_asker() {
    let fixture = Fixture::new();
    let draft = QuestionDraft::from_json(&json!({"kind": "text", "prompt": "Which?"})).unwrap();
    let (question, _) = fixture.broker.ask(draft, None, Origin::default()).await.unwrap();
    let reply = Reply { text: Some("TOKEN=abc".into()), ..Reply::default() };
    let answer = Answer::for_question(&question, "r".into(), reply, "cli");
    fixture.broker.respond(question.id, answer, CallerRole::Operator).await.unwrap();
    let erased_at = fixture.clock.now() + HOUR;
    assert_eq!(fixture.broker.expire_questions().await.unwrap(), Some(erased_at));

    for (time, text) in [(HOUR - MINUTE, "TOKEN=abc"), (MINUTE, "TOKEN=[masked]")] {
        fixture.advance(time);
        fixture.broker.expire_questions().await.unwrap();
        let response = fixture.broker.question(question.id).await.unwrap().response;
        assert_eq!(response.unwrap().text.unwrap(), text);
    }
}

#[tokio::test]
async fn a_tap_works_once_and_only_on_its_own_channel() {
    let fixture = Fixture::new();
    let (phone, other) = (fixture.phone("phone", true).await, fixture.phone("other", true).await);
    fixture.ask_to_run("ls").await;
    let (tickets, others) =
        (fixture.deliver(&phone, "1").await, fixture.deliver(&other, "1").await);
    let forged = format!("{}{}", &tickets[0][..32], &others[0][32..]);
    for ticket in [&others[0], &forged, &tickets[0][..32], "allow", "", "é"] {
        assert_eq!(fixture.tap(&phone, ticket).await, None, "{ticket}");
    }
    let words = PhoneInput::Text { reply_to: "1".into(), text: "allow".into() };
    assert!(fixture.broker.answer_from_phone(phone.id, words).await.is_err());

    assert_eq!(fixture.tap(&phone, &tickets[1]).await.unwrap(), "deny");
    for (channel, ticket) in [(&phone, &tickets[1]), (&phone, &tickets[0]), (&other, &others[0])] {
        assert_eq!(fixture.tap(channel, ticket).await, None);
    }
    let retractions = fixture.broker.due_retractions(other.id).await.unwrap();
    assert_eq!(retractions[0].resolution, "Answered through sample: Deny");
}

#[tokio::test]
async fn a_tap_on_a_replaced_or_expired_question_decides_nothing() {
    let fixture = Fixture::new();
    let phone = fixture.phone("phone", true).await;
    fixture.ask_to_run("ls").await;
    let first = fixture.deliver(&phone, "1").await;
    let question = fixture.ask_to_run("rm -r build").await;
    let second = fixture.deliver(&phone, "2").await;
    assert_eq!(fixture.tap(&phone, &first[0]).await, None);
    assert!(fixture.broker.question(question.id).await.unwrap().is_pending());
    fixture.advance(HOUR);
    assert_eq!(fixture.tap(&phone, &second[0]).await, None);
}

#[tokio::test]
async fn the_buttons_of_an_attempt_that_seemed_to_fail_still_work() {
    let fixture = Fixture::new();
    let phone = fixture.phone("phone", true).await;
    fixture.ask_to_run("ls").await;
    let first = fixture.claim(&phone, true).await.unwrap();
    fixture
        .broker
        .finish_delivery_attempt(first.id, Err(DeliveryErrorCode::Timeout.transient()))
        .await
        .unwrap();
    fixture.advance(MINUTE);
    fixture.deliver(&phone, "2").await;
    assert_eq!(
        fixture.tap(&phone, &first.question.unwrap().buttons[0].ticket).await.unwrap(),
        "allow"
    );
}

#[tokio::test]
async fn a_phone_counts_as_a_surface_only_for_questions_that_reach_it() {
    let fixture = Fixture::new();
    let phone = fixture.phone("phone", false).await;
    let card = fixture.ask_to_run("ls").await.notification_id;
    assert!(
        !fixture.broker.surfaces().can_answer_anywhere()
            && !fixture.broker.can_answer_notification(card).await.unwrap()
    );

    let parcel = fixture.claim(&phone, true).await.unwrap();
    assert_eq!((parcel.question, parcel.payload.message), (None, None));
    fixture.broker.change_route("phone".into(), json!({"includeMessage": true})).await.unwrap();
    assert!(
        fixture.broker.surfaces().can_answer_anywhere()
            && fixture.broker.can_answer_notification(card).await.unwrap()
    );
    fixture
        .broker
        .finish_delivery_attempt(parcel.id, Err(DeliveryErrorCode::Unauthorized.permanent()))
        .await
        .unwrap();
    assert!(!fixture.broker.can_answer_notification(card).await.unwrap());
}
