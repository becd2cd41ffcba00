//! The course of a run, and its report.

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use agentnotify_tests::desktop::Desktop;
use fastrand::Rng;

use crate::agent::{AGENT_COUNT, Agent};
use crate::audit;
use crate::faults::{Fault, FaultInjector};
use crate::resource_usage::{self, ResourceUsage};
use crate::world::{self, World};

/// So many operations are under way at once.
const THREADS: usize = 10;

/// The percentage of the operations after which each fault strikes. From the last kill on it is
/// one process, which meets every other fault once to warm up and once while it is judged.
const SCHEDULE: [(u64, Fault); 23] = [
    (2, Fault::Kill),
    (4, Fault::Kill),
    (6, Fault::RestartNotificationDaemon),
    (8, Fault::Kill),
    (10, Fault::FullDisk),
    (12, Fault::Kill),
    (14, Fault::ClockForward),
    (18, Fault::ClockBack),
    (18, Fault::Kill),
    (20, Fault::RestartPanel),
    (22, Fault::Kill),
    (24, Fault::Kill),
    (26, Fault::Kill),
    (30, Fault::FullDisk),
    (33, Fault::ClockForward),
    (36, Fault::ClockBack),
    (39, Fault::RestartNotificationDaemon),
    (42, Fault::RestartPanel),
    (66, Fault::FullDisk),
    (70, Fault::ClockForward),
    (74, Fault::ClockBack),
    (78, Fault::RestartNotificationDaemon),
    (82, Fault::RestartPanel),
];
const WARM_UP_PERCENT: u64 = 50;

/// One line of the report.
pub struct CheckResult {
    pub check: &'static str,
    pub found: String,
    pub problems: Vec<String>,
}

/// Tells whether every check passed.
pub fn run(disk: &Path, operations: u64, seed: u64) -> bool {
    let (began, mut rng) = (Instant::now(), Rng::with_seed(seed));
    let desktop = Desktop::bare(world::home_on(disk));
    let mut stage = FaultInjector::start(&desktop, disk);
    let world = World::new(&desktop);
    let mut agents: Vec<_> =
        (0..AGENT_COUNT).map(|it| Agent::start(&world, it, rng.fork())).collect();
    let (is_over, mut samples) = (&AtomicBool::new(false), Vec::new());

    thread::scope(|scope| {
        for team in agents.chunks_mut(AGENT_COUNT / THREADS) {
            scope.spawn(move || {
                while !is_over.load(Ordering::SeqCst) {
                    team.iter_mut().for_each(Agent::step);
                }
            });
        }
        for percent in 1..=100_u64 {
            // What was done during a fault comes on top.
            let goal = world.operations() + operations.div_ceil(100);
            while world.operations() < goal {
                thread::sleep(Duration::from_millis(5));
            }
            let vitals = ResourceUsage::for_process(stage.pid());
            samples.extend(Some(vitals).filter(|_| percent > WARM_UP_PERCENT));
            let tell = |news: String| {
                eprintln!("{:>5} s {:>7}  {news}", began.elapsed().as_secs(), world.operations());
            };
            if percent.is_multiple_of(5) {
                tell(vitals.to_string());
            }
            for (_, fault) in SCHEDULE.iter().filter(|(due, _)| *due == percent) {
                tell(format!("{fault:?}"));
                stage.inject(*fault, &world);
            }
        }
        is_over.store(true, Ordering::SeqCst);
    });

    let kills = SCHEDULE.iter().filter(|(_, fault)| *fault == Fault::Kill).count();
    let mut verdicts = vec![audit::check_deliveries(&world, kills)];
    // So that the rest is read from the disk.
    stage.inject(Fault::Kill, &world);
    verdicts.extend([
        audit::check_messages(&world),
        audit::check_answers(&world),
        audit::check_agents(&world),
    ]);
    stage.quit();
    verdicts.push(audit::check_files(&desktop));
    verdicts.extend(resource_usage::check_growth(&samples, operations));

    let seconds = began.elapsed().as_secs();
    println!(
        "{} operations of {AGENT_COUNT} agents in {seconds} s, seed {seed}.",
        world.operations()
    );
    println!("{}.\n", world.expectations.format_counts());
    print_report(&verdicts)
}

fn print_report(verdicts: &[CheckResult]) -> bool {
    println!("| Check | Found | Passed |\n|---|---|---|");
    for CheckResult { check, found, problems } in verdicts {
        println!("| {check} | {found} | {} |", if problems.is_empty() { "yes" } else { "**no**" });
    }
    for CheckResult { check, problems, .. } in verdicts.iter().filter(|it| !it.problems.is_empty())
    {
        println!("\n{check}, {} in all:", problems.len());
        problems.iter().take(10).for_each(|problem| println!("- {problem}"));
    }
    verdicts.iter().all(|verdict| verdict.problems.is_empty())
}
