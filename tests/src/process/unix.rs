use std::os::unix::process::CommandExt;
use std::process::{Child, Command};

use rustix::process::{Pid, Signal, kill_process, kill_process_group};

/// It leads a group, so that what it starts can be killed with it.
pub fn prepare(command: &mut Command) {
    command.process_group(0);
}

pub fn kill_group(leader: &Child) {
    let _ = kill_process_group(Pid::from_child(leader), Signal::KILL);
}

pub fn signal(child: &Child, signal: Signal) {
    kill_process(Pid::from_child(child), signal).unwrap();
}

pub fn interrupt(child: &Child) {
    signal(child, Signal::INT);
}

pub fn terminate(child: &Child) {
    signal(child, Signal::TERM);
}

pub fn freeze(child: &Child) {
    signal(child, Signal::STOP);
}
