//! Jumps to a sender's terminal, which means bringing it to the front, and checks whether the user
//! is already looking at it. A sender is the program that sent a notification.
//!
//! Both start from a [`Route`]: the desktop window, and the panes nested in it, that lead to the
//! sender. A jump raises the window and selects each pane. A focus check only reads their state.

use std::time::Duration;

use agentnotify_model::location::{FarPane, Focus, Jump, JumpReach, TerminalLocation};
use agentnotify_model::text::{one_line, shorten, to_sentence};
use agentnotify_platform::random;
use agentnotify_platform::tool::{ToolError, ToolRunner};
use agentnotify_platform::windowing::{NoWindowManager, Window, WindowManager};

use crate::folder_marker::FolderMarker;
use crate::osc;
use crate::processes::SystemProcesses;
use crate::programs::{Container, Pane, PaneFocus, Purpose};
use crate::route::{Route, RouteFinder, TerminalWindows};
use crate::tabs::Tabs;

/// How many times a window's title is read after the marker title was set.
const MAX_TITLE_POLLS: u32 = 15;
const TITLE_POLL_INTERVAL: Duration = Duration::from_millis(20);
/// The time that the search by title must leave for raising the window.
const MIN_TIME_TO_RAISE: Duration = Duration::from_millis(150);
/// How much of a window's title the report of a jump quotes.
const MAX_TITLE_CHARS: usize = 60;

/// The desktop window that contains the sender's terminal.
#[derive(Debug, Clone)]
struct FoundWindow {
    window: Window,
    /// Whether the sender's tab is known to be the one in front.
    is_tab_in_front: bool,
}

/// The errors from selecting a route's panes.
#[derive(Debug, Default)]
struct SelectErrors {
    /// The error from selecting a tab in the terminal program itself.
    tab: Option<ToolError>,
    /// The error from selecting a pane in a multiplexer inside that terminal.
    multiplexer: Option<ToolError>,
}

/// Raises the window of `location` and selects each pane that leads to it. Nothing moves unless the
/// terminal is found.
pub fn jump(
    location: &TerminalLocation,
    manager: &dyn WindowManager,
    tools: &dyn ToolRunner,
) -> Jump {
    let processes = &SystemProcesses::default();
    let finder = RouteFinder { manager, tools, processes, purpose: Purpose::Jump };
    let route = match finder.routes(location).map(|routes| routes.into_iter().next()) {
        Ok(Some(route)) => route,
        Ok(None) => return Jump::failed("its terminal was not found"),
        Err(error) => return Jump::failed(error),
    };
    // A window shows only the title of its front tab, so when there are several windows, the tab
    // must be selected before its window can be found by title.
    let has_several_windows =
        route.terminal_windows.as_ref().is_ok_and(|terminal| terminal.siblings.len() > 1);
    let selected_early = if has_several_windows && can_select_tab(&route) {
        Some(select_panes(&route, tools))
    } else {
        None
    };
    let raised = route.terminal_windows.clone().and_then(|terminal| {
        let found = pick_window(&terminal, &route, manager, tools)?;
        manager.raise(&found.window, tools)?;
        Ok(found)
    });
    let select_errors = selected_early.unwrap_or_else(|| select_panes(&route, tools));
    describe_jump(&route, raised, select_errors)
}

/// Returns whether the user is looking at the terminal of `location`. It changes nothing.
pub fn check_focus(
    location: &TerminalLocation,
    manager: &dyn WindowManager,
    tools: &dyn ToolRunner,
) -> Focus {
    let processes = &SystemProcesses::default();
    judge_focus(&RouteFinder { manager, tools, processes, purpose: Purpose::FocusCheck }, location)
}

fn judge_focus(finder: &RouteFinder<'_>, location: &TerminalLocation) -> Focus {
    match finder.routes(location) {
        Ok(routes) => strongest_focus(routes.iter().map(route_focus)),
        Err(error) => Focus::Unknown(error.to_string()),
    }
}

