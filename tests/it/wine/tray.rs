//! Tests the tray icon, its menu, the hotkey and starting at login, with real clicks and keys.

use std::time::Duration;

use agentnotify_tests::windows_desktop::{
    Button, MENU, click_tray_icon, decline_message_box, press, take_hotkey, visible_windows,
};
use agentnotify_tests::{Home, assert_contains, program_path, wait_until};
use windows_registry::CURRENT_USER;
use windows_sys::Win32::UI::Input::KeyboardAndMouse::{
    VIRTUAL_KEY, VK_A, VK_CONTROL, VK_DOWN, VK_F9, VK_LWIN, VK_RETURN, VK_RIGHT, VK_UP,
};

use super::start_tray_app;

/// Several times the longest that the tray takes to draw a change.
const REDRAW_TIME: Duration = Duration::from_secs(2);

fn open_menu() {
    // Nothing shows when the tray has drawn its latest menu.
    std::thread::sleep(REDRAW_TIME);
    click_tray_icon(Button::Right);
    wait_until("the menu", || !visible_windows(MENU).is_empty());
}

/// Walks through the open menu with these keys, and chooses the item at which they end.
fn choose(keys: &[VIRTUAL_KEY]) {
    for key in keys.iter().chain([&VK_RETURN]) {
        press(&[*key]);
    }
    wait_until("the menu to close", || visible_windows(MENU).is_empty());
}

fn login_entry() -> Option<String> {
    let entries = CURRENT_USER.open(r"Software\Microsoft\Windows\CurrentVersion\Run").ok()?;
    entries.get_string("AgentNotify").ok()
}

#[test]
#[ignore = "only scripts/wine runs it"]
fn the_tray_app_works_as_far_as_it_can_without_a_webview() {
    let home = Home::before_first_run();
    let mut app = start_tray_app(&home);
    assert_eq!(home.doctor_check("tray"), "ok: the icon is shown");
    assert_contains(&home.doctor_check("WebView2"), "which is not installed");

    // The first run's welcome, and each way to the popover, end in a message about WebView2.
    assert_contains(&decline_message_box(), "need Microsoft's WebView2 Runtime");
    home.cli(&["open"]).text();
    assert_contains(&decline_message_box(), "WebView2");
    click_tray_icon(Button::Left);
    assert_contains(&decline_message_box(), "WebView2");
    press(&[VK_CONTROL, VK_LWIN, VK_A]);
    assert_contains(&decline_message_box(), "WebView2");

    take_hotkey(VK_F9);
    home.cli(&["config", "set", "hotkey", "Ctrl+F9"]).text();
    wait_until("the refusal", || home.doctor_check("hotkey").contains("Ctrl+F9 is not available"));

    // An open menu outlasts a change, and its items still work.
    let ask =
        home.start(&mut home.agentnotify(&["ask", "Ship?", "--choice", "yes", "--choice", "no"]));
    home.api().wait_for_pending::<1>();
    open_menu();
    home.send("completed", "Meanwhile");
    std::thread::sleep(REDRAW_TIME);
    assert_eq!(visible_windows(MENU).len(), 1);
    // Past the heading and into the question, whose last choice is the third row from its end.
    choose(&[VK_DOWN, VK_DOWN, VK_RIGHT, VK_UP, VK_UP, VK_UP]);
    assert_eq!(ask.finish().trim(), "no");

    // "Start at login" is the item above "Quit".
    open_menu();
    choose(&[VK_UP, VK_UP]);
    wait_until("the login entry", || login_entry().is_some());
    let program = program_path("agentnotify-desktop");
    assert_eq!(login_entry().unwrap().trim(), format!("\"{}\"", program.display()));
    open_menu();
    choose(&[VK_UP, VK_UP]);
    wait_until("its removal", || login_entry().is_none());

    open_menu();
    choose(&[VK_UP]);
    assert_eq!(app.wait().code(), Some(0));
}
