//! Draws the expanded item: its full text, its fields, and the broker's decisions about it.

use agentnotify_model::Timestamp;
use ratatui::text::{Line, Span};

use super::{BodyRows, Size, agents, answers, parts, replies, requests, turn};
use crate::tui::item::{Card, Item};
use crate::tui::state::{AllowedAnswers, State};
use crate::tui::text;
use crate::tui::theme::{DIM, PLAIN, STRONG};

const LABEL_COLUMNS: usize = 10;

/// Returns the visible rows, with the buttons fixed below them, and records which rows of the
/// question were seen.
pub(super) fn rows(state: &mut State, size: Size, now: Timestamp) -> BodyRows {
    let Some(item) = state.selected_item() else {
        return BodyRows::default();
    };
    // Two columns go to the item's symbol and a space.
    let columns = size.columns - 2;
    let mut buttons = match item.question() {
        Some(question) => answers::buttons(state, question, AllowedAnswers::All, columns),
        None => replies::buttons(state, item, columns),
    };
    // The buttons do not scroll, so they are left out if they leave no room for the question.
    let is_answerable = buttons.len() + 2 <= size.rows;
    if !is_answerable {
        buttons.clear();
    }
    // A blank row sets the buttons off, if the screen is tall enough to spare it.
    if !buttons.is_empty() && buttons.len() + 6 <= size.rows {
        buttons.insert(0, Line::default());
    }
    let question_id = item.question_id();
    let (body, question_rows) = body(state, item, columns, now);
    let all = parts::labelled(vec![parts::mark(item), Span::raw(" ")], body);

    let room = size.rows - buttons.len();
    let scroll = &mut state.details.get_or_insert_default().scroll;
    let mut rows = BodyRows::scrolled(all, scroll, room);
    let shown = *scroll..*scroll + room;
    if is_answerable
        && let Some(id) = question_id
        && let Some(draft) = state.drafts.get_mut(&id)
    {
        draft.seen_rows.mark_seen(question_rows, shown);
        let unseen = draft.seen_rows.unseen_count();
        let allowed = if unseen == 0 { AllowedAnswers::All } else { AllowedAnswers::OnlyDeny };
        state.last_frame.answerable = Some((id, allowed));
        state.last_frame.unseen_rows = unseen;
    }
    state.last_frame.shows_reply_buttons = is_answerable;
    // Pages overlap by one row.
    state.last_frame.page_size = room - 1;
    rows.shown.resize(room, Line::default());
    // The buttons are drawn again, because which keys are highlighted depends on what is now
    // unseen.
    if is_answerable && let Some(question) = state.selected_item().and_then(Item::question) {
        let redrawn = answers::buttons(state, question, AllowedAnswers::All, columns);
        buttons.truncate(buttons.len() - redrawn.len());
        buttons.extend(redrawn);
    }
    rows.shown.extend(buttons.into_iter().map(|row| text::indented(Span::raw("  "), row)));
    rows
}

/// Returns all the rows, and how many of the first rows the user must see before approving.
fn body(state: &State, item: &Item, columns: usize, now: Timestamp) -> (Vec<Line<'static>>, usize) {
    let title = match item {
        Item::Card(card) => &card.notification.title,
        Item::Agent(agent) => &agent.name,
    };
    // Five columns go to the age and the gap before it.
    let mut head = text::paragraph(&text::sanitize_line(title), STRONG, columns - 5);
    if let Some(first) = head.first_mut() {
        *first = text::justify(first.spans.clone(), vec![parts::age(item.since(), now)], columns);
    }
    head.push(parts::origin(item, columns).into());
    if let Some(question) = item.question() {
        head.extend(requests::cautions(&question.content.cautions, columns));
    } else if let Item::Card(card) = item {
        head.extend(requests::cautions(&card.notification.cautions, columns));
    }
    let mut groups = vec![head];
    if let Item::Card(card) = item {
        let is_turn = card.notification.turn.is_some() && card.question.is_none();
        groups.push(if is_turn {
            turn::message_rows(state, &card.notification, columns)
        } else {
            parts::card_body(card, columns)
        });
    }
    if let Some(question) = item.question() {
        groups.extend([
            requests::justification(question, columns),
            answers::choice_rows(state, question, columns),
            answers::permission_notes(state, question, columns),
        ]);
    }
    groups.retain(|group| !group.is_empty());
    // The count includes the blank row between each two groups.
    let question_rows = groups.iter().map(Vec::len).sum::<usize>() + groups.len() - 1;
    if let Item::Card(card) = item {
        groups.push(parts::hint(card, columns, now));
    }
    groups.push(replies::status_rows(state, item, columns, now));
    groups.push(table(fields(state, item, now), columns));
    groups.push(table(why_fields(state, now), columns));
    groups.retain(|group| !group.is_empty());
    (groups.join(&Line::default()), question_rows)
}

