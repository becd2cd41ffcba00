//! Tests whether the user counts as looking at a sender in each kind of terminal, from the
//! processes and windows that the terminal has on its own system.

use std::path::PathBuf;

use agentnotify_model::agent::ProcessId;
use agentnotify_platform::process::{Process, Tty};
use agentnotify_platform::tool::ScriptedRunner;
use agentnotify_platform::windowing::FrontTab;

use super::*;
use crate::processes::Processes;
use crate::programs::testing::process;

const APP: u32 = 10;
const TMUX_SERVER: u32 = 900;
const TMUX_SHELL: u32 = 901;
const TMUX_CLIENT: u32 = 902;

/// How a terminal program starts its shells.
#[derive(Clone, Copy)]
struct Program {
    name: &'static str,
    /// The process between the program and all of its terminals.
    server: Option<&'static str>,
    system: System,
}

#[derive(Clone, Copy, PartialEq)]
enum System {
    Linux,
    /// Root's `login` starts each shell, and hides its own tty.
    MacOs,
    /// No process has a tty.
    Windows,
}

const TERMINAL: Program = Program { name: "Terminal", server: None, system: System::MacOs };
const ITERM2: Program = Program { name: "iTerm2", server: Some("iTermServer-3.6.1"), ..TERMINAL };
const GHOSTTY: Program = Program { name: "ghostty", ..TERMINAL };
const GNOME_TERMINAL: Program =
    Program { name: "gnome-terminal-", server: None, system: System::Linux };
const PTYXIS: Program = Program { name: "ptyxis", server: Some("ptyxis-agent"), ..GNOME_TERMINAL };
const VS_CODE: Program = Program { name: "code", server: Some("code"), ..GNOME_TERMINAL };
const WINDOWS_TERMINAL: Program =
    Program { name: "WindowsTerminal.exe", server: None, system: System::Windows };

/// A desktop with one terminal program. The sender is in its first tab.
#[derive(Clone)]
struct Desk {
    program: Program,
    processes: Vec<Process>,
    /// The folder of each tab's shell.
    folders: Vec<&'static str>,
    /// Whether each window has the keyboard, or `None` if the desktop lists no windows.
    windows: Option<Vec<bool>>,
    front_tab: Option<FrontTab>,
}

fn shell_pid(tab: usize) -> u32 {
    101 + 10 * tab as u32
}

fn tty_path(tab: usize) -> String {
    format!("/dev/ttys00{tab}")
}

