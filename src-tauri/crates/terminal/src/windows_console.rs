//! Finds a sender's terminal on Windows when its *lineage*, the process and its ancestors, ends
//! before the terminal.

use agentnotify_model::location::TerminalLocation;
use agentnotify_platform::process::{self, Process};

/// The variable, and its value, by which Git Bash's own terminal names itself.
pub const MINTTY: (&str, &str) = ("TERM_PROGRAM", "mintty");

/// Appends the processes that may own the sender's window, unless `lineage` has them already.
pub fn continue_lineage(lineage: &mut Vec<Process>, location: &TerminalLocation) {
    if let Some(owner) = location.console_owner
        && process::is_running(owner)
        && !lineage.iter().any(|ancestor| ancestor.id == owner)
    {
        lineage.extend(process::ancestry(owner.pid));
    }
    // mintty's shell may give a program a console that has no tie to mintty at all.
    if cfg!(windows) && location.variable(MINTTY.0) == Some(MINTTY.1) {
        append_only_mintty(lineage, process::all());
    }
}

/// Appends mintty if just one runs. Each of its windows is a process of its own.
fn append_only_mintty(lineage: &mut Vec<Process>, mut running: Vec<Process>) {
    running.retain(|process| process.name.eq_ignore_ascii_case("mintty.exe"));
    if running.len() == 1 && !lineage.contains(&running[0]) {
        lineage.append(&mut running);
    }
}

#[cfg(test)]
mod tests {
    use agentnotify_model::agent::ProcessId;

    use super::*;
    use crate::programs::testing::process as fake_process;

    #[test]
    fn mintty_counts_only_while_it_has_one_window() {
        let running = [(1, "bash.exe"), (2, "mintty.exe"), (3, "mintty.exe")]
            .map(|(pid, name)| fake_process(pid, name, None));
        let mut lineage = Vec::new();
        append_only_mintty(&mut lineage, running.to_vec());
        assert_eq!(lineage, []);
        append_only_mintty(&mut lineage, running[..2].to_vec());
        assert_eq!(lineage, running[1..2]);
    }

    #[test]
    fn a_cut_lineage_continues_once_at_a_console_that_is_still_there() {
        let own = process::own_ancestry();
        let location =
            |owner| TerminalLocation { console_owner: Some(owner), ..Default::default() };
        let mut lineage = Vec::new();
        continue_lineage(&mut lineage, &location(ProcessId { started: 1, ..own[0].id }));
        assert_eq!(lineage, []);
        for _ in 0..2 {
            continue_lineage(&mut lineage, &location(own[0].id));
            assert_eq!(lineage, own);
        }
    }
}
