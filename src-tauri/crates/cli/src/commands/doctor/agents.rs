use std::path::Path;

use agentnotify_hooks::agents;
use agentnotify_hooks::agents::codex::server::{self, ServerError};
use agentnotify_hooks::install::{Installer, Machine, SetupProblem};
use agentnotify_model::api::Check;

/// For each coding agent on this machine: that it is connected, or what is wrong.
pub fn checks() -> Vec<Check> {
    checks_where(Installer::is_present)
}

pub fn checks_for_agent(id: &str) -> Vec<Check> {
    checks_where(|agent, _| agent.id() == id)
}

fn checks_where(wanted: impl Fn(&Installer, &Machine) -> bool) -> Vec<Check> {
    let machine = match Machine::current() {
        Ok(machine) => machine,
        Err(error) => {
            let remedy = "Run doctor in the environment that your coding agents have.";
            return vec![Check::warning("agents", error.to_string(), remedy)];
        }
    };
    let present = agents::installers().filter(|agent| wanted(agent, &machine));
    let mut checks = Vec::new();
    for agent in present {
        checks.extend(agent.checks(&machine));
        // On Windows, no relay is started.
        if cfg!(unix)
            && agent.id() == "codex"
            && !agent.inspect(&machine).iter().any(|it| matches!(it, SetupProblem::NotConnected))
        {
            checks.extend(codex_server(&agent.user_folder(&machine)));
        }
    }
    checks
}

/// Checks that Codex's shared server can be joined, if one runs.
fn codex_server(codex_home: &Path) -> Option<Check> {
    const NAME: &str = "codex server";
    let Err(error) = server::probe(codex_home)? else {
        return Some(Check::ok(NAME, "it can be joined, so a prompt and its card show together"));
    };
    let remedy = match error {
        ServerError::TooOld => "Update Codex, and then run: codex app-server daemon restart",
        _ => "When no Codex is at work, run: codex app-server daemon restart",
    };
    let detail = format!("{error}, so Codex's prompts are withheld while their cards show");
    Some(Check::warning(NAME, detail, remedy))
}
