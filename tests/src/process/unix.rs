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

#[cfg(target_os = "linux")]
pub fn children(parent: u32) -> Vec<Pid> {
    let child = |entry: std::fs::DirEntry| {
        let pid = Pid::from_raw(entry.file_name().to_str()?.parse().ok()?)?;
        let stat = std::fs::read_to_string(entry.path().join("stat")).ok()?;
        let mut fields = stat.rsplit_once(") ")?.1.split(' ');
        let (state, its_parent, threads) = (fields.next()?, fields.next()?, fields.nth(15)?);
        // A zombie keeps its children until its last thread is gone.
        let is_gone = state == "Z" && threads == "1";
        (its_parent.parse() == Ok(parent) && !is_gone).then_some(pid)
    };
    std::fs::read_dir("/proc").into_iter().flatten().flatten().filter_map(child).collect()
}
