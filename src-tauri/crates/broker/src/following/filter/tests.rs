//! Tests the filter language: subsets, expressions, evaluation errors and syntax errors.

use proptest::prelude::*;
use serde_json::json;

use super::*;

/// Returns whether the filter matches a sample event that has this metadata.
fn matches_metadata(filter: &Value, metadata: &Value) -> bool {
    Filter::parse(filter).unwrap().matches(&FilterInput {
        metadata: metadata.as_object().unwrap(),
        payload: &json!({"head": {"ref": "fix/cart/total"}, "files": [{"name": "a.rs"}]}),
        event_variant: "IssueCommentEvent.created",
        source_type: "github_repo",
        source_key: "acme/shop",
    })
}

/// Returns whether the filter matches the sample event, with metadata for all the cases below.
fn matches(filter: &Value) -> bool {
    let metadata = json!({
        "number": 167, "draft": false, "title": "Fix the cart's total", "labels": ["bug", "ui"],
        "id": 9_007_199_254_740_993_u64, "a.b": 1, "pattern": "^Fix", "long": "x".repeat(4097),
    });
    matches_metadata(filter, &metadata)
}

#[test]
fn a_subset_matches_by_value_list_and_path() {
    for (filter, expected) in [
        (json!(null), true),
        (json!({"metadata": {"number": 167.0, "draft": false}}), true),
        (json!({"metadata": {"number": 167, "draft": true}}), false),
        (json!({"metadata": {"number": "167"}}), false),
        // This differs from the event's id by 1, and equals it as a float.
        (json!({"metadata": {"id": 9_007_199_254_740_992_u64}}), false),
        (json!({"metadata": {"labels": "bug"}}), true),
        (json!({"metadata": {"number": [1, 167]}}), true),
        (json!({"metadata": {"number": [1, 2]}}), false),
        (json!({"metadata": {"labels": ["ui", "bug"]}}), true),
        (json!({"metadata": {"labels": ["ui", "docs"]}}), false),
        (json!({"metadata": {"a.b": 1, "missing": null}}), true),
        (json!({"metadata": {"missing": false}}), false),
        (json!({"payload": {"head.ref": "fix/cart/total", "files.0.name": "a.rs"}}), true),
        (json!({"payload": {"head": {"ref": "main"}}}), false),
        (json!({"payload": {"files": {"name": "a.rs"}}}), true),
        (json!({"metadata": {"number": 167}, "expr": "metadata.draft"}), false),
    ] {
        assert_eq!(matches(&filter), expected, "{filter}");
    }
}

#[test]
fn each_operator_and_function_evaluates_as_documented() {
    for expr in [
        "metadata.number == 167 && metadata.number != '167' && -1.5 < 0",
        "metadata.number >= 167 && metadata.number <= 167.0 && 'b' > 'a'",
        "true || false && false",
        "!((true || false) && false)",
        "'bug' in metadata.labels && 'cart' in metadata.title && 167 in [1, metadata.number]",
        "sourceType == 'github_repo' && sourceKey in ['acme/shop']",
        "startsWith(eventVariant, 'Issue') && endsWith(eventVariant, \".created\")",
        r"contains(metadata.title, 'cart\'s') && !contains(metadata.labels, 'b')",
        "exists(metadata.draft) && !exists(metadata.no.such) && metadata.no == null",
        "!startsWith(metadata.no, 'x') && !contains(metadata.no, 'x') && !(metadata.no > 1)",
        "(metadata.no || 'none') == 'none'",
        "payload.files[0].name == 'a.rs' && metadata['a.b'] == 1",
        "join(metadata.labels) == 'bug,ui' && join([1, 2], ' ') == '1 2'",
        "format('{1}#{0} {2} {', metadata.number, '{0}') == '{0}#167 {2} {'",
        "glob(payload.head.ref, 'fix/**') && !glob(payload.head.ref, 'fix/*')",
        "glob('a.rs', '?.rs') && !glob('axrs', '*.rs')",
        r"matches('v12', '^v\d+$') && matches(metadata.title, metadata.pattern)",
        "true || metadata.title > 1",
    ] {
        assert!(matches(&json!({"expr": expr})), "{expr}");
    }
}

#[test]
fn an_error_matches_nothing_even_when_negated() {
    for expr in [
        "metadata.title > 1",
        "startsWith(metadata.number, '1')",
        // `long` is one character over the limit on searched text.
        "matches(metadata.long, 'x')",
        "matches('a', format('{0}', '('))",
        // Sixteen copies of `long` exceed the limit on a result's size.
        &format!("format('{}', metadata.long)", "{0}".repeat(16)),
    ] {
        assert!(!matches(&json!({"expr": expr})), "{expr}");
        assert!(!matches(&json!({"expr": format!("!({expr})")})), "{expr}");
    }
}

