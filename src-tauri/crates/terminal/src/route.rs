//! Works out the route from the desktop to a sender: a window, then the panes nested inside it. The
//! sender is the program that sent a notification.
//!
//! The search starts at the sender and goes outwards. It finds the nearest terminal program among
//! the sender's ancestors, and asks it for the pane. If that program is a multiplexer, the search
//! repeats from each of its clients.

use agentnotify_model::location::TerminalLocation;
use agentnotify_platform::process::Process;
use agentnotify_platform::tool::{ToolError, ToolRunner};
use agentnotify_platform::windowing::{Window, WindowManager};

use crate::processes::Processes;
use crate::programs::{self, Container, LocateError, Pane, PaneQuery, Purpose, TerminalProgram};
use crate::tabs::{PTYXIS_AGENT, TabOwner, Tabs};

/// How deep multiplexers may nest. The limit also ends the loop when a multiplexer is attached to
/// itself.
const MAX_NESTING: usize = 4;

/// One way in which the desktop shows, or could show, a sender's terminal.
#[derive(Debug, Clone)]
pub struct Route {
    /// The nested panes, the innermost first.
    pub panes: Vec<Pane>,
    /// Why the outermost terminal program could not be queried, if it could not.
    pub locate_error: Option<ToolError>,
    /// The location of the outermost multiplexer's client, or else of the sender itself.
    pub outer_location: TerminalLocation,
    /// The desktop windows that may show `outer_location`, or why none was found.
    pub terminal_windows: Result<TerminalWindows, ToolError>,
}

/// The desktop windows of the terminal program at the outer end of a route.
#[derive(Debug, Clone)]
pub struct TerminalWindows {
    /// The windows that may be the right one.
    pub candidates: Vec<Window>,
    /// All of the program's windows. `WINDOWID` goes stale when a tab is dragged to another of
    /// them.
    pub siblings: Vec<Window>,
    /// Whether these windows may hide the terminal behind another tab.
    pub tabs: Tabs,
}

/// Finds routes on one desktop, for one purpose.
pub struct RouteFinder<'a> {
    /// Lists the desktop's windows.
    pub manager: &'a dyn WindowManager,
    /// Runs terminal programs' commands within the deadline.
    pub tools: &'a dyn ToolRunner,
    /// Tells how the machine's processes are related.
    pub processes: &'a dyn Processes,
    /// A focus check leaves out the panes that are not in front.
    pub purpose: Purpose,
}

