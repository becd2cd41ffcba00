//! Fuzzes the filters that select a subscription's events, by using the input as an expression, as
//! a string within an expression, and as a subset (the members that an event must have).

#![no_main]

use agentnotify_broker::{Filter, FilterInput};
use agentnotify_model::ValidationError;
use libfuzzer_sys::fuzz_target;
use serde_json::{Value, json};

fuzz_target!(|text: &str| {
    check_expression(text);
    check_literal(text);
    if let Ok(json) = serde_json::from_str::<Value>(text) {
        assert_ne!(matches(json!({"payload": json}), &json), Ok(false), "it is its own subset");
    }
});

/// Checks that an expression is refused briefly, or agrees with its logically equal forms.
fn check_expression(text: &str) {
    let payload = json!({"n": 5, "big": u64::MAX, "text": "a/b.rs", "list": [1, "a", [2], {}]});
    let evaluate = |expr: String| matches(json!({"expr": expr}), &payload);
    let value = match evaluate(text.to_owned()) {
        Ok(value) => value,
        Err(reason) => return assert!(reason.to_string().chars().count() < 500, "{reason}"),
    };
    // These can be refused, for being too long or too deep.
    for same in [format!("({text})"), format!("!!({text})"), format!("true && ({text}) || false")] {
        assert_ne!(evaluate(same), Ok(!value));
    }
    assert!(!value || evaluate(format!("!({text})")) != Ok(true), "it and its opposite both hold");
}

/// Checks that any text, once quoted, equals itself, contains itself and matches itself as a glob.
fn check_literal(text: &str) {
    let quoted = format!("'{}'", text.replace('\\', r"\\").replace('\'', r"\'"));
    let mut tests = vec![format!("payload == {quoted}"), format!("{quoted} in payload")];
    if text.len() < 200 {
        tests.push(format!("glob(payload, {quoted})"));
    }
    for expr in tests.iter().filter(|expr| expr.len() < Filter::MAX_EXPR_CHARS / 2) {
        assert_eq!(matches(json!({"expr": expr}), &json!(text)), Ok(true), "{expr}");
    }
}

fn matches(filter: Value, payload: &Value) -> Result<bool, ValidationError> {
    let metadata = json!({"author": "bot", "labels": ["bug"]});
    Ok(Filter::parse(&filter)?.matches(&FilterInput {
        metadata: metadata.as_object().unwrap(),
        payload,
        event_variant: "PullRequestReviewEvent.created",
        source_type: "github",
        source_key: "acme/shop",
    }))
}
