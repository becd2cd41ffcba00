use std::path::PathBuf;

use serde_json::json;
use toml_edit::{Array, Item, Table, value};

use super::{CodingAgent, Location, hook_line, within};
use crate::install::command::{ALLOWED, NAME};
use crate::install::entries::{Context, Entry, Event, HookTable, Layout, OwnFile, Role};
use crate::install::error::Flaw;
use crate::install::formats::json::{Json, Liberty};
use crate::install::formats::{examine, toml::Toml};
use crate::install::inspect::{blankets, files_in};
use crate::install::{InstallError, Machine, Problem};

pub static AGENT: CodingAgent = CodingAgent {
    id: "codex",
    name: "Codex",
    programs: &["codex"],
    folder: Location { user: folder, project: ".codex" },
    skills: Location { user: |machine| machine.home.join(SKILLS), project: SKILLS },
    hooks_file: HOOKS_FILE,
    hooks: &HOOKS,
    refuses: &[Liberty::Bom, Liberty::Comment, Liberty::TrailingComma],
    extras: |machine| {
        vec![
            Role::AllowRules.at(within(&folder(machine), "rules/agentnotify.rules"), &RULES),
            Role::McpServer.at(folder(machine).join(CONFIG_FILE), &Config),
        ]
    },
    next_steps: |_| {
        vec!["Start Codex, and trust the hooks when it asks. It skips them until then.".into()]
    },
    problems,
};

const SKILLS: &str = ".agents/skills";
const HOOKS_FILE: &str = "hooks.json";
const CONFIG_FILE: &str = "config.toml";
const SERVERS: &str = "mcp_servers";

/// Codex starts a server with few variables, and these say where the broker is.
const SERVER_VARIABLES: [&str; 4] =
    ["AGENTNOTIFY_HOME", "XDG_DATA_HOME", "XDG_RUNTIME_DIR", "XDG_STATE_HOME"];

static HOOKS: HookTable = HookTable {
    agent: "codex",
    layout: Layout::Grouped,
    events: |_| {
        vec![
            Event::report("SessionStart"),
            Event::report("UserPromptSubmit"),
            Event::question("PreToolUse").matching("request_user_input|request_permissions"),
            Event::question("PermissionRequest"),
            Event::report("PostToolUse"),
            Event::report("Stop"),
            Event::report("SubagentStart"),
            Event::report("SubagentStop"),
            // Codex gives these two no longer.
            Event { seconds: 3, ..Event::report("Interrupt") },
            Event { seconds: 3, ..Event::report("SessionEnd") },
        ]
    },
    handler: |machine, event| json!({"type": "command", "command": hook_line(machine, "codex"), "timeout": event.seconds}),
};

static RULES: OwnFile = OwnFile {
    comment: "#",
    body: |_| {
        let patterns = ALLOWED.map(|command| json!(command.split(' ').collect::<Vec<_>>()));
        patterns.map(|words| format!("prefix_rule(pattern={words}, decision=\"allow\")\n")).concat()
    },
};

fn folder(machine: &Machine) -> PathBuf {
    machine.folder("CODEX_HOME", ".codex")
}

/// In `config.toml`: our MCP server, and the trust that Codex records for our hooks.
struct Config;

impl Entry for Config {
    fn add(&self, text: &str, context: &Context) -> Result<String, Flaw> {
        let mut toml = Toml::parse(text)?;
        let program = context.machine.program.as_str();
        match server_program(&toml) {
            Some(old) if old == program => {}
            Some(old) if context.machine.is_ours(old) => {
                toml.replace(&[SERVERS, NAME, "command"], program.into())?;
            }
            _ if toml.get(&[SERVERS, NAME]).is_some() => return Err(Flaw::Occupied),
            _ => {
                let server = Table::from_iter([
                    ("command", value(program)),
                    ("args", value(Array::from_iter(["mcp"]))),
                    ("env_vars", value(Array::from_iter(SERVER_VARIABLES))),
                    // The usual minute is too short for a person to answer `ask`.
                    ("tool_timeout_sec", value(3600)),
                ]);
                toml.add_table(SERVERS, NAME, server)?;
            }
        }
        Ok(toml.into_text())
    }

