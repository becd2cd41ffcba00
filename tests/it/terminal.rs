//! Tests notifying through a terminal's escape sequences when no desktop shows the event.

use agentnotify_tests::desktop::Desktop;
use agentnotify_tests::{
    Home, Process, RunCommand, Tmux, assert_contains, hook_fixture, program_path, wait_until,
};
use serde_json::json;

#[test]
fn claude_code_is_handed_the_sequence_unless_a_desktop_has_the_event() {
    let desktop = Desktop::full(Home::default());
    let stop = |message: &str| {
        let mut payload = hook_fixture("claude/Stop");
        payload["last_assistant_message"] = json!(message);
        desktop.run_hook("claude", &payload)
    };
    let expected = json!({"terminalSequence": "\x1b]777;notify;Claude Code finished;a␇␛]0;b\x07"});
    assert_eq!(stop("a\x07\x1b]0;b"), format!("{expected}\n"));

    let _app = desktop.start_tray_app();
    assert_eq!(stop("Second"), "");
    desktop.write(".config/agent-notify/config.toml", "notify.protocol = 'osc9'");
    assert_contains(&stop("Third"), "]9;Claude Code finished: Third");
}

#[test]
fn other_agents_terminals_are_written_to() {
    let home = Home::default();
    home.write("payload", hook_fixture("gemini/AfterAgent").to_string());
    // `setsid -w` takes the controlling terminal away from the hook, as agents do.
    let mut terminal = home.command("script");
    terminal.args(["-qc", "setsid -w \"$CLI\" hook gemini <payload >out; true", "/dev/null"]);
    let screen = terminal.env("CLI", program_path("agentnotify")).env("KITTY_WINDOW_ID", "1").run();
    assert_contains(screen.text(), ":d=1:p=body;All done.\x1b\\");
    assert_eq!(home.read("out"), "");
}

#[test]
fn a_hidden_tmux_pane_reaches_the_attached_terminal_with_no_setting() {
    let home = Home::default();
    let tmux = Tmux::start(&home, "tmux");
    tmux.new_pane();
    let mut attach = home.command("script");
    attach
        .args(["-qfc", "tmux -S \"$SOCKET\" attach", "/dev/null"])
        .env("SOCKET", &tmux.socket)
        .env("TERM", "xterm");
    let terminal = Process::start_with_input(&mut attach, home.path(), b"");
    wait_until("the client", || !tmux.tmux(&["list-clients"]).is_empty());

    home.write("payload", hook_fixture("claude/Stop").to_string());
    assert_eq!(tmux.run("%0", "agentnotify hook claude <payload").text(), "");
    wait_until("the sequence", || {
        terminal.output().contains("\x1b]777;notify;Claude Code finished;All done.\x07")
    });
}
