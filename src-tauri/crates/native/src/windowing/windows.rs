//! Decides which top-level window to raise for a process on Windows. The Win32 calls are in
//! `system`, so that these rules are tested on every platform.

#[cfg(windows)]
pub mod system;

/// The class of the hidden window that each of Windows Terminal's tabs and splits has.
const PSEUDO_CONSOLE: &str = "PseudoConsoleWindow";
/// The classes of the windows that show one terminal and have no tabs.
const SINGLE_TERMINALS: [&str; 3] = ["ConsoleWindowClass", "WineConsoleClass", "mintty"];

/// The facts that Windows reports about a top-level window.
#[derive(Debug, Clone, Default)]
struct TopLevelWindow {
    handle: usize,
    /// The owning process. A console's window counts as that of the first program in it, such as
    /// the shell.
    pid: u32,
    program: String,
    class: String,
    /// The handle of the last window in the chain of owners, or this window's own.
    root_owner: usize,
    is_root_visible: bool,
    is_tool_window: bool,
}

impl TopLevelWindow {
    /// Returns the handle to raise for this window's process, or `None` if the window is
    /// unsuitable.
    fn handle_to_raise(&self) -> Option<usize> {
        let is_owned = self.root_owner != self.handle;
        let is_wanted = match &*self.class {
            // Windows Terminal owns this hidden window of each tab's shell. Nothing else ties a
            // shell to one of Terminal's windows, and a shell started from the Start menu is not
            // Terminal's child.
            PSEUDO_CONSOLE => is_owned,
            // Explorer is an ancestor of almost everything.
            _ => {
                !is_owned
                    && !self.is_tool_window
                    && !self.program.eq_ignore_ascii_case("explorer.exe")
            }
        };
        if is_wanted && self.is_root_visible { Some(self.root_owner) } else { None }
    }
}

/// Returns the distinct pairs of a pid and a handle to raise for it.
fn handles_to_raise(
    windows: impl Iterator<Item = TopLevelWindow>,
) -> std::collections::BTreeSet<(u32, usize)> {
    windows.filter_map(|window| Some((window.pid, window.handle_to_raise()?))).collect()
}

/// Returns how many terminals the window with this handle holds, or `None` if it is no terminal's.
fn count_terminals(handle: usize, windows: impl Iterator<Item = TopLevelWindow>) -> Option<usize> {
    let is_terminal = |class: &str| class == PSEUDO_CONSOLE || SINGLE_TERMINALS.contains(&class);
    let count =
        windows.filter(|window| window.root_owner == handle && is_terminal(&window.class)).count();
    if count == 0 { None } else { Some(count) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_console_holds_one_terminal_and_windows_terminal_one_for_each_pane() {
        let windows = [
            (1, 1, "ConsoleWindowClass"),
            (2, 2, "CASCADIA_HOSTING_WINDOW_CLASS"),
            (3, 2, PSEUDO_CONSOLE),
            (4, 2, PSEUDO_CONSOLE),
            (5, 5, "CASCADIA_HOSTING_WINDOW_CLASS"),
            (6, 5, PSEUDO_CONSOLE),
            (7, 7, "Chrome_WidgetWin_1"),
        ]
        .map(|(handle, root_owner, class)| TopLevelWindow {
            handle,
            root_owner,
            class: class.into(),
            ..TopLevelWindow::default()
        });
        let counts = [1, 2, 5, 7].map(|handle| count_terminals(handle, windows.iter().cloned()));
        assert_eq!(counts, [Some(1), Some(2), Some(1), None]);
    }

    #[test]
    fn a_process_is_reached_through_its_own_window_or_its_terminals() {
        let plain = TopLevelWindow {
            handle: 1,
            pid: 7,
            root_owner: 1,
            is_root_visible: true,
            ..TopLevelWindow::default()
        };
        let console = TopLevelWindow {
            class: "PseudoConsoleWindow".into(),
            is_tool_window: true,
            ..plain.clone()
        };
        for (case, window, expected) in [
            ("ordinary", plain.clone(), Some(1)),
            ("hidden", TopLevelWindow { is_root_visible: false, ..plain.clone() }, None),
            ("a palette", TopLevelWindow { is_tool_window: true, ..plain.clone() }, None),
            ("a dialog", TopLevelWindow { root_owner: 2, ..plain.clone() }, None),
            ("a folder", TopLevelWindow { program: "Explorer.EXE".into(), ..plain }, None),
            ("in Windows Terminal", TopLevelWindow { root_owner: 2, ..console.clone() }, Some(2)),
            ("in a terminal that claims no console", console, None),
        ] {
            let expected = expected.map(|handle| (7, handle));
            assert_eq!(handles_to_raise([window].into_iter()).pop_first(), expected, "{case}");
        }
    }
}
