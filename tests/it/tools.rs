//! Tests of what agents and scripts run besides hooks: `run`, the MCP server, and the commands that
//! the skill teaches.

use agentnotify_tests::{Home, Process, RunCommand, wait_for, wait_until};
use serde_json::{Value, json};

#[cfg(unix)]
#[test]
fn run_passes_everything_through_and_notifies() {
    let home = Home::default();
    let offline = home
        .agentnotify(&["run", "--", "sh", "-c", "cat; echo err >&2; exit 7"])
        .run_with_input(b"in");
    assert_eq!((offline.code, &*offline.stdout), (7, "in"));
    assert!(offline.stderr.starts_with("err\n"));

    let (_daemon, api) = (home.start_daemon(), home.api());
    assert_eq!(home.cli(&["run", "echo", "--help", "$HOME"]).text(), "--help $HOME\n");
    home.cli(&["run", "no-such-program"]).assert_failed(127, "could not run no-such-program");
    let running =
        home.start(&mut home.agentnotify(&["run", "sh", "-c", "echo up; exec sleep 600"]));
    wait_until("the command", || running.output() == "up\n");
    // 143 is 128 plus the number of SIGTERM.
    assert_eq!(running.terminate().code(), Some(143));
    assert_eq!(api.titles("type=completed"), ["echo --help $HOME finished"]);
    // The queued exit code 7, the missing program, and the terminated `sleep`.
    assert_eq!(api.titles("type=error").len(), 3);
}

#[cfg(unix)]
#[test]
fn a_failed_run_reports_the_end_of_its_output() {
    let home = Home::default();
    let _daemon = home.start_daemon();
    let message = || home.cli(&["inbox", "list", "--json"]).json().as_array_mut().unwrap().pop();
    let message = || message().unwrap()["body"].as_str().unwrap().to_owned();
    home.write("build", "seq 1 30; printf '5%%\\r\\033[31mno rule\\033[0m\\n' >&2; exit 3");

    // Both streams go to one file here, in which their order is kept.
    let running = home.start(&mut home.agentnotify(&["run", "sh", "build"]));
    wait_until("the notification", || home.api().titles("type=error").len() == 1);
    assert!(running.output().contains("29\n30\n5%"), "{}", running.output());
    let ending = "status: 3.\n22\n23\n24\n25\n26\n27\n28\n29\n30\nno rule\n\nsh build";
    assert!(message().ends_with(ending), "{}", message());
    home.cli(&["run", "--capture=never", "sh", "build"]).assert_failed(3, "no rule");
    assert!(message().ends_with("status: 3.\nsh build"), "{}", message());

    // A process that is left in the background neither holds `run` up, nor loses its output.
    let script = "(until [ -e go ]; do sleep 0.05; done; echo late) &";
    let running = home.start(&mut home.agentnotify(&["run", "sh", "-c", script]));
    wait_until("the notification", || home.api().titles("type=completed").len() == 1);
    home.write("go", "");
    wait_until("the late output", || running.output() == "late\n");

    // Nor does one that never stops writing, while a slow reader still gets all of the command's.
    let pipeline = r#"{ "$0" run sh -c 'seq 20000; yes &'; touch ended; } |
        while read -r line; do
            [ "$line" = 20000 ] && echo whole
            [ "$line" = y ] && [ -e ended ] && break
        done"#;
    let mut shell = home.command("sh");
    shell.args(["-c", pipeline]).arg(agentnotify_tests::program_path("agentnotify"));
    assert_eq!(home.start(&mut shell).finish(), "whole\n");

    // In tmux the command keeps its terminal, and the output is read from the pane.
    #[cfg(target_os = "linux")]
    {
        let tmux = agentnotify_tests::Tmux::start(&home, "tmux");
        home.write("in-pane", "[ -t 1 ] && [ -t 2 ] && echo on a terminal; exit 4");
        let program = agentnotify_tests::program_path("agentnotify");
        let line = format!("echo earlier; '{}' run sh in-pane", program.display());
        tmux.tmux(&["send-keys", "-t", "%0", &line, "Enter"]);
        wait_until("the pane's output", || {
            message().ends_with("status: 4.\non a terminal\n\nsh in-pane")
        });
    }
}

#[cfg(windows)]
#[test]
fn run_finds_scripts_passes_their_codes_on_and_outlives_an_interruption() {
    let mut home = Home::default();
    home.set_env("PATH", home.path().join("bin"));
    home.write("bin/build.cmd", "@echo %1\r\n@echo err>&2\r\n@exit /b 300\r\n");
    let (_daemon, api) = (home.start_daemon(), home.api());
    let failed = home.agentnotify(&["run", "build", "all"]).run();
    assert_eq!((failed.code, &*failed.stdout, &*failed.stderr), (300, "all\r\n", "err\r\n"));
    home.cli(&["run", "no-such-program"]).assert_failed(127, "could not run no-such-program");
    assert_eq!(api.titles("type=error"), ["no-such-program failed", "build all failed"]);

    home.install_cli_at("bin/waiter");
    let running = home.start(&mut home.agentnotify(&["run", "waiter", "ask", "Up?"]));
    let [question] = api.wait_for_pending();
    running.interrupt();
    home.cli(&["answer", question["id"].as_str().unwrap(), "--text", "Yes"]).text();
    assert_eq!(running.finish(), "Yes\n");
    assert_eq!(api.titles("type=completed"), ["waiter ask Up? finished"]);
}

