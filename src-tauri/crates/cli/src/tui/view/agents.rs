//! Draws an agent's row: one line in the list, and more while it is selected.

use agentnotify_model::Timestamp;
use agentnotify_model::agent::{AgentRow, AgentState};
use agentnotify_model::reply::ReplyState;
use agentnotify_model::text::pluralize;
use ratatui::text::{Line, Span};

use super::parts;
use crate::output::format_age;
use crate::tui::item::Item;
use crate::tui::state::State;
use crate::tui::text;
use crate::tui::theme::{BAD, DIM, FOCUS, PLAIN, STRONG};

const MAX_NAME_COLUMNS: usize = 24;
/// The width of the longest state, `finished`, with the gap after it.
const STATE_COLUMNS: usize = 10;
/// The least room in which a row shows the task beside the running tool, and not the tool alone.
const MIN_COLUMNS_FOR_BOTH: usize = 32;
/// The share of the context window from which a row warns that it is nearly full.
const FULL_CONTEXT_PERCENT: u8 = 80;
const SEPARATOR: &str = " · ";

/// Returns the width of the column of names, which fits every listed agent within reason.
pub fn name_columns(state: &State, columns: usize) -> usize {
    let widths = state.listed().filter_map(|item| match item {
        Item::Agent(agent) => Some(text::spans_width(&name(agent))),
        Item::Card(_) => None,
    });
    widths.max().unwrap_or(0).min(MAX_NAME_COLUMNS).min(columns / 3)
}

/// Returns the row of an agent that is not selected: its name, its state, what it is doing, and at
/// the right what deserves attention and its age.
pub fn compact_row(
    state: &State,
    agent: &AgentRow,
    name_columns: usize,
    columns: usize,
    now: Timestamp,
) -> Line<'static> {
    let mut left = text::truncate(name(agent), name_columns);
    left.push(Span::raw(" ".repeat(name_columns + 2 - text::spans_width(&left))));
    let style = if agent.work.stalled_since.is_some() { BAD } else { DIM };
    left.push(Span::styled(format!("{:<STATE_COLUMNS$}", condition(agent)), style));

    let mut right = text::truncate(badges(state, agent), columns / 3);
    right.push(age(agent, now));
    let room = columns.saturating_sub(text::spans_width(&left) + text::spans_width(&right) + 2);
    left.extend(summary(agent, room));
    text::justify(left, right, columns)
}

/// Returns the rows of the selected agent, without its replies.
pub fn selected_rows(agent: &AgentRow, columns: usize, now: Timestamp) -> Vec<Line<'static>> {
    let mut title: Vec<_> = name(agent).into_iter().map(|part| part.patch_style(STRONG)).collect();
    title.push(Span::raw(format!("  {}", describe_condition(agent, now))));
    let mut rows = vec![text::justify(title, vec![age(agent, now)], columns)];
    rows.extend(parts::task(agent.work.task.as_deref(), columns));
    let mut add = |words: String, style| {
        if !words.is_empty() {
            let span = Span::styled(text::sanitize_line(&words), style);
            rows.push(text::truncate(vec![span], columns).into());
        }
    };
    add(describe_progress(agent).unwrap_or_default(), PLAIN);
    let doing = [agent.work.activity.clone(), describe_subagents(agent)];
    add(doing.into_iter().flatten().collect::<Vec<_>>().join(SEPARATOR), PLAIN);
    let place = [agent.project.as_deref(), agent.branch.as_deref(), Some(&agent.product)];
    let mut facts: Vec<_> = place.into_iter().flatten().map(str::to_owned).collect();
    facts.extend(describe_usage(agent));
    facts.extend(agent.mute.as_ref().map(|mute| format!("{} is muted", mute.subject())));
    add(facts.join(SEPARATOR), DIM);
    rows
}

/// Returns how far the agent has got, as in `3 of 7 done · Write the tests`.
pub fn describe_progress(agent: &AgentRow) -> Option<String> {
    let progress = agent.work.progress.as_ref()?;
    let count = format!("{} of {} done", progress.done, progress.total);
    Some(match &progress.current {
        Some(current) => format!("{count}{SEPARATOR}{current}"),
        None => count,
    })
}

