//! Tests the tray app and the daemon on a whole X11 desktop, with the mouse and the keyboard.

use std::collections::HashSet;

use agentnotify_tests::desktop::{Desktop, MouseButton, PANEL_HEIGHT, WIDTH};
use agentnotify_tests::{
    Home, RunCommand, assert_contains, hook_fixture, program_path, wait_for, wait_until,
};
use rustix::process::Signal;
use serde_json::json;

const HOTKEY: &str = "ctrl+super+a";

fn wait_for_toasts(desktop: &Desktop, count: usize) {
    wait_until(&format!("{count} toasts"), || desktop.toast_windows().len() == count);
}

/// Waits until the app accepts clicks again. Just after a toast or the popover has closed, it takes
/// a click as meant for that, and ignores it.
pub fn wait_until_past_stray_clicks() {
    std::thread::sleep(std::time::Duration::from_millis(800));
}

/// Clicks an answer on the only toast, counting from the right, once the app accepts it.
pub fn click_toast_answer(desktop: &Desktop, from_right: i32) {
    wait_for_toasts(desktop, 1);
    wait_until_past_stray_clicks();
    click_toast_button(desktop, from_right);
}

/// Clicks a button of the only toast, counting from the right.
pub fn click_toast_button(desktop: &Desktop, from_right: i32) {
    wait_for_toasts(desktop, 1);
    let toast = wait_for("the toast", || desktop.toast_windows().pop());
    desktop.screen.wait_until_still(toast);
    let toast = desktop.toast_windows()[0];
    // XFCE's buttons lie along the toast's bottom edge, about 92 pixels apart.
    desktop.click(
        (toast.x + toast.width - 50 - 92 * from_right, toast.y + toast.height - 28),
        MouseButton::Left,
    );
}

#[test]
fn a_notification_reaches_every_surface_and_is_cleared_from_any() {
    let desktop = Desktop::full(Home::default());
    let toasts = desktop.watch_toasts();
    let _app = desktop.start_tray_app();
    let api = desktop.api();
    let tray = desktop.tray();
    let idle_icon = tray.icon_pixels();
    let wait_for_status =
        |id: &str, status: &str| wait_until(status, || api.notification_status(id) == status);
    let wait_until_cleared = || {
        wait_for_toasts(&desktop, 0);
        wait_until("an idle tray", || {
            tray.icon_pixels() == idle_icon && tray.menu()[0] == "Nobody is waiting"
        });
    };

    // The toast's button.
    let words = [
        "send",
        "--type",
        "input_required",
        "--project",
        "R&D_1",
        "🔍 <Review> & ship",
        "- [ ] <b>plan</b>",
    ];
    let id = desktop.cli(&words).json()["id"].as_str().unwrap().to_owned();
    let toast = toasts.wait_for_toast("🔍 <Review> & ship");
    assert_eq!(
        (&*toast.body, toast.timeout_ms),
        ("- [ ] &lt;b&gt;plan&lt;/b&gt;\nR&amp;D_1 · cli", 0)
    );
    wait_until("the count", || tray.tooltip() == "1 waiting" && tray.icon_pixels() != idle_icon);
    wait_until("the menu", || tray.menu().contains(&"R&D_1: 🔍 <Review> & ship > Done".to_owned()));
    assert_eq!(desktop.screen.focused_title(), "", "the toast took the keyboard");
    click_toast_button(&desktop, 0);
    wait_for_status(&id, "resolved");
    wait_until_cleared();

    // The tray's menu.
    let id = desktop.send("blocked", "By menu");
    wait_for_toasts(&desktop, 1);
    tray.choose("By menu > Done");
    wait_for_status(&id, "resolved");
    wait_until_cleared();

    // The tray icon toggles the popover, beside it and inside the work area.
    desktop.click_tray_icon(MouseButton::Left);
    let popover = desktop.wait_for_popover();
    // The popover is 400 pixels wide, and keeps 8 from the panel and from the screen's edge.
    assert_eq!(
        (popover.x, popover.y, popover.width, popover.height),
        (WIDTH - 408, PANEL_HEIGHT + 8, 400, 560)
    );
    desktop.click_tray_icon(MouseButton::Left);
    wait_until("the popover to hide", || desktop.popover().is_none());

    // The hotkey, and then the keyboard alone.
    let [first, second, third] =
        ["First", "Second", "Third"].map(|title| desktop.send("blocked", title));
    wait_for_toasts(&desktop, 3);
    desktop.press(HOTKEY);
    let popover = desktop.wait_for_popover();
    wait_for_toasts(&desktop, 0);
    // Move down twice and up once, and mark that card, the second, as done.
    desktop.press("j Down k d");
    wait_for_status(&second, "resolved");
    desktop.screen.wait_until_still(popover);
    desktop.press("u");
    wait_for_status(&second, "active");
    // Search for the third card, and mark it as done.
    desktop.press("slash");
    desktop.xdotool(&["sleep", "0.3", "type", "third"]);
    desktop.press("Return");
    desktop.screen.wait_until_still(popover);
    desktop.press("d");
    wait_for_status(&third, "resolved");
    assert_eq!(api.notification_status(&first), "active");
    // The first Escape closes the search, and the second the popover.
    desktop.press("Escape Escape");
    wait_until("the popover to hide", || desktop.popover().is_none());
    wait_for_toasts(&desktop, 2);

    // Opened again, it starts on the longest wait, and what was settled elsewhere is gone.
    desktop.cli(&["resolve", &first]).text();
    desktop.press(HOTKEY);
    desktop.wait_for_popover();
    desktop.press("d");
    wait_for_status(&second, "resolved");
    desktop.press(HOTKEY);
    wait_until("the popover to hide", || desktop.popover().is_none());
    wait_until_cleared();
}

