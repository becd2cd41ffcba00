//! Everything that the CLI prints. Colour reaches only a terminal, and `NO_COLOR` turns it off.

use std::fmt::Display;
use std::io::{ErrorKind, Write};

use agentnotify_model::json::escape_controls;
use agentnotify_model::text::one_line;
use anstyle::{AnsiColor, Style};
use serde::Serialize;
use unicode_width::UnicodeWidthStr;

use crate::error::{CliError, Result};

pub const GOOD: Style = AnsiColor::Green.on_default();
pub const NOTABLE: Style = AnsiColor::Yellow.on_default();
pub const BAD: Style = AnsiColor::Red.on_default();
pub const DIM: Style = Style::new().dimmed();

/// A line that may hold styles.
pub fn line(text: impl Display) -> Result {
    ignore_broken_pipe(writeln!(anstream::stdout(), "{text}"))
}

/// Aligned columns. A cell is shown on one line, and its controls are not obeyed.
pub fn table(mut rows: Vec<Vec<(Style, String)>>) -> Result {
    /// One long cell must not push every other row off the screen.
    const MAX_COLUMN_WIDTH: usize = 40;
    rows.iter_mut().flatten().for_each(|(_, text)| *text = one_line(text));
    let width = |column: usize| {
        rows.iter()
            .filter_map(|row| Some(row.get(column)?.1.width()))
            .filter(|width| *width <= MAX_COLUMN_WIDTH)
            .max()
    };
    let widths: Vec<_> = (0..rows.first().map_or(0, Vec::len)).map(width).collect();
    for row in &rows {
        let cells = row.iter().zip(&widths).map(|((style, text), width)| {
            let padding = width.unwrap_or(0).saturating_sub(text.width());
            format!("{style}{text}{style:#}{:padding$}", "")
        });
        line(cells.collect::<Vec<_>>().join("  ").trim_end())?;
    }
    Ok(())
}

/// Bytes exactly as they are.
pub fn raw(bytes: &[u8]) -> Result {
    let mut out = std::io::stdout().lock();
    ignore_broken_pipe(out.write_all(bytes).and_then(|()| out.flush()))
}

/// Prints one of an endless run of JSON lines. With its reader gone, the command is over.
pub fn json_line_or_exit(json: impl Display) -> Result {
    let text = escape_controls(&json.to_string());
    match writeln!(std::io::stdout(), "{text}") {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Err(CliError::silent_exit(0)),
        result => ignore_broken_pipe(result),
    }
}

/// A shell waits for all of a pipeline, so `| head -n 1` would else last until a second line.
/// Where `poll` cannot tell, [`next_line`] ends it then.
pub fn exit_when_stdout_closes() {
    #[cfg(unix)]
    std::thread::spawn(|| {
        use rustix::event::{PollFd, PollFlags, poll};
        let stdout = std::io::stdout();
        let mut pipe = [PollFd::new(&stdout, PollFlags::empty())];
        let polled = rustix::io::retry_on_intr(|| poll(&mut pipe, None));
        if polled.is_ok() && pipe[0].revents().contains(PollFlags::ERR) {
            std::process::exit(0);
        }
    });
}

pub fn json(value: &impl Serialize) -> Result {
    let text = serde_json::to_string_pretty(value).map_err(CliError::new)?;
    raw(format!("{}\n", escape_controls(&text)).as_bytes())
}

/// Prints JSON on one line.
pub fn json_line(value: &serde_json::Value) -> Result {
    raw(format!("{}\n", escape_controls(&value.to_string())).as_bytes())
}

/// Says on standard error that a list was cut, if the broker's reply says so.
pub fn hint_if_truncated(has_more: bool) {
    if has_more {
        hint("There are more than these. Raise --limit (up to 500), or narrow the list.");
    }
}

pub fn warning(text: impl Display) {
    stderr_line(format_args!("{NOTABLE}Warning:{NOTABLE:#} {text}"));
}

/// A question, on whose line the answer is typed.
pub fn prompt(text: impl Display) {
    let _ = write!(anstream::stderr(), "{text}");
}

/// Asks a question on the terminal, and tells whether the answer was yes.
pub fn confirm(question: impl Display) -> bool {
    prompt(format_args!("{question} [y/N] "));
    let mut answer = String::new();
    std::io::stdin().read_line(&mut answer).is_ok()
        && matches!(answer.trim().to_ascii_lowercase().as_str(), "y" | "yes")
}

pub fn error(text: &str) {
    stderr_line(text.trim_end());
}

pub fn hint(text: &str) {
    stderr_line(format_args!("{DIM}{text}{DIM:#}"));
}

fn stderr_line(text: impl Display) {
    // With standard error closed there is nowhere left to complain.
    let _ = writeln!(anstream::stderr(), "{text}");
}

/// A reader such as `head` may stop early, and that is no failure.
fn ignore_broken_pipe(result: std::io::Result<()>) -> Result {
    match result {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(CliError::from_reason(format!("could not print: {error}")))
        }
        _ => Ok(()),
    }
}
