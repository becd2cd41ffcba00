//! Tests the tray app's main job in a real KDE Plasma on Wayland, with the mouse and the keyboard.

use agentnotify_tests::agents::{AgentKind, CodingAgent};
use agentnotify_tests::desktop::{MouseButton, Plasma, Rect, ToastRecorder, WIDTH};
use agentnotify_tests::{Home, Tmux, assert_contains, wait_until};
use serde_json::json;

use crate::desktop::wait_until_past_stray_clicks;
use crate::looking::send;
use crate::real_agents::connected_agent;

const ASKING: &str = "Claude Code wants to run a command";
/// The gap between the popover and the panel or the screen's edge.
const MARGIN: i32 = 8;

#[test]
fn an_agent_in_konsole_is_answered_replied_to_and_jumped_to() {
    // Toasts of finished turns stay, so that a slow machine cannot miss one.
    let plasma = Plasma::start(Home::with_config(json!({"toastDurations": {"completed": 0}})));
    let toasts = plasma.watch_toasts();
    let app = plasma.start_tray_app();
    let agent = connected_agent(&plasma, AgentKind::Claude);
    agent.start();
    let _agents_window = plasma.start_konsole("agents", &agent.attach_command());
    let editor = Tmux::start(&plasma, "editor");
    let _editor_window = plasma.start_konsole("editor", &editor.attach_command("$0"));

    a_toast_stays_until_a_click_allows(&plasma, &toasts, &agent);
    a_reply_in_a_toast_reaches_the_agent(&plasma, &toasts, &agent);
    the_popover_opens_at_the_tray(&plasma);
    new_hotkeys_work_at_once(&plasma, &agent);
    looking_counts_until_the_screen_locks(&plasma, &editor);

    assert!(app.terminate().success());
    assert!(!are_our_shortcuts_active(&plasma), "Plasma would go on swallowing the keys");
}

fn a_toast_stays_until_a_click_allows(
    plasma: &Plasma,
    toasts: &ToastRecorder,
    agent: &CodingAgent<'_>,
) {
    agent.send_prompt("%run touch first");
    let buttons = toasts.wait_for_toast(ASKING).buttons;
    assert_eq!(buttons[0], "Allow");
    // These toasts last longer than those that Plasma times itself. It would refuse the second as a
    // repetition of the first.
    let updates = [(); 2].map(|()| plasma.send("info", "Passing"));
    plasma.wait_for_toasts(3);
    plasma.wait_for_toasts(1);
    for id in updates {
        plasma.cli(&["resolve", &id]).text();
    }
    plasma.wait_for_keyboard("editor");
    plasma.keep_screenshot("asking");
    wait_until_past_stray_clicks();
    plasma.click_toast_button(0, buttons.len());
    wait_until("the command to run", || agent.project().join("first").exists());
}

fn a_reply_in_a_toast_reaches_the_agent(
    plasma: &Plasma,
    toasts: &ToastRecorder,
    agent: &CodingAgent<'_>,
) {
    // The field may come with an update of the toast.
    while !toasts.wait_for_toast("Claude Code finished").buttons.contains(&"Reply".to_owned()) {}
    plasma.click_toast_button(2, 3);
    wait_until("the field to take the keyboard", || plasma.has_toast_with_keyboard());
    plasma.screen.wait_until_still(plasma.wait_for_toasts(1)[0]);
    plasma.xdotool(&["type", "%run touch second"]);
    plasma.keep_screenshot("replying");
    plasma.press("Return");
    toasts.wait_for_toast(ASKING);
    assert_eq!(agent.count_in_conversation("%run touch second"), 1);
}

