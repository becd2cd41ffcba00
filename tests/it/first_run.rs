//! Tests the tray app's first run, and its login entry, on a whole X11 desktop.

use agentnotify_tests::desktop::Desktop;
use agentnotify_tests::{Home, assert_contains, wait_until};
use serde_json::json;

use crate::desktop::click_toast_answer;

const LOGIN_ENTRY: &str = ".config/autostart/AgentNotify.desktop";

/// Presses keys in the main window, once its page has settled and its buttons take them.
fn press(desktop: &Desktop, keys: &str) {
    desktop.wait_for_main_window();
    desktop.xdotool(&["sleep", "0.6"]);
    desktop.press(keys);
}

/// Returns whether the main window is open, once the tray app has dealt with all earlier requests
/// for windows. It deals with them in order, and so before this one for the popover.
fn has_main_window(desktop: &Desktop) -> bool {
    desktop.cli(&["open"]).text();
    wait_until("the popover", || desktop.operator_api().get("/v1/popover")["openings"] != 0);
    desktop.main_window().is_some()
}

#[test]
fn the_first_run_sets_the_user_up_and_comes_only_once() {
    let desktop = Desktop::full(Home::before_first_run());
    let toasts = desktop.watch_toasts();
    desktop.write(".claude/settings.json", "{}");
    // A notification that was queued before the first start does not suppress the welcome.
    let queued = ["send", "--type", "info", "Queued"];
    desktop.cli(&queued);
    let app = desktop.start_tray_app();
    desktop.cli(&["inbox", "done", "--all"]).text();
    let api = desktop.operator_api();

    // The agents: Connect…, then its confirmation, which takes the focus.
    press(&desktop, "Tab Return");
    press(&desktop, "Return");
    wait_until("the hooks", || desktop.read(".claude/settings.json").contains("hook claude"));
    press(&desktop, "Tab Return");

    // The desktop: start at login is on unless the user objects, and is saved by Continue.
    assert_eq!(api.get("/v1/toasts/permission")["state"], "allowed");
    assert_eq!(desktop.read(LOGIN_ENTRY), "");
    press(&desktop, "Tab Tab Tab Return");
    wait_until("the login entry", || desktop.read(LOGIN_ENTRY).contains("agentnotify-desktop"));

    // The test.
    press(&desktop, "Tab Return");
    assert_eq!(toasts.wait_for_toast("AgentNotify has a question").buttons, ["Ship it", "Not yet"]);
    click_toast_answer(&desktop, 0);
    wait_until("the answer", || api.get("/v1/interactions")[0]["response"]["source"] == "toast");
    api.wait_for_overview("|");

    assert!(app.terminate().success());
    let _app = desktop.start_tray_app();
    assert!(!has_main_window(&desktop));
}

#[test]
fn an_upgrade_opens_no_window_and_leaves_a_login_entry_that_was_turned_off() {
    let desktop = Desktop::full(Home::with_config(json!({"launchAtStartup": true})));
    let wait_for_check = |start: &str| {
        wait_until(start, || desktop.doctor_check("start at login").starts_with(start));
    };
    let turned_off = "[Desktop Entry]\nExec=\"/old/place\"\nHidden=true\n";
    desktop.write(LOGIN_ENTRY, turned_off);
    let app = desktop.start_tray_app();
    assert!(!has_main_window(&desktop));
    wait_for_check("warning: it is turned off in the system's own settings");
    assert_eq!(desktop.read(LOGIN_ENTRY), turned_off);

    // The user's own change of the setting does count.
    desktop.cli(&["config", "set", "launchAtStartup", "false"]).text();
    wait_until("the entry to go", || desktop.read(LOGIN_ENTRY).is_empty());
    desktop.cli(&["config", "set", "launchAtStartup", "true"]).text();
    wait_for_check("ok: on");
    app.terminate();

    // A current entry is not written again, and one for a program that has moved is.
    let edited = desktop.read(LOGIN_ENTRY) + "\nX-GNOME-Autostart-Delay=5\n";
    desktop.write(LOGIN_ENTRY, &edited);
    let app = desktop.start_tray_app();
    wait_for_check("ok: on");
    assert_eq!(desktop.read(LOGIN_ENTRY), edited);
    app.terminate();
    desktop.write(LOGIN_ENTRY, "[Desktop Entry]\nExec=\"/old/place\"\n");
    let _app = desktop.start_tray_app();
    wait_for_check("ok: on");
    assert_contains(&desktop.read(LOGIN_ENTRY), "agentnotify-desktop");
}