impl RouteFinder<'_> {
    /// Returns a route for each terminal that could show `location`, the best first. It changes
    /// nothing.
    pub fn routes(&self, location: &TerminalLocation) -> Result<Vec<Route>, ToolError> {
        self.routes_within(location, MAX_NESTING)
    }

    fn routes_within(
        &self,
        location: &TerminalLocation,
        levels_left: usize,
    ) -> Result<Vec<Route>, ToolError> {
        // The search starts at the first recorded process that is still running.
        let start = location.processes.iter().find(|id| self.processes.is_running(**id));
        if (location.tty.is_some() && start.is_none()) || levels_left == 0 {
            return Err(ToolError::new("its terminal has closed"));
        }
        let mut lineage: Vec<_> =
            start.iter().flat_map(|id| self.processes.ancestry(id.pid)).collect();
        self.add_restarted_iterm2(&mut lineage);
        crate::windows_console::continue_lineage(&mut lineage, location);
        let lineage = lineage_up_to_terminal(&lineage, location);
        let pids: Vec<_> = lineage.iter().map(|ancestor| ancestor.id.pid).collect();
        let windows = self.manager.windows(&pids, self.tools);
        let terminal =
            windows.and_then(|windows| find_terminal_windows(&windows, lineage, location));
        let terminal = terminal.map(|terminal| TerminalWindows {
            tabs: self.inspect_tabs(&terminal, lineage, location),
            ..terminal
        });
        let terminal = terminal.map(|terminal| self.with_counted_tabs(terminal));

        // Ask the nearest terminal program, if there is one, for the sender's pane.
        let mut route = Route {
            panes: Vec::new(),
            locate_error: None,
            outer_location: location.clone(),
            terminal_windows: terminal,
        };
        let Some((program, lineage)) =
            find_program(lineage, location, route.terminal_windows.as_ref().ok())
        else {
            return Ok(vec![route]);
        };
        let query = PaneQuery { location, lineage, purpose: self.purpose, tools: self.tools };
        let panes = match program.locate(&query) {
            Ok(panes) => panes,
            Err(LocateError::Gone(error)) => return Err(error),
            Err(LocateError::Unreachable(error)) => {
                // If no window was found either, the program's error is the one to report.
                route.terminal_windows = route.terminal_windows.map_err(|_| error.clone());
                return Ok(vec![Route { locate_error: Some(error), ..route }]);
            }
        };

        // Continue outwards from each pane.
        let mut routes: Vec<_> = panes
            .into_iter()
            .filter(|pane| {
                self.purpose == Purpose::Jump || pane.focus != programs::PaneFocus::Behind
            })
            .flat_map(|pane| self.routes_through(pane, route.clone(), levels_left))
            .collect();
        // A client on this desktop is better than one at the end of an ssh connection.
        routes.sort_by_key(|route| route.terminal_windows.is_err());
        Ok(routes)
    }

    /// Continues a lineage that ends in iTerm2's server with the app. The server outlives a restart
    /// of the app, which is then no longer its parent.
    fn add_restarted_iterm2(&self, lineage: &mut Vec<Process>) {
        let server = lineage.iter().position(|process| process.name.starts_with("iTermServer"));
        if let Some(server) = server
            && lineage.get(server + 1).is_none_or(|parent| parent.name != "iTerm2")
        {
            lineage.truncate(server + 1);
            lineage.extend(self.processes.named("iTerm2").into_iter().next());
        }
    }

    /// Finds out as much about the windows' tabs as the purpose needs.
    fn inspect_tabs(
        &self,
        terminal: &TerminalWindows,
        lineage: &[Process],
        location: &TerminalLocation,
    ) -> Tabs {
        let Some(pid) = terminal.siblings.first().and_then(|window| window.pid) else {
            return Tabs::Unknown;
        };
        let owner = TabOwner { pid, processes: self.processes };
        if self.purpose == Purpose::FocusCheck {
            let Some(focused) = terminal.candidates.iter().find(|window| window.has_focus) else {
                return Tabs::Unknown;
            };
            // The tab has the outermost tty. The sender's own may be that of an editor's terminal.
            let inside = lineage.iter().take_while(|process| process.id.pid != pid);
            let outermost = inside.filter_map(|process| process.tty.as_ref()).last();
            if let Some(own_tty) = outermost.map(|tty| &tty.path).or(location.tty.as_ref())
                && let Some(front) = self.manager.front_tab(focused, self.tools)
                && let Some(tabs) = owner.compare(&front, own_tty)
            {
                return tabs;
            }
        }
        owner.count_tabs(terminal.siblings.len())
    }

    /// Asks the desktop whether the window has tabs, where its program's children do not show that.
    fn with_counted_tabs(&self, mut terminal: TerminalWindows) -> TerminalWindows {
        if let (Tabs::Unknown, [window]) = (terminal.tabs, &terminal.candidates[..])
            && let Some(count) = self.manager.count_terminals(window, self.tools)
        {
            terminal.tabs = if count > 1 { Tabs::Present } else { Tabs::Absent };
        }
        terminal
    }

    /// Continues `route` outwards from `pane`, through whatever displays the pane's program.
    fn routes_through(&self, pane: Pane, route: Route, levels_left: usize) -> Vec<Route> {
        let mut routes = match &pane.container {
            Container::OwnWindow { x11_id, .. } => {
                let terminal_windows =
                    route.terminal_windows.map(|terminal| terminal.narrowed_to(*x11_id));
                vec![Route { terminal_windows, ..route }]
            }
            Container::EditorWindow => vec![route],
            Container::Detached(advice) => {
                vec![Route { terminal_windows: Err(ToolError::new(advice)), ..route }]
            }
            Container::Client(pid) => self
                .routes_within(&self.processes.location(*pid), levels_left - 1)
                .unwrap_or_else(|error| vec![Route { terminal_windows: Err(error), ..route }]),
        };
        for route in &mut routes {
            route.panes.insert(0, pane.clone());
        }
        routes
    }
}

impl TerminalWindows {
    /// Keeps only the window with this X11 id, if there is one.
    fn narrowed_to(self, x11_id: Option<u32>) -> Self {
        match find_by_x11_id(&self.siblings, x11_id) {
            Some(window) => {
                Self { candidates: vec![window.clone()], siblings: vec![window.clone()], ..self }
            }
            None => self,
        }
    }
}

fn find_by_x11_id(windows: &[Window], x11_id: Option<u32>) -> Option<&Window> {
    let x11_id = x11_id?;
    windows.iter().find(|window| window.x11_id == Some(x11_id))
}

