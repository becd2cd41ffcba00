//! Tests the tray app in the real GNOME Shell on Wayland, with and without extensions.

use std::time::{Duration, Instant};

use agentnotify_tests::agents::{AgentKind, CodingAgent, DONE};
use agentnotify_tests::desktop::Rect;
use agentnotify_tests::gnome::{APP_INDICATOR, Gnome, MouseButton, PANEL_HEIGHT, WIDTH};
use agentnotify_tests::{Home, Process, RunCommand, assert_contains, program_path};
use agentnotify_tests::{wait_for, wait_until};
use serde_json::json;

use crate::desktop::wait_until_past_stray_clicks;
use crate::real_agents::connected_agent;

const GNOME_TERMINAL: &[&str] = &["gnome-terminal", "--geometry=100x28", "--"];
const FOOT: &[&str] = &["foot", "--term=xterm"];
const POPOVER_WIDTH: i32 = 400;
/// Longer than the 4 s for which GNOME shows an ordinary toast.
const PAST_GNOMES_TIMEOUT: Duration = Duration::from_secs(5);

#[test]
fn with_both_extensions_codex_is_answered_jumped_to_and_looked_at() {
    let mut gnome = Gnome::prepare(Home::with_config(json!({"withholdPromptSeconds": 600})));
    gnome.set_setting(["org.gnome.shell", "enabled-extensions", &format!("['{APP_INDICATOR}']")]);
    assert_contains(gnome.cli(&["gnome-extension", "install"]).text(), "Log out and in again");
    gnome.log_in();
    assert_eq!(gnome.cli(&["gnome-extension", "status", "--json"]).json()["state"], "active");
    let _app = start_tray_app(&gnome);
    assert_eq!(gnome.doctor_check("jump"), "ok: windows are raised through the GNOME extension");

    let agent = connected_agent(&gnome, AgentKind::Codex);
    agent.start();
    let _server = gnome.start_terminal_server();
    let _terminal = gnome.open_terminal(GNOME_TERMINAL, "agents", &agent.attach_command());
    let _editor = gnome.open_terminal(FOOT, "editor", &["cat"]);

    a_toast_stays_and_allows(&gnome, &agent);
    the_popover_opens_at_the_icon_and_denies(&gnome, &agent);
    looking_releases_the_prompt_and_stops_toasts(&gnome, &agent);
    a_click_on_a_toast_jumps_to_the_pane(&gnome, &agent);
    the_main_window_comes_forward(&gnome);

    // Uninstalling takes effect at once, and leaves the other extension on.
    gnome.cli(&["gnome-extension", "uninstall"]).text();
    let enabled = ["get", "org.gnome.shell", "enabled-extensions"];
    let enabled = gnome.command("gsettings").args(enabled).run();
    assert_eq!(enabled.text().trim(), format!("['{APP_INDICATOR}']"));
    assert_contains(&gnome.doctor_check("jump"), "the GNOME extension is not installed");
}

fn a_toast_stays_and_allows(gnome: &Gnome, agent: &CodingAgent<'_>) {
    agent.send_prompt("%run touch allowed");
    let banner = gnome.wait_for_banner("Allow");
    assert!(banner.lines().any(|line| line == "touch allowed"), "{banner:?}");

    // GNOME's timeout runs only while the user is active, and it keeps only three toasts of an app.
    let shown_at = Instant::now();
    let updates = ["One", "Two", "Three"].map(|title| gnome.send("completed", title));
    wait_until("GNOME's timeout to pass", || {
        gnome.press("Shift_L");
        assert_eq!(gnome.banner().as_ref(), Some(&banner));
        shown_at.elapsed() > PAST_GNOMES_TIMEOUT
    });
    for id in updates {
        gnome.cli(&["dismiss", &id]).text();
    }
    gnome.screenshot("toast");

    // The lock screen counts as away, and takes the toast down only for as long as it lasts.
    gnome.set_locked(true);
    wait_until("the lock", || gnome.doctor_check("presence").contains("locked"));
    assert_eq!(gnome.banner(), None);
    gnome.set_locked(false);
    wait_until("the unlock", || gnome.doctor_check("presence").contains("at the desk"));

    gnome.wait_for_banner("Allow");
    wait_until_past_stray_clicks();
    gnome.click_text("Allow");
    agent.wait_for_reply(DONE);
    assert!(agent.project().join("allowed").exists());
}

