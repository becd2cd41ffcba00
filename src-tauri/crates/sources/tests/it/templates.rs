//! Tests the event providers' templates, and their validation of words and settings. A template is
//! a form of `follow`, such as `github pr`.

use agentnotify_broker::Filter;
use agentnotify_model::ValidationError;
use agentnotify_model::follow::{Object, TemplatePlan};
use agentnotify_sources::MODULES;
use serde_json::{Value, json};

use crate::rig::module;

/// Parses a template's words, and expands them into its plan.
fn plan(template_id: &str, words: &[&str]) -> Result<TemplatePlan, ValidationError> {
    let module = module(template_id.split_once('.').unwrap().0);
    let words: Vec<_> = words.iter().map(ToString::to_string).collect();
    module.expand_template(template_id, &module.parse_arguments(template_id, &words)?)
}

fn object(json: Value) -> Object {
    serde_json::from_value(json).unwrap()
}

#[test]
fn a_pull_request_with_ci_is_two_subscriptions_that_end_with_it() {
    let subscription = |stream, metadata: Value| {
        json!({
            "streamRef": stream, "filter": {"metadata": metadata},
            "trackedResourceRef": "repo:acme/shop:pr:167", "cleanupPolicy": {"mode": "on_terminal"},
        })
    };
    let expected = json!({
        "host": {"hostType": "github", "hostKey": "auth:github-default"},
        "streams": [
            {"streamKind": "repo_events", "streamKey": "acme/shop"},
            {"streamKind": "ci_runs", "streamKey": "acme/shop"},
        ],
        "subscriptions": [
            subscription("repo_events", json!({"number": 167, "isPullRequest": true})),
            subscription("ci_runs", json!({"pullRequestNumbers": [167]})),
        ],
    });
    assert_eq!(json!(plan("github.pr", &["--with-ci", "Acme/Shop", "#167"]).unwrap()), expected);
}

#[test]
fn every_templates_usage_gives_a_plan_that_its_module_accepts() {
    let mut ids = Vec::new();
    for module in MODULES {
        for template in module.schema().templates {
            let usage = template.usage.replace("NUMBER", "1").replace(['[', ']'], "");
            // Skip the provider and the template's name.
            let words: Vec<_> = usage.split(' ').skip(2).collect();
            let plan = plan(&template.template_id, &words).unwrap();
            assert_eq!(plan.host.host_key, module.schema().default_key);
            for (stream, subscription) in plan.streams.iter().zip(&plan.subscriptions) {
                let key =
                    module.check_stream(&stream.stream_kind, &stream.stream_key, &Object::new());
                assert_eq!(key.as_ref(), Ok(&stream.stream_key));
                Filter::parse(&subscription.filter).unwrap();
            }
            ids.push(template.template_id);
        }
    }
    assert_eq!(
        ids.join(" "),
        "github.repo github.pr github.issue x.recent_search x.filtered_stream"
    );
}

#[test]
fn bad_words_are_refused() {
    for (template_id, words, part) in [
        ("github.repo", &["shop"][..], "OWNER/REPO"),
        ("github.repo", &["acme/.."], "OWNER/REPO"),
        ("github.repo", &["acme/shop", "1"], "\"1\" has no place"),
        ("github.pr", &["acme/shop", "0"], "from 1 to"),
        ("github.issue", &["acme/shop", "1", "--with-ci"], "\"--with-ci\" has no place"),
        ("github.gist", &[], "no template"),
        ("x.recent_search", &["two", "words"], "in quotes"),
        ("x.recent_search", &[&"a".repeat(513)], "1 to 512 characters"),
        ("x.filtered_stream", &[" "], "1 to 1024 characters"),
        ("local_event.any", &[], "no template"),
    ] {
        let error = plan(template_id, words).unwrap_err().to_string();
        assert!(error.contains(part), "{part:?} is not in {error:?}");
    }
}

#[test]
fn settings_are_checked() {
    for (config, is_valid) in [
        (json!({"baseUrl": "http://127.0.0.1:8080/api/v3", "pollIntervalSecs": 1}), true),
        (json!({"pollIntervalSecs": 15}), true),
        (json!({"pollIntervalSecs": 1}), false),
        (json!({"pollIntervalSecs": 20.5}), false),
        (json!({"baseUrl": "https://me:word@example.org"}), false),
        (json!({"baseUrl": "https://example.org?a"}), false),
    ] {
        for host_type in ["github", "x"] {
            let checked = module(host_type).check_host(&object(config.clone()));
            assert_eq!(checked.is_ok(), is_valid, "{config}");
        }
    }
    for config in [json!({"eventTypes": ["PushEvent"]}), json!({"pollIntervalSecs": 0})] {
        assert!(
            module("github").check_stream("repo_events", "acme/shop", &object(config)).is_err()
        );
    }
    let local = |key| module("local_event").check_stream("events", key, &Object::new()).ok();
    assert_eq!([" builds ", "a\nb"].map(local), [Some("builds".into()), None]);
}
