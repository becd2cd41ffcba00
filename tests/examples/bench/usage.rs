//! Measures the time and memory that reading usage logs takes, beside ccusage, another program that
//! reports token usage from the same logs.

use std::fs;
use std::time::{Duration, Instant};

use agentnotify_tests::{Home, Process, RunCommand, agents, logs};

use crate::broker::home_without_rate_limit;
use crate::measure::{median_ms, peak_memory_mb, print_row};

const MB: usize = 1_000_000;
const ROUNDS: usize = 7;
const USAGE_ARGUMENTS: [&str; 4] = ["usage", "--json", "--timezone", "UTC"];

/// Milliseconds, and megabytes resident at the peak.
type Cost = (f64, f64);

/// Measures first scans of 200 MB and 2 GB, a later report, and `send` during a scan.
pub fn run() {
    let (small, known) = home_with_logs(200 * MB);
    let rounds =
        (0..ROUNDS).map(|_| (measure_first_scan(&small, &known), measure_ccusage(&small, &known)));
    let (ours, theirs): (Vec<_>, Vec<_>) = rounds.unzip();
    let ours = medians(ours);
    let theirs = medians(theirs);
    print_comparison("First scan of 200 MB of logs", (ours.0, theirs.0), "ms", "ccusage", 1.0);
    print_comparison("Its memory, the whole daemon's", (ours.1, theirs.1), "MB", "ccusage", 0.5);

    let daemon = small.start_daemon();
    let later =
        median_ms((0..50).map(|_| timed(|| small.cli(&USAGE_ARGUMENTS).json()).0).collect());
    print_comparison("A later report", (later, theirs.0), "ms", "ccusage", 0.05);
    daemon.terminate();

    let (large, known) = home_with_logs(2000 * MB);
    let grown = medians((0..3).map(|_| measure_first_scan(&large, &known)).collect());
    print_comparison("First scan of 2 GB", (grown.0, ours.0), "ms", "200 MB", 11.0);
    print_comparison("Its memory", (grown.1, ours.1), "MB", "200 MB", 2.0);
    send_during_a_scan(&large, "`send` during that scan", false);
    send_during_a_scan(&large, "The same, while a report waits for the scan", true);
}

fn print_comparison(work: &str, (ours, other): (f64, f64), unit: &str, peer: &str, target: f64) {
    let figure = format!("{ours:.1} {unit}, {:.3}×", ours / other);
    print_row(
        work,
        figure,
        format!("{peer} {other:.1} {unit}"),
        &format!("≤ {target}×"),
        ours <= target * other,
    );
}

fn home_with_logs(bytes: usize) -> (Home, logs::DailyTotals) {
    let home = home_without_rate_limit();
    let known = logs::generate(home.path(), bytes);
    // Writing the logs back to the disk must not fall into the measurement.
    home.command("sync").run().text();
    (home, known)
}

/// Measures a scan that starts without the usage database. The daemon scans when it starts, so its
/// start is part of the time.
fn measure_first_scan(home: &Home, known: &logs::DailyTotals) -> Cost {
    let (time, (daemon, report)) =
        timed(|| (daemon_without_index(home), home.cli(&USAGE_ARGUMENTS).json()));
    assert_eq!(&logs::parse_totals(&report), known);
    let memory = peak_memory_mb(daemon.id());
    daemon.terminate();
    (time.as_secs_f64() * 1000.0, memory)
}

/// Measures ccusage's native program, without the launcher that needs Node.
fn measure_ccusage(home: &Home, known: &logs::DailyTotals) -> Cost {
    home.command(agents::node_modules_dir().join(".bin/ccusage")).arg("--version").run().text();
    let native = fs::read_dir(agents::node_modules_dir().join("@ccusage"))
        .unwrap()
        .flatten()
        .next()
        .unwrap();
    let mut command = home.command("time");
    // `%M` prints the peak resident memory in KiB, on standard error.
    command.args(["--format=%M"]).arg(native.path().join("bin/ccusage"));
    let (time, outcome) =
        timed(|| command.args(["daily", "--json", "--offline", "--timezone", "UTC"]).run());
    assert_eq!(&logs::parse_totals(&outcome.json()), known);
    (time.as_secs_f64() * 1000.0, outcome.stderr.trim().parse::<f64>().unwrap() * 1024.0 / 1e6)
}

fn send_during_a_scan(home: &Home, work: &str, is_awaited: bool) {
    let _daemon = daemon_without_index(home);
    let api = home.api();
    let _report = is_awaited.then(|| home.start(&mut home.agentnotify(&USAGE_ARGUMENTS)));
    let is_scanning = || api.get("/v1/usage/progress")["totalBytes"] != 0;
    let send = || timed(|| home.send("info", "Build finished")).0;
    agentnotify_tests::wait_until("the scan", is_scanning);
    let during: Vec<_> = std::iter::from_fn(|| is_scanning().then(send)).take(300).collect();
    home.cli(&USAGE_ARGUMENTS).text();
    // The progress is still asked for before each send, so that both series do the same work.
    let after = (0..300).map(|_| (is_scanning(), send()).1).collect();
    print_comparison(work, (median_ms(during), median_ms(after)), "ms", "after it", 1.1);
}

fn daemon_without_index(home: &Home) -> Process {
    let _ = fs::remove_file(home.data_path("usage.db"));
    home.start_daemon()
}

fn timed<T>(work: impl FnOnce() -> T) -> (Duration, T) {
    let start = Instant::now();
    let value = work();
    (start.elapsed(), value)
}

fn medians(costs: Vec<Cost>) -> Cost {
    let (times, sizes): (Vec<_>, Vec<_>) = costs.into_iter().unzip();
    let median = |mut values: Vec<f64>| {
        values.sort_by(f64::total_cmp);
        values[values.len() / 2]
    };
    (median(times), median(sizes))
}
