//! Prints the live agents as a table, for a person who runs `agentnotify agent list`.

use agentnotify_model::agent::{AgentList, AgentState, AgentView, Liveness};
use agentnotify_model::text::{pluralize, shorten};
use anstyle::Style;

use crate::error::Result;
use crate::output::{self, BAD, DIM, NOTABLE};

const HEADINGS: [&str; 6] = ["NAME", "STATE", "AGENT", "WHERE", "TASK", "DOING"];
/// The longest task or activity that a cell shows.
const MAX_CELL_CHARS: usize = 36;

/// Prints a row for each live agent, starting with those that need the user.
pub fn print(list: AgentList) -> Result {
    let (mut live, ended): (Vec<_>, Vec<_>) =
        list.agents.into_iter().partition(|agent| agent.status == Liveness::Active);
    live.sort_by_key(|agent| (agent.state.is_none(), agent.state));
    if live.is_empty() {
        output::line("No agent is running.")?;
    } else {
        let mut rows = vec![HEADINGS.map(|heading| (DIM, heading.to_owned())).to_vec()];
        rows.extend(live.iter().map(row));
        output::table(rows)?;
    }
    if !ended.is_empty() {
        let count = pluralize(ended.len() as u64, "ended agent");
        output::hint(&format!("--json also lists {count}."));
    }
    output::hint_if_truncated(list.has_more);
    Ok(())
}

fn row(agent: &AgentView) -> Vec<(Style, String)> {
    let plain = Style::new();
    let fit = |text: &str| shorten(text, MAX_CELL_CHARS).into_owned();
    let name = agent.name.as_deref().unwrap_or(agent.agent_id.without_prefix());
    let place = [&agent.project, &agent.branch, &agent.host];
    let place: Vec<_> = place.into_iter().flatten().map(String::as_str).collect();
    vec![
        (plain, name.to_owned()),
        state_cell(agent),
        (plain, agent.product.clone().unwrap_or_default()),
        (DIM, fit(&place.join(" · "))),
        (plain, fit(agent.work.task.as_deref().unwrap_or_default())),
        (DIM, fit(&describe_step(agent))),
    ]
}

fn state_cell(agent: &AgentView) -> (Style, String) {
    match agent.state {
        None => (DIM, "registered".to_owned()),
        Some(AgentState::Working) if agent.work.stalled_since.is_some() => {
            (NOTABLE, "stalled".to_owned())
        }
        Some(state @ AgentState::Waiting) => (NOTABLE, state.to_string()),
        Some(state @ AgentState::Failed) => (BAD, state.to_string()),
        Some(state) => (Style::new(), state.to_string()),
    }
}

/// Says how far the agent is and what it does now, such as `2/5 Running cargo test`.
fn describe_step(agent: &AgentView) -> String {
    let Some(progress) = &agent.work.progress else {
        return agent.work.activity.clone().unwrap_or_default();
    };
    let step = agent.work.activity.as_deref().or(progress.current.as_deref()).unwrap_or_default();
    format!("{}/{} {step}", progress.done, progress.total)
}
