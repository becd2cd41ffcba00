//! Tests that malformed, rewritten and half-written logs lose no good line and count none twice.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

#[test]
fn malformed_cut_off_and_very_long_lines_are_skipped_and_counted() {
    let good = |id| text(&[response(id, 1, &[])]);
    let bad = |pointer, value| text(&[response("bad", 1000, &[(pointer, value)])]);
    let home = TempHome::new();
    for part in [
        format!("\u{feff}{}", good("1")).into_bytes(),
        good("2").replace('\n', "\r\n\r\n").into(),
        b"\xff\0 \"usage\"\n".into(),
        bad("/timestamp", json!("yesterday")).into(),
        bad("/message/usage/input_tokens", json!(-1)).into(),
        bad("/message/usage/input_tokens", json!(u64::MAX)).into(),
        // 17 MiB is over the limit for a line, and the next line's 1 MiB is within it.
        bad("/cwd", json!("x".repeat(17 << 20))).into(),
        text(&[response("3", 1, &[("/parentUuid", json!("x".repeat(1 << 20)))])]).into(),
        (good("cut")[..200].to_owned() + &good("4")).into(),
    ] {
        home.append(TRANSCRIPT, part);
    }
    let report = home.report(Grouping::Day);
    // The responses "1" to "4" count. Skipped are the binary line, the four bad ones, and the line
    // that was cut off, from whose end "4" is salvaged.
    assert_eq!((report.totals.total_tokens, report.skipped_lines), (4, 6));
}

#[test]
fn a_rewritten_log_is_read_again_and_nothing_counts_twice() {
    let home = TempHome::with(TRANSCRIPT, &[response("1", 1, &[]), response("2", 20, &[])]);
    home.scan();
    let longer = [response("3", 300, &[]), response("2", 20, &[]), response("4", 4000, &[])];
    fs::write(home.path(TRANSCRIPT), text(&longer)).unwrap();
    assert_eq!(home.totals().total_tokens, 4321);
    fs::write(home.path(TRANSCRIPT), text(&[response("5", 50_000, &[])])).unwrap();
    assert_eq!(home.totals().total_tokens, 54_321);
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 24,
        rng_seed: RngSeed::Fixed(1),
        ..Default::default()
    })]

    #[test]
    fn a_log_that_is_scanned_while_it_is_written_ends_with_the_same_sum(size in 60_usize..400) {
        let outputs = [("1", 1), ("2", 20), ("3", 300)];
        let lines = text(&outputs.map(|(id, count)| response(id, count, &[])));
        let home = TempHome::new();
        for part in lines.trim_end().as_bytes().chunks(size) {
            home.append(TRANSCRIPT, part);
            home.scan();
        }
        let report = home.report(Grouping::Day);
        prop_assert_eq!((report.totals.total_tokens, report.skipped_lines), (321, 0));
    }
}
