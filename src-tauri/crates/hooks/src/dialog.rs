//! Detects, on the screen of Gemini CLI, the dialogs that open or close without a hook.
//!
//! Its dialog about a used-up quota shows in no hook, file, title or terminal notification. Reading
//! the screen takes polling, so that is done only during a turn.

use std::time::Duration;

use agentnotify_model::agent::{DIALOG_CALL, ExpectedChange};
use agentnotify_model::hook::{Event, Wait};
use agentnotify_model::{NotificationType, Timestamp};

use crate::protocol::prompts::terminal_only_wait;
use crate::status_file::Observation;

/// How often to call [`DialogDetector::detect`].
pub const POLL_INTERVAL: Duration = Duration::from_millis(750);
/// The texts that mark the input box. Either one is enough.
const INPUT_BOX_SIGNS: [&str; 2] = ["(esc to cancel, ", "Type your message"];
/// How many lines at the bottom of the screen are searched for those texts.
const INPUT_BOX_LINES: usize = 12;

/// A detector that is given successive captures of one agent's screen.
pub struct DialogDetector {
    expected: ExpectedChange,
    /// When a dialog was last seen, unless it has been reported or has closed since.
    seen_at: Option<Timestamp>,
}

impl DialogDetector {
    /// Starts looking for this change, at the time `now`.
    pub fn new(expected: ExpectedChange, now: Timestamp) -> Self {
        let seen_at = if expected == ExpectedChange::SeenDialogCloses { Some(now) } else { None };
        Self { expected, seen_at }
    }

    /// Returns the change that a screen shows, which was read at the time `now`.
    pub fn detect(&mut self, screen: &str, now: Timestamp) -> Option<Observation> {
        let lines: Vec<_> = screen.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
        let dialog = dialog_text(&lines);
        if self.expected == ExpectedChange::DialogOpens {
            let Some(text) = dialog else {
                self.seen_at = None;
                return None;
            };
            // A dialog must be seen twice, so that a hook which announces it comes first.
            if self.seen_at.take().is_none() {
                self.seen_at = Some(now);
                return None;
            }
            let wait = Wait {
                call: Some(DIALOG_CALL.to_owned()),
                is_a_guess: true,
                ..terminal_only_wait(NotificationType::INPUT_REQUIRED, "shows a dialog", &text)
            };
            return Some(Observation { event: Event::Waiting(Box::new(wait)), at: now });
        }

        if dialog.is_some() {
            self.seen_at = Some(now);
        }
        if !shows_input_box(&lines) {
            return None;
        }
        // The event gets the time at which a dialog was last seen. It then cannot end a later
        // prompt, whose hook has run but whose dialog is yet to be drawn.
        let at = self.seen_at.take()?;
        Some(Observation { event: Event::Unblocked { call: None }, at })
    }
}

/// Returns the text above the choices of the dialog that the screen ends with, if there is one.
///
/// A dialog is a box that takes the place of the input box. Whatever the model or a tool has
/// written is above that, so it cannot pass for a dialog.
fn dialog_text(lines: &[&str]) -> Option<String> {
    let (last, above) = lines.split_last()?;
    if !last.starts_with('╰') {
        return None;
    }
    let top = above.iter().rposition(|line| !line.starts_with('│')).map_or(0, |row| row + 1);
    let rows: Vec<_> = above[top..].iter().map(|line| line.trim_matches(['│', ' '])).collect();
    let is_choice = |row: &str| {
        let number = row.trim_start_matches(['●', ' ']).split_once(". ");
        number.is_some_and(|(number, _)| number.parse::<u8>().is_ok())
    };
    if !rows.iter().any(|row| row.starts_with('●') && is_choice(row)) {
        return None;
    }
    let text = rows.into_iter().take_while(|row| !is_choice(row)).filter(|row| !row.is_empty());
    Some(text.collect::<Vec<_>>().join("\n"))
}

/// Returns whether the input box shows, with no dialog in its place or above it.
fn shows_input_box(lines: &[&str]) -> bool {
    let has_choices = lines.iter().any(|line| line.starts_with("│ ● "));
    let ends_with_box = lines.last().is_some_and(|line| line.starts_with('╰'));
    let mut bottom = lines.iter().rev().take(INPUT_BOX_LINES);
    !has_choices
        && !ends_with_box
        && bottom.any(|line| INPUT_BOX_SIGNS.iter().any(|sign| line.contains(sign)))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const DIALOG: &str = "╭──╮\n│ Usage limit reached. │\n│  │\n│   1. Keep trying │\n\
                          │ ● 2. Stop │\n╰──╯\n\n";
    const WORK: &str = " ⠹ Thinking… (esc to cancel, 3s)\n────\n >   Type your message\n ~/shop\n";
    const SHELL: &str = "[1]+ Stopped gemini\n$ ";

    /// Returns each change that the screens show, and its time as the number of a screen.
    fn changes(expected: ExpectedChange, screens: &[&str]) -> Vec<(String, i64)> {
        let mut detector = DialogDetector::new(expected, Timestamp::from_micros(0));
        let mut changes = Vec::new();
        for (time, screen) in (1..).zip(screens) {
            let Some(change) = detector.detect(screen, Timestamp::from_micros(time)) else {
                continue;
            };
            let text = match change.event {
                Event::Waiting(wait) => wait.message,
                _ => "closed".to_owned(),
            };
            changes.push((text, change.at.as_micros()));
        }
        changes
    }

    #[test]
    fn a_dialog_opens_once_it_is_seen_twice_and_closes_once_the_input_box_is_back() {
        let opened = changes(ExpectedChange::DialogOpens, &[DIALOG, WORK, DIALOG, DIALOG]);
        assert_eq!(opened, [("Usage limit reached.".to_owned(), 4)]);
        let screens = [WORK, DIALOG, SHELL, DIALOG, WORK, WORK];
        assert_eq!(changes(ExpectedChange::DialogCloses, &screens), [("closed".to_owned(), 4)]);
        assert_eq!(changes(ExpectedChange::SeenDialogCloses, &[WORK]), [("closed".to_owned(), 0)]);
    }

    proptest! {
        #[test]
        fn nothing_above_the_input_box_is_a_dialog(
            parts in prop::collection::vec(prop::sample::select(&[DIALOG, WORK, SHELL][..]), 0..4)
        ) {
            let screen = parts.concat() + WORK;
            prop_assert!(changes(ExpectedChange::DialogOpens, &[&screen, &screen]).is_empty());
        }
    }
}
