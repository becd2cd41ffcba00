//! Checks and rewrites the table in `docs/reference/agents.md`, which has a row for each step and a
//! column for each agent.

use std::fs;
use std::sync::{Mutex, PoisonError};

const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/reference/agents.md");
const FIRST_HEADING: &str = "When it";

/// The lock on the page, which each agent's test may rewrite.
static LOCK: Mutex<()> = Mutex::new(());

/// Checks that one column holds these cells, each given with its row's name. With `UPDATE=1`,
/// writes them instead.
pub fn check_column(headings: &[&str], column: usize, cells: &[(&str, &str)]) {
    let _lock = LOCK.lock().unwrap_or_else(PoisonError::into_inner);
    let page = fs::read_to_string(PAGE).unwrap();
    let start = page.find(&format!("| {FIRST_HEADING} |")).expect("the page has lost its table");
    let end = start + page[start..].find("\n\n").unwrap() + 1;
    let written = &page[start..end];

    let mut table =
        format_row(FIRST_HEADING, headings) + &"|---".repeat(headings.len() + 1) + "|\n";
    for (name, cell) in cells {
        let mut row = row_cells(name, written);
        row.resize(headings.len(), "");
        row[column] = cell;
        table += &format_row(name, &row);
    }
    if std::env::var_os("UPDATE").is_some() {
        fs::write(PAGE, [&page[..start], &table, &page[end..]].concat()).unwrap();
    } else {
        assert!(written == table, "if this is right, run again with UPDATE=1:\n{table}");
    }
}

/// Returns the cells of the row with this name, or none if the table lacks that row.
fn row_cells<'a>(name: &str, table: &'a str) -> Vec<&'a str> {
    let start = format!("| {name} |");
    let row = table.lines().find_map(|line| line.strip_prefix(&start)).unwrap_or_default();
    row.split_terminator('|').map(str::trim).collect()
}

fn format_row(name: &str, cells: &[&str]) -> String {
    format!("| {name} | {} |\n", cells.join(" | "))
}
