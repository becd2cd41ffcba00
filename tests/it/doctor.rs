//! Tests `doctor --interactive` in tmux on a whole X11 desktop, and `doctor --unattended`.

use agentnotify_tests::desktop::{Desktop, MouseButton};
use agentnotify_tests::{
    Home, RunCommand, Tmux, assert_contains, program_path, wait_for, wait_until,
};
use rustix::process::{Pid, Signal, kill_process};
use serde_json::json;

use crate::channels::keychain::{KeyringState, start_keyring};
use crate::desktop::{click_toast_answer, click_toast_button};
use crate::jump::attach;

/// A run of `doctor --interactive` in a tmux window of its own.
struct Doctor<'a> {
    home: &'a Home,
    tmux: &'a Tmux<'a>,
}

impl<'a> Doctor<'a> {
    fn start(home: &'a Home, tmux: &'a Tmux<'a>, timeout: &str) -> Self {
        home.write("code", "");
        let script = r#"sh -c 'echo $$ >pid; exec "$@"' sh "$@" >report; echo $? >code; exec sh"#;
        let program = program_path("agentnotify");
        let doctor = [program.to_str().unwrap(), "doctor", "--interactive", "--timeout", timeout];
        tmux.tmux(&[&["new-window", "sh", "-c", script, "sh"][..], &doctor].concat());
        Self { home, tmux }
    }

    /// Waits until the current step, which has this heading, shows the text.
    #[track_caller]
    fn wait_for(&self, heading: &str, text: &str) {
        wait_until(&format!("{heading}: {text}"), || {
            let screen = self.tmux.tmux(&["capture-pane", "-p", "-J", "-S", "-"]);
            screen.split_once(heading).is_some_and(|(_, step)| step.contains(text))
        });
    }

    fn signal(&self, signal: Signal) {
        let pid = self.home.read("pid").trim().parse().unwrap();
        kill_process(Pid::from_raw(pid).unwrap(), signal).unwrap();
    }

    /// Waits for the end, and returns the exit code and the report, with its columns closed up.
    #[track_caller]
    fn finish(self) -> (i32, String) {
        let code = wait_for("doctor's end", || self.home.read("code").trim().parse().ok());
        (code, close_up(&self.home.read("report")))
    }
}

fn close_up(report: &str) -> String {
    report.split(' ').filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}

#[test]
fn a_person_is_led_through_the_desktop_to_a_report() {
    let mut home = Home::default();
    home.set_env("XDG_CURRENT_DESKTOP", "XFCE");
    let desktop = Desktop::full(home);
    let _keyring = start_keyring(&desktop, KeyringState::Unlocked);
    let app = desktop.start_tray_app();
    let tmux = Tmux::start(&desktop, "tmux");
    let _windows = (desktop.start_xterm("editor", &["sh"]), attach(&desktop, &tmux, "payroll"));
    let doctor = Doctor::start(&desktop, &tmux, "2m");

    doctor.wait_for("1/7", "A toast should appear");
    desktop.press("y");
    doctor.wait_for("2/7", "Click one of the toast's buttons");
    click_toast_answer(&desktop, 0);

    doctor.wait_for("3/7", "tray icon");
    desktop.click_tray_icon(MouseButton::Left);
    doctor.wait_for("3/7", "Press Esc");
    desktop.wait_for_popover();
    desktop.press("Escape");

    doctor.wait_for("4/7", "Press Ctrl+Super+A");
    // A press within 350 ms of the popover's closing counts as the one that closed it.
    desktop.xdotool(&["sleep", "0.4"]);
    desktop.press("ctrl+super+a");
    doctor.wait_for("4/7", "Press Esc");
    desktop.wait_for_popover();
    desktop.press("Escape");

    doctor.wait_for("5/7", "Switch to another window");
    desktop.focus("editor");
    click_toast_button(&desktop, 1);
    wait_until("the jump", || desktop.screen.focused_title() == "payroll");

    // Stopped processes stand in for a sleeping computer.
    doctor.wait_for("7/7", "Put the computer to sleep");
    app.freeze();
    doctor.signal(Signal::STOP);
    std::thread::sleep(std::time::Duration::from_millis(3200));
    app.signal(Signal::CONT);
    doctor.signal(Signal::CONT);
    doctor.wait_for("7/7", "Welcome back");
    click_toast_answer(&desktop, 0);

    let (code, report) = doctor.finish();
    for line in [
        concat!("```text\nAgentNotify ", env!("CARGO_PKG_VERSION"), "\nSystem: "),
        "Desktop: XFCE, X11\nTerminal: tmux",
        "ok toast you saw it",
        "ok button the answer came from the toast",
        "ok tray click the popover opened and closed",
        "ok hotkey press the popover opened and closed",
        "ok jump back it reached this window and pane",
        "ok keychain a test entry was written, read back and deleted",
        "asleep, the question was answered through toast",
        "ok toasts Xfce Notify Daemon",
    ] {
        assert_contains(&report, line);
    }
    assert!(!report.contains("payroll"), "{report}");
    assert_eq!(code, 0, "{report}");
    let stored = desktop.command("secret-tool").args(["search", "service", "AgentNotify"]).run();
    assert_eq!(stored.stdout, "");

    // Without a person, it opens the popover itself.
    let report = close_up(desktop.cli(&["doctor", "--unattended"]).text());
    assert_contains(&report, "ok question it was stored");
    assert_contains(&report, "ok popover its page loaded");
    wait_until("the popover to close", || desktop.popover().is_none());

    // Steps are refused, skipped and cut short. Ctrl+C comes while a card shows.
    let doctor = Doctor::start(&desktop, &tmux, "2m");
    for (heading, key) in [("1/7", "n"), ("3/7", "s"), ("4/7", "n"), ("5/7", "C-c")] {
        doctor.wait_for(heading, "s skip");
        tmux.tmux(&["send-keys", key]);
    }
    let (code, report) = doctor.finish();
    for line in [
        "FAIL toast the system took it, but you saw none",
        "skip button no toast was seen",
        "skip tray click skipped",
        "FAIL hotkey press it did not reach AgentNotify",
        "skip jump back stopped early",
        "skip sleep stopped early",
    ] {
        assert_contains(&report, line);
    }
    assert_eq!(code, 130);
    assert_eq!(desktop.api().get("/v1/notifications"), json!([]));
    wait_until("the toasts to go", || desktop.toast_windows().is_empty());
}

