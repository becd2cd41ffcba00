//! Tests how a route is judged for focus, and how a jump's outcome is reported.

use proptest::prelude::*;

use super::*;

const CLIENT: Container = Container::Client(7);
const OWN_WINDOW: Container = Container::OwnWindow { is_raised_by_select: false, x11_id: None };
const RAISING_WINDOW: Container = Container::OwnWindow { is_raised_by_select: true, x11_id: None };

/// Builds a route from its panes, innermost first. `terminal` gives the focus of each window and
/// whether there are tabs, or is `None` without a desktop.
fn route(panes: &[(PaneFocus, Container)], terminal: Option<(&[bool], Tabs)>) -> Route {
    let pane = |(focus, container): &(PaneFocus, Container)| Pane {
        name: "P".into(),
        focus: *focus,
        select_calls: Vec::new(),
        limitation: (*container == Container::EditorWindow).then(|| ToolError::new("no further")),
        marker: None,
        container: container.clone(),
    };
    let terminal = terminal.map(|(focus, tabs)| {
        let window = |&has_focus| Window { has_focus, ..Window::default() };
        let windows: Vec<_> = focus.iter().map(window).collect();
        TerminalWindows { siblings: windows.clone(), candidates: windows, tabs }
    });
    Route {
        panes: panes.iter().map(pane).collect(),
        locate_error: None,
        outer_location: TerminalLocation::default(),
        terminal_windows: terminal.ok_or(ToolError::new("no desktop")),
    }
}

fn found(title: &str, is_tab_in_front: bool) -> Result<FoundWindow, ToolError> {
    Ok(FoundWindow { window: Window { title: title.into(), ..Window::default() }, is_tab_in_front })
}

#[test]
fn looking_takes_a_focused_window_and_every_pane_in_front() {
    use PaneFocus::*;
    let cases: [(&[_], Option<(&[_], _)>, _); 11] = [
        (&[], Some((&[true], Tabs::Absent)), Focus::Looking),
        (&[], Some((&[true], Tabs::Present)), Focus::Possibly),
        (&[], Some((&[true, false], Tabs::Absent)), Focus::Possibly),
        (&[], None, Focus::Unknown("no desktop".into())),
        (&[(HasKeyboard, CLIENT)], Some((&[false], Tabs::Absent)), Focus::Elsewhere),
        (&[(HasKeyboard, CLIENT)], None, Focus::Looking),
        (&[(InFront, CLIENT)], None, Focus::Attached),
        (&[(InFront, CLIENT)], Some((&[true], Tabs::Unknown)), Focus::Possibly),
        (
            &[(InFront, CLIENT), (InFront, OWN_WINDOW)],
            Some((&[true], Tabs::Present)),
            Focus::Looking,
        ),
        (
            &[(Unknown, CLIENT), (HasKeyboard, OWN_WINDOW)],
            Some((&[true], Tabs::Absent)),
            Focus::Possibly,
        ),
        (&[(InFront, OWN_WINDOW)], Some((&[true, false], Tabs::Present)), Focus::Possibly),
    ];
    for (panes, terminal, expected) in cases {
        assert_eq!(route_focus(&route(panes, terminal)), expected, "{panes:?} in {terminal:?}");
    }
}

/// The step of selecting a route's panes that fails.
enum Fails {
    Nothing,
    Tab,
    Multiplexer,
}

#[test]
fn a_report_claims_no_more_than_was_reached() {
    let report = |containers: &[Container], tabs: Option<Tabs>, is_tab_in_front, failing| {
        let panes: Vec<_> =
            containers.iter().map(|container| (PaneFocus::Behind, container.clone())).collect();
        let route = route(&panes, tabs.map(|tabs| (&[false][..], tabs)));
        let raised = route.terminal_windows.clone().and_then(|_| found("W", is_tab_in_front));
        let refusal = Some(ToolError::new("it refused"));
        let select_errors = match failing {
            Fails::Nothing => SelectErrors::default(),
            Fails::Tab => SelectErrors { tab: refusal, multiplexer: None },
            Fails::Multiplexer => SelectErrors { tab: None, multiplexer: refusal },
        };
        let jump = describe_jump(&route, raised, select_errors);
        format!("{:?}: {}", jump.reached, jump.detail)
    };
    let (tab_in_front, tab_unknown) = (true, false);
    let (absent, present) = (Some(Tabs::Absent), Some(Tabs::Present));
    let behind = "Window: Raised the window \"W\", but its tabs cannot be selected from outside.";
    let refused = "Window: Raised the window \"W\", but it refused.";
    let detached = Container::Detached(String::new());
    for (actual, expected) in [
        (report(&[], absent, tab_in_front, Fails::Nothing), "Pane: Went to the window \"W\"."),
        (report(&[], present, tab_unknown, Fails::Nothing), behind),
        (report(&[], None, tab_unknown, Fails::Nothing), "Nothing: No desktop."),
        (report(&[CLIENT], present, tab_unknown, Fails::Nothing), behind),
        (report(&[CLIENT], present, tab_in_front, Fails::Nothing), "Pane: Went to P."),
        (report(&[CLIENT], absent, tab_in_front, Fails::Multiplexer), refused),
        (
            report(&[CLIENT], None, tab_unknown, Fails::Nothing),
            "Pane: Selected P. No window was raised: no desktop.",
        ),
        (report(&[detached], None, tab_unknown, Fails::Nothing), "Nothing: No desktop."),
        (report(&[CLIENT, OWN_WINDOW], present, tab_unknown, Fails::Tab), refused),
        (report(&[CLIENT, OWN_WINDOW], absent, tab_in_front, Fails::Tab), "Pane: Went to P."),
        (report(&[RAISING_WINDOW], None, tab_unknown, Fails::Nothing), "Pane: Went to P."),
        (report(&[RAISING_WINDOW], None, tab_unknown, Fails::Tab), "Nothing: It refused."),
        (
            report(&[Container::EditorWindow], None, tab_unknown, Fails::Nothing),
            "Window: Asked for P; no further.",
        ),
        (report(&[Container::EditorWindow], None, tab_unknown, Fails::Tab), "Nothing: It refused."),
    ] {
        assert_eq!(actual, expected);
    }
}

proptest! {
    #[test]
    fn no_name_puts_a_control_character_into_a_report(
        text: Vec<char>,
        is_raised: bool,
        has_failed: bool,
    ) {
        let text = String::from_iter(text);
        let mut route = route(&[(PaneFocus::Behind, CLIENT)], None);
        route.panes[0].name.clone_from(&text);
        let raised = if is_raised { found(&text, true) } else { Err(ToolError::new(&text)) };
        let multiplexer = has_failed.then(|| ToolError::new(&text));
        let jump = describe_jump(&route, raised, SelectErrors { tab: None, multiplexer });
        prop_assert!(!jump.detail.chars().any(char::is_control));
        prop_assert_eq!(jump.reached == JumpReach::Pane, !has_failed);
    }
}