/// Does the remote machine's half of a jump or, without `should_select`, of a focus check.
///
/// Returns one pane for each attached terminal that shows `location`, or only the best for a jump.
pub fn far_panes(
    location: &TerminalLocation,
    should_select: bool,
    tools: &dyn ToolRunner,
) -> Result<Vec<FarPane>, ToolError> {
    let manager = &NoWindowManager("its windows are on another machine");
    let purpose = if should_select { Purpose::Jump } else { Purpose::FocusCheck };
    let processes = &SystemProcesses::default();
    let routes = RouteFinder { manager, tools, processes, purpose }.routes(location)?;
    let max_panes = if should_select { 1 } else { FarPane::MAX_PER_LOCATION };
    routes.iter().take(max_panes).map(|route| far_pane(route, purpose, tools)).collect()
}

/// Describes the pane at the inner end of a route. For a jump, it selects the pane first.
fn far_pane(route: &Route, purpose: Purpose, tools: &dyn ToolRunner) -> Result<FarPane, ToolError> {
    if let Some(Container::Detached(advice)) = outermost_container(route) {
        return Err(ToolError::new(advice));
    }
    let select_errors = match purpose {
        Purpose::Jump => select_panes(route, tools),
        Purpose::FocusCheck => SelectErrors::default(),
    };
    // Of the reasons why the pane may be out of sight, the outermost is reported.
    let mut limitation = select_errors
        .tab
        .or(route.locate_error.clone())
        .or(outermost_limitation(route))
        .or(select_errors.multiplexer);
    let is_focus_unknown = route.panes.iter().any(|pane| pane.focus == PaneFocus::Unknown);
    if limitation.is_none() && purpose == Purpose::FocusCheck && is_focus_unknown {
        limitation = Some(ToolError::new("it is unknown which pane is in front"));
    }
    Ok(FarPane {
        name: route.panes.first().map(|pane| pane.name.clone()),
        limitation: limitation.map(|limitation| limitation.to_string()),
        connection: route.outer_location.variable("SSH_CONNECTION").map(str::to_owned),
    })
}

/// Returns the result that comes closest to `Looking`, or `Elsewhere` if there is none.
pub(crate) fn strongest_focus(results: impl Iterator<Item = Focus>) -> Focus {
    let rank = |focus: &Focus| match focus {
        Focus::Looking => 0,
        Focus::Possibly => 1,
        Focus::Attached => 2,
        Focus::Unknown(_) => 3,
        Focus::Elsewhere | Focus::Away => 4,
    };
    results.min_by_key(rank).unwrap_or(Focus::Elsewhere)
}

/// Judges from one route's window and panes whether the user is looking at its innermost pane.
fn route_focus(route: &Route) -> Focus {
    let has_pane_with = |focus| route.panes.iter().any(|pane| pane.focus == focus);
    if let Ok(terminal) = &route.terminal_windows
        && (terminal.tabs == Tabs::OtherInFront
            || !terminal.candidates.iter().any(|window| window.has_focus))
    {
        return Focus::Elsewhere;
    }
    // `panes[0]` is the sender's own pane. It exists, because some pane has the keyboard.
    if has_pane_with(PaneFocus::HasKeyboard) && route.panes[0].focus != PaneFocus::Unknown {
        return Focus::Looking;
    }
    match &route.terminal_windows {
        Ok(terminal) => {
            let is_window_known = terminal.candidates.len() == 1;
            let is_tab_known =
                matches!(terminal.tabs, Tabs::Absent | Tabs::OwnInFront) || can_select_tab(route);
            if is_window_known && is_tab_known && !has_pane_with(PaneFocus::Unknown) {
                Focus::Looking
            } else {
                Focus::Possibly
            }
        }
        // No window was found, so only a multiplexer's own view of its panes is known.
        Err(_) if has_pane_with(PaneFocus::InFront) => Focus::Attached,
        Err(error) => Focus::Unknown(error.to_string()),
    }
}