fn the_popover_opens_at_the_tray(plasma: &Plasma) {
    // KWin has the default key, Ctrl+Super+A, for a shortcut of its own.
    wait_for_check(plasma, "hotkey", "ok: Alt+Super+A");
    let y = plasma.panel().y - MARGIN - 560;
    let in_corner = Rect { x: WIDTH - MARGIN - 400, y, width: 400, height: 560 };
    plasma.press("alt+super+a");
    assert_eq!(wait_for_popover(plasma), in_corner);
    plasma.press("Escape");
    wait_until("the popover to hide", || plasma.popover().is_none());

    let icon = plasma.waiting_tray_icon();
    plasma.click(icon, MouseButton::Left);
    let popover = wait_for_popover(plasma);
    assert!(popover.y == y && (popover.x + 200 - icon.0).abs() < 16, "{popover:?}, {icon:?}");
    plasma.keep_screenshot("popover");
    plasma.click(icon, MouseButton::Left);
    wait_until("the popover to hide", || plasma.popover().is_none());
}

fn new_hotkeys_work_at_once(plasma: &Plasma, agent: &CodingAgent<'_>) {
    let set = |key: &str, keys: &str| plasma.cli(&["config", "set", key, keys]).text().to_owned();
    set("hotkey", "Ctrl+Super+A");
    let refusal = "is not available: KWin uses it for \"Activate Window Demanding Attention\"";
    wait_for_check(plasma, "hotkey", &format!("failed: Ctrl+Super+A {refusal}"));
    // The jump takes the key that the popover had.
    set("hotkey", "Ctrl+Alt+N");
    set("jumpHotkey", "Alt+Super+A");
    wait_for_check(plasma, "jump hotkey", "ok: Alt+Super+A");
    assert_eq!(plasma.doctor_check("hotkey"), "ok: Ctrl+Alt+N");

    let visible_pane = || agent.tmux(&["list-clients", "-F", "#{pane_id}"]);
    let agents_pane = visible_pane();
    agent.tmux(&["new-window", "sh"]);
    assert_ne!(visible_pane(), agents_pane);
    plasma.press("alt+super+a");
    plasma.wait_for_keyboard("agents");
    wait_until("the agent's pane", || visible_pane() == agents_pane);
    plasma.keep_screenshot("jumped");

    plasma.press("ctrl+alt+n");
    plasma.wait_until_cards_take_answers(wait_for_popover(plasma));
    plasma.press("1");
    wait_until("the command to run", || agent.project().join("second").exists());
    plasma.press("ctrl+alt+n");
    plasma.wait_for_keyboard("agents");
}

fn looking_counts_until_the_screen_locks(plasma: &Plasma, editor: &Tmux<'_>) {
    let api = plasma.api();
    let (unseen, decision) = send(&api, editor, "%0", "blocked", "Unseen");
    assert_eq!(decision, "toast shown: you were not looking at its terminal");
    assert_contains(plasma.cli(&["jump", &unseen]).text(), "Went to tmux pane %0");
    plasma.wait_for_keyboard("editor");
    let (seen, decision) = send(&api, editor, "%0", "blocked", "Seen");
    assert_eq!(decision, "toast held: you were looking at its terminal");

    assert_eq!(plasma.doctor_check("presence"), "ok: you are at the desk");
    plasma.press("super+l");
    wait_for_check(plasma, "presence", "ok: the screen is locked");
    wait_until("the held toast", || {
        api.decisions(&seen).iter().any(|line| line.starts_with("toast shown"))
    });
}

/// Waits until the popover has the keyboard and has drawn its content, and returns its place.
#[track_caller]
fn wait_for_popover(plasma: &Plasma) -> Rect {
    let popover = plasma.wait_for_keyboard("AgentNotify");
    assert!(!popover.is_in_task_bar);
    // The page is drawn once there is text where the first card is.
    let Rect { x, y, .. } = popover.rect;
    plasma.screen.wait_until_still(Rect { x: x + 40, y: y + 70, width: 320, height: 100 });
    popover.rect
}

#[track_caller]
fn wait_for_check(plasma: &Plasma, name: &str, expected: &str) {
    wait_until(expected, || plasma.doctor_check(name) == expected);
}

fn are_our_shortcuts_active(plasma: &Plasma) -> bool {
    let (service, interface) = ("org.kde.kglobalaccel", "org.kde.kglobalaccel.Component");
    let path = "/component/dev_agentnotify_app";
    let reply = plasma.bus.call_method(Some(service), path, Some(interface), "isActive", &());
    reply.unwrap().body().deserialize().unwrap()
}
