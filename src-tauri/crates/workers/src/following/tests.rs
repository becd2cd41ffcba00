//! Tests `FollowService` with an event provider that exists only here, which shows that the broker
//! and the worker depend on no real provider. A *host* is a configured account at a provider.

use agentnotify_broker::{CallerRole, SystemClock};
use agentnotify_model::agent::Registration;
use agentnotify_model::follow::{Audience, EventBatch, EventDraft};
use agentnotify_model::inbox::{Addressee, ReadRequest};
use agentnotify_native::keychain::SystemKeychain;
use agentnotify_platform::DataDir;
use agentnotify_sources::{BoxFuture, SourceContext, SourceModule};
use serde_json::{Value, from_value, json};
use tokio_util::task::AbortOnDropHandle;

use super::*;

/// A provider whose one template, `weather heat TOWN`, follows readings of 20, 35 and 99 degrees.
struct Weather;

impl SourceModule for Weather {
    fn schema(&self) -> HostSchema {
        let template = json!({
            "templateId": "weather.heat",
            "label": "",
            "description": "",
            "usage": "weather heat TOWN",
            "arguments": [
                {"name": "town", "type": "string", "required": true},
                {"name": "above", "type": "number", "required": false},
            ],
        });
        let stream = json!({
            "streamKind": "readings",
            "sourceType": "weather",
            "isLocal": false,
            "configFields": [],
            "metadataFields": [],
            "eventVariantExamples": [],
            "payloadExamples": [],
        });
        let schema = json!({
            "hostType": "weather",
            "defaultKey": "free",
            "isBilled": false,
            "configFields": [],
            "streams": [stream],
            "templates": [template],
        });
        from_value(schema).unwrap()
    }

    fn parse_arguments(
        &self,
        _: &str,
        words: &[String],
    ) -> std::result::Result<Object, ValidationError> {
        Ok(words.iter().map(|town| ("town".to_owned(), json!(town))).collect())
    }

    /// Plans two subscriptions. Without the argument `above`, the second has an invalid filter.
    fn expand_template(
        &self,
        _: &str,
        arguments: &Object,
    ) -> std::result::Result<TemplatePlan, ValidationError> {
        let above = arguments.get("above").map(Value::to_string).unwrap_or_default();
        let subscriptions = [
            "metadata.degrees == 99".to_owned(),
            format!("metadata.degrees > {above}"),
        ]
        .map(
            |expr| json!({"streamRef": "readings", "filter": {"expr": expr}, "cleanupPolicy": {}}),
        );
        let plan = json!({
            "host": {"hostType": "weather", "hostKey": "free"},
            "streams": [{"streamKind": "readings", "streamKey": arguments["town"]}],
            "subscriptions": subscriptions,
        });
        Ok(from_value(plan).unwrap())
    }

    fn check_stream(
        &self,
        _: &str,
        key: &str,
        _: &Object,
    ) -> std::result::Result<String, ValidationError> {
        Ok(key.to_lowercase())
    }

    fn run<'a>(&'a self, context: &'a dyn SourceContext) -> BoxFuture<'a, ()> {
        Box::pin(async move {
            loop {
                let events = [20, 35, 99].map(|degrees| {
                    let draft = json!({
                        "nativeId": degrees.to_string(),
                        "eventVariant": "reading",
                        "metadata": {"degrees": degrees},
                    });
                    from_value::<EventDraft>(draft).unwrap().into_event(context.now()).unwrap()
                });
                for job in context.poll_jobs().await {
                    let batch = EventBatch {
                        events: events.to_vec(),
                        checkpoint: json!(1),
                        audience: Audience::public(),
                        recaps: Vec::new(),
                    };
                    context.commit(&job.stream.source_id, batch).await.unwrap();
                }
                context.next_signal().await;
            }
        })
    }
}

fn open(folder: &tempfile::TempDir) -> (Broker, FollowService) {
    let dir = DataDir::from_root(folder.path());
    let broker = Broker::open(&dir, Arc::new(SystemClock)).unwrap();
    let vault = Arc::new(Vault::new(&broker, Arc::new(SystemKeychain::for_data_dir(&dir))));
    let following = FollowService::new(Catalog(&[&Weather]), &broker, vault, Arc::default());
    (broker, following)
}

#[tokio::test]
async fn a_new_modules_template_can_be_followed_and_a_bad_plan_changes_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let (broker, following) = open(&folder);
    let _running = AbortOnDropHandle::new(tokio::spawn(following.clone().run()));
    let requester = Requester::local(CallerRole::Agent);
    let agent_id = "a".parse().ok();
    let registration =
        Registration { agent_id: agent_id.clone(), detached: true, ..Registration::default() };
    broker.register(registration, CallerRole::Agent).await.unwrap();
    let follow = |args: Value| {
        following.follow(
            requester.clone(),
            from_value(json!({"agentId": "a", "words": ["weather", "heat", "Oslo"], "args": args}))
                .unwrap(),
        )
    };

    // An invalid filter, a wrong type and an unknown argument each create nothing.
    for bad in [json!({}), json!({"above": "warm"}), json!({"below": 1})] {
        assert!(matches!(follow(bad).await, Err(BrokerError::Invalid(_))));
    }
    assert!(broker.hosts().await.unwrap().is_empty() && broker.streams().await.unwrap().is_empty());

    // With a valid argument, each reading arrives once, and names the subscriptions that matched.
    let followed = follow(json!({"above": "30"})).await.unwrap();
    following.poll(&requester, followed.streams[0].source_id.clone().unwrap()).await.unwrap();
    let request = ReadRequest {
        addressee: Addressee { agent_id, ..Addressee::default() },
        ..ReadRequest::default()
    };
    let entries = broker.read_inbox(requester, request).await.unwrap().entries;
    let matched =
        entries.iter().map(|entry| (&*entry.source_native_id, entry.subscription_ids.len()));
    assert_eq!(Vec::from_iter(matched), [("35", 1), ("99", 2)]);
}

#[tokio::test]
async fn a_removed_hosts_task_stops_even_if_the_feed_overflows() {
    let folder = tempfile::tempdir().unwrap();
    let (broker, following) = open(&folder);
    let operator = Requester::local(CallerRole::Operator);
    let draft = from_value(json!({"hostType": "weather", "hostKey": "free"})).unwrap();
    let host = following.add_host(operator.clone(), draft).await.unwrap();
    let mut running = Box::pin(following.clone().run());
    // Each task holds a reference to the network, so the reference count gives the number of tasks.
    let without_tasks = Arc::strong_count(&following.network);
    let mut run_until_task_count_is = async |tasks: usize| {
        for _ in 0..3000 {
            let _ = tokio::time::timeout(Duration::from_millis(10), &mut running).await;
            if Arc::strong_count(&following.network) == without_tasks + tasks {
                return;
            }
        }
        panic!("there were never {tasks} tasks");
    };
    run_until_task_count_is(1).await;

    // So many changes follow the removal that the change feed overflows, and the worker sees only a
    // reset.
    broker.remove_host(operator, host.host_id).await.unwrap();
    for _ in 0..10_000 {
        broker.publish_channels_change();
    }
    run_until_task_count_is(0).await;
}
