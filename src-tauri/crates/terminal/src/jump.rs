//! Taking the person to a seat, and telling whether they are there already.

use std::time::Duration;

use agentnotify_model::location::{FarPane, Focus, Jump, JumpReach, TerminalLocation};
use agentnotify_model::text::{one_line, shorten, to_sentence};
use agentnotify_platform::random;
use agentnotify_platform::tool::{ToolError, ToolRunner};
use agentnotify_platform::windowing::{NoWindowManager, Window, WindowManager};

use crate::osc;
use crate::programs::{Container, Pane, PaneFocus, Purpose};
use crate::route::{Route, RouteFinder, Tabs, TerminalWindows};

/// How often a window's title is looked at after it was set, and the time between.
const TITLE_POLLING: (u32, Duration) = (15, Duration::from_millis(20));
const MIN_TIME_TO_RAISE: Duration = Duration::from_millis(150);

/// The window that a seat is in.
#[derive(Debug, Clone)]
struct FoundWindow {
    window: Window,
    /// The seat's tab is known to be the one in front.
    is_tab_in_front: bool,
}

/// Why selecting failed.
#[derive(Debug, Default)]
struct SelectErrors {
    /// In the terminal program itself.
    tab: Option<ToolError>,
    /// In a multiplexer within it.
    multiplexer: Option<ToolError>,
}

/// Raises the window and selects each pane on the way. Nothing moves unless the seat is found.
pub fn jump(seat: &TerminalLocation, manager: &dyn WindowManager, tools: &dyn ToolRunner) -> Jump {
    let finder = RouteFinder { manager, tools, purpose: Purpose::Jump };
    let route = match finder.routes(seat).map(|routes| routes.into_iter().next()) {
        Ok(Some(route)) => route,
        Ok(None) => return Jump::failed("its terminal was not found"),
        Err(obstacle) => return Jump::failed(obstacle),
    };
    // A window shows only the title of its front tab, so among several the tab has to come first.
    let has_several = route.terminal_windows.as_ref().is_ok_and(|frame| frame.siblings.len() > 1);
    let early = (has_several && can_select_tab(&route)).then(|| select_panes(&route, tools));
    let raised = route.terminal_windows.clone().and_then(|frame| {
        let found = pick_window(&frame, &route, manager, tools)?;
        manager.raise(&found.window, tools).map(|()| found)
    });
    describe_jump(&route, raised, early.unwrap_or_else(|| select_panes(&route, tools)))
}

pub fn check_focus(
    seat: &TerminalLocation,
    manager: &dyn WindowManager,
    tools: &dyn ToolRunner,
) -> Focus {
    match (RouteFinder { manager, tools, purpose: Purpose::FocusCheck }).routes(seat) {
        Ok(routes) => strongest_focus(routes.iter().map(route_focus)),
        Err(obstacle) => Focus::Unknown(obstacle.to_string()),
    }
}

/// The far end's half of a jump, or without `selects` of a glance.
pub fn far_panes(
    seat: &TerminalLocation,
    selects: bool,
    tools: &dyn ToolRunner,
) -> Result<Vec<FarPane>, ToolError> {
    let manager = &NoWindowManager("its windows are on another machine");
    let purpose = if selects { Purpose::Jump } else { Purpose::FocusCheck };
    let routes = RouteFinder { manager, tools, purpose }.routes(seat)?;
    let pane = |route: &Route| {
        if let Some(Container::Detached(advice)) = outermost_container(route) {
            return Err(ToolError::new(advice));
        }
        let SelectErrors { tab, multiplexer: inner } =
            if selects { select_panes(route, tools) } else { SelectErrors::default() };
        let foreseen = route.panes.iter().rev().find_map(|pane| pane.limitation.clone());
        let is_unseen = !selects && route.panes.iter().any(|pane| pane.focus == PaneFocus::Unknown);
        let unseen = is_unseen.then(|| ToolError::new("nothing tells which pane is in front"));
        Ok(FarPane {
            name: route.panes.first().map(|pane| pane.name.clone()),
            gap: tab
                .or(route.locate_error.clone())
                .or(foreseen)
                .or(inner)
                .or(unseen)
                .map(|gap| gap.to_string()),
            connection: route.outer_location.variable("SSH_CONNECTION").map(str::to_owned),
        })
    };
    routes.iter().take(if selects { 1 } else { FarPane::MAX_PER_LOCATION }).map(pane).collect()
}

