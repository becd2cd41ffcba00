//! A module that exists only here, to show that the core needs to know none.

use agentnotify_broker::{CallerRole, SystemClock};
use agentnotify_model::agent::Registration;
use agentnotify_model::inbox::{Addressee, ReadRequest};
use agentnotify_native::keychain::SystemKeychain;
use agentnotify_platform::DataDir;
use agentnotify_sources::{BoxFuture, SourceContext, SourceModule};
use serde_json::{Value, from_value, json};
use tokio_util::task::AbortOnDropHandle;

use super::*;

struct Weather;

impl SourceModule for Weather {
    fn schema(&self) -> HostSchema {
        let arguments = json!([{"name": "town", "type": "string", "required": true}, {"name": "above", "type": "number", "required": false}]);
        let template = json!({"templateId": "weather.heat", "label": "", "description": "", "usage": "weather heat TOWN", "arguments": arguments});
        let stream = json!({
            "streamKind": "readings", "sourceType": "weather", "isLocal": false,
            "configFields": [], "metadataFields": [], "eventVariantExamples": [], "payloadExamples": [],
        });
        from_value(json!({
            "hostType": "weather", "defaultKey": "free", "isBilled": false, "configFields": [], "streams": [stream], "templates": [template],
        }))
        .unwrap()
    }

    fn parse_arguments(
        &self,
        _: &str,
        words: &[String],
    ) -> std::result::Result<Object, ValidationError> {
        Ok(words.iter().map(|town| ("town".to_owned(), json!(town))).collect())
    }

    /// Without `above`, its second filter is no expression.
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
        let streams = json!([{"streamKind": "readings", "streamKey": arguments["town"]}]);
        Ok(from_value(json!({"host": {"hostType": "weather", "hostKey": "free"}, "streams": streams, "subscriptions": subscriptions})).unwrap())
    }

    fn check_stream(
        &self,
        _: &str,
        key: &str,
        _: &Object,
    ) -> std::result::Result<String, ValidationError> {
        Ok(key.to_lowercase())
    }

    fn run<'a>(&'a self, station: &'a dyn SourceContext) -> BoxFuture<'a, ()> {
        Box::pin(async move {
            loop {
                let events = [20, 35, 99].map(|degrees| {
                    let draft = json!({"nativeId": degrees.to_string(), "eventVariant": "reading", "metadata": {"degrees": degrees}});
                    from_value::<agentnotify_model::follow::EventDraft>(draft).unwrap().into_event(station.now()).unwrap()
                });
                for duty in station.poll_jobs().await {
                    let harvest = agentnotify_model::follow::EventBatch {
                        events: events.to_vec(),
                        checkpoint: json!(1),
                        audience: agentnotify_model::follow::Audience::public(),
                        recaps: Vec::new(),
                    };
                    station.commit(&duty.stream.source_id, harvest).await.unwrap();
                }
                station.next_signal().await;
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
async fn a_new_module_brings_its_template_and_a_bad_plan_changes_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let (broker, following) = open(&folder);
    let _running = AbortOnDropHandle::new(tokio::spawn(following.clone().run()));
    let (asker, agent_id) = (Requester::local(CallerRole::Agent), "a".parse().ok());
    let registration =
        Registration { agent_id: agent_id.clone(), detached: true, ..Registration::default() };
    broker.register(registration, CallerRole::Agent).await.unwrap();
    let follow = |args: Value| {
        following.follow(
            asker.clone(),
            from_value(json!({"agentId": "a", "words": ["weather", "heat", "Oslo"], "args": args}))
                .unwrap(),
        )
    };

    for bad in [json!({}), json!({"above": "warm"}), json!({"below": 1})] {
        assert!(matches!(follow(bad).await, Err(BrokerError::Invalid(_))));
    }
    assert!(broker.hosts().await.unwrap().is_empty() && broker.streams().await.unwrap().is_empty());

    let followed = follow(json!({"above": "30"})).await.unwrap();
    following.poll(&asker, followed.streams[0].source_id.clone().unwrap()).await.unwrap();
    let reading = ReadRequest {
        addressee: Addressee { agent_id, ..Addressee::default() },
        ..ReadRequest::default()
    };
    let entries = broker.read_inbox(asker, reading).await.unwrap().entries;
    let got = entries.iter().map(|entry| (&*entry.source_native_id, entry.subscription_ids.len()));
    assert_eq!(Vec::from_iter(got), [("35", 1), ("99", 2)]);
}

#[tokio::test]
async fn a_host_that_was_removed_during_a_burst_is_no_longer_served() {
    let folder = tempfile::tempdir().unwrap();
    let (broker, following) = open(&folder);
    let operator = Requester::local(CallerRole::Operator);
    let draft = from_value(json!({"hostType": "weather", "hostKey": "free"})).unwrap();
    let host = following.add_host(operator.clone(), draft).await.unwrap();
    let mut running = Box::pin(following.clone().run());
    // Each task holds the network.
    let without_tasks = Arc::strong_count(&following.network);
    let mut run_until_there_are = async |tasks: usize| {
        for _ in 0..3000 {
            let _ = tokio::time::timeout(Duration::from_millis(10), &mut running).await;
            if Arc::strong_count(&following.network) == without_tasks + tasks {
                return;
            }
        }
        panic!("there were never {tasks} tasks");
    };
    run_until_there_are(1).await;
    broker.remove_host(operator, host.host_id).await.unwrap();
    (0..10_000).for_each(|_| broker.publish_channels_change());
    run_until_there_are(0).await;
}
