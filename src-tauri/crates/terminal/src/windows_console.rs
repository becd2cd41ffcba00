//! Finds a sender's terminal on Windows when its line of parents ends before the terminal.

use agentnotify_model::location::TerminalLocation;
use agentnotify_platform::process::{self, Process};

/// Appends the owner of the sender's console, with its ancestors, unless `lineage` has it already.
pub fn continue_lineage(lineage: &mut Vec<Process>, location: &TerminalLocation) {
    let Some(owner) = location.console_owner else { return };
    if process::is_running(owner) && !lineage.iter().any(|ancestor| ancestor.id == owner) {
        lineage.extend(process::ancestry(owner.pid));
    }
}

#[cfg(test)]
mod tests {
    use agentnotify_model::agent::ProcessId;

    use super::*;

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
