//! Recording where a process sits.

use agentnotify_model::location::TerminalLocation;
use agentnotify_platform::process::{self, Process};
use agentnotify_platform::{host_name, non_blank_env, tool};

use crate::programs;

/// Beside the hosts' own.
const COMMON_VARIABLES: &[&str] = &["WINDOWID", "SSH_CONNECTION"];

/// This process's, as seen from the start of `lineage`, of which only as much is read as it takes.
pub fn current(
    lineage: &mut dyn Iterator<Item = Process>,
    folder: Option<String>,
) -> TerminalLocation {
    capture(lineage, &non_blank_env, folder)
}

/// Another process's, from the environment that it started with.
pub fn for_process(pid: u32) -> TerminalLocation {
    let environment = process::environment(pid);
    let variable = |name: &str| process::find_env_var(&environment, name);
    let folder = process::working_dir(pid).map(|folder| folder.to_string_lossy().into_owned());
    capture(&mut process::ancestry(pid), &variable, folder)
}

fn capture(
    lineage: &mut dyn Iterator<Item = Process>,
    variable: &dyn Fn(&str) -> Option<String>,
    folder: Option<String>,
) -> TerminalLocation {
    let fits = |text: &String| text.len() <= TerminalLocation::MAX_TEXT_BYTES;
    let mut seat = TerminalLocation {
        machine: host_name(),
        folder: folder.filter(fits),
        ..TerminalLocation::default()
    };
    for ancestor in lineage.take(TerminalLocation::MAX_PROCESSES) {
        let leader = ancestor.tty.as_ref().and_then(|tty| process::get(tty.session_leader));
        if let Some((tty, leader)) = ancestor.tty.zip(leader) {
            (seat.tty, seat.processes) = (Some(tty.path), vec![leader.id]);
            break;
        }
        seat.processes.push(ancestor.id);
    }
    let present = programs::ALL.iter().filter(|host| host.matches_environment(variable));
    let names = present.clone().flat_map(|host| host.variables()).chain(COMMON_VARIABLES);
    seat.variables =
        names.filter_map(|name| Some((name.to_string(), variable(name).filter(fits)?))).collect();
    let path_of = |name: &&str| {
        let path = tool::find(name, &variable("PATH")?)?.into_os_string().into_string().ok();
        Some((name.to_string(), path.filter(fits)?))
    };
    seat.tools = present.flat_map(|host| host.tools()).filter_map(path_of).collect();
    seat
}
