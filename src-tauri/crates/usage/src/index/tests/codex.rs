//! Tests how the running totals and the records in Codex's session logs ("rollouts") are counted
//! and priced.

use ruzstd::encoding::{CompressionLevel, compress_to_vec};

use super::*;

const PARENT: &str = ".codex/sessions/2026/01/25/rollout-parent.jsonl";
const FORK: &str = ".codex/sessions/2026/01/25/rollout-fork.jsonl";

fn line(kind: &str, payload: Value) -> Value {
    json!({"timestamp": NOON, "type": kind, "payload": payload})
}

fn meta(id: &str, parent: Option<&str>) -> Value {
    line("session_meta", json!({"id": id, "cwd": "/shop", "forked_from_id": parent}))
}

fn token_count_line(total: u64, last: Option<u64>) -> Value {
    let usage = |tokens| json!({"input_tokens": tokens});
    let info = json!({"total_token_usage": usage(total), "last_token_usage": last.map(usage)});
    line("event_msg", json!({"type": "token_count", "info": info}))
}

fn record(id: &str, tokens: u64) -> Value {
    line("token_usage_record", json!({"response_id": id, "usage": {"input_tokens": tokens}}))
}

#[test]
fn a_total_adds_its_last_part_or_its_rise_and_nothing_when_repeated() {
    let empty = line("event_msg", json!({"type": "token_count", "info": null}));
    let home =
        TempHome::with(PARENT, &[meta("parent", None), empty, token_count_line(100, Some(100))]);
    home.scan();
    home.append(
        PARENT,
        text(&[
            token_count_line(100, Some(100)),
            token_count_line(130, None),
            token_count_line(200, Some(20)),
        ]),
    );
    // 100, then nothing for the repeat, 30 for the rise, and the last part of 20.
    assert_eq!(home.rows(Grouping::Session), ["parent 150"]);
}

#[test]
fn totals_count_only_before_the_first_record() {
    let lines = [
        token_count_line(100, Some(100)),
        record("1", 20),
        token_count_line(120, Some(20)),
        record("1", 20),
        record("2", 3),
    ];
    assert_eq!(TempHome::with(PARENT, &lines).totals().total_tokens, 123);
}

#[test]
fn a_fork_does_not_count_its_parents_tokens_again() {
    let fork = [
        meta("fork", Some("parent")),
        meta("parent", None),
        token_count_line(100, Some(100)),
        token_count_line(150, Some(50)),
    ];
    let home = TempHome::with(FORK, &fork);
    home.append(PARENT, text(&[meta("parent", None), token_count_line(100, Some(100))]));
    assert_eq!(home.rows(Grouping::Session), ["parent 100", "fork 50"]);
    assert!(!home.report(Grouping::Day).rows[0].uncertain);
    // The same fork, in a home that lacks the parent's log.
    assert!(TempHome::with(FORK, &fork).report(Grouping::Session).rows[0].uncertain);
}

#[test]
fn after_a_total_has_fallen_only_the_rise_above_the_highest_counts() {
    const M: u64 = 1_000_000;
    for last in [None, Some(96 * M)] {
        let lines = [
            token_count_line(100 * M, None),
            token_count_line(5 * M, Some(5 * M)),
            token_count_line(101 * M, last),
        ];
        assert_eq!(TempHome::with(PARENT, &lines).totals().total_tokens, 101 * M);
    }
}

#[test]
fn live_archived_and_compressed_copies_count_once() {
    let lines = [meta("parent", None), token_count_line(100, Some(100)), record("1", 20)];
    let home = TempHome::new();
    let compressed = compress_to_vec(text(&lines).as_bytes(), CompressionLevel::Fastest);
    home.append(".codex/archived_sessions/rollout-parent.jsonl.zst", compressed);
    assert_eq!(home.totals().total_tokens, 120);
    home.append(PARENT, text(&lines));
    assert_eq!(home.totals().total_tokens, 120);
}

#[test]
fn cached_input_is_part_of_the_input_and_the_latest_turn_names_the_model() {
    let turn = |model| line("turn_context", json!({"model": model, "service_tier": "priority"}));
    let usage =
        json!({"input_tokens": 200_000, "cached_input_tokens": 100_000, "output_tokens": 10_000});
    let record = line("token_usage_record", json!({"response_id": "1", "usage": usage}));
    let report =
        TempHome::with(PARENT, &[turn("gpt-5"), turn("gpt-5.5"), record]).report(Grouping::Model);
    assert_eq!(rows(&report), ["gpt-5.5 210000"]);
    // $0.85 at the standard rates, times this model's factor for the priority tier.
    assert_eq!(report.totals.cost_usd, Some(0.85 * 2.5));
}

#[test]
fn the_real_codex_names_fast_mode_once_for_all_its_turns() {
    let home = TempHome::new();
    home.append(PARENT, fixture("codex-fast.jsonl"));
    assert_eq!(home.totals().cost_usd, Some(2.0 * 1.25));
}

#[test]
fn a_tier_lasts_across_scans_until_the_settings_change() {
    let home = TempHome::new();
    let mut expected = 0.0;
    for (tier, cost) in [(json!("priority"), 1.25), (Value::Null, 0.5), (json!("flex"), 0.25)] {
        let settings = json!({"service_tier": tier});
        let event = json!({"type": "thread_settings_applied", "thread_settings": settings});
        home.append(PARENT, text(&[line("event_msg", event)]));
        home.scan();
        let turn = line("turn_context", json!({"model": "gpt-5.5"}));
        home.append(PARENT, text(&[turn, record(&tier.to_string(), 100_000)]));
        expected += cost;
        assert_eq!(home.totals().cost_usd, Some(expected), "{tier}");
    }
}