impl Desk {
    /// Opens one focused window, with a tab for each folder.
    fn new(program: Program, folders: &[&'static str]) -> Self {
        let child_of = |parent, child| Process { parent, ..child };
        let mut processes = vec![process(APP, program.name, None)];
        processes.extend(program.server.map(|name| child_of(APP, process(APP + 1, name, None))));
        let parent = processes[processes.len() - 1].id.pid;
        for tab in 0..folders.len() {
            let (pid, path) = (shell_pid(tab), tty_path(tab));
            match program.system {
                System::Linux => processes.push(child_of(parent, process(pid, "sh", Some(&path)))),
                System::Windows => processes.push(child_of(parent, process(pid, "pwsh.exe", None))),
                System::MacOs => {
                    let login = pid - 1;
                    let tty = Some(Tty { path, session_leader: login });
                    processes.push(child_of(parent, process(login, "login", None)));
                    processes.push(Process { parent: login, tty, ..process(pid, "zsh", None) });
                }
            }
        }
        // A tmux server, with a client in the first tab.
        let first_shell = processes.iter().find(|shell| shell.id.pid == shell_pid(0)).unwrap();
        let tty = first_shell.tty.clone();
        processes.extend([
            Process { parent: shell_pid(0), tty, ..process(TMUX_CLIENT, "tmux", None) },
            process(TMUX_SERVER, "tmux", None),
            child_of(TMUX_SERVER, process(TMUX_SHELL, "sh", Some("/dev/ttys099"))),
        ]);
        let windows = Some(vec![true]);
        Self { program, processes, folders: folders.to_vec(), windows, front_tab: None }
    }

    fn with_windows(self, windows: Option<&[bool]>) -> Self {
        Self { windows: windows.map(<[bool]>::to_vec), ..self }
    }

    fn telling(self, front_tab: FrontTab) -> Self {
        Self { front_tab: Some(front_tab), ..self }
    }

    fn get(&self, pid: u32) -> Option<Process> {
        self.processes.iter().find(|process| process.id.pid == pid).cloned()
    }

    fn focus_of(&self, location: &TerminalLocation, replies: &[&str]) -> Focus {
        let tools = &ScriptedRunner::new(replies);
        let purpose = Purpose::FocusCheck;
        let finder = RouteFinder { manager: self, tools, processes: self, purpose };
        let focus = judge_focus(&finder, location);
        assert_eq!(tools.calls.take().len(), replies.len(), "a focus check runs only tmux");
        focus
    }

    fn focus(&self) -> Focus {
        self.focus_of(&self.location(shell_pid(0)), &[])
    }

    /// Returns the focus of tmux's pane `%1`. `client` is the pane that its client shows, the
    /// value of `focus-events`, and the client's flags.
    fn focus_in_tmux(&self, client: &str) -> Focus {
        let mut location = self.location(TMUX_SHELL);
        location.variables.insert("TMUX".into(), format!("/s,{TMUX_SERVER},0"));
        location.variables.insert("TMUX_PANE".into(), "%1".into());
        let listing =
            format!("pane {TMUX_SERVER} %1 $0 @1 0 w\nclient {TMUX_CLIENT} 1 $0 {client} name\n");
        self.focus_of(&location, &[&listing])
    }

    /// Checks the focus in the tab itself, and in a tmux there that reports no focus.
    #[track_caller]
    fn expect(&self, expected: Focus) {
        let name = self.program.name;
        assert_eq!(self.focus(), expected, "{name}");
        assert_eq!(self.focus_in_tmux("%1 off flags,attached"), expected, "tmux in {name}");
        assert_eq!(self.focus_in_tmux("%2 off flags,attached"), Focus::Elsewhere, "{name}");
    }
}

impl Processes for Desk {
    fn is_running(&self, id: ProcessId) -> bool {
        self.get(id.pid).is_some()
    }

    fn ancestry(&self, pid: u32) -> Vec<Process> {
        std::iter::successors(self.get(pid), |process| self.get(process.parent)).collect()
    }

    fn children(&self, pid: u32) -> Vec<Process> {
        self.processes.iter().filter(|process| process.parent == pid).cloned().collect()
    }

    fn named(&self, name: &str) -> Vec<Process> {
        self.processes.iter().filter(|process| process.name == name).cloned().collect()
    }

    fn working_dir(&self, pid: u32) -> Option<PathBuf> {
        let tab = (0..self.folders.len()).find(|tab| shell_pid(*tab) == pid)?;
        Some(self.folders[tab].into())
    }

    fn location(&self, pid: u32) -> TerminalLocation {
        let tty = self.get(pid).unwrap().tty;
        let first = tty.as_ref().map_or(pid, |tty| tty.session_leader);
        let mut location = TerminalLocation {
            tty: tty.map(|tty| tty.path),
            processes: vec![self.get(first).unwrap().id],
            ..TerminalLocation::default()
        };
        if self.program.name == VS_CODE.name {
            location.variables.insert("TERM_PROGRAM".into(), "vscode".into());
        }
        location
    }
}

impl WindowManager for Desk {
    fn name(&self) -> &'static str {
        "a test's desktop"
    }

    fn windows(&self, _: &[u32], _: &dyn ToolRunner) -> Result<Vec<Window>, ToolError> {
        let windows = self.windows.as_ref().ok_or(ToolError::new("no windows"))?;
        let window = |&has_focus| Window { pid: Some(APP), has_focus, ..Window::default() };
        Ok(windows.iter().map(window).collect())
    }

