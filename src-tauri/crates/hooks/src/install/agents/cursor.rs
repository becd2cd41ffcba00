//! Cursor gets no allow rules: a list in `permissions.json` would replace the one in its settings.

use std::path::PathBuf;

use serde_json::json;

use super::{CodingAgent, Location, hook_line, restart};
use crate::install::entries::{Event, HookTable, Layout, Role, Server};
use crate::install::formats::{examine, json::Json};
use crate::install::inspect::blankets;
use crate::install::{InstallError, Machine, Problem};

pub static AGENT: CodingAgent = CodingAgent {
    id: "cursor",
    name: "Cursor",
    programs: &["cursor", "cursor-agent"],
    folder: Location { user: folder, project: ".cursor" },
    skills: Location { user: |machine| folder(machine).join("skills"), project: ".cursor/skills" },
    hooks_file: "hooks.json",
    hooks: &HOOKS,
    refuses: &[],
    extras: |machine| vec![Role::McpServer.at(folder(machine).join("mcp.json"), &SERVER)],
    next_steps: |_| vec![restart(AGENT.name)],
    problems,
};

const EVENTS: [&str; 6] = [
    "sessionStart",
    "sessionEnd",
    "beforeSubmitPrompt",
    "postToolUse",
    "afterAgentResponse",
    "stop",
];

static HOOKS: HookTable = HookTable {
    agent: "cursor",
    layout: Layout::Flat,
    events: |_| EVENTS.map(Event::report).into(),
    handler: |machine, event| json!({"command": hook_line(machine, "cursor"), "timeout": event.seconds}),
};

static SERVER: Server = Server {
    at: "/mcpServers/agentnotify",
    entry: |program| json!({"type": "stdio", "command": program, "args": ["mcp"]}),
};

fn folder(machine: &Machine) -> PathBuf {
    machine.home.join(".cursor")
}

fn problems(machine: &Machine) -> Result<Vec<Problem>, InstallError> {
    let mut problems = Vec::new();
    for (file, rules) in
        [("cli-config.json", "/permissions/allow"), ("permissions.json", "/terminalAllowlist")]
    {
        let path = folder(machine).join(file);
        problems.extend(blankets(&path, examine(&path, Json::parse)?.strings(rules), &["Shell"]));
    }
    Ok(problems)
}
