//! Fuzzes the readers of coding agents' usage logs. The input is written as one log for each agent.

#![no_main]

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Write;

use agentnotify_fuzz::{empty_home, mutate_json, now, write};
use agentnotify_model::usage::UsageQuery;
use agentnotify_usage::{HomeDir, ScanControl, UsageIndex};
use libfuzzer_sys::{fuzz_mutator, fuzz_target};

const LOGS: [&str; 3] = [
    ".claude/projects/shop/a.jsonl",
    ".codex/sessions/rollout-a.jsonl",
    ".gemini/tmp/shop/chats/session-a.jsonl",
];

fuzz_mutator!(|data: &mut [u8], size: usize, max: usize, seed: u32| {
    mutate_json(data, size, max, seed)
});

fuzz_target!(|log: &[u8]| {
    let (first, second) = log.split_at(log.len() / 2);
    assert_eq!(count(&[log]), count(&[first, second]), "a scan in the middle changed the sum");
});

/// Writes a log in parts, with a scan after each, and returns the total tokens and the number of
/// skipped lines.
fn count(parts: &[&[u8]]) -> (u64, u64) {
    let folder = empty_home();
    let home = HomeDir::from_path(folder);
    let mut index = UsageIndex::open(&folder.join("usage.db")).unwrap();
    let paths = LOGS.map(|log| folder.join(log));
    for path in &paths {
        write(path, b"");
    }
    for part in parts {
        for path in &paths {
            File::options().append(true).open(path).unwrap().write_all(part).unwrap();
        }
        index.scan(&home, home.agent_folders(&[]), &ScanControl::default()).unwrap();
    }
    let query = UsageQuery::parse(None, [None, None], Some("Asia/Tokyo".into()), now()).unwrap();
    let report = index.report(&query, &BTreeMap::new()).unwrap();
    let rows: u64 = report.rows.iter().map(|row| row.tally.total_tokens).sum();
    assert_eq!(rows, report.totals.total_tokens);
    assert!(report.totals.cost_usd.is_none_or(|cost| cost.is_finite() && cost >= 0.0));
    (rows, report.skipped_lines)
}