#[test]
fn the_popover_opens_from_a_toast_a_command_and_a_second_start_and_hides_with_its_focus() {
    let desktop = Desktop::full(Home::default());
    let _app = desktop.start_tray_app();
    desktop.send("blocked", "a");
    let openers: [&dyn Fn(); 3] = [
        &|| click_toast_button(&desktop, 1),
        &|| assert_eq!(desktop.cli(&["open"]).code, 0),
        &|| assert_eq!(desktop.command(program_path("agentnotify-desktop")).run().code, 0),
    ];
    for open in openers {
        open();
        desktop.wait_for_popover();
        let _other = desktop.start(desktop.command("xmessage").arg("another window"));
        wait_until("the popover to hide", || desktop.popover().is_none());
    }
}

#[test]
fn sticky_toasts_return_once_after_a_restart_or_a_crash() {
    let desktop = Desktop::full(Home::default());
    let toasts = desktop.watch_toasts();
    let app = desktop.start_tray_app();
    desktop.send("info", "Passing");
    let id = desktop.send("permission_required", "Sticky");
    toasts.wait_for_toast("Sticky");
    assert!(app.terminate().success());
    wait_for_toasts(&desktop, 0);

    // After a clean restart, the sticky toast returns and the timed one does not.
    let mut app = desktop.start_tray_app();
    toasts.wait_for_toast("Sticky");
    wait_for_toasts(&desktop, 1);
    app.signal(Signal::KILL);
    app.wait();

    // After a crash, the leftover toast is replaced by one whose button works.
    let _app = desktop.start_tray_app();
    toasts.wait_for_toast("Sticky");
    click_toast_button(&desktop, 0);
    wait_until("its button to work", || desktop.api().notification_status(&id) == "resolved");
    // No further toast was sent after the one that was awaited.
    assert!(toasts.all().is_empty());
}

#[test]
fn a_burst_of_200_makes_five_toasts_and_a_summary() {
    let desktop = Desktop::full(Home::default());
    let toasts = desktop.watch_toasts();
    let _app = desktop.start_tray_app();
    let api = desktop.api();
    for number in 0..200 {
        api.notify(json!({"title": format!("n{number}"), "message": "m", "type": "blocked"}));
    }
    wait_until("the summary", || {
        toasts.all().iter().any(|toast| toast.title == "195 more notifications")
    });
    assert_eq!(toasts.all().iter().filter(|toast| !toast.is_update).count(), 6);
    // The menu lists ten notifications.
    wait_until("the menu", || desktop.tray().menu().contains(&"190 more…".to_owned()));
}

#[test]
fn queued_notifications_share_one_toast_and_a_key_updates_its_toast() {
    let desktop = Desktop::full(Home::default());
    for kind in ["info", "blocked", "completed"] {
        desktop.send(kind, "Queued");
    }
    let toasts = desktop.watch_toasts();
    let _app = desktop.start_tray_app();
    wait_until("the summary", || toasts.all().iter().any(|toast| toast.title == "3 notifications"));
    assert_eq!(toasts.all().iter().filter(|toast| !toast.is_update).count(), 1);

    for (title, is_update) in [("Before", false), ("After", true)] {
        desktop.cli(&["send", "--type", "blocked", "--key", "k", title]).text();
        assert_eq!(toasts.wait_for_toast(title).is_update, is_update);
    }
}

