//! Draws the expanded item: its full text, its fields, and the broker's decisions about it.

use agentnotify_model::Timestamp;
use ratatui::text::{Line, Span};

use super::{BodyRows, Size, answers, parts};
use crate::tui::item::Item;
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
    let buttons =
        item.question().map(|it| answers::buttons(state, it, AllowedAnswers::All, columns));
    let mut buttons = buttons.unwrap_or_default();
    // The buttons do not scroll, so they are left out if they leave no room for the question.
    let is_answerable = buttons.len() + 2 <= size.rows;
    if !is_answerable {
        buttons.clear();
    }
    // A blank row sets the buttons off, if the screen is tall enough to spare it.
    if !buttons.is_empty() && buttons.len() + 6 <= size.rows {
        buttons.insert(0, Line::default());
    }
    let asked = item.question_id().filter(|_| is_answerable);
    let (body, question_rows) = body(state, item, columns, now);
    let all = parts::labelled(vec![parts::mark(item), Span::raw(" ")], body);

    let room = size.rows - buttons.len();
    let scroll = &mut state.details.get_or_insert_default().scroll;
    let mut rows = BodyRows::scrolled(all, scroll, room);
    let shown = *scroll..*scroll + room;
    if let Some(id) = asked
        && let Some(draft) = state.drafts.get_mut(&id)
    {
        draft.seen_rows.mark_seen(question_rows, shown);
        let unseen = draft.seen_rows.unseen_count();
        let allowed = if unseen == 0 { AllowedAnswers::All } else { AllowedAnswers::OnlyDeny };
        state.last_frame.answerable = Some((id, allowed));
        state.last_frame.unseen_rows = unseen;
    }
    // Pages overlap by one row.
    state.last_frame.page_size = room - 1;
    rows.shown.resize(room, Line::default());
    // Which keys are lit depends on what is now unseen.
    if let Some(question) = state.selected_item().and_then(Item::question).filter(|_| is_answerable)
    {
        let lit = answers::buttons(state, question, AllowedAnswers::All, columns);
        buttons.splice(buttons.len() - lit.len().., lit);
    }
    rows.shown.extend(buttons.into_iter().map(|row| text::indented(Span::raw("  "), row)));
    rows
}

/// Returns all the rows, and how many of the first rows the user must see before approving.
fn body(state: &State, item: &Item, columns: usize, now: Timestamp) -> (Vec<Line<'static>>, usize) {
    let title = item.notification().map_or(item.origin().agent, |it| &it.title);
    // Five columns go to the age and the gap before it.
    let mut head = text::paragraph(&text::sanitize_line(title), STRONG, columns - 5);
    if let Some(first) = head.first_mut() {
        *first = text::justify(first.spans.clone(), vec![parts::age(item, now)], columns);
    }
    head.push(parts::origin(item, columns).into());
    let mut groups = vec![head];
    if let Item::Card(card) = item {
        groups.push(parts::card_body(card, columns));
    }
    if let Some(question) = item.question() {
        groups.extend([
            answers::choice_rows(state, question, columns),
            answers::permission_notes(question, columns),
        ]);
    }
    groups.retain(|group| !group.is_empty());
    // The count includes the blank row between each two groups.
    let question_rows = groups.iter().map(Vec::len).sum::<usize>() + groups.len() - 1;
    if let Item::Card(card) = item {
        groups.push(parts::hint(card, columns, now));
    }
    groups.push(table(fields(state, item, now), columns));
    groups.push(table(why_fields(state, now), columns));
    groups.retain(|group| !group.is_empty());
    (groups.join(&Line::default()), question_rows)
}

/// Returns the label and the value of each field that the item has.
fn fields(state: &State, item: &Item, now: Timestamp) -> Vec<(&'static str, String)> {
    let time = |at: Timestamp| at.format_local(now, &state.zone);
    let origin = item.origin();
    let owned = |text: Option<&str>| text.map(str::to_owned);
    let fields = match item {
        Item::Agent(agent) => vec![
            ("State", Some(format!("{} since {}", agent.state, time(agent.since)))),
            ("Before", agent.last_known_state.map(|state| state.to_string())),
            ("Project", agent.project.clone()),
            ("Branch", agent.branch.clone()),
            ("Host", owned(origin.host)),
            ("Folder", agent.cwd.clone()),
            ("Id", Some(agent.agent_id.to_string())),
        ],
        Item::Card(card) => {
            let notification = &card.notification;
            let mut times = time(notification.created_at);
            if time(notification.updated_at) != times {
                times += &format!(", changed {}", time(notification.updated_at));
            }
            times.extend(item.question().map(|q| format!(", expires {}", time(q.expires_at))));
            let instance = notification.agent_instance.as_ref().map(|name| format!(" ({name})"));
            let adds_information = |message: &&String| {
                **message != notification.title
                    && !card.body().0.contains(message.trim_end_matches('…'))
            };
            let metadata =
                notification.metadata.iter().flatten().map(|(name, value)| match value.as_str() {
                    Some(text) => format!("{name}: {text}\n"),
                    None => format!("{name}: {value}\n"),
                });
            vec![
                ("Message", Some(&notification.message).filter(adds_information).cloned()),
                ("Type", Some(format!("{}, {} priority", card.type_label, notification.priority))),
                ("Sent", Some(times)),
                ("Agent", Some(notification.agent.clone() + &instance.unwrap_or_default())),
                ("Project", notification.project.clone()),
                ("Branch", notification.branch.clone()),
                ("Host", owned(origin.host)),
                ("Folder", notification.cwd.clone()),
                ("Process", notification.pid.map(|pid| pid.to_string())),
                ("Key", notification.key.clone()),
                ("Id", Some(notification.id.to_string())),
                ("Metadata", Some(metadata.collect())),
            ]
        }
    };
    fields.into_iter().filter_map(|(name, value)| Some((name, value?))).collect()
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
