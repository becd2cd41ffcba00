//! Judges a snapshot of a terminal: whether the agent works, and what is at its prompt.

use super::input_box::{EmptyLook, InputBox};

/// How many lines at the bottom of the screen must be unchanged for it to count as settled.
const WATCHED_LINES: usize = 20;
/// The most lines, not counting blank ones, that follow an agent's input.
const MAX_FOOTER_LINES: usize = 6;
/// How many lines above the input, not counting blank ones, may say that the agent works.
const STATUS_LINES: usize = 4;
/// Text that the coding agents show while they work.
const WORK_INDICATORS: [&str; 5] =
    ["esc to interrupt", "Working (", "(esc to cancel, ", "esc esc interrupt", "Working esc esc"];
/// How every agent's label for a long paste begins, as in `[Pasted Text: 30 lines]`.
const FOLDED_PASTE_START: &str = "[Paste";

/// A snapshot of a terminal's visible text.
#[derive(Debug, Clone, Default)]
pub struct Screen {
    lines: Vec<Line>,
    /// The cursor's position, if the terminal reports it.
    cursor: Option<Cursor>,
    /// The name of the foreground program, if the terminal reports it.
    pub foreground: Option<String>,
    /// The path of the terminal's device, if the terminal reports it.
    pub tty: Option<String>,
}

/// A position on the screen, counted from 0 at the top left.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Cursor {
    pub column: usize,
    pub row: usize,
}

/// Where a screen has the words with which an agent says that it works.
#[derive(Debug, PartialEq, Eq)]
pub enum WorkSign {
    /// They are below the input, where only the agent's own program writes.
    InFooter,
    /// They are in these lines, which may be a status or the end of the agent's last message.
    AboveInput(String),
}

#[derive(Debug, Clone, Default)]
struct Line {
    text: String,
    /// The text with a space in place of each dim character.
    undimmed: String,
}

impl Screen {
    /// Reads a terminal's content, which may have escape sequences for styles and links.
    pub fn parse(content: &str, cursor: Option<Cursor>) -> Self {
        let mut parser = anstyle_parse::Parser::<anstyle_parse::DefaultCharAccumulator>::new();
        let mut reader = LineReader::default();
        // iTerm2 reports a cell that nothing was written to as NUL.
        for byte in content.replace('\0', " ").bytes().chain([b'\n']) {
            parser.advance(&mut reader, byte);
        }
        let mut lines = reader.lines;
        redraw_shaded_box(&mut lines);
        Self { lines, cursor, ..Self::default() }
    }

    /// Returns the last lines that have been written to, from the bottom up.
    pub fn last_lines(&self) -> Vec<&str> {
        let lines = self.lines.iter().rev().map(|line| line.text.trim_end());
        lines.skip_while(|line| line.is_empty()).take(WATCHED_LINES).collect()
    }

    /// Returns where the lines around the input say that a turn is in progress, if they do. The
    /// input is one of `boxes`.
    pub fn work_sign(&self, boxes: &[&InputBox]) -> Option<WorkSign> {
        let rows = self.filled_rows_upward();
        let lines_from_input = match self.cursor {
            Some(cursor) => rows.iter().filter(|row| **row >= cursor.row).count(),
            None => {
                let is_input = |row: &usize| boxes.iter().any(|each| self.has_marker(*row, each));
                let found = rows.iter().take(MAX_FOOTER_LINES + 1).position(is_input);
                found.map_or(MAX_FOOTER_LINES, |index| index + 1)
            }
        };
        let says_work = |line: &str| WORK_INDICATORS.iter().any(|words| line.contains(words));
        let lines: Vec<_> = rows.iter().map(|row| self.text(*row)).collect();
        if lines.iter().take(lines_from_input).any(|line| says_work(line)) {
            return Some(WorkSign::InFooter);
        }
        let above: Vec<_> = lines.into_iter().skip(lines_from_input).take(STATUS_LINES).collect();
        let above = above.join("\n");
        if says_work(&above) { Some(WorkSign::AboveInput(above)) } else { None }
    }

    /// Returns whether the agent's input box has the keyboard, and nothing is typed in it.
    pub fn shows_empty_prompt(&self, input_box: &InputBox) -> bool {
        let column = input_box.text_column();
        if self.cursor.is_some_and(|cursor| cursor.column != column) {
            return false;
        }
        self.possible_last_input_rows(input_box).into_iter().any(|row| {
            if !self.has_marker(row, input_box) {
                return false;
            }
            let input = from_column(self.text(row), column).trim();
            let is_bordered = self.text(row + 1).starts_with('─');
            // The suggestion's first character is drawn as the cursor, and is not dim.
            let is_dim = input.chars().count() > 1
                && from_column(&self.lines[row].undimmed, column + 1).trim().is_empty();
            match input_box.empty_look {
                EmptyLook::Blank => is_bordered && input.is_empty(),
                EmptyLook::BlankOrDim => is_bordered && (input.is_empty() || is_dim),
                EmptyLook::Placeholder(placeholders) => placeholders.contains(&input),
            }
        })
    }

    /// Returns whether the agent's input box has the keyboard, and holds this text and no other.
    pub fn shows_input(&self, input_box: &InputBox, text: &str) -> bool {
        let expected = comparable(text);
        self.possible_last_input_rows(input_box).into_iter().any(|last_row| {
            let Some(rows) = self.input_rows(input_box, last_row) else { return false };
            let input = rows.concat();
            let label = input.trim().strip_prefix(FOLDED_PASTE_START);
            if label.is_some_and(|label| label.find(']') == label.len().checked_sub(1)) {
                return true;
            }
            // A box that is too small for the text shows its last lines.
            let shown = comparable(&input);
            let is_scrolled = rows.len() > 1 && !shown.is_empty() && expected.ends_with(&shown);
            !input.trim().is_empty() && (shown == expected || is_scrolled)
        })
    }

