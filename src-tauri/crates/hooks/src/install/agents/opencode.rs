//! OpenCode has no command hooks, so a plugin of ours calls the CLI.

use std::path::PathBuf;

use serde_json::json;

use super::{CodingAgent, Location, restart};
use crate::install::entries::{AllowRules, Hooks, OwnFile, Role, Server};
use crate::install::error::Flaw;
use crate::install::formats::{examine, json::Json};
use crate::install::inspect::blankets;
use crate::install::{InstallError, Machine, Problem};

pub static AGENT: CodingAgent = CodingAgent {
    id: "opencode",
    name: "OpenCode",
    programs: &["opencode"],
    folder: Location { user: folder, project: ".opencode" },
    skills: Location { user: |machine| folder(machine).join("skill"), project: ".opencode/skill" },
    hooks_file: "plugins/agentnotify.js",
    hooks: &PLUGIN,
    refuses: &[],
    extras: |machine| {
        vec![
            Role::McpServer.at(config(machine), &SERVER),
            Role::AllowRules.at(config(machine), &RULES),
        ]
    },
    next_steps: |_| vec![restart(AGENT.name)],
    problems,
};

const DECLARATION: &str = "const PROGRAM = ";
const SHELL_RULES: &str = "/permission/bash";

static PLUGIN: OwnFile = OwnFile {
    comment: "//",
    body: |machine| {
        format!("{DECLARATION}{};\n\n{}", json!(machine.program), include_str!("opencode.js"))
    },
};

static SERVER: Server = Server {
    at: "/mcp/agentnotify",
    entry: |program| json!({"type": "local", "command": [program, "mcp"]}),
};

/// OpenCode runs any command unasked until the user lists rules.
static RULES: AllowRules = AllowRules::Verdicts(SHELL_RULES, |command| format!("{command} *"));

impl Hooks for OwnFile {
    fn programs(&self, text: &str, _: &Machine) -> Result<Vec<String>, Flaw> {
        let literals = text.lines().filter_map(|line| line.strip_prefix(DECLARATION));
        Ok(literals.filter_map(|it| serde_json::from_str(it.trim_end_matches(';')).ok()).collect())
    }

    /// The plugin hears every event.
    fn missing(&self, _: &str, _: &Machine) -> Result<Vec<&'static str>, Flaw> {
        Ok(Vec::new())
    }
}

/// The same on every system.
fn folder(machine: &Machine) -> PathBuf {
    machine.folder("XDG_CONFIG_HOME", ".config").join("opencode")
}

/// OpenCode merges the two files. The plain one comes first, so that we stay in the one we made.
fn config(machine: &Machine) -> PathBuf {
    let [plain, commented] = ["opencode.json", "opencode.jsonc"].map(|it| folder(machine).join(it));
    if !plain.exists() && commented.exists() { commented } else { plain }
}

fn problems(machine: &Machine) -> Result<Vec<Problem>, InstallError> {
    let path = config(machine);
    let config = examine(&path, Json::parse)?;
    let rules = config.get(SHELL_RULES).as_object().into_iter().flatten();
    let allowed = rules.filter(|(_, verdict)| *verdict == "allow").map(|(rule, _)| rule.as_str());
    Ok(blankets(&path, allowed, &[]))
}
