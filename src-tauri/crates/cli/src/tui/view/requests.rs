//! Draws what helps to judge a request for permission: its cautions, the agent's reason, and the
//! other agents that ask for the same.

use agentnotify_model::question::Caution;
use agentnotify_model::{Question, QuestionId};
use ratatui::text::{Line, Span};

use super::parts;
use crate::tui::item::Card;
use crate::tui::state::{InputFocus, State};
use crate::tui::text;
use crate::tui::theme::{BAD, DIM, GOOD};

/// The most identical requests that are listed on a card, and so answered with it.
const MAX_IDENTICAL_REQUESTS: usize = 10;

/// Returns the rows that name a request's cautions, if it has any.
pub fn cautions(cautions: &[Caution], columns: usize) -> Vec<Line<'static>> {
    let labels: Vec<_> = cautions.iter().map(|caution| caution.label()).collect();
    if labels.is_empty() {
        return Vec::new();
    }
    let rows = text::paragraph(&labels.join(" · "), BAD.bold(), columns - 2);
    parts::labelled(vec![Span::styled("! ", BAD.bold())], rows)
}

/// Returns the rows with the agent's reason for asking, if it gave one.
pub fn justification(question: &Question, columns: usize) -> Vec<Line<'static>> {
    let Some(reason) = &question.content.justification else { return Vec::new() };
    text::paragraph(&format!("Its reason: {}", text::sanitize_line(reason)), DIM, columns)
}

/// Returns the rows that list the requests identical to a card's, with those requests' ids.
pub fn identical(
    state: &State,
    card: &Card,
    columns: usize,
) -> (Vec<Line<'static>>, Vec<QuestionId>) {
    let (mut rows, mut ids) = (Vec::new(), Vec::new());
    let Some(question) = &card.question else { return (rows, ids) };
    let draft = state.drafts.get(&question.id);
    for item in state.listed() {
        let Some(id) = item.question_id() else { continue };
        if !card.identical_requests.contains(&id) || ids.len() == MAX_IDENTICAL_REQUESTS {
            continue;
        }
        let mut row = vec![if draft.is_some_and(|draft| draft.together_with.contains(&id)) {
            Span::styled("[✓] ", GOOD.bold())
        } else {
            Span::styled("[ ] ", DIM)
        }];
        row.extend(parts::origin(item, columns - text::spans_width(&row)));
        rows.push(row.into());
        ids.push(id);
    }
    if !ids.is_empty() {
        let is_lit = matches!(state.focus, InputFocus::Items) && state.can_answer(question);
        let button = (parts::key_cap("i", is_lit), "Give the same answer to");
        rows.splice(..0, parts::button_rows(vec![button], columns));
    }
    (rows, ids)
}
