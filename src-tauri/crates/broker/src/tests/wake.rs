//! Tests how the outcome of a wake-up changes the agent's targets.

use agentnotify_model::agent::{AgentId, Registration};
use agentnotify_model::inbox::MessageRequest;
use agentnotify_model::wake::WakeError;

use super::*;

#[tokio::test]
async fn the_failure_of_a_replaced_webhook_leaves_its_replacement_as_it_is() {
    let fixture = Fixture::new();
    let broker = &fixture.broker;
    let id: AgentId = "a".parse().unwrap();
    let operator = || Requester::local(CallerRole::Operator);
    let registration =
        Registration { agent_id: Some(id.clone()), detached: true, ..Registration::default() };
    broker.register(registration, CallerRole::Operator).await.unwrap();
    let message = MessageRequest { message: "m".to_owned(), sender: None, caller: None };
    broker.send_message(operator(), id.clone(), message, None).await.unwrap();
    // Setting the clock back makes the wake-up due at once.
    fixture.rewind(agentnotify_model::DAY);

    let mut wake_ups = Vec::new();
    for name in ["old", "new"] {
        let url = format!("http://127.0.0.1:9/{name}");
        broker.add_webhook(operator(), id.clone(), url, None).await.unwrap();
        wake_ups.push(broker.due_wake_ups(Vec::new()).await.unwrap().0.remove(0));
    }

    let (old, new) = (&wake_ups[0], &wake_ups[1]);
    // The old webhook's failure neither takes the new one offline nor, later, brings it back.
    for (wake_up, is_offline) in [(old, false), (new, true), (old, true)] {
        let gone = WakeError::Offline("it answered 410".to_owned());
        broker.record_wake_up(wake_up.clone(), Err(gone)).await.unwrap();
        let id = id.clone();
        let agent = broker.transact(move |tx| Ok(tx.db.agent(&id)?)).await.unwrap().unwrap();
        assert_eq!(agent.webhook.unwrap().is_offline, is_offline);
    }
}
