//! Draws the help, which lists the keys.

use ratatui::text::{Line, Span};

use super::{BodyRows, Size, parts};
use crate::tui::state::{InputFocus, State};
use crate::tui::text;
use crate::tui::theme::{DIM, PLAIN, STRONG};

const KEY_COLUMNS: usize = 12;
const KEY_GROUPS: [(&str, &[(&str, &str)]); 3] = [
    (
        "MOVE",
        &[
            ("↓ ↑  j k", "Select, or scroll"),
            ("pgdn pgup", "A page at a time"),
            ("home end", "To the first or the last; also g and G"),
            ("→ ←  w", "Open the whole text and its details, and go back"),
            ("/", "Filter; esc clears it"),
        ],
    ),
    (
        "ANSWER",
        &[
            ("1–9", "Choose an answer or a quick reply; a, b and c are 10 to 12"),
            ("s", "Send the ticked choices, where several can be chosen"),
            ("i", "Tick the identical requests, to give them the same answer"),
            ("r", "Reply to the agent, or type an answer or a reason"),
            ("e  x", "Edit or withdraw a reply that is queued or has failed"),
        ],
    ),
    (
        "ACT",
        &[
            ("enter", "Jump to the agent's terminal"),
            ("n", "Jump to the next agent that waits"),
            ("z", "Snooze a wait for 10 minutes, or end its snooze"),
            ("m", "Mute the agent's updates, or unmute it"),
            ("d", "Done, for anything but a question"),
            ("u", "Undo the last done"),
            ("ctrl-l", "Refresh"),
            ("q  ctrl-c", "Leave"),
        ],
    ),
];

/// Returns the visible rows of the help.
pub(super) fn rows(state: &mut State, size: Size) -> BodyRows {
    let groups = KEY_GROUPS.map(|(name, keys)| {
        let rows = keys.iter().flat_map(|(key, action)| {
            let key = Span::styled(format!("  {key:<KEY_COLUMNS$}"), STRONG);
            parts::labelled(
                vec![key],
                text::paragraph(action, PLAIN, size.columns - KEY_COLUMNS - 2),
            )
        });
        std::iter::once(Span::styled(name, DIM).into()).chain(rows).collect::<Vec<_>>()
    });
    state.last_frame.page_size = size.rows - 1;
    match &mut state.focus {
        InputFocus::Help { scroll } => {
            BodyRows::scrolled(groups.join(&Line::default()), scroll, size.rows)
        }
        _ => BodyRows::default(),
    }
}