fn outermost_limitation(route: &Route) -> Option<ToolError> {
    route.panes.iter().rev().find_map(|pane| pane.limitation.clone())
}

fn outermost_container(route: &Route) -> Option<&Container> {
    route.panes.last().map(|pane| &pane.container)
}

/// Returns whether the route ends in a terminal program that can be told to select a tab.
fn can_select_tab(route: &Route) -> bool {
    matches!(outermost_container(route), Some(Container::OwnWindow { .. }))
}

fn is_in_editor(route: &Route) -> bool {
    outermost_container(route) == Some(&Container::EditorWindow)
}

/// Runs the commands that select each pane. Multiplexers come first, since the terminal program's
/// own command may use up the time.
fn select_panes(route: &Route, tools: &dyn ToolRunner) -> SelectErrors {
    let select = |panes: &[Pane]| -> Result<(), ToolError> {
        for pane in panes {
            let _shown = pane.marker.as_ref().map(FolderMarker::show);
            for call in &pane.select_calls {
                tools.run(call)?;
            }
        }
        Ok(())
    };
    // The last pane is the terminal program's or the editor's own tab, if the route ends in one.
    let outer_count = usize::from(can_select_tab(route) || is_in_editor(route));
    let (inner_panes, outer_panes) = route.panes.split_at(route.panes.len() - outer_count);
    let multiplexer = select(inner_panes).err();
    let has_time = || !tools.time_left().is_zero();
    // An editor's command starts Electron, which often outlasts a jump and still does its work.
    let may_outlast = is_in_editor(route) && has_time();
    let tab = match select(outer_panes).err() {
        Some(_) if may_outlast && !has_time() => None,
        error => error,
    };
    SelectErrors { tab, multiplexer }
}

/// Chooses which of the terminal program's windows to raise, or fails rather than guess.
fn pick_window(
    terminal: &TerminalWindows,
    route: &Route,
    manager: &dyn WindowManager,
    tools: &dyn ToolRunner,
) -> Result<FoundWindow, ToolError> {
    let may_be_behind = terminal.tabs == Tabs::Present && !can_select_tab(route);
    let is_in_doubt = (terminal.siblings.len() > 1 || may_be_behind) && !is_in_editor(route);
    let marked = match route.outer_location.tty.as_deref() {
        // On macOS a whole application counts as one window, whose title is its name.
        Some(tty) if is_in_doubt && !cfg!(target_os = "macos") => {
            find_window_by_title(terminal, tty, manager, tools)
        }
        _ => None,
    };
    match (marked, &terminal.candidates[..]) {
        (Some(window), _) => Ok(FoundWindow { window, is_tab_in_front: true }),
        (None, [only]) => {
            Ok(FoundWindow { window: only.clone(), is_tab_in_front: terminal.tabs == Tabs::Absent })
        }
        (None, several) => {
            let count = several.len();
            let unknown = format!("it is unknown which of its terminal's {count} windows it is in");
            let cause = if may_be_behind { "; its tab may be behind another" } else { "" };
            Err(ToolError::new(unknown + cause))
        }
    }
}

/// Finds the window that shows `tty` by giving the tty a unique title for a moment. One process can
/// have many windows, and only the title distinguishes them.
fn find_window_by_title(
    terminal: &TerminalWindows,
    tty: &str,
    manager: &dyn WindowManager,
    tools: &dyn ToolRunner,
) -> Option<Window> {
    let owners: Vec<_> = terminal.siblings.iter().filter_map(|window| window.pid).collect();
    let marker = format!("AgentNotify {}", random::notification_id());

    // Push the current title on the terminal's stack, then set the marker.
    osc::write_nonblocking(tty, &format!("\x1b[22;2t\x1b]2;{marker}\x07"));
    let mut marked = None;
    for _ in 0..MAX_TITLE_POLLS {
        if marked.is_some() || tools.time_left() <= MIN_TIME_TO_RAISE {
            break;
        }
        std::thread::sleep(TITLE_POLL_INTERVAL);
        let windows = manager.windows(&owners, tools).unwrap_or_default();
        if let Some(window) = windows.iter().find(|window| window.title.contains(&marker)) {
            // The earlier listing has the window with its original title.
            marked = terminal.siblings.iter().find(|sibling| sibling.id == window.id).cloned();
        }
    }
    // Restore the title by setting it as well as popping it, since some terminals keep no stack.
    let title = marked.as_ref().map(|window| one_line(&window.title)).unwrap_or_default();
    osc::write_nonblocking(tty, &format!("\x1b]2;{title}\x07\x1b[23;2t"));
    marked
}

