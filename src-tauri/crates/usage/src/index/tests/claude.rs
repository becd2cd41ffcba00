//! Tests how the responses in Claude Code's transcripts are counted and priced.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

#[test]
fn of_one_responses_lines_the_largest_counts_even_in_a_later_scan() {
    let home = TempHome::with(TRANSCRIPT, &[response("1", 9, &[]), response("1", 9, &[])]);
    assert_eq!(home.totals().output_tokens, 9);
    home.append(TRANSCRIPT, text(&[response("1", 159, &[])]));
    assert_eq!(home.totals().output_tokens, 159);
}

#[test]
fn a_copied_response_belongs_to_the_earliest_session() {
    let resumed = |id, output| response(id, output, &[("/sessionId", json!("b"))]);
    let home =
        TempHome::with(".claude/projects/shop/b.jsonl", &[resumed("1", 100), resumed("2", 5)]);
    home.scan();
    // The original log turns up later. Its lines have the same time as the copies, so backdating
    // the file is what makes it the earlier session.
    home.append(TRANSCRIPT, text(&[response("1", 100, &[])]));
    let original = fs::File::options().write(true).open(home.path(TRANSCRIPT)).unwrap();
    original.set_modified(std::time::UNIX_EPOCH).unwrap();
    assert_eq!(home.rows(Grouping::Session), ["a 100", "b 5"]);
}

#[test]
fn a_gateway_that_reuses_one_id_has_each_response_counted_once() {
    let line = |input: u64, output| {
        response(
            "same",
            output,
            &[("/requestId", Value::Null), ("/message/usage/input_tokens", json!(input))],
        )
    };
    let home =
        TempHome::with(TRANSCRIPT, &[line(100, 1), line(100, 2), line(200, 3), line(200, 3)]);
    // Two responses, told apart by their input, each with its largest output: 102 + 203.
    assert_eq!(home.totals().total_tokens, 305);
}

#[test]
fn one_hour_writes_cost_twice_the_input() {
    let write = |id, split| {
        let usage = json!({"cache_creation_input_tokens": 2_000_000, "cache_creation": split});
        let home = TempHome::with(TRANSCRIPT, &[response(id, 0, &[("/message/usage", usage)])]);
        home.totals().cost_usd
    };
    assert_eq!(write("1", json!({"ephemeral_1h_input_tokens": 2_000_000})), Some(12.0));
    assert_eq!(write("2", Value::Null), Some(7.5));
}

#[test]
fn an_advisor_and_a_compaction_count_once_each_at_their_own_models_prices() {
    let home = TempHome::new();
    home.append(TRANSCRIPT, fixture("claude-advisor.jsonl"));
    home.append(".claude/projects/shop/resumed.jsonl", fixture("claude-advisor.jsonl"));
    let report = home.report(Grouping::Model);
    assert_eq!(rows(&report), ["claude-opus-5-6 9000", "claude-sonnet-5-6 510"]);
    assert_eq!(report.rows[0].tally.cost_usd, Some(0.036));
}

fn with_usage(model: &str, usage: Value) -> TempHome {
    let changes = [("/message/model", json!(model)), ("/message/usage", usage)];
    TempHome::with(TRANSCRIPT, &[response("1", 0, &changes)])
}

#[test]
fn an_attempt_that_was_declined_counts_if_it_had_output() {
    let call = |kind, model, output| {
        json!({
            "type": kind, "model": model, "input_tokens": 100, "output_tokens": output,
        })
    };
    let calls = [
        call("message", "claude-mythos-5", 0),
        call("message", "claude-fable-5", 20),
        call("fallback_message", "claude-opus-5", 3),
    ];
    let usage = json!({"input_tokens": 100, "output_tokens": 3, "iterations": calls});
    let rows = with_usage("claude-opus-5", usage).rows(Grouping::Model);
    assert_eq!(rows, ["claude-fable-5 120", "claude-opus-5 103"]);
}

#[test]
fn two_short_calls_are_not_priced_as_one_long_one() {
    let call = json!({"type": "message", "input_tokens": 125_000});
    let usage = json!({"input_tokens": 250_000, "iterations": [call, call]});
    // The long-context rates begin above 200,000 tokens. The sum exceeds that, and neither call
    // does.
    assert_eq!(with_usage("claude-sonnet-4-5", usage).totals().cost_usd, Some(0.75));
}

#[test]
fn inference_within_the_united_states_costs_a_tenth_more() {
    let usage = json!({"input_tokens": 1_000_000, "inference_geo": "us"});
    assert_eq!(with_usage("claude-opus-5-5", usage).totals().cost_usd, Some(4.4));
}

#[test]
fn usage_belongs_to_its_folder() {
    let home = TempHome::with(".config/claude/projects/shop/a.jsonl", &[response("1", 7, &[])]);
    home.append(".claude-work/projects/shop/b.jsonl", text(&[response("2", 5, &[])]));
    let work = format!("claude:{} 5", home.path(".claude-work").display());
    assert_eq!(home.rows(Grouping::Account), ["claude 7", &work]);
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 24,
        rng_seed: RngSeed::Fixed(1),
        ..Default::default()
    })]

    #[test]
    fn echoes_and_repeats_count_the_same_in_any_order_and_any_number_of_scans(
        order in Just(Vec::from_iter(0..7_usize)).prop_shuffle(),
        scans in any::<[bool; 7]>(),
    ) {
        let subagent = |id, output, request: &str| {
            response(id, output, &[("/isSidechain", json!(true)), ("/requestId", json!(request))])
        };
        let lines = [
            response("1", 1, &[]),
            response("1", 2, &[]),
            subagent("1", 5000, "replay"),
            subagent("1", 6000, "another replay"),
            subagent("2", 30, "its own"),
            response("1", 400, &[("/requestId", json!("a gateway's second"))]),
            response("3", 7000, &[("/message/model", json!("<synthetic>"))]),
        ];
        let home = TempHome::new();
        for (index, is_scanned) in order.into_iter().zip(scans) {
            let file = format!(".claude/projects/shop/a/subagents/{}.jsonl", index % 2);
            home.append(&file, text(&lines[index..=index]));
            if is_scanned {
                home.scan();
            }
        }
        // 2 for the first response's larger line, 30 for the subagent's own, and 400 for the
        // gateway's second. The replays and the synthetic message add nothing.
        prop_assert_eq!(home.totals().total_tokens, 432);
    }
}