#[test]
fn a_parse_error_names_its_cause_and_position() {
    let expr = |text: &str| json!({"expr": text});
    let deep = (0..17).fold(json!(1), |inner, _| json!({"a": inner}));
    for (filter, part) in [
        (json!({}), "filter is empty"),
        (json!([]), "must be a JSON object"),
        (json!({"meta": {}}), "unknown field \"meta\""),
        (json!({"metadata": {}}), "filter.metadata is empty"),
        (json!({"payload": 1}), "filter.payload must be a JSON object"),
        (json!({"payload": deep}), "at most 16 levels"),
        (json!({"payload": {"a": "x".repeat(17_000)}}), "at most 16384 bytes"),
        (json!({"expr": true}), "must be a string"),
        (expr(""), "character 1: expected a value"),
        (expr("'é' = 1"), "character 5: = is not an operator; write =="),
        (expr("1 == 'a"), "character 6: this string is not closed"),
        (expr("(true"), "character 6: expected )"),
        (expr("1 < 2 < 3"), "character 7: expected &&, || or the end"),
        (expr("true && number"), "character 9: number is unknown"),
        (expr("metadata."), "character 10: expected a name"),
        (expr("lower('A')"), "lower is not a function"),
        (expr("exists()"), "expected exists(value)"),
        (expr("matches('a', '(')"), "the pattern is wrong"),
        (expr("matches('a', '(a{999}){999}')"), "the pattern is wrong"),
        (expr(&format!("glob('a', '{}')", "a".repeat(257))), "at most 256 characters"),
        (expr(&"(".repeat(4000)), "over 16 levels"),
        (expr(&"!".repeat(4000)), "over 16 levels"),
        (expr(&" ".repeat(4097)), "at most 4096 characters"),
    ] {
        let error = Filter::parse(&filter).unwrap_err().to_string();
        assert!(error.contains(part), "{part:?} is not in {error:?}");
    }
}

fn any_json() -> impl Strategy<Value = Value> {
    let scalar = prop_oneof![
        Just(Value::Null),
        any::<bool>().prop_map(Value::from),
        any::<i64>().prop_map(Value::from),
        ".{0,5}".prop_map(Value::from),
    ];
    scalar.prop_recursive(3, 16, 4, |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 1..4).prop_map(Value::from),
            prop::collection::vec(("[a-c.]{1,3}", inner), 0..4).prop_map(Value::from_iter),
        ]
    })
}

/// Generates a boolean expression, together with the value that Rust computes for it.
fn any_logic() -> impl Strategy<Value = (String, bool)> {
    let comparison = (-3..3, -3..3).prop_map(|(a, b)| (format!("{a} <= {b}"), a <= b));
    comparison.prop_recursive(4, 16, 3, |inner| {
        prop_oneof![
            inner.clone().prop_map(|(text, truth)| (format!("!({text})"), !truth)),
            [inner.clone(), inner.clone(), inner].prop_map(|[(a, x), (b, y), (c, z)]| {
                (format!("({a} || {b} && {c})"), x || y && z)
            }),
        ]
    })
}

proptest! {
    #[test]
    fn an_object_matches_any_part_of_itself(kept in any_json(), other in any_json()) {
        let metadata = json!({"kept": kept, "other": other});
        let filter = json!({"metadata": {"kept": kept}});
        prop_assert!(matches_metadata(&filter, &metadata));
    }

    #[test]
    fn logic_agrees_with_rust((expr, truth) in any_logic()) {
        let filter = json!({"expr": expr});
        prop_assert_eq!(matches(&filter), truth);
    }

    #[test]
    fn any_text_survives_quoting_and_is_its_own_glob(text in "[^*]{0,20}") {
        let quoted = text.replace('\\', r"\\").replace('\'', r"\'");
        let expr = format!("metadata.text == '{quoted}' && glob(metadata.text, '{quoted}')");
        let filter = json!({"expr": expr});
        let metadata = json!({"text": text});
        prop_assert!(matches_metadata(&filter, &metadata));
    }

    #[test]
    fn any_text_parses_or_is_refused_with_a_position(
        expr in r#"(metadata|glob|join|in|==|&&|[-!.,()\[\]'"\\ 01é]|\PC){0,12}"#,
    ) {
        if let Err(error) = Filter::parse(&json!({"expr": expr})) {
            prop_assert!(error.to_string().starts_with("filter.expr, at character "));
        }
    }
}
