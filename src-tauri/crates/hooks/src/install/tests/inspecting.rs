//! Tests the problems that inspecting an agent's settings finds.

use super::*;

/// Returns the message of each problem that this agent has.
fn problems(scratch: &ScratchHome, id: &str) -> Vec<String> {
    agent(id).inspect(&scratch.machine).iter().map(SetupProblem::to_string).collect()
}

#[test]
fn inspecting_finds_whether_each_agent_is_connected_and_its_program_exists() {
    for agent in installers() {
        let mut scratch = ScratchHome::new();
        assert!(!agent.is_present(&scratch.machine));
        assert_eq!(problems(&scratch, agent.id()), ["not connected"]);
        scratch.install(agent.id());
        let found = agent.inspect(&scratch.machine);
        assert!(found.iter().all(|it| matches!(it, SetupProblem::Untrusted)), "{found:?}");

        scratch.machine.program = "/gone away/agentnotify".into();
        scratch.install(agent.id());
        let expected = "its hooks run /gone away/agentnotify, which does not exist";
        assert_eq!(problems(&scratch, agent.id())[0], expected);
    }
}

#[test]
fn a_missing_event_is_named() {
    let scratch = ScratchHome::new();
    scratch.install("gemini");
    scratch.replace(".gemini/settings.json", "AfterAgent", "AfterModel");
    assert_eq!(problems(&scratch, "gemini"), ["it has no hook for AfterAgent"]);
}

#[test]
fn a_file_that_its_agent_would_ignore_is_pointed_out() {
    for (id, file, text, what) in [
        ("claude", CLAUDE, "{} // mine", "a comment"),
        ("codex", ".codex/hooks.json", "\u{feff}{}", "a byte order mark"),
        ("gemini", ".gemini/settings.json", "{\"a\": 1, /* fine */}", "a trailing comma"),
    ] {
        let scratch = ScratchHome::with_file(file, text);
        assert!(scratch.install(id).notes[0].contains(what), "{id}");
        assert!(problems(&scratch, id)[0].ends_with(what), "{id}");
    }
}

#[test]
fn codex_must_trust_every_hook() {
    let scratch = ScratchHome::new();
    scratch.install("codex");
    let events = "session_start user_prompt_submit pre_tool_use permission_request post_tool_use \
                  stop subagent_start subagent_stop interrupt session_end";
    for event in events.split(' ') {
        assert_eq!(problems(&scratch, "codex"), ["it skips the hooks until they are trusted"]);
        let key = format!("{}:{event}:0:0", scratch.path(".codex/hooks.json").display());
        scratch.write(
            CODEX,
            scratch.read(CODEX) + &format!("[hooks.state.'{key}']\ntrusted_hash = 'x'\n"),
        );
    }
    assert_eq!(problems(&scratch, "codex"), [""; 0]);
    scratch.write(CODEX, scratch.read(CODEX) + "enabled = false\n");
    assert!(problems(&scratch, "codex")[0].contains("session_end:0:0.enabled"));
}

#[test]
fn settings_that_turn_hooks_off_or_allow_any_command_are_found() {
    const BLANKET: &str = "lets it run anything";
    let gemini = ".gemini/settings.json";
    for (id, file, text, expected) in [
        ("claude", CLAUDE, r#"{"disableAllHooks": true}"#, "off by disableAllHooks"),
        ("codex", CODEX, "[features]\nhooks = false", "off by features.hooks"),
        ("gemini", gemini, r#"{"hooksConfig": {"enabled": false}}"#, "off by hooksConfig.enabled"),
        (
            "gemini",
            gemini,
            r#"{"hooksConfig": {"disabled": ["agentnotify hook gemini"]}}"#,
            "off by",
        ),
        ("copilot", ".copilot/settings.json", r#"{"disableAllHooks": true}"#, "off by"),
        ("claude", CLAUDE, r#"{"permissions": {"allow": ["Bash(agentnotify *)"]}}"#, BLANKET),
        ("codex", ".codex/rules/a.rules", "prefix_rule(\n pattern = ['agentnotify',],\n)", BLANKET),
        (
            "gemini",
            gemini,
            r#"{"tools": {"allowed": ["run_shell_command(agentnotify)"]}}"#,
            BLANKET,
        ),
        (
            "gemini",
            ".gemini/policies/a.toml",
            "[[rule]]\ncommandPrefix = 'agentnotify'\ndecision = 'allow'",
            BLANKET,
        ),
        (
            "cursor",
            ".cursor/cli-config.json",
            r#"{"permissions": {"allow": ["Shell(agentnotify)"]}}"#,
            BLANKET,
        ),
        (
            "opencode",
            ".config/opencode/opencode.json",
            r#"{"permission": {"bash": {"agentnotify*": "allow"}}}"#,
            BLANKET,
        ),
        ("cursor", ".cursor/mcp.json", "{", "is broken at line 1"),
    ] {
        let found = problems(&ScratchHome::with_file(file, text), id);
        assert!(found.last().unwrap().contains(expected), "{text} gave {found:?}");
    }
    let forbidden = "prefix_rule(pattern=[\"agentnotify\"], decision=\"forbidden\")";
    let scratch = ScratchHome::with_file(".codex/rules/a.rules", forbidden);
    assert_eq!(problems(&scratch, "codex"), ["not connected"]);
}