    fn remove(&self, text: &str, context: &Context) -> Result<String, Flaw> {
        let original = context.original.unwrap_or_default();
        // Adding to an inline table lays it out anew, which removing cannot undo.
        let is_untouched = context.original.is_some()
            && self.add(original, context).is_ok_and(|installed| installed == text);
        let mut toml = Toml::parse(if is_untouched { original } else { text })?;
        if server_program(&toml).is_some_and(|program| context.machine.is_ours(program)) {
            toml.remove(&[SERVERS], NAME)?;
        }
        // A broken hooks.json is reported when its own turn comes.
        let ours = trust_keys(&toml, context.machine).unwrap_or_default();
        for key in ours.iter().flatten() {
            toml.remove(&["hooks", "state"], key)?;
        }
        let state = toml.get(&["hooks", "state"]).and_then(Item::as_table);
        if ours.iter().any(Option::is_some) && state.is_some_and(Table::is_empty) {
            toml.remove(&["hooks"], "state")?;
        }
        Ok(if context.original.is_some() {
            toml.into_text_like(original)
        } else {
            toml.into_text()
        })
    }
}

fn server_program(toml: &Toml) -> Option<&str> {
    toml.get(&[SERVERS, NAME, "command"])?.as_str()
}

/// For each of our hooks, its key in `[hooks.state]` if it has one: `FILE:session_start:0:0`.
fn trust_keys(config: &Toml, machine: &Machine) -> Result<Vec<Option<String>>, InstallError> {
    let path = folder(machine).join(HOOKS_FILE);
    let real = folder(machine).canonicalize().map(|folder| folder.join(HOOKS_FILE));
    let files: Vec<_> = real.iter().chain([&path]).map(|file| file.display()).collect();
    let keys = HOOKS.find(&examine(&path, Json::parse)?, machine).into_iter().map(|found| {
        let (event, (group, handler)) = (snake_case(&found.event), found.position);
        let mut keys = files.iter().map(|file| format!("{file}:{event}:{group}:{handler}"));
        keys.find(|key| config.get(&["hooks", "state", key]).is_some())
    });
    Ok(keys.collect())
}

fn snake_case(name: &str) -> String {
    let mut snake = String::new();
    for letter in name.chars() {
        if letter.is_ascii_uppercase() && !snake.is_empty() {
            snake.push('_');
        }
        snake.push(letter.to_ascii_lowercase());
    }
    snake
}

fn problems(machine: &Machine) -> Result<Vec<Problem>, InstallError> {
    let path = folder(machine).join(CONFIG_FILE);
    let config = examine(&path, Toml::parse)?;
    let keys = trust_keys(&config, machine)?;
    let mut problems = Vec::new();

    let features = ["hooks", "codex_hooks"].map(|name| vec!["features", name]);
    let own_switches = keys.iter().flatten().map(|key| vec!["hooks", "state", key, "enabled"]);
    let is_off = |keys: &Vec<&str>| config.get(keys).and_then(Item::as_bool) == Some(false);
    if let Some(setting) = features.into_iter().chain(own_switches).find(is_off) {
        problems.push(Problem::Disabled { path, setting: setting.join(".") });
    }

    // How the hash is made is Codex's own affair, so one that has gone stale is not noticed.
    let is_trusted = |key: &str| config.get(&["hooks", "state", key, "trusted_hash"]).is_some();
    if !keys.iter().all(|key| key.as_deref().is_some_and(is_trusted)) {
        problems.push(Problem::Untrusted);
    }

    for file in files_in(&folder(machine).join("rules"), "rules") {
        let prefixes = examine(&file, |text| Ok(allowed_prefixes(text)))?;
        problems.extend(blankets(&file, prefixes.iter().map(String::as_str), &[]));
    }
    Ok(problems)
}

/// The commands that a rules file allows. It is Starlark, of which this reads plain calls only.
fn allowed_prefixes(text: &str) -> Vec<String> {
    let code: String = text.lines().filter(|line| !line.trim_start().starts_with('#')).collect();
    let code = code.replace('\'', "\"");
    let prefix = |call: &str| {
        let (_, pattern) = call.split_once("pattern")?.1.split_once('=')?;
        let words = Json::parse(&format!("{{\"words\":{}]}}", pattern.split_once(']')?.0)).ok()?;
        shlex::try_join(words.strings("/words")).ok()
    };
    // A rule that names no decision allows.
    let allows = |call: &&str| !call.contains("\"prompt\"") && !call.contains("\"forbidden\"");
    code.split("prefix_rule(").skip(1).filter(allows).filter_map(prefix).collect()
}
