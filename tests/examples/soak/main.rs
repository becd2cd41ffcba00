//! Runs the soak test: a hundred simulated agents use the tray app while faults are injected, and
//! an audit then checks that nothing was lost or repeated.
//!
//! `scripts/soak` builds it, and starts it in Linux namespaces of its own.

#[cfg(target_os = "linux")]
mod agent;
#[cfg(target_os = "linux")]
mod audit;
#[cfg(target_os = "linux")]
mod expectations;
#[cfg(target_os = "linux")]
mod faults;
#[cfg(target_os = "linux")]
mod resource_usage;
#[cfg(target_os = "linux")]
mod run;
#[cfg(target_os = "linux")]
mod world;

use std::process::ExitCode;

#[cfg(not(target_os = "linux"))]
fn main() -> ExitCode {
    eprintln!("The soak needs Linux.");
    ExitCode::FAILURE
}

#[cfg(target_os = "linux")]
fn main() -> ExitCode {
    let words: Vec<String> = std::env::args().skip(1).collect();
    let [disk, operations, seed] = &words[..] else {
        eprintln!("Start this with scripts/soak.");
        return ExitCode::FAILURE;
    };
    // A panic in any thread ends the run, and the namespace's end takes every process with it.
    let report = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        report(panic);
        std::process::exit(1);
    }));
    let passed = run::run(disk.as_ref(), operations.parse().unwrap(), seed.parse().unwrap());
    if passed { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
