//! Tests the programs with too little memory, too little disk space, and too long a path.

use std::process::Command;

use agentnotify_tests::{Home, RunCommand, assert_contains, program_path};
use serde_json::json;

use crate::hooks::{claude_payload, quiet_home};

/// Returns the CLI, to be run after a shell has set `limits`.
fn limited_cli(home: &Home, limits: &str, arguments: &[&str]) -> Command {
    let mut shell = home.command("sh");
    // The last `sh` is the script's `$0`, so `$@` is the CLI and its arguments.
    shell.args(["-c", &format!("{limits}; exec \"$@\""), "sh"]);
    shell.arg(program_path("agentnotify")).args(arguments);
    shell
}

#[test]
fn a_hook_that_is_short_of_memory_skips_a_large_result_or_ends_quietly() {
    let (_agent, home) = quiet_home();
    let _daemon = home.start_daemon();
    let api = home.api();
    let hook = |name, field: &str| {
        let mut payload = claude_payload(name);
        payload[field] = json!("LARGE");
        // The payload has 60 MiB, and the hook gets 64 MiB of address space.
        let payload = payload.to_string().replace("LARGE", &"x".repeat(60 << 20));
        let outcome = limited_cli(&home, "ulimit -v 65536", &["hook", "claude"])
            .run_with_input(payload.as_bytes());
        assert_eq!((outcome.code, &*outcome.stdout, &*outcome.stderr), (0, "", ""), "{name}");
    };
    hook("PostToolUse", "tool_response");
    assert_eq!(api.overview(), "working |");
    hook("Stop", "last_assistant_message");
    assert_contains(home.cli(&["logs"]).text(), "ran out of memory");
}

#[test]
fn doctor_fails_where_nothing_can_be_written() {
    let home = Home::default();
    let _daemon = home.start_daemon();
    assert_contains(&home.doctor_check("disk"), "ok: ");
    // A limit on the size of files fails a write as a full disk does.
    let outcome = limited_cli(&home, "trap '' XFSZ; ulimit -f 1", &["doctor"]).run();
    outcome.assert_failed(1, "failed");
    assert_contains(&outcome.stdout, "FAIL  disk");
}

#[test]
fn a_data_folder_that_is_too_long_is_named_as_the_cause() {
    let home = Home::default();
    let folder = home.path().join(["x".repeat(200), "y".repeat(200), "z".repeat(200)].join("/"));
    let outcome = home.agentnotifyd().env("AGENTNOTIFY_HOME", folder).run();
    outcome.assert_failed(1, "bytes, and can have at most 470");
}