/// Cuts off the ancestors that merely started the terminal program, such as a file manager.
///
/// The program is the first ancestor without a tty, with those above it of the same name. On macOS
/// nothing is cut, since an Electron app's processes differ in name there: `Code Helper` and
/// `Code`.
fn lineage_up_to_terminal<'a>(
    lineage: &'a [Process],
    location: &TerminalLocation,
) -> &'a [Process] {
    // Neovim, Ptyxis and iTerm2 run their terminals from a server, which has no tty either.
    // Root's `login` hides its tty on macOS.
    let is_go_between = |name: &str| {
        ["nvim", "login", PTYXIS_AGENT].contains(&name) || name.starts_with("iTermServer")
    };
    let first =
        lineage.iter().position(|process| process.tty.is_none() && !is_go_between(&process.name));
    let Some(first) = first else { return lineage };
    if location.tty.is_none() || cfg!(target_os = "macos") {
        return lineage;
    }
    let same_program =
        lineage[first..].iter().take_while(|ancestor| ancestor.name == lineage[first].name);
    &lineage[..first + same_program.count()]
}

/// Returns the nearest ancestor that is a terminal program, with the lineage up to it. Returns
/// `None` if a nearer ancestor has a window: that is another terminal, started from one of the
/// program's panes.
fn find_program<'a>(
    lineage: &'a [Process],
    location: &TerminalLocation,
    terminal: Option<&TerminalWindows>,
) -> Option<(&'static dyn TerminalProgram, &'a [Process])> {
    let variable = |name: &str| location.variable(name).map(str::to_owned);
    let present_programs =
        || programs::ALL.iter().copied().filter(|program| program.matches_environment(&variable));
    let window_owner = terminal.and_then(|terminal| terminal.candidates.first()?.pid);
    for (index, ancestor) in lineage.iter().enumerate() {
        if let Some(program) =
            present_programs().find(|program| program.matches_process(ancestor, location))
        {
            return Some((program, &lineage[..=index]));
        }
        if Some(ancestor.id.pid) == window_owner {
            return None;
        }
    }
    // No ancestor is a terminal program. A sender without a tty may have been orphaned, and then
    // only its variables can name the pane.
    if terminal.is_some() || location.tty.is_some() {
        return None;
    }
    let program = present_programs().find(|program| program.can_locate_orphan(location))?;
    Some((program, &[]))
}

/// Finds the windows of the nearest ancestor that has any.
fn find_terminal_windows(
    windows: &[Window],
    lineage: &[Process],
    location: &TerminalLocation,
) -> Result<TerminalWindows, ToolError> {
    let owned_by = |pid| windows.iter().filter(move |window| window.pid == Some(pid));
    let owner =
        lineage.iter().map(|ancestor| ancestor.id.pid).find(|pid| owned_by(*pid).count() > 0);
    let Some(owner) = owner else {
        let reason = if location.variable("SSH_CONNECTION").is_some() {
            "its terminal is at the other end of an ssh connection"
        } else {
            "its terminal has no window on this desktop"
        };
        return Err(ToolError::new(reason));
    };
    let siblings: Vec<_> = owned_by(owner).cloned().collect();
    let x11_id = location.variable("WINDOWID").and_then(|id| id.parse().ok());
    let candidates = match find_by_x11_id(windows, x11_id) {
        // A WINDOWID that was inherited names another program's window, and is ignored.
        Some(window) if window.pid == Some(owner) => vec![window.clone()],
        _ => siblings.clone(),
    };
    Ok(TerminalWindows { candidates, siblings, tabs: Tabs::Unknown })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::programs::testing::{location_with, process};

    /// A pid above any real one.
    const FAKE_PID: u32 = 1 << 30;

    fn window(pid: u32, x11_id: u32) -> Window {
        Window { pid: Some(pid), x11_id: Some(x11_id), ..Window::default() }
    }

    #[test]
    fn variables_inherited_from_another_terminal_are_ignored() {
        let location = location_with(&[("KITTY_WINDOW_ID", "1"), ("WINDOWID", "2")]);
        let lineage =
            [(FAKE_PID, "sh"), (FAKE_PID + 1, "st"), (FAKE_PID + 2, "sh"), (FAKE_PID + 3, "kitty")]
                .map(|(pid, name)| process(pid, name, None));
        let windows = [window(FAKE_PID + 1, 1), window(FAKE_PID + 3, 2)];
        let inner = find_terminal_windows(&windows, &lineage, &location).unwrap();
        assert_eq!(inner.candidates, windows[..1]);
        assert!(find_program(&lineage, &location, Some(&inner)).is_none());

        let outer = find_terminal_windows(&windows, &lineage[2..], &location).unwrap();
        assert_eq!(find_program(&lineage[2..], &location, Some(&outer)).unwrap().1, &lineage[2..]);
    }

    #[test]
    #[cfg(not(target_os = "macos"))]
    fn the_lineage_passes_through_neovim_and_ends_at_the_terminal() {
        let lineage = [
            process(1, "sh", Some("/dev/pts/2")),
            process(2, "nvim", None),
            process(3, "nvim", Some("/dev/pts/1")),
            process(4, "kitty", None),
            process(5, "thunar", None),
        ];
        assert_eq!(lineage_up_to_terminal(&lineage, &location_with(&[])), &lineage[..4]);
    }
}