fn the_popover_opens_at_the_icon_and_denies(gnome: &Gnome, agent: &CodingAgent<'_>) {
    agent.send_prompt("%run touch denied");
    gnome.wait_for_banner("touch denied");

    // One click opens the menu, whose first item opens the popover in the tray's corner.
    gnome.click_tray_icon(MouseButton::Left);
    gnome.click_text("Open popover");
    let popover = wait_for_popover(gnome);
    assert_eq!((popover.x + popover.width, popover.y), (WIDTH - 8, PANEL_HEIGHT + 8));
    press_until(gnome, "2", "the answer", || {
        let is_answered = gnome.api().get("/v1/interactions?pending=true") == json!([]);
        if !is_answered {
            gnome.screenshot("popover");
        }
        is_answered
    });
    gnome.press("Escape");
    gnome.wait_for_focus("editor");
    wait_until("the turn's end", || gnome.api().overview().starts_with("finished"));
    assert!(!agent.project().join("denied").exists());

    // A middle click opens it directly, and it takes the keyboard a second time too.
    wait_until_past_stray_clicks();
    let icon = gnome.click_tray_icon(MouseButton::Middle);
    let popover = wait_for_popover(gnome);
    assert!((popover.x..popover.x + popover.width).contains(&icon), "{popover:?}");
    press_until(gnome, "Escape", "the editor", || has_focus(gnome, "editor"));
}

/// Checks that looking at the agent's terminal shows its prompt and holds its toasts back.
/// tmux's `focus-events` is off, so only the extension can tell where the keyboard is.
fn looking_releases_the_prompt_and_stops_toasts(gnome: &Gnome, agent: &CodingAgent<'_>) {
    agent.send_prompt("%run touch looked-at");
    gnome.wait_for_banner("touch looked-at");
    assert!(!agent.shows_approval_prompt());
    gnome.press("Alt_L+Tab");
    gnome.wait_for_focus("agents");
    agent.approve_in_terminal();

    // While the software renderer draws, the Shell misses the focus check's deadline. So the
    // notification comes from a pane that sends one at each Enter, and draws nothing.
    let api = gnome.api();
    wait_until("the turn's end", || api.overview().starts_with("finished"));
    let script = r#"stty -echo; while read _; do "$0" send --type completed Seen >/dev/null; done"#;
    agent.tmux(&["new-window", "sh", "-c", script, program_path("agentnotify").to_str().unwrap()]);
    let decision = wait_for("a focus check that finishes in time", || {
        agent.press("Enter");
        let decision = wait_for("a decision", || {
            let overview = api.get("/v1/overview");
            let sent =
                overview["recent"].as_array()?.iter().find(|card| card["title"] == "Seen")?;
            let id = sent["id"].as_str()?;
            let decision = api.decisions(id).into_iter().find(|line| line.starts_with("toast"))?;
            gnome.cli(&["dismiss", id]).text();
            Some(decision)
        });
        eprintln!("{decision}");
        let is_late = decision.contains("unknown where") || decision.contains("unclear whether");
        if is_late { None } else { Some(decision) }
    });
    agent.tmux(&["kill-window"]);
    assert_eq!(decision, "toast skipped: you were looking at its terminal");
}

/// Checks a jump to a pane that is behind another in tmux, in a window that is behind another of
/// the same process.
fn a_click_on_a_toast_jumps_to_the_pane(gnome: &Gnome, agent: &CodingAgent<'_>) {
    let _other = gnome.open_terminal(GNOME_TERMINAL, "logs", &["cat"]);
    agent.send_prompt("%slow");
    agent.wait_for_slow_request();
    agent.tmux(&["new-window", "cat"]);
    gnome.cli(&["config", "set", "toastDurations.completed", "0"]).text();
    agent.release_slow_replies();
    gnome.wait_for_banner("Codex finished");
    wait_until_past_stray_clicks();
    gnome.click_text("Jump");
    gnome.wait_for_focus("agents");
    wait_until("the pane", || agent.tmux(&["display-message", "-p", "#I"]).trim() == "0");
    gnome.screenshot("jump");
}

/// Checks that the tray's menu raises the main window. GNOME raises an open window only for the
/// activation token that came with the click.
fn the_main_window_comes_forward(gnome: &Gnome) {
    for _ in ["opened", "raised"] {
        gnome.click_tray_icon(MouseButton::Right);
        gnome.click_text("Settings");
        gnome.wait_for_focus("AgentNotify");
        gnome.press("Alt_L+Tab");
        gnome.wait_for_focus("agents");
    }
}