    /// Returns whether a conversation's heading is followed by no prompt but the empty one.
    pub fn shows_new_conversation(&self, input_box: &InputBox) -> bool {
        let Some(heading) = input_box.conversation_heading else { return false };
        let is_heading =
            |line: &Line| line.text.trim_start_matches([' ', '│']).starts_with(heading);
        let Some(heading_row) = self.lines.iter().rposition(is_heading) else { return false };
        (heading_row..self.lines.len()).filter(|row| self.has_marker(*row, input_box)).count() == 1
    }

    /// Returns the rows at which the input may end: the cursor's if that is known, and otherwise
    /// those that only a footer follows.
    fn possible_last_input_rows(&self, input_box: &InputBox) -> Vec<usize> {
        if let Some(cursor) = self.cursor {
            return vec![cursor.row];
        }
        let mut rows = Vec::new();
        for row in self.filled_rows_upward().into_iter().take(MAX_FOOTER_LINES + 1) {
            if self.text(row + 1).trim().is_empty() || !self.is_indented(row + 1, input_box) {
                rows.push(row);
            }
            // Anything above the last marker is history. A dialog marks its selected choice too.
            let line = self.text(row).trim_start_matches([' ', '│']);
            if line.starts_with(input_box.markers) && !self.is_indented(row, input_box) {
                break;
            }
        }
        rows
    }

    /// Returns the lines of the input that ends at `last_row`, or `None` if none ends there.
    fn input_rows(&self, input_box: &InputBox, last_row: usize) -> Option<Vec<&str>> {
        let top_row = (0..=last_row).rfind(|row| !self.is_indented(*row, input_box))?;
        let top_line = self.text(top_row);
        let first_row = if self.has_marker(top_row, input_box) {
            top_row
        } else if top_line.starts_with('─') && top_line.contains('↑') {
            // Claude Code's marker scrolls away with the first line, and its border then says so.
            top_row + 1
        } else {
            return None;
        };
        let column = input_box.text_column();
        Some((first_row..=last_row).map(|row| from_column(self.text(row), column)).collect())
    }

    fn has_marker(&self, row: usize, input_box: &InputBox) -> bool {
        let indent = " ".repeat(input_box.marker_column);
        let line = self.text(row).strip_prefix(&indent);
        line.is_some_and(|line| line.starts_with(input_box.markers))
    }

    /// Returns whether a row is blank up to the column at which the input's text begins.
    fn is_indented(&self, row: usize, input_box: &InputBox) -> bool {
        self.text(row).chars().take(input_box.text_column()).all(char::is_whitespace)
    }

    /// Lists the rows that are not blank, from the bottom up.
    fn filled_rows_upward(&self) -> Vec<usize> {
        (0..self.lines.len()).rev().filter(|row| !self.text(*row).trim().is_empty()).collect()
    }

    fn text(&self, row: usize) -> &str {
        self.lines.get(row).map_or("", |line| &line.text)
    }
}

/// Collects the lines of a terminal's content.
#[derive(Default)]
struct LineReader {
    lines: Vec<Line>,
    current: Line,
    is_dim: bool,
}

impl anstyle_parse::Perform for LineReader {
    fn print(&mut self, character: char) {
        self.current.text.push(character);
        self.current.undimmed.push(if self.is_dim { ' ' } else { character });
    }

    fn execute(&mut self, control: u8) {
        match control {
            b'\n' => self.lines.push(std::mem::take(&mut self.current)),
            b'\t' => self.print(' '),
            _ => {}
        }
    }

    fn csi_dispatch(&mut self, codes: &anstyle_parse::Params, _: &[u8], _: bool, action: u8) {
        const SET_STYLE: u8 = b'm';
        const RESET: u16 = 0;
        const DIM: u16 = 2;
        const NORMAL_INTENSITY: u16 = 22;
        const COLOURS: [u16; 3] = [38, 48, 58];
        if action != SET_STYLE {
            return;
        }
        for code in codes.iter().filter_map(<[u16]>::first) {
            match *code {
                DIM => self.is_dim = true,
                RESET | NORMAL_INTENSITY => self.is_dim = false,
                // The numbers that follow describe the colour. tmux puts nothing after them.
                code if COLOURS.contains(&code) => break,
                _ => {}
            }
        }
    }
}

/// Redraws the shaded input box, which Copilot CLI shows in a terminal that has many colours, as
/// its plain one: between two rules, with a marker on the first line.
fn redraw_shaded_box(lines: &mut [Line]) {
    let Some(top_row) = lines.iter().rposition(|line| line.text.starts_with("╻▄")) else {
        return;
    };
    let mut margin = "❯";
    for line in &mut lines[top_row + 1..] {
        if !line.text.starts_with('┃') {
            line.text = line.text.replacen("╹▀", "──", 1);
            break;
        }
        line.text = line.text.replacen('┃', margin, 1);
        margin = " ";
    }
}

/// Returns a line without its first `column` characters.
fn from_column(line: &str, column: usize) -> &str {
    line.char_indices().nth(column).map_or("", |(start, _)| &line[start..])
}

/// Returns the characters of a text that every agent draws as they are. That leaves out white
/// space, which wrapping changes, and symbols such as emoji and the arrows of a scrolled box.
fn comparable(text: &str) -> String {
    text.chars().filter(|c| c.is_ascii_graphic() || c.is_alphanumeric()).collect()
}
