//! Tests that an agent's console is found although no ancestor of the agent owns its window. That
//! is so under Wine for every console, and on Windows for an agent that Git Bash has started.

use std::os::windows::process::CommandExt;
use std::process::Command;

use agentnotify_tests::windows_desktop::{CONSOLE, foreground_window, visible_windows};
use agentnotify_tests::{Home, Process, RunCommand, hook_fixture, program_path, wait_for};
use serde_json::json;
use windows_sys::Win32::Foundation::HWND;
use windows_sys::Win32::System::Threading::CREATE_NEW_CONSOLE;

use crate::hooks::claude_payload;
use crate::inboxes::text;

/// Starts a shell that waits for input in a console of its own, and returns it with the window.
fn open_console(home: &Home, shell: &mut Command) -> (Process, HWND) {
    let earlier = visible_windows(CONSOLE);
    let shell =
        Process::start_with_input(shell.creation_flags(CREATE_NEW_CONSOLE), home.path(), b"");
    let is_new = |window: &HWND| !earlier.contains(window);
    (shell, wait_for("the console", || visible_windows(CONSOLE).into_iter().find(is_new)))
}

fn start_daemon_with_desktop(home: &Home) -> Process {
    home.write(
        ".config/agent-notify/config.toml",
        "notify.protocol = 'off'\ninbox.timeout_ms = 10000",
    );
    home.start_broker(&mut home.command(program_path("agentnotifyd")))
}

fn jump_to_latest(home: &Home) {
    let latest = home.api().get("/v1/notifications")[0]["id"].take();
    home.cli(&["jump", text(&latest)]).text();
}

#[test]
#[ignore = "only scripts/wine runs it"]
fn a_jump_raises_the_agents_console_which_is_then_quiet() {
    let mut home = Home::with_config(json!({"awayAfterSeconds": 3600}));
    let _daemon = start_daemon_with_desktop(&home);
    let (agent, window) = open_console(&home, &mut home.command("cmd"));
    let _other = open_console(&home, &mut home.command("cmd"));
    home.set_env("CLAUDE_PID", agent.id().to_string());
    let api = home.api();
    let finish_turn = || {
        wait_for("a focus check that finishes in time", || {
            home.run_hook("claude", &claude_payload("UserPromptSubmit"));
            home.run_hook("claude", &claude_payload("Stop"));
            let id = api.get("/v1/notifications")[0]["id"].take();
            let decision = wait_for("a decision", || {
                api.decisions(text(&id)).into_iter().find(|line| line.starts_with("toast s"))
            });
            eprintln!("{decision}");
            if decision.contains("looking at its terminal") { Some(decision) } else { None }
        })
    };

    assert_eq!(finish_turn(), "toast shown: you were not looking at its terminal");
    jump_to_latest(&home);
    assert_eq!(foreground_window(), window);
    assert_eq!(finish_turn(), "toast skipped: you were looking at its terminal");
}

#[test]
#[ignore = "only scripts/wine runs it"]
fn a_session_on_codexs_shared_server_is_found_by_its_folder() {
    let home = Home::default();
    let _daemon = start_daemon_with_desktop(&home);
    // A copy of the shell stands in for Codex, both in a terminal and as the server.
    let codex = home.path().join("codex.exe");
    std::fs::copy(std::env::var("COMSPEC").unwrap(), &codex).unwrap();
    let project = home.path().join("project");
    home.write("project/notes.txt", "");
    let (_front_end, window) = open_console(&home, home.command(&codex).current_dir(&project));
    let _elsewhere = open_console(&home, &mut home.command(&codex));

    let mut payload = hook_fixture("codex/Stop");
    payload["cwd"] = json!(project);
    home.write("stop.json", payload.to_string());
    let hook = format!("@\"{}\" hook codex <stop.json", program_path("agentnotify").display());
    home.write("app-server.cmd", hook);
    home.command(&codex).args(["/c", "app-server"]).run().text();
    jump_to_latest(&home);
    assert_eq!(foreground_window(), window);
}