#[test]
fn without_extensions_the_window_opens_and_toasts_yield_to_a_pause_and_do_not_disturb() {
    let mut gnome = Gnome::prepare(Home::default());
    gnome.log_in();
    let _app = start_tray_app(&gnome);
    assert!(gnome.wait_for_focus("AgentNotify").width > POPOVER_WIDTH);
    assert_contains(&gnome.doctor_check("tray"), "nothing on this desktop shows tray icons");
    assert_eq!(gnome.doctor_check("jump"), "warning: the GNOME extension is not installed");

    let no_hotkey = "warning: this desktop lets no app set a hotkey";
    wait_until("the hotkey's check", || !gnome.doctor_check("hotkey").is_empty());
    assert_eq!(gnome.doctor_check("hotkey"), no_hotkey);

    // Settings installs the extension through this route.
    let installed = gnome.operator_api().post("/v1/gnome-extension", json!({})).expect_status(200);
    assert_eq!(installed["state"], "needsLogin");
    assert_contains(&gnome.doctor_check("jump"), "starts at your next login");

    the_next_question_shows_once_one_is_answered_elsewhere(&gnome);

    let id = gnome.send("blocked", "Stuck");
    gnome.wait_for_banner("Stuck");
    gnome.cli(&["pause"]).text();
    wait_until("the pause", || gnome.listed_titles().is_empty());
    gnome.cli(&["resume"]).text();
    gnome.wait_for_banner("Stuck");

    // During Do Not Disturb the wait is only in GNOME's list, and afterwards it shows again.
    let show_banners = |value| ["org.gnome.desktop.notifications", "show-banners", value];
    gnome.set_setting(show_banners("false"));
    wait_until("Do Not Disturb", || gnome.banner().is_none() && gnome.listed_titles() == "Stuck");
    assert_contains(&gnome.doctor_check("toasts"), "warning: the system's Do Not Disturb is on");
    gnome.set_setting(show_banners("true"));
    gnome.wait_for_banner("Stuck");

    why_tells_of_toasts_that_found_no_room(&gnome);

    gnome.cli(&["open"]).text();
    wait_for_popover(&gnome);
    press_until(&gnome, "d", "Done", || gnome.api().notification_status(&id) == "resolved");
}

fn the_next_question_shows_once_one_is_answered_elsewhere(gnome: &Gnome) {
    let mut askers = Vec::new();
    for text in ["Which port?", "Which host?"] {
        askers.push(gnome.start(&mut gnome.agentnotify(&["ask", text])));
        wait_until("its toast", || {
            gnome.listed_titles().split_terminator(", ").count() == askers.len()
        });
    }
    for text in ["Which port?", "Which host?"] {
        gnome.wait_for_banner(text);
        let pending = gnome.api().get("/v1/interactions?pending=true");
        let mut questions = pending.as_array().unwrap().iter();
        let question = questions.find(|question| question.to_string().contains(text)).unwrap();
        gnome.cli(&["answer", question["id"].as_str().unwrap(), "--text", "Any"]).text();
    }
    wait_until("the toasts to leave", || gnome.listed_titles().is_empty());
}

/// One wait shows already, and GNOME keeps three toasts.
fn why_tells_of_toasts_that_found_no_room(gnome: &Gnome) {
    let mut ids = Vec::new();
    for (kind, title, expected) in [
        ("blocked", "Second", "toast shown"),
        ("blocked", "Third", "toast shown"),
        ("completed", "Built", "toast skipped: the desktop had no room"),
        ("blocked", "Fourth", "toast held: the desktop had no room"),
    ] {
        let id = gnome.send(kind, title);
        let decision = wait_for("a decision", || {
            gnome.api().decisions(&id).into_iter().find(|line| line.starts_with("toast"))
        });
        assert_contains(&decision, expected);
        ids.push(id);
    }
    wait_until("the third toast", || gnome.listed_titles().contains("Third"));
    let listed = gnome.listed_titles();
    assert!(!listed.contains("Built") && !listed.contains("Fourth"), "{listed}");
    for id in ids {
        gnome.cli(&["dismiss", &id]).text();
    }
}

fn start_tray_app(gnome: &Gnome) -> Process {
    let app = gnome.start_broker(&mut gnome.command(program_path("agentnotify-desktop")));
    wait_until("GNOME's toasts", || gnome.doctor_check("toasts").starts_with("ok: gnome-shell"));
    app
}

fn has_focus(gnome: &Gnome, title: &str) -> bool {
    gnome.focused_window().is_some_and(|(focused, _)| focused == title)
}

#[track_caller]
fn wait_for_popover(gnome: &Gnome) -> Rect {
    let popover = wait_for("the popover to take the keyboard", || {
        let (title, frame) = gnome.focused_window()?;
        if title == "AgentNotify" && frame.width == POPOVER_WIDTH { Some(frame) } else { None }
    });
    // The page's background is a bluish grey, and the empty window's a reddish one.
    wait_until("the popover's page", || {
        let [red, _, blue] = gnome.colour_at(popover.x + 4, popover.y + 400);
        red > 200 && blue > red
    });
    popover
}

/// Presses a key until it has its effect. A page ignores keys while it loads, and a card at first.
#[track_caller]
fn press_until(gnome: &Gnome, key: &str, what: &str, mut has_effect: impl FnMut() -> bool) {
    let mut pressed_at: Option<Instant> = None;
    wait_until(what, || {
        let is_done = has_effect();
        if !is_done && pressed_at.is_none_or(|time| time.elapsed() > Duration::from_secs(1)) {
            gnome.press(key);
            pressed_at = Some(Instant::now());
        }
        is_done
    });
}