    fn front_tab(&self, _: &Window, _: &dyn ToolRunner) -> Option<FrontTab> {
        self.front_tab.clone()
    }

    fn raise(&self, _: &Window, _: &dyn ToolRunner) -> Result<(), ToolError> {
        panic!("a focus check raises nothing")
    }

    fn count_terminals(&self, _: &Window, _: &dyn ToolRunner) -> Option<usize> {
        (self.program.system == System::Windows).then_some(self.folders.len())
    }
}

const ONE_TAB: &[&str] = &["/no/a"];
const TWO_TABS: &[&str] = &["/no/a", "/no/b"];

#[test]
fn a_focused_terminal_is_looked_at_unless_it_has_tabs_and_does_not_say_which_is_in_front() {
    for program in [TERMINAL, GHOSTTY, WINDOWS_TERMINAL, GNOME_TERMINAL, PTYXIS] {
        Desk::new(program, ONE_TAB).expect(Focus::Looking);
    }
    // An editor may show a file and hide its only terminal, and iTerm2's cannot be counted.
    for program in [VS_CODE, ITERM2] {
        Desk::new(program, ONE_TAB).expect(Focus::Possibly);
    }
    for program in [TERMINAL, ITERM2, GHOSTTY, WINDOWS_TERMINAL, VS_CODE, GNOME_TERMINAL, PTYXIS] {
        let desk = Desk::new(program, TWO_TABS);
        desk.expect(Focus::Possibly);
        // With `focus-events on`, tmux knows whether its tab has the keyboard.
        assert_eq!(desk.focus_in_tmux("%1 on flags,attached,focused"), Focus::Looking);
        assert_eq!(desk.focus_in_tmux("%1 on flags,attached"), Focus::Elsewhere);
        desk.with_windows(Some(&[false])).expect(Focus::Elsewhere);
    }
    Desk::new(GNOME_TERMINAL, TWO_TABS).with_windows(Some(&[false, true])).expect(Focus::Possibly);
}

#[test]
fn a_terminal_that_may_be_automated_says_which_tab_is_in_front() {
    let mut restarted_iterm2 = Desk::new(ITERM2, TWO_TABS);
    restarted_iterm2.processes[1].parent = 1;
    let desks = [TERMINAL, ITERM2, GHOSTTY].map(|program| Desk::new(program, TWO_TABS));
    for desk in desks.into_iter().chain([restarted_iterm2]) {
        desk.clone().telling(FrontTab::Tty(tty_path(1))).expect(Focus::Elsewhere);
        let own = desk.telling(FrontTab::Tty(tty_path(0)));
        own.expect(Focus::Looking);
        own.with_windows(Some(&[false])).expect(Focus::Elsewhere);
    }
}

#[test]
fn ghosttys_folder_counts_only_if_one_shell_is_in_it() {
    for (folders, front, expected) in [
        (TWO_TABS, "/no/a", Focus::Looking),
        (TWO_TABS, "/no/b", Focus::Elsewhere),
        (TWO_TABS, "/no/stale", Focus::Possibly),
        (&["/no/a", "/no/a"], "/no/a", Focus::Possibly),
        (ONE_TAB, "/no/stale", Focus::Looking),
    ] {
        Desk::new(GHOSTTY, folders).telling(FrontTab::Folder(front.into())).expect(expected);
    }
}

#[test]
fn on_gnome_without_the_extension_only_tmux_can_tell() {
    let desk = Desk::new(GNOME_TERMINAL, ONE_TAB).with_windows(None);
    assert_eq!(desk.focus(), Focus::Unknown("no windows".into()));
    assert_eq!(desk.focus_in_tmux("%1 off flags,attached,focused"), Focus::Attached);
    assert_eq!(desk.focus_in_tmux("%1 on flags,attached,focused"), Focus::Looking);
    assert_eq!(desk.focus_in_tmux("%1 on flags,attached"), Focus::Elsewhere);
}
