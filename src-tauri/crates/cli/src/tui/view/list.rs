//! Draws the list in its sections. The selected card shows its text and its answers. A card
//! is a notification with its question.

use agentnotify_model::{MINUTE, Priority, Timestamp};
use ratatui::text::{Line, Span};

use super::{BodyRows, Size, agents, answers, parts, replies, requests, turn};
use crate::output::format_age;
use crate::tui::item::{Card, Item, Section};
use crate::tui::state::{AllowedAnswers, State};
use crate::tui::theme::{BAD, DIM, FOCUS, PLAIN, STRONG};
use crate::tui::{markdown, text};

/// The width of the left margin: the selection bar and the item's symbol, each with a space.
const MARGIN_COLUMNS: usize = 4;
/// The most of a message, or of a question that does not fit, that a card shows.
const MAX_EXCERPT_ROWS: usize = 6;
/// The most of an agent's last message that its card shows.
const MAX_MESSAGE_ROWS: usize = 14;
const MIN_SPARE_ROWS_FOR_GAPS: usize = 3;

// The narrowest widths at which a row has room for each optional label.
const MIN_COLUMNS_FOR_PRIORITY: usize = 40;
const MIN_COLUMNS_FOR_HINT: usize = 70;
/// The columns that must be free after a card's origin, for the start of its text to follow.
const MIN_PREVIEW_COLUMNS: usize = 12;

/// Whether an item is drawn as the selected one.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Highlight {
    Selected,
    Unselected,
}

/// A piece of the list that takes one or more rows.
enum Block<'a> {
    Gap,
    Heading(Section),
    Item(&'a Item),
    Selected(&'a Item),
}

/// Returns the visible rows, scrolled so that the selected item is in view.
pub(super) fn rows(state: &mut State, size: Size, now: Timestamp) -> BodyRows {
    let columns = size.columns - MARGIN_COLUMNS;
    let selected = state.selected_item();
    let (mut selected_rows, allowed) = match selected {
        Some(item @ Item::Card(card)) => {
            selected_card_rows(state, item, card, Size { columns, ..size }, now)
        }
        Some(item @ Item::Agent(agent)) => {
            let rows = [
                agents::selected_rows(agent, columns, now),
                replies::status_rows(state, item, columns, now),
                replies::buttons(state, item, columns),
            ];
            (rows.concat(), None)
        }
        None => (Vec::new(), None),
    };
    let answerable = match (selected.and_then(Item::question_id), allowed) {
        (Some(question_id), Some(allowed)) => Some((question_id, allowed)),
        _ => None,
    };
    let mut identical_requests = Vec::new();
    if let (Some(Item::Card(card)), Some(AllowedAnswers::All)) = (selected, allowed) {
        let (rows, ids) = requests::identical(state, card, columns);
        if !rows.is_empty() && selected_rows.len() + rows.len() < size.rows {
            selected_rows.push(Line::default());
            selected_rows.extend(rows);
            identical_requests = ids;
        }
    }
    let is_whole = selected_rows.len() <= size.rows;
    selected_rows.truncate(size.rows);
    let name_columns = agents::name_columns(state, columns);
    let height = |block: &Block<'_>| match block {
        Block::Selected(_) => selected_rows.len(),
        Block::Item(Item::Card(_)) => 2,
        _ => 1,
    };

    let blocks = blocks(state);
    let total: usize = blocks.iter().map(height).sum();
    let mut scroll = state.list_scroll.min(total.saturating_sub(size.rows));
    if let Some(at) = blocks.iter().position(|block| matches!(block, Block::Selected(_))) {
        let top: usize = blocks[..at].iter().map(height).sum();
        // Scroll up until the row above the selection (its heading, or a gap) is in view, and then
        // down until its last row is.
        scroll = scroll.min(top.saturating_sub(1));
        scroll = scroll.max((top + selected_rows.len()).saturating_sub(size.rows));
    }

    // Draw the blocks that are in view, and count the items above, within and below the view.
    let mut shown = Vec::new();
    let mut y = 0;
    let (mut above, mut within, mut below) = (0, 0, 0);
    for block in &blocks {
        let start = y;
        y += height(block);
        let count = usize::from(matches!(block, Block::Item(_) | Block::Selected(_)));
        if y <= scroll {
            above += count;
        } else if start >= scroll + size.rows {
            below += count;
        } else {
            within += count;
            let rows = match block {
                Block::Gap => vec![Line::default()],
                Block::Heading(section) => vec![heading(state, *section)],
                Block::Item(item @ Item::Card(card)) => {
                    with_margin(item, compact_card_rows(item, card, columns, now), "  ")
                }
                Block::Item(item @ Item::Agent(agent)) => {
                    let row = agents::compact_row(state, agent, name_columns, columns, now);
                    with_margin(item, vec![row], "  ")
                }
                Block::Selected(item) => with_margin(item, selected_rows.clone(), "▌ "),
            };
            shown.extend(rows.into_iter().skip(scroll.saturating_sub(start)));
        }
    }
    state.list_scroll = scroll;
    state.last_frame.answerable = answerable;
    state.last_frame.identical_requests = identical_requests;
    state.last_frame.page_size = within;
    state.last_frame.shows_reply_buttons = is_whole;
    if let Some((id, AllowedAnswers::All)) = answerable
        && let Some(draft) = state.drafts.get_mut(&id)
    {
        draft.seen_rows.mark_all_seen();
    }
    let more = |arrow, count| if count > 0 { Some(format!("{arrow} {count} more")) } else { None };
    BodyRows { shown, more_above: more('↑', above), more_below: more('↓', below) }
}

