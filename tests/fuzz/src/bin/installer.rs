//! Coding agents' settings. The input's first byte picks a file, and the rest is its content.

#![no_main]

use std::fs;
use std::path::Path;

use agentnotify_fuzz::{empty_home, write};
use agentnotify_hooks::install::{CodingAgent, Machine, Options};
use libfuzzer_sys::fuzz_target;

const FILES: [(&str, &str); 8] = [
    ("claude", ".claude/settings.json"),
    ("claude", ".claude.json"),
    ("codex", ".codex/config.toml"),
    ("codex", ".codex/hooks.json"),
    ("gemini", ".gemini/settings.json"),
    ("cursor", ".cursor/hooks.json"),
    ("copilot", ".copilot/mcp-config.json"),
    ("opencode", ".config/opencode/opencode.jsonc"),
];

fuzz_target!(|input: &[u8]| {
    let Some((pick, content)) = input.split_first() else { return };
    let (agent, file) = FILES[usize::from(*pick) % FILES.len()];
    let (agent, path) = (CodingAgent::named(agent).unwrap(), empty_home().join(file));
    write(&path, content);
    let machine = Machine::with_program(Path::new("/opt/agentnotify")).unwrap();
    let install = || agent.plan_install(&machine, &Options::default());
    let uninstall = || agent.plan_uninstall(&machine).unwrap();

    let Ok(plan) = install() else { return };
    // Entries of ours that were there before go too.
    let was_without_us = uninstall().changes.is_empty();
    plan.apply(&machine).unwrap();
    let installed = fs::read_to_string(&path).unwrap();
    assert!(install().unwrap().changes.is_empty(), "installing again changes:\n{installed}");

    uninstall().apply(&machine).unwrap();
    assert!(uninstall().changes.is_empty(), "something of ours is left");
    if was_without_us {
        let restored = fs::read_to_string(&path).unwrap();
        assert_eq!(restored, String::from_utf8_lossy(content), "from:\n{installed}");
    }
});
