//! The agents' logs of usage. The input is one log of each of them.

#![no_main]

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Write;

use agentnotify_fuzz::{empty_home, mutate_json, now, write};
use agentnotify_model::usage::Query;
use agentnotify_usage::{Home, Index, Progress};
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

/// The tokens and the skipped lines, with a scan after each part is written.
fn count(parts: &[&[u8]]) -> (u64, u64) {
    let folder = empty_home();
    let (home, mut index) = (Home::at(folder), Index::open(&folder.join("usage.db")).unwrap());
    let paths = LOGS.map(|log| folder.join(log));
    paths.iter().for_each(|path| write(path, b""));
    for part in parts {
        for path in &paths {
            File::options().append(true).open(path).unwrap().write_all(part).unwrap();
        }
        index.scan(&home, home.folders(&[]), &Progress::default()).unwrap();
    }
    let query = Query::parse(None, [None, None], Some("Asia/Tokyo".into()), now()).unwrap();
    let report = index.report(&query, &BTreeMap::new()).unwrap();
    let rows: u64 = report.rows.iter().map(|row| row.tally.total_tokens).sum();
    assert_eq!(rows, report.totals.total_tokens);
    assert!(report.totals.cost_usd.is_none_or(|cost| cost.is_finite() && cost >= 0.0));
    (rows, report.skipped_lines)
}