#[test]
fn the_menu_pauses_resumes_starts_at_login_and_quits() {
    let desktop = Desktop::full(Home::default());
    let toasts = desktop.watch_toasts();
    let mut app = desktop.start_tray_app();
    let tray = desktop.tray();
    let mut pictures = HashSet::from([tray.icon_pixels()]);
    desktop.send("blocked", "Before");
    // `insert` returns true only for a picture that has not been seen before.
    wait_until("the waiting icon", || pictures.insert(tray.icon_pixels()));
    toasts.wait_for_toast("Before");

    // A pause withdraws the toasts, and resuming brings back only the sticky ones.
    tray.choose("Pause > For 1 hour");
    wait_until("the paused icon", || pictures.insert(tray.icon_pixels()));
    wait_for_toasts(&desktop, 0);
    desktop.send("info", "Missed");
    desktop.send("blocked", "During");
    wait_until("the tooltip", || tray.tooltip().contains("2 waiting, 1 update · paused until"));
    wait_until("the menu", || tray.menu().iter().any(|item| item.ends_with("During")));
    // This is the item "Resume (paused until …)", whose label includes a time.
    tray.choose(")");
    wait_for_toasts(&desktop, 2);
    assert_eq!(
        toasts.all().iter().map(|toast| &*toast.title).collect::<Vec<_>>(),
        ["Before", "During"]
    );

    // The checkbox writes and removes the login entry.
    let entry = ".config/autostart/AgentNotify.desktop";
    wait_until("the menu", || tray.menu().contains(&"Pause".to_owned()));
    tray.choose("Start at login");
    wait_until("the login entry", || desktop.read(entry).contains("agentnotify-desktop\""));
    assert_contains(&desktop.read(desktop.data_path("config.json")), "\"launchAtStartup\": true");
    wait_until("the login entry to go", || {
        tray.choose("Start at login");
        std::thread::sleep(std::time::Duration::from_millis(500));
        desktop.read(entry).is_empty()
    });

    tray.choose("Quit");
    assert!(app.wait().success());
    wait_for_toasts(&desktop, 0);
}

#[test]
fn the_tray_app_takes_over_from_the_daemon_and_hands_back() {
    let desktop = Desktop::full(Home::default());
    let toasts = desktop.watch_toasts();
    let daemon = desktop.start_daemon();
    let id = desktop.send("blocked", "Sticky");
    toasts.wait_for_toast("Sticky");

    let app = desktop.start_tray_app();
    toasts.wait_for_toast("Sticky");
    assert_eq!(desktop.api().get("/v1/health")["pid"], app.id());
    assert!(app.terminate().success());

    wait_until("the daemon", || desktop.broker_pid() == Some(daemon.id()));
    toasts.wait_for_toast("Sticky");
    click_toast_button(&desktop, 0);
    wait_until("the daemon's button to work", || {
        desktop.api().notification_status(&id) == "resolved"
    });
}

