//! Draws the header, the footer, and the horizontal rules that set them off.

use agentnotify_model::Timestamp;
use agentnotify_model::text::pluralize;
use ratatui::text::{Line, Span};

use crate::tui::field::TextField;
use crate::tui::item::{Item, TextPurpose};
use crate::tui::state::{FeedStatus, InputFocus, Notice, NoticeKind, Recipient, State};
use crate::tui::text;
use crate::tui::theme::{self, BAD, BADGE, DIM, FOCUS, GOOD, PLAIN, STRONG};

/// The columns that a text field keeps for typing. Key hints get only what is left.
const MIN_TYPING_COLUMNS: usize = 30;

/// A key's name, and a word for what it does.
type KeyHint = (&'static str, &'static str);

/// Returns the top row. On the left are the counts and any caveat (why the list may be incomplete),
/// and on the right the filter or the pause of toasts.
pub fn header(state: &State, columns: usize, now: Timestamp) -> Line<'static> {
    let mut left = vec![Span::styled("AgentNotify  ", STRONG)];
    let mut right = Vec::new();
    match state.feed {
        FeedStatus::Live => {
            let summary = &state.summary;
            if summary.waiting > 0 {
                left.push(Span::styled(format!(" {} waiting ", summary.waiting), BADGE));
                left.push(Span::raw("  "));
            }
            // When the list is empty, the placeholder shows the caveat instead.
            if (state.has_items() || state.is_filtered())
                && let Some(caveat) = state.caveat()
            {
                left.extend([theme::unknown_mark(), Span::raw(format!(" {}   ", caveat.title))]);
            }
            if let Some(silenced) = summary.describe_silenced() {
                left.push(Span::raw(format!("{silenced}  ")));
            }
            let updates = summary.updates();
            if updates > 0 {
                left.push(Span::styled(pluralize(updates, "update"), DIM));
            }
            if state.is_filtered() && !matches!(state.focus, InputFocus::Filter) {
                right.push(Span::styled("/", FOCUS));
                right.push(Span::raw(text::sanitize_line(&state.filter.text())));
            } else if let Some(pause) = summary.pause {
                right.push(Span::styled(pause.describe(now, &state.zone), DIM));
            } else if let Some(mutes) = summary.describe_mutes() {
                right.push(Span::styled(text::sanitize_line(&mutes), DIM));
            }
        }
        FeedStatus::Disconnected(_) => right.push(Span::styled("reconnecting…", DIM)),
        FeedStatus::Loading | FeedStatus::Failed(_) => {}
    }
    text::justify(left, text::truncate(right, columns / 2), columns)
}

/// Returns a horizontal rule, with `words` near its right end.
pub fn rule(words: Option<String>, columns: usize) -> Line<'static> {
    let words = words.map(|words| format!(" {words} ")).unwrap_or_default();
    let before = "─".repeat(columns.saturating_sub(text::width(&words) + 2));
    vec![Span::styled(before, DIM), Span::raw(words), Span::styled("──", DIM)].into()
}

/// Returns the bottom row, and the cursor's column if the row is a text field.
pub fn footer(state: &State, columns: usize) -> (Line<'static>, Option<usize>) {
    match (&state.focus, &state.notice) {
        (InputFocus::Filter, _) => {
            let keys = [("enter", "keep"), ("esc", "clear")];
            input_line(Span::styled("/ ", FOCUS), &state.filter, &keys, columns)
        }
        (InputFocus::Answer(id, _, field), _) if !state.drafts.contains_key(id) => input_line(
            Span::styled("Not sent, no longer open › ", BAD),
            field,
            &[("esc", "close")],
            columns,
        ),
        (InputFocus::Answer(_, purpose, field), _) => {
            let question = state.selected_item().and_then(Item::question);
            let is_plan = question.is_some_and(|question| question.content.is_plan());
            let (label, action) = match purpose {
                TextPurpose::Reason if is_plan => ("Comments › ", "send back"),
                TextPurpose::Reason => ("Reason › ", "deny"),
                TextPurpose::Answer => ("Answer › ", "send"),
            };
            input_line(
                Span::styled(label, STRONG),
                field,
                &[("enter", action), ("esc", "cancel")],
                columns,
            )
        }
        (InputFocus::Reply(recipient), _) => (reply_hints(state, recipient, columns), None),
        (InputFocus::Help { .. }, _) => (hints(&[("esc", "back")], columns).into(), None),
        (InputFocus::Items, Some(notice)) => (notice_line(notice, columns), None),
        (InputFocus::Items, None) if state.last_frame.unseen_rows > 0 => {
            let lines = pluralize(state.last_frame.unseen_rows as u64, "line");
            let words = format!("{lines} unseen. A key that approves turns the page first");
            (text::truncate(vec![Span::raw(words)], columns).into(), None)
        }
        (InputFocus::Items, None) => {
            let right = hints(&[("?", "help"), ("q", "quit")], columns);
            let left =
                hints(&useful_keys(state), columns.saturating_sub(text::spans_width(&right) + 2));
            (text::justify(left, right, columns), None)
        }
    }
}