fn blocks(state: &State) -> Vec<Block<'_>> {
    let mut blocks = Vec::new();
    let mut previous_section = None;
    for item in state.listed() {
        let starts_section = previous_section != Some(item.section());
        // A gap separates the sections, and also the cards within the waiting section.
        if let Some(previous) = previous_section
            && (starts_section || previous == Section::Waiting)
        {
            blocks.push(Block::Gap);
        }
        if starts_section {
            blocks.push(Block::Heading(item.section()));
        }
        previous_section = Some(item.section());
        let is_selected = Some(item.id()) == state.selected;
        blocks.push(if is_selected { Block::Selected(item) } else { Block::Item(item) });
    }
    blocks
}

fn heading(state: &State, section: Section) -> Line<'static> {
    let summary = &state.summary;
    let (name, total) = match section {
        Section::Waiting => ("NEEDS YOU", summary.waiting_cards()),
        Section::Silenced => ("SNOOZED AND MUTED", summary.silenced()),
        Section::Updates => ("UPDATES", summary.updates()),
        Section::Agents => ("AGENTS", 0),
    };
    let listed = state.listed().filter(|item| item.section() == section).count();
    // The broker's total still counts the cards that the user has just marked done.
    let is_partial = ((listed + state.closing.len()) as u64) < total;
    let words = if is_partial { format!("{name}  {listed} of {total}") } else { name.to_owned() };
    Span::styled(words, DIM).into()
}

fn with_margin(item: &Item, rows: Vec<Line<'static>>, bar: &'static str) -> Vec<Line<'static>> {
    let marked = parts::labelled(vec![parts::mark(item), Span::raw(" ")], rows);
    marked.into_iter().map(|row| text::indented(Span::styled(bar, FOCUS), row)).collect()
}

fn title(
    item: &Item,
    card: &Card,
    highlight: Highlight,
    columns: usize,
    now: Timestamp,
) -> Line<'static> {
    let is_strong = highlight == Highlight::Selected || item.section() == Section::Waiting;
    let style = if is_strong { STRONG } else { PLAIN };
    let mut right = vec![parts::age(item.since(), now)];
    if let Some(until) = card.notification.snoozed_until {
        let words = format!("back in {}  ", format_age(until.since(now).max(MINUTE)));
        right.insert(0, Span::styled(words, DIM));
    } else if card.notification.is_muted {
        right.insert(0, Span::styled("muted  ", DIM));
    }
    let priority = card.notification.priority;
    if priority >= Priority::High && card.question.is_none() && columns >= MIN_COLUMNS_FOR_PRIORITY
    {
        right.insert(0, Span::styled(format!("{priority}  "), BAD));
    }
    text::justify(
        vec![Span::styled(text::sanitize_line(&card.notification.title), style)],
        right,
        columns,
    )
}

