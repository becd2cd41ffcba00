use agentnotify_model::Scope;
use agentnotify_model::agent::{Activity, Agent, Registration};
use agentnotify_model::question::QuestionDraft;
use agentnotify_model::remote::KeyNamespace;
use agentnotify_platform::random;

use super::*;
use crate::attention::notifications::Sender;

#[tokio::test]
async fn a_full_registry_takes_only_this_machines_hooks() {
    let f = Fixture::new();
    let fill = f.broker.transact(|tx| {
        for number in 1..crate::agents::MAX_LIVE {
            tx.db.save_agent(&Agent::new(format!("a{number}").parse()?, None, tx.now))?;
        }
        Ok(())
    });
    fill.await.unwrap();
    let register = |id: &str| {
        let detached = Registration { detached: true, ..Registration::default() };
        f.broker.register(Registration { agent_id: id.parse().ok(), ..detached }, CallerRole::Agent)
    };
    register("last").await.unwrap();
    let refusal = register("more").await.unwrap_err().to_string();
    assert!(refusal.contains("at most 10000 agents"), "{refusal}");
    register("last").await.unwrap();
    let hook = f.broker.transact(|tx| {
        let agent = Agent::new("hooked".parse()?, None, tx.now);
        tx.save_agent(&mut Agent { activity: Some(Activity::new(tx.now)), ..agent })
    });
    hook.await.unwrap();
}

#[tokio::test]
async fn beyond_the_most_open_questions_only_this_machines_hooks_ask() {
    let f = Fixture::new();
    let draft = || QuestionDraft::from_json(&json!({"kind": "text", "prompt": "Why?"})).unwrap();
    let ask = || f.broker.ask(draft(), None, Origin::default());
    let (first, _) = ask().await.unwrap();
    let fill = f.broker.transact(move |tx| {
        for _ in 2..crate::attention::questions::MAX_PENDING {
            let id = random::question_id();
            tx.db.save_question(&agentnotify_model::Question { id, ..first.clone() })?;
        }
        Ok(())
    });
    fill.await.unwrap();
    ask().await.unwrap();
    let refusal = ask().await.unwrap_err().to_string();
    assert!(refusal.contains("10000 questions"), "{refusal}");
    let hook = Sender {
        namespace: KeyNamespace { scope: Scope::Hook, remote: None },
        ..Sender::default()
    };
    f.broker.transact(move |tx| tx.ask(draft(), None, &hook)).await.unwrap();
}