/// Returns the footer below the reply box.
fn reply_hints(state: &State, recipient: &Recipient, columns: usize) -> Line<'static> {
    if state.reply_drafts.get(&recipient.agent_id).is_some_and(|draft| draft.is_sending) {
        return Span::styled("Sending…", DIM).into();
    }
    let action = if state.is_in_turn(&recipient.agent_id) { "queue" } else { "send" };
    hints(&[("enter", action), ("esc", "keep for later"), ("ctrl-j", "new line")], columns).into()
}

/// Returns hints for the keys that would do something now.
fn useful_keys(state: &State) -> Vec<KeyHint> {
    let item = state.selected_item();
    let is_expanded = state.details.is_some();
    let can_be_done = |item: &Item| item.notification().is_some() && item.question().is_none();
    let wait = item.and_then(Item::notification).filter(|card| card.kind.needs_attention());
    let is_snoozed = wait.is_some_and(|wait| wait.snoozed_until.is_some());
    let keys = [
        (("↑↓", if is_expanded { "scroll" } else { "select" }), state.has_items()),
        (("enter", "jump"), item.is_some_and(|item| item.can_jump())),
        (if is_expanded { ("←", "back") } else { ("→", "open") }, item.is_some()),
        (("d", "done"), item.is_some_and(can_be_done)),
        (("z", if is_snoozed { "end snooze" } else { "snooze" }), wait.is_some()),
        (("/", "filter"), item.is_some() && !is_expanded && !state.is_filtered()),
        (("esc", "clear"), state.is_filtered() && !is_expanded),
        (("u", "undo"), item.is_none() && state.is_live() && !state.undo_stack.is_empty()),
        (("ctrl-l", "retry"), !state.is_live()),
    ];
    keys.into_iter().filter(|(_, is_useful)| *is_useful).map(|(hint, _)| hint).collect()
}

/// Formats as many of the key hints as fit in `columns`.
fn hints(keys: &[KeyHint], columns: usize) -> Vec<Span<'static>> {
    let mut spans = Vec::new();
    for (key, action) in keys {
        let gap = Span::raw(if spans.is_empty() { "" } else { "   " });
        let hint = [gap, Span::styled(*key, STRONG), Span::styled(format!(" {action}"), DIM)];
        if text::spans_width(&spans) + text::spans_width(&hint) > columns {
            break;
        }
        spans.extend(hint);
    }
    spans
}

fn notice_line(notice: &Notice, columns: usize) -> Line<'static> {
    let (mark, keys): (_, &[KeyHint]) = match notice.kind {
        NoticeKind::Success => (Span::styled("✓ ", GOOD), &[]),
        NoticeKind::Undoable => (Span::styled("✓ ", GOOD), &[("u", "undo")]),
        NoticeKind::Info => (Span::styled("• ", DIM), &[]),
        NoticeKind::Error => (Span::styled("✗ ", BAD), &[]),
    };
    let words = Span::styled(text::sanitize_line(&notice.text), PLAIN);
    text::justify(vec![mark, words], hints(keys, columns), columns)
}

/// Returns a row with a label, a text field and key hints, and the cursor's column.
fn input_line(
    label: Span<'static>,
    field: &TextField,
    keys: &[KeyHint],
    columns: usize,
) -> (Line<'static>, Option<usize>) {
    let label_width = text::width(&label.content);
    let keys = hints(keys, columns.saturating_sub(label_width + MIN_TYPING_COLUMNS));
    let (visible, cursor) =
        field.visible_text(columns.saturating_sub(label_width + text::spans_width(&keys) + 2));
    (text::justify(vec![label, Span::raw(visible)], keys, columns), Some(label_width + cursor))
}
