//! What coding agents give their hooks, and the replies to each answer.

#![no_main]

use std::io::Read;

use agentnotify_fuzz::{mutate_json, now};
use agentnotify_hooks::protocol::{self, Heard, PROTOCOLS, Protocol};
use agentnotify_hooks::{payload, status_line};
use agentnotify_model::agent::{Identity, Place};
use agentnotify_model::hook::Event;
use agentnotify_model::question::{Answer, Content, DENY, QuestionDraft, Reply};
use agentnotify_model::{Draft, NotificationId, Question, QuestionId, Scope};
use libfuzzer_sys::{fuzz_mutator, fuzz_target};
use serde_json::{Value, json};

fuzz_mutator!(|data: &mut [u8], size: usize, max: usize, seed: u32| {
    mutate_json(data, size, max, seed)
});

fuzz_target!(|input: &[u8]| {
    let whole = payload::read(&mut &*input).ok();
    let (first, second) = input.split_at(input.len() / 2);
    assert_eq!(payload::read(&mut first.chain(second)).ok(), whole, "a pipe may cut it anywhere");
    let Some(mut payload) = whole else { return };
    for called_as in PROTOCOLS {
        if let Ok(Some((protocol, heard))) = protocol::hear(called_as, None, &payload) {
            is_fit_for_the_broker(&heard);
            replies(protocol, &payload, heard);
        }
    }
    // The status line would look at this file.
    payload["transcript_path"] = Value::Null;
    assert!(status_line::reading(&payload).is_none_or(|reading| !reading.windows.is_empty()));
});

fn is_fit_for_the_broker(Heard { event, session, cwd, .. }: &Heard) {
    assert_eq!(&serde_json::from_value::<Event>(json!(event)).unwrap(), event);
    let (mut caller, place) = (Identity::default(), Place { cwd: cwd.clone(), ..Place::default() });
    caller.runtime.session = session.clone();
    // The offline queue takes it in by the API's rules.
    event.draft(&caller, &place).map(|draft| Draft::from_json(&json!(draft), 0).unwrap());
}

fn replies(protocol: &Protocol, payload: &Value, heard: Heard) {
    let Event::Waiting(wait) = heard.event else { return };
    let questions: Vec<_> = wait.question.into_iter().chain(heard.further_questions).collect();
    let Some(first) = questions.first() else { return };
    assert_eq!((protocol.reply)(payload, &[]), None, "it decided without an answer");
    for pick in 0..first.choices.len().max(1) {
        let answered: Vec<_> = questions.iter().map(|content| answer(content, pick)).collect();
        let reply = (protocol.reply)(payload, &answered).expect("an answer was lost");
        if first.choices.get(pick).is_some_and(|choice| choice.id == DENY) {
            assert!(!reply.to_string().contains(r#":"allow""#), "a refusal became {reply}");
        }
    }
}

fn answer(content: &Content, pick: usize) -> Question {
    content.check().unwrap();
    let (id, card) = (QuestionId::from_bytes([0; 16]), NotificationId::from_bytes([0; 16]));
    let draft = QuestionDraft { content: content.clone(), ..QuestionDraft::default() };
    let mut question = draft.open(id, "nonce".into(), card, Scope::Hook, now());
    let reply = match content.choices.iter().cycle().nth(pick) {
        Some(choice) => Reply::choice(&choice.id),
        None => Reply { text: Some("yes".into()), ..Reply::default() },
    };
    question.answer(Answer::to(&question, "response".into(), reply, "fuzz"), now()).unwrap();
    question
}
