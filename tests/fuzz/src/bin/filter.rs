//! Subscriptions' filters: the input as an expression, as a text within one, and as a subset.

#![no_main]

use agentnotify_model::Invalid;
use agentnotify_model::follow::{Filter, Subject};
use libfuzzer_sys::fuzz_target;
use serde_json::{Value, json};

fuzz_target!(|text: &str| {
    expression(text);
    literal(text);
    if let Ok(json) = serde_json::from_str::<Value>(text) {
        assert_ne!(matches(json!({"payload": json}), &json), Ok(false), "it is its own subset");
    }
});

fn expression(text: &str) {
    let payload = json!({"n": 5, "big": u64::MAX, "text": "a/b.rs", "list": [1, "a", [2], {}]});
    let holds = |expr: String| matches(json!({"expr": expr}), &payload);
    let value = match holds(text.to_owned()) {
        Ok(value) => value,
        Err(reason) => return assert!(reason.to_string().chars().count() < 500, "{reason}"),
    };
    // These can be refused, for being too long or too deep.
    for same in [format!("({text})"), format!("!!({text})"), format!("true && ({text}) || false")] {
        assert_ne!(holds(same), Ok(!value));
    }
    assert!(!value || holds(format!("!({text})")) != Ok(true), "it and its opposite both hold");
}

fn literal(text: &str) {
    let quoted = format!("'{}'", text.replace('\\', r"\\").replace('\'', r"\'"));
    let mut tests = vec![format!("payload == {quoted}"), format!("{quoted} in payload")];
    tests.extend((text.len() < 200).then(|| format!("glob(payload, {quoted})")));
    for expr in tests.iter().filter(|expr| expr.len() < Filter::MAX_EXPR_CHARS / 2) {
        assert_eq!(matches(json!({"expr": expr}), &json!(text)), Ok(true), "{expr}");
    }
}

fn matches(filter: Value, payload: &Value) -> Result<bool, Invalid> {
    let metadata = json!({"author": "bot", "labels": ["bug"]});
    Ok(Filter::parse(&filter)?.matches(&Subject {
        metadata: metadata.as_object().unwrap(),
        payload,
        event_variant: "PullRequestReviewEvent.created",
        source_type: "github",
        source_key: "acme/shop",
    }))
}
