use agentnotify_hooks::install::{AGENTS, CodingAgent, Machine};
use agentnotify_model::api::Check;

/// For each coding agent on this machine: that it is connected, or what is wrong.
pub fn checks() -> Vec<Check> {
    checks_where(CodingAgent::is_present)
}

pub fn checks_named(id: &str) -> Vec<Check> {
    checks_where(|agent, _| agent.id == id)
}

fn checks_where(wanted: impl Fn(&CodingAgent, &Machine) -> bool) -> Vec<Check> {
    let machine = match Machine::current() {
        Ok(machine) => machine,
        Err(error) => {
            let remedy = "Run doctor in the environment that your coding agents have.";
            return vec![Check::warning("agents", error.to_string(), remedy)];
        }
    };
    let present = AGENTS.iter().filter(|agent| wanted(agent, &machine));
    present.flat_map(|agent| agent.checks(&machine)).collect()
}