pub(crate) fn strongest_focus(gazes: impl Iterator<Item = Focus>) -> Focus {
    let rank = |gaze: &Focus| match gaze {
        Focus::Looking => 0,
        Focus::Possibly => 1,
        Focus::Unknown(_) => 2,
        Focus::Elsewhere | Focus::Away => 3,
    };
    gazes.min_by_key(rank).unwrap_or(Focus::Elsewhere)
}

fn route_focus(route: &Route) -> Focus {
    let has = |focus| route.panes.iter().any(|pane| pane.focus == focus);
    let is_unfocused =
        |frame: &TerminalWindows| !frame.candidates.iter().any(|window| window.has_focus);
    let is_all_in_view = |frame: &TerminalWindows| {
        frame.candidates.len() == 1 && (frame.tabs == Tabs::Absent || can_select_tab(route))
    };
    match &route.terminal_windows {
        Ok(frame) if is_unfocused(frame) => Focus::Elsewhere,
        _ if has(PaneFocus::HasKeyboard) && route.panes[0].focus != PaneFocus::Unknown => {
            Focus::Looking
        }
        Ok(frame) if is_all_in_view(frame) && !has(PaneFocus::Unknown) => Focus::Looking,
        Ok(_) => Focus::Possibly,
        Err(_) if has(PaneFocus::InFront) => Focus::Possibly,
        Err(obstacle) => Focus::Unknown(obstacle.to_string()),
    }
}

fn outermost_container(route: &Route) -> Option<&Container> {
    route.panes.last().map(|pane| &pane.container)
}

fn can_select_tab(route: &Route) -> bool {
    matches!(outermost_container(route), Some(Container::OwnWindow { .. }))
}

fn is_in_editor(route: &Route) -> bool {
    outermost_container(route) == Some(&Container::EditorWindow)
}

/// The multiplexers come first, since a terminal's own command may use up the time.
fn select_panes(route: &Route, tools: &dyn ToolRunner) -> SelectErrors {
    let run = |panes: &[Pane]| {
        let mut calls = panes.iter().flat_map(|pane| &pane.select_calls);
        calls.try_for_each(|call| tools.run(call).map(drop)).err()
    };
    let own = usize::from(can_select_tab(route) || is_in_editor(route));
    let (inner, own) = route.panes.split_at(route.panes.len() - own);
    let inner = run(inner);
    let has_time = || !tools.time_left().is_zero();
    // An editor's command starts Electron, which often outlasts a jump and still does its work.
    let may_outlast = is_in_editor(route) && has_time();
    SelectErrors { tab: run(own).filter(|_| has_time() || !may_outlast), multiplexer: inner }
}

fn pick_window(
    frame: &TerminalWindows,
    route: &Route,
    manager: &dyn WindowManager,
    tools: &dyn ToolRunner,
) -> Result<FoundWindow, ToolError> {
    let may_be_behind = frame.tabs == Tabs::Present && !can_select_tab(route);
    let is_in_doubt = (frame.siblings.len() > 1 || may_be_behind) && !is_in_editor(route);
    let tty = route.outer_location.tty.as_deref().filter(|_| is_in_doubt);
    let marked = tty.and_then(|tty| find_window_by_title(frame, tty, manager, tools));
    match (marked, &frame.candidates[..]) {
        (Some(window), _) => Ok(FoundWindow { window, is_tab_in_front: true }),
        (None, [only]) => {
            Ok(FoundWindow { window: only.clone(), is_tab_in_front: frame.tabs == Tabs::Absent })
        }
        (None, several) => {
            let count = several.len();
            let unknown = format!("nothing tells which of its terminal's {count} windows it is in");
            let cause = if may_be_behind { "; its tab may be behind another" } else { "" };
            Err(ToolError::new(unknown + cause))
        }
    }
}

