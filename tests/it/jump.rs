//! Tests jumping to a sender's terminal, with real xterm windows, Openbox and tmux.
//!
//! A jump brings the terminal of a notification's sender to the front.

use std::os::unix::fs::PermissionsExt;

use agentnotify_tests::desktop::Desktop;
use agentnotify_tests::{Home, Process, Tmux, assert_contains, hook_fixture, wait_until};
use rustix::process::{Pid, Signal, kill_process};

use crate::desktop::click_toast_button;

/// Starts a tmux server in which the pane `%1` is as hidden as can be. The first session shows
/// `%0`. In a second session, `%1` shares a window with the active pane `%2`, and `%3` is in the
/// active window.
fn tmux_with_a_buried_pane<'home>(home: &'home Home, name: &str) -> Tmux<'home> {
    let tmux = Tmux::start(home, name);
    tmux.tmux(&["new-session", "-d", "-s", "deep", "sh"]);
    tmux.tmux(&["split-window", "-t", "%1", "sh"]);
    tmux.tmux(&["new-window", "-t", "deep:", "sh"]);
    tmux
}

/// Opens an xterm with this title, attached to the server's first session.
#[track_caller]
pub fn attach(desktop: &Desktop, tmux: &Tmux<'_>, title: &str) -> Process {
    let clients = tmux.visible_panes().lines().count();
    let xterm = desktop.start_xterm(title, &tmux.attach_command("$0"));
    wait_until("the client", || tmux.visible_panes().lines().count() > clients);
    xterm
}

#[test]
fn a_jump_finds_the_right_pane_among_two_servers_and_after_reattaching() {
    let desktop = Desktop::bare(Home::default());
    let _daemon = desktop.start_daemon();
    let [one, two] = ["one", "two"].map(|name| tmux_with_a_buried_pane(&desktop, name));
    let first_window = attach(&desktop, &one, "one");
    let _second = attach(&desktop, &two, "two");
    let from_one = one.send("%1", "blocked", "One");
    let from_two = two.send("%1", "blocked", "Two");
    let focus_and_panes =
        || [desktop.screen.focused_title(), one.visible_panes(), two.visible_panes()];

    // Without an id, the jump goes to the notification that has waited longest.
    assert_eq!(desktop.cli(&["jump"]).text(), "Went to tmux pane %1 in deep:0.\n");
    assert_eq!(focus_and_panes(), ["one", "%1", "%0"]);
    assert_eq!(desktop.cli(&["jump", &from_two[..6], "--json"]).json()["reached"], "pane");
    assert_eq!(focus_and_panes(), ["two", "%1", "%1"]);

    // With no client the jump fails, and with a new client it goes there.
    drop(first_window);
    wait_until("the client to go", || one.visible_panes().is_empty());
    desktop.cli(&["jump", &from_one]).assert_failed(1, "No terminal is attached to tmux");
    let _third = attach(&desktop, &one, "one again");
    desktop.focus("two");
    desktop.cli(&["jump", &from_one]).text();
    assert_eq!(focus_and_panes(), ["one again", "%1", "%1"]);
    assert_contains(desktop.cli(&["why", &from_one]).text(), "done     Went to tmux pane %1");
}

#[test]
fn a_jump_works_from_the_toast_the_menu_and_the_popover() {
    let desktop = Desktop::full(Home::default());
    let toasts = desktop.watch_toasts();
    let _app = desktop.start_tray_app();
    let tmux = tmux_with_a_buried_pane(&desktop, "tmux");
    let _windows = (attach(&desktop, &tmux, "agents"), desktop.start_xterm("editor", &["sh"]));
    let assert_jumps = |title: &str, act: &dyn Fn()| {
        tmux.tmux(&["switch-client", "-t", "%0"]);
        desktop.focus("editor");
        let id = tmux.send("%1", "blocked", title);
        assert_eq!(toasts.wait_for_toast(title).buttons, ["Jump", "Done"]);
        act();
        wait_until(title, || {
            desktop.screen.focused_title() == "agents" && tmux.visible_panes() == "%1"
        });
        wait_until("the toast to leave", || {
            desktop.toast_windows().is_empty() && desktop.popover().is_none()
        });
        desktop.cli(&["resolve", &id]).text();
    };
    assert_jumps("By its button", &|| click_toast_button(&desktop, 1));
    assert_jumps("By menu", &|| desktop.tray().choose("By menu > Jump"));
    assert_jumps("By Enter", &|| {
        desktop.cli(&["open"]).text();
        desktop.wait_for_popover();
        desktop.press("Return");
    });

    // Beside answers there is only the click on the toast, which XFCE draws as the first button.
    desktop.focus("editor");
    tmux.run("%1", "agentnotify ask 'Go on?' --choice yes --choice no &");
    click_toast_button(&desktop, 2);
    wait_until("the click", || desktop.screen.focused_title() == "agents");

    // A failed jump from the menu is explained in a toast.
    tmux.send("%1", "blocked", "Too late");
    tmux.tmux(&["kill-pane", "-t", "%1"]);
    desktop.tray().choose("Too late > Jump");
    assert_contains(&toasts.wait_for_toast("Could not take you there").body, "has closed");
}