/// Builds the report of a jump, which claims no more than is known to have been reached.
fn describe_jump(
    route: &Route,
    raised: Result<FoundWindow, ToolError>,
    select_errors: SelectErrors,
) -> Jump {
    let pane_limitation = outermost_limitation(route);
    // An editor's command raises the window itself, and its success cannot be checked.
    if is_in_editor(route)
        && select_errors.tab.is_none()
        && let Some(editor) = route.panes.last()
        && let Some(limitation) = &pane_limitation
    {
        let detail = one_line(&format!("Asked for {}; {limitation}", editor.name));
        return Jump { reached: JumpReach::Window, raised: true, detail: to_sentence(&detail) };
    }

    // Of the reasons why the sender's pane may still be out of sight, the outermost is reported.
    let limitation = tab_limitation(route, raised.as_ref().ok(), select_errors.tab)
        .or(pane_limitation)
        .or(select_errors.multiplexer);

    let pane_name = route.panes.first().map(|pane| pane.name.clone());
    let window_name = raised.map(|found| {
        format!("the window \"{}\"", shorten(&one_line(&found.window.title), MAX_TITLE_CHARS))
    });
    let is_raised_by_select = matches!(
        outermost_container(route),
        Some(Container::OwnWindow { is_raised_by_select: true, .. })
    );
    let is_raised = window_name.is_ok() || (is_raised_by_select && limitation.is_none());
    let (reached, detail) = match (window_name, pane_name, limitation) {
        (Ok(window), pane, None) => {
            (JumpReach::Pane, format!("Went to {}", pane.unwrap_or(window)))
        }
        (Ok(window), _, Some(limitation)) => {
            (JumpReach::Window, format!("Raised {window}, but {limitation}"))
        }
        (Err(error), Some(pane), None) => {
            if matches!(outermost_container(route), Some(Container::Detached(_))) {
                (JumpReach::Nothing, error.to_string())
            } else if is_raised_by_select {
                (JumpReach::Pane, format!("Went to {pane}"))
            } else {
                (JumpReach::Pane, format!("Selected {pane}. No window was raised: {error}"))
            }
        }
        (Err(error), _, limitation) => {
            (JumpReach::Nothing, limitation.unwrap_or(error).to_string())
        }
    };
    Jump { reached, raised: is_raised, detail: to_sentence(&one_line(&detail)) }
}

/// Returns why the sender's tab may be behind another after a jump, if there is a reason.
fn tab_limitation(
    route: &Route,
    raised: Option<&FoundWindow>,
    select_error: Option<ToolError>,
) -> Option<ToolError> {
    if raised.is_some_and(|found| found.is_tab_in_front) {
        return None;
    }
    if let Some(error) = select_error.or(route.locate_error.clone()) {
        return Some(error);
    }
    let has_tabs =
        route.terminal_windows.as_ref().is_ok_and(|terminal| terminal.tabs == Tabs::Present);
    // The window is in front, but the sender's tab in it could not be selected or confirmed.
    if raised.is_some() && !can_select_tab(route) && (route.panes.is_empty() || has_tabs) {
        return Some(ToolError::new("its tabs cannot be selected from outside"));
    }
    None
}

#[cfg(test)]
mod focus_tests;
#[cfg(test)]
mod tests;
