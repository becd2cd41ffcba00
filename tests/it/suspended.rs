//! Tests of waiting commands and brokers that are stopped and continued, and of deadlines on a
//! computer that sleeps.

use std::fs;

use agentnotify_tests::{Home, Process, wait_until};
use rustix::process::Signal;
use serde_json::json;

use crate::hooks::{claude_payload, quiet_home};
use crate::questions::{answer, route};

/// Waits until a process is in the state that `ps` shows by this letter.
fn wait_for_state(process: &Process, letter: char) {
    wait_until("a process's state", || {
        let stat = fs::read_to_string(format!("/proc/{}/stat", process.id())).unwrap();
        // The state follows the program's name in parentheses: `S` is asleep, and `T` stopped. `Z`
        // (exited) also ends the wait, so that a later assertion reports the failure.
        stat.rsplit_once(") ").unwrap().1.starts_with([letter, 'Z'])
    });
}

/// Does what Ctrl+Z and `fg` do, often enough to meet the process in its long wait.
fn suspend_and_resume(process: &Process) {
    for _ in 0..10 {
        wait_for_state(process, 'S');
        process.freeze();
        wait_for_state(process, 'T');
        process.signal(Signal::CONT);
    }
}

#[test]
fn a_waiter_that_is_suspended_and_resumed_still_gets_its_answer() {
    let (_agent, home) = quiet_home();
    let (_daemon, api) = (home.start_daemon(), home.operator_api());
    let ask = home.start(&mut home.agentnotify(&["ask", "Ship?", "--choice=y", "--choice=n"]));
    let [asked] = api.wait_for_pending();
    let id = asked["id"].as_str().unwrap();
    let wait = home.start(&mut home.agentnotify(&["interactions", "wait", id]));
    let hook = home.start_hook("claude", &claude_payload("PermissionRequest"));
    let [_, permission] = api.wait_for_pending();

    for waiter in [&ask, &wait, &hook] {
        suspend_and_resume(waiter);
    }
    api.post(&route(&asked, "/respond"), answer(&asked, "1", "y")).expect_status(200);
    api.post(&route(&permission, "/respond"), answer(&permission, "2", "allow")).expect_status(200);
    assert_eq!(ask.finish(), "y\n");
    assert!(wait.finish().contains("answered"));
    assert!(hook.finish().contains("allow"));
}

#[test]
fn a_send_to_a_stopped_broker_is_queued_and_later_stored_once() {
    let home = Home::default();
    let (daemon, api) = (home.start_daemon(), home.api());
    home.cli(&["send", "earlier", "--key", "k"]).text();
    daemon.freeze();
    wait_for_state(&daemon, 'T');
    let sent = home.cli(&["send", "frozen"]).json();
    assert_eq!(sent["queued"], true);
    assert_eq!(home.cli(&["resolve", "--key", "k"]).json()["queued"], true);

    daemon.signal(Signal::CONT);
    wait_until("the replay", || home.read(home.queue_path()).is_empty());
    assert_eq!(api.titles(""), ["frozen", "earlier"]);
    assert_eq!(api.titles("unresolved=true"), ["frozen"]);
    assert_eq!(home.cli(&["get", sent["id"].as_str().unwrap()]).json()["title"], "frozen");
}

/// No test may put the computer to sleep, so this asks the kernel what the broker waits on.
#[test]
fn a_deadline_is_an_absolute_time_on_the_wall_clock() {
    let home = Home::default();
    let (daemon, api) = (home.start_daemon(), home.api());
    let question = json!({"kind": "text", "prompt": "Name?", "ttl_seconds": 100});
    api.post("/v1/interactions/request", question).expect_status(201);

    let is_its_alarm = |info: String| {
        let seconds_left = info
            .split_once("it_value: (")
            .and_then(|(_, rest)| rest.split(',').next()?.parse::<u64>().ok());
        // The real-time clock, with the flags for an absolute time and for cancelling on a change.
        info.contains("clockid: 0\n")
            && info.contains("settime flags: 03\n")
            && seconds_left.is_some_and(|left| (50..=100).contains(&left))
    };
    wait_until("an alarm", || {
        let descriptors = fs::read_dir(format!("/proc/{}/fdinfo", daemon.id())).unwrap();
        descriptors.flatten().flat_map(|file| fs::read_to_string(file.path())).any(is_its_alarm)
    });
}