#[test]
fn a_terminal_started_from_a_pane_is_not_taken_for_that_pane() {
    let desktop = Desktop::bare(Home::default());
    let _daemon = desktop.start_daemon();
    let tmux = tmux_with_a_buried_pane(&desktop, "tmux");
    let _window = attach(&desktop, &tmux, "agents");
    desktop.write("payload", hook_fixture("claude/Stop").to_string());
    tmux.run("%1", "xterm -T child -e sh -c 'agentnotify hook claude <payload; sleep 600' &")
        .text();
    desktop.api().wait_for_overview("finished | Claude Code finished");
    desktop.focus("agents");

    let agent = desktop.api().get("/v1/overview")["agents"][0]["agentId"].take();
    let jump = desktop.cli(&["jump", "--agent", agent.as_str().unwrap()]);
    assert_eq!(jump.text(), "Went to the window \"child\".\n");
    assert_eq!([desktop.screen.focused_title(), tmux.visible_panes()], ["child", "%0"]);
}

#[test]
fn a_failed_jump_says_why_and_moves_nothing() {
    let desktop = Desktop::bare(Home::default());
    let _daemon = desktop.start_daemon();
    let tmux = tmux_with_a_buried_pane(&desktop, "tmux");
    let _windows = (attach(&desktop, &tmux, "agents"), desktop.start_xterm("editor", &["sh"]));
    let assert_jump_fails = |id: &str, reason: &str| {
        desktop.cli(&["jump", id]).assert_failed(1, reason);
        assert_eq!(desktop.screen.focused_title(), "editor");
    };
    desktop.cli(&["jump"]).assert_failed(1, "Nobody is waiting.");
    let mistyped = desktop.cli(&["jump", "pz"]);
    mistyped.assert_failed(3, r#"no notification or agent has the id or name "pz""#);
    mistyped.assert_failed(3, "`agentnotify inbox list` or `agentnotify agent list`");
    let by_api = desktop.api().notify(serde_json::json!({"title": "t", "message": "m"}));
    assert_jump_fails(by_api["id"].as_str().unwrap(), "terminal is not known");

    // The tmux server hangs.
    let id = tmux.send("%1", "blocked", "Hung");
    let server =
        Pid::from_raw(tmux.tmux(&["display-message", "-p", "#{pid}"]).parse().unwrap()).unwrap();
    kill_process(server, Signal::STOP).unwrap();
    let hung = desktop.cli(&["jump", &id]);
    kill_process(server, Signal::CONT).unwrap();
    hung.assert_failed(1, "tmux did not answer in time.");

    // The sender's tmux command has been uninstalled.
    desktop.write("bin/tmux", "");
    std::fs::set_permissions(desktop.path().join("bin/tmux"), PermissionsExt::from_mode(0o755))
        .unwrap();
    let sent = tmux.run("%2", "PATH=$HOME/bin:$PATH agentnotify send Uninstalled").json();
    std::fs::remove_file(desktop.path().join("bin/tmux")).unwrap();
    assert_jump_fails(sent["id"].as_str().unwrap(), "tmux was not found.");

    // The pane has closed.
    tmux.tmux(&["kill-pane", "-t", "%1"]);
    assert_jump_fails(&id, "has closed.");
    assert_eq!(tmux.visible_panes(), "%0");
}
