//! The way from the desktop to a seat: a window, then the panes that lie within each other.

use agentnotify_model::location::TerminalLocation;
use agentnotify_platform::process::{self, Process};
use agentnotify_platform::tool::{ToolError, ToolRunner};
use agentnotify_platform::windowing::{Window, WindowManager};

use crate::programs::{self, Container, LocateError, Pane, PaneQuery, Purpose, TerminalProgram};

/// Multiplexers within multiplexers. It also ends the circle of one that is attached to itself.
const MAX_NESTING: usize = 4;

#[derive(Debug, Clone)]
pub struct Route {
    /// The innermost first.
    pub panes: Vec<Pane>,
    /// Why the outermost host could not be asked.
    pub locate_error: Option<ToolError>,
    /// That of the outermost multiplexer's client, or else the seat itself.
    pub outer_location: TerminalLocation,
    pub terminal_windows: Result<TerminalWindows, ToolError>,
}

/// The terminal program's part of a route.
#[derive(Debug, Clone)]
pub struct TerminalWindows {
    /// Those that may be the right one.
    pub candidates: Vec<Window>,
    /// All of the program's. `WINDOWID` goes stale when a tab is dragged to another of them.
    pub siblings: Vec<Window>,
    pub tabs: Tabs,
}

/// Whether a program's windows have tabs or splits: whether it runs more terminals than windows.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Tabs {
    Absent,
    Present,
    Unknown,
}

pub struct RouteFinder<'a> {
    pub manager: &'a dyn WindowManager,
    pub tools: &'a dyn ToolRunner,
    pub purpose: Purpose,
}

impl RouteFinder<'_> {
    /// One for each terminal that could show the seat, the best first. Nothing is changed.
    pub fn routes(&self, seat: &TerminalLocation) -> Result<Vec<Route>, ToolError> {
        self.routes_within(seat, MAX_NESTING)
    }

    fn routes_within(
        &self,
        seat: &TerminalLocation,
        depth: usize,
    ) -> Result<Vec<Route>, ToolError> {
        let start = seat.processes.iter().find(|id| process::is_running(**id));
        if (seat.tty.is_some() && start.is_none()) || depth == 0 {
            return Err(ToolError::new("its terminal has closed"));
        }
        let lineage: Vec<_> = start.iter().flat_map(|id| process::ancestry(id.pid)).collect();
        let lineage = lineage_up_to_terminal(&lineage, seat);
        let pids: Vec<_> = lineage.iter().map(|ancestor| ancestor.id.pid).collect();
        let windows = self.manager.windows(&pids, self.tools);
        let frame = windows.and_then(|windows| find_terminal_windows(&windows, lineage, seat));

        let mut route = Route {
            panes: Vec::new(),
            locate_error: None,
            outer_location: seat.clone(),
            terminal_windows: frame,
        };
        let Some((host, lineage)) =
            find_program(lineage, seat, route.terminal_windows.as_ref().ok())
        else {
            return Ok(vec![route]);
        };
        let inquiry =
            PaneQuery { location: seat, lineage, purpose: self.purpose, tools: self.tools };
        let panes = match host.locate(&inquiry) {
            Ok(panes) => panes,
            Err(LocateError::Gone(obstacle)) => return Err(obstacle),
            Err(LocateError::Unreachable(obstacle)) => {
                route.terminal_windows = route.terminal_windows.map_err(|_| obstacle.clone());
                return Ok(vec![Route { locate_error: Some(obstacle), ..route }]);
            }
        };
        let mut routes: Vec<_> = panes
            .into_iter()
            .filter(|pane| {
                self.purpose == Purpose::Jump || pane.focus != programs::PaneFocus::Behind
            })
            .flat_map(|pane| self.routes_through(pane, route.clone(), depth))
            .collect();
        // A client on this desktop is better than one at the end of an ssh connection.
        routes.sort_by_key(|route| route.terminal_windows.is_err());
        Ok(routes)
    }

    fn routes_through(&self, pane: Pane, own: Route, depth: usize) -> Vec<Route> {
        let mut routes = match &pane.container {
            Container::OwnWindow { x11_id, .. } => {
                vec![Route {
                    terminal_windows: own.terminal_windows.map(|frame| frame.narrowed_to(*x11_id)),
                    ..own
                }]
            }
            Container::EditorWindow => vec![own],
            Container::Detached(advice) => {
                vec![Route { terminal_windows: Err(ToolError::new(advice)), ..own }]
            }
            Container::Client(pid) => self
                .routes_within(&crate::location::for_process(*pid), depth - 1)
                .unwrap_or_else(|obstacle| vec![Route { terminal_windows: Err(obstacle), ..own }]),
        };
        routes.iter_mut().for_each(|route| route.panes.insert(0, pane.clone()));
        routes
    }
}

