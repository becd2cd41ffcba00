//! Tests that the tray app finds programs on the login shell's `PATH`, and that nothing else waits
//! for that shell.

use std::os::unix::fs::PermissionsExt;

use agentnotify_tests::desktop::Desktop;
use agentnotify_tests::{Home, assert_contains, hook_fixture, wait_until};
use serde_json::json;

#[test]
fn an_agent_that_only_a_slow_profile_knows_is_connected_and_no_hook_waits_for_it() {
    let mut home = Home::default();
    home.set_env("SHELL", "/bin/bash");
    // As from npm, the agent and its interpreter are in different folders.
    for (path, script) in [
        ("npm/claude", "#!/usr/bin/env test-node\n"),
        ("nvm/test-node", "#!/bin/sh\necho '2.1.358 (Claude Code)'\n"),
    ] {
        home.write(path, script);
        let runnable = PermissionsExt::from_mode(0o755);
        std::fs::set_permissions(home.path().join(path), runnable).unwrap();
    }
    home.write(
        ".bash_profile",
        "echo Welcome; echo asked >>~/shells
         until [ -e ~/go ]; do sleep 0.1; done
         PATH=~/npm:~/nvm:$PATH",
    );
    let desktop = Desktop::bare(home);
    let _app = desktop.start_tray_app();
    wait_until("the shell", || desktop.path().join("shells").exists());

    desktop.run_hook("claude", &hook_fixture("claude/Stop"));
    desktop.write("go", "");
    desktop.operator_api().post("/v1/connections/claude", json!({})).expect_status(200);
    assert_contains(&desktop.read(".claude/settings.json"), "StopFailure");
    assert_eq!(desktop.read("shells"), "asked\n");
}
