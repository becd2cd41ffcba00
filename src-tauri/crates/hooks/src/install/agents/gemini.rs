use std::path::PathBuf;

use serde_json::json;
use toml_edit::{Item, Table, Value};

use super::{CodingAgent, Location, hook_line, restart, within};
use crate::install::command::{ALLOWED, hook_program};
use crate::install::entries::{Event, HookTable, Layout, OwnFile, Role, Server};
use crate::install::formats::json::{Json, Liberty};
use crate::install::formats::{examine, toml::Toml};
use crate::install::inspect::{blankets, files_in, switched_off};
use crate::install::{InstallError, Machine, Problem};

pub static AGENT: CodingAgent = CodingAgent {
    id: "gemini",
    name: "Gemini CLI",
    programs: &["gemini"],
    folder: Location { user: folder, project: ".gemini" },
    // Shared with Codex: Gemini reads this folder too, and warns of a skill that it finds twice.
    skills: Location { user: |machine| home(machine).join(SKILLS), project: SKILLS },
    hooks_file: SETTINGS,
    hooks: &HOOKS,
    refuses: &[Liberty::Bom, Liberty::TrailingComma],
    extras: |machine| {
        vec![
            Role::McpServer.at(folder(machine).join(SETTINGS), &SERVER),
            Role::AllowRules.at(within(&folder(machine), "policies/agentnotify.toml"), &POLICY),
        ]
    },
    next_steps: |_| vec![restart(AGENT.name)],
    problems,
};

const SETTINGS: &str = "settings.json";
const SKILLS: &str = ".agents/skills";

static HOOKS: HookTable = HookTable {
    agent: "gemini",
    layout: Layout::Grouped,
    events: |_| {
        vec![
            Event::report("SessionStart"),
            Event::report("SessionEnd"),
            Event::report("BeforeAgent"),
            Event::report("AfterAgent"),
            Event::question("BeforeTool").matching("ask_user"),
            Event::report("AfterTool"),
            Event::report("Notification"),
        ]
    },
    handler: |machine, event| {
        let milliseconds = event.seconds * 1000;
        json!({"type": "command", "command": hook_line(machine, "gemini"), "timeout": milliseconds})
    },
};

static SERVER: Server = Server {
    at: "/mcpServers/agentnotify",
    entry: |program| json!({"command": program, "args": ["mcp"]}),
};

/// The lowest priority but one, so that the user's own rules win.
static POLICY: OwnFile = OwnFile {
    comment: "#",
    body: |_| {
        let rule = "[[rule]]\ntoolName = \"run_shell_command\"\ndecision = \"allow\"\npriority = 1";
        format!("{rule}\ncommandPrefix = {:#}\n", json!(ALLOWED))
    },
};

fn home(machine: &Machine) -> PathBuf {
    machine.folder_in("GEMINI_CLI_HOME").unwrap_or_else(|| machine.home.clone())
}

fn folder(machine: &Machine) -> PathBuf {
    home(machine).join(".gemini")
}

fn problems(machine: &Machine) -> Result<Vec<Problem>, InstallError> {
    let path = folder(machine).join(SETTINGS);
    let settings = examine(&path, Json::parse)?;
    let tools = ["run_shell_command", "ShellTool"];
    let mut problems = blankets(&path, settings.strings("/tools/allowed"), &tools);
    problems.extend(switched_off(&path, &settings, "/hooksConfig/enabled", false));
    let disabled = settings.strings("/hooksConfig/disabled");
    if disabled.filter_map(|line| hook_program(line, AGENT.id)).any(|it| machine.is_ours(&it)) {
        problems.push(Problem::Disabled { path, setting: "hooksConfig.disabled".into() });
    }
    for file in files_in(&folder(machine).join("policies"), "toml") {
        let policy = examine(&file, Toml::parse)?;
        let rules = policy.get(&["rule"]).and_then(Item::as_array_of_tables).into_iter().flatten();
        problems.extend(blankets(&file, rules.flat_map(allowed_prefixes), &[]));
    }
    Ok(problems)
}

fn allowed_prefixes(rule: &Table) -> Vec<&str> {
    let allows = rule.get("decision").and_then(Item::as_str) == Some("allow");
    match rule.get("commandPrefix").and_then(Item::as_value).filter(|_| allows) {
        Some(Value::Array(prefixes)) => prefixes.iter().filter_map(Value::as_str).collect(),
        prefix => prefix.and_then(Value::as_str).into_iter().collect(),
    }
}