/// Returns how many subagents are running, if any are.
pub fn describe_subagents(agent: &AgentRow) -> Option<String> {
    agent.work.subagents.map(|count| pluralize(count.into(), "subagent"))
}

/// Returns the agent's model, and how much context and money it has used, as far as it reports it.
pub fn describe_usage(agent: &AgentRow) -> Option<String> {
    let parts = [
        agent.work.model.clone(),
        agent.work.context_used_percent.map(|percent| format!("{percent}% of context")),
        agent.work.cost_usd.map(|cost| format!("${cost:.2}")),
    ];
    let parts: Vec<_> = parts.into_iter().flatten().collect();
    if parts.is_empty() { None } else { Some(parts.join(SEPARATOR)) }
}

fn name(agent: &AgentRow) -> Vec<Span<'static>> {
    let mut spans = vec![Span::raw(text::sanitize_line(&agent.name))];
    if let Some(host) = &agent.host {
        spans.push(Span::styled(format!(" @ {}", text::sanitize_line(host)), DIM));
    }
    spans
}

fn condition(agent: &AgentRow) -> &'static str {
    if agent.work.stalled_since.is_some() { "stalled" } else { agent.state.as_str() }
}

fn describe_condition(agent: &AgentRow, now: Timestamp) -> String {
    match (agent.work.stalled_since, agent.last_known_state) {
        (Some(since), _) => format!("stalled, silent for {}", format_age(now.since(since))),
        (None, Some(earlier)) => format!("{}, was {earlier}", agent.state),
        (None, None) => agent.state.to_string(),
    }
}

/// Returns how long the agent has been in its state, or in its turn if it is working.
fn age(agent: &AgentRow, now: Timestamp) -> Span<'static> {
    let turn_start = agent.work.turn_started_at.filter(|_| agent.state == AgentState::Working);
    parts::age(turn_start.unwrap_or(agent.since), now)
}

/// Returns the task and the running tool, which share `room`.
fn summary(agent: &AgentRow, room: usize) -> Vec<Span<'static>> {
    let span = |words: &str, style| Span::styled(text::sanitize_line(words), style);
    let step = agent.work.progress.as_ref().and_then(|progress| progress.current.as_deref());
    let doing = match agent.last_known_state {
        Some(earlier) => Some(format!("was {earlier}")),
        None if agent.state == AgentState::Working => {
            agent.work.activity.as_deref().or(step).map(str::to_owned)
        }
        None => None,
    };
    let spans = match (&agent.work.task, doing) {
        (Some(task), Some(doing)) if room >= MIN_COLUMNS_FOR_BOTH => {
            let doing = vec![Span::styled(SEPARATOR, DIM), span(&doing, DIM)];
            let task_room = room - text::spans_width(&doing).min(room / 2);
            [text::truncate(vec![span(task, PLAIN)], task_room), doing].concat()
        }
        (_, Some(doing)) => vec![span(&doing, DIM)],
        (Some(task), None) => vec![span(task, PLAIN)],
        (None, None) => vec![span(&agent.product, DIM)],
    };
    text::truncate(spans, room)
}

/// Returns the short labels at the right of a row, each followed by a gap.
fn badges(state: &State, agent: &AgentRow) -> Vec<Span<'static>> {
    let mut badges = Vec::new();
    if agent.replies.iter().any(|reply| reply.state == ReplyState::Failed) {
        badges.push(Span::styled("reply failed  ", BAD));
    } else if !agent.replies.is_empty() {
        badges.push(Span::styled(format!("{} queued  ", agent.replies.len()), FOCUS));
    }
    if state.reply_drafts.get(&agent.agent_id).is_some_and(|draft| !draft.field.is_empty()) {
        badges.push(Span::styled("draft  ", FOCUS));
    }
    if agent.mute.is_some() {
        badges.push(Span::styled("muted  ", DIM));
    }
    if let Some(percent @ FULL_CONTEXT_PERCENT..) = agent.work.context_used_percent {
        badges.push(Span::styled(format!("{percent}% full  "), BAD));
    }
    if let Some(progress) = &agent.work.progress {
        badges.push(Span::raw(format!("{}/{}  ", progress.done, progress.total)));
    }
    badges
}