#[test]
fn a_question_is_answered_from_the_menu_or_the_popover_and_a_long_command_only_after_review() {
    let desktop = Desktop::full(Home::default());
    let toasts = desktop.watch_toasts();
    let _app = desktop.start_tray_app();
    let request_permission = |command: &str| {
        let mut payload = hook_fixture("claude/PermissionRequest");
        payload["tool_input"]["command"] = json!(command);
        (
            desktop.start_hook("claude", &payload),
            toasts.wait_for_toast("Claude Code wants to run a command"),
        )
    };

    // A longer command leaves no room for "Always" on the toast, but the menu has it.
    let scope = "Always: Allow this command for the rest of the session";
    let (hook, toast) = request_permission("cargo build --workspace --all-targets");
    assert_eq!(toast.buttons, ["Allow", "Review", "Deny"], "there is no room for the scope");
    desktop.tray().wait_for_item_id(scope);
    desktop.tray().choose("> Deny");
    hook.finish();
    wait_for_toasts(&desktop, 0);
    wait_until("the menu", || !desktop.tray().menu().iter().any(|item| item.ends_with(scope)));

    // A short command offers all three answers.
    let (hook, toast) = request_permission("ls");
    assert_eq!(toast.buttons, ["Allow", "Always", "Deny"]);
    assert_contains(&toast.body, scope);
    desktop.tray().choose("> Always");
    assert_contains(&hook.finish(), "updatedPermissions");
    wait_for_toasts(&desktop, 0);

    // However short it is, a command with a caution cannot be allowed on a toast or in the menu.
    let (hook, toast) = request_permission("rm -r build");
    assert_eq!(toast.buttons, ["Review", "Deny"]);
    assert_contains(&toast.body, "rm -r build\n⚠ Deletes recursively");
    desktop.tray().wait_for_item_id("⚠ Deletes recursively");
    assert!(!desktop.tray().menu().iter().any(|item| item.ends_with("> Allow")));
    desktop.tray().choose("> Deny");
    assert_contains(&hook.finish(), "deny");
    wait_for_toasts(&desktop, 0);

    // A command of several lines can be allowed only after review in the popover.
    let (hook, toast) = request_permission("ls\nmake clean");
    assert_eq!(toast.buttons, ["Review", "Deny"]);
    wait_until("the menu", || desktop.tray().menu().iter().any(|item| item.ends_with("> Review")));
    assert!(!desktop.tray().menu().iter().any(|item| item.ends_with("> Allow")));
    click_toast_button(&desktop, 1);
    let popover = desktop.wait_for_popover();
    let wait_for_cards = || desktop.wait_until_cards_take_answers(popover);
    wait_for_cards();
    desktop.press("r");
    desktop.xdotool(&["sleep", "0.3", "type", "keep build 1"]);
    desktop.press("Return");
    assert_contains(&hook.finish(), r#"{"behavior":"deny","message":"keep build 1"}"#);

    // A key that is pressed twice does not also answer the card that moves up.
    let ask = |prompt| {
        desktop.start(&mut desktop.agentnotify(&["ask", prompt, "--choice", "a", "--choice", "b"]))
    };
    let first = ask("First?");
    desktop.api().wait_for_pending::<1>();
    let second = ask("Second?");
    desktop.api().wait_for_pending::<2>();
    wait_for_cards();
    desktop.xdotool(&["key", "--delay", "200", "2", "2"]);
    assert_eq!(first.finish(), "b\n");
    wait_for_cards();
    desktop.press("1");
    assert_eq!(second.finish(), "a\n");
}

#[test]
fn the_main_window_opens_from_the_menu_and_the_popover_and_new_hotkeys_work_at_once() {
    let desktop = Desktop::full(Home::default());
    let _app = desktop.start_tray_app();
    let api = desktop.api();
    let id = desktop.send("blocked", "a");
    desktop.tray().choose("Open inbox");
    desktop.wait_for_main_window();
    desktop.press("d");
    wait_until("its key to work", || api.notification_status(&id) == "resolved");
    desktop.press("alt+F4");
    wait_until("the window to close", || desktop.main_window().is_none());

    // A toast would cover the popover's header.
    wait_for_toasts(&desktop, 0);
    desktop.press(HOTKEY);
    let popover = desktop.wait_for_popover();
    // Click the Settings button in the header. The keys below then start recording a hotkey.
    desktop.click((popover.x + popover.width - 55, popover.y + 24), MouseButton::Left);
    let window = desktop.wait_for_main_window();
    wait_until("the popover to hide", || desktop.popover().is_none());
    desktop.press("Tab space");
    desktop.screen.wait_until_still(window);
    desktop.press("ctrl+super+n");
    wait_until("the new hotkey", || desktop.doctor_check("hotkey") == "ok: Ctrl+Super+N");
    desktop.press("ctrl+super+n");
    desktop.wait_for_popover();

    // The jump hotkey must be another key, and goes round the terminals that wait.
    let set_jump_hotkey = |keys: &str, check: &str| {
        desktop.cli(&["config", "set", "jumpHotkey", keys]).text();
        wait_until(check, || desktop.doctor_check("jump hotkey") == check);
    };
    assert_eq!(desktop.doctor_check("jump hotkey"), "ok: none");
    set_jump_hotkey("win+ctrl+n", "failed: win+ctrl+n is not available: it opens the popover");
    set_jump_hotkey("Ctrl+Super+J", "ok: Ctrl+Super+J");
    let toasts = desktop.watch_toasts();
    desktop.press("ctrl+super+j");
    assert_contains(&toasts.wait_for_toast("Could not take you there").body, "Nobody is waiting");
    let cli = program_path("agentnotify").display().to_string();
    let _terminals = ["one", "two"].map(|title| {
        let line = "\"$0\" send --type blocked \"$1\" >\"$1\"; cat";
        let terminal = desktop.start_xterm(title, &["sh", "-c", line, &cli, title]);
        wait_until("its wait", || !desktop.read(title).is_empty());
        terminal
    });
    for title in ["one", "two", "one"] {
        desktop.press("ctrl+super+j");
        wait_until(title, || desktop.screen.focused_title() == title);
    }
}

#[test]
fn a_closed_window_leaves_no_process_behind_and_the_next_one_works() {
    let desktop = Desktop::full(Home::default());
    let app = desktop.start_tray_app();
    let api = desktop.api();
    for _ in 0..2 {
        let id = desktop.send("blocked", "a");
        desktop.tray().choose("Open inbox");
        desktop.wait_for_main_window();
        desktop.press("d");
        wait_until("its key to work", || api.notification_status(&id) == "resolved");
        assert!(!app.children().is_empty());
        desktop.press("alt+F4");
        wait_until("the window to close", || desktop.main_window().is_none());
        wait_until("WebKit's processes to end", || app.children().is_empty());
    }
}