impl TerminalWindows {
    fn narrowed_to(self, x11_id: Option<u32>) -> Self {
        match self.siblings.iter().find(|window| x11_id.is_some() && window.x11_id == x11_id) {
            Some(it) => Self { candidates: vec![it.clone()], siblings: vec![it.clone()], ..self },
            None => self,
        }
    }
}

/// Leaves out what merely started the terminal program, such as a file manager. The program is the
/// first ancestor without a tty, and those above it of the same name: an Electron app is many
/// processes, which macOS calls `Code Helper` and `Code`.
fn lineage_up_to_terminal<'a>(lineage: &'a [Process], seat: &TerminalLocation) -> &'a [Process] {
    // Neovim runs its terminals from a server process, which has no tty either.
    let first = lineage.iter().position(|it| it.tty.is_none() && it.name != "nvim");
    let Some(first) = first.filter(|_| seat.tty.is_some() && !cfg!(target_os = "macos")) else {
        return lineage;
    };
    let kin = lineage[first..].iter().take_while(|ancestor| ancestor.name == lineage[first].name);
    &lineage[..first + kin.count()]
}

/// The nearest ancestor that is a host, unless a nearer one has a window: that is another terminal,
/// which was started from the host's pane.
fn find_program<'a>(
    lineage: &'a [Process],
    seat: &TerminalLocation,
    frame: Option<&TerminalWindows>,
) -> Option<(&'static dyn TerminalProgram, &'a [Process])> {
    let variable = |name: &str| seat.variable(name).map(str::to_owned);
    let present =
        || programs::ALL.iter().copied().filter(|host| host.matches_environment(&variable));
    let owner = frame.and_then(|frame| frame.candidates.first()?.pid);
    for (index, ancestor) in lineage.iter().enumerate() {
        let host = present().find(|host| host.matches_process(ancestor, seat));
        if host.is_some() || Some(ancestor.id.pid) == owner {
            return host.map(|host| (host, &lineage[..=index]));
        }
    }
    let host = present()
        .find(|host| frame.is_none() && seat.tty.is_none() && host.can_locate_orphan(seat));
    host.map(|host| (host, &[][..]))
}

fn find_terminal_windows(
    windows: &[Window],
    lineage: &[Process],
    seat: &TerminalLocation,
) -> Result<TerminalWindows, ToolError> {
    let named = seat.variable("WINDOWID").and_then(|id| id.parse::<u32>().ok());
    let named = windows.iter().find(|window| named.is_some() && window.x11_id == named);
    let owned_by = |pid| windows.iter().filter(move |window| window.pid == Some(pid));
    let owner =
        lineage.iter().map(|ancestor| ancestor.id.pid).find(|pid| owned_by(*pid).count() > 0);
    let Some(owner) = owner else {
        let over_ssh = seat.variable("SSH_CONNECTION").is_some();
        return Err(ToolError::new(match over_ssh {
            true => "its terminal is at the other end of an ssh connection",
            false => "its terminal has no window on this desktop",
        }));
    };
    let siblings: Vec<_> = owned_by(owner).cloned().collect();
    // An inherited WINDOWID is another program's.
    let windows = match named.filter(|window| window.pid == Some(owner)) {
        Some(window) => vec![window.clone()],
        None => siblings.clone(),
    };
    let tabs = match count_terminals(owner) {
        0 => Tabs::Unknown,
        terminals if terminals <= siblings.len() => Tabs::Absent,
        _ => Tabs::Present,
    };
    Ok(TerminalWindows { candidates: windows, siblings, tabs })
}

/// How many terminals a program runs. Zero where that cannot be seen.
fn count_terminals(program: u32) -> usize {
    let children = process::children(program).into_iter().filter_map(process::get);
    children
        .filter(|child| child.tty.as_ref().is_some_and(|tty| tty.session_leader == child.id.pid))
        .count()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::programs::testing::{location_with, process};

    /// Above any real pid.
    const FAKE_PID: u32 = 1 << 30;

    fn window(pid: u32, x11_id: u32) -> Window {
        Window { pid: Some(pid), x11_id: Some(x11_id), ..Window::default() }
    }

    #[test]
    fn what_a_terminal_inherited_from_another_is_not_believed() {
        let seat = location_with(&[("KITTY_WINDOW_ID", "1"), ("WINDOWID", "2")]);
        let lineage =
            [(FAKE_PID, "sh"), (FAKE_PID + 1, "st"), (FAKE_PID + 2, "sh"), (FAKE_PID + 3, "kitty")]
                .map(|(pid, name)| process(pid, name, None));
        let windows = [window(FAKE_PID + 1, 1), window(FAKE_PID + 3, 2)];
        let inner = find_terminal_windows(&windows, &lineage, &seat).unwrap();
        assert_eq!(inner.candidates, windows[..1]);
        assert!(find_program(&lineage, &seat, Some(&inner)).is_none());

        let outer = find_terminal_windows(&windows, &lineage[2..], &seat).unwrap();
        assert_eq!(find_program(&lineage[2..], &seat, Some(&outer)).unwrap().1, &lineage[2..]);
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
