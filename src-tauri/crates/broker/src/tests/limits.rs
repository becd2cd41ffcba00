//! Tests the limits on live agents and pending questions, from which local hooks are exempt.

use agentnotify_model::Scope;
use agentnotify_model::agent::{Activity, Agent, Registration};
use agentnotify_model::question::QuestionDraft;
use agentnotify_model::remote::KeyNamespace;
use agentnotify_platform::random;

use super::*;
use crate::sender::Sender;

#[tokio::test]
async fn a_full_registry_accepts_new_agents_only_from_local_hooks() {
    let fixture = Fixture::new();

    // Fill the registry to one below its limit.
    let fill = fixture.broker.transact(|tx| {
        for number in 1..crate::agents::MAX_LIVE {
            tx.db.save_agent(&Agent::new(format!("a{number}").parse()?, None, tx.now))?;
        }
        Ok(())
    });
    fill.await.unwrap();
    let register = |id: &str| {
        let detached = Registration { detached: true, ..Registration::default() };
        fixture
            .broker
            .register(Registration { agent_id: id.parse().ok(), ..detached }, CallerRole::Agent)
    };
    register("last").await.unwrap();
    // A new agent is refused now, but a known one can register again.
    let refusal = register("more").await.unwrap_err().to_string();
    assert!(refusal.contains("at most 10000 agents"), "{refusal}");
    register("last").await.unwrap();

    // An agent that a local hook reports is still accepted.
    let hook = fixture.broker.transact(|tx| {
        let agent = Agent::new("hooked".parse()?, None, tx.now);
        tx.save_agent(&mut Agent { activity: Some(Activity::new(tx.now)), ..agent })
    });
    hook.await.unwrap();
}

#[tokio::test]
async fn at_the_limit_of_pending_questions_only_local_hooks_can_ask() {
    let fixture = Fixture::new();
    let draft = || QuestionDraft::from_json(&json!({"kind": "text", "prompt": "Why?"})).unwrap();
    let ask = || fixture.broker.ask(draft(), None, Origin::default());
    let (first, _) = ask().await.unwrap();

    // Fill the store to one below the limit, with copies of the first question.
    let fill = fixture.broker.transact(move |tx| {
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
    fixture.broker.transact(move |tx| tx.ask(draft(), None, &hook)).await.unwrap();
}
