//! Prints records (notifications) as text, for `inbox list` and `inbox show`.

use std::io::IsTerminal;

use agentnotify_model::Question;
use agentnotify_model::question::Caution;
use agentnotify_model::record::{RecordStatus, RecordView, TmuxLocation};
use agentnotify_model::text::{
    base_name, mark_invisible, one_line, one_line_with_breaks, reveal_hidden_in_code, shorten,
};
use anstyle::Style;
use jiff::tz::TimeZone;
use unicode_width::UnicodeWidthStr;

use crate::choices;
use crate::error::Result;
use crate::output::{self, DIM, NOTABLE, format_age};

/// The most of a row's last column that is printed, if the output is not a terminal.
const MAX_SUBJECT_CHARS: usize = 200;
/// The least of it that is printed, however narrow the terminal is.
const MIN_SUBJECT_CHARS: usize = 30;
const MAX_NAME_CHARS: usize = 30;

/// Prints a row for each record: its id, age, name and subject. `questions` are the pending ones,
/// and `status` is the filter that selected the records.
pub fn print_list(
    records: &[RecordView],
    questions: &[Question],
    status: Option<RecordStatus>,
) -> Result {
    if records.is_empty() {
        return match status {
            Some(status) => output::line(format_args!("(no {status} records)")),
            None => output::line("(no records)"),
        };
    }
    let now = agentnotify_platform::now();
    let this_host = agentnotify_platform::host_name();
    let mut rows = Vec::new();
    for record in records {
        let mut row = vec![
            (DIM, record.short_id().to_owned()),
            (DIM, format_age(now.since(record.time))),
            (Style::new().bold(), sender_name(record, &this_host)),
        ];
        if status.is_none() {
            let style = if record.status == RecordStatus::Pending { NOTABLE } else { DIM };
            row.push((style, record.status.to_string()));
        }
        rows.push(row);
    }

    let room = room_for_subject(&rows);
    for (row, record) in rows.iter_mut().zip(records) {
        let question =
            questions.iter().find(|question| question.notification_id == record.notification_id);
        row.push((Style::new(), fit_subject(record, question, room)));
    }
    output::table(rows)
}

/// Says on one line what a record is about, shortened to about `room` characters. Its cautions come
/// first, and are never cut.
pub fn fit_subject(record: &RecordView, question: Option<&Question>, room: usize) -> String {
    let mut cautions = String::new();
    for caution in question.map_or(&record.cautions, |question| &question.content.cautions) {
        cautions += &format!("{} · ", caution.to_line());
    }
    let mut subject = subject(record, question);
    if let Some(silence) = describe_silence(record) {
        subject = format!("({silence}) {subject}");
    }
    // Only what can be answered needs its line breaks marked.
    let line = if question.is_some() { one_line_with_breaks(&subject) } else { one_line(&subject) };
    let room = room.saturating_sub(cautions.width()).max(MIN_SUBJECT_CHARS);
    cautions + &shorten(&line, room)
}

/// Returns the name of the agent's session, or else of its project or the sender, followed by the
/// machine if that is another one.
fn sender_name(record: &RecordView, this_host: &str) -> String {
    let name = record.agent_name.as_deref().or(record.project.as_deref());
    let name = name.or_else(|| base_name(&record.cwd)).unwrap_or(&record.agent);
    let name = shorten(name, MAX_NAME_CHARS);
    if record.host == this_host { name.into_owned() } else { format!("{name} @ {}", record.host) }
}

/// Returns `snoozed until 14:30` or `muted`, if the record is either.
fn describe_silence(record: &RecordView) -> Option<String> {
    if let Some(until) = record.snoozed_until {
        let end = until.format_local(agentnotify_platform::now(), &TimeZone::system());
        return Some(format!("snoozed until {end}"));
    }
    if record.is_muted { Some("muted".to_owned()) } else { None }
}

/// Returns the record's title, followed by what is asked or said.
fn subject(record: &RecordView, question: Option<&Question>) -> String {
    // A question's own text is shown, because a sender can overwrite the notification.
    let text = question.map_or(&record.body, |question| &question.content.prompt);
    if text.starts_with(record.title.trim_end_matches('…')) {
        return text.clone();
    }
    format!("{}: {text}", record.title)
}

/// Returns how many characters fit on a terminal's line after these rows' cells.
fn room_for_subject(rows: &[Vec<(Style, String)>]) -> usize {
    /// The space between two of a table's columns.
    const GAP: usize = 2;
    if !std::io::stdout().is_terminal() {
        return MAX_SUBJECT_CHARS;
    }
    let Ok((columns, _rows)) = ratatui::crossterm::terminal::size() else {
        return MAX_SUBJECT_CHARS;
    };
    let mut room = usize::from(columns);
    for column in 0..rows[0].len() {
        let widest = rows.iter().map(|row| row[column].1.width()).max().unwrap_or(0);
        room = room.saturating_sub(widest + GAP);
    }
    room.max(MIN_SUBJECT_CHARS)
}

/// Prints each field of a record on a line of its own, and then its pending question.
pub fn print_record(record: &RecordView, question: Option<&Question>) -> Result {
    let TmuxLocation { session, window, pane } = &record.tmux;
    let parts = [("session", session), ("window", window), ("pane", pane)];
    let parts = parts.iter().filter(|(_, value)| !value.is_empty());
    let tmux: Vec<_> = parts.map(|(name, value)| format!("{name} {value}")).collect();
    let time = record.time.in_zone(&TimeZone::system());
    for (name, value) in [
        ("id", &*record.id),
        ("time", &time.strftime("%Y-%m-%d %H:%M:%S %:z").to_string()),
        ("status", record.status.as_str()),
        ("source", record.source.as_str()),
        ("host", &record.host),
        ("agent", &record.agent),
        ("name", record.agent_name.as_deref().unwrap_or_default()),
        ("event", &record.event),
        ("cwd", &record.cwd),
        ("tmux", &tmux.join(", ")),
        ("title", &record.title),
    ] {
        print_field(name, &one_line(value))?;
    }
    print_field("body", &record.body)?;
    if let Some(silence) = describe_silence(record) {
        print_field("alerts", &silence)?;
    }
    let Some(Question { content, .. }) = question else {
        return print_cautions(&record.cautions);
    };

    if content.prompt != record.body {
        print_field("asks", &content.prompt)?;
    }
    if let Some(detail) = content.detail.as_ref().filter(|detail| detail.text != content.prompt) {
        print_field("detail", &reveal_hidden_in_code(&detail.text))?;
    }
    if let Some(justification) = &content.justification {
        print_field("reason", &one_line(justification))?;
    }
    print_cautions(&content.cautions)?;
    for choice in choices::describe(content) {
        print_field("choice", &choice)?;
    }
    print_field("answer", &choices::usage(content, record.short_id()).join("\n"))
}

fn print_cautions(cautions: &[Caution]) -> Result {
    for caution in cautions {
        print_field("check", &caution.to_line())?;
    }
    Ok(())
}

/// Prints a field's name, and its value with every line indented alike.
fn print_field(name: &str, value: &str) -> Result {
    let value = mark_invisible(value).replace('\n', "\n        ");
    output::line(format!("{DIM}{name:<6}{DIM:#}  {value}"))
}