/// Returns the two rows of a card that is not selected.
fn compact_card_rows(
    item: &Item,
    card: &Card,
    columns: usize,
    now: Timestamp,
) -> Vec<Line<'static>> {
    let mut spans = parts::origin(item, columns);
    let (body, _format) = card.body();
    // This rough cut only avoids sanitizing a long text. `truncate` makes the exact one.
    let start = agentnotify_model::text::shorten(body, 4 * columns);
    let preview =
        if card.is_markdown() { markdown::preview(&start) } else { text::sanitize_line(&start) };
    if !preview.is_empty() && text::spans_width(&spans) + MIN_PREVIEW_COLUMNS <= columns {
        spans.push(Span::styled(format!("  —  {preview}"), DIM));
    }
    let second_row = match card.hint(now) {
        Some(hint) if columns >= MIN_COLUMNS_FOR_HINT => {
            text::justify(spans, vec![Span::styled(hint, DIM)], columns)
        }
        _ => text::truncate(spans, columns).into(),
    };
    vec![title(item, card, Highlight::Unselected, columns, now), second_row]
}

/// Returns the selected card's rows, and the answers that it allows if it has a question.
///
/// A question that does not fit is shown as an excerpt, and can only be denied.
fn selected_card_rows(
    state: &State,
    item: &Item,
    card: &Card,
    size: Size,
    now: Timestamp,
) -> (Vec<Line<'static>>, Option<AllowedAnswers>) {
    let Size { columns, rows: room } = size;
    let mut head = vec![
        title(item, card, Highlight::Selected, columns, now),
        parts::origin(item, columns).into(),
    ];
    head.extend(parts::task(item.task(), columns));
    let Some(question) = &card.question else {
        head.extend(requests::cautions(&card.notification.cautions, columns));
        let size = Size { rows: room.saturating_sub(head.len()), ..size };
        return ([head, message_and_replies(state, item, card, size, now)].concat(), None);
    };
    head.extend(requests::cautions(&question.content.cautions, columns));
    let subject =
        [parts::card_body(card, columns), requests::justification(question, columns)].concat();
    let hint = parts::hint(card, columns, now);
    let answers = [
        answers::choice_rows(state, question, columns),
        answers::buttons(state, question, AllowedAnswers::All, columns),
        answers::permission_notes(state, question, columns),
        hint.clone(),
    ]
    .concat();
    if let Some(spare) = room.checked_sub(head.len() + subject.len() + answers.len()) {
        return (
            [head, gap(spare), subject, gap(spare), answers].concat(),
            Some(AllowedAnswers::All),
        );
    }
    let buttons =
        [answers::buttons(state, question, AllowedAnswers::OnlyDeny, columns), hint].concat();
    let room = room.saturating_sub(head.len() + buttons.len());
    let subject = excerpt(subject, room);
    let spare = room.saturating_sub(subject.len());
    ([head, gap(spare), subject, gap(spare), buttons].concat(), Some(AllowedAnswers::OnlyDeny))
}

/// Returns what follows the head of a selected card that has no question.
fn message_and_replies(
    state: &State,
    item: &Item,
    card: &Card,
    size: Size,
    now: Timestamp,
) -> Vec<Line<'static>> {
    let Size { columns, rows: room } = size;
    let foot = [
        parts::hint(card, columns, now),
        replies::status_rows(state, item, columns, now),
        replies::buttons(state, item, columns),
    ]
    .concat();
    let Some(summary) = &card.notification.turn else {
        let room = room.saturating_sub(foot.len());
        return [excerpt(parts::card_body(card, columns), room), foot].concat();
    };
    let foot = [turn::facts(summary, columns), foot].concat();
    let room = room.saturating_sub(foot.len());
    let message = turn::message_rows(state, &card.notification, columns);
    if message.is_empty() {
        return foot;
    }
    // The gaps are left out only where the message would get hardly any rows.
    let gap = gap(room.saturating_sub(MIN_SPARE_ROWS_FOR_GAPS));
    let message = turn::ending(message, (room - 2 * gap.len()).min(MAX_MESSAGE_ROWS));
    [gap.clone(), message, gap, foot].concat()
}

/// Returns a blank row, if a card has enough rows to spare for one above its text and one below.
fn gap(spare_rows: usize) -> Vec<Line<'static>> {
    if spare_rows >= MIN_SPARE_ROWS_FOR_GAPS { vec![Line::default()] } else { Vec::new() }
}

/// Shortens `rows` to fit in `room`, with a last row that counts what was left out.
fn excerpt(mut rows: Vec<Line<'static>>, room: usize) -> Vec<Line<'static>> {
    let room = room.min(MAX_EXCERPT_ROWS);
    if rows.len() > room {
        let kept = room.saturating_sub(1);
        let rest = agentnotify_model::text::pluralize((rows.len() - kept) as u64, "more line");
        rows.truncate(kept);
        if room > 0 {
            rows.push(Span::styled(format!("… {rest}"), DIM).into());
        }
    }
    rows
}
