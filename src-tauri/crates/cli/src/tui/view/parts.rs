//! Draws the parts of an item that both the list and the expanded view show.

use agentnotify_model::Timestamp;
use agentnotify_model::question::DetailFormat;
use agentnotify_model::text::reveal_hidden_in_code;
use ratatui::text::{Line, Span};

use crate::output::format_age;
use crate::tui::item::{Card, Item, Origin};
use crate::tui::theme::{self, BAD, BUTTON, DIM, FOCUS, GOOD, PLAIN};
use crate::tui::{markdown, text};

/// The space between two buttons on one row.
const BUTTON_GAP: &str = "   ";

/// Returns the symbol for a card's type, or for an agent's state.
pub fn mark(item: &Item) -> Span<'static> {
    match item {
        Item::Card(card) => theme::type_mark(&card.notification.kind),
        Item::Agent(agent) if agent.work.stalled_since.is_some() => Span::styled("●", BAD),
        Item::Agent(agent) => theme::state_mark(agent.state),
    }
}

/// Returns the time since `since`, right-aligned in three columns.
pub fn age(since: Timestamp, now: Timestamp) -> Span<'static> {
    Span::styled(format!("{:>3}", format_age(now.since(since))), DIM)
}

/// Returns where an item comes from, as in `api · shop · main · claude @ devbox`.
///
/// The longest names are cut first, so that each keeps its start. If the card's machine is out of
/// reach, a note follows.
pub fn origin(item: &Item, columns: usize) -> Vec<Span<'static>> {
    if !matches!(item, Item::Card(card) if card.is_out_of_reach) {
        return origin_names(item, columns);
    }
    let note = vec![Span::raw(" "), theme::unknown_mark(), Span::raw(" out of reach")];
    // The names get at least 2 columns: one character, and the `…` that marks a cut.
    let room = columns.saturating_sub(text::spans_width(&note)).max(2);
    text::truncate([origin_names(item, room), note].concat(), columns)
}

fn origin_names(item: &Item, columns: usize) -> Vec<Span<'static>> {
    let Origin { name, project, branch, agent, host } = item.origin();
    // A name such as `shop-2` already says which project it is.
    let project = project.filter(|project| name.is_none_or(|name| !name.starts_with(project)));
    let parts = [
        ("", name, PLAIN),
        (" · ", project, if name.is_some() { DIM } else { PLAIN }),
        (" · ", branch, DIM),
        (" · ", Some(agent), DIM),
        (" @ ", host, PLAIN),
    ];
    let parts: Vec<_> = (parts.into_iter())
        .filter_map(|(separator, name, style)| {
            Some((separator, Span::styled(text::sanitize_line(name?), style)))
        })
        .collect();
    let widths: Vec<_> = parts.iter().map(|(_, name)| text::width(&name.content)).collect();
    // Each separator is three columns wide.
    let room = columns.saturating_sub(3 * (parts.len() - 1));
    let fits =
        |max_width: &usize| widths.iter().map(|width| width.min(max_width)).sum::<usize>() <= room;
    // Find the largest limit on one name's width at which all of them fit. The limit is at least 2,
    // which leaves one character and the `…`. If even that is too wide, the whole row is cut below.
    let max_width = (2..=room).rev().find(fits).unwrap_or(2);
    let mut spans = Vec::new();
    for (separator, name) in parts {
        if !spans.is_empty() {
            spans.push(Span::styled(separator, DIM));
        }
        spans.extend(text::truncate(vec![name], max_width));
    }
    text::truncate(spans, columns)
}

/// Returns the rows of a card's whole message, command or diff.
pub fn card_body(card: &Card, columns: usize) -> Vec<Line<'static>> {
    let (subject, format) = card.body();
    if card.is_markdown() {
        return markdown::render(subject, columns);
    }
    if format == DetailFormat::Prose {
        return text::paragraph(subject, PLAIN, columns);
    }
    let mut rows = Vec::new();
    for line in text::sanitize_lines(&reveal_hidden_in_code(subject)) {
        let style = match (format, line.chars().next()) {
            (DetailFormat::Diff, Some('+')) => GOOD,
            (DetailFormat::Diff, Some('-')) => BAD,
            (DetailFormat::Diff, Some('@')) => FOCUS,
            _ => PLAIN,
        };
        // A bare `@@` separates two hunks of a diff.
        let line = if format == DetailFormat::Diff && line == "@@" { "⋯".into() } else { line };
        // The margin that is added to each row takes 2 columns.
        for (index, row) in text::wrap(&line, columns - 2).into_iter().enumerate() {
            // The margin tells a command's own line breaks from those that wrapping adds.
            let margin = Span::styled(if index == 0 { "│ " } else { "↳ " }, DIM);
            rows.push(vec![margin, Span::styled(row, style)].into());
        }
    }
    rows
}

/// Returns `rows` as a column to the right of `label`, which is shown on the first row.
pub fn labelled(label: Vec<Span<'static>>, rows: Vec<Line<'static>>) -> Vec<Line<'static>> {
    let margin = vec![Span::raw(" ".repeat(text::spans_width(&label)))];
    let mut labelled_rows = Vec::new();
    for (index, row) in rows.into_iter().enumerate() {
        let mut spans = if index == 0 { label.clone() } else { margin.clone() };
        spans.extend(row.spans);
        labelled_rows.push(spans.into());
    }
    labelled_rows
}

/// Returns the row that says where, or for how long, a card can be answered, if it has one.
pub fn hint(card: &Card, columns: usize, now: Timestamp) -> Vec<Line<'static>> {
    let Some(hint) = card.hint(now) else { return Vec::new() };
    vec![text::truncate(vec![Span::styled(hint, DIM)], columns).into()]
}

/// Returns the row with the user's last prompt, if it is known.
pub fn task(task: Option<&str>, columns: usize) -> Option<Line<'static>> {
    let words = Span::styled(format!("› {}", text::sanitize_line(task?)), DIM);
    Some(text::truncate(vec![words], columns).into())
}

/// Returns a key's label, which is lit while pressing the key would work.
pub fn key_cap(key: &str, is_lit: bool) -> Span<'static> {
    if is_lit {
        Span::styled(format!(" {key} "), BUTTON)
    } else {
        Span::styled(format!("·{key}·"), DIM)
    }
}

/// Lays out buttons, each a key's label and a word for what it does, in as few rows as possible.
pub fn button_rows(buttons: Vec<(Span<'static>, &str)>, columns: usize) -> Vec<Line<'static>> {
    let mut rows: Vec<Line<'static>> = Vec::new();
    for (key, label) in buttons {
        let label = Span::raw(format!(" {}", text::sanitize_line(label)));
        let button = text::truncate(vec![key, label], columns);
        if let Some(row) = rows.last_mut()
            && text::spans_width(&row.spans) + BUTTON_GAP.len() + text::spans_width(&button)
                <= columns
        {
            row.spans.push(Span::raw(BUTTON_GAP));
            row.spans.extend(button);
        } else {
            rows.push(button.into());
        }
    }
    rows
}
