use std::path::PathBuf;

use agentnotify_model::agent::RuntimeKind;
use serde_json::{Value, json};

use crate::install::command::Quoting;
use crate::install::entries::{
    AllowRules, EventSpec, HookTable, InstallRule, Layout, McpServerEntry, PartRole,
    StatusLineEntry,
};
use crate::install::formats::json::{JsonDocument, JsonExtension};
use crate::install::formats::parse_file;
use crate::install::inspect::{blanket_rule_problems, hooks_disabled_problem};
use crate::install::machine::Version;
use crate::install::{FolderPaths, InstallError, Installer, Machine, SetupProblem, restart_advice};

/// Where Claude Code keeps its settings, and what we add to them.
pub static INSTALLER: Installer = Installer {
    kind: RuntimeKind::ClaudeCode,
    programs: &["claude", "claude-code"],
    settings_folder: FolderPaths { user: settings_folder, project: ".claude" },
    skills_folder: FolderPaths {
        user: |machine| settings_folder(machine).join("skills"),
        project: ".claude/skills",
    },
    hooks_file: SETTINGS_FILE,
    hooks: &HookTable { agent: "claude", layout: Layout::Grouped, events, handler },
    unsupported_syntax: &[JsonExtension::Comment, JsonExtension::TrailingComma],
    extra_parts: |machine| {
        let state = machine.env_folder(FOLDER_VARIABLE).unwrap_or_else(|| machine.home.clone());
        vec![
            PartRole::AllowRules.part_at(settings_folder(machine).join(SETTINGS_FILE), &RULES),
            PartRole::StatusLine
                .part_at(settings_folder(machine).join(SETTINGS_FILE), &StatusLineEntry),
            PartRole::McpServer.part_at(state.join(".claude.json"), &SERVER),
        ]
    },
    next_steps,
    problems,
};

const FOLDER_VARIABLE: &str = "CLAUDE_CONFIG_DIR";
const SETTINGS_FILE: &str = "settings.json";
const ALLOW_RULES_POINTER: &str = "/permissions/allow";

/// Each event, and a version that knows it. One that does not may ignore the whole file.
const EVENTS: [(EventSpec, Version); 10] = [
    (EventSpec::report("SessionStart"), [1, 0, 62]),
    (EventSpec::report("UserPromptSubmit"), [1, 0, 54]),
    (EventSpec::long_question("PermissionRequest"), [2, 0, 45]),
    (EventSpec::report("PostToolUse"), [1, 0, 38]),
    (EventSpec::report("PostToolUseFailure"), [2, 1, 1]),
    (EventSpec::report("Notification"), [1, 0, 38]),
    (EventSpec::report("Stop"), [1, 0, 38]),
    (EventSpec::report("SubagentStop"), [1, 0, 41]),
    (EventSpec::report("StopFailure"), [2, 1, 78]),
    (EventSpec::report("SessionEnd"), [1, 0, 85]),
];

/// Taken for granted when there is no command to ask, as with only an editor's extension.
const ASSUMED_VERSION: Version = [2, 0, 45];
const MIN_VERSION_FOR_ARGS: Version = [2, 1, 139];

static RULES: AllowRules =
    AllowRules::List(ALLOW_RULES_POINTER, |command| format!("Bash({command}:*)"));
static SERVER: McpServerEntry = McpServerEntry {
    pointer: "/mcpServers/agentnotify",
    entry: |program| json!({"type": "stdio", "command": program, "args": ["mcp"]}),
};

fn settings_folder(machine: &Machine) -> PathBuf {
    machine.env_folder_or(FOLDER_VARIABLE, ".claude")
}

fn installed_version(machine: &Machine) -> Option<Version> {
    *machine.claude_version.get_or_init(|| {
        // Its installers use these places, and a tray app's PATH has neither.
        let places = ["claude", ".local/bin/claude", ".claude/local/claude"];
        machine.query_version(&places.into_iter().find_map(|place| machine.find_program(place))?)
    })
}

fn events(machine: &Machine) -> Vec<EventSpec> {
    let version = installed_version(machine);
    let offered = |(event, since): (EventSpec, Version)| match version {
        Some(version) => (since <= version).then_some(event),
        None if since <= ASSUMED_VERSION => Some(event),
        None => Some(EventSpec { install_rule: InstallRule::UpdateOnly, ..event }),
    };
    EVENTS.into_iter().filter_map(offered).collect()
}

fn handler(machine: &Machine, event: &EventSpec) -> Value {
    let shell = if machine.is_windows { Quoting::GitBash } else { Quoting::Posix };
    let start = shell.quote_program(&machine.program);
    // Without Git Bash the line goes to PowerShell, and no quoting suits both.
    if machine.is_windows
        && start.starts_with('\'')
        && installed_version(machine) >= Some(MIN_VERSION_FOR_ARGS)
    {
        let (program, arguments) = (&machine.program, ["hook", "claude"]);
        json!({"type": "command", "command": program, "args": arguments, "timeout": event.timeout_seconds})
    } else {
        json!({"type": "command", "command": format!("{start} hook claude"), "timeout": event.timeout_seconds})
    }
}

fn next_steps(machine: &Machine) -> Vec<String> {
    let advice = match installed_version(machine) {
        None => Some(
            "`claude --version` gave no answer, so the newest events are left out. Install again once it does.",
        ),
        Some(version) if EVENTS.iter().any(|(_, since)| *since > version) => {
            Some("This Claude Code lacks some events. Update it, then install again.")
        }
        Some(_) => None,
    };
    [restart_advice(INSTALLER.name())].into_iter().chain(advice.map(str::to_owned)).collect()
}

fn problems(machine: &Machine) -> Result<Vec<SetupProblem>, InstallError> {
    let path = settings_folder(machine).join(SETTINGS_FILE);
    let settings = parse_file(&path, JsonDocument::parse)?;
    let mut problems = blanket_rule_problems(
        &path,
        settings.strings(ALLOW_RULES_POINTER),
        &["Bash", "PowerShell"],
    );
    problems.extend(hooks_disabled_problem(&path, &settings, "/disableAllHooks", true));
    let is_connected = settings.get("/hooks").to_string().contains(" hook claude");
    problems.extend(
        (is_connected && StatusLineEntry::is_missing(&settings, machine))
            .then_some(SetupProblem::NoStatusLine),
    );
    Ok(problems)
}
