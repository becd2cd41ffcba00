//! macOS and Windows.

#[cfg_attr(target_os = "macos", path = "macos.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod own;

use std::ffi::OsString;
use std::path::PathBuf;

pub use own::{all, get};
use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System, UpdateKind};

pub fn command_line(pid: u32) -> Vec<String> {
    let wanted = ProcessRefreshKind::nothing().with_cmd(UpdateKind::Always);
    read_process(pid, wanted, |process| to_strings(process.cmd())).unwrap_or_default()
}

/// The `NAME=value` entries that it started with.
pub fn environment(pid: u32) -> Vec<String> {
    let wanted = ProcessRefreshKind::nothing().with_environ(UpdateKind::Always);
    read_process(pid, wanted, |process| to_strings(process.environ())).unwrap_or_default()
}

pub fn working_dir(pid: u32) -> Option<PathBuf> {
    let wanted = ProcessRefreshKind::nothing().with_cwd(UpdateKind::Always);
    read_process(pid, wanted, |process| process.cwd().map(PathBuf::from))?
}

pub fn children(pid: u32) -> Vec<u32> {
    let Some(parent) = get(pid) else { return Vec::new() };
    // On Windows, an older process that names this pid had another parent.
    let is_child = |it: &super::Process| {
        it.parent == pid && (cfg!(unix) || it.id.started >= parent.id.started)
    };
    all().into_iter().filter(is_child).map(|child| child.id.pid).collect()
}

fn to_strings(words: &[OsString]) -> Vec<String> {
    words.iter().map(|word| word.to_string_lossy().into_owned()).collect()
}

fn read_process<T>(
    pid: u32,
    wanted: ProcessRefreshKind,
    part: fn(&sysinfo::Process) -> T,
) -> Option<T> {
    let pid = Pid::from_u32(pid);
    load_processes(ProcessesToUpdate::Some(&[pid]), wanted)?.process(pid).map(part)
}

fn load_processes(processes: ProcessesToUpdate<'_>, wanted: ProcessRefreshKind) -> Option<System> {
    let mut system = System::new().ok()?;
    system.refresh_processes_specifics(processes, false, wanted.without_tasks());
    Some(system)
}