#[test]
fn the_mcp_server_notifies_while_a_question_waits() {
    let home = Home::default();
    let (_daemon, api) = (home.start_daemon(), home.api());
    let mut server = Process::start_with_input(&mut home.agentnotify(&["mcp"]), home.path(), b"");
    let mut call = |id: u8, name: &str, arguments: Value| {
        let params = json!({"name": name, "arguments": arguments});
        let message = json!({"jsonrpc": "2.0", "id": id, "method": "tools/call", "params": params});
        server.write_stdin(format!("{message}\r\n").as_bytes());
    };
    call(1, "ask", json!({"prompt": "Name?"}));
    let [question] = api.wait_for_pending();
    call(2, "notify", json!({"title": "Größe", "message": "m"}));
    let result = |id: u8| {
        wait_for("the reply", || {
            let output = server.output();
            let mut replies = output.lines().filter_map(|line| line.parse::<Value>().ok());
            Some(replies.find(|reply| reply["id"] == id)?["result"]["structuredContent"].take())
        })
    };
    assert_eq!(result(2)["status"], "active");
    assert_eq!(api.titles("")[0], "Größe");
    home.cli(&["answer", question["id"].as_str().unwrap(), "--text", "Ünï"]).text();
    assert_eq!(result(1), json!({"status": "answered", "answer": "Ünï"}));
}

#[cfg(target_os = "linux")]
#[test]
fn the_official_mcp_client_lists_and_calls_the_tools() {
    use agentnotify_tests::agents::node_modules_dir;
    use agentnotify_tests::program_path;

    let home = Home::default();
    let (_daemon, api) = (home.start_daemon(), home.api());
    std::os::unix::fs::symlink(node_modules_dir(), home.path().join("node_modules")).unwrap();
    home.write("client.mjs", include_str!("tools/mcp-client.mjs"));
    let client =
        home.start(home.command("node").arg("client.mjs").arg(program_path("agentnotify")));
    let [question] = api.wait_for_pending();
    home.cli(&["answer", question["id"].as_str().unwrap(), "b"]).text();

    let seen: Value = serde_json::from_str(&client.finish()).unwrap();
    let expected = json!({
        "tools": ["notify", "ask", "resolve", "follow", "unfollow", "read_inbox", "ack_inbox"],
        "sent": "active",
        "refused": "Error: message is required",
        "asked": {"status": "answered", "answer": "b"},
        "resolved": "resolved",
    });
    assert_eq!(seen, expected);
    // The client gave up on a second question.
    assert_eq!(api.get("/v1/interactions")[0]["prompt"], "Never mind");
    api.wait_for_overview("|");
}

#[test]
fn the_mcp_server_keeps_serving_after_bad_messages() {
    let home = Home::default();
    let input = format!(
        "nonsense\n{}\n{{\"id\":1,\"method\":\"nope\"}}\n{{\"id\":2,\"method\":\"ping\"}}\n",
        "x".repeat(2 << 20)
    );
    let server =
        Process::start_with_input(&mut home.agentnotify(&["mcp"]), home.path(), input.as_bytes());
    wait_until("four replies", || server.output().matches('\n').count() == 4);
    let codes: Vec<_> = server
        .output()
        .lines()
        .map(|line| serde_json::from_str::<Value>(line).unwrap()["error"]["code"].take())
        .collect();
    // JSON-RPC's codes for a parse error, an invalid request (the 2 MiB line) and an unknown
    // method. The ping succeeds.
    assert_eq!(json!(codes), json!([-32700, -32600, -32601, null]));
}

#[cfg(target_os = "linux")]
#[test]
fn every_command_in_the_skill_works() {
    use agentnotify_tests::{Tmux, assert_contains, hook_fixture};

    let home = Home::default();
    let (_daemon, api) = (home.start_daemon(), home.api());
    home.cli(&["install-skill", "claude"]).text();
    let skill = home.read(".claude/skills/agentnotify/SKILL.md");
    let commands: Vec<_> = skill
        .split("```sh\n")
        .skip(1)
        .flat_map(|block| block.split("```").next().unwrap().lines())
        .collect();
    assert_contains(&commands.join("\n"), "agentnotify ask");

    // Set up what the commands need: a registered agent, a mock GitHub and an inbox entry.
    let tmux = Tmux::start(&home, "tmux");
    home.write("payload", hook_fixture("claude/UserPromptSubmit").to_string());
    tmux.run("%0", "export CLAUDECODE=1; agentnotify hook claude <payload").text();
    let github = agentnotify_tests::github::GitHub::start();
    crate::follow::use_mock_github(&home, &github);
    let agent = crate::wake_ups::only_agent(&home);
    crate::inboxes::send_message(&home, &agent, "Hello");
    let entry = crate::inboxes::unacked_fields(&home, &agent, "entryId").remove(0);

    // Run each command in the agent's pane, and answer those that ask.
    for command in commands {
        // The skill's examples use a made-up entry id.
        let command = &command.replace("ent_7kq2m9xw4hpa", &entry);
        std::thread::scope(|scope| {
            scope.spawn(|| {
                if command.starts_with("agentnotify ask") {
                    let [question] = api.wait_for_pending();
                    assert!(api.overview().starts_with("waiting"));
                    let answer = question["choices"][0]["id"].as_str().unwrap_or("--text=2.4");
                    home.cli(&["answer", question["id"].as_str().unwrap(), answer]).text();
                }
            });
            assert_ne!(tmux.run("%0", command).text(), "", "{command}");
        });
    }
    assert_eq!(api.overview(), "working | Migration finished");
}
