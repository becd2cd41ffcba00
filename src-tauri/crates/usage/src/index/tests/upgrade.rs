//! Tests the upgrade of an index that an earlier version wrote.

use super::*;

#[test]
fn logs_that_remain_are_corrected_and_what_is_gone_is_kept() {
    let temp_home = TempHome::new();
    // The index also has `claude.jsonl` and the fork's parent, which have been deleted since.
    let remaining = [
        (".claude/projects/shop", "claude-advisor.jsonl"),
        (".codex/sessions", "codex-fast.jsonl"),
        (".codex/sessions", "codex-fork.jsonl"),
    ];
    let old = Connection::open(temp_home.path("usage.db")).unwrap();
    old.execute_batch(include_str!("../schema.sql")).unwrap();
    old.execute_batch(&String::from_utf8(fixture("index-0.1.0.sql")).unwrap()).unwrap();
    old.pragma_update(None, "user_version", 1).unwrap();
    for (folder, name) in remaining {
        temp_home.append(&format!("{folder}/{name}"), fixture(name));
    }
    let home = HomeDir::from_path(temp_home.0.path());
    // Point the old index at these logs and their times, so that they look unchanged. Only the
    // parsers' new version can then make the scan read them again.
    for log in crate::logs::find(&home, home.agent_folders(&[])) {
        let name = log.path.file_name().unwrap().to_str().unwrap();
        let values = (log.path.to_str(), log.stamp.modified, name);
        let sql = "UPDATE logs SET path = ?, modified = ? WHERE path LIKE '%/' || ?";
        assert_eq!(old.execute(sql, values).unwrap(), 1);
    }
    drop(old);

    let report = temp_home.report(Grouping::Model);
    assert_eq!(
        rows(&report),
        ["gpt-5.5 200000", "claude-sonnet-5-6 18370", "claude-opus-5-6 9000", "unknown 150"]
    );
    assert_eq!(report.rows[0].tally.cost_usd, Some(2.5));
    assert!(report.rows.iter().all(|row| !row.uncertain));
    assert_eq!(temp_home.scan(), 0);
}
