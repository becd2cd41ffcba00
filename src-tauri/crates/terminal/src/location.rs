//! Records a process's [`TerminalLocation`], from which its terminal can be found again later.

use agentnotify_model::location::TerminalLocation;
use agentnotify_platform::process::{self, Process};
use agentnotify_platform::{host_name, non_blank_env, tool};

use crate::programs;
use crate::windows_console::MINTTY;

/// The variables that are recorded in addition to those of each terminal program.
const COMMON_VARIABLES: &[&str] = &["WINDOWID", "SSH_CONNECTION"];

/// Records the current process's location. `lineage` is a process followed by its ancestors, and is
/// read only as far as needed.
pub fn current(
    lineage: &mut dyn Iterator<Item = Process>,
    folder: Option<String>,
) -> TerminalLocation {
    capture(lineage, &non_blank_env, folder)
}

/// Records another process's location, from the environment that it started with.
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
    let mut location = TerminalLocation {
        machine: host_name(),
        folder: folder.filter(fits),
        ..TerminalLocation::default()
    };

    // Keep the nearest tty's session leader or, if there is no tty, all the ancestors.
    for ancestor in lineage.take(TerminalLocation::MAX_PROCESSES) {
        if let Some(tty) = ancestor.tty
            && let Some(leader) = process::get(tty.session_leader)
        {
            location.tty = Some(tty.path);
            location.processes = vec![leader.id];
            break;
        }
        location.processes.push(ancestor.id);
    }

    location.console_owner =
        location.processes.first().and_then(|id| process::console_owner(id.pid));

    // Keep the variables and tool paths of each terminal program that may be present.
    let matching: Vec<_> =
        programs::ALL.iter().filter(|program| program.matches_environment(variable)).collect();
    let program_variables = matching.iter().flat_map(|program| program.variables());
    for name in program_variables.chain(COMMON_VARIABLES) {
        if let Some(value) = variable(name).filter(fits) {
            location.variables.insert(name.to_string(), value);
        }
    }
    if cfg!(windows) && variable(MINTTY.0).as_deref() == Some(MINTTY.1) {
        location.variables.insert(MINTTY.0.to_owned(), MINTTY.1.to_owned());
    }
    let find_tool = |name: &str| {
        let path = tool::find(name, &variable("PATH")?)?;
        path.into_os_string().into_string().ok()
    };
    for name in matching.iter().flat_map(|program| program.tools()) {
        if let Some(path) = find_tool(name).filter(fits) {
            location.tools.insert(name.to_string(), path);
        }
    }
    location
}
