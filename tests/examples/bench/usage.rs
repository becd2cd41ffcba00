//! Reading usage logs, beside ccusage.

use std::fs;
use std::time::{Duration, Instant};

use agentnotify_tests::{Home, Process, Run, agents, logs};

use crate::broker::unlimited;
use crate::measure::{median_ms, peak_memory_mb, report};

const MB: usize = 1_000_000;
const ROUNDS: usize = 7;
const USAGE: [&str; 4] = ["usage", "--json", "--timezone", "UTC"];

/// Milliseconds, and megabytes resident at the peak.
type Cost = (f64, f64);

pub fn run() {
    let (small, known) = with_logs(200 * MB);
    let rounds = (0..ROUNDS).map(|_| (first_scan(&small, &known), ccusage(&small, &known)));
    let (ours, theirs): (Vec<_>, Vec<_>) = rounds.unzip();
    let (ours, theirs) = (medians(ours), medians(theirs));
    compare("First scan of 200 MB of logs", (ours.0, theirs.0), "ms", "ccusage", 1.0);
    compare("Its memory, the whole daemon's", (ours.1, theirs.1), "MB", "ccusage", 0.5);

    let daemon = small.daemon();
    let later = median_ms((0..50).map(|_| timed(|| small.cli(&USAGE).json()).0).collect());
    compare("A later report", (later, theirs.0), "ms", "ccusage", 0.05);
    daemon.terminate();

    let (large, known) = with_logs(2000 * MB);
    let grown = medians((0..3).map(|_| first_scan(&large, &known)).collect());
    compare("First scan of 2 GB", (grown.0, ours.0), "ms", "200 MB", 11.0);
    compare("Its memory", (grown.1, ours.1), "MB", "200 MB", 2.0);
    send_during_a_scan(&large, "`send` during that scan", false);
    send_during_a_scan(&large, "The same, while a report waits for the scan", true);
}

fn compare(work: &str, (ours, other): (f64, f64), unit: &str, peer: &str, target: f64) {
    let figure = format!("{ours:.1} {unit}, {:.3}×", ours / other);
    report(
        work,
        figure,
        format!("{peer} {other:.1} {unit}"),
        &format!("≤ {target}×"),
        ours <= target * other,
    );
}

fn with_logs(bytes: usize) -> (Home, logs::Totals) {
    let home = unlimited();
    let known = logs::generate(home.path(), bytes);
    // Writing them back to the disk must not fall into the measurement.
    home.command("sync").run().text();
    (home, known)
}

/// The daemon scans when it starts, so its start is part of the time.
fn first_scan(home: &Home, known: &logs::Totals) -> Cost {
    let (time, (daemon, report)) = timed(|| (daemon_without_index(home), home.cli(&USAGE).json()));
    assert_eq!(&logs::totals_in(&report), known);
    let memory = peak_memory_mb(daemon.id());
    daemon.terminate();
    (time.as_secs_f64() * 1000.0, memory)
}

/// Its native program, without the launcher that needs Node.
fn ccusage(home: &Home, known: &logs::Totals) -> Cost {
    home.command(agents::packages().join(".bin/ccusage")).arg("--version").run().text();
    let native =
        fs::read_dir(agents::packages().join("@ccusage")).unwrap().flatten().next().unwrap();
    let mut command = home.command("time");
    command.args(["--format=%M"]).arg(native.path().join("bin/ccusage"));
    let (time, outcome) =
        timed(|| command.args(["daily", "--json", "--offline", "--timezone", "UTC"]).run());
    assert_eq!(&logs::totals_in(&outcome.json()), known);
    (time.as_secs_f64() * 1000.0, outcome.stderr.trim().parse::<f64>().unwrap() * 1024.0 / 1e6)
}

fn send_during_a_scan(home: &Home, work: &str, is_awaited: bool) {
    let (_daemon, api) = (daemon_without_index(home), home.api());
    let _report = is_awaited.then(|| home.start(&mut home.agentnotify(&USAGE)));
    let is_scanning = || api.get("/v1/usage/progress")["totalBytes"] != 0;
    let send = || timed(|| home.send("info", "Build finished")).0;
    agentnotify_tests::wait_until("the scan", is_scanning);
    let during: Vec<_> = std::iter::from_fn(|| is_scanning().then(send)).take(300).collect();
    home.cli(&USAGE).text();
    let after = (0..300).map(|_| (is_scanning(), send()).1).collect();
    compare(work, (median_ms(during), median_ms(after)), "ms", "after it", 1.1);
}

fn daemon_without_index(home: &Home) -> Process {
    let _ = fs::remove_file(home.data("usage.db"));
    home.daemon()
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