/// One process can have many windows, and only its title tells which shows this tty. So the tty is
/// given a title of ours for a moment.
fn find_window_by_title(
    frame: &TerminalWindows,
    tty: &str,
    manager: &dyn WindowManager,
    tools: &dyn ToolRunner,
) -> Option<Window> {
    let owners: Vec<_> = frame.siblings.iter().filter_map(|window| window.pid).collect();
    let mark = format!("AgentNotify {}", random::notification_id());
    osc::write_nonblocking(tty, &format!("\x1b[22;2t\x1b]2;{mark}\x07"));
    let mut looks = (0..TITLE_POLLING.0).take_while(|_| tools.time_left() > MIN_TIME_TO_RAISE);
    let marked = looks.find_map(|_| {
        std::thread::sleep(TITLE_POLLING.1);
        let windows = manager.windows(&owners, tools).ok()?;
        let marked = windows.into_iter().find(|window| window.title.contains(&mark))?;
        frame.siblings.iter().find(|window| window.id == marked.id).cloned()
    });
    // Set as well as popped, for the terminals that keep no stack of titles.
    let title = marked.as_ref().map(|window| one_line(&window.title)).unwrap_or_default();
    osc::write_nonblocking(tty, &format!("\x1b]2;{title}\x07\x1b[23;2t"));
    marked
}

fn describe_jump(
    route: &Route,
    raised: Result<FoundWindow, ToolError>,
    failures: SelectErrors,
) -> Jump {
    let foreseen = route.panes.iter().rev().find_map(|pane| pane.limitation.clone());
    if let ([.., editor], Some(gap), None) = (&route.panes[..], &foreseen, &failures.tab)
        && is_in_editor(route)
    {
        let detail = one_line(&format!("Asked for {}; {gap}", editor.name));
        return Jump { reached: JumpReach::Window, raised: true, detail: to_sentence(&detail) };
    }
    let pane = route.panes.first().map(|pane| pane.name.clone());
    let has_tabs = route.terminal_windows.as_ref().is_ok_and(|frame| frame.tabs == Tabs::Present);
    let is_unsure = raised.is_ok() && !can_select_tab(route) && (pane.is_none() || has_tabs);
    let tab = (failures.tab.or(route.locate_error.clone()))
        .or_else(|| is_unsure.then(|| ToolError::new("its tabs cannot be selected from outside")))
        .filter(|_| !raised.as_ref().is_ok_and(|found| found.is_tab_in_front));
    let gap = tab.or(foreseen).or(failures.multiplexer);
    let window =
        raised.map(|it| format!("the window \"{}\"", shorten(&one_line(&it.window.title), 60)));
    let raises = matches!(
        outermost_container(route),
        Some(Container::OwnWindow { is_raised_by_select: true, .. })
    );
    let raised = window.is_ok() || (raises && gap.is_none());
    let (reached, detail) = match (window, pane, gap) {
        (Ok(window), pane, None) => {
            (JumpReach::Pane, format!("Went to {}", pane.unwrap_or(window)))
        }
        (Ok(window), _, Some(gap)) => (JumpReach::Window, format!("Raised {window}, but {gap}")),
        (Err(obstacle), Some(pane), None) => match outermost_container(route) {
            Some(Container::Detached(_)) => (JumpReach::Nothing, obstacle.to_string()),
            _ if raises => (JumpReach::Pane, format!("Went to {pane}")),
            _ => (JumpReach::Pane, format!("Selected {pane}. No window was raised: {obstacle}")),
        },
        (Err(obstacle), _, gap) => (JumpReach::Nothing, gap.unwrap_or(obstacle).to_string()),
    };
    Jump { reached, raised, detail: to_sentence(&one_line(&detail)) }
}

#[cfg(test)]
mod tests;