#[test]
fn steps_that_nobody_follows_run_out_of_time() {
    let home = Home::default();
    let _daemon = home.start_daemon();
    let tmux = Tmux::start(&home, "tmux");
    let (_, report) = Doctor::start(&home, &tmux, "1s").finish();
    assert_contains(&report, "skip tray click the tray app is not running");
    assert_contains(&report, "skip jump back nothing happened in 1 s");
    assert_contains(&report, "skip sleep nothing happened in 1 s");
    assert_eq!(home.api().get("/v1/notifications"), json!([]));
}

#[test]
fn other_waits_are_mentioned_and_closing_the_terminal_ends_it_without_a_trace() {
    let home = Home::default();
    let _daemon = home.start_daemon();
    home.send("blocked", "Stuck");
    let tmux = Tmux::start(&home, "tmux");
    let doctor = Doctor::start(&home, &tmux, "2m");
    doctor.wait_for("1/7", "Other notifications are waiting");
    doctor.wait_for("5/7", "s skip");
    tmux.tmux(&["send-keys", "s"]);
    doctor.wait_for("7/7", "s skip");
    assert_eq!(home.api().titles("").len(), 2);

    tmux.tmux(&["kill-window"]);
    let status = format!("/proc/{}/status", home.read("pid").trim());
    wait_until("doctor's end", || {
        std::fs::read_to_string(&status).ok().is_none_or(|status| status.contains("(zombie)"))
    });
    assert_eq!(home.api().titles(""), ["Stuck"]);
}

#[test]
fn why_a_jump_failed_is_shown_but_not_reported() {
    let home = Home::default();
    let _daemon = home.start_daemon();
    let tmux = Tmux::start(&home, "tmux");
    let doctor = Doctor::start(&home, &tmux, "2m");
    doctor.wait_for("5/7", "Switch to another window");

    // Without its socket, tmux is out of the jump's reach.
    let socket = tmux.tmux(&["display-message", "-p", "#{socket_path}"]).trim().to_owned();
    let hidden = format!("{socket}.hidden");
    std::fs::rename(&socket, &hidden).unwrap();
    let card = home.api().get("/v1/notifications")[0]["id"].take();
    let jump = home.operator_api().post("/v1/jump", json!({"id": card})).json();
    std::fs::rename(&hidden, &socket).unwrap();
    doctor.wait_for("5/7", jump["detail"].as_str().unwrap().trim_end_matches('.'));

    doctor.wait_for("7/7", "s skip");
    tmux.tmux(&["send-keys", "s"]);
    let (_, report) = doctor.finish();
    assert_contains(&report, "FAIL jump back it reached neither this window nor this pane\n");
}

#[test]
fn the_unattended_report_gives_nothing_away_and_its_exit_code_tells_of_failures() {
    let mut home = Home::with_config(json!({"payroll-typo": 1}));
    home.set_env("USER", "adalovelace");
    home.set_env("TERM_PROGRAM", "adalovelace-term");
    home.cli(&["doctor", "--interactive"]).assert_failed(1, "needs a terminal");

    // Without a broker there is still a report. The queue's check names a path.
    home.start_daemon().terminate();
    home.send("blocked", "The payroll is late");
    let stopped = home.cli(&["doctor", "--unattended"]);
    stopped.assert_failed(1, "1 check failed");
    assert_contains(&close_up(&stopped.stdout), "FAIL broker");
    assert_contains(&stopped.stdout, "1 record in <path>");
    home.cli(&["doctor", "--unattended", "--ignore", "broker"]).text();

    let _daemon = home.start_daemon();
    home.write(".claude/settings.json", r#"{"payroll": sk-ant-"#);
    home.cli(&["mute", "--project", "payroll"]).text();
    let running = home.cli(&["doctor", "--unattended"]);
    running.assert_failed(1, "1 check failed");
    for line in ["ok question", "skip popover", "warn keychain", "FAIL claude", "warn mute"] {
        assert_contains(&close_up(&running.stdout), line);
    }
    assert_contains(&home.cli(&["doctor"]).stdout, "payroll");
    assert_eq!(home.api().titles(""), ["The payroll is late"]);

    let report = stopped.stdout + &running.stdout;
    for private in [
        "payroll",
        "adalovelace",
        "sk-ant",
        home.path().file_name().unwrap().to_str().unwrap().trim_start_matches("home "),
        home.cli(&["token"]).text().trim(),
        home.read(home.data_path("operator.key")).trim(),
    ] {
        assert!(!report.contains(private), "{private} is in {report}");
    }
}