/// Returns the label and the value of each field that the item has.
fn fields(state: &State, item: &Item, now: Timestamp) -> Vec<(&'static str, String)> {
    let fields = match item {
        Item::Agent(agent) => {
            let since = agent.since.format_local(now, &state.zone);
            vec![
                ("State", Some(format!("{} since {since}", agent.state))),
                ("Before", agent.last_known_state.map(|state| state.to_string())),
                ("Task", agent.work.task.clone()),
                ("Doing", agent.work.activity.clone()),
                ("Progress", agents::describe_progress(agent)),
                ("Running", agents::describe_subagents(agent)),
                ("Usage", agents::describe_usage(agent)),
                ("Project", agent.project.clone()),
                ("Branch", agent.branch.clone()),
                ("Host", agent.host.clone()),
                ("Folder", agent.cwd.clone()),
                ("Id", Some(agent.agent_id.to_string())),
            ]
        }
        Item::Card(card) => card_fields(state, card, now),
    };
    fields.into_iter().filter_map(|(name, value)| Some((name, value?))).collect()
}

/// Returns the label of each field that a card can have, with its value if this card has one.
fn card_fields(state: &State, card: &Card, now: Timestamp) -> Vec<(&'static str, Option<String>)> {
    let notification = &card.notification;
    let time = |at: Timestamp| at.format_local(now, &state.zone);
    let mut times = time(notification.created_at);
    if time(notification.updated_at) != times {
        times += &format!(", changed {}", time(notification.updated_at));
    }
    if let Some(question) = &card.question {
        times += &format!(", expires {}", time(question.expires_at));
    }
    let agent = match &notification.agent_instance {
        Some(instance) => format!("{} ({instance})", notification.agent),
        None => notification.agent.clone(),
    };
    let message = &notification.message;
    let (body, _format) = card.body();
    let is_shown_above =
        *message == notification.title || body.contains(message.trim_end_matches('…'));
    let metadata =
        notification.metadata.iter().flatten().map(|(name, value)| match value.as_str() {
            Some(text) => format!("{name}: {text}\n"),
            None => format!("{name}: {value}\n"),
        });
    vec![
        ("Message", if is_shown_above { None } else { Some(message.clone()) }),
        ("Task", notification.task.clone()),
        ("Took", notification.turn.as_ref().and_then(turn::describe_duration)),
        ("Edited", notification.turn.as_ref().map(turn::list_files)),
        ("Type", Some(format!("{}, {} priority", card.type_label, notification.priority))),
        ("Sent", Some(times)),
        ("Agent", Some(agent)),
        ("Project", notification.project.clone()),
        ("Branch", notification.branch.clone()),
        ("Host", notification.host.clone()),
        ("Folder", notification.cwd.clone()),
        ("Process", notification.pid.map(|pid| pid.to_string())),
        ("Key", notification.key.clone()),
        ("Id", Some(notification.id.to_string())),
        ("Metadata", Some(metadata.collect())),
    ]
}

/// Returns the "Why" field, or nothing until the broker's explanation has arrived.
fn why_fields(state: &State, now: Timestamp) -> Vec<(&'static str, String)> {
    let explanation = match state.details.as_ref().and_then(|details| details.why.as_ref()) {
        None => return Vec::new(),
        Some(Err(failure)) => failure.message.clone(),
        Some(Ok(explanation)) if explanation.decisions.is_empty() => {
            "Nothing is recorded.".to_owned()
        }
        Some(Ok(explanation)) => {
            let lines = explanation.decisions.iter().map(|decision| {
                let at = decision.at.format_local(now, &state.zone);
                format!("{at} {} {}: {}", decision.surface, decision.outcome, decision.reason)
            });
            lines.collect::<Vec<_>>().join("\n")
        }
    };
    vec![("Why", explanation)]
}

fn table(fields: Vec<(&str, String)>, columns: usize) -> Vec<Line<'static>> {
    let rows = fields.into_iter().flat_map(|(name, value)| {
        let label = Span::styled(format!("{name:<LABEL_COLUMNS$}"), DIM);
        parts::labelled(vec![label], text::paragraph(&value, PLAIN, columns - LABEL_COLUMNS))
    });
    rows.collect()
}
